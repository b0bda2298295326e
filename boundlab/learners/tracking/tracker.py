"""The rule that all trackers follow: a Loss Update, and then a mixing step.

Weights are held as probabilities, which is several times faster, while they stay far from zero, and
as logarithms otherwise. A `Scale` lets the same code do both.
"""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from boundlab.core.sequence import Sequence, Shares
from boundlab.core.setting import Setting
from boundlab.formulas.parameters import Parameters
from boundlab.learners.algorithm import (
    VERY_WIDE,
    WIDE,
    Algorithm,
    Conversation,
    Factors,
    Reply,
    State,
    zeros,
)
from boundlab.learners.builtin import BuiltIn, Recipe
from boundlab.learners.hedge import exponential
from boundlab.learners.tracking.bayes import BayesPlayer
from boundlab.learners.tracking.charging import can_charge, charged_sweep
from boundlab.learners.tracking.loops import FactorsFor
from boundlab.numerics.arrays import (
    ONE_THREAD,
    Array,
    exp,
    in_balls,
    infinite,
    least,
    log,
    log_total,
    lowest,
    stack,
)
from boundlab.numerics.quick import quick_dot, quick_sum, quick_total
from boundlab.numerics.weights import Weights

# Weights above this are safe as probabilities: the product of two is still far from underflow.
SAFE_FLOOR = 1e-140

# While eta * loss stays below this, exp(-eta * loss) is used without subtracting the least loss.
_MILD = 20.0


@dataclass(frozen=True)
class Scale:
    """Arithmetic on numbers that are held as they are (PLAIN) or as logarithms (LOGS).

    Both preserve order, so comparisons and maxima work directly on the held form.
    """

    plus: Callable[[Any, Any], Array]
    times: Callable[[Any, Any], Array]
    over: Callable[[Any, Any], Array]
    of: Callable[[Any], Array]  # x in the held form
    of_exp: Callable[[Any], Array]  # exp(x) in the held form
    value: Callable[[Any], Array]  # the inverse of `of`
    weights: Callable[[Array], Weights]
    total: Callable[[Array], Array]  # over the experts, in a shape that broadcasts against them
    running_totals: Callable[[Array], Array]
    zero: float

    def totals_where(self, chosen: Array, one: Array, other: Array) -> tuple[Any, Any]:
        """The totals of two vectors over the `chosen` experts."""
        if self.zero != 0 or in_balls(one):
            first, second = (self.total(np.where(chosen, x, self.zero)) for x in (one, other))
            return first, second
        ones, product = chosen.astype(float), quick_dot(one)  # it is faster than a choice
        return product(one, ones), product(other, ones)

    def normalised(self, held: Array) -> Array:
        return self.over(held, self.total(held))


def _itself(value: Any) -> Any:
    return value


# On scalars, Python's operators are many times quicker than NumPy's functions.
PLAIN = Scale(
    plus=operator.add,
    times=operator.mul,
    over=operator.truediv,
    of=_itself,
    of_exp=exp,
    value=_itself,
    weights=Weights,
    total=quick_total,
    running_totals=np.cumsum,
    zero=0.0,
)
LOGS = Scale(
    plus=np.logaddexp,
    times=operator.add,
    over=operator.sub,
    of=log,
    of_exp=_itself,
    value=exp,
    weights=Weights.from_logs,
    total=log_total,
    running_totals=np.logaddexp.accumulate,
    zero=-np.inf,
)


@dataclass(frozen=True)
class Share(ABC):
    """The mixing step that follows each Loss Update, with weights and coefficients in `scale`.

    What it remembers of the past is passed in and returned as `memory`, and not kept on it.
    """

    scale: Scale

    def tracker(self, n: int, eta: Array) -> "Tracker":
        """The rule that takes this step after each Loss Update."""
        return Tracker(eta, self.scale, self)

    @property
    def normalises(self) -> bool:
        """Whether its weights sum to 1. They need not, since the next Loss Update sees to that."""
        return True

    @property
    def is_homogeneous(self) -> bool:
        """Whether it has no memory, and its weights scale with the posterior."""
        return False

    @property
    def has_shortcut(self) -> bool:
        return False

    def start(self, prior: Array) -> Any:
        """The memory before the first trial."""
        return None

    def copy(self, memory: Any) -> Any:
        """A memory that `mix` may overwrite. Only a step that does so need make a copy."""
        return memory

    @abstractmethod
    def mix(self, posterior: Array, memory: Any, losses: Array, t: int) -> tuple[Array, Any]:
        """The next weights and the next memory."""

    def mix_in_balls(
        self, masses: Array, total: Array, memory: Any, losses: Array, t: int
    ) -> tuple[Array, Any]:
        """`mix`, up to a factor, for the posterior `masses / total`.

        Dividing balls by their total doubles their width, so it is put off where it can be.
        """
        return self.mix(masses if self.is_homogeneous else masses / total, memory, losses, t)

    def shortcut(
        self, state: State, trials: range, factors_for: FactorsFor, *, keeps: bool = True
    ) -> tuple[Array, State] | None:
        """A block's weights and the state after it, if this step has a faster way to them.

        Unless it `keeps` them, each trial's weights may be overwritten by the next.
        """
        return None

    def matrices(self, first: int, trials: int) -> Array | None:
        """A matrix for each trial that makes this step, if the `shortcut` applies."""
        return None


@dataclass(frozen=True)
class Tracker(Algorithm):
    """A rule that makes the Loss Update and then the mixing step `share`.

    The state is the weights, held in `scale`, and that step's memory.
    """

    eta: Array
    scale: Scale
    share: Share

    @property
    def sweeps_quickly(self) -> bool:
        return self.share.has_shortcut

    @property
    def converses_from(self) -> float:
        return WIDE if self.share.has_shortcut else VERY_WIDE

    def start(self, game: Sequence) -> State:
        prior = self.scale.of(zeros(game) + game.prior)
        return prior, self.share.start(prior)

    def weights(self, state: State, t: Any, present: Array | None = None) -> Weights:
        scaled = (self.share.normalises and not in_balls(state[0])) or self.scale is LOGS
        weights = self.scale.weights(state[0]) if scaled else Weights.from_masses(state[0])
        return weights if present is None else weights.among(present)

    def update(self, state: State, losses: Array, t: int) -> State:
        return self.advance((state[0], self.share.copy(state[1])), losses, t)

    def advance(self, state: State, losses: Array, t: int) -> State:
        return self._step(state, self._factors(losses, self.eta[t]), losses, t)

    def sweep(self, state: State, losses: Array, first: int) -> tuple[State, State]:
        eta = self.eta[first : first + len(losses)].reshape(-1, *[1] * (losses.ndim - 1))
        factors = self._factors(losses, eta)
        trials = range(first, first + len(losses))
        if quick := self.share.shortcut(
            state, trials, lambda _, row: factors.reshape(-1, *row.shape)
        ):
            return (quick[0],), quick[1]
        history = []
        for t, step in enumerate(zip(factors, losses, strict=True), first):
            history.append(state[0])
            state = self._step(state, *step, t)
        return (stack(history) if len(history) > 1 else history[0][None],), state

    def converse(self, state: State, trials: range, reply: Reply, *, keeps: bool) -> Conversation:
        def factors_for(rows: list[Array], room: Array) -> Iterator[Array]:
            # Rates are in bits, since exp2 is quicker than exp.
            rates = (self.eta[trials.start : trials.stop] / math.log(2)).tolist()
            scalar = np.zeros(())  # NumPy is quickest with an array
            for t, rate, weights in zip(trials, rates, rows, strict=True):
                size, direction = reply(t, weights, 1.0 if normalises else add_up(weights))
                scalar[()] = -rate * size
                yield np.exp2(np.multiply(direction, scalar, room), room)

        normalises, add_up = self.share.normalises, quick_sum(state[0])
        with suppress(FloatingPointError), np.errstate(all="raise"):
            if quick := self.share.shortcut(state, trials, factors_for, keeps=keeps):
                return self.weights(quick, trials) if keeps else None, quick[1]
        return super().converse(state, trials, reply, keeps=keeps)

    def reweigh(self, state: State, trials: range, factors: Factors) -> State:
        quick = self.share.shortcut(
            state, trials, lambda rows, _: map(factors, trials, rows), keeps=False
        )
        return quick[1] if quick else super().reweigh(state, trials, factors)

    def charged_sweep(
        self, state: State, block: Sequence, first: int, setting: Setting
    ) -> tuple[State, State, Array] | None:
        eta = self.eta[first : first + block.T]
        if (
            block.advice.ndim > 2
            or block.columns > ONE_THREAD
            or not can_charge(setting)
            or not 0 < eta.min() <= eta.max() < _MILD
        ):
            return None
        matrices, draws = (
            self.share.matrices(first, block.T),
            setting.prediction == "draw",
        )
        return None if matrices is None else charged_sweep(matrices, eta, state, block, draws)

    def _factors(self, losses: Array, eta: Any) -> Array:
        """exp(-eta * loss), up to a common factor. If all are infinite, nothing is learnt."""
        if in_balls(losses):
            excess = np.where(infinite(losses).all(axis=-1, keepdims=True), 0, losses)
        elif lowest(exponents := -eta * losses) > -_MILD and exponents.max() < _MILD:
            return self.scale.of_exp(exponents)
        elif infinite(best := least(losses)).any():
            excess = np.where(infinite(best), 0, losses - np.where(infinite(best), 0, best))
        else:
            excess = losses - best
        return self.scale.of_exp(-eta * excess)

    def _step(self, state: State, factors: Array, losses: Array, t: int) -> State:
        weights, memory = state
        scale = self.scale
        posterior = scale.times(weights, factors)
        total = scale.total(posterior)
        # A weight can be exactly 0 only in logarithms or in balls.
        if (scale.zero != 0 or total.dtype.hasobject) and (all_lost := total == scale.zero).any():
            posterior = np.where(all_lost, weights, posterior)
            total = scale.total(posterior)
        if posterior.dtype.hasobject:
            return self.share.mix_in_balls(posterior, total, memory, losses, t)
        return self.share.mix(scale.over(posterior, total), memory, losses, t)


@dataclass(frozen=True)
class Guarded(Algorithm):
    """A tracker that starts in probabilities, and moves to logarithms if a weight nears underflow.

    It is for mixing steps that guarantee no safe minimum weight. The state is the tracker in use,
    and that tracker's state.
    """

    plain: Tracker
    build_in_logs: Callable[[], Tracker]

    @property
    def depth(self) -> int:
        return self.plain.depth

    def start(self, game: Sequence) -> State:
        return self.plain, self.plain.start(game)

    def weights(self, state: State, t: Any, present: Array | None = None) -> Weights:
        tracker: Tracker = state[0]
        return tracker.weights(state[1], t, present)

    def update(self, state: State, losses: Array, t: int) -> State:
        tracker, (weights, memory) = state
        return self.advance((tracker, (weights, tracker.share.copy(memory))), losses, t)

    def advance(self, state: State, losses: Array, t: int) -> State:
        return self.sweep(state, losses[None], t)[1]

    def sweep(self, state: State, losses: Array, first: int) -> tuple[State, State]:
        tracker, inner = state
        if tracker is self.plain:
            spread = losses.max() - min(lowest(losses), 0)
            if spread * tracker.eta[first : first + len(losses)].max() < -math.log(SAFE_FLOOR):
                with np.errstate(all="ignore"):
                    before, after = tracker.sweep(inner, losses, first)
                if before[0].min() > SAFE_FLOOR and after[0].min() > SAFE_FLOOR:
                    return (tracker, before), (tracker, after)
            tracker, inner = (
                self.build_in_logs(),
                (log(inner[0]), None if inner[1] is None else log(inner[1])),
            )
        before, after = tracker.sweep(inner, losses, first)
        return (tracker, before), (tracker, after)


# Makes the mixing step for one game.
Sharing = Callable[[Scale, Setting, Parameters], Share]
# Gives a float f such that no weight ever falls below f/n.
Floor = Callable[[Parameters], float]


class _TrackingLearner(BuiltIn):
    player_type = BayesPlayer


# What the trackers have in common as learners.
tracking_learner = partial(_TrackingLearner, rate="eta", schedules=("eta", "alpha"), crowds=True)


def tracker(sharing: Sharing, floor: Floor | None = None, alpha: str = "alpha") -> Recipe:
    """The recipe for a tracker with this mixing step, whose share rate is the formula `alpha`.

    With nothing to share it is Static Expert. Weights are held as probabilities where the `floor`
    keeps them safe, and in balls, which do not underflow.
    """

    def recipe(game: Sequence, setting: Setting, p: Parameters) -> Algorithm:
        def held_in(scale: Scale) -> Tracker:
            return sharing(scale, setting, p).tracker(game.n, p.by_trial("eta"))

        if game.n == 1 or ("t" not in p.formula(alpha).symbols and p.exact(alpha) == 0):
            return exponential("eta", rebuilds=False)(game, setting, p)
        if p.in_balls or (floor and is_safe(floor, p, game.shares)):
            return held_in(PLAIN)
        return Guarded(held_in(PLAIN), lambda: held_in(LOGS))

    return recipe


def is_safe(floor: Floor, p: Parameters, shares: Shares) -> bool:
    """Whether no weight can near underflow. A prior's `shares` may start some far below 1/n."""
    start = min(1 / p.n, min(shares) / sum(shares)) if shares else 1 / p.n
    return floor(p) * start > SAFE_FLOOR


def smallest_of(p: Parameters, text: str) -> float:
    """The least value of a formula over the trials."""
    return float(p.by_trial(text)[:-1].min())


def held(scale: Scale, p: Parameters, *texts: str) -> list[Array]:
    """Each formula's value on each trial, in `scale`.

    A logarithm is taken inside the formula, before the value can underflow as a float.
    """
    return [p.by_trial(text if scale == PLAIN else f"ln({text})") for text in texts]
