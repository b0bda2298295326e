"""Users' code for claims with sums, priors, gains, absences, intervals and mixtures.

Each correct learner is followed by one with a single fault.
"""

import numpy as np


def softmax(scores):
    weights = np.exp(scores - scores.max())
    return weights / weights.sum()


class Hedge:
    def __init__(self, n, eta):
        self.scores, self.eta = np.zeros(n), eta

    def weights(self):
        return softmax(self.scores)

    def update(self, losses):
        self.scores -= self.eta * losses


class ClipsLosses(Hedge):
    def update(self, losses):
        super().update(losses.clip(0, 1))


class FromPrior(Hedge):
    def __init__(self, n, eta, prior):
        self.scores, self.eta = np.log(prior), eta


class IgnoresPrior(Hedge):
    def __init__(self, n, eta, prior):
        super().__init__(n, eta)


class OnGains(Hedge):
    def update(self, gains):
        self.scores += self.eta * gains


class ShunsGains(Hedge):
    def update(self, gains):
        super().update(gains)


class Specialists(Hedge):
    def weights(self, awake):
        return softmax(np.where(awake, self.scores, -np.inf))

    def update(self, losses):
        awake = ~np.isnan(losses)
        own = self.weights(awake)[awake] @ losses[awake]
        super().update(np.where(awake, losses, own))


class SleepIsFree(Specialists):
    def update(self, losses):
        Hedge.update(self, np.nan_to_num(losses))


class Multiplicative(Hedge):
    def __init__(self, n, epsilon):
        super().__init__(n, epsilon)

    def update(self, losses):
        self.scores += np.log1p(-self.eta * losses)


class HalfStep(Multiplicative):
    def update(self, losses):
        super().update(losses / 2)


class Slow(Hedge):
    def __init__(self, n, slowness: int):
        assert type(slowness) is int
        super().__init__(n, 1 / slowness)


class MLpol:
    def __init__(self, n):
        self.regrets, self.squares = np.zeros(n), np.zeros(n)

    def weights(self):
        weights = self.regrets.clip(0) / (1 + self.squares)
        return weights / weights.sum() if weights.any() else softmax(weights)

    def update(self, losses):
        regrets = self.weights() @ losses - losses
        self.regrets += regrets
        self.squares += regrets**2


class FollowsTheLeader(MLpol):
    def weights(self):
        return np.arange(len(self.regrets)) == self.regrets.argmax()


class Portfolio(Hedge):
    """The exponentiated gradient of the logarithm of wealth."""

    def update(self, relatives):
        self.scores += self.eta * relatives / (self.weights() @ relatives)


class BuysAndHolds(Hedge):
    def update(self, relatives):
        self.scores += np.log(relatives)


class Gradient:
    """The exponentiated gradient of the square loss. It shows no weights."""

    def __init__(self, n, eta):
        self.scores, self.eta = np.zeros(n), eta

    def predict(self, advice):
        return softmax(self.scores) @ advice

    def update(self, advice, outcome):
        self.scores -= self.eta * 2 * (self.predict(advice) - outcome) * advice


class OwnLosses(Gradient):
    def update(self, advice, outcome):
        self.scores -= self.eta * (advice - outcome) ** 2


class Samples(Hedge):
    def __init__(self, n, eta, rng):
        super().__init__(n, eta)
        self.rng = rng

    def weights(self):
        chosen = (self.scores + self.rng.gumbel(size=len(self.scores))).argmax()
        return (np.arange(len(self.scores)) == chosen).astype(float)


class SamplesClipped(Samples):
    def update(self, losses):
        super().update(losses.clip(0, 1))


class SamplesAndShares(Samples):
    """Fixed Share with alpha = 1/10."""

    def update(self, losses):
        posterior = softmax(self.scores - self.eta * losses)
        self.scores = np.log(0.9 * posterior + 0.1 / len(losses))
