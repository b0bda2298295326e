"""From an adversary's games, which lie in [0, 1], to those of a setting, and back."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from boundlab.core.losses import LINEAR
from boundlab.core.sequence import Sequence
from boundlab.core.setting import UNIT, Setting
from boundlab.core.variable import Variable
from boundlab.numerics.arrays import Array

# The ends of the part of the range that some games use: numbers, or arrays like their outcomes.
Window = tuple[Any, Any]
_DIGITS = 10


@dataclass(frozen=True)
class Placement:
    """`margin` is how far the advice stays from where its loss is infinite."""

    setting: Setting
    margin: float = 0.0

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The floats just inside the range as it was typed: the float 0.1 is above a tenth."""
        setting = self.setting
        low, high = Variable("", "advice", setting.ends).inner
        for variable in () if setting.function.has_outcomes else setting.variables[:1]:
            low, high = max(low, variable.inner[0]), min(high, variable.inner[1])
        return low, high

    @classmethod
    def of(cls, variable: Variable) -> "Placement":
        return cls(Setting(LINEAR.name, "draw", False, range=variable.inner))

    @property
    def is_identity(self) -> bool:
        return self.setting.range == UNIT and self.setting.function.has_outcomes

    def window(self, size: Any = 1.0) -> Window:
        """The range, or where it has no end a part of it whose numbers are about this large."""
        low, high = self.ends
        if math.isfinite(low):
            return low, high if math.isfinite(high) else max(low, 0) + size * max(1, abs(low))
        return (
            (min(high, 0) - size * max(1, abs(high)), high)
            if math.isfinite(high)
            else (-size, size)
        )

    def window_of(self, game: Sequence) -> Window:
        """The range, with the game's own extremes for any end that it lacks."""
        numbers = np.append(
            game.advice, game.outcomes if self.setting.function.has_outcomes else []
        )
        low, high = self.ends
        low = low if math.isfinite(low) else float(np.nanmin(numbers))
        high = high if math.isfinite(high) else float(np.nanmax(numbers))
        return (low, high) if low < high else self.window(max(1.0, abs(low)))

    def legal(self, advice: Array) -> Array:
        """The nearest advice that is in the range and keeps the margin."""
        low, high = self.ends
        if self.margin:
            top = 1 - self.margin if self.setting.function.has_outcomes else high
            low, high = max(low, self.margin * min(high, 1)), min(high, top)
        return advice.clip(low, high)

    def placed(self, unit: Sequence, window: Window | None = None) -> Sequence:
        """The nearest game of the setting. Where there are no outcomes, a miss becomes a loss."""
        setting, (low, high) = self.setting, window or self.window()
        advice, outcomes, thresholds = unit.advice, unit.outcomes.clip(0, 1), unit.thresholds
        outcomes = outcomes.round() if setting.binary_outcomes else outcomes
        if not setting.function.has_outcomes:
            misses = abs(advice.clip(0, 1) - outcomes[..., None])
            advice, outcomes = misses if setting.function is LINEAR else 1 - misses, 0 * outcomes
        if not self.is_identity:
            advice = _stretched(advice, *(np.expand_dims(end, -1) for end in (low, high)))
            if setting.function.has_outcomes and not setting.binary_outcomes:
                outcomes = _stretched(outcomes, low, high).clip(*self.ends)
            # An outcome that answers a prediction is 0 or 1.
            answers = thresholds is not None and setting.binary_outcomes
            thresholds = _stretched(thresholds, low, high) if answers else None
        advice = self.legal(advice)
        advice = advice.round() if setting.binary_advice else advice
        return Sequence(
            advice, outcomes, unit.multiplicities, thresholds, setting.function, unit.shares
        )

    def in_unit(self, game: Sequence) -> Sequence:
        """The game that `placed` turns into this one, in the window of this one."""
        if self.is_identity:
            return game
        function, (low, high) = self.setting.function, self.window_of(game)
        advice, outcomes = (game.advice - low) / (high - low), game.outcomes
        if function.has_outcomes and not self.setting.binary_outcomes:
            outcomes = (outcomes - low) / (high - low)
        upside_down = not function.has_outcomes and function is not LINEAR
        return replace(game, advice=1 - advice if upside_down else advice, outcomes=outcomes)


def _stretched(values: Any, low: Any, high: Any) -> Array:
    """The values moved from [0, 1] to the window, without the last digits that this garbles."""
    if not np.any(low) and np.all(high == 1):
        return np.asarray(values.round(_DIGITS))
    moved = low + (high - low) * values
    rounded = moved.round(_DIGITS - math.floor(math.log10(np.min(high - low))))
    return np.asarray(np.where(values == 0, low, np.where(values == 1, high, rounded)))
