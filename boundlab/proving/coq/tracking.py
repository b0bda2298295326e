"""Statements about the trackers, in the terms of proofs/Tracking/Model.v.

The claims of a `CostTheorem` differ between settings only around its cost. So that part is stated
once, in the tables `admissible` and `master_bound`, and each theorem is then one statement.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from boundlab.bounds.theorem import CostTheorem
from boundlab.core.claim import Claim
from boundlab.core.losses import CLASSICAL_LOSSES
from boundlab.core.setting import UNIT, UPDATES, Setting
from boundlab.formulas import Formula
from boundlab.formulas.symbols import SYMBOLS
from boundlab.formulas.tree import Call, Name, Node, names_in, rewritten
from boundlab.proving.coq import domains
from boundlab.proving.coq.domains import (
    AS_REALS,
    COUNTS,
    ENDS,
    Statement,
    among,
    constructor,
    only,
    require,
    witness,
)
from boundlab.proving.coq.syntax import argument, filled, given, listed, proposition, term

LEARNERS = {
    "static-expert": "StaticExpert",
    "fixed-share": "FixedShare u alpha",
    "fixed-share-others": "FixedShareOthers alpha",
    "anytime-fixed-share": "AnytimeFixedShare",
    "subset-fixed-share": "SubsetFixedShare m alpha",
    "variable-share": "VariableShare alpha",
    "mixing-past": "MixingPast u shares",
    "uniform-past": "UniformPast u alpha",
    "decaying-past": "DecayingPast u alpha gamma",
    "share-theta": "ShareTheta alpha theta",
    "pods-theta": "PodsTheta alpha theta",
}
_RULES = ("vovk", "average", "draw")
SCHEME = ("scheme shares", "scheme_finite shares T e")
SCHEME_COST = "scheme_cost shares T e"
_NAMES = AS_REALS | {"scheme_cost": SCHEME_COST}
_COST = Name("cost")

Cell = Callable[[CostTheorem, Setting], str]


def tables(theorems: Sequence[CostTheorem]) -> list[str]:
    """The definitions that all these theorems share."""
    counts = [f"{term(condition, AS_REALS)} /\\" for condition in domains.feasible()]
    return [
        "(** The sizes of a game, and the counts that some path has. *)\n"
        "Definition feasible (n T k m : nat) : Prop :=\n" + filled(counts)[:-3] + ".",
        "(** What each prediction rule and loss ask of the rate and the outcomes. *)\n"
        "Definition admissible (r : rule) (L : loss_function) (T : nat) (eta : R) y : Prop :=\n"
        + _match(theorems, _admissible),
        "(** How each turns the comparator's cost into a bound. *)\n"
        "Definition master_bound (r : rule) (L : loss_function) (T : nat) "
        "(eta loss best cost : R) :=\n"
        "  let regret := loss - best in\n" + _match(theorems, _bound),
    ]


@dataclass(frozen=True)
class Comparison:
    """How a learner is compared: with what, and over which trials.

    `others` holds the variables that name the comparator, with their values at the witness. `loss`
    and `best` are the two totals, and `length` is the number of trials that a draw is charged for.
    """

    counts: tuple[str, ...]
    others: Mapping[str, str]
    hypotheses: tuple[str, ...]
    loss: str
    best: str
    length: str = "T"


def comparison(learner: str, setting: Setting, claim: Claim) -> Comparison:
    """The comparison that `claim` makes."""
    comparator, model = claim.comparator, LEARNERS[learner]
    expert = "(fun t => expert_losses L x y t i)"
    if setting.sleeping:
        modelled = (learner, comparator.name) == ("static-expert", "expert")
        require(modelled and setting.function.bounded, "these sleeping experts")
        total = "total_while (fun t => awake t i) T"
        return Comparison(
            ("n", "T"),
            {"awake": "napping", "i": "O"},
            ("someone_awake n T awake", "(i < n)%nat", *_terms(domains.ranges(("n", "T")))),
            f"{total} (sleeping_losses r L n eta awake x y)",
            f"{total} {expert}",
        )
    if comparator.name == "interval":
        counts = ("n", "T", *ENDS)
        limits = (*domains.ranges(counts), *(Formula.of(x).tree for x in comparator.feasible))
        return Comparison(
            counts,
            {"i": "O"},
            ("(i < n)%nat", *_terms(limits)),
            f"total_between t1 t2 (learner_losses ({model}) r L n eta x y)",
            f"total_between t1 t2 {expert}",
            argument(Formula.of(comparator.length).tree, {}),
        )
    shifts = bool(claim.counts)
    require(comparator.name in (("path", "pool") if shifts else ("expert",)), comparator.name)
    shape = "n T k m" if shifts else "n T 0 1"
    return Comparison(
        COUNTS if shifts else ("n", "T"),
        {"e": "shifting" if shifts else "steady"},
        (f"path {shape} e", f"feasible {shape}"),
        f"learner_loss ({model}) r L n T eta x y",
        "path_loss L T x y e",
    )


def statement(theorem: CostTheorem) -> Statement:
    """One statement for every setting of `theorem`."""
    _require_a_model(theorem)
    setting = theorem.settings[0]
    claim, takes = theorem.claim(setting), arguments(theorem.learner)
    versus, *_ = (comparison(theorem.learner, x, theorem.claim(x)) for x in theorem.settings)
    parameters = domains.parameters({"eta", *claim.symbols, *takes})
    _require_symbols(theorem, {*versus.counts, *parameters, "best"})
    choices = {"r": constructor(setting.prediction), "L": constructor(setting.loss)}
    finite = domains.finite(theorem.cost.tree, partial(term, names=_NAMES))
    if "u" in takes:
        choices["u"] = constructor(setting.update)
    if "shares" in takes:
        require("e" in versus.others, "a mixing scheme without a path")
        choices["shares"] = "even_shares"
        finite += SCHEME
    hypotheses = (*domains.ranges(parameters), *_assumptions(theorem), *domains.tuning(claim))
    numbers = f"({' '.join(versus.counts)} : nat) ({' '.join(parameters)} : R)"
    definition = proposition(
        theorem.name,
        ["forall", *choices, f"{numbers} x y {' '.join(versus.others)} best,"],
        given(["admissible r L T eta y", "game L n T x y", *_restrictions(theorem, "u" in takes)]),
        given([*versus.hypotheses, f"{versus.best} = Finite best"]),
        given(_terms(hypotheses)),
        given(finite),
        [f"exists loss, {versus.loss} = Finite loss /\\"],
        [f"master_bound r L {versus.length} eta loss best", argument(theorem.cost.tree, _NAMES)],
    )
    values = witness(claim, [*versus.counts, *parameters])
    return Statement(
        definition, (*choices.values(), *values, "advice", "zeros", *versus.others.values(), "0")
    )


def arguments(learner: str) -> list[str]:
    """What a learner's model takes: parameters, `u` for an update, and `shares` for a scheme."""
    return LEARNERS[learner].split()[1:]


def _require_a_model(theorem: CostTheorem) -> None:
    """Refuse a learner or a game that the model would describe wrongly, or not at all."""
    require(theorem.learner in LEARNERS, f"the learner {theorem.learner}")
    classical = {*theorem.losses} <= {*CLASSICAL_LOSSES} and theorem.range == UNIT
    require(classical and {*theorem.predictions} <= {*_RULES}, f"the games of {theorem.name}")
    require(bool(theorem.settings), "a theorem with no setting")
    tables([theorem])  # refuses settings that no one table describes


def _require_symbols(theorem: CostTheorem, bound: set[str]) -> None:
    """Refuse a symbol that the statement neither binds nor defines."""
    takes = arguments(theorem.learner)
    known = bound | {"scheme_cost"} if "shares" in takes else bound
    written = map(Formula.of, (theorem.statement, *theorem.assume, *theorem.params.values()))
    used = {*theorem.params, *SYMBOLS.keys() & takes}.union(*(x.symbols for x in written))
    require(used <= known, f"the symbols {sorted(used - known)}")


def _terms(nodes: Iterable[Node]) -> list[str]:
    return [term(node, _NAMES) for node in nodes]


def _restrictions(theorem: CostTheorem, has_updates: bool) -> Iterable[str]:
    """The hypotheses that leave out some loss, rule or update."""
    if theorem.sleeping:  # only some losses go with each rule
        pairs = dict.fromkeys(f"({_case(setting)})" for setting in theorem.settings)
        yield f"In (r, L) {listed(pairs)}"
    elif set(theorem.losses) != set(CLASSICAL_LOSSES):
        yield among("L", theorem.losses)
    if set(theorem.predictions) != set(_RULES):
        yield among("r", theorem.predictions)
    if not has_updates:
        only(("mix", *theorem.updates), f"the updates of {theorem.name}")
    elif set(theorem.updates) != set(UPDATES):
        yield among("u", theorem.updates)


def _assumptions(theorem: CostTheorem) -> list[Node]:
    return [Formula.of(text).tree for text in theorem.assume]


def _case(setting: Setting) -> str:
    return f"{constructor(setting.prediction)}, {constructor(setting.loss)}"


def _match(theorems: Sequence[CostTheorem], cell: Cell) -> str:
    """A table over rules and losses. Every theorem must give the same text for a cell."""
    texts = defaultdict(list)
    for theorem in theorems:
        for setting in theorem.settings:
            texts[_case(setting)].append(cell(theorem, setting))
    cases = defaultdict(list)
    for case in sorted(texts):
        cases[only(texts[case], case)].append(f"| {case}")
    rows = (filled([*patterns, f"=> {text}"]) for text, patterns in cases.items())
    return "\n".join(("  match r, L with", *rows, "  | _, _ => False", "  end."))


def _admissible(theorem: CostTheorem, setting: Setting) -> str:
    """What `setting` assumes beyond the theorem's own assumptions."""
    trees = (assumption.tree for assumption in theorem.claim(setting).assumptions)
    conditions = [term(tree, AS_REALS) for tree in trees if tree not in _assumptions(theorem)]
    if replace(setting, binary_outcomes=False) not in theorem.settings:
        conditions.append("binary_outcomes T y")
    return " /\\ ".join(conditions) or "True"


def _bound(theorem: CostTheorem, setting: Setting) -> str:
    """The bound, in which T stands for the number of trials that the totals run over."""
    claim, trials = theorem.claim(setting), Name("T")
    bound = around_cost(claim.formula.tree, theorem.cost.tree)
    length = Formula.of(claim.comparator.length).tree
    require(length == trials or "T" not in names_in(bound), "a bound in two numbers of trials")
    return term(rewritten(bound, lambda part: trials if part == length else None), AS_REALS)


def around_cost(node: Node, cost: Node) -> Node:
    """`node` with the name `cost` in place of that formula, even where it is the end of a sum."""
    if node == cost:
        return _COST
    if (start := _before(node, cost)) is not None:
        return Call("+", (start, _COST))
    if isinstance(node, Call):
        return Call(node.head, tuple(around_cost(operand, cost) for operand in node.args))
    return node


def _before(node: Node, tail: Node) -> Node | None:
    """The term a such that `node` is a + `tail`, even if `tail` is a sum without brackets."""
    match node, tail:
        case Call("+", (start, last)), _ if last == tail:
            return start
        case Call("+" | "-" as sign, (start, last)), Call(head, (rest, end)):
            return _before(start, rest) if (sign, last) == (head, end) else None
    return None
