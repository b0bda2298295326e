"""Rerunning a witness against a user's code, so that bad luck is never taken for a fault.

If the mean loss is within the bound B, a run loses L or more with a chance of at most B/L. So r
identical reruns are a bet too, won once (B/L)^r is below its share of the false-alarm rate.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from boundlab.core.sequence import Sequence
from boundlab.core.trace import Trace
from boundlab.judge.finding import Finding
from boundlab.problem.space import ParameterSpace
from boundlab.search.sampling import BET_STEPS, FreshRuns
from boundlab.usercode.randomness import Sources, sources_of
from boundlab.usercode.tolerance import allowances

if TYPE_CHECKING:
    from boundlab.usercode.learner import UserCode

# What reruns may cost where nothing suggests that the code draws.
_RERUN_STEPS = 30_000
# A fair draw, made once a game, shows in this many games of coin flips but for a chance of 2^-39.
_PROBES, _PROBE_TRIALS = 40, 16


class Varies(Exception):
    """The code's predictions differ from run to run."""


@dataclass(frozen=True)
class Reruns(FreshRuns):
    code: "UserCode"
    rng: np.random.Generator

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
            runs = self.runs(int(min(max(2, done), count - done)))
            like = like or runs.member(0, runs.game.T)
            if not self.agree(runs, like):
                raise Varies
            done += runs.game.size
        assert like is not None
        return like

    def rule_out_luck(self, run: Trace) -> bool:
        """Whether enough reruns are like `run`. Code that may draw gets all that a bet needs."""
        needed = math.inf
        if self.problem.bounds_the_mean and (bound := self.bound) is not None:
            ratio = self.ratios(run, bound).item()
            needed = self.stakes.gambler().runs_to_win(ratio) + 1
        if needed <= self.within(_RERUN_STEPS):
            self.require_same(int(needed), run)
            return True
        self.probe()
        if self.problem.bounds_the_mean and self.sources.draws:
            affordable = needed <= self.within(BET_STEPS)
            self.require_same(int(needed) if affordable else 2, run)
            return affordable
        self.require_same(max(1, self.within(_RERUN_STEPS)), run)
        return True

    @cached_property
    def sources(self) -> Sources:
        """Where the code was seen to get randomness from, in the witness's game."""
        parameters = self.problem.parameters(self.finding.point)
        return sources_of(self.code, self.problem.setting, parameters, self.finding.game)

    def probe(self) -> None:
        """Any draw soon shows in a game of coin flips."""
        point, game = self.finding.point, self.finding.game
        T = ParameterSpace(self.problem).length_or_own(point, _PROBE_TRIALS)
        flips = self.rng.integers(2, size=(T, game.n + 1)).astype(float)
        flips[0, 1:3] = (0, 1)[: game.n]
        coins = self.problem.placement.placed(Sequence(flips[:, 1:], flips[:, 0]))
        probe = replace(self, finding=Finding({**point, "T": T}, coins))
        probe.require_same(min(_PROBES, max(2, probe.within(_RERUN_STEPS))))
