"""The best partitions of a game whose losses a user gives."""

from dataclasses import dataclass, field
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from boundlab.comparators.partitions.solver import PartitionSolver
from boundlab.comparators.partitions.tables import (
    checked_count,
    checked_losses,
    final_table,
    least_of_all,
    least_of_others,
)
from boundlab.core.partition import Partition, feasible
from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Floats, Indices

DEFAULT_EFFORT = 10**9
_MOST_ROWS = 10**7  # of the result of best_partitions


def best_partition(
    losses: ArrayLike,
    *,
    shifts: int,
    pool: int | None = None,
    exactly: bool = False,
    effort: float = DEFAULT_EFFORT,
) -> Partition:
    """Find the path through the experts that loses least, given limits on its shifts and experts.

    Args:
        losses: An array of shape (T, n).
        shifts: The most times that the path may change expert.
        pool: The most distinct experts that it may use. This makes the problem NP-complete.
        exactly: Whether `shifts` and `pool` must be met exactly.
        effort: About how many table entries to spend on a problem with a `pool`.

    Returns:
        The best path. If the `effort` runs out, the best one found, with a proven lower bound.

    Raises:
        BoundlabError: If the losses are not such an array, or no path has exactly those counts.

    Example:
        >>> losses = [[0, 1, 1], [1, 0, 1], [1, 1, 0]]
        >>> best_partition(losses, shifts=2).path.tolist()
        [0, 1, 2]
        >>> best_partition(losses, shifts=2, pool=2).loss
        1.0
    """
    table = checked_losses(losses)
    trials, n = table.shape
    shifts = checked_count("shifts", shifts, least=0)
    pool = None if pool is None else checked_count("pool", pool, least=1)
    if not isinstance(effort, Real) or not effort >= 0:
        raise BoundlabError(f"effort is {effort!r}, but must be a number, 0 or more.")
    if exactly and not feasible(trials, n, shifts, pool):
        experts = f" and {pool} experts" if pool else ""
        raise BoundlabError(
            f"No path has exactly {shifts} shifts{experts} when T = {trials} and n = {n}. "
            "It needs shifts < T, pool <= min(n, shifts + 1), and two experts for a shift."
        )
    shifts = 0 if n == 1 or pool == 1 else min(shifts, trials - 1)
    if shifts == 0 or (pool and not exactly and pool >= min(n, shifts + 1)):
        pool = None
    return PartitionSolver(shifts, pool, exactly, effort if pool else np.inf).solve(table)


@dataclass(frozen=True, eq=False)
class Partitions:
    """The best partitions for each number of shifts. `path(k)` finds the one for k shifts.

    Attributes:
        losses: The least loss for each k from 0. It is +inf where no path has exactly k shifts.

    Example:
        >>> found = best_partitions([[0, 1], [0, 1], [1, 0]])
        >>> float(found.losses[1]), found.path(1).tolist()
        (0.0, [0, 0, 1])
    """

    losses: Floats
    _game: Floats = field(repr=False)
    _exactly: bool = field(repr=False)

    def path(self, shifts: int) -> Indices:
        return best_partition(self._game, shifts=shifts, exactly=self._exactly).path


def best_partitions(
    losses: ArrayLike, *, shifts: int | None = None, exactly: bool = False
) -> Partitions:
    """Find the least loss of a path with at most k shifts, for every k at once.

    Args:
        losses: An array of shape (T, n).
        shifts: The largest k. The default is T - 1.
        exactly: Whether a path must have exactly k shifts.

    Returns:
        The least loss for each k, and a way to get a path that has it.

    Example:
        >>> best_partitions([[0, 1], [1, 0], [0, 1], [1, 0]]).losses.tolist()
        [2.0, 1.0, 1.0, 0.0]
    """
    table = checked_losses(losses)
    shifts = len(table) - 1 if shifts is None else checked_count("shifts", shifts, least=0)
    if shifts > _MOST_ROWS:
        raise BoundlabError(f"shifts is {shifts}, and the limit is {_MOST_ROWS}. Ask for fewer.")
    enter = least_of_others if exactly else least_of_all
    final = final_table(table[..., None], min(shifts, len(table) - 1), enter=enter)
    least = np.full(shifts + 1, np.inf)
    least[: len(table)] = final.min(axis=(0, 2))
    return Partitions(least if exactly else np.minimum.accumulate(least), table.copy(), exactly)
