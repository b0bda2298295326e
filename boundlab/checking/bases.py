"""A bare log is natural or in base 2, and no verdict may depend on which."""

from collections.abc import Callable
from dataclasses import replace

from boundlab.errors import BoundlabError
from boundlab.formulas.formula import Formula, require_one_verdict
from boundlab.formulas.parameters import resolved
from boundlab.formulas.tree import Name, call
from boundlab.problem.problem import Problem


def require_one_base(
    problem: Problem, natural: str | None, verdict_on: Callable[[Problem], str | None]
) -> None:
    """A problem with a bare log is judged again in base 2, and must not end the other way."""
    claim = problem.claim
    values = (Formula(call("=", Name(name), x.tree)) for name, x in claim.params.items())
    parts = [claim.formula, *(x.formula for x in problem.steps), *claim.assumptions, *values]
    if not problem.has_claim or natural is None or natural == "inconclusive":
        return
    if all(x.in_base_2() is None for x in parts):
        return
    try:
        binary = verdict_on(_in_base_2(problem))
    except BoundlabError:
        return  # in base 2 it cannot be checked, so it has one reading
    require_one_verdict(parts, natural, binary or "inconclusive", problem.letters)


def _in_base_2(problem: Problem) -> Problem:
    def binary(formula: Formula) -> Formula:
        return formula if (other := formula.in_base_2()) is None else other

    claim = replace(
        problem.claim,
        formula=binary(problem.claim.formula),
        assumptions=tuple(map(binary, problem.claim.assumptions)),
        params=resolved({name: binary(x) for name, x in problem.claim.params.items()}),
    )
    if not problem.steps:
        return replace(problem, claim=claim)
    from boundlab.proving.inequalities import decide_for_games

    steps = [binary(step.formula) for step in problem.steps]
    decided = decide_for_games(steps, claim, problem.setting, problem.letters)
    return replace(problem, claim=claim, steps=decided)
