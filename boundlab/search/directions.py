"""The directions in which a family of games can be enlarged."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from boundlab.formulas.symbols import symbol_named
from boundlab.problem.problem import Problem
from boundlab.problem.space import ParameterSpace

STRIDE = 4
# A family's games have this one coordinate beyond those of a point.
ODDS = "the prior odds against the best expert"


class Move(NamedTuple):
    """A stride multiplies a number by STRIDE**pace, or the odds of a number that lies in [0, 1].

    If it is `of_log`, the number's logarithm is multiplied instead.
    """

    pace: float
    of_log: bool = False

    def of(self, name: str, value: Any, strides: Any) -> Any:
        """Where `value` gets to, in floats or in balls."""
        factor, symbol = STRIDE ** (self.pace * strides), symbol_named(name)
        if self.of_log:
            return (value if is_share(name) else max(value, 2)) ** factor
        if is_share(name):
            return value * factor / (value * factor + 1 - value)
        return (value or symbol.integer) * factor


Direction = Mapping[str, Move]
_UP, _DOWN = Move(1), Move(-1)
LONGER = {"T": _UP}
IN_PROPORTION = {"n": _UP} | LONGER


def is_share(name: str) -> bool:
    return symbol_named(name).ends[1] == 1


def is_endless(way: Direction) -> bool:
    """Whether only sizes grow. A parameter's power law ends where another term takes over."""
    return all(name == ODDS or symbol_named(name).integer for name in way)


def moved(point: Mapping[str, Any], way: Direction, strides: Any) -> dict[str, Any]:
    with np.errstate(all="ignore"):
        strides = np.asarray(strides) * 1.0
        return {**point, **{x: move.of(x, float(point[x]), strides) for x, move in way.items()}}


def shifts_of(problem: Problem) -> str | None:
    """The name of the comparator's number of shifts, if it has one."""
    return next((count.name for count in problem.comparator.counts if count.along), None)


def wider_for(problem: Problem) -> dict[str, Move]:
    return {"n": Move(1 if problem.allows_crowds else 1 / 2, of_log=True)}


def along_parameters(space: ParameterSpace, pace: float = 1) -> list[Direction]:
    return [{name: Move(sign * pace)} for name in space.ladders for sign in (-1, 1)]


def plain_directions(space: ParameterSpace) -> list[Direction]:
    """Each parameter alone, and then n and T. A game of any shape is some mix of these."""
    wider = wider_for(space.problem)
    return [*along_parameters(space), {"T": _DOWN}, wider, LONGER, wider | LONGER]


def directions(space: ParameterSpace, *, leaps: bool) -> Iterator[Direction]:
    """Each size and each parameter, alone and with T. There are more for a learner that `leaps`."""
    problem, wider = space.problem, wider_for(space.problem)
    counts = {count.name: _UP for count in problem.comparator.counts if count.along}
    yield from (LONGER, wider, wider | LONGER)
    if shifts := shifts_of(problem):
        yield {shifts: _UP} | LONGER
    for name in space.ladders:
        yield from ({name: move} | also for move in (_UP, _DOWN) for also in ({}, LONGER))
    if not leaps:
        return
    yield {"T": Move(0.3, of_log=True)}  # for a regret that grows as ln(T)
    for number in range(len(counts), 0, -1):
        yield dict.fromkeys([*counts][:number], _UP) | wider | LONGER  # the first few together
    if problem.varies_prior:
        yield from ({ODDS: Move(1, of_log=True)} | also for also in ({}, LONGER))
    for name in space.ladders:
        # The terms 1/x and x*T of a bound keep their ratio where T grows as 1/x^2.
        yield {name: _DOWN, "T": Move(2)}
        if is_share(name):
            yield {name: _UP, "T": Move(2)}
            yield from ({name: Move(1, of_log=True)} | also for also in ({}, wider | LONGER))
