"""`pack` on a real library, beside its hashes and codecs alone; then on ten times that library.

    pip download --no-deps --only-binary :all: --platform win_amd64 nvidia-nvjpeg-cu12
    python benchmarks/pack.py nvidia_nvjpeg_cu12-*.whl

Takes a library, or a wheel that holds one. ZLUDA needs an AMD GPU to fill a cache, so the cache is
made here: a stand-in code object for the last PTX of each container, a quarter of its length.
"""

from __future__ import annotations

import argparse
import hashlib
import shutil
import sqlite3
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from io import BytesIO
from pathlib import Path

import lz4.block
import zstandard
from blake3 import blake3
from fnv_c import fnv1a_64

from autopatch.pack.build import build_pack
from autopatch.pack.cache import fingerprint_of
from autopatch.pack.fatbin import Container, find_containers, ptx_entries

ROUNDS = 9
GFX1101_HEADER = struct.pack("<18sH28xI12x", b"\x7fELF\2\1\1", 224, 0x46)
# The child reads its own peak: the one that `wait4` reports starts from the parent's.
MEASURED_COMMAND = """
import re, sys
from autopatch._cli import main
assert main() == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def read_library(path: Path) -> bytes:
    if path.suffix != ".whl":
        return path.read_bytes()
    with zipfile.ZipFile(path) as wheel:
        return wheel.read(max(wheel.infolist(), key=lambda member: member.file_size))


def stand_in(text: bytes) -> bytes:
    return GFX1101_HEADER + text[: len(text) // 4]


def write_cache(path: Path, libcuda: Path, containers: list[Container]) -> None:
    version = f"commit+{fingerprint_of(str(libcuda))}"
    texts = {entries[-1].text() for found in containers if (entries := ptx_entries(found.data))}
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(
            "CREATE TABLE modules (id integer primary key, hash, compiler_version, zluda_version,"
            " device, backend_key, binary,"
            " UNIQUE (hash, compiler_version, zluda_version, device, backend_key))"
        )
        connection.executemany(
            "INSERT INTO modules VALUES (NULL, ?, 'builtin', ?, 'gfx1101', '{}', ?)",
            ((blake3(text).hexdigest(), version, stand_in(text)) for text in texts),
        )


def hashes_and_codecs(library: bytes, containers: list[Container]) -> Callable[[], None]:
    """The calls that no implementation can avoid, on data that is already parsed and in memory."""
    chosen = [entries[-1] for found in containers if (entries := ptx_entries(found.data))]
    objects = [stand_in(entry.text()) for entry in chosen]

    def run() -> None:
        for data in (library, *objects):
            hashlib.sha256(data).digest()
        for container in containers:
            fnv1a_64(container.data)
        for entry in chosen:
            payload = entry.payload[: entry.compressed_size]
            if entry.flags & 0x2000:
                text = lz4.block.decompress(payload, uncompressed_size=entry.uncompressed_size)
            elif entry.flags & 0x8000:
                text = zstandard.decompress(payload, entry.uncompressed_size)
            else:
                text = bytes(entry.payload)
            blake3(text).digest()
            fnv1a_64(text)

    return run


def write_copies(path: Path, library: bytes, containers: list[Container], copies: int) -> None:
    """Each copy's containers differ in an unused header byte, so each has its own module files."""
    with path.open("wb") as file:
        changed = bytearray(library)
        for copy in range(copies):
            for container in containers:
                if copy and len(container.data) > 16 + 48:
                    changed[container.offset + 16 + 24] = 100 + copy
            file.write(changed)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(folder: Path, size: int, floor: Callable[[], object]) -> None:
    paths = [str(folder / name) for name in ("library", "cache.db", "libcuda", "out")]
    outputs = []
    jobs: dict[str, Callable[[], object]] = {
        "hashes and codecs alone": floor,
        "pack, in process": lambda: build_pack(*paths, target="gfx1101", switches=None),
        "pack, as a command": lambda: outputs.append(
            subprocess.check_output([sys.executable, "-c", MEASURED_COMMAND, "pack", *paths])
        ),
    }
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            shutil.rmtree(folder / "out", ignore_errors=True)
            times[name].append(seconds(job))
    summary, peak_kib = outputs[-1].decode().splitlines()
    print(f"{size / 1e6:.1f} MB: {summary}; best of {ROUNDS}")
    for name, runs in times.items():
        best = min(runs)
        ratio = best / min(times["hashes and codecs alone"])
        print(f"  {name:<25}{best * 1e3:8.1f} ms {size / 1e6 / best:6.0f} MB/s {ratio:6.2f}x")
    print(f"  {'peak resident memory':<25}{int(peak_kib) * 1024 / 1e6:8.1f} MB")


def repeat(work: Callable[[], object], times: int) -> None:
    for _ in range(times):
        work()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("library", type=Path)
    library = read_library(parser.parse_args().library)
    containers = list(find_containers(BytesIO(library), len(library)))
    floor = hashes_and_codecs(library, containers)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "libcuda").write_bytes(b"stand-in")
        write_cache(folder / "cache.db", folder / "libcuda", containers)
        for copies in (1, 10):
            write_copies(folder / "library", library, containers, copies)
            measure(folder, copies * len(library), partial(repeat, floor, copies))


if __name__ == "__main__":
    main()
