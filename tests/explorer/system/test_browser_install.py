"""`gillnet setup` on a bare machine, with shell scripts in place of Playwright and apt."""

import pytest

from explorer.errors import UserError
from explorer.system import browser_install as install


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Its download starts only once `install-deps` has run, and its apt only after an update."""

    def make(*, root, can_download):
        shell = "cache/ms-playwright/chromium_headless_shell-1/linux/chrome-headless-shell"
        script(tmp_path / "offered" / shell, "test -e libraries")
        script(tmp_path / "offered/chromium-headless-shell", "true")
        download = "cp -r offered/cache ." if can_download else "false"
        playwright = script(
            tmp_path / "playwright", f"if [ $1 = install ]; then {download}; else touch libraries; fi"
        )
        apt = "if [ $1 = update ]; then touch lists; else test -e lists && cp offered/$3 bin; fi"
        script(tmp_path / "bin/apt-get", apt)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.delenv("PLAYWRIGHT_BROWSERS_PATH", raising=False)
        monkeypatch.setattr(install, "_PLAYWRIGHT", (str(playwright),))
        monkeypatch.setattr(install, "is_root", lambda: root)

    return make


@pytest.mark.parametrize(
    ("can_download", "browser"), [(True, "/chrome-headless-shell"), (False, "/bin/chromium-headless-shell")]
)
def test_root_gets_a_browser_that_starts(machine, can_download, browser):
    machine(root=True, can_download=can_download)
    assert install.ensure_browser().endswith(browser)


@pytest.mark.parametrize(
    ("can_download", "command"),
    [
        (True, "sudo .*playwright install-deps chromium$"),
        (False, "update && sudo apt-get install -y chromium"),
    ],
)
def test_others_are_told_what_root_must_run(machine, can_download, command):
    machine(root=False, can_download=can_download)
    with pytest.raises(UserError, match=command):
        install.ensure_browser()
