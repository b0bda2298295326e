"""Signs that a learner may behave otherwise in larger games, so that a trend cannot be believed."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from boundlab.formulas import Formula
from boundlab.formulas.tree import is_constant, walk
from boundlab.numerics.arrays import Array
from boundlab.problem.problem import Problem
from boundlab.search.directions import ODDS, Direction, is_endless, shifts_of

# Where the experts differ little, a learner may need so many times ln(n)/eta trials to learn which
# is best, or so many trials for each expert.
_LEARNING_TIMES, _TRIALS_EACH = 16, 64
# A constant within this factor of 1 has had its effect in any game that shows a trend.
_ORDINARY = 10
# A game with a shift has two starts, and this allows as much again.
_SLOW_STARTS = 4

Place = Mapping[str, Any]


@np.errstate(all="ignore")
def starts_to_learn(
    problem: Problem, way: Direction, here: Place, there: Place, *, rate_matters: bool = True
) -> bool:
    """Whether one game may be too short to find the best expert in, and the other is less so.

    The regret grows in another way once the learner can. It may be held back by a low rate, or need
    some trials for each expert, as a bandit and Regret Matching do. Where the shifts multiply more
    slowly than the trials, it is each section that may be too short.
    """
    count = shifts_of(problem) or ""
    by_section = count in way and way[count].pace < way["T"].pace

    def progress(point: Place) -> Array:
        n, T = float(point["n"]), float(point["T"])
        length = T / (float(point[count]) + 1) if by_section else T
        by_rate = [length / _learning_time(problem, point) / _LEARNING_TIMES]
        return np.array([T / n / _TRIALS_EACH, *(by_rate if rate_matters or by_section else ())])

    now, then = progress(here), progress(there)
    return bool(((now < 1) & (then > 2 * now)).any())


@np.errstate(all="ignore")
def is_past_a_slow_start(problem: Problem, point: Place, regret: float) -> bool:
    """Whether the regret is far more than a low rate can cost, which is about a learning time."""
    return bool(regret > _SLOW_STARTS * _learning_time(problem, point))


def _learning_time(problem: Problem, point: Place) -> Array:
    """The trials in which a lone right expert takes over. It is infinite if no rate is known."""
    nats = np.log(float(point["n"]) * float(point.get(ODDS, 1))) + problem.deepest_fall(point)
    return np.asarray(nats / (problem.rates(point) * problem.narrowing))


def dwarfs_the_constants(problem: Problem, point: Place, way: Direction) -> bool:
    """Whether each size that grows is past the square of every constant in the learner's formulas.

    Until then a constant may hide a change to come, as in min(t, 3000) or 3000*sqrt(t).
    """
    sizes = [point[name] for name, move in way.items() if is_endless({name: move})]
    large = (max(x, 1 / x) for x in _constants(problem) if 0 < x < np.inf)
    return all(x <= _ORDINARY or x * x < min(sizes) for x in large)


def _constants(problem: Problem) -> Iterator[float]:
    """Those of a rule, with its parameters written out, and of any parameter that is a formula."""
    params = problem.claim.params
    written = (formula.substitute(params) for formula in problem.learner.formulas)
    for formula in (*written, *(x for x in params.values() if x.symbols)):
        for part in filter(is_constant, walk(formula.tree)):
            yield abs(float(Formula(part).floats({})))
