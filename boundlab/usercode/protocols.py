"""The shapes that a user's learner or adversary may have. Nobody has to subclass them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, ParamSpec, Protocol, SupportsFloat, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from boundlab.numerics.arrays import Floats

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from boundlab.learners.rules.rule import Rule
    from boundlab.usercode.command import Command

P = ParamSpec("P")

# A game as a user writes it: the advice, of shape (T, n), and the T outcomes.
Game: TypeAlias = tuple[ArrayLike, ArrayLike]


class PredictionLearner(Protocol):
    """A learner that predicts from the experts' advice, and is then told the outcome.

    Give boundlab its class, or any other factory. That is called as `factory(n, **parameters)`
    for each game, where `n` is the number of experts.

    Example:
        >>> class FollowTheLeader:
        ...     def __init__(self, n):
        ...         self.totals = np.zeros(n)
        ...
        ...     def predict(self, advice):
        ...         return advice[self.totals.argmin()]
        ...
        ...     def update(self, advice, outcome):
        ...         self.totals += abs(advice - outcome)
        >>> boundlab.check(FollowTheLeader, "regret <= ln(n)", loss="absolute").verdict
        'refuted'
    """

    def predict(self, advice: Floats, /) -> SupportsFloat:
        """The prediction, in [0, 1], given each expert's advice on this trial."""

    def update(self, advice: Floats, outcome: float, /) -> object:
        """Learn from the trial. What this returns is ignored."""


class WeightsLearner(Protocol):
    """A learner that shows its weights on the experts, and is then told their losses.

    Give boundlab its class, or any other factory. That is called as `factory(n, **parameters)`
    for each game, where `n` is the number of experts.

    Example:
        >>> class Hedge:
        ...     def __init__(self, n, eta):
        ...         self.totals, self.eta = np.zeros(n), eta
        ...
        ...     def weights(self):
        ...         weights = np.exp(-self.eta * (self.totals - self.totals.min()))
        ...         return weights / weights.sum()
        ...
        ...     def update(self, losses):
        ...         self.totals += losses
        >>> boundlab.check(Hedge, "hedge", budget=500).verdict
        'unrefuted'
    """

    def weights(self) -> ArrayLike:
        """A weight for each expert. They are non-negative and sum to 1."""

    def update(self, losses: Floats, /) -> object:
        """Learn from each expert's loss on this trial. What this returns is ignored."""


class BanditLearner(Protocol):
    """A learner that draws one arm, and is then told that arm's loss alone.

    It has `probabilities()`, `select()` or both. `select` returns an arm from 0 to n - 1, and is
    called first. Without it, boundlab draws the arm. Give boundlab its class, or any other factory.

    Example:
        >>> class Greedy:
        ...     def __init__(self, n):
        ...         self.totals = np.zeros(n)
        ...
        ...     def select(self):
        ...         return self.totals.argmin()
        ...
        ...     def update(self, arm, loss):
        ...         self.totals[arm] += loss
        >>> boundlab.check(Greedy, "anytime-exp3", budget=5000).verdict
        'refuted'
    """

    def update(self, arm: int, loss: float, /) -> object:
        """Learn from the loss of the arm, or with `gains` from its reward."""


class SequenceLearner(Protocol[P]):
    """A function that is given a whole game, and returns all of its predictions.

    boundlab knows it by the names of its first two parameters. Any others are the learner's
    parameters, so annotate it as `SequenceLearner[...]`. It is tested for looking ahead.

    Example:
        >>> def cheat(advice, outcomes):
        ...     return outcomes
        >>> boundlab.check(cheat, "regret <= 0", loss="square").witness.fault.kind
        'look-ahead'
    """

    def __call__(
        self, advice: Floats, outcomes: Floats, *args: P.args, **kwargs: P.kwargs
    ) -> ArrayLike:
        """The T predictions, for `advice` of shape (T, n) and T `outcomes`."""


class AdaptiveAdversary(Protocol):
    """An opponent for one game, which sees each prediction before it picks the outcome.

    Give boundlab its class, or any other `Adversary` that returns one.

    Example:
        >>> class Contrary:
        ...     def __init__(self, n, T, rng):
        ...         self.n, self.rng = n, rng
        ...
        ...     def advice(self):
        ...         return self.rng.integers(2, size=self.n)
        ...
        ...     def outcome(self, prediction):
        ...         return float(prediction < 0.5)
        >>> result = boundlab.check("halving", "halving", adversaries=[Contrary], budget=20_000)
        >>> result.games["Contrary"] > 0
        True
    """

    def advice(self) -> ArrayLike:
        """Each expert's advice on the next trial."""

    def outcome(self, prediction: float, /) -> SupportsFloat:
        """The outcome of that trial."""


class Adversary(Protocol):
    """A function that proposes games to the search, at the sizes that the search asks for.

    Example:
        >>> def coin_flips(n, T, rng):
        ...     return rng.integers(2, size=(T, n)), rng.integers(2, size=T)
        >>> result = boundlab.check("halving", "halving", adversaries=[coin_flips], budget=20_000)
        >>> result.games["coin_flips"] > 0
        True
    """

    def __call__(
        self, n: int, T: int, rng: np.random.Generator, /
    ) -> Game | AdaptiveAdversary | None:
        """A game of `n` experts and `T` trials, an opponent that plays one, or None to decline."""


# Text is a built-in learner's name, or names a user's object as "file.py:name" or "module:name".
LearnerLike: TypeAlias = (
    "str | Callable[..., PredictionLearner | WeightsLearner | BanditLearner]"
    " | SequenceLearner[...] | Command | Rule"
)
AdversaryLike: TypeAlias = "str | Adversary | SearchStrategy[Game]"
