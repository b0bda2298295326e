"""What follows from hypotheses without any search: normal forms, and the signs that z3 sees."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import permutations
from typing import Literal, NamedTuple

from flint import arb, ctx

from boundlab.formulas.exact import apply as exactly
from boundlab.numerics.balls import ball
from boundlab.proving.scalar import identities
from boundlab.proving.scalar.expressions import (
    ONE,
    PIECEWISE,
    Expr,
    Fact,
    in_order,
    number,
    product,
    signed,
    variable,
)
from boundlab.proving.scalar.instances import Instance, lemma
from boundlab.proving.scalar.polynomials import Arithmetic, connected, is_small
from boundlab.proving.scalar.positivity import Positivity
from boundlab.proving.scalar.ratios import (
    StuckError,
    factors,
    fraction,
    plain_factors,
    simplified,
    split,
)
from boundlab.proving.scalar.sampling import Sample
from boundlab.proving.scalar.witnesses import Witness
from boundlab.proving.smt import ends

_STEPS_PER_REWRITE = 60
_EFFORT = 150  # polynomials that one search for a witness may look at
_LONGEST = 20_000  # characters of an expression
_DIGITS = 7  # of the bounds on a constant

# For each function, the lemmas on its sign. The first of each group that applies is used.
_SIGNS = {
    "exp": (
        ("exp_positive",),
        ("exp_above_one", "exp_below_one", "exp_at_least_one", "exp_at_most_one"),
    ),
    "ln": (("ln_positive", "ln_negative", "ln_nonnegative", "ln_nonpositive"),),
    "sqrt": (("sqrt_positive", "sqrt_nonnegative"),),
}
# The lemmas that order two values of a function, if a polynomial has few enough such values.
_ORDERS = {"exp": ("exp_increasing", "exp_monotone"), "ln": ("ln_rising", "ln_monotone")}
_MOST_COMPARED = 3


class Rewrite(NamedTuple):
    """One step towards a normal form: by algebra, by rewriting parts, or by an identity."""

    by: Literal["algebra", "parts"] | Instance
    result: Expr


class Enclosure(NamedTuple):
    """That a function's value at a number is above a bound if `side` is 1, and below it if -1."""

    constant: Expr
    bound: Fraction
    side: int


# Why a polynomial fact holds: it restates a hypothesis, a lemma's conclusion or an enclosure.
Source = Fact | Instance | Enclosure


class Session:
    """The budget of steps and the answers that the contexts of one attempt share.

    `sampling` saves steps, by discarding facts that fail at a sampled point.
    """

    def __init__(self, steps: int, *, sampling: bool = True) -> None:
        self.arithmetic, self.sampling = Arithmetic(steps), sampling
        self._contexts: dict[tuple[Fact, ...], Context] = {}
        self._witnesses: dict[object, Witness | None] = {}

    def witness(self, givens: Sequence[Fact], fact: Fact, effort: int = _EFFORT) -> Witness | None:
        """Why the givens imply the fact, with the variables of `unknowns` for their atoms."""
        key = (frozenset(givens), fact)
        if key not in self._witnesses or (effort > _EFFORT and not self._witnesses[key]):
            names = unknowns([*givens, fact])
            search = Positivity(self.arithmetic, effort, sampling=self.sampling)
            self._witnesses[key] = search.witness([x.at(names) for x in givens], fact.at(names))
        return self._witnesses[key]

    def assuming(self, hypotheses: Iterable[Fact]) -> "Context":
        """The plainer hypotheses come first, since each is read with the help of those before."""
        key = tuple(sorted(set(hypotheses), key=_complexity))
        if key not in self._contexts:
            self._contexts[key] = Context(self, key)
        return self._contexts[key]


def unknowns(facts: Iterable[Fact]) -> dict[Expr, Expr]:
    """A variable to stand for each atom."""
    atoms = in_order(x for fact in facts for x in fact.expr.atoms)
    return {atom: variable(f"x{index}") for index, atom in enumerate(atoms)}


def _complexity(fact: Fact) -> tuple[int, int, str, bool]:
    divisors = [x for x in fact.expr.divisors if x.atoms]
    return len(fact.expr.functions), len(divisors), fact.expr.text, fact.strict


class Context:
    """A list of hypotheses. Every answer holds at each point that meets them."""

    def __init__(self, session: Session, hypotheses: tuple[Fact, ...]) -> None:
        self.session, self.hypotheses = session, hypotheses
        self._rewrites: dict[Expr, Rewrite | None] = {}
        self._known: dict[Fact, bool] = {}
        self._signs: dict[Expr, dict[Fact, Source]] = {}

    def given(self, *more: Fact) -> "Context":
        return self.session.assuming((*self.hypotheses, *more))

    def free_of(self, x: Expr) -> list[Fact]:
        """The hypotheses that still hold when `x` is given another value."""
        return [fact for fact in self.hypotheses if x not in fact.expr.variables]

    def before(self, hypothesis: Fact) -> "Context":
        """The context in which a hypothesis is read: that of the plainer ones."""
        return self.session.assuming(self.hypotheses[: self.hypotheses.index(hypothesis)])

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.hypotheses)

    def plausible(self, fact: Fact) -> bool:
        """Whether no sampled point breaks the fact."""
        return not (self.session.sampling and self.sample.failures(fact).size)

    def normal(self, expr: Expr) -> Expr:
        """An equal expression in normal form. Raises StuckError if a divisor may be zero."""
        while (step := self.rewrite(expr)) is not None:
            expr = step.result
        return expr

    def rewrite(self, expr: Expr) -> Rewrite | None:
        """The next step towards the normal form, or None if `expr` is in it."""
        if expr.args and expr not in self._rewrites:
            if len(expr.text) > _LONGEST:
                raise StuckError
            self.session.arithmetic.charge(_STEPS_PER_REWRITE + len(expr.text) // 2)
            self._rewrites[expr] = next(self._ways_to_rewrite(expr), None)
        return self._rewrites.get(expr)

    def _ways_to_rewrite(self, expr: Expr) -> Iterator[Rewrite]:
        yield from self._by_identities(identities.as_written(expr))
        if expr.head == "ifpos":  # a branch may be undefined until it is known to be taken
            return
        if (result := self._with_normal_parts(expr)) != expr:
            yield Rewrite("parts", result)
        if expr.is_function:
            for identity in identities.after_algebra(expr):
                if simplified(identity.sides[0].args[0] - expr.args[0]).value == 0:
                    yield from self._by_identities([identity])
            return
        if not all(self.nonzero(x) for divisor in expr.divisors for x in plain_factors(divisor)):
            raise StuckError
        if (result := simplified(expr)) != expr:
            yield Rewrite("algebra", result)
        if reduction := identities.reduction(expr):
            identity, a, b, _ = reduction
            if all(map(self.knows, identity.hypotheses)):
                yield Rewrite(identity, a + b * identity.sides[1])

    def _by_identities(self, instances: Iterable[Instance]) -> Iterator[Rewrite]:
        return (Rewrite(x, x.sides[1]) for x in instances if all(map(self.knows, x.hypotheses)))

    def _with_normal_parts(self, expr: Expr) -> Expr:
        def visit(part: Expr, is_divisor: bool = False) -> Expr:
            whole = part.is_function or identities.is_product_of_exponentials(part)
            if whole or (is_divisor and part.divisors):
                return self.normal(part)
            return below(part)

        def below(part: Expr) -> Expr:
            if part.head == "/":
                return visit(part.args[0]) / visit(part.args[1], True)
            return part.map(visit)

        return expr.map(self.normal) if expr.is_function else below(expr)

    def resolved(self, expr: Expr) -> Expr:
        """With each ifpos, abs, max, min and power replaced by its branch, where that is known."""
        if expr.head in PIECEWISE and (step := self.rewrite(expr)) and step.by != "parts":
            return self.resolved(step.result)
        return expr.map(self.resolved) if expr.functions else expr

    def denominator(self, normal: Expr) -> Expr:
        """A positive polynomial whose product with a normal form is a polynomial."""
        parts = []
        for factor, power in split(normal)[1]:
            sign = self.sign(factor)
            parts.append(signed(sign, factor) ** power if sign else factor ** (power + power % 2))
        return product(parts)

    def cleared(self, fact: Fact) -> Fact:
        """An equivalent fact about a polynomial."""
        normal = self.normal(fact.expr)
        if (scale := self.denominator(normal)) != ONE:
            normal = simplified(normal * scale)
        return Fact(normal, fact.strict)

    def knows(self, fact: Fact) -> bool:
        """Whether z3 derives `fact` from the hypotheses and the signs of function values."""
        if fact not in self._known:
            self._known[fact] = False  # so that no fact is used in its own proof
            with suppress(StuckError):
                self._known[fact] = self.plausible(fact) and self._follows(self.cleared(fact))
        return self._known[fact]

    def _follows(self, fact: Fact) -> bool:
        if fact.truth is not None:
            return fact.truth
        givens = list(self.givens(fact.expr))
        if fact in givens:
            return True
        scale, powers = factors(fact.expr)
        if len(powers) > 1 or powers[0][1] > 1:  # z3 is much quicker on one factor at a time
            needed = [(x, k) for x, k in powers if k % 2 or fact.strict]
            for factor, power in needed:
                scale *= self.sign(factor, strict=fact.strict) ** power
            if scale > 0:
                return True
        answer = self.session.arithmetic.implies(givens, fact) if is_small(givens, fact) else None
        return self.session.witness(givens, fact) is not None if answer is None else answer

    def sign(self, expr: Expr, *, strict: bool = True) -> int:
        """1 or -1 if that is known to be the sign, and otherwise 0."""
        return next((s for s in (1, -1) if self.knows(Fact(signed(s, expr), strict))), 0)

    def nonzero(self, expr: Expr) -> bool:
        return bool(self.sign(expr)) or self.knows(Fact(expr**2, True))

    @cached_property
    def polynomials(self) -> dict[Fact, Fact]:
        """Facts about polynomials, each with the hypothesis that it restates."""
        if not self.hypotheses:
            return {}
        last = self.hypotheses[-1]
        found = dict(self.before(last).polynomials)
        with suppress(StuckError):
            found.setdefault(self.before(last).cleared(last), last)
        return found

    def givens(self, polynomial: Expr) -> dict[Fact, Source]:
        """What z3 is told for a question about this polynomial. It brings in no new function."""
        present = set(polynomial.atoms)
        found: dict[Fact, Source] = {
            fact: hypothesis
            for fact, hypothesis in self.polynomials.items()
            if all(x.is_variable or x in present or not x.variables for x in fact.expr.atoms)
        }
        linked = {x: found[x] for x in connected(list(found), present)}
        for atom in in_order([*present, *(x for fact in linked for x in fact.expr.atoms)]):
            if atom.is_function:
                linked = self._signs_of(atom) | linked
        functions = [x for x in polynomial.atoms if x.head in _ORDERS]
        for a, b in permutations(functions, 2) if len(functions) <= _MOST_COMPARED else ():
            if a.head == b.head and (a.variables or b.variables):
                linked = self._first(_ORDERS[a.head], *a.args, *b.args) | linked
        return linked

    def _first(self, names: Iterable[str], *args: Expr) -> dict[Fact, Source]:
        """The conclusion of the first of these lemmas that applies."""
        for instance in (lemma(name, *args) for name in names):
            if all(map(self.knows, instance.hypotheses)):
                expr, strict = instance.conclusion
                return {Fact(simplified(expr), strict): instance}
        return {}

    def _signs_of(self, atom: Expr) -> dict[Fact, Source]:
        if atom not in self._signs:
            found = self._signs[atom] = dict(_enclosure(atom))
            if not found:
                for names in _SIGNS.get(atom.head, ()):
                    found |= self._first(names, *atom.args)
        return self._signs[atom]


def _enclosure(atom: Expr) -> Iterator[tuple[Fact, Source]]:
    """Bounds on either side of exp, ln or sqrt of a number."""
    value = atom.args[0].value
    if value is None or atom.head not in _SIGNS or not (atom.head == "exp" or value > 0):
        return
    if abs(value) > (16 if atom.head == "exp" else 10**6) or abs(value) < 1e-6:
        return
    with ctx.workprec(128):
        exact = exactly(atom.head, value)
        assert not isinstance(exact, float)
        low, high = ends(ball(exact) * arb(1, 10.0**-_DIGITS), _DIGITS)
    for bound, side in ((fraction(low), 1), (fraction(high), -1)):
        yield Fact(simplified(signed(side, atom - number(bound)))), Enclosure(atom, bound, side)
