"""The games that have come nearest to breaking the claim, from which local search starts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from boundlab.core.learner import Point
from boundlab.core.sequence import Sequence
from boundlab.core.trace import Trace
from boundlab.formulas.symbols import symbol_named
from boundlab.problem.space import ParameterSpace
from boundlab.search.runner import Tested

_MOST_STRETCH = 20  # how many times longer than its parent a game may be
_WIDEST_NICHE = 14  # in bits of n
_HARDER_CHANCE = 0.3


@dataclass(frozen=True)
class HardGame:
    violation: float
    point: Point
    trace: Trace

    @property
    def game(self) -> Sequence:
        return self.trace.game


@dataclass
class Corpus:
    """The hardest game so far for each order of magnitude of n and T."""

    space: ParameterSpace
    rng: np.random.Generator
    _niches: dict[tuple[int, int], HardGame] = field(default_factory=dict)

    def consider(self, point: Point, tested: Tested) -> None:
        if not (tested.trace and tested.screening):
            return
        batch, member = tested.trace.game, int(tested.screening.violation.argmax())
        violation = float(tested.screening.violation[member])
        niche = min(batch.n.bit_length(), _WIDEST_NICHE), batch.T.bit_length()
        held = self._niches[niche].violation if niche in self._niches else -np.inf
        if batch.n > 1 and violation > -np.inf and violation >= held:
            self._niches[niche] = HardGame(violation, point, tested.trace.member(member, batch.T))

    def pick(self, shortest: int, longest: int) -> HardGame | None:
        """One of the hardest that has such a length, or can be stretched to it."""
        peers = [
            e for e in self._niches.values() if shortest / _MOST_STRETCH <= e.game.T <= longest
        ]
        peers.sort(key=lambda hard: -hard.violation)
        return peers[min(self.rng.geometric(0.3), len(peers)) - 1] if peers else None

    def hardest(self, count: int, longest: int) -> list[HardGame]:
        short = (hard for hard in self._niches.values() if longest >= hard.game.T)
        return sorted(short, key=lambda hard: -hard.violation)[:count]

    def harder(self, hard: HardGame) -> dict[str, Any]:
        """Sometimes, a value of an open parameter at which this game's margin would be least."""
        problem = self.space.problem
        names = [name for name in problem.searched if not symbol_named(name).integer]
        if not names or problem.statistics or problem.every or self.rng.random() >= _HARDER_CHANCE:
            return {}
        name = names[self.rng.integers(len(names))]
        totals = {"loss": hard.trace.losses.sum(), "best": hard.trace.best[-1]}
        dips = self.space.dips(hard.point, name, totals)
        return {name: dips[self.rng.integers(len(dips))]} if dips else {}
