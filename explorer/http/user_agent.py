"""The name that the browser and the HTTP client go by. Sites turn away what calls itself headless."""

import random
import re
import subprocess
from contextlib import suppress
from functools import cache

from explorer.errors import UserError
from explorer.settings import Settings
from explorer.system.browser_install import find_browser

_CHROME = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.0.0 Safari/537.36"
)
_VERSION_WITHOUT_BROWSER = "156"
_VERSION_SECONDS = 3
# By a word in the name; the first that fits.
_PLATFORMS = {"Android": "Android", "Windows": "Windows", "Mac OS": "macOS", "": "Linux"}


@cache
def _major_version(browser: str) -> str:
    with suppress(UserError, OSError, subprocess.SubprocessError):
        command = [find_browser(browser), "--version"]
        said = subprocess.run(command, capture_output=True, timeout=_VERSION_SECONDS).stdout
        if found := re.search(rb"(\d+)\.\d+\.\d+", said):
            return found[1].decode()
    return _VERSION_WITHOUT_BROWSER


def user_agent_for(settings: Settings) -> str:
    headers = [value for name, value in settings.headers if name.lower() == "user-agent"]
    return random.choice(
        headers[-1:] or settings.user_agent or [_CHROME.format(_major_version(settings.browser))]
    )


def user_agent_override(name: str) -> dict[str, object]:
    """For CDP: the name, with client hints that agree. Only Chrome's family sends any."""
    if not (chrome := re.search(r"Chrome/((\d+)[\d.]*)", name)):
        return {"userAgent": name}
    hints = {
        "brands": [{"brand": "Chromium", "version": chrome[2]}, {"brand": "Not A(Brand", "version": "99"}],
        "fullVersionList": [{"brand": "Chromium", "version": chrome[1]}],
        "platform": next(platform for word, platform in _PLATFORMS.items() if word in name),
        "platformVersion": "",
        "architecture": "x86",
        "model": "",
        "mobile": "Mobile" in name,
    }
    return {"userAgent": name, "userAgentMetadata": hints}
