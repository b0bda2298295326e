"""Searching for simple points at which relations hold, or at which a formula may be undefined.

Candidates are found in floats, and then certified in ball arithmetic.
"""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any

import numpy as np
from flint import arb, ctx
from numpy.typing import NDArray

from boundlab.formulas import Formula
from boundlab.formulas.exact import COMPARISONS
from boundlab.formulas.parameters import domain_of
from boundlab.formulas.ranges import Span
from boundlab.formulas.shape import span
from boundlab.formulas.tree import LOGARITHMS, ONE, ZERO, Call, Name, Node, Number, call, walk
from boundlab.numerics.balls import ball
from boundlab.proving.cases import PRECISION
from boundlab.proving.facts import parsed, symbols_in, without_regret

Point = dict[str, Fraction]
Either = tuple[Formula, ...]  # one of these relations must hold
_Rows = NDArray[np.float64]  # a row for each point, a column for each symbol

_OPPOSITE = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "=": "!=", "!=": "="}
_NOISE = 1e-13
_DRAWS, _CLIMBERS, _PROPOSALS, _ROUNDS, _CERTIFIED = 3000, 120, 10, 14, 24

_POWERS = (4, 5, 6, 7, 8, 10, 12, 16, 20, 24, 32, 48, 64, 96, 128, 160, 200, 256, 400, 600, 1000)
_WHOLE = [*range(13), *(2.0**power for power in _POWERS), 20, 50, 100, 1e3, 1e4, 1e6]
_PARTS = [p / q for q in (2, 3, 4, 5, 10) for p in range(1, 2 * q) if math.gcd(p, q) == 1]
_EDGES = [x for power in (2, 3, 4, 6, 9) for x in (10.0**-power, 1 - 10.0**-power)]

_POINTS_PER_CONDITION = 8


def negated(relation: Formula) -> Formula:
    left, right = relation.sides
    return Formula(call(_OPPOSITE[str(relation.relation)], left.tree, right.tree))


def to_float(number: Fraction | arb) -> float:
    with ctx.workprec(PRECISION):
        return float(ball(number))


class PointSearch:
    """A search for points at which every `Either` holds. `whole` names the integer symbols.

    A symbol in `defined`, or one that an equation can be solved for, is computed from the others.
    Where balls cannot decide a relation at a point, `is_true` is asked, if it is given.
    """

    def __init__(
        self,
        wanted: Iterable[Either],
        whole: Collection[str],
        defined: Mapping[str, Formula] | None = None,
        is_true: Callable[[Formula], bool] | None = None,
    ) -> None:
        self._is_true = is_true
        self._wanted = [tuple(map(without_regret, either)) for either in wanted]
        symbols = symbols_in(x for either in self._wanted for x in either).union(defined or ())
        self.formulas = {name: Formula(Name(name)) for name in sorted(symbols)}
        self._substitute(defined or {})
        while solved := next(filter(None, map(self._solved, self._wanted)), None):
            equation, name, value = solved
            self._wanted.remove(equation)
            self._substitute({name: value})
            valid = parsed("x - floor(x) <= 0" if name in whole else "x - x < 1")  # so, finite
            self._wanted.append((valid.substitute({"x": value}),))
        self._names = sorted(symbols_in(self.formulas.values()))
        self._whole = np.array([name in whole for name in self._names], dtype=bool)
        self._stocks = [self._stock(name, name in whole) for name in self._names]
        self._violation = _Violation(self._wanted, self._names)

    def points(self) -> Iterator[Point]:
        """Certified points, for the symbols left free. The first is made as plain as can be."""
        hits = self._certified_hits(_ROUNDS)
        for first in islice(hits, 1):
            yield self._point(next(filter(self._certified, reversed(self._plainer(first))), first))
        yield from map(self._point, hits)

    def value(self, formula: Formula, point: Point) -> Fraction | arb:
        with ctx.workprec(PRECISION):
            return without_regret(formula).substitute(self.formulas).exact(point)

    def exists(self, *, rounds: int = _ROUNDS) -> bool:
        return next(self._certified_hits(rounds), None) is not None

    def _substitute(self, formulas: Mapping[str, Formula]) -> None:
        self._wanted = [tuple(x.substitute(formulas) for x in either) for either in self._wanted]
        self.formulas = {name: x.substitute(formulas) for name, x in self.formulas.items()}

    @staticmethod
    def _solved(either: Either) -> tuple[Either, str, Formula] | None:
        if len(either) != 1 or either[0].relation != "=":
            return None
        left, right = either[0].sides
        for alone, other in ((left, right), (right, left)):
            if isinstance(alone.tree, Name) and alone.symbols - other.symbols:
                return either, alone.tree.name, other
        for name in sorted((difference := left - right).symbols):
            if (slope := difference.slope(name)) and not slope.symbols and slope.floats({}):
                rest = (right - left).substitute({name: Formula.of(0)})
                return either, name, rest / slope
        return None

    def _stock(self, name: str, whole: bool) -> _Rows:
        relations = (x for either in self._wanted for x in either if x.symbols == {name})
        return _stock_values(name, whole, tuple(relations))

    def _certified_hits(self, rounds: int) -> Iterator[_Rows]:
        return filter(self._certified, islice(self._hits(rounds), _CERTIFIED))

    def _hits(self, rounds: int) -> Iterator[_Rows]:
        """Points that pass in floats: those among random draws, then those found by climbing."""
        if not self._names:
            yield np.zeros(0)
            return
        rng = np.random.default_rng(0)
        greed = rng.choice([1.0, 2.0, 5.0], (_DRAWS, 1))
        rows = _distinct(self._from_stocks(rng.random((_DRAWS, len(self._names))) ** greed))
        violation = self._violation(rows)
        yield from _simplest(rows[violation == 0])
        ranks = np.arange(_CLIMBERS // 2)
        chosen = np.argsort(violation, kind="stable")[np.r_[ranks, 25 * ranks] % len(rows)]
        rows, violation = rows[chosen], violation[chosen]
        for _ in range(rounds):
            failed = violation > 0
            rows, violation = self._climb(rows, violation, rng)
            yield from _simplest(rows[failed & (violation == 0)])

    def _from_stocks(self, places: _Rows) -> _Rows:
        columns = zip(self._stocks, places.T, strict=True)
        return np.stack([stock[(at * len(stock)).astype(int)] for stock, at in columns], axis=1)

    def _climb(self, rows: _Rows, error: _Rows, rng: np.random.Generator) -> tuple[_Rows, _Rows]:
        """Move each point to the best of a few neighbours, near and far."""
        old = np.repeat(rows, _PROPOSALS, axis=0)
        steps = rng.normal(size=old.shape) * 10 ** rng.uniform(-3.5, 0.7, (len(old), 1))
        moved = np.clip(old, -1e290, 1e290) * np.exp(steps)
        moved = np.where(self._whole, np.round(moved + np.sign(steps) * 0.7), moved)
        kind = rng.random(old.shape)
        moved = np.where(kind < 0.15, self._from_stocks(rng.random(old.shape)), moved)
        # One symbol often limits another, and small steps never quite reach that limit.
        others = np.take_along_axis(old, rng.integers(old.shape[1], size=old.shape), axis=1)
        moved = np.where((kind > 0.9) & ~self._whole, others, moved)
        new = np.where(rng.random(old.shape) < max(0.4, 1 / old.shape[1]), moved, old)
        errors = self._violation(new)
        best = errors.reshape(-1, _PROPOSALS).argmin(axis=1) + _PROPOSALS * np.arange(len(rows))
        better = errors[best] < error
        return np.where(better[:, None], new[best], rows), np.where(better, errors[best], error)

    def _plainer(self, row: _Rows) -> list[_Rows]:
        """Ever simpler points that pass in floats, made from `row` by one change at a time."""
        parts = ([x for x in self._wanted if name in symbols_in(x)] for name in self._names)
        path, by_symbol = [row], [_Violation(part, self._names) for part in parts]
        for _ in range(8):
            before = len(path)
            for column, stock in enumerate(self._stocks):
                if values := _plainer_values(float(path[-1][column]), stock, self._whole[column]):
                    rows = np.tile(path[-1], (len(values), 1))
                    rows[:, column] = values
                    path += list(rows[by_symbol[column](rows) == 0][:1])
            if len(path) == before:
                break
        return path[1:]

    def _point(self, row: _Rows) -> Point:
        return {name: _fraction(float(x)) for name, x in zip(self._names, row, strict=True)}

    def _certified(self, row: _Rows) -> bool:
        point = self._point(row)
        with ctx.workprec(PRECISION):
            return all(any(self._holds(x, point) for x in either) for either in self._wanted)

    def _holds(self, relation: Formula, point: Point) -> bool:
        decided = relation.decide(point)
        if decided is None and self._is_true and relation.relation in ("<=", ">=", "="):
            numbers = {name: Formula.of(value) for name, value in point.items()}
            return self._is_true(relation.substitute(numbers))
        return bool(decided)


@lru_cache(maxsize=1024)
def _stock_values(name: str, whole: bool, relations: tuple[Formula, ...]) -> _Rows:
    """Values to try for one symbol, simplest first: common ones, and those in its relations."""
    parts = [part for x in relations for part in walk(x.tree) if isinstance(part, Number)]
    met = [float(part.value) for part in parts if part.value < 1e300]
    met += [x + 1 for x in met] + [(x + y) / 2 for x, y in pairwise(met)]
    sizes = {*_WHOLE, *met[:60], *(() if whole else (*_PARTS, *_EDGES))}
    in_domain = all(end in relations for end in domain_of(name))
    limits = span(Name(name)) if in_domain else Span()
    values = {sign * x + 0.0 for x in sizes for sign in (1, -1) if not whole or x % 1 == 0}
    allowed = (x for x in values if limits.low <= x <= limits.high)
    return np.array(sorted(allowed, key=lambda x: (_complexity(x), x)))


class _Violation:
    """For each point, 0 if every `Either` holds in floats, and otherwise how far off they are."""

    def __init__(self, wanted: Sequence[Either], names: Sequence[str]) -> None:
        self._names = names
        self._relations = [relation for either in wanted for relation in either]
        self._starts = np.cumsum([0, *map(len, wanted)])[:-1]
        compares = [COMPARISONS[str(relation.relation)] for relation in self._relations]
        # Whether each relation holds where its left side is less, equal and greater.
        self._holds = [np.c_[[x(sign, 0) for x in compares]].astype(bool) for sign in (-1, 0, 1)]

    def __call__(self, rows: _Rows) -> Any:
        left, right = self._sides(rows)
        with np.errstate(all="ignore"):
            gap, size = np.abs(left - right), np.abs(left) + np.abs(right)
            distance = np.fmin(gap / size + gap / (1 + size), 3) + _NOISE
        apart, (if_less, if_equal, if_greater) = ~(gap < _NOISE * size), self._holds
        less, greater = apart & (left < right), apart & (left > right)
        met = (less & if_less) | (greater & if_greater) | (~(less | greater) & if_equal)
        distance[left == right] = 0.5
        distance *= ~met | np.isnan(size)
        return np.minimum.reduceat(distance, self._starts).sum(axis=0)

    def _sides(self, rows: _Rows) -> _Rows:
        """The left sides and the right, each with a row for a relation and a column for a point."""
        values = dict(zip(self._names, np.ascontiguousarray(rows.T), strict=True))
        sides = np.empty((2, len(self._relations), len(rows)))
        for place, relation in enumerate(self._relations):
            sides[0, place], sides[1, place] = (side.floats(values) for side in relation.sides)
        both = (sides == np.inf).all(axis=0)  # perhaps only too large for floats
        for place in np.flatnonzero(both.any(axis=1)).tolist():
            for found, side in zip(sides[:, place], self._relations[place].sides, strict=True):
                np.copyto(found, Formula(call("ln", side.tree)).floats(values), where=both[place])
        return sides


def _distinct(rows: _Rows) -> Any:
    ordered = rows[np.lexsort(rows.T)]
    return ordered[np.r_[True, (ordered[1:] != ordered[:-1]).any(axis=1)][: len(rows)]]


def _simplest(rows: _Rows) -> list[_Rows]:
    """The smallest of these points, in order of how short their numbers are."""
    rows = _distinct(rows)
    size = np.abs(np.log(np.abs(rows) + (rows == 0))).sum(axis=1)
    smallest = rows[np.argsort(size, kind="stable")[: 4 * _CERTIFIED]]
    return sorted(smallest, key=lambda row: sum(map(_complexity, row.tolist())))


def _plainer_values(value: float, stock: _Rows, whole: bool) -> list[float]:
    rounded = [float(f"{value:.{digits}g}") for digits in range(1, 15)]
    smaller = []
    if whole and value > 1:
        steps = np.linspace(0, 1, 100)
        smaller = np.round(np.concatenate([value**steps, value * steps])).tolist()
    options = {*stock.tolist(), *rounded, *smaller}
    return sorted(
        (x for x in options if _complexity(x) < _complexity(value)),
        key=lambda x: (_complexity(x), x),
    )


@lru_cache(maxsize=1 << 14)
def _fraction(value: float) -> Fraction:
    """The plainest number that rounds to `value`."""
    if value % 1 == 0:
        return Fraction(value if math.frexp(value)[0] == 0.5 else repr(value))
    simple = Fraction(value).limit_denominator(100)
    return simple if float(simple) == value else Fraction(repr(value))


@lru_cache(maxsize=1 << 14)
def _complexity(value: float) -> float:
    """Roughly the number of bits that it takes to write `value` as a fraction."""
    number = _fraction(value)
    return math.log2(abs(number.numerator) + number.denominator) + 0.5 * (value < 0)


def breaches(
    condition: Formula, limits: Sequence[Formula], whole: Collection[str], symbols: Iterable[str]
) -> Iterator[Point]:
    """Some exact points that meet the `limits` and break `condition`, with a value for `symbols`.

    A formula need not be undefined at one: ln(x) is only infinite at x = 0.
    """
    named = {name: Formula(Name(name)) for name in symbols}
    nearest = frozenset(x for x in limits if x.symbols <= condition.symbols)
    for failure in _failures(condition):
        if not _can_hold(nearest | {failure}, condition.symbols.intersection(whole)):
            continue
        search = PointSearch([(x,) for x in (*limits, failure)], whole, named)
        for point in islice(search.points(), _POINTS_PER_CONDITION):
            values = {name: search.value(x, point) for name, x in named.items()}
            exact = {name: value for name, value in values.items() if isinstance(value, Fraction)}
            if len(exact) == len(values):
                yield exact


@lru_cache(maxsize=1024)
def _can_hold(relations: frozenset[Formula], whole: frozenset[str]) -> bool:
    """A search in one condition's own symbols is quick, and many claims ask for the same."""
    return PointSearch([(x,) for x in sorted(relations, key=str)], whole).exists()


def _failures(condition: Formula) -> list[Formula]:
    """The ways to break a condition. Equality is listed separately, as a search seldom hits it."""
    left, right = (side.tree for side in condition.sides)
    if condition.relation not in (">", "!="):
        return [negated(condition)]
    below = [call("<", left, right)] if condition.relation == ">" else []
    edges = _zeros(left) if right == ZERO else [call("=", left, right)]
    return [Formula(relation) for relation in (*below, *edges)]


def _zeros(node: Node) -> list[Call]:
    """Equations, of which one holds wherever `node` is 0."""
    match node:
        case Number() if node != ZERO:
            return []
        case Call("*", (left, right)):
            return [*_zeros(left), *_zeros(right)]
        case Call("/" | "^" | "sqrt" | "abs" | "neg", (first, *_)):
            return _zeros(first)
        case Call(head, (argument,)) if head in LOGARITHMS:
            return [call("=", argument, ONE)]
        case Call("-", (Call(head, (left,)), Call(other, (right,)))) if head == other != "abs":
            return [call("=", left, right), call("=", *node.args)]
        case Call("-", (left, right)):
            return [call("=", left, right)]
    return [call("=", node, ZERO)]
