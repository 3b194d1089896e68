"""jax.tree_util.register_dataclass rejects any drop_fields name longer than one letter.

It treats each name as a collection of letters, so the field still counts as missing
and registration raises ValueError. Right: the field is left out of the pytree and
takes its default when the object is rebuilt.
"""

import dataclasses
import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax

    @dataclasses.dataclass
    class Layer:
        weight: float
        label: str
        scratch: object = None

    try:
        jax.tree_util.register_dataclass(
            Layer, data_fields=["weight"], meta_fields=["label"], drop_fields=["scratch"]
        )
    except ValueError as exc:
        if "scratch" not in str(exc):
            raise
        return f"got ValueError ({exc}), expected the class to register"
    got = jax.tree_util.tree_map(lambda w: 2 * w, Layer(1.5, "dense", scratch=[7]))
    expected = Layer(3.0, "dense")
    if got != expected:
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
