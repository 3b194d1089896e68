"""`x.argpartition(k)` raises AttributeError on every call.

The method looks for `argpartition` in a private module that the function has moved out of.
`jnp.argpartition` works.

The patch puts the name back in that module, which serves arrays and tracers alike.
"""

from __future__ import annotations

import sys
from types import ModuleType

from autopatch import Patch

from .. import probing

patch = Patch(
    kind="crash",
    affects=">=0.5.1,<0.9.1",
    tested="0.12.1",
    upstream="https://github.com/jax-ml/jax/pull/35002",
)


@patch.probe
def looks_in_the_old_module(module: ModuleType) -> bool:
    methods = sys.modules.get("jax._src.numpy.array_methods")
    old_module = sys.modules.get("jax._src.numpy.lax_numpy")
    code = probing.code_of(patch, methods, "_argpartition")
    return "lax_numpy.argpartition(" in code and not hasattr(old_module, "argpartition")


@patch.after("jax.numpy")
def restore_the_name(module: ModuleType) -> None:
    from jax._src.numpy import lax_numpy

    patch.set(lax_numpy, "argpartition", module.argpartition)
