"""Statements about the voters and the Hedges, in the terms of proofs/Experts/Model.v."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from boundlab.bounds.theorem import Theorem
from boundlab.core.claim import Claim
from boundlab.core.losses import BOUNDED_LOSSES, LINEAR
from boundlab.core.quantity import Abbreviation
from boundlab.core.setting import UNIT, Setting
from boundlab.formulas import Formula
from boundlab.formulas.symbols import SYMBOLS, reads_of
from boundlab.formulas.tree import Call, Name, Node, walk
from boundlab.proving.coq import domains
from boundlab.proving.coq.domains import (
    Statement,
    Variable,
    among,
    constructor,
    only,
    require,
)
from boundlab.proving.coq.sums import EXPERTS_LOSS, Scope
from boundlab.proving.coq.syntax import rational

_WEIGHTS = {
    "follow-the-leader": "follow_the_leader n l",
    "majority-vote": "majority_vote",
    "halving": "halving n l",
    "weighted-majority": "weighted_majority beta l",
    "randomized-weighted-majority": "weighted_majority beta l",
    "hedge": "hedge rate l",
    "anytime-hedge": "hedge rate l",
    "adahedge": "adahedge n l",
    "static-expert": "hedge rate l",
}
CONSTANT_RATE = "fun _ : nat => eta"
_RATES = {
    "hedge": CONSTANT_RATE,
    "anytime-hedge": "anytime_rate n",
    "static-expert": CONSTANT_RATE,
}

_LOSS = {
    "vote": "vote_loss L n T ({}) x y",
    "draw": "draw_loss n T ({}) l",
    "average": "average_loss L n T ({}) x y",
}
_LOSS_ON_A_TRIAL = {
    "vote": "value (loss_of L (y t) (vote n (p t) (x t)))",
    "draw": "dot n (p t) (l t)",
    "average": "value (loss_of L (y t) (dot n (p t) (x t)))",
}

# The statistics of the losses, of a rate, and of the weights that each key describes.
_OF_LOSSES = {"leader_changes": "changes_of_leader n l T", "mean_loss": "mean_record n l T"}
_OF_RATES = {
    "last_rate": "rate (T - 1)%nat",
    "rate_sum": "sum T rate",
    "rate_rises": "rises_of rate T",
}
_OF_WEIGHTS = {
    "weighted_majority beta l": {"weight_drop": "drop_in_weight n beta l T"},
    "adahedge n l": {"gap": "total_gap n l T", "variance": "total_variance n l T"},
}


_GAME = Variable("x y", ["advice", "zeros"], ["game L n T x y"])
QUANTILE = Variable("(tau : R)", ["(1 / 2)"], ["0 < tau < 1"])
_FREE_RATE = Variable(
    "(rate : nat -> R)", ["(fun _ => 1)"], ["(forall t, (t < T)%nat -> rate t > 0)"]
)
PRIOR = Variable("(prior : vector)", ["(uniform 2)"], ["positive_prior n prior"])
MIXTURE = Variable("(u : vector)", ["(uniform 2)"], ["distribution n u"])
EXPERT = Variable("(i : nat)", ["O"], ["(i < n)%nat"])
PATH = Variable("(e : nat -> nat)", ["shifting"], ["path n T k m e"])


@dataclass(frozen=True)
class Vocabulary:
    """What the symbols of a claim about one learner stand for in Coq."""

    learner: str
    setting: Setting
    claim: Claim

    @property
    def has_prior(self) -> bool:
        return "prior" in reads_of(self.claim.symbols)

    @property
    def has_mixture(self) -> bool:
        return self.claim.comparator.name == "mixture"

    @property
    def has_expert(self) -> bool:
        """Whether it speaks of every expert, since the one that loses least does not settle it."""
        return (self.claim.is_personal or self.has_prior) and not self.has_mixture

    @cached_property
    def parameters(self) -> list[str]:
        words = f"{_WEIGHTS[self.learner]} {_RATES.get(self.learner, '')}".split()
        return domains.parameters({*self.claim.symbols, *([] if self.has_free_rate else words)})

    @property
    def has_free_rate(self) -> bool:
        """Whether it is about Hedge under any schedule of rates, and not one constant eta."""
        return self.learner == "hedge" and not self.claim.symbols.isdisjoint(_OF_RATES)

    def term(self, node: Node) -> str:
        return self._scope.term(node)

    @cached_property
    def meanings(self) -> dict[str, str]:
        """The definitions that the claim's terms rest on, each in terms of those before it."""
        parts = {*self._parts()}
        plays = not parts.isdisjoint({Name("h"), Name("r")})
        weighs = plays or any(isinstance(part, Call) and part.head == "avg" for part in parts)
        prediction, meanings = str(self.setting.prediction), {}
        if self.setting.function.has_outcomes:
            meanings["l"] = "losses L x y"
        if self.learner in _RATES and not self.has_free_rate:
            meanings["rate"] = _RATES[self.learner]
        if weighs:
            meanings["p"] = f"fun t => normalised n ({self._weights} t)"
        if plays:
            meanings["h"] = f"fun t => {_LOSS_ON_A_TRIAL[prediction]}"
        meanings |= {"loss": _LOSS[prediction].format(self._weights), "best": self._best}
        meanings |= self._statistics
        return meanings | {name: self.term(tree) for name, tree in self._abbreviations.items()}

    @property
    def _weights(self) -> str:
        weights = _WEIGHTS[self.learner]
        return f"from_prior prior ({weights})" if self.has_prior else weights

    @property
    def _best(self) -> str:
        if self.has_mixture:
            return "dot n u (record l T)"
        return "record l T i" if self.has_expert else "least n l T"

    @cached_property
    def _statistics(self) -> dict[str, str]:
        """Those of the claim's symbols that the model defines for this learner."""
        known = {
            "regret": "loss - best",
            **({"KL": "divergence n u prior"} if self.has_prior else _OF_LOSSES),
            **_OF_WEIGHTS.get(self._weights, {}),
            **(_OF_RATES if self.learner in _RATES else {}),
        }
        return {name: text for name, text in known.items() if name in self.claim.symbols}

    @cached_property
    def _abbreviations(self) -> dict[str, Node]:
        """The sums that the claim's other symbols stand for."""
        rest = sorted(self.claim.symbols & SYMBOLS.keys() - self._statistics.keys())
        found = (symbol for name in rest if isinstance(symbol := SYMBOLS[name], Abbreviation))
        return {symbol.name: Formula.of(symbol.stands_for).tree for symbol in found}

    def _parts(self) -> Iterator[Node]:
        claim = self.claim
        trees = (x.tree for x in (claim.formula, *claim.assumptions, *claim.params.values()))
        for tree in (*trees, *self._abbreviations.values()):
            yield from walk(tree)

    @cached_property
    def _scope(self) -> Scope:
        constants = {name: domains.AS_REALS[name] for name in ("n", "T")}
        constants |= {name: name for name in self.parameters} | {"prior": "prior i"}
        totals = frozenset({"loss", "best", *self._statistics, *self._abbreviations})
        return Scope(constants, totals, "dot n u (l t)" if self.has_mixture else EXPERTS_LOSS)


def statement(theorem: Theorem) -> Statement:
    """One statement for every setting of `theorem`."""
    require(theorem.learner in _WEIGHTS, f"the learner {theorem.learner}")
    only(("mix", *theorem.updates), f"the updates of {theorem.name}")
    found = [_statement(theorem, setting) for setting in theorem.settings]
    only((each.definition for each in found), theorem.name)
    return found[0]


def _statement(theorem: Theorem, setting: Setting) -> Statement:
    claim = theorem.claim(setting)
    words = Vocabulary(theorem.learner, setting, claim)
    _require_a_model(theorem, words)
    return domains.quantified(
        theorem.name,
        [*_variables(theorem, words)],
        words.meanings,
        map(words.term, domains.conditions(claim, words.parameters)),
        words.term(claim.formula.tree),
    )


def _require_a_model(theorem: Theorem, words: Vocabulary) -> None:
    """Refuse a game or a comparator that the model would describe wrongly, or not at all."""
    prediction, comparator = words.setting.prediction, words.claim.comparator.name
    require(prediction in _LOSS, f"the {prediction} rule")
    require(not theorem.sleeping, "sleeping experts")
    require(not words.has_prior or theorem.learner in _RATES, f"a prior for {theorem.learner}")
    mixes_losses = words.has_mixture and prediction == "draw"
    require(comparator == "expert" or mixes_losses, f"the comparator {comparator}")
    bare = (theorem.losses, prediction) == ((LINEAR.name,), "draw")
    scored = {*theorem.losses} <= {*BOUNDED_LOSSES, "pinball"} and theorem.range == UNIT
    require(bare or scored, f"the losses of {theorem.name}")


def _variables(theorem: Theorem, words: Vocabulary) -> Iterator[Variable]:
    """All that the theorem is said of."""
    setting = words.setting
    if scored := setting.function.has_outcomes:
        loss = "(Pinball (1 / 2))" if setting.loss == "pinball" else constructor(setting.loss)
        yield Variable("L", [loss], [among("L", theorem.losses)])
    yield from domains.numbers(words.claim, ("n", "T"), words.parameters)
    if "pinball" in theorem.losses:
        yield QUANTILE
    if words.has_free_rate:
        yield _FREE_RATE
    yield _GAME if scored else bare_losses(setting)
    if words.has_prior:
        yield PRIOR
    if words.has_mixture:
        yield MIXTURE
    if words.has_expert:
        yield EXPERT


def bare_losses(setting: Setting, *, everywhere: bool = False) -> Variable:
    """A table of real losses in the setting's range. An infinite end confines nothing.

    With `everywhere`, the range holds beyond the game's trials and experts too.
    """
    low, high = setting.ends
    played = "" if everywhere else "(t < T)%nat -> (i < n)%nat -> "
    hypotheses = [
        f"(forall t i, {played}l t i {relation} {rational(end)})"
        for relation, end in ((">=", low), ("<=", high))
        if isinstance(end, Fraction)
    ]
    inside = rational(Fraction(min(max(low, 0), high)))
    return Variable("(l : nat -> vector)", [f"(fun _ _ => {inside})"], hypotheses)
