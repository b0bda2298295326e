"""Witnesses that a polynomial is not negative, in terms that Coq checks by linear arithmetic."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from boundlab.proving.scalar.expressions import ONE, ZERO, Expr, Fact, number, sign_cases, total
from boundlab.proving.scalar.ratios import StuckError, simplified


@dataclass(frozen=True, eq=False)
class Witness:
    """That `fact` follows by `rule` from the facts of `parts`. Only this file builds one."""

    rule: str
    fact: Fact
    parts: tuple["Witness", ...] = ()
    split: Expr = ZERO


def _require(condition: bool) -> None:
    if not condition:
        raise StuckError


def assumed(fact: Fact) -> Witness:
    """A given, or the fact of a case that this witness stands in."""
    return Witness("assumed", fact)


def square(expr: Expr) -> Witness:
    return Witness("square", Fact(expr**2))


def times(factors: Iterable[Witness]) -> Witness:
    def pair(a: Witness, b: Witness) -> Witness:
        strict = a.fact.strict and b.fact.strict
        return Witness("product", Fact(a.fact.expr * b.fact.expr, strict), (a, b))

    listed = list(factors)
    return reduce(pair, listed) if listed else Witness("sum", Fact(ONE, True))


def vanishing(above: Witness, below: Witness, other: Expr) -> Witness:
    """Any multiple of something that is zero."""
    _require(below.fact.expr == -above.fact.expr)
    return Witness("vanishing", Fact(above.fact.expr * other), (above, below))


def summed(fact: Fact, terms: Iterable[tuple[Fraction | int, Witness]]) -> Witness:
    """`fact` exceeds a sum of positive multiples of other facts by a number."""
    listed = list(terms)
    rest = simplified(fact.expr - total([number(c) * x.fact.expr for c, x in listed])).value
    _require(rest is not None and rest >= 0 and all(c > 0 for c, _ in listed))
    _require(not fact.strict or bool(rest) or any(x.fact.strict for _, x in listed))
    return Witness("sum", fact, tuple(x for _, x in listed))


def absurd(fact: Fact, contradiction: Witness) -> Witness:
    """Anything follows from 0 > 0."""
    _require(contradiction.fact == Fact(ZERO, True))
    return Witness("sum", fact, (contradiction,))


def cancelled(fact: Fact, scale: Witness, scaled: Witness) -> Witness:
    """`fact` holds, since its product with something positive does."""
    _require(scale.fact.strict and scaled.fact == Fact(fact.expr * scale.fact.expr, fact.strict))
    return Witness("cancelled", fact, (scale, scaled))


def either(split: Expr, positive: Witness, otherwise: Witness) -> Witness:
    """The first may assume split > 0, and the second -split >= 0."""
    _require(positive.fact == otherwise.fact)
    return Witness("cases", positive.fact, (positive, otherwise), split)


def shows(witness: Witness, givens: Iterable[Fact], fact: Fact) -> bool:
    """Whether the witness is of this fact, and assumes no more than the givens."""
    return witness.fact == fact and _assumptions(witness, {}) <= set(givens)


def _assumptions(witness: Witness, seen: dict[Witness, set[Fact]]) -> set[Fact]:
    if witness not in seen:
        found = [_assumptions(part, seen) for part in witness.parts]
        if witness.rule == "cases":
            found = [x - {case} for x, case in zip(found, sign_cases(witness.split), strict=True)]
        seen[witness] = {witness.fact} if witness.rule == "assumed" else set().union(*found)
    return seen[witness]
