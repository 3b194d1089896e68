"""The parent of the catalogues' modules. Only pickle imports it, to find a class of a patch."""

from . import _load

__path__: "list[str]" = []

for _entry in _load("_catalogue.entries").all_entries():
    _load("_catalogue.patch_files").package_of(_entry.library_folder)
