"""A proof about a rule as a Coq project, whose last theorem is the claim."""

from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path

from boundlab.proving.coq.certificate import write_project
from boundlab.proving.coq.script import applied, chained
from boundlab.proving.coq.syntax import sentence, stated
from boundlab.proving.rules.additive import Additive
from boundlab.proving.rules.ledger import Ledger
from boundlab.proving.rules.lemmas import OF_AN_EXPERT, ON_A_TRIAL, Lemmas
from boundlab.proving.rules.model import PLAY, Model
from boundlab.proving.rules.multiplicative import Multiplicative
from boundlab.proving.rules.proof import RuleProof
from boundlab.proving.scalar.expressions import Expr

# The files of proofs/Rules.
SCHEMAS = ("Play", "Additive", "Multiplicative")
_TITLE = """(** * A claim about a rule

    Read the game, the play and the last theorem. Coq checks what lies between. Experts and trials
    are numbered from 0, [real] turns a count into a real number, and each of the rule's own names
    ends in [_]. Play.v defines [play], [avg] and the other operators. *)"""


def write_certificate(proof: RuleProof, folder: Path) -> None:
    """Write a project that needs only Coq's standard library. Rule.v ends in the theorem `claim`.

    Raises:
        NotExportedError: If a step has no Coq proof. The message names it, and nothing is written.
    """
    argument, model = proof.argument, Model(proof.argument.game)
    lemmas = Lemmas(model, proof.knowledge)
    for name, settled in proof.settled.items():
        lemmas.obligation(name, settled)
    if isinstance(argument, Additive):
        opening, closing = (
            [_invariant(argument, model)],
            [_always(argument), _additive(argument, model)],
        )
    else:
        assert isinstance(argument, Multiplicative)
        opening, closing = [], [*_multiplicative(argument, model)]
    blocks = [
        f"From Boundlab Require Import {proof.schema.title()} Obligations.",
        *(_TITLE, "Section Rule."),
        *("(** ** The game *)", "\n".join(model.setting(proof.knowledge.assumed))),
        *("(** ** The play *)", *model.play()),
        *("(** ** The proof *)", *opening, *lemmas.texts, *closing),
        "End Rule.\n\nCheck claim.\nPrint Assumptions claim.",
    ]
    modules = {"Obligations": "\n\n".join(lemmas.scalar), "Rule": "\n\n".join(blocks)}
    write_project(folder, modules, SCHEMAS)


def _claim(model: Model, *tactics: str) -> str:
    expert = [OF_AN_EXPERT] if model.game.against == "expert" else []
    head = ["Theorem claim", *expert, ":", model.term(model.game.claim, "T")]
    return f"(** ** The claim *)\n\n{stated(head, *tactics)}"


def _conjunction(proofs: Iterable[str]) -> str:
    """The proof of a conjunction."""
    return chained("conj", [*proofs] or ["I"])


def _centred(model: Model, weights: str, slopes: Iterable[tuple[Expr, Expr]]) -> str:
    """That the sum of slope*(mean of x - x) has mean 0."""
    proofs = [
        f"(centred_scale {model.argument(c)} (centred_gap {weights} {model.function('i', x)}))"
        for x, c in slopes
    ]
    return reduce(lambda a, b: applied("centred_plus", a, b), proofs)


def _multiplicative(argument: Multiplicative, model: Model) -> Iterator[str]:
    """The lemma that bounds each expert's factor, and then the claim."""
    game, mix, ledger = argument.game, argument.mix, argument.ledger
    quantities = (*argument.product, argument.centred)

    def held(*names: str) -> list[str]:
        return [f"(holds_{name} t i Ht Hi)" for name in names]

    centred, (mixes,) = _centred(model, PLAY, mix.slopes), held("mix")
    if mix.line is not None:
        centred = f"(centred_scale (exp {model.argument(mix.line.anchor)}) {centred})"
        mixes = applied("linear_mix", *held("positive", "relative", "cost", "mix"))
    terms = map(model.argument, (*quantities, mix.growth))
    yield stated(
        ["Lemma mixing", ON_A_TRIAL, ":", "mixes (weight t i)", *terms],
        f"exact {_conjunction([*held('weight', 'sign', 'factor', 'growth'), mixes])}.",
    )
    common = [
        "n T prior",
        *(model.function("t", x, model.comparator[0]) for x in (mix.growth, ledger.charge(game))),
        "weight",
        *(model.function("t i", x) for x in quantities),
        f"_ Prior {_total(ledger, model)} (fun t => {centred}) mixing",
    ]
    theorem, *rest = _against(argument, model)
    anyone = "i Hi" if game.against == "expert" else "O Experts"
    yield _claim(
        model, f"apply (holds_end {anyone}).", f"exact {applied(theorem, *common, *rest)}."
    )


def _total(ledger: Ledger, model: Model) -> str:
    """That the charges of the trials add up to the ledger's total."""
    totals = [
        f"(total_scale {model.argument(c)} (eq_refl {model.argument(x, 'T')}))"
        for x, c in ledger.terms
    ]
    totals.append(f"(total_const T {model.argument(ledger.flat)})")
    total = reduce(lambda a, b: applied("total_plus", a, b), totals)
    return applied("total_scale", model.argument(ledger.rate), total)


def _against(argument: Multiplicative, model: Model) -> list[str]:
    """The schema's theorem for this comparator, and the arguments that only it takes."""
    against, (i, expert) = argument.game.against, model.comparator
    charged = f"(fun t Ht => holds_ledger t {i} Ht {expert})"
    if against == "path":
        return ["against_path", *_sharing(argument, model), "path Path", charged]
    if argument.share is not None:
        return ["against_still_path", *_sharing(argument, model), "i Hi", charged]
    if against == "mixture":
        deviation = model.function("t i", argument.deviation)
        tangent = f"(fun t => {_centred(model, 'Mixture', argument.tangent)})"
        rest = [deviation, "Mixture", tangent, "holds_ledger"]
        return ["against_mixture", "holds_start holds_update q", *rest]
    return ["against_expert", "holds_start holds_update i Hi", charged]


def _sharing(argument: Multiplicative, model: Model) -> list[str]:
    """The arguments that the theorems about a share step take."""
    assert argument.share is not None
    game, core, (_, a, b) = argument.game, argument.product.core, argument.share
    signs = _conjunction(
        f"(holds_{name} O Experts)" for name in ("start", "kept", "spread", "total")
    )
    return [
        *(model.function("t i", game.after(core)), "share"),
        *map(model.argument, (game.initial(core), a, b)),
        "Trials (fun i => eq_refl) (fun t i => eq_refl) holds_update",
        f"(fun v => holds_share v O Experts) {signs}",
    ]


def _invariant(argument: Additive, model: Model) -> str:
    parts = [model.term(argument.game.before(x)) for x in argument.invariants] or ["True"]
    return sentence("Definition invariant (t i : nat) :=", " /\\ ".join(parts))


def _always(argument: Additive) -> str:
    """The lemma that the invariants hold after every trial."""
    count = range(1, len(argument.invariants) + 1)
    return stated(
        ["Lemma always", OF_AN_EXPERT, "t : (t <= T)%nat -> invariant t i"],
        "induction t as [| t IH]; intros Ht; [| specialize (IH (Nat.lt_le_incl _ _ Ht))].",
        f"exact {_conjunction(f'(holds_init_{k} i Hi)' for k in count)}.",
        f"exact {_conjunction(f'(holds_keep_{k} t i Ht Hi IH)' for k in count)}.",
    )


def _additive(argument: Additive, model: Model) -> str:
    """The claim, from the schema's theorem."""
    game, asked = argument.game, argument.obligations

    def held(name: str, *given: str) -> str:
        at_end = asked[name].when == "end"
        always = f"(always i Hi {'T (le_n T)' if at_end else 't (Nat.lt_le_incl _ _ Ht)'})"
        known = [always] if argument.invariants else []
        return applied(f"holds_{name}", "i Hi" if at_end else "t i Ht Hi", *known, *given)

    later = ["(real_positive t Later)"] if argument.starts_apart else []
    step = held("step", *later)
    step = applied("step_with_debt", step, held("debt", *later)) if "debt" in asked else step
    at_first = f"((fun t (Ht : (t < T)%nat) => {step}) O Trials)"
    first = f"(fun i Hi => first_step {at_first} (holds_start i Hi))"
    rewrites = []
    for k, (total, state) in enumerate(argument.states.items(), 1):
        if total in game.claim.variables:
            both = (model.function("t", x) for x in (state, game.operand(total)))
            grows = f"(fun t Ht => {held(f'sum_{k}')})"
            rewrites.append(f"rewrite {applied('total_state T', *both, 'eq_refl', grows)}.")
    theorem = applied(
        "additive n T prior weight",
        model.function("t i", argument.multiplier * game.gap(argument.loss)),
        model.function("t i", game.before(argument.psi)),
        *map(model.argument, (argument.start, game.final(argument.floor))),
        "Prior Trials",
        f"(fun t => {_centred(model, PLAY, [(argument.loss, argument.multiplier)])})",
        f"(fun t i Ht Hi => {held('weight')})",
        "holds_first" if argument.starts_apart else first,
        f"(fun t i Later Ht Hi => {step})",
        f"(fun i Hi => {held('floor')}) i Hi",
    )
    return _claim(model, *rewrites, f"exact {held('end', theorem)}.")
