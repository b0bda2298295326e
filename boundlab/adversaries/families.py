"""Families of games, each with a member of every size, along which the search follows a trend."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from boundlab.adversaries import classics, splitting
from boundlab.adversaries.spec import GameSpec, Propose
from boundlab.core.sequence import Sequence


def _coin_flips(spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """No learner escapes a regret of about sqrt(T ln(n)/2) on these."""
    misses = rng.integers(2, size=spec.shape).astype(float)
    return Sequence(misses, np.zeros(spec.shape[:2]), spec.multiplicities)


def _long_ending(spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """`classics.turns` as it is for a slow learner, since the true rate may fall."""
    return classics.turns(replace(spec, rate=0), rng)


def _halvings(spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """On each trial, a bare majority of the perfect experts start to err for good."""
    perfect = [spec.n]
    while perfect[-1] > 2 and len(perfect) <= spec.T:
        perfect.append((perfect[-1] - 1) // 2)
    misses = np.arange(spec.T)[:, None] >= np.r_[spec.T, : len(perfect) - 1]
    counts = (perfect[-1], *(before - after for before, after in pairwise(perfect)))
    advice = misses if spec.crowd else misses.repeat(counts, axis=1)
    return Sequence(advice * 1.0, np.zeros(spec.T), counts if spec.crowd else None).as_batch()


FAMILIES: tuple[Propose, ...] = (
    classics.one_is_right,
    classics.turns,
    _long_ending,
    classics.rota,
    partial(classics.rota, spared=False),
    partial(classics.early_shift, at=1 / 3),
    classics.relay,
    classics.straddle,
    splitting.lower_bound,
    _halvings,
    _coin_flips,
)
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
