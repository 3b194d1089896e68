"""Each bad input gets one line that names its cause. `refusal` checks that nothing is touched."""

import os
import subprocess
import sys
import tracemalloc

import pytest
import zstandard
from pack.support import (
    COMMIT,
    FINGERPRINT,
    LAST_ROW,
    LZ4,
    PTX,
    ZSTD,
    code_object,
    container,
    entry,
    ptx_entry,
)

from autopatch.pack import build, fatbin
from autopatch.pack.code_object import TARGETS

UNSIZED_FRAME = zstandard.ZstdCompressor(write_content_size=False).compress(PTX)
# A zstd frame header that declares 512 MiB, then one last block of one raw byte.
HUGE_FRAME = bytes.fromhex("28b52ffd a0 00000020 090000 41")

DAMAGED_ENTRIES = {
    "no-lengths": (entry(b"", header=0), "a header of only 0 bytes"),
    "short-header": (entry(b"", header=47), "a header of only 47 bytes"),
    "cut-header": (ptx_entry() + bytes(47), "entry 1: its header passes"),
    "long-header": (entry(b"", header=72)[:64], "passes the container's end"),
    "long-payload": (ptx_entry(size=2**64 - 1), "passes the container's end"),
    "long-cubin": (ptx_entry() + entry(b"cubin", kind=2, size=9), "entry 1: it passes"),
    "compressed-past-payload": (ptx_entry(flags=LZ4, compressed=4096), "passes its payload"),
    "no-size": (ptx_entry(flags=LZ4, uncompressed=0), "declares 0 uncompressed"),
    "no-room-for-size": (ptx_entry(flags=ZSTD, header=56), "declares 0 uncompressed"),
    "lz4-nothing": (ptx_entry(flags=LZ4, compressed=0), "cannot hold"),
    "lz4-longer": (ptx_entry(flags=LZ4, uncompressed=len(PTX)), "does not decode"),
    "lz4-shorter": (ptx_entry(flags=LZ4, uncompressed=999), f"decodes to {len(PTX) + 1} bytes"),
    "lz4-before-start": (
        entry(bytes.fromhex("2f6162 0300 05 5078797a0a00"), flags=LZ4, uncompressed=31),
        "does not decode",
    ),
    "lz4-zero-distance": (
        entry(bytes.fromhex("2f6162 0000 05 5078797a0a00"), flags=LZ4, uncompressed=31),
        "its LZ4 block",
    ),
    "zstd-nothing": (ptx_entry(flags=ZSTD, compressed=0), "does not decode"),
    "zstd-junk": (entry(PTX, flags=ZSTD, uncompressed=9), "does not decode"),
    "zstd-cut": (ptx_entry(flags=ZSTD, compressed=20), "does not decode"),
    "zstd-other-size": (ptx_entry(flags=ZSTD, uncompressed=9), "not the declared 9"),
    "zstd-unsized-longer": (entry(UNSIZED_FRAME, flags=ZSTD, uncompressed=9), "does not decode"),
    "zstd-unsized-shorter": (entry(UNSIZED_FRAME, flags=ZSTD, uncompressed=999), "declared 999"),
}


def test_a_schema_that_is_not_utf_8(work):
    path = work.database
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE", b"CREATE \xffABLE"))
    assert "its schema is damaged" in work.refusal()


@pytest.mark.parametrize(("damaged", "cause"), DAMAGED_ENTRIES.values(), ids=DAMAGED_ENTRIES)
def test_a_damaged_entry_is_named_by_file_and_container(work, damaged, cause):
    work.append(container(damaged))
    message = work.refusal()
    assert f"{work.library}: container 6 at 0x3800: damaged" in message
    assert cause in message


@pytest.mark.parametrize(
    ("tail", "cause"),
    [
        (container(ptx_entry(flags=LZ4, uncompressed=2**30 + 1)), "1 GiB"),
        (container(ptx_entry(flags=ZSTD, uncompressed=2**64 - 1)), "1 GiB"),
        (container(ptx_entry(flags=LZ4, uncompressed=2**30)), "cannot hold"),
        (container(entry(HUGE_FRAME, flags=ZSTD, uncompressed=1)), f"holds {2**29} bytes"),
        (container()[:8] + (2**30).to_bytes(8, "little") + ptx_entry(), "cut short"),
    ],
    ids=["lz4", "zstd", "lz4-ratio", "zstd-frame", "container"],
)
def test_a_declared_size_is_refused_before_it_is_allocated(work, tail, cause):
    work.append(tail)
    tracemalloc.start()
    try:
        assert cause in work.refusal()
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


def test_too_many_entries_are_refused(work):
    work.append(container(entry(b"", kind=2) * fatbin.MAX_ENTRIES))
    work.append(container(entry(b"", kind=2) * (fatbin.MAX_ENTRIES + 1)))
    message = work.refusal()
    assert "container 7 " in message
    assert "more than 10000 entries" in message


def test_too_many_containers_are_refused(work, monkeypatch):
    monkeypatch.setattr(fatbin, "MAX_CONTAINERS", 5)
    assert "more than 5 containers" in work.refusal()
    monkeypatch.setattr(fatbin, "MAX_CONTAINERS", 6)
    assert work.run().status == 0


@pytest.mark.parametrize("kept", [20, 100, 1407])
def test_a_file_cut_inside_a_container_is_refused(work, kept):
    os.truncate(work.library, 0x2CF8 + kept)
    assert "container 5 at 0x2cf8: the file is cut short" in work.refusal()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no fatbin container"),
        (b"MZ" * 100, "no fatbin container"),
        (container(entry(b"cubin", kind=2)), "hold no PTX"),
        (container(ptx_entry()), "none of its PTX is cached"),
    ],
    ids=["empty", "no-containers", "cubins", "not-cached"],
)
def test_a_library_without_a_module_is_refused(work, content, cause):
    work.library.write_bytes(content)
    assert cause in work.refusal()


@pytest.mark.parametrize("argument", ["library", "database", "libcuda"])
@pytest.mark.parametrize("make", [None, os.mkdir, os.mkfifo], ids=["absent", "folder", "pipe"])
def test_an_unreadable_input_is_named_and_not_created(work, argument, make):
    path = getattr(work, argument)
    path.unlink()
    if make:
        make(path)
    assert f"cannot read {path}: " in work.refusal()
    assert not path.is_file()


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads any file")
@pytest.mark.parametrize("argument", ["library", "database"])
def test_an_input_without_read_permission_is_named(work, argument):
    getattr(work, argument).chmod(0)
    assert f"cannot read {getattr(work, argument)}" in work.refusal()


@pytest.mark.skipif(os.geteuid() == 0, reason="root writes to any folder")
def test_a_closed_wal_cache_in_a_read_only_folder_is_explained(work):
    work.sql("PRAGMA journal_mode = WAL")
    folder = work.root / "read-only"
    folder.mkdir()
    work.database = work.database.rename(folder / "cache.db")
    folder.chmod(0o555)
    assert "needs to create its own files" in work.refusal()


@pytest.mark.parametrize(
    ("content", "cause"), [(b"text" * 100, "not a database"), (b"", "no such table: modules")]
)
def test_a_file_that_is_no_cache_is_refused(work, content, cause):
    work.database.write_bytes(content)
    message = work.refusal()
    assert str(work.database) in message
    assert cause in message
    assert work.database.read_bytes() == content


@pytest.mark.parametrize(
    "column", ["id", "hash", "compiler_version", "zluda_version", "device", "backend_key", "binary"]
)
def test_a_missing_column_is_named(work, column):
    work.sql(f"ALTER TABLE modules RENAME COLUMN {column} TO other")
    assert f"no such column: {column}" in work.refusal()


def test_no_candidates_gives_the_target_and_fingerprint(work):
    message = work.refusal("--arch", "gfx1100")
    assert "gfx1100" in message
    assert FINGERPRINT in message


@pytest.mark.parametrize("flags", [[], ["--switches", "D4R_ZLUDA_WMMA=1"]])
def test_an_unclear_switch_set_lists_the_cached_ones(work, flags):
    message = work.refusal("--arch", "gfx1201", *flags)
    assert "'' (8 rows); 'D4R_ZLUDA_WMMA=1,D4R_ZLUDA_WMMA_FP8=1' (8 rows)" in message


def test_rows_of_other_libraries_count_as_switch_sets(work):
    work.cache(version=f"{COMMIT}+{FINGERPRINT}+D4R_ZLUDA_X=1")
    assert "'D4R_ZLUDA_X=1' (1 row)" in work.refusal()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (code_object(target=0x4E), "for gfx1201, not gfx1101"),
        (code_object(target=0x30), "for target 0x30"),
        (code_object(machine=190), "not AMDGPU"),
        (code_object()[:63], "63 bytes"),
        (bytes(64), "not an ELF file"),
        (b"", "not an ELF file"),
        (7, "not an ELF file"),
    ],
    ids=["target", "unknown-target", "machine", "short", "zeros", "empty", "number"],
)
def test_a_wrong_code_object_is_refused(work, code, cause):
    work.sql(f"UPDATE modules SET binary = ? WHERE {LAST_ROW}", code)
    message = work.refusal()
    assert "container 5" in message
    assert cause in message


@pytest.mark.parametrize(
    ("column", "old", "new"),
    [("zluda_version", COMMIT, "feedface"), ("backend_key", "2124000", "1999")],
)
def test_rows_of_different_builds_are_shown(work, column, old, new):
    work.sql(f"UPDATE modules SET {column} = replace({column}, ?, ?) WHERE {LAST_ROW}", old, new)
    message = work.refusal()
    assert old in message
    assert new in message


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        *((text, "not a JSON object") for text in (b"", b"[]", b"null", b"{", b"[" * 1009)),
        *((text, "line break or a NUL") for text in (b"{\n}", b"{}\r", b"{}\0")),
        (b'{"a":"\xff"}', "UTF-8"),
        ('{"a":"é"}'.encode().ljust(1010), "1023 bytes"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_attributes_that_the_manifest_cannot_hold_are_refused(work, attributes, cause):
    work.sql("UPDATE modules SET backend_key = CAST(? AS TEXT)", attributes)
    assert cause in work.refusal()


@pytest.mark.parametrize(("value", "cause"), [("\narch x", "line break"), ("1" * 999, "1022")])
def test_switches_that_the_manifest_cannot_hold_are_refused(work, value, cause):
    work.sql("UPDATE modules SET zluda_version = zluda_version || ?", value)
    assert cause in work.refusal()


def test_containers_whose_hashes_collide_do_not_share_a_file(work, monkeypatch):
    monkeypatch.setattr(build, "fnv1a_64", lambda data: 0xABC)
    assert "two different containers have the hash 0000000000000abc" in work.refusal()


def test_an_unknown_target_is_bad_usage_and_lists_the_targets(work):
    result = work.run("--arch", "gfx900")
    assert (result.status, result.stderr.count("\n")) == (2, 1)
    assert all(target in result.stderr for target in TARGETS)


def test_an_empty_output_name_is_bad_usage(work, monkeypatch):
    monkeypatch.chdir(work.root)
    work.out = ""
    assert work.run().status == 2
    assert not (work.root / "modules").exists()


@pytest.mark.parametrize("module", ["blake3", "fnv_c", "lz4", "zstandard"])
def test_a_missing_extra_says_what_to_install(work, module):
    script = f"import sys, autopatch._cli as c; sys.modules[{module!r}] = None; sys.exit(c.main())"
    done = subprocess.run(
        [sys.executable, "-c", script, *work.arguments()], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "pip install 'autopatch[pack]'" in done.stderr
