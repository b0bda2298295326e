"""Choosing the fixed cases of a search.

Each stress is sized so that code which fails it would break the claim as soon as possible.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from boundlab.adversaries.fixed_cases import (
    FixedCase,
    for_faulty_code,
    for_mixtures,
    parameter_sweep,
)
from boundlab.adversaries.spec import GameSpec
from boundlab.adversaries.stresses import Stress, marathon, stresses
from boundlab.core.learner import Point
from boundlab.problem.problem import Problem
from boundlab.problem.space import ParameterSpace
from boundlab.search.sizes import SLOW_RATE

_LENGTHS = np.array(sorted({*np.geomspace(1, 1e6, 240).round()}))
# The share of the budget that the longest game takes.
_MARATHON = 0.2
# A bandit's bound is tight only at a low rate. The first rate is for games that are long at any.
_ARMS, _RATES = (2, 5), (0.25, 0.05, 0.01, 0.002)
# Up to the first length, a game is also played with the winner in the other place.
_MIRRORED, _LONGEST_PACED = 1000, 5000


def all_cases(space: ParameterSpace, budget: int) -> Iterator[FixedCase]:
    """The games that a search plays once each. A user's code gets more than a built-in learner."""
    problem, for_code = space.problem, not space.problem.learner.trusted
    if problem.comparator.blends:
        yield from for_mixtures()
    yield from problem.tactics.cases()
    yield from parameter_sweep(space.ladders, for_code=for_code)
    if for_code:
        yield from for_faulty_code()
        yield from problem.tactics.cases_for_code()
        yield from _planned_cases(space, budget)
    yield from _paced_cases(space)


def _planned_cases(space: ParameterSpace, budget: int) -> Iterator[FixedCase]:
    """Each parameter in turn takes the usual value at which the game can be shortest."""
    problem, least = space.problem, _least_counts(space)
    if (start := _start(space)) is None:
        return
    spec = GameSpec(n=2, T=1, size=1, setting=problem.setting, margin=problem.advice_margin)
    options = {name: sorted({*x, start[name]}) for name, x in space.ladders.items()}
    binary, longest = problem.setting.binary_advice, max(1, math.ceil(_MARATHON * budget))
    long = marathon(longest, binary=binary)
    for stress in (*stresses(problem.tactics.many, binary=binary), long):
        point = {**start, "n": stress.n}
        for name, values in options.items():
            lengths = _shortest(space, stress, spec, {**point, name: np.c_[[*map(float, values)]]})
            point[name] = values[int(lengths.argmin())]
        T, goal = (
            (longest, long.name)
            if stress is long
            else (_shortest(space, stress, spec, point).item(), None)
        )
        if np.inf > T:
            params = {name: Fraction(point[name]) for name in options}
            size = {"n": stress.n, "T": int(T), **least}
            yield FixedCase(stress.name, stress.games, size, 1, goal, params, planned=True)


def _paced_cases(space: ParameterSpace) -> Iterator[FixedCase]:
    """Each parameter in turn takes the usual value that brings the learner nearest to a rate."""
    if not space.problem.tactics.paced or (start := _start(space)) is None:
        return
    for paced, n, rate in product(space.problem.tactics.paced, _ARMS, _RATES):
        point = {**start, "n": n}
        for name, values in space.ladders.items():
            rates = _rates(space.problem, {**point, name: np.array(values, dtype=float)})
            if np.ndim(rates):
                point[name] = values[int(abs(np.log(rates / rate)).argmin())]
        enough = _LENGTHS * _rates(space.problem, {**point, "T": _LENGTHS}) >= paced.nats
        T = int(_LENGTHS[enough.argmax()])
        if enough.any() and (rate == _RATES[0] or T <= _LONGEST_PACED):
            params = {name: Fraction(point[name]) for name in space.ladders}
            size, games = {"n": n, "T": T, **_least_counts(space)}, 1 + (T <= _MIRRORED)
            yield FixedCase(paced.name, paced.games, size, games, params=params, planned=True)


def _least_counts(space: ParameterSpace) -> dict[str, int]:
    return {count.name: count.least for count in space.problem.comparator.counts}


def _start(space: ParameterSpace) -> Point | None:
    target = {**space.plainest, **_least_counts(space), "n": 2, "T": 100}
    return space.draw(np.random.default_rng(0), target)


def _rates(problem: Problem, values: dict[str, Any]) -> Any:
    rates = problem.rates(values)
    return np.where(rates > 0, rates, SLOW_RATE)


def _shortest(space: ParameterSpace, stress: Stress, spec: GameSpec, point: dict[str, Any]) -> Any:
    """For each row of parameters, the first length at which the suspected loss is too much.

    Where the totals alone do not decide the claim, that is twice the usual regret.
    """
    problem = space.problem
    values = {**point, "T": _LENGTHS}
    with np.errstate(all="ignore"):
        rates = _rates(problem, values)
        values["loss"], values["best"] = stress.suspected(spec, spec.fall_at(rates), _LENGTHS)
        if problem.has_claim and problem.setting.is_unit and not problem.statistics:
            breaks = problem.claim.margin.floats(values) < 0
        else:
            nats = 2 * problem.tactics.usual_regret(stress.n)
            breaks = (values["loss"] - values["best"]) * rates > nats
        for constraint in space.constraints:
            breaks = breaks & (
                constraint.floats(values) | constraint.symbols.isdisjoint(problem.searched)
            )
    return np.where(breaks, _LENGTHS, np.inf).min(axis=-1)
