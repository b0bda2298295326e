"""How many rules of a file are proved, how quickly, and whether any mutant is proved wrongly.

    python -m benchmarks.proofs FILE.toml [--coq] [--mutants COUNT] [--seed SEED]

With --coq, each certificate is compiled. A mutant has one number or one operator changed. It is
searched whether or not it is proved, and the exit code is 1 if any is both proved and refuted.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import time
import tomllib
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import boundlab
from boundlab.errors import InternalError

_MUTABLE = ("params", "own", "inputs", "hints", "state", "weight", "share", "let", "claim")
_PART = re.compile(r"(?<![\w.])\d+(\.\d+)?|[-+*/]|\b(max|min)\b")
_SWAPS = {"+": "-", "-": "+", "*": "/", "/": "*", "max": "min", "min": "max"}
_MUTANT_BUDGET = 20_000


def measure(name: str, table: dict[str, Any], *, coq: bool) -> list[str]:
    """What can be said of one rule, from a check at the default budget."""
    rule, start = boundlab.Rule(name, **table), time.process_time()
    found = [verdict := boundlab.check(rule).verdict]
    seconds = time.process_time() - start
    found += ["proved within 5 s"] * (verdict == "proved" and seconds <= 5)
    found += ["accepted by Coq"] * (coq and verdict == "proved" and _compiles(rule))
    print(f"{name:32}{seconds:6.1f} s  {', '.join(found)}", flush=True)
    return found


def _compiles(rule: boundlab.Rule) -> bool:
    with TemporaryDirectory() as folder:
        try:
            boundlab.check(rule, budget=1, certificate=folder)
        except boundlab.BoundlabError:
            return False
        commands = (["coq_makefile", "-f", "_CoqProject", "-o", "Makefile"], ["make"])
        runs = (subprocess.run(x, cwd=folder, capture_output=True) for x in commands)
        return all(run.returncode == 0 for run in runs)


def mutant(table: dict[str, Any], rng: random.Random) -> dict[str, Any]:
    key = rng.choice([key for key in _MUTABLE if _PART.search(json.dumps(table.get(key)))])
    part = rng.choice([*_PART.finditer(text := json.dumps(table[key]))])
    new = _SWAPS.get(part[0]) or f"{rng.choice([0.5, 0.9, 1.1, 2]) * (float(part[0]) or 1):g}"
    return table | {key: json.loads(text[: part.start()] + new + text[part.end() :])}


def fate(table: dict[str, Any]) -> str:
    try:
        return boundlab.check(boundlab.Rule(**table), budget=_MUTANT_BUDGET).verdict
    except InternalError as error:  # which is how a check ends that has a proof and a witness
        print(f"{table}\n{error}", flush=True)
        return "contradiction"
    except boundlab.BoundlabError:
        return "refused"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--coq", action="store_true")
    parser.add_argument("--mutants", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    tables, rng = tomllib.loads(given.file.read_text()), random.Random(given.seed)
    if given.mutants:
        chosen = rng.choices([*tables.values()], k=given.mutants)
        mutants = {json.dumps(each := mutant(table, rng)): each for table in chosen}
        tally = Counter(map(fate, mutants.values()))
    else:
        tally = Counter(x for pair in tables.items() for x in measure(*pair, coq=given.coq))
    print(dict(tally))
    return int("contradiction" in tally)


if __name__ == "__main__":
    sys.exit(main())
