"""Families of games, each with a member of every size, along which the search follows a trend."""

import math
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from boundlab.adversaries import classics, splitting
from boundlab.adversaries.spec import MAX_CELLS, GameSpec, Propose
from boundlab.core.sequence import Sequence
from boundlab.numerics.arrays import Array

_LAP, _NATS_A_LAP = 16, 4  # in trials, and in how far a wrong expert's log-weight falls
_VISITS = 4  # the trials on which a rare visitor is awake, while t doubles
_BAD_START = 1 / 3  # of the trials, so that the winner has time to spare in catching up


def _coin_flips(spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """No learner escapes a regret of about sqrt(T ln(n)/2) on these."""
    misses = rng.integers(2, size=spec.shape).astype(float)
    return Sequence(misses, np.zeros(spec.shape[:2]), spec.multiplicities)


def _long_ending(spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """`classics.turns` as it is for a slow learner, since the true rate may fall."""
    return classics.turns(replace(spec, rate=0), rng)


def _swing(spec: GameSpec, rng: np.random.Generator) -> Sequence | None:
    """The winner falls behind and comes back, while the others stay in the middle of the range.

    Where losses take either sign, the learner's are then near 0, as second-order bounds want.
    """
    if not spec.setting.signed:
        return None
    winner = np.c_[: spec.T] < spec.T * _BAD_START
    return classics.games_from_misses(spec, np.where(np.arange(spec.columns) == 0, winner, 0.5))


_comeback = partial(classics.early_shift, at=_BAD_START)
# A leader who is never quite right keeps the gradient from vanishing, so that a learner that
# follows gradients goes on losing faith in the winner. The long bad start is for an interval.
_imperfect_leader = classics.narrowed(partial(classics.early_shift, at=1 - _BAD_START), 0.5, 1)


def _after_a_poor_leader(spec: GameSpec, rng: np.random.Generator) -> Sequence | None:
    return None if spec.k is None else _imperfect_leader(spec, rng)


def _halvings(spec: GameSpec, rng: np.random.Generator, *, restarts: bool = False) -> Sequence:
    """On each trial, a bare majority of the perfect experts start to err for good.

    With `restarts` they err only once, and so does the last of them. Then all begins again.
    """
    perfect = [spec.n]
    while perfect[-1] > 2 and len(perfect) <= spec.T:
        perfect.append((perfect[-1] - 1) // 2)
    t, groups = np.arange(spec.T)[:, None], len(perfect)
    misses = (t + 1) % groups == np.arange(groups) if restarts else t >= np.r_[spec.T, : groups - 1]
    counts = (perfect[-1], *(before - after for before, after in pairwise(perfect)))
    advice = misses if spec.crowd else misses.repeat(counts, axis=1)
    return Sequence(advice * 1.0, np.zeros(spec.T), counts if spec.crowd else None).as_batch()


_restarted_halvings = partial(_halvings, restarts=True)


def _steady_winner(spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """The winner is always half right. The others are right and wrong in turn, and end behind.

    A bound in how much the winner's own loss varies then allows next to nothing.
    """
    t = np.c_[: spec.T]
    others = (t % 2 == 1) | (t >= spec.T - 2)
    return classics.games_from_misses(spec, np.where(np.arange(spec.columns) == 0, 0.5, others))


def _late_riser(spec: GameSpec, rng: np.random.Generator) -> Sequence | None:
    """The winner sleeps while the others err in turn, and wakes for the last sqrt(T) trials."""
    t, expert = np.ogrid[: spec.T, : spec.columns]
    return _seldom_awake(spec, t >= spec.T - math.isqrt(spec.T), (expert + t) % 2)


def _rare_visitor(spec: GameSpec, rng: np.random.Generator) -> Sequence | None:
    """The winner wakes a few times while t doubles. A learner that shares forgets it between."""
    visits = np.floor(_VISITS * np.log2(np.c_[1 : spec.T + 1]))
    return _seldom_awake(spec, np.diff(visits, axis=0, prepend=-1) > 0, np.zeros(()))


def _seldom_awake(spec: GameSpec, awake: Array, meanwhile: Array) -> Sequence | None:
    """When it is `awake`, the winner alone is right. The others' misses are `meanwhile` those."""
    if not spec.setting.sleeping or spec.n < 2:
        return None
    winner, others = np.where(awake, 0, np.nan), np.where(awake, 1, meanwhile)
    return classics.games_from_misses(spec, np.where(np.arange(spec.columns) == 0, winner, others))


def _one_by_one(spec: GameSpec, rng: np.random.Generator) -> Sequence | None:
    """Each expert but the last errs in turn. A learner that trusts one at a time pays for all."""
    if spec.n * spec.T > MAX_CELLS:
        return None
    t, expert = np.c_[: spec.T], np.arange(spec.n)
    advice = (expert == t % spec.n) & (expert < spec.n - 1)
    return Sequence(advice * 1.0, np.zeros(spec.T)).as_batch()


def relay(spec: GameSpec, rng: np.random.Generator) -> Sequence | None:
    """`classics.relay`. In a crowd, each expert of the pool has a column. The rest share one."""
    if not (spec.crowd and spec.m):
        return classics.relay(spec, rng)
    counts = (*[1] * spec.m, *filter(None, [spec.n - spec.m]))
    if spec.T * len(counts) > MAX_CELLS:
        return None
    game = classics.relay(replace(spec, n=len(counts), crowd=False), rng)
    return game and replace(game, multiplicities=counts[::-1])


def _laps(
    spec: GameSpec, rng: np.random.Generator, *, pool: int = 2, lap: float = _LAP
) -> Sequence | None:
    """A relay in sections of one length, so that the shifts grow with the game."""
    if spec.k is None or spec.n < 2:
        return None
    return relay(replace(spec, aims={"k": int(spec.T / lap), "m": min(pool, spec.n)}), rng)


def _paced_laps(spec: GameSpec, rng: np.random.Generator) -> Sequence | None:
    """Laps that are longer at a lower rate, since the learner then takes longer to follow."""
    return _laps(spec, rng, lap=max(_LAP, _NATS_A_LAP / spec.fall))


# Laps in which all the experts take turns, and the size at which each has had one. No expert is
# better in the long run, so a learner does in a long game as it does in a short one.
ROUND = {"n": 8, "T": 8 * _LAP}
rounds = partial(_laps, pool=ROUND["n"])


FAMILIES: tuple[Propose, ...] = (
    classics.one_is_right,
    classics.turns,
    _long_ending,
    classics.rota,
    partial(classics.rota, spared=False),
    _comeback,
    relay,
    classics.straddle,
    splitting.lower_bound,
    _halvings,
    _coin_flips,
)
# These are only for a built-in learner, since a user's code has too few steps for them to pay off.
LARGE_FAMILIES: tuple[Propose, ...] = (
    _restarted_halvings,
    _laps,
    _swing,
    _after_a_poor_leader,
    _one_by_one,
    _steady_winner,
    _paced_laps,
    classics.slight_lead,
    _late_riser,
    _rare_visitor,
)
# A crowd of these takes a column for each halving.
WIDENING = (_halvings, _restarted_halvings)
# In these the weights move one way and then back. So a lower rate only stretches the game in time.
COMEBACKS: tuple[Propose, ...] = (_comeback, _after_a_poor_leader)
# The regret on these is too noisy to say anything of games that were not played.
NOISY = (_coin_flips,)


def repetitions_of(game: Sequence) -> Propose:
    """The family that plays one game again and again, with copies of all but its best expert."""
    order = np.nan_to_num(abs(game.advice - game.outcomes[:, None]), nan=1).sum(axis=0).argsort()

    def propose(spec: GameSpec, rng: np.random.Generator) -> Sequence:
        experts = np.append(order[0], np.resize(order[1:], spec.columns - 1))
        trials = np.arange(spec.T) % game.T
        advice, outcomes = game.advice[:, experts][trials], game.outcomes[trials]
        return Sequence(advice, outcomes, spec.multiplicities).as_batch()

    return propose


def merged(crowd: Sequence) -> Sequence:
    """The same batch, with one column for all the groups of a crowd that are alike."""
    if crowd.multiplicities is None:
        return crowd
    groups: dict[bytes, list[int]] = {}
    for column in range(crowd.columns):
        groups.setdefault(crowd.advice[..., column].tobytes(), []).append(column)
    counts = tuple(sum(crowd.multiplicities[i] for i in group) for group in groups.values())
    fewer = crowd.experts(np.array([group[0] for group in groups.values()]))
    return replace(fewer, multiplicities=counts if sum(counts) > len(counts) else None)
