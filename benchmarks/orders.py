"""Claims of the wrong order, and how many survive: `python -m benchmarks.orders`.

Each is false for every constant C, which is drawn from the seed. Most are below what any learner
can do. The rest are below what this one does: a vote errs on every trial of some game, and a
learner that never forgets takes as long to leave an expert as it has followed it.
"""

import argparse
import time
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

import boundlab

Check = tuple[str, str, Mapping[str, Any]]  # a learner, a claim and the options
_UNSEEN = Path(__file__).with_name("unseen_orders.toml")


class Claims(NamedTuple):
    """Each of the `learners` is given each of the `bounds` on its regret."""

    learners: str
    bounds: tuple[str, ...]
    options: Mapping[str, Any] = MappingProxyType({})


_LOG = {"loss": "log"}
_SHARING = _LOG | {"assume": "0 < alpha < 1"}
_SHIFTS, _STAYING = "k*ln(T/alpha)", "ln(1/(1 - alpha))"
_IN_ETA = ("C*(1 + sqrt(ln(n)))/eta + C*eta*T", "C*(1 + ln(n))/eta + C*eta*T^(2/3)")
_SQUARE = {"loss": "square"}
_LENGTH = "(t2 - t1 + 1)"
_FORGETTING = (
    f"C*ln(n*T)/eta + C*eta*{_LENGTH}",
    "C*ln(n*t2)/eta + C*eta*t2",
    "C*(k + 1)*ln(n*T)/eta + C*eta*T",
)
_TRACKING = (
    f"C*sqrt(k + 1)*ln(n*T/alpha) + C*T*{_STAYING}",
    f"C*ln(n) + C*{_SHIFTS} + C*T*{_STAYING}",
    f"C*sqrt(m)*ln(n) + C*{_SHIFTS} + C*T*{_STAYING}",
    f"C*ln(n*t2/alpha) + C*sqrt({_LENGTH})*{_STAYING}",
)
_DRIFTING = f"ln(n*T/alpha)/eta + C*T*{_STAYING}/eta + C*eta*T"

CLAIMS = (
    Claims(
        "anytime-hedge adahedge normalhedge-dt adanormalhedge ml-poly regret-matching "
        "regret-matching-plus follow-the-leader",
        (
            "C*sqrt(T)",
            "C*sqrt(T)*ln(2 + ln(n)) + C*ln(n)",
            "C*sqrt(T)*(1 + ln(n))^(1/4) + C*ln(n)",
            "C*n*T^(1/3)",
            "C*n*ln(T + 1)",
        ),
    ),
    Claims("hedge multiplicative-weights boa optimistic-hedge eg ml-prod", _IN_ETA),
    Claims("ogd", ("C/eta + C*eta*n*T^(2/3)", "C/eta + C*eta*T")),
    Claims(
        "randomized-weighted-majority",
        ("C*(1 + sqrt(ln(n)))/(1 - beta) + C*ln(1/beta)*T", "C*n/(1 - beta) + C*sqrt(T)"),
    ),
    Claims("weighted-majority halving", ("C*(best + 1)*ln(2 + ln(n))", "C*n*sqrt(T)")),
    Claims(
        "anytime-exp3 tsallis-inf",
        ("C*sqrt(T)*ln(n + 1)", "C*sqrt(T)*n^(1/4)", "C*n*T^(1/3)", "C*n*ln(T + 1)"),
    ),
    Claims(
        "exp3 exp3-ix",
        ("C*(1 + ln(n))/eta + C*eta*T", "C*(1 + ln(n))/eta + C*eta*n*T^(2/3)"),
    ),
    Claims(
        "exp3-gains",
        ("C*(1 + ln(n))/gamma + C*gamma*T", "C*n*(1 + ln(n))/gamma + C*gamma*T^(2/3)"),
        {"assume": "gamma > 0"},
    ),
    Claims("static-expert", ("C*(1 + sqrt(ln(n)))", "C*ln(2 + ln(n))"), _LOG),
    Claims(
        "fixed-share fixed-share-others uniform-past decaying-past",
        (
            f"C*(k + 1)*(1 + sqrt(ln(n))) + C*{_SHIFTS} + C*T*{_STAYING}",
            f"C*(k + 1)*(1 + ln(n)) + C*{_SHIFTS} + C*sqrt(T)*{_STAYING}",
        ),
        _SHARING,
    ),
    Claims(
        "variable-share",
        (f"C*(k + 1)*(1 + sqrt(ln(n))) + C*{_SHIFTS} + C*T*{_STAYING}",),
        {"assume": "0 < alpha < 1"},
    ),
    Claims(
        "anytime-fixed-share",
        ("C*(k + 1)*(1 + sqrt(ln(n)) + ln(T))", "C*(k + 1)*(1 + ln(n) + ln(1 + ln(T)))"),
        _LOG,
    ),
    # Against shifts, intervals and mixtures.
    Claims("hedge multiplicative-weights boa optimistic-hedge eg", _FORGETTING),
    Claims("static-expert eg", _FORGETTING, _SQUARE),
    Claims("eg", _FORGETTING, {"loss": "absolute"}),
    Claims("eg", _FORGETTING, {"loss": "hellinger", "range": (0.1, 0.9)}),
    Claims(
        "anytime-hedge adahedge normalhedge-dt adanormalhedge ml-poly regret-matching",
        ("C*sqrt(n*t2*ln(t2 + 1))", "C*sqrt((k + 1)*n*T*ln(T + 1))"),
    ),
    Claims("regret-matching-plus", (f"C*sqrt(n*{_LENGTH})*ln(t2 + 1)", "C*n*sqrt(T + k)")),
    Claims("fixed-share fixed-share-others uniform-past decaying-past", _TRACKING, _SHARING),
    Claims("fixed-share", (f"C*m*ln(n) + C*{_SHIFTS} + C*T*{_STAYING}",), _SHARING),
    Claims(
        "anytime-fixed-share",
        (f"C*ln(n*{_LENGTH})", "C*sqrt(k + 1)*ln(n*T)", "C*m*ln(n) + C*(k + 1)*ln(T)"),
        _LOG,
    ),
    Claims("static-expert", ("C*(1 + KL)/eta + C*eta*T",), _SQUARE),
    Claims(
        "eg", ("C*(1 + sqrt(KL))/eta + C*eta*T", "C*(1 + drift)*ln(n*T)/eta + C*eta*T"), _SQUARE
    ),
    Claims("ogd", ("C*sqrt(1 + drift)/eta + C*eta*n*T", "C*sqrt(1 + k)/eta + C*eta*n*T"), _SQUARE),
    Claims("fixed-share", (f"C*(1 + drift)*{_DRIFTING}",), _SHARING | _SQUARE),
    Claims(
        "fixed-share-eg uniform-past-eg", (f"C*sqrt(1 + drift)*{_DRIFTING}",), _SHARING | _SQUARE
    ),
    Claims(
        "exp3-s",
        ("C*sqrt(k + 1)*n*ln(n*T/alpha)/gamma + C*(gamma + alpha/gamma)*T",),
        {"assume": ("gamma > 0", "alpha > 0")},
    ),
    Claims("tsallis-inf anytime-exp3", ("C*sqrt((k + 1)*n*T*ln(n*T))",)),
    Claims("exp3", ("C*(k + 1)*ln(n*T)/eta + C*eta*n*T",)),
    # On other ranges.
    *(
        Claims(
            "anytime-hedge adahedge",
            ("C*sqrt(T)*(1 + ln(n))^(1/4) + C*ln(n)", "C*n*T^(1/3)"),
            {"loss": "linear", "range": ends},
        )
        for ends in [(0.25, 0.75), (-1, 1), (1, 3)]
    ),
)


def developed_on() -> Iterator[Check]:
    for learners, bounds, options in CLAIMS:
        for learner, bound in product(learners.split(), bounds):
            shifts = {"against": "path"} if "k" in bound and "m" not in bound else {}
            yield learner, f"regret <= {bound}", shifts | {**options}


def with_constants(checks: Iterable[Check], seed: int) -> Iterator[Check]:
    """Each claim gets a constant from 2 to 20."""
    rng = np.random.default_rng(seed)
    for learner, claim, options in checks:
        yield learner, claim.replace("C", str(round(2 * 10 ** rng.random()))), options


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--unseen", action="store_true", help=f"the claims of {_UNSEEN.name}")
    given = parser.parse_args()
    sets = tomllib.loads(_UNSEEN.read_text()) if given.unseen else {"false": developed_on()}
    for truth, checks in sets.items():
        verdicts = Counter[str]()
        for learner, claim, options in with_constants(checks, given.seed):
            start = time.process_time()
            verdict = boundlab.check(learner, claim, seed=given.seed, **options).verdict
            verdicts[verdict] += 1
            seconds = time.process_time() - start
            print(f"{verdict:12} {seconds:5.1f} s  {learner}: {claim}", flush=True)
        counts = (f"{count} {verdict}" for verdict, count in verdicts.most_common())
        print(f"Of the {truth} claims: {', '.join(counts)}")


if __name__ == "__main__":
    main()
