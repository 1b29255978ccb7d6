"""Takes traffic that another tool captured into a folder, as if it had been browsed through the addon."""

from addon.imports.intake import Intake, choose, store
from addon.imports.reading import Imported, read_records

__all__ = ["Imported", "Intake", "choose", "read_records", "store"]
