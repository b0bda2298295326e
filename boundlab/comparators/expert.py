"""A single expert, followed on all the trials or on some of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, ClassVar, Self

import numpy as np

from boundlab.comparators.partitions.best import best_partition
from boundlab.core.comparator import EFFORT, Candidates, Member, PathComparator, Query
from boundlab.core.partition import Partition
from boundlab.core.quantity import PlayedGame, Quantity
from boundlab.core.setting import Setting
from boundlab.numerics.arrays import Array, for_speed, least, like, running_totals


@dataclass(frozen=True, kw_only=True)
class Experts(Candidates):
    """Each class is one of the `experts`. Its totals run over the trials where `during` is True."""

    experts: Array
    during: Array | None = None

    def with_losses(self, losses: Array) -> Self:
        """These candidates, with the totals that the experts' `losses` give them."""
        return replace(self, loss=self.total(self.own_losses(losses)))

    def own_losses(self, losses: Array) -> Array:
        return losses if len(self.experts) >= losses.shape[-1] else losses[..., self.experts]

    def total(self, terms: Array, join: Any = np.add) -> Array:
        if self.during is not None:
            terms = np.where(self.during, terms, like(terms, 0 if join is np.add else -np.inf))
        return super().total(terms, join)

    def choice(self, row: int, game: int, column: int) -> Array:
        return np.asarray(self.experts[column])


@dataclass(frozen=True, eq=False)
class Stretch(Partition):
    """A path that stays with one expert, and is judged from trial `first` to trial `last`."""

    first: int
    last: int

    @classmethod
    def of(cls, run: PlayedGame, expert: int, first: int, last: int) -> "Stretch":
        awake = True if run.counted is None else run.counted[first - 1 : last, expert]
        loss = float(run.losses[first - 1 : last, expert].astype(float).sum(where=awake))
        return cls(loss, np.full(len(run.losses), expert), -np.inf, first, last)

    def followed(self, run: PlayedGame, prefixes: Array) -> Experts:
        t, expert = np.arange(1, len(self.path) + 1), self.path[:1]
        during = (self.first <= t) & (t <= self.last)
        during &= True if run.counted is None else run.counted[:, expert[0]]
        T = prefixes[:, None, None]
        return Experts(T, T, experts=expert, during=during[:, None, None]).with_losses(
            run.losses[:, None]
        )


@dataclass(frozen=True, kw_only=True)
class _Prior(Quantity):
    def value(self, run: PlayedGame, candidates: Candidates, side: int = 0) -> Array:
        assert isinstance(candidates, Experts)
        prior = run.sequence.prior
        if sizes := run.sequence.multiplicities:  # the experts of a column share its weight
            prior = prior / like(prior, sizes)
        return np.asarray(prior[candidates.experts][None, None])


PRIOR = _Prior(
    name="prior",
    kind="statistic",
    meaning="the comparator's prior weight",
    latex=r"\pi_i",
    domain=("prior > 0", "prior <= 1"),
    reads=frozenset({"prior"}),
    personal=True,
    crowds=True,
    finite="always",
)


class Expert(PathComparator):
    """One expert, whenever it is awake. Which is best may differ from prefix to prefix."""

    name = "expert"
    quantities: ClassVar[tuple[Quantity, ...]] = (PRIOR,)
    as_path = MappingProxyType({"k": 0, "m": 1})
    on_a_path = MappingProxyType({"prior": "1/n"})
    crowds = True

    def __init_subclass__(cls) -> None:
        raise TypeError("Subclass PathComparator: Expert's methods suit a single expert alone.")

    def obstacle(self, setting: Setting) -> None:
        return None

    def candidates(self, losses: Array, query: Query) -> Iterator[Candidates]:
        if query.every:
            experts, awake = np.arange(losses.shape[-1]), query.run.counted
            found = Experts(query.T, query.T, experts=experts, during=awake).with_losses(losses)
            if awake is not None:  # nothing is claimed of an expert who has not yet woken
                woken = np.logical_or.accumulate(awake, axis=0)[query.rows]
                found = replace(found, loss=np.where(woken, found.loss, np.inf))
            yield found
        else:
            totals = running_totals(0, for_speed(losses))[1:]
            yield Candidates(query.T, least(totals[query.rows]))

    def solve(self, losses: Array, counts: Mapping[str, int], effort: float = EFFORT) -> Partition:
        return best_partition(losses, shifts=0, exactly=True)

    def chosen(self, run: PlayedGame, counts: Mapping[str, int], choice: Array) -> Stretch:
        return Stretch.of(run, int(choice.flat[0]), 1, len(run.losses))

    def follow(self, run: PlayedGame, found: Partition, prefixes: Array) -> Candidates:
        """Each prefix's least total is cheap, and exact in balls, so the best needs no path."""
        if isinstance(found, Stretch):
            return found.followed(run, prefixes)
        totals = running_totals(0, for_speed(run.losses))[prefixes]
        return Candidates(prefixes[:, None, None], least(totals)[..., None])

    def floor(self, run: PlayedGame, found: Member) -> None:
        return None


COMPARATORS = (Expert(),)
