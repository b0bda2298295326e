"""Learners with one mistake each. A class that extends a correct one shows only the mistake."""

import math
from collections import deque

import numpy as np

from zoo import valid

# Wrong direction


class PenalisesTheRight(valid.WeightedMajority):
    def update(self, advice, outcome):
        for i, said in enumerate(advice):
            if said == outcome:
                self.mistakes[i] += 1


class FlippedSign(valid.Hedge):
    def update(self, losses):
        self.totals -= losses


def rewards_loss(advice, outcomes, eta=0.5):
    return valid.weighted_average(advice, outcomes, -eta)


# Wrong parameter


def one_minus_beta(n, beta):
    return valid.WeightedMajority(n, 1 - beta)


def doubled_rate(n, eta):
    return valid.Hedge(n, 2 * eta)


def halved_rate(n, eta):
    return valid.Hedge(n, eta / 2)


def ignores_eta(n, eta):
    return valid.Hedge(n, 1.0)


def swapped_alpha(n, alpha):
    return valid.FixedShare(n, 1 - alpha)


def alpha_for_each_expert(n, alpha):
    return valid.PureFixedShare(n, alpha / n)


def beta_as_rate(n, beta):
    return valid.Hedge(n, beta)


def rate_in_base_2(advice, outcomes, eta=0.5):
    return valid.weighted_average(advice, outcomes, eta * math.log(2))


class TunedWithoutTheEight(valid.TunedHedge):
    def __init__(self, n, T):
        self.eta, self.totals = math.sqrt(math.log(n) / T), np.zeros(n)


def timid_sampler(n, beta, rng):
    return valid.Sampler(n, beta**0.25, rng)


# Wrong rule


class LeaderForADraw(valid.Hedge):
    def weights(self):
        return np.eye(1, len(self.totals), self.totals.argmin())[0]


class AverageAtVovksRate(valid.AggregatingAlgorithm):
    def predict(self, advice):
        return np.average(advice, weights=np.exp(self.logs - self.logs.max()))


class MultipliesByAChangingRate:
    def __init__(self, n):
        self.t, self.logs = 0, np.zeros(n)

    def weights(self):
        return np.exp(self.logs - np.logaddexp.reduce(self.logs))

    def update(self, losses):
        self.t += 1
        self.logs -= 2 * math.sqrt(math.log(len(losses)) / self.t) * losses


class RoundsTheOutcome(valid.AggregatingAlgorithm):
    def update(self, advice, outcome):
        super().update(advice, round(outcome))


class AbsoluteLossUpdate(valid.AggregatingAlgorithm):
    def update(self, advice, outcome):
        self.logs -= self.eta * abs(advice - outcome)


class WholeLossesOnly(valid.Hedge):
    def update(self, losses):
        self.totals += losses.astype(int)


class DrawsUniformly(valid.GlobalSampler):
    def predict(self, advice):
        return np.random.choice(advice)


def rounded_forecasts(advice, outcomes, eta=0.5):
    return valid.weighted_average(advice, outcomes, eta).round(1)


class NeedsAQuorum(valid.MajorityWeights):
    def predict(self, advice):
        return self.weights() @ advice > 0.58

    def update(self, advice, outcome):
        self.mistakes += advice != outcome


class ShareFades(valid.FixedShare):
    def update(self, losses):
        super().update(losses)
        self.alpha *= 0.9995


# Off by one


class IgnoresTheLastExpert(valid.WeightedMajority):
    def predict(self, advice):
        fewest, votes = min(self.mistakes), [0.0, 0.0]
        for i in range(len(advice) - 1):
            votes[int(advice[i])] += self.beta ** (self.mistakes[i] - fewest)
        return int(votes[1] >= votes[0])


class SparesTheFirstExpert(valid.Hedge):
    def update(self, losses):
        self.totals[1:] += losses[1:]


class StaleMajority(valid.WeightedMajority):
    pending = None

    def update(self, advice, outcome):
        if self.pending:
            super().update(*self.pending)
        self.pending = advice, outcome


class StaleHedge(valid.Hedge):
    pending = 0

    def update(self, losses):
        self.totals += self.pending
        self.pending = losses


def stale_average(advice, outcomes, eta=0.5):
    losses = (advice - outcomes[:, None]) ** 2
    before = np.vstack([np.zeros((2, advice.shape[1])), losses.cumsum(axis=0)])[: len(advice)]
    weights = np.exp(-eta * (before - before.min(axis=1, keepdims=True)))
    return (weights * advice).sum(axis=1) / weights.sum(axis=1)


class PastWithoutTheStart(valid.UniformPast):
    def __init__(self, n, alpha):
        super().__init__(n, alpha)
        self.past = np.zeros(n)

    def update(self, advice, outcome):
        posterior = self.v * (advice if outcome else 1 - advice)
        posterior /= posterior.sum()
        self.past += posterior
        self.v = (1 - self.alpha) * posterior + self.alpha * self.past / self.t
        self.t += 1


class SkipsEveryHundredthUpdate(valid.Bayes):
    t = 0

    def update(self, advice, outcome):
        self.t += 1
        if self.t % 100:
            super().update(advice, outcome)


# Normalisation


class StartsAtOne(valid.PureFixedShare):
    def __init__(self, n, alpha):
        self.n, self.alpha, self.v = n, alpha, [1.0] * n


class SharesBeforeNormalising(valid.FixedShare):
    def update(self, losses):
        self.v = (1 - self.alpha) * self.v * np.exp(-self.eta * losses) + self.alpha / len(losses)
        self.v /= self.v.sum()


class ShareNotDivided(valid.FixedShare):
    def update(self, losses):
        posterior = self.v * np.exp(-self.eta * losses)
        self.v = (1 - self.alpha) * posterior / posterior.sum() + self.alpha


def divides_by_n(advice, outcomes, eta=0.5):
    losses = (advice - outcomes[:, None]) ** 2
    return (np.exp(-eta * (losses.cumsum(axis=0) - losses)) * advice).mean(axis=1)


# Underflow


class TextbookMajority:
    def __init__(self, n, beta=0.5):
        self.beta, self.w = beta, np.ones(n)

    def predict(self, advice):
        return int(self.w @ advice >= self.w @ (1 - advice))

    def update(self, advice, outcome):
        self.w[advice != outcome] *= self.beta


class RenormalisedMajority(TextbookMajority):
    def update(self, advice, outcome):
        super().update(advice, outcome)
        self.w /= self.w.sum()


class LazyTextbookMajority(TextbookMajority):
    def update(self, advice, outcome):
        if self.predict(advice) != outcome:
            super().update(advice, outcome)


class TextbookBayes:
    def __init__(self, n):
        self.v = np.ones(n) / n

    def predict(self, advice):
        return self.v @ advice

    def update(self, advice, outcome):
        self.v *= advice if outcome else 1 - advice
        self.v /= self.v.sum()


class TextbookHedge:
    dtype = np.float64

    def __init__(self, n, eta):
        self.eta, self.v = eta, np.full(n, 1 / n, dtype=self.dtype)

    def weights(self):
        return self.v

    def update(self, losses):
        self.v *= np.exp(-self.eta * losses)
        self.v /= self.v.sum()


class TextbookFloat32Hedge(TextbookHedge):
    dtype = np.float32


def products_of_likelihoods(advice, outcomes):
    return valid.fixed_share_forecasts(advice, outcomes, alpha=0)


# Floors


class FlooredMajority(TextbookMajority):
    def update(self, advice, outcome):
        super().update(advice, outcome)
        self.w = np.maximum(self.w / self.w.max(), 1 / 32)


class IntegerMajority(TextbookMajority):
    def __init__(self, n):
        self.w = np.full(n, 2**30)

    def update(self, advice, outcome):
        self.w[advice != outcome] //= 2


class FlooredBayes(TextbookBayes):
    def update(self, advice, outcome):
        super().update(advice, outcome)
        self.v = np.maximum(self.v, 1e-4)
        self.v /= self.v.sum()


class ClippedExponents(valid.Hedge):
    def weights(self):
        weights = np.exp(np.clip(-self.eta * self.totals, -50, 50))
        return weights / weights.sum()


def clipped_forecasts(advice, outcomes, alpha):
    return valid.fixed_share_forecasts(advice, outcomes, alpha).clip(0.05, 0.95)


# Lost memory


class WindowedPast(valid.UniformPast):
    def __init__(self, n, alpha, window=10):
        super().__init__(n, alpha)
        self.past = deque([self.v], maxlen=window)

    def update(self, advice, outcome):
        posterior = self.v * (advice if outcome else 1 - advice)
        posterior /= posterior.sum()
        self.v = (1 - self.alpha) * posterior + self.alpha * np.mean(self.past, axis=0)
        self.past.append(posterior)


class WindowedHedge(valid.Hedge):
    def __init__(self, n, eta):
        super().__init__(n, eta)
        self.recent = deque()

    def update(self, losses):
        self.recent.append(losses)
        self.totals += losses
        if len(self.recent) > 200:
            self.totals -= self.recent.popleft()


def share_for_past(n, alpha):
    return valid.PureFixedShare(n, alpha)


class Discounts(valid.AggregatingAlgorithm):
    def update(self, advice, outcome):
        self.logs *= 0.999
        super().update(advice, outcome)


def restarts_in_chunks(advice, outcomes, eta=0.5):
    chunks = [slice(start, start + 256) for start in range(0, len(advice), 256)]
    return np.concatenate([valid.weighted_average(advice[c], outcomes[c], eta) for c in chunks])


# Crash or NaN


class OverflowingRewards(valid.PureHedge):
    def weights(self):
        weights = [math.exp(log) for log in self.logs]
        total = sum(weights)
        return [weight / total for weight in weights]

    def update(self, losses):
        gains = zip(self.logs, losses, strict=True)
        self.logs = [log + self.eta * (1 - loss) for log, loss in gains]


class VanishingTotal(OverflowingRewards):
    update = valid.PureHedge.update


class SharesWithNobody(valid.ShareToOthers):
    def update(self, advice, outcome):
        self.v *= np.exp(-self.eta * (advice - outcome) ** 2)
        self.v /= self.v.sum()
        self.v = (1 - self.alpha) * self.v + self.alpha / (self.n - 1) * (1 - self.v)


class ChecksItsRange(valid.AggregatingAlgorithm):
    """With enough identical experts, rounding takes the mean just past 1."""

    def predict(self, advice):
        weights = np.exp(self.logs - self.logs.max())
        mean = sum(w * x for w, x in zip(weights / weights.sum(), advice, strict=True))
        if not 0 <= mean <= 1:
            raise ValueError(f"{mean} is no probability")
        return mean


class FixedBuffer(valid.Hedge):
    def __init__(self, n, eta):
        super().__init__(n, eta)
        self.history, self.t = np.zeros((1024, n)), 0

    def update(self, losses):
        self.history[self.t] = losses
        self.t += 1
        self.totals += losses


class ByteSizedIndices(valid.Hedge):
    def update(self, losses):
        np.add.at(self.totals, np.arange(len(losses)).astype(np.uint8), losses)


def unshifted_softmax(advice, outcomes, eta=0.5):
    losses = (advice - outcomes[:, None]) ** 2
    weights = np.exp(-eta * (losses.cumsum(axis=0) - losses))
    return (weights * advice).sum(axis=1) / weights.sum(axis=1)


class ShortCounter(valid.Hedge):
    def __init__(self, n, eta):
        super().__init__(n, eta)
        self.t = 0

    def update(self, losses):
        self.t += 1
        self.stamp = self.t.to_bytes(2, signed=True)
        self.totals += losses


# Lost detail


class HalfPrecisionTotals(valid.Hedge):
    def update(self, losses):
        self.totals = (self.totals + losses).astype(np.float16).astype(float)


class IgnoresCloseCalls(valid.Hedge):
    def update(self, losses):
        if np.ptp(losses) > 0.02:
            self.totals += losses


class ForecastsInPercent(valid.AggregatingAlgorithm):
    def predict(self, advice):
        return round(100 * super().predict(advice)) / 100


# Look-ahead


def updates_first(advice, outcomes, eta=0.5):
    totals = ((advice - outcomes[:, None]) ** 2).cumsum(axis=0)
    weights = np.exp(-eta * (totals - totals.min(axis=1, keepdims=True)))
    return (weights * advice).sum(axis=1) / weights.sum(axis=1)


def rolls_the_totals(advice, outcomes, eta=0.5):
    totals = np.roll(((advice - outcomes[:, None]) ** 2).cumsum(axis=0), 1, axis=0)
    weights = np.exp(-eta * (totals - totals.min(axis=1, keepdims=True)))
    return (weights * advice).sum(axis=1) / weights.sum(axis=1)


def scales_by_the_largest_loss(advice, outcomes, eta=0.5):
    largest = ((advice - outcomes[:, None]) ** 2).max()
    return valid.weighted_average(advice, outcomes, eta / max(largest, 0.9))


def samples_after_updating(advice, outcomes, eta):
    totals = abs(advice - outcomes[:, None]).cumsum(axis=0)
    noisy = np.random.default_rng().gumbel(size=advice.shape) - eta * totals
    return advice[np.arange(len(advice)), noisy.argmax(axis=1)]
