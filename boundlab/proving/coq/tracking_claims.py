"""A claim about a tracker, in the terms of proofs/Tracking/Model.v.

As in the catalogue, it says that if the comparator's loss is finite then so is the learner's, and
the inequality holds. The theorem that gives the finite loss is the one that gives the bound.
"""

from boundlab.bounds.theorem import CostTheorem, Theorem
from boundlab.core.claim import Claim
from boundlab.core.losses import CLASSICAL_LOSSES
from boundlab.core.setting import Setting
from boundlab.formulas import Formula
from boundlab.formulas.parameters import domain_of
from boundlab.formulas.symbols import SYMBOLS
from boundlab.proving.coq import domains, tracking
from boundlab.proving.coq.claims import ClaimScript
from boundlab.proving.coq.domains import constructor, require
from boundlab.proving.facts import domain, parsed

_TOTALS = "Tracking.Totals"


class TrackingClaim(ClaimScript):
    """The statement stops short of its conclusion until a theorem is applied."""

    imports, totals = "Generated.TrackingStatements", _TOTALS

    def __init__(self, claim: Claim, learner: str, setting: Setting) -> None:
        super().__init__(claim, learner, setting)
        require(learner in tracking.LEARNERS, f"the learner {learner}")
        require(setting.loss in CLASSICAL_LOSSES and setting.is_unit, f"this {setting.loss} loss")
        require(not claim.sums and not claim.is_personal, "a sum over a tracker's trials")
        require(not self.schedule, "a tracker's schedule")
        self.versus = tracking.comparison(learner, setting, claim)
        self.takes = tracking.arguments(learner)
        known = {*self.versus.counts, "loss", "best", "regret", *domains.parameters(claim.symbols)}
        known |= {"scheme_cost"} if "shares" in self.takes else set()
        used = (claim.symbols | {*self.takes}) & SYMBOLS.keys()
        require(used <= known, f"the symbols {', '.join(sorted(used - known))} for {learner}")
        self.loss_assumptions = [x for x in self.assumptions if x.symbols & {"loss", "regret"}]
        self._state()
        self._know_the_totals()

    def _state(self) -> None:
        versus, setting = self.versus, self.setting
        self.forall(f"({' '.join(versus.counts)} : nat)")
        ranges = self.parameters({"eta", *self.claim.symbols, *self.takes})
        choices = {"r": setting.prediction, "L": setting.loss}
        choices |= {"u": setting.update} if "u" in self.takes else {}
        self.let({name: constructor(choice) for name, choice in choices.items()})
        self.forall("x y", *versus.others, "best")
        binary = ["binary_outcomes T y"] if setting.binary_outcomes else []
        self.suppose(
            ["game L n T x y", *binary, *versus.hypotheses, f"{versus.best} = Finite best"]
        )
        if "shares" in self.takes:
            require("scheme_cost" in self.claim.symbols, "a mixing scheme without its cost")
            self.forall("shares")
            self.suppose(tracking.SCHEME)
            self.context.terms["scheme_cost"] = tracking.SCHEME_COST
        self.assume([*ranges, *(x for x in self.assumptions if x not in self.loss_assumptions)])
        self.suppose_finite()

    def _know_the_totals(self) -> None:
        for relation in domain(frozenset(self.versus.counts)):
            tactic = "unfold feasible in *; tauto"
            self.context.facts[relation] = self.have(self.written(relation), tactic)
        if "shares" in self.takes:
            self.know("0 <= scheme_cost", f"apply {_TOTALS}.scheme_cost_nonneg; assumption")
        if "e" in self.versus.others:
            shape = "k m" if self.claim.counts else "0 1"
            game = f"L n T {shape} x y e best"
            tactic = f"first [assumption | {_TOTALS}.classical]"
            self.know("0 <= best", f"apply ({_TOTALS}.best_nonneg {game}); {tactic}")
            if self.setting.function.bounded:
                self.know("best <= T", f"apply ({_TOTALS}.best_at_most {game}); {tactic}")

    def apply(self, theorem: Theorem) -> None:
        assert isinstance(theorem, CostTheorem)
        statement, stated = tracking.statement(theorem), theorem.claim(self.setting)
        theirs = tracking.comparison(self.learner, self.setting, stated)
        form = f"{theirs.loss} = Finite loss /\\ master_bound r L"
        require(form in " ".join(statement.definition.split()), f"theorems like {theorem.name}")
        same = theirs.others.keys() == self.versus.others.keys()
        require(same, f"the step from the comparator of {theorem.name} to the claim's")
        values, counts = {}, {}
        if "k" in theirs.counts and "k" not in self.versus.counts:
            values, counts = {"k": parsed("0"), "m": parsed("1")}, {"k": "0%nat", "m": "1%nat"}
        elif "k" in self.versus.counts and "k" not in theirs.counts:
            still = f"{_TOTALS}.still_path n T k m e"
            proof = self.needed(theorem, parsed("k = 0"))
            self.tactics.append(f"destruct ({still}); [assumption .. | exact {proof} |].")
        relations = [*domain_of("eta"), *self.hypotheses(theorem)]
        self.tactics += [*self.meeting(theorem, (self.scalar(x, values) for x in relations))]
        self.avoid_poles(theorem, theorem.cost.tree, values)
        label = self.instance(theorem, statement, counts)
        self.tactics.append(f"Claims.discharge {label}.")
        self._open(label)
        around = Formula(tracking.around_cost(stated.formula.tree, theorem.cost.tree))
        bound = self.scalar(around.substitute({"cost": theorem.cost}), values)
        tactic = f"exact {label}"
        if self.versus.length != "T" and self.setting.prediction == "draw":
            tactic = f"rewrite <- {_TOTALS}.interval_length by assumption; {tactic}"
        proof = self.have(self.context.term(bound), tactic)
        if (plain := self.scalar(stated.formula, values)) != bound:  # they differ in brackets
            proof = self.have(self.context.term(plain), f"clear - {proof}; lra")
        self.add_bound(plain, proof)

    def _open(self, label: str) -> None:
        """Take the learner's loss from a theorem's conclusion, and leave the bound in `label`."""
        self.lines.append([f"exists loss, {self.versus.loss} = Finite loss /\\"])
        self.tactics.append(f"destruct {label} as (loss & Played & {label}).")
        self.tactics.append("exists loss. split; [exact Played |].")
        self.let({"regret": "loss - best"})  # the scope of a let also takes in the assumptions
        self.assume(self.loss_assumptions)
