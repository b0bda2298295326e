"""A learner that draws at random: its mean over a few runs, and the bet that refutes that mean.

The game, prefix and comparator are fixed before any fresh seed is drawn for a bet.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from flint import ctx

from boundlab.core.comparator import Candidates
from boundlab.core.learner import Point, never_exact
from boundlab.core.sequence import EXPERTS_A_STEP, Sequence, steps_a_trial
from boundlab.core.trace import Trace
from boundlab.judge.betting import FALSE_ALARM_RATE, Stakes
from boundlab.judge.certify import BASE_PRECISION, exact_values
from boundlab.judge.finding import Finding
from boundlab.numerics.arrays import Array
from boundlab.numerics.balls import ball
from boundlab.problem.problem import Problem

BET_STEPS = 400_000  # what a bet may cost
_SETUP_STEPS = 4  # building a learner takes about as long as this many steps
_RUNS_AT_ONCE = 8


def averaged(problem: Problem, batch: Sequence, runs: Trace, *, errors: int) -> Trace:
    """Each game's mean over its runs, with its total loss less so many standard errors."""
    if runs.game.size == batch.size:
        return runs
    shape = batch.T, -1, batch.size
    totals = problem.charged(runs).cumsum(axis=0).reshape(shape)
    with np.errstate(invalid="ignore"):
        error = np.nan_to_num(totals.std(axis=1, ddof=1)) / math.sqrt(totals.shape[1])
        cautious = totals.mean(axis=1) - errors * error
        if not problem.setting.signed:
            cautious = np.maximum.accumulate(cautious.clip(0))
        losses = np.nan_to_num(np.diff(cautious, axis=0, prepend=0), posinf=np.inf)
    predictions = runs.predictions.reshape(shape).mean(axis=1)
    return Trace(batch.scored_by(runs.game.loss), predictions, losses, drawn=True)


@dataclass(frozen=True)
class FreshRuns:
    """The game of one finding, played again and again with fresh seeds."""

    problem: Problem
    finding: Finding
    play: Callable[[Point, Sequence], Trace]
    stakes: Stakes

    def within(self, steps: int) -> int:
        """How many runs take that long."""
        game = self.finding.game
        if self.problem.learner.batched:  # its runs go side by side, so only their advice counts
            return steps * EXPERTS_A_STEP // game.advice.size
        return steps // ((game.T + _SETUP_STEPS) * steps_a_trial(game.columns))

    def runs(self, count: int) -> Trace:
        game = self.problem.tactics.left_to_chance(self.finding.game)
        return self.play(self.finding.point, game.as_batch().member([0] * count))

    @cached_property
    def bound(self) -> float | None:
        """The most that the claim lets the learner lose, rounded up; None if it says nothing."""
        problem, slope = self.problem, self.problem.claim.slope("loss")
        assert slope is not None
        with ctx.workprec(BASE_PRECISION):
            values = exact_values(problem, self.finding)[0] | {"loss": 0}
            if not all(assumption.decide(values) for assumption in problem.claim.conditions):
                return None
            bound = float(
                (ball(problem.claim.margin.exact(values)) / -ball(slope.exact(values))).upper()
            )
        return bound + 1e-12 * abs(bound) if abs(bound) < math.inf else None

    def bet(self) -> Finding | None:
        """The finding with the mean of the runs, if a gambler wins by betting on an excess."""
        self.problem.require_bound_on_the_mean()
        if (bound := self.bound) is None:
            return None
        gambler, runs, ratios = self.stakes.gambler(), [], np.zeros(0)
        while not gambler.won:
            trace = self.runs(max(_RUNS_AT_ONCE, len(ratios) // 4))
            runs.append((trace.predictions, trace.losses))
            gambler.bet(fresh := self.ratios(trace, bound))
            ratios = np.append(ratios, fresh)
            # Giving up is always safe. It is done once even a hopeful mean would win too late.
            hopeful = ratios.mean() + ratios.std() / math.sqrt(len(ratios))
            runs_left = max(self.within(BET_STEPS), 4 * _RUNS_AT_ONCE) - len(ratios)
            if not gambler.won and gambler.runs_to_win(hopeful) > runs_left:
                return None
        made, lost = (np.hstack(part).mean(axis=1) for part in zip(*runs, strict=True))
        shown = replace(trace.member(0, trace.game.T), predictions=made, losses=lost, drawn=True)
        evidence = {"runs": gambler.runs, "bound": bound, "false_alarm_rate": FALSE_ALARM_RATE}
        return replace(self.finding, trace=shown, evidence=evidence)

    @cached_property
    def _candidate(self) -> Candidates:
        problem, finding = self.problem, self.finding
        assert finding.trace is not None
        run = problem.run(finding.point, finding.trace)
        if not problem.every:  # then the totals run over every trial
            return Candidates(np.full((1, 1, 1), finding.game.T), np.zeros(()))
        found = problem.member(run, finding.counts, finding.choice)
        return problem.comparator.follow(run, found, np.array([finding.game.T]))

    @cached_property
    def _floor(self) -> Array:
        """For each trial, a loss that no run is charged less than."""
        game, setting = self.finding.game, self.problem.setting
        least_loss = self.problem.tactics.least_loss
        if not (setting.signed or least_loss):
            return np.zeros((game.T, 1, 1))
        losses = game.scored_by(setting.function).losses
        least = np.minimum(np.nanmin(losses, axis=1), least_loss)
        sizes = np.maximum(np.nanmax(abs(losses), axis=1), 1)
        room = 2 * never_exact(self.problem.learner.tolerance) * sizes
        return np.asarray((least - room)[:, None, None])

    def ratios(self, runs: Trace, bound: float) -> Array:
        """Each run's loss over the bound, kept finite. No loss is within a negative bound.

        A bet needs ratios from 0 up, so both are counted from the floor. The higher that is, the
        sooner the bet is won.
        """
        losses = self.problem.charged(runs).reshape(self.finding.game.T, -1, 1) - self._floor
        bound -= self._candidate.total(self._floor).item()
        totals = np.minimum(self._candidate.total(losses).ravel(), max(1e6, 1e3 * bound))
        return np.asarray(totals / max(bound, 1e-100) + 2 * (bound < 0))
