"""Where a module's source is, and what it says, without importing it."""

from __future__ import annotations

import sys

from .. import _bootstrap
from . import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec


def spec_of(module: object) -> ModuleSpec | None:
    try:
        # Ordinary attribute access would make a lazy module load.
        spec = object.__getattribute__(module, "__dict__").get("__spec__")
    except AttributeError:
        return None
    return spec if isinstance(spec, _bootstrap.ModuleSpec) else None


def find_library(name: str) -> ModuleSpec | None:
    """The spec of the copy that is imported, or that `import` would find."""
    try:
        return spec_of(sys.modules.get(name)) or _bootstrap._find_spec(name, None)
    except (ImportError, ValueError):  # Another finder blocks it.
        return None


def roots_of(spec: ModuleSpec) -> list[str]:
    """A library's folders, or the file of a library that is a single module."""
    folders = [disk.absolute(path) for path in spec.submodule_search_locations or ()]
    return folders or ([disk.absolute(spec.origin)] if spec.has_location and spec.origin else [])


def library_roots(library: str) -> list[str]:
    spec = find_library(library)
    return roots_of(spec) if spec else []


def source_file(module: str, roots: list[str] | None = None) -> str | None:
    """The `.py` file of a dotted name. `roots` are those of its library."""
    library, *inner = module.split(".")
    for root in library_roots(library) if roots is None else roots:
        stem = disk.SEP.join([root, *inner])
        for path in (f"{stem}{disk.SEP}__init__.py", f"{stem}.py" if inner else root):
            if path.endswith(".py") and disk.is_file(path):
                return path
    return None


def read_source(path: str) -> tuple[str, str]:
    """The text as Python reads it, and its encoding."""
    from tokenize import detect_encoding

    data = disk.read(path)
    encoding, _ = detect_encoding(iter(data[:4096].splitlines(keepends=True)).__next__)
    text = data.decode(encoding)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text, encoding
