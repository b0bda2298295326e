"""Playing one game of a family at a given size, within what the trends may spend."""

import math
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from boundlab.adversaries.families import merged
from boundlab.adversaries.spec import CROWD_COLUMNS, MAX_CELLS, Propose
from boundlab.adversaries.variation import steady, varied
from boundlab.problem.space import Target, plain
from boundlab.search.directions import ODDS
from boundlab.search.growth import Measure, measured
from boundlab.search.runner import LONGEST_ANSWERED, Runner, Tested
from boundlab.search.schedule import Batch
from boundlab.search.sizes import SLOW_RATE, WIDEST_FOR_CODE, spec_for

# A game that only scouts for a direction has at most this share of the steps, or this many.
_SHORT_SHARE, _SHORT_GAME = 0.04, 150
# What a trial of one long game costs beside its experts, in pieces of advice, where the learner has
# to take the trials one by one. A comparator with counts multiplies the cost of the experts.
_ONE_BY_ONE, _WITH_COUNTS = 150, 4
# A piece of advice costs as much as so many entries of the table for a fixed class of candidates.
_ENTRIES_A_PIECE = 16
# So much more of the spare advice is kept for a trend that is about to be believed.
_RESERVE = 1 / 3
# A learner that leaps and draws at random is measured by its mean over so many runs.
_RUNS = 16
# Its games may be so many times the longest that the comparator finds worth playing.
_FURTHER = 16
# The greatest odds that a saved game can hold.
_LONGEST_ODDS = 1e99


@dataclass
class Enlarger:
    """It may play `steps`. Games that should break the claim have `spare` pieces of advice too.

    The same random choices, from `seed`, are made at every size. Each batch must be played, and
    what it showed put in `tested`, before the next is asked for.
    """

    runner: Runner
    seed: int
    steps: float
    spare: float
    tested: Tested | None = None
    _by_target: dict[tuple[object, ...], Measure | None] = field(default_factory=dict)
    _by_game: dict[object, Measure | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.leaps, self._last_step = self.spare > 0, self.runner.steps + self.steps
        self._short = max(_SHORT_SHARE * self.steps, _SHORT_GAME)
        self._reserve = _RESERVE * self.spare
        self._runs = _RUNS if self.leaps and self.runner.randomised else 1

    def release_reserve(self) -> bool:
        """Add to the `spare` pieces of advice, which can be done once."""
        released, self._reserve = self._reserve, 0
        self.spare += released
        return released > 0

    @property
    def targets_played(self) -> int:
        return len(self._by_target)

    def hardest(self, family: Propose, longest: float) -> Measure | None:
        """Of the family's games so far that have at most so many trials."""
        games = (x for key, x in self._by_target.items() if x and key[0] is family)
        short = (game for game in games if game.point["T"] <= longest)
        return max(short, key=lambda game: game.pressure, default=None)

    def play(
        self, family: Propose, target: Target, share: float = 0
    ) -> Generator[Batch, None, Measure | None]:
        """None if the family has no such game, or it costs too much.

        A promising game has a `share` of the spare advice. Any other must be short.
        """
        runner, problem = self.runner, self.runner.problem
        widest = math.inf if problem.learner.trusted else WIDEST_FOR_CODE
        if not all(map(math.isfinite, target.values())) or target["n"] > widest:
            return None
        left, spare = self._last_step - runner.steps, self.spare * share
        most = max(left, spare) if share else min(left, self._short)
        rounded = {name: _rounded(value) for name, value in {ODDS: 1, **target}.items()}
        if (key := (family, *sorted(rounded.items()))) in self._by_target:
            return self._by_target[key]
        if (batch := self._member(family, rounded, most)) is None:
            return None
        point = {**batch.point, ODDS: rounded[ODDS]}
        game = _identity(batch) if self.leaps else key  # families often agree on two experts
        if game not in self._by_game:
            self.tested = None
            if batch.games.steps * runner.samples <= (min(left, self._short) if spare else left):
                yield batch
            elif (cost := self._cost(batch)) <= spare:
                self.spare -= cost
                with runner.unlimited():
                    yield batch
                if self.tested is None:  # it seems to fail, and that could not be confirmed
                    self.spare, self._reserve = min(self.spare, cost / 4), 0
            else:
                return None
            measure = self.tested and measured(problem, batch.point, self.tested)
            self._by_game[game] = measure and replace(measure, point=point)
        return self._by_target.setdefault(key, self._by_game[game])

    def _member(self, family: Propose, target: Target, most_steps: float) -> Batch | None:
        space, problem = self.runner.space, self.runner.problem
        rng, odds = np.random.default_rng(self.seed), int(target[ODDS])
        point = space.draw(rng, target)
        longest = (problem.comparator.longest or math.inf) * (_FURTHER if self.leaps else 1)
        if point is None or point["T"] > longest:
            return None
        most_steps = int(most_steps / self.runner.samples)
        spec = spec_for(problem, point, rng, steps=0, most_steps=most_steps, widest=CROWD_COLUMNS)
        if spec is None or odds > (1 if spec.crowd else _LONGEST_ODDS):
            return None
        adaptive = spec.votes and (not spec.trusted or spec.T <= LONGEST_ANSWERED)
        spec = replace(spec, rate=problem.rate_at(point) or SLOW_RATE, adaptive=adaptive)
        games = family(spec, rng)
        if games is None or games.steps > most_steps or games.advice.size > MAX_CELLS:
            return None
        for unit in (merged(games), games):
            narrowed = {**point, "n": unit.columns}  # the counts must fit the columns of a crowd
            if not spec.crowd or space.fitted(narrowed) == narrowed:
                placed = steady(spec, unit, odds) if self.leaps else varied(spec, unit, rng)
                return Batch("trend", point, placed, self._runs)
        return None

    def _cost(self, batch: Batch) -> float:
        problem, games = self.runner.problem, batch.games
        quick = problem.learner.sweeps(problem.setting, problem.parameters(batch.point), games)
        experts = batch.runs * games.columns * (_WITH_COUNTS if problem.comparator.counts else 1)
        entries = problem.comparator.work(games, batch.point) if problem.fixed_counts else 0
        return games.T * (experts + _ONE_BY_ONE * (not quick)) + entries / _ENTRIES_A_PIECE


def _identity(batch: Batch) -> object:
    games = batch.games
    tables = (games.advice, games.outcomes, games.thresholds)
    digests = (x is not None and hash(x.tobytes()) for x in tables)
    return *batch.point.values(), games.multiplicities, games.shares, *digests


def _rounded(value: float | Fraction) -> float | Fraction:
    """A witness reads better with few digits. Those of a number near 1 count from 1."""
    if isinstance(value, int | Fraction):
        return value
    return 1 - plain(1 - value, 2) if 0.9 < value < 1 else plain(value, 2)
