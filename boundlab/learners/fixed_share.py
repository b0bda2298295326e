"""Static Expert and the share algorithms, which track a best expert that shifts.

Each multiplies the weights by exp(-eta * loss), and then shares a fraction alpha of them out again,
so that no expert falls too far behind to recover. Their theorems are in bounds/theorems.
"""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from boundlab.advice import option
from boundlab.core.losses import BOUNDED_LOSSES
from boundlab.core.sequence import Sequence, Shares
from boundlab.core.setting import UPDATES, Setting
from boundlab.errors import BoundlabError
from boundlab.formulas.parameters import Parameters
from boundlab.learners.algorithm import State
from boundlab.learners.builtin import Recipe
from boundlab.learners.hedge import exponential
from boundlab.learners.tracking.loops import FactorsFor, towards_start
from boundlab.learners.tracking.mixing import LinearMixing
from boundlab.learners.tracking.tracker import (
    PLAIN,
    Scale,
    Share,
    Tracker,
    held,
    smallest_of,
    tracker,
    tracking_learner,
)
from boundlab.numerics.arrays import ONE_THREAD, Array, expm1, for_speed, in_balls, like
from boundlab.numerics.quick import table_of
from boundlab.numerics.weights import Weights


@dataclass(frozen=True)
class ToStartVector(LinearMixing):
    """Fixed Share to Start Vector: (1 - alpha) * posterior + alpha * start vector."""

    stay: Array
    alpha: Array

    def recall(self, posterior: Array, memory: Any, t: int) -> tuple[Any, Array, Any]:
        return self.stay[t], self.scale.times(memory, self.alpha[t]), memory

    def matrix(self, trials: slice) -> tuple[tuple[Any, Any], tuple[Any, Any]]:
        return (self.stay[trials], self.alpha[trials]), (0, 1)

    def shortcut(
        self, state: State, trials: range, factors_for: FactorsFor, *, keeps: bool = True
    ) -> tuple[Array, State] | None:
        weights, span = state[0], slice(trials.start, trials.stop)
        by_matrix = self.update == "mix" and weights.shape[-1] <= ONE_THREAD
        if by_matrix or self.update == "projection" or self.scale is not PLAIN or in_balls(weights):
            return super().shortcut(state, trials, factors_for, keeps=keeps)
        join = np.add if self.update == "mix" else np.fmax
        shares = zip(self.stay[span], self.alpha[span], strict=True)
        table = table_of(weights, len(trials) + 1, keeps=keeps)
        return towards_start(state, join, shares, factors_for, table)


def to_start_vector(alpha: str) -> Recipe:
    """The recipe for Fixed Share at a share rate that is a formula."""

    def sharing(scale: Scale, setting: Setting, p: Parameters) -> Share:
        return ToStartVector(scale, setting.update, *held(scale, p, f"1 - {alpha}", alpha))

    return tracker(sharing, lambda p: smallest_of(p, alpha), alpha)


def _pass_on(scale: Scale, posterior: Array, kept: Any, given: Any) -> Array:
    """Each expert keeps one fraction and splits the other equally among the rest."""
    gifts = scale.times(posterior, given)
    # An expert receives the total given, less its own part, and that subtraction can cancel. Balls
    # avoid it by summing from both ends. In floats it matters only for an expert who gives most of
    # the total, so for that one the others' parts are summed directly.
    if gifts.dtype.hasobject:
        received = np.zeros_like(gifts)
        received[..., 1:] = gifts[..., :-1].cumsum(axis=-1)
        received[..., :-1] += gifts[..., :0:-1].cumsum(axis=-1)[..., ::-1]
    else:
        total = scale.total(gifts)
        parts = scale.value(scale.over(gifts, np.where(total == scale.zero, 1, total)))
        largest = parts > 0.75
        received = scale.times(total, scale.of(1 - np.minimum(parts, 0.75)))
        if largest.any():
            rest = scale.total(np.where(largest, scale.zero, gifts))
            received = np.where(largest, rest, received)
    others = scale.of(gifts.shape[-1] - 1.0)
    return np.asarray(scale.plus(scale.times(posterior, kept), scale.over(received, others)))


@dataclass(frozen=True)
class ToOthers(Share):
    """Fixed Share as Herbster and Warmuth wrote it. `stay` is 1 - alpha."""

    stay: Array
    alpha: Array

    is_homogeneous = True

    def mix(self, posterior: Array, memory: Any, losses: Array, t: int) -> tuple[Array, Any]:
        return _pass_on(self.scale, posterior, self.stay[t], self.alpha[t]), None


@dataclass(frozen=True)
class ToUniform(ToStartVector):
    """The same step towards the uniform vector, whatever the prior."""

    def start(self, prior: Array) -> Any:
        return np.full_like(prior, self.scale.of(1 / prior.shape[-1]))


def _to_others(scale: Scale, setting: Setting, p: Parameters) -> Share:
    """For alpha < (n - 1)/n this equals the faster `ToUniform` at alpha*n/(n - 1)."""
    if not p.in_balls and smallest_of(p, "1 - alpha*n/(n - 1)") > 0.01:
        return ToUniform(scale, "mix", *held(scale, p, "1 - alpha*n/(n - 1)", "alpha*n/(n - 1)"))
    return ToOthers(scale, *held(scale, p, "1 - alpha", "alpha"))


@dataclass(frozen=True)
class VariableShare(Share):
    """An expert keeps the fraction (1 - alpha)^loss of its weight, and the others get the rest."""

    log_stay: Array

    is_homogeneous = True

    def mix(self, posterior: Array, memory: Any, losses: Array, t: int) -> tuple[Array, Any]:
        log_kept = losses * self.log_stay[t]
        given = -expm1(log_kept)
        return _pass_on(
            self.scale, posterior, self.scale.of_exp(log_kept), self.scale.of(given)
        ), None


@dataclass(frozen=True)
class MildVariableShare(VariableShare):
    """The same in fewer steps, for probabilities of which each expert keeps at least half.

    Each expert receives a part of every gift, and then hands back the part of its own. That
    subtraction is harmless beside the weight that it has kept.
    """

    def mix(self, posterior: Array, memory: Any, losses: Array, t: int) -> tuple[Array, Any]:
        n = posterior.shape[-1]
        changes = np.expm1(losses * self.log_stay[t]) * posterior
        return posterior + changes * (n / (n - 1)) - self.scale.total(changes) / (n - 1), None


def _variable_share(scale: Scale, setting: Setting, p: Parameters) -> Share:
    log_stay = p.by_trial("ln(1 - alpha)")
    if (log_stay[:-1] == -np.inf).any():
        fix = option("assume", ["alpha < 1"])
        raise BoundlabError(f"Variable Share is undefined at alpha = 1. Add {fix}.")
    floats = scale == PLAIN and not p.in_balls
    is_mild = floats and log_stay.min() * float(setting.loss_ends[1]) >= -math.log(2)
    return (MildVariableShare if is_mild else VariableShare)(scale, log_stay)


@dataclass(frozen=True)
class WithinSubsets(Share):
    """Fixed Share to the uniform vector inside each subset.

    The weights of every subset's first member come first, then those of the second, and so on.
    """

    stay: Array
    alpha: Array
    m: int

    is_homogeneous = True

    def tracker(self, n: int, eta: Array) -> Tracker:
        members = np.fromiter(combinations(range(n), self.m), (np.intp, (self.m,))).T.ravel()
        pairs = members.argsort(kind="stable").reshape(n, -1)
        return SubsetTracker(eta, self.scale, self, members, pairs)

    def mix(self, posterior: Array, memory: Any, losses: Array, t: int) -> tuple[Array, Any]:
        scale = self.scale
        subsets = posterior.reshape(*posterior.shape[:-1], self.m, -1).swapaxes(-1, -2)
        mean = scale.over(scale.total(subsets), scale.of(float(self.m)))
        mixed = scale.plus(scale.times(subsets, self.stay[t]), scale.times(mean, self.alpha[t]))
        return mixed.swapaxes(-1, -2).reshape(posterior.shape), None


@dataclass(frozen=True)
class SubsetTracker(Tracker):
    """A tracker with one weight for each pair of a subset and one of its members."""

    members: Array  # the expert of each pair
    pairs: Array  # the pairs of each expert, a row each

    @property
    def depth(self) -> int:
        return int(self.pairs.shape[1])

    def start(self, game: Sequence) -> State:
        masses = like(game.advice, game.shares or [1] * game.columns)[self.members]
        masses = np.broadcast_to(masses, (*game.advice.shape[1:-1], len(masses)))
        return for_speed(self.scale.normalised(self.scale.of(masses))), None

    def weights(self, state: State, t: Any, present: Array | None = None) -> Weights:
        return super().weights((self.scale.total(state[0][..., self.pairs])[..., 0],), t, present)

    def _step(self, state: State, factors: Array, losses: Array, t: int) -> State:
        return super()._step(state, factors[..., self.members], losses, t)


def _within_subsets(scale: Scale, setting: Setting, p: Parameters) -> Share:
    stay, alpha = held(scale, p, "1 - alpha", "alpha")
    return WithinSubsets(scale, stay, alpha, _pool(p))


def _pool(p: Parameters) -> int:
    """The size of each subset: m, or n if that is smaller."""
    return min(round(p.rounded("m")), p.n)


def _subset_work(n: int, setting: Setting, p: Parameters, shares: Shares) -> float:
    """The number of weights, or infinity past 2^64 subsets, where counting them is slow."""
    m = min(_pool(p), n)
    return m * math.comb(n, m) if min(m, n - m) <= 64 else math.inf


_SHARES: dict[str, str | None] = {"eta": None, "alpha": None}

LEARNERS = (
    tracking_learner(
        "static-expert", "makes the Loss Update alone", exponential("eta"), {"eta": None}
    ),
    tracking_learner(
        "fixed-share",
        "shares the fraction alpha with the start vector",
        to_start_vector("alpha"),
        _SHARES,
        updates=UPDATES,
    ),
    tracking_learner(
        "fixed-share-others",
        "shares the fraction alpha with the other experts",
        tracker(_to_others, lambda p: smallest_of(p, "min(alpha, 1 - alpha)")),
        _SHARES,
        crowds=False,
    ),
    tracking_learner(
        "anytime-fixed-share",
        "is Fixed Share with alpha = 1/(t + 1) after trial t",
        to_start_vector("1/(t + 1)"),
        {"eta": None},
    ),
    tracking_learner(
        "variable-share",
        "shares the more, the more an expert has just lost",
        tracker(_variable_share),
        _SHARES,
        scored_by=("square", *(name for name in BOUNDED_LOSSES if name != "square")),
        crowds=False,
        limits=("alpha < 1",),
        signed=False,
    ),
    tracking_learner(
        "subset-fixed-share",
        "runs Fixed Share in every subset of m experts",
        tracker(_within_subsets),
        {**_SHARES, "m": None},
        crowds=False,
        cost=_subset_work,
        alternative="share-theta, which tracks a pool with one vector of memory",
    ),
)
