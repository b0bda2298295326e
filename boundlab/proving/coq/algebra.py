"""Coq proofs of what a context knows without search: normal forms, and the signs of polynomials."""

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache

from boundlab.errors import BoundlabError
from boundlab.proving.coq.script import Script, applied, chained, using
from boundlab.proving.scalar import identities
from boundlab.proving.scalar.context import Context, Enclosure, Rewrite, Source, unknowns
from boundlab.proving.scalar.expressions import (
    ONE,
    Expr,
    Fact,
    in_order,
    number,
    sign_cases,
    signed,
)
from boundlab.proving.scalar.instances import Instance, relations
from boundlab.proving.scalar.ratios import plain_factors
from boundlab.proving.scalar.witnesses import Witness

RELATION_NAMES = {"<=": "le", "<": "lt", ">=": "ge", ">": "gt", "=": "eq", "!=": "ne"}
_HEADS = {"+": "Rplus", "-": "Rminus", "*": "Rmult", "/": "Rdiv", "neg": "Ropp"}
_HEADS |= {"abs": "Rabs", "max": "Rmax", "min": "Rmin"}
_EFFORT = 4000  # polynomials that one search for a witness may look at
_HALVINGS = 12  # of an exponent, before Taylor's polynomial bounds its exponential


class NotExportedError(BoundlabError):
    """A step of a proof has no Coq proof."""


def kind(fact: Fact) -> str:
    """The prefix of the lemmas in Tactics.v that suit a fact."""
    return "lt" if fact.strict else "le"


class Algebra:
    """Each method adds lemmas to the script, and gives a proof from the context's hypotheses."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.known, self.normal = cache(self._known), cache(self._normal)
        self._cleared = cache(self._cleared_hypothesis)

    def equation(self, left: Expr, right: Expr, tactics: str) -> str:
        return self.script.lemma(f"{self.script.term(left)} = {self.script.term(right)}", tactics)

    def _through(self, left: Expr, right: Expr, links: list[str]) -> str:
        """An equation, from the proofs of a chain of them."""
        return self.equation(left, right, f"exact {chained('eq_trans', links)}.")

    def identity(self, context: Context, left: Expr, right: Expr) -> str:
        """That two rational functions of the same atoms are equal."""
        if left == right:
            return applied("eq_refl", self.script.term(left))
        divisors = in_order(x for y in (left - right).divisors for x in plain_factors(y))
        nonzero = [self._nonzero(context, x) for x in divisors]
        return self.equation(left, right, using(nonzero, "algebra."))

    def _nonzero(self, context: Context, expr: Expr) -> str:
        sign = context.sign(expr)
        rule = {1: "positive", -1: "negative", 0: "square"}[sign]
        proof = self.known(context, Fact(signed(sign, expr) if sign else expr**2, True))
        return self.script.lemma(
            f"{self.script.term(expr)} <> 0", f"exact ({rule}_nonzero _ {proof})."
        )

    def _normal(self, context: Context, expr: Expr) -> str:
        """That an expression equals its normal form."""
        start, links = expr, []
        while (step := context.rewrite(expr)) is not None:
            links.append(self.rewrite(context, expr, step))
            expr = step.result
        if len(links) <= 1:
            return links[0] if links else self.identity(context, expr, expr)
        return self._through(start, expr, links)

    def rewrite(self, context: Context, expr: Expr, step: Rewrite) -> str:
        if step.by == "algebra":
            return self.identity(context, expr, step.result)
        if step.by == "parts":

            def part(old: Expr, new: Expr) -> str | None:
                whole = old.is_function or identities.is_product_of_exponentials(old)
                whole |= old in (expr.args if expr.is_function else expr.divisors)
                fits = whole and old != expr and context.normal(old) == new
                return self.normal(context, old) if fits else None

            return self.congruence(expr, step.result, part)
        left, proof = step.by.sides[0], self.instance(context, step.by)
        if (left, step.result) == (expr, step.by.sides[1]):
            links = [proof]
        elif expr.is_function:
            inner = self.identity(context, expr.args[0], left.args[0])
            links = [applied("f_equal", expr.head, inner), proof]
        else:
            reduction = identities.reduction(expr)
            assert reduction is not None
            _, a, b, _ = reduction
            outer = f"(fun x => {self.script.term(a)} + {self.script.term(b)} * x)"
            links = [self.identity(context, expr, a + b * left), applied("f_equal", outer, proof)]
        return self._through(expr, step.result, links)

    def congruence(self, old: Expr, new: Expr, part: Callable[[Expr, Expr], str | None]) -> str:
        """That two expressions are equal, since the parts in which they differ are."""

        def proof(a: Expr, b: Expr) -> str:
            if a == b:
                return "eq_refl"
            if (found := part(a, b)) is not None:
                return found
            if a.head == "^":
                return f"(f_equal (fun x => x ^ {a.args[1].head}) {proof(a.args[0], b.args[0])})"
            rule = "f_equal" if len(a.args) == 1 else f"f_equal{len(a.args)}"
            return applied(rule, _HEADS.get(a.head, a.head), *map(proof, a.args, b.args))

        return self.equation(old, new, f"exact {proof(old, new)}.")

    def instance(self, context: Context, lemma: Instance, needs: Iterable[str] = ()) -> str:
        """A lemma's identity, or its fact. `needs` proves its hypotheses, unless they are known."""
        *hypotheses, conclusion = (RELATION_NAMES[str(x.relation)] for x in relations(lemma.name))
        proofs = list(needs) or [self.known(context, fact) for fact in lemma.hypotheses]
        met = (f"(fact_{x} _ _ {proof})" for x, proof in zip(hypotheses, proofs, strict=True))
        values = (self.script.term(lemma.values[x]) for x in in_order(lemma.values))
        proof = applied(f"Bounds.{lemma.name}", *values, *met)
        if conclusion == "eq":
            return proof
        return self.script.exact(lemma.conclusion, f"({conclusion}_fact _ _ {proof})")

    def _clearing(self, context: Context, fact: Fact) -> tuple[Expr, str]:
        """The positive scale that clears a fact's denominator, and what the product equals."""
        normal = context.normal(fact.expr)
        scale, proof = context.denominator(normal), self.normal(context, fact.expr)
        if scale == ONE:
            return scale, proof
        scaled = f"(f_equal (fun x => x * {self.script.term(scale)}) {proof})"
        cleared = context.cleared(fact).expr
        links = [scaled, self.identity(context, normal * scale, cleared)]
        return scale, self._through(fact.expr * scale, cleared, links)

    def _known(self, context: Context, fact: Fact) -> str:
        if fact in context.hypotheses:
            return self.script.hypothesis(fact)
        if not fact.expr.atoms:
            return self.script.lemma(self.script.fact(fact), "lra.")
        scale, equal = self._clearing(context, fact)
        polynomial = self._polynomial(context, context.cleared(fact))
        proof = applied(f"{kind(fact)}_same _ _", equal, polynomial)
        if scale != ONE:
            proof = applied(f"{kind(fact)}_cancel _ _", self._scale(context, scale), proof)
        return self.script.exact(fact, proof)

    def _scale(self, context: Context, scale: Expr) -> str:
        """That a denominator is positive, one factor at a time."""
        fact = Fact(scale, True)
        if scale.head == "*" and all(context.knows(Fact(x, True)) for x in scale.args):
            parts = (self._scale(context, x) for x in scale.args)
            return self.script.exact(fact, applied("Rmult_lt_0_compat _ _", *parts))
        return self.known(context, fact)

    def _polynomial(self, context: Context, fact: Fact) -> str:
        sources = context.givens(fact.expr)
        if (witness := context.session.witness(list(sources), fact, _EFFORT)) is None:
            raise NotExportedError(f"No Coq proof was found of the polynomial step {fact}.")
        atoms = {x: atom for atom, x in unknowns([*sources, fact]).items()}

        def given(each: Fact) -> str:
            return self._source(context, each, sources[each])

        return self._witness(witness, atoms, given, frozenset(), {})

    def _witness(
        self,
        witness: Witness,
        atoms: Mapping[Expr, Expr],
        given: Callable[[Fact], str],
        cases: frozenset[Fact],
        done: dict[tuple[Witness, frozenset[Fact]], str],
    ) -> str:
        """A witness in Coq. `atoms` gives its variables' values, and `cases` what it may assume."""
        if (witness, cases) in done:
            return done[witness, cases]
        script, fact, split = self.script, witness.fact.at(atoms), witness.split.at(atoms)
        more = sign_cases(split) if witness.rule == "cases" else ()
        parts = [
            self._witness(part, atoms, given, cases.union(more[i : i + 1]), done)
            for i, part in enumerate(witness.parts)
        ]
        weak = [
            f"(Rlt_le _ _ {proof})" if part.fact.strict else proof
            for part, proof in zip(witness.parts, parts, strict=True)
        ]
        match witness.rule:
            case "assumed":
                proof = script.hypothesis(fact) if fact in cases else given(fact)
            case "square":
                proof = applied("pow2_ge_0", script.term(fact.expr.args[0]))
            case "product" if fact.strict:
                proof = applied("Rmult_lt_0_compat _ _", *parts)
            case "product":
                proof = applied("Rmult_le_pos _ _", *weak)
            case "vanishing":
                proof = applied("vanishes _", script.term(fact.expr.args[1]), *weak)
            case "cancelled":
                proof = script.exact(fact, applied(f"{kind(fact)}_cancel _ _", *parts))
            case "cases":
                proof = script.cases(split, fact, *parts)
            case _:
                proof = script.lemma(script.fact(fact), using(parts, "lra."))
        return done.setdefault((witness, cases), proof)

    def _source(self, context: Context, fact: Fact, source: Source) -> str:
        if isinstance(source, Fact):
            return self._cleared(context.before(source), source)
        if isinstance(source, Instance):
            proof = self.instance(context, source)
        else:
            proof = self._enclosure(source)
        return self.script.lemma(self.script.fact(fact), using([proof], "lra."))

    def _cleared_hypothesis(self, before: Context, hypothesis: Fact) -> str:
        proof, cleared = self.script.hypothesis(hypothesis), before.cleared(hypothesis)
        if cleared == hypothesis:
            return proof
        scale, equal = self._clearing(before, hypothesis)
        if scale != ONE and hypothesis.strict:
            proof = applied("Rmult_lt_0_compat _ _", proof, self._scale(before, scale))
        elif scale != ONE:
            proof = applied("Rmult_le_pos _ _", proof, f"(Rlt_le _ _ {self._scale(before, scale)})")
        return self.script.exact(cleared, f"({kind(hypothesis)}_same _ _ (eq_sym {equal}) {proof})")

    def _enclosure(self, enclosure: Enclosure) -> str:
        constant, bound, side = enclosure
        value, way = constant.args[0].value, "above" if side > 0 else "below"
        assert value is not None
        x, y = self.script.term(constant.args[0]), self.script.term(number(bound))
        statement = f"{self.script.term(constant)} {'>=' if side > 0 else '<='} {y}"
        if constant.head == "exp":
            bounds, tactic = [_exponential(self.script, value, side)], "lra."
        else:
            bounds = [_exponential(self.script, bound, -side)] if constant.head == "ln" else []
            tactic = f"apply ({constant.head}_{way}_by_inverse {x}); lra."
        return self.script.lemma(statement, using(bounds, tactic))


def _exponential(script: Script, x: Fraction, side: int) -> str:
    """A close bound on exp(x), by Taylor's polynomial near zero and then by squaring."""

    def rounded(value: Fraction) -> Fraction:
        return Fraction((math.floor if side > 0 else math.ceil)(value * 2**80), 2**80)

    small = x / 2**_HALVINGS
    near = side * small
    bound = rounded((1 + near + near**2 / 2 + near**3 / 6) ** side)
    way, texts = "above" if side > 0 else "below", []
    for _ in range(_HALVINGS):
        texts.append(script.term(number(bound)))
        bound = rounded(bound**2)
    value = f"exp {script.term(number(x))}"
    statement = " <= ".join((script.term(number(bound)), value)[::side])
    steps = [f"apply (exp_{way}_square _ {text}); [lra .. |]." for text in reversed(texts)]
    return script.lemma(statement, " ".join([*steps, f"apply exp_{way}_taylor; lra."]))
