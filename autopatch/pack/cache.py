"""ZLUDA's SQLite cache, read-only."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from .errors import PackError, stat_input
from .switches import choose_switch_set, switch_set

# SQLite lets any column hold any type, hence the casts.
_ROWS = """
    SELECT ifnull(CAST(compiler_version AS TEXT), ''), CAST(zluda_version AS TEXT),
           ifnull(CAST(backend_key AS TEXT), ''), id, hash
    FROM modules WHERE device = ? AND instr(zluda_version, ?) AND typeof(id) = 'integer'
"""
_CODE = "SELECT ifnull(CAST(binary AS BLOB), x'') FROM modules WHERE id = ?"


class Row(NamedTuple):
    """A row without its code. Of several for one PTX text, the least in this order is packed."""

    compiler_version: str
    zluda_version: str
    attributes: str
    id: int

    @property
    def commit(self) -> str:
        return self.zluda_version.partition("+")[0]


class Selection(NamedTuple):
    switches: str
    row_by_ptx_hash: dict[str, Row]


class Cache:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def select(self, target: str, fingerprint: str, switches: str | None) -> Selection:
        """The rows of one ZLUDA build, target and switch set."""
        counts: Counter[str] = Counter()
        sets: dict[str, dict[str, Row]] = {}
        for *fields, ptx_hash in self._connection.execute(_ROWS, (target, fingerprint)):
            row = Row(*fields)
            _, built_by, stored_switches = [*row.zluda_version.split("+", 2), "", ""][:3]
            if built_by == fingerprint:
                cached = switch_set(stored_switches)
                counts[cached] += 1
                rows = sets.setdefault(cached, {})
                rows[ptx_hash] = min(row, rows.get(ptx_hash, row))
        if not counts:
            raise PackError(
                f"nothing is cached for {target} by the ZLUDA build with fingerprint {fingerprint}"
                " (the size and modification time of LIBCUDA)"
            )
        chosen = choose_switch_set(counts, switches)
        return Selection(chosen, sets[chosen])

    def code(self, row: Row) -> bytes:
        found = self._connection.execute(_CODE, (row.id,)).fetchone()
        if found is None:
            raise sqlite3.DatabaseError(f"row {row.id} is in its index but not in its table")
        code: bytes = found[0]
        return code


@contextmanager
def open_cache(path: str) -> Iterator[Cache]:
    """One snapshot of the cache, so that a running ZLUDA can't change a row between two reads."""
    stat_input(path)
    # Not `immutable`: while ZLUDA runs, its newest rows are only in the write-ahead log.
    uri = f"{Path(path).absolute().as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as connection:
            # Bad UTF-8 matters only in a row that is packed, where the manifest refuses it.
            connection.text_factory = lambda text: text.decode("utf-8", "surrogateescape")
            connection.execute("BEGIN")
            # A missing column is reported as such, even if no row comes to be fetched.
            connection.execute(_CODE, (None,))
            yield Cache(connection)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        # sqlite3 cannot decode an error message that quotes a damaged schema.
        cause = "its schema is damaged" if isinstance(error, ValueError) else str(error)
        if "readonly" in cause:
            cause += " (SQLite needs to create its own files beside it)"
        raise PackError(f"cannot read {path} as ZLUDA's cache: {cause}") from error


def fingerprint_of(libcuda: str) -> str:
    """How ZLUDA names its own build in the rows that it writes."""
    status = stat_input(libcuda)
    seconds, nanoseconds = divmod(status.st_mtime_ns, 10**9)
    return f"{status.st_size:x}.{seconds:x}.{nanoseconds:x}"
