"""How many faulty learners the search catches, and whether it accuses a valid one.

python -m benchmarks.zoo [TABLE ...] [--budget STEPS] [--first SEED] [--seeds N]

The generated tables have a new learner for each seed. The others run each learner on each seed.
"""

import argparse
import math
import statistics
from collections.abc import Iterator
from itertools import chain, product

from boundlab.checking.request import DEFAULT_BUDGET
from zoo.cases import FAULTY, VALID, Case
from zoo.generator import correct, generated
from zoo.searchers import by_boundlab, by_hypothesis


def by_bound(case: Case, budget: int, seed: int) -> int | None:
    return by_boundlab(case.problem(), budget, seed)


def by_match(case: Case, budget: int, seed: int) -> int | None:
    """With both, a check fails if either does. This counts the steps of `match` first."""
    if steps := by_boundlab(case.problem(matching=True), budget, seed):
        return steps
    return (steps := by_bound(case, budget, seed)) and budget + steps


def baseline(case: Case, budget: int, seed: int) -> int | None:
    return by_hypothesis(case.problem(), budget, seed)


def faults(seeds: range) -> Iterator[tuple[Case, int]]:
    return ((generated(seed).case, seed) for seed in seeds)


TABLES = {
    "generated": (by_bound, faults),
    "matched": (by_match, faults),
    "hypothesis": (baseline, faults),
    "correct": (by_bound, lambda seeds: ((correct(seed), seed) for seed in seeds)),
    "faulty": (by_bound, lambda seeds: product(chain(*FAULTY.values()), seeds)),
    "valid": (by_bound, lambda seeds: product(VALID, seeds)),
}


def tabulate(name: str, budget: int, seeds: range) -> None:
    """The median counts a miss as taking for ever."""
    (search, runs), every = TABLES[name], []
    for case, seed in runs(seeds):
        every.append(search(case, budget, seed) or math.inf)
        print(f"{seed:6} {every[-1]:>7} {case.name}", flush=True)
    caught, median = sum(map(math.isfinite, every)), statistics.median(every)
    print(f"{name}: refuted in {caught} of {len(every)} runs, at a median of {median:,.0f} steps\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=[*TABLES])
    parser.add_argument("--budget", type=int, default=DEFAULT_BUDGET)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()
    for name in arguments.tables:
        tabulate(name, arguments.budget, range(arguments.first, arguments.first + arguments.seeds))


if __name__ == "__main__":
    main()
