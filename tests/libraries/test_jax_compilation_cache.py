"""The persistent compilation cache survives failed writes, killed workers and orphans."""

import errno
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

LRUCache = pytest.importorskip("jax._src.lru_cache").LRUCache
pytest.importorskip("filelock")

PROGRAM = bytes(range(256)) * 256
NO_CAP, CAP = -1, 2 * len(PROGRAM)
either_cache = pytest.mark.parametrize("max_size", [NO_CAP, CAP])


def names(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != ".lockfile")


def failing(number):
    def fail(*args):
        raise OSError(number, os.strerror(number))

    return fail


@either_cache
def test_a_full_disk_leaves_nothing_behind(tmp_path, monkeypatch, max_size):
    cache = LRUCache(str(tmp_path), max_size=max_size)
    with monkeypatch.context() as disk, pytest.raises(OSError, match="No space"):
        disk.setattr(os, "fsync", failing(errno.ENOSPC))
        cache.put("kernel", PROGRAM)
    assert names(tmp_path) == []
    cache.put("kernel", PROGRAM)
    assert cache.get("kernel") == PROGRAM


KILLED = """
import resource, signal, sys
from jax._src.lru_cache import LRUCache
cache = LRUCache(sys.argv[1], max_size=10**6)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
cache.put("kernel", bytes(5000))
"""


def test_a_killed_worker_leaves_no_entry_and_its_file_goes_later(tmp_path):
    worker = subprocess.run([sys.executable, "-c", KILLED, tmp_path])
    assert worker.returncode == -signal.SIGXFSZ
    (partial,) = names(tmp_path)
    cache = LRUCache(str(tmp_path), max_size=CAP)
    cache.put("kernel", PROGRAM)
    assert cache.get("kernel") == PROGRAM
    assert partial in names(tmp_path)  # It could still be another worker's.
    os.utime(tmp_path / partial, (time.time() - 7200,) * 2)
    cache.put("other", b"program")
    assert partial not in names(tmp_path)


def test_the_access_time_exists_before_the_entry_does(tmp_path, monkeypatch):
    before_rename, rename = [], os.replace

    def replace(*paths):
        before_rename[:] = names(tmp_path)
        rename(*paths)

    monkeypatch.setattr(os, "replace", replace)
    LRUCache(str(tmp_path), max_size=CAP).put("kernel", PROGRAM)
    assert "kernel-atime" in before_rename
    assert int.from_bytes((tmp_path / "kernel-atime").read_bytes(), "little") > 0


@either_cache
def test_a_file_system_that_cannot_rename_is_written_directly(tmp_path, monkeypatch, max_size):
    monkeypatch.setattr(os, "replace", failing(errno.ENOSYS))
    cache = LRUCache(str(tmp_path), max_size=max_size)
    cache.put("kernel", PROGRAM)
    assert cache.get("kernel") == PROGRAM
    assert set(names(tmp_path)) <= {".partial-trial", "kernel-atime", "kernel-cache"}


def test_a_store_that_cannot_rename_or_delete_keeps_no_second_copy(tmp_path, monkeypatch):
    with monkeypatch.context() as store:
        store.setattr(os, "replace", failing(errno.ENOSYS))
        store.setattr(os, "unlink", failing(errno.EPERM))
        for key in "abc":
            LRUCache(str(tmp_path), max_size=NO_CAP).put(key, PROGRAM)
    sizes = {name: (tmp_path / name).stat().st_size for name in names(tmp_path)}
    assert sizes == {".partial-trial": 0} | {f"{key}-cache": len(PROGRAM) for key in "abc"}


def test_a_file_system_without_fsync_is_still_written(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(errno.EINVAL))
    LRUCache(str(tmp_path), max_size=NO_CAP).put("kernel", PROGRAM)
    assert (tmp_path / "kernel-cache").read_bytes() == PROGRAM


def test_entries_get_ordinary_permissions_and_are_never_replaced(tmp_path):
    cache = LRUCache(str(tmp_path), max_size=NO_CAP)
    cache.put("kernel", PROGRAM)
    cache.put("kernel", b"another")
    assert cache.get(key="kernel") == PROGRAM
    (tmp_path / "plain").write_bytes(b"")
    assert (tmp_path / "kernel-cache").stat().st_mode == (tmp_path / "plain").stat().st_mode


@either_cache
def test_threads_only_ever_read_whole_entries(tmp_path, max_size):
    cache = LRUCache(str(tmp_path), max_size=max_size)

    def put_and_get(number):
        cache.put(f"kernel{number // 4}", PROGRAM)
        return cache.get(f"kernel{number // 4}")

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(put_and_get, range(24))) - {None} == {PROGRAM}


def test_the_cap_still_refuses_large_entries_and_evicts_old_ones(tmp_path):
    cache = LRUCache(str(tmp_path), max_size=CAP)
    with pytest.warns(UserWarning, match="exceeds the maximum"):
        cache.put("huge", PROGRAM * 3)
    for key in "abc":
        cache.put(key, PROGRAM)
    assert names(tmp_path) == ["b-atime", "b-cache", "c-atime", "c-cache"]


def test_an_entry_without_an_access_time_is_evicted_first(tmp_path):
    cache = LRUCache(str(tmp_path), max_size=CAP)
    cache.put("old", PROGRAM)
    (tmp_path / "orphan-cache").write_bytes(PROGRAM)
    cache.put("new", PROGRAM)
    assert names(tmp_path) == ["new-atime", "new-cache", "old-atime", "old-cache"]
