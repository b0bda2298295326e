"""Following leads: enlarging a game that presses harder as it grows, until the claim breaks."""

import math
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from boundlab.adversaries.families import (
    NOISY,
    WIDENING,
)
from boundlab.adversaries.spec import Propose
from boundlab.problem.problem import Problem
from boundlab.problem.space import Target
from boundlab.search import growth
from boundlab.search.directions import (
    IN_PROPORTION,
    LONGER,
    STRIDE,
    Direction,
    directions,
    is_endless,
    moved,
)
from boundlab.search.enlarging import Enlarger
from boundlab.search.growth import LEAST_MOVE, RISE, Measure
from boundlab.search.schedule import Batch
from boundlab.search.sizes import MAX_CROWD
from boundlab.search.stats import Outlook

_LONGEST_JUMP, _RETRIES = 2, 3
# Above this pressure a family is followed even if its break keeps moving away, since it may level
# off only just above 1.
_CLOSE = 0.9
# A game that is only on the way to a break may take this share of the spare advice that is left.
_ON_THE_WAY = 1 / 5
# A short cut aims this many strides past the break.
_PAST_THE_BREAK = 1 / 2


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
class Lead:
    """Ever larger games of a family, along a direction.

    The claim would break so many strides `ahead` of the last: by a power law, or by a straight line
    if the lead is only `hopeful`. A lead is `doubted` if it may owe its growth to a size or a rate
    that it leaves behind, as when it has turned from another direction. It then says nothing of
    games beyond reach. Nor does one along a parameter, unless its rate is `tuned` to the length of
    a comeback.
    """

    family: Propose
    games: tuple[Measure, ...]
    direction: Direction = field(default_factory=dict)
    ahead: float | None = None
    doubted: bool = False
    tuned: bool = False
    misses: int = 0
    hopeful: bool = False

    @property
    def last(self) -> Measure:
        return self.games[-1]


@dataclass
class Pursuit:
    """The `leads` that are still open, and the `outlook` of one whose break is beyond reach."""

    games: Enlarger
    leads: list[Lead] = field(default_factory=list)
    outlook: Outlook | None = None
    _put_off: list[Lead] = field(default_factory=list)
    _followed: defaultdict[object, set[Propose]] = field(default_factory=lambda: defaultdict(set))
    _branched: Counter[Propose] = field(default_factory=Counter)

    @property
    def _problem(self) -> Problem:
        return self.games.runner.problem

    @property
    def _plan(self) -> _Plan:
        return _LEAPING if self.games.leaps else _STEPPING

    def restart(self, steps: float, spare: float) -> None:
        """Drop the open leads, and take a new allowance."""
        self.games, self.leads = replace(self.games, steps=steps, spare=spare), []

    def pursue(self, more: float = 0, *, scouts: bool = False) -> Iterator[Batch]:
        """Follow the leads with `more` spare advice. If it `scouts`, it looks for new ones too."""
        runner, scouting = self.games.runner, scouts * self._plan.scouting * self.games.steps
        self.games.spare += more
        for _ in range(self._plan.most_leads):
            if not self.leads:
                return
            self.leads.sort(key=self._priority)
            lead, before, spare = self.leads.pop(0), runner.steps, self.games.spare
            if lead.ahead is not None:
                yield from self._follow(lead, lead.ahead)
                if self.games.spare < spare:
                    self._followed[*lead.direction.items()].add(lead.family)
            elif scouting > 0:
                yield from self._branch(lead)
                scouting -= runner.steps - before

    def retry(self) -> Iterator[Batch]:
        """Go straight to the breaks that were foretold, but were out of reach at the time."""
        for lead in sorted(self._put_off, key=self._priority)[:_RETRIES]:
            assert lead.ahead
            yield from self._short_cut(lead, lead.ahead, share=1)

    def lead_from(
        self,
        family: Propose,
        start: Target,
        way: Direction,
        *,
        doubted: bool = False,
        tuned: bool = False,
    ) -> Iterator[Batch]:
        """Play two games a stride apart, and keep the lead if they promise anything."""
        if game := (yield from self.games.play(family, start, 1)):
            yield from self._extend(Lead(family, (game,), way, doubted=doubted, tuned=tuned), 1, 1)

    @np.errstate(over="ignore")
    def _priority(self, lead: Lead) -> tuple[int, float]:
        """Every family is tried first, then the cheapest break, then the hardest game.

        A family's games count for half as much each time that it has branched. Each other family
        that has spent spare advice on a direction counts as a miss there, so that all get a turn.
        """
        if lead.ahead is None:
            return 2 * bool(lead.direction), -lead.last.pressure / 2 ** self._branched[lead.family]
        sizes = moved(lead.last.point, lead.direction, lead.ahead)
        T = sizes["T"]
        if self.games.leaps:  # a short cut may get there
            T = min(T, lead.last.point["T"] * STRIDE**lead.ahead)
        width = 1 if self._problem.allows_crowds else 100 + sizes["n"]
        if self.games.leaps and lead.family in WIDENING:  # whose witnesses would be large
            width *= math.log2(min(sizes["n"], MAX_CROWD)) + 1
        rivals = self._followed[*lead.direction.items()] - {lead.family}
        return 1, T * width * self._plan.miss ** (lead.misses + len(rivals))

    def _branch(self, lead: Lead) -> Iterator[Batch]:
        """Take a stride in each direction."""
        self._branched[lead.family] += 1
        leaps = self.games.leaps and lead.family not in NOISY
        for direction in directions(self.games.runner.space, leaps=leaps):
            # What a wider game does to a longer one, `growth` allows for.
            lengthens = direction == LONGER and lead.direction.keys() <= IN_PROPORTION.keys()
            doubted = lead.doubted or bool(lead.direction and not lengthens)
            fresh = Lead(lead.family, (lead.last,), direction, doubted=doubted)
            yield from self._extend(lead if direction == lead.direction else fresh, 1)

    def _follow(self, lead: Lead, ahead: float, share: float = _ON_THE_WAY) -> Iterator[Batch]:
        """Go to the break, or as far towards it as the limits allow."""
        problem, way, last = self._problem, lead.direction, lead.last.point
        widens = "n" in way and not problem.allows_crowds  # which is dear
        lengthens = "T" in way or (is_endless(way) and not widens)
        if self.games.leaps and lengthens and way.keys() != {"T"}:
            yield from self._short_cut(lead, ahead)
        strides = min(ahead, 1 if widens else _LONGEST_JUMP)
        while strides >= LEAST_MOVE:
            if (yield from self._extend(lead, strides, 1 if strides == ahead else share)):
                return
            strides -= LEAST_MOVE
        sound = self._is_sound(lead) and not self.outlook
        if sound and growth.is_headed_to_break(problem, lead.games, way):
            if self.games.release_reserve():  # a larger game may yet show that the growth slows
                yield from self._follow(lead, ahead, share=1)
                return
            self.outlook = Outlook((*way,), last, moved(last, way, ahead))
        self.leads.append(replace(lead, ahead=None))

    def _short_cut(self, lead: Lead, ahead: float, share: float = 1 / 2) -> Iterator[Batch]:
        """Move all but T to just past the break, and try ever longer games there.

        It stops once even a regret in proportion to T would leave the longest far from breaking.
        """
        target, hardest = moved(lead.last.point, lead.direction, ahead + _PAST_THE_BREAK), 0.0
        most = math.ceil(min(ahead, _LONGEST_JUMP + 1))
        for strides in range(most + 1):
            T = lead.last.point["T"] * STRIDE**strides
            game = yield from self.games.play(lead.family, {**target, "T": T}, share)
            if game is None and not lead.misses:
                self._put_off.append(lead)
            if game is None or game.pressure <= max(hardest * RISE, STRIDE ** (strides - most - 1)):
                return
            hardest = game.pressure

    def _extend(self, lead: Lead, strides: float, share: float = 0) -> Generator[Batch, None, bool]:
        """Play the lead's family further along its direction. False if that is out of reach."""
        last, before = lead.last, self.games.targets_played
        target = moved(last.point, lead.direction, strides)
        game = yield from self.games.play(lead.family, target, share)
        if game is None:
            return False
        games = (*lead.games, replace(game, strides=last.strides + strides))
        if lead.ahead or self.games.targets_played > before:
            self.leads += filter(None, [self._revised(lead, games, strides == lead.ahead)])
        return True

    def _revised(self, lead: Lead, games: tuple[Measure, ...], at_break: bool) -> Lead | None:
        """The lead once it has one more game, if it is still worth following or branching from."""
        problem, way, pressure = self._problem, lead.direction, games[-1].pressure
        rises = pressure > lead.last.pressure * RISE
        ahead = growth.strides_to_break(problem, games, way) if rises else None
        if hopeful := not ahead and self.games.leaps and self._is_sound(lead):
            ahead = growth.strides_if_linear(problem, games, way)
        alike = hopeful or not lead.hopeful
        recedes = bool(lead.ahead and ahead and alike and ahead > lead.ahead and pressure < _CLOSE)
        if recedes and lead.misses >= self._plan.patience:
            ahead = None  # growth that slows, as a logarithm's does
        if not (rises or ahead):
            return replace(lead, ahead=None) if lead.ahead else None
        misses = max(lead.misses + (recedes or at_break), hopeful)
        return replace(lead, games=games, ahead=ahead, misses=misses, hopeful=hopeful)

    def _is_sound(self, lead: Lead) -> bool:
        """Whether its growth may say something of games that were not played."""
        draws = self._problem.tactics.draws
        noisy = lead.family in NOISY or (draws and not self.games.leaps)
        endless = is_endless(lead.direction) or (lead.tuned and not draws)
        return endless and not (lead.doubted or noisy)
