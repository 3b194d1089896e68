"""Replacing the pack in a folder: all of it or none of it, and nothing else that is there."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .errors import PackError, explained

MANIFEST = "microcuda-pack.txt"
MISSING = "missing.txt"
MODULES = "modules"

_MODULE_NAME = re.compile(r"[0-9a-f]{16}\.co")
_TEMPORARY_NAME = re.compile(r"\.autopatch-pack-[0-9a-f]{16}\.tmp")


def replace_pack(
    out: Path, modules: Iterable[tuple[str, bytes]], missing: bytes, manifest: bytes
) -> None:
    """`modules` yields each file's name and code once, so that only one need be in memory."""
    with explained(f"write the pack in {out}"), _created(out / MODULES), _locked(out):
        try:
            staged = {out / MODULES / name: _stage(out / MODULES, code) for name, code in modules}
            if missing:
                staged[out / MISSING] = _stage(out, missing)
            staged[out / MANIFEST] = _stage(out, manifest)
            owned = [*_matching(out / MODULES, _MODULE_NAME), out / MISSING]
            _commit(staged, stale=[path for path in owned if path not in staged and _is_file(path)])
        finally:
            # This also takes what a killed run left behind.
            for folder in (out, out / MODULES):
                for path in _matching(folder, _TEMPORARY_NAME):
                    path.unlink(missing_ok=True)


def _commit(staged: dict[Path, Path], stale: list[Path]) -> None:
    """Rename the staged files into place, in order, then drop the stale ones. Undo on failure."""
    backups = {path: _back_up(path) for path in [*staged, *stale]}
    with ExitStack() as undo:
        for path, backup in backups.items():
            undo.callback(_restore, path, backup)
            if path in staged:
                os.replace(staged[path], path)
            else:
                path.unlink()
        undo.pop_all()


def _stage(folder: Path, content: bytes) -> Path:
    temporary = _temporary(folder)
    with open(temporary, "xb") as file:
        file.write(content)
    return temporary


def _back_up(path: Path) -> Path | None:
    if not os.path.lexists(path):
        return None
    if not _is_file(path):
        raise PackError(f"cannot replace {path}: not a regular file")
    backup = _temporary(path.parent)
    try:
        os.link(path, backup, follow_symlinks=False)
    except (OSError, NotImplementedError):
        # FAT and some network file systems have no hard links.
        shutil.copy2(path, backup, follow_symlinks=False)
    return backup


def _restore(path: Path, backup: Path | None) -> None:
    if backup:
        os.replace(backup, path)
    else:
        path.unlink(missing_ok=True)


def _temporary(folder: Path) -> Path:
    # Beside its destination, since `modules` may be a link to another file system.
    return folder / f".autopatch-pack-{os.urandom(8).hex()}.tmp"


def _matching(folder: Path, pattern: re.Pattern[str]) -> list[Path]:
    return [folder / name for name in sorted(os.listdir(folder)) if pattern.fullmatch(name)]


def _is_file(path: Path) -> bool:
    return path.is_symlink() or path.is_file()


@contextmanager
def _created(folder: Path) -> Iterator[None]:
    """Create a folder with its parents, and after a failure remove those that were new."""
    new = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        for path in new:
            with suppress(OSError):  # never made, or someone else has put a file there
                path.rmdir()
        raise


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep two runs from mixing their files. The system drops the lock of a killed run."""
    if os.name != "posix":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise PackError(f"another run is writing the pack in {folder}") from error
        except OSError:
            pass  # Some network file systems can't lock a folder; a single run needs no lock.
        yield
    finally:
        os.close(descriptor)
