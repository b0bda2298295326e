"""Deciding a relation at every point that meets some limits."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from flint import arb, ctx

from boundlab.advice import option
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.bases import equations
from boundlab.formulas.functions import FUNCTIONS
from boundlab.formulas.tree import Name
from boundlab.numerics.balls import ball
from boundlab.proving.bounding import empty, shows
from boundlab.proving.cases import PRECISION, Case, in_every_case
from boundlab.proving.facts import WHOLE, compared, without_regret
from boundlab.proving.points import Point, PointSearch, breaches, negated, to_float
from boundlab.proving.reading import Reader, UndefinedError
from boundlab.proving.series import (
    in_closed_form,
    induction_step,
    last_index,
    written_out,
)
from boundlab.proving.smt import SIGNS_OF, Solver
from boundlab.proving.terms import Term

if TYPE_CHECKING:
    from boundlab.proving.scalar.prover import Proved

Verdict = Literal["refuted", "inconclusive", "proved"]

_GROWING = {name for name, function in FUNCTIONS.items() if function.with_ln}
# The values of a sum's last index at which it is written out, and the largest that is also proved.
_SMALL_CASES, _MOST_PROVED = (0, 1, 2, 3, 4, 6, 10, 30, 100, -1, -2), 4
_CONTRADICTORY = "The assumptions contradict each other, so there is nothing to decide."
_OPEN = "Neither a proof nor a counterexample was found."
_NO_POINT = "No point was found that meets the assumptions."


@dataclass(frozen=True)
class Step:
    """The decision on one relation. It is true if the relation is proved.

    Attributes:
        formula: The relation, as it was read.
        verdict: "proved", "refuted" or "inconclusive".
        reason: A sentence that explains the verdict.
        values: If it is refuted, the exact point at which it fails.
        left: The left side at that point.
        right: The right side at that point.

    Example:
        >>> (step,) = boundlab.prove("x^2 >= x").steps
        >>> step.verdict, step.values, step.left, step.right
        ('refuted', {'x': Fraction(1, 2)}, 0.25, 0.5)
    """

    formula: Formula
    verdict: Verdict
    reason: str
    values: Mapping[str, Fraction] | None = None
    left: float | None = None
    right: float | None = None

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def to_json(self) -> dict[str, Any]:
        """The step as JSON data. Exact values and infinite sides are text: "1/2", "inf"."""
        return {
            "formula": self.formula.text,
            "verdict": self.verdict,
            "reason": self.reason,
            "values": None if self.values is None else {k: str(v) for k, v in self.values.items()},
            "left": _figure(self.left),
            "right": _figure(self.right),
        }


@dataclass(frozen=True)
class Region:
    """The points at which all the `limits` are defined and true. Only `symbols` are reported."""

    limits: tuple[Formula, ...]
    symbols: frozenset[str]
    whole: frozenset[str] = WHOLE

    def decide_all(self, steps: Sequence[Formula], letters: Mapping[str, str]) -> tuple[Step, ...]:
        """An error for a step that is undefined names what to assume, in the user's `letters`."""
        if not self.search().exists():
            reason = _CONTRADICTORY if self.everywhere(empty) else _NO_POINT
            return tuple(Step(step, "inconclusive", reason) for step in steps)
        if with_sums := [step for step in steps if step.sums]:
            self._refuse_if_undefined(with_sums, letters)
            return tuple(replace(self._with_sums(x, letters), formula=x) for x in steps)
        doubtful = [
            x for x in steps if x.conditions and not self.everywhere(partial(_has_value, x))
        ]
        self._refuse_if_undefined(doubtful, letters)
        return tuple(self._decide(step, defined=step not in doubtful) for step in steps)

    def _with_sums(self, step: Formula, letters: Mapping[str, str]) -> Step:
        """By a closed form, or else by small cases and then induction."""
        name = last_index(step)
        if not (plain := written_out(step)).sums or not (plain := in_closed_form(plain)).sums:
            (found,) = self.decide_all([plain], letters)
            if found.verdict != "inconclusive" or not name:
                return found
        if name is None or name not in self.whole:
            return Step(step, "inconclusive", _OPEN)
        cases = {size: self._case(step, name, size, letters) for size in _SMALL_CASES}
        decided = {size: found for size, found in cases.items() if found is not None}
        if refuted := [x for x in decided.values() if x.verdict == "refuted"]:
            return refuted[0]
        if decided and decided[start := min(decided)] and self._carries_on(step, name, start):
            return Step(step, "proved", f"It follows by induction on {letters.get(name, name)}.")
        return Step(step, "inconclusive", _OPEN)

    def _carries_on(self, step: Formula, name: str, start: int) -> bool:
        """Whether `start` is the least value of `name`, and the step holds of each next one.

        The induction runs over every value, even one that an assumption leaves out.
        """
        rising, own = induction_step(step, name), [x for x in self.limits if name in x.symbols]
        if rising is None or any(x.symbols != {name} for x in own):
            return False
        onwards = compared(Formula(Name(name)), Formula.of(start), ">=")
        later = replace(self, limits=(*(x for x in self.limits if x not in own), onwards))
        return self.derives(onwards) and all(map(later.derives, rising))

    def _case(self, step: Formula, name: str, size: int, letters: Mapping[str, str]) -> Step | None:
        """The decision where `name` has this value, or None if the assumptions leave it out."""
        value = {name: Formula.of(size)}
        region = replace(self, limits=(*self.limits, *equations(value)))
        plain = written_out(step.substitute(value))
        if plain.sums or not region.search().exists():
            return None
        if size > _MOST_PROVED and next(region.search(negated(plain)).points(), None) is None:
            return Step(step, "inconclusive", "")
        return region.decide_all([plain], letters)[0]

    def _decide(self, step: Formula, *, defined: bool) -> Step:
        search = self.search(negated(step))
        if (point := next(search.points(), None)) is not None:
            return self._refuted(step, search, point)
        if not defined:
            return self._by_scalar_prover(step, "It could not be shown to be defined everywhere.")
        if self.derives(step):
            return Step(step, "proved", "It follows from the solver's lemmas, by z3 and Arb.")
        # Balls never show that two irrational sides are equal, but the solver may.
        search = self.search(negated(step), is_true=Region((), frozenset()).derives)
        if (point := next(search.points(), None)) is not None:
            return self._refuted(step, search, point)
        return self._by_scalar_prover(step, _OPEN)

    def _by_scalar_prover(self, step: Formula, otherwise: str) -> Step:
        if (proved := self._scalar(step)) is None:
            return Step(step, "inconclusive", otherwise)
        return Step(step, "proved", f"It follows by {', '.join(proved.words)}.")

    def for_export(self, step: Formula) -> "Proved":
        step = written_out(step)
        if any(x.sums for x in (step, *self.limits)):
            raise BoundlabError(
                f"{step} is proved, but a sum cannot be written for Coq. Ask for no certificate."
            )
        if (proved := self._scalar(step)) is None:
            raise BoundlabError(
                f"{step} is proved, but not by steps that can be written for Coq. Split it into "
                "a chain of easier steps, or ask for no certificate."
            )
        return proved

    def _scalar(self, step: Formula) -> "Proved | None":
        from boundlab.proving.scalar.prover import Proved, prove_scalar

        # That prover knows no infinities, so it is told only the limits that are always finite.
        finite = [x for x in self.limits if all(map(self.derives, conditions_of(x)))]
        given = dict.fromkeys(without_regret(y) for x in finite for y in (*conditions_of(x), x))
        found = prove_scalar(without_regret(step), given, whole=self.whole)
        return found if isinstance(found, Proved) else None

    def derives(self, step: Formula) -> bool:
        """Whether the solver shows that `step` is defined and true at every point."""
        return self.everywhere(partial(_shows, step))

    def search(
        self, *more: Formula, is_true: Callable[[Formula], bool] | None = None
    ) -> PointSearch:
        return PointSearch(((x,) for x in (*self.limits, *more)), self.whole, is_true=is_true)

    def everywhere(self, argue: Callable[[Reader], bool]) -> bool:
        def in_case(case: Case) -> bool:
            reader = Reader(case, self.whole)
            reader.assume(self.limits)
            try:
                return argue(reader)
            except UndefinedError:
                return empty(reader)

        return in_every_case(Solver(), in_case)

    def _refuse_if_undefined(self, steps: Sequence[Formula], letters: Mapping[str, str]) -> None:
        """The terms of a sum are left until it is written out."""
        missing: dict[Formula, str] = {}
        for step in map(without_regret, steps):
            symbols = step.symbols.difference(step.sums)
            for condition in (x for x in conditions_of(step.flat) if x.symbols <= symbols):
                points = breaches(condition, (*self.limits, *missing), self.whole, symbols)
                undefined = (x for x in points if _is_undefined(step, x))
                if (point := next(undefined, None)) is not None:
                    shown = {letters.get(name, name): point[name] for name in sorted(point)}
                    what = f"{step.spelt(letters)} is undefined{_where(shown)}."
                    if not condition.symbols:
                        raise BoundlabError(f"{what} It needs {condition}.")
                    missing[condition] = what
        if missing:
            options = option("assume", [condition.spelt(letters) for condition in missing])
            raise BoundlabError(f"{next(iter(missing.values()))} Add {options}.")

    def _values(self, search: PointSearch, point: Point) -> Point:
        """The symbols' values at a point, leaving out those that are irrational."""
        found = {x: search.formulas[x].exact(point) for x in search.formulas if x in self.symbols}
        return {name: value for name, value in found.items() if isinstance(value, Fraction)}

    def _refuted(self, step: Formula, search: PointSearch, point: Point) -> Step:
        left, right = (search.value(side, point) for side in step.sides)
        values, (a, b) = self._values(search, point), _told_apart(left, right)
        reason = f"It fails{_where(values)}: the left side is {a} and the right side is {b}."
        return Step(step, "refuted", reason, values, to_float(left), to_float(right))


def conditions_of(step: Formula) -> list[Formula]:
    """The step's conditions, found under other names so that no symbol's domain is assumed."""
    primed = {name: Formula(Name(f"{name}'")) for name in step.symbols}
    back = {f"{name}'": Formula(Name(name)) for name in step.symbols}
    return [condition.substitute(back) for condition in step.substitute(primed).conditions]


def _is_undefined(step: Formula, point: Point) -> bool:
    plain = written_out(step.substitute({name: Formula.of(x) for name, x in point.items()}))
    with ctx.workprec(PRECISION):
        return not plain.sums and any(ball(side.exact({})).is_nan() for side in plain.sides)


def _has_value(step: Formula, reader: Reader) -> bool:
    reader.literal(step)  # raises where it has none
    return True


def _shows(step: Formula, reader: Reader) -> bool:
    """Whether the solver derives the step. Exponentials are also compared by their logarithms."""
    goal = reader.literal(step)
    sides = map(reader.value, step.sides)
    growing = _GROWING & {reader.atoms[i].head for i in goal.term.atoms}
    positive = [x for x in sides if isinstance(x, Term) and reader.case.signs(x) == SIGNS_OF[">"]]
    if not growing or len(positive) < 2:
        return shows(reader, goal)
    left, right = (reader.function("ln", side) for side in positive)
    return shows(reader, goal, goal._replace(term=left - right))


def _where(values: Point) -> str:
    return " at " + ", ".join(f"{k} = {_plain(v)}" for k, v in values.items()) if values else ""


def _plain(value: Fraction) -> str:
    """The exact value, as a short fraction, a decimal or a power of 2."""
    if value > 10**9 and value.denominator == 1 and value.numerator.bit_count() == 1:
        return f"2^{value.numerator.bit_length() - 1}"
    if value.denominator <= 10 and abs(value) <= 10**9:
        return str(value)
    decimal = str(to_float(value))
    return decimal if "inf" not in decimal and Fraction(decimal) == value else str(value)


def _told_apart(left: Fraction | arb, right: Fraction | arb) -> tuple[str, str]:
    """Both numbers, to as many digits as it takes to see that they differ."""
    for digits in (6, 10, 16, 30, 70):
        a, b = (_digits(side, digits) for side in (left, right))
        if a != b:
            return a, b
    return _digits(left, 6), _digits(right, 6)


def _digits(number: Fraction | arb, digits: int) -> str:
    with ctx.workprec(PRECISION):
        middle = ball(number).mid()
    if not middle.is_finite():
        return str(float(middle))
    return re.sub(r"(\.\d*[1-9]|(?=\.))\.?0*(?=e|$)", r"\1", middle.str(digits, radius=False))


def _figure(value: float | None) -> float | str | None:
    return value if value is None or math.isfinite(value) else str(value)
