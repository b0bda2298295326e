"""Learners that predict the weighted average, and update on the gradient at that prediction.

They compete with mixtures of the experts. Exponentiated Gradient and its trackers are the experts
algorithms, fed gradients in place of losses. The theorems are in bounds/theorems.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from boundlab.core.prediction import score
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.core.trace import Trace
from boundlab.errors import BoundlabError
from boundlab.formulas.parameters import Parameters
from boundlab.learners.algorithm import Algorithm, Conversation, Reply, Rows, State, zeros
from boundlab.learners.builtin import BuiltIn
from boundlab.learners.engine import AlgorithmPlayer, Played
from boundlab.learners.fixed_share import to_start_vector
from boundlab.learners.hedge import exponential
from boundlab.learners.mixing_past import UNIFORM_PAST
from boundlab.numerics.arrays import Array, is_one_vector, least
from boundlab.numerics.quick import quick_dot
from boundlab.numerics.simplex import nearest_mixture
from boundlab.numerics.weights import Weights

# The share of an allowance that one addition may cost: by default, about two places of a float32.
_A_ROUNDING = 0.02
_FEW_GAMES, _LONG_GAME = 5, 100


class GradientPlayer(AlgorithmPlayer):
    """A gradient depends on the prediction, so unless it draws, a block goes trial by trial."""

    settle = AlgorithmPlayer.step_through
    sweeps_quickly = False

    def sweep(self, block: Sequence) -> Played:
        if self.setting.prediction == "draw":
            return super().sweep(block)
        if not is_one_vector(block.advice[0]):
            return self.step_through(block)
        advice = dict(enumerate(block.advice, self.t))
        made, weights = self._converse(block, advice.__getitem__, keeps=True)
        assert weights is not None
        own = score(self.setting, weights, block.advice, block.outcomes, made, block.advice, 0)
        return Played(block.outcomes, made, own, weights)

    def stream(self, block: Sequence, rows: Rows) -> tuple[Array, Array]:
        if self.setting.prediction == "draw":
            return super().stream(block, rows)
        made, _ = self._converse(block, rows, keeps=False)
        return made, block.loss.of(block.outcomes, made)

    def _converse(
        self, block: Sequence, rows: Rows, *, keeps: bool
    ) -> tuple[Array, Weights | None]:
        """One game, with each prediction and slope in Python's floats, which are far quicker."""
        setting, trials = self.setting, range(self.t, self.t + block.T)
        outcomes, made, dot = block.outcomes.tolist(), [0.0] * block.T, quick_dot(rows(self.t))
        slope, first, (low, high) = setting.function.slope, self.t, setting.hull
        assert slope is not None

        def gradient(t: int, masses: Array, total: float) -> tuple[float, Array]:
            mean = float(dot(masses, advice := rows(t))) / total
            made[t - first] = mean = low if mean < low else high if mean > high else mean
            return float(slope(outcomes[t - first], mean)), advice

        weights, self.state = self.algorithm.converse(self.state, trials, gradient, keeps=keeps)
        self.t = trials.stop
        return np.array(made), weights

    def update(self, advice: Array, outcome: Any) -> None:
        """An absent expert is taken to have advised the prediction."""
        if self.setting.prediction == "draw":  # the expected loss has the losses for its gradient
            return super().update(advice, outcome)
        _, advice, prediction, present = self._pending
        made, slope = np.asarray(prediction)[..., None], self.setting.function.slope
        assert slope is not None
        advice = advice if present is None else np.where(present, advice, made)
        # A shift of the whole gradient changes no weight. This one makes it exactly 0 where the
        # experts agree, however uncertain the slope.
        gradient = slope(np.asarray(outcome)[..., None], made) * (advice - least(advice))
        self.state = self.algorithm.advance(self.state, gradient, self.t)
        self.t += 1
        return None


@dataclass(frozen=True)
class GradientLearner(BuiltIn):
    """A learner whose algorithm is fed gradients. At a high rate that amplifies any rounding."""

    parameters: Mapping[str, str | None] = field(default_factory=lambda: {"eta": None})
    scored_by: tuple[str, ...] = ("square", "absolute", "hellinger", "entropic", "log", "portfolio")
    predictions: tuple[str, ...] = ("average", "draw")
    rate: str | None = "eta"
    schedules: tuple[str, ...] = ("eta",)
    crowds: bool = True

    smooth = False
    player_type = GradientPlayer

    def _play(self, setting: Setting, parameters: Parameters, batch: Sequence) -> Trace:
        """A few long games are quicker one at a time, since each then goes in Python's floats."""
        few = batch.outcomes.ndim == 2 and batch.size <= _FEW_GAMES and batch.T >= _LONG_GAME
        fixed = batch.thresholds is None and batch.awake is None and not parameters.in_balls
        if not (few and fixed and setting.prediction == "average"):
            return super()._play(setting, parameters, batch)
        runs = [self.run(setting, parameters, batch.member(game)) for game in range(batch.size)]
        made, lost = np.array([(x.predictions, x.losses) for x in runs]).transpose(1, 2, 0)
        final = np.array([run.final_weights for run in runs])
        return Trace(batch.scored_by(setting.function), made, lost, final)

    def default_of(self, name: str, setting: Setting) -> None:
        """The rate at which a loss is mixable means nothing to it."""

    def obstacle(self, setting: Setting) -> str | None:
        return setting.why_no_gradient

    def leeway(self, setting: Setting, trace: Trace, room: Array) -> Array:
        """At a corner any slope is right, so from then on correct code may predict anything."""
        if trace.drawn or not setting.function.has_corner:
            return np.ones(())
        advice = trace.game.advice
        disagree = np.fmax.reduce(advice, axis=-1) > np.fmin.reduce(advice, axis=-1)
        corners = disagree & (abs(trace.predictions - trace.game.outcomes) <= room)
        return np.where(corners.cumsum(axis=0) > corners, np.inf, 1)


class _ProjectingLearner(GradientLearner):
    def amplification(self, setting: Setting, parameters: Parameters, game: Sequence) -> float:
        """A projection adds up n numbers as large as the step, and all may be rounded one way."""
        slope, size = setting.function.slope, abs(game.advice).max()
        if setting.prediction == "draw" or slope is None:
            size = abs(game.scored_by(setting.function).losses).max()
        else:
            size *= abs(slope(game.outcomes[:, None], game.advice)).max()
        rate = parameters.by_trial("eta").max() if "eta" in parameters else 1
        return float(1 + _A_ROUNDING * game.n * (1 + game.n * rate * size))

    def leeway(self, setting: Setting, trace: Trace, room: Array) -> Array:
        """A projection adds up n numbers, and its error moves all n weights, and stays in them."""
        roundings = trace.game.columns**2 * np.ones(trace.losses.shape).cumsum(axis=0)
        return np.asarray(super().leeway(setting, trace, room) + _A_ROUNDING * roundings)


@dataclass(frozen=True)
class ProjectedDescent(Algorithm):
    """A step against the gradient, and then back to the nearest mixture."""

    eta: Array

    def start(self, game: Sequence) -> State:
        return (zeros(game) + game.prior,)

    def update(self, state: State, losses: Array, t: int) -> State:
        return (nearest_mixture(state[0] - self.eta[t] * losses),)

    def converse(self, state: State, trials: range, reply: Reply, *, keeps: bool) -> Conversation:
        shown = [state[0]]
        for t, rate in zip(trials, self.eta[trials.start : trials.stop].tolist(), strict=True):
            size, direction = reply(t, shown[-1], 1.0)
            shown.append(nearest_mixture(shown[-1] - rate * size * direction))
        return Weights(np.array(shown[:-1])) if keeps else None, (shown[-1],)

    def weights(self, state: State, t: Any, present: Array | None = None) -> Weights:
        if present is not None:
            raise BoundlabError(
                "ogd needs every expert on every trial, since those present may have no weight. "
                "Use eg."
            )
        return Weights(state[0])


def _projected(game: Sequence, setting: Setting, p: Parameters) -> Algorithm:
    return ProjectedDescent(p.by_trial("eta"))


_tracking = partial(
    GradientLearner, parameters={"eta": None, "alpha": None}, schedules=("eta", "alpha")
)

LEARNERS = (
    GradientLearner(
        "eg",
        "multiplies each weight by exp(-eta * gradient)",
        exponential("eta", rebuilds=False),
        descent="exponential",
    ),
    _ProjectingLearner(
        "ogd",
        "steps against the gradient, and projects onto the simplex",
        _projected,
        crowds=False,
        descent="additive",
    ),
    _tracking(
        "fixed-share-eg",
        "shares the fraction alpha with the start vector after each step of eg",
        to_start_vector("alpha"),
    ),
    _tracking(
        "uniform-past-eg",
        "mixes in the average of the past posteriors after each step of eg",
        UNIFORM_PAST,
    ),
)
