"""A claim evaluated in floats on a grid of cells: prefixes, by games, by classes of candidate."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from boundlab.core.comparator import Candidates
from boundlab.formulas.symbols import SYMBOLS, played
from boundlab.numerics.arrays import Array
from boundlab.problem.problem import Problem

# Floats cannot tell a margin this small, beside the totals that make it, from zero.
_ROUNDING = 1e-10
# A larger side below this may be a rounded zero, so it gives no ratio.
_LEAST_DIVISOR = 1e-9
_GRAIN = 2.0**20
_LARGEST = 1e300


@dataclass(frozen=True)
class Cell:
    """One game of a batch, one prefix and one class of candidate, which has these `counts`.

    Where the claim speaks of every member of the class, `choice` says which this is.
    """

    member: int
    T: int
    counts: Mapping[str, int]
    margin: float
    ratio: float
    choice: Array | None = field(default=None, compare=False)


@dataclass
class MarginGrid:
    """`values` has every symbol, and `members` says which games of the batch these are.

    Where `exact` is False, the candidate's loss, and what depends on its path, are lower bounds.
    """

    problem: Problem
    candidates: Candidates
    values: dict[str, Any]
    exact: Array
    members: Array

    def __post_init__(self) -> None:
        problem = self.problem
        self.lower_bounds = {"best", *(each.name for each in problem.quantities if each.personal)}
        self.lower_bounds |= problem.of_the_path
        self._classes: Array | None = None
        if problem.every and self.exact.all() and self.values["best"].shape[-1] > 1:
            self._keep_the_worst_class()
        self.allowed = self._allowed(self.values)
        self._smaller, self.larger = (side.floats(self.values) for side in problem.claim.sides)
        self.margin = np.subtract(self.larger, self._smaller, out=np.empty(self.allowed.shape))
        if (endless := self.larger == np.inf).any():
            np.copyto(self.margin, np.inf, where=endless)

    @cached_property
    def ratio(self) -> Array:
        measurable = self.allowed & np.isfinite(self.margin)
        measurable &= self.larger > _LEAST_DIVISOR
        return np.asarray(np.where(measurable, self._smaller / self.larger, -np.inf))

    @cached_property
    def slack(self) -> Array:
        totals, signed = (self.values["loss"], self.values["best"]), self.problem.setting.signed
        loss, best = map(abs, totals) if signed or not self.exact.all() else totals
        return np.asarray(_ROUNDING * (1 + np.minimum(loss, 1e6) + np.minimum(best, 1e12)))

    def _keep_the_worst_class(self) -> None:
        """The others can show nothing more, and most of the work is still to come."""
        allowed, margin = self._allowed(self.values), self.problem.claim.margin.floats(self.values)
        self._classes = np.where(allowed, np.minimum(margin, _LARGEST), np.inf).argmin(axis=-1)[
            ..., None
        ]
        self.values = {name: self._kept(value) for name, value in self.values.items()}

    def _kept(self, value: Any) -> Any:
        if self._classes is None or np.shape(value)[-1:] in ((), (1,)):
            return value
        value = value.reshape(*[1] * (3 - value.ndim), *value.shape)
        return np.take_along_axis(value, self._classes, axis=-1)

    def _allowed(self, values: dict[str, Any]) -> Array:
        """The cells that the claim speaks of. A lower bound rules none out."""
        allowed = values["best"] < np.inf
        for assumption in self.problem.game_assumptions:
            holds = assumption.floats(values)
            if assumption.relation == "=" and played(assumption.used):
                # A sum of floats can equal 1/2, but only ever rounds to 7/10.
                holds = holds & (assumption.sides[0].floats(values) * _GRAIN % 1 == 0)
            unsure = assumption.used & self.lower_bounds
            allowed = allowed & (holds | ~self.exact if unsure else holds)
        return np.asarray(allowed)

    @cached_property
    def known(self) -> Array:
        """The allowed cells whose comparator is the best one."""
        return np.asarray(self.allowed & self.exact)

    @cached_property
    def failing(self) -> Array:
        """Where the claim plainly fails, or is undefined."""
        below = np.asarray(~(self.margin >= 0))
        return np.asarray(~(self.margin >= -self.slack)) if below.any() else below

    @property
    def open(self) -> Array:
        """The cells that a lower bound does not clear."""
        uncleared = self.failing if all(map(self._eases_with, self.lower_bounds)) else True
        return np.asarray(self.allowed & ~self.exact & uncleared)

    def _eases_with(self, name: str) -> bool:
        """Whether the margin never falls as this value rises, in general or at this point."""
        claim = self.problem.claim
        if claim.direction(name) in (0, 1):
            return True
        slope = claim.slope(name)
        plain = slope and not slope.used & self.lower_bounds
        return bool(slope and plain and (slope.floats(self.values) >= 0).all())

    @property
    def violation(self) -> Array:
        """The excess of the smaller side, relative to the larger. It is above 0 on a failure."""
        return np.asarray(self.margin / -np.maximum(abs(self.larger), _LEAST_DIVISOR))

    def breakable(self, most: Array) -> bool:
        """Whether some loss up to `most` would have met the assumptions and broken the claim."""
        problem, most = self.problem, self._kept(most)
        if any(
            each.reads & {"weights", "play"}
            for each in problem.quantities
            if each.name not in SYMBOLS
        ):
            return True  # the learner moves more than its loss
        fewest = max(min(float(problem.setting.loss_ends[0]), 0), -1e200) * self.values["T"]
        losses = [most, np.broadcast_to(fewest, most.shape)]
        if any("loss" in assumption.symbols for assumption in problem.game_assumptions):
            slope = problem.claim.slope("loss")
            edge = self.values["loss"] - (self.margin / slope.floats(self.values) if slope else 0)
            losses += [np.clip(edge + step, fewest, most) for step in (0, 1e-6, -1e-6)]
        for loss in losses:
            values = {**self.values, "loss": loss}
            margin = problem.claim.margin.floats(values)
            broken = margin <= 0 if problem.claim.is_strict else margin < -_ROUNDING * values["T"]
            if (broken & self.exact & self._allowed(values)).any():
                return True
        return False

    def cell(self, index: tuple[Any, ...]) -> Cell:
        def at(name: str) -> int:
            return int(np.broadcast_to(self.values[name], self.margin.shape)[index])

        row, game, column = index
        column = column if self._classes is None else self._classes[index]
        return Cell(
            member=int(self.members[index[1]]),
            T=at("T"),
            counts={count.name: at(count.name) for count in self.problem.comparator.counts},
            margin=float(self.margin[index]),
            ratio=float(self.ratio[index]),
            choice=self.candidates.choice(row, game, column) if self.problem.every else None,
        )

    def highest(self, scores: Array, among: Array) -> Cell | None:
        scores = scores if among.all() else np.where(among, scores, -np.inf)
        index = np.unravel_index(scores.argmax(), scores.shape)
        return self.cell(index) if scores[index] > -np.inf else None

    def worst(self, among: Array, game: int, most: int) -> list[Cell]:
        """One game's cells with the least margins."""
        prefixes, classes = np.nonzero(among[:, game])
        order = self.margin[prefixes, game, classes].argsort()[:most]
        return [self.cell((prefixes[i], game, classes[i])) for i in order]

    def earliest(self, among: Array, game: int) -> Cell:
        """One game's worst cell, in the first prefix that has any."""
        prefix = among[:, game].any(axis=1).argmax()
        margins = np.where(among[prefix, game], self.margin[prefix, game], np.inf)
        return self.cell((prefix, game, margins.argmin()))
