"""The learners that take advice or pull arms, each against its own plain NumPy loop."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import boundlab
from benchmarks.timing import side_by_side
from boundlab.numerics.arrays import Array

ETA, ALPHA, GAMMA, BANDIT_ETA = 0.5, 0.01, 0.1, 0.01
_Loop = Callable[[Array, Array], Iterator[float]]


def _eg(advice: Array, outcomes: Array, alpha: float = 0, past: bool = False) -> Iterator[float]:
    w = memory = np.full(advice.shape[1], 1 / advice.shape[1])
    for t, (row, outcome) in enumerate(zip(advice, outcomes, strict=True), 1):
        yield (miss := w @ row - outcome) ** 2
        w = w * np.exp(-ETA * 2 * miss * row)
        w = w / w.sum()
        if past:
            w, memory = (1 - alpha) * w + alpha / t * memory, memory + w
        elif alpha:
            w = (1 - alpha) * w + alpha / len(w)


def _ogd(advice: Array, outcomes: Array) -> Iterator[float]:
    w = np.full(advice.shape[1], 1 / advice.shape[1])
    for row, outcome in zip(advice, outcomes, strict=True):
        yield (miss := w @ row - outcome) ** 2
        point = w - ETA * 2 * miss * row
        ranked = np.sort(point)[::-1]
        w = np.maximum(point - ((ranked.cumsum() - 1) / np.arange(1, len(w) + 1)).max(), 0)


def _vovk(advice: Array, outcomes: Array, alpha: float = 0) -> Iterator[float]:
    w = np.full(advice.shape[1], 1 / advice.shape[1])
    for row, outcome in zip(advice, outcomes, strict=True):
        if_0, if_1 = (-np.log(w @ np.exp(-ETA * (row - y) ** 2)) / ETA for y in (0, 1))
        yield (min(max((1 + if_0 - if_1) / 2, 0), 1) - outcome) ** 2
        w = w * np.exp(-ETA * (row - outcome) ** 2)
        w = w / w.sum()
        if alpha:
            w = (1 - alpha) * w + alpha / len(w)


def _majority_vote(advice: Array, outcomes: Array) -> Iterator[float]:
    for row, outcome in zip(advice, outcomes, strict=True):
        yield float((row.mean() >= 0.5) != outcome)


def _weighted_majority(advice: Array, outcomes: Array) -> Iterator[float]:
    w = np.ones(advice.shape[1])
    for row, outcome in zip(advice, outcomes, strict=True):
        yield float((w @ row >= w.sum() / 2) != outcome)
        w = w * (1 - abs(row - outcome) / 2)
        w = w / w.max()


def _halving(advice: Array, outcomes: Array) -> Iterator[float]:
    pool = np.ones(advice.shape[1], bool)
    for row, outcome in zip(advice, outcomes, strict=True):
        yield float((row[pool].mean() >= 0.5) != outcome)
        pool = pool & (row == outcome)
        pool = pool if pool.any() else ~pool


def _softmin(totals: Array, eta: float) -> Array:
    w = np.exp(-eta * (totals - totals.min()))
    return np.asarray(w / w.sum())


def _tsallis(totals: Array, t: int) -> Array:
    roots = 1 + (totals - totals.min()) / np.sqrt(t)
    while (total := (w := 1 / roots**2).sum()) > 1 + 1e-13:
        roots = roots + total * (np.sqrt(total) - 1) / (w / roots).sum()
    return np.asarray(w / total)


def _bandit(
    weigh: Callable[[Array, int], Array], losses: Array, _: Array, bias: float = 0, gain: int = 0
) -> Iterator[float]:
    totals, uniforms = np.zeros(losses.shape[1]), np.random.default_rng(0).random(len(losses))
    for t, (row, uniform) in enumerate(zip(losses, uniforms, strict=True), 1):
        yield (p := weigh(totals, t)) @ row
        arm = np.searchsorted(p.cumsum(), uniform)
        totals[arm] += (row[arm] - gain) / (p[arm] + bias)


def _exp3_s(losses: Array, _: Array) -> Iterator[float]:
    n, uniforms = losses.shape[1], np.random.default_rng(0).random(len(losses))
    w = np.full(n, 1 / n)
    for row, uniform in zip(losses, uniforms, strict=True):
        yield (p := (1 - GAMMA) * w + GAMMA / n) @ row
        arm = np.searchsorted(p.cumsum(), uniform)
        w[arm] *= np.exp(GAMMA / n * (1 - row[arm]) / p[arm])
        w = w + np.e * ALPHA / n
        w = w / w.sum()


def _exp3(totals: Array, t: int) -> Array:
    return _softmin(totals, BANDIT_ETA)


def _anytime(totals: Array, t: int) -> Array:
    return _softmin(totals, np.sqrt(np.log(len(totals)) / (len(totals) * t)))


def _exploring(totals: Array, t: int) -> Array:
    return (1 - GAMMA) * _softmin(totals, GAMMA / len(totals)) + GAMMA / len(totals)


# Each learner's parameters, and its losses by a loop.
ON_ADVICE: dict[str, tuple[dict[str, Any], _Loop]] = {
    "eg": ({"eta": ETA}, _eg),
    "ogd": ({"eta": ETA}, _ogd),
    "fixed-share-eg": ({"eta": ETA, "alpha": ALPHA}, partial(_eg, alpha=ALPHA)),
    "uniform-past-eg": ({"eta": ETA, "alpha": ALPHA}, partial(_eg, alpha=ALPHA, past=True)),
    "static-expert": ({"eta": ETA}, _vovk),
    "fixed-share": ({"eta": ETA, "alpha": ALPHA}, partial(_vovk, alpha=ALPHA)),
}
VOTERS: dict[str, tuple[dict[str, Any], _Loop]] = {
    "majority-vote": ({}, _majority_vote),
    "halving": ({}, _halving),
    "weighted-majority": ({}, _weighted_majority),
}
BANDITS: dict[str, tuple[dict[str, Any], _Loop]] = {
    "exp3": ({"eta": BANDIT_ETA}, partial(_bandit, _exp3)),
    "anytime-exp3": ({}, partial(_bandit, _anytime)),
    "exp3-ix": ({"eta": BANDIT_ETA}, partial(_bandit, _exp3, bias=BANDIT_ETA / 2)),
    "exp3-gains": ({"gamma": GAMMA}, partial(_bandit, _exploring, gain=1)),
    "exp3-s": ({"gamma": GAMMA, "alpha": ALPHA}, _exp3_s),
    "tsallis-inf": ({}, partial(_bandit, _tsallis)),
}
UNDER_LOG_LOSS = {"static-expert": {}, "fixed-share": {"alpha": ALPHA}}


def against_its_loop(name: str, T: int, n: int) -> tuple[float, float]:
    (params, loop), rng = (ON_ADVICE | VOTERS | BANDITS)[name], np.random.default_rng(1)
    advice, outcomes = rng.random((T, n)), rng.random(T)
    if name in VOTERS:
        advice, outcomes = advice.round(), outcomes.round()
    ours = partial(boundlab.run, name, advice, None if name in BANDITS else outcomes, params=params)
    np.testing.assert_allclose(ours().losses[:30], [*loop(advice[:30], outcomes[:30])], rtol=1e-6)
    return side_by_side(ours, lambda: [*loop(advice, outcomes)])


def under_log_loss(name: str, T: int, n: int) -> tuple[float, float]:
    """The Loss Update is then Bayes' rule, whose loop needs no exponential."""
    params = UNDER_LOG_LOSS[name]
    rng = np.random.default_rng(1)
    advice, outcomes = rng.random((T, n)), rng.random(T).round()

    def loop() -> Iterator[float]:
        w = np.full(n, 1 / n)
        for row, outcome in zip(advice, outcomes, strict=True):
            likelihoods = row if outcome else 1 - row
            yield -np.log(mean := w @ likelihoods)
            w = w * likelihoods / mean
            if params:
                w = (1 - ALPHA) * w + ALPHA / n

    ours = partial(boundlab.run, name, advice, outcomes, loss="log", params=params)
    np.testing.assert_allclose(ours().losses, [*loop()])
    return side_by_side(ours, lambda: [*loop()])
