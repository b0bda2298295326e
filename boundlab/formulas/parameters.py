"""The values that a learner is built with, for one game."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

import numpy as np
from flint import ctx

from boundlab.advice import option
from boundlab.core.learner import Point
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.symbols import SYMBOLS
from boundlab.formulas.tree import Name, limited
from boundlab.numerics.arrays import Array, balls
from boundlab.numerics.balls import Exact, as_float

_LARGEST = 1e300


@lru_cache
def domain_of(name: str) -> tuple[Formula, ...]:
    """The relations that a symbol's value must meet. A user's own constant has none."""
    return tuple(map(Formula.of, SYMBOLS[name].domain)) if name in SYMBOLS else ()


def require_in_domain(name: str, value: Formula) -> None:
    """Refuse a number that the symbol cannot take."""
    number = value.exact({})
    if not abs(as_float(number)) < _LARGEST:
        raise BoundlabError(f"{name} = {value} is not a number below {_LARGEST:g} in size.")
    if name not in SYMBOLS:
        return
    symbol = SYMBOLS[name]
    if not all(limit.decide({name: number}) for limit in domain_of(name)):
        raise BoundlabError(f"{name} = {value} is out of range: {' and '.join(symbol.domain)}.")
    if symbol.integer and getattr(number, "denominator", 0) != 1:
        raise BoundlabError(f"{name} = {value} must be a whole number.")


def substituted(formulas: Mapping[str, Formula]) -> dict[str, Formula]:
    """The formulas, with those that mention each other substituted in."""
    graph = {name: sorted(value.symbols & formulas.keys()) for name, value in formulas.items()}
    done: dict[str, Formula] = {}
    try:
        for name in TopologicalSorter(graph).static_order():
            done[name] = formulas[name].substitute(done)
            limited(done[name].tree)
    except CycleError as error:
        raise BoundlabError(
            f"The values go round in a circle: {' -> '.join(error.args[1])}."
        ) from None
    return done


def resolved(formulas: Mapping[str, Formula]) -> dict[str, Formula]:
    """The values of parameters, `substituted`, with each number in its parameter's domain."""
    done = substituted(formulas)
    for name, value in done.items():
        if not value.symbols:
            require_in_domain(name, value)
    return done


@lru_cache(maxsize=4096)
def _read(text: str) -> Formula:
    return Formula.of(text, free=True)


@lru_cache(maxsize=4096)
def _rounded(formula: Formula, values: tuple[tuple[str, int | Fraction], ...]) -> float:
    """The nearest float, even of ln(1/beta) for a beta near 1."""
    for bits in (128, 4096):
        with ctx.workprec(bits):
            value = formula.exact(dict(values))
        if isinstance(value, Fraction) or value.rel_accuracy_bits() > 60:
            break
    return as_float(value)


@dataclass(frozen=True)
class Scheme:
    """`coefficient(t, q)` is beta_{t+1,q}: posterior q's share in the weights after trial t.

    It is `known` to be non-negative and to sum to 1 on every trial only if it is boundlab's own.
    """

    coefficient: Callable[[int, int], float]
    known: bool = False
    _rows: dict[int, Array] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def from_table(cls, rows: Sequence[Sequence[float]]) -> "Scheme":
        """The scheme that `table` saved, for games of no more trials than it has rows."""
        return cls(lambda t, q: rows[t - 1][q])

    def table(self, trials: int) -> list[list[float]]:
        return [self._row(t).tolist() for t in range(1, trials + 1)]

    def row(self, t: int, *, in_balls: bool = False) -> Array:
        """beta_{t+1,q} for q = 0..t, with the rounding in their sum divided out."""
        row = self._row(t) if t else np.ones(1)
        row = balls(row) if in_balls else row
        return np.asarray(row / row.sum())

    def _row(self, t: int) -> Array:
        if t not in self._rows:
            try:
                share = self.coefficient
                row = np.fromiter([share(t, q) for q in range(t + 1)], float, t + 1)
            except Exception as error:
                raise BoundlabError(f"scheme(t, q) failed at t = {t}: {error!r}") from error
            if not (row.min() >= 0 and math.isclose(row.sum(), 1, rel_tol=1e-9)):
                raise BoundlabError(
                    f"scheme(t, q) must be non-negative and sum to 1 over q = 0..t. At t = {t} its "
                    f"least value is {row.min():g} and its sum {row.sum():.10g}."
                )
            self._rows[t] = row
        return self._rows[t]


@dataclass(frozen=True)
class Parameters:
    """Each parameter is a value of `point`, or one of `formulas` in those and the trial t."""

    formulas: Mapping[str, Formula]
    point: Point
    scheme: Scheme | None = None
    in_balls: bool = False

    @property
    def n(self) -> int:
        return int(self.point["n"])

    @property
    def T(self) -> int:
        return int(self.point["T"])

    def __contains__(self, name: str) -> bool:
        return name in self.formulas or name in self.point

    def formula(self, text: str) -> Formula:
        """`text` with each parameter that is set replaced by its formula."""
        if text in self.formulas:
            return self.formulas[text]
        formula = _read(text)
        mentions_one = formula.symbols & self.formulas.keys()
        return formula.substitute(self.formulas) if mentions_one else formula

    def varies(self, name: str) -> bool:
        return name in self.formulas and "t" in self.formulas[name].symbols

    def exact(self, text: str) -> Exact:
        """The value of a parameter that does not vary, or of a formula in such parameters."""
        return self.formula(text).exact(self.point)

    def rounded(self, text: str) -> float:
        """`exact`, as a float."""
        return self._rounded(self.formula(text))

    def by_trial(self, text: str) -> Array:
        """The value of a formula in the parameters on trials 1 to T + 1, as floats or balls."""
        formula = self.formula(text)
        if "t" not in formula.symbols:
            value = balls(formula.exact(self.point)) if self.in_balls else self._rounded(formula)
            return np.full(self.T + 1, value)
        for name in _read(text).symbols:
            if self.varies(name):
                self._require_valid_schedule(name)
        if self.in_balls:
            values = balls([formula.exact({**self.point, "t": t + 1}) for t in range(self.T + 1)])
        else:
            values = self._floats(formula.floats).copy()
        if not math.isfinite(values[-1]):  # a schedule need not go on past the game
            values[-1] = values[-2]
        return values

    def _rounded(self, formula: Formula) -> float:
        if isinstance(formula.tree, Name) and formula.tree.name in self.point:
            return float(self.point[formula.tree.name])
        known = formula.symbols & self.point.keys()
        return _rounded(formula, tuple((name, self.point[name]) for name in known))

    def _floats(self, evaluate: Callable[[Mapping[str, float | Array]], Array]) -> Array:
        point = {name: float(value) for name, value in self.point.items()}
        return evaluate({**point, "t": np.arange(1.0, self.T + 2)})

    def _require_valid_schedule(self, name: str) -> None:
        formula = self.formulas[name]
        values = self._floats(formula.floats)[:-1]
        for condition in domain_of(name):
            met = condition.floats({name: values}) & np.isfinite(values)
            if not met.all():
                fix = f"Add {option('assume', ['n >= 2'])}, or change" if self.n == 1 else "Change"
                raise BoundlabError(
                    f"{name} = {formula} is {values[met.argmin()]:g} at t = {met.argmin() + 1}, "
                    f"n = {self.n}, but needs {condition}. {fix} the formula."
                )
