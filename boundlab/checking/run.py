"""Running a learner once, on a user's own sequence."""

import math
from collections import abc
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np

from boundlab.checking.request import Request
from boundlab.core.learner import Fault, Learner, Point
from boundlab.core.losses import LINEAR
from boundlab.core.sequence import Sequence, require_advice, unread_sequence
from boundlab.core.trace import Trace
from boundlab.errors import BoundlabError
from boundlab.formulas.bases import equations, require_no_base
from boundlab.formulas.parameters import resolved
from boundlab.isolation.timeouts import one_at_a_time
from boundlab.learners import is_model
from boundlab.learners.builtin import BuiltIn
from boundlab.problem.build import build_for_run
from boundlab.problem.definedness import require_parameters
from boundlab.problem.problem import Problem
from boundlab.problem.settings import feedback_of
from boundlab.problem.space import ParameterSpace


def run(
    request: Request,
    advice: Any,
    outcomes: Any,
    watch: abc.Sequence[int] | None = None,
    prior: Any = None,
    values: abc.Mapping[str, Any] | None = None,
) -> Trace:
    """Without `outcomes`, `advice` is a matrix of losses, for a learner that draws an expert."""
    if outcomes is None and request.loss != "portfolio":
        request = _for_losses(request)
    problem = _with_own_pool(build_for_run(request.load_learner(), request))
    require_no_base(equations(problem.claim.params))
    learner, setting = problem.learner, problem.setting
    game = unread_sequence(advice, outcomes, setting, values)
    if prior is not None:
        game = replace(game, shares=_shares(prior, game, learner))
    parameters = problem.parameters(point_for(problem, game))
    rng, watch = (
        np.random.default_rng(request.seed),
        None if watch is None else _columns(watch, game),
    )
    try:
        with one_at_a_time():
            if watch is None and (trace := learner.run_streamed(setting, parameters, game)):
                return trace
            require_advice(
                game, setting, absences=learner.sleeps, has_outcomes=outcomes is not None
            )
            return learner.run(setting, parameters, game, rng, watch)
    except Fault as fault:
        where = f" on trial {fault.trial}" if fault.trial else ""
        raise BoundlabError(f"{problem.learner.name} failed{where}. {fault}") from fault.__cause__


def _for_losses(request: Request) -> Request:
    if request.loss not in (None, "absolute", LINEAR.name):
        raise BoundlabError(
            f"A matrix of losses needs no loss function, but {request.loss} was given."
        )
    params = {"prediction": "draw", **request.params}
    learner = request.load_learner()
    model = learner if is_model(request.learner) else None
    assert model is None or isinstance(model, BuiltIn)
    if params["prediction"] != "draw" or (model and "draw" not in model.predictions):
        raise BoundlabError(
            "With losses alone a learner can only draw an expert. Give advice and outcomes."
        )
    # Losses in [0, 1] are also advice under absolute loss at the outcome 0, which any code can
    # play.
    unit = request.range is None and request.loss != LINEAR.name and not (model and model.variables)
    unit = unit and not request.gains and feedback_of(request, learner) == "full"
    return replace(request, loss="absolute" if unit else LINEAR.name, params=params)


def _shares(prior: Any, game: Sequence, learner: Learner) -> tuple[int, ...]:
    if not learner.takes_prior:
        raise BoundlabError(
            f"{learner.name} takes no prior. Code takes one if its signature names it."
        )
    try:
        weights = [Fraction(repr(weight)) for weight in np.asarray(prior, dtype=float).tolist()]
    except (TypeError, ValueError):
        weights = []
    if len(weights) != game.columns or min(weights) <= max(weights) / 10**100:
        raise BoundlabError(
            f"The prior needs a positive number for each of the {game.columns} experts, within a "
            "factor of 1e100 of each other."
        )
    common = math.lcm(*(weight.denominator for weight in weights))
    return tuple(int(weight * common) for weight in weights)


def _with_own_pool(problem: Problem) -> Problem:
    """In a run, a learner's `m` is only its parameter: no path need use that many experts."""
    claim, learner = problem.claim, problem.learner
    given = [each for each in claim.assumptions if each.sides[0].text == "m"]
    if not (given and isinstance(learner, BuiltIn) and "m" in learner.parameters):
        return problem
    assumptions = tuple(each for each in claim.assumptions if each not in given)
    params = resolved({**claim.params, "m": given[0].sides[1]})
    return replace(problem, claim=replace(claim, assumptions=assumptions, params=params))


def _columns(watch: Any, game: Sequence) -> list[int]:
    chosen: list[Any] = list(watch) if isinstance(watch, Iterable) else [None]
    if not all(isinstance(each, Integral) and 0 <= int(each) < game.columns for each in chosen):
        raise BoundlabError(
            f"watch must list columns, from 0 to {game.columns - 1}, not {watch!r}."
        )
    return [int(each) for each in chosen]


def point_for(problem: Problem, game: Sequence) -> Point:
    """The size of a given game, with the k and m that were set."""
    size = {"n": game.n, "T": game.T}
    point = ParameterSpace(problem).draw(np.random.default_rng(0), size)
    if point is None or not size.items() <= point.items():
        given = ", ".join(assumption.text for assumption in problem.claim.assumptions)
        raise BoundlabError(
            f"The sequence has n = {game.n} and T = {game.T}, which does not fit {given}."
        )
    require_parameters(problem, point)
    return point
