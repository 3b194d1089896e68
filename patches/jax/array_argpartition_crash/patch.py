"""`x.argpartition(k)` raises AttributeError on every call.

The method looks for `argpartition` in a private module that the function has moved out of.
`jnp.argpartition` works.

The patch puts the name back in that module, which serves arrays and tracers alike.
"""

from __future__ import annotations

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

patch = Patch(
    kind="crash",
    affects=">=0.5.1,<0.9.1",
    upstream="https://github.com/jax-ml/jax/pull/35002",
)


@patch.probe
def looks_in_the_old_module(module: ModuleType) -> bool:
    from jax._src.numpy import array_methods, lax_numpy

    return not hasattr(lax_numpy, "argpartition") and patch.finds(
        array_methods,
        "_argpartition",
        faulty="lax_numpy.argpartition(",
        fixed="sorting.argpartition(",
    )


@patch.after("jax.numpy")
def restore_the_name(module: ModuleType) -> None:
    from jax._src.numpy import lax_numpy

    patch.set(lax_numpy, "argpartition", module.argpartition)
