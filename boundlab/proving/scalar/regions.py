"""Sets that polynomial inequalities define, and what follows on one by linear arithmetic."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from boundlab.proving.scalar import witnesses
from boundlab.proving.scalar.expressions import ONE, ZERO, Expr, Fact, in_order, number, signed
from boundlab.proving.scalar.polynomials import Arithmetic, connected
from boundlab.proving.scalar.ratios import Powers, degree, root, simplified, slope, terms
from boundlab.proving.scalar.sampling import Sample
from boundlab.proving.scalar.witnesses import Witness, summed, times

_MOST_PRODUCTS = 250


class Limit(NamedTuple):
    """A limit on a variable, with a witness that the distance to it is not negative."""

    point: Expr
    distance: Witness


class Region:
    """The points at which the witnesses' facts hold. Their atoms are all variables."""

    def __init__(self, arithmetic: Arithmetic, known: Iterable[Witness]) -> None:
        self.arithmetic = arithmetic
        self.known = {x.fact: x for x in known}
        self._derived: dict[object, Region] = {}

    @cached_property
    def sample(self) -> Sample:
        self.arithmetic.charge(200 * len(self.known))
        return Sample(list(self.known))

    def given(self, fact: Fact) -> "Region":
        if fact not in self._derived:
            plain = summed(Fact(simplified(fact.expr), fact.strict), [(1, witnesses.assumed(fact))])
            self._derived[fact] = Region(self.arithmetic, [*self.known.values(), plain])
        return self._derived[fact]

    def without(self, x: Expr) -> "Region":
        """What remains when `x` is eliminated: each lower limit is below each upper one."""
        if x not in self._derived:
            kept = [each for fact, each in self.known.items() if x not in fact.expr.atoms]
            widths = (width(a, b) for a in self.limits(x, 1) for b in self.limits(x, -1))
            kept += [each for each in widths if each.fact.expr.atoms]
            self._derived[x] = Region(self.arithmetic, kept)
        return self._derived[x]

    def limits(self, x: Expr, side: int) -> list[Limit]:
        """The lower limits if `side` is 1, and the upper ones if it is -1.

        Of those that are numbers, only the tightest is given.
        """
        found = []
        for fact, witness in self.known.items():
            rate, point = slope(fact.expr, x), root(fact.expr, x)
            if rate and point and rate.value and rate.value * side > 0:
                distance = Fact(simplified(signed(side, x - point)), fact.strict)
                found.append(Limit(point, summed(distance, [(1 / abs(rate.value), witness)])))
        numbers = [each for each in found if each.point.value is not None]
        numbers.sort(key=lambda a: (side * (a.point.value or 0), a.distance.fact.strict))
        return [*numbers[-1:], *(each for each in found if each.point.value is None)]

    def linear(self, fact: Fact) -> Witness | None:
        """`fact` as a combination of what is known."""
        if fact in self.known:
            return self.known[fact]
        linked = connected(list(self.known), fact.expr.atoms)
        return self._combination(fact, [self.known[x] for x in linked])

    def by_products(self, fact: Fact) -> Witness | None:
        """`fact` as a combination of products of what is known and of simple squares."""
        linked = connected(list(self.known), fact.expr.atoms)
        atoms, highest = fact.expr.atoms, max(degree(fact.expr), 2)
        roots = [*atoms, *(a - b for a, b in combinations([*atoms, ONE], 2))]
        base = [*(self.known[x] for x in linked), *map(witnesses.square, roots)]
        return self._combination(fact, list(_products(base, highest)))

    def contradiction(self) -> Witness | None:
        """A witness of 0 > 0."""
        squares = map(witnesses.square, in_order(x for f in self.known for x in f.expr.atoms))
        columns = _products([*self.known.values(), *squares], 2)
        return self._combination(Fact(ZERO, True), [*self.known.values(), *columns])

    def _combination(self, fact: Fact, parts: list[Witness]) -> Witness | None:
        """`fact` as a sum of multiples of 1 and the `parts`, with an equation for each monomial."""
        columns = [times([]), *parts]
        wanted = {powers: c for c, powers in terms(fact.expr)}
        rows: dict[Powers, dict[int, Fraction]] = {powers: {} for powers in wanted}
        for j, column in enumerate(columns):
            for c, powers in terms(column.fact.expr):
                rows.setdefault(powers, {})[j] = c
        if not all(rows.values()):
            return None
        self.arithmetic.charge(20 * len(columns))
        equations = [(row, wanted.get(powers, Fraction(0))) for powers, row in rows.items()]
        strict = [j for j, x in enumerate(columns) if x.fact.strict and fact.strict]
        found = self.arithmetic.combination(equations, len(columns), strict)
        return None if found is None else summed(fact, [(c, columns[j]) for j, c in found if j])


def width(low: Limit, high: Limit) -> Witness:
    """That a variable's upper limit is not below its lower one."""
    strict = low.distance.fact.strict or high.distance.fact.strict
    fact = Fact(simplified(high.point - low.point), strict)
    return summed(fact, [(1, low.distance), (1, high.distance)])


def _products(base: list[Witness], highest: int) -> Iterator[Witness]:
    """The products of a degree up to `highest`, as many as are affordable, the shortest first."""
    degrees = [max(degree(x.fact.expr), 1) for x in base]
    level, count = [(j, d, x) for j, (d, x) in enumerate(zip(degrees, base, strict=True))], 0
    while level and (count := count + len(level)) <= _MOST_PRODUCTS:
        yield from (x for _, _, x in level)
        level = [
            (k, d + degrees[k], times([x, base[k]]))
            for j, d, x in level
            for k in range(j, len(base))
            if d + degrees[k] <= highest
        ]


def midpoint(lows: list[Limit], highs: list[Limit]) -> Expr:
    """Where to cut a variable's range in two."""
    if lows and highs:
        return simplified((lows[0].point + highs[0].point) / number(2))
    for side, limits in ((1, lows), (-1, highs)):
        if limits:
            step = max(abs(Fraction(limits[0].point.value or 0)), Fraction(1))
            return simplified(limits[0].point + number(side * step))
    return ZERO
