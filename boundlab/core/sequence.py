"""Sequence: what each expert loses on each trial, and the advice and outcomes behind that."""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np

from boundlab.core.draws import Draw
from boundlab.core.losses import LINEAR, LOSSES, Loss
from boundlab.core.setting import Setting
from boundlab.core.variable import Variable
from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Array, balls, in_balls, like, missing
from boundlab.numerics.quick import range_test

# Long runs go in blocks of about this many numbers, which stay in the processor's cache.
_BLOCK = 1 << 17
# Until it has freed one large array, glibc hands each block's memory back to the system, and
# faulting it in again doubles the time.
np.empty(16 * _BLOCK)
# The squares of larger numbers, and their sums, would near the limit of floats.
_LARGEST = 1e100
# A trial with this many experts takes about twice as long as one with two.
EXPERTS_A_STEP = 100
# Whole numbers in proportion to a prior, or None if it is uniform.
Shares = tuple[int, ...] | None


def steps_a_trial(columns: int) -> int:
    """What a trial costs of a search's budget. A wide one costs more, to bound the time."""
    return -(-columns // EXPERTS_A_STEP)


@dataclass(frozen=True, eq=False)
class Sequence:
    """The sequence of one game, or of a batch of games of one size on the middle axis.

    Comparators and quantities read `losses`, `awake` and `prior`. Each expert hands in `advice`,
    of shape (T, ..., columns) and NaN where it is absent, which the function `loss` scores against
    the `outcomes`, of shape (T, ...). Under the linear loss, what it hands in is its loss, of any
    sign, and the outcomes are never read. A learner's setting decides the function.

    `multiplicities` says how many identical experts each column stands for; None is one each.
    `shares` are in proportion to the prior; with None, every expert has the same. `extras` are
    the values of a rule's other variables, each in the shape of the advice.

    `thresholds` makes the outcomes adaptive: where it is not NaN, the outcome will be 1 if the
    learner predicts below it and 0 otherwise, and `outcomes` only holds the one expected.

    A bandit's outcomes may force its draws, as `core/draws.py` describes. With a `seed`, the others
    are the same on every run.
    """

    advice: Array
    outcomes: Array
    multiplicities: tuple[int, ...] | None = None
    thresholds: Array | None = None
    loss: Loss = LOSSES["absolute"]
    shares: Shares = None
    extras: Mapping[str, Array] = field(default_factory=dict)
    seed: int | None = None

    @classmethod
    def of_losses(cls, losses: Array) -> "Sequence":
        return cls(losses, np.zeros(losses.shape[:-1]), loss=LINEAR)

    @property
    def losses(self) -> Array:
        """Each expert's loss on each trial, and NaN where it is absent."""
        return self.loss.of_experts(self.outcomes, self.advice)

    @property
    def awake(self) -> Array | None:
        """Where an expert is present, or None if all always are."""
        absent = missing(self.advice)
        return None if absent is None else ~absent

    @property
    def T(self) -> int:
        return len(self.outcomes)

    @property
    def columns(self) -> int:
        return int(self.advice.shape[-1])

    @property
    def n(self) -> int:
        return sum(self.multiplicities) if self.multiplicities else self.columns

    @property
    def size(self) -> int:
        """The number of games in a batch."""
        return self.outcomes.size // self.T

    @property
    def steps(self) -> int:
        """What playing it, or the whole batch, costs of a search's budget."""
        return self.outcomes.size * steps_a_trial(self.columns)

    @property
    def masses(self) -> tuple[int, ...] | None:
        """Whole numbers in proportion to the columns' prior weights, unless those are equal."""
        return self.shares or self.multiplicities

    @property
    def prior(self) -> Array:
        """Each column's prior weight."""
        if masses := self.masses:
            whole, ratio = sum(masses), Fraction if in_balls(self.advice) else operator.truediv
            return like(self.advice, [ratio(mass, whole) for mass in masses])
        return np.full(self.columns, like(self.advice, Fraction(1, self.n)))

    def _indexed(self, index: Any) -> "Sequence":
        thresholds = None if self.thresholds is None else self.thresholds[index]
        advice, outcomes = self.advice[index], self.outcomes[index]
        extras = self.extras and {name: x[index] for name, x in self.extras.items()}
        counts, shares, seed = self.multiplicities, self.shares, self.seed
        return Sequence(advice, outcomes, counts, thresholds, self.loss, shares, extras, seed)

    def experts(self, kept: Array) -> "Sequence":
        """The game with these columns alone."""
        counts, shares = (
            x and tuple(x[i] for i in kept) for x in (self.multiplicities, self.shares)
        )
        advice, extras = self.advice[..., kept], {k: x[..., kept] for k, x in self.extras.items()}
        return replace(self, advice=advice, multiplicities=counts, shares=shares, extras=extras)

    def trials(self, which: Any) -> "Sequence":
        """The game cut to a slice, or a list, of its trials."""
        return self._indexed(which)

    def member(self, which: Any) -> "Sequence":
        """One game of a batch, or a slice of them."""
        return self._indexed((slice(None), which))

    def as_batch(self) -> "Sequence":
        return self.member(None)

    def realised(self, outcomes: Array) -> "Sequence":
        """The fixed sequence that an adaptive game turned out to be."""
        return replace(self, outcomes=outcomes, thresholds=None)

    def left_to_chance(self) -> "Sequence":
        """A bandit's game, with none of its draws settled."""
        return replace(self, outcomes=np.zeros(self.outcomes.shape), seed=None)

    def scored_by(self, loss: Loss) -> "Sequence":
        return self if loss is self.loss else replace(self, loss=loss)

    def in_balls(self) -> "Sequence":
        if in_balls(self.advice):
            return self
        extras = {name: balls(values) for name, values in self.extras.items()}
        return replace(
            self, advice=balls(self.advice), outcomes=balls(self.outcomes), extras=extras
        )

    def blocks(self, depth: int = 1, shortest: int = 1) -> Iterator[slice]:
        """Runs of trials, for work that holds `depth` numbers for each piece of advice."""
        length = max(shortest, _BLOCK // (depth * self.advice[0].size))
        return (slice(t, min(t + length, self.T)) for t in range(0, self.T, length))


def checked_sequence(
    advice: Any,
    outcomes: Any,
    setting: Setting,
    *,
    absences: bool = False,
    extras: Mapping[str, Any] | None = None,
) -> Sequence:
    """A user's arrays as a game, if they are one that `setting` allows.

    A loss that has no outcomes needs none.
    """
    game = unread_sequence(advice, outcomes, setting, extras)
    require_advice(game, setting, absences=absences, has_outcomes=outcomes is not None)
    return game


def unread_sequence(
    advice: Any, outcomes: Any, setting: Setting, extras: Mapping[str, Any] | None
) -> Sequence:
    """A `checked_sequence` but for the numbers in its advice, which are for `require_advice`."""
    try:
        table = np.asarray(advice, dtype=float)
        given = np.zeros(table.shape[:1]) if outcomes is None else np.asarray(outcomes, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise BoundlabError(f"Advice and outcomes must be tables of numbers: {error}") from None
    game = Sequence(table, given, loss=setting.function)
    if table.ndim != 2 or given.shape != table.shape[:1] or not table.size:
        raise BoundlabError(
            f"Advice has shape {table.shape} and outcomes {given.shape}. "
            "They must be (T, n) and (T,), with at least one trial and one expert."
        )
    if game.loss.has_outcomes:
        _require_in_range("outcome", game.outcomes, 0, setting.binary_outcomes, setting)
    if setting.bandit and not np.isin(game.outcomes, [*Draw]).all():
        raise BoundlabError("A bandit's game is a table of losses. Leave out the outcomes.")
    variables = {variable.name: variable for variable in setting.extras}
    for name in sorted({*(extras or ())} - variables.keys()):
        raise BoundlabError(f"There are values for {name}, which this learner does not read.")
    checked = {
        name: _checked_values(variables[name], x, game) for name, x in (extras or {}).items()
    }
    return replace(game, extras=checked) if checked else game


def require_advice(game: Sequence, setting: Setting, *, absences: bool, has_outcomes: bool) -> None:
    what = "advice" if has_outcomes or setting.prediction != "draw" else "loss"
    is_plain = plain_test(setting)
    for block in game.blocks():
        if is_plain(rows := game.advice[block]):
            continue
        if absences or setting.sleeping:
            absent = np.isnan(rows)
            if (empty := absent.all(axis=1)).any():
                trial = block.start + empty.argmax() + 1
                raise BoundlabError(f"No expert is present on trial {trial}. Leave that trial out.")
            if is_plain(rows := np.where(absent, np.fmax.reduce(rows, axis=1)[:, None], rows)):
                continue
        _require_in_range(what, rows, block.start, setting.binary_advice, setting)
        if variable := _variable_of_advice(setting):
            _require_inside(variable, rows)


def plain_test(setting: Setting) -> Callable[[Array], bool]:
    """A quick test of some rows of advice, which passes only if all are present and allowed."""
    if setting.binary_advice:
        return lambda rows: np.count_nonzero(rows == 0) + np.count_nonzero(rows == 1) == rows.size
    low, high = _limits(setting)
    if variable := _variable_of_advice(setting):
        low, high = max(low, variable.inner[0]), min(high, variable.inner[1])
    return range_test(low, high)


def _variable_of_advice(setting: Setting) -> Variable | None:
    return setting.variables[0] if setting.variables and not setting.function.has_outcomes else None


def _checked_values(variable: Variable, given: Any, game: Sequence) -> Array:
    """An expert's constant has a number for each expert, and a shared value one for each trial."""
    shape = variable.compact(game.advice).shape
    try:
        values = np.asarray(given, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise BoundlabError(f"The values of {variable.name} must be numbers: {error}") from None
    if values.ndim == 1 and variable.role in ("own", "shared"):
        values = values[None] if variable.role == "own" else values[:, None]
    if values.shape not in (shape, ()):
        raise BoundlabError(f"{variable.name} needs the shape {shape}, not {values.shape}.")
    _require_inside(variable, values)
    return np.broadcast_to(values, game.advice.shape)


def _require_inside(variable: Variable, values: Array) -> None:
    if range_test(max(variable.inner[0], -_LARGEST), min(variable.inner[1], _LARGEST))(values):
        return
    if not (inside := variable.holds(values)).all():
        raise BoundlabError(
            f"{variable.name} must lie in {variable}, and is {values[~inside][0]:g}."
        )


def _limits(setting: Setting) -> tuple[float, float]:
    return max(setting.range[0], -_LARGEST), min(setting.range[1], _LARGEST)


def _require_in_range(what: str, values: Array, first: int, binary: bool, setting: Setting) -> None:
    low, high = _limits(setting)
    allowed = (values == 0) | (values == 1) if binary else (values >= low) & (values <= high)
    if not allowed.all():
        place = tuple(np.argwhere(~allowed)[0])
        needs = "0 or 1" if binary else f"a number in [{low:g}, {high:g}]"
        raise BoundlabError(
            f"The {what} on trial {first + place[0] + 1} is {values[place]:g}, but this game "
            f"({setting.loss} loss) needs {needs}."
        )
