"""ML-Poly on gradients, which an audit plays against the best mixture.

Let g be the gradient of a trial's loss at the weights p, and let no two of its entries differ by
more than S. The rule ml-poly is played on the losses (g - min g)/S, which lie in [0, 1]. Its regret
to expert i on the trial is then r_i = (g . p - g_i)/S, and its claim is, for every i,

    sum(r_i) <= sqrt(n*(1 + ln(1 + T))*(1 + sum(r_i^2))).

By convexity the regret to a mixture u is at most sum(g . (p - u)), which is S times the mean of the
left side under u. Putting max_i(r_i^2) for r_i^2 on the right gives `CLAIM`.

An absent expert is taken to have advised the prediction, so its r is 0. The rule's weights on all
the experts then give that same prediction, and its claim still applies.
"""

from collections.abc import Iterable
from dataclasses import replace
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from typing import Any

import numpy as np

from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.core.trace import Trace
from boundlab.formulas import Formula
from boundlab.formulas.parameters import Parameters
from boundlab.formulas.tree import Name, Node, rewritten
from boundlab.learners.algorithm import State
from boundlab.learners.builtin import BuiltIn
from boundlab.learners.rules.definition import define
from boundlab.learners.rules.files import built_in_rules
from boundlab.learners.rules.play import RulePlay
from boundlab.numerics.arrays import Array
from boundlab.numerics.weights import Weights

_RULE = "ml-poly"
CLAIM = "regret <= sqrt(n*(1 + ln(1 + T))*(S^2 + sum(max_i((avg(grad) - grad)^2))))"
BASIS = (
    f"The claim of the rule {_RULE}, by the gradient trick: the rule is played on the gradients "
    "divided by S, the most by which two of them can differ in this range. Coq checks the rule's "
    "claim. The step from there to this bound is by convexity, and no machine has checked it."
)
# The losses with a finite slope on all that an audit allows.
LOSSES = ("square", "absolute", "pinball", "portfolio")


def widest_spread(loss: str, ends: tuple[float, float], tau: Fraction | None = None) -> str:
    """S, rounded up. Only price relatives have other `ends` than 0 and 1."""
    low, high = map(Fraction, ends)
    if loss == "portfolio":
        most = high / low - 1
    else:
        most = Fraction(2 if loss == "square" else 1) if tau is None else max(tau, 1 - tau)
    return f"{Context(3, ROUND_CEILING).divide(most.numerator, most.denominator):f}"


def _handed_regrets(game: Sequence, setting: Setting, parameters: Parameters) -> RulePlay:
    """The rule, with each r as its input. An r that it worked out could miss 0, and gain weight."""
    rule = define(built_in_rules()[_RULE])
    as_input: dict[Node, Node] = {Name("r"): Name("l")}
    state = {
        name: (start, Formula(rewritten(update.tree, as_input.get)))
        for name, (start, update) in rule.state.items()
    }
    return RulePlay(_RULE, replace(rule, state=state), game, {})


class OnGradients(BuiltIn):
    """It plays one game with fixed outcomes, in floats."""

    smooth = False

    def asked(self, claim: Any, against: str | None) -> tuple[Any, str | None]:
        return CLAIM, "mixture"

    def weights(self, setting: Setting, parameters: Parameters, trace: Trace) -> Array:
        assert trace.weights is not None
        return trace.weights

    def run_streamed(self, setting: Setting, parameters: Parameters, game: Sequence) -> None:
        """It has no stream, since its trace keeps the weights on every trial."""

    def run(
        self,
        setting: Setting,
        parameters: Parameters,
        game: Sequence,
        rng: object = None,
        watch: Iterable[int] | None = None,
    ) -> Trace:
        game = game.scored_by(setting.function)
        rule = _handed_regrets(game, setting, parameters)
        state, parts = rule.start(game), []
        for trials in game.blocks():
            *part, state = _play(rule, state, game.trials(trials), parameters.rounded("S"))
            parts.append(part)
        predictions, weights = map(np.concatenate, zip(*parts, strict=True))
        logs = None if watch is None else Weights(weights).in_logs([*watch])
        losses = game.loss.of(game.outcomes, predictions)
        return Trace(game, predictions, losses, log_weights=logs, weights=weights)


def _play(rule: RulePlay, state: State, block: Sequence, S: float) -> tuple[Array, Array, State]:
    """A block's predictions and weights, and the state after it."""
    first, slope, present = state.t, block.loss.slope, ~np.isnan(block.advice)
    assert slope is not None
    # Measured from the least advice, a regret is exactly 0 where the experts agree.
    lows = np.nanmin(block.advice, axis=1)
    heights = np.nan_to_num(block.advice - lows[:, None])
    rows = [*zip(heights, present * 1.0, lows.tolist(), block.outcomes.tolist(), strict=True)]
    gaps, predictions = (present.sum(axis=1) < block.columns).tolist(), np.empty(block.T)

    def regrets(t: int, weights: Array) -> Array:
        t -= first
        height, awake, low, outcome = rows[t]
        if gaps[t]:
            mass = weights.dot(awake)
            weights = weights * awake / mass if mass else awake / awake.sum()
        mean = float(weights.dot(height))
        predictions[t] = made = low + mean
        found: Array = (mean - height) * (slope(outcome, made) / S)
        return found * awake if gaps[t] else found

    weights, state = rule.answered(state, block.T, regrets)
    return predictions, weights.among(present).plain, state


ML_POLY = OnGradients(
    _RULE,
    "is the rule of that name, played on gradients",
    _handed_regrets,
    parameters={"S": None},
    scored_by=LOSSES,
    predictions=("average",),
)
