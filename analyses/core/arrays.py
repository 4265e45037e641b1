"""Array types, and the few array operations that several modules share."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from analyses.core.threads import in_threads

Array = NDArray[np.floating[Any]]
Index = NDArray[Any]  # whole numbers or a mask
ArrayFunction = Callable[[Array], Array]
Interval = tuple[float, float]  # a lower and an upper end
T = TypeVar("T")
R = TypeVar("R")

CACHE_CELLS = 1 << 17  # a block of this many floats stays in the processor's cache
THREADED_CELLS, MOST_THREADS = 8_000_000, 8


def in_blocks(function: ArrayFunction, points: Array, cells_each: int) -> Array:
    """The result of `function` on `points`, taken a block at a time so that memory does not grow with their number.

    `cells_each` is about how many floats the work on one point needs.
    """
    size = max(4, CACHE_CELLS // cells_each)
    blocks = [points[start : start + size] for start in range(0, len(points), size)]
    return np.concatenate(map_in_threads(function, blocks, len(points) * cells_each))


def map_in_threads(function: Callable[[T], R], items: Sequence[T], cells: int) -> list[R]:
    """The result of `function` on each item, in order. Threads share the work if it covers many `cells` in all."""
    if cells < THREADED_CELLS:
        return [function(item) for item in items]
    return list(in_threads([partial(function, item) for item in items], min(os.cpu_count() or 1, MOST_THREADS)))


def softplus(x: Array) -> Array:
    """log(1 + exp(x)) without overflow, several times faster than `np.logaddexp`."""
    result: Array = np.exp(-np.abs(x))
    np.log1p(result, out=result)
    result += np.maximum(x, 0.0)
    return result


def logistic(x: Array) -> Array:
    """1 / (1 + exp(-x)), several times faster than `scipy.special.expit`."""
    result: Array = np.asarray(np.maximum(x, -700.0))
    np.exp(np.negative(result, out=result), out=result)
    result += 1
    np.reciprocal(result, out=result)
    return result


def weighted_sd(x: Array, weights: Array) -> float:
    """The sample SD of values that occur `weights` times."""
    return float(np.sqrt(weights @ (x - np.average(x, weights=weights)) ** 2 / max(weights.sum() - 1, 1)))


def interpolate_rows(values: float | Array, xs: Array, ys: Array) -> Array:
    """Linear interpolation like `np.interp`, at one value in each row of `xs` and `ys`, which are rows by points."""
    rows, right = np.arange(len(xs)), np.clip((values > xs.T).sum(axis=0), 1, xs.shape[1] - 1)
    width = xs[rows, right] - xs[rows, right - 1]
    share = np.clip(values - xs[rows, right - 1], 0, width) / np.maximum(width, 1e-300)
    return np.asarray(ys[rows, right - 1] + share * (ys[rows, right] - ys[rows, right - 1]))


def chebyshev_quadrature(x: Array, shares: Array) -> tuple[Array, Array]:
    """Nodes and weights, each rows by nodes, that give a smooth f about the mean `f(x) @ shares` in each row.

    `x` is rows by values, and `shares` has one entry a value. The nodes are Chebyshev's, and the more units of a log or
    logit scale a row spans, the more there are. For short rows, `x` and `shares` are returned as they are.
    """
    lower, upper = x.min(axis=1, keepdims=True), x.max(axis=1, keepdims=True)
    count = 8 + 2 * int(np.ceil(min(float((upper - lower).max()), 1e3)))
    if x.shape[1] < 2 * count:
        return x, shares
    doubled = (4 * x - 2 * (lower + upper)) / np.maximum(upper - lower, 1e-300)
    before, term, moments = np.ones_like(x), doubled / 2, [np.full(len(x), 0.5)]
    for _ in range(count - 1):
        moments.append(term @ shares)
        before, term = term, np.subtract(doubled * term, before, out=before)
    angles = np.pi * (np.arange(count) + 0.5) / count
    weights = np.transpose(moments) @ np.cos(np.outer(np.arange(count), angles)) * 2 / count
    return (lower + upper + (upper - lower) * np.cos(angles)) / 2, weights


def centered_steps(count: int) -> Array:
    """The matrix, `count` by `count` + 1, from the gaps between rising values to those values less their mean."""
    steps = np.triu(np.ones((count, count + 1)), 1)
    return np.asarray(steps - steps.mean(axis=1, keepdims=True))


def share_within(values: Array, widths: Array, region: Interval) -> Array:
    """The share of each cell that lies in the region, for cells of these `widths` centered on `values`."""
    below = [np.clip(edge - values, -widths / 2, widths / 2) / np.maximum(widths, 1e-300) for edge in region]
    return np.asarray(below[1] - below[0])
