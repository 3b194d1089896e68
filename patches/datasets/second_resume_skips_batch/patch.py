"""A stream with a batched `map` silently skips rows if it is stopped again soon after a resume.

A batch can end within a chunk of the source. The resumed stream counts the rest of that chunk as a
further one, so a state that is taken during the first batch points one chunk too far on.

The patch takes that chunk off the count when its rest is read.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.0,<5.1")

patch.edit(
    "datasets.iterable_dataset",
    "chunk = chunk.slice(chunk_length_to_crop,",
    'self._state_dict["num_chunks_since_previous_state"] -= 1; '
    "chunk = chunk.slice(chunk_length_to_crop,",
    within="RebatchedArrowExamplesIterable._iter_arrow",
    fixed="num_chunks_since_checkpoint",
    when=lambda: True,
)
