"""Gillnet as it is installed, away from the checkout and with only the packages that it declares."""

import subprocess
import sys
import zipfile
from pathlib import Path

from tests.addon.rig import ROOT
from tests.crawling import Log


def test_the_wheel_holds_every_file_and_crawls(tmp_path):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    run("uv", "build", "--wheel", "--quiet", "--out-dir", ".", ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    found = (path for package in ("addon", "dedup", "explorer") for path in (ROOT / package).rglob("*"))
    sources = {str(path.relative_to(ROOT)) for path in found if path.is_file() and path.suffix != ".pyc"}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == sources

    locked = run("uv", "export", "--project", ROOT, "--frozen", "--no-emit-project", "--no-hashes")
    (tmp_path / "locked.txt").write_text(locked)
    run("uv", "venv", "--quiet", "--python", sys.executable, "env")
    run("uv", "pip", "install", "--quiet", "--python", "env", "--constraint", "locked.txt", wheel)
    gillnet = tmp_path / "env/bin/gillnet"

    addon = Path(run(gillnet, "setup", "--addon-path").strip())
    assert addon.is_file() and addon.is_relative_to(tmp_path / "env")
    run(gillnet, "demo", "-o", "out")
    assert "POST /api/reviews" in Log(tmp_path / "out").kept
    assert (tmp_path / "out" / "report.html").exists()
