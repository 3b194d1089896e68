"""`cat` of one tensor returns that very tensor, so a later write changes both.

The same happens beside `torch.tensor([])`, with which transformers starts a cache of keys, and the
dtype of that empty tensor is ignored. In git trees such as v5.3.4, `resize_` moves a view to the
start of its storage, so that the next write lands on other elements.

The patch copies and promotes as torch does. `resize_` has no kernel, and for a view it is torch's.

Found by training transformers' models with FlagGems and with torch.
"""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import layout, operators
from ..call import Call
from ..torch_kernels import by_torch

patch = Patch(kind="wrong-result", affects=">=4.2.0")


@patch.probe
def cat_returns_its_argument(module: ModuleType) -> bool:
    return patch.finds("flag_gems.ops.cat", faulty=("return A[0]", 'return "single", A[0]'))


def has_one_part_or_a_blank(parts: Any) -> bool:
    for part in parts:
        if part.ndim == 1 and not part.numel():
            return True
    return len(parts) == 1


def joined_into_new_memory(call: Call) -> Any:
    import torch

    dtype = functools.reduce(torch.promote_types, [part.dtype for part in call[0]])
    result = call.run({}).to(dtype)
    return layout.row_major_copy(result) if any(result is part for part in call[0]) else result


def is_not_plain(x: Any, size: Any, order: Any) -> bool:
    return bool(x.storage_offset() or order is not None or not x.is_contiguous())


operators.fix(patch, {"cat.cat": (has_one_part_or_a_blank, joined_into_new_memory)})
operators.fix(patch, {"resize.resize_": (is_not_plain, by_torch("resize_"))}, since="5.3.4")
