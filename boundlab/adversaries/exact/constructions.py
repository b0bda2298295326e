"""Games too large to solve exactly, in which Weighted Majority still errs on every trial.

Both constructions have barely half of the weight err on each trial. The total weight then falls by
almost exactly (1 + beta)/2 a mistake, which is all that the mistake bound assumes. `ladder_game` is
long and has a few dozen experts. `crowd_game` has vast numbers of them.
"""

import math
from functools import lru_cache

import numpy as np

from boundlab.adversaries.spec import CROWD_COLUMNS
from boundlab.core.sequence import Sequence
from boundlab.numerics.arrays import Array

# The target weights span a factor of 2^_HALVINGS, or less if that would leave fewer than
# _FEWEST_RUNGS experts to each factor of 2.
_HALVINGS, _FEWEST_RUNGS = 14, 2.5

# The wrong side wins each vote by this relative margin. Rounding the numbers of experts to integers
# moves a vote by less, provided that there are at least FEWEST_EXPERTS.
_LEAD = 4e-9
FEWEST_EXPERTS = 10**12
_HALF = 10  # majorities are chosen among twice this many columns
_SUBSETS = (np.arange(1 << _HALF)[:, None] >> np.arange(_HALF) & 1).astype(float)


def ladder_game(n: int, best: int, beta: float) -> Sequence:
    """A game that lasts as long as an expert with at most `best` mistakes can be outvoted.

    The weights are steered towards a geometric sequence, the "ladder", so that some subset always
    weighs almost exactly half. With 64 experts the game stays within a mistake or two of the bound
    for thousands of trials.
    """
    gap = math.log(2) / max(n / _HALVINGS, _FEWEST_RUNGS)
    ladder = sum(math.exp(-gap * rung) for rung in range(n))
    levels, rows = [0] * n, list[bytearray]()
    while True:
        order = sorted(range(n), key=levels.__getitem__)
        least = levels[order[0]]
        weights = [beta ** (levels[expert] - least) for expert in order]
        spared, lacking = int(least == best), sum(weights) / 2
        if (lighter := sum(weights[spared:])) < lacking:
            return Sequence(np.array(rows, dtype=float).reshape(-1, n), np.zeros(len(rows)))
        rung, shrink, row = lighter / ladder, math.exp(-gap), bytearray(n)
        for expert, weight in zip(order[spared:], weights[spared:], strict=True):
            lighter -= weight
            # An expert errs if the wrong side cannot reach half without it, or if it is above its
            # target weight and does not take that side past half.
            if rung < weight <= lacking or (lacking > lighter and lacking > 0):
                lacking -= weight
                levels[expert] += 1
                row[expert] = 1
            rung *= shrink
        rows.append(row)


def crowd_game(T: int, rate: float, *, n: int | None = None) -> Sequence:
    """A game that forces T mistakes, among n experts or else as few as will do.

    It is built backwards from the last trial, where the others just outweigh the perfect expert in
    column 0. Each earlier trial divides by beta the weights of the columns that make the barest
    majority. The weights at the start are then the numbers of experts in each column.

    Rounding those spoils the game unless it has FEWEST_EXPERTS or more. Outcomes are 0.
    """
    misses = _backward_game(rate).last(T)
    weights = np.exp(np.log(_FINAL_WEIGHTS) + rate * misses[:-1].sum(axis=0))
    counts = [math.ceil(weight) for weight in weights]
    counts = counts if n is None else _apportioned(n - 1, counts)
    return Sequence(np.column_stack([np.zeros(T), misses]), np.zeros(T), (1, *counts))


def _apportioned(total: int, shares: list[int]) -> list[int]:
    whole = sum(shares)
    counts = [total * share // whole for share in shares[1:]]
    return [total - sum(counts), *counts]


def _final_weights() -> Array:
    """The imperfect columns' weights on the last trial, where the perfect expert's is 1.

    They are random, so that no two subsets have the same sum.
    """
    weights = np.random.default_rng(0).uniform(1, 2, CROWD_COLUMNS - 1)
    return np.asarray(weights * (1 + 2 * _LEAD) / weights.sum())


_FINAL_WEIGHTS = _final_weights()


class _BackwardGame:
    """The trials from the last one backwards. A shorter game is the end of a longer one."""

    def __init__(self, rate: float) -> None:
        self.beta, self.weights, self.best = math.exp(-rate), _FINAL_WEIGHTS, 1.0
        self.trials = [np.ones(len(self.weights), dtype=bool)]

    def last(self, T: int) -> Array:
        while len(self.trials) < T:
            total = self.weights.sum() + self.best
            wrong = _barest(self.weights, total * (1 + 2 * _LEAD) * self.beta / (1 + self.beta))
            self.weights = np.where(wrong, self.weights / self.beta, self.weights) / total
            self.best /= total
            self.trials.append(wrong)
        return np.array(self.trials[T - 1 :: -1], dtype=float)


_backward_game = lru_cache(maxsize=16)(_BackwardGame)


def _barest(weights: Array, enough: float) -> Array:
    """A subset whose sum is only just `enough`, by meeting in the middle.

    The lightest column is always taken and the heaviest are not, which keeps the weights close.
    """
    order = weights.argsort()
    left, right = order[1 : 2 * _HALF : 2], order[2 : 2 * _HALF + 1 : 2]
    lacking = enough - weights[order[0]] - _SUBSETS @ weights[left]
    sums = _SUBSETS @ weights[right]
    ranked = sums.argsort()
    rising, places = lacking.argsort(), np.empty(len(sums), dtype=int)
    places[rising] = sums[ranked].searchsorted(lacking[rising])  # far quicker in order
    over = np.append(sums[ranked], np.inf)[places] - lacking
    taken, i = np.zeros(len(weights), dtype=bool), over.argmin()
    if over[i] == np.inf:
        return ~taken
    taken[order[0]], taken[left], taken[right] = True, _SUBSETS[i], _SUBSETS[ranked[places[i]]]
    return taken
