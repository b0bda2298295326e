"""Between the data's own units and the [0, 1] of the theorems."""

import math
from collections import abc
from dataclasses import dataclass

import numpy as np

from boundlab.advice import option
from boundlab.auditing.tables.forecasts import Forecasts, Values
from boundlab.core.losses import LOSSES
from boundlab.core.sequence import Sequence
from boundlab.core.setting import UNIT
from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Array

# How a loss grows with the width of the range. The other losses are never rescaled.
_POWERS = {"linear": 1, "absolute": 1, "pinball": 1, "square": 2}
_USUAL_MOVE = 2  # an asset that usually moves by more than this factor is not in price relatives
_LONG_ENOUGH = 20  # rounds that show whether a column wanders as a price does


@dataclass(frozen=True)
class Units:
    """A loss l in [0, 1] is offset + scale * l in the data's units.

    With `gains`, a cell g stands for the loss low + high - g. Price `relatives` stay as they are.
    """

    low: float
    high: float
    scale: float
    offset: float
    gains: bool = False
    relatives: bool = False

    @property
    def ends(self) -> tuple[float, float]:
        """The range of the game that is played."""
        return (self.low, self.high) if self.relatives else UNIT

    @property
    def width(self) -> float:
        return 1.0 if self.relatives else self.high - self.low

    def inward(self, numbers: Array) -> Array:
        if self.gains:
            return (self.high - numbers) / self.width
        return numbers if self.ends == (self.low, self.high) else (numbers - self.low) / self.width

    def outward(self, numbers: Array) -> Array:
        if self.gains:
            return self.high - self.width * numbers
        return numbers if self.ends == (self.low, self.high) else self.low + self.width * numbers

    def gain(self, loss: float, rounds: int) -> float | None:
        """The total gain that goes with a total loss in [0, 1], if the cells are gains."""
        return float(self.high * rounds - self.scale * loss) if self.gains else None

    def total(self, loss: float, rounds: int) -> float:
        return float(self.scale * loss + self.offset * rounds)

    def game(self, table: Forecasts) -> Sequence:
        advice = self.inward(table.advice.numbers)
        if table.outcomes is None:
            return Sequence.of_losses(advice)
        return Sequence(advice, self.inward(table.outcomes.numbers[:, 0]))


def units_for(
    table: Forecasts, loss: str, given: abc.Sequence[float] | None, judging: bool, gains: bool
) -> Units:
    """The range that was given; else [0, 1] if the data lie in it; else their own."""
    if loss == "portfolio":
        return _units_of_relatives(table, given)
    parts = [part for part in (table.outcomes, table.advice) if part]
    if given is None and table.outcomes:
        _require_probabilities(table, table.outcomes, rescaled=loss in _POWERS)
    low, high = (0.0, 1.0) if given is None else _checked(given)
    need = _outside(low, high)
    if loss not in _POWERS:
        if (low, high) != (0, 1):
            raise BoundlabError(
                f"{loss.capitalize()} loss is never rescaled. Leave out {option('range')}."
            )
        need = (
            f"is not in [0, 1], and {loss} loss is never rescaled. Try "
            f"{option('loss', 'square')} instead"
        )
    elif given is None and judging:
        need = (
            "is not in [0, 1]. To judge a claim, give the range that the system was built for, "
            f"as {option('range', ('LO', 'HI'))}: with the data's own, one outlier would shrink "
            "every loss"
        )
    elif given is None:
        least, most = _extremes(parts)
        if least < 0 or most > 1:
            low, high = least, most if most > least else least + max(1, abs(least))
    for part in parts:
        require(part, (part.numbers < low) | (part.numbers > high), need)
    if table.outcomes and LOSSES[loss].binary_outcomes:
        _require_binary(parts if loss == "zero-one" else [table.outcomes], loss)
    if not 1e-100 < high - low < 1e100:
        raise BoundlabError(f"A range from {low:g} to {high:g} is beyond floats. Change the units.")
    scale = (high - low) ** _POWERS.get(loss, 0)
    return Units(low, high, scale, 0.0 if table.outcomes else low, gains)


def _extremes(parts: abc.Sequence[Values]) -> tuple[float, float]:
    least = min(np.nanmin(part.numbers) for part in parts)
    return float(least), float(max(np.nanmax(part.numbers) for part in parts))


def _require_binary(parts: abc.Sequence[Values], loss: str) -> None:
    other = "entropic" if loss == "log" else "absolute"
    need = f"is not 0 or 1, as {loss} loss needs. Try {option('loss', other)} instead"
    for part in parts:
        require(part, part.numbers % 1 > 0, need)


def _units_of_relatives(table: Forecasts, given: abc.Sequence[float] | None) -> Units:
    """Prices and returns are refused, since they are easily given in place of price relatives."""
    cells, what = table.advice.numbers, "a price over the one before, which is 1 plus the return"
    for part in filter(None, (table.advice, table.predictions)):
        require(part, part.numbers <= 0, f"is not above 0. A price relative is {what}")
    low, high = float(np.nanmin(cells)), float(np.nanmax(cells))
    if given is None:
        span = option("range", (10.0 ** math.floor(math.log10(low)), math.ceil(high)))
        need = (
            f"may be a price, to judge by its column. A price relative is {what}. Convert the "
            f"cells, or give {span} to score them as they are"
        )
        require(table.advice, _like_prices(cells) & ~np.isnan(cells), need)
        return Units(low, max(high, math.nextafter(low, math.inf)), 1.0, 0.0, relatives=True)
    low, high = _checked(given)
    if low <= 0:
        raise BoundlabError(f"Price relatives lie above 0, and so must the {option('range')}.")
    require(table.advice, (cells < low) | (cells > high), _outside(low, high))
    return Units(low, high, 1.0, 0.0, relatives=True)


def _like_prices(cells: Array) -> Array:
    """Mark the columns that lie far from 1, or all if most keep close to their last value."""
    logs = np.ma.masked_invalid(np.log(cells))
    far = (abs(logs.mean(axis=0)) > math.log(_USUAL_MOVE)).filled(False)
    if len(cells) < _LONG_ENOUGH:
        return np.asarray(far)
    wanders = ((logs[1:] - logs[:-1]).var(axis=0) < logs.var(axis=0) / 2).filled(False)
    return np.asarray(far | (wanders & (wanders.mean() > 0.5)))


def _outside(low: float, high: float) -> str:
    return f"lies outside {option('range', (low, high))}. Widen the range, or mend the cell"


def _require_probabilities(table: Forecasts, outcomes: Values, rescaled: bool) -> None:
    """An event and its forecasts must be on one scale, which odds and percentages are not."""
    y, parts = outcomes.numbers, [part for part in (table.advice, table.predictions) if part]
    least, most = _extremes([outcomes, *parts])
    span = option("range", (math.floor(least), math.ceil(most)))
    fix = span if rescaled else f"{option('loss', 'square')} {span}"
    escape = f", or give {fix} to score them as they are"
    if ((y == 0) | (y == 1)).all():
        every = np.nanmin(table.advice.numbers) > 1
        found = "every forecast exceeds 1" if every else "this forecast lies outside [0, 1]"
        need = (
            f"is no probability: the outcome is 0 or 1, and {found}. Convert odds and "
            f"percentages to probabilities (1/odds, or 31% for 31){escape}"
        )
        for part in parts:
            outside = (part.numbers < 0) | (part.numbers > 1)
            # A system's own predictions may overshoot now and then, and are judged on that.
            if part is table.advice or outside.mean() > 0.5:
                require(part, outside, need)
    elif y.min() < y.max() and ((y == y.min()) | (y == y.max())).all() and not (y % 1).any():
        advice = table.advice.numbers
        if np.nanmin(advice) >= 0 and np.nanmax(advice) <= 1:
            need = (
                "is one of two outcomes, and the forecasts look like probabilities. "
                f"Write the outcomes as 0 and 1{escape}"
            )
            require(outcomes, (y < 0) | (y > 1), need)


def _checked(given: abc.Sequence[float]) -> tuple[float, float]:
    try:
        low, high = map(float, given)
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise BoundlabError(
            f"{option('range')} needs two finite numbers, LO below HI, not {given!r}."
        )
    return low, high


def require(values: Values, wrong: Array, need: str) -> None:
    """Refuse the first cell that is marked `wrong`. `need` ends a sentence about its value."""
    if wrong.any():
        t, column = np.unravel_index(wrong.argmax(), wrong.shape)
        place = values.origin.of(int(t), int(column))
        raise BoundlabError(f"{place}: {values.numbers[t, column]:.12g} {need}.")
