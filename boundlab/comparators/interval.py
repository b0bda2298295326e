"""One expert on an interval of trials, as adaptive regret has it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np

from boundlab.comparators.expert import PRIOR, Experts, Stretch
from boundlab.comparators.shifting import few_shifts
from boundlab.core.comparator import EFFORT, NO_PRICES, Candidates, Comparator, Count, Prices, Query
from boundlab.core.learner import Point
from boundlab.core.quantity import PlayedGame, Quantity
from boundlab.core.setting import Setting
from boundlab.numerics.arrays import Array, running_totals

_MOST_IN_A_GRID = 1 << 17
# Where not every length can be tried, each is this many times the one before.
_LADDER = 1.5
# A trend needs finer steps than that, where the game is small enough.
_RUNGS_A_DOUBLING = 8
# What an infinite loss of the learner counts as, while the start of an interval is chosen.
_CAP = 1e4

_LAST = Count(
    name="t2",
    meaning="the last trial of the comparator's interval",
    latex="t_2",
    domain=("t2 >= 1",),
    edges=(1, 2, 3, 1000),
    least=1,
    most=lambda point: int(point["T"]),
    draw=lambda rng, point: int(point["T"]),
    limits=("t2 <= T",),
    base="t1",
)
_FIRST = Count(
    name="t1",
    meaning="the first trial of the comparator's interval",
    latex="t_1",
    domain=("t1 >= 1",),
    edges=(1, 2, 3, 1000),
    least=1,
    most=lambda point: int(point.get("t2", point["T"])),
    draw=lambda rng, point: int(rng.integers(int(point.get("t2", point["T"])))) + 1,
    limits=("t1 <= t2",),
)


@dataclass(frozen=True, kw_only=True)
class _Intervals(Experts):
    """The classes run through the experts, once or several times. Each cell has its own ends.

    A term beyond the `cap` in size counts as the cap.
    """

    cap: float = np.inf

    def total(self, terms: Array, join: Any = np.add) -> Array:
        """A difference of running totals. Terms that are not finite are counted apart."""
        if self.during is not None:
            terms = np.where(self.during, terms, 0)
        if (finite := np.isfinite(terms)).all():
            return self._between(terms)
        if self.cap < np.inf:
            return self._between(np.nan_to_num(terms, posinf=self.cap, neginf=-self.cap))
        total = self._between(np.where(finite, terms, 0))
        for odd in (np.inf, -np.inf):
            total = total + np.where(self._between(~finite & (terms != -odd)) > 0, odd, 0)
        return total

    def _between(self, terms: Array) -> Array:
        totals, games = running_totals(0, terms), np.arange(terms.shape[1])[:, None]
        experts = self.experts if terms.shape[-1] > 1 else 0
        before = totals[self.counts["t1"] - 1, games, experts]
        return np.asarray(totals[self.counts["t2"], games, experts] - before)


class Interval(Comparator):
    """One expert, on the trials from t1 to t2 on which it is awake."""

    name = "interval"
    counts: ClassVar[tuple[Count, ...]] = (_LAST, _FIRST)
    feasible = ("t1 <= t2", "t2 <= T")
    quantities: ClassVar[tuple[Quantity, ...]] = (PRIOR,)
    on_a_path = MappingProxyType({"t1": "1", "t2": "T", "prior": "1/n"})
    every = crowds = True
    length = "t2 - t1 + 1"

    def obstacle(self, setting: Setting) -> None:
        return None

    def candidates(self, losses: Array, query: Query) -> Iterator[Candidates | None]:
        """An interval is judged when it ends, and at the end of the game if that may be harder."""
        claim, t = query.claim, np.arange(1, len(losses) + 1)[:, None, None]
        tuned = len(query.prefixes) < len(t)
        later = tuned or claim.assumes("T") or claim.direction("T") not in (0, 1)
        for T in [*([] if tuned else [t]), *([np.full_like(t, len(t))] if later else [])]:
            yield from _Ends(losses, query, T).candidates()

    def best(
        self,
        run: PlayedGame,
        counts: Mapping[str, int],
        effort: float = EFFORT,
        prices: Prices = NO_PRICES,
    ) -> Stretch:
        every = (self.chosen(run, counts, expert) for expert in np.c_[: run.sequence.columns])
        return min(every, key=lambda stretch: stretch.loss)

    def chosen(self, run: PlayedGame, counts: Mapping[str, int], choice: Array) -> Stretch:
        first, last = counts.get("t1", 1), counts.get("t2", len(run.losses))
        return Stretch.of(run, int(choice.flat[0]), first, last)

    def follow(self, run: PlayedGame, found: Stretch, prefixes: Array) -> Candidates:
        last = prefixes[:, None, None].clip(found.first, found.last)
        counts = {"t1": np.full_like(last, found.first), "t2": last}
        return replace(found.followed(run, prefixes), counts=counts)

    @np.errstate(invalid="ignore")
    def costliest(self, run: PlayedGame) -> Candidates:
        """For each expert, the interval with most regret, and some shorter ones.

        A claim may allow so much less on those that they press harder. For each of a ladder of
        lengths, it is the one with most regret that reaches the second half of the game.
        """
        (T, _, n), regrets = run.losses.shape, run.own_losses() - run.losses[:, 0]
        totals = running_totals(0, np.nan_to_num(regrets, posinf=_CAP, neginf=-_CAP)).T.copy()
        last = (totals[:, 1:] - np.minimum.accumulate(totals[:, :-1], axis=1)).argmax(axis=1) + 1
        ends = [([row[:end].argmin() + 1 for row, end in zip(totals, last, strict=True)], last)]
        rungs = T.bit_length() * (_RUNGS_A_DOUBLING if T * n < _MOST_IN_A_GRID else 1)
        for length in np.unique(np.geomspace(1, T, rungs).astype(int)):
            late = totals[:, (skipped := max(T // 2 - length, 0)) :]
            first = (late[:, length:] - late[:, :-length]).argmax(axis=1) + skipped + 1
            ends.append((first, first + length - 1))
        (t1, t2), whole = np.hstack(ends)[:, None, None], np.full((1, 1, 1), T)
        counts, experts = {"t1": t1, "t2": t2}, np.tile(np.arange(n), len(ends))
        made = _Intervals(whole, whole, counts, experts=experts, during=run.counted)
        return made.with_losses(run.losses)

    def aims(self, rng: np.random.Generator, point: Point) -> dict[str, int]:
        """An interval is hard where its expert was bad just before it."""
        return few_shifts(rng, point)


@dataclass(frozen=True)
class _Ends:
    """Finds where the worst interval starts, for each expert and each last trial."""

    losses: Array
    query: Query
    T: Array  # the length of the game that each last trial is judged in

    def _intervals(self, first: Array, last: Array, T: Array, times: int = 1) -> _Intervals:
        experts, counts = (
            np.tile(np.arange(self.losses.shape[-1]), times),
            {"t1": first, "t2": last},
        )
        made = _Intervals(T, T, counts, experts=experts, during=self.query.run.counted)
        return made.with_losses(self.losses)

    def candidates(self) -> Iterator[Candidates | None]:
        query, (T, games, n) = self.query, self.losses.shape
        t = np.arange(1, T + 1)[:, None, None]
        if fixed := query.fixed:
            last, first = (np.full_like(t, fixed[x]) if x in fixed else t for x in ("t2", "t1"))
            yield self._intervals(np.minimum(first, last), last, self.T)
            return
        yield self._intervals(self._worst_starts(t), t, self.T)
        if self._separates():
            return
        most, lengths = int(2 * query.effort / n), np.arange(1, T + 1)
        if most < T:
            lengths = np.unique(
                np.geomspace(1, T, 2 + int(np.log(T) / np.log(_LADDER))).astype(int)
            )
            yield None
        step = max(1, _MOST_IN_A_GRID // (T * games * n))
        for some in np.split(lengths, range(step, len(lengths), step)):
            last = t[some[0] - 1 :]
            first = np.maximum(last + 1 - some.repeat(n), 1)
            yield self._intervals(first, last, self.T[some[0] - 1 :], len(some))

    def _worst_starts(self, t: Array) -> Array:
        """For each last trial, the start up to it that is worst for the end of the whole game.

        Where the margin is a function of the start plus one of the end, that start is the worst
        for any end.
        """
        end = np.full_like(t, len(t))
        # No interval with an infinite loss of its expert counts, so that must outweigh any other.
        to_the_end = replace(self._intervals(t, end, end), cap=_CAP**1.5).with_losses(self.losses)
        margins = self.query.margin(replace(to_the_end, cap=_CAP))
        margins = np.nan_to_num(np.broadcast_to(margins, self.losses.shape), nan=np.inf)
        record = margins <= np.minimum.accumulate(margins, axis=0)
        return np.asarray(np.maximum.accumulate(np.where(record, t, 1), axis=0))

    def _separates(self) -> bool:
        """Whether the margin is a function of t1 plus one of t2, for each expert and game."""
        claim = self.query.claim
        fixed = self.query.point.keys() - {"T", "t1", "t2"} | {PRIOR.name}
        if any("t1" in x.used or x.used - fixed - {"T", "t2"} for x in claim.conditions):
            return False
        return claim.margin.separates({"t1"}, {"T", "t2"}, fixed)


COMPARATORS = (Interval(),)
