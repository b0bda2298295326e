"""Following a trend: enlarging a game that presses harder as it grows, until the claim breaks."""

import math
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from boundlab.adversaries.families import FAMILIES, NOISY, repetitions_of
from boundlab.adversaries.spec import Propose
from boundlab.core.learner import Point
from boundlab.formulas.symbols import symbol_named
from boundlab.problem.problem import Problem
from boundlab.problem.space import Target, plain
from boundlab.search import growth
from boundlab.search.growth import LEAST_MOVE, Direction, Measure
from boundlab.search.runner import Tested
from boundlab.search.schedule import Batch, Schedule
from boundlab.search.sizes import WIDEST_FOR_CODE

_START, _LONGEST_JUMP = {"n": 2, "T": 32}, 2
# A family presses harder if its pressure rises by this factor. Above the second figure it is
# followed even if its break keeps moving away, since it may level off only just above 1.
_RISE, _CLOSE = 1.001, 0.9
_MOST_LEADS, _HARD_GAMES, _LONGEST_HARD_GAME = 80, 2, 600
# Scouting for directions takes this share of the steps. Each of its games is short: it has at most
# the second share, or this many steps.
_SCOUTING, _SHORT_SHARE, _SHORT_GAME = 0.25, 0.04, 150
# What a trial of one long game costs beside its experts, in pieces of advice, where the learner has
# to take the trials one by one. A comparator with counts multiplies the cost of the experts.
_ONE_BY_ONE, _WITH_COUNTS = 150, 4


class Outlook(NamedTuple):
    """The sizes that `grow` in a trend, the largest `played`, and where it `breaks` the claim."""

    grow: tuple[str, ...]
    played: Point
    breaks: Mapping[str, float]


@dataclass(frozen=True)
class _Lead:
    """Games of a family along a direction, each pressing harder than the one before.

    The claim would break so many strides `ahead` of the last. A lead that has `turned` from another
    direction may owe its growth to a size or a rate that it leaves behind, so it says nothing of
    games beyond reach.
    """

    family: Propose
    games: tuple[Measure, ...]
    direction: Direction = field(default_factory=dict)
    ahead: float | None = None
    turned: bool = False

    @property
    def last(self) -> Measure:
        return self.games[-1]


@dataclass
class Trend:
    """The batches that follow trends. Each must be played, and learnt from, before the next."""

    schedule: Schedule
    outlook: Outlook | None = None
    _leads: list[_Lead] = field(default_factory=list)
    _played: dict[object, Measure | None] = field(default_factory=dict)
    _branched: Counter[Propose] = field(default_factory=Counter)
    _tested: Tested | None = None

    @property
    def _problem(self) -> Problem:
        return self.schedule.runner.problem

    def learn(self, tested: Tested) -> None:
        self._tested = tested

    def batches(self, steps: float, spare: float) -> Iterator[Batch]:
        """Play up to `steps`. Games that should break the claim have `spare` pieces of advice too.

        Those are not charged to the budget.
        """
        runner, space = self.schedule.runner, self.schedule.runner.space
        self._last_step, self._spare = runner.steps + steps, spare
        self._scouting = _SCOUTING * steps
        self._short = max(_SHORT_SHARE * steps, _SHORT_GAME)
        start = {**space.fastest, **space.plainest, **_START}
        starts: list[tuple[Propose, Target]] = [(family, start) for family in FAMILIES]
        for hard in self.schedule.corpus.hardest(_HARD_GAMES, _LONGEST_HARD_GAME):
            starts.append((repetitions_of(self._problem.placement.in_unit(hard.game)), hard.point))
        for family, target in starts:
            if game := (yield from self._play(family, target, promising=False)):
                self._leads.append(_Lead(family, (game,), turned=target is not start))
        for _ in range(_MOST_LEADS):
            if not self._leads:
                return
            self._leads.sort(key=self._priority)
            lead, before = self._leads.pop(0), runner.steps
            if lead.ahead is not None:
                yield from self._follow(lead)
            elif self._scouting > 0:
                yield from self._branch(lead)
                self._scouting -= runner.steps - before

    def _priority(self, lead: _Lead) -> tuple[int, float]:
        """Every family is tried first, then the cheapest break, then the hardest game.

        A family's games count for half as much each time that it has branched.
        """
        if lead.ahead is None:
            return 2 * bool(lead.direction), -lead.last.pressure / 2 ** self._branched[lead.family]
        sizes = growth.moved(self._problem, lead.last.point, lead.direction, lead.ahead)
        return 1, sizes["T"] * (1 if self._problem.allows_crowds else 100 + sizes["n"])

    def _branch(self, lead: _Lead) -> Iterator[Batch]:
        """Take a stride in each direction."""
        self._branched[lead.family] += 1
        directions: list[Direction] = [{"T": 1}, {"n": 1}, {"n": 1, "T": 1}]
        directions += ({count.name: 1, "T": 1} for count in self._problem.comparator.counts[:1])
        for name in self.schedule.runner.space.ladders:
            directions += ({name: sign} | longer for sign in (1, -1) for longer in ({}, {"T": 1}))
        for direction in directions:
            turned = lead.turned or bool(lead.direction)
            fresh = _Lead(lead.family, (lead.last,), direction, turned=turned)
            yield from self._extend(lead if direction == lead.direction else fresh, 1)

    def _follow(self, lead: _Lead) -> Iterator[Batch]:
        """Go to the break, or as far towards it as the limits allow."""
        assert lead.ahead is not None
        widens = "n" in lead.direction and not self._problem.allows_crowds  # which is dear
        strides = min(lead.ahead, 1 if widens else _LONGEST_JUMP)
        while strides >= LEAST_MOVE:
            if (yield from self._extend(lead, strides)):
                return
            strides -= LEAST_MOVE
        self._leads.append(replace(lead, ahead=None))
        problem, way, last = self._problem, lead.direction, lead.last.point
        only_sizes = all(symbol_named(name).integer for name in way)
        sound = (
            only_sizes and not lead.turned and not (lead.family in NOISY or problem.setting.bandit)
        )
        if sound and growth.is_headed_to_break(problem, lead.games, way):
            breaks = growth.moved(problem, last, way, lead.ahead)
            self.outlook = self.outlook or Outlook((*way,), last, breaks)

    def _extend(self, lead: _Lead, strides: float) -> Generator[Batch, None, bool]:
        """Play the lead's family further along its direction. False if that is out of reach."""
        problem, last, before = self._problem, lead.last, len(self._played)
        target = growth.moved(problem, last.point, lead.direction, strides)
        game = yield from self._play(lead.family, target, promising=lead.ahead is not None)
        if game is None:
            return False
        if game.pressure <= last.pressure * _RISE:
            self._leads += [replace(lead, ahead=None)] if lead.ahead else []
        elif lead.ahead or len(self._played) > before:
            games = (*lead.games, replace(game, strides=last.strides + strides))
            ahead = growth.strides_to_break(problem, games, lead.direction)
            if lead.ahead and ahead and ahead > lead.ahead and game.pressure < _CLOSE:
                ahead = None  # growth that slows, as a logarithm's does
            self._leads.append(replace(lead, games=games, ahead=ahead))
        return True

    def _play(
        self, family: Propose, target: Target, *, promising: bool
    ) -> Generator[Batch, None, Measure | None]:
        """None if the family has no such game, or it costs too much."""
        runner, problem = self.schedule.runner, self._problem
        widest = math.inf if problem.learner.trusted else WIDEST_FOR_CODE
        if not all(map(math.isfinite, target.values())) or target["n"] > widest:
            return None
        left = self._last_step - runner.steps
        spare = self._spare * promising
        most = max(left, spare) if promising else min(left, self._short)
        rounded = {name: _rounded(value) for name, value in target.items()}
        if (key := (family, *sorted(rounded.items()))) in self._played:
            return self._played[key]
        if (batch := self.schedule.member_of(family, rounded, most)) is None:
            return None
        self._tested = None
        if batch.games.steps * runner.samples <= (min(left, self._short) if spare else left):
            yield batch
        elif (cost := self._cost(batch)) <= spare:
            self._spare -= cost
            with runner.unlimited():
                yield batch
        else:
            return None
        self._played[key] = self._tested and growth.measured(problem, batch.point, self._tested)
        return self._played[key]

    def _cost(self, batch: Batch) -> float:
        problem, games = self._problem, batch.games
        quick = problem.learner.sweeps(problem.setting, problem.parameters(batch.point), games)
        experts = games.columns * (_WITH_COUNTS if problem.comparator.counts else 1)
        return games.T * (experts + _ONE_BY_ONE * (not quick))


def _rounded(value: float | Fraction) -> float | Fraction:
    """A witness reads better with few digits. Those of a number near 1 count from 1."""
    if isinstance(value, int | Fraction):
        return value
    return 1 - plain(1 - value, 2) if 0.9 < value < 1 else plain(value, 2)
