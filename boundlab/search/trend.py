"""Following a trend: enlarging a game that presses harder as it grows, until the claim breaks.

A built-in learner *leaps*: it may play games far larger than the budget's steps would allow. It
gets more families and directions, and their games hold nothing random but what the family draws.
A *stride* in a direction multiplies the sizes or parameters that it names by about four.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from boundlab.adversaries.classics import one_is_right, slight_lead
from boundlab.adversaries.families import (
    COMEBACKS,
    FAMILIES,
    NOISY,
    ROUND,
    WIDENING,
    repetitions_of,
    rounds,
)
from boundlab.adversaries.spec import Propose
from boundlab.problem.problem import Problem
from boundlab.problem.space import Target
from boundlab.search import growth
from boundlab.search.climbing import by_long_run, by_pressure, climb
from boundlab.search.directions import (
    IN_PROPORTION,
    LONGER,
    STRIDE,
    Direction,
    along_parameters,
    directions,
    is_endless,
    moved,
    plain_directions,
    wider_for,
)
from boundlab.search.enlarging import Enlarger
from boundlab.search.growth import LEAST_MOVE, RISE, Measure
from boundlab.search.runner import Tested
from boundlab.search.schedule import Batch, Schedule
from boundlab.search.sizes import MAX_CROWD
from boundlab.search.stats import Outlook

_START, _LONGEST_JUMP = {"n": 2, "T": 32}, 2
# Above this pressure a family is followed even if its break keeps moving away, since it may level
# off only just above 1.
_CLOSE = 0.9
_HARD_GAMES, _LONGEST_HARD_GAME = 2, 600
# A game that is only on the way to a break may take this share of the spare advice that is left.
_ON_THE_WAY = 1 / 5
# A short cut aims this many strides past the break.
_PAST_THE_BREAK = 1 / 2
# Where the leads come to nothing, each last attempt has this share of the spare advice afresh.
_LAST_ATTEMPT = 1 / 2
_RETRIES, _CLIMBS = 3, 2
# A trend is believed only over three sizes, so one that ends at a limit starts this far back.
_RUN_UP = 3
# Where n and T start, if they are to grow in proportion.
_SQUARE = {"n": 16, "T": 32}
# The crowds that are followed in T. Each has a quarter of the ln(n) of the one before.
_CROWDS = [float(MAX_CROWD) ** STRIDE**-back for back in range(3)]


class _Plan(NamedTuple):
    """`scouting` is the share of the steps that may go on looking for directions.

    A lead misses if its break moves away, or is not where it was foretold. It then counts as `miss`
    times as dear. After `patience` misses, it is given up when its break next moves away.
    """

    scouting: float
    most_leads: int
    miss: float = 1
    patience: int = 0


_STEPPING = _Plan(scouting=0.25, most_leads=80)
_LEAPING = _Plan(scouting=0.8, most_leads=320, miss=30.0, patience=1)


@dataclass(frozen=True)
class _Lead:
    """Ever larger games of a family, along a direction.

    The claim would break so many strides `ahead` of the last: by a power law, or by a straight line
    if the lead is only `hopeful`. A lead that has `turned` from another direction may owe its
    growth to a size or a rate that it leaves behind, so it says nothing of games beyond reach.
    Nor does one along a parameter, unless its rate is `tuned` to the length of a comeback.
    """

    family: Propose
    games: tuple[Measure, ...]
    direction: Direction = field(default_factory=dict)
    ahead: float | None = None
    turned: bool = False
    tuned: bool = False
    misses: int = 0
    hopeful: bool = False

    @property
    def last(self) -> Measure:
        return self.games[-1]


@dataclass
class Trend:
    """The batches that follow trends. Each must be played, and learnt from, before the next."""

    schedule: Schedule
    outlook: Outlook | None = None
    _leads: list[_Lead] = field(default_factory=list)
    _put_off: list[_Lead] = field(default_factory=list)
    _followed: defaultdict[object, set[Propose]] = field(default_factory=lambda: defaultdict(set))
    _branched: Counter[Propose] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self._games = Enlarger(self.schedule.runner, self.schedule.family_seed, 0, 0)

    @property
    def _problem(self) -> Problem:
        return self.schedule.runner.problem

    @property
    def _plan(self) -> _Plan:
        return _LEAPING if self._games.leaps else _STEPPING

    @property
    def _families(self) -> tuple[Propose, ...]:
        return FAMILIES + (self._problem.tactics.large_families if self._games.leaps else ())

    def learn(self, tested: Tested) -> None:
        self._games.tested = tested

    def batches(self, steps: float, spare: float) -> Iterator[Batch]:
        """Play up to `steps`. With `spare` pieces of advice beyond those, the learner leaps."""
        self._games = replace(self._games, steps=steps, spare=spare)
        yield from self._start()
        yield from self._pursue(scouting=self._plan.scouting * steps)
        for attempt in (
            self._widen_one_trial,
            self._widen_crowd,
            partial(self._lengthen_afresh, spare),
            self._retry,
            self._climb,
            partial(self._tune, spare),
            partial(self._slow_comebacks, spare),
            self._grow_in_proportion,
            partial(self._lengthen_crowds, spare),
        ):
            if spare and not self.outlook:
                self._games = replace(self._games, steps=0, spare=spare * _LAST_ATTEMPT)
                yield from attempt()

    def _pursue(self, scouting: float) -> Iterator[Batch]:
        """Follow the leads, and spend up to `scouting` steps on looking for more."""
        runner = self.schedule.runner
        for _ in range(self._plan.most_leads):
            if not self._leads:
                return
            self._leads.sort(key=self._priority)
            lead, before, spare = self._leads.pop(0), runner.steps, self._games.spare
            if lead.ahead is not None:
                yield from self._follow(lead, lead.ahead)
                if self._games.spare < spare:
                    self._followed[*lead.direction.items()].add(lead.family)
            elif scouting > 0:
                yield from self._branch(lead)
                scouting -= runner.steps - before

    def _pursue_with(self, spare: float) -> Iterator[Batch]:
        """Follow the leads that foretell a break, with `spare` more pieces of advice."""
        self._games.spare += spare
        yield from self._pursue(scouting=0)

    @property
    def _smallest(self) -> Target:
        space = self.schedule.runner.space
        return {**space.fastest, **space.plainest, **_START}

    @property
    def _first(self) -> Target:
        """The smallest game, with one shift where the comparator has any."""
        counts = self._problem.comparator.counts if self._games.leaps else ()
        return {**self._smallest, **{count.name: count.least + 1 for count in counts}}

    def _start(self) -> Iterator[Batch]:
        """A small game of each family. The hardest games so far make families too."""
        start, problem = self._first, self._problem
        starts: list[tuple[Propose, Target]] = [(family, start) for family in self._families]
        for hard in self.schedule.corpus.hardest(_HARD_GAMES, _LONGEST_HARD_GAME):
            starts.append((repetitions_of(problem.placement.in_unit(hard.game)), hard.point))
        for family, target in starts:
            if game := (yield from self._games.play(family, target)):
                self._leads.append(_Lead(family, (game,), turned=target is not start))

    def _widen_one_trial(self) -> Iterator[Batch]:
        """Without crowds, only the shortest games can be made wide enough to show a trend in n."""
        if not self._problem.allows_crowds:
            start = {**self._smallest, "T": 1}
            yield from self._follow_alone(one_is_right, start, wider_for(self._problem))

    def _widen_crowd(self) -> Iterator[Batch]:
        """Show the trend in n on games just long enough for the learner to find a right expert.

        A claim's terms in T then hide the least, and less still at a lower rate.
        """
        if not self._problem.allows_crowds:
            return
        way, space = wider_for(self._problem) | LONGER, self.schedule.runner.space
        start = moved({**self._smallest, "n": MAX_CROWD}, way, -_RUN_UP)
        others = (moved(start, x, strides) for strides in (1, 2) for x in along_parameters(space))
        usual = self._problem.rates(start)
        for point in (x for x in others if 0 < self._problem.rates(x) < usual / 2):
            T = math.ceil((1 + math.log(point["n"])) / self._problem.rates(point))
            yield from self._follow_alone(one_is_right, {**point, "T": T}, way)

    def _lengthen_afresh(self, spare: float) -> Iterator[Batch]:
        """Follow the hardest families in T from a long game, since a short one may hide the trend.

        For a learner that draws, luck hides it on all games but those of a slight lead.
        """
        self._leads, hardest = [], [family for family, _ in self._hardest_games()[:_CLIMBS]]
        for family in [slight_lead] if self._problem.tactics.draws else hardest:
            yield from self._lead_from(family, {**self._first, "T": _LONGEST_HARD_GAME}, LONGER)
        yield from self._pursue_with(spare)

    def _follow_alone(self, family: Propose, start: Target, way: Direction) -> Iterator[Batch]:
        if not self.outlook:
            self._leads = []
            yield from self._lead_from(family, start, way)
            yield from self._pursue(scouting=0)

    def _retry(self) -> Iterator[Batch]:
        """Go straight to the breaks that were foretold, but were out of reach at the time."""
        for lead in sorted(self._put_off, key=self._priority)[:_RETRIES]:
            assert lead.ahead
            yield from self._short_cut(lead, lead.ahead, share=1)

    def _climb(self) -> Iterator[Batch]:
        ways = plain_directions(self.schedule.runner.space)
        for family, game in self._hardest_games(_LONGEST_HARD_GAME)[:_CLIMBS]:
            yield from climb(partial(by_pressure, self._games, family), game.point, ways)

    def _hardest_games(self, longest: float = math.inf) -> list[tuple[Propose, Measure]]:
        """One of each family, the hardest first."""
        families = (family for family in self._families if family not in NOISY)
        hardest = ((x, self._games.hardest(x, longest)) for x in families)
        distinct = {game.pressure: (family, game) for family, game in hardest if game}
        return [distinct[pressure] for pressure in sorted(distinct, reverse=True)]

    def _tune(self, spare: float) -> Iterator[Batch]:
        """Find the parameters at which a periodic game breaks the claim soonest."""
        if ways := along_parameters(self.schedule.runner.space):
            survey = partial(by_long_run, self._games, rounds)
            top = yield from climb(survey, {**self._smallest, **ROUND}, ways)
            if top and top.ahead:
                self._leads = [_Lead(rounds, top.games, LONGER, top.ahead)]
                yield from self._pursue_with(spare)

    def _slow_comebacks(self, spare: float) -> Iterator[Batch]:
        """Lengthen each comeback while the learning rate falls as 1/sqrt(T), as if tuned."""
        problem, start, self._leads = self._problem, {**self._first, "T": ROUND["T"]}, []
        for way in along_parameters(self.schedule.runner.space, pace=1 / 2):
            if problem.rates(moved(start, way, 1)) < problem.rates(start):
                for family in (x for x in COMEBACKS if x in self._families):
                    yield from self._lead_from(family, start, {**way, **LONGER})
        self._leads = [replace(lead, tuned=not problem.tactics.draws) for lead in self._leads]
        yield from self._pursue_with(spare)

    def _grow_in_proportion(self) -> Iterator[Batch]:
        """A regret that grows as a power of n shows it where there are as many trials as experts.

        No bandit can learn in such games, so its trend holds beyond them. Another's may not.
        """
        self._leads, turned = [], not self._problem.tactics.draws
        for family, game in self._hardest_games():
            yield from self._lead_from(family, {**game.point, **_SQUARE}, IN_PROPORTION, turned)
        yield from self._pursue(scouting=0)

    def _lengthen_crowds(self, spare: float) -> Iterator[Batch]:
        """A term in ln(n) alone hides the order in n, until T is many times ln(n)."""
        if not self._problem.allows_crowds:
            return
        self._leads = []
        for (family, game), n in product(self._hardest_games()[:1], _CROWDS):
            start = {**game.point, "n": n, "T": _LONGEST_HARD_GAME}
            yield from self._lead_from(family, start, LONGER, turned=True)
        yield from self._pursue_with(spare)

    def _lead_from(
        self, family: Propose, start: Target, way: Direction, turned: bool = False
    ) -> Iterator[Batch]:
        """Play two games a stride apart, and keep the lead if they promise anything."""
        if game := (yield from self._games.play(family, start, 1)):
            yield from self._extend(_Lead(family, (game,), way, turned=turned), 1, 1)

    @np.errstate(over="ignore")
    def _priority(self, lead: _Lead) -> tuple[int, float]:
        """Every family is tried first, then the cheapest break, then the hardest game.

        A family's games count for half as much each time that it has branched. Each other family
        that has spent spare advice on a direction counts as a miss there, so that all get a turn.
        """
        if lead.ahead is None:
            return 2 * bool(lead.direction), -lead.last.pressure / 2 ** self._branched[lead.family]
        sizes = moved(lead.last.point, lead.direction, lead.ahead)
        T = sizes["T"]
        if self._games.leaps:  # a short cut may get there
            T = min(T, lead.last.point["T"] * STRIDE**lead.ahead)
        width = 1 if self._problem.allows_crowds else 100 + sizes["n"]
        if self._games.leaps and lead.family in WIDENING:  # whose witnesses would be large
            width *= math.log2(min(sizes["n"], MAX_CROWD)) + 1
        rivals = self._followed[*lead.direction.items()] - {lead.family}
        return 1, T * width * self._plan.miss ** (lead.misses + len(rivals))

    def _branch(self, lead: _Lead) -> Iterator[Batch]:
        """Take a stride in each direction."""
        self._branched[lead.family] += 1
        leaps = self._games.leaps and lead.family not in NOISY
        for direction in directions(self.schedule.runner.space, leaps=leaps):
            # What a wider game does to a longer one, `growth` allows for.
            lengthens = direction == LONGER and lead.direction.keys() <= IN_PROPORTION.keys()
            turned = lead.turned or bool(lead.direction and not lengthens)
            fresh = _Lead(lead.family, (lead.last,), direction, turned=turned)
            yield from self._extend(lead if direction == lead.direction else fresh, 1)

    def _follow(self, lead: _Lead, ahead: float, share: float = _ON_THE_WAY) -> Iterator[Batch]:
        """Go to the break, or as far towards it as the limits allow."""
        problem, way, last = self._problem, lead.direction, lead.last.point
        widens = "n" in way and not problem.allows_crowds  # which is dear
        lengthens = "T" in way or (is_endless(way) and not widens)
        if self._games.leaps and lengthens and way.keys() != {"T"}:
            yield from self._short_cut(lead, ahead)
        strides = min(ahead, 1 if widens else _LONGEST_JUMP)
        while strides >= LEAST_MOVE:
            if (yield from self._extend(lead, strides, 1 if strides == ahead else share)):
                return
            strides -= LEAST_MOVE
        sound = self._is_sound(lead) and not self.outlook
        if sound and growth.is_headed_to_break(problem, lead.games, way):
            if self._games.release_reserve():  # a larger game may yet show that the growth slows
                yield from self._follow(lead, ahead, share=1)
                return
            self.outlook = Outlook((*way,), last, moved(last, way, ahead))
        self._leads.append(replace(lead, ahead=None))

    def _short_cut(self, lead: _Lead, ahead: float, share: float = 1 / 2) -> Iterator[Batch]:
        """Move all but T to just past the break, and try ever longer games there.

        It stops once even a regret in proportion to T would leave the longest far from breaking.
        """
        target, hardest = moved(lead.last.point, lead.direction, ahead + _PAST_THE_BREAK), 0.0
        most = math.ceil(min(ahead, _LONGEST_JUMP + 1))
        for strides in range(most + 1):
            T = lead.last.point["T"] * STRIDE**strides
            game = yield from self._games.play(lead.family, {**target, "T": T}, share)
            if game is None and not lead.misses:
                self._put_off.append(lead)
            if game is None or game.pressure <= max(hardest * RISE, STRIDE ** (strides - most - 1)):
                return
            hardest = game.pressure

    def _extend(
        self, lead: _Lead, strides: float, share: float = 0
    ) -> Generator[Batch, None, bool]:
        """Play the lead's family further along its direction. False if that is out of reach."""
        last, before = lead.last, self._games.targets_played
        target = moved(last.point, lead.direction, strides)
        game = yield from self._games.play(lead.family, target, share)
        if game is None:
            return False
        games = (*lead.games, replace(game, strides=last.strides + strides))
        if lead.ahead or self._games.targets_played > before:
            self._leads += filter(None, [self._revised(lead, games, strides == lead.ahead)])
        return True

    def _revised(self, lead: _Lead, games: tuple[Measure, ...], at_break: bool) -> _Lead | None:
        """The lead once it has one more game, if it is still worth following or branching from."""
        problem, way, pressure = self._problem, lead.direction, games[-1].pressure
        rises = pressure > lead.last.pressure * RISE
        ahead = growth.strides_to_break(problem, games, way) if rises else None
        if hopeful := not ahead and self._games.leaps and self._is_sound(lead):
            ahead = growth.strides_if_linear(problem, games, way)
        alike = hopeful or not lead.hopeful
        recedes = bool(lead.ahead and ahead and alike and ahead > lead.ahead and pressure < _CLOSE)
        if recedes and lead.misses >= self._plan.patience:
            ahead = None  # growth that slows, as a logarithm's does
        if not (rises or ahead):
            return replace(lead, ahead=None) if lead.ahead else None
        misses = max(lead.misses + (recedes or at_break), hopeful)
        return replace(lead, games=games, ahead=ahead, misses=misses, hopeful=hopeful)

    def _is_sound(self, lead: _Lead) -> bool:
        """Whether its growth may say something of games that were not played."""
        unaveraged = self._problem.tactics.draws and not self._games.leaps
        noisy = lead.family in NOISY or unaveraged
        return (lead.tuned or is_endless(lead.direction)) and not (lead.turned or noisy)
