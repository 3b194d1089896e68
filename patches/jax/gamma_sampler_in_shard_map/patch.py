"""`jax.random.gamma`, `beta` and `dirichlet` raise TypeError in `shard_map` with a key per device.

The sampler's two rejection loops start from constants. `shard_map` types those as equal on all
devices, and refuses a loop whose body makes them differ.

The patch marks the key, the parameter and the constants as varying over the same mesh axes. Each
device then draws what its key gives outside `shard_map`.
"""

from __future__ import annotations

from autopatch import Patch

from .. import sampling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

patch = Patch(
    kind="crash",
    affects=">=0.6,<0.7.1",
    upstream="https://github.com/jax-ml/jax/issues/31080",
)


def varying_alike(*values: Any) -> tuple[Any, ...]:
    from jax._src import core

    own: list[Any] = [getattr(core.get_aval(each), "vma", frozenset()) for each in values]
    missing = [tuple(frozenset().union(*own) - axes) for axes in own]
    return tuple(
        core.pvary(each, axes) if axes else each for each, axes in zip(values, missing, strict=True)
    )


NAMES = {"_varying_alike": varying_alike}
# The second text marks the releases before 0.6, whose shard_map has no such types.
SOUND = ("pvary(", "def _uniform(key, shape, dtype")
for old, new in [
    ("(x_key, zero, minus_one)", "_varying_alike(x_key, zero, minus_one)"),
    ("(key, zero, one, ", "_varying_alike(key, zero, one, "),
    ("random_gamma_p.bind(key, a,", "random_gamma_p.bind(*_varying_alike(key, a),"),
]:
    patch.edit(sampling.SAMPLERS, old, new, fixed=SOUND).otherwise(
        sampling.OLD_SAMPLERS, old, new, fixed=SOUND, names=NAMES
    )
