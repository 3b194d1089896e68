"""`x.sum(initial=10)` leaves out the 10.

The method accepts `initial` and does not pass it on, on arrays and under `jit`, `vmap` and `grad`.
`numpy.sum(x, initial=10)` calls the method and is wrong too; `jnp.sum` is right.

The patch sends calls that give `initial` to `jnp.sum`, and all others to the method as before.
"""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import probing

patch = Patch(kind="wrong-result", affects=">=0.5,<0.12", tested="0.12.1")

INITIAL_POSITION = 5  # After self, axis, dtype, out and keepdims.


@patch.probe
def never_reads_initial(module: ModuleType) -> bool:
    methods = sys.modules.get("jax._src.numpy.array_methods")
    call = probing.code_of(patch, methods, "_sum").partition("returnreductions.sum(")[2]
    return bool(call) and "initial" not in call


# jax.numpy copies the methods onto the array classes at the end of its body.
@patch.after("jax.numpy")
def pass_initial_on(module: ModuleType) -> None:
    from jax._src import core
    from jax._src.array import ArrayImpl
    from jax._src.numpy import array_methods, reductions

    @patch.wrap(array_methods, "_sum")
    def _sum(original: Any, /, *args: Any, **kwargs: Any) -> Any:
        if len(args) > INITIAL_POSITION or "initial" in kwargs:
            return reductions.sum(*args, **kwargs)
        return original(*args, **kwargs)

    patch.set(ArrayImpl, "sum", array_methods._sum)
    # A tracer finds its methods on its abstract value.
    for name in ("ShapedArray", "DShapedArray"):
        if hasattr(core, name):
            patch.set(getattr(core, name), "sum", core.aval_method(array_methods._sum))
