"""What a claim may leave open beyond the pattern of the losses: scale, prior, absences, draws.

Each is drawn afresh for an adversary's games. In local search it is mostly kept from the parent.
"""

import math
from dataclasses import replace

import numpy as np

from boundlab.adversaries.extras import with_extras
from boundlab.adversaries.placement import Placement, Window
from boundlab.adversaries.spec import GameSpec
from boundlab.core.draws import Draw
from boundlab.core.sequence import Sequence
from boundlab.numerics.arrays import Array, for_speed

# The sizes that losses are given where the range has no end.
_SIZES = (0.1, 1, 1, 1, 2, 3, 5, 10, 10, 30, 100, 1000)
# The most powers of ten between two prior weights. A user's code may hold its prior in float32.
_DECADES_FOR_CODE, _DECADES = 6, 30
_FORCING_CHANCE, _PHASES = 0.4, 4


def varied(
    spec: GameSpec, unit: Sequence, rng: np.random.Generator, parent: Sequence | None = None
) -> Sequence:
    """The games of the setting for a batch that an adversary made in [0, 1]."""
    if not spec.adaptive:
        unit = replace(unit, thresholds=None)
    if spec.priors and not unit.multiplicities:
        unit = replace(unit, shares=_shares(spec, unit, rng, parent))
    if spec.setting.sleeping:
        unit = replace(
            unit, advice=np.where(_absences(unit, rng), np.nan, np.nan_to_num(unit.advice))
        )
    plain = spec.placement.is_identity
    game = spec.placement.placed(unit, None if plain else _window(spec, unit, rng, parent))
    if spec.trusted:  # laid out for whole batches, which a user's code is not given
        game = replace(game, advice=for_speed(game.advice))
    if spec.forces and rng.random() < _FORCING_CHANCE:
        return game.realised(_forced_draws(game.T, game.size, rng))
    if spec.setting.extras:
        return with_extras(game, _misses(unit).clip(0, 1), spec.placement, rng, parent)
    return game


def steady(spec: GameSpec, unit: Sequence, odds: int) -> Sequence:
    """The same with nothing drawn, so that the games of a family differ in nothing but their size.

    The prior gives each other column `odds` times the weight of the best. Nobody is made absent,
    and a rule's other variables are at the top of their ranges.
    """
    if not spec.adaptive:
        unit = replace(unit, thresholds=None)
    if odds > 1:
        best = _misses(unit)[:, 0].sum(axis=0).argmin()
        unit = replace(unit, shares=tuple(1 if i == best else odds for i in range(unit.columns)))
    tops = {x.name: np.clip(Placement.of(x).window()[1], *x.inner) for x in spec.setting.extras}
    extras = {name: np.broadcast_to(top, unit.advice.shape) for name, top in tops.items()}
    return replace(spec.placement.placed(unit), extras=extras)


def _forced_draws(T: int, games: int, rng: np.random.Generator) -> Array:
    """A few phases, each with one rule for the draws."""
    phases = (np.c_[:T][..., None] >= rng.integers(T, size=(games, _PHASES - 1))).sum(axis=-1)
    return np.asarray(rng.choice([*Draw], (games, _PHASES))[np.arange(games), phases] * 1.0)


def _window(
    spec: GameSpec, unit: Sequence, rng: np.random.Generator, parent: Sequence | None
) -> Window:
    """Mostly the whole range. Some games keep to one sign, or change their scale as they go."""
    placement, (T, games) = spec.placement, unit.outcomes.shape
    if parent:
        low, high = placement.window_of(parent)
        factor = 1 if math.isfinite(sum(placement.ends)) else rng.choice([1, 1, 1, 0.7, 1.5])
        scaled = np.clip((low * factor, high * factor), *placement.ends)
        return (low, high) if scaled[0] >= scaled[1] or abs(scaled).max() > 1e6 else tuple(scaled)
    sizes = rng.choice(_SIZES, (T if rng.random() < 0.15 else 1, games))
    sizes = np.sort(sizes, axis=0) if rng.random() < 0.5 else sizes
    low, high = (np.broadcast_to(end, sizes.shape) for end in placement.window(sizes))
    sign = rng.choice([0, 0, 0, -1, 1], games) * ((low < 0) & (high > 0))
    return np.where(sign > 0, 0, low), np.where(sign < 0, 0, high)


def _misses(unit: Sequence) -> Array:
    return np.asarray(abs(np.nan_to_num(unit.advice) - unit.outcomes[..., None]))


def _shares(
    spec: GameSpec, unit: Sequence, rng: np.random.Generator, parent: Sequence | None
) -> tuple[int, ...]:
    """A prior that is even, uneven, or sets one expert far apart: mostly the best, and below."""
    n, most = unit.columns, _DECADES if spec.trusted else _DECADES_FOR_CODE
    if parent and parent.shares and parent.columns == n:
        logs = np.log10(np.array(parent.shares, dtype=float))
        logs[rng.integers(n)] += rng.choice([0, 0, 0.1, 0.5]) * rng.standard_normal()
    elif rng.random() < 0.5:
        best = _misses(unit)[:, 0].sum(axis=0).argmin() if rng.random() < 0.8 else rng.integers(n)
        logs = (np.arange(n) == best) * rng.choice([-1, -1, 1]) * most * (1e-2 ** rng.random())
    else:
        logs = rng.random(n) * rng.choice([0, 1, 3])
    logs = np.minimum(logs - logs.min(), most)
    shares = [round(10 ** (1 + x % 1)) * 10 ** int(x) for x in logs.tolist()]  # two digits each
    common = math.gcd(*shares)
    return tuple(share // common for share in shares)


def _absences(unit: Sequence, rng: np.random.Generator) -> Array:
    """Where experts are absent. Those that a parent left out mostly stay out."""
    T, games, n = shape = unit.advice.shape
    t, inherited = np.arange(T)[:, None, None], np.isnan(unit.advice)
    start = (rng.random((games, 1)) * T).astype(int)
    totals = (_misses(unit) * (t < np.maximum(start, 1))).sum(axis=0)
    leads = np.arange(n) == totals.argmin(axis=-1)[:, None]
    patterns = (
        inherited,
        rng.random(shape) < rng.choice([0.1, 0.5], (games, 1)),
        leads & (t >= start),  # the leader falls asleep
        leads & (t >= start) & (t % 2 == 0),
        t < rng.integers(T, size=(games, n)) * (rng.random((games, n)) < 0.5),  # some join late
        (t + np.arange(n)) % rng.integers(2, 4) == 0,
        (_misses(unit) > 0.5) & (rng.random((games, n)) < 0.5),  # some sleep rather than err
    )
    absent = patterns[0 if inherited.any() and rng.random() < 0.8 else rng.integers(len(patterns))]
    absent = np.broadcast_to(absent, shape)
    return np.asarray(absent & ~absent.all(axis=-1, keepdims=True))
