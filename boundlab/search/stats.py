"""What a search has tried so far."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple

from boundlab.core.learner import Point
from boundlab.formulas.symbols import symbol_named
from boundlab.judge.finding import Finding
from boundlab.search.runner import Tested
from boundlab.search.schedule import Batch


class Outlook(NamedTuple):
    """The sizes that `grow` in a trend, the largest `played`, and where it `breaks` the claim."""

    grow: tuple[str, ...]
    played: Point
    breaks: Mapping[str, float]


@dataclass
class SearchStats:
    """`profile` has the largest ratio for each order of magnitude of n and T, with its n and T.

    `ranges` has the least and greatest value played of each real parameter. In the game `tie`, the
    two sides of a strict claim could not be told apart. There are `witnesses` for distinct faults,
    and an `obstacle` says why some games were left undecided. The `outlook` is that of a trend
    which would break the claim in a game too large to play. The game `uncertified` breaks the claim
    in floats, and is too long to replay in balls.
    """

    steps: int = 0
    games: Counter[str] = field(default_factory=Counter)
    judged: int = 0
    undecided: int = 0
    breakable: bool = False
    most_experts: int = 0
    most_trials: int = 0
    closest: Finding | None = None
    profile: dict[tuple[int, int], tuple[float, int, int]] = field(default_factory=dict)
    ranges: dict[str, tuple[Fraction, Fraction]] = field(default_factory=dict)
    witnesses: tuple[Finding, ...] = ()
    obstacle: str | None = None
    outlook: Outlook | None = None
    tie: Finding | None = None
    uncertified: Finding | None = None
    randomised: bool = False
    interrupted: bool = False
    stalled: bool = False  # the last witness is a hang or an exit, which ended the search

    @property
    def witness(self) -> Finding | None:
        return self.witnesses[0] if self.witnesses else None

    def count(self, batch: Batch, tested: Tested) -> None:
        games, screening = batch.games, tested.screening
        self.games[batch.adversary] += games.size
        self.tried(batch.point)
        self.most_experts = max(self.most_experts, games.n)
        self.most_trials = max(self.most_trials, games.T)
        if tested.obstacle:
            self.undecided += games.size
            self.obstacle = self.obstacle or tested.obstacle
        elif tested.trace and not screening:
            self.judged += games.size
        if screening and tested.trace:
            self.judged += int(screening.judged.sum())
            self.undecided += int(screening.undecided.sum())
            self.breakable |= screening.breakable
            if (cell := screening.closest) and not tested.findings:
                self._note(cell.ratio, games.n, cell.T)
                self._consider(Finding.at(batch.point, tested.trace, cell))

    def tried(self, point: Point) -> None:
        self._widen({name: (x, x) for name, x in point.items() if not symbol_named(name).integer})

    def counts(self, batch: Batch) -> "SearchStats":
        """The counts as they will be once `batch` is begun, to report if the learner hangs."""
        return SearchStats(
            steps=self.steps,
            games=self.games + Counter({batch.adversary: batch.games.size}),
            most_experts=max(self.most_experts, batch.games.n),
            most_trials=max(self.most_trials, batch.games.T),
            witnesses=self.witnesses,
        )

    def forget_closest(self) -> None:
        """The ratios so far are void, since something has been learnt about the learner."""
        self.closest, self.profile = None, {}

    def _widen(self, ranges: Mapping[str, Sequence[Any]]) -> None:
        for name, ends in ranges.items():
            every = (*self.ranges.get(name, ()), *ends)
            self.ranges[name] = min(every), max(every)

    def _note(self, ratio: float, n: int, T: int) -> None:
        niche = (n - 1).bit_length(), (T - 1).bit_length()
        self.profile[niche] = max(self.profile.get(niche, (ratio, n, T)), (ratio, n, T))

    def _consider(self, finding: Finding | None) -> None:
        """Of games that come equally close, keep the first. A single expert shows nothing."""
        if finding and (self.closest is None or _closeness(finding) > _closeness(self.closest)):
            self.closest = finding

    def merged(self, later: "SearchStats") -> "SearchStats":
        """This search followed by another."""
        both = replace(
            later,
            steps=self.steps + later.steps,
            games=self.games + later.games,
            judged=self.judged + later.judged,
            undecided=self.undecided + later.undecided,
            breakable=self.breakable or later.breakable,
            most_experts=max(self.most_experts, later.most_experts),
            most_trials=max(self.most_trials, later.most_trials),
            closest=self.closest,
            profile=dict(self.profile),
            ranges=dict(self.ranges),
            tie=self.tie or later.tie,
            uncertified=self.uncertified or later.uncertified,
            obstacle=self.obstacle or later.obstacle,
            outlook=self.outlook or later.outlook,
            randomised=self.randomised or later.randomised,
        )
        both._widen(later.ranges)
        both._consider(later.closest)
        for entry in later.profile.values():
            both._note(*entry)
        return both


def _closeness(finding: Finding) -> tuple[float, bool]:
    assert finding.cell is not None
    return round(min(finding.cell.ratio, 1), 9), finding.game.n > 1
