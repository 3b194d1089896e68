"""Seeded inputs, and the ways to run a function on them."""

import inspect

import jax
import jax.numpy as jnp
import numpy as np


def normal(*shape, dtype="float32", scale=1):
    return (scale * np.random.default_rng(sum(shape)).standard_normal(shape)).astype(
        jnp.dtype(dtype)
    )


def eager_and_jitted(label, function, *inputs):
    yield f"{label}, eager", function(*inputs)
    yield f"{label}, jit", jax.jit(function)(*inputs)


def with_gradient(function):
    """The result, and its pullback of a seeded cotangent."""

    def both(*inputs):
        result, pull_back = jax.vjp(function, *inputs)
        return result, pull_back(normal(*result.shape, dtype=result.dtype))

    return both


def attention_takes(option):
    attention = getattr(jax.nn, "dot_product_attention", None)
    return attention is not None and option in inspect.signature(attention).parameters
