"""Steering the search to where a user's code loses more than its reference does."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from boundlab.core.learner import Point
from boundlab.core.sequence import Sequence
from boundlab.core.trace import Trace
from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Array
from boundlab.problem.problem import Problem
from boundlab.search.runner import WeakSpot
from boundlab.usercode.matching import Comparison

_PERIODS = (1, 1, 2, 2, 3, 4, 6, 12, 40)
# The reference plays this many steps to start with, and then this share of the code's.
_HEAD_START, _SHARE, _SHARE_ONCE_PARTED = 1500, 0.03, 0.3


@np.errstate(all="ignore")
def _excess(problem: Problem, ours: Trace, theirs: Trace, parted: Array) -> Array:
    """How much more the code lost than its reference, on each trial where they `parted`."""
    loss = partial(problem.setting.function.of, ours.game.outcomes)
    excess = np.where(parted, loss(ours.predictions) - loss(theirs.predictions), 0)
    return np.asarray(np.nan_to_num(excess, posinf=0, neginf=0))


@dataclass
class ReferenceGaps:
    """The stretches of trials on which the code lost more than its reference.

    They guide the search, and never decide a verdict. One is kept for each order of magnitude of n
    and each period, with the excess loss for each trial.
    """

    parted: bool = False  # whether the two have ever predicted differently
    _compared: int = 0
    _worst: dict[tuple[int, int], tuple[float, WeakSpot]] = field(default_factory=dict)

    def consider(
        self, problem: Problem, point: Point, trace: Trace, steps: int, rng: np.random.Generator
    ) -> None:
        """Play the reference on this batch, if that is a small share of the `steps` so far."""
        batch, share = trace.game, _SHARE_ONCE_PARTED if self.parted else _SHARE
        if self._compared + batch.outcomes.size > _HEAD_START + share * steps:
            return
        self._compared += batch.outcomes.size
        with suppress(BoundlabError):  # the code may take values that the reference does not
            if comparison := Comparison.of(problem, point, trace):
                parted, expected = comparison.departures()
                period = min(int(rng.choice(_PERIODS)), batch.T)
                if parted.any():
                    self.parted = True
                    self._keep(point, batch, _excess(problem, trace, expected, parted), period)

    def _keep(self, point: Point, batch: Sequence, excess: Array, period: int) -> None:
        totals = np.pad(excess.cumsum(axis=0), ((1, 0), (0, 0)))
        rates = (totals[period:] - totals[:-period]) / period
        start, member = np.unravel_index(rates.argmax(), rates.shape)
        held = self._worst.get(kind := (batch.n.bit_length(), period))
        if rates.max() > (held[0] if held else 0):
            game = batch.member(member).trials(np.arange(start + period))
            self._worst[kind] = float(rates.max()), WeakSpot(point, game, period)

    def pick(self) -> WeakSpot | None:
        """The worst. Its excess is halved on each use, so that the others have their turn."""
        if not self._worst:
            return None
        kind, (excess, spot) = max(
            self._worst.items(), key=lambda x: x[1][0] / x[1][1].game.n ** 0.5
        )
        self._worst[kind] = excess / 2, spot
        return spot
