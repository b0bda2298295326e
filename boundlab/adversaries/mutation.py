"""Local search: variations on a game that came close to breaking the claim."""

import numpy as np

from boundlab.adversaries.spec import GameSpec
from boundlab.core.sequence import Sequence
from boundlab.numerics.arrays import Array, for_speed

# The kinds of edit. _LEAVE changes nothing, and the last two need real-valued advice.
_FLIP, _MAKE_RIGHT, _COPY, _SWAP, _FLIP_OUTCOME, _LEAVE, _NUDGE_SOME, _NUDGE_ALL = range(8)
_EDITS = (*range(8), _NUDGE_ALL)
_NUDGES = (-0.2, -0.1, -0.05, -0.01, 0.01, 0.05, 0.1, 0.2)


def mutants(parent: Sequence, spec: GameSpec, rng: np.random.Generator) -> Sequence:
    """A batch of random variations on `parent`, resized to the shape that `spec` asks for.

    In about half of them, the outcomes contradict the learner from some trial on.
    """
    trials = _trial_sources(rng, parent.T, spec.T, spec.size)
    experts = parent.advice[:, _expert_sources(rng, parent.columns, spec.columns)]
    advice, outcomes = for_speed(experts.take(trials, axis=0)), parent.outcomes.take(trials)
    for _ in range(rng.choice([1, 1, 2, 3])):
        _edit(spec, rng, advice, outcomes)
    start = rng.integers(spec.T, size=spec.size) * (rng.random(spec.size) < 0.7)
    adaptive = (np.arange(spec.T)[:, None] >= start) & (rng.random(spec.size) < 0.5)
    same_experts = (parent.n, parent.columns) == (spec.n, spec.columns)
    counts = parent.multiplicities if same_experts else spec.multiplicities
    return Sequence(advice, outcomes, counts, np.where(adaptive, 0.5, np.nan))


def repeat_ending(
    parent: Sequence, period: int, spec: GameSpec, rng: np.random.Generator
) -> Sequence:
    """A game that plays `parent` and then repeats its last `period` trials until trial T.

    Sometimes the earlier trials are left out. Some games end with a run in which only the best
    expert so far is right, which is where the usual bounds are tight.
    """
    t, start = np.arange(spec.T), parent.T - period
    t += start * (parent.T >= spec.T or rng.random() < 0.3)
    game = parent.trials(np.where(t < start, t, start + (t - start) % period))
    advice = game.advice[:, _expert_sources(rng, parent.columns, spec.columns)]
    ending = spec.T - int(spec.T * rng.choice([0, 0.05, 0.3]))
    misses = abs(advice - game.outcomes[:, None])[:ending]
    misses = np.nan_to_num(misses, nan=1).sum(axis=0)
    others = np.arange(spec.columns) != misses.argmin()
    advice[ending:] = abs(game.outcomes[ending:, None].round() - others)
    return Sequence(advice, game.outcomes).as_batch()


def _expert_sources(rng: np.random.Generator, old: int, new: int) -> Array:
    """Which old expert each new one copies."""
    if new <= old:
        return np.sort(rng.permutation(old)[:new])
    return np.concatenate([np.arange(old), rng.integers(old, size=new - old)])


def _span(rng: np.random.Generator, most: int, size: int) -> Array:
    """Lengths from 1 to `most`, each order of magnitude as likely as another."""
    return np.asarray(((most + 1.0) ** rng.random(size)).astype(int))


def _trial_sources(rng: np.random.Generator, old: int, new: int, size: int) -> Array:
    """Which old trial each new one copies: a stretch is looped or cut, or the whole is scaled."""

    def sometimes(chance: float, then: Array | int, otherwise: Array | int) -> Array:
        return np.where(rng.random(size) < chance, then, otherwise)

    t, at = np.arange(new)[:, None], rng.integers(1, old + 1, size=size)
    loop = np.minimum(sometimes(0.4, 2, _span(rng, old, size)), at)
    change = _span(rng, new // 2, size) * rng.choice([-1, 0, 0, 1], size)
    extra = sometimes(0.6 * (new != old), new - old, change)
    extra -= sometimes(0.7, extra % loop, 0)
    looped = np.where(t < at + extra, at - loop + (t - at) % loop, t - extra)
    index = sometimes(0.15, t * old // new, np.where(t < at, t, looped))
    tail = sometimes(0.3, old, _span(rng, old, size))  # repeated where the old game runs out
    return np.where(index < old, index, old - tail + (index - old) % tail).clip(0)


def _edit(spec: GameSpec, rng: np.random.Generator, advice: Array, outcomes: Array) -> None:
    """Make one random edit to each game of the batch, in place, on a trial or a run of them."""
    T, size, n = advice.shape
    t, games, start = np.arange(T)[:, None], np.arange(size), rng.integers(T, size=size)
    during = (t >= start) & (t < start + np.where(rng.random(size) < 0.5, 1, _span(rng, T, size)))
    expert, other = rng.integers(n, size=(2, size))
    edit = rng.choice(_EDITS[:_NUDGE_SOME] if spec.setting.binary_advice else _EDITS, size)

    own, others = advice[:, games, expert], advice[:, games, other]
    changed = np.where(edit == _FLIP, 1 - own, np.where(edit == _MAKE_RIGHT, outcomes, others))
    advice[:, games, other] = np.where(during & (edit == _SWAP), own, others)
    advice[:, games, expert] = np.where(during & (edit <= _SWAP), changed, own)
    np.subtract(1, outcomes, out=outcomes, where=during & (edit == _FLIP_OUTCOME))
    if (nudged := np.flatnonzero(edit >= _NUDGE_SOME)).size:
        steps = rng.choice(_NUDGES, size) * (during | (edit == _NUDGE_ALL))
        sizes = abs(own - outcomes)[start, games]
        advice[:, nudged] = _nudged(
            advice[:, nudged],
            outcomes[:, nudged, None],
            sizes[nudged, None],
            steps[:, nudged, None],
        )


def _nudged(advice: Array, outcomes: Array, miss: Array, steps: Array) -> Array:
    """Move all advice at the distance `miss` from the outcome away from it by `steps`."""
    alike = abs(abs(advice - outcomes) - miss) < 1e-9
    return np.asarray((advice + alike * np.where(outcomes < 0.5, steps, -steps)).round(6))
