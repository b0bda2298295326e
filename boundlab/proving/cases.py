"""Reasoning by cases. Wherever a sign matters and is not known, the question is split on it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

from flint import ctx, fmpq

from boundlab.proving import kernel
from boundlab.proving.lemmas import IDENTITIES
from boundlab.proving.smt import ANY_SIGN, SIGNS_OF, Clause, Literal, Signs, Solver
from boundlab.proving.terms import ONE, Term, TooHardError

PRECISION = 256  # bits, for every ball
_MAX_CASES = 200
_ZERO = SIGNS_OF["="]


@dataclass(frozen=True)
class Branch:
    """The choices that lead to a case, the symbols that they fix, and the signs found before."""

    choices: tuple[Literal, ...] = ()
    values: Mapping[int, Term] = field(default_factory=dict)
    signs: Mapping[Term, Signs] = field(default_factory=dict)


class SplitError(Exception):
    """Raised to restart the argument on each of `branches`, which together cover the case."""

    def __init__(self, *branches: Branch) -> None:
        self.branches = branches


class EmptyCaseError(Exception):
    """No point lies in the case, so anything holds there."""


def in_every_case(solver: Solver, argue: Callable[["Case"], bool]) -> bool:
    """Whether `argue` succeeds on cases that together cover every point.

    It is always False if Coq has not checked the identities that terms are rewritten by.
    """
    if not all(map(kernel.lemma_checked, IDENTITIES)):
        return False
    pending = [Branch()]
    with ctx.workprec(PRECISION):
        for _ in range(_MAX_CASES):
            try:
                if not argue(Case(solver, pending.pop())):
                    return False
            except SplitError as split:
                pending += split.branches
            except EmptyCaseError:
                pass
            except TooHardError:
                return False
            if not pending:
                return True
    return False


@cache
def times(a: Signs, b: Signs) -> Signs:
    """The signs that a product can have, given those of its factors."""
    return frozenset(x * y for x in a for y in b)


def _sign(number: fmpq) -> Signs:
    return frozenset({(number > 0) - (number < 0)})


class Case:
    """One region of the symbols' values, with the facts that are known throughout it."""

    def __init__(self, solver: Solver, branch: Branch) -> None:
        self.solver, self.atoms, self._branch = solver, solver.atoms, branch
        self.facts: dict[Clause, None] = {}
        self.assumed: list[Term] = []  # the terms of the assumptions that define the case
        self._known: dict[Term, Signs] = {}  # of irreducible polynomials
        self._asked: set[Term] = set()
        for index, value in branch.values.items():
            if index in self.atoms.within(*branch.values.values(), *self._chosen()):
                self.assume(Literal(Term.of(1, (index,)) - value, _ZERO))
        for term, signs in branch.choices:
            self.assume(Literal(self.substituted(term), signs))

    def _chosen(self) -> list[Term]:
        return [self.substituted(term) for term, _ in self._branch.choices]

    def substituted(self, term: Term) -> Term:
        for index, value in self._branch.values.items():
            term = term.at(index, value)
        return term

    def assume(self, literal: Literal) -> None:
        simple = self.simplified(literal, ask=False)
        if simple is False:
            raise EmptyCaseError
        if simple is not True:
            self.assumed.append(simple.term)
            self.learn((simple,))

    def learn(self, clause: Clause) -> None:
        """Add a clause of simplified literals that holds throughout the case."""
        if not clause:
            raise EmptyCaseError
        self.facts[clause] = None
        if len(clause) == 1 and _irreducible(term := clause[0].term):
            self._known[term] = self._known.get(term, ANY_SIGN) & clause[0].signs
            if not self._known[term]:
                raise EmptyCaseError

    def settle(self) -> None:
        """Call after the last assumption. If they fix a symbol, restart with it substituted."""
        self._asked.clear()
        for term in self.assumed:
            if self.signs(term) == _ZERO:
                branch = self._choose(Literal(term, _ZERO))
                if len(branch.values) > len(self._branch.values):
                    raise SplitError(branch)

    def signs(self, term: Term, *, ask: bool = True) -> Signs:
        """Every sign that `term` might have. To `ask` z3 about its factors narrows them."""
        number, factors = term.factors
        signs = _sign(number)
        for factor, power in factors:
            signs = times(signs, self._of_power(factor, power, ask=ask))
        return signs

    def simplified(self, literal: Literal, *, ask: bool = True) -> Literal | bool:
        """The same statement about a polynomial, without the factors whose sign is known."""
        possible = self.signs(literal.term, ask=ask)
        if possible <= literal.signs or not possible & literal.signs:
            return possible <= literal.signs
        number, factors = literal.term.factors
        rest, signs = ONE, times(literal.signs, _sign(number))
        for factor, power in factors:
            if len(known := self._of_power(factor, power, ask=ask)) == 1:
                signs = times(signs, known)
            else:
                rest *= factor ** (2 - power % 2)
        return Literal(rest, signs)

    def holds(self, literal: Literal) -> bool:
        """Whether `literal` is true, after splitting the case if it is true in only a part."""
        simple = self.simplified(literal)
        if isinstance(simple, bool):
            return simple
        factor = simple.term.factors[1][0][0]
        before = self._known.get(factor, ANY_SIGN)
        if (possible := self._ask(factor, thoroughly=True)) != before:
            return self.holds(literal)
        if factor == simple.term:
            parts = [possible - simple.signs, possible & simple.signs]
        else:
            parts = [frozenset({sign}) for sign in sorted(possible, key=abs)]
        raise SplitError(*(self._choose(Literal(factor, signs)) for signs in parts))

    def _of_power(self, factor: Term, power: int, *, ask: bool) -> Signs:
        wanted = ask or power < 0 or self.atoms.constant(factor)
        if wanted and factor not in self._asked:
            self._ask(factor)
        signs = self._known.get(factor, ANY_SIGN)
        if power < 0 and not (signs := signs - _ZERO):  # nothing was divided by zero
            raise EmptyCaseError
        return frozenset(sign ** abs(power) for sign in signs)

    def _ask(self, factor: Term, *, thoroughly: bool = False) -> Signs:
        """Narrow the signs of an irreducible polynomial."""
        self._asked.add(factor)
        if factor in self._branch.signs and not self.atoms.constant(factor):
            self.learn((Literal(factor, self._branch.signs[factor]),))
        known = self._known.get(factor, ANY_SIGN)
        if len(known) == 1:
            return known
        if self.atoms.constant(factor) and 0 not in (ball := self.atoms.ball(factor)):
            self._known[factor] = SIGNS_OF[">" if ball > 0 else "<"]
            return self._known[factor]
        facts = self.facts_about(self.atoms.within(factor))
        options = {sign: Literal(factor, frozenset({sign})) for sign in sorted(known)}
        answers = self.solver.possible(tuple(facts), tuple(options.values()))
        possible = {sign for sign, answer in zip(options, answers, strict=True) if answer}
        if thoroughly and len(possible) > 1 and max(map(len, factor.monomials)) > 1:
            for sign in sorted(possible):
                if self.solver.solve([*facts, (options[sign],)], linear=False) is None:
                    possible.remove(sign)
        if possible != known:
            self.learn((Literal(factor, frozenset(possible)),) if possible else ())
        return frozenset(possible)

    def tied_to(self, atoms: frozenset[int]) -> frozenset[int]:
        """These atoms, and all that a chain of assumptions links to them."""
        groups = [self.atoms.varying(self.atoms.within(term)) for term in self.assumed]
        while linked := [group for group in groups if group & atoms and not group <= atoms]:
            atoms = atoms.union(*linked)
        return atoms

    def facts_about(self, atoms: frozenset[int]) -> list[Clause]:
        """The facts that speak only of constants and of what is tied to these atoms."""
        allowed = self.tied_to(atoms) | self.atoms.constants
        return [fact for fact in self.facts if all(term.atoms <= allowed for term, _ in fact)]

    def _choose(self, choice: Literal) -> Branch:
        values = self._branch.values
        if choice.signs == _ZERO and (solved := self._solve(self.substituted(choice.term).top)):
            index, value = solved
            values = {**{key: old.at(index, value) for key, old in values.items()}, index: value}
        return Branch(
            (*self._branch.choices, choice), values, {**self._branch.signs, **self._known}
        )

    def _solve(self, polynomial: Term) -> tuple[int, Term] | None:
        """Solve `polynomial` = 0 for one symbol, and return that symbol and its value.

        An integer symbol is solved for only if its value is an integer by its form.
        """
        for index in sorted(polynomial.atoms, key=lambda i: (self.atoms[i].whole, -i)):
            atom, (rest, slope, *higher) = self.atoms[index], polynomial.coefficients(index)
            symbol = not atom.args and atom.ball is None
            if not symbol or higher or index in self.atoms.within(rest, slope):
                continue
            if 0 not in self.signs(slope) and (not atom.whole or self.atoms.whole(rest / slope)):
                return index, -rest / slope
        return None


def _irreducible(polynomial: Term) -> bool:
    return polynomial.factors[1] == ((polynomial, 1),)
