"""The loop in which a learner plays trial by trial, and the trace that a game leaves."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from boundlab.core.sequence import Sequence
from boundlab.numerics.arrays import Array, for_speed, infinite, least, running_totals


class Player(Protocol):
    """A learner in the middle of one game, or of a batch of them."""

    def predict(self, advice: Array) -> Any: ...

    def update(self, advice: Array, outcome: Any) -> None: ...


class Opponent(Protocol):
    """The other side: it gives the advice, sees the prediction, and picks the outcome."""

    def advice(self) -> Array: ...

    def outcome(self, prediction: Any) -> Any: ...


class Scripted:
    """The opponent that plays a `Sequence`."""

    def __init__(self, game: Sequence) -> None:
        fixed, thresholds = game.outcomes, np.full(game.outcomes.shape, -np.inf)
        if game.thresholds is not None:
            adaptive = ~np.isnan(game.thresholds)
            fixed = np.where(adaptive, 0.0, fixed)
            thresholds = np.where(adaptive, game.thresholds, thresholds)
        # One game runs faster on Python's floats than on NumPy's scalars.
        rows = (fixed.tolist(), thresholds.tolist()) if fixed.ndim == 1 else (fixed, thresholds)
        self._outcomes = zip(*rows, strict=True)
        self.advice = iter(game.advice).__next__

    def outcome(self, prediction: Any) -> Any:
        fixed, threshold = next(self._outcomes)
        return fixed + (prediction < threshold)


@dataclass
class Trials:
    """What has been played so far. It is still there if the player raises an error."""

    predictions: list[Any] = field(default_factory=list)
    outcomes: list[Any] = field(default_factory=list)
    finished: int = 0

    def play(self, player: Player, opponent: Opponent, trials: int) -> "Trials":
        """The player is asked once a trial, and never sees an outcome before it predicts."""
        predictions, outcomes = self.predictions, self.outcomes
        predict, update = player.predict, player.update  # looked up once, for speed
        advise, answer = opponent.advice, opponent.outcome
        for self.finished in range(trials):
            advice = advise()
            predictions.append(prediction := predict(advice))
            outcomes.append(outcome := answer(prediction))
            update(advice, outcome)
        self.finished = trials
        return self


@dataclass(frozen=True, eq=False)
class Trace:
    """A game as it was played, which is what `boundlab.run` returns.

    The properties `best` and `regret` give the running totals against the best single expert.

    Attributes:
        game: The sequence, with its `advice`, `outcomes`, `n` and `T`.
        predictions: The learner's prediction on each trial. A bandit's is the arm, from 0.
        losses: The learner's loss on each trial.
        final_weights: The weights for the trial after the last, if the learner shows them.
        log_weights: A row for each trial, and a column for each expert that was watched.
        drawn: Whether each loss is an expectation under the weights, and not that of the
            prediction.
        weights: The weights on each trial, if the learner shows them and they were kept.

    Example:
        >>> trace = boundlab.run("hedge", [[0, 1], [0, 1]], params={"eta": "ln(3)"})
        >>> trace.losses.round(2).tolist(), trace.final_weights.round(2).tolist()
        ([0.5, 0.25], [0.9, 0.1])
    """

    game: Sequence
    predictions: Array
    losses: Array
    final_weights: Array | None = None
    log_weights: Array | None = None
    drawn: bool = False
    weights: Array | None = None

    @property
    def loss(self) -> str:
        """The name of the loss function."""
        return self.game.loss.name

    def __repr__(self) -> str:
        about = f"T={self.game.T}, n={self.game.n}, {self.loss} loss"
        if self.losses.ndim == 1 and self.game.T:  # a batch has no one total
            about += f": loss={float(self.losses.sum()):.6g}, regret={float(self.regret[-1]):.6g}"
        return f"Trace({about})"

    def member(self, index: int, trials: int) -> "Trace":
        """The first trials of one game of a batch."""
        game, rows = self.game.member(index).trials(slice(trials)), (slice(trials), index)
        weights = None if self.weights is None else self.weights[rows]
        made, lost = self.predictions[rows], self.losses[rows]
        return Trace(game, made, lost, drawn=self.drawn, weights=weights)

    def as_batch(self) -> "Trace":
        """One game, as a batch of one."""
        weights = None if self.weights is None else self.weights[:, None]
        final = None if self.final_weights is None else self.final_weights[None]
        made, lost = self.predictions[:, None], self.losses[:, None]
        return Trace(self.game.as_batch(), made, lost, final, drawn=self.drawn, weights=weights)

    def expert_losses(self, trials: slice = slice(None)) -> Array:
        """The experts' losses. An absent expert is charged the learner's."""
        part = self.game.trials(trials)
        if (awake := part.awake) is None:
            return part.losses
        return np.where(awake, part.losses, self.losses[trials][..., None])

    @cached_property
    def best(self) -> Array:
        """The best single expert's total loss after each trial."""
        parts, before = [], 0
        for block in self.game.blocks():
            totals = running_totals(before, for_speed(self.expert_losses(block)))[1:]
            parts.append(least(totals)[..., 0])
            before = totals[-1]
        return np.concatenate(parts)

    @property
    def regret(self) -> Array:
        """The regret after each trial. It is 0 once every expert has lost infinitely much."""
        lost = infinite(self.best)
        return np.where(lost, 0.0, self.losses.cumsum(axis=0) - np.where(lost, 0.0, self.best))
