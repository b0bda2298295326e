"""Games that strain an implementation, each at a ladder of sizes.

In each, one expert wins in the end, after something that faulty code may not survive: many rivals,
a long fall of all the weights, a bad start, a pause, or a lead that is only slight. Code that has
not survived it keeps its weight spread, so its regret grows with every trial.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from boundlab.adversaries.classics import FLOAT32_DEPTH, FLOAT64_DEPTH, games_from_misses
from boundlab.adversaries.spec import GameSpec
from boundlab.core.sequence import Sequence
from boundlab.numerics.arrays import Array

# The winner's loss and each rival's. A loss is cut to those that the game allows.
Losses = tuple[float, float]
_WINS, _SINK, _BEHIND = (0, math.inf), (math.inf, math.inf), (math.inf, 0)
# Losses on either side of a number that is round in binary and in decimal are both rounded to it.
_ROUND = 0.75
# The share of the suspected regret that is counted on, since code may fail only in part.
_CAUTION = 0.7


def _winner_and_rivals(spec: GameSpec, misses: Array) -> Sequence:
    """The winner has the first column of `misses`, and every rival has the second."""
    return games_from_misses(spec, misses[:, np.minimum(np.arange(spec.columns), 1)])


@dataclass(frozen=True)
class Stress:
    """A `start`, and then an `ending` that lasts as long as the game does.

    The start takes at least so many `trials`, and lets the winner's weight fall by so many `nats`.
    With a `pause`, the ending comes in short spells, with ties of that length between them.
    """

    name: str
    n: int
    start: Losses = _SINK
    nats: float = 0
    trials: int = 0
    ending: Losses = _WINS
    pause: int = 0

    def _start(self, fall: Any) -> Any:
        return np.ceil(np.maximum(self.nats / fall, self.trials))

    def _spell(self, fall: Any) -> Any:
        return np.ceil((math.log(self.n) + 1) / fall)

    def games(self, spec: GameSpec, rng: np.random.Generator) -> Sequence:
        t, spell = np.arange(spec.T)[:, None], self._spell(spec.fall)
        start, ending = (spec.misses_for(np.array(x)) for x in (self.start, self.ending))
        misses = np.where(t < self._start(spec.fall), start, ending)
        misses = np.where(t % (spell + self.pause) < spell, misses, 0)
        return _winner_and_rivals(spec, misses)

    def suspected(self, spec: GameSpec, fall: Any, T: Any) -> tuple[Any, Any]:
        """The total loss after T trials of code that has not survived it, and the winner's.

        `fall` is how far a wholly wrong expert's log-weight falls on a trial.
        """
        start, ending = (spec.misses_for(np.array(x)) for x in (self.start, self.ending))
        first, (winner, rival) = spec.losses_for(start), spec.losses_for(ending)
        shares = np.array([1, self.n - 1]) / self.n if self.start != _BEHIND else np.array([0, 1])
        mean = spec.losses_for(shares @ ending if not spec.votes else 1)
        own = shares @ (winner, rival) if spec.setting.prediction == "draw" else mean
        before = np.minimum(self._start(fall), T)
        regret = _CAUTION * (own - winner) * (T - before)
        if self.pause:  # each spell costs it as much as the first
            spell = self._spell(fall)
            spells = np.floor((T + self.pause) / (spell + self.pause))
            regret = _CAUTION * (rival - winner) * math.log(self.n) / fall * spells * (spells > 1)
        best = first[0] * before + winner * (T - before)
        return best + (first[1] - first[0]) * before + regret, best


def _ladder(first: float, factor: float, rungs: int) -> Iterator[Any]:
    return (first * factor**rung for rung in range(rungs))


def stresses(many: int, *, binary: bool) -> Iterator[Stress]:
    """The wide ones start at so `many` experts. With `binary` advice no lead can be slight."""
    yield from (Stress("many rivals", n) for n in _ladder(many, 4, 4))
    yield from (Stress("pauses", many, pause=round(pause)) for pause in _ladder(20, 2.5, 7))
    yield from (Stress("comeback", 2, _BEHIND, nats) for nats in _ladder(10, 3, 2))
    yield from (Stress("sinking", 3, nats=nats) for nats in _ladder(30, 5, 3))
    for trials in _ladder(160, 4, 3):
        yield Stress("sinking", 3, trials=trials)
        if not binary:
            yield from (Stress("sinking", 3, trials=trials, ending=(0, x)) for x in (0.1, 0.01))
    for gap in () if binary else _ladder(0.36, 1 / 2, 12):
        yield Stress("slight lead", 3, ending=(0, gap))
        yield Stress("slight lead", 3, ending=(_ROUND - gap / 2, _ROUND + gap / 2))


def marathon(T: int, *, binary: bool) -> Stress:
    """For whatever only time wears out: the totals grow large, and then the lead is slight."""
    return Stress("marathon", 3, trials=T // 4, ending=_WINS if binary else (0, 4 / math.sqrt(T)))


@dataclass(frozen=True)
class Paced:
    """Phases that keep pace with the learner. Each lasts so many `nats`: trials times the rate."""

    name: str
    phases: tuple[tuple[float, Losses], ...]

    @property
    def nats(self) -> float:
        return sum(nats for nats, _ in self.phases)

    def games(self, spec: GameSpec, rng: np.random.Generator) -> Sequence:
        lengths, losses = zip(*self.phases, strict=True)
        phase = np.searchsorted(np.cumsum(lengths), np.arange(spec.T) * self.nats / spec.T, "right")
        misses = spec.misses_for(np.array(losses))[phase]
        return _winner_and_rivals(spec, misses)


_TIE = (0, 0)
# A bandit sees one loss a trial, so it notices a change only once it draws the arm that changed.
FOR_BANDITS = (
    Paced("one is right", ((8, _WINS),)),
    Paced("slight lead", ((20, (0.5, 1)),)),
    Paced("slight lead", ((20, (0, 0.5)),)),
    Paced("comeback", ((6, _BEHIND), (20, _WINS))),
    Paced("comeback", ((40, _BEHIND), (60, _WINS))),
    Paced("comeback", ((FLOAT32_DEPTH, _BEHIND), (150, _WINS))),
    Paced("sinking", ((FLOAT32_DEPTH, _SINK), (40, _WINS))),
    Paced("rising", ((FLOAT32_DEPTH, _TIE), (40, _WINS))),
    Paced("pauses", ((5, _WINS), (30, _TIE), (20, _WINS))),
    Paced("rising", ((FLOAT64_DEPTH, _TIE), (240, _WINS))),
    Paced("sinking", ((FLOAT64_DEPTH, _SINK), (440, _WINS))),
)
