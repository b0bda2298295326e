"""Translating a formula, within one case, to a term in normal form, an infinity, or undefined."""

import math
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from functools import reduce

from flint import arb, fmpq

from boundlab.formulas import Formula
from boundlab.formulas.exact import apply
from boundlab.formulas.functions import FUNCTIONS
from boundlab.formulas.tree import LOGARITHMS, PI, REGRET, Call, E, Name, Node, Number
from boundlab.proving.cases import Case, SplitError
from boundlab.proving.facts import parsed
from boundlab.proving.kernel import lemma_checked
from boundlab.proving.lemmas import DEFINITIONS, SIGNS, Lemma
from boundlab.proving.smt import SIGNS_OF, Clause, Literal
from boundlab.proving.terms import ONE, ZERO, Term, TooHardError

Value = Term | float  # a float is +inf or -inf
Symbols = Mapping[str, Value]

_SMALL_POWER = 4  # exp(4*x) is written exp(x)^4, while exp(5*x) is an atom
_SMALL_PRIME_BITS = 8
_STEPS_PER_INSTANCE = 400


class UndefinedError(Exception):
    """The formula has no value at any point of the case."""


class Reader:
    """Translates formulas to terms in one case, and adds the sign of each function value to it.

    It follows the rules of `Formula.exact`, and raises TooHardError where it cannot.
    """

    def __init__(self, case: Case, whole: Collection[str], symbols: Symbols | None = None) -> None:
        self.case, self.atoms = case, case.atoms
        self.applications: dict[tuple[str, tuple[Term, ...]], Term] = {}
        self._whole, self._symbols = whole, symbols or {}

    def value(self, formula: Formula) -> Value:
        return self._read(formula.tree, self._symbols)

    def literal(self, relation: Formula) -> Literal:
        """`relation` as a statement about its left side less its right."""
        left, right = map(self.value, relation.sides)
        if isinstance(left, Term) and isinstance(right, Term):
            difference = left - right
        else:
            a, b = (0 if isinstance(side, Term) else side for side in (left, right))
            difference = Term.of((a > b) - (a < b))
        return Literal(difference, SIGNS_OF[str(relation.relation)])

    def assume(self, relations: Iterable[Formula]) -> None:
        """Keep the points where all of these are defined and true."""
        for relation in relations:
            try:
                self.case.assume(self.literal(relation))
            except UndefinedError:
                self.case.learn(())
        self.case.settle()

    def instances(self, lemmas: Iterable[Lemma], *args: Term) -> list[Clause]:
        """The lemmas at these arguments, leaving out any that says nothing or needs a split."""
        symbols, clauses = dict(zip("xyzw", args, strict=False)), []
        for lemma in filter(lemma_checked, lemmas):
            self.case.solver.charge(_STEPS_PER_INSTANCE)
            try:
                unmet = [self.case.simplified(~self._part(h, symbols)) for h in lemma.hypotheses]
                if True in unmet:
                    continue
                conclusion = self._part(lemma.conclusion, symbols)
            except (SplitError, UndefinedError, TooHardError):
                continue
            parts = [*unmet, self.case.simplified(conclusion, ask=False)]
            if True not in parts:
                clauses.append(tuple(part for part in parts if not isinstance(part, bool)))
        return clauses

    def function(self, head: str, *args: Term) -> Term:
        """The value of a function where it is defined and finite."""
        if (head, args) not in self.applications:
            self.applications[head, args] = value = self._rewritten(head, args)
            if value.number is None and not (head == "ln" and self.atoms.constant(value)):
                for clause in self.instances((x for x in SIGNS if x.about == (head,)), *args):
                    self.case.learn(clause)
        return self.applications[head, args]

    def _part(self, text: str, symbols: Symbols) -> Literal:
        """One relation of a lemma. Lemmas speak of real numbers, so no side may be infinite."""
        left, right = (self._read(side.tree, symbols) for side in parsed(text).sides)
        if isinstance(left, float) or isinstance(right, float):
            raise UndefinedError
        return Literal(left - right, SIGNS_OF[str(parsed(text).relation)])

    def _read(self, node: Node, symbols: Symbols, *, in_log: bool = False) -> Value:
        match node:
            case Number(value):
                return rational(value)
            case Name(name) if name in symbols:
                return symbols[name]
            case Name("regret"):
                return self._read(REGRET, symbols)
            case Name(_) if node == E:
                return self.function("exp", ONE)
            case Name(name) if node == PI:
                return self.atoms.term(name, ball=arb.pi())
            case Name(name):
                return self.case.substituted(self.atoms.term(name, whole=name in self._whole))
            case Call("ifpos", (test, first, second)):  # the other branch may be undefined
                sign = self._read(test, symbols, in_log=in_log)
                taken = sign > 0 if isinstance(sign, float) else self._is(sign, ">")
                return self._read(first if taken else second, symbols, in_log=in_log)
            case Call(head, nodes):
                inside = in_log or head in LOGARITHMS
                args = [self._read(arg, symbols, in_log=inside) for arg in nodes]
                if head in ("min", "max"):
                    return reduce(lambda a, b: self._apply(head, [a, b], in_log), args)
                return self._apply("ln" if head == "log" else head, args, in_log)

    def _apply(self, head: str, args: list[Value], in_log: bool) -> Value:
        terms = [arg for arg in args if isinstance(arg, Term)]
        if len(terms) < len(args):
            return self._with_infinity(head, args, in_log)
        x, y = terms[0], terms[-1]
        match head:
            case "+" | "-":
                return x + y if head == "+" else x - y
            case "neg":
                return -x
            case "*":
                return x * y
            case "/":
                return x / y if self._is(y, "!=") else self._by_signs(head, args, in_log)
            case "^":
                return self._power(x, y, in_log)
            case "ln" | "log2" if not self._is(x, ">"):
                return self._by_signs(head, args, in_log)
        function = FUNCTIONS[head]
        for relation, end in () if head in LOGARITHMS else function.domain:
            if not self._is(x - rational(end.value) if end.value else x, relation):
                raise UndefinedError
        for count in terms[: function.counts]:
            if not (self._is(count, ">=") and self._is(self.function("floor", count) - count, "=")):
                raise UndefinedError
        return self.function(head, *terms)

    def _power(self, base: Term, exponent: Term, in_log: bool) -> Value:
        if (number := exponent.number) is not None and number.q == 1:
            if abs(number) > 1000:
                raise TooHardError
            if number >= 0 or self._is(base, "!="):
                return base ** int(number.p)
        elif self._is(base, ">") or (self._is(base, "=") and self._is(exponent, ">=")):
            return self.function("^", base, exponent)
        elif self._is(base, "<"):  # defined at whole exponents only
            raise TooHardError
        return self._by_signs("^", [base, exponent], in_log)

    def _with_infinity(self, head: str, args: list[Value], in_log: bool) -> Value:
        if head in ("min", "max") and (passed := math.inf * (-1) ** (head == "max")) in args:
            return args[1 - args.index(passed)]
        if head in ("+", "-", "min", "max"):
            return self._by_signs(head, [ZERO if isinstance(x, Term) else x for x in args], in_log)
        if head == "^" or (head in FUNCTIONS and FUNCTIONS[head].counts):
            raise TooHardError
        return self._by_signs(head, args, in_log)

    def _by_signs(self, head: str, args: list[Value], in_log: bool) -> Value:
        """An operation such as x/0, ln(0) or x*inf, whose result depends only on signs."""
        signs = [arg if isinstance(arg, float) else Fraction(self._sign(arg)) for arg in args]
        value = apply(head, *signs, in_log=in_log)
        if not isinstance(value, float):
            assert value == 0
            return ZERO
        if math.isnan(value):
            raise UndefinedError
        return value

    def _is(self, term: Term, relation: str) -> bool:
        return self.case.holds(Literal(term, SIGNS_OF[relation]))

    def _sign(self, term: Term) -> int:
        return 1 if self._is(term, ">") else 0 if self._is(term, "=") else -1

    def _rewritten(self, head: str, args: tuple[Term, ...]) -> Term:
        symbols = dict(zip("xy", args, strict=False))
        for lemma in (x for x in DEFINITIONS if x.about == (head,)):
            if not lemma_checked(lemma):
                raise TooHardError
            if all(self.case.holds(self._part(x, symbols)) for x in lemma.hypotheses):
                value = self._read(parsed(lemma.conclusion).sides[1].tree, symbols)
                assert isinstance(value, Term)
                return value
        match head:
            case "ln":
                return self._ln(*args)
            case "sqrt":
                return self._sqrt(*args)
            case "exp":
                return self._exp(*args)
            case "floor" if self.atoms.whole(*args):
                return args[0]
        return self._atom(head, *args)

    # The next three apply the table's IDENTITIES.

    def _ln(self, x: Term) -> Term:
        if (pieces := self._pieces(x)) != [(x, 1)]:
            return sum((Term.of(power) * self.function("ln", y) for y, power in pieces), ZERO)
        if (inner := self._argument(x, "exp")) is not None:
            return inner
        if (inner := self._argument(x, "sqrt")) is not None:
            return self.function("ln", inner) / Term.of(2)
        return self._atom("ln", x)

    def _sqrt(self, x: Term) -> Term:
        if (pieces := self._pieces(x)) == [(x, 1)]:
            return self._atom("sqrt", x)
        powers = (self.function("sqrt", y) ** p if p % 2 else y ** (p // 2) for y, p in pieces)
        return math.prod(powers, start=ONE)

    def _exp(self, x: Term) -> Term:
        parts = [(Term.of(1, m) / x.bottom, number) for m, number in x.monomials.items()]
        if len(parts) != 1:
            return math.prod((self.function("exp", y * Term.of(c)) for y, c in parts), start=ONE)
        [(unit, number)] = parts
        if number == 1:
            return self._argument(unit, "ln") or self._atom("exp", unit)
        if number == fmpq(1, 2):
            return self.function("sqrt", self.function("exp", unit))
        if number.p != 1 and abs(number.p) <= _SMALL_POWER:
            return self.function("exp", unit / Term.of(number.q)) ** int(number.p)
        return ONE / self.function("exp", -x) if number < 0 else self._atom("exp", x)

    def _pieces(self, positive: Term) -> list[tuple[Term, int]]:
        """Powers of positive terms, as plain as can be, whose product is `positive`."""
        number, factors = positive.factors
        pieces = [
            (Term.of(prime), side * int(power))
            for side, whole in ((1, number.p), (-1, number.q))
            for prime, power in abs(whole).factor_smooth(_SMALL_PRIME_BITS)
        ]
        return pieces + [(y if self._is(y, ">") else -y, power) for y, power in factors]

    def _argument(self, term: Term, head: str) -> Term | None:
        """The y for which `term` is the atom head(y)."""
        atom = None if term.atom is None else self.atoms[term.atom]
        return atom.args[0] if atom and atom.args and atom.head == head else None

    def _atom(self, head: str, *args: Term) -> Term:
        ball = None
        if all(map(self.atoms.constant, args)):
            value = apply(head, *map(self._constant, args))
            if isinstance(value, Fraction):
                return rational(value)
            if not isinstance(value, arb):
                raise TooHardError
            ball = value
        whole = head in FUNCTIONS and FUNCTIONS[head].whole
        return self.atoms.term(head, *args, whole=whole, ball=ball)

    def _constant(self, term: Term) -> Fraction | arb:
        if term.number is not None:
            return Fraction(int(term.number.p), int(term.number.q))
        if not (ball := self.atoms.ball(term)).is_finite():
            raise TooHardError
        return ball


def rational(value: Fraction) -> Term:
    return Term.of(fmpq(value.numerator, value.denominator))
