"""`x.bool()` is False for 0.5 and for 256, and so are `all` and `any` along a dimension.

The generated pointwise kernels store through a block pointer, which sees bools as bytes, and
convert their result to that. A fraction is cut off, and an integer keeps only its lowest byte.

The patch has the generator convert to the tensor's own dtype first. Results of every other dtype,
and of operators that compute a bool, keep their bits.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import dtypes, operators

patch = Patch(kind="wrong-result", affects=">=4.2.0")

GENERATOR = "flag_gems.utils.pointwise_dynamic"
AS_STORED = ".to(out{i}_bptr.type.element_ty)"
patch.edit(
    GENERATOR, f"out{{i}}{AS_STORED}", f"out{{i}}.to(out{{i}}_ptr.type.element_ty){AS_STORED}"
)


def makes_bools(x: Any, dtype: Any) -> bool:
    return dtypes.name(dtype) == "bool" and not dtypes.is_bool(x)


operators.watch(
    patch,
    {
        "copy.copy_": lambda target, source: makes_bools(source, target.dtype),
        "to.to_copy": makes_bools,
    },
)
