"""The kinds of fault, each with the games that are likely to expose it.

A fault alters the stages of any `zoo.bases.Learner`. A game is a list of phases, and a phase is
(trials, the hero's miss, each rival's miss). The hero is the expert who ends up best.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from zoo.bases import Loss

WORST = math.inf
# Many rivals make a bound nearly tight, and up to this many experts cost no more than two.
CROWD = 100


@dataclass(frozen=True)
class Game:
    n: int
    phases: list[tuple[float, float, float]]
    hero: int = 0
    outcome: float = 0.0

    def advice(self) -> Iterator[np.ndarray]:
        for trials, hero, rival in self.phases:
            misses = np.where(np.arange(self.n) == self.hero, hero, rival)
            row = abs(self.outcome - misses)
            for _ in range(math.ceil(trials)):
                yield row


@dataclass(frozen=True)
class Pace:
    """Builds phases for a learner with this loss and, roughly, this learning rate."""

    loss: Loss
    rate: float

    def phase(self, trials, hero, rival):
        return trials, self.loss.miss(hero), self.loss.miss(rival)

    def shift(self, nats, hero=0.0, rival=WORST):
        """A phase that moves the hero's log-weight by `nats`. It is empty if the losses tie."""
        _, *misses = self.phase(0, hero, rival)
        gap = abs(self.loss.of(misses[0], 0) - self.loss.of(misses[1], 0))
        return nats / (self.rate * gap) if gap else 0, *misses

    def sink(self, nats):
        """A phase in which every log-weight falls by `nats`."""
        return self.phase(self.shift(nats)[0] + 1, WORST, WORST)

    def win(self, trials):
        return self.phase(trials, 0.0, WORST)


class Fault:
    """A fault with one constant, `size`, whose usual range is `span`. By default it does nothing.

    A span of integers gives whole sizes.
    """

    span: tuple[float, float]
    outcome = 0.0

    def __init__(self, size):
        self.size = size

    def __str__(self):
        return f"{type(self).__name__}({self.size:g})"

    def _unchanged(self, values, learner):
        return values

    losses = totals = logs = prediction = _unchanged

    @classmethod
    def alters_predictions(cls) -> bool:
        return cls.prediction is not Fault.prediction

    def games(self, pace: Pace) -> Iterator[Game]:
        raise NotImplementedError


def after_sinking(pace, nats, outcome=0.0):
    """All the raw weights fall by `nats`, and then the hero always wins."""
    sink = pace.sink(nats)
    yield Game(3, [sink, pace.win(4 * sink[0] + 100)], outcome=outcome)


def within(pace, gap, level=0.0):
    """The hero always wins, by a little less than `gap`."""
    yield Game(3, [pace.shift(8, level, level + 0.98 * gap)])


def bursts(pace, period):
    """The hero wins at the start of each period, and ties for the rest of it."""
    for n in (CROWD, 3):
        burst = min(math.ceil(pace.shift(math.log(n) + 1)[0]), period)
        yield Game(n, [pace.win(burst), pace.phase(period - burst, 0.0, 0.0)] * (5 + 600 // period))


class FlooredWeights(Fault):
    """No weight stays below this share of the leader's."""

    span = (1e-12, 1e-2)

    def totals(self, totals, learner):
        return np.minimum(totals, totals.min() - math.log(self.size) / learner.rate)

    def games(self, pace):
        for mass in (0.01, 2):  # the weight that the rivals keep between them
            if (n := math.ceil(mass / self.size) + 2) <= 20_000:
                yield Game(n, [pace.win(pace.shift(math.log(n))[0] + 300)])


class FlooredRawWeights(Fault):
    span = (1e-12, 1e-2)

    def logs(self, logs, learner):
        return np.maximum(logs, math.log(self.size))

    def games(self, pace):
        return after_sinking(pace, -math.log(self.size), self.outcome)


class SmoothedWeights(FlooredRawWeights):
    """The weights are (w + size/n)/(sum(w) + size)."""

    def logs(self, logs, learner):
        return np.logaddexp(logs, math.log(self.size / learner.n))


class PaddedDenominator(FlooredRawWeights):
    """The prediction is divided by sum(w) + size, in place of sum(w)."""

    outcome = 1.0

    def logs(self, logs, learner):
        self.mass = np.exp(logs).sum()
        return logs

    def prediction(self, prediction, learner):
        return prediction * self.mass / (self.mass + self.size)


class IgnoresSmallLosses(Fault):
    span = (1e-4, 1e-1)

    def losses(self, losses, learner):
        return np.where(abs(losses) < self.size, 0.0, losses)

    def games(self, pace):
        return within(pace, self.size)


class IgnoresSmallGaps(Fault):
    span = (1e-4, 1e-1)

    def losses(self, losses, learner):
        return np.zeros(learner.n) if losses.max() < losses.min() + self.size else losses

    def games(self, pace):
        return within(pace, self.size, level=0.5)


class PrunesSmallWeights(Fault):
    """An expert whose weight falls below this share of the leader's is dropped for good."""

    span = (1e-12, 1e-2)
    pruned = False

    def logs(self, logs, learner):
        logs = np.where(self.pruned, -np.inf, logs)
        self.pruned = logs < logs.max() + math.log(self.size)
        return np.where(self.pruned, -np.inf, logs)

    def games(self, pace):
        fall = pace.shift(1 - math.log(self.size), WORST, 0.0)
        yield Game(2, [fall, pace.win(8 * fall[0] + 100)])


class LateUpdates(Fault):
    span = (1, 20)

    def __init__(self, size):
        super().__init__(size)
        self.queue = deque([0.0] * size)

    def losses(self, losses, learner):
        self.queue.append(np.array(losses))
        return self.queue.popleft() + np.zeros(learner.n)

    def games(self, pace):
        yield Game(CROWD, [pace.win(self.size), pace.shift(10)])
        for run in (self.size, self.size + 1):
            yield Game(2, [pace.win(run), pace.phase(run, WORST, 0.0)] * (600 // run))


class BatchedUpdates(LateUpdates):
    span = (2, 20)
    pending = 0.0

    def losses(self, losses, learner):
        self.pending = self.pending + losses
        if learner.t % self.size:
            return np.zeros(learner.n)
        batch, self.pending = self.pending, 0.0
        return batch


class Window(LateUpdates):
    """Each loss is taken back `size` trials later."""

    span = (10, 1000)

    def losses(self, losses, learner):
        expired = super().losses(losses, learner)
        return losses - np.where(expired < np.inf, expired, 0.0)

    def games(self, pace):
        return bursts(pace, self.size + math.ceil(pace.shift(4)[0]))


class Discount(Fault):
    """The totals shrink by 1/size of themselves on each trial."""

    span = (10, 1000)

    def totals(self, totals, learner):
        return totals * (1 - 1 / self.size)

    def games(self, pace):
        return bursts(pace, 2 * self.size)


class Restarts(Fault):
    span = (10, 1000)

    def totals(self, totals, learner):
        return totals if learner.t % self.size else np.zeros(learner.n)

    def games(self, pace):
        return bursts(pace, self.size)


class DoublingRestarts(Restarts):
    """It restarts after size, 2*size, 4*size, ... trials."""

    def totals(self, totals, learner):
        periods, rest = divmod(learner.t, self.size)
        return totals if rest or periods.bit_count() > 1 else np.zeros(learner.n)


class ClippedLosses(Fault):
    span = (0.1, 5.0)

    def losses(self, losses, learner):
        return np.minimum(losses, self.size)

    def games(self, pace):
        yield Game(3, [pace.shift(30, self.size)])
        yield Game(CROWD, [pace.shift(10 / self.size)])


class ClippedExponents(Fault):
    span = (10, 700)

    def logs(self, logs, learner):
        return np.clip(logs, -self.size, self.size)

    def games(self, pace):
        return after_sinking(pace, self.size)


class ClippedPredictions(Fault):
    span = (1e-4, 1e-1)

    def prediction(self, prediction, learner):
        return min(max(prediction, self.size), 1 - self.size)

    def games(self, pace):
        yield Game(1, [pace.win(500)])


def to_bits(values, bits):
    mantissas, exponents = np.frexp(values)
    return np.ldexp(np.rint(mantissas * 2**bits), exponents - bits)


class TotalsInBits(Fault):
    span = (8, 24)

    def totals(self, totals, learner):
        return to_bits(totals, self.size)

    def games(self, pace):
        # A loss of `gap` is rounded off a total of gap * 2^size.
        for gap in (2**-6, 2**-3, 1.0):
            nats = pace.rate * gap * 2**self.size
            sink, stall = pace.sink(nats), pace.shift(8, 0.0, 0.98 * gap)
            if stall[0] and sink[0] < 10_000:
                yield Game(3, [sink, stall, (3 * sink[0], *stall[1:])])


class TotalsInDigits(Fault):
    span = (1, 6)

    def totals(self, totals, learner):
        return totals.round(self.size)

    def games(self, pace):
        return within(pace, 0.5 * 10**-self.size)


class LossesInDigits(Fault):
    span = (1, 6)

    def losses(self, losses, learner):
        return losses.round(self.size)

    def games(self, pace):
        unit = 10**-self.size
        return within(pace, unit, level=0.5 - 0.49 * unit)


class LossesInBits(Fault):
    span = (4, 11)

    def losses(self, losses, learner):
        return to_bits(losses, self.size)

    def games(self, pace):
        unit = 2**-self.size
        return within(pace, unit, level=0.75 - 0.49 * unit)


class PredictionsInDigits(Fault):
    span = (1, 6)

    def prediction(self, prediction, learner):
        return round(prediction, self.size)

    def games(self, pace):
        miss = 0.9 - 0.49 * 10**-self.size
        yield Game(1, [(100, miss, miss)])


class PredictionsInBits(Fault):
    span = (4, 11)

    def prediction(self, prediction, learner):
        return float(to_bits(prediction, self.size))

    def games(self, pace):
        miss = 0.875 - 0.49 * 2**-self.size
        yield Game(1, [(100, miss, miss)])


class IgnoresExpertsPast(Fault):
    span = (8, 1024)
    hero_is_past = True

    def logs(self, logs, learner):
        return np.where(np.arange(learner.n) < self.size, logs, -np.inf)

    def games(self, pace):
        hero = self.size if self.hero_is_past else 0
        yield Game(self.size + 2, [pace.shift(50), pace.win(50)], hero)


class AliasesExpertsPast(IgnoresExpertsPast):
    def logs(self, logs, learner):
        return logs[np.arange(learner.n) % self.size]


class FreezesExpertsPast(IgnoresExpertsPast):
    hero_is_past = False

    def logs(self, logs, learner):
        return np.where(np.arange(learner.n) < self.size, logs, 0.0)


KINDS: dict[str, tuple[type[Fault], ...]] = {
    "floors": (FlooredWeights, FlooredRawWeights, SmoothedWeights, PaddedDenominator),
    "thresholds": (IgnoresSmallLosses, IgnoresSmallGaps, PrunesSmallWeights),
    "lags": (LateUpdates, BatchedUpdates),
    "windows": (Window, Discount),
    "restarts": (Restarts, DoublingRestarts),
    "truncation": (ClippedLosses, ClippedExponents, ClippedPredictions),
    "precision": (
        TotalsInBits,
        TotalsInDigits,
        LossesInBits,
        LossesInDigits,
        PredictionsInBits,
        PredictionsInDigits,
    ),
    "caps": (IgnoresExpertsPast, AliasesExpertsPast, FreezesExpertsPast),
}
