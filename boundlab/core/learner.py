"""Learner: a built-in algorithm, a user's code or a record of predictions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np

from boundlab.core.sequence import Sequence, Shares
from boundlab.core.setting import Feedback, Setting
from boundlab.core.trace import Player, Trace
from boundlab.numerics.arrays import Array

if TYPE_CHECKING:
    from boundlab.formulas import Formula
    from boundlab.formulas.parameters import Parameters
    from boundlab.search.runner import Runner

# What is fixed before a game starts: its size, the comparator's counts and the open parameters.
Point = Mapping[str, int | Fraction]

FaultKind = Literal["crash", "hang", "nan", "simplex", "range", "look-ahead", "mismatch", "draws"]


def never_exact(tolerance: float) -> float:
    """The tolerance, but at least what two sound computations in float64 may differ by."""
    return max(tolerance, 1e-12)


Descent = Literal["exponential", "additive"]


class Fault(Exception):
    """A failure of a learner that needs no bound to judge.

    `game` is the one game that showed it, and `trial` counts from 1, where it is known.
    """

    def __init__(
        self, kind: FaultKind, message: str, game: Sequence, trial: int | None, details: str = ""
    ) -> None:
        super().__init__(message)
        self.kind, self.game, self.trial, self.details = kind, game, trial, details
        self.member = 0  # the game's place in its batch
        self.weighs = False  # whether the learner is known to show weights, and not predictions
        self.cause = ""  # what tells it from other faults of its kind
        self.arms: list[int] = []  # those that a bandit drew

    def __reduce__(self) -> tuple[Any, ...]:
        return Fault, (self.kind, str(self), self.game, self.trial), vars(self)


@dataclass(frozen=True)
class ParameterUse:
    """What a claim asks of a learner's parameters.

    `open` are those that it depends on and leaves unset, `fixed` those that it sets, and
    `mentioned` all of its symbols. Those that are `passed_on` reach the learner inside the value of
    another. `model` is the built-in learner whose defaults apply, if any.
    """

    open: frozenset[str]
    fixed: frozenset[str]
    mentioned: frozenset[str]
    passed_on: frozenset[str]
    model: "Learner | None"


@dataclass(frozen=True)
class ParameterPlan:
    """Where each parameter that the user did not set gets its value.

    It is `searched`, within the `limits`, or takes one of boundlab's `defaults`, or is left at one
    of the `own_defaults` that the learner applies by itself.
    """

    searched: frozenset[str]
    defaults: Mapping[str, str]
    own_defaults: Mapping[str, str] = field(default_factory=dict)
    limits: tuple[str, ...] = ()


class Origin(NamedTuple):
    """How a result names its learner. `source` is what a command line needs to run it again."""

    builtin: bool
    program: bool = False
    source: str | None = None
    rule: Mapping[str, Any] | None = None  # the table that defines it


class Learner(ABC):
    """The judge and the search see a learner only through this interface.

    A method's `parameters` say whether it is to work in floats or in balls.
    """

    name: str
    # Each named parameter, with its default.
    parameters: Mapping[str, Any]
    # Values that are passed on as they are, and are not formulas.
    options: Mapping[str, Any] = MappingProxyType({})
    # How far rounding may have moved each prediction that it shows.
    tolerance: float = 0.0
    # Its learning rate as a formula, where that is known for certain.
    rate: str | None = None
    # How a loss, its estimate or its gradient surely moves the weights: by the factor
    # exp(-eta * loss), or by the term -eta * loss.
    descent: Descent | None = None
    # Whether it surely draws an arm in proportion to exp(-rate * unbiased estimate of total loss),
    # at a rate that is constant or falls as 1/sqrt(t).
    unbiased: bool = False
    # The statistics that it keeps itself, each from a sequence and the experts' losses.
    tracks: Mapping[str, Callable[[Sequence, Array], Array]] = MappingProxyType({})
    # Whether it is known to follow its rule at every value, so that only the claim can be wrong.
    trusted: bool = False
    # Whether a batch of games takes it little longer than one.
    batched: bool = False
    # Whether a column of advice may stand for many identical experts.
    crowds: bool = False
    # Whether it can play a trial on which some experts are absent.
    sleeps: bool = False
    # Whether rounding the losses is known to move its weights only a little.
    smooth: bool = False
    # What it is told after a trial. A user's code counts as "full" unless it is plainly a bandit.
    feedback: Feedback = "full"

    @property
    @abstractmethod
    def origin(self) -> Origin: ...

    @property
    def formulas(self) -> "tuple[Formula, ...]":
        """Those by which it plays, if it is written as formulas."""
        return ()

    def runner(self, setting: Setting) -> "type[Runner] | None":
        """What plays its games and confirms its witnesses, if balls and bets are not enough."""
        return None

    def takes(self, name: str) -> bool:
        """Whether it can be given a value for this name."""
        return name in self.parameters

    @property
    def required(self) -> list[str]:
        """The parameters that it must be given."""
        return [*self.parameters]

    @property
    def shows(self) -> Literal["weights", "predictions"] | None:
        """What a user's code shows, if that can be told without running it."""
        return None

    @property
    def own_names(self) -> frozenset[str]:
        """Its real parameters that are not in the table of symbols, and that a claim may use."""
        return frozenset()

    @property
    def vocabulary(self) -> frozenset[str]:
        """The names to which it gives a meaning in a claim, ahead of their usual one."""
        return frozenset()

    def asked(self, claim: Any, against: str | None) -> tuple[Any, str | None]:
        """The claim and the comparator to check, where it has its own for those left out."""
        return claim, against

    def for_the_judge(self, formula: "Formula") -> "Formula":
        """A claim or an assumption, with the names of its `vocabulary` given their meanings."""
        return formula

    def in_setting(self, formula: "Formula", setting: Setting) -> "Formula":
        """The same, where a meaning depends on the setting."""
        return formula

    @property
    def takes_prior(self) -> bool:
        """Whether it can start from a prior that it is given."""
        return False

    def takes_option(self, name: str) -> bool:
        """Whether that value may be something other than a formula."""
        return False

    def with_options(self, options: Mapping[str, Any]) -> Self:
        return self

    @abstractmethod
    def plan_parameters(self, use: ParameterUse, setting: Setting) -> ParameterPlan:
        """Settle the parameters that the user left unset, or refuse one that it does not have."""

    @abstractmethod
    def play(
        self, setting: Setting, parameters: "Parameters", batch: Sequence, rng: np.random.Generator
    ) -> Trace:
        """Play a batch of games. It may raise a `Fault`."""

    @abstractmethod
    def player(
        self, setting: Setting, parameters: "Parameters", game: Sequence, rng: np.random.Generator
    ) -> Player:
        """The learner at the start of one game, whose rows are filled in as it is played."""

    @abstractmethod
    def run(
        self,
        setting: Setting,
        parameters: "Parameters",
        game: Sequence,
        rng: np.random.Generator,
        watch: Iterable[int] | None = None,
    ) -> Trace:
        """Play one game for a user. The trace keeps the log-weights of the experts in `watch`."""

    def run_streamed(
        self, setting: Setting, parameters: "Parameters", game: Sequence
    ) -> Trace | None:
        """A `run` that checks the advice itself, if it has a quicker way and finds no fault."""
        return None

    @abstractmethod
    def replay(self, setting: Setting, parameters: "Parameters", trace: Trace) -> Trace:
        """The trace that a witness is certified from: played again in balls, or as recorded."""

    @abstractmethod
    def weights(self, setting: Setting, parameters: "Parameters", trace: Trace) -> Array:
        """Its weights on each trial of a trace."""

    @abstractmethod
    def losses(self, setting: Setting, trace: Trace, side: int, *, in_balls: bool = False) -> Array:
        """Its loss on each trial: the least that rounding allows for `side` -1, else the most."""

    @abstractmethod
    def worst_losses(
        self, setting: Setting, trace: Trace, expert_losses: Array, side: int
    ) -> Array:
        """The most that it could have been charged on each trial, whatever it had predicted."""

    def follow(
        self, setting: Setting, parameters: "Parameters", batch: Sequence, shown: Array | None
    ) -> list[Array]:
        """A bandit's probabilities where every arm is forced, for each variant that it has.

        It may divide by the probabilities that other code has `shown`, in place of its own.
        """
        raise NotImplementedError

    def moved_predictions(self, setting: Setting, trace: Trace, side: int) -> Array:
        """Its predictions: the lowest that rounding allows for `side` -1, the highest for 1."""
        return trace.predictions

    def leeway(self, setting: Setting, trace: Trace, room: Array) -> Array:
        """How many allowances correct code may be from each prediction. One is worth `room`."""
        return np.ones(())

    def default_of(self, name: str, setting: Setting) -> str | None:
        """The value that boundlab gives a parameter which is left unset, if it has one."""
        return None

    def advice_margin(self, setting: Setting) -> float:
        """How far from 0 and 1 the advice must stay, for its rounding to do no harm."""
        return 0.0

    def sweeps(self, setting: Setting, parameters: "Parameters", game: Sequence) -> bool:
        """Whether it plays this game far faster than trial by trial."""
        return False

    def work(
        self, columns: int, setting: Setting, parameters: "Parameters", shares: Shares = None
    ) -> float:
        """How many weights it handles on one trial."""
        return columns
