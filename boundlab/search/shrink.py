"""Making a witness small: few trials, few experts, plain numbers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from boundlab.adversaries.exact.constructions import FEWEST_EXPERTS
from boundlab.core.comparator import PathComparator
from boundlab.core.learner import Point
from boundlab.core.sequence import Sequence
from boundlab.formulas.symbols import of_kind
from boundlab.judge.certify import certify
from boundlab.judge.finding import Finding
from boundlab.numerics.arrays import Array
from boundlab.problem.space import plain
from boundlab.search.runner import Runner
from boundlab.search.schedule import Schedule

_MOST_TRIES, MOST_STEPS = 300, 150_000
# In a game with more trials, cuts are tried at a few places only.
_LONG = 200
_FEW_COLUMNS = 8
# The fresh search below a witness has this many steps for each piece of its advice, up to a limit.
_STEPS_A_CELL, _MOST_CELLS = 400, 32
# A bet needs a clear excess. So a randomised learner's witness keeps this ratio to its bound, or
# half of the excess that it began with, if that is less.
_ROOM_TO_BET = 1.3


class _Spent(Exception):
    """Shrinking has had its share of the time."""


@dataclass
class _Shrinker:
    """Each method tries one kind of cut on the `best` finding so far."""

    runner: Runner
    best: Finding
    last_step: int
    least_ratio: float
    tries: int = 0

    def attempt(
        self, game: Sequence, kept: Array | None = None, point: Point | None = None
    ) -> bool:
        """Keep `game` if it fails in the same way and is simpler. `kept` are its old trials."""
        if (awake := game.awake) is not None and not awake.any(axis=1).all():
            return False
        point = {**(point or self.best.point), "n": game.n, "T": game.T}
        for candidate in self._points(point, kept):
            self.tries += 1
            if self.tries > _MOST_TRIES or self.runner.steps > self.last_step:
                raise _Spent
            for finding in self._findings(candidate, game):
                alike = finding.symptom == self.best.symptom and _exceeds(finding, self.least_ratio)
                if alike and finding.size < self.best.size:
                    self.best = finding
                    return True
        return False

    def _findings(self, point: Point, game: Sequence) -> list[Finding]:
        tested = self.runner.test(point, game.as_batch())
        near = tested.screening and tested.screening.near
        if tested.findings or not (near and tested.trace and self.best.evidence):
            return tested.findings
        # This witness is too fine for floats, so a smaller one may be too.
        certified = certify(self.runner.problem, Finding.at(point, tested.trace, near))
        return [certified] if certified else []

    def _points(self, point: Point, kept: Array | None) -> Iterator[Point]:
        """A learner tuned to the counts is rebuilt for what is left of the comparator's path."""
        problem, options = self.runner.problem, [self.runner.space.fitted(point)]
        comparator = problem.comparator
        tuned = problem.fixed_counts and kept is not None and self.best.cell
        if tuned and isinstance(comparator, PathComparator):
            path = comparator.solve(self.best.game.losses, self.best.counts, 1e5).path[kept]
            counts = {x.name: int(x.along(path)[-1]) for x in comparator.counts if x.along}
            options.append({**point, **counts})
        unique = {tuple((name, option[name]) for name in point) for option in options}
        return filter(self.runner.space.admits, map(dict, sorted(unique)))

    def shorter_prefix(self) -> None:
        """Shortest first, since each try of a long game is dear where it must be sampled."""
        T = 1
        while T < self.best.game.T and not self.attempt(self.best.game.trials(slice(T))):
            T += 1 + T // 2

    def fewer_trials(self) -> None:
        length = 1 << self.best.game.T.bit_length() - 1
        while length:
            start = 0
            while start < self.best.game.T > length:
                kept = np.delete(np.arange(self.best.game.T), slice(start, start + length))
                if not self.attempt(self.best.game.trials(kept), kept):
                    start += max(
                        length, self.best.game.T // (2 if self.best.game.T > _LONG else 12)
                    )
            length //= 2

    def fewer_experts(self) -> None:
        length = self.best.game.columns // 2
        while length:
            start = 0
            while start < (game := self.best.game).columns > length:
                kept = np.delete(np.arange(game.columns), slice(start, start + length))
                if not self.attempt(game.experts(kept)):
                    start += max(length, game.columns // (3 if game.T > _LONG else 16))
            length //= 2

    def smaller_crowd(self) -> None:
        """Divide the multiplicities by ever smaller factors."""
        bits = self.best.game.n.bit_length() / 2
        while (counts := self.best.game.multiplicities) and bits > 0.01:
            divided = tuple(max(1, count * 1024 // round(1024 * 2**bits)) for count in counts)
            if not self.attempt(replace(self.best.game, multiplicities=divided)):
                bits /= 2

    def plainer_numbers(self) -> None:
        game, placement = self.best.game, self.runner.problem.placement
        flipped = game.outcomes == 1
        if flipped.any() and placement.is_identity:
            advice = np.where(flipped[:, None], 1 - game.advice, game.advice).round(12)
            self.attempt(
                replace(game, advice=advice, outcomes=np.where(flipped, 0.0, game.outcomes))
            )
        for places in (0, 1, 2):
            values, _ = np.unique_counts(np.append(self.best.game.advice, self.best.game.outcomes))
            for chosen in (values, *(values if len(values) <= 12 else ())):
                game = self.best.game
                advice, outcomes = (
                    np.where(np.isin(part, chosen), part.round(places) + 0.0, part)
                    for part in (game.advice, game.outcomes)
                )
                advice = placement.legal(advice)
                if game.loss.has_outcomes and not placement.setting.binary_outcomes:
                    outcomes = outcomes.clip(*placement.ends)
                same = np.array_equal(advice, game.advice, equal_nan=True)
                if not same or (outcomes != game.outcomes).any():
                    self.attempt(replace(game, advice=advice, outcomes=outcomes))

    def fewer_absences(self) -> None:
        """An absent expert wakes, and says what the first one who is present does."""
        for column in (slice(None), *range(min(self.best.game.columns, _FEW_COLUMNS))):
            game = self.best.game
            if (awake := game.awake) is not None and not awake[:, column].all():
                said = np.take_along_axis(game.advice, awake.argmax(axis=1)[:, None], axis=1)
                advice = game.advice.copy()
                advice[:, column] = np.where(awake, game.advice, said)[:, column]
                self.attempt(replace(game, advice=advice))

    def plainer_prior(self) -> None:
        """An even prior, or one with fewer digits, or one that is nearer to even."""
        while shares := self.best.game.shares:
            ratios = np.array(shares, dtype=float) / min(shares)
            plainer = (ratios**0, ratios**0.5, ratios**0.8, ratios)
            options = (tuple(int(plain(x, 1)) for x in each) for each in plainer)
            games = (
                replace(self.best.game, shares=x) for x in dict.fromkeys(options) if x != shares
            )
            if not any(map(self.attempt, games)):
                return

    def plainer_extras(self) -> None:
        """A rule's other variables take an end of their range, or fewer digits."""
        for variable in self.runner.problem.setting.extras:
            old = self.best.game.extras[variable.name]
            ends = (np.full(old.shape, end) for end in variable.inner)
            for values in (*ends, *(old.round(places) + 0.0 for places in range(4))):
                game = self.best.game
                plainer = replace(game, extras={**game.extras, variable.name: values})
                if variable.holds(values).all() and (values != old).any() and self.attempt(plainer):
                    break

    def plainer_parameters(self) -> None:
        for name in sorted({*self.runner.problem.searched} - of_kind("count")):
            value = self.best.point[name]
            for simpler in dict.fromkeys(plain(x, 1) for x in (1, 0.5, 0.1, float(value))):
                point = {**self.best.point, name: simpler}
                if simpler.denominator < value.denominator and self.attempt(
                    self.best.game, point=point
                ):
                    break


def _least_ratio(runner: Runner, finding: Finding) -> float:
    if not (runner.randomised and finding.cell):
        return -np.inf
    return min(_ROOM_TO_BET, (1 + finding.cell.ratio) / 2)


def _exceeds(finding: Finding, ratio: float) -> bool:
    return finding.cell is None or not finding.cell.ratio < ratio


def shrink(runner: Runner, finding: Finding, least_ratio: float = -np.inf) -> Finding:
    """A simpler finding of the same kind. It has yet to be confirmed."""
    shrinker, before = _Shrinker(runner, finding, runner.steps + MOST_STEPS, least_ratio), None
    try:
        if runner.randomised and not finding.fault:  # a fault's game already ends with it
            shrinker.shorter_prefix()
        while before is not shrinker.best:
            before = shrinker.best
            shrinker.fewer_experts()
            shrinker.smaller_crowd()
            shrinker.plainer_numbers()
            shrinker.fewer_trials()
            shrinker.fewer_absences()
            shrinker.plainer_prior()
            shrinker.plainer_extras()
            shrinker.plainer_parameters()
    except _Spent:
        pass
    return shrinker.best


def smallest(runner: Runner, finding: Finding) -> Finding:
    """Shrink, and then search afresh among smaller games, where cutting alone cannot lead."""
    # A game with multiplicities is too finely balanced to cut, but a search may find a smaller one.
    while finding.game.multiplicities and (smaller := _search_below(runner, finding)):
        finding = smaller
    if finding.game.n >= FEWEST_EXPERTS and finding.game.columns > _FEW_COLUMNS:
        return finding
    least_ratio = _least_ratio(runner, finding)
    finding = shrink(runner, finding, least_ratio)
    while finding.cell and min(finding.size[:2]) > 1:
        smaller = _search_below(runner, finding)
        if smaller is None or not _exceeds(smaller, least_ratio):
            break
        finding = shrink(runner, smaller, least_ratio)
    return finding


def _search_below(runner: Runner, finding: Finding) -> Finding | None:
    steps = _STEPS_A_CELL * min(finding.game.n * finding.game.T, _MOST_CELLS)
    budget = steps if runner.problem.learner.batched else steps // 4
    schedule = Schedule(runner, budget, ceiling=finding.point)
    for batch in schedule.batches():
        tested = runner.test(batch.point, batch.games)
        if smaller := [f for f in tested.findings if f.cell and f.size[:2] < finding.size[:2]]:
            return min(smaller, key=lambda f: f.size)
        schedule.learn(batch.point, tested)
    return None
