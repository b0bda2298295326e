"""A rule's trials in ordinary floats, with a NumPy call for each operation and no more.

With few experts the number of calls decides the time. So nothing is scaled and no value is tested.
The processor's own flags raise a `FloatingPointError` where a value overflows, underflows or is
undefined, and the caller then plays those trials in wider floats, or with care.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from boundlab.formulas.tree import Name, Node
from boundlab.learners.algorithm import Rows
from boundlab.learners.rules.arithmetic import Values
from boundlab.learners.rules.definition import Definition
from boundlab.learners.rules.program import (
    PRIORS,
    SIZES,
    WEIGHTS,
    Step,
    has_steps,
    never_negative,
    nonnegative,
    program,
)
from boundlab.numerics.arrays import Array, for_speed, log
from boundlab.numerics.quick import choose, quick_dot, quick_sum, table_of
from boundlab.numerics.weights import Weights

# Gives the losses of a trial, from its number and the weights that were played on it.
Answer = Callable[[int, Array], Array]

# A total weight within this share of the floats' range of exponents leaves room for any mean.
_SAFE_EXPONENTS = 0.65
# Beside a total weight above this, what underflow takes from a mean is itself next to nothing.
_SMALL_TOTAL = 1e-10
# A mean above this, times any safe total, is far from underflow.
_SMALL_MEAN = 1e-80
# A rule's formulas share this many arrays for their parts, so that fewer fill the cache.
_SPARES = 4


class Stretch(NamedTuple):
    """The weights on some trials, yet to be divided by their `totals`, and the last states.

    `means` are the learner's losses, if the rule had to work them out.
    """

    masses: Array
    totals: Array
    states: Values
    means: Array | None = None


@dataclass(kw_only=True)
class _Scored(Weights):
    """Weights whose `means` of the `losses` are known."""

    losses: Array
    means: Array

    def mean(self, values: Array) -> Array:
        return self.means if values is self.losses else super().mean(values)


def can_play(rule: Definition) -> bool:
    formulas = (rule.weight, rule.share, *(update for _, update in rule.state.values()))
    return all(has_steps(formula) for formula in formulas if formula)


def _may_be_negative(rule: Definition) -> bool:
    """Whether the weights need a test."""
    safe = [
        name
        for name, (start, update) in rule.state.items()
        if not rule.share and never_negative(start.tree) and never_negative(update.tree, [name])
    ]
    return not never_negative(rule.weight.tree, safe)


class Loop:
    """A rule in one game or batch, in the floats of the `prior`. `extras` have a row a trial.

    `constants` also has the `SIZES` of a crowd's columns. `now` has an array for each name.
    """

    def __init__(
        self, rule: Definition, constants: Values, extras: Mapping[str, Array], prior: Array
    ) -> None:
        self.rule, self.extras, self.input = rule, extras, next(iter(rule.inputs))
        self.ones, self.prior = for_speed(np.ones(prior.shape, prior.dtype)), prior
        updates = tuple((name, update) for name, (_, update) in rule.state.items())
        inputs, is_even = (self.input, *extras), bool((prior == prior.flat[0]).all())
        self.program = program(rule.weight, rule.share, updates, inputs, even_prior=is_even)
        self.constants = self.program.values_of_constants(constants | {PRIORS: prior}, self.ones)
        self.constants[SIZES] = constants[SIZES]
        changing = (*rule.state, *inputs, "h", "t", WEIGHTS)
        self.now = self.constants | {name: np.empty_like(self.ones) for name in changing}
        spares = [np.empty_like(self.ones) for _ in range(_SPARES)]
        # The first spare holds a stream's weights until their mean is known, and then r. Weights
        # that are a state as it stands are read from that state.
        self.now["r"] = spares[0]
        states: dict[Node, Array] = {Name(name): self.now[name] for name in rule.state if is_even}
        self.masses = states.get(rule.weight.tree, spares[0])
        self.weighing = self.program.weight.steps(self.now, self.masses, spares)
        self.updating = self.program.updating(self.now, spares[1:])
        self.may_be_negative = _may_be_negative(rule)

    def play(self, states: Values, trials: range, answer: Answer | Array) -> tuple[Weights, Values]:
        """The weights on each trial, and the states after the last.

        `answer` may be the losses themselves, if they do not depend on the weights.
        """
        masses, totals, states, means = self.stretch(states, trials, answer)
        if self.may_be_negative:
            nonnegative(masses)
        _require_room(totals, np.ones(1) if callable(answer) else answer)

        def logs() -> Array:
            return np.asarray(log(masses) - log(totals), dtype=float)

        if masses.dtype != float:
            with np.errstate(under="ignore"):
                return Weights((masses / totals).astype(float), logs), states
        if means is None or callable(answer):
            return Weights(masses, logs, totals), states
        return _Scored(masses, logs, totals, losses=answer, means=means[..., 0]), states

    def stretch(self, states: Values, trials: range, answer: Answer | Array) -> Stretch:
        for name, state in states.items():
            self.now[name][...] = state
        masses, tables = table_of(self.ones, len(trials)), self.tables(trials)
        if callable(answer):
            totals, excesses = self._trials(trials, masses, repeat(self.ones), tables, answer)
            means = None
        else:
            tables[self.input], rows = answer, _centred(answer)
            totals, excesses = self._trials(trials, masses, rows, tables, None)
            offsets = answer[..., :1] - rows[..., :1]
            means = offsets + np.reshape(excesses, offsets.shape) if excesses else None
        states = {name: self.now[name].copy() for name in states}
        return Stretch(masses, np.reshape(totals, (*masses.shape[:-1], 1)), states, means)

    def mean_losses(
        self, states: Values, trials: range, losses: Array, rows: Rows
    ) -> tuple[Array, Values]:
        """The learner's loss on each trial of one game, and the states after the last.

        A row of the game's `losses` is used only once `rows` has given it.
        """
        for name, state in states.items():
            self.now[name][...] = state
        offsets, losses = [], losses[trials.start : trials.stop]

        def centred(t: int) -> Array:
            """Where all the losses agree, this makes each regret exactly 0."""
            row = rows(t)
            offsets.append(first if (first := row.item(0)) == row.item(-1) else 0.0)
            return row - first if offsets[-1] else row

        tables = self.tables(trials) | {self.input: losses}
        totals, excesses = map(
            np.array, self._trials(trials, None, map(centred, trials), tables, None)
        )
        # Underflow takes nothing that matters from a sum of products that is itself large.
        _require_room(totals, losses[(abs(excesses) < _SMALL_MEAN) & (totals < _SMALL_TOTAL)])
        return excesses + offsets, {name: self.now[name].copy() for name in states}

    def tables(self, trials: range) -> Values:
        """The values that are known before the play, with a row for each trial."""
        tables = {name: x[trials.start : trials.stop] for name, x in self.extras.items()}
        if "t" in self.rule.mentioned:
            t = np.arange(trials.start + 1.0, trials.stop + 1).reshape(-1, *[1] * self.ones.ndim)
            tables["t"] = np.broadcast_to(t, (len(t), *self.ones.shape))
        return tables

    def _trials(
        self, trials: range, table: Array | None, rows: Any, tables: Values, respond: Answer | None
    ) -> tuple[list[Any], list[Any]]:
        """Fill any `table` with weights. This gives their totals, and their means of the `rows`."""
        ones, totals, excesses, streams = self.ones, [], [], table is None
        losses, h, r, weights = (self.now[name] for name in (self.input, "h", "r", WEIGHTS))
        reads_h, reads_r, reads_avg = (x in self.rule.mentioned for x in ("h", "r", "avg"))
        is_one_game, subtract, tests = ones.ndim == 1, np.subtract, streams and self.may_be_negative
        mean, add_up, first = quick_dot(ones), quick_sum(ones), 0 if is_one_game else np.s_[..., :1]
        excess = np.zeros(np.shape(ones[first]), ones.dtype)  # an array is quicker than a scalar
        places: Any = repeat(self.masses) if table is None else table
        fed = {id(self.now[name]): x.astype(ones.dtype, copy=False) for name, x in tables.items()}
        *earlier, last = self.weighing
        weighing = [*(_reading(step, fed) for step in earlier), _reading(last, fed, table)]
        updating = [_reading(step, fed) for step in self.updating]
        if reads_h:
            weighing.append(_reading(partial(np.positive, losses, losses), fed))
        for t, masses, centred in zip(trials, places, rows, strict=False):
            for step in weighing:
                step()
            total = add_up(nonnegative(masses) if tests else masses)
            if not (total if is_one_game else np.count_nonzero(total) == total.size):
                masses = masses.copy() if streams else masses
                masses[...], total = self.or_the_prior(masses, total)
            totals.append(total)
            if respond:
                losses[...] = respond(t, masses / total)
                centred = losses - losses[first] if reads_h or reads_r else centred
            if reads_avg:
                np.divide(masses, total, weights)
            if reads_h or reads_r or streams:
                excess[()] = found = mean(masses, centred) / total
                excesses.append(found)
            if reads_r:
                subtract(excess, centred, r)
            if reads_h:
                h[...] = losses[first] - centred[first] + excess
            for step in updating:
                step()
        return totals, excesses

    def or_the_prior(self, masses: Array, total: Any) -> tuple[Array, Any]:
        """Where every weight is 0, the prior is played."""
        return choose(total == 0, self.prior, nonnegative(masses)), total + (total == 0)


def _reading(
    step: Step, tables: Mapping[int, Array], out: Array | None = None
) -> Callable[[], Any]:
    """The step, with the next row of a table in place of each array that has one, by its `id`.

    It writes to the next row of `out`, if that is given. So no row is copied.
    """
    *inputs, result = step.args
    if out is None and not any(id(x) in tables for x in inputs):
        return step
    columns: list[Any] = [tables.get(id(x), repeat(x)) for x in inputs]
    return map(step.func, *columns, repeat(result) if out is None else out).__next__


def _centred(losses: Array) -> Array:
    """The losses less the first, so that a regret is exactly 0 where all agree, if they ever do."""
    first = losses[..., :1]
    return losses - first if (first == losses[..., -1:]).any() else losses


def _require_room(totals: Array, losses: Array) -> None:
    """A sum of products may leave the floats without raising a flag."""
    low, widest = totals.min(), np.finfo(totals.dtype).max ** _SAFE_EXPONENTS
    if low < _SMALL_TOTAL:
        low *= abs(losses).min(where=losses != 0, initial=1)
    if not 1 / widest < low <= totals.max() < widest:
        raise FloatingPointError("a mean may have overflowed or underflowed")
