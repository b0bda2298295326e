"""One learner and one claim, with every parameter accounted for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from boundlab.adversaries.placement import Placement
from boundlab.adversaries.spec import STEEPEST
from boundlab.adversaries.tactics import Tactics, tactics_for
from boundlab.bounds.catalogue import theorems_of
from boundlab.bounds.theorem import Theorem
from boundlab.comparators import COUNTS
from boundlab.core.claim import Claim
from boundlab.core.comparator import EFFORT, Comparator, Member
from boundlab.core.learner import Learner, Point
from boundlab.core.quantity import Abbreviation, PlayedGame, Quantity
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.core.trace import Trace
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.parameters import Parameters, Scheme
from boundlab.formulas.summing import abbreviated, quantity_of
from boundlab.formulas.symbols import SYMBOLS, of_kind, played
from boundlab.learners import LEARNERS
from boundlab.learners.builtin import BuiltIn
from boundlab.numerics.arrays import Array
from boundlab.quantities import QUANTITIES

if TYPE_CHECKING:
    from boundlab.proving.region import Step

# What stands in for the claim where only predictions are wanted.
NO_CLAIM = "0 <= 0"


def own_theorems(learner: Learner) -> list[Theorem]:
    """A user's code or rule has none, whatever it is called."""
    return theorems_of(learner.name) if LEARNERS.get(learner.name) is learner else []


def model_among(*learners: Learner | None) -> BuiltIn | None:
    """The first that boundlab plays itself."""
    return next((each for each in learners if isinstance(each, BuiltIn)), None)


@dataclass(frozen=True, kw_only=True)
class Problem:
    """All that the judge and the search are told.

    `claim.params` has the parameters that are set or defaulted; the others are `searched`.

    A fixed size or count, such as n = 64, is among the claim's assumptions. `reference` is the
    learner that a user's code is meant to be, and where `matching`, the code must agree with it.
    Unless it `has_claim`, only the claim's assumptions count. `letters` has the user's own name for
    each symbol that was renamed. `steps` are the other relations of a chain, already decided.
    """

    learner: Learner
    setting: Setting
    claim: Claim
    theorem: Theorem | None = None
    reference: Learner | None = None
    matching: bool = False
    has_claim: bool = True
    searched: tuple[str, ...] = ()
    defaults: Mapping[str, str] = field(default_factory=dict)
    limits: tuple[Formula, ...] = ()  # what the learner needs of the parameters that are set
    scheme: Scheme | None = None
    letters: Mapping[str, str] = field(default_factory=dict)
    steps: tuple["Step", ...] = ()

    @cached_property
    def model(self) -> BuiltIn | None:
        """The learner, or the built-in one that it is meant to be."""
        return model_among(self.learner, self.reference)

    @property
    def rate(self) -> str | None:
        """The learning rate as a formula, if it is known."""
        return self.model.rate if self.model else None

    @property
    def comparator(self) -> Comparator:
        return self.claim.comparator

    @cached_property
    def every(self) -> bool:
        """Whether every member of the comparator is judged, and not only the best."""
        return self.claim.is_personal or self.setting.sleeping or self.comparator.every

    @cached_property
    def statistics(self) -> frozenset[str]:
        """What is measured beyond the totals and the counts."""
        used = frozenset().union(*(x.used for x in (*self.claim.sides, *self.claim.conditions)))
        return played(used) - of_kind("total")

    @cached_property
    def quantities(self) -> tuple[Quantity, ...]:
        """All that must be measured to judge a game."""
        names = sorted(self.statistics | of_kind("total") & QUANTITIES.keys())
        return (*map(self._quantity, names), *self.comparator.counts)

    def _quantity(self, name: str) -> Quantity:
        if isinstance(symbol := SYMBOLS.get(name), Quantity):
            return symbol
        if isinstance(symbol, Abbreviation):
            return abbreviated(symbol, self.rate, self.claim.params)
        return quantity_of(name, self.claim.sums[name])

    @cached_property
    def reads(self) -> frozenset[str]:
        """All that the quantities need beyond the sequence."""
        return frozenset().union(*(quantity.reads for quantity in self.quantities))

    @cached_property
    def bounds_the_mean(self) -> bool:
        """Whether the claim is an upper bound on the learner's loss that its play cannot move."""
        claim = self.claim
        random = {"play", "weights"} if self.setting.bandit else {"play"}
        affine = claim.slope("loss") is not None and not self.reads & random
        return claim.direction("loss") == -1 and affine and not claim.assumes("loss")

    def require_bound_on_the_mean(self) -> None:
        if not self.bounds_the_mean:
            raise BoundlabError(
                f"{self.learner.name} is randomised, so the claim is about its mean loss. Write it "
                "as an upper bound on loss or regret, with no assumption on either, and no h, r or "
                "weights in any other sum."
            )

    @property
    def varies_prior(self) -> bool:
        """Whether games have priors of their own. Otherwise each expert starts at 1/n."""
        return "prior" in self.reads and self.learner.takes_prior

    def member(
        self,
        run: PlayedGame,
        counts: Mapping[str, int],
        choice: Array | None = None,
        effort: float = EFFORT,
    ) -> Member:
        """The member with these counts that `choice` names in one game, or else the best one."""
        if choice is not None:
            return self.comparator.chosen(run, counts, choice)
        found = self.comparator.best(run, counts, effort)
        return self.comparator.chosen(run, counts, found.choice) if self.every else found

    @cached_property
    def of_the_path(self) -> frozenset[str]:
        """The statistics that cannot be measured without the candidate's path."""
        return frozenset(each.name for each in self.quantities if "path" in each.reads)

    @cached_property
    def allows_crowds(self) -> bool:
        """Whether a column may stand for many experts."""
        measurable = all(quantity.crowds for quantity in self.quantities)
        plays = self.learner.crowds and not self.setting.sleeping
        return measurable and plays and self.comparator.crowds

    @property
    def advice_margin(self) -> float:
        return self.learner.advice_margin(self.setting)

    @cached_property
    def tactics(self) -> Tactics:
        return tactics_for(self.setting)

    @cached_property
    def placement(self) -> Placement:
        return Placement(self.setting, self.advice_margin)

    @cached_property
    def tuned_to(self) -> frozenset[str]:
        """The length and counts that the learner is built with. With any, no prefix is judged."""
        matched = self.reference.parameters if self.matching and self.reference else ()
        known = {"T", *self.claim.counts, *self.searched} & {*self.learner.parameters, *matched}
        used = known.union(*(formula.symbols for formula in self.claim.params.values()))
        # The terms of a sum are worked out once for a game, so they may not vary with its prefix.
        used |= {x for each in self.claim.sums.values() for x in each.symbols}
        return frozenset(used & {"T", *COUNTS})

    @cached_property
    def fixed_counts(self) -> frozenset[str]:
        """The comparator's counts that are chosen before the game, since the learner knows them."""
        return self.tuned_to & {count.name for count in self.comparator.counts}

    @cached_property
    def game_assumptions(self) -> tuple[Formula, ...]:
        """The assumptions that differ from one prefix or candidate to the next."""
        return tuple(x for x in self.claim.conditions if played(x.used) or x.used & {"T", *COUNTS})

    def parameters(self, point: Point, *, in_balls: bool = False) -> Parameters:
        """The learner is not told a count unless it is tuned to it."""
        hidden = COUNTS.keys() - self.tuned_to
        told = {name: value for name, value in point.items() if name not in hidden}
        return Parameters(self.claim.params, told, self.scheme, in_balls)

    def play(self, point: Point, batch: Sequence, rng: np.random.Generator) -> Trace:
        """Play a batch in floats. The learner may raise a `Fault`."""
        return self.learner.play(self.setting, self.parameters(point), batch, rng)

    def charged(self, trace: Trace) -> Array:
        """The learner's losses, moved by its tolerance in the claim's favour."""
        return self.learner.losses(self.setting, trace, self.claim.lenient_side("loss"))

    def run(self, point: Point, trace: Trace, slack: Array | None = None) -> PlayedGame:
        """A trace as the quantities see it, in floats."""
        return PlayedGame(
            self.learner, self.setting, self.parameters(point), trace, self.rate, slack
        )

    def run_in_balls(self, point: Point, trace: Trace) -> PlayedGame:
        """The same at the ambient precision. A learner that can be replayed is."""
        parameters = self.parameters(point, in_balls=True)
        trace = self.learner.replay(self.setting, parameters, trace)
        return PlayedGame(self.learner, self.setting, parameters, trace, self.rate)

    def rates(self, values: Mapping[str, Any]) -> Array:
        """A guess at the learning rate on the last trial, for losses rescaled to [0, 1].

        It is 0 where there is none. The `values` are those of a point, and may be arrays.
        """
        values, parameters = {**values, "t": values["T"]}, self.parameters({})
        low, high = self.setting.loss_ends
        scale = 1 if self.setting.is_unit or high - low == np.inf else float(high - low)
        for text in filter(None, (self.rate, "eta", "ln(1/beta)")):
            formula = parameters.formula(text)
            if formula.symbols <= values.keys() and ((rates := formula.floats(values)) > 0).any():
                return np.asarray(rates * scale)
        return np.zeros(())

    @cached_property
    def narrowing(self) -> float:
        """How much a narrow range slows learning: the most by which two experts' losses differ.

        It is 1 where that is no less, and where `rates` allows for the range already.
        """
        if not self.setting.is_unit:
            return 1.0
        game = Placement(self.setting).placed(Sequence(np.array([[0.0, 1.0]]), np.zeros(1)))
        with np.errstate(divide="ignore"):
            return min(float(np.ptp(game.losses)), 1.0)

    def deepest_fall(self, point: Mapping[str, Any]) -> float:
        """How far, in nats, a weight can fall before a share rate holds it up. 0 if none does."""
        alpha, known = self.parameters({}).formula("alpha"), {**point, "t": point["T"]}
        rate = float(alpha.floats(known)) if alpha.symbols <= known.keys() else 0
        return float(-np.log(rate)) if 0 < rate < 1 else 0

    def rate_at(self, point: Point) -> float | None:
        """The same at one point, and no higher than games are planned for."""
        return min(float(self.rates(point)), STEEPEST) or None
