"""`flax.jax_utils.replicate` and `prefetch_to_device` raise AttributeError on jax 0.10 and later.

They call `jax.device_put_replicated` and `jax.device_put_sharded`, which jax withdrew, and these
flax releases set no upper bound on jax. Both functions are still in a private module of jax.

The patch puts the two names back on `jax` when such a flax is imported, so from then on `hasattr`
finds them too. In a process without such a flax, jax stays as it is.
"""

from __future__ import annotations

from types import ModuleType

from autopatch import Patch

patch = Patch(
    kind="compat",
    affects="<0.12.7",
    upstream="https://github.com/google/brax/issues/671",
    requires={"jax": ">=0.10"},
)

WITHDRAWN = ("device_put_replicated", "device_put_sharded")


@patch.probe
def calls_a_withdrawn_name(module: ModuleType) -> bool:
    return patch.finds(
        module, "replicate", faulty="jax.device_put_replicated(", fixed="jax.device_put("
    )


@patch.after("flax.jax_utils")
def restore_the_names(module: ModuleType) -> None:
    import jax
    from jax._src import api

    for name in WITHDRAWN:
        if name not in vars(jax):
            patch.set(jax, name, getattr(api, name))
