"""From a library and ZLUDA's cache to a pack. All input is checked before the folder is touched."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from blake3 import blake3
from fnv_c import fnv1a_64

from .cache import Cache, Row, Selection, fingerprint_of, open_cache
from .code_object import check_code_object
from .errors import PackError, explained, stat_input
from .fatbin import WINDOW_BYTES, Container, find_containers, ptx_entries
from .folder import replace_pack
from .manifest import Contents, Module, render_manifest, render_missing
from .progress import Progress


def build_pack(
    library: str, database: str, libcuda: str, out: str, *, target: str, switches: str | None
) -> Contents:
    progress = Progress()
    size = stat_input(library).st_size
    fingerprint = fingerprint_of(libcuda)
    with open_cache(database) as cache:
        with _blamed_on(database):
            selection = cache.select(target, fingerprint, switches)
        with explained(f"read {library}"), open(library, "rb") as file, _blamed_on(library):
            digest = _sha256(file, size, progress)
            contents = Contents(digest, target, selection.switches, [], [], [])
            for container in find_containers(file, size):
                with _blamed_on(f"container {container.number} at {container.offset:#x}"):
                    _add_container(contents, container, cache, selection)
                progress("reading containers", container.offset + len(container.data), size)
            _require_modules(contents)
        with _blamed_on(database):
            _require_one_build(contents.modules)
            manifest = render_manifest(contents)
        files = _module_files(_distinct(contents.modules), cache, progress)
        replace_pack(Path(out), files, render_missing(contents), manifest)
    return contents


def _add_container(
    contents: Contents, container: Container, cache: Cache, selection: Selection
) -> None:
    entries = ptx_entries(container.data)
    digest, size = _fnv(container.data), len(container.data)
    for entry in reversed(entries):
        text = entry.text()
        row = selection.row_by_ptx_hash.get(blake3(text).hexdigest())
        if row:
            code = cache.code(row)
            check_code_object(code, contents.target)
            code_sha256 = hashlib.sha256(code).hexdigest()
            contents.modules.append(Module(digest, size, _fnv(text), len(text), code_sha256, row))
            return
    if entries:
        contents.missing.append((container.number, digest))
    else:
        contents.empty.append((digest, size))


def _require_modules(contents: Contents) -> None:
    if contents.modules:
        return
    if contents.missing:
        cause = f"none of its PTX is cached for {contents.target} and {contents.switches!r}"
    elif contents.empty:
        cause = "its containers hold no PTX"
    else:
        cause = "it holds no fatbin container"
    raise PackError(f"nothing to pack: {cause}")


def _require_one_build(modules: list[Module]) -> None:
    for what, values in (
        ("ZLUDA commits", {module.row.commit for module in modules}),
        ("attributes", {module.row.attributes for module in modules}),
    ):
        if len(values) > 1:
            listing = ", ".join(map(repr, sorted(values)))
            raise PackError(f"the chosen rows have different {what}: {listing}")


def _distinct(modules: list[Module]) -> dict[str, Row]:
    """Each file of `modules/` once, though a container may occur twice."""
    by_name: dict[str, Module] = {}
    for module in modules:
        if by_name.setdefault(module.file_name, module).code_sha256 != module.code_sha256:
            raise PackError(f"two different containers have the hash {module.container_hash}")
    return {name: module.row for name, module in by_name.items()}


def _module_files(
    rows: dict[str, Row], cache: Cache, progress: Progress
) -> Iterator[tuple[str, bytes]]:
    # The code is read a second time: all of it together can be far larger than the library.
    for done, (name, row) in enumerate(rows.items()):
        progress("writing modules", done, len(rows))
        yield name, cache.code(row)


def _sha256(file: BinaryIO, size: int, progress: Progress) -> str:
    digest = hashlib.sha256()
    while chunk := file.read(WINDOW_BYTES):
        digest.update(chunk)
        progress("hashing the library", file.tell(), size)
    return digest.hexdigest()


def _fnv(data: bytes) -> str:
    return f"{fnv1a_64(data):016x}"


@contextmanager
def _blamed_on(subject: str) -> Iterator[None]:
    try:
        yield
    except PackError as error:
        raise PackError(f"{subject}: {error}") from error
    except MemoryError as error:
        raise PackError(f"{subject}: out of memory") from error
