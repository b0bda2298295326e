"""Each operation on exact values, with the rules for infinity.

A result is a fraction where that is possible, and otherwise a ball that holds the true value.
Comparing balls is False both ways when they overlap, so `a < b` reads "certainly less".
Call the operations through `compute`, which deals with undefined arguments.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import arb, ctx, fmpz

from boundlab.numerics.balls import Exact, ball, fraction

# A ball is finite. A float is +inf, -inf, or NaN for what is undefined or cannot be enclosed.
Value = Fraction | arb | float

_MAX_BITS = 100_000  # a longer fraction becomes a ball
_DIRECT_TERMS = 100  # a longer harmonic sum comes from the zeta function
_STEEPEST = 1000  # the largest exponent that Arb's zeta function is asked about
_ZERO, _ONE = Fraction(0), Fraction(1)


def settle(value: Exact | float) -> Value:
    """The plainest form of a number."""
    if isinstance(value, arb):
        if not value.is_finite():
            # An infinity plus a ball keeps that ball's radius, and is still an infinity.
            return float(value.mid()) if value.rad().is_finite() else math.nan
        exact = fraction(value, max_bits=_MAX_BITS)
        return value if exact is None else exact
    if isinstance(value, float):
        return Fraction(value) if math.isfinite(value) else float(value)
    if not isinstance(value, Fraction):
        return Fraction(int(value))
    return value


def sign(value: Value) -> int | None:
    """-1, 0 or 1, where that is certain."""
    return 1 if value > 0 else -1 if value < 0 else 0 if value == 0 else None


def compute(operation: Callable[..., Value], *args: Value) -> Value:
    """The operation's value in its plainest form, or NaN if an argument that it needs is NaN."""
    if operation is not ifpos and any(isinstance(x, float) and math.isnan(x) for x in args):
        return math.nan
    value = operation(*args)
    if isinstance(value, Fraction) and _bits(value) > _MAX_BITS:
        return ball(value)
    return settle(value)


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _finite(operation: Callable[[Any, Any], Value], a: Value, b: Value) -> Value:
    both = isinstance(a, Fraction) and isinstance(b, Fraction)
    return operation(a, b) if both else operation(ball(a), ball(b))


def _infinity(*factors: Value) -> float:
    """The infinity with the sign of this product."""
    return math.prod(sign(factor) or math.nan for factor in factors) * math.inf


def add(a: Value, b: Value) -> Value:
    infinite = [term for term in (a, b) if isinstance(term, float)]
    return sum(infinite) if infinite else _finite(operator.add, a, b)


def subtract(a: Value, b: Value) -> Value:
    return add(a, -b)


def multiply(a: Value, b: Value) -> Value:
    if a == 0 or b == 0:
        return _ZERO
    if isinstance(a, float) or isinstance(b, float):
        return _infinity(a, b)
    return _finite(operator.mul, a, b)


def divide(a: Value, b: Value, *, in_log: bool = False) -> Value:
    if b == 0:
        return math.inf if in_log and a > 0 else math.nan
    if isinstance(b, float):
        return math.nan if isinstance(a, float) else _ZERO
    return _infinity(a, b) if isinstance(a, float) else _finite(operator.truediv, a, b)


def raised(base: Value, power: Value, *, in_log: bool = False) -> Value:
    if power == 0 or base == 1:
        return _ONE
    if base == 0:
        return _ZERO if power > 0 else math.inf if in_log and power < 0 else math.nan
    if isinstance(power, Fraction) and power.denominator == 1:
        return _whole_power(base, power.numerator)
    if isinstance(base, float) or isinstance(power, float):
        return compute(exp, compute(multiply, power, compute(ln, base)))
    if base < 0:
        return math.nan
    if isinstance(base, Fraction) and isinstance(power, Fraction):
        root = _root(base, power.denominator)
        if root is not None:
            return _whole_power(root, power.numerator)
    if not base > 0 and power > 0:
        return (ball(base).upper() ** ball(power)).union(arb(0))
    return ball(base) ** ball(power)


def _whole_power(base: Value, power: int) -> Value:
    if isinstance(base, float):
        return _ZERO if power < 0 else base if power % 2 else math.inf
    if isinstance(base, Fraction) and (_bits(base) - 1) * abs(power) <= _MAX_BITS:
        return base ** (power % 2 if abs(base) == 1 else power)
    if (side := sign(base)) is not None:
        size = abs(ball(base)) ** power
        return size * side if power % 2 else size
    if power < 0:
        return math.nan
    reach = ball(base).abs_upper() ** power
    return reach.union(-reach if power % 2 else arb(0))


def _root(value: Fraction, degree: int) -> Fraction | None:
    if degree > _bits(value):
        return None
    top, bottom = (int(fmpz(part).root(degree)) for part in value.as_integer_ratio())
    root = Fraction(top, bottom)
    return root if root**degree == value else None


def sqrt(x: Value) -> Value:
    if isinstance(x, float) or x < 0:
        return math.inf if x > 0 else math.nan
    if isinstance(x, Fraction) and (root := _root(x, 2)) is not None:
        return root
    if x == 0 or x == 1:
        return x
    return ball(x).sqrt() if x > 0 else ball(x).upper().sqrt().union(arb(0))


def ln(x: Value) -> Value:
    if x == 0:
        return -math.inf
    if isinstance(x, Fraction) and abs(x - 1) < Fraction(1, 2):
        return ball(x - 1).log1p()
    return ball(x).log() if x > 0 else math.nan


def log2(x: Value) -> Value:
    if isinstance(x, Fraction) and x > 0 and (x.numerator * x.denominator).bit_count() == 1:
        return Fraction(x.numerator.bit_length() - x.denominator.bit_length())
    return compute(divide, compute(ln, x), arb.const_log2())


def exp(x: Value) -> Value:
    return math.exp(x) if isinstance(x, float) else ball(x).exp()


def entropy(x: Value) -> Value:
    if x < 0 or x > 1:
        return math.nan
    if isinstance(x, Fraction):
        terms = (compute(multiply, -p, compute(ln, p)) for p in (x, 1 - x))
        return compute(add, *terms)
    p = ball(x)
    if 0 < p < 1:
        return -p * p.log() - (1 - p) * (-p).log1p()
    reach = min(p.upper(), (1 - p).upper())  # how far it extends from 0 or from 1
    return arb(0).union(ball(entropy(settle(reach))) if reach < 0.5 else arb.const_log2())


def floor(x: Value) -> Value:
    if isinstance(x, Fraction):
        return Fraction(math.floor(x))
    return x.floor() if isinstance(x, arb) else x


def ceil(x: Value) -> Value:
    if isinstance(x, Fraction):
        return Fraction(math.ceil(x))
    return x.ceil() if isinstance(x, arb) else x


def minimum(*args: Value) -> Value:
    return reduce(_smaller, args)


def maximum(*args: Value) -> Value:
    return -reduce(_smaller, (-arg for arg in args))


def _smaller(a: Value, b: Value) -> Value:
    if isinstance(a, float) and isinstance(b, float):
        return min(a, b)
    order = sign(add(a, -b))
    return ball(a).min(ball(b)) if order is None else a if order < 0 else b


def ifpos(test: Value, first: Value, second: Value) -> Value:
    if test > 0 or test <= 0:
        return first if test > 0 else second
    if any(isinstance(x, float) for x in (test, first, second)):
        return math.nan
    return ball(first).union(ball(second))  # the test is a ball around zero


def _count(x: Value) -> int | None:
    return x.numerator if isinstance(x, Fraction) and x.denominator == 1 and x >= 0 else None


def _factorials(top: int, *bottom: int) -> Value:
    """A quotient of factorials that is too long to write out."""
    if top.bit_length() > 4096:
        return math.nan
    with ctx.workprec(ctx.prec + top.bit_length() + 16):
        return (arb(top + 1).lgamma() - sum(arb(b + 1).lgamma() for b in bottom)).exp()


def factorial(x: Value) -> Value:
    if (a := _count(x)) is None:
        return math.nan
    return Fraction(math.factorial(a)) if a * a.bit_length() <= _MAX_BITS else _factorials(a)


def binomial(x: Value, y: Value) -> Value:
    a, b = _count(x), _count(y)
    if a is None or b is None:
        return math.nan
    short = min(b, a - b) * a.bit_length() <= _MAX_BITS
    return Fraction(math.comb(a, b)) if short else _factorials(a, b, a - b)


def harmonic(x: Value, s: Value) -> Value:
    terms = _count(x)
    if terms is None or isinstance(s, float):
        return math.nan
    if terms <= 1 or s == 0:
        return x
    if not s > -_STEEPEST:
        return math.nan
    if s > _STEEPEST:
        return arb(1).union(1 + arb(2) ** (1 - _STEEPEST))
    if terms <= _DIRECT_TERMS:
        kind = Fraction if -10 <= s <= 10 else arb  # steeper terms make very long fractions
        return reduce(add, (compute(raised, kind(d), -s) for d in range(1, terms + 1)))
    if s == 1:
        return arb(terms + 1).digamma() + arb.const_euler()
    if isinstance(s, arb):  # zeta's pole may lie inside s, but the sum is monotone in s
        ends = [settle(s.lower()), settle(s.upper())]
        if not all(isinstance(end, Fraction) for end in ends):
            return math.nan
        return ball(harmonic(x, ends[0])).union(ball(harmonic(x, ends[1])))
    with ctx.workprec(2 * ctx.prec + min(_bits(s), 512)):
        return ball(s).zeta() - ball(s).zeta(arb(terms + 1))
