"""The applications that the benchmark crawls. base.py says how to add one."""

import importlib
from pathlib import Path


def modules():
    """Each application's module by its name, open ones first. None is imported until it is used."""
    here = Path(__file__).parent
    places = ((here, __name__), (here / "sealed", f"{__name__}.sealed"))
    return {
        path.stem: f"{package}.{path.stem}"
        for folder, package in places
        for path in sorted(folder.glob("*.toml"))
    }


def load(name):
    module = importlib.import_module(modules()[name])
    [target] = {
        each for each in vars(module).values() if isinstance(each, type) and vars(each).get("name") == name
    }
    return target()
