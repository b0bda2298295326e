"""A rule and a claim as expressions, and which of their variables vary with what."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from boundlab.formulas import Formula
from boundlab.formulas.tree import OPERATORS, OVER_EXPERTS, Name, Node, call, replace
from boundlab.learners.rules.definition import Definition, Range
from boundlab.proving.rules.formal import neat, tidy
from boundlab.proving.scalar.expressions import (
    ONE,
    PI,
    ZERO,
    Expr,
    apply,
    in_order,
    read,
    variable,
)

EXPERTS, HORIZON, TRIAL, PRIOR, SHIFTS, KL = map(variable, ("n", "T", "t", "prior", "k", "KL"))
BEFORE = variable("(t - 1)")  # the number of trials before this one
Comparator = Literal["expert", "mixture", "path"]


class UnsuitedError(Exception):
    """A schema does not apply. The message says why, in a sentence."""


def at_most(smaller: Expr, larger: Expr) -> Expr:
    return apply("<=", smaller, larger)


def below(smaller: Expr, larger: Expr) -> Expr:
    return apply("<", smaller, larger)


def equal(left: Expr, right: Expr) -> Expr:
    return apply("=", left, right)


def as_formula(expr: Expr) -> Formula:
    return Formula(replace(expr.tree, {}, {"power": "^"}))


class Game:
    """A rule and a claim, in which a variable stands for each sum, mean and extreme.

    So a substitution, such as a state's update, does not reach inside an operator.

    Attributes:
        meanings: The operator and the operand of each such variable.
        fixed: The variables that are the same for every trial and every expert.
        common: The variables that are the same for every expert.
        constants: The variables that are the same on every trial.
        counts: The variables that are whole numbers.
        tuning: The value of each parameter that has one.
    """

    def __init__(self, rule: Definition, claim: Formula, params: Mapping[str, Formula]) -> None:
        _require_tunings(rule, params)
        self.rule = rule
        self.meanings: dict[Expr, tuple[str, Expr]] = {}
        symbols = claim.symbols - rule.names
        self.uniform = rule.uniform or not symbols & {"prior", "KL"}
        self.prior = ONE / EXPERTS if self.uniform else PRIOR
        self.against = _comparator(rule, symbols)
        self.inputs, self.hints, self.shared = (
            [*map(variable, names)] for names in (rule.inputs, rule.hints, rule.shared)
        )
        self.params = [*map(variable, dict.fromkeys([*rule.params, *params]))]
        self.own = [variable(name) for name in rule.own if name not in params]
        self.fixed = {*self.params, EXPERTS, HORIZON, PI}
        self.common = {*self.fixed, *self.shared, TRIAL, BEFORE}
        self.constants = {*self.fixed, *self.own, PRIOR}
        self.counts = {EXPERTS, HORIZON, BEFORE, *([SHIFTS] if self.against == "path" else [])}
        self.tuning = {variable(name): self.read(value) for name, value in params.items()}
        self.starts = {variable(name): self.read(x) for name, (x, _) in rule.state.items()}
        self.updates = {variable(name): self.read(x) for name, (_, x) in rule.state.items()}
        self.weight = self.read(rule.weight)
        self.claim = self.read_claim(claim)

    def read_claim(self, formula: Formula) -> Expr:
        """Against a mixture, an input in a sum stands for its mixed value."""
        claim, mixed = self.read(formula), self.mixed
        if self.against == "mixture":
            sums = self.sums(claim)
            claim = claim.at({x: self.named("sum", self.operand(x).at(mixed)) for x in sums})
        personal = {*self.constants, *self.inputs, *self.hints}
        outside, inside = {
            "expert": (self.constants, personal),
            "mixture": ({KL}, {*mixed.values()}),
            "path": ({SHIFTS}, personal),
        }[self.against]
        self.require(claim, {*self.fixed, *outside, *self.sums(claim)}, "The claim")
        for x in self.within([claim]):
            allowed = inside if self.meanings[x][0] == "sum" else personal
            self.require(self.operand(x), self.common | allowed, "A term of the claim")
        return claim

    def require(self, expr: Expr, allowed: Iterable[Expr], what: str) -> None:
        for x in in_order(expr.variables.difference(allowed)):
            raise UnsuitedError(f"{what} depends on {self.shown(x)}, which no schema allows there.")

    def read(self, formula: Formula) -> Expr:
        """Nothing is simplified. An inequality is turned so that its smaller side is first."""
        expr = self._flat(read(formula.tree))
        turned = {">": below, ">=": at_most}.get(expr.head)
        return turned(*reversed(expr.args)) if turned else expr

    def _flat(self, expr: Expr) -> Expr:
        """With a variable for each operator's value, and with h, r and the prior written out."""
        if expr.head in OPERATORS:
            if expr.head not in ("avg", "max_i", "min_i", "sum") or len(expr.args) > 1:
                raise UnsuitedError(f"No schema covers {as_formula(expr)}.")
            return self.named(expr.head, self._flat(expr.args[0]))
        if expr.is_variable and expr.name in ("h", "r") and "l" in self.rule.inputs:
            loss = variable("l")
            return self.avg(loss) if expr.name == "h" else self.gap(loss)
        return self.prior if expr == PRIOR else expr.map(self._flat)

    def named(self, head: str, operand: Expr) -> Expr:
        """The variable that stands for an operator applied to this operand."""
        for x, meaning in self.meanings.items():
            if meaning == (head, operand):
                return x
        self.meanings[x := variable(f"{head}#{len(self.meanings)}")] = head, operand
        if head in OVER_EXPERTS:
            self.common.add(x)
        return x

    @property
    def mixed(self) -> dict[Expr, Expr]:
        """For each input, the variable for its mean under the comparator's mixture."""
        return {x: self.named("mixed", x) for x in self.inputs}

    def unmixed(self, expr: Expr) -> Expr:
        """With each input in place of its mixed value."""
        return expr.at({mixed: x for x, mixed in self.mixed.items()})

    def avg(self, expr: Expr) -> Expr:
        return self.named("avg", expr)

    def gap(self, expr: Expr) -> Expr:
        """What the learner has of a quantity, less what the expert has. For l this is r."""
        return self.avg(expr) - expr

    def operand(self, x: Expr) -> Expr:
        return self.meanings[x][1]

    def operators(self, head: str, *exprs: Expr) -> list[Expr]:
        present = {x for expr in exprs for x in expr.variables}
        return [x for x, meaning in self.meanings.items() if meaning[0] == head and x in present]

    def sums(self, *exprs: Expr) -> list[Expr]:
        return self.operators("sum", *exprs)

    def within(self, exprs: Iterable[Expr]) -> Iterator[Expr]:
        """The variables that stand for operators, at any depth."""
        for x in in_order(x for expr in exprs for x in expr.variables if x in self.meanings):
            yield x
            yield from self.within([self.operand(x)])

    @property
    def ranges(self) -> dict[Expr, Range]:
        rule = self.rule
        groups = (rule.params, rule.own, rule.inputs, rule.hints, rule.shared)
        return {variable(name): each for group in groups for name, each in group.items()}

    def is_common(self, *exprs: Expr) -> bool:
        return all(expr.variables <= self.common for expr in exprs)

    def before(self, expr: Expr) -> Expr:
        """A formula of the state, before trial t."""
        return expr.at({TRIAL: BEFORE})

    def after(self, expr: Expr) -> Expr:
        """A formula of the state, after trial t, in terms of the state before."""
        return expr.at(self.updates | {x: x + self.operand(x) for x in self.sums(expr)})

    def initial(self, expr: Expr) -> Expr:
        """A formula of a trial, or of the state before it, on the first trial."""
        zeros = dict.fromkeys([*self.sums(expr), BEFORE], ZERO)
        return expr.at(self.starts | zeros | {TRIAL: ZERO + ONE})

    def final(self, expr: Expr) -> Expr:
        """A formula of the state, after the last trial."""
        return expr.at({TRIAL: HORIZON})

    def neat(self, expr: Expr) -> Expr:
        """Simplified, and in terms of r if only h - l matters."""
        for x in self.inputs:
            if x in expr.variables and self.avg(x) in expr.variables:
                gap = variable("gap#")
                if x not in (shorter := neat(expr.at({self.avg(x): x + gap}))).variables:
                    return shorter.at({gap: self.gap(x)})
        return neat(expr)

    def shown(self, expr: Expr) -> Formula:
        """For a reader, in the rule's own names."""
        return Formula(self._tree(expr))

    def _tree(self, expr: Expr) -> Node:
        loss, names = variable("l"), {}
        letters = {self.gap(loss): variable("r"), self.avg(loss): variable("h")}
        expr = expr.at({BEFORE: TRIAL - ONE} | (letters if loss in self.inputs else {}))
        for x in expr.variables & self.meanings.keys():
            head, operand = self.meanings[x]
            tree: Node = call(head, self._tree(operand))
            names[x.name] = Name(self.mixed_name(operand)) if head == "mixed" else tree
        return replace(as_formula(tidy(expr)).tree, names)

    def mixed_name(self, x: Expr) -> str:
        name = f"{x.name}_u"
        while name in self.rule.names:
            name += "u"
        return name


def _comparator(rule: Definition, symbols: frozenset[str]) -> Comparator:
    if rule.against == "path" or (rule.against == "expert" and "k" in symbols):
        return "path"
    return "mixture" if rule.against == "mixture" or "KL" in symbols else "expert"


def _require_tunings(rule: Definition, params: Mapping[str, Formula]) -> None:
    """A name that is not the rule's may be set too, as a constant of the claim."""
    taken = {*rule.names, *"lhrtnTvk", "prior", "KL", "e", "pi"} - {*rule.params, *rule.own}
    for name, value in params.items():
        if name in taken or value.symbols - {"n", "T"}:
            raise UnsuitedError(f"{name} = {value} is not a tuning of a parameter in n and T.")
