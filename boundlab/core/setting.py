"""Setting: which games are played, what is scored, and how weights become a prediction."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

from boundlab.advice import option
from boundlab.core.losses import Ends, Loss, loss_named
from boundlab.core.variable import Variable
from boundlab.numerics.arrays import Array, like

PREDICTIONS = ("vote", "draw", "average", "vovk")
UPDATES = ("mix", "max", "projection")
UNIT = (0.0, 1.0)
Feedback = Literal["full", "bandit"]


@dataclass(frozen=True)
class Setting:
    """Everything about a game that is the same whatever its size and the learner's parameters.

    `prediction` is None for a user's code that makes its own predictions by no stated rule.
    `range` holds the advice and the outcomes, or the losses where there is nothing else. With
    `gains`, a learner is handed those in place of losses. With `sleeping`, experts may be absent.
    A rule has `variables`, of which the first is what it takes for the experts' losses.
    With bandit `feedback`, a learner draws one expert, its arm, and sees that one's loss alone.
    """

    loss: str
    prediction: str | None
    binary_outcomes: bool
    update: str = "mix"
    range: tuple[float, float] = UNIT
    gains: bool = False
    sleeping: bool = False
    tau: Fraction | None = None
    variables: tuple[Variable, ...] = ()
    feedback: Feedback = "full"

    @property
    def bandit(self) -> bool:
        return self.feedback == "bandit"

    @property
    def extras(self) -> tuple[Variable, ...]:
        """What a game holds beside the advice and the outcomes."""
        return self.variables[1:]

    @cached_property
    def function(self) -> Loss:
        return loss_named(self.loss, self.tau)

    @property
    def binary_advice(self) -> bool:
        return self.loss == "zero-one"

    @property
    def is_unit(self) -> bool:
        """Whether the range lies within [0, 1]."""
        return self.range[0] >= 0 and self.range[1] <= 1

    @property
    def hull(self) -> tuple[float, float]:
        """Where a prediction may lie."""
        return UNIT if self.is_unit else self.range

    @cached_property
    def ends(self) -> Ends:
        """The range as it was typed, in which 0.1 is exactly a tenth."""
        low, high = (Fraction(repr(float(x))) if math.isfinite(x) else x for x in self.range)
        return low, high

    @cached_property
    def loss_ends(self) -> Ends:
        """What no loss on one trial passes, for an expert or for a built-in learner."""
        low, high = self.ends
        if self.binary_outcomes or (self.prediction == "vovk" and self.is_unit):
            low, high = min(low, Fraction(0)), max(high, Fraction(1))
        return self.function.ends((low, high), self.tau or Fraction(0))

    @property
    def signed(self) -> bool:
        """Whether a loss can be negative."""
        return self.loss_ends[0] < 0

    @property
    def finite(self) -> bool:
        """Whether every loss is finite."""
        low, high = self.range
        return self.function.bounded or (low > 0 and (high < 1 or not self.function.has_outcomes))

    @property
    def full_gain(self) -> Fraction:
        """What a loss and its gain add up to."""
        low, high = self.loss_ends
        return Fraction(low + high) if math.isfinite(low + high) else Fraction(0)

    def gains_for(self, losses: Array) -> Array:
        gains: Array = like(losses, self.full_gain) - losses
        return gains

    @property
    def why_unbounded(self) -> str | None:
        """What to tell a user who asks for something that needs finite losses, if they are not."""
        if self.function.bounded:
            return None
        return f"needs finite losses, and {self.loss} loss has no limit"

    @property
    def why_no_gradient(self) -> str | None:
        """What to tell a user who asks for the gradient, if it is not always finite."""
        if self.prediction == "draw":
            return None
        if self.function.slope is None:
            return f"needs a slope, and {self.loss} loss has none"
        steep = [end for end in self.range if end in self.function.domain and math.isfinite(end)]
        if not steep:
            return None
        low, high = self.range
        margin = min(high - low, 1) / 100
        inside = low + margin * (low in steep), high - margin * (high in steep)
        return (
            f"needs a finite slope, and that of {self.loss} loss has no limit at "
            f"{' or '.join(f'{end:g}' for end in steep)}. Keep the advice away from there, as with "
            f"{option('range', inside)}"
        )
