"""`to_json` and `to_csv` silently write an integer column with a missing value as floats.

Each batch goes through pandas, which turns such a column into float64. Numbers beyond 2**53, such
as ids and hashes, lose their last digits.

The patch has pandas keep the integers.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=4.0,<5.0.1",
    upstream="https://github.com/huggingface/datasets/pull/8366",
)


def has_nullable_integers(batch: Any) -> bool:
    from pyarrow.types import is_integer

    return any(is_integer(column.type) and column.null_count for column in batch.columns)


for module in ("datasets.io.json", "datasets.io.csv"):
    patch.edit(
        module,
        "batch.to_pandas()",
        "batch.to_pandas(integer_object_nulls=True)",
        when=has_nullable_integers,
    )
