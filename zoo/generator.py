"""Faulty learners from a seed, each with a game on which it breaks its theorem's bound.

Nothing here uses boundlab's search, so fresh seeds measure that search blind.
"""

import itertools
import math
import random
from dataclasses import dataclass

import numpy as np

from zoo.bases import BASES, STYLES, ZERO_ONE, Learner, as_case
from zoo.cases import Case
from zoo.kinds import KINDS, Game, Pace

BUDGET = 20_000
MOST_REDRAWS = 1000


@dataclass(frozen=True, eq=False)
class Generated:
    """A faulty case, which breaks its bound on `advice` and `outcomes` at the values `params`.

    `redraws` counts the earlier choices of faults and constants that no game proved faulty.
    """

    case: Case
    kinds: tuple[str, ...]
    advice: np.ndarray
    outcomes: np.ndarray
    params: dict[str, float]
    redraws: int

    @property
    def cost(self) -> int:
        T, n = self.advice.shape
        return T * trial_cost(n)


def generated(seed: int) -> Generated:
    """The kinds and the base are drawn once, so that redrawing does not favour the easy ones."""
    rng = random.Random(seed)
    base, style, shape, fixed = _host(rng)
    kinds = tuple(rng.sample(list(KINDS), 2 if rng.random() < 1 / 4 else 1))
    forecasts = shape != "weights" and base.loss is not ZERO_ONE
    options = [[f for f in KINDS[k] if forecasts or not f.alters_predictions()] for k in kinds]
    for redraws in range(MOST_REDRAWS):
        value = _log_uniform(rng, *map(float, base.span))
        faults = [fault(_log_uniform(rng, *fault.span)) for fault in map(rng.choice, options)]
        pace = Pace(base.loss, base.rate(3, 1000, value))  # a falling rate is taken mid-game
        for game in itertools.chain.from_iterable(fault.games(pace) for fault in faults):
            if rows := _until_broken(Learner(base, style, faults, game.n, value), game):
                params = base.params(value)
                case = as_case(base, style, shape, faults, params if fixed else {})
                outcomes = np.full(len(rows), game.outcome)
                return Generated(case, kinds, np.array(rows), outcomes, params, redraws)
    raise RuntimeError(f"No game proves {kinds} faulty in {base.name}, at seed {seed}.")


def correct(seed: int) -> Case:
    """The base, style and shape of `generated(seed)`, with no fault."""
    rng = random.Random(seed)
    base, style, shape, fixed = _host(rng)
    params = base.params(_log_uniform(rng, *map(float, base.span)))
    return as_case(base, style, shape, [], params if fixed else {})


def trial_cost(n: int) -> int:
    return math.ceil(n / 100)


def _host(rng: random.Random):
    """A base, its style and shape, and whether its parameter is fixed."""
    base = rng.choice(BASES)
    return base, rng.choice(STYLES), rng.choice(base.shapes), rng.random() < 1 / 2


def _log_uniform(rng: random.Random, low: float, high: float) -> float:
    """A whole number if the ends are, and otherwise a number of two significant digits."""
    if isinstance(low, int):
        return int(low * ((high + 1) / low) ** rng.random())
    return float(f"{low * (high / low) ** rng.random():.2g}")


def _until_broken(learner: Learner, game: Game) -> list[np.ndarray] | None:
    """The advice until the learner's loss exceeds its bound by more than rounding, if it does."""
    base, n, value, y = learner.base, game.n, learner.value, game.outcome
    switch = math.log(n * (1 - value) / value) if base.shares else math.inf
    rows, total, paths = [], 0.0, np.zeros(n)
    for T, advice in enumerate(itertools.islice(game.advice(), BUDGET // trial_cost(n)), 1):
        rows.append(advice)
        losses = base.loss.of(advice, y)
        total += (
            base.loss.of(learner.predict(advice), y) if base.rule else learner.weights() @ losses
        )
        learner.learn(losses)
        paths = np.minimum(paths, paths.min() + switch) + losses
        if total > base.bound(paths.min(), n, T, value) + 1e-3 + 1e-4 * T:
            return rows
    return None
