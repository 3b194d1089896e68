"""Each statistic again in float32. This file is loaded when half-precision input first meets one.

A result is a choice between two computations. The one that is not chosen still gets a gradient of
zero, which an infinity in it would turn into NaN, so its input is cut off from the gradient there.

A sparse array has no rules for such a choice. So the steps that it would meet are jitted functions
named `_dense_only_*`, which `sparsify` is taught to replace with their first argument.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax.lax import stop_gradient

TOLERANCE = 1 / 64


def is_off(narrow: Any, wide: Any, scale: Any) -> Any:
    """False where float32 has no finite answer either, so that such a NaN stays as it is."""
    error = abs(widened(narrow).reshape(wide.shape) - wide)
    return ~(error <= TOLERANCE * scale) & jnp.isfinite(wide)


def widened(x: Any) -> Any:
    return x.astype("float32")


def dead_in(rows: Any, x: Any) -> Any:
    """The compiler sees that both choices are equal, so this costs nothing without a gradient."""
    return jnp.where(rows, stop_gradient(x), x)


def live_only_in(rows: Any, x: Any) -> Any:
    """`x` in float32, with no gradient outside these rows.

    The negations make that gradient -0.0, the one number whose addition changes no bit.
    """
    negative = -widened(x)
    return -jnp.where(rows, negative, stop_gradient(negative))


def chosen(rows: Any, wide: Any, narrow: Any) -> Any:
    return jnp.where(
        rows.reshape(narrow.shape), wide.reshape(narrow.shape).astype(narrow.dtype), narrow
    )


def wrong_norms(x: Any, function: Callable[..., Any], ord: Any, axis: Any) -> Any:
    narrow, wide = (function(each, ord=ord, axis=axis, keepdims=True) for each in (x, widened(x)))
    return is_off(narrow, wide, wide)


@functools.partial(jax.jit, static_argnums=(1, 2, 3))
def _dense_only_norm_input(x: Any, function: Callable[..., Any], ord: Any, axis: Any) -> Any:
    return dead_in(wrong_norms(x, function, ord, axis), x)


@functools.partial(jax.jit, static_argnums=(2, 3, 4))
def _dense_only_norm(narrow: Any, x: Any, function: Callable[..., Any], ord: Any, axis: Any) -> Any:
    wrong = wrong_norms(x, function, ord, axis)
    return chosen(wrong, function(live_only_in(wrong, x), ord=ord, axis=axis), narrow)


def norm(function: Callable[..., Any], x: Any, ord: Any, axis: Any, keepdims: bool) -> Any:
    axis = tuple(axis) if isinstance(axis, list) else axis
    cut_off = _dense_only_norm_input(x, function, ord, axis)
    narrow = function(cut_off, ord=ord, axis=axis, keepdims=keepdims)
    return _dense_only_norm(narrow, x, function, ord, axis)


def deviation(variance: Any) -> Any:
    """jax computes the variance in float32 too, but rounds it to float16 before the root."""
    rounded, wide = variance.astype("float16"), jax.lax.sqrt(variance)
    wrong = is_off(jax.lax.sqrt(rounded), wide, wide)
    narrow = jax.lax.sqrt(dead_in(wrong, rounded))
    return chosen(wrong, jax.lax.sqrt(live_only_in(wrong, variance)), narrow)


def nanmean(narrow: Any, a: Any, axis: Any, where: Any) -> Any:
    def mean(values: Any) -> Any:
        return jnp.nanmean(widened(values), axis, keepdims=True, where=where)

    # A mean near zero is the difference of large sums, and is as good as those are.
    wrong = is_off(narrow, mean(a), mean(abs(a)))
    return chosen(wrong, mean(live_only_in(wrong, a)), narrow)


def weighted_mean(a: Any, weights: Any, axis: Any) -> Any:
    return (a * weights).sum(axis, keepdims=True) / weights.sum(axis, keepdims=True)


def wrong_averages(a: Any, weights: Any, axis: Any) -> Any:
    wide = widened(a), widened(weights)
    scale = weighted_mean(abs(wide[0]), abs(wide[1]), axis)
    return is_off(weighted_mean(a, weights, axis), weighted_mean(*wide, axis), scale)


@functools.partial(jax.jit, static_argnums=3)
def _dense_only_total(total: Any, a: Any, weights: Any, axis: Any) -> Any:
    """An infinite total would reach the gradient of the weights through the division."""
    return jnp.where(wrong_averages(a, weights, axis).reshape(total.shape), 0, total)


@functools.partial(jax.jit, static_argnums=3)
def _dense_only_average(narrow: Any, a: Any, weights: Any, axis: Any) -> Any:
    wrong = wrong_averages(a, weights, axis)
    wide = weighted_mean(live_only_in(wrong, a), live_only_in(wrong, weights), axis)
    return chosen(wrong, wide, narrow)


def average(total: Any, weights_sum: Any, a: Any, weights: Any, axis: Any) -> Any:
    narrow = _dense_only_total(total, a, weights, axis) / weights_sum
    return _dense_only_average(narrow, a, weights, axis)
