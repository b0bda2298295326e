"""Refuting in balls: a violation counts only once exact arithmetic separates the two sides."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from flint import arb, ctx

from boundlab.core.trace import Trace
from boundlab.judge.evaluate import certain_values
from boundlab.judge.finding import Finding
from boundlab.numerics.arrays import Undecided
from boundlab.numerics.balls import Exact, ball
from boundlab.problem.definedness import require_claim, require_sums
from boundlab.problem.problem import Problem

BASE_PRECISION, _TIE_BITS = 192, 2048
_BITS_A_TRIAL = (1 / 16, 1, 4, 16)
# The most bits, summed over a game's numbers, that a replay is given: about a minute's work.
_MOST_BITS = 4e9
# A learner that stores its whole past may handle so many weights in a replay, which takes about as
# long. So many of them cost as much as one number of the game.
_MOST_WEIGHTS, _WEIGHTS_A_NUMBER = 3e8, 100


class TooLong(Exception):
    """The bits that a game of its size can be given have left it undecided."""


def certify(problem: Problem, finding: Finding) -> Finding | None:
    """The finding with its evidence, if the claim certainly fails at the end of its game."""
    with suppress(TooLong):
        return decided(problem, finding)
    return None


def decided(problem: Problem, finding: Finding) -> Finding | None:
    """The same, but it raises `TooLong` for a game that needs more bits than it can be given.

    Replaying a learner in balls may lose a bit of precision or more on each trial, so an undecided
    replay is tried again with more bits.
    """
    T, claim = finding.game.T, problem.claim.expanded(problem.claim.formula)
    parameters = problem.parameters(finding.point, in_balls=True)
    weights = T * problem.learner.work(finding.game.columns, problem.setting, parameters)
    if weights > _MOST_WEIGHTS:
        raise TooLong
    numbers = max(finding.game.advice.size, weights / _WEIGHTS_A_NUMBER)
    for bits in (BASE_PRECISION, *(2 * BASE_PRECISION + int(T * each) for each in _BITS_A_TRIAL)):
        if bits > BASE_PRECISION and bits * numbers >= _MOST_BITS:
            raise TooLong
        with ctx.workprec(bits):
            try:
                values, trace = exact_values(problem, finding)
            except Undecided:
                continue
            met = [assumption.decide(values) for assumption in problem.claim.conditions]
            met += [bool(values[name] == finding.point[name]) for name in problem.fixed_counts]
            if False in met or float(values["best"]) == np.inf:
                return None
            if all(met):
                if finding.cell and np.isnan(finding.cell.margin):  # as floats found it too
                    require_sums(problem, values)
                require_claim(problem, values)
                if (holds := claim.decide(values)) is not None:
                    return None if holds else replace(finding, trace=trace, evidence={"bits": bits})
            if all(arb(v).rad() < 2.0**-150 for v in values.values() if isinstance(v, arb)):
                return None  # the sides are equal, as far as any precision will show
    return None


def is_tie(problem: Problem, finding: Finding) -> bool:
    """Whether the sides of a strict claim are equal on this game, as far as balls can tell."""
    if not problem.claim.is_strict:
        return False
    with ctx.workprec(_TIE_BITS), suppress(Undecided):
        values = exact_values(problem, finding)[0]
        margin = ball(problem.claim.margin.exact(values))
        met = all(assumption.decide(values) for assumption in problem.claim.conditions)
        return met and bool(0 in margin and margin.rad() < arb(10) ** -500)
    return False


def exact_values(problem: Problem, finding: Finding) -> tuple[dict[str, Exact], Trace]:
    """Every symbol at the end of the game, at the ambient precision, and the trace behind them."""
    assert finding.trace is not None
    run = problem.run_in_balls(finding.point, finding.trace)
    made, lost = (part.astype(float) for part in (run.trace.predictions, run.trace.losses))
    values = certain_values(problem, finding.point, run, finding.counts, finding.choice)
    return values, replace(finding.trace, predictions=made, losses=lost)
