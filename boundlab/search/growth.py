"""How hard a game presses a claim, and where that is heading as the game grows.

Two games of one family give a power law for the regret and the other totals. The claim's own
formula then says at which size that law would break it.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from boundlab.core.learner import Point
from boundlab.formulas.symbols import symbol_named
from boundlab.judge.evaluate import final_values
from boundlab.numerics.arrays import Array
from boundlab.problem.problem import Problem
from boundlab.search.runner import Tested

# Which way each name moves: 1 for up, and -1 for down. A stride multiplies it by this.
Direction = Mapping[str, int]
_STRIDE = 4
# The strides ahead at which a break is sought.
LEAST_MOVE = 1 / 4
_AHEAD = np.arange(1, 640) * LEAST_MOVE
# A power law is believed beyond the games played if its logarithm rises by this much in a stride,
# and has slowed by less than this share, which ln(T) has not. Its exponent is still doubted a bit.
_LEAST_RISE, _SLOWING, _DOUBT = 0.05, 0.08, 0.04


@dataclass(frozen=True)
class Measure:
    """Each symbol's value at the end of a game that was played at `point`, and its `pressure`.

    `strides` is how far it lies along its direction.
    """

    point: Point
    values: Mapping[str, float]
    pressure: float
    strides: float = 0

    @property
    def regret(self) -> float:
        return self.values["loss"] - self.values["best"]


def measured(problem: Problem, point: Point, tested: Tested) -> Measure | None:
    """The first game of a batch, against whichever of a few classes of candidate presses hardest.

    If the whole game is outside the assumptions, its closest prefix stands in for it.
    """
    if not (tested.trace and tested.screening):
        return None
    trace, closest, counts = tested.trace, tested.screening.closest, problem.comparator.counts

    def at(T: int, chosen: Mapping[str, Any]) -> Measure:
        whole = {count.name: int(chosen[count.name]) for count in counts}
        values = final_values(problem, point, trace.member(0, T), whole, None)
        return Measure(point, values, float(pressure(problem, values)))

    classes = [point]
    if counts and not problem.fixed_counts:
        classes += [{count.name: count.least for count in counts}]
        classes += [closest.counts] if closest else []
    hardest = max((at(trace.game.T, each) for each in classes), key=lambda x: x.pressure)
    if closest and problem.game_assumptions and not hardest.pressure:
        return at(closest.T, closest.counts)
    return hardest


def pressure(problem: Problem, values: Mapping[str, Any]) -> Array:
    """The share that the learner used of the room that the claim leaves it. Past 1 it breaks.

    That room is the margin of a learner with no regret. Without any, the sides are compared.
    """
    claim = problem.claim
    with np.errstate(all="ignore"):
        smaller, larger = (side.floats(values) for side in claim.sides)
        used = np.where(larger > 0, smaller / larger, 0)
        if "loss" in claim.margin.symbols:
            room = claim.margin.floats({**values, "loss": values["best"]})
            used = np.where(room > 0, 1 - (larger - smaller) / room, used)
        for condition in claim.conditions:
            used = np.where(condition.floats(values), used, 0)
    return np.asarray(np.where(np.isfinite(used), used, 0).clip(0))


def moved(
    problem: Problem, point: Mapping[str, Any], way: Direction, strides: Any
) -> dict[str, Any]:
    """It is ln(n) that grows, more slowly without crowds, and the odds of a number below 1."""
    values = dict(point)
    with np.errstate(all="ignore"):
        for name, sign in way.items():
            value, factor = float(point[name]), np.float64(_STRIDE) ** (sign * strides)
            if name == "n":
                values[name] = max(value, 2) ** (factor if problem.allows_crowds else factor**0.5)
            elif symbol_named(name).ends[1] == 1:
                values[name] = value * factor / (value * factor + 1 - value)
            else:
                values[name] = (value or symbol_named(name).integer) * factor
    return values


def _spaced(games: Sequence[Measure], way: Direction) -> Iterator[tuple[Measure, float]]:
    """From the last game back, those that are about a stride apart or more, with their places.

    Sizes are rounded, and totals wobble from trial to trial, so nearer games give no exponent.
    """
    later = math.inf
    for game in reversed(games):
        place = math.log(game.point["T"], _STRIDE) if "T" in way else game.strides
        if later - place > 1 - LEAST_MOVE / 2:
            yield game, place
            later = place


def strides_to_break(
    problem: Problem, games: Sequence[Measure], way: Direction, doubt: float = 0
) -> float | None:
    """How far past the last game the claim would break, if all goes on growing as it has.

    The regret's exponent is first lowered by the share `doubt`.
    """
    if len(pair := [*islice(_spaced(games, way), 2)]) < 2:
        return None
    after, before = ({**game.values, "loss": game.regret} for game, _ in pair)
    powers = dict.fromkeys(after, _AHEAD / (pair[0][1] - pair[1][1]))
    powers["loss"] = powers["loss"] * (1 - doubt)
    with np.errstate(all="ignore"):
        values: dict[str, Any] = {
            name: x * (x / before[name]) ** powers[name] if x * before[name] > 0 else x
            for name, x in after.items()
        }
        sized = {name: sign for name, sign in way.items() if name in after}
        values |= moved(problem, {name: after[name] for name in sized}, sized, _AHEAD)
        values["loss"] = values["loss"] + values["best"]
    breaks = np.broadcast_to(pressure(problem, values) > 1, _AHEAD.shape)
    return float(_AHEAD[breaks.argmax()]) if breaks.any() else None


def is_headed_to_break(problem: Problem, games: Sequence[Measure], way: Direction) -> bool:
    """Whether the games keep to power laws so well that their break is beyond much doubt."""
    if len(three := [*islice(_spaced(games, way), 3)]) < 3:
        return False
    with np.errstate(all="ignore"):
        logs = np.log([(abs(game.regret), game.pressure) for game, _ in three])
    late, early = np.diff(logs, axis=0) / np.diff([[place] for _, place in three], axis=0)
    steady = (late >= np.maximum((1 - _SLOWING) * early, _LEAST_RISE)).all()
    return steady and bool(strides_to_break(problem, games, way, _DOUBT))
