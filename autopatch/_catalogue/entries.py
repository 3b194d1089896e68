"""Finding the patches of every catalogue. It runs none of them, and imports no library.

A catalogue is a folder of `<import name>/<patch name>/patch.py`.
"""

from __future__ import annotations

from .. import _locate, _scanned_sources
from .._base import cache, disk
from .._patch.declaration import Declaration
from . import patch_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_UNREAD: Any = object()


class Entry:
    """The folder of one patch. `overrides` lists the folders of earlier patches with its id."""

    def __init__(
        self, library: str, name: str, library_folder: str, is_built_in: bool = False
    ) -> None:
        self.id = f"{library}.{name}"
        self.library, self.name, self.library_folder = library, name, library_folder
        self.is_built_in = is_built_in
        self.folder = f"{library_folder}{disk.SEP}{name}"
        self.file = f"{self.folder}{disk.SEP}patch.py"
        self.overrides: list[str] = []
        self.literals: dict[str, Any] | None = _UNREAD

    @property
    def text(self) -> bytes:
        return patch_files.text_of(self.file)

    def declaration(self, prereleases: bool = True) -> Declaration | None:
        """None where only running the file can tell. Leaving out `prereleases` saves time."""
        if self.literals is _UNREAD:
            self.literals = _read_literals(self.text)
        if not self.literals:
            return None
        tested = self.is_built_in and patch_files.library_in(self.library_folder).tested
        try:
            declared = Declaration(
                **({"tested": tested} | self.literals if tested else self.literals)
            )
        except (TypeError, ValueError, AttributeError):
            return None  # Running the file says why.
        return self.completed(declared) if prereleases else declared

    def completed(self, declared: Declaration) -> Declaration:
        """The declaration with what the `library.py` of a built-in patch adds."""
        if not self.is_built_in:
            return declared
        library = patch_files.library_in(self.library_folder)
        declared = declared.replace(tested=declared.tested or library.tested)
        return declared.with_prereleases(library.prereleases)

    def reproducers(self) -> list[str]:
        names = sorted(filter(patch_files.is_reproducer, disk.names_in(self.folder)))
        return [f"{self.folder}{disk.SEP}{name}" for name in names]


def sources() -> list[str]:
    """The catalogue folders. The built-in one is first, and a later one wins over an earlier one.

    Those of the start-up stay, since a test may have replaced the environment or sys.path.
    """
    built_in, *others = _locate()[0]
    return [built_in, *(each for each in _scanned_sources[1:] if each not in others), *others]


def built_in_folder(library: str) -> str:
    return f"{(_scanned_sources or sources())[0]}{disk.SEP}{library}"


def libraries() -> list[str]:
    """The import names that have a patch in some catalogue."""
    return sorted(
        {
            library
            for source in sources()
            for library in filter(str.isidentifier, disk.names_in(source))
            if any(
                disk.exists(f"{source}/{library}/{name}/patch.py")
                for name in disk.names_in(f"{source}/{library}")
            )
        }
    )


def entries(library: str, catalogues: list[str] | None = None) -> list[Entry]:
    """The patches of one library, by id."""
    found: dict[str, Entry] = {}
    for index, source in enumerate(catalogues or sources()):
        for entry in _entries_in(library, f"{source}{disk.SEP}{library}", not index):
            if earlier := found.get(entry.name):
                # A virtual environment's lib64 is a link to its lib.
                if disk.identity(earlier.folder) == disk.identity(entry.folder):
                    continue
                entry.overrides = [*earlier.overrides, earlier.folder]
            found[entry.name] = entry
    return [found[name] for name in sorted(found)]


def all_entries() -> list[Entry]:
    return [entry for library in libraries() for entry in entries(library)]


def _entries_in(library: str, folder: str, is_built_in: bool) -> list[Entry]:
    """Parsing every file would cost many times the rest, so their literals are cached together."""
    found, stamps = [], []
    for name in disk.names_in(folder):
        path = f"{folder}/{name}/patch.py"
        if name[0] != "." and ((stamp := disk.stamp(path)) or disk.exists(path)):
            found.append(Entry(library, name, folder, is_built_in))
            stamps.append((name, stamp))

    def read() -> list[dict[str, Any] | None]:
        return [_read_literals(patch_files.text_on_disk(entry.file)) for entry in found]

    for index, literals in enumerate(cache.remembered(read, folder, stamps) if found else ()):
        found[index].literals = literals
    return found


def _read_literals(text: bytes) -> dict[str, Any] | None:
    from .described import literals_of

    return literals_of(text)
