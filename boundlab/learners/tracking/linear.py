"""The loop for one game of a tracker whose mixing step is a 2-by-2 matrix."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from boundlab.learners.algorithm import State
from boundlab.numerics.arrays import Array, quick_dot, table_of

# Gives each trial's exp(-eta * loss), for which it is given room. It is also given the rows in
# which each trial's weights will stand by then.
FactorsFor = Callable[[list[Array], Array], Iterable[Array]]


def by_matrices(
    state: State,
    matrices: Array,
    factors_for: FactorsFor,
    *,
    keeps: bool = True,
) -> tuple[Array, Array]:
    """The weights on each trial if it `keeps` them, and the weights and the memory after the last.

    With few experts the number of NumPy calls decides the time, and here there are three a trial.
    Normalising is folded into the matrix, so one product normalises and mixes. A fourth updates the
    memory, if that ever changes.
    """
    pair = np.array(state).reshape(2, -1)  # the posterior, once there is one, and the memory
    table, spare = table_of(pair[0], len(matrices) + 1, keeps=keeps), np.empty_like(pair)
    table[0], now, then = pair[0], (pair, *pair), (spare, *spare)
    rows, remembers = [*table], (matrices[:, 1] != (0, 1)).any()
    entries: Any = matrices.reshape(-1).data
    corners, multiply, dot = range(0, matrices.size, 4), np.multiply, quick_dot(pair[0])
    mixings, recalls = matrices[:, 0], iter(matrices[:, 1])
    trials = zip(
        corners, mixings, rows[:-1], rows[1:], factors_for(rows[:-1], pair[0]), strict=True
    )
    for at, mixing, weights, after, factor in trials:
        pair, posterior, _ = now
        total = float(dot(weights, factor))
        multiply(weights, factor, posterior)
        entries[at] /= total
        mixing.dot(pair, after)
        if remembers:
            entries[at + 2] /= total
            next(recalls).dot(pair, then[2])
            now, then = then, now
    return table[:-1], np.array([table[-1], now[2]])
