"""A learner that boundlab runs itself: an algorithm, with its name, parameters and settings."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from boundlab.advice import assign
from boundlab.core.learner import Descent, Learner, Origin, ParameterPlan, ParameterUse
from boundlab.core.losses import CLASSICAL_LOSSES, LOSSES
from boundlab.core.mixability import default_eta
from boundlab.core.sequence import Sequence, Shares
from boundlab.core.setting import Feedback, Setting
from boundlab.core.trace import Trace
from boundlab.core.variable import Variable
from boundlab.errors import BoundlabError
from boundlab.formulas.parameters import Parameters
from boundlab.formulas.symbols import SYMBOLS
from boundlab.learners import engine, streaming
from boundlab.learners.algorithm import Algorithm
from boundlab.numerics.arrays import Array, around, in_balls

# Makes the algorithm for one game.
Recipe = Callable[[Sequence, Setting, Parameters], Algorithm]

# Limits on the weights handled in one trial and in one game. They apply only to a learner that
# handles more than one weight for each expert.
MAX_TRIAL_WORK = 2e7
MAX_RUN_WORK = 2e10

_FLOAT_WEIGHT_ERROR = 1e-12
_UNBOUNDED_LOSS = 1e200  # stands for the worst that an unbounded loss can be
# If a claim uses the first parameter and the learner has only the second, these are the usual
# definitions of the first, which the error suggests.
_CONVERSIONS: dict[tuple[str, ...], tuple[str, ...]] = {
    ("beta", "eta"): ("exp(-eta)",),
    ("eta", "beta"): ("ln(1/beta)", "1-beta"),
}


@dataclass(frozen=True)
class BuiltIn(Learner):
    """A built-in learner: the `recipe` for its algorithm, and the settings in which it can play.

    `parameters` maps each numeric parameter to its default, or to None. A parameter named eta
    defaults to the largest value at which the loss is mixable. The first of `scored_by`,
    `predictions` and `updates` is the default.

    `rate` is a formula for its learning rate. `tracks` computes statistics of its own, such as
    AdaHedge's gap. `crowds` says that a column of advice may stand for many identical experts.
    """

    name: str
    summary: str
    recipe: Recipe
    parameters: Mapping[str, str | None] = field(default_factory=dict)
    # The default loss for a user's version of it, where that is not the first of `scored_by`.
    code_scored_by: str | None = None
    scored_by: tuple[str, ...] = (
        "square",
        *(name for name in CLASSICAL_LOSSES if name != "square"),
    )
    predictions: tuple[str, ...] = ("vovk", "average", "draw")
    updates: tuple[str, ...] = ("mix",)
    rate: str | None = None
    tracks: Mapping[str, Callable[[Sequence, Array], Array]] = field(default_factory=dict)
    schedules: tuple[str, ...] = ()  # the parameters that may vary with t
    crowds: bool = False
    descent: Descent | None = None
    takes_scheme: bool = False
    limits: tuple[str, ...] = ()  # where it is defined, if not on its parameters' whole domains
    # How many weights it handles on a trial, if not n.
    cost: Callable[[int, Setting, Parameters, Shares], float] | None = None
    alternative: str = ""  # what the error suggests when the cost is over the limit

    signed: bool = True  # whether it can take negative losses

    feedback: Feedback = "full"

    trusted = batched = sleeps = smooth = True
    player_type = engine.AlgorithmPlayer

    @property
    def takes_prior(self) -> bool:
        return True

    @property
    def variables(self) -> tuple[Variable, ...]:
        """What it reads of a game, if it confines that to ranges of its own."""
        return ()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it by name, since its algorithm compares some constants by identity."""
        from boundlab.learners import built_in

        return built_in, (self.name,)

    def given(self, names: Iterable[str]) -> "BuiltIn":
        """The learner for a user who sets these names."""
        return self

    @property
    def origin(self) -> Origin:
        return Origin(builtin=True)

    @property
    def own_names(self) -> frozenset[str]:
        return frozenset(self.parameters.keys() - SYMBOLS.keys())

    @property
    def losses_taken(self) -> tuple[str, ...]:
        """Those that it is `scored_by`, and those that are like them."""
        alike = (
            loss.name
            for loss in LOSSES.values()
            if loss.like in self.scored_by and {*loss.predictions} & {*self.predictions}
        )
        return tuple(dict.fromkeys((*self.scored_by, *alike)))

    def obstacle(self, setting: Setting) -> str | None:
        """What it needs that a setting with its loss and its rule may still lack."""
        return None

    def amplification(self, setting: Setting, parameters: Parameters, game: Sequence) -> float:
        """How many allowances the rounding of one textbook update may cost in this game."""
        return 1

    def default_of(self, name: str, setting: Setting) -> str | None:
        return default_eta(setting) if name == "eta" else self.parameters[name]

    def plan_parameters(self, use: ParameterUse, setting: Setting) -> ParameterPlan:
        for name in sorted((use.open & SYMBOLS.keys()) - self.parameters.keys() - {"B"}):
            raise BoundlabError(f"{self.name} has no parameter {name}. {self._fix(name, use)}")
        unset = [name for name in self.parameters if name not in use.fixed | use.open]
        defaults = {name: value for name in unset if (value := self.default_of(name, setting))}
        return ParameterPlan(use.open | {*unset} - defaults.keys(), defaults, limits=self.limits)

    def _fix(self, name: str, use: ParameterUse) -> str:
        """What to do about a claim in a parameter that this learner lacks."""
        if usual := _CONVERSIONS.get((name, *self.parameters)):
            return f"Add {' or '.join(assign(name, x) for x in usual)}, as your source defines it."
        renamings = "".join(
            f"If it is your letter for {own}, add {assign(name, own)}. "
            for own in self.parameters
            if own not in use.mentioned
        )
        return f"{renamings}If it is a constant, give it a value: {assign(name)}"

    def work(
        self, columns: int, setting: Setting, parameters: Parameters, shares: Shares = None
    ) -> float:
        return min(self.cost(columns, setting, parameters, shares), 1e300) if self.cost else columns

    def sweeps(self, setting: Setting, parameters: Parameters, game: Sequence) -> bool:
        fixed = game.thresholds is None and game.awake is None
        return fixed and self.player(setting, parameters, game).sweeps_quickly

    def player(
        self, setting: Setting, parameters: Parameters, game: Sequence, rng: object = None
    ) -> engine.AlgorithmPlayer:
        if game.n != game.columns and not self.crowds:
            raise BoundlabError(f"For {self.name}, each expert needs a column of its own.")
        work = self.work(game.columns, setting, parameters, game.shares)
        if work > game.columns and (work > MAX_TRIAL_WORK or work * game.T > MAX_RUN_WORK):
            raise BoundlabError(
                f"{self.name} is too slow for n = {game.n} and T = {game.T}: the limits are "
                f"{MAX_TRIAL_WORK:.0e} weights a trial and {MAX_RUN_WORK:.0e} in all. "
                f"Use {self.alternative}."
            )
        algorithm = self.recipe(game, setting, parameters)
        eta = parameters.by_trial("eta") if setting.prediction == "vovk" else np.zeros(game.T)
        return self.player_type(algorithm, setting, eta, algorithm.start(game))

    def play(
        self, setting: Setting, parameters: Parameters, batch: Sequence, rng: object = None
    ) -> Trace:
        """One game and a batch are played alike, in floats or balls, with no random number."""
        if batch.outcomes.shape[1:] == (1,):  # without the extra axis, a trial takes half the time
            return self.play(setting, parameters, batch.member(0)).as_batch()
        return self._play(setting, parameters, batch)

    def _play(self, setting: Setting, parameters: Parameters, batch: Sequence) -> Trace:
        return self.run(setting, parameters, batch)

    def run(
        self,
        setting: Setting,
        parameters: Parameters,
        game: Sequence,
        rng: object = None,
        watch: Iterable[int] | None = None,
    ) -> Trace:
        return engine.play(self.player(setting, parameters, game), game, watch)

    def run_streamed(
        self, setting: Setting, parameters: Parameters, game: Sequence
    ) -> Trace | None:
        if game.columns < streaming.FEWEST_EXPERTS:
            return None
        return streaming.play(self.player(setting, parameters, game), game)

    def replay(self, setting: Setting, parameters: Parameters, trace: Trace) -> Trace:
        return self.play(setting, parameters, trace.game.in_balls())

    def weights(self, setting: Setting, parameters: Parameters, trace: Trace) -> Array:
        """The weights on each trial. Few claims need them, so most learners replay the game."""
        if (weights := trace.weights) is None or in_balls(weights) != parameters.in_balls:
            game = trace.game.scored_by(setting.function)
            player = self.player(setting, parameters, game)
            weights = engine.play(player, game, keeps_weights=True).weights
        assert weights is not None
        if parameters.in_balls and not in_balls(weights):  # a vote needs only floats of them
            return around(weights, _FLOAT_WEIGHT_ERROR)
        return weights

    def losses(self, setting: Setting, trace: Trace, side: int, *, in_balls: bool = False) -> Array:
        return trace.losses

    def worst_losses(
        self, setting: Setting, trace: Trace, expert_losses: Array, side: int
    ) -> Array:
        return np.full(trace.losses.shape, min(float(setting.loss_ends[1]), _UNBOUNDED_LOSS))
