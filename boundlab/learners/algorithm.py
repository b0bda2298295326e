"""An algorithm: an initial state and a pure update, on arrays of shape (..., columns)."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from boundlab.core.prediction import predict
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.numerics.arrays import Array, centred, for_speed, like, running_totals, stack
from boundlab.numerics.quick import quick_dot
from boundlab.numerics.weights import Weights

State = Any
# Gives a trial's losses, as a number and a vector to multiply by it. It is told the trial, counted
# from 0, and masses in proportion to the weights, with their total.
Reply = Callable[[int, Array, float], tuple[float, Array]]
# Gives a trial's exp(-eta * loss), which is at most 1. It is told the trial and the masses.
Factors = Callable[[int, Array], Array]
# Gives the advice on a trial, counted from 0.
Rows = Callable[[int], Array]
# The weights on some trials, if they were kept, and the state after the last.
Conversation = tuple[Weights | None, State]
# With about this many experts, a pass over them takes longer than a call to NumPy. With many more,
# it takes longer than all the calls of a trial.
WIDE, VERY_WIDE = 2000, 5000
# Trials that keep no weights go at least this many at a time, however wide they are.
SHORTEST_STREAM = 512
# A stream looks this seldom at how far apart its log-weights have drifted.
BETWEEN_LOOKS = 64
# Where weights are multiplied, one below this may be shown as this.
NEGLIGIBLE = 1e-100


class CannotStream(Exception):
    """The game must be checked and played in the usual way."""


class Algorithm(ABC):
    """How a learner turns losses into weights. Trials `t` count from 0.

    One game, a batch and a replay in balls all run this same code.
    """

    @property
    def depth(self) -> int:
        """How many weights it holds for each expert."""
        return 1

    @property
    def sweeps_quickly(self) -> bool:
        """Whether a `sweep` costs far less than its trials one by one, and may be repeated."""
        return False

    @property
    def converses_from(self) -> float:
        """The fewest experts with which to `converse`, keeping no weights, beats a `sweep`."""
        return math.inf

    @property
    def streams_from(self) -> float:
        """The fewest experts with which `mean_losses` beats a `sweep`."""
        return self.converses_from

    @abstractmethod
    def start(self, game: Sequence) -> State:
        """The state before the first trial. Only the game's shape and counts may be read."""

    @abstractmethod
    def update(self, state: State, losses: Array, t: int) -> State:
        """The state after trial `t`. The old state is left as it was, and may be used again."""

    def advance(self, state: State, losses: Array, t: int) -> State:
        """`update`, for a caller that is done with the old state, which may be overwritten."""
        return self.update(state, losses, t)

    @abstractmethod
    def weights(self, state: State, t: Any, present: Array | None = None) -> Weights:
        """The weights for trial `t`. For the stacked states from `sweep`, `t` is an array."""

    def sweep(self, state: State, losses: Array, first: int) -> tuple[State, State]:
        """The states before each trial of a block, stacked for `weights`, and the one after it.

        Like `advance`, it may overwrite the old state, unless the algorithm `sweeps_quickly`.
        """
        states = []
        for t, row in enumerate(losses, first):
            states.append(state)
            state = self.update(state, row, t)
        return tuple(stack(parts) for parts in zip(*states, strict=True)), state

    def converse(self, state: State, trials: range, reply: Reply, *, keeps: bool) -> Conversation:
        """Play trials whose losses depend on the weights, and return those if it `keeps` them.

        It is for one game, in floats, with finite losses. A trial may be asked for twice, and then
        the second reply counts.
        """
        shown = []
        for t in trials:
            weights = self.weights(state, t)
            size, direction = reply(t, weights.plain, 1.0)
            state = self.advance(state, direction if size == 1 else size * direction, t)
            if keeps:
                shown.append(weights)
        return Weights.stacked(shown) if keeps else None, state

    def mean_losses(self, state: State, trials: range, rows: Rows) -> tuple[Any, State]:
        """What a draw loses on each trial of one game with finite losses, and the state after."""
        means, dot = dict[int, float](), quick_dot(rows(trials.start))

        def reply(t: int, masses: Array, total: float) -> tuple[float, Array]:
            means[t] = dot(masses, losses := rows(t)) / total
            return 1.0, losses

        _, state = self.converse(state, trials, reply, keeps=False)
        return [*means.values()], state

    def reweigh(self, state: State, trials: range, factors: Factors) -> State:
        """`converse`, told the factors of each Loss Update, for an algorithm that multiplies.

        The caller makes underflow an error, and `factors` may raise it too.
        """
        raise CannotStream

    def charged_sweep(
        self, state: State, block: Sequence, first: int, setting: Setting
    ) -> tuple[State, State, Array] | None:
        """A `sweep` with absent experts, and what they were charged, if there is a quick way."""
        return None

    def predict(self, setting: Setting, weights: Weights, advice: Array, eta: Any) -> Array:
        return predict(setting, weights, advice, eta)


class Totals(Algorithm):
    """An algorithm whose state is sums over the trials, so that a block is one cumulative sum.

    No weight is ever lost to underflow, since none is stored.
    """

    @property
    def sweeps_quickly(self) -> bool:
        return True

    def increments(self, losses: Array, t: Any) -> tuple[Array, ...]:
        """What a trial adds to each part of the state."""
        return (losses,)

    def update(self, state: State, losses: Array, t: int) -> State:
        return tuple(a + b for a, b in zip(state, self.increments(losses, t), strict=True))

    def sweep(self, state: State, losses: Array, first: int) -> tuple[State, State]:
        t = np.arange(first, first + len(losses)).reshape(-1, *[1] * (losses.ndim - 2))
        sums = list(map(running_totals, map(centred, state), self.increments(losses, t)))
        return tuple(each[:-1] for each in sums), tuple(each[-1] for each in sums)


def zeros(game: Sequence) -> Array:
    """A zero for every expert of every game in the batch."""
    return for_speed(np.full(game.advice.shape[1:], like(game.advice, 0)))
