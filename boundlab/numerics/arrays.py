"""Array functions that work alike on float64 and on Arb balls, so that a rule is written once.

An array of balls has dtype object. NumPy's operators already suit it; comparisons do not.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from boundlab.numerics.balls import ball

Array = NDArray[Any]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# BLAS does products with vectors up to this long without starting threads, which stall under load.
ONE_THREAD = 8192
# NumPy works slowly along a last axis that is no longer than this.
_SHORT = 16
# Below this, exp underflows to 0, and is several times slower.
_UNDERFLOW = -745.2
# Adding this and taking it away rounds a loss to a multiple of 2^-26.
_COARSE = 2.0**26


class Undecided(Exception):
    """Two balls overlap where a rule must know which is the smaller."""


_ball = np.frompyfunc(ball, 1, 1)
_ball_log = np.frompyfunc(lambda x: arb.neg_inf() if x == 0 else arb(x).log(), 1, 1)
_ball_sqrt = np.frompyfunc(lambda x: arb(x).nonnegative_part().sqrt(), 1, 1)
_ball_exp = np.frompyfunc(lambda x: arb(x).exp(), 1, 1)
_ball_expm1 = np.frompyfunc(lambda x: arb(x).expm1(), 1, 1)
_ball_log1p = np.frompyfunc(lambda x: arb(x).log1p(), 1, 1)
_ball_mid = np.frompyfunc(lambda x: arb(x).mid(), 1, 1)
_ball_step = np.frompyfunc(lambda x: arb(1) if x > 0 else arb(0) if x <= 0 else arb(0.5, 0.5), 1, 1)
_ball_max = np.frompyfunc(lambda a, b: arb(a).max(arb(b)), 2, 1)
_ball_min = np.frompyfunc(lambda a, b: arb(a).min(arb(b)), 2, 1)
_ball_hull = np.frompyfunc(lambda a, b: a if a is b or a == b else arb(a).union(b), 2, 1)
_ball_widen = np.frompyfunc(lambda x, *errors: x + arb(0, min(e.abs_upper() for e in errors)), 3, 1)


def in_balls(values: Any) -> bool:
    return values.dtype.hasobject if type(values) is np.ndarray else isinstance(values, arb)


def balls(values: Any) -> Array:
    """The exact values of floats, integers or fractions, as balls."""
    return np.asarray(_ball(np.asarray(values, dtype=object)), dtype=object)


def like(model: Array, values: Any) -> Array:
    """`values` in the arithmetic that `model` is in."""
    return balls(values) if in_balls(model) else np.asarray(values, dtype=float)


def log(values: Any) -> Array:
    """The natural logarithm, with ln 0 = -inf."""
    if in_balls(values):
        return np.asarray(_ball_log(values), dtype=object)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(values))


def exp(values: Any) -> Array:
    return np.asarray(_ball_exp(values) if in_balls(values) else np.exp(values))


def exp_of_wide_range(values: Array) -> Array:
    """`exp`, for values of which many may be too low for a float to hold the result."""
    if in_balls(values) or values.size < 2048 or values.min() > _UNDERFLOW:
        return exp(values)
    return np.asarray(np.exp(values, out=np.zeros_like(values), where=values > _UNDERFLOW))


def expm1(values: Any) -> Array:
    return np.asarray(_ball_expm1(values) if in_balls(values) else np.expm1(values))


def log1p(values: Any) -> Array:
    return np.asarray(_ball_log1p(values) if in_balls(values) else np.log1p(values))


def log_total(logs: Array) -> Array:
    """ln of the sum of exp over the experts, keeping that axis. For floats."""
    if logs.size < 256:
        return np.asarray(np.logaddexp.reduce(logs, axis=-1, keepdims=True))
    logs = for_speed(logs)
    top = np.maximum(logs.max(axis=-1, keepdims=True), -1e308)
    return np.asarray(top + log(total(exp_of_wide_range(logs - top))))


def sqrt(values: Any) -> Array:
    """The root of a value that only rounding could make negative."""
    return np.asarray(_ball_sqrt(values) if in_balls(values) else np.sqrt(np.maximum(values, 0)))


def step(values: Any) -> Array:
    """1 where a value is positive, and otherwise 0. A ball that may be either covers both."""
    return np.asarray(_ball_step(values) if in_balls(values) else (values > 0) * 1.0)


def midpoints(values: Array) -> Array:
    """The middle of each ball, which is exact, so that any two compare."""
    return np.asarray(_ball_mid(values))


def maximum(a: Any, b: Any) -> Array:
    return np.asarray(_ball_max(a, b) if in_balls(a) else np.maximum(a, b))


def minimum(a: Any, b: Any) -> Array:
    return np.asarray(_ball_min(a, b) if in_balls(a) else np.minimum(a, b))


def clip(values: Any) -> Array:
    """The nearest values in [0, 1]."""
    high, low = (_ball_min, _ball_max) if in_balls(values) else (np.minimum, np.maximum)
    return np.asarray(high(low(values, 0.0), 1.0))


def for_speed(values: Array) -> Array:
    """The same array, laid out in memory so that NumPy's inner loop is not over a few experts."""
    if values.ndim < 2 or not values.shape[-1] <= min(_SHORT, values.shape[-2]):
        return values
    if values.strides[-2] == values.itemsize:
        return values
    return values.swapaxes(-1, -2).copy().swapaxes(-1, -2)


def stack(rows: Sequence[Array]) -> Array:
    """The rows on a new first axis, each laid out as it was."""
    if rows[0].ndim == 2 and not rows[0].flags.c_contiguous:
        return np.array([row.T for row in rows]).swapaxes(1, 2)
    return np.array(rows)


def running_totals(first: Any, rows: Array) -> Array:
    """`first`, and then its sum with each prefix of the rows."""
    sums = np.empty_like(
        rows, np.result_type(rows, np.float64), shape=(len(rows) + 1, *rows.shape[1:])
    )
    sums[0] = first
    if rows[0].size < 256:
        sums[1:] = rows
        return np.cumsum(sums, axis=0, out=sums)
    before = sums[0]
    for row, after in zip(rows, sums[1:], strict=True):  # cumsum would stride across them
        before = np.add(before, row, after)
    return sums


def total(values: Array) -> Array:
    """The sum over the experts, keeping that axis."""
    return np.asarray(np.add.reduce(values, axis=-1, keepdims=True))


def lowest(values: Array) -> float:
    """The least of all these floats, or NaN if one is. It is quicker than `min` on a few."""
    flat = values.ravel("K")
    return float(flat[flat.argmin()])


def least(values: Array) -> Array:
    """The minimum over the experts, keeping that axis."""
    if in_balls(values):
        return np.asarray(_ball_min.reduce(values, axis=-1, keepdims=True))
    return np.asarray(np.minimum.reduce(for_speed(values), axis=-1, keepdims=True))


def greatest(values: Array) -> Array:
    """The maximum over the experts, keeping that axis."""
    if in_balls(values):
        return np.asarray(_ball_max.reduce(values, axis=-1, keepdims=True))
    return np.asarray(np.maximum.reduce(for_speed(values), axis=-1, keepdims=True))


def is_one_vector(values: Array) -> bool:
    """Whether these are floats for a single trial of a single game."""
    return values.ndim == 1 and not values.dtype.hasobject


def one_thread_parts(length: int) -> list[Any]:
    """Indices that cut a last axis of this length into parts no longer than `ONE_THREAD`."""
    return [np.s_[..., first : first + ONE_THREAD] for first in range(0, length, ONE_THREAD)]


def dot(a: Array, b: Array) -> Array:
    """The sum of products over the experts."""
    if in_balls(a):
        return np.asarray((a * b).sum(axis=-1))
    n = a.shape[-1]
    if n >= 4 * _SHORT and a.size > ONE_THREAD and n == b.shape[-1] and not in_balls(b):
        with np.errstate(all="ignore"):  # BLAS is the quicker on a table of long rows
            return np.asarray(sum(np.vecdot(a[part], b[part]) for part in one_thread_parts(n)))
    return np.asarray(np.einsum("...i,...i->...", a, b))


def first_least(values: Array) -> Array:
    """The lowest index that holds the minimum."""
    if not in_balls(values):
        return np.asarray(values.argmin(axis=-1))
    index = np.asarray(_ball_mid(values).argmin(axis=-1))[..., None]
    chosen, place = np.take_along_axis(values, index, axis=-1), np.arange(values.shape[-1])
    if not ((place == index) | (chosen < values) | ((place > index) & (chosen <= values))).all():
        raise Undecided
    return np.asarray(index[..., 0])


def centred(totals: Array) -> Array:
    """Totals less their minimum, which keeps floats precise in a long run. Balls need no help."""
    return totals if in_balls(totals) else totals - least(totals)


def summands(losses: Array) -> tuple[Array, ...]:
    """Split floats into a coarse part, whose sums are exact, and a small remainder.

    Summing the two separately keeps rounding from breaking a tie between experts who have the same
    losses in a different order.
    """
    if in_balls(losses):
        return (losses,)
    coarse = losses + _COARSE
    coarse -= _COARSE
    return coarse, losses - coarse


def leader(totals: tuple[Array, ...], awake: Array | None = None) -> Array:
    """The first expert with the least loss, from the totals of its `summands`."""
    coarse = totals[0] if awake is None else np.where(awake, totals[0], np.inf)
    if in_balls(coarse):
        return first_least(coarse)
    above = centred(coarse)
    return np.asarray(np.add(above, totals[1], above).argmin(axis=-1))


def missing(advice: Array) -> Array | None:
    """Where an expert is absent, or None if none is."""
    floats = advice.astype(float, copy=False)
    return np.asarray(np.isnan(floats)) if math.isnan(lowest(floats)) else None


def infinite(values: Array) -> Array:
    """Where a value is +inf. A ball is tested by its midpoint, as a radius makes `==` False."""
    return np.asarray((_ball_mid(values) if in_balls(values) else values) == np.inf, dtype=bool)


def times(count: Any, values: Any) -> Array:
    """A product in which 0 times anything, infinite or undefined, is 0."""
    with np.errstate(invalid="ignore"):
        product = count * values
    return np.asarray(np.where(np.asarray(count == 0, dtype=bool), count, product))


def widen(values: Array, error: Array, other_error: Array) -> Array:
    """Balls grown by the smaller of two bounds on their error."""
    return np.asarray(_ball_widen(values, error, other_error))


def around(values: Array, radius: Any) -> Array:
    """Balls that hold all that is within `radius` of these values."""
    return widen(balls(values), balls(radius), balls(radius))


def hull(a: Array, b: Array) -> Array:
    """Balls that hold both."""
    return np.asarray(_ball_hull(a, b))
