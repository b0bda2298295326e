"""Hedge and its relatives: draw an expert with probability in proportion to exp(-rate * its loss).

They differ in the rate. It is fixed in Hedge and Randomized Weighted Majority, falls with the trial
in Anytime Hedge, and suits the game in AdaHedge. Their theorems are in bounds/theorems.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from boundlab.core.losses import BOUNDED_LOSSES
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.formulas.parameters import Parameters
from boundlab.learners.algorithm import (
    BETWEEN_LOOKS,
    NEGLIGIBLE,
    VERY_WIDE,
    WIDE,
    Algorithm,
    Conversation,
    Factors,
    Reply,
    Rows,
    State,
    Totals,
    zeros,
)
from boundlab.learners.builtin import BuiltIn, Recipe
from boundlab.numerics.arrays import (
    Array,
    Undecided,
    centred,
    for_speed,
    in_balls,
    infinite,
    is_one_vector,
    least,
    like,
    log,
    maximum,
    running_totals,
    stack,
)
from boundlab.numerics.quick import quick_dot, quick_exp, quick_sum, table_of
from boundlab.numerics.weights import Weights

_ANYTIME_RATE = "2*sqrt(ln(n)/t)"
# Totals are centred afresh once the masses sum to more than this, or to less than its inverse.
_FAR = 1e20


@dataclass(frozen=True)
class ExponentialWeights(Totals):
    """Weights in proportion to prior * exp(-eta * total loss). A `log_prior` of None is uniform.

    If the rate varies, `rebuilds` applies the current rate to the whole total, as Hedge must;
    otherwise each loss keeps the rate of its own trial. Infinite losses are counted separately, and
    only the experts with the fewest have weight, which is the limit of ever larger finite losses.
    """

    eta: Array
    log_prior: Array | None
    rebuilds: bool = True
    bounded: bool = True

    def start(self, game: Sequence) -> State:
        totals = zeros(game)
        return (totals,) if self.bounded else (totals, np.zeros_like(totals, dtype=float))

    def increments(self, losses: Array, t: Any) -> tuple[Array, ...]:
        infinities = () if self.bounded else (infinite(losses),)
        if infinities and infinities[0].any():
            losses = np.where(infinities[0], 0, losses)
        return losses if self.rebuilds else np.asarray(self.eta[t])[..., None] * losses, *infinities

    def weights(self, state: State, t: Any, present: Array | None = None) -> Weights:
        rate = np.asarray(self.eta[t])[..., None]
        logs = centred(state[0]) * -rate if self.rebuilds else -state[0]
        if not self.bounded and state[1].any():
            infinities = state[1] if present is None else np.where(present, state[1], np.inf)
            present = infinities == least(infinities)
        if self.rebuilds and self.log_prior is None and present is None:
            return Weights.from_centred_logs(logs)
        logs = logs if self.log_prior is None else logs + self.log_prior
        return Weights.from_logs(logs if present is None else np.where(present, logs, -np.inf))

    @property
    def converses_from(self) -> float:
        return VERY_WIDE if self.rebuilds and self.log_prior is not None else WIDE

    def converse(self, state: State, trials: range, reply: Reply, *, keeps: bool) -> Conversation:
        """The log-weights are what is `held`, times the trial's rate if it `rebuilds`.

        They are centred only when the masses have drifted far from 1. If that happens twice in a
        row it is done beforehand, which spares an exponential.
        """
        if self.rebuilds and self.log_prior is not None:
            return super().converse(state, trials, reply, keeps=keeps)
        rates, rebuilds = self.eta[trials.start : trials.stop], self.rebuilds
        start = 0.0 if self.log_prior is None else self.log_prior
        held, masses = (table_of(state[0], len(trials) + x, keeps=keeps) for x in (1, 0))
        held[0], scales = start - state[0], rates if rebuilds else np.ones(len(rates))
        # NumPy is quickest with an array for a scalar, and with room for its result.
        factor, before, sums = np.zeros(()), held[0], []
        step, add_up = np.empty_like(before) if keeps else masses[0], quick_sum(before)
        exp: Callable[[Array, Array], Array] = np.exp
        is_wide, drifted, drifts_fast = len(before) >= WIDE, None, False
        with np.errstate(over="ignore", invalid="ignore"):
            for t, rate, row, after in zip(trials, rates.tolist(), masses, held[1:], strict=True):
                if drifts_fast:
                    before -= before.max()
                factor[()] = rate
                logs = np.multiply(before, factor, row) if rebuilds else before
                if is_wide and not t % BETWEEN_LOOKS:
                    exp = quick_exp(logs)
                if not 1 / _FAR < (total := float(add_up(exp(logs, row)))) < _FAR:
                    before -= before.max()
                    total = float(add_up(exp(before * rate if rebuilds else before, row)))
                    drifts_fast, drifted = is_wide and drifted == t - 1, t
                sums.append(total)
                size, direction = reply(t, row, total)
                if (size := size if rebuilds else rate * size) != 1:
                    factor[()] = size
                    direction = np.multiply(direction, factor, step)
                before = np.subtract(before, direction, after)
            state = np.where(start > -np.inf, start - before, 0), *state[1:]
        column = np.array(sums)[:, None]
        weights = Weights(masses, lambda: held[:-1] * scales[:, None] - log(column), column)
        return weights if keeps else None, state

    def reweigh(self, state: State, trials: range, factors: Factors) -> State:
        """Masses are multiplied for a few trials, or fewer if they underflow, and then made afresh.

        So a weight is lost only to a factor of 0, which makes that expert's total infinite.
        """
        if self.rebuilds and np.ptp(self.eta):
            return super().reweigh(state, trials, factors)
        rate, length = self.eta[0] if self.rebuilds else 1.0, BETWEEN_LOOKS
        while trials:
            with np.errstate(under="ignore"):
                start = np.maximum(self.weights(state, trials.start).plain, NEGLIGIBLE)
            masses = start.copy()
            try:
                for t in trials[:length]:
                    masses *= factors(t, masses)
            except FloatingPointError:
                if not (length := length // 2):
                    raise
            else:
                state = state[0] - log(masses / start) / rate, *state[1:]
                trials = trials[length:]
        return state


def exponential(rate: str, *, rebuilds: bool = True) -> Recipe:
    """The recipe for exponential weights at a `rate` that is a formula."""

    def recipe(game: Sequence, setting: Setting, p: Parameters) -> Algorithm:
        log_prior = log(game.prior) if game.masses else None
        return ExponentialWeights(p.by_trial(rate), log_prior, rebuilds, setting.function.bounded)

    return recipe


@dataclass(frozen=True)
class AdaHedge(Algorithm):
    """Hedge at the rate ln(n)/gap, where gap is the cumulative mixability gap.

    The state is the experts' total losses less the least of them, and the gap. A sweep needs the
    weights anyway, so its stacked states have them as a third part.
    """

    log_n: Any
    prior: Array

    @classmethod
    def of(cls, game: Sequence) -> "AdaHedge":
        """With one expert the gap stays 0, and any rate will do."""
        return cls(log(like(game.advice, max(game.n, 2)))[()], game.prior)

    @classmethod
    def gaps(cls, game: Sequence, losses: Array) -> Array:
        """The gap after each trial."""
        rule = cls.of(game)
        before, last = rule.sweep(rule.start(game), for_speed(losses), 0)
        return np.concatenate([before[1][1:], last[1][None]])[..., 0]

    def start(self, game: Sequence) -> State:
        return zeros(game), zeros(game)[..., :1]

    def _inverse_rate(self, gap: Any) -> Any:
        """While the gap is 0 all totals are equal, so any rate gives the same weights."""
        if not in_balls(gap):
            return gap / self.log_n + 5e-324
        if not np.all((gap == 0) | (gap > 0)):
            raise Undecided
        return np.where(gap == 0, gap + 1, gap) / self.log_n

    def weights(self, state: State, t: Any, present: Array | None = None) -> Weights:
        if len(state) > 2:
            swept: Weights = state[2]
            return replace(swept, logs=lambda: self.weights(state[:2], t).in_logs())
        totals = state[0] if present is None else centred(np.where(present, state[0], np.inf))
        with np.errstate(over="ignore"):
            return Weights.from_logs(log(self.prior) - totals / self._inverse_rate(state[1]))

    def update(self, state: State, losses: Array, t: int) -> State:
        return self.sweep(state, losses[None], t)[1]

    def sweep(self, state: State, losses: Array, first: int) -> tuple[State, State]:
        """Only the gap needs a loop. With the least total kept at 0, no sum underflows."""
        totals = _above_least(running_totals(state[0], _above_least(losses)))
        # One game's gap is held as a scalar, which is far quicker.
        is_one_game = is_one_vector(state[0])
        mean = quick_dot(state[0])
        gaps, shown, prior = [state[1][0] if is_one_game else state[1]], [], self.prior
        with np.errstate(over="ignore"):
            for t, rise in enumerate(totals[1:] - totals[:-1]):
                gap = gaps[-1]
                pair = np.exp(totals[t : t + 2] / -self._inverse_rate(gap))
                shown.append(masses := pair[0] * prior)
                before, after = mean(pair, prior)
                mix = np.log(before / after) * gap / self.log_n
                excess = mean(masses, rise) / before - mix
                gaps.append(gap + (max(excess, 0) if is_one_game else maximum(excess, 0.0)))
        along = np.array(gaps).reshape(len(gaps), *state[1].shape)
        weights = Weights.from_masses(stack(shown))
        return (totals[:-1], along[:-1], weights), (totals[-1], along[-1])

    @property
    def streams_from(self) -> float:
        return WIDE / 2 if (self.prior == self.prior[0]).all() else math.inf

    def mean_losses(self, state: State, trials: range, rows: Rows) -> tuple[Any, State]:
        """As `sweep`, but from the leader's loss, so that the totals seldom need centring."""
        totals, gap, means = state[0].copy(), state[1][0], []
        masses, rise, leader = np.empty_like(totals), np.empty_like(totals), totals.argmin()
        add_up, dot = quick_sum(totals), quick_dot(totals)

        def total_mass(inverse: float) -> Any:
            if inverse > 1 / _FAR:  # a product is quicker, where the rate fits a float
                return add_up(np.exp(np.multiply(totals, -1 / inverse, masses), masses))
            return add_up(np.exp(np.divide(totals, -inverse, masses), masses))

        with np.errstate(over="ignore"):
            for losses in map(rows, trials):
                before = total_mass(inverse := self._inverse_rate(gap))
                excess = dot(masses, np.subtract(losses, losses[leader], rise)) / before
                means.append(losses[leader] + excess)
                totals += rise
                if low := totals[leader := totals.argmin()]:
                    totals -= low
                gap += max(excess - low - math.log(before / total_mass(inverse)) * inverse, 0)
        return means, (totals, np.array([gap]))


def _above_least(values: Array) -> Array:
    """Each value less the least. A lone expert gets exactly 0, which a ball less itself is not."""
    return values * 0 if values.shape[-1] == 1 else values - least(values)


_draws = partial(
    BuiltIn,
    scored_by=("absolute", *(name for name in BOUNDED_LOSSES if name != "absolute")),
    predictions=("draw",),
    crowds=True,
)

LEARNERS = (
    _draws(
        "randomized-weighted-majority",
        "draws an expert by weight, and multiplies each weight by beta^loss",
        exponential("ln(1/beta)", rebuilds=False),
        {"beta": "1/2"},
        rate="ln(1/beta)",
        schedules=("beta",),
        code_scored_by="zero-one",  # as it is first taught, it only counts mistakes
    ),
    _draws(
        "hedge",
        "draws an expert in proportion to exp(-eta * total loss)",
        exponential("eta"),
        {"eta": None},
        rate="eta",
        schedules=("eta",),
        descent="exponential",
    ),
    _draws(
        "anytime-hedge",
        "is Hedge at a rate that falls with the trial",
        exponential(_ANYTIME_RATE),
        rate=_ANYTIME_RATE,
    ),
    _draws(
        "adahedge",
        "is Hedge at a rate that suits the game",
        lambda game, setting, p: AdaHedge.of(game),
        tracks={"gap": AdaHedge.gaps},
    ),
)
