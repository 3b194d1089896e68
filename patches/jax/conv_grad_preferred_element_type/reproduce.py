"""A mixed-precision convolution cannot be differentiated.

With bfloat16 operands and preferred_element_type=float32 the forward pass works, but
the backward pass convolves the float32 cotangent with a bfloat16 operand and raises
TypeError. Right: gradients in the operands' type, as for lax.dot_general.
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax
    import jax.numpy as jnp

    def loss(signal, kernel):
        return jax.lax.conv_general_dilated(
            signal, kernel, (1,), "VALID", preferred_element_type=jnp.float32
        ).sum()

    signal = jnp.array([[[1, 2, 3, 4]]], jnp.bfloat16)
    kernel = jnp.array([[[1, 10]]], jnp.bfloat16)
    loss(signal, kernel)
    try:
        grads = jax.grad(loss, argnums=(0, 1))(signal, kernel)
    except TypeError as exc:
        if "same dtypes" not in str(exc):
            raise
        return f"got TypeError ({exc}), expected gradients"
    got = [(g.dtype.name, g.astype(jnp.float32).ravel().tolist()) for g in grads]
    expected = [("bfloat16", [1, 11, 11, 10]), ("bfloat16", [6, 9])]
    if got != expected:
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
