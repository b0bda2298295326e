"""The search for a proof: depth first, with a rising limit on the cost of a branch."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import tee
from typing import NamedTuple

from boundlab.proving.scalar.expressions import (
    ONE,
    PI,
    PIECEWISE,
    Expr,
    Fact,
    in_order,
    product,
    sign_cases,
    signed,
)
from boundlab.proving.scalar.moves import Move, Moves, limits, segments
from boundlab.proving.scalar.ratios import StuckError, factors, root, terms
from boundlab.proving.scalar.steps import (
    Absurd,
    Cases,
    Concave,
    Goal,
    Known,
    Monotone,
    Normalise,
    Proof,
    Resolve,
    Step,
    Substitute,
)

_DEEPEST = 11
_LONGEST = 40  # steps on one branch, with those that cost nothing
_SHORT = 4  # terms in a factor that is worth cancelling
_STEPS_PER_MOVE = 300


class Plan(NamedTuple):
    """A proof that still has open goals."""

    goal: Goal
    step: Step
    parts: tuple["Plan | Goal", ...]


def _plan(goal: Goal, steps: Sequence[Step]) -> "Plan | Goal":
    """Take the steps in turn. Raises StuckError if one does not apply, or leads to a falsehood."""
    if not goal.context.plausible(goal.fact):
        raise StuckError
    if not steps:
        return goal
    step = steps[0]
    if isinstance(step, Monotone) and not step.side:  # the cases before it have settled the side
        step = replace(step, side=goal.context.sign(step.x - step.start, strict=False) or 1)
    return Plan(goal, step, tuple(_plan(part, steps[1:]) for part in step.subgoals(goal)))


def _complete(plan: Plan | Goal, solve: Callable[[Goal], Proof | None]) -> Proof | None:
    if isinstance(plan, Goal):
        return solve(plan)
    parts = []
    for part in plan.parts:
        if (proof := _complete(part, solve)) is None:
            return None
        parts.append(proof)
    return Proof(plan.goal, plan.step, tuple(parts))


class Search:
    """Remembers each goal's proof, or else its moves and the depth at which they failed."""

    def __init__(self) -> None:
        self._proofs: dict[Goal, Proof] = {}
        self._failed: dict[Goal, int] = {}
        self._plans: dict[Goal, Iterator[tuple[int, Plan | Goal | None]]] = {}
        self._path: list[Goal] = []

    def prove(self, goal: Goal) -> Proof | None:
        """Raises TooHardError when the steps run out."""
        return next(filter(None, (self._within(goal, depth) for depth in range(_DEEPEST))), None)

    def _within(self, goal: Goal, depth: int) -> Proof | None:
        if goal in self._proofs:
            return self._proofs[goal]
        if self._failed.get(goal, -1) >= depth or goal in self._path or len(self._path) > _LONGEST:
            return None
        if goal not in self._plans:
            self._plans[goal] = tee(_plans(goal), 1)[0]  # a copy replays what was generated
        self._path.append(goal)
        for cost, plan in copy(self._plans[goal]):
            if plan is None:
                if depth < cost:
                    break
            elif cost <= depth and (proof := self._try(plan, depth - cost)):
                self._proofs[goal] = proof
                break
        self._path.pop()
        self._failed[goal] = depth
        return self._proofs.get(goal)

    def _try(self, plan: Plan | Goal, depth: int) -> Proof | None:
        return _complete(plan, lambda part: self._within(part, depth))


def _plans(goal: Goal) -> Iterator[tuple[int, Plan | Goal | None]]:
    """The plans for a goal, with their costs.

    A cost with no plan comes before the dearer moves, so that a shallow search can stop there
    without planning them.
    """
    floor = 0
    with suppress(StuckError):
        for cost, steps in _moves(goal):
            if cost > floor and floor < 2:
                floor = min(cost, 2)
                yield floor, None
            goal.context.session.arithmetic.charge(_STEPS_PER_MOVE)
            try:
                plan = _plan(goal, steps)
            except StuckError:
                continue
            yield cost, plan


def _moves(goal: Goal) -> Iterator[Move]:
    """The one routine step that the goal needs, if any, and otherwise all the moves."""
    context, expr = goal.context, goal.fact.expr
    if context.sample.empty:
        constant = [fact for fact in context.hypotheses if not fact.expr.atoms]
        yield from ((0, [Absurd(fact)]) for fact in (*constant, *context.polynomials))
    for x in in_order(expr.variables):
        lows, highs = limits(context, x)
        for point in (p for p in (*lows, *highs) if p.value is not None):
            if context.knows(Fact(x - point)) and context.knows(Fact(point - x)):
                yield 0, [Substitute(x, point)]
                return
    yield from ((0, [step]) for step in _equations(goal))
    if (fork := _fork(goal)) is not None:
        yield 0, [Resolve() if context.resolved(expr) != expr else _concavity(goal) or Cases(fork)]
        return
    yield 0, [Known()]
    normal = context.normal(expr)
    denominator, factor = context.denominator(normal), _common_factor(goal, normal)
    if (normal, denominator, factor) != (expr, ONE, ONE):
        yield 0, [Normalise(denominator / factor)]
    else:
        yield from Moves(goal)


def _equations(goal: Goal) -> Iterator[Substitute]:
    """Each equation among the hypotheses, solved for the first variable that it can be."""
    hypotheses = goal.context.hypotheses
    for expr, _ in hypotheses:
        if expr.head == "-" and Fact(expr.args[1] - expr.args[0]) in hypotheses:
            for x in (x for x in expr.atoms if x.is_variable):
                value = root(expr, x)
                if value is not None and x not in value.variables:
                    if x in goal.fact.expr.variables:
                        yield Substitute(x, value)
                    break


def _common_factor(goal: Goal, normal: Expr) -> Expr:
    """The product of the short factors that are known to be positive."""
    short = [(x, power) for x, power in factors(normal)[1] if len(terms(x)) <= _SHORT]
    signs = ((goal.context.sign(x), x, power) for x, power in short)
    return product(signed(sign, x) ** power for sign, x, power in signs if sign)


def _concavity(goal: Goal) -> Concave | None:
    """Concavity in a variable of an exponent, which cases on a max would hide."""
    exponents = (x for x in goal.fact.expr.functions if x.head == "exp")
    for x in in_order(x for exponent in exponents for x in exponent.variables - {PI}):
        for segment in segments(goal.context, x):
            with suppress(StuckError):
                _plan(goal, [step := Concave(segment, by_composition=True)])
                return step
    return None


def _fork(goal: Goal) -> Expr | None:
    """What decides an innermost ifpos, abs, max, min or power that is still open.

    Those inside an exponential come last, since they may be convex.
    """
    context = goal.context

    def forks(expr: Expr, inside: bool = False) -> Iterator[tuple[bool, Expr]]:
        deciding = expr.args[:1] if expr.head == "ifpos" else expr.args
        inner = [x for y in deciding if y.functions for x in forks(y, inside or expr.head == "exp")]
        yield from inner
        if expr.head in PIECEWISE and not inner:
            with suppress(StuckError):
                tests = [deciding[0] - deciding[1]] if expr.head in ("max", "min") else deciding
                yield from ((inside, context.normal(test)) for test in tests)

    for fact in (goal.fact, *context.hypotheses):
        if fact is goal.fact or fact.expr.variables & goal.fact.expr.variables:
            found = sorted(forks(context.resolved(fact.expr)), key=lambda pair: pair[0])
            for _, test in found:
                if not set(sign_cases(test)) & set(context.hypotheses):
                    return test
    return None
