"""Runs all that `boundlab report` shows: the checks of the catalogue, and the experiments."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from boundlab.bounds.catalogue import CATALOGUE, ERRATA
from boundlab.checking import executors
from boundlab.checking.catalogue import catalogue_requests, entry_of
from boundlab.checking.parallel import Progress, run_all
from boundlab.checking.request import DEFAULT_BUDGET, Request
from boundlab.datasets import slides
from boundlab.datasets.slides import Design
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.learners.rules.files import built_in_rules
from boundlab.papers.experiments.exact import (
    Bits,
    MostMistakes,
    MostRegret,
    bits_at,
    hedge_case,
    majority_cases,
)
from boundlab.papers.experiments.notes import World, run_worlds
from boundlab.papers.experiments.slides import Experiment, Updates, compare_updates, run_experiment
from boundlab.reporting.charts import LONG_GAME, LongGame
from boundlab.results.result import Result
from boundlab.results.serial import from_json, read_document

_LONG_BUDGET = 5_000
_ALPHAS = tuple(Fraction(1, 10**power) for power in (4, 3, 2, 1))


@dataclass(frozen=True)
class Plan:
    """What to run, and at what sizes.

    `budget` is for the search against a theorem, which can be short since the theorem is also
    proved. An erratum gets the default budget.

    The Max and Projection Updates over a decaying past take quadratic time, so they are compared
    among `quadratic_n` experts.
    """

    claims: Sequence[str]
    budget: int
    designs: tuple[Design, Design, Design]
    quadratic_n: int
    majority_sizes: Sequence[int]
    horizons: Sequence[int]


FULL = Plan(
    claims=(*CATALOGUE, *built_in_rules()),
    budget=40_000,
    designs=(slides.THREE_EXPERTS, slides.TEN_EXPERTS, slides.LONG_AND_SHORT),
    quadratic_n=200,
    majority_sizes=(2, 3, 4, 7, 8, 16, 32, 64),
    horizons=(1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000),
)
QUICK = Plan(
    claims=(
        "weighted-majority.half",
        "randomized-weighted-majority",
        "fixed-share",
        "uniform-past",
        "boa",
        "erratum.natural-log",
        "erratum.partition-bits",
    ),
    budget=5_000,
    designs=(Design(100, 3, [80] * 7), Design(100, 4, [80] * 8), Design(100, 2, [90, 60] * 3)),
    quadratic_n=10,
    majority_sizes=(2, 4, 7),
    horizons=(1, 10, 100),
)


@dataclass(frozen=True, kw_only=True)
class Study:
    """The results of all the experiments.

    `bits` has the counts at each experiment's size. `bits_by_shifts` has them at the size of the
    second experiment, as the number of shifts varies.

    Many bounds are met on the first trial, so `long_games` has a game to plot for each claim.
    """

    seed: int
    experiments: list[Experiment]
    updates: list[Updates]
    worlds: list[World]
    majority: list[MostMistakes]
    hedge: list[MostRegret]
    bits: list[Bits]
    bits_by_shifts: list[Bits]
    long_games: dict[str, LongGame]


def run_study(
    plan: Plan,
    *,
    seed: int = 0,
    budget: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> tuple[list[Result], Study]:
    """Check the plan's claims, while another process runs the experiments.

    The experiments run one after another, since two of their tables would not fit in 2 GB.
    """
    requests = [
        replace(request, budget=_budget(request, plan) if budget is None else budget)
        for request in catalogue_requests(seed=seed)
        if request.claim in plan.claims
    ]
    for request in requests:
        request.problems()  # a bad seed or budget is refused before anything runs
    longer = [_lengthened(request) for request in requests]
    with executors.processes(1) as workers:
        running = workers.executor.submit(run_experiments, plan, seed)
        if jobs == 1:
            running.exception()  # wait for it, so that only one core is busy
        results = run_all([*requests, *longer], jobs=jobs, progress=progress)
        if any(result.interrupted for result in results):
            raise KeyboardInterrupt
        try:
            study = running.result()
        except (MemoryError, workers.death):
            raise BoundlabError(
                "The experiments' process died. They need 1.3 GB of memory: try --quick."
            ) from None
    return _combined(results[: len(requests)], results[len(requests) :], study)


def _budget(request: Request, plan: Plan) -> int:
    return DEFAULT_BUDGET if request.claim in ERRATA else plan.budget


def _lengthened(request: Request) -> Request:
    """The same claim on games long enough to plot, with a few shifts if it is about a tracker."""
    theorem = CATALOGUE.get(request.claim)  # no built-in rule is a tracker
    symbols = Formula.of(theorem.statement).symbols - theorem.params.keys() if theorem else set()
    assume = (f"T >= {LONG_GAME}", "T <= 60", "n >= 3", *["k >= 2", "k <= 6"] * ("k" in symbols))
    rates = dict.fromkeys(sorted(symbols & {"alpha", "theta"}), "1/10")
    budget = min(request.budget, _LONG_BUDGET)
    return replace(request, assume=assume, params={**request.params, **rates}, budget=budget)


def _combined(
    checked: Sequence[Result], lengthened: Sequence[Result], study: Study
) -> tuple[list[Result], Study]:
    """Merge each claim's two searches, and add the second search's games to the study."""
    long_games = {
        str(entry_of(result)): LongGame(game.n, game.T, game.k, game.curve)
        for result in lengthened
        if (game := result.closest)
    }
    return [*map(_merged, checked, lengthened)], replace(study, long_games=long_games)


def _merged(first: Result, second: Result) -> Result:
    """The search that found a witness if one did, or else both added together."""
    if first.witness or second.witness:
        return first if first.witness else second
    tighter = max(first, second, key=lambda result: round(result.tightness or 0, 9))
    return replace(
        first,
        budget=first.budget + second.budget,
        steps=first.steps + second.steps,
        games=dict(Counter(first.games) + Counter(second.games)),
        undecided=first.undecided + second.undecided,
        most_experts=max(first.most_experts, second.most_experts),
        most_trials=max(first.most_trials, second.most_trials),
        profile=first.profile + second.profile,
        tightness=tighter.tightness,
        closest=tighter.closest,
    )


def run_experiments(plan: Plan, seed: int) -> Study:
    def rng(part: int) -> np.random.Generator:
        return np.random.default_rng([seed, part])

    first, second, third = plan.designs
    small = replace(first, n=plan.quadratic_n)
    compared = (("uniform-past", first), ("uniform-past", small), ("decaying-past", small))
    shifts = np.unique(np.geomspace(second.m - 1, second.T // 4, 40).round().astype(int)).tolist()
    return Study(
        seed=seed,
        experiments=[
            run_experiment(first, rng(0)),
            run_experiment(second, rng(1)),
            run_experiment(third, rng(2), alphas=_ALPHAS),
        ],
        updates=[compare_updates(learner, design, rng(0)) for learner, design in compared],
        worlds=run_worlds(rng(3)),
        majority=majority_cases(plan.majority_sizes, range(4)),
        hedge=[hedge_case(T) for T in plan.horizons],
        bits=[bits_at(n=d.n, T=d.T, k=d.k, m=d.m) for d in plan.designs],
        bits_by_shifts=[bits_at(n=second.n, T=second.T, k=k, m=second.m) for k in shifts],
        long_games={},
    )


def read_study(path: Path) -> Study | None:
    """The experiments in a saved report. The JSON of a check has none."""
    entry = read_document(path).get("study")
    try:
        study: Study | None = None if entry is None else from_json(Study, entry)
    except ValueError as error:
        raise BoundlabError(f"The experiments in {path} are damaged: {error}.") from None
    return study
