"""Learners that are known only by what they show, in floats that may have been rounded."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

import numpy as np

from boundlab.advice import assign
from boundlab.core.learner import Learner, Origin, ParameterPlan, ParameterUse
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.core.trace import Trace
from boundlab.errors import BoundlabError
from boundlab.formulas.parameters import Parameters
from boundlab.formulas.symbols import EXPLORATION_LIMITS, SYMBOLS, of_kind
from boundlab.numerics.arrays import Array, balls, least
from boundlab.usercode.scoring import scored
from boundlab.usercode.tolerance import (
    ADVICE_MARGIN,
    DEFAULT_TOLERANCE,
    FLOAT64_ROUNDING,
    allowances,
    forgiven_losses,
)

# The usual names under which code asks for randomness.
SEEDS = ("rng", "seed", "random_state")
# boundlab has a value for each of these, so the user need give none.
SUPPLIED = (*SEEDS, "n", "T", "prior")
# These are passed only to code that names them, and not into its **kwargs.
NEVER_UNASKED = (*SEEDS, "prior", *of_kind("size", "count"))


class Observed(Learner):
    """It cannot be replayed in balls, so a witness is certified from what it was seen to do."""

    @property
    def whole_names(self) -> frozenset[str]:
        """Those of its `own_names` that take only whole numbers."""
        return frozenset()

    def plan_parameters(self, use: ParameterUse, setting: Setting) -> ParameterPlan:
        needed, defaults = set(use.open), {}
        for name in sorted((needed & SYMBOLS.keys()) - {"B"}):
            if not self.takes(name) and name not in use.passed_on:
                eta = use.model.default_of(name, setting) if use.model and name == "eta" else None
                # See `rates.py` for what becomes of a refutation at this default.
                unset = sorted(self.own_names - use.mentioned)
                if not eta or (unset and setting.function.bounded):
                    raise BoundlabError(
                        f"The claim depends on {name}, which {self.name} does not take. "
                        + how_to_give(name, unset)
                    )
                defaults[name] = eta
        for name in self.required:
            if name not in use.fixed and name not in self.options:
                if name not in of_kind("parameter", "count") | use.open:
                    raise BoundlabError(f"{self.name} needs a value for {name}: {assign(name)}")
                needed.add(name)
        settled = {*use.mentioned, *needed, *self.options, *self.required, *SUPPLIED}
        own = {
            name: repr(default)
            for name, default in self.parameters.items()
            if name not in settled and type(default) in (int, float)
        }
        limits = tuple(f"floor({name}) = {name}" for name in sorted(needed & self.whole_names))
        if setting.bandit and "gamma" in needed | (use.fixed if use.model else frozenset()):
            limits += EXPLORATION_LIMITS
        return ParameterPlan(frozenset(needed - defaults.keys()), defaults, own, limits)

    def run(
        self,
        setting: Setting,
        parameters: Parameters,
        game: Sequence,
        rng: np.random.Generator,
        watch: Iterable[int] | None = None,
    ) -> Trace:
        if watch is not None:
            raise BoundlabError("Only a built-in learner's weights can be watched.")
        return self.play(setting, parameters, game.as_batch(), rng).member(0, game.T)

    def replay(self, setting: Setting, parameters: Parameters, trace: Trace) -> Trace:
        return trace

    def weights(self, setting: Setting, parameters: Parameters, trace: Trace) -> Array:
        if trace.weights is None:
            raise BoundlabError(
                f"avg and variance need the weights of {self.name}, which shows none, or none that "
                "repeat. Give it weights() and update(losses), and no predict(), which would be "
                "used in their place. Or state a bound that needs no weights."
            )
        return balls(trace.weights) if parameters.in_balls else trace.weights

    def losses(self, setting: Setting, trace: Trace, side: int, *, in_balls: bool = False) -> Array:
        return forgiven_losses(setting, trace, self.tolerance, side=side, in_balls=in_balls)

    def moved_predictions(self, setting: Setting, trace: Trace, side: int) -> Array:
        """Even with no allowance they move, so that at a corner any slope may have been meant."""
        room = allowances(setting, trace.game, max(self.tolerance, FLOAT64_ROUNDING))
        return np.asarray((trace.predictions + side * room).clip(*setting.function.domain))

    def worst_losses(
        self, setting: Setting, trace: Trace, expert_losses: Array, side: int
    ) -> Array:
        """A draw does no worse than the worst expert, and a prediction than the wrong end."""
        if setting.prediction == "draw" or not setting.function.has_outcomes:
            worst = replace(trace, losses=-least(-expert_losses)[..., 0], drawn=True)
        else:
            outcomes, (low, high) = trace.game.outcomes, np.clip(setting.hull, -1e100, 1e100)
            at_low, at_high = (setting.function.of(outcomes, 0 * outcomes + x) for x in (low, high))
            wrong_end = low + (high - low) * (at_low <= at_high)
            worst = replace(trace, predictions=wrong_end, drawn=False)
        return self.losses(setting, worst, side)

    def advice_margin(self, setting: Setting) -> float:
        return 0.0 if setting.finite else ADVICE_MARGIN


def how_to_give(name: str, own_names: list[str]) -> str:
    """How to tie a claim's parameter to one of the code's own, or else to set it."""
    ties = "".join(f"If {name} is its {own}, add {assign(own, name)}. " for own in own_names)
    return f"{ties}To say which value the code uses, add {assign(name)}"


@dataclass(frozen=True)
class Recorded(Observed):
    """The `predictions` that a system made in one game: a log, or a saved witness.

    Where it drew an expert, `expected_losses` are what it is charged. If its parameters `were_set`
    by the user, any of them may be named. `searched` are those that the search gave values to.
    """

    name: str
    tolerance: float = DEFAULT_TOLERANCE
    were_set: bool = False
    predictions: Array = field(default_factory=lambda: np.zeros(0))
    expected_losses: Array | None = None
    searched: frozenset[str] = frozenset()
    parameters: Mapping[str, Any] = field(default_factory=dict, init=False)

    @property
    def own_names(self) -> frozenset[str]:
        return self.searched.difference(SYMBOLS)

    @property
    def origin(self) -> Origin:
        return Origin(builtin=False)

    @property
    def takes_prior(self) -> bool:
        return self.were_set

    def takes(self, name: str) -> bool:
        return self.were_set and name not in NEVER_UNASKED

    def play(
        self, setting: Setting, parameters: Parameters, batch: Sequence, rng: object = None
    ) -> Trace:
        """The trace of its own game, which is given as a batch of one."""
        trace = scored(batch, setting, self.predictions.reshape(batch.T, 1), self.tolerance)
        if self.expected_losses is None:
            return trace
        return replace(trace, losses=self.expected_losses.reshape(batch.T, 1), drawn=True)

    def weights(self, setting: Setting, parameters: Parameters, trace: Trace) -> NoReturn:
        raise BoundlabError(
            f"The claim needs the weights of {self.name}, and only its predictions were recorded. "
            "State a bound that needs none."
        )

    def player(
        self, setting: Setting, parameters: Parameters, game: Sequence, rng: object = None
    ) -> NoReturn:
        raise BoundlabError(
            f"The predictions of {self.name} were recorded, so it cannot play anew."
        )
