"""Values for what a rule reads beside its first input: hints, constants and shared values."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from typing import Any

import numpy as np

from boundlab.adversaries.placement import Placement
from boundlab.core.sequence import Sequence
from boundlab.core.variable import Variable
from boundlab.numerics.arrays import Array

_SIZES = (1, 1, 1, 2, 3, 10)  # of the values, where the range has no end
_KEPT = 0.7  # how often local search keeps its parent's values


def with_extras(
    game: Sequence,
    misses: Array,
    placement: Placement,
    rng: np.random.Generator,
    parent: Sequence | None,
) -> Sequence:
    """The batch with a value for each variable. `misses` is its advice, as it was in [0, 1]."""
    extras = {}
    for variable in placement.setting.extras:
        if parent and rng.random() < _KEPT:
            values = _inherited(parent.extras[variable.name], game, rng)
        else:
            low, high = Placement.of(variable).window(rng.choice(_SIZES))
            values = (low + (high - low) * _pattern(variable, misses, rng)).round(6)
        extras[variable.name] = np.broadcast_to(values.clip(*variable.inner), misses.shape)
    return replace(game, extras=extras)


def repeating(point: Mapping[str, float | Fraction], T: int, placement: Placement) -> Sequence:
    """A batch of games for two experts, in which every trial is like this point of a proof.

    The first expert has the point's values. The second has their averages, which the learner then
    nearly has too if the second has most of the weight. A step may fail at a point that no game
    has, so the other games put the two losses at 0 and at the ends of their range.
    """
    known = {name: float(value) for name, value in point.items()}
    if "r" in known and "l" not in known:
        low, high = placement.window()
        known["l"] = low if known["r"] > 0 else high
        known["h"] = known["l"] + known["r"]
    known["avg(l)"] = known.get("h", known.get("l", 0))
    pairs = {}
    for variable in placement.setting.variables:
        own = known.get(variable.name, 0)
        pair = np.clip([own, known.get(f"avg({variable.name})", own)], *variable.inner)
        pairs[variable.name] = pair
    first = placement.setting.variables[0]
    plain = sorted({*np.clip([*placement.window(), 0], *first.inner)})
    losses = np.array([pairs.pop(first.name), *permutations(plain, 2)])
    advice = placement.legal(np.broadcast_to(losses, shape := (T, *losses.shape)))
    extras = {name: np.broadcast_to(pair, shape) for name, pair in pairs.items()}
    return Sequence(advice, np.zeros(shape[:2]), loss=placement.setting.function, extras=extras)


def _inherited(old: Array, game: Sequence, rng: np.random.Generator) -> Array:
    """The parent's values, repeated to fill the batch. Some games have them a little scaled."""
    values = old[np.ix_(np.arange(game.T) % len(old), np.arange(game.columns) % old.shape[1])]
    factors = rng.choice([1, 1, 1, 0.8, 1.25], (game.size, 1))
    return np.asarray((values[:, None] * factors).round(6).clip(-1e6, 1e6))


def _pattern(variable: Variable, misses: Array, rng: np.random.Generator) -> Array:
    """Values in [0, 1], of one kind for each game."""
    T, games, n = misses.shape
    shape = (1 if variable.role == "own" else T, games, 1 if variable.role == "shared" else n)
    level, small = rng.random((games, 1)).round(2), 1e-3 ** rng.random((games, 1))
    kinds: list[Any] = [0, 1, 1, level, rng.random(shape), rng.random(shape).round()]
    if variable.role == "shared":
        follows = misses[..., rng.integers(n), None]
        kinds += [follows, 1 - follows, misses.mean(axis=-1, keepdims=True)]
    else:
        best = np.arange(n) == misses.sum(axis=0).argmin(axis=-1)[:, None]
        kinds += [small, np.where(best, 1, small), np.where(best, small, 1), best, ~best]
    if variable.role in ("hint", "input"):
        kinds += [misses, 1 - misses, np.roll(misses, 1, axis=0)]
    chosen = rng.integers(len(kinds), size=(games, 1))
    return np.choose(np.broadcast_to(chosen, shape), kinds).astype(float)
