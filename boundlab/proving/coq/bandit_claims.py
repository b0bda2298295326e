"""A claim about a bandit, in the terms of proofs/Bandits/Model.v."""

from boundlab.bounds.theorem import Theorem
from boundlab.core.claim import Claim
from boundlab.core.setting import Setting
from boundlab.formulas.parameters import domain_of
from boundlab.proving.coq import bandits
from boundlab.proving.coq.bandits import Vocabulary
from boundlab.proving.coq.claims import ClaimScript
from boundlab.proving.coq.domains import require
from boundlab.proving.coq.experts import PATH, bare_losses
from boundlab.proving.facts import domain, parsed

_TOTALS = "Bandits.Totals"
_BEST_ARM = {"k": "0%nat", "m": "1%nat", "e": "(fun _ => leader n l T)"}


class BanditClaim(ClaimScript):
    """The statement is about the expected loss, on every table of losses in the theorem's range."""

    imports, totals = "Bandits.Model Functions", _TOTALS

    def __init__(self, claim: Claim, learner: str, setting: Setting, theorem: Theorem) -> None:
        super().__init__(claim, learner, setting)
        require(not self.schedule, "a bandit's schedule")
        self.words = Vocabulary(learner, claim)
        self._state(theorem)
        self._know_the_comparator()

    def _state(self, theorem: Theorem) -> None:
        words, table = self.words, bare_losses(theorem.covering(self.setting))
        self.forall(f"({' '.join(words.counts)} : nat)")
        limits = self.parameters(words.parameters)
        for variable in (table, PATH) if words.has_path else (table,):
            self.quantify(variable)
        self.let(words.meanings)
        self.require_symbols({*words.counts, *words.meanings, *words.parameters})
        self.assume([*domain_of("n"), *domain_of("T"), *limits, *self.assumptions])

    def _know_the_comparator(self) -> None:
        """That it is a path, and what holds of its symbols."""
        self.have("(0 < n)%nat", "apply Experts.Records.at_least_one; assumption")
        self.have("Experts.Records.unit_losses n T l", f"apply {_TOTALS}.in_unit; assumption")
        k, m, e = (x if self.words.has_path else _BEST_ARM[x] for x in "kme")
        path = self.have(f"path n T {k} {m} {e}", f"{_TOTALS}.comparator")
        self.know("0 <= best <= T", f"apply ({_TOTALS}.path_between l {path}); assumption")
        if self.words.has_path:
            for relation in domain(frozenset(self.words.counts)):
                self.know(relation.text, f"pose proof (Tracking.Paths.feasible_counts {path}); lra")

    def apply(self, theorem: Theorem) -> None:
        stated, named, values = theorem.claim(self.setting), {}, {}
        if Vocabulary(self.learner, stated).has_path != self.words.has_path:
            step = f"the step from the comparator of {theorem.name} to the claim's"
            require(not self.words.has_path, step)
            named, values = _BEST_ARM, {"k": parsed("0"), "m": parsed("1")}
        relations = (self.scalar(x, values) for x in self.hypotheses(theorem))
        self.tactics += [*self.meeting(theorem, relations)]
        self.know("0 <= loss <= T", f"apply {_TOTALS}.expected_between; {_TOTALS}.draws")
        label = self.instance(theorem, bandits.statement(theorem), named)
        self.tactics.append(f"Claims.discharge {label}.")
        bound = self.scalar(stated.formula, values)
        self.add_bound(bound, self.have(self.context.term(bound), f"exact {label}"))
