"""Finding good sequences of mixtures. Nothing here shows that one is the best.

A few mixtures, each fitted to a stretch of the game, join the experts. A path through them all then
gives the phases.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from boundlab.comparators.mixtures import Objective
from boundlab.numerics.arrays import Array, Floats, Indices

# Weights are multiples of this, so floats hold each mixture and its drift exactly.
_GRAIN = 2.0**-16
# The first mixtures are fitted to the whole game, to its halves and to its quarters.
_PARTS = (1, 2, 4)
_MOST_REFITTED = 8


@dataclass(frozen=True, eq=False)
class Phases:
    """A mixture for each trial, and their total loss."""

    loss: float
    weights: Floats

    lower_bound = -np.inf
    optimal = False

    @property
    def choice(self) -> Floats:
        return self.weights

    @property
    def path(self) -> Indices:
        """A number for each trial, which is the same where the mixture is."""
        rows = np.ascontiguousarray(self.weights)
        as_bytes = rows.view(f"V{rows[0].nbytes}")  # they sort ten times faster than rows do
        return np.unique(as_bytes, return_inverse=True)[1].ravel()

    @property
    def spans(self) -> list[tuple[int, int]]:
        """The first and last trial of each phase, counted from 1."""
        ends = [0, *(np.flatnonzero(np.diff(self.path)) + 1).tolist(), len(self.weights)]
        return [(start + 1, stop) for start, stop in pairwise(ends)]


def rounded(weights: Array) -> Floats:
    """Nearby mixtures whose weights sum to exactly 1."""
    totals = np.nan_to_num(weights).clip(0).cumsum(axis=-1)
    grains = (totals / totals[..., -1:] / _GRAIN).round()
    return np.asarray(np.diff(grains, axis=-1, prepend=0) * _GRAIN)


def drift_along(weights: Floats) -> Floats:
    """The weight that has moved by each trial."""
    steps = np.diff(weights, axis=0, prepend=weights[:1])
    return np.asarray(abs(steps).sum(axis=-1).cumsum(axis=0) / 2)


@dataclass(frozen=True)
class Shortlist:
    """The experts and some `fitted` mixtures, of shape (mixtures, games, experts), for a batch."""

    objective: Objective
    fitted: Floats

    @classmethod
    def of(cls, objective: Objective) -> "Shortlist":
        """Under a linear loss no mixture does better than the best expert."""
        T, *shape = objective.advice.shape
        cuts = () if objective.is_linear else sorted({min(parts, T) for parts in _PARTS})
        fitted = [objective.in_parts(parts).roughly(0)[0].ravel() for parts in cuts]
        return cls(objective, rounded(np.concatenate([[], *fitted]).reshape(-1, *shape)))

    @cached_property
    def losses(self) -> Floats:
        """The loss of each on each trial, the experts first."""
        objective = self.objective
        experts = objective.function.of(objective.outcomes[..., None], objective.advice)
        return np.dstack([experts, *map(objective.losses, self.fitted)])

    def along(self, paths: Indices) -> Floats:
        """The mixtures on these paths through `losses`, of shape (trials, games)."""
        _, games, n = self.fitted.shape
        choices = np.concatenate([np.zeros((1, games, n)), self.fitted])
        weights = choices[(paths + 1 - n).clip(0), np.arange(games)]
        trials, game = np.nonzero(paths < n)
        weights[trials, game, paths[trials, game]] = 1
        return np.asarray(weights)


def fitted_phases(objective: Objective, partition: Callable[[Floats], Indices]) -> Floats:
    """A mixture for each trial of one game. `partition` finds a path through a table of losses.

    The trials that share a mixture are then solved by themselves, and partitioned once more.
    """
    shortlist = _distinct(Shortlist.of(objective.as_batch()))
    path = partition(shortlist.losses[:, 0])
    if not objective.is_linear and len(used := np.unique(path)) <= _MOST_REFITTED:
        solved = np.array([objective.on(path == each).solved(0).weights for each in used])
        longer = _distinct(shortlist, rounded(solved))
        if len(longer.fitted) > len(shortlist.fitted):
            shortlist, path = longer, partition(longer.losses[:, 0])
    return np.asarray(shortlist.along(path[:, None])[:, 0])


def _distinct(shortlist: Shortlist, *more: Floats) -> Shortlist:
    """One game's shortlist with `more`, and with nothing on it twice."""
    mixtures = np.unique(np.vstack([shortlist.fitted[:, 0], *more]), axis=0)
    return replace(shortlist, fitted=mixtures[mixtures.max(axis=-1) < 1, None])
