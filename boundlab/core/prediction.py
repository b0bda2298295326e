"""How weights and advice become a prediction, and what that prediction loses."""

from typing import Any

import numpy as np

from boundlab.core.losses import LOSSES, hellinger, relative_entropy
from boundlab.core.setting import Setting
from boundlab.numerics.arrays import Array, clip, expm1, in_balls, like, log, log1p, lowest
from boundlab.numerics.weights import Weights

# Vovk's rule divides by the rate, so below this one it must guard its digits.
_SMALL_RATE = 0.01
# Below this rate, exp(-eta * loss) is far from underflow for a loss in [0, 1].
_LARGE_RATE = 400
# This near 0 or 1, a square root makes a prediction's rounding visible in the Hellinger loss.
_EDGE = 1e-6
_BOTH = np.array([0.0, 1.0])


def predict(setting: Setting, weights: Weights, advice: Array, eta: Any) -> Array:
    """The prediction by the setting's rule. A draw shows its mean. Only Vovk's rule reads `eta`."""
    if setting.prediction == "vote":
        return like(advice, weights.mean(advice) >= weights.mean(1 - advice))
    if setting.prediction == "vovk" and setting.function.bounded:
        if setting.is_unit:
            return _vovks_prediction(setting.loss, weights, advice, np.asarray(eta))
        low, high = (like(advice, end) for end in setting.ends)
        width = high - low  # only the square loss comes here, and it scales as the width squared
        unit = _vovks_prediction(setting.loss, weights, (advice - low) / width, eta * width**2)
        return np.asarray(low + width * unit)
    return clip(weights.mean(advice)) if setting.is_unit else weights.mean(advice)


def _vovks_prediction(loss: str, weights: Weights, advice: Array, eta: Any) -> Array:
    eta = np.asarray(eta)
    careful = not in_balls(eta) and lowest(eta) < _SMALL_RATE
    return _vovk(loss, *_mix_losses(loss, weights, advice, eta, careful))


def _mix_losses(loss: str, weights: Weights, advice: Array, eta: Array, careful: bool) -> Array:
    """g(0) and g(1): what the learner may lose on each outcome."""
    log_mean_exp = weights.careful_log_mean_exp if careful else weights.log_mean_exp
    outcomes = like(advice, _BOTH).reshape(2, *[1] * advice.ndim)
    exponents = LOSSES[loss].of(outcomes, advice)
    exponents *= -eta[..., None]
    return _allowances(loss, log_mean_exp(exponents), eta)


def _allowances(loss: str, log_means: Array, eta: Array) -> Array:
    inverse_c = -2 * log1p(expm1(-eta) / 2) if loss == "absolute" else eta
    return np.asarray(log_means / -inverse_c)


def _vovk(loss: str, if_0: Array, if_1: Array) -> Array:
    if loss == "hellinger":
        return clip(((1 - if_1) * (1 - if_1) + if_0 * (2 - if_0)) / 2)
    return clip((1 + if_0 - if_1) / 2)


def needs_only_means(setting: Setting, eta: Array) -> bool:
    """Whether a few plain means give each prediction, with all the digits that its loss needs."""
    if not setting.function.bounded:
        return False
    if setting.prediction == "vovk" and not _SMALL_RATE <= eta.min() <= eta.max() < _LARGE_RATE:
        return False
    in_range = setting.is_unit or setting.prediction != "vovk"
    return setting.prediction == "draw" or (in_range and setting.loss != "hellinger")


def vovk_from_means(loss: str, means: Array, eta: Array) -> Array:
    """Vovk's prediction, from the mean of exp(-eta * loss) at the outcome 0, and that at 1."""
    return _vovk(loss, *_allowances(loss, log(means), eta))


def score(
    setting: Setting,
    weights: Weights,
    advice: Array,
    outcomes: Array,
    predictions: Array,
    expert_losses: Array,
    eta: Any,
) -> Array:
    """The learner's loss; for a draw, its expectation."""
    loss = setting.function
    if setting.prediction == "draw":
        return weights.mean(expert_losses)
    rough = loss.name == "hellinger" and not in_balls(advice)
    if rough and abs(predictions - 0.5).max() > 0.5 - _EDGE:
        if setting.prediction == "average":
            return hellinger(outcomes, weights.mean(advice), weights.mean(1 - advice))
        if_0, if_1 = _mix_losses(loss.name, weights, advice, np.asarray(eta), careful=True)
        return hellinger(outcomes, _vovk(loss.name, if_0, if_1), _vovk(loss.name, if_1, if_0))
    if loss.bounded:
        return loss.of(outcomes, predictions)
    # A prediction that rounds to 0 or 1 would lose infinitely much, so score it from the weights.
    yes = weights.log_mean(advice, lambda: log(advice))
    if not loss.has_outcomes:
        return np.asarray(0 - yes)
    no = weights.log_mean(1 - advice, lambda: log(1 - advice))
    return relative_entropy(outcomes, yes, no)
