"""Correct bandits, written in the ways that people write them. None uses boundlab's own code."""

import math
import random

import numpy as np


def softmax(logs):
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()


class Exp3:
    """It shows its probabilities, and leaves the draw to its caller."""

    dtype = np.float64

    def __init__(self, n, eta):
        self.totals, self.eta = np.zeros(n, self.dtype), eta

    def probabilities(self):
        return softmax(-self.eta * self.totals)

    def update(self, arm, loss):
        self.totals[arm] += loss / self.probabilities()[arm]


class Float32Exp3(Exp3):
    dtype = np.float32


class PureExp3:
    """Plain Python, which only selects, with the global generator."""

    def __init__(self, n, eta):
        self.totals, self.eta = [0.0] * n, eta

    def select(self):
        least = min(self.totals)
        weights = [math.exp(self.eta * (least - total)) for total in self.totals]
        total = sum(weights)
        self.p = [weight / total for weight in weights]
        return random.choices(range(len(weights)), self.p)[0]

    def update(self, arm, loss):
        self.totals[arm] += loss / self.p[arm]


class RememberingExp3(PureExp3):
    """It learns of the arm that it selected, whatever it is told, so no draw can be forced."""

    def select(self):
        self.arm = super().select()
        return self.arm

    def probabilities(self):
        return self.p

    def update(self, arm, loss):
        super().update(self.arm, loss)


class Float32SelectingExp3:
    def __init__(self, n, eta, rng):
        self.inner, self.rng = Float32Exp3(n, eta), rng

    def select(self):
        totals = self.inner.probabilities().cumsum(dtype=float)
        return totals.searchsorted(self.rng.random() * totals[-1], "right")

    def update(self, arm, loss):
        self.inner.update(arm, loss)


class TunedExp3(Exp3):
    def __init__(self, n, T):
        super().__init__(n, math.sqrt(2 * math.log(n) / (n * T)))


class AnytimeExp3(Exp3):
    def __init__(self, n):
        super().__init__(n, math.sqrt(math.log(n) / n))
        self.first, self.t = self.eta, 1

    def update(self, arm, loss):
        super().update(arm, loss)
        self.t += 1
        self.eta = self.first / math.sqrt(self.t)


class LaggingAnytimeExp3(AnytimeExp3):
    """On trial t it uses the rate of trial t - 1, as some books do."""

    def update(self, arm, loss):
        super().update(arm, loss)
        self.eta = self.first / math.sqrt(self.t - 1)


class Exp3IX(Exp3):
    def update(self, arm, loss):
        self.totals[arm] += loss / (self.probabilities()[arm] + self.eta / 2)


class Exp3Gains:
    """It takes rewards, and both shows its probabilities and selects."""

    dtype = np.float64

    def __init__(self, n, gamma, seed):
        self.logs, self.gamma, self.random = np.zeros(n, self.dtype), gamma, random.Random(seed)

    def select(self):
        self.p = (1 - self.gamma) * softmax(self.logs) + self.gamma / len(self.logs)
        return self.random.choices(range(len(self.p)), self.p.tolist())[0]

    def probabilities(self):
        return self.p

    def update(self, arm, reward):
        self.logs[arm] += self.gamma / len(self.p) * reward / self.p[arm]


class Float32Exp3Gains(Exp3Gains):
    dtype = np.float32


class Float32Exp3S:
    """Its weights are normalised on each trial."""

    def __init__(self, n, gamma, alpha):
        self.weights, self.gamma, self.alpha = np.full(n, 1 / n, np.float32), gamma, alpha

    def probabilities(self):
        return (1 - self.gamma) * self.weights + self.gamma / len(self.weights)

    def update(self, arm, loss):
        n, weights = len(self.weights), self.weights.copy()
        weights[arm] *= math.exp(self.gamma / n * (1 - loss) / self.probabilities()[arm])
        weights += math.e * self.alpha / n
        self.weights = weights / weights.sum()


class TsallisInf:
    """Newton's method, which stops once the sum is within 1e-9 of 1."""

    def __init__(self, n):
        self.totals, self.t = [0.0] * n, 1

    def probabilities(self):
        eta = 2 / math.sqrt(self.t)
        x = min(self.totals) - 2 / eta
        while sum(p := [4 / (eta * (total - x)) ** 2 for total in self.totals]) > 1 + 1e-9:
            x -= (sum(p) - 1) / (eta * sum(each**1.5 for each in p))
        self.p = p
        return p

    def update(self, arm, loss):
        self.totals[arm] += loss / self.p[arm]
        self.t += 1
