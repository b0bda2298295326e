"""The Euclidean projection onto the simplex, in floats and in balls."""

from functools import lru_cache
from typing import Any

import numpy as np

from boundlab.numerics.arrays import Array, around, greatest, in_balls, maximum, midpoints
from boundlab.numerics.quick import quick_greatest, quick_least


def nearest_mixture(values: Array) -> Array:
    """The nearest point of the simplex. It is max(level - depth, 0), where depth is -values."""
    if not in_balls(values):
        depths = quick_greatest(values) - values  # a large common part would cost them their digits
        return np.asarray(np.maximum(_level(depths) - depths, 0.0))
    # Balls cannot be sorted, but the level moves no further than the value that moves most.
    middles = midpoints(-values)
    return maximum(around(_level(middles), greatest(abs(values + middles))) + values, 0.0)


def _level(depths: Array) -> Any:
    """The lowest of the levels at which the j shallowest alone would sum to 1."""
    ranked, counts = np.sort(depths), _counts(depths.shape[-1], depths.dtype)
    if ranked.ndim == 1 and (j := len(ranked) // 16) > 16:
        # The level is at most 1/j past the jth depth, and no greater depth affects it.
        end = ranked.searchsorted(ranked[j - 1] + 1 / j, "right")
        ranked, counts = ranked[:end], counts[:end]
    ranked.T[0] += 1
    return quick_least(np.add.accumulate(ranked, -1) / counts)


@lru_cache(maxsize=16)
def _counts(n: int, dtype: np.dtype[Any]) -> Array:
    return np.arange(1, n + 1).astype(dtype)
