"""Finds a browser, and installs one when there is none."""

import os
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
_DOWNLOAD = (sys.executable, "-m", "playwright", "install", "--only-shell", "chromium")


def is_root() -> bool:
    return os.geteuid() == 0


def _downloads(patterns: tuple[str, ...]) -> list[str]:
    cache = "Library/Caches" if sys.platform == "darwin" else ".cache"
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


def ensure_browser(setting: str = "") -> str:
    if setting or _installed(visible=False):
        return find_browser(setting)
    has_apt = shutil.which("apt-get") is not None
    install = ["apt-get", "install", "-y", "chromium-headless-shell"]
    if subprocess.run(_DOWNLOAD, capture_output=True).returncode and has_apt and is_root():
        subprocess.run(["apt-get", "update", "-qq"])
        subprocess.run(install, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})
    if path := _installed(visible=False):
        return path
    command = f"sudo {' '.join(install)}" if has_apt else " ".join(_DOWNLOAD)
    raise UserError(f"No browser could be installed. Run: {command}")
