"""With triton 3.8 or later, `add` and the other generated pointwise operators fail to compile.

FlagGems generates them with `tl.make_block_ptr`. Triton 3.8 no longer gives its result an
`element_ty`, and 3.9 says "Block pointers have been removed".

The patch turns off `prefer_block_pointer` for the back end in use, and in every `CodeGenConfig`
made later. The generator then writes plain pointer arithmetic, into files of other names.

Hand-written kernels that use block pointers (flash attention, `group_gemm`, `fused/FLA`) are not
helped, nor are the vendors' own copies of the generator. These triton releases need
`flag_gems.libentry_newer_triton` as well.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import CannotTell, Patch

patch = Patch(
    kind="compat",
    affects=">=4.2.0",
    upstream="https://github.com/flagos-ai/FlagGems/pull/3350",
    requires={"triton": ">=3.8"},
    trust_version=False,
)


@patch.probe
def prefers_block_pointers_that_triton_lacks(module: ModuleType) -> bool:
    import triton

    release = tuple(map(int, re.findall(r"\d+", triton.__version__)[:2]))
    if release < (3, 8):
        return False
    try:
        return bool(module.get_codegen_config().prefer_block_pointer)
    except AttributeError as error:
        raise CannotTell("the generator is configured in another way") from error


@patch.after("flag_gems.utils.codegen_config_utils")
def fix(module: ModuleType) -> None:
    patch.set(module.get_codegen_config(), "prefer_block_pointer", False)

    @patch.wrap(module.CodeGenConfig, "__post_init__")
    def without_block_pointers(original: Callable[[Any], None], self: Any) -> None:
        original(self)
        self.prefer_block_pointer = False
