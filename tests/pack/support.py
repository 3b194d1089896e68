"""Builders of fatbins and a workspace with the sample inputs."""

import os
import shutil
import sqlite3
import struct
from contextlib import closing, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import NamedTuple

import lz4.block
import zstandard
from blake3 import blake3

from autopatch._cli import main

SAMPLE = Path(__file__).with_name("sample")
MTIME_NS = 1767225600_000250000
FINGERPRINT = "78.6955b900.3d090"
COMMIT = "0123456789abcdef0123456789abcdef01234567"
SWITCHES = "D4R_ZLUDA_IGNORE_DENORMAL=1,D4R_ZLUDA_WMMA=1"
ATTRIBUTES = '{"is_debug":false,"clock_rate":2124000}'
MANIFEST = "microcuda-pack.txt"
MAGIC = bytes.fromhex("50ed55ba")
LZ4, ZSTD = 0x2000, 0x8000
PTX = b"\n.version 9.0\n" + b"add.f32 %f1, %f1, %f1;\n" * 20
# The last module of kernels.dll: a fault in its row comes after every other module has passed.
LAST_ROW = "id = 19"


def entry(payload, *, kind=1, flags=0, header=64, size=None, compressed=None, uncompressed=0):
    padded = payload + bytes(-len(payload) % 8)
    fields = struct.pack(
        "<HHIQI20xQ8xQ",
        kind,
        0x0101,
        header,
        len(padded) if size is None else size,
        (len(payload) if flags & (LZ4 | ZSTD) else 0) if compressed is None else compressed,
        flags,
        uncompressed,
    )
    return fields.ljust(header, b"\0")[: header if 48 <= header <= 64 else None] + padded


def ptx_entry(text=PTX, flags=0, **fields):
    text += b"\0"
    if flags & LZ4:
        payload = lz4.block.compress(text, store_size=False)
    elif flags & ZSTD:
        payload = zstandard.compress(text)
    else:
        return entry(text, flags=flags, **fields)
    return entry(payload, flags=flags, **{"uncompressed": len(text), **fields})


def container(*entries):
    body = b"".join(entries)
    return MAGIC + struct.pack("<HHQ", 1, 16, len(body)) + body


def code_object(label=b"", *, machine=224, target=0x46):
    return struct.pack("<18sH28xI12x", b"\x7fELF\2\1\1", machine, target) + label


def tree(folder):
    """Every file and folder under `folder`, hidden ones too."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


def comparable(folder):
    files = tree(folder)
    files[MANIFEST] = files[MANIFEST].split(b"\n", 1)[1]
    return files


def expected(name="default"):
    return comparable(SAMPLE / "expected" / name)


class Result(NamedTuple):
    status: int
    stdout: str
    stderr: str


class Workspace:
    def __init__(self, root):
        self.root = root
        self.library = Path(shutil.copy(SAMPLE / "kernels.dll", root))
        self.database = Path(shutil.copy(SAMPLE / "cache.db", root))
        self.libcuda = Path(shutil.copy(SAMPLE / "libcuda.standin", root))
        self.out = root / "packs" / "out"
        os.utime(self.libcuda, ns=(MTIME_NS, MTIME_NS))

    def arguments(self, *flags):
        return ["pack", *map(str, (self.library, self.database, self.libcuda, self.out)), *flags]

    def run(self, *flags):
        with redirect_stdout(StringIO()) as stdout, redirect_stderr(StringIO()) as stderr:
            try:
                status = main(self.arguments(*flags))
            except SystemExit as stop:
                status = stop.code
        return Result(status, stdout.getvalue(), stderr.getvalue())

    def pack(self, *flags):
        result = self.run(*flags)
        assert (result.status, result.stderr) == (0, ""), result
        return comparable(self.out)

    def refusal(self, *flags):
        """The one-line error of a run, which creates no folder and leaves an earlier pack alone."""
        first = self.run(*flags)
        assert (first.status, first.stdout, first.stderr.count("\n")) == (1, "", 1), first
        assert not self.out.parent.exists()
        before = self.put_earlier_pack()
        assert self.run(*flags) == first
        assert tree(self.out) == before
        shutil.rmtree(self.out.parent)
        return first.stderr

    def put_earlier_pack(self):
        """It shares a module's name with the default pack, but not its bytes, and has others."""
        shutil.copytree(SAMPLE / "expected" / "zstd", self.out)
        (self.out / "modules" / "c68812e930c45023.co").write_bytes(code_object(b"earlier"))
        return tree(self.out)

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.database)) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(statement, values)

    def cache(self, text=PTX, *, code=None, version=None, compiler="builtin"):
        self.sql(
            "INSERT INTO modules VALUES (NULL, ?, ?, ?, 'gfx1101', ?, ?, 0)",
            blake3(text).hexdigest(),
            compiler,
            version or f"{COMMIT}+{FINGERPRINT}+{SWITCHES}",
            ATTRIBUTES,
            code or code_object(text),
        )

    def append(self, data):
        with self.library.open("ab") as file:
            file.write(data)
