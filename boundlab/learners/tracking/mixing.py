"""The Mixing, Max and Projection Updates, which combine a posterior with earlier ones.

`LinearMixing` is a faster path for the schemes that are linear in one vector of memory.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from boundlab.learners.algorithm import State
from boundlab.learners.tracking.loops import FactorsFor, by_matrices
from boundlab.learners.tracking.tracker import PLAIN, Scale, Share
from boundlab.numerics.arrays import ONE_THREAD, Array, in_balls, is_one_vector, maximum, widen
from boundlab.numerics.quick import choose

# Floors that sum to within this of 1 count as summing to 1. Otherwise the rounding error would be
# shared out as weight, and could swamp a very small one.
_ROUNDING = 1e-14


def project(scale: Scale, posterior: Array, floor: Array) -> Array:
    """The weights at or above `floor` that are nearest to `posterior` in relative entropy.

    They are max(floor, level * posterior). Lowering the level until they sum to 1 only ever adds
    experts to those held at the floor, so it ends, usually within three passes.
    """
    exact = in_balls(floor)
    slack = 1 - scale.value(scale.total(floor))
    slack = scale.of(maximum(slack, 0.0) if exact else choose(slack <= _ROUNDING, 0.0, slack))
    free = ~(floor > posterior)
    if is_one_vector(floor) and slack != scale.zero and np.count_nonzero(free) == len(free):
        return posterior
    while True:
        room, mass = scale.totals_where(free, floor, posterior)
        level = scale.over(scale.plus(slack, room), choose(mass == scale.zero, 1, mass))
        scaled = scale.times(posterior, level)
        if not np.count_nonzero(newly := (floor > scaled) & free):
            break
        free ^= newly
    weights = maximum(floor, scaled)
    if not exact:  # without slack the floor is the answer, whatever rounding made look free
        return np.asarray(choose(slack == scale.zero, floor, weights))
    if np.where(free, floor <= scaled, floor >= scaled).all():
        return weights
    # The balls could not decide which experts are at their floor, and a wrong choice gives too high
    # a level. So each true weight is lower by at most the excess in their sum, and is not below its
    # floor.
    return widen(weights, scale.total(weights) - 1, weights - floor)


@dataclass(frozen=True)
class Mixing(Share):
    """A step that joins the posterior and the past by the Mixing, Max or Projection Update."""

    update: str

    @abstractmethod
    def recall(self, posterior: Array, memory: Any, t: int) -> tuple[Any, Array, Any]:
        """The latest posterior's coefficient, the earlier ones combined, and the next memory."""

    @property
    def normalises(self) -> bool:
        return self.update != "max"

    def mix(self, posterior: Array, memory: Any, losses: Array, t: int) -> tuple[Array, Any]:
        stay, past, memory = self.recall(posterior, memory, t)
        kept = self.scale.times(posterior, stay)
        mixed = self.scale.plus(kept, past) if self.update == "mix" else maximum(kept, past)
        if self.update == "projection":
            return project(self.scale, posterior, mixed), memory
        return mixed, memory

    def mix_in_balls(
        self, masses: Array, total: Array, memory: Any, losses: Array, t: int
    ) -> tuple[Array, Any]:
        if self.update == "projection":
            return super().mix_in_balls(masses, total, memory, losses, t)
        stay, past, memory = self.recall(masses / total, memory, t)
        join = np.add if self.update == "mix" else maximum
        return join(masses * stay, past * total), memory

    def start(self, prior: Array) -> Any:
        return prior


@dataclass(frozen=True)
class LinearMixing(Mixing):
    """A step whose next weights and memory are a 2-by-2 matrix times the posterior and memory."""

    @abstractmethod
    def matrix(self, trials: slice) -> tuple[tuple[Any, Any], tuple[Any, Any]]:
        """The matrix, each entry of which is a number or has a value for each of the `trials`."""

    @property
    def has_shortcut(self) -> bool:
        return self.scale == PLAIN and self.update == "mix"

    def matrices(self, first: int, trials: int) -> Array | None:
        if not self.has_shortcut:
            return None
        matrices = np.empty((trials, 2, 2))
        for i, row in enumerate(self.matrix(slice(first, first + trials))):
            matrices[:, i, 0], matrices[:, i, 1] = row
        return matrices

    def shortcut(
        self, state: State, trials: range, factors_for: FactorsFor, *, keeps: bool = True
    ) -> tuple[Array, State] | None:
        shape, n = state[0].shape, state[0].shape[-1]
        one_game = state[0].size == n and not in_balls(state[0])
        if not one_game or (keeps and n > ONE_THREAD):  # a table of such rows would leave the cache
            return None
        if (matrices := self.matrices(trials.start, len(trials))) is None:
            return None
        rows, pair = by_matrices(state, matrices, factors_for, keeps=keeps)
        return rows.reshape(-1, *shape), tuple(pair.reshape(2, *shape))
