"""Where a failure of a user's code lies: outside the claim's domain, inside it, or at its edge."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boundlab.advice import option
from boundlab.core.learner import Point
from boundlab.core.sequence import Sequence
from boundlab.core.trace import Trace
from boundlab.formulas import Formula
from boundlab.formulas.symbols import SYMBOLS, about_the_learner, parameter_named, played
from boundlab.judge.evaluate import final_values
from boundlab.judge.finding import Finding
from boundlab.problem.problem import NO_CLAIM, Problem
from boundlab.problem.space import ParameterSpace


def is_claimed(problem: Problem, point: Point, game: Sequence) -> bool:
    """Whether a game meets the assumptions, as far as they do not depend on how it is played.

    Once every expert's loss is infinite, even Bayes' rule is undefined, so no code is faulted then.
    """
    game = game.scored_by(problem.setting.function)
    if not problem.setting.finite and np.isinf(game.losses).any(axis=0).all():
        return False
    assumed = tuple(
        x for x in problem.claim.assumptions if played(x.used) and not about_the_learner(x.used)
    )
    if not assumed:
        return True
    claim = replace(problem.claim, formula=Formula.of(NO_CLAIM), assumptions=assumed)
    counts = {count.name: int(point[count.name]) for count in problem.comparator.counts}
    unplayed = Trace(game, np.zeros(game.T), np.zeros(game.T))
    values = final_values(replace(problem, claim=claim), point, unplayed, counts, None)
    return all(condition.floats(values) for condition in claim.conditions)


class Edge(NamedTuple):
    """An edge of the domain, the option that leaves it out, and a game moved away from it."""

    description: str
    fix: str
    point: Point
    game: Sequence


def edges_of(space: ParameterSpace, finding: Finding) -> Iterator[Edge]:
    """Those that the finding's game lies on."""
    problem, point, game = space.problem, finding.point, finding.game
    for name, edges in space.edges.items():
        if (value := point[name]) in edges:
            usual = [x for x in space.ladders[name] if space.admits({**point, name: x})]
            if not usual:
                continue
            letter = problem.letters.get(name, name)
            nearest = min(usual, key=lambda x: abs(x - value))
            below, above = [x for x in edges if x < usual[0]], [x for x in edges if x > usual[-1]]
            # All the rates beyond the usual ones are its edge. Otherwise only the ends are.
            sign = "<=" if name in SYMBOLS and parameter_named(name).last else "<"
            ends = (usual[0], usual[-1]) if sign == "<=" else (edges[0], edges[-1])
            low = f"{float(ends[0]):g} {sign} " * bool(below)
            high = f" {sign} {float(ends[1]):g}" * bool(above)
            fix = option("assume", [low + letter + high])
            yield Edge(f"{letter} = {float(value):g}", fix, {**point, name: nearest}, game)
    inside = problem.placement.legal(game.advice)
    if not np.array_equal(inside, game.advice, equal_nan=True):
        within = problem.placement.legal(np.array(problem.placement.ends)).tolist()
        description = f"advice comes within {problem.advice_margin:g} of an infinite loss"
        yield Edge(description, option("range", tuple(within)), point, replace(game, advice=inside))
