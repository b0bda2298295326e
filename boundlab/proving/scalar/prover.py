"""Proving that one relation is defined and true wherever its hypotheses hold."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import ctx

from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.functions import FUNCTIONS
from boundlab.formulas.tree import INEQUALITIES, PI, ZERO, Call, Name, Node, Number, call, walk
from boundlab.proving.kernel import lemma_checked
from boundlab.proving.lemmas import LEMMAS
from boundlab.proving.scalar.context import Session
from boundlab.proving.scalar.expressions import ONE, Expr, Fact, read, variable
from boundlab.proving.scalar.ratios import StuckError
from boundlab.proving.scalar.sampling import Sample
from boundlab.proving.scalar.search import Search
from boundlab.proving.scalar.steps import Goal, Proof
from boundlab.proving.terms import TooHardError

STEPS = 12_000_000
_POINTS_TRIED = 8


@dataclass(frozen=True)
class Statement:
    """A relation under hypotheses. The names in `whole` are integers, and the rest are real."""

    relation: Formula
    hypotheses: tuple[Formula, ...] = ()
    whole: frozenset[str] = frozenset()

    @property
    def names(self) -> list[str]:
        return sorted(self.relation.symbols.union(*(x.symbols for x in self.hypotheses)))

    @property
    def conditions(self) -> list["Statement"]:
        """What makes the relation defined. Inside an `ifpos`, the branch is assumed taken."""
        found = dict.fromkeys(_conditions(self.relation.tree, ()))
        return [
            Statement(Formula(needed), (*self.hypotheses, *map(Formula, guards)), self.whole)
            for needed, guards in found
        ]

    def facts(self, relation: Formula) -> list[Fact]:
        """Facts that together say what one of its relations says."""
        return (
            [Fact(Fact.of(relation).expr - ONE)] if self.is_rounded(relation) else _facts(relation)
        )

    def is_rounded(self, relation: Formula) -> bool:
        """Whether this is a hypothesis a < b on whole numbers, which is read as a + 1 <= b."""

        def is_whole(x: Expr) -> bool:
            if x.args:
                return x.head in ("+", "-", "*", "neg") and all(map(is_whole, x.args))
            return x.name in self.whole if x.value is None else x.value.denominator == 1

        strict = relation in self.hypotheses and relation.relation in ("<", ">")
        return strict and is_whole(Fact.of(relation).expr)


def _facts(relation: Formula) -> list[Fact]:
    """Facts that together say what a relation among real numbers says."""
    if relation.relation in INEQUALITIES:
        return [Fact.of(relation)]
    left, right = (read(side.tree) for side in relation.sides)
    if relation.relation == "=":
        return [Fact(left - right), Fact(right - left)]
    return [Fact((left - right) ** 2, True)]


def _conditions(node: Node, guards: tuple[Call, ...]) -> Iterator[tuple[Call, tuple[Call, ...]]]:
    match node:
        case Call("ifpos", (test, first, second)):
            yield from _conditions(test, guards)
            yield from _conditions(first, (*guards, call(">", test, ZERO)))
            yield from _conditions(second, (*guards, call("<=", test, ZERO)))
        case Call(head, args):
            for arg in args:
                yield from _conditions(arg, guards)
            if head == "/" and not (isinstance(args[1], Number) and args[1].value):
                yield call("!=", args[1], ZERO), guards
            elif head == "^" and read(node).head == "power":
                yield call(">=", args[0], ZERO), guards
                yield call(">=", args[1], ZERO), (*guards, call("<=", args[0], ZERO))
            elif head in FUNCTIONS:
                for relation, end in FUNCTIONS[head].domain:
                    yield call(relation, args[0], end), guards
                for count in args[: FUNCTIONS[head].counts]:
                    yield call(">=", count, ZERO), guards
                    yield call("=", call("floor", count), count), guards


@dataclass(frozen=True)
class Proved:
    """A statement with a proof tree for each of its facts, and its conditions proved likewise."""

    statement: Statement
    proofs: tuple[Proof, ...]
    conditions: tuple["Proved", ...] = ()

    @property
    def words(self) -> tuple[str, ...]:
        """What the proof uses, a few words for each kind of step."""
        used = dict.fromkeys(words for proof in self.proofs for words in proof.words)
        return tuple(used) or ("polynomial arithmetic",)


@dataclass(frozen=True)
class Unproved:
    """The relation or the condition that was not proved.

    Attributes:
        statement: What is left open.
        point: A sampled point at which it seems to fail, if there is one.
        confirmed: Whether exact arithmetic shows that it fails there, and the hypotheses hold.
        steps: How much work the search did.
    """

    statement: Statement
    point: Mapping[str, Fraction] | None = None
    confirmed: bool = False
    steps: int = 0


def prove_scalar(
    relation: Formula,
    hypotheses: Iterable[Formula] = (),
    *,
    whole: Collection[str] = (),
    steps: int = STEPS,
    sampling: bool = True,
) -> Proved | Unproved:
    """Prove that `relation` is defined and true wherever the hypotheses are.

    No name brings a domain, and contradictory hypotheses prove anything.

    Args:
        relation: An inequality, an equation or a `!=`.
        hypotheses: Relations of the same kinds. What makes one defined is not assumed with it.
        whole: The names that range over integers.
        steps: How much work may be done.
        sampling: Whether to discard goals that fail at a sampled point. Soundness does not need it.
    """
    statement = Statement(relation, tuple(hypotheses), frozenset(whole))
    for formula in (relation, *statement.hypotheses):
        if formula.relation is None:
            raise BoundlabError(f"{formula} compares nothing. Write a relation, such as a <= b.")
    parts = [*statement.conditions, statement]
    if sampling and (failure := counterexample(statement) or _far_counterexample(statement)):
        return failure
    session, search, done = Session(steps, sampling=sampling), Search(), []
    for part in parts:
        context = session.assuming(_assumed(part))
        goals = [Goal(context, fact) for fact in _facts(part.relation)]
        try:
            proofs = [proof for goal in goals if (proof := search.prove(goal))]
        except (TooHardError, StuckError, RecursionError):
            proofs = []
        if len(proofs) < len(goals) or not all(map(lemma_checked, LEMMAS)):
            left = (sampling and _failure(part, relation)) or Unproved(part)
            return replace(left, steps=steps - session.arithmetic.steps_left)
        done.append(Proved(part, tuple(proofs)))
    session.arithmetic.release()  # a rule's proof holds dozens of sessions
    return Proved(statement, done[-1].proofs, tuple(done[:-1]))


def counterexample(statement: Statement) -> Unproved | None:
    """A sampled point at which exact arithmetic shows the statement false or undefined."""
    failures = (_failure(part, statement.relation) for part in (*statement.conditions, statement))
    return next((failure for failure in failures if failure and failure.confirmed), None)


def _far_counterexample(statement: Statement) -> Unproved | None:
    """A bound of the wrong order fails only at large values, and would use up every step."""
    failure = _failure(statement, statement.relation, far=True)
    return failure if failure and failure.confirmed else None


def _assumed(statement: Statement) -> list[Fact]:
    return [fact for relation in statement.hypotheses for fact in statement.facts(relation)]


def _failure(statement: Statement, asked: Formula, *, far: bool = False) -> Unproved | None:
    """A plain point at which the statement fails. It is `asked`, or one of its conditions."""
    formulas = (statement.relation, *statement.hypotheses)
    if any(isinstance(x, Name) and x == PI for formula in formulas for x in walk(formula.tree)):
        return None  # the prover takes pi for any real number
    sample, found = Sample(_assumed(statement), far=far), None
    variables = [variable(name) for name in sorted(asked.symbols.union(statement.names))]
    for fact in _facts(statement.relation):
        for index in sample.failures(fact, ties=True)[:_POINTS_TRIED]:
            for size in (1, 10, 1000, 10**9):
                point = {
                    name: Fraction(value).limit_denominator(1 if name in statement.whole else size)
                    for name, value in sample.point(index, variables).items()
                }
                if _fails(statement, asked, point):
                    return Unproved(statement, point, confirmed=True)
            found = found or Unproved(statement, point)
    return found


def _fails(statement: Statement, asked: Formula, point: Mapping[str, Fraction]) -> bool:
    with ctx.workprec(256):
        if not all(x.decide(point) for x in statement.hypotheses):
            return False
        # A condition asks too much of a negative number to a whole power, which is defined.
        matters = statement.relation == asked or asked.needs(point) is not None
        return matters and statement.relation.decide(point) is False
