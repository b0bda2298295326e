"""Where trends are sought: in small games of every family, and then in some last attempts.

A built-in learner *leaps*: it may play games far larger than the budget's steps would allow. It
gets more families and directions, and their games hold nothing random but what the family draws.
A *stride* in a direction multiplies the sizes or parameters that it names by about four.
"""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from boundlab.adversaries.classics import one_is_right, slight_lead, straddle
from boundlab.adversaries.families import (
    COMEBACKS,
    FAMILIES,
    NOISY,
    ROUND,
    relay,
    repetitions_of,
    rounds,
)
from boundlab.adversaries.spec import Propose
from boundlab.problem.problem import Problem
from boundlab.problem.space import Target
from boundlab.search.climbing import by_long_run, by_pressure, climb
from boundlab.search.directions import (
    IN_PROPORTION,
    LONGER,
    STRIDE,
    Move,
    along_parameters,
    moved,
    plain_directions,
    shifts_of,
    wider_for,
)
from boundlab.search.enlarging import Enlarger
from boundlab.search.growth import Measure
from boundlab.search.pursuit import Lead, Pursuit
from boundlab.search.runner import Tested
from boundlab.search.schedule import Batch, Schedule
from boundlab.search.sizes import MAX_CROWD
from boundlab.search.stats import Outlook

_START = {"n": 2, "T": 32}
_HARD_GAMES, _LONGEST_HARD_GAME = 2, 600
# Where the leads come to nothing, each last attempt has this share of the spare advice afresh.
_LAST_ATTEMPT = 1 / 2
# An attempt starts from so many of the hardest families, and may give them so many experts.
_HARDEST, _A_FEW_EXPERTS = 2, 4
# A trend is believed only over three sizes, so one that ends at a limit starts this far back.
_RUN_UP = 3
# Where n and T start, if they are to grow in proportion.
_SQUARE = {"n": 16, "T": 32}
# Squaring n doubles ln(n). A regret that it multiplies by this much grows faster than that.
_BEYOND_A_LOGARITHM = 2.5
# Long games with many shifts are dear, so a stride must first press this much harder.
_BRISK = STRIDE**0.1
# The crowds that are followed in T. Each has a quarter of the ln(n) of the one before.
_CROWDS = [float(MAX_CROWD) ** STRIDE**-back for back in range(3)]


@dataclass
class Trend:
    """The batches that follow trends. Each must be played, and learnt from, before the next."""

    schedule: Schedule

    def __post_init__(self) -> None:
        self._pursuit = Pursuit(Enlarger(self.schedule.runner, self.schedule.family_seed, 0, 0))

    @property
    def outlook(self) -> Outlook | None:
        return self._pursuit.outlook

    @property
    def _games(self) -> Enlarger:
        return self._pursuit.games

    @property
    def _problem(self) -> Problem:
        return self.schedule.runner.problem

    @property
    def _families(self) -> tuple[Propose, ...]:
        return FAMILIES + (self._problem.tactics.large_families if self._games.leaps else ())

    def learn(self, tested: Tested) -> None:
        self._games.tested = tested

    def batches(self, steps: float, spare: float) -> Iterator[Batch]:
        """Play up to `steps`. With `spare` pieces of advice beyond those, the learner leaps."""
        self._pursuit.restart(steps, spare)
        yield from self._start()
        yield from self._pursuit.pursue(scouts=True)
        for attempt in (
            self._widen_one_trial,
            self._widen_crowd,
            partial(self._lengthen_afresh, spare),
            self._pursuit.retry,
            self._climb,
            partial(self._tune, spare),
            partial(self._slow_comebacks, spare),
            self._grow_in_proportion,
            partial(self._multiply_shifts, spare),
            partial(self._lengthen_crowds, spare),
        ):
            if spare and not self.outlook:
                self._pursuit.restart(0, spare * _LAST_ATTEMPT)
                yield from attempt()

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
                self._pursuit.leads.append(Lead(family, (game,), doubted=target is not start))

    def _widen_one_trial(self) -> Iterator[Batch]:
        """Without crowds, only the shortest games can be made wide enough to show a trend in n."""
        if not self._problem.allows_crowds:
            start = {**self._smallest, "T": 1}
            yield from self._pursuit.lead_from(one_is_right, start, wider_for(self._problem))
            yield from self._pursuit.pursue()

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
            if not self.outlook:
                yield from self._pursuit.lead_from(one_is_right, {**point, "T": T}, way)
                yield from self._pursuit.pursue()

    def _lengthen_afresh(self, spare: float) -> Iterator[Batch]:
        """Follow the hardest families in T from a long game, since a short one may hide the trend.

        A family may need more than two experts. For a learner that draws, luck hides the trend on
        all games but those of a slight lead.
        """
        start = {**self._first, "T": _LONGEST_HARD_GAME}
        if self._problem.tactics.draws:
            yield from self._pursuit.lead_from(slight_lead, start, LONGER)
        else:
            for family, game in self._hardest_games()[:_HARDEST]:
                for n in sorted({start["n"], min(game.point["n"], _A_FEW_EXPERTS)}):
                    yield from self._pursuit.lead_from(family, {**start, "n": n}, LONGER)
        yield from self._pursuit.pursue(spare)

    def _climb(self) -> Iterator[Batch]:
        ways = plain_directions(self.schedule.runner.space)
        for family, game in self._hardest_games(_LONGEST_HARD_GAME)[:_HARDEST]:
            yield from climb(partial(by_pressure, self._games, family), game.point, ways)

    def _hardest_games(self, longest: float = math.inf) -> list[tuple[Propose, Measure]]:
        """One of each family, the hardest first."""
        families = (family for family in self._families if family not in NOISY)
        hardest = ((x, self._games.hardest(x, longest)) for x in families)
        distinct = {game.pressure: (family, game) for family, game in hardest if game}
        return [distinct[pressure] for pressure in sorted(distinct, reverse=True)]

    def _tune(self, spare: float) -> Iterator[Batch]:
        """Find the parameters at which a periodic game breaks the claim soonest."""
        periodic = (rounds, straddle) if self._problem.comparator.blends else (rounds,)
        ways = along_parameters(space := self.schedule.runner.space)
        if len(space.ladders) > 1:  # a ridge may lie where no parameter can fall by itself
            ways.insert(0, dict.fromkeys(space.ladders, Move(-1)))
        for family in periodic if ways else ():
            survey = partial(by_long_run, self._games, family)
            top = yield from climb(survey, {**self._smallest, **ROUND}, ways)
            if top and top.ahead:
                self._pursuit.leads.append(Lead(family, top.games, LONGER, top.ahead))
        yield from self._pursuit.pursue(spare)

    def _slow_comebacks(self, spare: float) -> Iterator[Batch]:
        """Lengthen each comeback while the learning rate falls as 1/sqrt(T), as if tuned."""
        problem, start = self._problem, {**self._first, "T": ROUND["T"]}
        for way in along_parameters(self.schedule.runner.space, pace=1 / 2):
            if problem.rates(moved(start, way, 1)) < problem.rates(start):
                for family in (x for x in COMEBACKS if x in self._families):
                    yield from self._pursuit.lead_from(family, start, {**way, **LONGER}, tuned=True)
        yield from self._pursuit.pursue(spare)

    def _grow_in_proportion(self) -> Iterator[Batch]:
        """A regret that grows as a power of n shows it where there are as many trials as experts.

        No bandit can learn in such games, so its trend holds beyond them. Another learner may only
        be slow to start, unless its regret is also seen to outgrow ln(n) at a fixed T.
        """
        may_learn, leads = not self._problem.tactics.draws, self._pursuit.leads
        for family, game in self._hardest_games():
            start = {**game.point, **_SQUARE}
            yield from self._pursuit.lead_from(family, start, IN_PROPORTION, doubted=may_learn)
        leads.sort(key=lambda lead: -lead.last.pressure)
        for rank, lead in enumerate(leads[:_HARDEST]):
            if lead.doubted and (yield from self._outgrows_the_logarithm(lead)):
                leads[rank] = replace(lead, doubted=False)
        yield from self._pursuit.pursue()

    def _outgrows_the_logarithm(self, lead: Lead) -> Generator[Batch, None, bool]:
        n, point = _SQUARE["n"], {**lead.last.point, "T": _LONGEST_HARD_GAME}
        few = yield from self._games.play(lead.family, {**point, "n": n}, 1)
        many = few and (yield from self._games.play(lead.family, {**point, "n": n * n}, 1))
        return bool(few and many and many.regret > _BEYOND_A_LOGARITHM * few.regret > 0)

    def _multiply_shifts(self, spare: float) -> Iterator[Batch]:
        """Follow a relay with sqrt(T) shifts, whose sections grow as fast as their number.

        The learner may only need longer sections. Its rate tells whether it does. If that is not
        known, each shift must cost more than a lone one, which shows that shifts make it slower.
        """
        if not (count := shifts_of(self._problem)):
            return
        alone, shifts = {**self._first, "T": _LONGEST_HARD_GAME}, math.isqrt(_LONGEST_HARD_GAME)
        start, way = {**alone, count: shifts}, {count: Move(1 / 2)} | LONGER
        one = yield from self._games.play(relay, alone, 1)
        many = yield from self._games.play(relay, start, 1)
        slower = one and many and many.regret > shifts * one.regret > 0
        if many and (slower or self._problem.rates(many.point)):
            yield from self._pursuit.lead_from(relay, start, way)
            if any(x.last.pressure > _BRISK * many.pressure for x in self._pursuit.leads):
                yield from self._pursuit.pursue(spare)

    def _lengthen_crowds(self, spare: float) -> Iterator[Batch]:
        """A term in ln(n) alone hides the order in n, until T is many times ln(n)."""
        if not self._problem.allows_crowds:
            return
        for (family, game), n in product(self._hardest_games()[:1], _CROWDS):
            start = {**game.point, "n": n, "T": _LONGEST_HARD_GAME}
            yield from self._pursuit.lead_from(family, start, LONGER, doubted=True)
        yield from self._pursuit.pursue(spare)
