"""Sizing each stress, so that code which fails it would break the claim as soon as possible."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from boundlab.adversaries.fixed_cases import FixedCase
from boundlab.adversaries.spec import GameSpec
from boundlab.adversaries.stresses import Stress, stresses
from boundlab.problem.space import ParameterSpace
from boundlab.search.sizes import SLOW_RATE

_LENGTHS = np.unique(np.geomspace(1, 1e6, 240).round())


def planned_cases(space: ParameterSpace) -> Iterator[FixedCase]:
    """Each parameter in turn takes the usual value at which the game can be shortest."""
    problem = space.problem
    least = {count.name: count.least for count in problem.comparator.counts}
    start = space.draw(np.random.default_rng(0), {**space.plainest, **least, "n": 2, "T": 100})
    if start is None:
        return
    spec = GameSpec(n=2, T=1, size=1, setting=problem.setting, margin=problem.advice_margin)
    options = {name: sorted({*x, start[name]}) for name, x in space.ladders.items()}
    for stress in stresses(binary=problem.setting.binary_advice):
        point = {**start, "n": stress.n}
        for name, values in options.items():
            lengths = _shortest(space, stress, spec, {**point, name: np.c_[[*map(float, values)]]})
            point[name] = values[int(lengths.argmin())]
        if (T := _shortest(space, stress, spec, point).item()) < np.inf:
            params = {name: Fraction(point[name]) for name in options}
            size = {"n": stress.n, "T": int(T), **least}
            yield FixedCase(stress.name, stress.games, size, params=params, planned=True)


def _shortest(space: ParameterSpace, stress: Stress, spec: GameSpec, point: dict[str, Any]) -> Any:
    """For each row of parameters, the first length at which the suspected loss is too much.

    Where the totals alone do not decide the claim, that is twice the regret of exponential weights.
    """
    problem = space.problem
    values = {**point, "T": _LENGTHS}
    with np.errstate(all="ignore"):
        rates = problem.rates(values)
        rates = np.where(rates > 0, rates, SLOW_RATE)
        values["loss"], values["best"] = stress.suspected(spec, spec.fall_at(rates), _LENGTHS)
        if problem.has_claim and problem.setting.is_unit and not problem.statistics:
            breaks = problem.claim.margin.floats(values) < 0
        else:
            breaks = (values["loss"] - values["best"]) * rates > 2 * np.log(stress.n)
        for constraint in space.constraints:
            breaks = breaks & (
                constraint.floats(values) | constraint.symbols.isdisjoint(problem.searched)
            )
    return np.where(breaks, _LENGTHS, np.inf).min(axis=-1)
