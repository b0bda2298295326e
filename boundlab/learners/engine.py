"""Playing an algorithm: in blocks where outcomes are fixed, and otherwise trial by trial."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from boundlab.core.losses import LINEAR
from boundlab.core.prediction import needs_only_means, score, vovk_from_means
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.core.trace import Scripted, Trace, Trials
from boundlab.learners.algorithm import Algorithm, Rows, State
from boundlab.numerics.arrays import Array, clip, for_speed, in_balls, infinite, like, missing
from boundlab.numerics.quick import quick_dot
from boundlab.numerics.weights import Weights

# Fewer fixed trials in a row than this are not worth a block of their own.
_SHORTEST_SWEEP = 6
# `AlgorithmPlayer.settle` takes this many trials at a time, and iterates at most this often,
# until the learner's losses change by no more than this.
_SETTLING_TRIALS, _MOST_GUESSES, _SETTLED = 512, 32, 1e-14


class Played(NamedTuple):
    outcomes: Array
    predictions: Array
    losses: Array
    weights: Weights


@dataclass
class AlgorithmPlayer:
    """An algorithm in the middle of a game, as a `Player`."""

    algorithm: Algorithm
    setting: Setting
    eta: Array
    state: State
    t: int = 0
    shown: list[Weights] | None = None  # if a list, each trial's weights are added to it
    _pending: Any = None

    @property
    def sweeps_quickly(self) -> bool:
        return self.algorithm.sweeps_quickly

    def predict(self, advice: Array) -> Array:
        absent = missing(advice)
        present = None if absent is None else ~absent
        advice = advice if absent is None else np.where(absent, 0.0, advice)
        weights = self.algorithm.weights(self.state, self.t, present)
        prediction = self.algorithm.predict(self.setting, weights, advice, self.eta[self.t])
        self._pending = weights, advice, prediction, present
        if self.shown is not None:
            self.shown.append(weights)
        return prediction

    def update(self, advice: Array, outcome: Any) -> None:
        weights, advice, prediction, present = self._pending
        outcome = np.asarray(outcome)
        losses = self.setting.function.of_experts(outcome, advice)
        if present is not None:
            own = score(
                self.setting, weights, advice, outcome, prediction, losses, self.eta[self.t]
            )
            losses = self._charged(losses, present, self._among_present(own, losses, present))
        self.state = self.algorithm.advance(self.state, losses, self.t)
        self.t += 1

    def sweep(self, block: Sequence) -> Played:
        """Play a block with fixed outcomes and every expert present, scoring it all at once."""
        t = self._trials(block)
        losses = block.advice if self._advice_is_loss(block) else block.losses
        states, self.state = self.algorithm.sweep(self.state, losses, self.t)
        weights = self.algorithm.weights(states, t)
        eta = self.eta[t]
        predictions = self.algorithm.predict(self.setting, weights, block.advice, eta)
        self.t += block.T
        if losses is block.advice and self.setting.prediction == "draw":
            return Played(block.outcomes, predictions, predictions, weights)
        own = score(self.setting, weights, block.advice, block.outcomes, predictions, losses, eta)
        return Played(block.outcomes, predictions, own, weights)

    def _advice_is_loss(self, block: Sequence) -> bool:
        """Whether the game is a table of losses, in floats, which then need no working out."""
        setting = self.setting
        from_zero = setting.loss == "absolute" and setting.is_unit and not block.outcomes.any()
        return not in_balls(block.advice) and (setting.function is LINEAR or from_zero)

    def streams(self, game: Sequence) -> bool:
        """Whether a `stream` is the quickest way to play one game with fixed outcomes."""
        if self.setting.prediction == "draw" and self._advice_is_loss(game):
            return game.columns >= self.algorithm.streams_from
        wide = game.columns >= self.algorithm.converses_from
        return wide and needs_only_means(self.setting, self.eta)

    def stream(self, block: Sequence, rows: Rows) -> tuple[Array, Array]:
        """The predictions and the losses on a block, whose advice is read only through `rows`."""
        setting, trials = self.setting, range(self.t, self.t + block.T)
        self.t, draws = trials.stop, setting.prediction == "draw"
        if draws and self._advice_is_loss(block):
            means, self.state = self.algorithm.mean_losses(self.state, trials, rows)
            made = clip(np.array(means)) if setting.is_unit else np.array(means)
            return made, made
        means = self._means(block, trials, rows)
        if setting.prediction == "vovk":
            made = vovk_from_means(setting.loss, means, self.eta[trials.start : trials.stop])
        else:
            made = clip(means[0]) if setting.is_unit else means[0]
        return made, means[1] if draws else block.loss.of(block.outcomes, made)

    def _means(self, block: Sequence, trials: range, rows: Rows) -> Array:
        """For Vovk's rule, the two that it needs. Otherwise, those of the advice and the losses."""
        means, outcomes, first = np.empty((2, block.T)), block.outcomes.tolist(), trials.start
        loss, dot, rule = block.loss.of, quick_dot(rows(first)), self.setting.prediction

        def reply(t: int, masses: Array, total: float) -> tuple[float, Array]:
            advice, at = rows(t), t - first
            if rule == "vovk":
                for outcome in (0, 1):
                    exponents = loss(outcome, advice)
                    exponents *= -self.eta[t]
                    means[outcome, at] = dot(masses, np.exp(exponents, exponents)) / total
            else:
                means[0, at] = dot(masses, advice) / total
            losses = loss(outcomes[at], advice)
            if rule == "draw":
                means[1, at] = dot(masses, losses) / total
            return 1.0, losses

        _, self.state = self.algorithm.converse(self.state, trials, reply, keeps=False)
        return means

    def trace(
        self,
        game: Sequence,
        predictions: Array,
        losses: Array,
        logs: Array | None = None,
        weights: Array | None = None,
    ) -> Trace:
        """The trace of a game that it has played to the end."""
        final = self.algorithm.weights(self.state, game.T).plain
        return Trace(
            game, predictions, losses, final, logs, self.setting.prediction == "draw", weights
        )

    def settle(self, block: Sequence) -> Played:
        """Play fixed trials on which some experts are absent, and are charged the learner's loss.

        The loss on a trial depends only on the charges before it. So the block is swept with a
        guess at the losses, and again with the result, until that stops changing.
        """
        t, absent = self._trials(block), np.isnan(block.advice)
        advice, eta, guess = np.where(absent, 0.0, block.advice), self.eta[t], block.outcomes * 0
        losses = self.setting.function.of_experts(block.outcomes, advice)
        direct = self.algorithm.charged_sweep(self.state, block, self.t, self.setting)
        for _ in range(_MOST_GUESSES):
            if direct:
                (states, after, guess), direct = direct, None
            else:
                charged = self._charged(losses, ~absent, guess)
                states, after = self.algorithm.sweep(self.state, charged, self.t)
            weights = self.algorithm.weights(states, t, ~absent)
            predictions = self.algorithm.predict(self.setting, weights, advice, eta)
            own = score(self.setting, weights, advice, block.outcomes, predictions, losses, eta)
            if np.allclose(own, guess, rtol=_SETTLED, atol=_SETTLED):
                self.state, self.t = after, self.t + block.T
                return Played(block.outcomes, predictions, own, weights)
            guess = own
        return self.step_through(block)

    def step_through(self, block: Sequence) -> Played:
        """Play any trials, one by one, and score them together."""
        self.shown, eta = [], self.eta[self._trials(block)]
        played = Trials().play(self, Scripted(block), block.T)
        weights, self.shown = Weights.stacked(self.shown), None
        predictions, outcomes = np.stack(played.predictions), np.array(played.outcomes)
        absent = missing(block.advice)
        advice = block.advice if absent is None else np.where(absent, 0.0, block.advice)
        losses = self.setting.function.of_experts(outcomes, advice)
        own = score(self.setting, weights, advice, outcomes, predictions, losses, eta)
        own = own if absent is None else self._among_present(own, losses, ~absent)
        return Played(outcomes, predictions, own, weights)

    def _among_present(self, own: Array, losses: Array, present: Array) -> Array:
        """Where the experts present lose alike, a draw loses just that, with no rounding.

        To a learner that has no scale, as AdaHedge, any difference in the charge would be news.
        """
        if self.setting.prediction != "draw" or in_balls(losses):
            return own
        low = losses.min(axis=-1, where=present, initial=np.inf)
        return np.where(low == losses.max(axis=-1, where=present, initial=-np.inf), low, own)

    def _charged(self, losses: Array, present: Array, own: Array) -> Array:
        """An absent expert is charged the learner's loss, and so keeps its share of the weight.

        An infinite charge would take that share away, so from such a trial nothing is learnt.
        """
        charged = np.where(present, losses, own[..., None])
        if self.setting.function.bounded:
            return charged
        ruined = infinite(own)[..., None] & ~present.all(axis=-1, keepdims=True)
        return np.where(ruined, like(losses, 0), charged)

    def _trials(self, block: Sequence) -> Array:
        return np.arange(self.t, self.t + block.T).reshape(-1, *[1] * (block.outcomes.ndim - 1))


def play(
    player: AlgorithmPlayer,
    game: Sequence,
    watch: Iterable[int] | None = None,
    *,
    keeps_weights: bool = False,
) -> Trace:
    """Play one game or a batch, in floats or balls, and keep the log-weights listed in `watch`."""
    game, parts, watched, kept = game.scored_by(player.setting.function), [], [], []
    for block, method in _stretches(game, player):
        played = method(block)
        parts.append(played[:3])
        if watch is not None:
            watched.append(played.weights.in_logs([*watch]))
        if keeps_weights:
            kept.append(np.broadcast_to(played.weights.plain, block.advice.shape))
    outcomes, predictions, losses = map(np.concatenate, zip(*parts, strict=True))
    logs = None if watch is None else np.concatenate(watched)
    weights = np.concatenate(kept) if keeps_weights else None
    return player.trace(game.realised(outcomes), predictions, losses, logs, weights)


def _stretches(
    game: Sequence, player: AlgorithmPlayer
) -> Iterator[tuple[Sequence, Callable[[Sequence], Played]]]:
    """The game in pieces, each with the quickest way to play it."""
    for trials in game.blocks(player.algorithm.depth):
        block = game.trials(trials)
        if (advice := for_speed(block.advice)) is not block.advice:
            block = replace(block, advice=advice)
        absent, adapts = missing(block.advice), block.thresholds is not None
        worth_settling = block.T > 4 * _MOST_GUESSES and not in_balls(block.advice)
        if absent is None and not adapts:
            yield block, player.sweep
        elif worth_settling and not adapts and player.algorithm.sweeps_quickly:
            for first in range(0, block.T, _SETTLING_TRIALS):
                yield block.trials(slice(first, first + _SETTLING_TRIALS)), player.settle
        else:
            for part, is_swept in _parts(_sweepable(block, absent)):
                yield block.trials(part), player.sweep if is_swept else player.step_through


def _sweepable(block: Sequence, absent: Array | None) -> Array:
    """The trials on which, in every game, the outcome is fixed and no expert is absent."""
    fixed = np.ones(block.T, dtype=bool)
    if absent is not None:
        fixed &= ~absent.reshape(block.T, -1).any(axis=1)
    if block.thresholds is not None:
        fixed &= np.isnan(block.thresholds).reshape(block.T, -1).all(axis=1)
    return fixed


def _parts(sweepable: Array) -> Iterator[tuple[slice, bool]]:
    """Each long run of such trials, with True, and what lies between those, with False."""
    done, T = 0, len(sweepable)
    edges = np.flatnonzero(np.diff(sweepable, prepend=False, append=False))
    for first, end in edges.reshape(-1, 2).tolist():
        if end - first >= min(_SHORTEST_SWEEP, T):
            if done < first:
                yield slice(done, first), False
            yield slice(first, end), True
            done = end
    if done < T:
        yield slice(done, T), False
