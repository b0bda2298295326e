"""Comparing a user's code with the learner that it is meant to be."""

from dataclasses import dataclass, replace

import numpy as np

from boundlab.advice import option
from boundlab.core.learner import Fault, Learner, Point, never_exact
from boundlab.core.sequence import Sequence
from boundlab.core.trace import Trace
from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Array
from boundlab.problem.problem import Problem
from boundlab.usercode.tolerance import allowances, drift

# A reference that is not smooth is played this often more, with its advice moved by this share of
# the tolerance.
_SHAKES, _SHAKE = 6, 0.02


class ReferenceFailed(BoundlabError):
    """A user's own reference failed on a game, which says nothing of the code under test."""


@dataclass(frozen=True)
class Comparison:
    """The code's `trace` beside its reference's, for one game or a batch."""

    problem: Problem
    point: Point
    trace: Trace
    reference: Learner

    @classmethod
    def of(cls, problem: Problem, point: Point, trace: Trace) -> "Comparison | None":
        """None without a reference whose parameters are known."""
        reference, parameters = problem.reference, problem.parameters(point)
        if reference is None or not all(name in parameters for name in reference.required):
            return None
        return cls(problem, point, trace, reference)

    def _played(self, game: Sequence, seed: int = 0) -> Trace:
        setting, parameters = self.problem.setting, self.problem.parameters(self.point)
        return self.reference.play(setting, parameters, game, np.random.default_rng(seed))

    def _weights(self, expected: Trace) -> Array | None:
        if not self.reference.trusted:
            return expected.weights
        parameters = self.problem.parameters(self.point)
        return self.reference.weights(self.problem.setting, parameters, expected)

    def departures(self) -> tuple[Array, Trace]:
        """Where the code predicts otherwise than its reference, and the reference's trace.

        The tolerance may move a prediction, and the drift of rounded totals its log-odds. A vote
        that they bring to a tie may go either way.
        """
        problem, trace, setting = self.problem, self.trace, self.problem.setting
        theirs = self._played(trace.game)
        tolerance, expected = never_exact(problem.learner.tolerance), theirs.predictions
        voters = self._weights(theirs) if setting.prediction == "vote" else None
        if voters is not None:
            expected = (voters * np.nan_to_num(trace.game.advice)).sum(axis=-1).clip(0, 1)
        # Both are compared in [0, 1], where the advice of each trial is put if the range is wider.
        floor, width = np.zeros(()), np.ones(())
        if not setting.is_unit:
            largest = allowances(setting, trace.game, 1)
            if setting.prediction == "vovk":
                largest = np.abs(setting.range).max()
            floor, width = -largest, 2 * largest
        made, expected = (trace.predictions - floor) / width, (expected - floor) / width
        inside = expected.clip(0, 1)
        rate = max(1, float(problem.rates(self.point)))
        factor = np.exp(np.minimum(2 * rate * drift(trace, tolerance).cumsum(axis=0), 100))
        low, high = (inside * f / (inside * f + (1 - inside)) for f in (1 / factor, factor))
        room = tolerance * self.reference.leeway(setting, theirs, tolerance * width)
        low, high = np.minimum(low, expected) - room, np.maximum(high, expected) + room
        if voters is not None:
            low, high = low > 0.5, high >= 0.5
        parted = (made < low) | (made > high)
        if parted.any() and not self.reference.smooth:
            parted &= ~self._hangs_on_rounding(theirs, tolerance * width)
        return parted, theirs

    def _hangs_on_rounding(self, theirs: Trace, allowed: Array) -> Array:
        """The trials from the first on which rounding the advice moves the reference itself."""
        problem, game, rng = self.problem, theirs.game, np.random.default_rng(0)

        def moves(game: Sequence, seed: int = 0) -> Array:
            return np.asarray(
                abs(self._played(game, seed).predictions - theirs.predictions) > allowed / 2
            )

        if not self.reference.trusted and any(moves(game, 1 + i).any() for i in range(_SHAKES)):
            raise BoundlabError(
                f"{option('match')} compares predictions, and those of {self.reference.name} are "
                "random."
            )
        moved = np.zeros(theirs.predictions.shape, dtype=bool)
        size = never_exact(problem.learner.tolerance) * _SHAKE * np.maximum(abs(game.advice), 1)
        # Code that was written for advice of 0 and 1 may do anything with other numbers.
        for _ in range(_SHAKES * (self.reference.trusted or not problem.setting.binary_advice)):
            advice = problem.placement.legal(game.advice + size * rng.uniform(-1, 1, size.shape))
            moved |= moves(replace(game, advice=advice))
        return np.logical_or.accumulate(moved, axis=0)

    def require_match(self) -> None:
        """Raise a fault at the first trial on which the two part."""
        parted, theirs = self.departures()
        if not parted.any():
            return
        member, t = np.argwhere(parted.T)[0].tolist()
        name, trace = self.reference.name, self.trace
        made, expected = trace.predictions[t, member], theirs.predictions[t, member]
        message = f"It predicts {made:.6g}, where {name} predicts {expected:.6g}"
        if trace.weights is not None and (weights := self._weights(theirs)) is not None:
            ours, others = trace.weights[t, member], weights[t, member]
            expert = int(abs(ours - others).argmax())
            if abs(ours[expert] - others[expert]) > self.problem.learner.tolerance:
                message = (
                    f"It gives expert {expert + 1} the weight {ours[expert]:.6g}, where {name} "
                    f"gives {others[expert]:.6g}"
                )
        agreed = ". Until then the two agree" * bool(t)
        fault = Fault("mismatch", message + agreed, trace.game.member(member), t + 1)
        fault.member, fault.weighs = member, trace.weights is not None
        raise fault
