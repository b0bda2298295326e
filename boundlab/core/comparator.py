"""Comparator: the class of strategies that a learner's loss is compared with."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np

from boundlab.core.learner import Point
from boundlab.core.partition import Partition
from boundlab.core.quantity import Kind, PlayedGame, Quantity
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.numerics.arrays import Array, like

if TYPE_CHECKING:
    from boundlab.core.claim import Claim

# What one unit of each personal quantity is worth to a claim, in units of the comparator's loss.
Prices = Mapping[Quantity, float]
NO_PRICES: Prices = MappingProxyType({})
# The table entries that a search for the best member may take, unless it is told otherwise.
EFFORT = 1e8


class Member(Protocol):
    """One strategy of a comparator, in one game. None of its class loses under `lower_bound`."""

    @property
    def loss(self) -> float: ...

    @property
    def lower_bound(self) -> float: ...

    @property
    def optimal(self) -> bool: ...

    @property
    def choice(self) -> Array: ...


@dataclass(frozen=True)
class Candidates:
    """Some members of a comparator, in arrays that broadcast to (prefixes, games, classes).

    A class is the members that share their `counts`, such as the paths with three shifts. `loss`
    is the least in each class over the first `T` trials, or a lower bound on it where `exact` is
    False. `floor` is given where `loss` is that of a member that may not be the best: it is a
    lower bound.

    Candidates may also say which members they are. `paths`, of shape (trials, games), is given
    where each is a prefix of one path. A subclass may say so in another way.
    """

    T: Array
    loss: Array
    counts: Mapping[str, Array] = field(default_factory=dict)
    exact: Array | bool = True
    paths: Array | None = None
    floor: Array | None = None

    def pick(self, by_prefix: Array) -> Array:
        """The entries for these prefixes, from an array with a row for every prefix."""
        return self._rows(by_prefix.reshape(len(by_prefix), -1))[..., None]

    def _rows(self, by_prefix: Array) -> Array:
        return by_prefix[self.T.ravel() - 1] if self.T.size < len(by_prefix) else by_prefix

    def total(self, terms: Array, join: Any = np.add) -> Array:
        """Terms of shape (trials, games, 1), or like `own_losses`, joined over the trials."""
        return self._rows(join.accumulate(terms, axis=0))

    def own_losses(self, losses: Array) -> Array | None:
        """What each loses on each trial, given the experts' losses, if it says which it is."""
        return None if self.paths is None else np.take_along_axis(losses, self.paths[..., None], -1)

    def choice(self, row: int, game: int, column: int) -> Array | None:
        """What tells the member in this cell from the others with its counts."""
        return None if self.paths is None else self.paths[: self.T.ravel()[row], game]


@dataclass(frozen=True, kw_only=True)
class Count(Quantity):
    """A whole number that describes a candidate. A learner may also be tuned to it.

    Given the sizes and the earlier counts, `most` is its largest value and `draw` picks one at
    random. `limits` say the same as relations. `along` gives its value on each prefix of a path.
    If it matters by how much it exceeds another count, that is its `base`.
    """

    kind: Kind = "count"
    integer: bool = True
    crowds: bool = True
    least: int
    most: Callable[[Point], int]
    draw: Callable[[np.random.Generator, Point], int]
    limits: tuple[str, ...]
    along: Callable[[Array], Array] | None = None
    base: str | None = None

    def value(self, run: PlayedGame, candidates: Candidates, side: int = 0) -> Array:
        return candidates.counts[self.name]


@dataclass(frozen=True)
class Query:
    """What the judge wants candidates for. A comparator may use the `claim` to leave some out.

    `prefixes` are the lengths to be judged. `fixed` has the counts that the learner was tuned to,
    and no other class is judged. `effort` is how many table entries each step may cost. If the
    claim is about `every` member, the least loss of a class does not settle it. `margin` gives the
    claim's margin for some candidates.
    """

    claim: "Claim"
    point: Point
    run: PlayedGame
    prefixes: Array
    fixed: Mapping[str, int]
    needs_paths: bool
    every: bool
    effort: float
    margin: Callable[[Candidates], Array]

    @property
    def T(self) -> Array:
        """The prefixes, in the shape that `Candidates` has them."""
        return self.prefixes[:, None, None]

    @property
    def rows(self) -> slice:
        """Selects the prefixes from an array of running totals."""
        return slice(self.prefixes[0] - 1, None)

    def price(self, name: str) -> float | None:
        """What a unit of this symbol is worth in units of best, if that is the same in every cell.

        It is where the margin is affine in both, with constant slopes, and nothing is assumed.
        """
        claim = self.claim
        if claim.assumes(name) or claim.assumes("best"):
            return None
        varying = claim.counts - self.fixed.keys() | ({"T"} if len(self.prefixes) > 1 else set())
        constant = self.point.keys() - varying
        slopes = (claim.slope(each) for each in (name, "best"))
        prices = [float(s.floats(self.point)) for s in slopes if s and s.used <= constant]
        if len(prices) < 2 or not (prices[0] > -np.inf and 0 < prices[1] < np.inf):
            return None
        return prices[0] / prices[1]


@dataclass(frozen=True)
class Comparator(ABC):
    """A set of strategies. Most are sets of paths, and subclass `PathComparator`."""

    name: ClassVar[str]
    # The whole numbers that describe a member, and the relations that say which values go together.
    counts: ClassVar[tuple[Count, ...]] = ()
    feasible: ClassVar[tuple[str, ...]] = ()
    # The other symbols that only its members have.
    quantities: ClassVar[tuple[Quantity, ...]] = ()
    # The catalogue's theorems speak of paths. This gives the counts that are the same for every
    # member. With None, only a theorem about this very comparator is applied.
    as_path: ClassVar[Mapping[str, int] | None] = None
    # The comparators whose members are all members of this one, so that its theorems apply to them.
    # With each come the values that its symbols have there, as formulas, where they differ.
    includes: ClassVar[Mapping[str, Mapping[str, str]]] = MappingProxyType({})
    # The values of its symbols on a path with k shifts among m experts, under an even prior. Unless
    # one of them is "k", only single experts are members. With None, not even those are.
    on_a_path: ClassVar[Mapping[str, str] | None] = None
    # Whether it is right where a column stands for many experts.
    crowds: ClassVar[bool] = False
    # Whether each member is judged by itself, and not by the least loss of its class.
    every: ClassVar[bool] = False
    # Whether a member may combine experts on one trial, and so do better there than any of them.
    blends: ClassVar[bool] = False
    # Whether `best` is worth calling merely to see how near a game comes to breaking a claim.
    quick_to_solve: ClassVar[bool] = True
    # Whether judging a batch takes many passes, however few games it has.
    dear: ClassVar[bool] = False
    # How many trials a member's totals run over, as a formula.
    length: ClassVar[str] = "T"
    # The longest game worth playing, if judging or playing against it is slower than linear.
    longest: ClassVar[int | None] = None

    def __init_subclass__(cls) -> None:
        """A promise about one set of strategies is not inherited by another."""
        cls.as_path, cls.crowds = vars(cls).get("as_path"), vars(cls).get("crowds", False)
        cls.includes = vars(cls).get("includes", Comparator.includes)
        cls.on_a_path = vars(cls).get("on_a_path")

    @property
    def symbols(self) -> frozenset[str]:
        return frozenset(each.name for each in (*self.counts, *self.quantities))

    @property
    def may_shift(self) -> bool:
        """Whether every path of single experts is a member."""
        return "k" in (self.on_a_path or {}).values()

    def as_paths(self, setting: Setting) -> Mapping[str, int] | None:
        """The counts of a class of paths, one of which loses no more than any member does."""
        return self.as_path

    def obstacle(self, setting: Setting) -> str | None:
        """Why it has no meaning in this setting, if it has none."""
        return "needs every expert on every trial" if setting.sleeping else None

    @abstractmethod
    def candidates(self, losses: Array, query: Query) -> Iterator[Candidates | None]:
        """Candidates that cover every class, for losses of shape (trials, games, experts).

        None stands for classes that were too many to list, and leaves the batch undecided.
        """

    @abstractmethod
    def best(
        self,
        run: PlayedGame,
        counts: Mapping[str, int],
        effort: float = EFFORT,
        prices: Prices = NO_PRICES,
    ) -> Member:
        """The member with these counts that loses least in one game, as far as `effort` finds.

        With `prices`, it is charged for those quantities too. Its `lower_bound` then falls short of
        its loss by as much as another member might save on the whole charge.
        """

    @abstractmethod
    def chosen(self, run: PlayedGame, counts: Mapping[str, int], choice: Array) -> Member:
        """The member of one game that `Candidates.choice` named."""

    @abstractmethod
    def follow(self, run: PlayedGame, found: Any, prefixes: Array) -> Candidates:
        """The member that was `found` in one game, as a candidate on each of the `prefixes`."""

    def floor(self, run: PlayedGame, found: Any) -> Array | None:
        """A ball below the loss of every member of the class, or None if `found` is surely best."""
        losses = run.losses
        size = abs(found.lower_bound) if np.all(losses >= 0) else abs(losses.astype(float)).sum()
        return like(losses, found.lower_bound - size * (1e-12 + 1e-15 * len(losses)))

    def work(self, game: Sequence, counts: Point) -> float:
        """About how many table entries `best` takes for these counts, beyond reading the game."""
        return 0

    def costliest(self, run: PlayedGame) -> Candidates | None:
        """The members with most regret in a batch of one game, if no adversary aims at them."""
        return None

    def aims(self, rng: np.random.Generator, point: Point) -> dict[str, int]:
        """How many shifts, k, among how many experts, m, an adversary should favour at `point`."""
        return {count.name: int(point[count.name]) for count in self.counts}


class PathComparator(Comparator):
    """A set of paths through the experts. A new one needs a `name`, `candidates` and `solve`."""

    @abstractmethod
    def solve(self, losses: Array, counts: Mapping[str, int], effort: float = EFFORT) -> Partition:
        """The best member with these counts in one game, or the best found within `effort`."""

    def best(
        self,
        run: PlayedGame,
        counts: Mapping[str, int],
        effort: float = EFFORT,
        prices: Prices = NO_PRICES,
    ) -> Partition:
        losses = run.losses.astype(float, copy=False)
        if not prices:
            return self.solve(losses, counts, effort)
        terms = {quantity: quantity.terms(run) for quantity in prices}
        costs = losses + sum(prices[name] * x for name, x in terms.items() if x is not None)
        found = self.solve(
            np.nan_to_num(costs, nan=np.inf, posinf=np.inf, neginf=0), counts, effort
        )
        whole = all(x is not None for x in terms.values()) and np.isfinite(costs).all()
        lower_bound = np.inf if whole and found.optimal else -np.inf
        return Partition.along(losses, found.path, lower_bound=lower_bound)

    def chosen(self, run: PlayedGame, counts: Mapping[str, int], choice: Array) -> Partition:
        return Partition.along(run.losses.astype(float, copy=False), choice, lower_bound=-np.inf)

    def follow(self, run: PlayedGame, found: Partition, prefixes: Array) -> Candidates:
        path, rows = found.path, (prefixes - 1, None, None)
        totals = run.losses[np.arange(len(path)), path].cumsum()
        counts = {count.name: count.along(path)[rows] for count in self.counts if count.along}
        return Candidates(prefixes[:, None, None], totals[rows], counts, paths=path[:, None])

    def floor(self, run: PlayedGame, found: Partition) -> Array | None:
        """It was chosen in floats, which add multiples of 1/1024 exactly, and round the rest."""
        floats = run.losses.astype(float)
        plain = (floats * 1024 == (floats * 1024).round()).all() and (run.losses == floats).all()
        return None if found.optimal and plain else super().floor(run, found)
