"""Gillnet as it is installed, away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from tests.addon.rig import ROOT
from tests.crawling import Log


def files_under(root):
    found = (path for package in ("addon", "dedup", "explorer") for path in (root / package).rglob("*"))
    return {path.relative_to(root) for path in found if path.is_file() and "__pycache__" not in path.parts}


def test_the_wheel_holds_every_file_and_crawls(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    installed = tmp_path / "installed"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed)
    assert files_under(installed) == files_under(ROOT)

    def gillnet(*arguments):
        command = [sys.executable, "-m", "explorer", *arguments]
        environment = os.environ | {"PYTHONPATH": str(installed)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert Path(gillnet("setup", "--addon-path").strip()) == installed / "addon" / "capture.py"
    gillnet("demo", "-o", "out")
    assert "POST /api/basket" in Log(tmp_path / "out").kept
    assert (tmp_path / "out" / "report.html").exists()
