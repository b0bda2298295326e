"""A failure at a theorem's default eta is no verdict on code that may have another rate."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from boundlab.advice import assign
from boundlab.core.learner import Fault, Point
from boundlab.core.sequence import Sequence
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.symbols import of_kind
from boundlab.problem.problem import Problem
from boundlab.problem.space import ParameterSpace
from boundlab.usercode.observed import how_to_give

if TYPE_CHECKING:
    from boundlab.usercode.learner import UserCode

# The code's rate is measured on so many random games of this length.
_GAMES, _TRIALS = 8, 8
# Rates are tried from a ten-thousandth of the default up, on a grid that is refined so often.
_SLOWEST, _GRID, _REFINEMENTS = 1e-4, 9, 6


def require_known_rate(code: "UserCode", problem: Problem, point: Point) -> None:
    """Under log loss the default is Bayes' rule, and it stands unless another rate is in sight."""
    if "eta" not in problem.defaults or code.takes("eta"):
        return
    eta, names = problem.defaults["eta"], _possible_rates(code, problem)
    if names or problem.setting.function.bounded:
        doubt = "may have another rate"
    elif slower := _slower_rate(problem, point):
        doubt = f"learns as if its rate were {slower:.3g}"
    else:
        return
    raise BoundlabError(
        f"{code.name} fails at the default eta = {eta}, but it takes no eta, and {doubt}. If its "
        f"rate is {eta}, add {assign('eta', eta)}. " + how_to_give("eta", names)
    )


def _possible_rates(code: "UserCode", problem: Problem) -> list[str]:
    """No rate above 1 has a bound, so a whole number is none. Nor is one that is tied elsewhere."""
    claim = problem.claim
    tied = {name for name, value in claim.params.items() if value.symbols}
    whole = {name for name, value in code.parameters.items() if type(value) is int}
    numeric = code.own_names | of_kind("parameter") & code.parameters.keys()
    known = claim.symbols.union(problem.model.parameters if problem.model else (), tied)
    return sorted(numeric - known - code.whole_names - (whole - claim.params.keys()))


def _slower_rate(problem: Problem, point: Point) -> float | None:
    """The rate at which the theorem's learner is nearest to the code, if that halves the gap."""
    longer = {**point, "T": _TRIALS}
    point = longer if ParameterSpace(problem).admits(longer) else point
    model, parameters, rng = problem.model, problem.parameters(point), np.random.default_rng(0)
    if not (model and all(name in parameters for name in model.required)):
        return None
    shape = int(point["T"]), _GAMES
    random = Sequence(rng.random((*shape, parameters.n)), rng.random(shape).round())
    games = problem.placement.placed(random)
    with suppress(Fault):
        made = problem.learner.play(problem.setting, parameters, games, rng).predictions

        def gap(eta: float) -> float:
            formulas = {**parameters.formulas, "eta": Formula.of(Fraction(eta))}
            theirs = model.play(problem.setting, replace(parameters, formulas=formulas), games, rng)
            return float(abs(theirs.predictions - made)[:_TRIALS].mean())

        low, high = _SLOWEST * (default := parameters.rounded("eta")), default
        for _ in range(_REFINEMENTS):
            rates = np.geomspace(low, high, _GRID).tolist()
            best = rates.index(eta := min(rates, key=gap))
            low, high = rates[max(best - 1, 0)], rates[min(best + 1, _GRID - 1)]
        # Code that fits best at the very slowest rate does not learn at all.
        if eta > 2 * _SLOWEST * default and 2 * gap(eta) + problem.learner.tolerance < gap(default):
            return float(eta)
    return None
