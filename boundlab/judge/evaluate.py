"""The one place where symbols get their values: for screening, certifying and recording."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from flint import arb

from boundlab.core.comparator import EFFORT, Candidates, Member
from boundlab.core.learner import Point
from boundlab.core.quantity import PlayedGame
from boundlab.core.trace import Trace
from boundlab.numerics.arrays import Array
from boundlab.numerics.balls import Exact
from boundlab.problem.problem import Problem


def screened_values(
    problem: Problem, point: Point, run: PlayedGame, candidates: Candidates
) -> dict[str, Any]:
    """Every symbol in floats, with any doubt about rounding settled in the claim's favour."""
    sides = {each.name: problem.claim.lenient_side(each.name) for each in problem.quantities}
    return {**point, **_evaluate(problem, run, candidates, sides)}


def final_values(
    problem: Problem,
    point: Point,
    trace: Trace,
    counts: Mapping[str, int],
    choice: Array | None,
    effort: float = EFFORT,
) -> dict[str, float]:
    """`screened_values` at the end of one game, for one candidate."""
    run = problem.run(point, trace)
    found = problem.member(run, counts, choice, effort)
    candidate = problem.comparator.follow(run, found, np.array([trace.game.T]))
    with np.errstate(all="ignore"):
        values = screened_values(problem, point, run, candidate)
    return {name: float(np.ravel(value)[0]) for name, value in values.items()}


def certain_values(
    problem: Problem, point: Point, run: PlayedGame, counts: Mapping[str, int], choice: Array | None
) -> dict[str, Exact]:
    """Every symbol in balls, at the end of one game, for one candidate with these counts.

    That is the best one, unless `choice` names another. A value that is in doubt is taken at the
    end that suits the claim. Where the formula does not show which end that is, its ball covers
    both.
    """
    claim, comparator, found = (
        problem.claim,
        problem.comparator,
        problem.member(run, counts, choice),
    )
    candidate = comparator.follow(run, found, np.array([run.sequence.T]))
    if not problem.every:
        candidate = replace(candidate, floor=comparator.floor(run, found))
    low, high = (
        _evaluate(problem, run, candidate, {each.name: side for each in problem.quantities})
        for side in (-1, 1)
    )
    values: dict[str, Exact] = dict(point)
    for name in low:
        least, most = low[name].item(), high[name].item()
        direction = None if claim.assumes(name) else claim.direction(name)
        if direction is not None:
            values[name] = least if direction < 0 else most
        else:
            values[name] = least if least is most or least == most else arb(least).union(most)
    return values


def values_along(problem: Problem, point: Point, trace: Trace, found: Member) -> dict[str, Array]:
    """Every symbol as it was played, and the two sides as lhs and rhs, on each prefix of one game.

    A learner that is tuned is promised nothing of a prefix, so the sides keep the final sizes.
    """
    run, T, claim = problem.run(point, trace), trace.game.T, problem.claim
    candidates = problem.comparator.follow(run, found, np.arange(1, T + 1))
    with np.errstate(all="ignore"):
        measured = _evaluate(problem, run, candidates, {})
    values = {name: np.broadcast_to(x.ravel(), T) for name, x in measured.items()}
    sizes = ("T", *candidates.counts) if problem.tuned_to else ()
    known = {**point, **values, **{name: values[name][-1] for name in sizes}}
    lhs, rhs = (np.broadcast_to(claim.expanded(x).floats(known), T) for x in claim.formula.sides)
    return values | {"T": values["T"].astype(float), "lhs": lhs, "rhs": rhs}


def _evaluate(
    problem: Problem, run: PlayedGame, candidates: Candidates, sides: Mapping[str, int]
) -> dict[str, Array]:
    measured = {x.name: x.value(run, candidates, sides.get(x.name, 0)) for x in problem.quantities}
    return {"T": candidates.T, **measured}
