"""The request that an adversary is given, and the helpers that adversaries share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from boundlab.adversaries.placement import Placement
from boundlab.core.losses import LOSSES
from boundlab.core.sequence import Sequence, steps_a_trial
from boundlab.core.setting import Setting
from boundlab.core.trace import Opponent
from boundlab.numerics.arrays import Array

# A "crowd" has too many experts to store one by one. It is held as this many columns of advice,
# each of which stands for a group of identical experts.
CROWD_COLUMNS = 24
# The most pieces of advice in one game.
MAX_CELLS = 2 * 10**7

# The largest fall in a log-weight that is planned for in one trial. It leaves next to no weight.
STEEPEST = 30.0

# The range of the gap between right and wrong advice, in the games where it is made tiny.
_FINEST_GAP, _COARSEST_GAP = 0.004, 0.05

_MISSES = np.linspace(0, 1, 1001)


@dataclass(frozen=True, kw_only=True)
class GameSpec:
    """A request for `size` games with n experts and T trials. It names no learner or claim.

    The built-in adversaries answer with games in [0, 1], which `variation.py` fits to the setting.
    """

    n: int
    T: int
    size: int
    setting: Setting
    rate: float = 0.7  # a guess at the learning rate: a loss of 1 divides a weight by exp(rate)
    trusted: bool = False  # whether the learner is built in, and not a user's code
    aims: Mapping[str, int] = field(default_factory=dict)  # the comparator's counts, k and m
    adaptive: bool = True  # whether outcomes may depend on the predictions, which is slower
    crowd: bool = False  # whether n is too large to give each expert a column
    priors: bool = False  # whether the games have priors of their own
    margin: float = 0.0  # how far advice stays from 0 and 1
    forces: bool = False  # whether a bandit's draws may be forced
    # Plays the learner against an opponent that sees its predictions, and returns that game.
    play_adaptive: Callable[[Opponent], Sequence] | None = None

    @property
    def k(self) -> int | None:
        """How often the good expert should change, where the comparator may shift."""
        return self.aims.get("k")

    @property
    def m(self) -> int | None:
        """How many experts should take turns at being good."""
        return self.aims.get("m")

    @property
    def columns(self) -> int:
        return CROWD_COLUMNS if self.crowd else self.n

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.T, self.size, self.columns

    @property
    def steps(self) -> int:
        """What one game costs of the budget."""
        return self.T * steps_a_trial(self.columns)

    @property
    def votes(self) -> bool:
        """Whether the learner must commit itself to 0 or 1."""
        return self.setting.binary_advice and self.setting.prediction != "draw"

    @property
    def fall(self) -> float:
        """How far the log-weight of a wholly wrong expert falls in one trial."""
        return float(self.fall_at(self.rate))

    def fall_at(self, rate: Any) -> Any:
        """The `fall` at another rate."""
        return np.clip(rate * min(float(self.losses_for(1)), STEEPEST), 1e-9, STEEPEST)

    def losses_for(self, misses: Any) -> Array:
        """The loss of advice that is so far from the outcome, once it keeps the margin."""
        function = LOSSES[self.setting.function.like or self.setting.loss]
        return function.of(np.zeros(()), np.clip(misses, self.margin, 1 - self.margin))

    def misses_for(self, losses: Array) -> Array:
        """The inverse of `losses_for`. A loss that is out of reach gets the nearest miss."""
        return np.asarray(np.interp(losses, self._losses_on_the_grid, _MISSES).round(5))

    @cached_property
    def _losses_on_the_grid(self) -> Array:
        return self.losses_for(_MISSES) + 1e-12 * _MISSES  # rising strictly, for `np.interp`

    @property
    def multiplicities(self) -> tuple[int, ...] | None:
        """In a crowd the first column is one expert, and the others share the rest evenly."""
        if not self.crowd:
            return None
        each, extra = divmod(self.n - 1, CROWD_COLUMNS - 1)
        return (1, *(each + (i < extra) for i in range(CROWD_COLUMNS - 1)))

    @cached_property
    def placement(self) -> Placement:
        return _placement(self.setting, self.margin)


_placement = lru_cache(Placement)  # the batches of a search share what it has worked out


# An adversary may return None to decline a request, or a batch of another shape than was asked.
Propose = Callable[[GameSpec, np.random.Generator], Sequence | None]


def from_misses(
    spec: GameSpec, rng: np.random.Generator, misses: Array, thresholds: Array | None = None
) -> Sequence:
    """A batch in which each expert's advice is at the distance `misses` from the outcome.

    Outcomes are all 0, all 1 or coin flips, and the experts' order is kept, reversed or shuffled,
    since code may treat either outcome, or the first or last expert, differently. `thresholds` are
    given as if the outcome were 0. A user's code may also round small differences away, so for it
    the gaps between experts are sometimes made tiny: mostly in long games, where they add up.
    """
    if not (spec.trusted or spec.setting.binary_advice) and rng.random() < _tiny_gap_chance(spec.T):
        gap = round(_FINEST_GAP * (_COARSEST_GAP / _FINEST_GAP) ** rng.random(), 4)
        floor = round(rng.choice([0, rng.random(), 1]) * (1 - gap), 4)
        misses, thresholds = floor + gap * misses, None
    chance = rng.choice([0, 0, 1, 0.5], size=misses.shape[1])
    outcomes = (rng.random(misses.shape[:2]) < chance).astype(float)
    if not spec.crowd:
        columns = np.arange(misses.shape[-1])
        misses = misses[..., (columns, columns[::-1], rng.permutation(columns))[rng.integers(3)]]
    advice = abs(outcomes[..., None] - misses)
    if thresholds is not None:
        thresholds = abs(outcomes - thresholds)
    if not spec.setting.binary_advice:
        advice = advice.round(6)
    return Sequence(advice, outcomes, spec.multiplicities, thresholds)


def _tiny_gap_chance(T: int) -> float:
    return 0.05 if T < 1 / _FINEST_GAP else 0.15


def contradiction(misses: Array) -> Array:
    """Thresholds at which every outcome is the one that the learner thought less likely."""
    return np.full(misses.shape[:2], 0.5)
