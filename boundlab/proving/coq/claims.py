"""A user's claim as a Coq theorem, and the script that proves it from the catalogue's theorems.

This is what all learners share. A subclass states the game in the terms of one model.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from boundlab.bounds.theorem import Theorem
from boundlab.core.claim import Claim
from boundlab.core.setting import Setting
from boundlab.formulas import Formula
from boundlab.formulas.parameters import domain_of, substituted
from boundlab.formulas.symbols import SYMBOLS
from boundlab.formulas.tree import (
    OPERATORS,
    REGRET,
    ZERO,
    Call,
    Name,
    Node,
    Number,
    call,
    rewritten,
    walk,
)
from boundlab.proving.coq import domains
from boundlab.proving.coq.algebra import NotExportedError
from boundlab.proving.coq.certificate import HEADER
from boundlab.proving.coq.context import Context
from boundlab.proving.coq.domains import AS_REALS, NotModelledError, Statement, Variable, require
from boundlab.proving.coq.experts import PRIOR
from boundlab.proving.coq.library import module_of
from boundlab.proving.coq.script import applied, coq_names
from boundlab.proving.coq.syntax import filled, given, identifier, lets, rational
from boundlab.proving.deduction import is_parameter
from boundlab.proving.facts import compared, parsed, symbols_in

_SPLITS = 3  # how deep the last step may split into cases
_TITLE = """(** * A claim about {learner}

    Read the last theorem, and the definitions in the files that are imported. Coq checks the rest.
    [INR] turns a count into a real number. *)"""


class ClaimScript(ABC):
    """The theorem `claim`, whose statement and proof grow together.

    A parameter that the claim sets is a `let`, so Coq sees its value wherever it is named. The
    formulas that the scalar prover is given have the value in its place.
    """

    imports: str  # the modules that give the statement its meaning
    totals: str  # the module of facts about the model's totals

    def __init__(self, claim: Claim, learner: str, setting: Setting) -> None:
        self.claim, self.learner, self.setting = claim, learner, setting
        self.tuning = substituted({x: to for x, to in claim.params.items() if is_parameter(x)})
        self.values = {**self.tuning, "regret": Formula(REGRET)}
        sizes = {x: to for x, to in claim.params.items() if x not in self.tuning}
        self.assumptions = [compared(parsed(x), to, "=") for x, to in sizes.items()]
        self.assumptions += claim.assumptions
        self.schedule = next((x for x in self.tuning.values() if "t" in x.symbols), None)
        self.context = Context(AS_REALS | coq_names(claim.symbols - SYMBOLS.keys()))
        self.context.whole |= {x: f"(Claims.floor_INR {x})" for x in AS_REALS}
        self.lines: list[list[str]] = []  # of the statement
        self.tactics: list[str] = []
        self.modules = {self.totals: None}
        self.bounds: list[Formula] = []
        # Each hypothesis "if this divisor is 0 then so is that factor", with its label.
        self._finite: list[tuple[Formula, Formula, str]] = []
        self._labels, self._variables = 0, set[str]()

    @abstractmethod
    def apply(self, theorem: Theorem) -> None:
        """Add the theorem's bound to `bounds`, or raise `NotExportedError`."""

    @property
    def tau(self) -> str:
        return rational(self.setting.tau or Fraction(1, 2))

    def sum_term(self, node: Node) -> str:
        """A sum over the trials, in Coq."""
        raise NotModelledError(f"The Coq models do not cover a sum for {self.learner}.")

    def flat(self, formula: Formula) -> Formula:
        """The formula with a symbol for each sum."""

        def symbol(node: Node) -> Node | None:
            is_sum = isinstance(node, Call) and node.head in OPERATORS
            return self.context.variable(node, self.sum_term(node)) if is_sum else None

        return Formula(rewritten(formula.tree, symbol))

    def scalar(self, formula: Formula, more: Mapping[str, Formula] | None = None) -> Formula:
        """A formula as the scalar prover is given it."""
        formula, values = self.flat(formula), {**self.values, **(more or {})}
        for node in walk(formula.tree):
            match node:  # Coq has one power for an exponent in digits, and another for the rest
                case Call("^", (_, Name(name))) if name in values:
                    require(not isinstance(values[name].tree, Number), f"{name} as an exponent")
        return formula.substitute(values)

    def written(self, formula: Formula) -> str:
        """A formula as the statement gives it."""
        return self.context.term(self.flat(formula))

    # The statement

    def label(self) -> str:
        self._labels += 1
        return f"A{self._labels}"

    def forall(self, *binders: str) -> None:
        self.lines.append(["forall", *binders[:-1], f"{binders[-1]},"])
        self._introduce(_variables_of(" ".join(binders)))

    def quantify(self, variable: Variable) -> None:
        self.forall(variable.binder)
        self.suppose(variable.hypotheses)

    def bind_prior(self, *, any_prior: bool) -> None:
        """Quantify over the positive priors, or else define the uniform one."""
        if any_prior:
            self.quantify(PRIOR)
            self.context.terms["prior"] = "prior i"
        else:
            self.let({"prior": "fun _ : nat => 1 / INR n"})
            self.values["prior"] = parsed("1/n")

    def require_symbols(self, known: Iterable[str]) -> None:
        """Refuse a claim with a symbol to which the statement gives no meaning."""
        used = symbols_in(map(self.flat, (self.claim.formula, *self.assumptions)))
        require(used & SYMBOLS.keys() <= {*known}, f"the symbols of {self.claim.formula}")

    def let(self, meanings: Mapping[str, str]) -> None:
        if meanings:
            self.lines.append(lets(meanings))
            self._introduce([*meanings])

    def _introduce(self, names: Sequence[str]) -> None:
        self._variables.update(names)
        self.tactics.append(f"intros {' '.join(names)}.")

    def suppose(self, hypotheses: Iterable[str]) -> list[str]:
        """Add hypotheses, and give their labels."""
        self.lines.append(given(hypotheses))
        labels = [self.label() for _ in self.lines[-1]]
        self.tactics += [f"intros {' '.join(labels)}."] if labels else []
        return labels

    def assume(self, relations: Sequence[Formula]) -> None:
        """Add hypotheses that the scalar prover may use."""
        labels = self.suppose(map(self.written, relations))
        self.context.facts |= zip(map(self.scalar, relations), labels, strict=True)

    def suppose_finite(self) -> None:
        """Leave out the points at which the claim's bound is infinite."""
        poles = dict.fromkeys(_poles(self.claim.formula.ordered[1].tree))
        labels = self.suppose(f"({self.written(x)} -> {self.written(y)})" for x, y in poles)
        pairs = zip(poles, labels, strict=True)
        self._finite = [(self.scalar(x), self.scalar(y), label) for (x, y), label in pairs]

    def parameters(self, needed: Iterable[str]) -> list[Formula]:
        """Bind each parameter and constant, and give the domains of those that are not set."""
        names = [*domains.parameters(needed), *sorted(self.claim.symbols - SYMBOLS.keys())]
        free = [x for x in names if x not in self.tuning]
        coq = {x: self.context.terms.get(x, x) for x in names}
        if free:
            self.forall(f"({' '.join(coq[x] for x in free)} : R)")
        constant = {x: to for x, to in self.tuning.items() if "t" not in to.symbols}
        for name, value in constant.items():
            require(name in coq and value.symbols <= {*free, *AS_REALS}, f"{name} = {value}")
        self.let({coq[x]: self.context.term(to) for x, to in constant.items()})
        return [limit for name in free for limit in domain_of(name)]

    # The proof

    def have(self, statement: str, tactic: str) -> str:
        """Prove a statement by a tactic, and give its label."""
        self.tactics.append(f"assert ({(label := self.label())} : {statement}) by ({tactic}).")
        return label

    def know(self, relations: str, tactic: str) -> None:
        """Prove a relation or a chain by a tactic, for the scalar prover to use."""
        for relation in Formula.chain(relations):
            self.context.facts[self.scalar(relation)] = self.have(self.written(relation), tactic)

    def know_sign(self, name: Formula, meaning: Node) -> None:
        """Prove that what a symbol stands for is not negative, if its form shows that."""
        fact = compared(parsed("0"), name)
        if _never_negative(meaning) and fact not in self.context.facts:
            self.context.facts[fact] = self.have(self.context.term(fact), "Experts.Totals.nonneg")

    def know_signs(self, formulas: Iterable[Formula]) -> None:
        """The same for each sum in these formulas."""
        for each in (x for formula in formulas for x in formula.sums.values()):
            self.know_sign(self.flat(each), each.tree)

    def needed(self, theorem: Theorem, relation: Formula, context: Context | None = None) -> str:
        """The proof of a hypothesis of a theorem."""
        if (proof := (context or self.context).proof(relation)) is None:
            raise NotExportedError(f"No Coq proof was found of {relation}, for {theorem.name}.")
        return proof

    def meeting(self, theorem: Theorem, relations: Iterable[Formula]) -> Iterator[str]:
        """Tactics that put these hypotheses of a theorem in the context."""
        for relation in dict.fromkeys(relations):
            if not re.fullmatch(r"A\d+", proof := self.needed(theorem, relation)):
                yield f"assert ({self.context.term(relation)}) by exact {proof}."

    def hypotheses(self, theorem: Theorem) -> list[Formula]:
        """The domains of a theorem's parameters, its assumptions and its tuning."""
        stated = theorem.claim(self.setting)
        names = domains.parameters({*stated.symbols, *self.tuning})
        relations = [*(x for name in names for x in domain_of(name)), *stated.assumptions]
        return [*relations, *(compared(parsed(x), to, "=") for x, to in stated.params.items())]

    def avoid_poles(self, theorem: Theorem, bound: Node, values: Mapping[str, Formula]) -> None:
        """Show that where a divisor in a theorem's bound is zero, so is the term's factor."""
        for pole in _poles(bound):
            self._avoid(theorem, *(self.scalar(x, values) for x in pole))

    def _avoid(self, theorem: Theorem, vanishes: Formula, unused: Formula) -> None:
        context = self.context.assuming(vanishes, "Zero")
        context.facts |= {y: f"({label} Zero)" for x, y, label in self._finite if x == vanishes}
        apart = compared(*vanishes.sides, "!=")
        if unused not in context.facts and (never := self.context.proof(apart)):
            context.facts[unused] = f"(False_ind _ ({never} Zero))"
        proof = self.needed(theorem, unused, context)
        implication = f"{context.term(vanishes)} -> {context.term(unused)}"
        self.have(implication, f"intros Zero; exact {proof}")

    def instance(self, theorem: Theorem, statement: Statement, values: Mapping[str, str]) -> str:
        """Put an instance of a theorem in the context, and give its label.

        Each of its variables is the one of the same name here, unless `values` has another.
        """
        binders = _variables_of(statement.definition.partition("forall")[2].partition(",")[0])
        require({*binders} <= {*self._variables, *values}, f"theorems like {theorem.name}")
        self.modules[module := module_of(theorem.name)] = None
        name = f"{module}.{identifier(theorem.name)}_proof"
        proof, label = applied(name, *(values.get(x, x) for x in binders)), self.label()
        self.tactics += [f"pose proof {proof} as {label}.", f"cbv beta zeta in {label}."]
        return label

    def add_bound(self, bound: Formula, proof: str) -> None:
        self.bounds.append(bound)
        self.context.facts[bound] = proof

    def contradict(self) -> None:
        """Assume that the claim fails. That may meet a theorem's hypothesis, or round a total."""
        strict = self.claim.is_strict
        failure = compared(*self.scalar(self.claim.formula).ordered, ">=" if strict else ">")
        self.context.facts[failure] = label = self.label()
        self.tactics += self._turned()
        self.tactics.append(f"apply Claims.{'lt' if strict else 'le'}_by_cases. intros {label}.")

    def _turned(self) -> list[str]:
        """The tactic that turns the goal a >= b into b <= a, unless that has been done."""
        turn = {">=": "apply Rle_ge.", ">": "apply Rlt_gt."}.get(str(self.claim.formula.relation))
        return [turn] if turn and turn not in self.tactics else []

    def conclude(self) -> dict[str, str]:
        """The modules Steps and Claim, once the claim is derived from the `bounds`."""
        relation = "<" if self.claim.is_strict else "<="
        goal = compared(*self.scalar(self.claim.formula).ordered, relation)
        if (proof := self._by_margins(goal) or self.context.proof(goal, self.bounds)) is None:
            source = " and ".join(map(str, self.bounds)) or "what is true of every game"
            refusal = " ".join(self.context.refusals[-1:])
            raise NotExportedError(
                f"No Coq proof was found of the step to {goal} from {source}. {refusal}".strip()
            )
        self.lines.append([f"{self.written(self.claim.formula)}."])
        self.tactics += [*self._turned(), f"exact {proof}."]
        return self._texts()

    def _by_margins(self, goal: Formula) -> str | None:
        """A proof that the goal leaves more room than some bound. The totals often cancel."""
        if goal in self.context.facts:
            return self.context.facts[goal]
        c, d = goal.sides
        for bound in (x for x in self.bounds if x.relation == "<="):
            a, b = bound.sides
            margins = compared(b - a, d - c, str(goal.relation))
            if proof := self.context.without(self.bounds).proof(margins, splits=_SPLITS):
                lemma = f"Claims.margin_{'lt' if self.claim.is_strict else 'le'}"
                sides = map(self.context.argument, (a, b, c, d))
                return applied(lemma, *sides, self.context.facts[bound], proof)
        return None

    def _texts(self) -> dict[str, str]:
        used = {*re.findall(r"Steps\.(step\d+)", " ".join(self.tactics))}
        steps = [x for i, x in enumerate(self.context.steps.values(), 1) if f"step{i}" in used]
        required = " ".join([*self.modules, *(["Steps"] if steps else [])])
        blocks = [
            _TITLE.format(learner=self.learner),
            f"From Boundlab Require {required}.\nFrom Boundlab Require Import {self.imports}.",
            "\n".join(["Theorem claim :", *(filled(line) for line in self.lines if line)]),
        ]
        proof = ["Proof.", *(filled([tactic]) for tactic in self.tactics), "Qed."]
        claim = "\n".join(["\n\n".join(blocks), *proof, "", "Print Assumptions claim.", ""])
        return {"Steps": "\n\n".join([HEADER, *steps]) + "\n", "Claim": claim}


def _poles(node: Node) -> Iterator[tuple[Formula, Formula]]:
    """For each term c*ln(a/b) that may be infinite, the equations b = 0 and c = 0."""
    match node:
        case Call("+", parts):
            yield from (pole for part in parts for pole in _poles(part))
        case Call("/", (part, _)):
            yield from _poles(part)
        case Call("*", (Number(factor), Call("+" | "*" | "/") as part)) if factor > 0:
            yield from _poles(part)
        case _:
            for divisor, count in domains.poles(node):
                yield Formula(call("=", divisor, ZERO)), Formula(call("=", count, ZERO))


def _never_negative(node: Node) -> bool:
    """Whether the tactic `nonneg` shows it: a count, or sums and means of squares and sizes."""
    match node:
        case Name("leader_changes") | Call("abs") | Call("^", (_, Number(2))):
            return True
        case Call("sum" | "avg" | "sum_i" | "+" | "*", parts):
            return all(map(_never_negative, parts))
    return False


def _variables_of(binders: str) -> list[str]:
    """The variables in binders such as `L (n T : nat) x y`."""
    return re.findall(r"\w+", re.sub(r":[^)]*", "", binders))
