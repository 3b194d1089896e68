"""Content hashes of patches, for the digest and the lock. Stored locks depend on this recipe."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator

from .. import _list
from .entries import Entry, is_reproducer


def content_hashes(entries: Iterable[Entry]) -> dict[str, str]:
    """By id, the SHA-256 of a patch's files and of the helper files beside it, without paths."""
    helpers: dict[str, bytes] = {}
    hashes = {}
    for entry in entries:
        if entry.library_folder not in helpers:
            helpers[entry.library_folder] = _hash_tree(entry.library_folder, skip_patches=True)
        own = _hash_tree(entry.folder, skip_patches=False)
        hashes[entry.id] = hashlib.sha256(own + helpers[entry.library_folder]).hexdigest()
    return hashes


def digest(hashes: dict[str, str]) -> str:
    lines = "".join(f"{patch_id} {hashes[patch_id]}\n" for patch_id in sorted(hashes))
    return hashlib.sha256(os.fsencode(lines)).hexdigest()


def _hash_tree(folder: str, skip_patches: bool) -> bytes:
    total = hashlib.sha256()
    for name, path in _files(folder, skip_patches, ()):
        try:
            with open(path, "rb") as file:
                content = file.read()
        except OSError:
            content = b"\0unreadable"
        if name.endswith(".py"):
            content = content.replace(b"\r\n", b"\n")  # as Python reads it
        total.update(os.fsencode(name) + b"\0" + hashlib.sha256(content).digest())
    return total.digest()


def _files(folder: str, skip_patches: bool, above: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for name in sorted(_list(folder)):
        path = os.path.join(folder, name)
        if name[0] == "." or name[-1] == "~" or name == "__pycache__" or is_reproducer(name):
            continue
        if os.path.isfile(path):
            yield name, path
        elif not (skip_patches and os.path.lexists(os.path.join(path, "patch.py"))):
            real = os.path.realpath(path)
            if real not in above:  # Links can form a loop.
                for inner, inner_path in _files(path, False, (*above, real)):
                    yield f"{name}/{inner}", inner_path
