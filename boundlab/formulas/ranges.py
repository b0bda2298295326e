"""Interval arithmetic that also tracks whether a value rises or falls with one symbol."""

import itertools
import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from flint import arb

from boundlab.formulas.arithmetic import Value, compute, divide, multiply, settle

_End = Fraction | float
_ZERO, _ONE = Fraction(0), Fraction(1)


class Span(NamedTuple):
    """What holds for an expression wherever it is defined and each symbol is in its domain.

    `direction` is 1 if it never falls as the symbol in question grows, -1 if it never rises,
    0 if it never changes, and None if that is not known.
    """

    low: _End = -math.inf
    high: _End = math.inf
    direction: int | None = None

    @property
    def sign(self) -> int | None:
        return 1 if self.low >= 0 else -1 if self.high <= 0 else None


def end(value: Value, side: int) -> _End:
    """A number that is certainly at most `value` if `side` is -1, and at least it if 1."""
    if isinstance(value, arb):
        value = settle(value.upper() if side > 0 else value.lower())
    if isinstance(value, arb) or (isinstance(value, float) and math.isnan(value)):
        return side * math.inf
    return value


def _agreed(directions: Iterable[int | None]) -> int | None:
    moving = set(directions) - {0}
    return 0 if not moving else moving.pop() if len(moving) == 1 else None


def _times(direction: int | None, sign: int | None) -> int | None:
    return 0 if direction == 0 else None if direction is None or sign is None else direction * sign


def rising(operation: Callable[..., Value], *args: Span) -> Span:
    """The span of an operation that never falls as an argument grows."""
    low = compute(operation, *(arg.low for arg in args))
    high = compute(operation, *(arg.high for arg in args))
    return Span(end(low, -1), end(high, 1), _agreed(arg.direction for arg in args))


def negated(x: Span) -> Span:
    return Span(-x.high, -x.low, _times(x.direction, -1))


def product(a: Span, b: Span) -> Span:
    pairs = itertools.product((a.low, a.high), (b.low, b.high))
    corners = [compute(multiply, *ends) for ends in pairs]
    direction = _agreed([_times(a.direction, b.sign), _times(b.direction, a.sign)])
    return Span(min(end(x, -1) for x in corners), max(end(x, 1) for x in corners), direction)


def reciprocal(x: Span, *, in_log: bool) -> Span:
    if x.low >= 0:
        low, high = (compute(partial(divide, in_log=True), _ONE, y) for y in (x.high, x.low))
        return Span(end(low, -1), end(high, 1), _times(x.direction, -1))
    if x.high < 0 or (x.high == 0 and not in_log):  # in a logarithm, 1/0 jumps to +inf
        return negated(reciprocal(negated(x), in_log=in_log))
    return Span(direction=_times(x.direction, None))


def absolute(x: Span) -> Span:
    if x.sign is None:
        return Span(_ZERO, max(-x.low, x.high), _times(x.direction, None))
    return x if x.sign > 0 else negated(x)


def entropy(x: Span) -> Span:
    side = 1 if x.high <= 0.5 else -1 if x.low >= 0.5 else None
    return Span(_ZERO, _ONE, _times(x.direction, side))


def factorial(x: Span) -> Span:
    return Span(_ONE, direction=x.direction)


def binomial(top: Span, bottom: Span) -> Span:
    return Span(_ZERO, direction=top.direction if bottom.direction == 0 else None)


def harmonic(terms: Span, s: Span) -> Span:
    direction = _agreed([terms.direction, _times(s.direction, -1)])
    return Span(_ONE if terms.low > 0 else _ZERO, direction=direction)
