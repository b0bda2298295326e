"""The kinds of step in a proof. Each lists the goals that together imply its own.

A step checks its own conditions, and raises StuckError if one is not known to hold. So the search
may propose anything: only this file, `convexity.py`, `witnesses.py` and the contexts decide what
is proved.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from boundlab.proving.scalar import convexity
from boundlab.proving.scalar.context import Context
from boundlab.proving.scalar.expressions import Expr, Fact, sign_cases, signed
from boundlab.proving.scalar.instances import Instance
from boundlab.proving.scalar.ratios import StuckError, coefficients, derivative


class Goal(NamedTuple):
    """That `fact` holds wherever the context's hypotheses do."""

    context: Context
    fact: Fact

    def about(self, expr: Expr) -> "Goal":
        return Goal(self.context, Fact(expr, self.fact.strict))

    def require(self, *facts: Fact) -> None:
        if not all(map(self.context.knows, facts)):
            raise StuckError


@dataclass(frozen=True)
class Known:
    """z3 derives the goal."""

    words = "polynomial arithmetic"

    def subgoals(self, goal: Goal) -> list[Goal]:
        goal.require(goal.fact)
        return []


@dataclass(frozen=True)
class Normalise:
    """Multiply by something positive, and rewrite in normal form."""

    scale: Expr
    words = "algebra"

    def subgoals(self, goal: Goal) -> list[Goal]:
        goal.require(Fact(self.scale, True))
        return [goal.about(goal.context.normal(goal.fact.expr * self.scale))]


@dataclass(frozen=True)
class Resolve:
    """Take the branches that the hypotheses decide, and leave the rest as it is written."""

    words = "cases"

    def subgoals(self, goal: Goal) -> list[Goal]:
        return [goal.about(goal.context.resolved(goal.fact.expr))]


@dataclass(frozen=True)
class Cases:
    """Either `expr` is positive or it is not."""

    expr: Expr
    words = "cases"

    def subgoals(self, goal: Goal) -> list[Goal]:
        return [Goal(goal.context.given(fact), goal.fact) for fact in sign_cases(self.expr)]


@dataclass(frozen=True)
class Absurd:
    """No point meets the hypotheses, since the opposite of this one follows from them."""

    hypothesis: Fact
    words = "contradiction"

    @property
    def opposite(self) -> Fact:
        return Fact(-self.hypothesis.expr, not self.hypothesis.strict)

    def subgoals(self, goal: Goal) -> list[Goal]:
        if self.hypothesis not in goal.context.hypotheses:
            goal.require(self.hypothesis)
        goal.require(self.opposite)
        return []


@dataclass(frozen=True)
class Substitute:
    """The hypotheses leave `x` only one value."""

    x: Expr
    value: Expr
    words = "substitution"

    def subgoals(self, goal: Goal) -> list[Goal]:
        goal.require(Fact(self.x - self.value), Fact(self.value - self.x))
        return [Goal(goal.context, goal.fact.at({self.x: self.value}))]


@dataclass(frozen=True)
class Generalise:
    """The goal is `general` at x = `value`, and that holds for every x within the `limits`."""

    x: Expr
    value: Expr
    general: Expr
    limits: tuple[Fact, ...]
    words = "a change of variable"

    def subgoals(self, goal: Goal) -> list[Goal]:
        context, there = goal.context, {self.x: self.value}
        if context.normal(goal.fact.expr - self.general.at(there)).value != 0:
            raise StuckError
        goal.require(*(limit.at(there) for limit in self.limits))
        wider = context.session.assuming([*context.free_of(self.x), *self.limits])
        return [Goal(wider, Fact(self.general, goal.fact.strict))]


@dataclass(frozen=True)
class Subtract:
    """Subtract a multiple of a hypothesis, or of a lemma whose hypotheses become goals."""

    source: Fact | Instance
    times: Expr

    @property
    def words(self) -> str:
        if isinstance(self.source, Fact):
            return "subtracting a hypothesis"
        return f"the lemma {self.source.name}"

    @property
    def fact(self) -> Fact:
        return self.source if isinstance(self.source, Fact) else self.source.conclusion

    def subgoals(self, goal: Goal) -> list[Goal]:
        if isinstance(self.source, Fact) and self.source not in goal.context.hypotheses:
            raise StuckError
        rest = goal.about(goal.fact.expr - self.times * self.fact.expr)
        if not goal.context.plausible(rest.fact):
            raise StuckError
        goal.require(Fact(self.times))
        needs = [] if isinstance(self.source, Fact) else self.source.hypotheses
        return [*(Goal(goal.context, fact) for fact in needs), rest]


class Segment(NamedTuple):
    """The values of `x` from `low` to `high`, with every other variable fixed."""

    x: Expr
    low: Expr
    high: Expr

    def facts(self, context: Context) -> list[Fact]:
        """Facts that are affine in x and hold at both ends, and so all along the segment."""
        x, ends = self.x, (self.low, self.high)
        if not context.knows(Fact(self.high - self.low)):
            raise StuckError
        proposed = [*context.polynomials, Fact(x - self.low), Fact(self.high - x)]
        found = []
        for expr in dict.fromkeys(context.cleared(fact).expr for fact in proposed):
            if x in expr.atoms and is_affine(expr, x):
                options = (Fact(expr, True), Fact(expr))
                holding = (f for f in options if all(context.knows(f.at({x: p})) for p in ends))
                found += [fact] if (fact := next(holding, None)) else []
        return found

    def along(self, context: Context) -> Context:
        """What holds when x stands for any point of the segment."""
        return context.session.assuming([*context.free_of(self.x), *self.facts(context)])

    def end(self, goal: Goal, point: Expr) -> Goal:
        """The goal at one end."""
        there = [fact.at({self.x: point}) for fact in self.facts(goal.context)]
        kept = [*goal.context.free_of(self.x), *(fact for fact in there if fact.expr.variables)]
        return Goal(goal.context.session.assuming(kept), goal.fact.at({self.x: point}))


def is_affine(expr: Expr, x: Expr) -> bool:
    """Whether `expr` is a polynomial of degree at most one in `x`, with no `x` in a function."""
    inside = any(x in part.variables for part in expr.functions)
    divides = any(part.atoms for part in expr.divisors)
    return not inside and not divides and len(coefficients(expr, x)) in (1, 2)


def smoothness(expr: Expr, x: Expr) -> Iterator[Fact]:
    """Facts under which `derivative` gives the derivative."""
    if x in expr.variables:
        for arg in expr.args:
            yield from smoothness(arg, x)
        if expr.head in ("ln", "sqrt"):
            yield Fact(expr.args[0], True)
        elif expr.head == "/":
            yield Fact(expr.args[1] ** 2, True)


def _slope(along: Context, expr: Expr, x: Expr) -> Expr:
    if not all(map(along.knows, smoothness(expr, x))):
        raise StuckError
    return derivative(expr, x)


@dataclass(frozen=True)
class Monotone:
    """The goal holds at `start`, and its margin grows from there to `x`.

    `side` is 1 if `x` lies above `start`, and -1 if it lies below.
    """

    x: Expr
    start: Expr
    side: int

    @property
    def words(self) -> str:
        return f"the derivative in {self.x}"

    @property
    def segment(self) -> Segment:
        low, high = (self.start, self.x) if self.side > 0 else (self.x, self.start)
        return Segment(self.x, low, high)

    def subgoals(self, goal: Goal) -> list[Goal]:
        along = self.segment.along(goal.context)
        slope = signed(self.side, _slope(along, goal.fact.expr, self.x))
        return [self.segment.end(goal, self.start), Goal(along, Fact(slope))]


@dataclass(frozen=True)
class Concave:
    """The goal holds at both ends of a segment, and its margin is concave there.

    That is shown by the second derivative, or else `by_composition`.
    """

    segment: Segment
    by_composition: bool = False

    @property
    def words(self) -> str:
        return f"concavity in {self.segment.x}"

    def subgoals(self, goal: Goal) -> list[Goal]:
        x, low, high = self.segment
        goal.require(Fact(x - low), Fact(high - x))
        along = self.segment.along(goal.context)
        ends = [self.segment.end(goal, point) for point in (low, high)]
        if self.by_composition:
            convexity.curvature(along, goal.fact.expr, x, -1)
            return ends
        first = along.normal(_slope(along, goal.fact.expr, x))
        return [*ends, Goal(along, Fact(-_slope(along, first, x)))]


Routine = Known | Normalise | Resolve | Absurd | Substitute
Step = Routine | Cases | Generalise | Subtract | Monotone | Concave


@dataclass(frozen=True, eq=False)
class Proof:
    """A step, with a proof of each of its subgoals."""

    goal: Goal
    step: Step
    parts: tuple["Proof", ...]

    @property
    def words(self) -> tuple[str, ...]:
        """What the proof uses, in the order of first use, without the routine algebra."""
        own = [] if isinstance(self.step, Routine) else [self.step.words]
        return tuple(dict.fromkeys([*own, *(x for part in self.parts for x in part.words)]))
