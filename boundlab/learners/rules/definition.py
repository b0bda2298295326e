"""What a rule's table says, with each formula read and each name used only where it is known."""

import math
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, TypedDict

import msgspec
import numpy as np

from boundlab.core.variable import Variable
from boundlab.errors import BoundlabError, unknown
from boundlab.formulas import Formula
from boundlab.formulas.bases import require_no_base
from boundlab.formulas.formula import read, read_assumption
from boundlab.formulas.notation import Notation
from boundlab.formulas.parameters import substituted
from boundlab.formulas.sums import RATE, TOTALS
from boundlab.formulas.symbols import SYMBOLS, played
from boundlab.formulas.tree import (
    INEQUALITIES,
    NAMED_NUMBERS,
    ONE,
    OPERATORS,
    OVER_TRIALS,
    Call,
    Name,
    Node,
    Own,
    call,
    limited,
    rewritten,
    walk,
)
from boundlab.formulas.vocabulary import is_identifier

Text = str | int | float


class Table(TypedDict, total=False):
    """The keys of a rule. `Rule` says what each means."""

    params: dict[str, str]
    own: dict[str, str]
    inputs: dict[str, str]
    hints: dict[str, str]
    shared: dict[str, str]
    let: dict[str, Text]
    state: dict[str, tuple[Text, Text]]
    weight: Text
    share: Text
    prior: Literal["any", "uniform"]
    against: Literal["expert", "mixture", "path"]
    claim: str
    potential: Text
    floor: Text
    multiplier: Text
    start: Text
    slack: Text
    debt: Text
    invariant: str | list[str]
    source: str
    summary: str


_KEYS = Table.__annotations__
_NAMING = ("params", "own", "inputs", "hints", "shared", "let", "state")
_RESERVED = frozenset({*"hrtnTv", RATE, "t1", "t2", *NAMED_NUMBERS, *OPERATORS, *played(SYMBOLS)})
_ACROSS = frozenset({"max_i", "min_i", "sum_i"})
_SUMS: dict[Node, Node] = {total: summed for summed, total in TOTALS.items()}


@dataclass(frozen=True)
class Range:
    """Where a name's values lie. `relations` has one for each finite end, as in x > 0."""

    name: str
    relations: tuple[Formula, ...]

    @cached_property
    def ends(self) -> tuple[Fraction | float, Fraction | float]:
        """The lower and the upper end. One that is not a rational number counts as infinite."""
        ends: list[Fraction | float] = [-math.inf, math.inf]
        for relation in self.relations:
            end = relation.sides[1]
            if not end.symbols and isinstance(value := end.exact({}), Fraction):
                ends["<" in str(relation.relation)] = value
        return ends[0], ends[1]

    @property
    def is_open(self) -> tuple[bool, bool]:
        """Whether the lower and the upper end are finite and left out."""
        heads = [relation.relation for relation in self.relations]
        return ">" in heads, "<" in heads


@dataclass(frozen=True, kw_only=True)
class Definition:
    """A rule. Its formulas are in its own names, with what `let` defines written out.

    The learner plays each expert in proportion to prior*weight, or plays the prior if that is 0 for
    all. Each state has a start and an update, and all are updated at once from their old values.
    With a `share`, the one state W is the weight. After its update it becomes share/prior, in which
    v is prior*W over the total of that.

    The letters h and r appear only if l is an input. Then h is avg(l) and r is h - l. The totals
    loss, best and regret are written as sums. Any formula of a trial may hold max_i, min_i or
    sum_i, and `prior`, the expert's own prior weight. A claim may also hold prev and max_t.
    """

    params: Mapping[str, Range]  # constants that all the experts share
    own: Mapping[str, Range]  # constants of each expert
    inputs: Mapping[str, Range]  # for each expert, revealed after the play
    hints: Mapping[str, Range]  # for each expert, known before the play
    shared: Mapping[str, Range]  # for all the experts, revealed after the play
    let: Mapping[str, Formula]
    state: Mapping[str, tuple[Formula, Formula]] = field(default_factory=dict)
    weight: Formula = field(default_factory=lambda: Formula.of(1))
    share: Formula | None = None
    uniform: bool = False  # whether the prior is 1/n, and not any positive one
    against: str = "expert"
    claim: Formula | None = None
    source: str = ""
    # What the additive schema is given.
    potential: Formula | None = None
    floor: Formula | None = None
    multiplier: Formula | None = None
    start: Formula | None = None
    slack: Formula | None = None
    debt: Formula | None = None
    invariants: tuple[Formula, ...] = ()

    @property
    def names(self) -> frozenset[str]:
        """All that the rule itself gives a meaning."""
        parts = (self.params, self.own, self.inputs, self.hints, self.shared, self.let, self.state)
        return frozenset().union(*parts) - {"l"}

    @property
    def formulas(self) -> tuple[Formula, ...]:
        """Those by which it plays."""
        states = (x for pair in self.state.values() for x in pair)
        return (*filter(None, (self.weight, self.share, *states)),)

    @cached_property
    def mentioned(self) -> set[str]:
        """The names and operators in those formulas."""
        return {name for formula in self.formulas for name in _mentioned(formula)}

    def written_out(self, formula: Formula) -> Formula:
        """A formula as it was read, in the form that the rule's own have."""
        return self.expanded(Formula(rewritten(formula.tree, _SUMS.get)))

    def expanded(self, formula: Formula) -> Formula:
        """The same, but that loss, best and regret are kept."""
        tree = rewritten(formula.tree, _as_name)
        meanings: dict[Node, Node] = {Name(name): to.tree for name, to in self.let.items()}
        if loss := meanings.get(Name("l")):
            meanings |= h_and_r(loss)
        return Formula(limited(rewritten(tree, meanings.get)))

    def require_claim(self, claim: Formula) -> None:
        """Refuse a claim, once `written_out`, that uses a name where it has no value."""
        for name in sorted(_mentioned(claim) & self.state.keys()):
            raise BoundlabError(
                f"{name} is a state, and a claim speaks of the game. Write it as a sum(...)."
            )
        if "l" not in self.inputs and _mentioned(claim) & {*"lhr"}:
            raise BoundlabError(_NO_LOSS)
        loose = {name for name in claim.sums if name.startswith(("avg", "sum_i", "prev"))}
        for name in sorted(loose | claim.used & {*self.inputs, *self.hints, *self.shared, *"hrt"}):
            raise BoundlabError(f"{name} belongs to one trial, so it must stand inside sum(...).")


_NO_LOSS = (
    "The rule has no input l, so it has no loss and no regret. Say what an expert loses, as in "
    'let = { l = "(x - y)^2" }, or write the sums out.'
)


def h_and_r(loss: Node) -> dict[Node, Node]:
    """What a rule means by these letters, where each expert loses `loss`."""
    mean = call("avg", loss)
    return {Name("h"): mean, Name("r"): call("-", mean, loss)}


def define(table: Mapping[str, Any]) -> Definition:
    """Read a rule's table. An error names the key."""
    keys = {key: _typed(key, value) for key, value in table.items()}
    inputs = keys.get("inputs", {"l": "[0, 1]"})
    keys["inputs"] = dict(sorted(inputs.items(), key=lambda item: item[0] != "l"))
    if "weight" not in keys or not keys["inputs"]:
        raise BoundlabError('A rule needs an input and a weight, such as weight = "exp(-eta*L)".')
    names = _declared(keys)
    reader = _Reader(Notation(own=names - {"l"}, constants=frozenset("v"), on_a_trial=True))
    ranges: dict[str, Any] = {key: reader.ranges(key, keys.get(key, {})) for key in _NAMING[:5]}
    rule = Definition(
        **ranges,
        let=reader.abbreviations(keys.get("let", {})),
        uniform=keys.get("prior") == "uniform",
        against=keys.get("against", "expert"),
        source=keys.get("source", ""),
    )
    rule = _with_formulas(rule, keys, reader)
    if rule.share and [Name(name) for name in rule.state] != [rule.weight.tree]:
        raise BoundlabError("In share: a rule that shares has one state, which is its weight.")
    if "prior" in rule.mentioned and not rule.uniform and _counts_prior_twice(rule):
        raise BoundlabError(
            "The weight is in proportion to prior, and the learner plays prior*weight, so this has "
            "two readings. To play your weight as it stands, divide it by prior: "
            f'weight = "({rule.weight})/prior". To count the prior twice, write prior^1.'
        )
    return replace(rule, claim=_claim(rule, keys["claim"])) if "claim" in keys else rule


def _with_formulas(rule: Definition, keys: Mapping[str, Any], reader: "_Reader") -> Definition:
    """Each formula may read only the names that are known when it is used."""
    common = {*rule.params, "n", "T"}
    fixed = {*common, *rule.own, "prior"}
    after = {*fixed, *keys.get("state", ()), "t"}
    before = {*after, *rule.hints, *_ACROSS}
    revealed = {*before, *rule.inputs, *rule.shared, "avg", *("hr" if "l" in rule.inputs else "")}
    state = {
        name: (
            reader.formula(rule, f"the start of {name}", start, fixed),
            reader.update(rule, name, update, revealed, keys["state"].keys()),
        )
        for name, (start, update) in keys.get("state", {}).items()
    }
    _require_clear_updates(rule, state)
    state = {name: (start, _from_old_values(x, state.keys())) for name, (start, x) in state.items()}
    scopes = {
        "weight": before,
        "share": {*common, "t", "v"},
        "potential": after,
        "floor": after,
        "debt": after,
        "start": fixed,
        "multiplier": before,
        "slack": revealed,
    }
    formulas: dict[str, Any] = {
        key: reader.formula(rule, key, keys[key], scope)
        for key, scope in scopes.items()
        if key in keys
    }
    given = keys.get("invariant", [])
    invariants = [
        relation
        for text in ([given] if isinstance(given, str) else given)
        for relation in reader.relations(rule, text, after, revealed)
    ]
    return replace(rule, state=state, invariants=tuple(invariants), **formulas)


def _from_old_values(update: Formula, states: Set[str]) -> Formula:
    """In an update, prev(L) is a plainer way to write the state L."""
    old: dict[Node, Node] = {call("prev", Name(name)): Name(name) for name in states}
    return Formula(rewritten(update.tree, old.get))


def _require_clear_updates(rule: Definition, state: Mapping[str, tuple[Formula, Formula]]) -> None:
    """An update that learns of the trial only through another state may mean its new value."""
    moving = {name for name, (_, update) in state.items() if update.tree != Name(name)}
    revealed = {*rule.inputs, *rule.shared, "h", "r"}
    for name, (_, update) in state.items():
        read = _mentioned(Formula(rewritten(update.tree, _without_prev)))
        if (others := read & moving - {name}) and not read & revealed:
            old: dict[Node, Node] = {Name(x): call("prev", Name(x)) for x in moving - {name}}
            old |= {x: x for x in (call("prev", Name(each)) for each in state)}
            new = old | {Name(x): rewritten(state[x][1].tree, old.get) for x in others}
            after, before = (Formula(rewritten(update.tree, x.get)) for x in (new, old))
            raise BoundlabError(
                f"In the update of {name}: {min(others)} has two readings. For its value after "
                f'this trial, write "{after}". For its value before, write "{before}".'
            )


def _without_prev(node: Node) -> Node | None:
    return ONE if isinstance(node, Call) and node.head == "prev" else None


def _counts_prior_twice(rule: Definition) -> bool:
    """Whether the weight is in proportion to the prior on one of the first trials.

    Experts that differ only in their prior are tried on random values, so that it is found however
    it is written, as in exp(ln(prior) - eta*L). A prior^1 is meant, and is passed over.
    """
    rng, priors = np.random.default_rng(0), np.array([0.1, 0.3, 0.6])
    values: dict[str, Any] = {"prior": priors, "n": len(priors), "T": 10}
    meant: dict[Node, Node] = {call("^", Name("prior"), ONE): ONE}

    def value(formula: Formula) -> Any:
        formula = Formula(rewritten(formula.tree, meant.get))
        for name in sorted(formula.used - values.keys()):
            values[name] = rng.random((50, 1))
        return formula.floats(values)

    values |= {name: value(start) for name, (start, _) in rule.state.items()}
    for t in (1, 2, 3):
        values["t"] = t
        with np.errstate(all="ignore"):
            shares = np.atleast_2d(value(rule.weight) / priors)
            if (np.ptp(shares, axis=1) < 1e-9 * shares.min(axis=1)).any():
                return True
        values |= {name: value(update) for name, (_, update) in rule.state.items()}
    return False


def _typed(key: str, value: Any) -> Any:
    if key not in _KEYS:
        raise unknown("key", key, _KEYS)
    try:
        return msgspec.convert(value, _KEYS[key])
    except msgspec.ValidationError as error:
        raise BoundlabError(f"{key} cannot be {value!r}. {error}.") from None


def _declared(keys: Mapping[str, Any]) -> frozenset[str]:
    homes: dict[str, str] = {}
    declared = [(key, name) for key in _NAMING for name in keys.get(key, ())]
    for key, name in declared:
        loss = name == "l" and key not in ("inputs", "let")
        shifts = name == "k" and keys.get("against") == "path"
        if name in _RESERVED or loss or shifts or not is_identifier(name):
            raise BoundlabError(f"In {key}: {name!r} is taken, or is not a name. Choose another.")
        if homes.setdefault(name, key) != key:
            raise BoundlabError(f"{name} is defined twice, in {homes[name]} and in {key}.")
    return frozenset(homes)


def _claim(rule: Definition, text: str) -> Formula:
    with _in("claim"):
        claim = read(text, Notation(own=rule.names, claim=True, signed=True)).one
        if claim.relation not in INEQUALITIES:
            raise BoundlabError("A claim is an inequality, such as regret <= sqrt(n*T).")
        rule.require_claim(claim := rule.written_out(claim))
    return claim


@contextmanager
def _in(place: str) -> Iterator[None]:
    try:
        yield
    except BoundlabError as error:
        raise BoundlabError(f"In {place}: {error}") from None


def _mentioned(formula: Formula) -> set[str]:
    """Every name and operator, under a sum too."""
    parts = [*walk(formula.tree)]
    operators = {x.head for x in parts if isinstance(x, Call) and x.head in OPERATORS}
    return {x.name for x in parts if isinstance(x, Name)} - {*NAMED_NUMBERS} | operators


def _require_known(formula: Formula, scope: Set[str]) -> None:
    for name in sorted(_mentioned(formula) - scope):
        if name in (*OVER_TRIALS, "prev"):
            raise BoundlabError("What earlier trials gave must be kept in a state.")
        if name in ("l", "h", "r") and "avg" in scope:
            raise BoundlabError(_NO_LOSS)
        known = ", ".join(sorted(scope - {*OPERATORS}, key=str.lower))
        early = "t" in scope and "avg" not in scope and name in ("l", "h", "r", "avg")
        why = "is known only after the play" if early else "has no value here"
        raise BoundlabError(f"{name} {why}. This formula may use {known}.")


@dataclass(frozen=True)
class _Reader:
    """Reads the formulas of one trial."""

    notation: Notation

    def _plain(self, text: Text) -> Formula:
        formula = read(text, self.notation).one
        if formula.relation:
            raise BoundlabError(f"{formula} is a relation, and a value is needed.")
        require_no_base([formula])
        return Formula(rewritten(formula.tree, _as_name))

    def ranges(self, key: str, table: Mapping[str, str]) -> dict[str, Range]:
        found = {}
        for name, text in table.items():
            with _in(f"the range of {name}"):
                relations = read_assumption(f"{name} in {text}", self.notation).relations
                plain = (Formula(rewritten(x.tree, _as_name)) for x in relations)
                found[name] = each = Range(name, tuple(plain))
                for relation in each.relations:
                    scope = {*table, "n", "T"} - {name} if key == "params" else set()
                    _require_known(relation.sides[1], scope)
                if key != "params" and sum(-1e300 < x < 1e300 for x in each.ends) < len(relations):
                    raise BoundlabError(
                        "Its ends must be rational numbers below 1e300, or infinite."
                    )
                if not each.ends[0] < each.ends[1]:
                    raise BoundlabError(f"The lower end of {text} must be below the upper.")
        return found

    def abbreviations(self, table: Mapping[str, Text]) -> dict[str, Formula]:
        formulas = {}
        for name, text in table.items():
            with _in(f"let {name}"):
                formulas[name] = self._plain(text)
                if "l" in table:
                    formulas[name] = Formula(rewritten(formulas[name].tree, h_and_r(Name("l")).get))
        with _in("let"):
            return substituted(formulas)

    def formula(self, rule: Definition, place: str, text: Text, scope: Set[str]) -> Formula:
        with _in(place):
            _require_known(formula := rule.written_out(self._plain(text)), scope)
        return formula

    def update(
        self, rule: Definition, name: str, text: Text, scope: Set[str], states: Set[str]
    ) -> Formula:
        with _in(f"the update of {name}"):
            formula = rule.written_out(self._plain(text))
            _require_known(_from_old_values(formula, states), scope)
        return formula

    def relations(
        self, rule: Definition, text: str, scope: Set[str], in_sums: Set[str]
    ) -> list[Formula]:
        """An invariant may also speak of the sums so far, such as the regret."""
        with _in("invariant"):
            typed = read(text, replace(self.notation, on_a_trial=False, constants=frozenset("t")))
            relations = [rule.written_out(relation) for relation in typed.relations]
            for relation in relations:
                _require_known(relation.flat, {*scope, *relation.sums})
                for summed in relation.sums.values():
                    _require_known(summed, {*in_sums, "sum"})
        return relations


def _as_name(node: Node) -> Node | None:
    match node:
        case Own(name) | Call("max_t", (Own(name, Variable(role="own")),)):
            return Name(name)
    return None
