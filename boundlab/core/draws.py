"""How a bandit's arm is drawn. Under bandit feedback, a sequence's outcomes say so for each trial.

An outcome from 1 up is the arm itself, counted from 1. Any other is a `Draw`.
"""

from bisect import bisect_right
from collections.abc import Sequence
from enum import IntEnum
from itertools import accumulate

# A rule never forces an arm that is less likely than this, since no user would see it drawn.
_RAREST = 1e-4


class Draw(IntEnum):
    """The learner's own draw, or a rule that forces one of the arms that it might have drawn."""

    OWN = 0
    FIRST = -1
    LAST = -2
    LIKELIEST = -3
    RAREST = -4


def drawn_arm(probabilities: Sequence[float], uniform: float) -> int:
    """The arm that a number in [0, 1) draws."""
    totals = [*accumulate(probabilities)]
    return bisect_right(totals, uniform * totals[-1], hi=len(totals) - 1)


def forced_arm(outcome: int, probabilities: Sequence[float]) -> int:
    if outcome > 0:
        return outcome - 1
    likely = [arm for arm, p in enumerate(probabilities) if p >= _RAREST] or [0]
    if outcome in (Draw.FIRST, Draw.LAST):
        return likely[0 if outcome == Draw.FIRST else -1]
    return (max if outcome == Draw.LIKELIEST else min)(likely, key=probabilities.__getitem__)
