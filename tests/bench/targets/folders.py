"""For applications that keep part of their data in files."""

from tests.bench.targets import files
from tests.bench.targets.base import Target


class FolderTarget(Target):
    """Each of `data_folders` is one more table, which is stamped and reset with the rest."""

    data_folders: tuple[str, ...]  # in `state`

    def rows(self, state):
        return super().rows(state) | {f"({name})": files.rows(state / name) for name in self.data_folders}

    def stamp(self, state):
        try:
            return super().stamp(state), [files.rows(state / name) for name in self.data_folders]
        except FileNotFoundError:  # the server removed something while we looked
            return None

    def snapshot(self, state):
        super().snapshot(state)
        for name in self.data_folders:
            (state / "snapshot" / name).mkdir(parents=True, exist_ok=True)
            files.mirror(state / name, state / "snapshot" / name)

    def reset(self, state):
        super().reset(state)
        for name in self.data_folders:
            files.mirror(state / "snapshot" / name, state / name)
