"""Quicker ways to do what a loop over trials does to its arrays, where each call counts."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from boundlab.numerics.arrays import (
    ONE_THREAD,
    Array,
    dot,
    greatest,
    is_one_vector,
    least,
    lowest,
    one_thread_parts,
    total,
)

# BLAS multiplies a vector by a table of about this many numbers without starting threads.
_ONE_THREAD_TABLE = 1 << 18
_ONES = np.ones(ONE_THREAD)
# A little below this, exp takes many times as long.
_NEAR_UNDERFLOW = -690.0


def table_of(row: Array, length: int, *, keeps: bool = True) -> Array:
    """Room for so many such rows, laid out as `stack` would.

    Unless it `keeps` them, all the rows are the same memory, which stays in the processor's cache.
    """
    if not keeps:
        one = np.empty_like(row)
        return np.lib.stride_tricks.as_strided(one, (length, *one.shape), (0, *one.strides))
    if row.ndim == 2 and not row.flags.c_contiguous:
        return np.empty((length, *row.T.shape), row.dtype).swapaxes(1, 2)
    return np.empty((length, *row.shape), row.dtype)


def range_test(low: float, high: float) -> Callable[[Array], bool]:
    """A quick test that all of some floats lie in [low, high], which NaN does not.

    Read as whole numbers, the bits of the floats from 0 up keep their order, and those of all
    others are greater. So one pass will often do.
    """
    top, from_zero = np.float64(high).view(np.uint64), low <= 0 < high

    def holds(values: Array) -> bool:
        if from_zero and np.maximum.reduce(values.view(np.uint64), None) <= top:
            return True
        return bool(low <= values.min() and values.max() <= high)

    return holds


def quick_exp(logs: Array) -> Callable[[Array, Array], Array]:
    """The quickest `exp` into a given array, for logarithms of weights like these.

    If some are so low that it would be slow, those weights come out as about 1e-300.
    """
    if lowest(logs) > _NEAR_UNDERFLOW:
        return np.exp
    return lambda values, out: np.exp(values.clip(_NEAR_UNDERFLOW, np.inf, out), out)


def quick_total(values: Array) -> Any:
    """`total` by BLAS, where that is quicker. One vector gives a scalar, for the same reason."""
    if values.ndim > 2 or values.size > ONE_THREAD or values.dtype.hasobject:
        return total(values)
    return values.dot(_ONES[: len(values)] if values.ndim == 1 else _ONES[: values.shape[1], None])


def quick_sum(model: Array) -> Callable[[Array], Any]:
    """The quickest `total` for a loop over arrays like `model`. One vector gives a scalar."""
    if not is_one_vector(model):
        return quick_total
    return np.ones_like(model).dot if len(model) <= ONE_THREAD else partial(np.einsum, "i->")


def quick_least(values: Array) -> Any:
    """`least`, in the same way."""
    return values[values.argmin()] if is_one_vector(values) else least(values)


def quick_greatest(values: Array) -> Any:
    """`greatest`, in the same way."""
    return values[values.argmax()] if is_one_vector(values) else greatest(values)


def quick_dot(model: Array) -> Callable[[Array, Array], Any]:
    """The quickest `dot` for arrays like `model`, with a result that broadcasts against them."""
    if is_one_vector(model):
        return np.ndarray.dot if len(model) <= ONE_THREAD else _dot_in_parts(len(model))
    if model.size <= ONE_THREAD:
        return lambda a, b: quick_total(a * b)
    return dot if model.ndim == 1 else lambda a, b: dot(a, b)[..., None]


def _dot_in_parts(length: int) -> Callable[[Array, Array], Any]:
    first, *others = one_thread_parts(length)

    def product(a: Array, b: Array) -> Any:
        found = a[first].dot(b[first])
        for part in others:
            found += a[part].dot(b[part])
        return found

    return product


def combination(coefficients: Array, rows: Array) -> Array:
    """The sum of the rows, each times its coefficient. For floats."""
    table, length = rows.reshape(len(rows), -1), -(-_ONE_THREAD_TABLE // rows[0].size)
    parts = (slice(first, first + length) for first in range(0, len(rows), length))
    return np.asarray(
        reduce(np.add, (coefficients[x].dot(table[x]) for x in parts)).reshape(rows.shape[1:])
    )


def choose(condition: Any, then: Any, otherwise: Any) -> Any:
    """A quicker `np.where`. It may return one of its arguments, neither copied nor broadcast."""
    if isinstance(condition, np.bool_):
        return then if condition else otherwise
    return np.where(condition, then, otherwise) if np.count_nonzero(condition) else otherwise
