"""`DataCollatorForMultipleChoice` removes the labels from the samples that it is given.

With samples that are kept in memory, such as a list, the second epoch raises a KeyError.

The patch gives it copies.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(kind="crash", affects=">=4.49,<5.23")

patch.edit(
    "transformers.data.data_collator",
    "labels = [example.pop(",
    "examples = [dict(each) for each in examples]; labels = [example.pop(",
    within="DataCollatorForMultipleChoice.torch_call",
    fixed="example[label_name]",
)
