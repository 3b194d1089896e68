"""A patch's files as this process first read them. The disk may change; these do not."""

from __future__ import annotations

from .._base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

REPRODUCER_FILES = "reproduce_files"  # a folder of what only reproducers need
_UNREADABLE = b"\0unreadable"
_MOST_KEPT = 16 << 20  # bytes of one file; a larger one is read when it is asked for


class Tree:
    """The files under a folder, by their path in it, in the order in which they are hashed."""

    def __init__(self, folder: str, skip_patches: bool, known: dict[str, bytes]) -> None:
        self.folder = folder
        self.files: dict[str, bytes | None] = {
            name: known.get(name) or (self._read(name) if size <= _MOST_KEPT else None)
            for name, size in _walk(folder, skip_patches, ())
        }

    def content(self, name: str) -> bytes:
        kept = self.files.get(name)
        return self._read(name) if kept is None else kept

    def _read(self, name: str) -> bytes:
        try:
            return disk.read(f"{self.folder}/{name}")
        except OSError:
            return _UNREADABLE


class Snapshot:
    def __init__(self, patch_text: bytes, own: Tree, helpers: Tree) -> None:
        self.patch_text = patch_text
        self.own = own
        self.helpers = helpers  # all that lies beside the patches of its library


taken: dict[str, Snapshot] = {}
helper_trees: dict[str, Tree] = {}


def take(folder: str, library_folder: str, patch_text: bytes) -> Snapshot:
    if folder not in taken:
        if library_folder not in helper_trees:
            helper_trees.setdefault(library_folder, Tree(library_folder, True, {}))
        own = Tree(folder, False, {"patch.py": patch_text})
        taken.setdefault(folder, Snapshot(patch_text, own, helper_trees[library_folder]))
    return taken[folder]


def is_reproducer(file_name: str) -> bool:
    return file_name.startswith("reproduce") and file_name.endswith(".py")


def _walk(folder: str, skip_patches: bool, above: tuple[object, ...]) -> Iterator[tuple[str, int]]:
    for name in sorted(disk.names_in(folder)):
        if (
            name[0] == "."
            or name[-1] == "~"
            or name in ("__pycache__", REPRODUCER_FILES)
            or is_reproducer(name)
        ):
            continue
        path = f"{folder}/{name}"
        if skip_patches and disk.system.access(f"{path}/patch.py", 0):
            continue
        if name == "patch.py" and not above and not skip_patches:
            yield name, 0  # It has been read.
        elif disk.is_file(path):
            yield name, disk.system.stat(path).st_size
        elif not (skip_patches and disk.exists(f"{path}/patch.py")):
            identity = disk.identity(path)
            if identity not in above:  # Links can form a loop.
                for inner, size in _walk(path, False, (*above, identity)):
                    yield f"{name}/{inner}", size
