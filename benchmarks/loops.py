"""The learners that are no rules, each against its own plain NumPy loop. All draw an expert."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

import boundlab
from benchmarks.timing import side_by_side
from boundlab.numerics.arrays import Array

ETA, ALPHA, THETA = 0.5, 0.01, 0.02
# Gives the next weights from the weights and the losses of a trial.
_Step = Callable[[Array, Array], Array]


def _posterior(w: Array, row: Array) -> Array:
    w = w * np.exp(-ETA * row)
    return np.asarray(w / w.sum())


def _fixed_share(w: Array, row: Array) -> Array:
    return (1 - ALPHA) * _posterior(w, row) + ALPHA / len(w)


def _max_update(w: Array, row: Array) -> Array:
    w = np.maximum((1 - ALPHA) * _posterior(w, row), ALPHA / len(w))
    return np.asarray(w / w.sum())


def _to_others(w: Array, row: Array) -> Array:
    v = _posterior(w, row)
    return (1 - ALPHA) * v + ALPHA / (len(w) - 1) * (1 - v)


def _projected(v: Array, floor: Array) -> Array:
    free = v >= floor
    while True:
        scaled = v * (1 - floor[~free].sum()) / v[free].sum()
        if not (newly := free & (scaled < floor)).any():
            return np.where(free, scaled, floor)
        free &= ~newly


def _projection(w: Array, row: Array) -> Array:
    v = _posterior(w, row)
    return _projected(v, np.maximum((1 - ALPHA) * v, ALPHA / len(w)))


def _variable_share(w: Array, row: Array) -> Array:
    v = _posterior(w, row)
    given = v * (1 - (1 - ALPHA) ** row)
    return np.asarray(v - given + (given.sum() - given) / (len(w) - 1))


def _ogd(w: Array, row: Array) -> Array:
    point = w - ETA * row
    ranked = np.sort(point)[::-1]
    return np.maximum(point - ((ranked.cumsum() - 1) / np.arange(1, len(w) + 1)).max(), 0)


def _stepping(step: _Step, losses: Array) -> Iterator[float]:
    w = np.full(losses.shape[1], 1 / losses.shape[1])
    for row in losses:
        yield w @ row
        w = step(w, row)


def _adahedge(losses: Array) -> Iterator[float]:
    totals, gap, log_n = np.zeros(losses.shape[1]), 0.0, np.log(losses.shape[1])
    for row in losses:
        eta = log_n / gap if gap else 1e300
        w = np.exp(-eta * (totals - (least := totals.min())))
        yield (mean := w @ row / (before := w.sum()))
        totals = totals + row
        after = np.exp(-eta * (totals - (now := totals.min()))).sum()
        gap += max(mean - (now - least + np.log(before / after) / eta), 0)


def _remembering(
    step: Callable[[Array, Array, int], tuple[Array, Array]], losses: Array
) -> Iterator[float]:
    """`step` gives the next weights and memory, from the posterior, the memory and the trial."""
    w = memory = np.full(losses.shape[1], 1 / losses.shape[1])
    for t, row in enumerate(losses, 1):
        yield w @ row
        w, memory = step(_posterior(w, row), memory, t)


def _anytime_share(v: Array, memory: Array, t: int) -> tuple[Array, Array]:
    return t / (t + 1) * v + 1 / (t + 1) / len(v), memory


def _uniform_past(v: Array, memory: Array, t: int) -> tuple[Array, Array]:
    return (1 - ALPHA) * v + ALPHA / t * memory, memory + v


def _share_theta(v: Array, memory: Array, t: int) -> tuple[Array, Array]:
    return (1 - ALPHA) * v + ALPHA * memory, (1 - THETA) * memory + THETA * v


def _pods_theta(v: Array, memory: Array, t: int) -> tuple[Array, Array]:
    floor = np.maximum((1 - ALPHA) * v, ALPHA * memory)
    return _projected(v, floor), (1 - THETA) * memory + THETA * v


def _anytime_hedge(losses: Array) -> Iterator[float]:
    totals, log_n = np.zeros(losses.shape[1]), np.log(losses.shape[1])
    for t, row in enumerate(losses, 1):
        w = np.exp(-2 * np.sqrt(log_n / t) * (totals - totals.min()))
        yield w @ row / w.sum()
        totals = totals + row


def _follow_the_leader(losses: Array) -> Iterator[float]:
    totals = np.zeros(losses.shape[1])
    for row in losses:
        yield row[totals.argmin()]
        totals = totals + row


def _in_pairs(losses: Array) -> Iterator[float]:
    pairs = np.array([*combinations(range(losses.shape[1]), 2)])
    w = np.full(pairs.shape, 1 / pairs.size)
    for row in losses:
        yield (w * (each := row[pairs])).sum()
        w = _posterior(w, each)
        w = (1 - ALPHA) * w + ALPHA * w.mean(axis=1, keepdims=True)


def _scheme(t: int, q: int) -> float:
    return 1 - ALPHA if q == t else ALPHA / t


def _whole_past(losses: Array) -> Iterator[float]:
    past = np.empty((len(losses) + 1, losses.shape[1]))
    past[0] = w = np.full(losses.shape[1], 1 / losses.shape[1])
    for t, row in enumerate(losses, 1):
        yield w @ row
        past[t] = _posterior(w, row)
        w = np.array([_scheme(t, q) for q in range(t + 1)]) @ past[: t + 1]


_SHARE = {"eta": ETA, "alpha": ALPHA}
_THETA = _SHARE | {"theta": THETA}
# The learner's name, its parameters, and its losses by a loop.
LOOPS: dict[str, tuple[str, dict[str, Any], Callable[[Array], Iterator[float]]]] = {
    "`follow-the-leader`": ("follow-the-leader", {}, _follow_the_leader),
    "`randomized-weighted-majority`": (
        "randomized-weighted-majority",
        {"beta": f"exp(-{ETA})"},
        partial(_stepping, _posterior),
    ),
    "`hedge`": ("hedge", {"eta": ETA}, partial(_stepping, _posterior)),
    "`anytime-hedge`": ("anytime-hedge", {}, _anytime_hedge),
    "`adahedge`": ("adahedge", {}, _adahedge),
    "`fixed-share`": ("fixed-share", _SHARE, partial(_stepping, _fixed_share)),
    "the Max Update": ("fixed-share", _SHARE | {"update": "max"}, partial(_stepping, _max_update)),
    "the Projection Update": (
        "fixed-share",
        _SHARE | {"update": "projection"},
        partial(_stepping, _projection),
    ),
    "`fixed-share-others`": ("fixed-share-others", _SHARE, partial(_stepping, _to_others)),
    "`anytime-fixed-share`": (
        "anytime-fixed-share",
        {"eta": ETA},
        partial(_remembering, _anytime_share),
    ),
    "`variable-share`": ("variable-share", _SHARE, partial(_stepping, _variable_share)),
    "`uniform-past`": ("uniform-past", _SHARE, partial(_remembering, _uniform_past)),
    "`share-theta`": ("share-theta", _THETA, partial(_remembering, _share_theta)),
    "`pods-theta`": ("pods-theta", _THETA, partial(_remembering, _pods_theta)),
    "`ogd`": ("ogd", {"eta": ETA}, partial(_stepping, _ogd)),
}
# These cost too much for the sizes at which the others are timed.
COSTLY: dict[str, tuple[str, dict[str, Any], Callable[[Array], Iterator[float]]]] = {
    "`subset-fixed-share`": ("subset-fixed-share", _SHARE | {"m": 2}, _in_pairs),
    "`mixing-past`": ("mixing-past", {"eta": ETA, "scheme": _scheme}, _whole_past),
}


def against_its_loop(title: str, T: int, n: int) -> tuple[float, float]:
    name, params, loop = (LOOPS | COSTLY)[title]
    losses = np.random.default_rng(0).random((T, n))
    ours = partial(boundlab.run, name, losses, params=params)
    np.testing.assert_allclose(ours().losses[:100], [*loop(losses[:100])])
    return side_by_side(ours, lambda: [*loop(losses)])
