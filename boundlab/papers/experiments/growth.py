"""Measures regret beside its bound as n, T, k and m grow, on hard games and on ordinary ones.

Every outcome is 0, which loses nothing: the losses and the learners treat both outcomes alike.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from itertools import count

import numpy as np

from boundlab.adversaries.exact.constructions import ladder_game
from boundlab.adversaries.exact.hedging import largest_regret
from boundlab.adversaries.exact.majority import longest_game
from boundlab.bounds.catalogue import THEOREMS
from boundlab.checking.request import Request
from boundlab.checking.run import run
from boundlab.comparators import best_partition
from boundlab.core.setting import Setting
from boundlab.datasets.slides import Design
from boundlab.formulas import Formula
from boundlab.numerics.arrays import Array
from boundlab.papers.experiments.slides import rounded

Values = Mapping[str, float]

REPEATS = 5  # how many ordinary games are averaged
ERROR_RATES = 0.3, 0.7  # of the best and the worst expert in an ordinary game
# The range of the probability that a forecaster gives to what happens, if it is the current best
# and if it is not.
GOOD_FORECASTS, TYPICAL_FORECASTS = (0.5, 0.95), (0.2, 0.8)


@dataclass(frozen=True)
class Outcome:
    """The comparator's loss, the learner's regret, and the most regret that the theorem allows."""

    best: float
    regret: float
    bound: float


@dataclass(frozen=True)
class Measured:
    """At one size: the hard game with the most regret, and the mean of the ordinary games."""

    size: dict[str, int]
    worst: Outcome
    ordinary: Outcome


# For each of the letters n, T, k and m, what was measured as it grew and the others stayed.
Growth = dict[str, list[Measured]]


@dataclass(frozen=True)
class Subject:
    """A theorem, and the games to play at each size. `params` are those that it leaves open."""

    theorem: str
    setting: Setting
    hard: Callable[[Values], Iterator[Array]]
    ordinary: Callable[[Values, np.random.Generator], Array]
    size: Mapping[str, int]
    grown: Mapping[str, Sequence[int]]
    params: Mapping[str, str] = field(default_factory=dict)


def measure(subject: Subject, rng: np.random.Generator, stride: int = 1) -> Growth:
    """Grow each letter in turn, through every `stride`-th of its values and the usual one."""
    return {
        letter: [
            _at(subject, {**subject.size, letter: value}, rng)
            for value in sorted({subject.size[letter], *values[::stride]})
        ]
        for letter, values in subject.grown.items()
    }


def _at(subject: Subject, size: dict[str, int], rng: np.random.Generator) -> Measured:
    values: dict[str, float] = dict(size)
    for name, text in {**subject.params, **THEOREMS[subject.theorem].params}.items():
        values[name] = float(Formula.of(text).floats(values))
    hard = (_play(subject, values, advice) for advice in subject.hard(values))
    usual = [_play(subject, values, subject.ordinary(values, rng)) for _ in range(REPEATS)]
    worst = max(hard, key=lambda outcome: outcome.regret)
    return Measured(size, worst, Outcome(*rounded(np.mean([*map(astuple, usual)], axis=0))))


def _play(subject: Subject, values: Values, advice: Array) -> Outcome:
    theorem, setting, outcomes = THEOREMS[subject.theorem], subject.setting, np.zeros(len(advice))
    params = {name: values[name] for name in ("alpha", "beta", "eta") if name in values}
    request = Request(learner=theorem.learner, params=params, loss=setting.loss)
    loss = run(request, advice, outcomes).losses.sum()
    pool = int(values["m"]) if "m" in values else None
    losses = setting.function.of_experts(outcomes, advice)
    best = best_partition(losses, shifts=int(values.get("k", 0)), pool=pool).loss
    totals = {**values, "loss": loss, "best": best, "regret": loss - best}
    left, right = (side.floats(totals) for side in theorem.claim(setting).formula.sides)
    return Outcome(*rounded(np.array([best, loss - best, loss - best + right - left])))


def _outvoting(values: Values) -> Iterator[Array]:
    """The ladder with the best expert that still makes Weighted Majority err on every trial."""
    n, T, beta = int(values["n"]), int(values["T"]), values["beta"]
    possible = (best for best in count() if longest_game(n, best, -math.log(beta)) >= T)
    games = (ladder_game(n, best, beta) for best in possible)
    yield next(game for game in games if game.T >= T).advice[:T]


def _one_against_the_rest(values: Values) -> Iterator[Array]:
    """The worst game for a learner that draws, of those in which all experts but one are alike."""
    n, rates = int(values["n"]), np.full(int(values["T"]), -math.log(values["beta"]))
    yield np.repeat(largest_regret(rates, rivals=n - 1)[1], [1, n - 1], axis=1)


def _erring(values: Values, rng: np.random.Generator) -> Array:
    n, T = int(values["n"]), int(values["T"])
    return (rng.random((T, n)) < np.linspace(*ERROR_RATES, n)).astype(float)


def _even_sections(values: Values) -> Design:
    """Without a pool, each section has a new expert for as long as there is one."""
    n, T, k = (int(values[letter]) for letter in "nTk")
    sections = [len(trials) for trials in np.array_split(np.arange(T), k + 1)]
    return Design(n, int(values.get("m", min(n, k + 1))), sections)


def _one_sure_path(values: Values) -> Iterator[Array]:
    """Games in which the experts on a path are sure and right, and all others sure and wrong.

    The shifts are evenly spread, or all at the end, where a memory of the past is most diluted.
    """
    even = _even_sections(values)
    late = Design(even.n, even.m, [even.T - even.k, *[1] * even.k])
    paths = [even.path, late.path]
    if even.m > 2:  # the expert of the long first section need not come back
        paths.append(np.repeat([0, *1 + np.arange(even.k) % (even.m - 1)], late.sections))
    for path in paths:
        yield (np.arange(even.n) != path[:, None]).astype(float)


def _forecasting(values: Values, rng: np.random.Generator) -> Array:
    design = _even_sections(values)
    right = rng.uniform(*TYPICAL_FORECASTS, (design.T, design.n))
    right[np.arange(design.T), design.path] = rng.uniform(*GOOD_FORECASTS, design.T)
    return 1 - right


_VOTING, _DRAWING = (Setting("zero-one", rule, binary_outcomes=True) for rule in ("vote", "draw"))
_FORECASTING = Setting("log", "average", binary_outcomes=True)
_EXPERTS = (4, 8, 16, 32, 64, 128, 256, 512)
_TRIALS = (10, 25, 50, 100, 200, 400, 800, 1200, 1600)
_SIZE, _GROWN = {"n": 64, "T": 200}, {"n": (2, *_EXPERTS), "T": _TRIALS}
_TRACKED = {"n": _EXPERTS, "T": _TRIALS[2:], "k": (2, 4, 8, 12, 16, 20)}

MAJORITY = Subject("weighted-majority.half", _VOTING, _outvoting, _erring, _SIZE, _GROWN)
RANDOMIZED, TUNED = (
    Subject(theorem, _DRAWING, _one_against_the_rest, _erring, _SIZE, grown, params)
    for theorem, grown, params in (
        ("randomized-weighted-majority", _GROWN, {"beta": "1/2"}),
        ("randomized-weighted-majority.tuned", {"T": _TRIALS}, {"B": "T"}),
    )
)
PARTITION, POOL = (
    Subject(theorem, _FORECASTING, _one_sure_path, _forecasting, size, grown, {"eta": "1"})
    for theorem, size, grown in (
        ("fixed-share.bits", {"n": 64, "T": 400, "k": 8}, _TRACKED | {"k": (1, *_TRACKED["k"])}),
        ("uniform-past.bits", {"n": 64, "T": 400, "k": 8, "m": 3}, _TRACKED | {"m": range(2, 10)}),
    )
)
SUBJECTS = (MAJORITY, RANDOMIZED, TUNED, PARTITION, POOL)
