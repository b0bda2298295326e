"""The search's rows of the speed table. Each gives (our seconds, the baseline's or None)."""

import math
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numpy as np

import boundlab
from benchmarks.startup import command
from benchmarks.timing import seconds, side_by_side
from boundlab.checking.request import Request
from boundlab.numerics.arrays import Array
from boundlab.search.search import Search
from zoo import bandits, valid

WITH_POOLS = (
    "uniform-past",
    "decaying-past",
    "share-theta",
    "pods-theta",
    "subset-fixed-share",
    "uniform-past-eg",
)


def small_games() -> tuple[float, float]:
    """400,000 steps of Hedge, n = 4, T = 20, against a NumPy loop that plays a game at a time."""
    steps, n, T, eta = 400_000, 4, 20, 0.5
    params, rng = {"n": n, "T": T, "eta": eta}, np.random.default_rng(0)

    def one_game() -> bool:
        advice, outcomes = rng.random((T, n)), rng.integers(2, size=T)
        totals, loss, holds = np.zeros(n), 0.0, True
        for t in range(T):
            weights = np.exp(-eta * (totals - totals.min()))
            losses = abs(advice[t] - outcomes[t])
            loss += weights @ losses / weights.sum()
            totals += losses
            holds &= loss - totals.min() <= np.log(n) / eta + eta * (t + 1) / 8
        return holds

    ours = seconds(lambda: boundlab.check("hedge", "hedge", params=params, budget=steps))
    return ours, 20 * seconds(lambda: [one_game() for _ in range(steps // T // 20)])


def pure_python_learner() -> tuple[float, None]:
    """Hedge in plain Python, at the default budget."""
    return seconds(lambda: boundlab.check(valid.PureHedge, "hedge"), repeat=1), None


class _MLProd:
    def __init__(self, n: int, eta: float) -> None:
        self.logs, self.eta = np.zeros(n), eta

    def weights(self) -> Array:
        masses = np.exp(self.logs - self.logs.max())
        self.played: Array = masses / masses.sum()
        return self.played

    def update(self, losses: Array) -> None:
        self.logs += np.log1p(self.eta * (self.played @ losses - losses))


def rule_against_class() -> tuple[float, float]:
    """The search on a rule, against that on the same algorithm as a class. Proving is left out."""
    claim, params = "regret <= ln(n)/eta + eta*sum(r^2)", {"prediction": "draw", "eta": 0.25}
    checks = [partial(boundlab.check, x, claim, params=params) for x in ("ml-prod", _MLProd)]
    rule, code = side_by_side(*checks)
    rule_proof, code_proof = side_by_side(*(partial(check, budget=1) for check in checks))
    return rule - rule_proof, code - code_proof


def pool_against_expert(learner: str) -> tuple[float, float]:
    """The main theorems of a learner that remembers a pool and of Hedge, as whole commands."""
    return command("check", learner, learner), command("check", "hedge", "hedge")


def unproved_pool_against_expert(learner: str) -> tuple[float, float]:
    """The searches of those theorems as if they had no proof, so that trends are followed too."""

    def searching(name: str) -> float:
        (problem,) = Request(learner=name, claim=name).problems()
        return seconds(lambda: [Search(problem, 200_000, [x]).run() for x in range(3)], repeat=1)

    return searching(learner), searching("hedge")


def overhead_predicting() -> tuple[float, float]:
    """A check of NumPy code with predict and update, against the time inside that code."""
    return _overhead(valid.AggregatingAlgorithm, "static-expert", params={"prediction": "vovk"})


def overhead_weighing() -> tuple[float, float]:
    """The same for code with weights and update."""
    return _overhead(valid.Hedge, "hedge")


def overhead_whole_sequence() -> tuple[float, float]:
    """The same for a function that loops over the whole sequence."""
    return _overhead(valid.fixed_share_forecasts, "fixed-share", loss="log")


def overhead_bandit() -> tuple[float, float]:
    """A check of Exp3 in plain Python, against the time inside that code."""
    return _overhead(bandits.PureExp3, "exp3")


def _overhead(learner: Any, claim: str, **options: Any) -> tuple[float, float]:
    """The time inside is that of making the same calls again, recorded on a second check."""
    calls: list[tuple[tuple[Any, ...], dict[str, Any], list[Any]]] = []

    @wraps(learner, updated=())
    def recorded(*arguments: Any, **keywords: Any) -> Any:
        calls.append((arguments, keywords, log := []))
        made = learner(*arguments, **keywords)
        return _Recorder(made, log) if isinstance(learner, type) else made

    def again() -> None:
        for arguments, keywords, log in calls:
            made = learner(*arguments, **keywords)
            for method, given in log:
                method(made, *given)

    # This comes first, since the record is large and the check's fork would pay for copying it.
    whole = seconds(lambda: boundlab.check(learner, claim, **options))
    boundlab.check(recorded, claim, timeout=math.inf, **options)  # in this process
    return whole, seconds(again)


class _Recorder:
    def __init__(self, learner: Any, log: list[Any]) -> None:
        self._learner, self._log = learner, log

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(type(self._learner), name)

        def call(*given: Any) -> Any:
            self._log.append((method, given))
            return method(self._learner, *given)

        return call
