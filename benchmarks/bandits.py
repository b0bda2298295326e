"""How many generated faulty bandits are caught, and whether a correct one is accused.

    python -m benchmarks.bandits faulty FIRST LAST    the generator's seeds
    python -m benchmarks.bandits correct FIRST LAST   its correct bandits, one for each seed
    python -m benchmarks.bandits valid FIRST LAST     the zoo's bandits, on the search's seeds

Each is checked with `match` and, if that passes, against its bound.
"""

import argparse
import statistics
from collections import Counter

from boundlab.checking.request import DEFAULT_BUDGET
from zoo.cases import BANDITS
from zoo.generator import correct_bandit, generated_bandit
from zoo.searchers import by_boundlab

_CASES = {
    "faulty": lambda seed: [generated_bandit(seed).case],
    "correct": lambda seed: [correct_bandit(seed)],
    "valid": lambda seed: BANDITS,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=_CASES)
    parser.add_argument("seeds", type=int, nargs=2)
    parser.add_argument("--budget", type=int, default=DEFAULT_BUDGET)
    arguments, fates, costs = parser.parse_args(), Counter[str](), []
    for seed in range(arguments.seeds[0], arguments.seeds[1] + 1):
        for case in _CASES[arguments.table](seed):
            fate = "passed"
            for test in ("match", "bound"):
                if steps := by_boundlab(case.problem(test == "match"), arguments.budget, seed):
                    fate = test
                    costs.append(steps)
                    break
            fates[fate] += 1
            if fate != ("match" if arguments.table == "faulty" else "passed"):
                print(f"{seed:<7}{fate:8}{case.name}", flush=True)
    median = f", at a median of {statistics.median(costs):,.0f} steps" if costs else ""
    print(f"{fates.total()} runs: {dict(fates)}{median}")


if __name__ == "__main__":
    main()
