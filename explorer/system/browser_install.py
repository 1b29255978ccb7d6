"""Finds a browser, and installs one when there is none."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from explorer.errors import UserError

_HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_FULL_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_DOWNLOADED_SHELLS = ("chromium_headless_shell-*/*/*headless?shell",)
_DOWNLOADED_BROWSERS = ("chromium-*/*/chrome", "chromium-*/*/*.app/Contents/MacOS/*")
_PLAYWRIGHT = (sys.executable, "-m", "playwright")


def is_root() -> bool:
    return os.geteuid() == 0


def _downloads(patterns: tuple[str, ...]) -> list[str]:
    cache = "Library/Caches" if sys.platform == "darwin" else os.environ.get("XDG_CACHE_HOME") or ".cache"
    folder = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or Path.home() / cache / "ms-playwright")
    return [str(path) for pattern in patterns for path in sorted(folder.glob(pattern), reverse=True)]


def _installed(visible: bool) -> str | None:
    shells = () if visible else (*_HEADLESS_SHELLS, *_downloads(_DOWNLOADED_SHELLS))
    candidates = (*shells, *_FULL_BROWSERS, *_downloads(_DOWNLOADED_BROWSERS))
    return next(filter(None, map(shutil.which, candidates)), None)


def find_browser(setting: str = "", *, visible: bool = False) -> str:
    if setting:
        if path := shutil.which(os.path.expanduser(setting)):
            return path
        raise UserError(f"There is no browser at {setting}. Check --browser and GILLNET_BROWSER.")
    if path := _installed(visible):
        return path
    if visible:
        raise UserError(
            "No browser with a window was found. Install Chromium or Chrome, or name it with --browser."
        )
    raise UserError("No browser was found. Run `gillnet setup`, or name one with --browser.")


def _starts(path: str | None) -> bool:
    """A download lacks its libraries on a bare system, and Ubuntu's chromium-browser may be a stub."""
    return path is not None and subprocess.run([path, "--version"], capture_output=True).returncode == 0


def _remedies() -> list[tuple[str, ...]]:
    """What root must run when the download has not given a browser that starts."""
    if not shutil.which("apt-get"):
        raise UserError("No browser could be installed. Install Chromium with your package manager.")
    if _downloads(_DOWNLOADED_SHELLS):
        return [(*_PLAYWRIGHT, "install-deps", "chromium")]
    return [("apt-get", "update"), ("apt-get", "install", "-y", "chromium-headless-shell")]


def ensure_browser(setting: str = "") -> str:
    if setting:
        if _starts(path := find_browser(setting)):
            return path
        raise UserError(f"The browser {path} does not start. `{shlex.quote(path)} --version` shows why.")
    if _starts(_installed(visible=False)):
        return find_browser()
    print("Installing a browser. This can take a few minutes.", file=sys.stderr, flush=True)
    subprocess.run((*_PLAYWRIGHT, "install", "--only-shell", "chromium"), capture_output=True)
    if not _starts(_installed(visible=False)) and is_root():
        for command in _remedies():
            subprocess.run(command, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})
    if _starts(_installed(visible=False)):
        return find_browser()
    commands = " && ".join(f"sudo {shlex.join(command)}" for command in _remedies())
    raise UserError(f"No working browser could be installed. Run: {commands}")
