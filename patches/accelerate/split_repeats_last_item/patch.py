"""`split_between_processes` silently repeats the last item if there are more ranks than items.

Each rank that is left over gets the last item, though `apply_padding` is off. Gathered results, and
metrics over them, count it several times.

The patch gives those ranks nothing, unless padding was asked for.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=1.9,<1.14",
    upstream="https://github.com/huggingface/accelerate/pull/4052",
)

for old, new in [
    ("result = inputs[-1:]", "result = inputs[-1:] if apply_padding else inputs[:0]"),
    ("start_index = len(inputs) - 1", "start_index = len(inputs) - bool(apply_padding)"),
]:
    patch.edit(
        "accelerate.state",
        old,
        new,
        within="PartialState.split_between_processes",
        fixed="clamped_start",
        when=lambda apply_padding: not apply_padding,
    )
