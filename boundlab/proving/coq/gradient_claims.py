"""A claim about a learner that is fed gradients, in the terms of proofs/Gradients/Model.v."""

from collections.abc import Sequence
from dataclasses import replace

from boundlab.bounds.theorem import GradientTheorem, Theorem
from boundlab.core.claim import Claim
from boundlab.core.setting import Setting
from boundlab.formulas import Formula
from boundlab.formulas.parameters import domain_of
from boundlab.formulas.tree import Node
from boundlab.proving.coq import gradients
from boundlab.proving.coq.claims import ClaimScript
from boundlab.proving.coq.domains import require
from boundlab.proving.coq.gradients import Vocabulary
from boundlab.proving.facts import domain, parsed

_TOTALS = "Gradients.Totals"
_STILL = {"N": "1%nat", "k": "0%nat", "m": "1%nat", "e": "(fun _ => O)"}
# Each comparator as a pool of mixtures, where it is one: the variables that have another value.
_AS_A_POOL = {
    "expert": _STILL | {"pool": "(fun _ => only i)", "u": "(only i)"},
    "mixture": _STILL | {"pool": "(fun _ => u)"},
    "path": {"N": "n", "pool": "only"},
    "pool": {"N": "n", "pool": "only"},
    "mixture-pool": {},
}


class GradientClaim(ClaimScript):
    """The statement is about every game of the `theorem`, and defines its symbols too.

    If only the theorem speaks of a prior, it is the uniform one.
    """

    imports, totals = "Gradients.Model Functions", _TOTALS

    def __init__(
        self, claim: Claim, learner: str, setting: Setting, theorem: GradientTheorem
    ) -> None:
        super().__init__(claim, learner, setting)
        gradients.statement(theorem)  # refuses a learner that this model lacks
        require(not self.schedule, "a schedule")
        self.against, self.loss = claim.comparator.name, theorem.covering(setting).loss
        bound = theorem.claim(setting).formula.substitute(self._included(theorem))
        # `own` has the symbols of the claim alone, and `words` those of the theorem too.
        self.own = Vocabulary(learner, claim)
        self.words = Vocabulary(learner, replace(claim, assumptions=(*claim.assumptions, bound)))
        self._state([*gradients.ranges(theorem)])
        self._know_the_comparator()
        self.know_signs((claim.formula, bound))
        if self.loss in ("absolute", "square"):
            for total in ("loss", "best"):
                self.know(f"0 <= {total}", f"apply {_TOTALS}.distance_nonneg; auto")

    def sum_term(self, node: Node) -> str:
        return self.words.term(node)

    def _included(self, theorem: Theorem) -> dict[str, Formula]:
        """The values that the theorem's symbols have against the claim's comparator."""
        theirs = theorem.claim(self.setting).comparator
        covered = self.against in (theirs.name, *theirs.includes)
        require(covered, f"the step from the comparator of {theorem.name} to the claim's")
        return {name: parsed(x) for name, x in theirs.includes.get(self.against, {}).items()}

    def _state(self, ranges: Sequence[str]) -> None:
        words = self.words
        self.forall(f"({' '.join(words.counts)} : nat)")
        limits = self.parameters(words.parameters)
        self.let({"C": gradients.convex_loss(self.loss).replace("tau", self.tau)})
        self.forall("x y")
        self.suppose(["sloped_game C n T x y", *ranges])
        if words.has_prior:
            self.bind_prior(any_prior=self.own.has_prior)
        self.quantify(words.comparator.variable)
        self.let(words.meanings)
        self.require_symbols({*words.counts, *words.meanings, *words.parameters, "prior"})
        self.assume([*domain_of("n"), *domain_of("T"), *limits, *self.assumptions])
        self.suppose_finite()

    def _know_the_comparator(self) -> None:
        """That it is a pool, and so a sequence, of mixtures, and what holds of its symbols."""
        words, by_lemmas = self.words, f"{_TOTALS}.comparator"
        if (named := _AS_A_POOL.get(self.against)) is not None:
            N, k, m, e, pool, u = (named.get(x, x) for x in ("N", "k", "m", "e", "pool", "u"))
            path = self.have(f"path {N} T {k} {m} {e}", by_lemmas)
            mixtures = self.have(f"mixtures n {N} {pool}", by_lemmas)
            sequence = f"exact ({_TOTALS}.pool_mixtures n {pool} {path} {mixtures})"
            self.have(f"mixtures n T {words.comparator.sequence}", sequence)
            if "u" in named:
                self.have(f"distribution n {u}", by_lemmas)
        if self.claim.comparator.counts:
            counted = f"pose proof (Tracking.Paths.feasible_counts {path}); lra"
            bounded = {"T", "k", "m", N}  # a path knows how many mixtures it may choose from
            for relation in domain(frozenset(words.counts), self.claim.comparator):
                if relation.symbols <= bounded:
                    self.know(relation.text, counted)
        if "drift" in words.meanings:
            self.know("0 <= drift <= T - 1", f"apply {_TOTALS}.drift_between; assumption")
            if self.claim.comparator.counts:
                self.know("drift <= k", f"apply ({_TOTALS}.pool_drift n pool {path}); easy")
        if words.has_prior and not self.own.has_prior:
            self.have("positive_prior n prior", by_lemmas)
        elif "prior" in self.claim.symbols:
            between = "apply (Experts.Totals.prior_between n prior i); assumption"
            self.know("0 < prior <= 1", between)
        if "KL" in words.meanings:
            self.know("0 <= KL", f"apply {_TOTALS}.divergence_sign; assumption")
            if not self.own.has_prior:
                self.know("KL <= ln(n)", f"apply {_TOTALS}.even_divergence; assumption")

    def apply(self, theorem: Theorem) -> None:
        assert isinstance(theorem, GradientTheorem)
        stated, values = theorem.claim(self.setting), self._included(theorem)
        same = Vocabulary(self.learner, stated).has_prior == self.words.has_prior
        require(same, f"a prior in {theorem.name}")
        relations = (self.scalar(x.substitute(values)) for x in self.hypotheses(theorem))
        self.tactics += [*self.meeting(theorem, relations)]
        self.avoid_poles(theorem, stated.formula.ordered[1].tree, values)
        self.have(f"0 < {self.tau} < 1", "lra")
        named = {"tau": self.tau, "us": self.words.comparator.sequence}
        named |= _AS_A_POOL.get(self.against, {})
        label = self.instance(theorem, gradients.statement(theorem), named)
        if values:
            self.tactics.append(f"{_TOTALS}.included {label}.")
        self.tactics.append(f"Claims.discharge {label}.")
        bound = self.scalar(stated.formula.substitute(values))
        self.add_bound(bound, self.have(self.context.term(bound), f"exact {label}"))
