"""The correct learners that faults are put into, in each shape and style, with their bounds."""

import copy
import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np

from zoo.cases import Case


class NumPy:
    """A style of arithmetic. Totals are float64 in every style, because float32 ones drift."""

    dtype = np.float64

    def softmax(self, logs):
        weights = np.exp((logs - logs.max()).astype(self.dtype))
        return weights / weights.sum()

    def dot(self, weights, values):
        return float((weights * values.astype(self.dtype)).sum())


class Float32(NumPy):
    dtype = np.float32


class LogSpace(NumPy):
    def softmax(self, logs):
        logs = logs - logs.max()
        return np.exp(logs - np.logaddexp.reduce(logs))


class Python(NumPy):
    def softmax(self, logs):
        logs = logs.tolist()
        top = max(logs)
        weights = [math.exp(log - top) for log in logs]
        total = sum(weights)
        return [weight / total for weight in weights]

    def dot(self, weights, values):
        return sum(w * x for w, x in zip(weights, values.tolist(), strict=True))


STYLES = (NumPy(), Float32(), LogSpace(), Python())


@dataclass(frozen=True)
class Loss:
    """`of(prediction, outcome)` is the loss, and `miss(loss)` is how far off advice must be for it.

    A miss stops at the ends of the range that proofs use, so an infinite loss means the largest.
    """

    name: str
    of: Callable
    miss: Callable


def _log_loss(advice, outcome):
    with np.errstate(divide="ignore"):
        return -np.log(advice if outcome else 1 - advice)


ABSOLUTE = Loss("absolute", lambda p, y: abs(p - y), lambda loss: np.minimum(loss, 1))
ZERO_ONE = Loss("zero-one", ABSOLUTE.of, lambda loss: np.greater(loss, 0.5) * 1.0)
SQUARE = Loss("square", lambda p, y: (p - y) ** 2, lambda loss: np.sqrt(np.minimum(loss, 1)))
LOG = Loss("log", _log_loss, lambda loss: np.clip(-np.expm1(-loss), 0.001, 0.999))


def vote(style, weights, advice, rate):
    """A tie goes to 1. The exact sum lets equal weights cancel."""
    return float(math.fsum(weights * (2 * advice - 1)) >= 0)


def average(style, weights, advice, rate):
    return min(style.dot(weights, advice), 1.0)


def vovk(style, weights, advice, rate):
    """Vovk's rule for square loss, in a form that stays accurate at a small rate."""
    if_0, if_1 = (
        math.log1p(style.dot(weights, np.expm1(-rate * SQUARE.of(advice, y)))) for y in (0, 1)
    )
    return min(max(0.5 + (if_1 - if_0) / (2 * rate), 0.0), 1.0)


def probability(style, weights, advice, rate):
    """The average, rounded away from 0 and 1, where log loss would magnify the rounding."""
    yes = max(style.dot(weights, advice), float(np.finfo(style.dtype).tiny))
    return yes if yes <= 0.5 else math.nextafter(1 - style.dot(weights, 1 - advice), 0)


@dataclass(frozen=True)
class Base:
    """Exponential weights under one loss, with the theorem that they satisfy.

    `rate(n, t, value)` and `bound(best, n, T, value)` take the value of the parameter, whose usual
    range is `span`. The bound is on the total loss. Without a `rule`, the learner draws an expert.
    """

    name: str
    claim: str
    loss: Loss
    rule: Callable | None
    rate: Callable
    bound: Callable
    parameter: str | None = None
    span: tuple[float, float] = (1, 1)
    prediction: str | None = None

    @property
    def shapes(self) -> tuple[str, ...]:
        """The shapes that suit it, repeated by how common they are."""
        return ("weights",) + ("weights", "predictions", "predictions", "sequence") * bool(
            self.rule
        )

    @property
    def shares(self) -> bool:
        return self.parameter == "alpha"

    def params(self, value: float) -> dict[str, float]:
        return {self.parameter: value} if self.parameter else {}


def _given_rate(n, t, eta):
    return eta


def _unit_rate(n, t, value):
    return 1.0


def _mixable_bound(best, n, T, eta):
    return best + math.log(n) / eta


BASES = (
    Base(
        "hedge",
        "hedge",
        ABSOLUTE,
        None,
        _given_rate,
        lambda best, n, T, eta: best + math.log(n) / eta + eta * T / 8,
        "eta",
        (0.01, 2),
    ),
    Base(
        "anytime_hedge",
        "anytime-hedge",
        ABSOLUTE,
        None,
        lambda n, t, _: 2 * math.sqrt(math.log(max(n, 2)) / t),
        lambda best, n, T, _: best + math.sqrt(T * math.log(n)),
    ),
    Base(
        "majority",
        "weighted-majority",
        ZERO_ONE,
        vote,
        lambda n, t, beta: -math.log(beta),
        lambda best, n, T, beta: (math.log(n) - best * math.log(beta)) / math.log(2 / (1 + beta)),
        "beta",
        (0.2, 0.95),
    ),
    Base(
        "average",
        "static-expert",
        SQUARE,
        average,
        _given_rate,
        _mixable_bound,
        "eta",
        (0.05, 0.5),
        "average",
    ),
    Base(
        "vovk", "static-expert", SQUARE, vovk, _given_rate, _mixable_bound, "eta", (0.2, 2), "vovk"
    ),
    Base("bayes", "static-expert", LOG, probability, _unit_rate, _mixable_bound),
    # Here `best` is over paths of experts, and includes the cost of their switches.
    Base(
        "fixed_share",
        "fixed-share",
        LOG,
        probability,
        _unit_rate,
        lambda best, n, T, alpha: best + math.log(n) - (T - 1) * math.log1p(-alpha),
        "alpha",
        (1e-4, 0.2),
    ),
)


def share(totals, alpha):
    """Fixed Share's mixing step, on the negative logarithms of weights that keep their sum."""
    least = totals.min()
    mean = math.log(np.exp(least - totals).sum() / len(totals)) - least
    with np.errstate(divide="ignore"):
        return -np.logaddexp(np.log1p(-alpha) - totals, np.log(alpha) + mean)


class Learner:
    """One game of a base. Its losses, totals, log-weights and predictions pass through faults."""

    def __init__(self, base: Base, style: NumPy, faults: Sequence, n: int, value: float):
        self.base, self.style, self.faults = base, style, copy.deepcopy(faults)
        self.n, self.value, self.t, self.totals = n, value, 1, np.zeros(n)
        self.rate = base.rate(n, self.t, value)

    def _through(self, stage, values):
        for fault in self.faults:
            values = getattr(fault, stage)(values, self)
        return values

    def weights(self):
        weights = self.style.softmax(self._through("logs", -self.rate * self.totals))
        if self.base.loss is LOG:  # a weight that underflows to 0 could cost an infinite loss
            return np.maximum(weights, np.finfo(self.style.dtype).tiny)
        return weights

    def learn(self, losses):
        totals = self.totals + self._through("losses", losses)
        if self.base.shares:
            totals = share(totals, self.value)
        self.totals = self._through("totals", totals)
        self.t += 1
        self.rate = self.base.rate(self.n, self.t, self.value)

    def predict(self, advice):
        prediction = self.base.rule(self.style, self.weights(), advice, self.rate)
        return self._through("prediction", prediction)

    def update(self, advice, outcome):
        self.learn(self.base.loss.of(advice, outcome))


def as_case(base: Base, style: NumPy, shape: str, faults: Sequence, params: dict) -> Case:
    """The learner as a user would hand it in, with `params` fixed."""

    def start(n, given):
        return Learner(base, style, faults, n, given[base.parameter] if base.parameter else 1.0)

    def weights(n, **given):
        learner = start(n, given)
        return SimpleNamespace(weights=learner.weights, update=learner.learn)

    def predictions(n, **given):
        learner = start(n, given)
        return SimpleNamespace(predict=learner.predict, update=learner.update)

    def sequence(advice, outcomes, **given):
        learner, forecasts = start(advice.shape[1], given), []
        for row, outcome in zip(advice, outcomes, strict=True):
            forecasts.append(learner.predict(row))
            learner.update(row, outcome)
        return forecasts

    code = {"weights": weights, "predictions": predictions, "sequence": sequence}[shape]
    # boundlab reads from the signature which parameter to pass.
    *arguments, _ = inspect.signature(code).parameters.values()
    if base.parameter:
        arguments.append(inspect.Parameter(base.parameter, inspect.Parameter.KEYWORD_ONLY))
    code.__signature__ = inspect.Signature(arguments)
    code.__name__ = "-".join([base.name, shape, type(style).__name__.lower(), *map(str, faults)])
    rule = {"prediction": base.prediction} if base.prediction else {}
    return Case(code, base.claim, {**rule, **params}, base.loss.name)


@dataclass(frozen=True)
class BanditBase:
    """A bandit, by the name of its theorem. `rate(n, t, value)` takes the value of the parameter.

    One that `explores` estimates gains, and one that is `biased` adds half its rate to the divisor.
    """

    name: str
    rate: Callable
    parameter: str | None = None
    span: tuple[float, float] = (1, 1)
    explores: bool = False
    biased: bool = False
    alpha: float = 0

    def params(self, value: float) -> dict[str, float]:
        own = {self.parameter: value} if self.parameter else {}
        return own | ({"alpha": self.alpha} if self.alpha else {})


def _rate_of_gains(n, t, gamma):
    return gamma / n


BANDIT_BASES = (
    BanditBase("exp3", _given_rate, "eta", (0.005, 0.3)),
    BanditBase("anytime-exp3", lambda n, t, _: math.sqrt(math.log(max(n, 2)) / (n * t))),
    BanditBase("exp3-gains", _rate_of_gains, "gamma", (0.02, 0.5), explores=True),
    BanditBase("exp3-s", _rate_of_gains, "gamma", (0.02, 0.5), explores=True, alpha=0.001),
    BanditBase("exp3-ix", _given_rate, "eta", (0.005, 0.3), biased=True),
    BanditBase("tsallis-inf", lambda n, t, _: 2 / math.sqrt(t)),
)
BANDIT_SHAPES = (("probabilities",), ("select",), ("probabilities", "select"))


def tsallis(logs):
    """Probabilities 4/(x - log)^2, by Newton's method."""
    roots = 1 + (logs.max() - logs) / 2
    while (total := (weights := roots**-2).sum()) > 1 + 1e-10:
        roots = roots + total * (math.sqrt(total) - 1) / (weights / roots).sum()
    return weights / total


class Bandit(Learner):
    """Its estimates are the losses of the other learners, and faults have four more stages."""

    def __init__(self, base, style, faults, n, value, rng):
        super().__init__(base, style, faults, n, value)
        self.rng, self.exploration = rng, value * base.explores
        self._prepare()

    def _prepare(self):
        logs = self._through("logs", -self.rate * self.totals)
        rule = tsallis if self.base.name == "tsallis-inf" else self.style.softmax
        self.unmixed = np.asarray(rule(logs))
        self.p = (1 - self.exploration) * self.unmixed + self.exploration / self.n
        self.p = self._through("mixed", self.p)

    def probabilities(self):
        return self.p

    def chances(self):
        """What it really draws by."""
        return self._through("chances", self.p)

    def select(self):
        totals = self.chances().cumsum(dtype=float)
        return min(totals.searchsorted(self.rng.random() * totals[-1], "right"), self.n - 1)

    def update(self, arm, loss, divisor=None):
        self.arm, estimates = arm, np.zeros(self.n)
        divisor = self._through("divisor", self.p[arm] if divisor is None else divisor)
        seen = self._through("seen", loss) - self.base.explores
        estimates[arm] = seen / (divisor + self.base.biased * self.rate / 2)
        totals = self.totals + self._through("losses", estimates)
        if self.base.alpha:
            shared = math.log(math.e * self.base.alpha / self.n)
            shared += np.logaddexp.reduce(-self.rate * self.totals)
            totals = -np.logaddexp(-self.rate * totals, shared) / self.rate
        self.totals = self._through("totals", totals)
        self.t += 1
        self.rate = self.base.rate(self.n, self.t, self.value)
        self._prepare()


def as_bandit_case(base, style, shape, gains: bool, faults: Sequence, params: dict) -> Case:
    """The bandit as a user would hand it in, with the methods of `shape`."""

    def code(n, rng, **given):
        tuned = replace(base, alpha=given.get("alpha", 0))
        bandit = Bandit(tuned, style, faults, n, given.get(base.parameter, 1.0), rng)
        update = (lambda arm, gain: bandit.update(arm, 1 - gain)) if gains else bandit.update
        return SimpleNamespace(update=update, **{name: getattr(bandit, name) for name in shape})

    names = ["n", "rng", *base.params(0)]
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    code.__signature__ = inspect.Signature([inspect.Parameter(name, kind) for name in names])
    code.__name__ = "-".join([base.name, *shape, type(style).__name__.lower(), *map(str, faults)])
    return Case(code, base.name, params, gains=gains)
