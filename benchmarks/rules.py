"""The built-in rules, each against its own plain NumPy loop."""

from collections.abc import Callable
from functools import partial

import numpy as np

import boundlab
from benchmarks.timing import side_by_side
from boundlab.numerics.arrays import Array

ETA = 0.1
_Step = Callable[..., tuple[Array, Array]]


def _drift(R: Array, time: Array | int) -> Array:
    high, low = np.maximum(R + 1, 0), np.maximum(R - 1, 0)
    return np.asarray(np.exp(high * high / time) - np.exp(low * low / time))


# The weights from two states and the trial, and the next states from the regrets. Both start at 0.
LOOPS: dict[str, tuple[Callable[[Array, Array, int], Array], _Step]] = {
    "ml-prod": (lambda L, _, t: np.exp(L - L.max()), lambda L, _, r: (L + np.log1p(ETA * r), _)),
    "boa": (lambda R, V, t: np.exp(ETA * R - ETA**2 * V), lambda R, V, r: (R + r, V + r * r)),
    "ml-poly": (lambda R, V, t: np.maximum(R, 0) / (1 + V), lambda R, V, r: (R + r, V + r * r)),
    "regret-matching": (lambda R, _, t: np.maximum(R, 0), lambda R, _, r: (R + r, _)),
    "regret-matching-plus": (lambda Q, _, t: Q, lambda Q, _, r: (np.maximum(Q + r, 0), _)),
    "normalhedge-dt": (lambda R, _, t: _drift(R, 3 * t), lambda R, _, r: (R + r, _)),
    "adanormalhedge": (lambda R, C, t: _drift(R, 3 * C + 3), lambda R, C, r: (R + r, C + abs(r))),
}


NAMES = (*LOOPS, "multiplicative-weights", "optimistic-hedge")


def against_its_loop(name: str, T: int, n: int) -> tuple[float, float]:
    rng = np.random.default_rng(0)
    losses, values = rng.random((T, n)), None
    theirs: Callable[[], Array] = partial(_loop, name, losses)
    if name == "multiplicative-weights":
        theirs = partial(_multiplicative_weights, losses)
    if name == "optimistic-hedge":
        values = {"m": rng.random((T, n))}
        theirs = partial(_optimistic_hedge, losses, values["m"])
    params = {"eta": ETA} if name in ("ml-prod", "boa") or name not in LOOPS else {}
    ours = partial(boundlab.run, name, losses, params=params, values=values)
    np.testing.assert_allclose(ours().losses[:100], theirs()[:100])
    return side_by_side(ours, theirs)


def _multiplicative_weights(losses: Array) -> Array:
    suffered, w = np.empty(len(losses)), np.ones(losses.shape[1])
    for t, row in enumerate(losses):
        w = w / w.sum()
        suffered[t], w = w @ row, w * (1 - ETA * row)
    return suffered


def _optimistic_hedge(losses: Array, hints: Array) -> Array:
    suffered, totals = np.empty(len(losses)), np.zeros(losses.shape[1])
    for t, (row, hint) in enumerate(zip(losses, hints, strict=True)):
        guess = totals + hint
        w = np.exp(-ETA * (guess - guess.min()))
        suffered[t], totals = w @ row / w.sum(), totals + row
    return suffered


def _loop(name: str, losses: Array) -> Array:
    weight, update = LOOPS[name]
    suffered, (a, b) = np.empty(len(losses)), np.zeros((2, losses.shape[1]))
    for t, row in enumerate(losses):
        w = weight(a, b, t + 1)
        total = w.sum()
        suffered[t] = h = w @ row / total if total else row.mean()
        a, b = update(a, b, h - row)
    return suffered
