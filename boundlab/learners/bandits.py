"""Exp3 and its relatives, which draw an arm and see its loss alone.

Each is an algorithm for experts that is fed estimates: what it saw, over the probability of seeing
it. They keep totals or logarithms, so none overflows. Their theorems are in bounds/theorems.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from boundlab.advice import option
from boundlab.core.losses import LINEAR
from boundlab.core.sequence import Sequence
from boundlab.core.setting import UNIT, Feedback, Setting
from boundlab.core.trace import Trace
from boundlab.formulas.parameters import Parameters
from boundlab.formulas.symbols import EXPLORATION_LIMITS
from boundlab.learners.algorithm import (
    SHORTEST_STREAM,
    Algorithm,
    Conversation,
    Reply,
    State,
    Totals,
    zeros,
)
from boundlab.learners.builtin import BuiltIn, Recipe
from boundlab.learners.hedge import exponential
from boundlab.numerics.arrays import Array, balls, dot, is_one_vector, log, log_total
from boundlab.numerics.quick import quick_dot, quick_least, table_of
from boundlab.numerics.weights import Weights

_ANYTIME_RATE, _TSALLIS_RATE = "sqrt(ln(n)/(n*t))", "2/sqrt(t)"
# Code that is followed may draw an arm to which the algorithm gives no probability.
_LEAST_DIVISOR = 1e-100
# With this many arms, it is quicker to draw a group of them first.
_MANY_ARMS = 800
_NEWTON_STEPS, _NORMALISED = 50, 1e-13


@dataclass(frozen=True)
class SharedWeights(Algorithm):
    """After each exponential update, every weight gains a `share` of the old total."""

    rate: float
    log_share: Array

    def start(self, game: Sequence) -> State:
        return (zeros(game) - math.log(game.n),)

    def update(self, state: State, losses: Array, t: int) -> State:
        logs = np.logaddexp(state[0] - self.rate * losses, self.log_share)
        return (logs - log_total(logs),)

    def weights(self, state: State, t: Any, present: Array | None = None) -> Weights:
        return Weights(np.exp(state[0]))

    def converse(self, state: State, trials: range, reply: Reply, *, keeps: bool) -> Conversation:
        """Only the drawn arm has an estimate. With a share, no weight needs a logarithm."""
        if (share := math.exp(self.log_share)) < _LEAST_DIVISOR:
            return super().converse(state, trials, reply, keeps=keeps)
        table, n = table_of(state[0], len(trials) + 1, keeps=keeps), len(state[0])
        table[0] = weights = np.exp(state[0])
        for t, after in zip(trials, table[1:], strict=True):
            size, drawn = reply(t, weights, 1.0)
            gained = weights.item(arm := drawn.argmax()) * math.expm1(-self.rate * size)
            weights = np.add(weights, share, after)
            weights[arm] += gained
            weights *= 1 / (1 + n * share + gained)
        return Weights(table[:-1]) if keeps else None, (np.log(weights),)


@dataclass(frozen=True)
class TsallisWeights(Totals):
    """Weights 4/(eta * (total loss - x))^2, for the x at which they sum to 1."""

    eta: Array

    def start(self, game: Sequence) -> State:
        return (zeros(game),)

    def weights(self, state: State, t: Any, present: Array | None = None) -> Weights:
        """Their sum to the power -1/2 is concave and nearly linear in x, which suits Newton."""
        half_rate, dot_of = np.asarray(self.eta[t] / 2)[..., None], quick_dot(state[0])
        depths, level = (state[0] - quick_least(state[0])) * half_rate, 1.0
        for _ in range(_NEWTON_STEPS):
            roots = np.reciprocal(depths + level)
            weights, sums = roots * roots, dot_of(roots, roots)
            if not np.count_nonzero(sums > 1 + _NORMALISED):
                break
            level = level + sums * (sums**0.5 - 1) / dot_of(weights, roots)
        return Weights(weights / sums)


def _drawing(n: int) -> Callable[[Array, float], int]:
    """A function that gives the arm on which a uniform number in [0, 1) falls.

    Running totals are slow, so with many arms it first finds a group of about sqrt(n) of them.
    """

    def among_few(masses: Array, uniform: float) -> int:
        totals = np.add.accumulate(masses)
        return int(totals.searchsorted(uniform * totals.item(-1), "right"))

    def among_many(masses: Array, uniform: float) -> int:
        totals = np.add.accumulate(np.add.reduceat(masses, starts))
        group = int(totals.searchsorted(point := uniform * totals.item(-1), "right"))
        below, first = totals.item(group - 1) if group else 0.0, group * size
        within = min((point - below) / (totals.item(group) - below), math.nextafter(1, 0))
        return first + among_few(masses[first : first + size], within)

    starts = np.arange(0, n, size := math.isqrt(n))
    return among_few if n < _MANY_ARMS else among_many


@dataclass(frozen=True)
class _Estimating:
    """An `algorithm` that gives the share `exploration` of its probability to all arms evenly."""

    algorithm: Algorithm
    exploration: float
    bias: float
    on_gains: bool

    def probabilities(self, state: State, t: Any) -> Array:
        return self._explored(self.algorithm.weights(state, t).plain)

    def _explored(self, weights: Array) -> Array:
        if not self.exploration:
            return weights
        return np.asarray((1 - self.exploration) * weights + self.exploration / weights.shape[-1])

    def estimates(self, losses: Array, arms: Array, probabilities: Array) -> Array:
        """A gain counts as a negative loss."""
        drawn = np.arange(losses.shape[-1]) == arms[..., None]
        divisors = probabilities + max(self.bias, _LEAST_DIVISOR)
        return np.asarray(drawn * (losses - self.on_gains) / divisors)

    def play(self, game: Sequence, uniforms: Array) -> tuple[Array, Array, Array]:
        """The arms, the probabilities on each trial, and those after the last."""
        if game.size == 1 and uniforms.size and is_one_vector(game.advice[0, 0]):
            arms, each, final = self._play_one(game.member(0), uniforms.ravel().tolist())
            return arms[:, None], each[:, None], final[None]
        state, probabilities = self.algorithm.start(game), np.empty(game.advice.shape)
        arms = game.outcomes.astype(int) - 1
        own = arms < 0
        for t, (losses, draws) in enumerate(zip(game.advice, own.any(axis=1), strict=True)):
            probabilities[t] = now = self.probabilities(state, t)
            if draws:
                totals = now.cumsum(axis=-1)
                drawn = (totals <= uniforms[t] * totals[:, -1:]).sum(axis=-1)
                np.copyto(arms[t], drawn, where=own[t])
            state = self.algorithm.advance(state, self.estimates(losses, arms[t], now), t)
        return arms, probabilities, self.probabilities(state, game.T)

    def _play_one(self, game: Sequence, uniforms: list[float]) -> tuple[Array, Array, Array]:
        """The same for one game, whose draws and estimates are quicker in Python's floats."""
        state, probabilities = self.algorithm.start(game), np.empty(game.advice.shape)
        forced, arms = (game.outcomes.astype(int) - 1).tolist(), [0] * game.T
        drawn, loss_of, bias = np.zeros(game.n), game.advice.item, max(self.bias, _LEAST_DIVISOR)
        even, rest, draw = self.exploration / game.n, 1 - self.exploration, _drawing(game.n)

        def estimate(t: int, masses: Array, total: float) -> tuple[float, Array]:
            now = np.multiply(masses, rest / total, probabilities[t])
            if even:
                now += even
            if (arm := forced[t]) < 0:
                arm = draw(now, uniforms[t])
            drawn[arms[t - 1]], drawn[arm], arms[t] = 0, 1, arm
            return (loss_of(t, arm) - self.on_gains) / (now.item(arm) + bias), drawn

        for block in game.blocks(shortest=SHORTEST_STREAM):
            _, state = self.algorithm.converse(state, range(game.T)[block], estimate, keeps=False)
        return np.array(arms), probabilities, self.probabilities(state, game.T)

    def follow(self, game: Sequence, shown: Array | None) -> Array:
        if shown is None:
            return self.play(game, np.zeros(0))[1]
        estimates = self.estimates(game.advice, game.outcomes - 1, shown)
        states, _ = self.algorithm.sweep(self.algorithm.start(game), estimates, 0)
        return self.probabilities(states, np.c_[: game.T])


@dataclass(frozen=True)
class Bandit(BuiltIn):
    """It estimates losses, or gains if `on_gains`, and adds `bias` to each divisor.

    `exploration` and `bias` are formulas. `variants` are other recipes that go by its name.
    """

    scored_by: tuple[str, ...] = (LINEAR.name,)
    predictions: tuple[str, ...] = ("draw",)
    feedback: Feedback = "bandit"
    exploration: str = "0"
    bias: str = "0"
    on_gains: bool = False
    unbiased: bool = False
    variants: tuple[Recipe, ...] = ()

    sleeps = smooth = False

    @property
    def takes_prior(self) -> bool:
        return False

    def default_of(self, name: str, setting: Setting) -> None:
        """The rate at which a loss is mixable means nothing to it."""

    def obstacle(self, setting: Setting) -> str | None:
        if setting.range == UNIT or (setting.is_unit and not setting.gains):
            return None
        return f"needs losses or gains from 0 to 1. Scale them, and leave out {option('range')}"

    def sweeps(self, setting: Setting, parameters: Parameters, game: Sequence) -> bool:
        return False

    def _estimating(
        self, recipe: Recipe, setting: Setting, parameters: Parameters, game: Sequence
    ) -> _Estimating:
        exploration, bias = map(parameters.rounded, (self.exploration, self.bias))
        return _Estimating(recipe(game, setting, parameters), exploration, bias, self.on_gains)

    def play(
        self, setting: Setting, parameters: Parameters, batch: Sequence, rng: Any = None
    ) -> Trace:
        """Each game of the batch has draws of its own, and is charged the mean under each."""
        learner = self._estimating(self.recipe, setting, parameters, batch)
        arms, weights, final = learner.play(batch, rng.random((batch.T, batch.size, 1)))
        losses, game = dot(weights, batch.advice), batch.scored_by(LINEAR)
        return Trace(game, arms * 1.0, losses, final, drawn=True, weights=weights)

    def run(
        self,
        setting: Setting,
        parameters: Parameters,
        game: Sequence,
        rng: Any = None,
        watch: Iterable[int] | None = None,
    ) -> Trace:
        batch = self.play(setting, parameters, game.as_batch(), rng)
        assert batch.weights is not None and batch.final_weights is not None
        watched = None if watch is None else log(batch.weights[:, 0, [*watch]])
        return replace(
            batch.member(0, game.T), final_weights=batch.final_weights[0], log_weights=watched
        )

    def run_streamed(self, setting: Setting, parameters: Parameters, game: Sequence) -> None:
        """It has no stream: it sees one loss a trial, and its trace keeps every probability."""

    def follow(
        self, setting: Setting, parameters: Parameters, batch: Sequence, shown: Array | None
    ) -> list[Array]:
        return [
            self._estimating(recipe, setting, parameters, batch).follow(batch, shown)
            for recipe in (self.recipe, *self.variants)
        ]

    def weights(self, setting: Setting, parameters: Parameters, trace: Trace) -> Array:
        """They depend on the draws, so they are those of the trace."""
        assert trace.weights is not None
        return trace.weights

    def replay(self, setting: Setting, parameters: Parameters, trace: Trace) -> Trace:
        """A bet confirms its witnesses, and needs only the game in balls."""
        return trace

    def losses(self, setting: Setting, trace: Trace, side: int, *, in_balls: bool = False) -> Array:
        return balls(trace.losses) if in_balls else trace.losses


def _shared(game: Sequence, setting: Setting, p: Parameters) -> Algorithm:
    return SharedWeights(p.rounded("gamma/n"), log(p.rounded("e*alpha/n")))


def _tsallis(game: Sequence, setting: Setting, p: Parameters) -> Algorithm:
    return TsallisWeights(p.by_trial(_TSALLIS_RATE))


LEARNERS = (
    Bandit(
        "exp3",
        "draws an arm in proportion to exp(-eta * estimated total loss)",
        exponential("eta"),
        {"eta": None},
        rate="eta",
        descent="exponential",
        unbiased=True,
    ),
    Bandit(
        "anytime-exp3",
        "is Exp3 at a rate that falls with the trial",
        exponential(_ANYTIME_RATE),
        rate=_ANYTIME_RATE,
        unbiased=True,
        variants=(exponential("sqrt(ln(n)/(n*max(t - 1, 1)))"),),
    ),
    Bandit(
        "exp3-gains",
        "is Exp3 on estimated gains, and explores with probability gamma",
        exponential("gamma/n"),
        {"gamma": None},
        rate="gamma/n",
        limits=EXPLORATION_LIMITS,
        exploration="gamma",
        on_gains=True,
    ),
    Bandit(
        "exp3-s",
        "is exp3-gains, and adds e * alpha/n of the total to each weight",
        _shared,
        {"gamma": None, "alpha": None},
        rate="gamma/n",
        limits=EXPLORATION_LIMITS,
        exploration="gamma",
        on_gains=True,
    ),
    Bandit(
        "exp3-ix",
        "is Exp3 with eta/2 added to the probability that it divides by",
        exponential("eta"),
        {"eta": None},
        rate="eta",
        descent="exponential",
        bias="eta/2",
    ),
    Bandit(
        "tsallis-inf",
        "follows the leader on estimated losses, regularised by Tsallis entropy",
        _tsallis,
        rate=_TSALLIS_RATE,
    ),
)
