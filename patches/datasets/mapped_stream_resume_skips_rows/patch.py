"""A stream with a `map` or a `filter` silently skips rows when it is resumed.

These read whole Arrow tables from their source and hand out the rows one by one, so the saved
position is the end of the table: up to a Parquet row group too far on.

While a table is partly read, the patch adds to the state where the table began and how many of its
rows were given out. Such a state loads only with the patch. A state without it loads as before.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=4.0,<5.0.1",
    upstream="https://github.com/huggingface/datasets/issues/8145",
)

KEY = "autopatch_partly_read_table"


def can_stop_within_a_table(reader: Any) -> bool:
    """A rebatched source gives what its reader asked for. A shuffle buffer is lost in any case."""
    source = reader.ex_iterable
    if not reader._state_dict or type(source).__name__ == "RebatchedArrowExamplesIterable":
        return False
    while source is not None and type(source).__name__ != "BufferShuffledExamplesIterable":
        source = getattr(source, "ex_iterable", None)
    return source is None


class Place:
    """The place of one iteration. The reader and its source share one state dictionary."""

    def __init__(self, reader: Any) -> None:
        self.reader = reader
        self.state = reader._state_dict if can_stop_within_a_table(reader) else None
        self.before_table = None
        self.rows_done = 0

    def tables(self) -> Iterator[Any]:
        if self.state is None:
            yield from self.reader._iter_arrow()
            return
        if partly_read := self.state.pop(KEY, None):
            self.reader.ex_iterable.load_state_dict(copy.deepcopy(partly_read["before"]))
            self.rows_done = partly_read["rows"]
        self.before_table = copy.deepcopy(self.state)
        for key, table in self.reader._iter_arrow():
            if len(table) > self.rows_done:
                yield key, table.slice(self.rows_done) if self.rows_done else table
            self.rows_done = max(self.rows_done - len(table), 0)
            self.before_table = copy.deepcopy(self.state)

    def rows(self, rows: Any, count: int) -> Any:
        return rows if self.state is None else self._counted(self.state, rows, count)

    def _counted(self, state: dict[str, Any], rows: Any, count: int) -> Iterator[Any]:
        for done, row in enumerate(rows, 1):
            if done < count:
                state[KEY] = {"before": self.before_table, "rows": self.rows_done + done}
            else:
                state.pop(KEY, None)
            yield row


def make_room(state: dict[str, Any], new_state: dict[str, Any]) -> dict[str, Any]:
    """The loader overwrites only the keys that both have."""
    state.pop(KEY, None)
    if KEY in new_state:
        state[KEY] = None
    return new_state


MODULE = "datasets.iterable_dataset"
# Upstream's fix came with this line, in another place.
FIXED = "return deepcopy(new_state)"

patch.edit(
    MODULE,
    "for key in new_state:",
    "for key in _make_room(state, new_state):",
    fixed=FIXED,
    names={"_make_room": make_room},
    when=lambda new_state: KEY in new_state,
)
patch.edit(
    MODULE,
    "for key, pa_table in self._iter_arrow():",
    "for key, pa_table in (_place := _Place(self)).tables():",
    fixed=FIXED,
    names={"_Place": Place},
)
patch.edit(
    MODULE,
    "for example in _batch_to_examples(batch):",
    "for example in _place.rows(_batch_to_examples(batch), len(pa_table)):",
    fixed=FIXED,
)
