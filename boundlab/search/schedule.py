"""Deciding what to play next: short games, then longer ones, and variations on the hardest."""

from collections import Counter, abc, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from boundlab.adversaries.catalogue import ADVERSARIES, Adversary
from boundlab.adversaries.edges import edge_cases
from boundlab.adversaries.exact.constructions import FEWEST_EXPERTS
from boundlab.adversaries.fixed_cases import FixedCase, at
from boundlab.adversaries.mutation import mutants, repeat_ending
from boundlab.adversaries.spec import GameSpec
from boundlab.adversaries.variation import varied
from boundlab.core.learner import Point
from boundlab.core.sequence import Sequence, steps_a_trial
from boundlab.problem.space import Target
from boundlab.search.corpus import Corpus, HardGame
from boundlab.search.planning import all_cases
from boundlab.search.runner import LONGEST_ANSWERED, Runner, Tested, WeakSpot
from boundlab.search.sizes import MAX_TRIALS, SLOW_RATE, SizeSampler, spec_for

# Lengths of game, each with its share of the budget.
_LENGTHS = {
    (1, 4): 0.4,
    (5, 12): 1.2,
    (13, 40): 1.5,
    (41, 150): 1.8,
    (151, 600): 1.8,
    (601, 2500): 2,
    (2501, 12000): 1.3,
}
_ANY_LENGTH, _HINTED_SHARE = (1, MAX_TRIALS), 3
# The fixed cases have this share of the steps until they are done, and this many to start with.
_CASES_SHARE, _HEAD_START = 0.8, 100
_LOCAL_SEARCH_CHANCE = 0.4
# Games are kept to this number of experts on average, where the assumptions allow.
_USUAL_WIDTH, _SPARE_CELLS = 16, 10**6
# The most of the budget that is kept for the edges of the domain.
_EDGES_SHARE = 0.15
_MOST_FAILED_TRIES = 200
# A point is drawn up to this often, until its T is within this factor of its target.
_DRAWS, _FURTHEST_STRETCH = 4, 100
_BATCHES_BELOW_A_CEILING = 30
_LARGEST_BATCH = 2**14  # in steps; a larger one falls out of the cache
# The least batch, and the least that repays the work of a dear comparator on each.
_LEAST_BATCH, _DEAR_BATCH = 700, 8000
_LONGEST_ADAPTIVE = 2500


@dataclass(frozen=True)
class Batch:
    """Games of one size that are to be played at `point`, with who proposed them.

    With several `runs`, it is one game, of which the mean loss is wanted.
    """

    adversary: str
    point: Point
    games: Sequence
    runs: int = 1


@dataclass
class _Lane:
    """A kind of game, with its `share` of the budget and the steps `spent` on it so far.

    The lane that is furthest below its share goes next.
    """

    target: Callable[[], Target]
    share: float
    spent: float = 0
    lengths: tuple[int, int] = _ANY_LENGTH


@dataclass
class Schedule:
    """The batches of one search, until its budget of steps is spent.

    `hints` are points at which the solver thinks that the claim fails. With a `ceiling`, which is
    the point of a witness, only smaller games are proposed. If the claim is `proved`, the search
    is not expected to stop early.
    """

    runner: Runner
    budget: int
    adversaries: abc.Sequence[Adversary] = ADVERSARIES
    hints: abc.Sequence[Target] = ()
    ceiling: Point | None = None
    proved: bool = False
    _visits: Counter[tuple[object, ...]] = field(default_factory=Counter)
    _cases_played: set[object] = field(default_factory=set)
    _case_steps: int = 0
    _aside: int = 0
    _cells: float = 0  # the pieces of advice played, or the weights if a learner has more of those

    def __post_init__(self) -> None:
        problem, self._rng = self.runner.problem, self.runner.rng
        self._sizes = SizeSampler.of(problem, self._rng)
        self.corpus = Corpus(self.runner.space, self._rng)
        self._first_step = self.runner.steps
        self.family_seed = int(self._rng.spawn(1)[0].integers(2**31))
        self._longest = problem.comparator.longest
        self._cases = deque(() if self.ceiling else self._fixed_cases())
        self._lanes = [*self._make_lanes()]
        self._edges = (
            ()
            if self.ceiling or problem.learner.trusted
            else edge_cases(
                self.runner.space.edges,
                problem.advice_margin,
                problem.learner.tolerance,
                binary=problem.setting.binary_advice,
            )
        )
        self._kept = min(sum(x.steps for x in self._edges), int(_EDGES_SHARE * self.budget))

    def start(self) -> None:
        """Count the budget from here."""
        self._first_step = self.runner.steps

    def _fixed_cases(self) -> list[FixedCase]:
        """Cheapest first."""
        every = [*all_cases(self.runner.space, self.budget)]
        for own in (each for each in self.adversaries if not each.in_unit):  # whatever the budget
            every += (replace(x, in_unit=False) for x in at(own.name, own.propose, (2, 4), (5, 20)))
        return sorted(every, key=lambda case: case.cost)

    def _make_lanes(self) -> Iterator[_Lane]:
        if self.ceiling:
            tuned = bool(self.runner.problem.tuned_to)
            yield _Lane(partial(self._sizes.smaller, self.ceiling, tuned=tuned), 1)
            return
        for lengths, share in _LENGTHS.items():
            if self._longest and lengths[1] >= self._longest:
                share /= 8
            if not (self._longest and lengths[0] > self._longest):
                # A lane of long games starts with some steps spent, so short games come first.
                yield _Lane(
                    partial(self._sizes.of_length, *lengths), share, lengths[0] / 4, lengths
                )
        if self.hints:
            yield _Lane(partial(self._sizes.hinted, [*self.hints]), _HINTED_SHARE)

    @property
    def _batched(self) -> bool:
        return self.runner.problem.learner.batched

    @property
    def _played(self) -> int:
        return self.runner.steps - self._first_step

    @property
    def unspent(self) -> int:
        """The steps left, but for those that are kept for the edges."""
        return self.budget - self._kept - self._played

    @property
    def _steps_left(self) -> int:
        """The steps left for one batch. A randomised learner plays each batch several times."""
        return self.unspent // self.runner.samples

    def edges(self) -> Iterator[Batch]:
        """The games at the edges of the domain, which get the steps that were kept for them."""
        self._kept = 0
        yield from filter(None, map(self._fixed_case, self._edges))

    def batches(self) -> Iterator[Batch]:
        """Each must be played before the next is asked for, so that its steps are accounted for."""
        failed = 0
        while self._steps_left > 0 and failed < _MOST_FAILED_TRIES:
            before, lane = self._played - self._aside, None
            if self._cases and self._case_steps < _CASES_SHARE * self._played + _HEAD_START:
                batch = self._fixed_case(self._cases.popleft())
            else:
                lane = min(self._lanes, key=lambda lane: lane.spent / lane.share)
                batch = self._from(lane)
                failed = 0 if batch else failed + 1
            if batch:
                yield batch
                self._cells += self._work(batch) * self.runner.samples
            steps = self._played - self._aside - before
            if lane:
                lane.spent += max(steps, self._batch_steps() / 4, lane.lengths[0] / 8)
            else:
                self._case_steps += steps

    def _work(self, batch: Batch) -> float:
        problem, games = self.runner.problem, batch.games
        weights = problem.learner.work(
            games.columns, problem.setting, problem.parameters(batch.point)
        )
        return games.T * games.size * max(weights, games.columns)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """The steps played meanwhile count against the budget, and not against any kind of game."""
        before = self._played
        yield
        self._aside += self._played - before

    def fits(self, batch: Batch) -> bool:
        return batch.games.steps <= self._steps_left

    def _batch_steps(self) -> float:
        """Batches start small, to stop soon after a fault, and grow, to spread their overhead."""
        played = self._played / self.runner.samples
        if self.ceiling:
            return self.budget / self.runner.samples / _BATCHES_BELOW_A_CEILING
        if not self._batched:
            return min(max(played / 30, 24), 1400)
        least = _DEAR_BATCH if self.proved and self.runner.problem.comparator.dear else _LEAST_BATCH
        return min(max(played / 60, played**2 / 1e7, least), _LARGEST_BATCH)

    def _spec(self, point: Point, steps: float) -> GameSpec | None:
        problem, left = self.runner.problem, self._steps_left
        spec = spec_for(problem, point, self._rng, steps=steps, most_steps=left)
        if spec is None:
            return None
        # A live game is played again once it is fixed. It takes at most a tenth of the budget.
        trials = min(left - spec.steps, self.budget / 10) / steps_a_trial(spec.columns)
        affordable = self.runner.adaptive_steps(spec.T) <= trials
        live = affordable and spec.T <= _LONGEST_ADAPTIVE and not problem.setting.extras
        live &= not problem.tactics.draws
        return replace(
            spec, play_adaptive=partial(self.runner.play_adaptive, point) if live else None
        )

    def _fixed_case(self, case: FixedCase) -> Batch | None:
        """The batch for a fixed case, unless it does not fit, or would repeat an earlier one."""
        too_long = self._longest or self._steps_left
        if case.goal in self._cases_played or case.size["T"] > too_long:
            return None
        space = self.runner.space
        target: dict[str, Any] = {**case.size, **space.fastest, **case.params}
        point = space.draw(self._rng, target)
        if not (point and (spec := self._spec(point, 0))):
            return None
        problem, swept = space.problem, tuple((name, point.get(name)) for name in case.params)
        same = case.propose, spec.n, spec.T, tuple(spec.aims.items())[:1], swept, case.margin
        spec = replace(
            spec,
            size=min(case.games, self._steps_left // spec.steps),
            margin=spec.margin if case.margin is None else case.margin,
            rate=problem.rate_at(point) or SLOW_RATE,
            adaptive=case.margin is None and (not spec.trusted or spec.T <= LONGEST_ANSWERED),
        )
        games = None if same in self._cases_played else case.propose(spec, self._rng)
        if batch := self._accepted(case.name, point, spec, games, in_unit=case.in_unit):
            self._cases_played |= {same, case.goal or same}
        return batch

    def _accepted(
        self,
        name: str,
        point: Point,
        spec: GameSpec,
        games: Sequence | None,
        *,
        in_unit: bool = True,
        parent: Sequence | None = None,
    ) -> Batch | None:
        """An adversary may give another size than was asked, if the claim and budget allow it."""
        if games is None or games.steps > self._steps_left:
            return None
        sized = {**point, "n": games.n, "T": games.T}
        if sized != point and not self.runner.space.admits(sized):
            return None
        return Batch(name, sized, varied(spec, games, self._rng, parent) if in_unit else games)

    def _target(self, lane: _Lane, parent: HardGame | None) -> Target:
        """Where to play next: as the lane says, or near the `parent` of a local search."""
        target = lane.target()
        if parent:
            near = self._sizes.near(parent.point, resized=not self.ceiling)
            stretched = lane.lengths[0] > parent.game.T or self._rng.random() < 0.3
            target = {
                **near,
                **self.corpus.harder(parent),
                "T": (target if stretched else near)["T"],
            }
        too_wide = self._cells > self._played * _USUAL_WIDTH + _SPARE_CELLS
        if too_wide and target["n"] < FEWEST_EXPERTS and not self.ceiling:
            target = {**target, "n": min(target["n"], int(self._rng.integers(2, _USUAL_WIDTH)))}
        return target

    def _point(self, target: Target) -> Point | None:
        """Meeting an assumption may stretch a game far past its target. Then it is redrawn."""
        for _ in range(1 if self._batched else _DRAWS):
            point = self.runner.space.draw(self._rng, target)
            if point is None or point["T"] <= _FURTHEST_STRETCH * target["T"]:
                break
        return point

    def _from(self, lane: _Lane) -> Batch | None:
        """The next batch, or None if this try found no game that the claim and budget allow."""
        if not self.ceiling and (spot := self.runner.weak_spot()):
            return self._follow(spot, lane)
        local = self._rng.random() < _LOCAL_SEARCH_CHANCE
        parent = self.corpus.pick(*lane.lengths) if local else None
        target = self._target(lane, parent)
        point = self._point({**target, "T": min(target["T"], self._steps_left)})
        if point is None:
            return None
        # A point that keeps coming up gets ever larger batches, which cost less for each step.
        self._visits[place := tuple(point.values())] += 1
        growth = 1 if self.ceiling or not self._batched else self._visits[place]
        spec = self._spec(point, min(self._batch_steps() * growth, _LARGEST_BATCH))
        if spec is None:
            return None
        spec = replace(spec, adaptive=self._rng.random() < self.runner.adaptive_chance(spec))
        if parent:
            games = mutants(spec.placement.in_unit(parent.game), spec, self._rng)
            return Batch("local search", point, varied(spec, games, self._rng, parent.game))
        return self._propose(point, spec)

    def _follow(self, spot: WeakSpot, lane: _Lane) -> Batch | None:
        """Repeat the trials on which the learner did badly, for as long as the lane allows."""
        T = min(lane.target()["T"], self._steps_left, _SPARE_CELLS // spot.game.n)
        target = {**self._sizes.near(spot.point, resized=False), "T": T}
        point = self._point(target)
        if not (point and (spec := self._spec(point, 0))):
            return None
        games = repeat_ending(spec.placement.in_unit(spot.game), spot.period, spec, self._rng)
        return self._accepted("reference gaps", point, spec, games, parent=spot.game)

    def _propose(self, point: Point, spec: GameSpec) -> Batch | None:
        """Ask the adversaries in a random order, by their weights, until one accepts."""
        ready = [entry for entry in self.adversaries if entry.wait <= self._played]
        weights = np.array([entry.weight(spec) for entry in ready], dtype=float)
        for index in (self._rng.exponential(size=len(ready)) / (weights + 1e-12)).argsort():
            entry = ready[index]
            games = entry.propose(spec, self._rng) if weights[index] else None
            if batch := self._accepted(entry.name, point, spec, games, in_unit=entry.in_unit):
                return batch
        return None

    def learn(self, point: Point, tested: Tested) -> None:
        """Take note of a batch in which the claim held."""
        self.corpus.consider(point, tested)
        if tested.trace and tested.screening and not self.ceiling:
            self.runner.learn(point, tested.trace)
