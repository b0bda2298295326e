"""Learners as libraries write them, some right and some with the faults that libraries have had."""

import math

import numpy as np

from zoo import valid


class NamesItsRate(valid.Hedge):
    def __init__(self, n, step_size=0.1):
        super().__init__(n, step_size)


class HasAProperty(valid.Hedge):
    weights = property(valid.Hedge.weights)


class HasAnAttribute(valid.Hedge):
    def __init__(self, n, eta):
        super().__init__(n, eta)
        self.weights = valid.Hedge.weights(self)

    def update(self, losses):
        super().update(losses)
        self.weights = valid.Hedge.weights(self)


class SlowAndNeedsTwo(valid.Hedge):
    def __init__(self, n, eta):
        super().__init__(n, eta / 3)
        self.other = 1 / (n - 1)


class TakesLogsOfBoth(valid.Bayes):
    """0 * log(0) is NaN."""

    def update(self, advice, outcome):
        self.logs += outcome * np.log(advice) + (1 - outcome) * np.log(1 - advice)
        self.logs -= np.logaddexp.reduce(self.logs)


class TakesLogsOfAlpha(valid.FixedShare):
    def __init__(self, n, alpha):
        super().__init__(n, alpha)
        self.odds = math.log(alpha) - math.log(1 - alpha)


def zero_means_unset(n, alpha):
    return valid.FixedShare(n, alpha or 0.01)


def caps_its_rate(n, eta):
    return valid.Hedge(n, min(eta, 10))


def floors_its_rate(n, eta):
    return valid.Hedge(n, max(eta, 0.002))


class RegretMatching:
    def __init__(self, n):
        self.regrets = np.zeros(n)

    def weights(self):
        gains = self.regrets.clip(0) + (self.regrets.max() <= 0)
        return gains / gains.sum()

    def update(self, losses):
        self.regrets += self.weights() @ losses - losses


class RegretMatchingPlus(RegretMatching):
    def update(self, losses):
        super().update(losses)
        self.regrets = self.regrets.clip(0)


class FloorsTheAwakeWeight:
    def __init__(self, n, eta):
        self.hedge = valid.Hedge(n, eta)

    def predict(self, advice):
        weights = self.hedge.weights() * ~np.isnan(advice)
        return weights @ np.nan_to_num(advice) / max(weights.sum(), 1e-12)

    def update(self, advice, outcome):
        said = np.where(np.isnan(advice), self.predict(advice), advice)
        self.hedge.update((said - outcome) ** 2)


class StrictHalving(valid.Halving):
    """Undefined once every expert has erred."""

    def update(self, advice, outcome):
        self.pool = {i for i in self.pool if advice[i] == outcome}
        self.share = 1 / len(self.pool)


class Float32Descent:
    """Projected gradient descent, whose long cumulative sums are rounded one way."""

    def __init__(self, n, eta):
        self.w, self.eta = np.full(n, 1 / n, np.float32), np.float32(eta)

    def predict(self, advice):
        return self.w @ advice.astype(np.float32)

    def update(self, advice, outcome):
        slope = 2 * (self.predict(advice) - np.float32(outcome))
        moved = self.w - self.eta * slope * advice.astype(np.float32)
        levels = (np.sort(moved)[::-1].cumsum() - 1) / np.arange(
            1, len(moved) + 1, dtype=np.float32
        )
        self.w = np.maximum(moved - levels.max(), 0)
