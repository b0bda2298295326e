"""A claim about a voter or a Hedge, in the terms of proofs/Experts/Model.v."""

from collections.abc import Sequence
from dataclasses import replace

from boundlab.bounds.theorem import Theorem
from boundlab.core.claim import Claim
from boundlab.core.losses import BOUNDED_LOSSES, LINEAR
from boundlab.core.quantity import Abbreviation
from boundlab.core.setting import Setting
from boundlab.formulas import Formula
from boundlab.formulas.parameters import domain_of
from boundlab.formulas.symbols import SYMBOLS
from boundlab.formulas.tree import Name, Node
from boundlab.learners import LEARNERS
from boundlab.proving.coq import experts
from boundlab.proving.coq.algebra import NotExportedError
from boundlab.proving.coq.claims import ClaimScript
from boundlab.proving.coq.context import Context
from boundlab.proving.coq.domains import constructor, require
from boundlab.proving.coq.experts import CONSTANT_RATE, EXPERT, MIXTURE, Vocabulary, bare_losses
from boundlab.proving.coq.syntax import term
from boundlab.proving.deduction import bounds_on_best
from boundlab.proving.facts import compared, parsed

_TOTALS = "Experts.Totals"
_RECORDS = "Experts.Records"


class ExpertClaim(ClaimScript):
    """The statement defines the symbols of the `theorems` too.

    If only they speak of a prior, it is the uniform one, and their expert is the leader.
    """

    imports, totals = "Experts.Model Functions", _TOTALS

    def __init__(
        self, claim: Claim, learner: str, setting: Setting, theorems: Sequence[Theorem]
    ) -> None:
        super().__init__(claim, learner, setting)
        said = [theorem.claim(setting) for theorem in theorems]
        more = (x for each in said for x in (each.formula, *each.assumptions))
        # `own` has the symbols of the claim alone, and `words` those of the theorems too.
        self.own = Vocabulary(learner, setting, claim)
        self.words = Vocabulary(
            learner, setting, replace(claim, assumptions=(*claim.assumptions, *more))
        )
        self.is_unit_table = setting.loss == LINEAR.name and setting.is_unit
        self._require_a_model()
        self._state()
        self._know_the_totals()

    def sum_term(self, node: Node) -> str:
        return self.words.term(node)

    def _require_a_model(self) -> None:
        setting, claim = self.setting, self.claim
        draws = setting.prediction == "draw"
        scored = setting.loss in (*BOUNDED_LOSSES, "pinball") and setting.is_unit
        require(scored or (draws and setting.loss == LINEAR.name), f"this {setting.loss} loss")
        require(not setting.sleeping, "sleeping experts")
        against = claim.comparator.name
        require(against == "expert" or (draws and against == "mixture"), f"this {against}")
        alien = "prior" if self.own.has_mixture else "KL"
        require(alien not in claim.symbols, f"{alien} against this {against}")
        if self.schedule:
            named = any("eta" in x.symbols for x in (claim.formula, *claim.assumptions))
            require(self.learner == "hedge" and not named, f"the schedule {self.schedule}")

    def _state(self) -> None:
        words = self.words
        self.forall("(n T : nat)")
        ranges = self.parameters({*self.claim.symbols, *LEARNERS[self.learner].parameters})
        self._state_the_game()
        self._state_the_comparator()
        meanings = {name: text for name, text in words.meanings.items() if name != "l"}
        if self.learner == "hedge":  # its rate comes first, and may be a schedule
            meanings.pop("rate", None)
            meanings = {"rate": self._rate, **meanings}
        self.let(meanings)
        self.require_symbols({"n", "T", *meanings, *words.parameters, *self.tuning, "prior"})
        self.assume([*domain_of("n"), *domain_of("T"), *ranges, *self.assumptions])

    def _state_the_game(self) -> None:
        setting = self.setting
        if not setting.function.has_outcomes:
            self.quantify(bare_losses(setting, everywhere=self.is_unit_table))
            return
        self.let({"L": constructor(setting.loss).replace("tau", self.tau)})
        self.forall("x y")
        binary = ["binary_outcomes T y"] if setting.binary_outcomes else []
        self.suppose(["game L n T x y", *binary])
        self.let({"l": self.words.meanings["l"]})

    def _state_the_comparator(self) -> None:
        if self.words.has_prior:
            self.bind_prior(any_prior=self.own.has_prior)
        if self.own.has_mixture:
            self.quantify(MIXTURE)
        elif self.own.has_expert:
            self.quantify(EXPERT)
        elif self.words.has_expert:
            self.let({"i": "leader n l T"})

    @property
    def _rate(self) -> str:
        if not self.schedule:
            return CONSTANT_RATE
        return f"fun t : nat => {self._on_a_trial().term(self.schedule)}"

    def _on_a_trial(self) -> Context:
        self.context.terms["t"] = "INR (S t)"
        return self.context.assuming(parsed("t >= 1"), "(Claims.trial_number t)")

    def _know_the_totals(self) -> None:
        words, setting = self.words, self.setting
        self.have("(0 < n)%nat", f"apply {_RECORDS}.at_least_one; assumption")
        expert = "i" if words.has_expert else "(leader n l T)"
        if not self.own.has_expert:
            self.have("(leader n l T < n)%nat", f"apply {_RECORDS}.leader_lt; assumption")
        if words.has_prior and not self.own.has_prior:
            self.have("positive_prior n prior", f"apply {_TOTALS}.even_prior; assumption")
        elif words.has_prior and words.has_expert:
            self.know("0 < prior <= 1", f"apply ({_TOTALS}.prior_between n prior i); assumption")
        if self.is_unit_table:
            self.have("forall t i, 0 <= l t i <= 1", f"{_TOTALS}.in_table")
        if setting.loss in BOUNDED_LOSSES or self.is_unit_table:
            self._know_bounded_totals(expert)
        for name in sorted(self.claim.formula.symbols & words.meanings.keys()):
            symbol = SYMBOLS.get(name)
            meaning = symbol.stands_for if isinstance(symbol, Abbreviation) else name
            self.know_sign(parsed(name), Formula.of(meaning).tree)
        self.know_signs([self.claim.formula])

    def _know_bounded_totals(self, expert: str) -> None:
        words, setting, context = self.words, self.setting, self.context
        bounded = f"apply {_RECORDS}.game_bounded; Claims.known"
        self.have(f"{_RECORDS}.unit_losses n T l", "red; auto" if self.is_unit_table else bounded)
        if not words.has_mixture:
            record = f"apply ({_TOTALS}.record_between n T l {expert}); assumption"
            self.know("0 <= best <= T", record)
            if setting.loss == "zero-one":
                whole = f"apply ({_TOTALS}.record_whole n T x y {expert}); assumption"
                context.whole["best"] = self.have("floor best = best", whole)
        if setting.prediction == "draw":
            drawn = f"eapply {_TOTALS}.draw_between; [eassumption | {_TOTALS}.weights]"
            self.know("0 <= loss <= T", f"assert (0 <= loss <= INR T) by ({drawn}); tauto")
        elif (setting.prediction, setting.loss) == ("vote", "zero-one"):
            voted = f"apply {_TOTALS}.vote_between; assumption"
            self.know("0 <= loss <= T", f"assert (0 <= loss <= INR T) by ({voted}); tauto")
            whole = f"apply {_TOTALS}.vote_whole; assumption"
            context.whole["loss"] = self.have("floor loss = loss", whole)

    def apply(self, theorem: Theorem) -> None:
        statement, stated = experts.statement(theorem), theorem.claim(self.setting)
        theirs, words = Vocabulary(self.learner, self.setting, stated), self.words
        alien = theirs.has_expert if words.has_mixture else theirs.has_mixture
        same = theirs.has_prior == words.has_prior and not alien
        require(same, f"the step from the comparator of {theorem.name} to the claim's")
        require(theirs.has_free_rate or not self.schedule, f"a schedule in {theorem.name}")
        named, values = self._game_of(theorem), {}
        if not theirs.has_expert and not theirs.has_mixture:
            values = self._against_the_leader() if words.has_expert or words.has_mixture else {}
        if theirs.has_free_rate:
            self._know_the_rates(theorem)
        values, tactics = self._met(theorem, values)
        self.tactics += tactics
        named |= {"B": self.context.argument(values["B"])} if "B" in values else {}
        label = self.instance(theorem, statement, named)
        if "L" in named:
            self.tactics.append(f"rewrite {_TOTALS}.table_losses in {label} by assumption.")
        self.tactics.append(f"Claims.discharge {label}.")
        self.add_bound(self.scalar(stated.formula, values), label)

    def _game_of(self, theorem: Theorem) -> dict[str, str]:
        """Show that the game is one of the theorem's, and give the variables that differ there."""
        loss = self.setting.loss
        if theorem.losses == (LINEAR.name,) and loss in (*BOUNDED_LOSSES, LINEAR.name):
            for limit in bare_losses(theorem.settings[0]).hypotheses:
                self.have(limit, f"{_TOTALS}.in_range")
            return {}
        if self.is_unit_table and "absolute" in theorem.losses:
            self.have("game Absolute n T l (fun _ => 0)", f"apply {_TOTALS}.table_game; assumption")
            named = {"L": "Absolute", "x": "l", "y": "(fun _ => 0)"}
        else:
            require(loss in theorem.losses, f"the step from {theorem.name} to {loss} loss")
            named = {}
        if "pinball" in theorem.losses:
            self.have(f"0 < {self.tau} < 1", "lra")
        return named | {"tau": self.tau}

    def _met(
        self, theorem: Theorem, values: dict[str, Formula]
    ) -> tuple[dict[str, Formula], list[str]]:
        """The values, with one for B at which the hypotheses hold, and the tactics that show it."""
        choices = [values]
        if "B" in theorem.claim(self.setting).symbols:
            choices = [values | {"B": self.scalar(x)} for x in bounds_on_best(self.claim)]
        relations = [
            x for x in self.hypotheses(theorem) if not (self.schedule and "eta" in x.symbols)
        ]
        errors = []
        for choice in choices:
            try:
                return choice, [*self.meeting(theorem, (self.scalar(x, choice) for x in relations))]
            except NotExportedError as error:
                errors.append(error)
        raise errors[0]

    def _against_the_leader(self) -> dict[str, Formula]:
        """The totals of a theorem about the best expert, in a claim about any expert or mixture."""
        least = Formula(self.context.variable(Name("least(best)"), "least n l T"))
        lemma = f"{_TOTALS}.least_le_mixture" if self.own.has_mixture else f"{_RECORDS}.least_le"
        proof = self.have("least n l T <= best", f"apply {lemma}; assumption")
        self.context.facts[compared(least, parsed("best"))] = proof
        return {"best": least, "regret": parsed("loss") - least}

    def _know_the_rates(self, theorem: Theorem) -> None:
        """They are positive and never rise, and their last value and sum follow from eta."""
        rate, trial = self.scalar(parsed("eta")), self._on_a_trial()
        positive = self.needed(theorem, compared(rate, parsed("0"), ">"), trial)
        label = self.have("forall t, (t < T)%nat -> rate t > 0", f"intros t _; exact {positive}")
        self.know("rate_sum >= 0", f"apply Rle_ge, sum_nonneg; intros; left; now apply {label}")
        if (never := parsed("rate_rises = 0")) not in self.context.facts:
            falls = compared(rate.substitute({"t": parsed("t + 1")}), rate)
            proof = self.needed(theorem, falls, trial) if self.schedule else "(Rle_refl _)"
            self.know(never.text, f"apply {_TOTALS}.never_rises; intros t; exact {proof}")
        last = compared(parsed("last_rate"), rate.substitute({"t": parsed("T")}), "=")
        function = f"(fun t : R => {term(rate.tree, self.context.terms | {'t': 't'})})"
        at_last = f"apply ({_TOTALS}.at_last_trial {function} T); assumption"
        self.context.facts[last] = self.have(self.context.term(last), at_last)
        if not self.schedule:
            self.know("rate_sum = T*eta", "exact (sum_const T eta)")
            return
        first = rate.substitute({"t": parsed("1")})
        if slow := trial.proof(compared(rate, first / parsed("sqrt(t)"))):
            total = compared(parsed("rate_sum"), parsed("2*sqrt(T)") * first)
            tactic = f"apply {_TOTALS}.root_rates; [assumption.. | intros t; exact {slow}]"
            self.context.facts[total] = self.have(self.context.term(total), tactic)
