"""How hard a game presses a claim, and where that is heading as the game grows.

Two games of one family give a power law for the regret and the other totals. The claim's own
formula then says at which size that law would break it.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from flint import ctx

from boundlab.core.learner import Point
from boundlab.core.trace import Trace
from boundlab.judge.evaluate import final_values, screened_values
from boundlab.numerics.arrays import Array, balls, exp
from boundlab.problem.problem import Problem
from boundlab.search.directions import STRIDE, Direction, is_share, moved
from boundlab.search.regimes import dwarfs_the_constants, is_past_a_slow_start, starts_to_learn
from boundlab.search.runner import Tested

# A game presses harder than another if its pressure is higher by this factor.
RISE = 1.001
# The strides ahead at which a break is sought, in floats and in balls.
LEAST_MOVE = 1 / 4
_AHEAD, _FAR_AHEAD = np.arange(1, 640) * LEAST_MOVE, np.arange(1.0, 20, 2)
# In a longer game floats may round a term away, and the break may come so many strides later.
_LONGEST_IN_FLOATS, _LATER = 1e15, np.arange(12.0)
# The strides at which a break is sought for a periodic game. A climb compares them.
_LONG_RUN = np.arange(LEAST_MOVE, 12, 1 / 16)
# A power law is believed beyond the games played if its logarithm rises by this much in a stride,
# and has slowed by less than this share, which ln(T) has not. Its exponent is still doubted a bit.
_LEAST_RISE, _SLOWING, _DOUBT = 0.05, 0.08, 0.04
# The exponent of a mean regret is lowered by so many standard errors.
_ERRORS = 3
# The factors a stride among which a law is sought.
_FACTORS = np.geomspace(1.001, 1000, 2000)
# An exponent that has changed may yet change this many times as much.
_DRIFT = 3
# A value keeps to no power law if its exponent grows by this factor in a stride.
_QUICKENING = 1.1
# A trial that lies past this share of T in two games is taken to move with T.
_LATE = 1 / 4
# In bits. It tells a short interval's length from its ends, which may be as large as a float.
_PRECISION = 1100
# Only a built-in learner's games are so long that a class can take more table entries than this.
_MOST_WORK = 1e7
# In table entries. A good member of a class shows a trend as well as the best one does.
_EFFORT = 3e6


@dataclass(frozen=True)
class Measure:
    """Each symbol's value at the end of a game that was played at `point`, and its `pressure`.

    `strides` is how far it lies along its direction. If the loss is a mean over runs, it has a
    standard `error`.
    """

    point: Point
    values: Mapping[str, float]
    pressure: float
    strides: float = 0
    error: float = 0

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

    def at(T: int, chosen: Mapping[str, Any]) -> Measure | None:
        whole = {count.name: int(chosen[count.name]) for count in counts}
        if problem.learner.trusted and problem.comparator.work(trace.game, whole) > _MOST_WORK:
            return None
        values = final_values(problem, point, trace.member(0, T), whole, None, _EFFORT)
        return Measure(point, values, float(pressure(problem, values)), error=tested.error)

    classes = [point]
    if counts and not problem.fixed_counts:
        if costliest := _costliest(problem, point, trace):
            # What happened early in the game has not grown with it, and would hide what has.
            late = closest and 2 * closest.T > trace.game.T
            classes = [costliest, *([closest.counts] if closest and late else [])]
        else:
            classes += [{count.name: count.least for count in counts}]
            classes += [closest.counts] if closest else []
    distinct = {tuple(each[count.name] for count in counts): each for each in classes}
    measures = (at(trace.game.T, each) for each in distinct.values())
    # Without the first class, the game would seem easy only because it is too large to measure.
    first = next(measures)
    hardest = first and max(filter(None, (first, *measures)), key=lambda x: x.pressure)
    if closest and problem.game_assumptions and not (hardest and hardest.pressure):
        return at(closest.T, closest.counts)
    return hardest


@np.errstate(all="ignore")
def _costliest(problem: Problem, point: Point, trace: Trace) -> Point | None:
    """The counts that press hardest. The judge may miss them, since it seeks the least margin."""
    run = problem.run(point, trace)
    if not (found := problem.comparator.costliest(run)):
        return None
    hardest = pressure(problem, screened_values(problem, point, run, found)).argmax()
    return {name: int(values.flat[hardest]) for name, values in found.counts.items()}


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


def _spaced(
    games: Sequence[Measure], way: Direction, apart: float = 1
) -> Iterator[tuple[Measure, float]]:
    """From the last game back, those that are about so many strides `apart`, with their places.

    Sizes are rounded, and totals wobble from trial to trial, so near games give a poor exponent.
    """
    later, move = math.inf, way.get("T")
    for game in reversed(games):
        place = game.strides
        if move and not move.of_log:
            place = math.log(game.point["T"], STRIDE) / move.pace
        if later - place > apart - LEAST_MOVE / 2:
            yield game, place
            later = place


def _worst_loss(problem: Problem) -> float:
    """On one trial. A loss with no bound of its own may get one from the range of the advice."""
    setting = problem.setting
    if (most := setting.loss_ends[1]) < math.inf or not np.isfinite(setting.range).all():
        return float(most)
    return float(setting.function.of(np.c_[[*setting.hull]], np.array(setting.range)).max())


def _rebased(problem: Problem, values: Mapping[str, Any], sign: int) -> dict[str, Any]:
    """Each value with its base added or taken away. A difference of power laws is not one."""
    bases = {"loss": "best"} | {x.name: x.base for x in problem.comparator.counts if x.base}
    return {**values, **{name: values[name] + sign * values[x] for name, x in bases.items()}}


@dataclass(frozen=True)
class _PowerLaws:
    """Each value at the `last` game, and the factor by which a stride along `way` multiplies it.

    The laws are for the regret in place of the loss, and likewise for each value that has a base.
    They are for the logarithm of each value `in_logs`. Those `with_T` keep their share of T.
    """

    problem: Problem
    way: Direction
    last: Mapping[str, float]
    factors: Mapping[str, float]
    in_logs: frozenset[str]
    with_T: frozenset[str]

    @classmethod
    def through(
        cls, problem: Problem, way: Direction, pair: Sequence[tuple[Measure, float]]
    ) -> "_PowerLaws":
        """A probability, such as a prior weight, falls exponentially as a crowd grows."""
        (after, end), (before, start) = pair
        shares = (x.name for x in problem.quantities if is_share(x.name))
        in_logs = frozenset(shares if problem.learner.trusted else ())
        last, earlier = (
            {name: np.log(x) if name in in_logs else np.float64(x) for name, x in values.items()}
            for values in (_rebased(problem, game.values, -1) for game in (after, before))
        )
        factors = {
            name: (x / earlier[name]) ** (1 / (end - start))
            for name, x in last.items()
            if x * earlier[name] > 0
        }
        errors = (np.divide(x.error, abs(x.regret)) for x in (after, before) if x.error)
        if "loss" in factors:
            factors["loss"] *= math.exp(-_ERRORS * math.hypot(*errors) / (end - start))
        bases = (count.base for count in problem.comparator.counts if count.base)
        late = (x for x in bases if min(last[x] / last["T"], earlier[x] / earlier["T"]) > _LATE)
        return cls(problem, way, last, factors, in_logs, frozenset(late))

    def doubted(self) -> "_PowerLaws":
        """With a lower exponent and half the regret, since a wrong order survives any constant.

        Under bounded losses, a regret that has grown faster than T cannot go on doing so.
        """
        regret, move = self.factors.get("loss", 1), self.way.get("T")
        if move and not move.of_log and _worst_loss(self.problem) < math.inf:
            regret = min(regret, STRIDE**move.pace)
        factors = {**self.factors, "loss": regret ** (1 - _DOUBT)}
        return replace(self, last={**self.last, "loss": self.last["loss"] / 2}, factors=factors)

    def drifted(self, earlier: "_PowerLaws") -> "_PowerLaws":
        """The laws in the limit, if their exponents go on changing as they have, but ever less."""
        limits = {x: f * (f / earlier.factors.get(x, f)) ** _DRIFT for x, f in self.factors.items()}
        return replace(self, factors=limits)

    def miss_a_value(self, earlier: "_PowerLaws") -> bool:
        """Whether one moves ever faster, as a sum over the experts does while ln(n) multiplies.

        The laws would then put its logarithm far too low.
        """
        known = self.way.keys() | self.with_T
        rises = {x: abs(np.log(f)) for x, f in self.factors.items() if x not in known}
        return self._is_steep and any(
            rise > max(rises.get("loss", 0), _QUICKENING * abs(np.log(earlier.factors.get(x, 1))))
            for x, rise in rises.items()
        )

    @property
    def _is_steep(self) -> bool:
        return any(move.of_log for move in self.way.values())

    def without_offset(self, three: Sequence[tuple[Measure, float]]) -> "_PowerLaws":
        """The regret's law from its differences, since x - 1 seems to grow faster than x."""
        regrets, places = np.array([(game.regret, place) for game, place in three]).T
        late, early = np.diff(_FACTORS ** (places - places[0])[:, None], axis=0)
        ratio = np.divide(*np.diff(regrets))
        factor = _FACTORS[abs(late / early - ratio).argmin()]
        return replace(self, factors={**self.factors, "loss": float(factor)})

    def at(self, strides: Array) -> dict[str, Any]:
        """Every value so many strides on, in floats or in balls."""
        grown = {
            name: float(x) * float(self.factors.get(name, 1)) ** strides
            for name, x in self.last.items()
        }
        values = grown | {name: exp(grown[name]) for name in self.in_logs}
        way = {name: move for name, move in self.way.items() if name in values}
        values |= moved({name: self.last[name] for name in way}, way, strides)
        values |= {x: values["T"] * float(self.last[x] / self.last["T"]) for x in self.with_T}
        return _rebased(self.problem, values, 1)

    def strides_to_break(self) -> float | None:
        breaks = np.broadcast_to(pressure(self.problem, self.at(_AHEAD)) > 1, _AHEAD.shape)
        if breaks.any():
            soonest = _AHEAD[breaks.argmax()]
            rounded = self.at(soonest)["T"] > _LONGEST_IN_FLOATS
            return self.first_sure_break(soonest + _LATER) if rounded else float(soonest)
        # A claim in sqrt(ln(n)) may break only past n = 1e308.
        far = self._is_steep and self.problem.learner.trusted
        return self.first_sure_break(_FAR_AHEAD) if far else None

    def first_sure_break(self, ahead: Array) -> float | None:
        """Among these strides, in balls. So far on, floats may overflow or round a term away."""
        with ctx.workprec(_PRECISION):
            claim, values = self.problem.claim, self.at(balls(ahead))
            for index, strides in enumerate(ahead):
                there = {name: x[index] for name, x in values.items()}
                if claim.margin.exact(there) < 0 and all(x.decide(there) for x in claim.conditions):
                    return float(strides)
        return None

    def is_possible(self, strides: float) -> bool:
        """Whether the trials that far on would be enough for so much loss."""
        values = self.at(np.array(strides))
        return not values["loss"] > values["T"] * _worst_loss(self.problem)


@np.errstate(all="ignore")
def strides_to_break(problem: Problem, games: Sequence[Measure], way: Direction) -> float | None:
    """How far past the last game the claim would break, if all goes on growing as it has."""
    if len(pair := [*islice(_spaced(games, way), 2)]) < 2:
        return None
    return _PowerLaws.through(problem, way, pair).strides_to_break()


@np.errstate(all="ignore")
def strides_if_linear(problem: Problem, games: Sequence[Measure], way: Direction) -> float | None:
    """The same, if the regret is a constant plus a multiple of the size that grows.

    In small games the constant may hide the growth, so that a power law misses it.
    """
    if len(pair := [*islice(_spaced(games, way), 2)]) < 2:
        return None
    (after, end), (before, start) = pair
    factor = STRIDE ** max(move.pace for move in way.values())
    growing = (after.regret - before.regret) / (1 - factor ** (start - end))
    laws = _PowerLaws.through(problem, way, pair)
    last, factors = {**laws.last, "loss": growing}, {**laws.factors, "loss": factor}
    plain = _LEAST_RISE * abs(after.regret) < growing < math.inf
    return replace(laws, last=last, factors=factors).strides_to_break() if plain else None


def long_run(problem: Problem, short: Measure, long: Measure) -> tuple[float, float | None]:
    """How hard a periodic game presses in the end, and how many strides on it breaks the claim.

    Each value goes on in the straight line through the two games.
    """
    lengths = long.values["T"] * STRIDE**_LONG_RUN
    with np.errstate(all="ignore"):
        along = (lengths - long.values["T"]) / (long.values["T"] - short.values["T"])
        values = {name: x + (x - short.values[name]) * along for name, x in long.values.items()}
    pressures = np.broadcast_to(pressure(problem, values), lengths.shape)
    breaks = _LONG_RUN[pressures > 1]
    return float(pressures[-1]), float(breaks[0]) if breaks.size else None


@np.errstate(all="ignore")
def is_headed_to_break(problem: Problem, games: Sequence[Measure], way: Direction) -> bool:
    """Whether the games keep to power laws so well that their break is beyond much doubt."""
    if len(three := [*islice(_spaced(games, way), 3)]) < 3:
        return False
    if len({game.regret > 0 for game, _ in three}) > 1:
        return False
    logs = np.log([(abs(game.regret), game.pressure) for game, _ in three])
    late, early = np.diff(logs, axis=0) / np.diff([[place] for _, place in three], axis=0)
    if not ((late >= _LEAST_RISE).all() and late[0] >= (1 - _SLOWING) * early[0]):
        return False
    recent, last = [*islice(_spaced(games, way, LEAST_MOVE), 3)], games[-1].point
    pairs = three[:2], three[1:], recent[:2]
    now, before, latest = (_PowerLaws.through(problem, way, pair) for pair in pairs)
    if now.miss_a_value(before):
        return False
    fits = now, now.drifted(before), latest, now.without_offset(recent)
    furthest = 1.0
    for laws in map(_PowerLaws.doubted, fits):
        strides = laws.strides_to_break()
        if not (strides and laws.is_possible(strides) and laws.first_sure_break(np.r_[strides])):
            return False
        furthest = max(furthest, strides)
    later = (moved(last, way, strides) for strides in (1, furthest))
    here, slow = three[1][0].point, not is_past_a_slow_start(problem, last, games[-1].regret)
    learns = any(starts_to_learn(problem, way, here, there, rate_matters=slow) for there in later)
    return not learns and dwarfs_the_constants(problem, last, way)
