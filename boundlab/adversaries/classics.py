"""The classic hard sequences, on which a correct learner comes close to its bound.

The "winner" is the expert who is meant to be best in the end. A batch has up to two games, in case
code treats outcomes or positions unequally. In the first the outcomes are 0 and the winner is the
last expert (the first, in a crowd). In the second they are 1 and the winner is first.
"""

import math
from dataclasses import replace

import numpy as np

from boundlab.adversaries.spec import GameSpec, Propose
from boundlab.core.sequence import Sequence
from boundlab.numerics.arrays import Array

# exp(-x) underflows to zero in float32 and in float64 a little before x reaches these.
FLOAT32_DEPTH, FLOAT64_DEPTH = 110, 760

_MOST_TEAMS = 16
# A winner has nearly all the weight once its logarithm is this far above the others' total.
_NATS_TO_WIN = 3


def _games_from(
    spec: GameSpec, errs: Array, adaptive: Array | None = None, says: tuple[float, float] = (0, 1)
) -> Sequence:
    """The batch in which expert i errs on trial t where `errs[t, i]`. Column 0 is the winner.

    On the `adaptive` trials the outcome contradicts the learner's prediction. `says` has the advice
    of an expert who is right and of one who errs, when the outcome is 0.
    """
    misses = np.where(np.broadcast_to(errs, (spec.T, spec.columns)), float(says[1]), says[0])
    return games_from_misses(spec, misses, adaptive)


def games_from_misses(spec: GameSpec, misses: Array, adaptive: Array | None = None) -> Sequence:
    """The same, where `misses[t, i]` is how far expert i is from the outcome."""
    advice = [misses if spec.crowd else misses[:, ::-1], 1 - misses][: spec.size]
    outcomes = np.zeros((spec.T, 1)) + np.arange(len(advice))
    thresholds = None if adaptive is None else np.where(adaptive, 0.5, np.nan) + 0 * outcomes
    return Sequence(np.stack(advice, axis=1).round(6), outcomes, spec.multiplicities, thresholds)


def _grid(spec: GameSpec) -> tuple[Array, Array]:
    """The trials as a column, and the experts as a row."""
    return np.arange(spec.T)[:, None], np.arange(spec.columns)


def _time_to_win(spec: GameSpec) -> int:
    """The trials in which a lone right expert costs the learner more than a tie would."""
    return math.ceil((math.log(spec.n) + max(_NATS_TO_WIN, math.log(8 / spec.fall))) / spec.fall)


def one_is_right(spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """The winner is always right and the others always wrong, which punishes slow learning."""
    return _games_from(spec, _grid(spec)[1] > 0)


def slight_lead(spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """The winner leads by so little that the learner takes the whole game to find it.

    The regret is then about ln(n) over the learning rate, and a bandit's hardly depends on luck.
    """
    lead = min(1, (math.log(spec.n) + _NATS_TO_WIN) / (spec.fall * spec.T))
    return _games_from(spec, _grid(spec)[1] > 0, says=(0, lead))


def narrowed(propose: Propose, right: float, wrong: float, *, after: float = 0) -> Propose:
    """The games of `propose`, with a smaller gap between right and wrong experts.

    Once the fraction `after` of the trials has passed, an expert who was right is at the distance
    `right` from the outcome, and one who was wrong at the distance `wrong`.
    """

    def narrow(spec: GameSpec, rng: np.random.Generator) -> Sequence | None:
        if spec.setting.binary_advice or (game := propose(spec, rng)) is None:
            return None
        outcomes, late = game.outcomes[..., None], np.c_[: game.T][..., None] >= after * game.T
        misses = right + (wrong - right) * abs(game.advice - outcomes)
        advice = np.where(late, abs(outcomes - misses).round(6), game.advice)
        return Sequence(advice, game.outcomes, game.multiplicities)

    return narrow


def in_between(spec: GameSpec, rng: np.random.Generator) -> Sequence | None:
    """The outcome is 0.45 or 0.55. The winner predicts it exactly, and the others round it."""
    if spec.setting.binary_outcomes:
        return None
    game = _games_from(spec, _grid(spec)[1] > 0, says=(0.45, 0))
    return game.realised(abs(game.outcomes - 0.45).round(2))


def straddle(spec: GameSpec, rng: np.random.Generator) -> Sequence | None:
    """The experts err on both sides of the outcome, so that only a mixture of them is right."""
    if spec.setting.binary_outcomes:
        return None
    game = _games_from(spec, _grid(spec)[1] > 0)
    return game.realised(abs(game.outcomes - rng.uniform(0.25, 0.45, game.size)).round(2))


def turns(spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """Two halves err in turn, and then only the winner is right. This punishes fast learning."""
    t, expert = _grid(spec)
    tied = t < (spec.T - min(_time_to_win(spec), spec.T // 4)) // 2 * 2
    return _games_from(spec, np.where(tied, (expert + t) % 2, expert > 0), tied)


def rota(spec: GameSpec, rng: np.random.Generator, *, spared: bool = True) -> Sequence:
    """Small groups err in turn, so weight is lost in small steps. A `spared` winner never errs."""
    t, expert = _grid(spec)
    teams = max(1, min(spec.columns - spared, _MOST_TEAMS))
    return _games_from(spec, (expert >= spared) & ((expert - t) % teams == 0))


def medley(spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """Up to four games in one batch: `one_is_right`, `turns`, and both kinds of `rota`."""
    one = replace(spec, size=1)
    expert = _grid(spec)[1]
    games = [
        _games_from(one, expert > 0),
        turns(one, rng),
        rota(one, rng),
        rota(one, rng, spared=False),
    ]
    advice = np.concatenate([game.advice for game in games[: spec.size]], axis=1)
    return Sequence(advice, np.zeros(advice.shape[:2]), spec.multiplicities)


def pauses(spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """Short runs in which only the winner is right, between ever longer ones with no errors.

    A learner that forgets the past must find the winner again in each run.
    """
    t, expert = _grid(spec)
    spell = max(1, min(_time_to_win(spec), spec.T // 8))
    starts = np.append(0, (spec.T - spell) * 0.6 ** np.arange(6)).astype(int)
    informative = ((t >= starts) & (t < starts + spell)).any(axis=1, keepdims=True)
    return _games_from(spec, informative & (expert > 0))


def relay(spec: GameSpec, rng: np.random.Generator) -> Sequence | None:
    """The m experts of a pool take turns at being the only one right, in k + 1 equal sections."""
    if spec.k is None or spec.m is None:
        return None
    t, expert = _grid(spec)
    return _games_from(spec, expert != t * (spec.k + 1) // spec.T % spec.m)


def late_shift(spec: GameSpec, rng: np.random.Generator) -> Sequence | None:
    """The winner is wrong until the last few trials, so a tracker must have kept it some weight."""
    if spec.k is None:
        return None
    return _behind_for(spec, spec.T - min(8 * _time_to_win(spec), spec.T // 4 + 1))


def early_shift(spec: GameSpec, rng: np.random.Generator, *, at: float) -> Sequence:
    """The winner is wrong for the share `at` of the trials, and then the only one right."""
    return _behind_for(spec, int(at * spec.T))


def comeback(spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """The winner is the only one wrong, and then for longer the only one right.

    A learner that has let the winner's weight reach zero never recovers.
    """
    return _behind_for(spec, int(spec.T * rng.uniform(0.6, 1) / _comeback_factor(spec)))


def comeback_from(spec: GameSpec, rng: np.random.Generator, *, depth: float) -> Sequence | None:
    """A comeback after the winner's weight has fallen by exp(-depth), if T is long enough."""
    behind = math.ceil(depth / spec.fall)
    if spec.n < 2 or behind * _comeback_factor(spec) > spec.T:
        return None
    return _behind_for(spec, behind)


def worn_down(spec: GameSpec, rng: np.random.Generator) -> Sequence | None:
    """A comeback from underflow, for a vote that learns only from its own mistakes.

    While the winner is behind, the others err in turn, so that the vote errs on every trial.
    """
    behind = 2 * math.ceil(FLOAT64_DEPTH / spec.fall)
    if not spec.votes or spec.n < 3 or behind * _comeback_factor(spec) > spec.T:
        return None
    t, expert = _grid(spec)
    errs = np.where(t < behind, (expert == 0) | ((expert + t) % 2 == 0), expert > 0)
    return _games_from(spec, errs, t >= behind)


def _comeback_factor(spec: GameSpec) -> float:
    """The ratio of T to the winner's bad start at which ignoring it breaks any usual bound."""
    return 3.1 + spec.rate if spec.votes else 2.05 + spec.rate / 2


def _behind_for(spec: GameSpec, trials: int) -> Sequence:
    """Only the winner errs on the first `trials` trials, and only the others after that."""
    t, expert = _grid(spec)
    # A vote among weights that are all zero is a tie, which the outcome then contradicts.
    adaptive = t >= trials if spec.votes else None
    return _games_from(spec, (t < trials) == (expert == 0), adaptive)


def unanimous(spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """All the experts are wrong together, until in the last third the winner is right.

    In a long game the total losses grow until low precision can no longer tell them apart.
    """
    t, expert = _grid(spec)
    return _games_from(spec, (t < 2 * spec.T // 3) | (expert > 0))
