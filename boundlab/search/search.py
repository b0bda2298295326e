"""The search: play and judge batches of games, and confirm and shrink any that seems to fail."""

from collections import abc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np

from boundlab.adversaries.catalogue import ADVERSARIES, Adversary
from boundlab.core.sequence import Sequence, steps_a_trial
from boundlab.errors import BoundlabError
from boundlab.isolation.heartbeat import HEARTBEAT
from boundlab.judge.betting import Stakes
from boundlab.judge.certify import is_tie
from boundlab.judge.finding import VIOLATION, Finding
from boundlab.problem.problem import Problem
from boundlab.problem.space import Target
from boundlab.search.runner import Runner, Tested
from boundlab.search.schedule import Batch, Schedule
from boundlab.search.shrink import smallest
from boundlab.search.stats import SearchStats

if TYPE_CHECKING:
    from boundlab.search.trend import Trend

Progress = Callable[[int], None]

_FINDINGS_A_BATCH = 3
_LATER_TRIALS = tuple(2**power for power in range(7, 13))
# Games too close for floats to decide are replayed in balls, up to about this many numbers in all.
_NEAR_WORK = 3_000
# Balls are slow, so a game with more advice than this that plainly fails is shrunk first.
_LARGE_GAME = 2_000
# When trends are followed and what they may take, as shares of the budget. A built-in learner's
# long games may also take this many pieces of advice for each step of it.
_BEFORE_THE_TREND, _TREND_SHARE, _LEAPS = 0.15, 0.3, 60
# Games stay undecided once a batch's comparators take more table entries than both of these allow.
_MOST_WORK, _MOST_WORK_A_STEP = 4e7, 200
# The search ends with this many faults, or once known ones have ended this many batches in a row.
MOST_FAULTS, _MOST_MASKED = 5, 100


@dataclass
class Search:
    """One search, the same for the same `seed`. `given` games are played before any other.

    It ends at the first witness, unless it is to find `every_fault`. A claim that is `proved` has
    no trend worth following. A built-in learner `leaps` to long games that should break the claim.
    """

    problem: Problem
    budget: int
    seed: abc.Sequence[int]
    stakes: Stakes = field(default_factory=Stakes)
    given: abc.Sequence[Batch] = ()
    hints: abc.Sequence[Target] = ()
    adversaries: abc.Sequence[Adversary] = ADVERSARIES
    shrinks: bool = True
    every_fault: bool = False
    proved: bool = False
    leaps: bool = True

    def run(self, progress: Progress | None = None) -> SearchStats:
        """Search until that end, or until the budget is spent. Ctrl-C ends it early."""
        rng = np.random.default_rng(self.seed)
        self._runner = runner = Runner.of(self.problem, rng, self.stakes)
        self._schedule = Schedule(
            runner, self.budget, self.adversaries, self.hints, proved=self.proved
        )
        self._trend: Trend | None = None
        self._stats = SearchStats()
        self._near_seen, self._near_work, self._masked = set[tuple[int, int]](), 0, 0
        stats = self._stats
        try:
            for batch in self._batches():
                self._try(batch)
                if stats.witnesses and not self._seeks_more:
                    break
                if progress:
                    progress(min(runner.steps, self.budget))
            else:
                self._try_scheme_further()
        except KeyboardInterrupt:
            stats.interrupted = True
        except BoundlabError:
            if not stats.witnesses:  # what has been found stands, whatever stops the search later
                raise
        stats.randomised, stats.uncertified = runner.randomised, runner.uncertified
        stats.outlook = self._trend.outlook if self._trend else None
        if not stats.witnesses:
            stats.steps = runner.steps
        if stats.closest:
            stats.closest = self._annotated(stats.closest, is_witness=False)
        return stats

    def _batches(self) -> Iterator[Batch]:
        runner, schedule, problem = self._runner, self._schedule, self.problem
        yield from (*self.given, *self._perfect_game())
        first_step, runner.last_step = runner.steps, runner.steps + self.budget
        runner.most_work = max(_MOST_WORK, _MOST_WORK_A_STEP * self.budget)
        schedule.start()
        trend_is_due = problem.has_claim and not self.proved
        for batch in schedule.batches():
            after = runner.steps + batch.games.steps * runner.samples
            if trend_is_due and after > first_step + _BEFORE_THE_TREND * self.budget:
                trend_is_due = False
                with schedule.aside():
                    yield from self._trends()
            if schedule.fits(batch):
                yield batch
        yield from schedule.edges()
        yield from schedule.batches()  # whatever steps the edges had no use for

    def _trends(self) -> Iterator[Batch]:
        from boundlab.search.trend import Trend  # a proof or a quick refutation never needs it

        self._trend = Trend(self._schedule)
        steps = min(_TREND_SHARE * self.budget, self._schedule.unspent)
        spare = _LEAPS * self.budget * (self.leaps and self.problem.learner.trusted)
        runner, batches = self._runner, self._trend.batches(steps, spare)
        return takewhile(
            lambda _: not (VIOLATION in runner.reported or runner.uncertified), batches
        )

    @property
    def _seeks_more(self) -> bool:
        """A trusted learner can only break the claim, and code that hangs is too slow to go on."""
        hung = any(kind == "hang" for kind, _ in self._runner.reported)
        few = len(self._stats.witnesses) < MOST_FAULTS and self._masked < _MOST_MASKED
        return self.every_fault and few and not (hung or self.problem.learner.trusted)

    def _perfect_game(self) -> list[Batch]:
        """Where nobody errs the totals are exactly 0, so a strict claim can be seen to tie."""
        if not (self.budget and self.problem.claim.is_strict) or self.problem.setting.extras:
            return []
        point = self._runner.space.draw(np.random.default_rng(0), {"n": 1, "T": 1})
        if point is None or point["n"] * point["T"] > min(self.budget, _LARGE_GAME):
            return []
        game = Sequence(
            np.zeros((int(point["T"]), 1, int(point["n"]))), np.zeros((int(point["T"]), 1))
        )
        return [Batch("perfect experts", point, self.problem.placement.placed(game))]

    def _try_scheme_further(self) -> None:
        """Games with a user's scheme are short, so its sums are also tested on later trials."""
        if self.budget and (scheme := self.problem.scheme):
            for t in _LATER_TRIALS:
                point = self._runner.space.draw(np.random.default_rng(0), {"n": 2, "T": t})
                if point and point["T"] >= t:
                    scheme.row(t)

    def _annotated(self, finding: Finding, *, is_witness: bool) -> Finding:
        remarks = self._runner.remarks(finding, is_witness=is_witness)
        return replace(finding, evidence=finding.evidence | remarks)

    def _try(self, batch: Batch) -> None:
        """Play one batch, and keep any witness of a fault that is new."""
        runner, stats, games = self._runner, self._stats, batch.games
        if (heartbeat := HEARTBEAT.get()).watched:
            stats.steps = stats.steps if stats.witnesses else runner.steps
            heartbeat.report(runner.steps, stats.counts(batch))
        if batch.runs > 1:
            tested = runner.test_mean(batch.point, games, batch.runs)
        else:
            tested = runner.test(batch.point, games)
        stats.count(batch, tested)
        found = tested.findings or self._too_near(batch, tested)
        new = [finding for finding in found if finding.symptom not in runner.reported]
        self._masked = self._masked + 1 if found and not new else 0
        for finding in new[:_FINDINGS_A_BATCH]:
            known, uncertified = runner.learnt, runner.uncertified
            if witness := self._settled(finding):
                return self._keep(witness, tested.steps - _steps_after(finding, games))
            if runner.uncertified is not uncertified:  # the batch's other games are as long
                break
            if not (tested.findings or stats.tie) and is_tie(self.problem, finding):
                stats.tie = finding
            if runner.learnt != known:  # then this batch must be judged afresh
                stats.forget_closest()
                if runner.affords(games.steps * runner.samples):
                    return self._try(batch)
                break
        if not tested.findings:
            self._schedule.learn(batch.point, tested)
            if self._trend:
                self._trend.learn(tested)
        return None

    def _keep(self, witness: Finding, steps: int) -> None:
        runner, stats = self._runner, self._stats
        if witness.symptom in runner.reported:  # a rerun may end in a fault that is known
            return
        stats.steps = stats.steps if stats.witnesses else steps
        stats.tried(witness.point)  # shrinking may have moved it
        stats.witnesses += (witness,)
        with runner.unlimited():
            stats.witnesses = (*stats.witnesses[:-1], self._annotated(witness, is_witness=True))
        runner.reported.add(witness.symptom)

    def _too_near(self, batch: Batch, tested: Tested) -> list[Finding]:
        """A game to decide in balls, though floats show no failure in it.

        Some true bounds are met with equality, and some false ones fail by less than rounding.
        """
        cell = tested.screening and tested.screening.near
        if not (cell and tested.trace) or self._runner.randomised:
            return []
        shape, work = (batch.games.n, cell.T), 60 + cell.T * (10 + batch.games.columns)
        if shape in self._near_seen or self._near_work + work > _NEAR_WORK:
            return []
        self._near_seen.add(shape)
        self._near_work += work
        return [Finding.at(batch.point, tested.trace, cell)]

    def _settled(self, finding: Finding) -> Finding | None:
        """The simplest confirmed form of a finding, if it is confirmed at all."""
        runner, before = self._runner, self._runner.steps
        in_balls = self.problem.learner.trusted and not runner.randomised
        large = finding.game.advice.size > _LARGE_GAME
        postponed = self.shrinks and finding.is_plain and in_balls and large
        witness = None if postponed else runner.confirm(finding)
        if self.shrinks and (postponed or witness) and runner.can_shrink(finding):
            with runner.unlimited(), self._keeping(witness):
                # A witness too close for floats is passed with its evidence, to shrink in balls.
                smaller = smallest(runner, finding if finding.is_plain else witness or finding)
                if smaller.size < finding.size:
                    witness = runner.confirm(smaller, already_refuted=bool(witness)) or witness
                if postponed and runner.uncertified is not smaller:
                    witness = witness or runner.confirm(finding)
        if witness:
            runner.steps = before  # its reruns are not charged to the search for other faults
        return witness

    @contextmanager
    def _keeping(self, witness: Finding | None) -> Iterator[None]:
        """Ctrl-C while a witness is shrunk does not lose it."""
        try:
            yield
        except KeyboardInterrupt:
            self._stats.witnesses += (witness,) if witness else ()
            raise


def _steps_after(finding: Finding, games: Sequence) -> int:
    """The steps of a batch that came after the failure, and do not count towards finding it."""
    place = finding.fault or finding.cell
    later_games = games.size - 1 - (place.member if place else 0)
    return (later_games * games.T + games.T - finding.game.T) * steps_a_trial(games.columns)
