"""On compute capability 9 and later, the generic `fill_` of a slice raises IndexError.

The generator of pointwise kernels gives any function with `fill_scalar` in its name a single tile
size, and then looks up one for each dimension. That fails for a view such as `x[:, 2:5]`, whose
dimensions can't be merged into one. From 5.0.2 on, Hopper has a `fill_` of its own (with triton
3.4 or later), and there only direct calls of the generic one fail.

The patch has such a function tiled like any other when it runs over two or more dimensions. The
code generated for one dimension, which serves every gapless tensor, stays as it is.

Found by comparing FlagGems with torch on views.
"""

from __future__ import annotations

import copy
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="crash",
    affects=">=4.2.0",
    trust_version=False,
)


@patch.probe
def fill_gets_one_tile_size(module: ModuleType) -> bool:
    partition = "WrapperGenerator.gen_task_partition"
    if "fill" not in patch.source(module, partition):
        return False  # No function is singled out.
    return patch.finds(module, partition, faulty='"tile_sizes = tuple([64])"')


def is_fill_over_several_dimensions(self: Any, code: Any) -> bool:
    return self.ndim > 1 and "fill_scalar" in self.name


@patch.after("flag_gems.utils.pointwise_dynamic")
def fix(module: ModuleType) -> None:
    # FlagGems writes the generated file anew in each process, so no stale one is ever loaded.
    @patch.wrap(module.WrapperGenerator, "gen_task_partition", when=is_fill_over_several_dimensions)
    def partition(original: Callable[..., None], self: Any, code: Any) -> None:
        nameless = copy.copy(self)
        nameless.name = ""  # This step reads the name only to single out fill_scalar.
        original(nameless, code)
