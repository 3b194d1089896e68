"""What `pack` writes for good input."""

import hashlib
import os
import sqlite3
import subprocess
import sys
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest
from pack.support import (
    COMMIT,
    FINGERPRINT,
    LAST_ROW,
    LZ4,
    MAGIC,
    MANIFEST,
    PTX,
    SAMPLE,
    SWITCHES,
    ZSTD,
    code_object,
    comparable,
    container,
    entry,
    expected,
    ptx_entry,
    tree,
)

from autopatch.pack import progress
from autopatch.pack.cache import Cache

FP8 = "D4R_ZLUDA_WMMA=1,D4R_ZLUDA_WMMA_FP8=1"


def objects(files):
    return [code for name, code in files.items() if name.endswith(".co")]


def records(files):
    return files[MANIFEST].decode().splitlines()[6:]


@pytest.mark.parametrize(
    ("library", "flags", "name"),
    [
        ("kernels.dll", [], "default"),
        ("kernels.dll", ["--arch", "gfx1201", "--switches", FP8], "gfx1201-fp8"),
        ("kernels.dll", ["--arch", "gfx1201", "--switches", ""], "gfx1201-no-switches"),
        ("kernels-zstd.dll", [], "zstd"),
    ],
)
def test_samples_give_the_stored_format_byte_for_byte(work, library, flags, name):
    work.library = SAMPLE / library
    assert work.pack(*flags) == expected(name)
    assert (work.out / MANIFEST).read_bytes().startswith(b"# ")


def test_the_command_prints_one_line_and_loads_no_engine(work):
    script = (
        "import sys; before = set(sys.modules); from autopatch._cli import main; code = main();"
        "print(*set(sys.modules) - before, file=sys.stderr); sys.exit(code)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *work.arguments()], capture_output=True, text=True
    )
    assert done.returncode == 0
    assert done.stdout == f"4 modules, 1 empty, 1 missing; gfx1101, switches '{SWITCHES}'\n"
    ours = {name.split(".")[1] for name in done.stderr.split() if name.startswith("autopatch.")}
    assert ours == {"_base", "_cli", "elf", "pack"}
    assert comparable(work.out) == expected()


@pytest.mark.parametrize(
    "switches",
    [
        "D4R_ZLUDA_WMMA_FP8=1,D4R_ZLUDA_WMMA=1",
        f"D4R_ZLUDA_CACHE_HOME=/tmp,{FP8}",
        ",D4R_ZLUDA_WMMA=1,,D4R_ZLUDA_WMMA_FP8=1,",
    ],
)
def test_switches_match_in_any_order_and_without_noise(work, switches):
    assert work.pack("--arch", "gfx1201", "--switches", switches) == expected("gfx1201-fp8")


def test_switch_values_keep_their_commas_and_plus_signs(work):
    work.sql("UPDATE modules SET zluda_version = zluda_version || ',D4R_ZLUDA_X=z+1,a'")
    files = work.pack("--switches", f"D4R_ZLUDA_X=z+1,a,{SWITCHES}")
    assert f"\nswitches {SWITCHES},D4R_ZLUDA_X=z+1,a\n".encode() in files[MANIFEST]


def test_sets_that_differ_only_in_order_need_their_exact_spelling(work):
    work.library.write_bytes(container(ptx_entry()))
    for value in ("a,b,c", "a,c,b"):
        work.cache(version=f"{COMMIT}+{FINGERPRINT}+X={value}", code=code_object(value.encode()))
    assert "several switch sets" in work.refusal("--switches", "b,c,X=a")
    assert objects(work.pack("--switches", "X=a,c,b")) == [code_object(b"a,c,b")]


def test_rows_that_differ_only_in_cache_home_pack_together(work):
    moved = "replace(zluda_version, 'HOME=cache', 'HOME=other')"
    work.sql(f"UPDATE modules SET zluda_version = {moved} WHERE {LAST_ROW}")
    assert work.pack() == expected()


@pytest.mark.parametrize(
    "version",
    [f"{COMMIT}+{FINGERPRINT}0+{SWITCHES}", f"{COMMIT}+1.2.3+X=+{FINGERPRINT}+", FINGERPRINT],
)
def test_a_fingerprint_must_equal_the_second_field(work, version):
    work.append(container(ptx_entry()))
    work.cache(version=version)
    assert [line[:2] for line in work.pack()["missing.txt"].split()] == [b"4:", b"6:"]


def test_a_time_just_short_of_a_second_is_not_rounded(work):
    os.utime(work.libcuda, ns=(0, 1767225600_999999999))
    if work.libcuda.stat().st_mtime_ns != 1767225600_999999999:
        pytest.skip("this file system has no nanoseconds")
    work.sql("UPDATE modules SET zluda_version = replace(zluda_version, '.3d090', '.3b9ac9ff')")
    assert records(work.pack()) == records(expected())


def test_libcuda_is_followed_through_a_link(work):
    (work.root / "link").symlink_to(work.libcuda)
    work.libcuda = work.root / "link"
    assert work.pack() == expected()


@pytest.mark.parametrize("name", ["a?mode=rwc", "a#b", "%41.db", "ü ß.db", ":memory:", "file:x"])
@pytest.mark.parametrize("relative", [False, True])
def test_any_cache_path_works(work, monkeypatch, name, relative):
    monkeypatch.chdir(work.root)
    work.database.rename(name)
    work.database = Path(name) if relative else work.root / name
    before = tree(work.root)
    assert work.pack() == expected()
    assert {k: v for k, v in tree(work.root).items() if not k.startswith("packs")} == before


def test_rows_only_in_the_log_of_a_running_zluda_are_seen(work):
    with closing(sqlite3.connect(work.database, isolation_level=None)) as zluda:
        zluda.execute("PRAGMA journal_mode = WAL")
        before = work.database.read_bytes()
        zluda.execute(f"UPDATE modules SET binary = ? WHERE {LAST_ROW}", (code_object(b"new"),))
        assert code_object(b"new") in objects(work.pack())
        assert work.database.read_bytes() == before


def test_a_row_changed_during_the_run_is_packed_as_it_was_checked(work, monkeypatch):
    work.sql("PRAGMA journal_mode = WAL")
    fetch = Cache.code

    def fetch_then_change(cache, row):
        code = fetch(cache, row)
        work.sql("UPDATE modules SET binary = 'changed'")
        return code

    monkeypatch.setattr(Cache, "code", fetch_then_change)
    assert work.pack() == expected()


def test_the_least_row_is_taken(work):
    work.library.write_bytes(container(ptx_entry()))
    for compiler in "bac":
        work.cache(compiler=compiler, code=code_object(compiler.encode()))
    assert objects(work.pack()) == [code_object(b"a")]


def test_bad_rows_that_are_not_chosen_do_no_harm(work):
    work.sql(
        "UPDATE modules SET binary = 1, backend_key = CAST(x'ff' AS TEXT), compiler_version = x'00'"
        " WHERE id IN (1, 10)"
    )
    assert work.pack() == expected()


@pytest.mark.parametrize(
    ("target", "number"),
    [("gfx1100", 0x41), ("gfx1102", 0x47), ("gfx1103", 0x44), ("gfx1200", 0x48)],
)
def test_each_target_takes_its_own_objects(work, target, number):
    code = code_object(target=0x300 | number)
    work.sql(f"UPDATE modules SET device = ?, binary = ? WHERE {LAST_ROW}", target, code)
    assert objects(work.pack("--arch", target)) == [code]


@pytest.mark.parametrize(
    "tail",
    [
        *(container()[:length] for length in (4, 8, 15)),
        container(bytes(64))[:19],
        container(bytes(64))[:40],
        MAGIC * 5,
    ],
)
def test_chance_matches_of_the_magic_are_passed_over(work, tail):
    work.append(tail)
    assert records(work.pack()) == records(expected())


@pytest.mark.parametrize("flags", [0, LZ4, ZSTD])
@pytest.mark.parametrize("header", [64, 80, 120])
def test_each_codec_and_header_length_gives_the_same_text(work, flags, header):
    work.library.write_bytes(b"odd" + container(ptx_entry(flags=flags | 0x11, header=header)))
    work.cache()
    (record,) = records(work.pack())
    assert record.split()[4:6] == [str(len(PTX)), hashlib.sha256(code_object(PTX)).hexdigest()]


def test_entries_that_the_choice_never_reaches_are_not_decoded(work):
    junk = {"flags": LZ4, "uncompressed": 100}
    work.library.write_bytes(
        container(entry(b"\xff", **junk), ptx_entry(header=48), entry(b"\xff", kind=2, **junk))
    )
    work.cache()
    assert objects(work.pack()) == [code_object(PTX)]


def test_a_repeated_container_gives_its_line_twice_and_one_file(work):
    work.library.write_bytes((container(ptx_entry()) + container()) * 2)
    work.cache()
    files = work.pack()
    lines = records(files)
    assert [line.split()[0] for line in lines] == ["empty", "empty", "module", "module"]
    assert len(set(lines)) == 2
    assert len(objects(files)) == 1
    assert "missing.txt" not in files


def test_a_line_of_1022_bytes_is_written(work):
    attributes = "{}".ljust(1022 - len("# attributes "))
    work.sql("UPDATE modules SET backend_key = ?", attributes)
    assert f"\n# attributes {attributes}\n".encode() in work.pack()[MANIFEST]


def test_a_long_run_shows_progress_on_stderr(work, monkeypatch):
    clock = iter(range(1000))
    monkeypatch.setattr(progress, "monotonic", lambda: next(clock))
    result = work.run()
    lines = result.stderr.splitlines()
    assert [line.partition(":")[0] for line in lines] == [
        *["reading containers"] * 3,
        *["writing modules"] * 2,
    ]
    assert lines[-1] == "writing modules: 50%"
    assert result.stdout.count("\n") == 1


def test_neither_the_library_nor_its_modules_are_held_in_memory_at_once(work):
    texts = [PTX + str(number).encode() for number in range(20)]
    cubin = entry(bytes(500_000), kind=2)
    work.library.write_bytes(b"".join(container(cubin, ptx_entry(text)) for text in texts))
    for text in texts:
        work.cache(text, code=code_object(bytes(500_000)))
    work.run()  # The imports are not what is measured.
    tracemalloc.start()
    try:
        assert work.run().stdout.startswith("20 modules")
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
