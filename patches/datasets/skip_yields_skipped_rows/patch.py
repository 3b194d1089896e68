"""`skip` on a stream silently skips too few rows if it passes a whole Arrow table.

After a table that lies wholly within the skipped rows, the next test is made on the same table. So
a training split made by `skip` holds rows of the validation split that `take` made.

The patch goes on to the next table.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=4.8,<5.0",
    upstream="https://github.com/huggingface/datasets/pull/8236",
)

patch.edit(
    "datasets.iterable_dataset",
    " if skipped + 1 <= self.n:",
    " elif skipped + 1 <= self.n:",
    within="SkipExamplesIterable._iter_arrow",
    when=lambda self, skipped, pa_table: 0 < len(pa_table) <= skipped,
)
