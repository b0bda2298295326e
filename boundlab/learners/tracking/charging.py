"""A faster way through trials on which some experts are absent, for a linear mixing step.

An absent expert is charged the learner's loss, which is a function of two weighted sums over those
present. So each trial takes four NumPy calls and a little arithmetic on Python's floats. The caller
scores the weights in the usual way, and keeps them only if it finds the same losses.
"""

import math
from typing import Any

import numpy as np

from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.learners.algorithm import State
from boundlab.numerics.arrays import Array


def can_charge(setting: Setting) -> bool:
    vovk = (setting.prediction, setting.loss) == ("vovk", "square")
    return setting.is_unit and (vovk or (setting.prediction == "draw" and setting.function.bounded))


def charged_sweep(
    matrices: Array, eta: Array, state: State, block: Sequence, draws: bool
) -> tuple[State, State, Array]:
    """The states before each trial of one game, the state after them, and the learner's losses."""
    absent, rate = np.isnan(block.advice), -eta[:, None]
    advice = np.where(absent, 0.0, block.advice)
    losses = block.loss.of_experts(block.outcomes, advice)
    rows = np.zeros((block.T, 4, block.columns))
    rows[:, 0] = np.exp(rate * losses)
    rows[:, 2] = losses if draws else np.exp(rate * (1 - advice) ** 2)
    rows[:, 3] = 1 if draws else np.exp(rate * advice**2)
    rows *= ~absent[:, None]
    rows[:, 1] = absent
    pair, spare, shares = np.array(state), np.empty((2, block.columns)), np.zeros(4)
    weights, spare_weights = pair[0], spare[0]
    entries: Any = shares.data
    history, charges = [], []
    for row, matrix, y, e in zip(
        rows, matrices, block.outcomes.tolist(), eta.tolist(), strict=True
    ):
        history.append(weights.tobytes())
        kept, asleep, above, below = row.dot(weights).tolist()
        charge = above / below
        if not draws:  # Vovk's prediction, which stays in [0, 1] at a mixable rate
            charge = (0.5 + math.log(charge) / (2 * e) - y) ** 2
        charges.append(charge)
        factor = math.exp(-e * charge)
        entries[0] = share = 1 / (kept + factor * asleep)
        entries[1] = factor * share
        weights *= shares.dot(row)
        matrix.dot(pair, spare)
        pair, spare, weights, spare_weights = spare, pair, spare_weights, weights
    before = np.frombuffer(b"".join(history)).reshape(advice.shape)
    return (before,), tuple(pair), np.array(charges)
