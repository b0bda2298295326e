"""Points at which hypotheses hold, in floats. They discard false goals, and prove nothing."""

import math
from collections.abc import Sequence
from functools import lru_cache, reduce
from zlib import crc32

import numpy as np

from boundlab.formulas.functions import FUNCTIONS
from boundlab.formulas.special import Array
from boundlab.proving.scalar.expressions import Expr, Fact
from boundlab.proving.scalar.ratios import StuckError, coefficients

_DRAWN, _KEPT = 6000, 1200
_FAR_SCALES = (1e12, 1e2)
_TOLERANCE = 1e-10  # relative to the size of the terms that were added up
_UNDERFLOW = 1e-290  # the size that covers what an exponential loses below the least float
_FLOATS = {name: function.floats for name, function in FUNCTIONS.items()} | {"power": np.power}


@lru_cache(maxsize=256)
def _draw(name: str, low: float, high: float, far: bool) -> Array:
    """Values between two limits, with many at the ends, near them and at the middle.

    At a `far` point, each unbounded variable is of the order of 1, of a scale, or of its root.
    """
    rng = np.random.default_rng(crc32(name.encode()))
    u, kind = rng.random(_DRAWN), rng.integers(10, size=_DRAWN)
    if math.isfinite(high - low):
        near = 10 ** (-2.5 * u)
        return low + (high - low) * np.choose(np.minimum(kind, 5), [0, 1, 0.5, near, 1 - near, u])
    size = np.select([kind == 0, kind == 1, kind < 6], [0, 1, 3 * u], 10 ** (4.7 * u - 2))
    if far:
        size = 3 * u * np.geomspace(*_FAR_SCALES, _DRAWN) ** rng.choice([0, 0.5, 1], _DRAWN)
    if math.isfinite(low) or math.isfinite(high):
        return low + size if math.isfinite(low) else high - size
    return size * rng.choice([-1.0, 1.0], _DRAWN)


def _limits(x: Expr, hypotheses: Sequence[Fact]) -> tuple[float, float]:
    """The numbers that the hypotheses about `x` alone put it between."""
    low, high = -math.inf, math.inf
    for fact in (fact for fact in hypotheses if fact.expr.atoms == (x,)):
        try:
            constant, slope = (float(c.value or 0) for c in coefficients(fact.expr, x))
            end = -constant / slope
        except (ValueError, ArithmeticError, StuckError):  # it is not of degree one
            continue
        low, high = (max(low, end), high) if slope > 0 else (low, min(high, end))
    return low, high


class Sample:
    """The same points on every run, for one list of hypotheses."""

    def __init__(self, hypotheses: Sequence[Fact], *, far: bool = False) -> None:
        self._hypotheses, self._far = hypotheses, far
        self._kept = np.arange(_DRAWN)
        self._values: dict[Expr, tuple[Array, Array]] = {}
        with np.errstate(all="ignore"):
            for fact in hypotheses:
                value, size = self._value(fact.expr)
                holds = value > _TOLERANCE * size if fact.strict else value >= 0
                self._kept = self._kept[np.broadcast_to(holds, self._kept.shape)]
                self._values.clear()
        self._kept = self._kept[:_KEPT]

    @property
    def empty(self) -> bool:
        return not self._kept.size

    def failures(self, fact: Fact, *, ties: bool = False) -> Array:
        """The indices of the points at which `fact` seems false, the worst first.

        A zero may be a rounded positive number, so it breaks a strict fact only with `ties`.
        """
        with np.errstate(all="ignore"):
            value, size = self._value(fact.expr)
            margin = np.broadcast_to(value / size, self._kept.shape)
            wrong = (margin < -_TOLERANCE) & (size > 1e-200)
            wrong |= (value == 0) & (ties and fact.strict)
        if len(self._values) > 500:  # to bound the memory
            self._values.clear()
        found = np.flatnonzero(wrong)
        return found[np.argsort(margin[found], kind="stable")]

    def ends(self, expr: Expr) -> tuple[float, float]:
        """The least and the greatest value that was seen."""
        with np.errstate(all="ignore"):
            values = self._value(expr)[0]
        return float(np.min(values, initial=math.inf)), float(np.max(values, initial=-math.inf))

    def point(self, index: int, variables: Sequence[Expr]) -> dict[str, float]:
        return {x.name: float(self._value(x)[0][index]) for x in variables}

    def _value(self, expr: Expr) -> tuple[Array, Array]:
        """The values, and sizes to which their rounding errors are roughly proportional."""
        if expr not in self._values:
            self._values[expr] = self._computed(expr)
        return self._values[expr]

    def _computed(self, expr: Expr) -> tuple[Array, Array]:
        if expr.value is not None:
            value = np.float64(expr.value if abs(expr.value) < 1e300 else math.nan)
            return value, abs(value)
        if expr.is_variable:
            drawn = _draw(expr.name, *_limits(expr, self._hypotheses), self._far)[self._kept]
            return drawn, abs(drawn)
        values, sizes = zip(*map(self._value, expr.args), strict=True)
        # The first and the last argument are a and b, and their sizes are s and t.
        a, b, s, t = values[0], values[-1], sizes[0], sizes[-1]
        match expr.head:
            case "+" | "-":
                return a + b if expr.head == "+" else a - b, s + t
            case "neg":
                return -a, s
            case "*":
                return a * b, s * t
            case "/":
                return a / b, s * t / (b * b)
            case "^":
                return a**b, s**b
        result = _FLOATS[expr.head](*values)
        match expr.head:
            case "exp":
                return result, result * (1 + s) + _UNDERFLOW
            case "ln":
                return result, abs(result) + s / abs(a)
            case "ifpos":
                return result, np.where(a > 0, sizes[1], t)
        return result, reduce(np.add, sizes, abs(result))
