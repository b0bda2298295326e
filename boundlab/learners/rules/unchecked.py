"""A rule's trials in ordinary floats, with a NumPy call for each operation and no more.

With few experts the number of calls decides the time. So nothing is scaled and no value is tested.
The processor's own flags raise a `FloatingPointError` where a value overflows, underflows or is
undefined, and the caller then plays those trials in wider floats, or with care.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from boundlab.learners.rules.arithmetic import Values
from boundlab.learners.rules.columns import (
    SIZES,
    WEIGHTS,
    Columns,
    has_column,
    nonnegative,
    program,
    watching,
)
from boundlab.learners.rules.definition import Definition
from boundlab.numerics.arrays import Array, choose, for_speed, log, quick_dot, quick_total, stack
from boundlab.numerics.weights import Weights

# Gives the losses of a trial, from its number and the weights that were played on it.
Answer = Callable[[int, Array], Array]

# A total weight within this share of the floats' range of exponents leaves room for any mean.
_SAFE_EXPONENTS = 0.65
# Beside a total weight above this, what underflow takes from a mean is itself next to nothing.
_SMALL_TOTAL = 1e-10


class Stretch(NamedTuple):
    """The weights on some trials, yet to be divided by their `totals`, and the last states."""

    masses: Array
    totals: Array
    states: Values


def can_play(rule: Definition) -> bool:
    formulas = (rule.weight, rule.share, *(update for _, update in rule.state.values()))
    return all(has_column(formula) for formula in formulas if formula)


class Loop:
    """A rule in one game or batch, in the floats of the `prior`. `extras` have a row a trial.

    `constants` also has the `SIZES` of a crowd's columns. Every value has the shape of the prior,
    since NumPy is slower when it must broadcast.
    """

    def __init__(
        self, rule: Definition, constants: Values, extras: Mapping[str, Array], prior: Array
    ) -> None:
        self.rule, self.extras, self.input = rule, extras, next(iter(rule.inputs))
        self.ones = for_speed(np.ones(prior.shape, prior.dtype))
        self.prior, self.is_even = self._filled(prior), bool((prior == prior.flat[0]).all())
        updates = tuple((name, update) for name, (_, update) in rule.state.items())
        self.program = program(rule.weight, rule.share, updates, (self.input, *extras))
        found = self.program.values_of_constants(constants) | {SIZES: constants[SIZES]}
        self.constants = {name: repeat(self._filled(x)) for name, x in found.items()}

    def _filled(self, value: Any) -> Array:
        filled = np.empty_like(self.ones)
        filled[...] = value
        return filled

    def play(self, states: Values, trials: range, answer: Answer | Array) -> tuple[Weights, Values]:
        """The weights on each trial, and the states after the last.

        `answer` may be the losses themselves, if they do not depend on the weights.
        """
        masses, totals, states = self.stretch(states, trials, answer)
        nonnegative(masses)
        _require_room(totals, np.ones(1) if callable(answer) else answer)

        def logs() -> Array:
            return np.asarray(log(masses) - log(totals), dtype=float)

        if masses.dtype == float:
            return Weights(masses, logs, totals), states
        with np.errstate(under="ignore"):
            return Weights((masses / totals).astype(float), logs), states

    def stretch(self, states: Values, trials: range, answer: Answer | Array) -> Stretch:
        now = {name: self._filled(x) for name, x in states.items()}
        columns = self.constants | self.tables(trials) | watching(now, (*now, "h", "r", WEIGHTS))
        columns |= watching(now, [self.input]) if callable(answer) else {self.input: answer}
        updating = [zip(repeat(x), self.program.updates[x].column(columns)) for x in states]
        # As in `Floats.mean`, losses are centred, so that a regret is exactly 0 where all agree.
        rows = repeat(self.ones) if callable(answer) else answer - answer[..., :1]
        steps = zip(trials, self.weighing(columns), rows, strict=False)
        updates = zip(*updating, strict=False) if updating else repeat(())
        masses, sums = self._trials(steps, updates, now, answer, trials.start)
        totals = np.array(sums).reshape(len(trials), *self.ones.shape[:-1], 1)
        return Stretch(stack(masses), totals, {name: now[name] for name in states})

    def tables(self, trials: range) -> Columns:
        """The values that are known before the play, with a row for each trial."""
        tables: Columns = {x: self.extras[x][trials.start : trials.stop] for x in self.extras}
        if "t" in self.rule.mentioned:
            t = np.arange(trials.start + 1.0, trials.stop + 1).reshape(-1, *[1] * self.ones.ndim)
            tables["t"] = np.broadcast_to(t, (len(t), *self.ones.shape))
        return tables

    def weighing(self, columns: Columns) -> Iterator[Array]:
        weights = self.program.weight.column(columns)
        return weights if self.is_even else map(np.multiply, weights, repeat(self.prior))

    def _trials(
        self,
        steps: Iterator[tuple[int, Array, Array]],
        updates: Iterator[Any],
        now: Values,
        answer: Answer | Array,
        start: int,
    ) -> tuple[list[Array], list[Any]]:
        """The weights on each trial, and their totals. The formulas read what is put in `now`."""
        ones, shown, totals = self.ones, [], []
        reads_h, reads_r, reads_avg = (x in self.rule.mentioned for x in ("h", "r", "avg"))
        is_one_game, respond = ones.ndim == 1, answer if callable(answer) else None
        mean, first = quick_dot(ones), 0 if is_one_game else np.s_[..., :1]
        add_up = partial(mean, ones) if is_one_game else quick_total
        excess = np.zeros(np.shape(ones[first]), ones.dtype)  # an array is quicker than a scalar
        for t, masses, centred in steps:
            total = add_up(masses)
            if not (total if is_one_game else np.count_nonzero(total) == total.size):
                masses, total = self.or_the_prior(masses, total)
            shown.append(masses)
            totals.append(total)
            if respond:
                now[self.input] = losses = respond(t, masses / total)
                centred = losses - losses[first] if reads_h or reads_r else centred
            if reads_h or reads_r:
                excess[()] = mean(masses, centred) / total
                now["r"] = excess - centred
            if reads_h:
                losses = now[self.input] if callable(answer) else answer[t - start]
                now["h"] = (losses[first] + excess) * ones
            if reads_avg:
                now[WEIGHTS] = masses / total
            now.update(next(updates))
        return shown, totals

    def or_the_prior(self, masses: Array, total: Any) -> tuple[Array, Any]:
        """Where every weight is 0, the prior is played."""
        return choose(total == 0, self.prior, nonnegative(masses)), total + (total == 0)


def _require_room(totals: Array, losses: Array) -> None:
    """A sum of products may leave the floats without raising a flag."""
    low, widest = totals.min(), np.finfo(totals.dtype).max ** _SAFE_EXPONENTS
    if low < _SMALL_TOTAL:
        low *= abs(losses).min(where=losses != 0, initial=1)
    if not 1 / widest < low <= totals.max() < widest:
        raise FloatingPointError("a mean may have overflowed or underflowed")
