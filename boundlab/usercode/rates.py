"""A failure at some learning rate is no verdict on code that may have played with another."""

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
from boundlab.formulas.parameters import Parameters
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
    """Refuse code that has failed at a rate which it may not have been playing with."""
    _require_told_its_tuning(code, problem)
    _require_rate_is_read(code, problem, point)
    _require_default_rate(code, problem, point)


def _require_told_its_tuning(code: "UserCode", problem: Problem) -> None:
    """A theorem that tunes its rate to T says nothing of code that has a `horizon` left unset."""
    params = problem.claim.params
    tuned = [name for name, value in params.items() if "T" in value.symbols]
    if not (problem.theorem and tuned) or any(map(code.takes, (*tuned, "T"))):
        return
    if unset := sorted(code.own_names - {*params, *problem.searched, *code.options}):
        ties = (
            f"If {own} is the number of trials, add {assign(own, 'T')}, and if it is {tuned[0]}, "
            f"{assign(own, tuned[0])}. If it is neither, give it its value: {assign(own)}"
            for own in unset
        )
        raise BoundlabError(
            f"{code.name} fails {problem.theorem.name}, which tunes {tuned[0]} to the number of "
            f"trials, but it is told neither. {'. '.join(ties)}"
        )


def _require_rate_is_read(code: "UserCode", problem: Problem, point: Point) -> None:
    """Code with **kwargs takes eta, though it may look for its rate under another name."""
    if "eta" in code.parameters or not code.takes("eta") or problem.setting.bandit:
        return
    parameters = problem.parameters(point := _for_random_games(problem, point))
    if "eta" not in parameters or parameters.varies("eta"):
        return
    halved = _at_rate(parameters, parameters.rounded("eta") / 2)
    games, setting = _random_games(problem, point), problem.setting
    with suppress(Fault):
        one, other = (
            code.play(setting, each, games, np.random.default_rng(0)).losses
            for each in (parameters, halved)
        )
        if games.n > 1 and games.T > 1 and (one == other).all():
            raise BoundlabError(
                f"{code.name} fails, but plays alike whatever eta it is given among its keywords. "
                f"If it knows the rate by another name, tie the two, as in {assign('lr', 'eta')}. "
                "If not, name eta in its signature."
            )


def _require_default_rate(code: "UserCode", problem: Problem, point: Point) -> None:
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
    point = _for_random_games(problem, point)
    model, parameters, rng = problem.model, problem.parameters(point), np.random.default_rng(0)
    if not (model and all(name in parameters for name in model.required)):
        return None
    games = _random_games(problem, point)
    with suppress(Fault):
        made = problem.learner.play(problem.setting, parameters, games, rng).predictions

        def gap(eta: float) -> float:
            theirs = model.play(problem.setting, _at_rate(parameters, eta), games, rng)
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


def _for_random_games(problem: Problem, point: Point) -> Point:
    longer = {**point, "T": _TRIALS}
    return longer if ParameterSpace(problem).admits(longer) else point


def _random_games(problem: Problem, point: Point) -> Sequence:
    rng, shape = np.random.default_rng(0), (int(point["T"]), _GAMES)
    games = Sequence(rng.random((*shape, int(point["n"]))), rng.random(shape).round())
    return problem.placement.placed(games)


def _at_rate(parameters: Parameters, eta: float) -> Parameters:
    point = {name: value for name, value in parameters.point.items() if name != "eta"}
    formulas = {**parameters.formulas, "eta": Formula.of(Fraction(eta))}
    return replace(parameters, point=point, formulas=formulas)
