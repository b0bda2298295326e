"""A proved inequality as Coq text, and a project in which `coqc` checks such text."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

from boundlab.formulas import Formula
from boundlab.formulas.tree import Name, Node, call
from boundlab.proving.coq.algebra import RELATION_NAMES, Algebra, NotExportedError, kind
from boundlab.proving.coq.calculus import Along
from boundlab.proving.coq.library import source, write_listed
from boundlab.proving.coq.script import Script, applied, using
from boundlab.proving.coq.syntax import given, stated, term
from boundlab.proving.scalar import steps
from boundlab.proving.scalar.expressions import PIECEWISE, Expr, Fact
from boundlab.proving.scalar.prover import STEPS, Proved, Statement
from boundlab.proving.scalar.steps import Goal, Proof
from boundlab.proving.terms import TooHardError

# The files that every certificate has, each after those that it needs.
PRELUDE = ("Sums", "Calculus", "Functions", "Hoeffding", "Bounds", "Tactics", "Convexity")
HEADER = "Require Import Boundlab.Convexity."


def export(proved: Proved, name: str) -> str:
    """Coq text that ends in the theorem `name`. It needs `HEADER` before it.

    The theorem takes the variables in the order of `statement.names`, then `floor x = x` for each
    whole one, then the hypotheses. `name_defined_1`, `name_defined_2` and so on state the
    conditions in the same way. Every other name in the text starts with `name_` too.

    Raises:
        NotExportedError: If a step has no Coq proof. The message names the step.
    """
    algebra = Algebra(Script(name, proved.statement.names))
    write = _Steps(algebra).proof
    named = {f"{name}_defined_{i}": x for i, x in enumerate(proved.conditions, 1)} | {name: proved}
    # Coq needs witnesses that z3 did not, and the search for them has a budget of its own.
    proved.proofs[0].goal.context.session.arithmetic.steps_left = 10 * STEPS
    theorems = [_theorem(algebra.script, title, each, write) for title, each in named.items()]
    return "\n\n".join([*algebra.script.lemmas, *theorems])


def write_inequalities(folder: Path, steps: Sequence[Proved]) -> None:
    """Write a project whose last file proves `inequality`, or `step1`, `step2` and so on."""
    names = [f"step{i + 1}" for i in range(len(steps))] if steps[1:] else ["inequality"]
    texts = [export(proved, name) for proved, name in zip(steps, names, strict=True)]
    axioms = [f"Print Assumptions {name}." for name in names]
    write_project(folder, {"Inequality": "\n\n".join([*texts, *axioms])})


def write_project(folder: Path, modules: Mapping[str, str], library: Sequence[str] = ()) -> None:
    """Write the prelude, a file for each module in order, and a `_CoqProject` that lists them.

    `library` names the further files that the modules need.
    """
    texts = {f"{x}.v": source(f"{x}.v") for x in (*PRELUDE, *library)}
    texts |= {f"{name}.v": f"{HEADER}\n\n{text}\n" for name, text in modules.items()}
    head = "-Q . Boundlab\n\n"
    write_listed(folder, texts, head, head + "".join(f"{x}.v\n" for x in PRELUDE))


def _theorem(script: Script, name: str, proved: Proved, write: Callable[[Proof], str]) -> str:
    """The statement as it was written. Its proof turns the relations into facts, and back."""
    statement = proved.statement
    whole = [Name(x) for x in script.names if x in statement.whole]
    premises: list[Node] = [call("=", call("floor", x), x) for x in whole]
    premises += [x.tree for x in statement.hypotheses]
    labels = [f"A{i}" for i in range(len(premises))]
    tactics = [f"intros {' '.join(labels)}."] if labels else []
    facts: dict[Fact, str] = {}
    for label, relation in zip(labels[len(whole) :], statement.hypotheses, strict=True):
        facts |= zip(statement.facts(relation), _as_facts(statement, relation, label), strict=False)
    tactics += [f"pose proof {x} as {script.hypothesis(fact)}." for fact, x in facts.items()]
    rule = f"fact_{RELATION_NAMES[str(statement.relation.relation)]} _ _"
    tactics.append(f"exact {applied(rule, *map(write, proved.proofs))}.")
    texts = [term(x, script.names) for x in (*premises, statement.relation.tree)]
    head = ["Theorem", name, *script.binders, ":", *given(texts[:-1]), texts[-1]]
    return stated(head, " ".join(tactics))


def _as_facts(statement: Statement, relation: Formula, label: str) -> list[str]:
    """Proofs of the facts that a hypothesis gives. Only an equation uses the second."""
    proof = f"({RELATION_NAMES[str(relation.relation)]}_fact _ _ {label})"
    if statement.is_rounded(relation):
        return [f"(rounded _ {proof} ltac:(unfold Rminus; is_whole))"]
    return [proof, f"(eq_fact _ _ (eq_sym {label}))"]


class _Steps:
    """Writes each step of a proof tree as a lemma."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.script = algebra, algebra.script
        self.proof = cache(self._proof)

    def _proof(self, proof: Proof) -> str:
        parts = [self.proof(part) for part in proof.parts]
        try:
            return self._step(proof, parts)
        except TooHardError:
            raise NotExportedError(
                f"No Coq proof was found of the step by {proof.step.words}, for {proof.goal.fact}."
            ) from None

    def _step(self, proof: Proof, parts: list[str]) -> str:
        algebra, script, step, (context, fact) = self.algebra, self.script, proof.step, proof.goal
        same, statement = f"{kind(fact)}_same _ _", script.fact(fact)
        match step:
            case steps.Known():
                return algebra.known(context, fact)
            case steps.Normalise(scale):
                scaled = applied(same, algebra.normal(context, fact.expr * scale), *parts)
                positive = algebra.known(context, Fact(scale, True))
                return script.exact(fact, applied(f"{kind(fact)}_cancel _ _", positive, scaled))
            case steps.Resolve():
                return script.exact(fact, applied(same, self._resolved(proof.goal), *parts))
            case steps.Cases(split):
                return script.cases(split, fact, *parts)
            case steps.Absurd(hypothesis):
                both = (algebra.known(context, x) for x in (hypothesis, step.opposite))
                return script.lemma(statement, using(both, "exfalso. lra."))
            case steps.Substitute(x, value):
                both = (algebra.known(context, Fact(y)) for y in (x - value, value - x))
                family = f"(fun {script.term(x)} => {statement})"
                equal = applied("fact_eq _ _", *both)
                return script.exact(fact, applied("eq_ind_r", family, *parts, equal))
            case steps.Generalise():
                return self._generalised(proof.goal, step, *parts)
            case steps.Subtract(source, times):
                if isinstance(source, Fact):
                    used = script.hypothesis(source)
                else:
                    used = algebra.instance(context, source, parts[:-1])
                used = f"(Rlt_le _ _ {used})" if step.fact.strict else used
                needs = (algebra.known(context, Fact(times)), used, parts[-1])
                return script.exact(fact, applied(f"{kind(fact)}_subtract _ _ _", *needs))
            case steps.Monotone():
                return Along(algebra, proof.goal, step.segment).monotone(step, *parts)
            case steps.Concave(segment):
                return Along(algebra, proof.goal, segment).concave(step, parts)

    def _generalised(self, goal: Goal, step: steps.Generalise, general: str) -> str:
        algebra, script, context = self.algebra, self.script, goal.context
        x, there = script.term(step.x), {step.x: step.value}
        names = [script.hypothesis(limit) for limit in step.limits]
        chain = " -> ".join(map(script.fact, (*step.limits, goal.about(step.general).fact)))
        tactics = f"clear {x}. intros {' '.join([x, *names])}. exact {general}."
        always = script.lemma(f"forall {x}, {chain}", tactics, names)
        met = (algebra.known(context, limit.at(there)) for limit in step.limits)
        equal = algebra.normal(context, goal.fact.expr - step.general.at(there))
        parts = (f"(Rminus_diag_uniq _ _ {equal})", applied(always, script.term(step.value), *met))
        return script.exact(goal.fact, applied(f"{kind(goal.fact)}_same _ _", *parts))

    def _resolved(self, goal: Goal) -> str:
        algebra, context = self.algebra, goal.context

        def branch(old: Expr, new: Expr) -> str | None:
            step = context.rewrite(old) if old.head in PIECEWISE else None
            if step is None or step.by == "parts":
                return None
            rest = algebra.congruence(step.result, new, branch)
            return applied("eq_trans", algebra.rewrite(context, old, step), rest)

        return algebra.congruence(goal.fact.expr, context.resolved(goal.fact.expr), branch)
