"""Takes what another tool captured, or what an API description lists, into a folder."""

from addon.imports.description_files import load_description
from addon.imports.descriptions import Description
from addon.imports.intake import Intake, Tally, store
from addon.imports.postman import is_environment, variables_of
from addon.imports.reading import Imported, read_records

__all__ = [
    "Description",
    "Imported",
    "Intake",
    "Tally",
    "is_environment",
    "load_description",
    "read_records",
    "store",
    "variables_of",
]
