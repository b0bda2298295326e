"""Correct learners, in every shape and many styles. None may ever be refuted."""

import math
import random

import numpy as np


class WeightedMajority:
    def __init__(self, n, beta=0.5):
        self.beta, self.mistakes = beta, [0] * n

    def predict(self, advice):
        fewest, votes = min(self.mistakes), [0.0, 0.0]
        for mistakes, said in zip(self.mistakes, advice, strict=True):
            votes[int(said)] += self.beta ** (mistakes - fewest)
        return int(votes[1] >= votes[0])

    def update(self, advice, outcome):
        for i, said in enumerate(advice):
            if said != outcome:
                self.mistakes[i] += 1


class ConservativeMajority:
    """Updates only on its own mistakes, and breaks ties to 0."""

    def __init__(self, n, beta=0.5):
        self.step, self.logs = np.log(beta), np.zeros(n)

    def predict(self, advice):
        weights = np.exp(self.logs - self.logs.max())
        self.guess = weights[advice == 1].sum() > weights[advice == 0].sum()
        return self.guess

    def update(self, advice, outcome):
        if self.guess != outcome:
            self.logs[advice != outcome] += self.step


class MajorityWeights:
    def __init__(self, n, beta):
        self.beta, self.mistakes = beta, np.zeros(n)

    def weights(self):
        weights = self.beta ** (self.mistakes - self.mistakes.min())
        return weights / weights.sum()

    def update(self, losses):
        self.mistakes += losses


class Halving:
    def __init__(self, n):
        self.n, self.pool = n, set(range(n))

    def predict(self, advice):
        return 2 * sum(advice[i] for i in self.pool) >= len(self.pool)

    def update(self, advice, outcome):
        self.pool = {i for i in self.pool if advice[i] == outcome} or set(range(self.n))


class Hedge:
    def __init__(self, n, eta):
        self.eta, self.totals = eta, np.zeros(n)

    def weights(self):
        weights = np.exp(-self.eta * (self.totals - self.totals.min()))
        return weights / weights.sum()

    def update(self, losses):
        self.totals += losses


class PureHedge:
    def __init__(self, n, eta):
        self.eta, self.logs = eta, [0.0] * n

    def weights(self):
        top = max(self.logs)
        weights = [math.exp(log - top) for log in self.logs]
        total = sum(weights)
        return [weight / total for weight in weights]

    def update(self, losses):
        self.logs = [log - self.eta * loss for log, loss in zip(self.logs, losses, strict=True)]


class Float32Hedge:
    def __init__(self, n, eta):
        self.eta, self.logs = np.float32(eta), np.zeros(n, dtype=np.float32)

    def weights(self):
        weights = np.exp(self.logs)
        return weights / weights.sum()

    def update(self, losses):
        self.logs -= self.eta * losses.astype(np.float32)
        self.logs -= self.logs.max()


class TunedHedge:
    def __init__(self, n, T):
        self.eta, self.totals = math.sqrt(8 * math.log(n) / T), np.zeros(n)

    def weights(self):
        logs = -self.eta * self.totals
        return np.exp(logs - np.logaddexp.reduce(logs))

    def update(self, losses):
        self.totals += losses


class AnytimeHedge:
    def __init__(self, n):
        self.t, self.totals = 1, np.zeros(n)

    def weights(self):
        eta = 2 * math.sqrt(math.log(len(self.totals)) / self.t)
        weights = np.exp(-eta * (self.totals - self.totals.min()))
        return weights / weights.sum()

    def update(self, losses):
        self.t += 1
        self.totals += losses


class Bayes:
    def __init__(self, n):
        self.logs = np.full(n, -np.log(n))

    def predict(self, advice):
        return np.exp(self.logs) @ advice

    def update(self, advice, outcome):
        self.logs += np.log(advice if outcome else 1 - advice)
        self.logs -= np.logaddexp.reduce(self.logs)


class Float32Bayes:
    def __init__(self, n):
        self.logs = np.zeros(n, dtype=np.float32)

    def predict(self, advice):
        weights = np.exp(self.logs)
        return weights @ advice.astype(np.float32) / weights.sum()

    def update(self, advice, outcome):
        said = advice.astype(np.float32)
        self.logs += np.log(said if outcome else 1 - said)
        self.logs -= self.logs.max()


class AggregatingAlgorithm:
    """Vovk's prediction for square loss."""

    def __init__(self, n, eta=2.0):
        self.eta, self.logs = eta, np.zeros(n)

    def predict(self, advice):
        if_0 = np.logaddexp.reduce(self.logs - self.eta * advice**2)
        if_1 = np.logaddexp.reduce(self.logs - self.eta * (1 - advice) ** 2)
        return 0.5 + (if_1 - if_0) / (2 * self.eta)

    def update(self, advice, outcome):
        self.logs -= self.eta * (advice - outcome) ** 2


class FixedShare:
    def __init__(self, n, alpha, eta=1.0):
        self.alpha, self.eta, self.v = alpha, eta, np.ones(n) / n

    def weights(self):
        return self.v

    def update(self, losses):
        posterior = self.v * np.exp(-self.eta * losses)
        posterior /= posterior.sum()
        self.v = (1 - self.alpha) * posterior + self.alpha / len(posterior)


class PureFixedShare:
    def __init__(self, n, alpha):
        self.n, self.alpha, self.v = n, alpha, [1 / n] * n

    def predict(self, advice):
        return sum(v * x for v, x in zip(self.v, advice, strict=True))

    def update(self, advice, outcome):
        joint = [v * (x if outcome else 1 - x) for v, x in zip(self.v, advice, strict=True)]
        total = sum(joint)
        self.v = [(1 - self.alpha) * v / total + self.alpha / self.n for v in joint]


class ShareToOthers:
    def __init__(self, n, alpha, eta):
        self.n, self.alpha, self.eta, self.v = n, alpha, eta, np.ones(n) / n

    def predict(self, advice):
        return self.v @ advice

    def update(self, advice, outcome):
        self.v *= np.exp(-self.eta * (advice - outcome) ** 2)
        self.v /= self.v.sum()
        if self.n > 1:
            self.v = (1 - self.alpha) * self.v + self.alpha * (1 - self.v) / (self.n - 1)


class UniformPast:
    def __init__(self, n, alpha):
        self.alpha, self.t = alpha, 1
        self.v, self.past = np.ones(n) / n, np.ones(n) / n

    def predict(self, advice):
        return self.v @ advice

    def update(self, advice, outcome):
        posterior = self.v * (advice if outcome else 1 - advice)
        posterior /= posterior.sum()
        self.v = (1 - self.alpha) * posterior + self.alpha * self.past / self.t
        self.past += posterior
        self.t += 1


class Sampler:
    """Randomized Weighted Majority that shows only the guess of the expert that it drew."""

    def __init__(self, n, beta, rng):
        self.beta, self.rng, self.mistakes = beta, rng, np.zeros(n)

    def draw(self):
        return self.rng.random()

    def predict(self, advice):
        cumulative = np.cumsum(self.beta ** (self.mistakes - self.mistakes.min()))
        return advice[np.searchsorted(cumulative, self.draw() * cumulative[-1])]

    def update(self, advice, outcome):
        self.mistakes += abs(advice - outcome)


class SeededSampler(Sampler):
    def __init__(self, n, beta, seed=None):
        super().__init__(n, beta, random.Random(seed))


class GlobalSampler(Sampler):
    def __init__(self, n, beta):
        super().__init__(n, beta, np.random)


class UnseededSampler(Sampler):
    def __init__(self, n, beta):
        super().__init__(n, beta, np.random.default_rng())


class OneDrawSampler(Sampler):
    def __init__(self, n, beta):
        super().__init__(n, beta, None)
        self.once = random.random()

    def draw(self):
        return self.once


class PointMassSampler:
    """Hedge that shows its draw as weights of 0 and 1."""

    def __init__(self, n, eta, random_state):
        self.eta, self.totals = eta, np.zeros(n)
        self.rng = np.random.RandomState(random_state)

    def weights(self):
        noisy = self.rng.gumbel(size=len(self.totals)) - self.eta * self.totals
        return np.arange(len(noisy)) == noisy.argmax()

    def update(self, losses):
        self.totals += losses


def weighted_average(advice, outcomes, eta=0.5):
    losses = (advice - outcomes[:, None]) ** 2
    before = losses.cumsum(axis=0) - losses
    weights = np.exp(-eta * (before - before.min(axis=1, keepdims=True)))
    return (weights * advice).sum(axis=1) / weights.sum(axis=1)


def majority_votes(advice, outcomes, beta=0.5):
    """Its sums round differently with the future, so a tied vote may go either way."""
    steps = np.log(beta) * (advice != outcomes[:, None])
    logs = steps.cumsum(axis=0) - steps
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    return (weights * advice).sum(axis=1) >= weights.sum(axis=1) / 2


def float32_posterior_means(advice, outcomes):
    said = advice.astype(np.float32)
    logs, predictions = np.zeros(said.shape[1], dtype=np.float32), []
    for row, outcome in zip(said, outcomes, strict=True):
        weights = np.exp(logs - logs.max())
        predictions.append(weights @ row / weights.sum())
        with np.errstate(divide="ignore"):  # an expert who is sure and wrong drops out
            logs = logs - logs.max() + np.log(row if outcome else 1 - row)
    return predictions


def fixed_share_forecasts(advice, outcomes, alpha):
    T, n = advice.shape
    v, predictions = np.full(n, 1 / n), np.empty(T)
    for t in range(T):
        predictions[t] = v @ advice[t]
        v = v * np.where(outcomes[t] == 1, advice[t], 1 - advice[t])
        v = (1 - alpha) * v / v.sum() + alpha / n
    return predictions


def sampled_guesses(advice, outcomes, eta, rng):
    losses = abs(advice - outcomes[:, None])
    noisy = rng.gumbel(size=advice.shape) - eta * (losses.cumsum(axis=0) - losses)
    return advice[np.arange(len(advice)), noisy.argmax(axis=1)]


def unseeded_guesses(advice, outcomes, eta):
    return sampled_guesses(advice, outcomes, eta, np.random.default_rng())


def guesses_by_elimination(advice, outcomes, eta, rng):
    """Each expert in turn claims some of the open trials, so later data moves the random stream."""
    losses = abs(advice - outcomes[:, None])
    logs = -eta * (losses.cumsum(axis=0) - losses)
    shares = np.exp(logs - np.logaddexp.accumulate(logs[:, ::-1], axis=1)[:, ::-1])
    guesses, waiting = advice[:, -1].copy(), np.arange(len(advice))
    for expert in range(advice.shape[1] - 1):
        claimed = rng.random(len(waiting)) < shares[waiting, expert]
        guesses[waiting[claimed]] = advice[waiting[claimed], expert]
        waiting = waiting[~claimed]
        if not waiting.size:
            break
    return guesses


class Float16Hedge(Hedge):
    def weights(self):
        return super().weights().astype(np.float16)


class Float16Forecasts(AggregatingAlgorithm):
    def predict(self, advice):
        return np.float16(super().predict(advice))


def float16_average(advice, outcomes, eta=0.5):
    return weighted_average(advice, outcomes, eta).astype(np.float16)
