"""Runs the experiments of Bousquet and Warmuth's slides, and records them as plain data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from boundlab.bounds.catalogue import THEOREMS
from boundlab.checking.request import Request
from boundlab.checking.run import run
from boundlab.comparators import best_partition
from boundlab.core.mixability import MIXABLE_ETA
from boundlab.core.setting import UPDATES, Setting
from boundlab.core.trace import Trace
from boundlab.datasets.slides import Design
from boundlab.numerics.arrays import Array

TRACKERS = ("static-expert", "fixed-share", "uniform-past", "decaying-past")
SHOWN_EXPERTS = 3  # how many of the pool's experts have their log-weights plotted
_POINTS = 400
_SETTING = Setting(loss="square", prediction="vovk", binary_outcomes=False)


@dataclass(frozen=True)
class Tracking:
    """One learner's run. `loss`, `bound` and `log_weights` are at the experiment's `trials`.

    For each section, `recovery` has the trials before its expert holds half of the weight, or None
    if it never does, and `entry` has that expert's log-weight on the first trial.
    """

    learner: str
    alpha: float
    loss: list[float]
    bound: list[float]
    log_weights: list[list[float]]
    recovery: list[int | None]
    entry: list[float]


@dataclass(frozen=True)
class Experiment:
    """`best` is the best partition's total loss. No partition's final total is below `at_least`.

    `runs` has the TRACKERS at the tuned alpha, and `sweep` Decaying Past at several alphas.
    """

    design: Design
    trials: list[int]
    best: list[float]
    at_least: float
    runs: list[Tracking]
    sweep: list[Tracking]


@dataclass(frozen=True)
class Updates:
    """One scheme's total loss under each update, all on one sequence."""

    learner: str
    design: Design
    totals: dict[str, float]


def rounded(values: Array) -> list[float]:
    """Six significant digits, which keeps the JSON short."""
    return [float(f"{value:.6g}") for value in values]


def tuned_alpha(design: Design) -> Fraction:
    return Fraction(design.k, design.T - 1)


def run_experiment(
    design: Design, rng: np.random.Generator, *, alphas: Sequence[Fraction] = (), copies: int = 1
) -> Experiment:
    advice, outcomes, counts = grouped_sequence(design, copies, rng)
    asked = [(learner, tuned_alpha(design)) for learner in TRACKERS]
    asked += [("decaying-past", alpha) for alpha in alphas]
    watch = range(design.m + 1)
    traces = [run(_request(*pair), advice, outcomes, watch, counts) for pair in asked]
    single = traces[0].best
    losses = np.square(advice, out=advice)  # in place, since there is no room for a second table
    partition = best_partition(losses, shifts=design.k, pool=design.m)
    best = losses[np.arange(design.T), partition.path].cumsum()
    kept = np.unique(np.linspace(0, design.T - 1, _POINTS).round().astype(int))
    sizes = {name: size[kept] for name, size in _prefix_sizes(partition.path).items()}
    runs = []
    for (learner, alpha), trace in zip(asked, traces, strict=True):
        comparator = single if learner == "static-expert" else best
        bound = comparator[kept] + _regret_bound(learner, design.n, alpha, sizes)
        assert trace.log_weights is not None
        of_one_expert = replace(trace, log_weights=trace.log_weights - np.log(counts[watch]))
        runs.append(_tracking(learner, alpha, design, of_one_expert, bound, kept))
    return Experiment(
        design,
        trials=(kept + 1).tolist(),
        best=rounded(best[kept]),
        at_least=rounded(np.array([partition.lower_bound]))[0],
        runs=runs[: len(TRACKERS)],
        sweep=runs[len(TRACKERS) :],
    )


def grouped_sequence(
    design: Design, copies: int, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """The advice, the outcomes, and how many identical experts each column stands for.

    That is about `copies` for a typical column, and 1 in the pool. With those counts as the
    prior, a tracker plays just as it would with a column for every expert.
    """
    typical = design.n - design.m
    counts = np.r_[[1] * design.m, np.bincount(np.arange(typical) % math.ceil(typical / copies))]
    return *replace(design, n=len(counts)).sequence(rng), counts


def compare_updates(
    learner: str, design: Design, rng: np.random.Generator, *, copies: int = 1
) -> Updates:
    advice, outcomes, counts = grouped_sequence(design, copies, rng)
    requests = (_request(learner, tuned_alpha(design), update) for update in UPDATES)
    totals = np.array([run(x, advice, outcomes, prior=counts).losses.sum() for x in requests])
    return Updates(learner, design, dict(zip(UPDATES, rounded(totals), strict=True)))


def _request(learner: str, alpha: Fraction, update: str = "mix") -> Request:
    params = {} if learner == "static-expert" else {"alpha": alpha, "update": update}
    return Request(learner=learner, params=params, loss=_SETTING.loss)


def _prefix_sizes(path: Array) -> dict[str, Array]:
    """The trials, shifts and distinct experts in each prefix of the comparator's path."""
    trials = np.arange(len(path))
    return {
        "T": trials + 1,
        "k": (np.diff(path, prepend=path[0]) != 0).cumsum(),
        "m": np.isin(trials, np.unique(path, return_index=True)[1]).cumsum(),
    }


def _regret_bound(learner: str, n: int, alpha: Fraction, sizes: Mapping[str, Array]) -> Array:
    """The right side of the learner's main theorem."""
    eta = Fraction(MIXABLE_ETA[_SETTING.loss, "vovk"])
    bound = THEOREMS[learner].claim(_SETTING).formula.sides[1]
    return bound.floats({"n": n, "alpha": alpha, "eta": eta, "gamma": 1, **sizes})


def _tracking(
    learner: str, alpha: Fraction, design: Design, trace: Trace, bound: Array, kept: Array
) -> Tracking:
    """The record of a run, with its curves at the trials `kept` only."""
    assert trace.log_weights is not None
    current = trace.log_weights[np.arange(design.T), design.path]
    has_half = np.split(current >= np.log(0.5), design.starts[1:])
    shown = [*range(min(design.m, SHOWN_EXPERTS)), design.m]
    return Tracking(
        learner,
        alpha=0.0 if learner == "static-expert" else float(alpha),
        loss=rounded(trace.losses.cumsum()[kept]),
        bound=rounded(bound),
        log_weights=trace.log_weights[kept][:, shown].T.round(2).tolist(),
        recovery=[int(section.argmax()) if section.any() else None for section in has_half],
        entry=rounded(current[design.starts]),
    )
