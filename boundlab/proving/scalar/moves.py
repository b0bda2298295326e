"""The steps that are worth trying on a goal in normal form. None of this is trusted."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, islice, permutations

from boundlab.proving.scalar.context import Context
from boundlab.proving.scalar.expressions import (
    ONE,
    PI,
    ZERO,
    Expr,
    Fact,
    apply,
    in_order,
    number,
    product,
    signed,
)
from boundlab.proving.scalar.instances import Instance, lemma
from boundlab.proving.scalar.ratios import (
    StuckError,
    coefficients,
    derivative,
    factors,
    root,
    simplified,
    slope,
    split,
)
from boundlab.proving.scalar.steps import (
    Cases,
    Concave,
    Generalise,
    Goal,
    Monotone,
    Normalise,
    Segment,
    Step,
    Subtract,
    is_affine,
)

# The bounds that remove a function, by the sign of its coefficient.
_BOUNDS = {
    ("exp", 1): ("exp_above_tangent", "exp_above_cubic", "exp_above_pade"),
    ("exp", -1): ("exp_below_reciprocal", "exp_below_pade", "exp_below_cubic"),
    ("ln", 1): ("ln_above_reciprocal", "ln_above_parabola", "ln_above_pade", "ln_above_midpoint"),
    ("ln", -1): ("ln_below_tangent", "ln_below_pade", "ln_below_midpoint"),
}
_SMALL_POWER = 4

# A cost, and steps to take one after another, each on the subgoals of the last.
Move = tuple[int, Sequence[Step]]


class Moves:
    """The moves on one goal, which is a polynomial in its atoms."""

    def __init__(self, goal: Goal) -> None:
        self.context, self.expr = goal.context, goal.fact.expr
        self.functions = [x for x in self.expr.atoms if x.is_function]
        found = {x: slope(self.expr, x) for x in self.functions if x.variables or x.head == "sqrt"}
        self.slopes = {x: c for x, c in found.items() if c is not None}
        self.signs = {x: self.context.sign(c, strict=False) for x, c in self.slopes.items()}
        self.exponentials = [x for x in self.slopes if x.head == "exp"]

    def __iter__(self) -> Iterator[Move]:
        families = (self.hypotheses, self.variables, self.bounds, self.pairs, self.inverses)
        for family in (*families, self.calculus, self.cases):
            yield from family()

    def hypotheses(self) -> Iterator[Move]:
        """Subtract the multiple of a hypothesis about functions that cancels one of its atoms."""
        for hypothesis in self.context.polynomials.values():
            if any(x.variables for x in hypothesis.expr.functions):
                gap = self.context.before(hypothesis).normal(hypothesis.expr)
                for atom in reversed(gap.atoms):
                    ours, theirs = coefficients(self.expr, atom), coefficients(gap, atom)
                    if len(ours) == len(theirs) > 1:
                        yield 1, [Subtract(hypothesis, simplified(ours[-1] / theirs[-1]))]

    def variables(self) -> Iterator[Move]:
        """Take a function's argument as a new variable, if the goal then has fewer."""
        for atom in (x for x in self.functions if x.head in ("exp", "ln")):
            value = _offset(atom)
            for x in value.atoms if len(value.variables) > 1 and not value.functions else ():
                if len(line := coefficients(value, x)) != 2 or x == PI:
                    continue
                general = _formally(self.expr.at({x: (x - line[0]) / line[1]}))
                if len(general.variables) < len(self.expr.variables):
                    yield 1, [Generalise(x, value, general, tuple(self._range(x, value)))]
                    break

    def _range(self, x: Expr, value: Expr) -> Iterator[Fact]:
        """Limits on `x` that `value` is known to meet. The sample suggests them."""
        for side, seen in zip((1, -1), self.context.sample.ends(value), strict=True):
            if abs(seen) < 1000:
                gap = signed(side, x - number(Fraction(seen).limit_denominator(20)))
                options = (Fact(gap, True), Fact(gap))
                yield from islice((f for f in options if self.context.knows(f.at({x: value}))), 1)

    def _removing(self, atom: Expr, instance: Instance, cost: int = 1) -> Iterator[Move]:
        """Subtract the multiple of a lemma that cancels `atom`, where the lemma is linear in it."""
        if all(map(self.context.plausible, instance.hypotheses)):
            theirs = slope(instance.conclusion.expr, atom)
            if theirs is not None:
                yield cost, [Subtract(instance, simplified(self.slopes[atom] / theirs))]

    def bounds(self) -> Iterator[Move]:
        """Replace one exponential, or a sum of logarithms, by a bound."""
        for atom in self.exponentials:
            (x,) = atom.args
            for name in _BOUNDS.get(("exp", self.signs[atom]), ()):
                yield from self._removing(atom, lemma(name, x))
            if self.signs[atom] < 0:
                for y in (y for y, power in factors(x)[1] if power == 1 and y.is_variable):
                    chord = lemma("exp_below_chord", simplified(x / y), y)
                    if all(map(self.context.knows, chord.hypotheses)):
                        yield 1, [Subtract(chord, -self.slopes[atom])]
        for x, times, sign in self._logarithms():
            for name in _BOUNDS["ln", sign]:
                if all(map(self.context.plausible, lemma(name, x).hypotheses)):
                    yield 1, [Subtract(lemma(name, x), signed(sign, times))]

    def _logarithms(self) -> Iterator[tuple[Expr, Expr, int]]:
        """Each x, c and sign of c for which c*ln(x) is some of the goal's logarithms, merged."""
        found = {x: slope(self.expr, x) for x in self.functions if x.head == "ln"}
        slopes, seen = {x: c for x, c in found.items() if c is not None}, set()
        for atom, times in slopes.items():
            if not (sign := self.signs.get(atom)):
                continue
            ratios = {x: simplified(c / times).value for x, c in slopes.items() if x != atom}
            powers = {
                x: int(k)
                for x, k in ratios.items()
                if k and k.denominator == 1 and abs(k) <= _SMALL_POWER
            }
            constants = [x for x in powers if not x.variables]
            for others in (list(powers), *([x] for x in powers), constants, []):
                if (group := frozenset([atom, *others])) not in seen:
                    seen.add(group)
                    parts = [y for x in others for y in _repeated(x.args[0], powers[x])]
                    yield product([*atom.args, *parts]), times, sign

    def pairs(self) -> Iterator[Move]:
        """Bound an exponential by its tangent at another, or merge two by Hoeffding's lemma."""
        for a, b in permutations(self.exponentials, 2):
            if self.signs[a] > 0:
                yield from self._removing(a, lemma("exp_convex", *a.args, *b.args))
        for a, b in ((a, b) for a in self.exponentials for b in self.functions):
            if self.signs[a] > 0 and b.head == "ln":
                yield from self._removing(a, lemma("exp_convex", *a.args, b))
        below = [(x.args[0], -self.slopes[x]) for x in self.exponentials if self.signs[x] < 0]
        rest = simplified(self.expr.at(dict.fromkeys(self.exponentials, ZERO)))
        if rest != ZERO and self.context.knows(Fact(-rest)):
            below.append((ZERO, -rest))
        for (x, z), (y, w) in combinations(below, 2):
            yield 1, [Subtract(lemma("hoeffding_pair", x, y, z, w), ONE)]
        if rest == ZERO:
            for atom in self.exponentials:
                yield 1, [Normalise(apply("exp", -atom.args[0]))]

    def inverses(self) -> Iterator[Move]:
        """Solve for one function value, and apply the inverse function to both sides."""
        for atom, times in self.slopes.items():
            if atom.head not in ("exp", "sqrt") or not (sign := self.context.sign(times)):
                continue
            other = simplified(atom - self.expr / times)
            if atom.head == "exp" and len(self.exponentials) > 2:
                continue
            name = f"{atom.head}_{'above' if sign > 0 else 'below'}_by_inverse"
            if atom.head == "sqrt" and not self.context.sign(other, strict=False):
                yield 0, [Cases(other)]
            elif all(map(self.context.plausible, lemma(name, *atom.args, other).hypotheses)):
                step = Subtract(lemma(name, *atom.args, other), signed(sign, times))
                yield int(atom.head == "exp"), [step]
        for x, times, sign in self._logarithms():
            within = [*x.functions, *(y for h in self.context.hypotheses for y in h.expr.functions)]
            if any(y.head == "exp" for y in within) and self.context.sign(times):
                other = self.context.normal(apply("ln", x) - self.expr / times)
                name = f"ln_{'above' if sign > 0 else 'below'}_by_inverse"
                yield 1, [Subtract(lemma(name, x, other), signed(sign, times))]
                if sign < 0:  # as a bound on 1/x, which is how a hypothesis may have it
                    yield 2, [Subtract(lemma("ln_above_by_inverse", ONE / x, -other), -times)]

    def calculus(self) -> Iterator[Move]:
        """Differentiate, after dividing by whatever lets a function vanish as that is done."""
        scales = [
            signed(sign, ONE / times)
            for atom, times in self.slopes.items()
            if atom.head == "ln" and times.variables and (sign := self.context.sign(times))
        ]
        starts: list[tuple[Step, ...]] = [(Normalise(x),) for x in dict.fromkeys(scales)]
        for x in in_order(y for atom in self.functions for y in atom.variables - {PI}):
            lows, highs = limits(self.context, x)
            points = [*self._turning_points(x), *lows, *highs, *self._stationary_points(x)]
            for start in (*starts, ()):
                for segment in segments(self.context, x):
                    yield 2, [*start, Concave(segment)]
                for point in dict.fromkeys(points):
                    if not self.context.plausible(Fact(self.expr.at({x: point}))):
                        continue
                    if side := self.context.sign(x - point, strict=False):
                        yield 2, [*start, Monotone(x, point, side)]
                    else:
                        yield 2, [*start, Cases(x - point), Monotone(x, point, 0)]

    def _turning_points(self, x: Expr) -> Iterator[Expr]:
        """Where an exponential or a logarithm's argument is 1, or two of them are equal."""
        exponents = [atom.args[0] for atom in self.functions if atom.head == "exp"]
        arguments = [atom.args[0] for atom in self.functions if atom.head == "ln"]
        for values in ([*exponents, ZERO], [*arguments, ONE]):
            for a, b in combinations(values, 2):
                for factor, _ in factors(a - b)[1]:
                    if is_affine(factor, x) and (point := root(factor, x)) and not split(point)[1]:
                        yield point

    def _stationary_points(self, x: Expr) -> Iterator[Expr]:
        """Where the derivative is zero, if that can be solved for x, ln(x) or exp(x)."""
        with suppress(StuckError):
            for factor, _ in factors(self.context.normal(derivative(self.expr, x)))[1]:
                moving = [atom for atom in factor.atoms if x in atom.variables]
                if len(moving) == 1 and (value := root(factor, moving[0])):
                    if moving[0] == x:
                        yield value
                    elif moving[0].args == (x,) and moving[0].head in ("exp", "ln"):
                        yield apply("ln" if moving[0].head == "exp" else "exp", value)

    def cases(self) -> Iterator[Move]:
        """Split on the sign of a coefficient, or of what a bound needs, or halve a range."""
        for atom, times in self.slopes.items():
            if not self.signs[atom]:
                for factor, power in factors(times)[1]:
                    if power % 2 and not self.context.sign(factor, strict=False):
                        yield 1, [Cases(factor)]
            elif atom.head in ("exp", "ln") and not atom.args[0].functions:
                offset = _offset(atom)
                if not self.context.sign(offset, strict=False):
                    yield 2, [Cases(offset)]
        for x in self.expr.variables if len(self.expr.variables) == 1 else ():
            for _, low, high in segments(self.context, x):
                if low.value is not None and high.value is not None:
                    yield 3, [Cases(x - number((low.value + high.value) / 2))]


def _offset(atom: Expr) -> Expr:
    """How far an argument is from where the bounds are tight: 0 for exp, and 1 for ln."""
    return simplified(atom.args[0] - (ONE if atom.head == "ln" else ZERO))


def _repeated(base: Expr, power: int) -> list[Expr]:
    """The factors of a whole power."""
    return [base if power > 0 else ONE / base] * abs(power)


def _formally(expr: Expr) -> Expr:
    """Simplified at every depth, with no regard to whether a divisor may be zero."""
    inside = {x: x.map(_formally) for x in expr.atoms if x.is_function}
    return simplified(expr.at(inside))


def limits(context: Context, x: Expr) -> tuple[list[Expr], list[Expr]]:
    """The lower and the upper limits that the hypotheses put on `x`."""
    lows: list[Expr] = []
    highs: list[Expr] = []
    for fact in context.polynomials:
        times, point = slope(fact.expr, x), root(fact.expr, x)
        if times and times.value and point and not fact.expr.functions:
            (lows if times.value > 0 else highs).append(point)
    return lows, highs


def segments(context: Context, x: Expr) -> Iterator[Segment]:
    """The segment between the tightest limits of `x`, or each candidate if none is tightest."""
    lows, highs = limits(context, x)
    lows = [a for a in lows if all(context.knows(Fact(a - b)) for b in lows)][:1] or lows
    highs = [a for a in highs if all(context.knows(Fact(b - a)) for b in highs)][:1] or highs
    return (Segment(x, low, high) for low in lows for high in highs)
