"""The comparators' rows of the speed table. Each gives (our seconds, the baseline's or None)."""

import math
from functools import partial

import numpy as np

from benchmarks.timing import seconds, side_by_side
from boundlab.comparators import best_partition, best_partitions
from boundlab.comparators.partitions.penalty import penalised
from boundlab.numerics.arrays import Floats, Indices


def judge_every_partition() -> tuple[float, float]:
    """Fixed Share's bound on every prefix, T = 6000, n = 20000, against the table at k = 29."""
    trials, n, shifts, eta = 6000, 20000, 29, 2
    rng = np.random.default_rng(0)
    losses = rng.uniform(0, 0.5, (trials, n))
    losses[np.arange(trials), np.arange(trials) // 200 % 10] = rng.uniform(0, 0.12, trials)
    losses **= 2
    alpha = shifts / (trials - 1)
    penalty = math.log(n * (1 - alpha) / alpha) / eta
    ours = seconds(lambda: penalised(losses, penalty))
    return ours, seconds(lambda: _plain_table(losses, shifts))


def partitions_for_every_k() -> tuple[float, None]:
    """The best partition's loss for every k, T = 1400, n = 10."""
    losses = np.random.default_rng(0).random((1400, 10))
    return seconds(lambda: best_partitions(losses)), None


def one_partition() -> tuple[float, float]:
    """The best path with 20 shifts, T = 20000, n = 100, against a table with back-pointers."""
    losses, shifts = np.random.default_rng(0).random((20_000, 100)), 20
    ours, theirs = partial(best_partition, losses, shifts=shifts), partial(_traced, losses, shifts)
    np.testing.assert_array_equal(ours().path, theirs())
    return side_by_side(ours, theirs)


def partition_growth() -> tuple[float, float]:
    """The same path on 200,000 trials, against 10 times that on 20,000."""
    losses = np.random.default_rng(0).random((200_000, 100))
    long, short = (seconds(partial(best_partition, x, shifts=20)) for x in (losses, losses[::10]))
    return long, 10 * short


def _traced(losses: Floats, shifts: int) -> Indices:
    trials, n = losses.shape
    table, path = np.zeros((shifts + 1, n)), np.empty(trials, int)
    leaders, shifted = np.empty((trials, shifts + 1), int), np.zeros((trials, *table.shape), bool)
    for t, loss in enumerate(losses):
        leaders[t], entry = table.argmin(axis=1), table[:-1].min(axis=1, keepdims=True)
        shifted[t, 1:] = entry < table[1:]
        np.minimum(table[1:], entry, out=table[1:])
        table += loss
    k, expert = shifts, table[-1].argmin()
    for t in reversed(range(trials)):
        path[t] = expert
        if shifted[t, k, expert]:
            k -= 1
            expert = leaders[t, k]
    return path


def _plain_table(losses: Floats, shifts: int) -> Floats:
    """The least loss with at most k shifts that ends on each expert, updated in place."""
    table = np.zeros((shifts + 1, losses.shape[1]))
    for loss in losses:
        np.minimum(table[1:], table[:-1].min(axis=1, keepdims=True), out=table[1:])
        table += loss
    return table
