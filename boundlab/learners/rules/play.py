"""Playing a rule, by the quickest of three ways that its formulas and the game allow.

If its states only accumulate and never read the play, a block is played all at once. Otherwise it
is tried in the ordinary floats of `unchecked`. The careful way, trial by trial, always works.
"""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np

from boundlab.core.sequence import Sequence
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.tree import Call, Name
from boundlab.learners.algorithm import WIDE, Algorithm, Rows, State
from boundlab.learners.rules import fixed_point, scaled, unchecked
from boundlab.learners.rules.arithmetic import Balls, Failure, Floats, Values
from boundlab.learners.rules.definition import Definition
from boundlab.learners.rules.growth import growth
from boundlab.learners.rules.program import SIZES
from boundlab.numerics.arrays import (
    Array,
    Undecided,
    greatest,
    in_balls,
    least,
    like,
    running_totals,
    total,
)
from boundlab.numerics.weights import Weights

T = TypeVar("T")

# Long doubles have a far wider range on most systems. They are quicker than the careful way for up
# to this many weights a trial.
_MOST_LONG_DOUBLES = 1000
# With this many weights a trial, ordinary floats beat even a block that is played all at once.
_MANY_WEIGHTS = 500


@dataclass
class _Moment:
    """A rule before trial `t`, counted from 0. Its weights are worked out only if they are used."""

    play: "RulePlay"
    t: int
    states: Values

    @cached_property
    def weights(self) -> Weights:
        return self.play.weights_at(self)


class RulePlay(Algorithm):
    """A rule in one game or batch. `constants` has its parameters, n and T."""

    def __init__(
        self, name: str, rule: Definition, game: Sequence, constants: Mapping[str, Any]
    ) -> None:
        self.name, self.rule, self.game = name, rule, game
        self.input = next(iter(rule.inputs))
        self.pairs, self.joins = growth(tuple(rule.state.items()), shares=bool(rule.share))
        self.arithmetic = Balls() if in_balls(game.advice) else Floats(self.pairs | {"v"})
        self.prior = np.broadcast_to(game.prior, game.advice.shape[1:])
        own = {name: game.extras[name][0] for name in rule.own}
        # In a crowd, `self.prior` is that of a whole column, and the formulas speak of one expert.
        self.sizes = like(game.advice, game.multiplicities or 1)
        self.constants = {**constants, **own, "prior": self.prior / self.sizes}
        self.reads_play = bool(rule.mentioned & {"h", "r"})
        self.accumulates = self.joins.keys() == rule.state.keys() and "avg" not in rule.mentioned
        self._loops: dict[type, unchecked.Loop] = {}

    @property
    def sweeps_quickly(self) -> bool:
        return self.accumulates and not self.reads_play

    @property
    def streams_from(self) -> float:
        return WIDE / 2 if self._unchecked_floats else math.inf

    def start(self, game: Sequence) -> State:
        values = dict(self.constants)
        states = {
            name: self._evaluated(f"start of {name}", start, values, self._as_state(name))
            for name, (start, _) in self.rule.state.items()
        }
        return _Moment(self, 0, states)

    def update(self, state: State, losses: Array, t: int) -> State:
        rule, weights = self.rule, state.weights.plain
        values = self._known(state, self.game.extras) | {self.input: losses}
        if self.reads_play:
            values["h"] = mean = self.arithmetic.mean(weights, losses)
            values["r"] = mean - losses
        states = {
            name: self._evaluated(
                f"update of {name}", update, values, self._as_state(name), weights
            )
            for name, (_, update) in rule.state.items()
        }
        if rule.share:
            (name,) = states
            posterior = self._evaluated(
                f"update of {name}", rule.weight, values | states, self._as_weights
            )
            values["v"] = self.arithmetic.each_of(posterior, self.sizes)
            states[name] = self._evaluated("share", self._shared, values, self._as_state(name))
        return _Moment(self, t + 1, states)

    @cached_property
    def _shared(self) -> Formula:
        assert self.rule.share
        return self.rule.share / Formula(Name("prior"))

    def weights(self, state: State, t: Any, present: Array | None = None) -> Weights:
        if present is not None:
            raise BoundlabError(f"{self.name} cannot play a trial on which an expert is absent.")
        weights: Weights = state if isinstance(state, Weights) else state.weights
        return weights

    def weights_at(self, moment: _Moment) -> Weights:
        """After the last trial they are NaN if they need a hint, or the rule has run out."""
        rule, over = self.rule, moment.t == self.game.T
        unknown = Weights(np.full(self.prior.shape, np.nan))
        if over and rule.hints:
            return unknown
        try:
            values = self._known(moment, rule.hints)
            return self._evaluated("weight", rule.weight, values, self._as_weights)
        except (BoundlabError, Undecided):
            if over:
                return unknown
            raise

    def sweep(self, state: State, losses: Array, first: int) -> tuple[State, State]:
        if self.sweeps_quickly and not self._exact:
            if self.prior.size >= _MANY_WEIGHTS and self._unchecked_floats:
                with suppress(FloatingPointError), np.errstate(all="raise"):
                    return self._unchecked(state, len(losses), losses, float)
            with suppress(BoundlabError):  # trial by trial, the error is found with its place
                return self._all_at_once(state, losses)
        return self.answered(state, len(losses), losses)

    def mean_losses(self, state: State, trials: range, rows: Rows) -> tuple[Any, State]:
        with suppress(FloatingPointError), np.errstate(all="raise"):
            return self._in_floats(
                state, len(trials), float, self._loop(float).mean_losses, self.game.advice, rows
            )
        parts, game = [], self.game.trials(slice(trials.start, trials.stop))
        for block in game.blocks():
            rows(trials[block][-1])  # this checks all the rows up to it
            weights, state = self.sweep(state, losses := game.advice[block], state.t)
            parts.append(weights.mean(losses))
        return np.concatenate(parts), state

    def answered(
        self, state: _Moment, trials: int, answer: unchecked.Answer | Array
    ) -> tuple[Weights, _Moment]:
        """A `sweep` in which the losses of trial t are `answer(t, weights)`, or a row of it.

        A trial may be asked for twice, and then the second answer counts.
        """
        for floats in self._unchecked_floats:
            with suppress(FloatingPointError), np.errstate(all="raise"):
                return self._unchecked(state, trials, answer, floats)
        shown = []
        for row, t in enumerate(range(state.t, state.t + trials)):
            shown.append(state.weights)
            losses = answer(t, state.weights.plain) if callable(answer) else answer[row]
            state = self.update(state, losses, t)
        return Weights.stacked(shown), state

    @cached_property
    def _unchecked_floats(self) -> tuple[type, ...]:
        """The kinds of float in which a block is tried, in turn."""
        if self._exact or not unchecked.can_play(self.rule):
            return ()
        return (float, np.longdouble) if self.prior.size <= _MOST_LONG_DOUBLES else (float,)

    def _unchecked(
        self, before: _Moment, trials: int, answer: unchecked.Answer | Array, floats: type
    ) -> tuple[Weights, _Moment]:
        return self._in_floats(before, trials, floats, self._loop(floats).play, answer)

    def _in_floats(
        self,
        before: _Moment,
        trials: int,
        floats: type,
        play: Callable[..., tuple[T, Values]],
        *losses: Any,
    ) -> tuple[T, _Moment]:
        """`play` some trials, with the states taken out of their pairs and then put back."""
        span, pairs = range(before.t, before.t + trials), {x: before.states[x] for x in self.pairs}
        shift = max(np.max(scale) for _, scale in pairs.values()) if self._is_scale_free else 0
        plain = {
            name: scaled.unscaled((x, scale - shift), floats) for name, (x, scale) in pairs.items()
        }
        found, states = play(before.states | plain, span, *losses)
        states = {
            name: scaled.of(x, shift) if name in pairs else np.asarray(x, dtype=float)
            for name, x in states.items()
        }
        return found, _Moment(self, span.stop, states)

    @cached_property
    def _is_scale_free(self) -> bool:
        """Whether its one state is a product, and is the weight. Any multiple then plays alike."""
        products = [Name(name) for name, join in self.joins.items() if join is np.multiply]
        return products == [self.rule.weight.tree] and len(self.rule.state) == 1

    def _loop(self, floats: type) -> unchecked.Loop:
        if floats not in self._loops:
            rule = self.rule
            extras = {name: x for name, x in self.game.extras.items() if name not in rule.own}
            constants = self.constants | {SIZES: self.sizes}
            args: tuple[Any, ...] = rule, constants, extras, self.prior.astype(floats)
            guesses = self.accumulates and self.prior.size <= fixed_point.MOST_WEIGHTS
            loop = fixed_point.FixedPoint(self.joins, *args) if guesses else unchecked.Loop(*args)
            self._loops[floats] = loop
        return self._loops[floats]

    def _all_at_once(self, before: _Moment, losses: Array) -> tuple[Weights, _Moment]:
        """Where each state is a sum or a product of what the trials bring, whatever was played."""
        rule, trials = self.rule, slice(before.t, before.t + len(losses))
        t = np.arange(trials.start + 1.0, trials.stop + 1).reshape(-1, *[1] * (losses.ndim - 1))
        extras = {name: x[trials] for name, x in self.game.extras.items()}
        values = {**self.constants, **extras, self.input: losses, "t": t}
        along, after = dict[str, Any](), dict[str, Any]()
        for name, (_, update) in rule.state.items():
            paired, old = name in self.pairs, before.states[name]
            neutral = {name: (np.ones(()), np.zeros(())) if paired else np.zeros(())}
            step = self._evaluated(name, update, values | neutral, self._as_state(name))
            if paired:
                signs, logs = scaled.running_products(old, step, losses.shape)
                along[name], after[name] = (signs[:-1], logs[:-1]), (signs[-1], logs[-1])
            else:
                totals = running_totals(old, np.broadcast_to(step, losses.shape))
                along[name], after[name] = totals[:-1], totals[-1]
        weights = self._evaluated("weight", rule.weight, values | along, self._as_weights)
        if weights.plain.shape != losses.shape:  # they are the same on every trial
            weights = Weights(np.broadcast_to(weights.plain, losses.shape))
        return weights, _Moment(self, trials.stop, after)

    def _known(self, moment: _Moment, extras: Mapping[str, object]) -> Values:
        now = {name: self.game.extras[name][moment.t] for name in extras}
        t = moment.t + 1
        return {**self.constants, **moment.states, **now, "t": t if self._exact else np.float64(t)}

    @cached_property
    def _exact(self) -> bool:
        return in_balls(self.prior)

    def _as_state(self, name: str) -> Callable[[Formula, Values], Any]:
        return lambda formula, values: self.arithmetic.state(name, formula, values)

    def _as_weights(self, formula: Formula, values: Values) -> Weights:
        return self.arithmetic.weights(formula, values, self.prior)

    def _evaluated(
        self,
        key: str,
        formula: Formula,
        values: Values,
        evaluate: Callable[[Formula, Values], T],
        weights: Array | None = None,
    ) -> T:
        try:
            with np.errstate(all="ignore"):
                self._measure(formula, values, weights)
                return evaluate(formula, values)
        except Failure as failure:
            place = self._place(formula, values, failure.where)
            raise BoundlabError(
                f"In {self.name} the {key}, {formula}, {failure.problem} {place}."
            ) from None

    def _measure(self, formula: Formula, values: Values, weights: Array | None) -> None:
        """Add each mean, extreme or total over the experts to `values`, under its own text."""
        for name, operator in formula.sums.items():
            if name in values:
                continue
            head, body = _opened(operator)
            self._measure(body, values, weights)
            each, _ = np.broadcast_arrays(self.arithmetic.number(body, values), self.prior)
            if head == "avg":
                assert weights is not None
                values[name] = self.arithmetic.mean(weights, each)
            elif head == "sum_i":
                values[name] = total(each * self.sizes)
            else:
                values[name] = least(each) if head == "min_i" else greatest(each)

    def _place(self, formula: Formula, values: Values, where: Array) -> str:
        """The trial and the expert of the first failure, with the values that the formula read."""
        shape = np.broadcast_shapes(where.shape, self.prior.shape, np.shape(values.get("t", 0)))
        cell = tuple(np.argwhere(np.broadcast_to(where, shape))[0])
        with np.errstate(all="ignore"):
            plain = {
                name: scaled.unscaled(x) if isinstance(x := values[name], tuple) else x
                for name in sorted(formula.used)
            }
        read = ", ".join(
            f"{k} = {float(np.broadcast_to(x, shape)[cell]):g}" for k, x in plain.items()
        )
        trial = f"on trial {int(np.min(values['t']))}" if "t" in values else "at the start"
        return f"{trial}, for expert {cell[-1] + 1} of {shape[-1]}" + f", where {read}" * bool(read)


@lru_cache(maxsize=1024)
def _opened(operator: Formula) -> tuple[str, Formula]:
    assert isinstance(operator.tree, Call)
    return operator.tree.head, Formula(operator.tree.args[0])
