"""Random games made of phases, such as "two halves err in turn, then one alone is right"."""

from dataclasses import dataclass

import numpy as np

from boundlab.adversaries.spec import GameSpec, from_misses
from boundlab.core.sequence import Sequence
from boundlab.numerics.arrays import Array

# The patterns of who errs in a phase, and the odds of each. Every phase has one good expert. In
# _SOLO all the others err. In _BITS an expert errs by one binary digit of its index, a new digit
# each time. In the rest, the named group of experts rotates.
_SOLO, _HALVES, _BITS, _ONE_ERRS, _ONE_IS_RIGHT, _THIRDS, _ALL_RIGHT = range(7)
_ODDS = np.array([8, 4, 2, 2, 1, 1, 0.6])
_ODDS_ON_A_PATH = _ODDS * np.where(np.arange(len(_ODDS)) == _SOLO, 4, 1)

# How far from the outcome a right and a wrong expert are.
_MISSES = np.array(
    [(0, 1)] * 14
    + [(0.45, 0.55), (0.4, 0.6), (0.4, 0.6), (0.25, 0.75), (0.1, 0.9), (0.01, 0.99)]
    + [(0.9, 1), (0.7, 1), (0.4, 1), (0, 0.5), (0, 0.1)]
)


@dataclass(frozen=True)
class _Phases:
    """Which of `count` phases each trial of each game is in, as a place in a table of `shape`."""

    rng: np.random.Generator
    count: int
    of_trial: Array

    @classmethod
    def draw(cls, rng: np.random.Generator, T: int, size: int, count: int) -> "_Phases":
        """Cut T trials into `count` non-empty phases: equal, unequal, or with one very long."""
        shares = rng.exponential(size=(count, size)) ** rng.choice([0, 1, 1, 3], size)
        ends = (shares.cumsum(axis=0) / shares.sum(axis=0) * (T - count)).round().astype(int)
        starts = np.zeros((T, size), dtype=int)
        starts[ends[:-1] + np.arange(1, count)[:, None], np.arange(size)] = 1
        return cls(rng, count, starts.cumsum(axis=0) * size + np.arange(size))

    @property
    def shape(self) -> tuple[int, int]:
        return self.count, self.of_trial.shape[1]

    def spread(self, values: Array, *, steady: float = 0) -> Array:
        """Turn a value for each phase into a value for each trial.

        The fraction `steady` of the games keep their first phase's value throughout.
        """
        changing = self.rng.random(self.shape[1]) >= steady
        return np.asarray(np.where(changing, values, values[0]).take(self.of_trial))

    def coin(self, *, steady: float) -> Array:
        return self.spread(self.rng.random(self.shape) < 0.5, steady=steady)

    def good_experts(self, pool: int) -> Array:
        """Each trial's good expert: a new one each phase, until all of the pool have been used."""
        steps = self.rng.integers(1, max(pool, 2), self.shape)
        steps[:pool] = 1
        steps[:, self.rng.random(self.shape[1]) < 0.4] = 1
        return self.spread((steps.cumsum(axis=0) - 1) % pool)


def phase_programs(spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """Random games in phases. Given k and m, the good experts mostly form a path with those."""
    T, size, n = spec.shape
    if spec.k is not None and rng.random() < 0.85:
        count, pool, odds = spec.k + 1, spec.m or 1, _ODDS_ON_A_PATH
    else:
        count, pool, odds = rng.choice([1, 2, 2, 2, 3, 4, 6]), rng.choice([1, 1, 2, 2, 3]), _ODDS
    phases = _Phases.draw(rng, T, size, min(T, count))
    pattern = phases.spread(rng.choice(len(odds), phases.shape, p=odds / odds.sum()), steady=0.4)
    period = phases.spread(rng.choice([1, 1, 1, 1, 2, 3, 8], phases.shape), steady=0.5)
    good = phases.good_experts(min(n, pool))
    spared = (phases.coin(steady=0.3) & (pattern != _HALVES)) | (pattern == _SOLO)
    errs = _errs(pattern, np.arange(T)[:, None] // period, good, spared, n)

    choices = 1 if spec.setting.binary_advice else len(_MISSES)
    pair = phases.spread(rng.integers(choices, size=phases.shape), steady=0.8)
    thresholds = np.where(phases.coin(steady=0.4), _MISSES.mean(axis=1).take(pair), np.nan)
    return from_misses(spec, rng, np.moveaxis(_MISSES.take(2 * pair + errs), 0, -1), thresholds)


def _errs(pattern: Array, tick: Array, good: Array, spared: Array, n: int) -> Array:
    """For each expert, the trials of each game on which it errs. The `good` one may be `spared`.

    The experts are numbered from the good one, modulo the pattern's `cycle`. Those in a window of
    `width` numbers err, and the window moves on by one each tick. Trials repeat, so each distinct
    one is worked out once.
    """
    cycle = np.array([1, 2, 2, n, n, 3, 1])
    width = np.array([1, 1, 1, 1, n - 1, 1, 0])
    bits = max(1, (n - 1).bit_length())
    tick = tick % np.where(np.arange(len(cycle)) == _BITS, bits, cycle).take(pattern)
    sizes = len(cycle), max(n, 3), good.max() + 1, 2
    kind = np.ravel_multi_index((pattern, tick, good, spared), sizes)
    occurs = np.bincount(kind.ravel()) > 0
    pattern, tick, good, spared = np.unravel_index(np.flatnonzero(occurs), sizes)
    rank = (np.c_[:n] - good) % n
    place = np.where(pattern == _BITS, (rank >> tick % bits) + 1, rank - tick) % cycle[pattern]
    errs = (place < width[pattern]) & ((rank > 0) | (spared == 0))
    return np.asarray(errs.take((occurs.cumsum() - 1).take(kind), axis=1))
