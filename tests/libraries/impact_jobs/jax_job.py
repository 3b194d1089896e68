"""Trains a small classifier. With the argument `bug`, its loss meets one known bug."""

import sys

import jax
import jax.numpy as jnp

traces = []


def loss(weights, x, labels):
    traces.append(1)
    hidden = jax.nn.standardize(jax.nn.gelu(x @ weights[0]))
    errors = -(jax.nn.log_softmax(hidden @ weights[1]) * jax.nn.one_hot(labels, 4)).sum(-1)
    if "bug" in sys.argv:
        return jnp.log(errors.sum(initial=10.0))  # planted
    return jnp.log(errors.sum())


@jax.jit
def step(weights, x, labels):
    value, gradients = jax.value_and_grad(loss)(weights, x, labels)
    return [each - 0.1 * change for each, change in zip(weights, gradients, strict=True)], value


keys = jax.random.split(jax.random.key(0), 4)
weights = [jax.random.normal(keys[0], (8, 16)), jax.random.normal(keys[1], (16, 4))]
x, labels = jax.random.normal(keys[2], (32, 8)), jax.random.randint(keys[3], (32,), 0, 4)
for _ in range(5):
    weights, value = step(weights, x, labels)
print(float(value).hex(), "traces", len(traces))
