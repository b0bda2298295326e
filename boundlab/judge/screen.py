"""Screening every prefix of every game against every candidate, in floats.

What this suspects counts only once it is certified.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from boundlab.core.comparator import NO_PRICES, Candidates, Prices, Query
from boundlab.core.learner import Point
from boundlab.core.quantity import PlayedGame
from boundlab.core.trace import Trace
from boundlab.judge.evaluate import screened_values
from boundlab.judge.grid import Cell, MarginGrid
from boundlab.numerics.arrays import Array
from boundlab.problem.problem import Problem

_MOST_SUSPECTS = 8
# An open cell is given about this many table entries, and a batch has at most this many solved.
_EFFORT_A_CELL, _MOST_SOLVED = 2e5, 256
# Beyond any table, solving a cell takes about so many passes over the game.
_PASSES = 10
# A cell that could only raise the tightness may take this share of the work that a batch has.
_FOR_TIGHTNESS = 1 / 200


@dataclass
class Screening:
    """`violation` is each game's largest relative violation in its second half.

    A game is `judged` if some prefix met the assumptions. It is `undecided` if the claim holds for
    the best candidate that was found, and might not for a better one.
    """

    violation: Array
    judged: Array
    undecided: Array
    breakable: bool = False  # some loss would have broken the claim
    suspects: list[Cell] = field(default_factory=list)  # where games first fail, in their order
    near: Cell | None = None  # too close for floats to call
    closest: Cell | None = None


def screen(
    problem: Problem,
    point: Point,
    trace: Trace,
    *,
    effort: float = 64,
    most_work: float = np.inf,
    slack: Array | None = None,
    breakable: bool = False,
) -> Screening:
    """Screen a batch. `effort` limits the comparator's work for each step, in table entries.

    Cells stay open once solving them has taken `most_work` entries in all.
    `slack` is a loss that the learner is forgiven on each trial, beyond its tolerance. If the claim
    is already known to be `breakable`, that is not tested again.
    """
    run, T = problem.run(point, trace, slack), trace.game.T
    prefixes = np.arange(T if problem.tuned_to else 1, T + 1)
    fixed = {name: int(point[name]) for name in problem.fixed_counts}

    def margin(candidates: Candidates) -> Array:
        return problem.claim.margin.floats(screened_values(problem, point, run, candidates))

    needs_paths = bool(problem.of_the_path)
    query = Query(
        problem.claim, point, run, prefixes, fixed, needs_paths, problem.every, effort, margin
    )
    screener = _Screener(problem, query)
    screener.screening.breakable = breakable
    with np.errstate(all="ignore"):
        for candidates in problem.comparator.candidates(run.losses, query):
            if candidates is None:
                screener.open_count += 1
            else:
                screener.screen(candidates, run, np.arange(run.sequence.size))
        screener.solve_open_cells(most_work)
    screener.screening.suspects.sort(key=lambda cell: (cell.member, cell.T))
    screener.screening.undecided = screener.open_count > 0
    return screener.screening


def _games(cells: Array) -> Array:
    """The first few games that have any of these cells."""
    return np.flatnonzero(cells.any(axis=(0, 2)))[:_MOST_SUSPECTS]


class _Screener:
    """Gathers what the candidates show. A cell is open if a lower bound does not clear it."""

    def __init__(self, problem: Problem, query: Query) -> None:
        self.problem, self.query, run = problem, query, query.run
        nobody = np.zeros(run.sequence.size, dtype=bool)
        self.screening = Screening(np.full(nobody.shape, -np.inf), nobody, nobody)
        work = query.effort * run.trace.losses.size
        self.most_solved = min(
            1 + problem.comparator.quick_to_solve + int(work / _EFFORT_A_CELL), _MOST_SOLVED
        )
        self.effort_a_cell = max(work / self.most_solved, _EFFORT_A_CELL)
        self.open_count = np.zeros(nobody.shape, dtype=int)
        self.open: list[Cell] = []
        self.promising: list[Cell] = []

    def _grid(self, candidates: Candidates, run: PlayedGame, members: Array) -> MarginGrid:
        """`run` has the games `members` of the batch."""
        for name, count in self.query.fixed.items():
            loss = np.where(candidates.counts[name] == count, candidates.loss, np.inf)
            candidates = replace(candidates, loss=loss)
        values = screened_values(self.problem, self.query.point, run, candidates)
        losses = run.losses.reshape(run.sequence.T, len(members), -1)
        unnamed = self.query.needs_paths and candidates.own_losses(losses) is None
        exact = np.asarray(candidates.exact & (not unnamed))
        return MarginGrid(self.problem, candidates, values, exact, members)

    def _is_breakable(self, grid: MarginGrid, run: PlayedGame) -> bool:
        side = self.problem.claim.lenient_side("loss")
        worst = run.learner.worst_losses(run.setting, run.trace, run.losses, side)
        return grid.breakable(grid.candidates.total(worst.reshape(len(worst), -1, 1)))

    def screen(self, candidates: Candidates, run: PlayedGame, members: Array) -> None:
        grid, screening = self._grid(candidates, run, members), self.screening
        screening.judged[members] |= grid.allowed.any(axis=(0, 2))
        if not grid.exact.all():
            self._set_aside(grid)
        if not screening.breakable:
            screening.breakable = self._is_breakable(grid, run)
        if not grid.exact.any():
            return
        known = grid.known
        late = known & (self.query.run.sequence.T < 2 * candidates.T)
        violation = np.fmax.reduce(np.where(late, grid.violation, -np.inf), axis=(0, 2))
        screening.violation[members] = np.fmax(screening.violation[members], violation)
        if (closest := grid.highest(grid.ratio, known)) and closest.ratio > self._tightness:
            screening.closest = closest
        if (doubtful := known & ~(grid.margin > grid.slack)).any():
            failing = doubtful & grid.failing
            screening.suspects += [grid.earliest(failing, game) for game in _games(failing)]
            screening.near = grid.highest(-grid.margin, doubtful & ~failing) or screening.near

    @property
    def _tightness(self) -> float:
        return self.screening.closest.ratio if self.screening.closest else -np.inf

    def _set_aside(self, grid: MarginGrid) -> None:
        """Note the cells whose best candidate is worth finding."""
        cleared = ~grid.exact
        if (still_open := grid.open).any():
            self.open_count[grid.members] += still_open.sum(axis=(0, 2))
            for game in _games(still_open):
                self.open += grid.worst(still_open, game, self.most_solved)
            cleared = cleared & ~still_open
        if self.problem.comparator.quick_to_solve:
            self.promising += filter(None, [grid.highest(grid.ratio, cleared)])

    def solve_open_cells(self, most_work: float) -> None:
        """Solve the open cells that look worst, then those that may come closest."""
        worst = sorted(self.open, key=lambda cell: cell.margin)[: self.most_solved]
        spent = 0.0
        for solved, cell in enumerate(worst):
            if solved >= _MOST_SUSPECTS and len(self.screening.suspects) >= _MOST_SUSPECTS:
                break
            spent += self._work(cell) + _PASSES * cell.T * self.query.run.sequence.columns
            if spent > most_work:
                break
            self.open_count[cell.member] -= self._solve(cell)
        for cell in sorted(self.promising, key=lambda cell: -cell.ratio)[:2]:
            if cell.ratio > self._tightness and self._work(cell) <= _FOR_TIGHTNESS * most_work:
                self._solve(cell)

    def _work(self, cell: Cell) -> float:
        game = self.query.run.sequence.member(cell.member).trials(slice(cell.T))
        return self.problem.comparator.work(game, cell.counts)

    @cached_property
    def _prices(self) -> Prices | None:
        """What the claim pays for each personal quantity, if it pays the same in every cell."""
        personal = (each for each in self.problem.quantities if each.personal)
        prices = {each: self.query.price(each.name) for each in personal}
        known = {each: price for each, price in prices.items() if price is not None}
        return known if len(known) == len(prices) else None

    def _solve(self, cell: Cell) -> bool:
        """Screen the best candidate that can be found for a cell. True if that decides it."""
        comparator, members = self.problem.comparator, np.array([cell.member])
        run = self.query.run.part(cell.member, cell.T)
        found = comparator.best(run, cell.counts, self.effort_a_cell, self._prices or NO_PRICES)
        best = comparator.follow(run, found, np.array([cell.T]))
        self.screen(best, run, members)
        if self._prices is None or found.optimal or found.lower_bound == -np.inf:
            return self._prices is not None and found.optimal
        floor = replace(best, loss=np.full((1, 1, 1), found.lower_bound), exact=False)
        return not self._grid(floor, run, members).open.any()
