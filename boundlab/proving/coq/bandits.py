"""Statements about the bandits, in the terms of proofs/Bandits/Model.v."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from boundlab.bounds.theorem import Theorem
from boundlab.core.claim import Claim
from boundlab.core.losses import LINEAR
from boundlab.formulas.tree import Node
from boundlab.proving.coq import domains
from boundlab.proving.coq.domains import Statement, Variable, only, require
from boundlab.proving.coq.experts import PATH, bare_losses
from boundlab.proving.coq.sums import Scope

LEARNERS = {
    "exp3": "exp3 n eta",
    "anytime-exp3": "anytime_exp3 n",
    "exp3-gains": "exp3_gains n gamma",
    "exp3-s": "exp3_s n gamma alpha",
    "exp3-ix": "exp3_ix n eta",
}


@dataclass(frozen=True)
class Vocabulary:
    """What the symbols of a claim about one bandit stand for in Coq. Its `loss` is the expected."""

    learner: str
    claim: Claim

    def __post_init__(self) -> None:
        against = self.claim.comparator.name
        require(self.learner in LEARNERS, f"the learner {self.learner}")
        require(against in ("expert", "path", "pool"), f"a bandit against this {against}")
        require(not self.claim.sums, "a sum over a bandit's trials")

    @property
    def has_path(self) -> bool:
        return self.claim.comparator.name != "expert"

    @property
    def counts(self) -> tuple[str, ...]:
        return domains.COUNTS if self.has_path else ("n", "T")

    @cached_property
    def parameters(self) -> list[str]:
        return domains.parameters({*self.claim.symbols, *LEARNERS[self.learner].split()})

    @property
    def meanings(self) -> dict[str, str]:
        return {
            "loss": f"expected_loss ({LEARNERS[self.learner]}) n T l",
            "best": "path_record l T e" if self.has_path else "least n l T",
            "regret": "loss - best",
        }

    def term(self, node: Node) -> str:
        constants = {name: domains.AS_REALS[name] for name in self.counts}
        constants |= {name: name for name in self.parameters}
        return Scope(constants, frozenset(self.meanings)).term(node)


def statement(theorem: Theorem) -> Statement:
    """The bound on the expected loss, for every table of losses in the theorem's range."""
    game = (theorem.losses, theorem.predictions)
    require(game == ((LINEAR.name,), ("draw",)), f"the losses of {theorem.name}")
    require(not theorem.sleeping, "sleeping arms")
    only(("mix", *theorem.updates), f"the updates of {theorem.name}")
    claim = theorem.claim(theorem.settings[0])
    words = Vocabulary(theorem.learner, claim)
    return domains.quantified(
        theorem.name,
        [*_variables(theorem, words)],
        words.meanings,
        map(words.term, domains.conditions(claim, words.parameters)),
        words.term(claim.formula.tree),
    )


def _variables(theorem: Theorem, words: Vocabulary) -> Iterator[Variable]:
    """All that the theorem is said of."""
    yield from domains.numbers(words.claim, words.counts, words.parameters)
    yield bare_losses(theorem.settings[0])
    if words.has_path:
        yield PATH
