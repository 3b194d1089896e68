"""Content hashes of patches, for the digest and the lock. Stored locks depend on these recipes."""

from __future__ import annotations

import re
from hashlib import sha256

from .lockfile import FORMAT
from .patch_files import snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .entries import Entry
    from .patch_files import Tree

_RELATIVE_IMPORT = re.compile(
    rb"\bfrom\s+\.+\s*(?:(\w+)[\w.]*\s+import\b|import\b\s*(\([^)]*\)|(?:\\\r?\n|[^\n;#])*))"
)
_MODULE_IN_A_STRING = re.compile(rb"""["'}]\.+(\w+)["'.]""")
_PATH_IN_A_STRING = re.compile(rb"""["'/]([^"'/\n]+)(?=["'/])""")
_hashes: dict[tuple[Tree, int], str] = {}


def content_hashes(entries: Iterable[Entry], lock_format: int = FORMAT) -> dict[str, str]:
    """By id, the SHA-256 of a patch's files and helper files, wherever their folder is.

    Format 1 covers every helper of the library, and format 2 those that the patch uses.
    """
    return {entry.id: _content_hash(*snapshot(entry), lock_format) for entry in entries}


def digest(hashes: dict[str, str]) -> str:
    lines = "".join(f"{patch_id} {hashes[patch_id]}\n" for patch_id in sorted(hashes))
    return sha256(_encode(lines)).hexdigest()


def _content_hash(own: Tree, helpers: Tree, lock_format: int) -> str:
    if (own, lock_format) not in _hashes:
        used = helpers.files if lock_format == 1 else _used_helpers(own, helpers)
        # git may check these out with either kind of line end.
        texts = (".py",) if lock_format == 1 else (".py", ".diff", ".patch")
        both = _hash_files(own, own.files, texts) + _hash_files(helpers, used, texts)
        _hashes[own, lock_format] = sha256(both).hexdigest()
    return _hashes[own, lock_format]


def _used_helpers(own: Tree, helpers: Tree) -> list[str]:
    """The helpers that the patch imports or names in a string, also through another helper."""
    unread = [own.content(name) for name in own.files if name.endswith(".py")]
    used = set()
    while unread:
        mentioned = _mentions(unread.pop())
        for name in helpers.files:
            if name not in used and _encode(name.partition("/")[0]) in mentioned:
                used.add(name)
                unread += [helpers.content(name)] if name.endswith(".py") else []
    return [name for name in helpers.files if name in used]


def _mentions(code: bytes) -> set[bytes]:
    modules = _MODULE_IN_A_STRING.findall(code)
    for package, names in _RELATIVE_IMPORT.findall(code):
        modules += [package] if package else re.findall(rb"\w+", names)
    return {*modules, *(name + b".py" for name in modules), *_PATH_IN_A_STRING.findall(code)}


def _hash_files(tree: Tree, names: Iterable[str], texts: tuple[str, ...]) -> bytes:
    total = sha256()
    for name in names:
        content = tree.content(name)
        if name.endswith(texts):
            content = content.replace(b"\r\n", b"\n")
        total.update(_encode(name) + b"\0" + sha256(content).digest())
    return total.digest()


def _encode(name: str) -> bytes:
    return name.encode("utf-8", "surrogateescape")
