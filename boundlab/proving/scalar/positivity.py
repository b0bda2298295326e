"""The search for a witness that a polynomial is not negative on a region.

It factors, expands in powers of the distances to a variable's limits, completes squares, solves
linear programs and bisects. Coq needs such a witness, and on a large polynomial z3's own method
can take very long over a single step.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import comb

from boundlab.proving.scalar import witnesses
from boundlab.proving.scalar.expressions import ZERO, Expr, Fact, number, sign_cases, signed, total
from boundlab.proving.scalar.polynomials import Arithmetic
from boundlab.proving.scalar.ratios import (
    StuckError,
    coefficients,
    degree,
    factors,
    simplified,
    split,
    taylor,
    terms,
)
from boundlab.proving.scalar.regions import Limit, Region, midpoint, width
from boundlab.proving.scalar.witnesses import Witness, square, summed, times

# A polynomial that is still to be shown not negative, and the known factors that multiply it.
Term = tuple[Expr, list[Witness]]


class _SpentError(Exception):
    """The search has looked at as many polynomials as it may."""


class Positivity:
    """One search, which looks at no more than `effort` polynomials."""

    def __init__(self, arithmetic: Arithmetic, effort: int, *, sampling: bool = True) -> None:
        self._arithmetic, self._effort, self._sampling = arithmetic, effort, sampling
        self._found: dict[tuple[Region, Fact], Witness] = {}
        self._failed: dict[tuple[Region, Fact], int] = {}

    def witness(self, givens: Sequence[Fact], fact: Fact) -> Witness | None:
        """All the facts are about polynomials in variables."""
        region = Region(self._arithmetic, map(witnesses.assumed, givens))
        with suppress(_SpentError, StuckError):
            for depth in range(8):
                if found := self._show(region, fact, depth):
                    return found if witnesses.shows(found, givens, fact) else None
        return None

    def _plausible(self, region: Region, fact: Fact) -> bool:
        if fact.truth is not None:
            return fact.truth
        return not (self._sampling and region.sample.failures(fact, ties=True).size)

    def _show(self, region: Region, fact: Fact, depth: int) -> Witness | None:
        """`depth` is how many more times the region may be cut, or the polynomial divided."""
        key = (region, fact)
        if key in self._found or self._failed.get(key, -1) >= depth:
            return self._found.get(key)
        self._failed[key] = depth
        self._effort -= 1
        if self._effort < 0:
            raise _SpentError
        self._arithmetic.charge(300 + 20 * len(terms(fact.expr)))
        if (plain := simplified(fact.expr)) != fact.expr:
            found = self._show(region, Fact(plain, fact.strict), depth)
            found = found and summed(fact, [(1, found)])
        else:
            found = next(filter(None, self._attempts(region, fact, depth)), None)
        if found:
            self._found[key] = found
        return found

    def _attempts(self, region: Region, fact: Fact, depth: int) -> Iterator[Witness | None]:
        expr = fact.expr
        if not expr.atoms and self._plausible(region, fact):
            yield summed(fact, [])
        if region.sample.empty and (contradiction := region.contradiction()):
            yield witnesses.absurd(fact, contradiction)
        if not self._plausible(region, fact):
            return
        yield region.linear(fact)
        if degree(expr) == 1:
            if all(degree(x.expr) <= 1 for x in region.known):
                return
            yield self._by_contradiction(region, fact)
        yield self._by_factors(region, fact, depth)
        order = sorted(expr.atoms, key=lambda x: len(coefficients(expr, x)))
        for x in order:
            yield from self._by_limits(region, fact, x, depth)
        for x in order:
            yield self._by_square(region, fact, x, depth)
        if depth:
            yield region.by_products(fact) if depth == 1 else None
            yield from self._by_division(region, fact, depth - 1)
            for cut in dict.fromkeys(self._cuts(region, fact, order[::-1])):
                yield self._by_cases(region, fact, cut, depth - 1)

    def _by_contradiction(self, region: Region, fact: Fact) -> Witness | None:
        cut = fact.expr if fact.strict else -fact.expr
        holds, fails = sign_cases(cut) if fact.strict else sign_cases(cut)[::-1]
        if (contradiction := region.given(fails).contradiction()) is None:
            return None
        sides = summed(fact, [(1, witnesses.assumed(holds))]), witnesses.absurd(fact, contradiction)
        return witnesses.either(cut, *(sides if fact.strict else sides[::-1]))

    def _sum(self, region: Region, fact: Fact, parts: list[Term], depth: int) -> Witness | None:
        """`fact` as a sum of terms. If it is strict, so must one term be."""
        parts = [(simplified(c), known) for c, known in parts if simplified(c) != ZERO]
        if not all(self._plausible(region, Fact(c)) for c, _ in parts):
            return None
        found, needs_strict = [], fact.strict
        for c, known in parts:
            may_be_strict = needs_strict and all(x.fact.strict for x in known)
            strict = self._show(region, Fact(c, True), depth) if may_be_strict else None
            needs_strict &= strict is None
            if not (shown := strict or self._show(region, Fact(c), depth)):
                return None
            found.append((1, times([shown, *known])))
        return None if needs_strict else summed(fact, found)

    def _scaled(
        self, region: Region, fact: Fact, scale: Witness, parts: list[Term], depth: int
    ) -> Witness | None:
        """`fact`, whose product with a positive `scale` is a sum of terms."""
        found = self._sum(region, Fact(fact.expr * scale.fact.expr, fact.strict), parts, depth)
        return found and witnesses.cancelled(fact, scale, found)

    def _by_factors(self, region: Region, fact: Fact, depth: int) -> Witness | None:
        scale, powers = factors(fact.expr)
        if sum(k for _, k in powers) < 2:
            return None
        found = []
        for factor, power in powers:
            if not fact.strict:
                found += [square(factor)] * (power // 2)
                power %= 2
            if not power:
                continue
            for sign in (1, -1):
                if shown := self._show(region, Fact(signed(sign, factor), fact.strict), depth):
                    found += [shown] * power
                    scale *= sign**power
                    break
            else:
                return None
        return summed(fact, [(scale, times(found))]) if scale > 0 else None

    def _by_limits(
        self, region: Region, fact: Fact, x: Expr, depth: int
    ) -> Iterator[Witness | None]:
        """Expand in powers of the distance to one limit of `x`, or of the distances to two."""
        lows, highs = region.limits(x, 1), region.limits(x, -1)
        for side, limits in ((1, lows), (-1, highs)):
            for point, distance in limits:
                each = enumerate(taylor(fact.expr, x, point))
                parts = [(signed(side**k, c), [distance] * k) for k, c in each]
                yield self._sum(region.without(x), fact, parts, depth)
        for low in lows:
            for high in highs:
                yield self._between(region, fact, x, low, high, depth)

    def _between(
        self, region: Region, fact: Fact, x: Expr, low: Limit, high: Limit, depth: int
    ) -> Witness | None:
        """Expand in Bernstein's basis, or if the limits coincide, put their value for `x`."""
        at_low, length = taylor(fact.expr, x, low.point), width(low, high).fact.expr
        n, rest = len(at_low) - 1, region.without(x)
        if region.sample.empty or not self._plausible(region, Fact(length, True)):
            if (zero := region.linear(Fact(-low.distance.fact.expr))) is not None:  # x is `low`
                quotient = simplified((fact.expr - at_low[0]) / low.distance.fact.expr)
                end = self._show(rest, Fact(at_low[0], fact.strict), depth)
                null = witnesses.vanishing(low.distance, zero, quotient)
                return end and summed(fact, [(1, end), (1, null)])
            return None
        parts = [
            (
                total([number(comb(n - j, k - j)) * at_low[j] * length**j for j in range(k + 1)]),
                [low.distance] * k + [high.distance] * (n - k),
            )
            for k in range(n + 1)
        ]
        if not all(self._plausible(rest, Fact(simplified(c))) for c, _ in parts):
            return None
        positive = self._show(region, Fact(length, True), 0)
        return positive and self._scaled(rest, fact, times([positive] * n), parts, depth)

    def _by_square(self, region: Region, fact: Fact, x: Expr, depth: int) -> Witness | None:
        """Complete the square: 4a(ay^2 + by + c) = (2ay + b)^2 + 4ac - b^2, for y a power of x."""
        found = coefficients(fact.expr, x)
        half = len(found) // 2
        if len(found) % 2 == 0 or any(c != ZERO for k, c in enumerate(found) if k % half):
            return None
        c, b, a = found[::half]
        rest = simplified(number(4) * a * c - b * b)
        if not self._plausible(region, Fact(rest, fact.strict)):
            return None
        scale = self._show(region.without(x), Fact(number(4) * a, True), depth)
        parts = [(rest, []), (number(1), [square(simplified(number(2) * a * x**half + b))])]
        return scale and self._scaled(region.without(x), fact, scale, parts, depth)

    def _by_division(self, region: Region, fact: Fact, depth: int) -> Iterator[Witness | None]:
        """Divide by something known, in one variable, and show quotient and remainder."""
        for known in sorted(region.known.values(), key=lambda x: -degree(x.fact.expr)):
            for x in (x for x in known.fact.expr.atoms if x in fact.expr.atoms):
                theirs, rest, quotient = coefficients(known.fact.expr, x), fact.expr, ZERO
                while len(ours := coefficients(rest, x)) >= len(theirs):
                    quotient += ours[-1] / theirs[-1] * x ** (len(ours) - len(theirs))
                    rest = simplified(fact.expr - quotient * known.fact.expr)
                if quotient != ZERO and not split(quotient)[1]:
                    yield self._sum(region, fact, [(rest, []), (quotient, [known])], depth)

    def _cuts(self, region: Region, fact: Fact, order: list[Expr]) -> Iterator[Expr]:
        """Where to cut the region: at a factor's zero, at a limit that is met, or in the middle."""
        cuts = [x for x, power in factors(fact.expr)[1] if power % 2 and degree(x) == 1]
        cuts += [-x for x in cuts]
        for x in order:
            lows, highs = region.limits(x, 1), region.limits(x, -1)
            cuts += [each.distance.fact.expr for each in (*lows, *highs) if fact.strict]
            cuts += [width(low, high).fact.expr for low in lows for high in highs]
        cuts += [simplified(x - midpoint(region.limits(x, 1), region.limits(x, -1))) for x in order]
        for cut in cuts:
            if cut.atoms and not any(self._plausible(region, side) for side in sign_cases(cut)):
                yield cut

    def _by_cases(self, region: Region, fact: Fact, cut: Expr, depth: int) -> Witness | None:
        above, below = sign_cases(cut)
        positive = self._show(region.given(above), fact, depth)
        otherwise = positive and self._show(region.given(below), fact, depth)
        return positive and otherwise and witnesses.either(cut, positive, otherwise)
