"""Quick loops for the trackers whose mixing step is linear, or is Fixed Share's Max Update."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from boundlab.learners.algorithm import State
from boundlab.numerics.arrays import Array
from boundlab.numerics.quick import quick_dot, quick_sum, table_of

# Gives each trial's exp(-eta * loss) in turn. It is handed a row for each trial, which holds that
# trial's weights by then, and a spare row that it may write its answer to.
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


def towards_start(
    state: State,
    join: np.ufunc,
    shares: Iterable[tuple[Any, Any]],
    factors_for: FactorsFor,
    table: Array,
) -> tuple[Array, State]:
    """The weights on each trial, which fill the `table`, and the state after the last.

    Each is the `join` of stay * posterior and alpha * start vector, where `shares` has each trial's
    stay and alpha. This takes more calls than `by_matrices`, but touches less memory.
    """
    (table[0], start), rows, add_up = state, [*table], quick_sum(state[0])
    factors, last_alpha = factors_for(rows[:-1], np.empty_like(rows[0])), None
    past = shared = start.flat[0] if join is np.add and not np.ptp(start) else start
    for (stay, alpha), before, after, factor in zip(
        shares, rows[:-1], rows[1:], factors, strict=True
    ):
        if alpha != last_alpha:
            past, last_alpha = shared * alpha, alpha
        posterior = np.multiply(before, factor, after)
        posterior *= stay / add_up(posterior)
        join(posterior, past, after)
    return table[:-1], (rows[-1], start)
