"""Playing games for one problem, counting the steps, and confirming what is found."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from boundlab.adversaries.spec import GameSpec
from boundlab.core.learner import Fault, Point
from boundlab.core.sequence import Sequence, steps_a_trial
from boundlab.core.trace import Opponent, Trace, Trials
from boundlab.errors import BoundlabError
from boundlab.formulas.parameters import Parameters
from boundlab.isolation.heartbeat import HEARTBEAT
from boundlab.judge.betting import Stakes
from boundlab.judge.certify import TooLong, decided
from boundlab.judge.finding import Finding, Symptom
from boundlab.judge.screen import Screening, screen
from boundlab.numerics.arrays import Array
from boundlab.problem.definedness import require_parameters
from boundlab.problem.problem import Problem
from boundlab.problem.space import ParameterSpace
from boundlab.search.recorder import OpponentFailed, Recorder
from boundlab.search.sampling import FreshRuns, averaged

# A batched learner is slow trial by trial, so outcomes answer it only in games up to this long.
LONGEST_ANSWERED = 150


@dataclass(frozen=True)
class Tested:
    """What a batch showed. After a fault there is no trace and no screening.

    `steps` is the runner's count once the batch itself had been played. An `obstacle` says why its
    games could not be judged. The `error` is the standard one of the first game's mean loss.
    """

    findings: list[Finding]
    steps: int
    trace: Trace | None = None
    screening: Screening | None = None
    obstacle: str | None = None
    error: float = 0


class WeakSpot(NamedTuple):
    """A game whose last `period` trials are worth repeating, since the learner does badly there."""

    point: Point
    game: Sequence
    period: int


@dataclass
class Runner:
    """It confirms a witness in balls, or by a bet if the learner is `randomised`.

    A learner that needs more names a subclass as its `runner`. Any extra tests that one makes are
    skipped where they would take the count of `steps` past `last_step`. It may also skip the test
    for a symptom that has already been `reported`.
    """

    space: ParameterSpace
    rng: np.random.Generator
    stakes: Stakes = field(default_factory=Stakes)
    steps: int = 0
    last_step: float = math.inf
    most_work: float = math.inf  # in table entries, to find the comparators of one batch
    randomised: bool = False  # whether the learner has been seen to vary from run to run
    reported: set[Symptom] = field(default_factory=set)
    uncertified: Finding | None = None  # it plainly fails in floats, and is too long for balls
    _breakable: bool = False

    def __post_init__(self) -> None:
        self.randomised |= self.problem.tactics.draws

    @staticmethod
    def of(problem: Problem, rng: np.random.Generator, stakes: Stakes | None = None) -> "Runner":
        kind = problem.learner.runner(problem.setting) or Runner
        return kind(ParameterSpace(problem), rng, stakes or Stakes())

    @property
    def problem(self) -> Problem:
        return self.space.problem

    @property
    def samples(self) -> int:
        """How many times each game is played."""
        return self.problem.tactics.samples[0] if self.randomised else 1

    @property
    def learnt(self) -> object:
        """What has been learnt about the learner. When it changes, so does the judging of games."""
        return None

    def can_shrink(self, witness: Finding) -> bool:
        """Whether the evidence for it lies in that one game."""
        return True

    def affords(self, steps: int) -> bool:
        return self.steps + steps <= self.last_step

    @contextmanager
    def unlimited(self) -> Iterator[None]:
        """Work that has a limit of its own, and is not charged to the search's budget."""
        before, self.last_step = (self.steps, self.last_step), math.inf
        try:
            yield
        finally:
            self.steps, self.last_step = before

    def play(self, point: Point, batch: Sequence, rng: np.random.Generator | None = None) -> Trace:
        self.steps += batch.steps
        return self.problem.play(point, batch, rng or self.rng)

    def test(self, point: Point, batch: Sequence) -> Tested:
        """Play a batch and screen it."""
        require_parameters(self.problem, point)
        return self._judged(point, self._runs(point, batch, self.samples), batch)

    def test_mean(self, point: Point, game: Sequence, runs: int) -> Tested:
        """Screen the mean of so many runs of a batch of one game, less two standard errors.

        They are charged as one, since a built-in learner plays them side by side.
        """
        require_parameters(self.problem, point)
        with self.unlimited():
            played = self._runs(point, game, runs)
        self.steps += game.steps
        mean = averaged(self.problem, game.realised(game.outcomes), played, errors=2)
        error = played.losses.sum(axis=0).std(ddof=1) / math.sqrt(runs)
        return replace(self._screened(point, mean), error=float(error))

    def _runs(self, point: Point, batch: Sequence, samples: int) -> Trace:
        """No outcome may answer a draw, so the games are played as their adversary expected."""
        if not self.randomised:
            return self.play(point, batch)
        copies = np.tile(np.arange(batch.size), samples)
        try:
            return self.play(point, batch.realised(batch.outcomes).member(copies))
        except Fault as fault:
            fault.member %= batch.size
            raise

    def _judged(self, point: Point, runs: Trace, batch: Sequence) -> Tested:
        """A randomised learner's games are screened by their mean less two standard errors."""
        if not self.randomised:
            return self._screened(point, runs)
        batch = batch.realised(batch.outcomes)
        for samples in self.problem.tactics.samples[1:]:
            tested = self._screened(point, averaged(self.problem, batch, runs, errors=0))
            if not (tested.findings and (cell := tested.findings[0].cell)):
                if runs.game.size == batch.size:
                    return tested
                break
            one = replace(batch.member([cell.member]), seed=None)
            if self.affords(one.steps * samples):
                batch, runs = one, self._runs(point, one, samples)
        return self._screened(point, averaged(self.problem, batch, runs, errors=2))

    def _screened(self, point: Point, trace: Trace) -> Tested:
        screening = screen(
            self.problem,
            point,
            trace,
            most_work=self.most_work,
            slack=self._slack(trace),
            breakable=self._breakable,
        )
        self._breakable = screening.breakable
        cells, closest = screening.suspects, screening.closest
        if self._bets and cells and closest and closest.ratio > 1:
            cells = [closest]  # a bet is won soonest where the excess is largest
        findings = [Finding.at(point, trace, cell) for cell in cells]
        return Tested(findings, self.steps, trace, screening)

    @property
    def _bets(self) -> bool:
        return self.randomised

    def _slack(self, trace: Trace) -> Array | None:
        """A loss that the learner is forgiven on each trial, beyond its tolerance."""
        return None

    def confirm(self, finding: Finding, *, already_refuted: bool = False) -> Finding | None:
        """The finding with its evidence, or None. It may only be a smaller form of a witness."""
        if self.randomised:
            return FreshRuns(self.problem, finding, self.play, self.stakes).bet()
        try:
            return decided(self.problem, finding)
        except TooLong:
            self.uncertified = finding if finding.is_plain else self.uncertified
            return None

    def remarks(self, finding: Finding, *, is_witness: bool) -> dict[str, Any]:
        """What else has been learnt that a reader of this finding should know."""
        return {}

    def learn(self, point: Point, trace: Trace) -> None:
        """Take note of a batch in which the claim held."""

    def weak_spot(self) -> WeakSpot | None:
        """Now and then, a game for the search to follow up."""
        return None

    def adaptive_chance(self, spec: GameSpec) -> float:
        """How often the outcomes should answer the predictions."""
        return min(0.6, (15 if spec.votes else 6) / spec.T) * (spec.T <= LONGEST_ANSWERED)

    def adaptive_steps(self, T: int) -> int:
        """The trials that `play_adaptive` has the learner play."""
        return T

    def play_adaptive(self, point: Point, opponent: Opponent) -> Sequence:
        """The game that comes about against an opponent that chooses its advice live too."""
        require_parameters(self.problem, point)
        n, T, placement = int(point["n"]), int(point["T"]), self.problem.placement
        self.steps += self.adaptive_steps(T) * steps_a_trial(n)
        recorder = Recorder(
            opponent, placement.placed(Sequence(np.zeros((T, n)), np.zeros(T))), placement.legal
        )
        try:
            return self._play_live(self.problem.parameters(point), recorder)
        except OpponentFailed as failure:
            HEARTBEAT.get().pass_on_ctrl_c(failure)
            raise BoundlabError(
                f"The adversary failed on trial {recorder.t + 1}: {failure.__cause__!r}"
            ) from failure

    def _play_live(self, parameters: Parameters, recorder: Recorder) -> Sequence:
        problem, game = self.problem, recorder.game
        player = problem.learner.player(problem.setting, parameters, game, self.rng)
        Trials().play(player, recorder, game.T)
        return game
