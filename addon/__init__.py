"""All that happens to traffic: scope, guard, throttle, storage, hints and exports."""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path


class _OwnDedup:
    """Finds the `dedup` that lies beside this package, whatever else on the path has that name."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(Path(__file__).parents[1])]) if name == "dedup" else None


sys.meta_path.insert(0, _OwnDedup)
