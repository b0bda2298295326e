"""Rerunning a witness against a user's code, so that bad luck is never taken for a fault.

The game, prefix and comparator are fixed before any fresh seed is drawn. If the mean loss is within
the bound B, a run loses L or more with a chance of at most B/L. So r identical reruns are a bet
too, which is won once (B/L)^r is below its share of the false-alarm rate.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from flint import ctx

from boundlab.core.comparator import Candidates
from boundlab.core.learner import Point
from boundlab.core.sequence import Sequence, steps_a_trial
from boundlab.core.trace import Trace
from boundlab.errors import BoundlabError
from boundlab.judge.betting import FALSE_ALARM_RATE, Stakes
from boundlab.judge.certify import BASE_PRECISION, exact_values
from boundlab.judge.finding import Finding
from boundlab.numerics.arrays import Array
from boundlab.numerics.balls import ball
from boundlab.problem.problem import Problem
from boundlab.problem.space import ParameterSpace
from boundlab.usercode.randomness import Sources, sources_of
from boundlab.usercode.tolerance import allowances

if TYPE_CHECKING:
    from boundlab.usercode.learner import UserCode

# What a bet may cost, and what reruns may cost where nothing suggests that the code draws.
_BET_STEPS, _RERUN_STEPS = 400_000, 30_000
_SETUP_STEPS = 4  # building a learner takes about as long as this many steps
_RUNS_AT_ONCE = 8
# A fair draw, made once a game, shows in this many games of coin flips but for a chance of 2^-39.
_PROBES, _PROBE_TRIALS = 40, 16
# Code that may be seeded by the clock is compared with itself so many times, a second apart.
_TICKS, _TICK_TRIALS = 2, 64


class Varies(Exception):
    """The code's predictions differ from run to run."""


@dataclass(frozen=True)
class Reruns:
    problem: Problem
    code: "UserCode"
    finding: Finding
    play: Callable[[Point, Sequence], Trace]
    rng: np.random.Generator
    stakes: Stakes

    def _within(self, steps: int) -> int:
        """How many runs take that long."""
        game = self.finding.game
        return steps // ((game.T + _SETUP_STEPS) * steps_a_trial(game.columns))

    def _runs(self, count: int) -> Trace:
        return self.play(self.finding.point, self.finding.game.as_batch().member([0] * count))

    def agree(self, runs: Trace, one: Trace) -> bool:
        """Whether each run predicted and lost as `one` did, but for rounding."""
        pairs = (runs.predictions, one.predictions), (runs.losses, one.losses)
        room = allowances(self.problem.setting, one.game, self.code.tolerance, drawn=one.drawn)
        return all(
            np.allclose(ours.T, theirs, rtol=0, atol=room)
            for ours, theirs in pairs[: 2 if one.drawn else 1]
        )

    def require_same(self, count: float = 2, like: Trace | None = None) -> Trace:
        """Run the witness `count` times, and give one run. Raises `Varies` at a difference."""
        done = 0
        while done < count:
            runs = self._runs(int(min(max(2, done), count - done)))
            like = like or runs.member(0, runs.game.T)
            if not self.agree(runs, like):
                raise Varies
            done += runs.game.size
        assert like is not None
        return like

    def rule_out_luck(self, run: Trace) -> bool:
        """Whether enough reruns are like `run`. Code that may draw gets all that a bet needs."""
        needed = math.inf
        if self._bounds_the_mean and (bound := self._bound) is not None:
            ratio = self._ratios(run, bound).item()
            needed = self.stakes.gambler().runs_to_win(ratio) + 1
        if needed <= self._within(_RERUN_STEPS):
            self.require_same(int(needed), run)
            return True
        self.probe()
        if self._bounds_the_mean and self._sources.draws:
            affordable = needed <= self._within(_BET_STEPS)
            self.require_same(int(needed) if affordable else 2, run)
            return affordable
        self.require_same(max(1, self._within(_RERUN_STEPS)), run)
        return True

    @cached_property
    def _sources(self) -> Sources:
        parameters = self.problem.parameters(self.finding.point)
        return sources_of(self.code, self.problem.setting, parameters, self.finding.game)

    def forbid_clock_seeds(self) -> None:
        """Runs that share a tick of the clock are one run, and no bet on them is fair."""
        if not self._sources.may_be_clock_seeded:
            return
        point, n = {**self.finding.point, "T": _TICK_TRIALS}, self.finding.game.n
        point = point if ParameterSpace(self.problem).admits(point) else {**self.finding.point}
        # Two halves err in turn, so that every other draw is a toss-up.
        turns = (np.arange(int(point["T"]))[:, None] + np.arange(n)) % 2.0
        level = self.problem.placement.placed(Sequence(turns, np.zeros(len(turns)))).as_batch()
        first = self.problem.play(point, level, np.random.default_rng(0)).member(0, level.T)
        for _ in range(_TICKS):
            time.sleep(1)
            if not self.agree(self.problem.play(point, level, np.random.default_rng(0)), first):
                raise BoundlabError(
                    f"{self.code.name} seems to seed its draws from the clock, so its runs are "
                    "not independent. Let it take `rng` or `seed`, and draw from that."
                )

    def probe(self) -> None:
        """Any draw soon shows in a game of coin flips."""
        point, game = self.finding.point, self.finding.game
        T = ParameterSpace(self.problem).length_or_own(point, _PROBE_TRIALS)
        flips = self.rng.integers(2, size=(T, game.n + 1)).astype(float)
        flips[0, 1:3] = (0, 1)[: game.n]
        coins = self.problem.placement.placed(Sequence(flips[:, 1:], flips[:, 0]))
        probe = replace(self, finding=Finding({**point, "T": T}, coins))
        probe.require_same(min(_PROBES, max(2, probe._within(_RERUN_STEPS))))

    @cached_property
    def _bounds_the_mean(self) -> bool:
        claim = self.problem.claim
        affine = claim.slope("loss") is not None and "play" not in self.problem.reads
        return claim.direction("loss") == -1 and affine and not claim.assumes("loss")

    @cached_property
    def _bound(self) -> float | None:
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
        if not self._bounds_the_mean:
            raise BoundlabError(
                "This code is randomised, so the claim is about its mean loss. "
                "Write it as an upper bound on loss or regret, with no assumption on either, and "
                "no "
                "h or r in any other sum."
            )
        if (bound := self._bound) is None:
            return None
        gambler, runs, ratios = self.stakes.gambler(), [], np.zeros(0)
        while not gambler.won:
            trace = self._runs(max(_RUNS_AT_ONCE, len(ratios) // 4))
            runs.append((trace.predictions, trace.losses))
            gambler.bet(fresh := self._ratios(trace, bound))
            ratios = np.append(ratios, fresh)
            # Giving up is always safe. It is done once even a hopeful mean would win too late.
            hopeful = ratios.mean() + ratios.std() / math.sqrt(len(ratios))
            runs_left = max(self._within(_BET_STEPS), 4 * _RUNS_AT_ONCE) - len(ratios)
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

    def _ratios(self, runs: Trace, bound: float) -> Array:
        """Each run's loss over the bound, kept finite. No loss is within a negative bound.

        A bet needs ratios from 0 up, so both are counted from below any loss that a run can have.
        """
        game, floor = self.finding.game, np.zeros(self.finding.game.T)
        if self.problem.setting.signed:
            losses = game.scored_by(self.problem.setting.function).losses
            room = (
                2 * max(self.code.tolerance, 1e-12) * np.maximum(np.nanmax(abs(losses), axis=1), 1)
            )
            floor = np.minimum(np.nanmin(losses, axis=1), 0) - room
        losses = self.problem.charged(runs).reshape(game.T, -1, 1) - floor[:, None, None]
        bound -= self._candidate.total(floor[:, None, None]).item()
        totals = np.minimum(self._candidate.total(losses).ravel(), max(1e6, 1e3 * bound))
        return np.asarray(totals / max(bound, 1e-100) + 2 * (bound < 0))
