"""Statements about the gradient learners, in the terms of proofs/Gradients/Model.v."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from boundlab.bounds.theorem import GradientTheorem
from boundlab.core.claim import Claim
from boundlab.core.losses import LOSSES
from boundlab.core.setting import UNIT
from boundlab.formulas.tree import GRADIENT, Name, Node, walk
from boundlab.proving.coq import domains
from boundlab.proving.coq.domains import Statement, Variable, constructor, only, require
from boundlab.proving.coq.experts import EXPERT, MIXTURE, PATH, PRIOR, QUANTILE
from boundlab.proving.coq.sums import Scope
from boundlab.proving.coq.syntax import listed, rational

LEARNERS = {
    "eg": "exponentiated n prior eta",
    "ogd": "projected n eta",
    "fixed-share-eg": "tracking (FixedShare Mix alpha) n eta",
    "uniform-past-eg": "tracking (UniformPast Mix alpha) n eta",
}


@dataclass(frozen=True)
class ComparatorModel:
    """A comparator in Coq: what a statement quantifies over, and the mixture of each trial."""

    variable: Variable
    sequence: str


_PATH = ComparatorModel(PATH, "(fun t => only (e t))")
_EVEN = "(fun _ => uniform 2)"
_COMPARATORS = {
    "expert": ComparatorModel(EXPERT, "(fun _ => only i)"),
    "path": _PATH,
    "pool": _PATH,
    "mixture": ComparatorModel(MIXTURE, "(fun _ => u)"),
    "mixture-path": ComparatorModel(
        Variable("(us : nat -> vector)", [_EVEN], ["mixtures n T us"]), "us"
    ),
    "mixture-pool": ComparatorModel(
        Variable(
            "(N : nat) (e : nat -> nat) (pool : nat -> vector)",
            ["2%nat", "shifting", _EVEN],
            ["path N T k m e", "mixtures n N pool"],
        ),
        "(fun t => pool (e t))",
    ),
}


def convex_loss(name: str) -> str:
    """Coq's name for a loss that has a slope."""
    plain = constructor(name)
    if not LOSSES[name].has_outcomes:
        return plain
    return f"Scored ({plain})" if " " in plain else f"Scored {plain}"


@dataclass(frozen=True)
class Vocabulary:
    """What the symbols of a claim about one learner stand for in Coq."""

    learner: str
    claim: Claim

    @property
    def has_prior(self) -> bool:
        return not self.claim.symbols.isdisjoint({"KL", "prior"})

    @property
    def comparator(self) -> ComparatorModel:
        name = self.claim.comparator.name
        require(name in _COMPARATORS, f"the comparator {name}")
        return _COMPARATORS[name]

    @property
    def counts(self) -> tuple[str, ...]:
        return domains.COUNTS if self.claim.comparator.counts else ("n", "T")

    @cached_property
    def parameters(self) -> list[str]:
        words = LEARNERS[self.learner].replace(")", "").split()
        return domains.parameters({*self.claim.symbols, *words})

    @cached_property
    def meanings(self) -> dict[str, str]:
        """The definitions that the claim's terms rest on, each in terms of those before it."""
        model, sequence = LEARNERS[self.learner], self.comparator.sequence
        require("prior" in model or not self.has_prior, f"a prior for {self.learner}")
        model = model if self.has_prior else model.replace("prior", "(uniform n)")
        optional = {
            "regret": "loss - best",
            "KL": "divergence n u prior",
            "drift": f"total_moved n T {sequence}",
        }
        return {
            "p": f"descent ({model}) C n x y",
            "g": "fun t => gradient C n (p t) (x t) (y t)",
            "loss": "mixture_loss C n T p x y",
            "best": f"mixture_loss C n T {sequence} x y",
            **{name: text for name, text in optional.items() if name in self.claim.symbols},
        }

    def term(self, node: Node) -> str:
        require({*walk(node)}.isdisjoint(map(Name, "lhr")), "a trial's losses beside its gradient")
        constants = {name: domains.AS_REALS[name] for name in self.counts}
        constants |= {name: name for name in self.parameters} | {GRADIENT.name: "g t i"}
        return Scope(constants, frozenset(self.meanings) - {"p", "g"}).term(node)


def statement(theorem: GradientTheorem) -> Statement:
    """One statement for every setting of `theorem`."""
    require(theorem.learner in LEARNERS, f"the learner {theorem.learner}")
    require(not theorem.sleeping, "sleeping experts")
    require(all(LOSSES[name].slope for name in theorem.losses), "a loss with no slope")
    only(("mix", *theorem.updates), f"the updates of {theorem.name}")
    claim = theorem.claim(theorem.settings[0])
    words = Vocabulary(theorem.learner, claim)
    hypotheses = map(words.term, domains.conditions(claim, words.parameters))
    finite = domains.finite(claim.formula.ordered[1].tree, words.term)
    return domains.quantified(
        theorem.name,
        [*_variables(theorem, words)],
        words.meanings,
        [*hypotheses, *finite],
        words.term(claim.formula.tree),
    )


def _variables(theorem: GradientTheorem, words: Vocabulary) -> Iterator[Variable]:
    """All that the theorem is said of."""
    losses = [*map(convex_loss, theorem.losses)]
    yield Variable("C", [f"({losses[0]})"], [f"In C {listed(losses)}"])
    yield from domains.numbers(words.claim, words.counts, words.parameters)
    if "pinball" in theorem.losses:
        yield QUANTILE
    game = ["sloped_game C n T x y", *ranges(theorem)]
    yield Variable("x y", ["(fun _ _ => 1 / 2)", "(fun _ => 1 / 2)"], game)
    if words.has_prior:
        yield PRIOR
    yield words.comparator.variable


def ranges(theorem: GradientTheorem) -> Iterator[str]:
    """Where the advice and the outcomes must lie, if a finite slope is not enough."""
    if theorem.any_range:
        return
    scored = any(LOSSES[name].has_outcomes for name in theorem.losses)
    # Binary outcomes are 0 or 1 whatever the range.
    require(theorem.range == UNIT or not scored, "outcomes in another range")
    ends = " ".join(map(_finite, theorem.settings[0].ends))
    yield f"advice_within {ends} n T x"
    if scored:
        yield f"outcomes_within {ends} T y"


def _finite(end: Fraction | float) -> str:
    require(isinstance(end, Fraction), "a range with one end")
    return rational(Fraction(end))
