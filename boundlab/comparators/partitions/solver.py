"""Finding a best partition: directly, or among many experts by way of a shortlist of them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from boundlab.comparators.partitions.paths import STORED_CELLS, best_path
from boundlab.comparators.partitions.penalty import bound_without, expert_bounds, fair_price
from boundlab.comparators.partitions.pool import PoolSearch, table_effort
from boundlab.core.partition import Partition, cutoff
from boundlab.numerics.arrays import Floats, Indices

_SHORTLIST = 32
_WIDEST_TABLE = 40_000  # entries a trial, up to which a shortlist pays only for a pool
_PRICES = 6  # the most that are tried, at two passes over the losses each


@dataclass
class PartitionSolver:
    """Finds the best path with at most, or `exactly`, `shifts` shifts and `pool` experts.

    Some path must have those counts. `effort` is how many table entries it may still compute.
    """

    shifts: int
    pool: int | None
    exactly: bool
    effort: float

    def solve(self, losses: Floats) -> Partition:
        size = max(_SHORTLIST, 2 * self.shifts)
        n = losses.shape[1]
        hard = self.pool is not None or n * self.shifts > _WIDEST_TABLE
        if hard and n > 2 * size and losses.size * self.shifts > STORED_CELLS:
            return self._by_shortlists(losses, size)
        return self._directly(losses)

    def _directly(self, losses: Floats) -> Partition:
        if self.pool is None:
            return Partition.along(losses, best_path(losses, self.shifts, exactly=self.exactly))
        search = PoolSearch(
            losses, self.shifts, self.pool, exactly=self.exactly, effort=self.effort
        )
        found, self.effort = search.run(), search.effort
        return found

    def _by_shortlists(self, losses: Floats, size: int) -> Partition:
        """Solve among the most promising experts, until no path through another can do better."""
        experts, bounds = self._shortlist(losses, size)
        best, lower_bound = None, -np.inf
        while True:
            found = self._directly(losses[:, experts] if len(experts) < len(bounds) else losses)
            outside = np.delete(bounds, experts).min(initial=np.inf)
            if best is None or found.loss < best.loss:
                path = experts[found.path]
                is_new = best is None or set(path) != set(best.path)
                best = Partition.along(losses, path)
                if is_new and best.experts == self.pool and outside < cutoff(found.lower_bound):
                    outside = self._other_pools(losses, path, experts, floor=outside)
            lower_bound = max(lower_bound, min(found.lower_bound, outside))
            rivals = np.setdiff1d(np.flatnonzero(bounds < cutoff(best.loss)), experts)
            nearest = np.argsort(bounds[rivals], kind="stable")[: 7 * len(experts)]
            experts = np.union1d(experts, rivals[nearest])
            self.effort -= table_effort(len(losses), len(experts), self.shifts)
            if lower_bound >= cutoff(best.loss) or not len(rivals) or self.effort < 0:
                return Partition.along(losses, best.path, lower_bound=lower_bound)

    def _shortlist(self, losses: Floats, size: int) -> tuple[Indices, Floats]:
        """Promising experts, and a lower bound on the paths through each expert.

        The price of a shift is set on one shortlist, and the next is drawn up at that price.
        """
        bounds = np.full(losses.shape[1], -np.inf)
        experts = np.argsort(losses.sum(axis=0), kind="stable")[:size]
        found, too_low, too_high = self._free(losses, experts), 0.0, np.inf
        price = fair_price(losses[:, experts], self.shifts, exactly=self.exactly)
        for _ in range(_PRICES):
            through, bought = expert_bounds(losses, self.shifts, price)
            bounds = np.maximum(bounds, through)
            experts = np.union1d(found.path, np.argsort(through, kind="stable")[:size])
            found = self._free(losses, experts)
            if price <= 0 or np.count_nonzero(bounds < cutoff(found.loss)) <= 2 * size:
                break
            too_low, too_high = (price, too_high) if bought > self.shifts else (too_low, price)
            price = fair_price(losses[:, experts], self.shifts, exactly=self.exactly)
            if not too_low < price < too_high:
                price = (too_low + too_high) / 2 if too_high < np.inf else 2 * too_low
        return experts, bounds

    def _free(self, losses: Floats, experts: Indices) -> Partition:
        """The best path among `experts`, however many it uses."""
        path = best_path(losses[:, experts], self.shifts, exactly=self.exactly)
        return Partition.along(losses, experts[path])

    def _other_pools(self, losses: Floats, path: Indices, among: Indices, *, floor: float) -> float:
        """A lower bound, at least `floor`, on the pools with an expert outside `among`.

        The experts of `path` fill a pool, so any other pool lacks one of them. Each is therefore
        left out in turn, at the cost of one Viterbi pass.
        """
        least = np.inf
        for expert, _ in reversed(Counter(path.tolist()).most_common()):
            price = fair_price(losses[:, among[among != expert]], self.shifts, exactly=self.exactly)
            least = min(least, bound_without(losses, expert, self.shifts, price))
            if least <= floor:
                return floor
        return least
