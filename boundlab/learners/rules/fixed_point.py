"""Playing many trials of a rule at once, by guessing what the learner loses on each.

If the states only accumulate, that guess gives them on every trial by one running sum or product.
The states give the weights, and the weights a better guess. A guess that comes back unchanged, to
the last bit, is the true play: the weights on a trial depend only on the trials before it.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from boundlab.learners.rules.arithmetic import Values
from boundlab.learners.rules.program import take
from boundlab.learners.rules.unchecked import Answer, Loop, Stretch
from boundlab.numerics.arrays import Array, dot
from boundlab.numerics.quick import quick_total

# Guessing takes about ten passes, so it pays only with few weights a trial and many trials.
MOST_WEIGHTS, _FEWEST_TRIALS = 24, 48
# It takes this many trials at a time. It gives up after that many guesses.
_WINDOW, _MOST_GUESSES = 256, 32


class FixedPoint(Loop):
    """`joins` has the operation, `np.add` or `np.multiply`, by which each state accumulates."""

    def __init__(self, joins: Mapping[str, np.ufunc], *args: Any) -> None:
        super().__init__(*args)
        self.joins = joins
        self.pause = _WINDOW // 4  # the trials that go one by one after guessing has failed

    def stretch(self, states: Values, trials: range, answer: Answer | Array) -> Stretch:
        if callable(answer) or len(trials) < _FEWEST_TRIALS:
            return super().stretch(states, trials, answer)
        parts = []
        while trials:
            part = None
            with suppress(FloatingPointError):  # it may have come of a wrong guess
                part = self._guessed(states, trials[:_WINDOW], answer[:_WINDOW])
            if part is None:
                self.pause *= 4
                part = super().stretch(states, trials[: self.pause], answer[: self.pause])
            parts.append(part)
            done = len(part.masses)
            states, trials, answer = part.states, trials[done:], answer[done:]
        masses, totals, _, _ = zip(*parts, strict=True)
        return Stretch(np.concatenate(masses), np.concatenate(totals), states)

    def _guessed(self, states: Values, trials: range, losses: Array) -> Stretch | None:
        """The first guess is that no state changes. In memory, tables run along the trials."""
        losses = np.asfortranarray(losses, self.ones.dtype)
        centred, shape = losses - losses[..., :1], (len(trials) + 1, *self.ones.shape)
        along = {name: np.full(shape, x, losses.dtype, order="F") for name, x in states.items()}
        masses, h, r = (np.empty_like(losses) for _ in range(3))
        values = self.constants | self.tables(trials) | {self.input: losses, "h": h, "r": r}
        before = {name: x[:-1] for name, x in along.items()}
        weighing = self.program.weight.steps(values | before, masses)
        steps = {
            name: self.program.updates[name].steps(values | {name: join.identity}, along[name][1:])
            for name, join in self.joins.items()
        }
        guess = np.full((), np.inf)
        for _ in range(_MOST_GUESSES):
            take(weighing)
            if np.count_nonzero(totals := quick_total(masses)) < totals.size:
                masses[...], totals = self.or_the_prior(masses, totals)
            excess = dot(masses, centred)[..., None] / totals
            if not np.count_nonzero(excess != guess):
                return Stretch(masses, totals, {name: x[-1] for name, x in along.items()})
            guess = excess
            np.subtract(excess, centred, r)
            h[...] = losses[..., :1] + excess
            for name, table in along.items():
                take(steps[name])
                self.joins[name].accumulate(table, axis=0, out=table)
        return None
