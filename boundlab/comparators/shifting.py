"""Comparators that shift between experts: any path with k shifts, or one through m experts."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from boundlab.comparators.partitions.best import best_partition
from boundlab.comparators.partitions.penalty import penalised
from boundlab.comparators.partitions.tables import (
    final_table,
    least_of_others,
    shift_table,
    without_copies,
)
from boundlab.core.comparator import EFFORT, Candidates, Count, PathComparator, Query
from boundlab.core.learner import Point
from boundlab.core.partition import Partition
from boundlab.core.quantity import PlayedGame
from boundlab.core.sequence import Sequence
from boundlab.numerics.arrays import Array, least

_MOST_IN_A_GRID = 1 << 18
_FEWEST_SHIFTS = 12  # that the table goes up to, whatever the effort
_CELLS_PER_ENTRY = 8  # a cell of a grid is about this much cheaper than an entry of the table


def _shifts_along(path: Array) -> Array:
    return np.asarray((np.diff(path, axis=0, prepend=path[:1]) != 0).cumsum(axis=0))


def _experts_along(path: Array) -> Array:
    order = path.argsort(axis=0, kind="stable")
    is_new = np.diff(np.take_along_axis(path, order, axis=0), axis=0, prepend=-1) != 0
    first_uses = np.empty_like(is_new)
    np.put_along_axis(first_uses, order, is_new, axis=0)
    return np.asarray(first_uses.cumsum(axis=0))


def counts_along(paths: Array) -> dict[str, Array]:
    """The k and m of each prefix of these paths, of shape (trials, ...)."""
    return {"k": _shifts_along(paths), "m": _experts_along(paths)}


def _has_counts(paths: Array, k: int, m: int | None = None) -> bool:
    """Whether each of these paths has k shifts, and uses m experts if that is given."""
    has_shifts = (_shifts_along(paths)[-1] == k).all()
    return bool(has_shifts and (m is None or (_experts_along(paths)[-1] == m).all()))


def table_entries(game: Sequence, counts: Point) -> float:
    return game.T * game.columns * int(counts["k"])


def few_shifts(rng: np.random.Generator, point: Point) -> dict[str, int]:
    """What an adversary should favour against a comparator that has no k of its own."""
    k = min(int(rng.choice([1, 1, 2, 4])), _most_shifts(point))
    return {"k": k, "m": min(int(point["n"]), k + 1, int(rng.choice([2, 3])))}


def _most_shifts(point: Point) -> int:
    return int(point["T"]) - 1 if point["n"] > 1 else 0


def _draw_shifts(rng: np.random.Generator, point: Point) -> int:
    most = _most_shifts(point)
    few, any_number = int(rng.integers(4)), int((most + 1) ** rng.random())
    return min(most, int(rng.choice([few, any_number, most], p=[0.35, 0.6, 0.05])))


def _draw_pool(rng: np.random.Generator, point: Point) -> int:
    k = int(point.get("k", 3))
    most = min(int(point["n"]), k + 1)
    return min(most, int(rng.choice([2, 2, 3, 4, most]))) if k else 1


_SHIFTS = Count(
    name="k",
    meaning="the exact number of shifts in the comparator's path",
    latex="k",
    domain=("k >= 0",),
    edges=(0, 1, 2, 3, 999),
    least=0,
    along=_shifts_along,
    most=_most_shifts,
    draw=_draw_shifts,
    limits=("k <= T - 1", "k <= (n - 1)*T"),
)
_POOL = Count(
    name="m",
    meaning="the exact number of experts, or of mixtures, on the comparator's path",
    latex="m",
    domain=("m >= 1",),
    edges=(1, 2, 3, 4),
    least=1,
    along=_experts_along,
    most=lambda point: int(min(point["n"], point.get("k", point["n"]) + 1)),
    draw=_draw_pool,
    limits=("m <= n",),
)

# Which pairs of counts some path has.
FEASIBLE_COUNTS = ("k <= T - 1", "m <= n", "m <= k + 1", "k <= (m - 1)*(T - 1)")


class Path(PathComparator):
    """Any path through the experts. Its class is its number of shifts, k.

    In a crowd, the candidates keep to one expert of each column.
    """

    name = "path"
    counts: ClassVar[tuple[Count, ...]] = (_SHIFTS,)
    on_a_path = MappingProxyType({"k": "k"})
    as_path = MappingProxyType({})
    crowds = True

    def candidates(self, losses: Array, query: Query) -> Iterator[Candidates | None]:
        """Where a shift has one price, a single pass at that price finds the worst path."""
        if query.needs_paths or query.fixed or (penalty := query.price("k")) is None:
            yield _greedy(losses, query)
            yield from _Tables(losses, query, pooled=False).candidates()
        else:
            best, shifts = (part[query.rows, :, None] for part in penalised(losses, penalty))
            yield Candidates(query.T, best, {"k": shifts})

    def solve(self, losses: Array, counts: Mapping[str, int], effort: float = EFFORT) -> Partition:
        k, m = counts.get("k", 0), counts.get("m")
        if k and _has_counts(greedy := losses.argmin(axis=-1), k, m):
            return Partition.along(losses, greedy)
        return best_partition(losses, shifts=k, pool=m, exactly=True, effort=effort)

    def floor(self, run: PlayedGame, found: Partition) -> Array | None:
        """A path that shifts between the identical experts of a crowd may lose less."""
        if run.sequence.multiplicities and found.shifts:
            found = replace(found, lower_bound=float(least(run.losses.astype(float)).sum()))
        return super().floor(run, found)

    def work(self, game: Sequence, counts: Point) -> float:
        """No table is needed if the best expert of each trial makes a path with these counts."""
        own = (int(counts[count.name]) for count in self.counts)
        at_hand = _has_counts(game.losses.argmin(axis=-1), *own)
        return 0 if at_hand else table_entries(game, counts)

    def aims(self, rng: np.random.Generator, point: Point) -> dict[str, int]:
        """A path among few experts is hard to follow too, whether or not the claim counts them."""
        n, k = int(point["n"]), int(point["k"])
        return {"k": k, "m": min(int(point.get("m", rng.choice([2, 2, 3, n]))), n, k + 1)}


class Pool(Path):
    """Any path through the experts. Its class is its k shifts and its m distinct experts."""

    name = "pool"
    counts = (_SHIFTS, _POOL)
    feasible = FEASIBLE_COUNTS
    on_a_path = MappingProxyType({"k": "k", "m": "m"})
    as_path = MappingProxyType({})
    crowds = True
    dear = True
    longest = 2500  # a learner that remembers a pool may take time in T^2

    def candidates(self, losses: Array, query: Query) -> Iterator[Candidates | None]:
        yield _greedy(losses, query)
        yield from _Tables(losses, query, pooled=True).candidates()


COMPARATORS = (Path(), Pool())


def _greedy(losses: Array, query: Query) -> Candidates:
    """The best expert of each trial makes the best path of whatever k and m it has."""
    path, rows = losses.argmin(axis=-1), query.rows
    counts = {name: values[rows, :, None] for name, values in counts_along(path).items()}
    return Candidates(query.T, least(losses).cumsum(axis=0)[rows], counts, paths=path)


class _Tables:
    """The least loss for each k as far as the effort goes, and a lower bound beyond that.

    If the classes are `pooled`, there is one for each m too, and most have only a lower bound.
    """

    def __init__(self, losses: Array, query: Query, *, pooled: bool) -> None:
        self.T, _, self.n = losses.shape
        self.losses, self.query, self.pooled = without_copies(losses), query, pooled
        self.sizes = np.arange(1, min(self.n, self.T) + 1) if pooled else np.array([2])
        if "m" in query.fixed:  # a crowd may have fewer columns than that
            self.sizes = self.sizes[self.sizes == query.fixed["m"]]
        self.floor = least(self.losses).cumsum(axis=0)
        if pooled and self.n > 2:
            self.floor = self.floor + _left_out(self.losses, self.sizes)

    def candidates(self) -> Iterator[Candidates | None]:
        fixed, affordable = self.query.fixed, max(_FEWEST_SHIFTS, int(self.query.effort / self.n))
        most = fixed.get("k", min(self.T - 1, affordable) if self.n > 1 else 0)
        table = self._table(most)
        k, size = self._classes(np.arange(most if "k" in fixed else 0, most + 1))
        settled = (k <= 1) | (self.n <= 2) | (not self.pooled)  # then k alone settles m
        for exact, some in ((True, settled), (False, ~settled)):
            counts = {"k": k[some], "m": self.sizes[size[some]]}
            for t in self._blocks(self.query.prefixes, some.sum()):
                best = table[t - 1 - self.T].take(k[some], axis=-1)
                if not exact:
                    np.maximum(best, self._floor(t, size[some]), out=best)
                yield Candidates(t[:, None, None], best, counts, exact)
        if "k" not in fixed and self.n > 1 and most < self.T - 1:
            yield from self._beyond(most)

    def _table(self, most: int) -> Array:
        """A fixed k may be as large as T, but then only the last trial's row is wanted."""
        if "k" in self.query.fixed:
            return np.asarray(final_table(self.losses.swapaxes(1, 2), most).min(axis=0).T[None])
        return shift_table(self.losses, most)

    def _beyond(self, most: int) -> Iterator[Candidates | None]:
        """A margin that is affine in k is least at the fewest shifts or at the most."""
        claim, prefixes = self.query.claim, self.query.prefixes
        affine = not claim.assumes("k") and claim.slope("k") is not None
        prefixes, shifts = prefixes[prefixes > most + 1], np.arange(most + 1, self.T)
        classes = (2 if affine else len(shifts)) * len(self.sizes)
        if classes * len(prefixes) > _CELLS_PER_ENTRY * self.query.effort * self.T:
            yield None
            return
        k, size = self._classes(shifts[-1:].repeat(2) if affine else shifts)
        m, first_half = self.sizes[size], np.arange(len(k)) < len(k) / 2
        for t in self._blocks(prefixes, len(k)):
            T = t[:, None, None]
            if affine:  # each size of pool comes twice, once for each end
                k = np.where(first_half, np.maximum(most + 1, m - 1), T - 1)
            best = np.where((m - 1 <= k) & (k < T), self._floor(t, size), np.inf)
            yield Candidates(T, best, {"k": k, "m": m}, exact=False)

    def _classes(self, shifts: Array) -> tuple[Array, Array]:
        """Each k with each feasible size of pool, the latter as an index into `sizes`."""
        feasible = (self.sizes <= shifts[:, None] + 1) & ((self.sizes > 1) == (shifts[:, None] > 0))
        rows, size = np.nonzero(feasible | (not self.pooled))
        return shifts[rows], size

    def _floor(self, t: Array, size: Array) -> Array:
        return np.asarray(self.floor[t - 1].take(size, axis=-1, mode="clip"))

    def _blocks(self, prefixes: Array, classes: int) -> Iterator[Array]:
        if classes:
            step = max(1, _MOST_IN_A_GRID // (self.losses.shape[1] * classes))
            yield from (prefixes[start : start + step] for start in range(0, len(prefixes), step))


def _left_out(losses: Array, sizes: Array) -> Array:
    """What a pool of each size must lose beyond the best expert of each trial.

    Without that expert a trial costs at least its lead over the runner-up, and a pool can save at
    most the largest totals of those leads.
    """
    by_expert = np.minimum(losses, 1e6).transpose(2, 0, 1)
    leads = np.sort((least_of_others(by_expert) - by_expert).clip(0).cumsum(axis=1), axis=0)
    unsaved = (leads.cumsum(axis=0) - leads)[(len(leads) - sizes).clip(0)]
    return np.asarray(unsaved.transpose(1, 2, 0))
