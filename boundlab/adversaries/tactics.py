"""How the attack on a learner depends on its feedback: every expert's loss, or one arm's."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from boundlab.adversaries import fixed_cases
from boundlab.adversaries.classics import slight_lead
from boundlab.adversaries.families import LARGE_FAMILIES
from boundlab.adversaries.fixed_cases import FixedCase
from boundlab.adversaries.spec import Propose
from boundlab.adversaries.stresses import FOR_BANDITS, Paced
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Feedback, Setting


@dataclass(frozen=True, kw_only=True)
class Tactics:
    """What the search does differently for one kind of feedback."""

    # Whether every such learner draws at random. Its losses are then fixed in advance, and a game's
    # outcomes serve only to force its draws.
    draws: bool
    # A randomised learner plays each game so many times. While a mean is over the bound, the worst
    # game is played afresh, as often as the next figure says.
    samples: tuple[int, ...]
    # The game with nothing left in it that settles the learner's draws.
    left_to_chance: Callable[[Sequence], Sequence]
    # A learner loses at least this on a trial, or else what the trial's best expert does.
    least_loss: float
    # The fixed cases for any learner, and those for a user's code alone.
    cases: Callable[[], Iterable[FixedCase]]
    cases_for_code: Callable[[], Iterable[FixedCase]]
    # The stresses whose length is set by the learner's rate.
    paced: tuple[Paced, ...]
    # The families that are followed only for a built-in learner.
    large_families: tuple[Propose, ...]
    # With this many experts the usual bounds are nearly tight, and a trial is still one step.
    many: int
    # The usual regret with n experts, times the learning rate.
    usual_regret: Callable[[int], float]


_TACTICS: dict[Feedback, Tactics] = {
    "full": Tactics(
        draws=False,
        samples=(4, 16),
        left_to_chance=lambda game: game,
        least_loss=0,
        cases=fixed_cases.for_false_bounds,
        cases_for_code=fixed_cases.underflows,
        paced=(),
        large_families=LARGE_FAMILIES,
        many=100,
        usual_regret=math.log,
    ),
    "bandit": Tactics(
        draws=True,
        samples=(1, 4, 16),  # its games are long
        left_to_chance=Sequence.left_to_chance,
        least_loss=math.inf,  # it is charged some arm's loss
        cases=tuple,
        cases_for_code=fixed_cases.many_arms,
        paced=FOR_BANDITS,
        large_families=(slight_lead,),
        many=5,
        usual_regret=lambda n: n * math.log(n),
    ),
}


def tactics_for(setting: Setting) -> Tactics:
    return _TACTICS[setting.feedback]
