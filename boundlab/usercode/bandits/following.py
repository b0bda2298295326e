"""Following a bandit's own history with its reference, and comparing their probabilities.

Dividing by a small probability magnifies rounding, so two correct versions of Exp3 part within some
hundred trials on the same draws. A built-in reference therefore divides by what the code showed.
What rounding can still do is measured, by following again with the losses moved a little.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from boundlab.core.learner import Learner, Point, never_exact
from boundlab.core.sequence import Sequence
from boundlab.numerics.arrays import Array, total
from boundlab.problem.problem import Problem
from boundlab.usercode.bandits.pulling import Pulled
from boundlab.usercode.tolerance import DEFAULT_TOLERANCE, growing_tolerance

# As shares of the tolerance: how far a weight may drift on each trial, and how far a total is
# shaken, which by default is five times what one rounding in float32 can do.
_DRIFT, _SHAKE = 0.01, 0.03
# The room that is left, as a multiple of what the shakes moved.
_SAFETY = 2
# A reference that divides by its own probabilities says nothing once the shakes move it this far.
_PARTED = 0.02


@dataclass(frozen=True)
class Following:
    """A batch that the code has played, and the probabilities that its reference allows it."""

    problem: Problem
    point: Point
    trace: Pulled

    @property
    def _reference(self) -> Learner:
        assert self.problem.reference is not None
        return self.problem.reference

    @property
    def _tolerance(self) -> float:
        return never_exact(self.problem.learner.tolerance)

    @cached_property
    def _history(self) -> Sequence:
        return self.trace.game.realised(self.trace.predictions + 1)

    def _followed(self, *shakes: Array | float) -> Array:
        """The reference's probabilities, by its variants, the shakes, trials, games and arms."""
        problem, history, shown = self.problem, self._history, self.trace.weights
        copies = np.tile(np.arange(history.size), len(shakes))
        losses = np.concatenate([history.advice + shake for shake in shakes], axis=1)
        if not self._reference.trusted:
            losses = problem.placement.legal(losses)
        followed = self._reference.follow(
            problem.setting,
            problem.parameters(self.point),
            replace(history.member(copies), advice=losses),
            None if shown is None else shown.clip(0)[:, copies],
        )
        by_shake = np.reshape(followed, (-1, history.T, len(shakes), history.size, history.n))
        return by_shake.swapaxes(1, 2)

    def _shakes(self) -> list[Array]:
        """Changes to the losses that move each arm's total as its rounding might, and further."""
        T, size, n = self._history.advice.shape
        trials, shown = np.arange(1.0, T + 1)[:, None, None], self.trace.weights
        sizes = np.broadcast_to(1 + _SHAKE * trials, (T, size, n))
        if shown is not None:  # an estimated total may be far from the number of trials
            shown = shown.clip(1e-100)
            drawn = np.arange(n) == self.trace.predictions[..., None]
            sizes = sizes + _SHAKE * shown * (drawn / shown).cumsum(axis=0)
            if (shown.round(9) == shown.round(15)).all():  # it may have been rounded for printing
                sizes = sizes + 1 / shown.clip(DEFAULT_TOLERANCE)
        arms = np.arange(n)
        # Any two of the first eight arms go opposite ways in some pattern. The rest vary in size.
        bits = np.c_[: min(3, max(n - 1, 1).bit_length())]
        spread = 1 + (arms >= 8) * np.random.default_rng(0).random((len(bits), n))
        patterns = (-1) ** (arms >> bits) * spread * self._tolerance
        return [way * pattern * sizes for pattern in patterns for way in (1, -1)]

    def _ends(self, followed: Array, moved: Array | float = 0) -> tuple[Array, Array]:
        drift = _DRIFT * growing_tolerance(self._history.T, self._tolerance)[:, None, None]
        low, high = followed.min(axis=0), followed.max(axis=0)
        room = self._tolerance + _SAFETY * (drift * high + moved)
        return low - room, high + room

    @cached_property
    def allowed(self) -> tuple[Array, Array]:
        """The least and the most probability that correct code may give each arm on each trial."""
        followed = self._followed(0.0, *self._shakes())
        moved = np.maximum.accumulate(abs(followed[:, 1:] - followed[:, :1]).max(axis=(0, 1)))
        if self.trace.weights is None or not self._reference.trusted:
            moved = np.where(total(moved) > _PARTED, 1, moved)
        return self._ends(followed[:, 0], moved)

    @cached_property
    def _shown(self) -> Array:
        assert self.trace.weights is not None
        shown = self.trace.weights.clip(0)
        return np.asarray(shown / total(shown))

    def _excess(self, low: Array, high: Array) -> Array:
        return np.asarray(np.maximum(low - self._shown, self._shown - high))

    def require_match(self) -> None:
        """Raise a fault at the first trial on which the probabilities part."""
        expected = self._followed(0.0)[:, 0]
        if not (self._excess(*self._ends(expected)) > 0).any():  # this spares most the shakes
            return
        excess = self._excess(*self.allowed)
        if not (parted := (excess > 0).any(axis=-1)).any():
            return
        member, t = np.argwhere(parted.T)[0].tolist()
        place = t, member, int(excess[t, member].argmax())
        message = (
            f"It gives arm {place[2]} the probability {self._shown[place]:.6g}, where "
            f"{self._reference.name} gives {expected[0][place]:.6g}"
        )
        agreed = ". Until then the two agree" * bool(t)
        raise self.trace.fault("mismatch", message + agreed, member, t)

    def meant(self) -> tuple[Array, Array]:
        """The probabilities that the code should draw by, and the most that each may be."""
        if self.trace.weights is not None:
            return self._shown, self._ends(self._shown[None])[1]
        low, high = self.allowed
        middle = (low + high).clip(0)
        return middle / total(middle), high
