"""The parameters that make a bound least, and the trackers in order of their best cost."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from boundlab.bounds.catalogue import THEOREMS
from boundlab.bounds.theorem import CostTheorem
from boundlab.formulas import Formula
from boundlab.formulas.symbols import SYMBOLS, of_kind

_SMALL = np.geomspace(1e-15, 0.5, 120)
# Where to look first: densely near 0 and 1, and over many orders of magnitude above.
_GRID = np.array(sorted({0, 1, *_SMALL, *(1 - _SMALL), *(1 / _SMALL)}))
# Passes over the parameters, refinements of the grid in each pass, and points in a refined grid.
_SWEEPS, _ZOOMS, _POINTS = 3, 8, 41


@dataclass(frozen=True)
class Minimum:
    """A bound's least value, and the parameters that give it."""

    value: float
    params: dict[str, float]

    @property
    def limits(self) -> dict[str, str]:
        """The parameters that ran off the end of the grid, each with where it was heading."""
        ends = {"0": (0, _SMALL[1]), "1": (1 - 1e-9, 1), "infinity": (1 / _SMALL[1], np.inf)}
        return {
            name: end
            for name, value in self.params.items()
            for end, (low, high) in ends.items()
            if low < value < high and name in ("eta", "beta", "gamma")
        }


def minimise(
    bound: Formula,
    values: Mapping[str, float],
    names: Iterable[str],
    limits: Iterable[Formula] = (),
) -> Minimum:
    """The least `bound` over the parameters `names`, within their domains and the `limits`.

    It is found numerically, a parameter at a time, which suits the catalogue's bounds: each has
    one valley in each parameter. Where no least value is attained, the result is near the edge.
    """
    params = dict.fromkeys(sorted(names), 0.25)
    domains = (Formula.of(text) for name in params for text in SYMBOLS[name].domain)
    conditions = [c for c in (*limits, *domains) if c.symbols <= {*values, *params}]
    for name in list(params) * _SWEEPS:
        grid = _GRID
        for _ in range(_ZOOMS):
            point: dict[str, Any] = {**values, **params, name: grid}
            heights = np.nan_to_num(bound.floats(point) + 0 * grid, nan=np.inf, posinf=np.inf)
            for condition in conditions:
                heights = np.where(condition.floats(point), heights, np.inf)
            best = int(heights.argmin())
            params[name] = float(grid[best])
            around = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
            grid = np.union1d(np.linspace(*around, _POINTS), grid[best])
    return Minimum(float(bound.floats({**values, **params})), params)


def ranking(values: Mapping[str, float]) -> dict[str, Minimum]:
    """Each tracker whose main cost `values` settle, at its best alpha and theta, cheapest first."""
    known, rates, costs = {"gamma": 1.0, **values}, {"alpha", "theta"}, {}
    for name, theorem in THEOREMS.items():
        if isinstance(theorem, CostTheorem) and name == theorem.learner:
            symbols = theorem.cost.symbols
            if symbols & of_kind("count") and symbols <= {*known, *rates}:
                limits = map(Formula.of, theorem.assume)
                costs[name] = minimise(theorem.cost, known, symbols & rates, limits)
    return dict(sorted(costs.items(), key=lambda entry: round(entry[1].value, 9)))
