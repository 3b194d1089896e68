"""Finding the patches on disk, in every source. It runs none of them, and imports no library."""

from __future__ import annotations

from .. import _locate, _scanned_sources
from .._base import disk
from . import declared, library_files, snapshots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._patch.declaration import Declaration


class Entry:
    """The folder of one patch. `overrides` lists the folders of earlier patches with its id."""

    def __init__(
        self, library: str, name: str, library_folder: str, is_built_in: bool = False
    ) -> None:
        self.id = f"{library}.{name}"
        self.library = library
        self.name = name
        self.library_folder = library_folder
        self.is_built_in = is_built_in
        self.folder = f"{library_folder}{disk.SEP}{name}"
        self.file = f"{self.folder}{disk.SEP}patch.py"
        self.overrides: list[str] = []
        self.exists = True
        if loaded := snapshots.taken.get(self.folder):
            self.text = loaded.patch_text
            return
        try:
            self.text = disk.read(self.file)
        except (OSError, ValueError):
            self.text = b""  # Running it will say why.
            self.exists = disk.exists(self.file)

    def declaration(self) -> Declaration | None:
        """None where only running the file can tell."""
        found = declared.read(self.text)
        return found and self.completed(found)

    def completed(self, declaration: Declaration) -> Declaration:
        if not self.is_built_in:
            return declaration
        facts = library_files.library_in(self.library_folder)
        declaration = declaration.replace(tested=declaration.tested or facts.tested)
        return declaration.with_prereleases(facts.prereleases)

    def snapshot(self) -> snapshots.Snapshot:
        return snapshots.take(self.folder, self.library_folder, self.text)

    def reproducers(self) -> list[str]:
        names = sorted(filter(snapshots.is_reproducer, disk.names_in(self.folder)))
        return [f"{self.folder}{disk.SEP}{name}" for name in names]


def sources() -> list[str]:
    """The catalogue folders. The built-in one is first.

    Those of the start-up stay, since a test may have replaced the environment or sys.path.
    """
    built_in, *others = _locate()[0]
    return [built_in, *(each for each in _scanned_sources[1:] if each not in others), *others]


def built_in_folder(library: str) -> str:
    return f"{(_scanned_sources or sources())[0]}{disk.SEP}{library}"


def libraries() -> list[str]:
    """The import names that have a folder in some source."""
    return sorted(
        {
            name
            for source in sources()
            for name in disk.names_in(source)
            if name.isidentifier() and name != "__pycache__" and disk.is_folder(f"{source}/{name}")
        }
    )


def entries(library: str) -> list[Entry]:
    """The patches of one library, by id. Where two have one id, the later source wins."""
    found: dict[str, Entry] = {}
    for index, source in enumerate(sources()):
        library_folder = f"{source}{disk.SEP}{library}"
        for name in disk.names_in(library_folder):
            if (
                name[0] == "."
                or not (entry := Entry(library, name, library_folder, not index)).exists
            ):
                continue
            if earlier := found.get(name):
                # A virtual environment's lib64 is a link to its lib.
                if disk.identity(earlier.folder) == disk.identity(entry.folder):
                    continue
                entry.overrides = [*earlier.overrides, earlier.folder]
            found[name] = entry
    return [found[name] for name in sorted(found)]


def all_entries() -> list[Entry]:
    return [entry for library in libraries() for entry in entries(library)]
