"""Sequences of mixtures: any at all, measured by their drift, or k shifts among m mixtures.

The best sequence is not sought. Those of `phases.py` can refute a claim. A game holds if it does on
the tangents at the learner's predictions, where the loss is linear and a path of experts is best.
"""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from boundlab.comparators.mixture import Mixture, MixtureCandidates
from boundlab.comparators.mixtures import Objective
from boundlab.comparators.partitions.best import best_partition
from boundlab.comparators.partitions.penalty import penalised, penalised_path, penalised_paths
from boundlab.comparators.partitions.tables import needed_experts, shift_table
from boundlab.comparators.phases import Phases, Shortlist, drift_along, fitted_phases, rounded
from boundlab.comparators.shifting import (
    FEASIBLE_COUNTS,
    Pool,
    counts_along,
    few_shifts,
    table_entries,
)
from boundlab.core.comparator import EFFORT, NO_PRICES, Candidates, Comparator, Count, Prices, Query
from boundlab.core.learner import Point
from boundlab.core.quantity import PlayedGame, Quantity
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.numerics.arrays import Array, Floats, Indices, least, like

# The prices of drift that bound a game where the claim does not fix one, dearest first.
_PRICES = (*np.geomspace(100, 0.1, 4), 0.0)
# How much of each shift is also tried, since a claim may charge a part less than its share.
_PARTS_OF_A_SHIFT = (1 / 2, 7 / 8)
_MOST_SHIFTS = 12  # for which a pool's classes are listed


@dataclass(frozen=True, kw_only=True)
class _Sequences(MixtureCandidates):
    """`weights` has a row for each trial."""

    drift: Array

    def choice(self, row: int, game: int, column: int) -> Array:
        return np.asarray(self.weights[: self.T.ravel()[row], game])

    def among(self, n: int, experts: Indices) -> "_Sequences":
        """The same among n experts, of whom each game has weighed only its `experts`."""
        weights = np.zeros((*self.weights.shape[:-1], n))
        weights[:, np.c_[: len(experts)], experts] = self.weights
        return replace(self, weights=weights)


@dataclass(frozen=True, kw_only=True)
class _Bounds(Candidates):
    """Lower bounds on the loss and the drift of the members that each stands for."""

    drift: Array
    exact: Array | bool = False


@dataclass(frozen=True, kw_only=True)
class _Drift(Quantity):
    def value(self, run: PlayedGame, candidates: Candidates, side: int = 0) -> Array:
        assert isinstance(candidates, _Sequences | _Bounds)
        return candidates.drift


DRIFT = _Drift(
    name="drift",
    kind="statistic",
    meaning="the total weight that the comparator moves between experts, 1 for a whole shift",
    latex=r"\mathrm{drift}",
    domain=("drift >= 0",),
    edges=(0,),  # on one trial it has no other value
    personal=True,
    crowds=True,
    finite="always",
)


class _MixtureSequences(Comparator):
    quantities: ClassVar[tuple[Quantity, ...]] = (DRIFT,)
    every = True
    blends = True
    quick_to_solve = False

    def obstacle(self, setting: Setting) -> str | None:
        return Mixture().obstacle(setting)

    @abstractmethod
    def _bounds(self, losses: Floats, query: Query) -> Iterator[_Bounds | None]:
        """Bounds that cover every class, under linear `losses` that are not negative."""

    def candidates(self, losses: Array, query: Query) -> Iterator[Candidates | None]:
        whole = Objective.of(query.run)
        objective = whole.among(experts := needed_experts(whole.advice))
        for found in self._members(Shortlist.of(objective), query):
            yield found if experts is None else found.among(whole.advice.shape[-1], experts)
        linear = objective.linearised(query.run.trace.predictions)
        lowest = least(linear)
        for bounds in self._bounds(np.nan_to_num(linear - lowest), query):
            yield bounds and replace(bounds, loss=bounds.loss + bounds.total(lowest))

    def _members(self, shortlist: Shortlist, query: Query) -> Iterator[_Sequences]:
        """The best paths through the shortlist at a few prices, from one that allows no shift."""
        losses, price = shortlist.losses, _price(query)
        excess = np.nan_to_num(losses - least(losses), nan=0, posinf=1e6)
        whole = excess.sum(axis=0).min(axis=-1, keepdims=True) + 1e-9  # all that shifts can save
        prices = [2 * whole, whole / 4, whole / 32, *([price] if price else [])]
        paths = penalised_paths(np.stack([excess / each for each in prices], axis=1), 1)
        still = shortlist.along(paths[:, 0])
        in_part = price is None and DRIFT.name in query.claim.symbols
        for number, path in enumerate({x.tobytes(): x for x in paths.swapaxes(0, 1)}.values()):
            weights = shortlist.along(path)
            yield self._followed(shortlist.objective, weights, path, query.prefixes)
            for part in _PARTS_OF_A_SHIFT if in_part and number else ():
                between = rounded(still + part * (weights - still))
                yield self._followed(shortlist.objective, between, path, query.prefixes)

    def _followed(
        self, objective: Objective, weights: Floats, paths: Indices, prefixes: Array
    ) -> _Sequences:
        """One sequence for each game of a batch, on every prefix. `paths` numbers its mixtures."""
        losses, rows = objective.losses(like(objective.advice, weights)), (prefixes - 1, ..., None)
        counts = counts_along(paths) if self.counts else {}
        return _Sequences(
            prefixes[:, None, None],
            losses.cumsum(axis=0)[rows],
            {name: values[rows] for name, values in counts.items()},
            weights=weights,
            each_trial=losses,
            drift=like(losses, drift_along(weights)[rows]),
        )

    def best(
        self,
        run: PlayedGame,
        counts: Mapping[str, int],
        effort: float = EFFORT,
        prices: Prices = NO_PRICES,
    ) -> Phases:
        def partition(losses: Floats) -> Indices:
            if "k" not in counts:
                return penalised_path(losses, max(prices.get(DRIFT, 0.0), 0.0)).path
            k = counts["k"] * (losses.shape[1] > 1)
            m = min(counts["m"], losses.shape[1]) if "m" in counts else None
            return best_partition(losses, shifts=k, pool=m, exactly=True, effort=effort).path

        with np.errstate(all="ignore"):
            return self.chosen(run, counts, fitted_phases(Objective.of(run), partition))

    def chosen(self, run: PlayedGame, counts: Mapping[str, int], choice: Array) -> Phases:
        weights = rounded(choice)
        return Phases(float(Objective.of(run).losses(weights).sum()), weights)

    def follow(self, run: PlayedGame, found: Phases, prefixes: Array) -> Candidates:
        objective = Objective.of(run, exactly=True).as_batch()
        return self._followed(objective, found.weights[:, None], found.path[:, None], prefixes)

    def aims(self, rng: np.random.Generator, point: Point) -> dict[str, int]:
        return few_shifts(rng, point)


def _price(query: Query) -> float | None:
    """What the claim pays for a unit of drift, if that is fixed and not negative."""
    price = query.price(DRIFT.name) if DRIFT.name in query.claim.symbols else None
    return None if price is None or price < 0 else price


class MixturePath(_MixtureSequences):
    """Any mixture on each trial."""

    name = "mixture-path"
    crowds = True
    feasible = ("drift <= T - 1",)
    on_a_path = MappingProxyType({"drift": "k"})
    includes = MappingProxyType(
        {
            **{name: {"drift": "0"} for name in ("expert", "mixture")},
            **{name: {"drift": "k"} for name in ("path", "pool")},
            "mixture-pool": {},
        }
    )

    def _bounds(self, losses: Floats, query: Query) -> Iterator[_Bounds]:
        """A sequence is the mean of random paths that shift `drift` times on average.

        So at any price, none has a lower loss + price * drift than the best path.
        """
        if (price := _price(query)) is not None:
            loss, shifts = (part[query.rows, :, None] for part in penalised(losses, price))
            yield _Bounds(query.T, loss, drift=shifts.astype(float))
            return
        fewest = np.zeros((1, 1, 1))
        for each in _PRICES:  # a sequence between two prices has neither figure lower
            loss, shifts = (part[query.rows, :, None] for part in penalised(losses, each))
            yield _Bounds(query.T, loss, drift=fewest)
            fewest = shifts.astype(float)
        yield _Bounds(query.T, loss, drift=fewest)


class MixturePool(_MixtureSequences):
    """Its class is its k shifts and its m distinct mixtures, which may outnumber the experts."""

    name = "mixture-pool"
    crowds = True
    counts: ClassVar[tuple[Count, ...]] = Pool.counts
    dear, longest = Pool.dear, Pool.longest
    feasible = (*(x for x in FEASIBLE_COUNTS if x != "m <= n"), "k <= (n - 1)*T", "drift <= k")
    on_a_path = MappingProxyType({"k": "k", "m": "m", "drift": "k"})
    includes = MappingProxyType(
        {
            **{name: {"k": "0", "m": "1", "drift": "0"} for name in ("expert", "mixture")},
            **{name: {"drift": "k"} for name in ("path", "pool")},
        }
    )

    def _bounds(self, losses: Floats, query: Query) -> Iterator[_Bounds | None]:
        """None loses less than the best path with at most as many shifts."""
        (T, _, n), fixed, prefixes = losses.shape, query.fixed, query.prefixes
        most = fixed.get("k", min(T - 1, _MOST_SHIFTS) * (n > 1))
        if "k" not in fixed and n > 1 and most < T - 1:
            yield None
            prefixes = prefixes[-1:]  # the game stays undecided, so these serve only to refute
        shifts = [most] if "k" in fixed else range(most + 1)
        # The bound is the same for every m, so where more mixtures ease the claim, two will do.
        eases = query.claim.direction("m") in (0, 1) and not query.claim.assumes("m")
        largest = 2 if eases and "m" not in fixed else most + 1
        k, m = np.array(
            [(k, m) for k in shifts for m in range(1 + (k > 0), min(k + 1, largest) + 1)]
        ).T
        table = shift_table(losses, most)[prefixes - 1]
        table = np.minimum.accumulate(table, axis=-1)
        trials = prefixes[:, None, None]
        loss = np.where(k < trials, table[..., k], np.inf)
        yield _Bounds(trials, loss, {"k": k, "m": m}, drift=np.zeros((1, 1, 1)))

    def work(self, game: Sequence, counts: Point) -> float:
        return table_entries(game, counts)

    def aims(self, rng: np.random.Generator, point: Point) -> dict[str, int]:
        return Pool().aims(rng, point)


COMPARATORS = (MixturePath(), MixturePool())
