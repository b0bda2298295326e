"""Proving one inequality within one case, by giving z3 more and more instances of the lemmas."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import product, zip_longest

from flint import arb

from boundlab.proving.cases import Case, times
from boundlab.proving.instances import Instances
from boundlab.proving.reading import Reader
from boundlab.proving.smt import ANY_SIGN, SIGNS_OF, Clause, Literal, Model, Signs, ends
from boundlab.proving.terms import ONE, ZERO, Monomial, Term, TooHardError

_STEPS = 800_000
_REFINEMENTS = 30
_FACTS_PER_REFINEMENT = 2
_MOST_CORNERS = 8  # ways to choose an end of each constant's enclosure in a fact
_MOST_BULK = 12  # a fact's degree times its atoms. Past this, one step of z3 can take seconds
_SLACK = arb("1e-11")  # for the rounding of a model


def shows(reader: Reader, *goals: Literal, briefly: bool = False) -> bool:
    """Whether one of the goals was proved throughout the case. Attempts alternate between them.

    With `briefly`, only the first attempt is made, which uses no lemma but those about signs.
    """
    solver = reader.case.solver
    limit = solver.steps + (0 if briefly else _STEPS)
    for turn in zip_longest(*(_Refutation(reader, goal).attempts() for goal in goals)):
        if any(turn) or solver.steps >= limit:
            return any(turn)
    return False


def empty(reader: Reader) -> bool:
    """Whether the case was shown to hold no point."""
    return shows(reader, Literal(ONE, SIGNS_OF["="]))


def remainder(case: Case, goal: Literal, fact: Literal, atom: int) -> Literal | None:
    """The goal less the multiple of `fact` that cancels `atom`, or None if there is none.

    The result and `fact` together imply the goal.
    """
    if any(atom not in x.term.top.atoms for x in (goal, fact)):
        return None
    ours, theirs = (x.term.coefficients(atom)[1] / x.term.bottom for x in (goal, fact))
    if 0 in case.signs(theirs) or goal.signs == SIGNS_OF["!="]:
        return None
    multiple = ours / theirs
    if not times(case.signs(multiple), fact.signs) <= goal.signs | {0}:
        return None
    return Literal(goal.term - multiple * fact.term, goal.signs)


class _Refutation:
    """Proves a goal by finding a contradiction between the facts and its negation."""

    def __init__(self, reader: Reader, goal: Literal) -> None:
        self.reader, self.case, self.atoms = reader, reader.case, reader.atoms
        self.goal = self.case.simplified(goal._replace(term=self._without_squares(goal.term)))
        self.denial: list[Clause] = [] if isinstance(self.goal, bool) else [(~self.goal,)]
        self.term = self.denial[0][0].term if self.denial else ONE
        about = self.atoms.within(*([self.term] if self.denial else self.case.assumed))
        self.instances = Instances(reader, self.term, self.case.tied_to(about))
        self.named = self.atoms.within(self.term, *self.case.assumed)

    def attempts(self) -> Iterator[bool]:
        """Whether the goal is shown, after each question to z3."""
        if self.goal is True:
            yield True
            return
        yield self._linear([]) is None
        lemmas = self.instances.bounds()
        yield self._linear(lemmas) is None
        lemmas += self.instances.sharp_bounds()
        yield self._linear(lemmas) is None
        yield from map(self._suffices, dict.fromkeys(lemmas))
        yield bool(parts := self._parts()) and all(shows(self.reader, part) for part in parts)
        if self._about_whole_numbers():
            yield from self._refined(lemmas, linear=True)
        yield from self._refined(lemmas, linear=False)

    def _suffices(self, lemma: Clause) -> bool:
        """Whether the goal is evident once this bound stands in for what it bounds."""
        if len(lemma) != 1 or isinstance(self.goal, bool):
            return False
        bounded = [i for i in self.atoms.varying(lemma[0].term.atoms) if self.atoms[i].args]
        with suppress(TooHardError):
            if bounded and (rest := remainder(self.case, self.goal, lemma[0], max(bounded))):
                term = self._without_squares(rest.term)
                if max(bounded) not in term.atoms:
                    return self.case.simplified(rest._replace(term=term)) is True
        return False

    def _parts(self) -> list[Literal]:
        """Split a goal such as f(beta)*best + g(beta) >= 0 into f(beta) >= 0 and g(beta) >= 0.

        The parts together imply the goal. There are none if it does not have such a form.
        """
        if isinstance(self.goal, bool) or self.goal.signs not in (SIGNS_OF["<="], SIGNS_OF[">="]):
            return []
        inside = frozenset().union(*(self.atoms[index].within for index in self.term.atoms))
        parameters = {i for i in inside if not (self.atoms[i].args or self.atoms[i].whole)}
        groups: dict[Term, Term] = {}
        for monomial, number in self.term.monomials.items():
            varying = (i for i in monomial if i not in self.atoms.constants)
            outer = Term.of(
                1, tuple(i for i in varying if not parameters & {i, *self.atoms[i].within})
            )
            groups[outer] = groups.get(outer, ZERO) + Term.of(number, monomial) / outer
        signs = [times(self.case.signs(outer), self.goal.signs) for outer in groups]
        if not parameters or len(groups) == 1 or ANY_SIGN in signs:
            return []
        return list(map(Literal, groups.values(), signs))

    def _about_whole_numbers(self) -> bool:
        unknowns = [monomial for monomial in self.atoms.enclosures(self.term) if monomial]
        return all(len(m) == 1 for m in unknowns) and any(self.atoms[m[0]].whole for m in unknowns)

    def _refined(self, lemmas: list[Clause], *, linear: bool) -> Iterator[bool]:
        """Ask z3 repeatedly, each time adding a few facts that its last model violates.

        Every fact slows z3 down, so those of the lowest degree are added first.
        """
        chosen: list[Clause] = []
        waiting = [*lemmas]
        for turn in range(_REFINEMENTS):
            model = self._linear(chosen) if linear else self._nonlinear(chosen)
            yield model is None
            if not model:
                return
            waiting += [x for x in self._facts() if len(x) > 1 and self._degree(x) > 1]
            if linear or not self._broken(waiting, chosen, model):
                waiting += self.instances.near(model, digits=2 + turn // 8)
            if not (broken := self._broken(waiting, chosen, model)):
                return
            chosen += broken[: _FACTS_PER_REFINEMENT * (4 if linear else 1)]

    def _broken(self, facts: list[Clause], chosen: list[Clause], model: Model) -> list[Clause]:
        """The facts, not yet chosen, that the model violates, the lowest degree first."""

        def holds(literal: Literal) -> bool:
            value = self.atoms.ball(literal.term, model)
            sign = 0 if abs(value) < _SLACK else 1 if value > 0 else -1
            return value.is_finite() and sign in literal.signs

        def manageable(fact: Clause) -> bool:
            atoms = frozenset().union(*(term.atoms for term, _ in fact))
            return self._degree(fact) * len(self.atoms.varying(atoms)) <= _MOST_BULK

        fresh = (x for x in dict.fromkeys(facts) if x not in chosen and manageable(x))
        return sorted((x for x in fresh if not any(map(holds, x))), key=self._degree)

    def _degree(self, fact: Clause) -> int:
        return max((len(m) for term, _ in fact for m in self.atoms.enclosures(term)), default=0)

    def _facts(self) -> list[Clause]:
        return self.case.facts_about(self.instances.relevant)

    def _linear(self, lemmas: list[Clause]) -> Model | None:
        facts = list(dict.fromkeys([*self._facts(), *lemmas]))
        return self.case.solver.solve([*facts, *self._products(facts), *self.denial], linear=True)

    def _nonlinear(self, lemmas: list[Clause]) -> Model | None:
        plain = [x for x in self._facts() if len(x) == 1 or self._degree(x) <= 1]
        facts = filter(None, map(self._with_constants_bounded, [*plain, *lemmas]))
        return self.case.solver.solve([*facts, *self.denial], linear=False)

    def _without_squares(self, term: Term) -> Term:
        """`term` with x for each sqrt(x)^2 in its numerator."""
        for index in sorted(self.atoms.within(term), reverse=True):
            if self.atoms[index].head == "sqrt" and self.atoms[index].args:
                root, [square] = Term.of(1, (index,)), self.atoms[index].args
                parts = enumerate(term.coefficients(index))
                top = sum((c * square ** (p // 2) * root ** (p % 2) for p, c in parts), ZERO)
                term = top / term.bottom
        return term

    def _products(self, facts: list[Clause]) -> Iterator[Clause]:
        """Multiples of the facts that have the goal's monomials, for linear reasoning to use.

        For example, if the goal has T*ln(x), a bound on ln(x) is multiplied by T.
        """
        factors = {i: self.term.coefficients(i)[1] for i in self.atoms.varying(self.term.atoms)}
        for *alternatives, (term, signs) in filter(None, facts):
            with suppress(TooHardError):
                for multiplier in self._multipliers(term, factors):
                    if (together := times(signs, self.case.signs(multiplier))) != ANY_SIGN:
                        yield (*alternatives, Literal(term * multiplier, together))
        for monomial in self.term.monomials:
            term = Term.of(1, monomial)
            if len(monomial) > 1 and (signs := self.case.signs(term)) != ANY_SIGN:
                yield (Literal(term, signs),)

    def _multipliers(self, term: Term, factors: dict[int, Term]) -> list[Term]:
        applied = [index for index in self.atoms.varying(term.atoms) if self.atoms[index].args]
        found = [
            part / own
            for index in sorted(factors.keys() & (applied or term.atoms))
            if (own := term.coefficients(index)[1]) != ZERO
            for part in (factors[index], *(Term.of(1, m) for m in factors[index].monomials))
        ]
        return [x for x in dict.fromkeys(found) if x.bottom == ONE and x.number is None]

    def _with_constants_bounded(self, fact: Clause) -> Clause | None:
        """Weaken `fact` by putting rational bounds in place of constants such as ln(2).

        Constants in the goal or the assumptions are kept. The result is None if it cannot be done.
        """
        weaker: list[Literal] = []
        for term, signs in fact:
            if not (term.atoms & self.atoms.constants) - self.named:
                weaker.append(Literal(term, signs))
                continue
            if (1 in signs) == (-1 in signs):
                return None
            choices = [self._ends(*part, signs) for part in self.atoms.enclosures(term).items()]
            if math.prod(map(len, choices)) > _MOST_CORNERS:
                return None
            weaker += [Literal(sum(corner, ZERO), signs) for corner in product(*choices)]
        return tuple(weaker)

    def _ends(self, monomial: Monomial, ball: arb, wanted: Signs) -> list[Term]:
        """Terms of which one is at least as far to the `wanted` side as `ball` times `monomial`."""
        low, high = ends(ball, digits=9)
        sides = sorted(times(self.case.signs(Term.of(1, monomial)), wanted) - {0}) or [1]
        return list(dict.fromkeys(Term.of(high if side > 0 else low, monomial) for side in sides))
