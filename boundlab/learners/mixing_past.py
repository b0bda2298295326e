"""Mixing Past Posteriors, which tracks a best expert that shifts within a small pool.

After each Loss Update it mixes in earlier posteriors, so that an expert that was once good recovers
quickly. A scheme says how much of each to recall. The theorems are in bounds/theorems.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any

import numpy as np

from boundlab.core.sequence import Sequence, Shares
from boundlab.core.setting import UPDATES, Setting
from boundlab.formulas.parameters import Parameters
from boundlab.learners.algorithm import Algorithm
from boundlab.learners.builtin import Recipe
from boundlab.learners.tracking import decaying
from boundlab.learners.tracking.mixing import LinearMixing, Mixing
from boundlab.learners.tracking.tracker import (
    PLAIN,
    Scale,
    Share,
    held,
    is_safe,
    smallest_of,
    tracker,
    tracking_learner,
)
from boundlab.numerics.arrays import Array, in_balls, maximum
from boundlab.numerics.quick import combination

# A call to a user's scheme takes about as long as handling this many weights.
_SCHEME_CALL = 200
# The weights and the rates of some exponentials.
_Fit = tuple[Array, Array]


@dataclass(frozen=True)
class RunningPast(LinearMixing):
    """A mixing scheme that summarises the past in one vector, at first the start vector.

    The next weights take `stay` of the posterior and `recalled` of that memory. The memory then
    becomes kept * memory + added * posterior, or if `largest`, the maximum of the two vectors.
    """

    stay: Array
    recalled: Array
    kept: Array
    added: Array
    largest: bool = field(default=False, kw_only=True)

    def recall(self, posterior: Array, memory: Any, t: int) -> tuple[Any, Array, Any]:
        times = self.scale.times
        past = times(memory, self.recalled[t])
        if self.largest:
            return self.stay[t], past, maximum(memory, posterior)
        memory = self.scale.plus(times(memory, self.kept[t]), times(posterior, self.added[t]))
        return self.stay[t], past, memory

    def matrix(self, trials: slice) -> tuple[tuple[Any, Any], tuple[Any, Any]]:
        return (self.stay[trials], self.recalled[trials]), (self.added[trials], self.kept[trials])


@dataclass(frozen=True)
class WholePast(Mixing):
    """Any mixing scheme, computed from its definition by storing every posterior so far.

    The memory is the first rows of a table, which may have room for all T trials.
    """

    row: Callable[[int], Array]  # beta_{t+1,q} for q = 0..t, with t counted from 1
    T: int

    def start(self, prior: Array) -> Any:
        return prior[None].copy()

    def copy(self, memory: Any) -> Any:
        return memory.copy()

    def recall(self, posterior: Array, memory: Any, t: int) -> tuple[Any, Array, Any]:
        row = self.row(t + 1)
        if self.update == "mix" and self.scale == PLAIN and not in_balls(memory):
            past = combination(row[:-1], memory)
        else:
            terms = self.scale.times(memory, row[:-1].reshape(-1, *[1] * posterior.ndim))
            if self.update == "mix":
                past = self.scale.total(np.moveaxis(terms, 0, -1))[..., 0]
            else:
                past = reduce(maximum, terms) if in_balls(terms) else terms.max(axis=0)
        table = memory if memory.base is None else memory.base
        if len(table) == len(memory):
            table = np.empty((self.T + 1, *posterior.shape), memory.dtype)
            table[: len(memory)] = memory
        table[len(memory)] = posterior
        return row[-1], past, table[: len(memory) + 1]


def _uniform_past(scale: Scale, setting: Setting, p: Parameters) -> Share:
    """The memory is the sum, or the maximum, of the earlier posteriors."""
    stay, alpha, t, one = held(scale, p, "1 - alpha", "alpha", "t", "1")
    each = scale.over(alpha, t)
    return RunningPast(scale, setting.update, stay, each, one, one, largest=setting.update != "mix")


UNIFORM_PAST = tracker(_uniform_past, lambda p: smallest_of(p, "alpha") / p.T)


def _decaying_floor(p: Parameters) -> float:
    return smallest_of(p, "alpha") * math.pow(p.T, -p.rounded("gamma") - 1)


def _fit(setting: Setting, p: Parameters, shares: Shares) -> _Fit | None:
    """The sum of exponentials that approximates the decay, or None to use the exact rule.

    It cannot go on in logarithms, so it is only for games in which every weight is safe.
    """
    if p.in_balls or setting.update != "mix" or p.T <= 2 * decaying.BLOCK:
        return None
    gamma = max(p.rounded("gamma"), 1e-100)
    return decaying.exponentials(gamma, p.T) if is_safe(_decaying_floor, p, shares) else None


def _decaying_past(game: Sequence, setting: Setting, p: Parameters) -> Algorithm:
    return tracker(partial(_decaying_share, game.shares), _decaying_floor)(game, setting, p)


def _decaying_share(shares: Shares, scale: Scale, setting: Setting, p: Parameters) -> Share:
    if p.exact("gamma") == 0:
        return _uniform_past(scale, setting, p)
    stay, alpha = held(scale, p, "1 - alpha", "alpha")
    decay = scale.of_exp(p.by_trial("-gamma*ln(t)"))
    share = scale.over(alpha, scale.running_totals(decay))
    if fit := _fit(setting, p, shares):
        tail = decaying.Tail.of(p.rounded("gamma"), *fit)
        recent = np.append(decay[decaying.BLOCK - 2 :: -1], 1)
        return decaying.DecayingPast(scale, "mix", stay, share, recent, tail)

    def row(t: int) -> Array:
        return np.append(scale.times(decay[t - 1 :: -1], share[t - 1]), stay[t - 1])

    return WholePast(scale, setting.update, row, p.T)


def _decaying_work(n: int, setting: Setting, p: Parameters, shares: Shares) -> float:
    """The weights handled a trial: n * T if a long past is stored whole, and otherwise n."""
    idle = p.n == 1 or (not p.varies("alpha") and p.exact("alpha") == 0)
    short = p.T <= 2 * decaying.BLOCK and setting.update == "mix"
    return n if idle or short or p.exact("gamma") == 0 or _fit(setting, p, shares) else n * p.T


def _geometric(update: str) -> Recipe:
    """The memory is a moving average of the posteriors, whatever the update."""

    def sharing(scale: Scale, setting: Setting, p: Parameters) -> Share:
        stay, alpha, kept, added = held(scale, p, "1 - alpha", "alpha", "1 - theta", "theta")
        return RunningPast(scale, update, stay, alpha, kept, added)

    return tracker(sharing, lambda p: smallest_of(p, "alpha") * p.rounded("1 - theta") ** p.T)


def _own_scheme(scale: Scale, setting: Setting, p: Parameters) -> Share:
    scheme = p.scheme
    assert scheme is not None
    return WholePast(
        scale, setting.update, lambda t: scale.of(scheme.row(t, in_balls=p.in_balls)), p.T
    )


_SHARES: dict[str, str | None] = {"eta": None, "alpha": None}

LEARNERS = (
    tracking_learner(
        "uniform-past",
        "mixes in the average of the past posteriors",
        UNIFORM_PAST,
        _SHARES,
        updates=UPDATES,
    ),
    tracking_learner(
        "decaying-past",
        "mixes in the past posteriors, the recent ones most",
        _decaying_past,
        {**_SHARES, "gamma": "1"},
        updates=UPDATES,
        cost=_decaying_work,
        alternative="update=mix with gamma <= 10 and no tiny prior, uniform-past or pods-theta",
    ),
    tracking_learner(
        "share-theta",
        "mixes in a moving average of the posteriors",
        _geometric("mix"),
        {**_SHARES, "theta": None},
    ),
    tracking_learner(
        "pods-theta",
        "projects onto the weights above a moving average of the posteriors",
        _geometric("projection"),
        {**_SHARES, "theta": None},
    ),
    tracking_learner(
        "mixing-past",
        "mixes the past posteriors by a scheme of your own",
        tracker(_own_scheme, alpha="1"),
        {"eta": None},
        updates=UPDATES,
        takes_scheme=True,
        cost=lambda n, setting, p, shares: (n + _SCHEME_CALL) * p.T,
        alternative="uniform-past, decaying-past or share-theta",
    ),
)
