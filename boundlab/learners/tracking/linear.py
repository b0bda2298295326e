"""The loop for one game of a tracker whose mixing step is a 2-by-2 matrix."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from boundlab.learners.algorithm import State
from boundlab.numerics.arrays import Array


def by_matrices(
    state: State, matrices: Array, factors_for: Callable[[list[Array]], Iterable[Array]]
) -> tuple[Array, Array]:
    """The weights on each trial, and the weights and the memory after the last.

    `factors_for` gives each trial's exp(-eta * loss), and may read that trial's weights first.

    With few experts the number of NumPy calls decides the time, and here there are three a trial.
    Normalising is folded into the matrix, so one product normalises, mixes and updates the memory.
    If the memory never changes, the first row of the matrix is enough.
    """
    pair = np.array(state).reshape(2, -1)  # the posterior, once there is one, and the memory
    table, spare = np.empty((len(matrices) + 1, pair.shape[1])), np.empty_like(pair)
    table[0], posterior, mixed, multiply = pair[0], pair[0], spare[0], np.multiply
    rows, remembers = [*table], (matrices[:, 1] != (0, 1)).any()
    entries: Any = matrices.reshape(-1).data
    corners, needed = range(0, matrices.size, 4), matrices if remembers else matrices[:, 0]
    trials = zip(corners, needed, rows[:-1], rows[1:], factors_for(rows[:-1]), strict=True)
    for at, matrix, weights, after, factor in trials:
        total = float(weights.dot(factor))
        multiply(weights, factor, posterior)
        entries[at] /= total
        if remembers:
            entries[at + 2] /= total
            matrix.dot(pair, spare)
            after[...] = mixed
            pair, spare, posterior, mixed = spare, pair, mixed, posterior
        else:
            matrix.dot(pair, after)
    return table[:-1], np.array([table[-1], pair[1]])
