"""Runs all that `boundlab report` shows: the checks of the catalogue, and the experiments."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from boundlab.bounds.catalogue import CATALOGUE, ERRATA
from boundlab.bounds.sources import NOTES, SLIDES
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
from boundlab.papers.experiments.growth import SUBJECTS, Growth, measure
from boundlab.papers.experiments.notes import World, run_worlds
from boundlab.papers.experiments.slides import Experiment, Updates, compare_updates, run_experiment
from boundlab.reporting.charts import LONG_GAME, LongGame
from boundlab.results.result import Result
from boundlab.results.serial import from_json, read_document

# The theorems that put a bit count right, and the errata of the notes and the slides.
IN_BITS = (
    "fixed-share.bits",
    "subset-fixed-share.bits",
    "uniform-past.bits",
    "share-theta.twice-bits",
)
MAIN_ERRATA = [x.name for x in ERRATA.values() if x.source.startswith((str(NOTES), str(SLIDES)))]
MAIN_THEOREMS = {*(subject.theorem for subject in SUBJECTS), *IN_BITS}
MAIN_CLAIMS = {*MAIN_THEOREMS, *MAIN_ERRATA}

_LONG_BUDGET = 2_000
_ALPHAS = tuple(Fraction(1, 10**power) for power in (4, 3, 2, 1))


@dataclass(frozen=True)
class Plan:
    """What to run, and at what sizes.

    `budget` is for the search against a theorem, which can be short since the theorem is also
    proved. An erratum gets the default budget.

    The Max and Projection Updates over a decaying past take quadratic time, so they are compared
    among `quadratic_n` experts. The slides' experiments have `copies` of each typical expert,
    which divides their time and memory by as much. `stride` thins out the sizes in `Study.growth`.
    """

    claims: Sequence[str]
    budget: int
    designs: tuple[Design, Design, Design]
    quadratic_n: int
    copies: int
    stride: int
    majority_sizes: Sequence[int]
    horizons: Sequence[int]


FULL = Plan(
    claims=(*CATALOGUE, *built_in_rules()),
    budget=20_000,
    designs=(slides.THREE_EXPERTS, slides.TEN_EXPERTS, slides.LONG_AND_SHORT),
    quadratic_n=200,
    copies=10,
    stride=1,
    majority_sizes=(2, 3, 4, 7, 8, 16, 32, 64),
    horizons=(1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000),
)
QUICK = Plan(
    claims=(
        *sorted(MAIN_THEOREMS),
        "fixed-share",
        "uniform-past",
        "boa",
        "erratum.natural-log",
        "erratum.partition-bits",
        "erratum.pool-bits",
    ),
    budget=5_000,
    designs=(Design(100, 3, [80] * 7), Design(100, 4, [80] * 8), Design(100, 2, [90, 60] * 3)),
    quadratic_n=10,
    copies=2,
    stride=4,
    majority_sizes=(2, 4, 7),
    horizons=(1, 10, 100),
)


@dataclass(frozen=True, kw_only=True)
class Study:
    """The results of all the experiments.

    `bits` has the counts at each experiment's size. `bits_by_shifts` has them at the size of the
    second experiment, as the number of shifts varies.

    Many bounds are met on the first trial, and `long_games` has a game to plot for each of those.
    `growth` is by theorem. Files from earlier releases lack it.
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
    copies: int = 1
    growth: dict[str, Growth] = field(default_factory=dict)


def run_main(
    plan: Plan,
    *,
    seed: int = 0,
    budget: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> tuple[list[Result], Study]:
    """Check the claims that the main report shows, and run the experiments."""
    requests = [x for x in _requests(plan, seed, budget) if x.claim in MAIN_CLAIMS]
    results = _checked(requests, jobs, progress)
    try:
        return results, run_experiments(plan, seed)
    except MemoryError:
        raise BoundlabError("The experiments ran out of memory. Try --quick.") from None


def run_rest(
    plan: Plan,
    done: Sequence[Result],
    study: Study,
    *,
    seed: int = 0,
    budget: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> tuple[list[Result], Study]:
    """Check the plan's other claims, and add a game to plot for each that lacks one."""
    requests, results = _requests(plan, seed, budget), {entry_of(x): x for x in done}
    rest = [request for request in requests if request.claim not in results]
    results |= {entry_of(x): x for x in _checked(rest, jobs, progress)}
    longer = [_lengthened(x) for x in requests if _shows_little(results[x.claim])]
    long_games = {}
    for result in _checked(longer, jobs, progress):
        name = str(entry_of(result))
        if result.witness and not results[name].witness:
            results[name] = result
        elif not result.witness and _is_tighter(result, results[name]):
            results[name] = replace(
                results[name],
                closest=result.closest,
                tightness=result.tightness,
                profile=results[name].profile + result.profile,
            )
        elif game := result.witness or result.closest:
            long_games[name] = LongGame(game.n, game.T, game.k, game.curve, game.params)
    return [results[x.claim] for x in requests], replace(study, long_games=long_games)


def _requests(plan: Plan, seed: int, budget: int | None) -> list[Request]:
    def steps(claim: str) -> int:
        usual = DEFAULT_BUDGET if claim in ERRATA else plan.budget
        return usual if budget is None else budget

    requests = catalogue_requests(seed=seed)
    return [replace(x, budget=steps(x.claim)) for x in requests if x.claim in plan.claims]


def _checked(
    requests: Sequence[Request], jobs: int | None, progress: Progress | None
) -> list[Result]:
    results = run_all(requests, jobs=jobs, progress=progress)
    if any(result.interrupted for result in results):
        raise KeyboardInterrupt
    return results


def _is_tighter(second: Result, first: Result) -> bool:
    """Whether the second search found a worse game than the one that the report would show."""
    return not first.witness and (second.tightness or 0) > (first.tightness or 0)


def _shows_little(result: Result) -> bool:
    """Whether its game is too short to plot, or has no shift to track."""
    if result.witness:
        return result.witness.T == 1
    return bool((game := result.closest) and (game.T < LONG_GAME or game.k == 0))


def _lengthened(request: Request) -> Request:
    """The same claim on games long enough to plot, with a few shifts if it is about a tracker."""
    theorem = CATALOGUE.get(request.claim)  # no built-in rule is a tracker
    symbols = Formula.of(theorem.statement).symbols - theorem.params.keys() if theorem else set()
    assume = (f"T >= {LONG_GAME}", "T <= 60", "n >= 3", *["k >= 2", "k <= 6"] * ("k" in symbols))
    rates = dict.fromkeys(sorted(symbols & {"alpha", "theta"}), "1/10")
    budget = min(request.budget, _LONG_BUDGET)
    return replace(request, assume=assume, params={**request.params, **rates}, budget=budget)


def run_experiments(plan: Plan, seed: int) -> Study:
    def rng(part: int) -> np.random.Generator:
        return np.random.default_rng([seed, part])

    first, second, third = plan.designs
    small = replace(first, n=plan.quadratic_n)
    shifts = np.unique(np.geomspace(second.m - 1, second.T // 4, 40).round().astype(int)).tolist()
    return Study(
        seed=seed,
        copies=plan.copies,
        experiments=[
            run_experiment(first, rng(0), copies=plan.copies),
            run_experiment(second, rng(1), copies=plan.copies),
            run_experiment(third, rng(2), alphas=_ALPHAS, copies=plan.copies),
        ],
        updates=[
            compare_updates("uniform-past", first, rng(0), copies=plan.copies),
            compare_updates("uniform-past", small, rng(0)),
            compare_updates("decaying-past", small, rng(0)),
        ],
        worlds=run_worlds(rng(3)),
        majority=majority_cases(plan.majority_sizes, range(4)),
        hedge=[hedge_case(T) for T in plan.horizons],
        bits=[bits_at(n=d.n, T=d.T, k=d.k, m=d.m) for d in plan.designs],
        bits_by_shifts=[bits_at(n=second.n, T=second.T, k=k, m=second.m) for k in shifts],
        long_games={},
        growth={x.theorem: measure(x, rng(4), plan.stride) for x in SUBJECTS},
    )


def read_study(path: Path) -> Study | None:
    """The experiments in a saved report. The JSON of a check has none."""
    entry = read_document(path).get("study")
    try:
        study: Study | None = None if entry is None else from_json(Study, entry)
    except ValueError as error:
        raise BoundlabError(f"The experiments in {path} are damaged: {error}.") from None
    return study
