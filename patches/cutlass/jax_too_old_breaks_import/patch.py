"""`import cutlass` raises AttributeError when an older jax is installed, even if it is never used.

cutlass imports its jax bridge eagerly, and the bridge names `jnp.float8_e8m0fnu` and
`jnp.float4_e2m1fn`, which jax has both had only since 0.5.3.

When the bridge fails on a name that is missing from jax, and jax lacks one of those types, the
patch leaves the bridge as it is without jax: `cutlass.jax.is_available()` is False, and using
anything else in it says why. Any other error still reaches the importer, and jax is not changed.
Beside a jax that is recent enough, the patch does nothing.
"""

from __future__ import annotations

import sys

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import NoReturn

patch = Patch(
    kind="crash",
    affects=">=4.4,<4.7.1",
    distribution="nvidia-cutlass-dsl",
)

NEEDED_DTYPES = ("float8_e8m0fnu", "float4_e2m1fn")


@patch.probe
def admits_jax_before_0_6(bridge: ModuleType) -> bool:
    """The body has not run yet, so the oldest jax that it accepts is read from its source."""
    import re

    oldest = re.search(r"MIN_SUPPORTED_JAX_VERSION=\((\d+),(\d+)", patch.source(bridge))
    if oldest is None:
        return patch.finds(bridge, faulty="is_available")
    return (int(oldest[1]), int(oldest[2])) < (0, 6)


@patch.around("cutlass.jax")
def survive_old_jax(bridge: ModuleType, run: Callable[[], object]) -> None:
    try:
        run()
    except (AttributeError, ImportError) as error:
        numpy = sys.modules.get("jax.numpy")
        missing = [name for name in NEEDED_DTYPES if not hasattr(numpy, name)]
        if numpy is None or not missing or not is_about_jax(error):
            raise
        mark_unavailable(bridge, f"the installed jax is too old: it has no {missing[0]}")


def is_about_jax(error: AttributeError | ImportError) -> bool:
    module = error.name if isinstance(error, ImportError) else getattr(error.obj, "__name__", None)
    return str(module).partition(".")[0] == "jax"


def mark_unavailable(bridge: ModuleType, reason: str) -> None:
    def is_available() -> bool:
        return False

    def explain(name: str) -> NoReturn:
        raise AttributeError(f"module 'cutlass.jax' has no attribute {name!r}, as {reason}")

    patch.set(bridge, "is_available", is_available)
    patch.set(bridge, "__all__", ["is_available"])
    patch.set(bridge, "__getattr__", explain)
