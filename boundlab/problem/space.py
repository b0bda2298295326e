"""Choosing what is fixed before a game: its size, the comparator's counts, the open parameters."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from boundlab.comparators import COUNTS
from boundlab.core.learner import Point
from boundlab.formulas import Formula
from boundlab.formulas.parameters import domain_of
from boundlab.formulas.symbols import SYMBOLS, Parameter, parameter_named, symbol_named
from boundlab.numerics.arrays import Array
from boundlab.numerics.balls import as_float
from boundlab.problem.problem import Problem

Number = int | Fraction
# Values that a point should come as near to as the assumptions allow.
Target = Mapping[str, float | Fraction]

_WHOLE = sorted(
    {*range(65), *(round(2 ** (i / 4)) for i in range(24, 80)), *(10**i for i in range(201))}
)
_SMALL = [Fraction(digit, 10**power) for power in range(1, 13) for digit in (1, 2, 5)]
_REAL = sorted(
    {
        *(Fraction(i, 100) for i in range(101)),
        *_SMALL,
        *(1 - x for x in _SMALL),
        *(1 / x for x in _SMALL),
    }
)

# The values that a whole and a real symbol are moved to, to meet an assumption.
_LADDERS: dict[bool, tuple[Sequence[Number], Array]] = {
    True: (_WHOLE, np.array(_WHOLE, dtype=float)),
    False: (_REAL, np.array(_REAL, dtype=float)),
}

_FINE, _MOST_DIPS = np.geomspace(1e-4, 20, 6000), 20


def plain(value: float, digits: int, rounding: str | None = None) -> Fraction:
    """A decimal of few digits, which prints and reads back exactly."""
    return Fraction(Context(prec=digits, rounding=rounding).create_decimal(repr(float(value))))


@dataclass(frozen=True)
class ParameterSpace:
    """The points that meet a problem's assumptions. Each has a value for each of the `names`."""

    problem: Problem

    @cached_property
    def names(self) -> tuple[str, ...]:
        counts = (count.name for count in self.problem.comparator.counts)
        return tuple(dict.fromkeys(("n", "T", *counts, *self.problem.searched)))

    @cached_property
    def constraints(self) -> tuple[Formula, ...]:
        limits = (limit for count in COUNTS.values() for limit in count.limits)
        paths = self.problem.comparator.feasible or limits
        domains = (condition for name in self.names for condition in domain_of(name))
        every = (*self.problem.claim.conditions, *map(Formula.of, paths), *domains)
        return tuple(c for c in every if c.symbols <= {*self.names})

    @cached_property
    def _pinned(self) -> dict[str, float]:
        """The sizes and counts that an assumption such as n = 64 fixes."""
        equated = (c.sides for c in self.constraints if c.relation == "=")
        values = {a.text: b.exact({}) for a, b in equated if a.text in self.names and not b.symbols}
        return {
            name: int(value)
            for name, value in values.items()
            if isinstance(value, Fraction) and value.denominator == 1 and 0 <= value < _WHOLE[-1]
        }

    def admits(self, point: Point) -> bool:
        return self._broken(point) is None

    @cached_property
    def _decided(self) -> dict[tuple[object, ...], bool | None]:
        return {}

    def _broken(self, point: Point) -> Formula | None:
        """The first constraint that fails. Exact decisions are slow and recur, so they are kept."""
        for index, constraint in enumerate(self.constraints):
            key = index, *(point[name] for name in constraint.symbols)
            if key not in self._decided:
                self._decided[key] = constraint.decide(point)
            if not self._decided[key]:
                return constraint
        return None

    def fitted(self, point: Point) -> Point:
        """`point` with each count cut to the most that its sizes allow."""
        cut = dict(point)
        for name in (name for name in COUNTS if name in cut):
            cut[name] = min(cut[name], COUNTS[name].most(cut))
        return cut

    def completed(self, known: Point) -> Point:
        """`known`, with any values that fit for the names that it lacks."""
        if known.keys() >= {*self.names}:
            return known
        least = {name: count.least for name, count in COUNTS.items() if name in self.names}
        return {**(self.draw(np.random.default_rng(0), known) or least), **known}

    def length_or_own(self, point: Point, T: int) -> int:
        """`T`, if a game of that length may stand in for one at `point`; else the point's own."""
        free = not self.problem.tuned_to and self.admits({**point, "T": T})
        return T if free else int(point["T"])

    def dips(self, point: Point, name: str, totals: Mapping[str, float]) -> list[Fraction]:
        """The values of a parameter at which the margin for these totals is locally least."""
        values = {**point, **totals, name: _FINE}
        margins = np.nan_to_num(self.problem.claim.margin.floats(values) + 0 * _FINE, nan=np.inf)
        for constraint in self.constraints:
            margins = np.where(constraint.floats(values), margins, np.inf)
        lowest = (margins[1:-1] < margins[:-2]) & (margins[1:-1] < margins[2:])
        return [plain(value, 4) for value in _FINE[1:-1][lowest][:_MOST_DIPS]]

    @cached_property
    def fastest(self) -> dict[str, Any]:
        """The largest eta, if it is searched up to a limit. A bound is tightest there."""
        limits = [c for c in self.constraints if c.symbols == {"eta"}]
        edges = (value for limit in limits for value in _edges({}, limit, "eta"))
        allowed = [eta for eta in edges if self._fits("eta", eta)]
        capped = allowed and not self._fits("eta", 2 * max(allowed))
        return {"eta": max(allowed)} if capped else {}

    @cached_property
    def ladders(self) -> dict[str, list[Fraction]]:
        """For each searched parameter, values from one end of its range to the other."""
        return {
            name: sorted({*map(Fraction, self._usual(name)), *self._extremes(name)})
            for name in self.problem.searched
            if not symbol_named(name).integer
        }

    @property
    def plainest(self) -> dict[str, Fraction]:
        """A middling value for each searched parameter that is not held to its `fastest`."""
        ladders = self.ladders.items()
        return {name: x[len(x) // 2] for name, x in ladders if name not in self.fastest}

    def _fits(self, name: str, value: Number) -> bool:
        return all(x.decide({name: value}) for x in self.constraints if x.symbols == {name})

    @cached_property
    def edges(self) -> dict[str, list[Fraction]]:
        """The values of each searched parameter that a user's code meets last.

        A parameter has none if the assumptions leave it no usual value.
        """
        edges = {}
        for name in () if self.problem.learner.trusted else self.problem.searched:
            if symbol_named(name).integer:
                continue
            limits = domain_of(name) or [x for x in self.constraints if x.symbols == {name}]
            closed = (x.sides for x in limits if x.relation in ("<=", ">="))
            ends = (side.exact({}) for sides in closed for side in sides if not side.symbols)
            values = {x for x in ends if isinstance(x, Fraction)}
            if name in SYMBOLS:
                values |= {*map(Fraction, parameter_named(name).last.split())}
            if any(self._fits(name, x) for x in {*map(Fraction, self._listed(name))} - values):
                edges[name] = sorted(x for x in values if self._fits(name, x))
        return edges

    def _usual(self, name: str) -> list[str]:
        return self._off_the_edges[name] if self.edges.get(name) else self._listed(name)

    @cached_property
    def _off_the_edges(self) -> dict[str, list[str]]:
        return {
            name: [x for x in self._listed(name) if Fraction(x) not in edges]
            for name, edges in self.edges.items()
        }

    def _listed(self, name: str) -> list[str]:
        if name not in SYMBOLS:
            return self._across[name]
        slow = "" if self.problem.learner.trusted else self._parameter(name).slow
        return [*self._parameter(name).usual.split(), *slow.split()]

    def _parameter(self, name: str) -> Parameter:
        return parameter_named(name, bandit=self.problem.setting.bandit)

    @cached_property
    def _across(self) -> dict[str, list[str]]:
        """For each parameter with no usual values, some across the range that is assumed."""
        across = {}
        for name in {*self.problem.searched} - SYMBOLS.keys():
            limits = [each for each in self.constraints if each.symbols == {name}]
            ends = [Fraction(x) for limit in limits for x in _edges({}, limit, name)] or [
                Fraction(0)
            ]
            low, high, sizes = (
                min(ends),
                max(ends),
                map(Fraction, parameter_named(name).usual.split()),
            )
            inside = [low + (high - low) * Fraction(x, 100) for x in (*range(0, 101, 10), 1, 99)]
            beyond = [x for size in sizes for x in (size, low + size, high - size)]
            values = [x if x.denominator < 1000 else plain(float(x), 2) for x in (*inside, *beyond)]
            fitting = [x for x in values if self._fits(name, x)]
            across[name] = [*map(str, sorted({*fitting} or {*ends}))]
        return across

    def _extremes(self, name: str) -> list[Fraction]:
        trusted = self.problem.learner.trusted and name in SYMBOLS
        extreme = self._parameter(name).extreme if trusted else ""
        return [*map(Fraction, extreme.split())]

    def draw(self, rng: np.random.Generator, target: Target) -> Point | None:
        """A point near `target`, which has n and T at least. What that leaves open is random."""
        point: dict[str, Number] = {}
        target = {**target, **self._pinned}
        for name in self.names:
            value = target[name] if name in target else self._random(rng, name, point)
            if symbol_named(name).integer:
                point[name] = round(value)
            else:
                point[name] = value if isinstance(value, Fraction) else plain(value, 6)
        for _ in range(12):
            broken = self._broken(point)
            if broken is None:
                return point
            if broken.symbols:
                self._mend(rng, point, broken)
        return None

    def _random(self, rng: np.random.Generator, name: str, point: Point) -> float | Fraction:
        if name in COUNTS:
            return COUNTS[name].draw(rng, point)
        if (extremes := self._extremes(name)) and rng.random() < 0.15:
            return extremes[rng.integers(len(extremes))]
        choices = self._usual(name)
        usual = Fraction(choices[rng.integers(len(choices))])
        return usual if rng.random() < 0.7 else plain(usual * rng.uniform(0.7, 1), 2)

    def _mend(self, rng: np.random.Generator, point: dict[str, Number], broken: Formula) -> None:
        """Move one symbol, a parameter for choice, to the nearest value that meets `broken`."""
        names = [name for name in self.names if name in broken.symbols]
        urge = np.array([{"n": 1.0, "T": 1.0, "k": 3.0}.get(name, 9.0) for name in names])
        name = str(rng.choice(names, p=urge / urge.sum()))
        edges = _edges(point, broken, name)
        rungs, floats = _LADDERS[symbol_named(name).integer]
        if name not in SYMBOLS:
            edges += [*map(Fraction, self._usual(name))]
        ladder, values = [*edges, *rungs], np.append(np.array(edges, dtype=float), floats)
        fits = broken.floats({**point, name: values})
        for condition in domain_of(name):
            fits = fits & condition.floats({name: values})
        distance = abs(np.log(abs(values) + 1e-13) - math.log(abs(float(point[name])) + 1e-13))
        if rng.random() < 0.3:  # not always the edge of the domain
            distance = distance * rng.exponential(size=len(ladder)) ** 2
        for index in np.flatnonzero(fits)[distance[fits].argsort(kind="stable")][:6]:
            at_an_edge = ladder[index] in self.edges.get(name, ())
            if not at_an_edge and broken.decide({**point, name: ladder[index]}):
                point[name] = ladder[index]
                return


def _edges(point: Point, relation: Formula, name: str) -> list[Number]:
    """Values at and beside the side of `relation` that does not mention `name`."""
    edges: list[Number] = []
    least = 0 if name in SYMBOLS else -1e200
    for side in relation.sides:
        if name not in side.symbols and least <= as_float(value := side.exact(point)) < 1e200:
            if symbol_named(name).integer:
                whole = math.floor(value if isinstance(value, Fraction) else float(value))
                edges += [max(whole - 1, 0), whole, whole + 1]
            else:
                near = (float(value) * factor for factor in (1, 1 - 1e-4, 1 + 1e-4))
                edges += [plain(x, 6, way) for x in near for way in (ROUND_FLOOR, ROUND_CEILING)]
    return edges
