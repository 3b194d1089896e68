"""`argmax` along a leading dimension fails to compile unless its length is a power of two.

For up to 128 elements the tile is made exactly that long, and Triton says "arange's range must be
a power of 2". The patch rounds the tile up; the kernel already masks the rest.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import CannotTell, Patch

patch = Patch(kind="crash", affects=">=4.2.0")


def heuristics(module: ModuleType) -> Any:
    return module.runtime.get_heuristic_config("argmax_non_inner") or {}


@patch.probe
def a_tile_of_three_is_chosen(module: ModuleType) -> bool:
    try:
        return bool(heuristics(module)["TILE_N"]({"N": 3, "TILE_K": 4}) == 3)
    except KeyError as error:
        raise CannotTell("the tile is chosen in another way") from error


@patch.after("flag_gems.ops.argmax")
def fix(module: ModuleType) -> None:
    if choose := heuristics(module).get("TILE_N"):
        patch.set_item(heuristics(module), "TILE_N", lambda at: 1 << (choose(at) - 1).bit_length())
