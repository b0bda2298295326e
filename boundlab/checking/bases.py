"""Judging a problem again with each bare log in base 2."""

from collections.abc import Callable
from dataclasses import replace

from boundlab.formulas.bases import equations, in_base_2, require_one_verdict
from boundlab.formulas.parameters import resolved
from boundlab.problem.problem import Problem


def require_one_base(
    problem: Problem, natural: str | None, verdict_on: Callable[[Problem], str | None]
) -> None:
    """Refuse a problem whose `natural` verdict does not stand in base 2."""
    claim, steps = problem.claim, (step.formula for step in problem.steps)
    if problem.has_claim and natural is not None:
        require_one_verdict(
            [claim.formula, *steps, *claim.assumptions, *equations(claim.params)],
            natural,
            lambda: verdict_on(_in_base_2(problem)) or "inconclusive",
            problem.letters,
        )


def _in_base_2(problem: Problem) -> Problem:
    claim = replace(
        problem.claim,
        formula=in_base_2(problem.claim.formula),
        assumptions=tuple(map(in_base_2, problem.claim.assumptions)),
        params=resolved({name: in_base_2(x) for name, x in problem.claim.params.items()}),
    )
    if not problem.steps:
        return replace(problem, claim=claim)
    from boundlab.proving.inequalities import decide_for_games

    steps = [in_base_2(step.formula) for step in problem.steps]
    decided = decide_for_games(steps, claim, problem.setting, problem.letters)
    return replace(problem, claim=claim, steps=decided)
