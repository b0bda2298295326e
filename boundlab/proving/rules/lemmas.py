"""Coq lemmas that apply each scalar inequality to the rule's own quantities."""

from collections.abc import Iterable, Sequence

from boundlab.proving.coq.algebra import NotExportedError
from boundlab.proving.coq.certificate import export
from boundlab.proving.coq.script import applied, using
from boundlab.proving.coq.syntax import given, stated
from boundlab.proving.rules.model import PLAY, Model
from boundlab.proving.rules.multiplicative import POSTERIOR
from boundlab.proving.rules.obligations import Knowledge, Posed, Reason, Settled
from boundlab.proving.scalar.expressions import Expr

ON_A_TRIAL = "(t i : nat) (Ht : (t < T)%nat) (Hi : (i < n)%nat)"
OF_AN_EXPERT = "(i : nat) (Hi : (i < n)%nat)"
_INDEX = {"trial": "t", "start": "O", "end": "T"}
_SIZES = (
    *("(real_positive n Experts)", "(real_positive T Trials)"),
    *("(real_nonneg t)", "(real_lt t T Ht)", "(prior_range Prior Hi)"),
)


class Lemmas:
    """Collects the scalar theorems, and the lemmas about the rule, each after those that it needs.

    A lemma about a trial takes `t i Ht Hi`, and one about the start or the end takes `i Hi`.
    Then come `invariant t i`, if there are invariants, and what the schema gives it.
    """

    def __init__(self, model: Model, knowledge: Knowledge) -> None:
        self.model, self.knowledge = model, knowledge
        self.scalar: list[str] = []
        self.texts: list[str] = []
        self._facts: dict[Expr, str] = {}

    def obligation(self, name: str, settled: Settled) -> str:
        """Add the lemma `holds_name`."""
        model, posed = self.model, settled.posed
        obligation, statement = posed.obligation, posed.statement
        self._export(name, settled)
        t, each = _INDEX[obligation.when], obligation.when == "trial"
        facts = [
            applied(self._fact(x), "t i Ht Hi" if each else "O i Trials Hi") for x in posed.facts
        ]
        values = [model.argument(posed.values[x], t) for x in statement.names]
        whole = ["(real_whole _)" for x in statement.names if x in statement.whole]
        holes = ["_"] * (len(statement.hypotheses) - len(facts))
        premises = [f"invariant {t} i"] * bool(obligation.invariants)
        premises += [model.term(x, t) for x in obligation.given]
        parts = " & ".join("?" * len(obligation.invariants))
        binders = ["(v : R)"] * (POSTERIOR in obligation.relation.variables)
        binders += [ON_A_TRIAL if each else OF_AN_EXPERT]
        head = [f"Lemma holds_{name}", *binders, ":", *given(premises)]
        self.texts.append(
            stated(
                [*head, model.term(obligation.relation, t)],
                *[f"intros ({parts})."] * (len(obligation.invariants) > 1),
                "intros.",
                f"refine {applied(f'scalar_{name}', *values, *whole, *holes, *facts)}; assumption.",
            )
        )
        return f"holds_{name}"

    def _export(self, name: str, settled: Settled) -> None:
        try:
            self._require_same_powers(settled.posed)
            self.scalar.append(export(settled.proved, f"scalar_{name}"))
        except NotExportedError as error:
            relation = self.model.game.shown(settled.posed.obligation.relation)
            raise NotExportedError(f"The step {relation} cannot be exported. {error}") from None

    def _require_same_powers(self, posed: Posed) -> None:
        """Refuse an exponent that is tuned to a whole number, for which Coq has another power."""
        game, obligation = self.model.game, posed.obligation
        kept = {*posed.values.values()}
        numbers = {x: value for x, value in game.tuning.items() if x not in kept}
        for relation in (obligation.relation, *obligation.given, *obligation.invariants):
            for x in relation.at(numbers).functions:
                if x.head == "power" and x.args[1].head.isdigit():
                    raise NotExportedError("Write its whole exponent in digits, in the rule.")

    def _fact(self, fact: Expr) -> str:
        if fact not in self._facts:
            reason = self.knowledge.facts[fact]
            name = self._facts[fact] = f"fact_{len(self._facts) + 1}"
            if isinstance(reason, Settled):
                tactics = f"exact ({self.obligation(name, reason)} t i Ht Hi)."
            else:
                tactics = self._tactics(fact, reason, [*map(self._fact, reason.premises)])
            statement = self.model.term(fact, "T" if self.model.game.sums(fact) else "t")
            self.texts.append(stated([f"Lemma {name}", ON_A_TRIAL, ":", statement], tactics))
        return self._facts[fact]

    def _tactics(self, fact: Expr, reason: Reason, premises: Sequence[str]) -> str:
        match reason.by:
            case "assumption":
                name, indices = self.knowledge.assumed.index(fact) + 1, self.model.indices(fact)
                return f"exact {applied(f'Range_{name}', *indices, *['Hi'] * ('i' in indices))}."
            case "arithmetic":
                known = [f"({x} t i Ht Hi)" for x in premises] or self._sizes()
                return using(known, "first [assumption | lra].")
            case "sum":
                i, expert = self.model.comparator
                rule = "total_at_least" if self.model.game.sums(fact.args[1]) else "total_at_most"
                return f"apply {rule}. exact (fun t Ht => {premises[0]} t {i} Ht {expert})."
            case "max_i" | "min_i" if not premises:
                operand = self.model.function("i", fact.args[reason.by == "min_i"])
                return f"exact ({reason.by}_bounds n {operand} i Hi)."
            case "max_i" | "min_i":
                sides = ("x" if x.variables else self.model.argument(x) for x in fact.args)
                shape = f" {fact.head} ".join(sides)
                inner = f"(fun i Hi => {premises[0]} t i Ht Hi)"
                return f"exact ({reason.by}_attained (fun x => {shape}) n _ Experts {inner})."
        weights = "Mixture" if reason.by == "mixed" else PLAY
        rules = ("avg_below", "avg_above") if fact.head == "<" else ("avg_at_most", "avg_at_least")
        rule = rules[fact.args[1] in self.model.game.meanings]
        return f"exact ({rule} {weights} _ _ (fun i Hi => {premises[0]} t i Ht Hi))."

    def _sizes(self) -> Iterable[str]:
        game = self.model.game
        yield from _SIZES
        if game.against == "path":
            yield from ("(real_nonneg (shifts path (T - 1)))", "(shifts_below path T Trials)")
        if game.against == "mixture":
            yield "(divergence_nonneg Prior Mixture)"
            yield from ["(uniform_divergence Experts Mixture)"] * game.uniform
