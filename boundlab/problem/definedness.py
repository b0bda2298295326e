"""A claim or a parameter that is undefined in its own domain is an error, never a verdict.

The error names every assumption that is missing, in the user's own letters.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import groupby

import numpy as np

from boundlab.advice import option
from boundlab.core.learner import Point
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.conditions import conditions as conditions_of
from boundlab.formulas.conditions import is_evident
from boundlab.formulas.parameters import domain_of
from boundlab.formulas.symbols import symbol_named
from boundlab.formulas.tree import Call
from boundlab.numerics.arrays import Array
from boundlab.numerics.balls import Exact, as_float
from boundlab.problem.problem import Problem
from boundlab.problem.space import ParameterSpace
from boundlab.proving.facts import facts_about, totals_between
from boundlab.proving.points import breaches

Values = Mapping[str, Exact]

# Assumptions that people write. One is advised where it says the same as the one that is needed.
_USUAL = (
    *("n >= 2", "T >= 2", "k >= 1", "best > 0", "n >= 3", "T >= 3", "m >= 3"),
    *("alpha > 0", "alpha < 1", "theta > 0", "theta < 1", "gamma > 0", "k <= T - 2"),
)
_FIRST_TRIAL = {"t": Formula.of(1)}
_MOST_HOLES, _POINTS_TRIED = 12, 8


@dataclass(frozen=True)
class _Hole:
    """Something goes wrong at `values`, as `what` says, for want of the relation `needed`."""

    what: str
    values: Values
    needed: Formula

    def where(self, letters: Mapping[str, str]) -> str:
        names = sorted(self.needed.symbols)
        return ", ".join(f"{letters.get(x, x)} = {as_float(self.values[x]):g}" for x in names)


def require_parameters(problem: Problem, point: Point) -> None:
    """Each parameter that is set by a formula must have a value in its domain at `point`."""
    if hole := _hole_in_parameters(problem, point):
        raise _refusal(problem, [hole], [hole.needed])


def require_claim(problem: Problem, values: Values) -> None:
    """A bound may be infinite, and then says nothing. It may not be undefined, or -inf."""
    if hole := _hole_in_claim(problem, values):
        raise _refusal(problem, [hole], [hole.needed])


def require_sums(problem: Problem, values: Values) -> None:
    """Where the totals are finite, the term of each sum must have a value on every trial."""
    if all(abs(as_float(values[name])) < np.inf for name in ("loss", "best")):
        for name, summed in problem.claim.sums.items():
            if np.isnan(as_float(values[name])):
                needs = " and ".join(str(Formula(x)) for x in conditions_of(summed.tree))
                raise BoundlabError(
                    f"The claim is undefined in some games, since {name} needs {needs} on every "
                    f"trial. Change the term, or narrow the games with {option('range')}."
                )


def require_defined_at_edges(space: ParameterSpace) -> None:
    """Look before playing, so that the error does not depend on which games come first."""
    domain, holes = _Domain(space, ()), list[_Hole]()
    while len(holes) < _MOST_HOLES and (hole := domain.hole()):
        holes.append(hole)
        domain = _Domain(space, (*domain.added, domain.plainest(hole.needed)))
        if not hole.needed.symbols:
            break
    if holes:
        raise _refusal(space.problem, holes, domain.added)


def _refusal(problem: Problem, holes: Sequence[_Hole], fixes: Sequence[Formula]) -> BoundlabError:
    sentences = []
    for what, alike in groupby(holes, lambda hole: hole.what):
        places = " and at ".join(filter(None, (hole.where(problem.letters) for hole in alike)))
        sentences.append(f"{what} at {places}." if places else f"{what}.")
    if all(fix.symbols for fix in fixes):
        sentences.append(f"Add {option('assume', [fix.spelt(problem.letters) for fix in fixes])}.")
    return BoundlabError(" ".join(sentences))


def _first_values(problem: Problem) -> dict[str, Formula]:
    """The formulas of the parameters. One that varies with the trial is taken at the first."""
    return {
        name: formula.substitute(_FIRST_TRIAL) if "t" in formula.symbols else formula
        for name, formula in problem.claim.params.items()
        if formula.symbols
    }


def _limits_in_full(problem: Problem) -> list[Formula]:
    """The learner's limits with the parameters' formulas put in, on the first trial."""
    return [problem.claim.expanded(x).substitute(_FIRST_TRIAL) for x in problem.limits]


def _hole_in_parameters(problem: Problem, point: Values) -> _Hole | None:
    for name, formula in _first_values(problem).items():
        value = formula.exact(point)
        undefined = not abs(as_float(value)) < np.inf and formula.needs(point)
        broken = (x for x in domain_of(name) if x.decide({name: value}) is False)
        if condition := undefined or next(broken, None):
            letters = problem.letters
            what = f"{letters.get(name, name)} = {problem.claim.params[name].spelt(letters)}"
            what += " is undefined" if undefined else f" breaks {condition.spelt(letters)}"
            return _Hole(what, point, condition.substitute({name: formula}))
    for limit, condition in zip(problem.limits, _limits_in_full(problem), strict=True):
        if condition.decide(point) is False:
            values = ", ".join(f"{x} = {problem.claim.params[x]}" for x in sorted(limit.symbols))
            return _Hole(
                f"{problem.learner.name} needs {limit}, and has {values}", point, condition
            )
    return None


def _hole_in_claim(problem: Problem, values: Values) -> _Hole | None:
    margin = as_float(problem.claim.margin.exact(values))
    suspect = as_float(values["loss"]) < np.inf and not margin > -np.inf
    if suspect and (needed := problem.claim.margin.needs(values)):
        return _Hole("The claim is undefined", values, needed)
    return None


@dataclass(frozen=True)
class _Domain:
    """The points of a problem that meet some `added` assumptions too.

    Only games in which all the experts agree are considered, so loss is best. Those exist at every
    point, whoever plays. What another game leaves undefined is found when it is played.
    """

    space: ParameterSpace
    added: tuple[Formula, ...]

    @property
    def problem(self) -> Problem:
        return self.space.problem

    def hole(self) -> _Hole | None:
        problem = self.problem
        stand_ins = dict.fromkeys(problem.statistics, 1)
        stand_ins |= {x.name: int(x.edges[0]) for x in problem.comparator.quantities if x.edges}
        for point in self._suspects():
            values = {**point, **stand_ins, "loss": point["best"]}
            hole = _hole_in_parameters(problem, values)
            if not hole and all(x.decide(values) for x in self._about_the_game):
                hole = _hole_in_claim(problem, values)
            if hole and not hole.needed.symbols & problem.statistics:
                return hole
        return None

    def plainest(self, needed: Formula) -> Formula:
        """A usual assumption that keeps the same points of the grid as `needed`, or else that."""
        kept = _all_hold([needed], self._grid)
        usual = (x for x in map(Formula.of, _USUAL) if x.symbols <= needed.symbols)
        same = (x for x in usual if (_all_hold([x], self._grid) == kept).all())
        return needed if kept.all() else next(same, needed)

    @cached_property
    def _about_the_game(self) -> list[Formula]:
        """No value of a statistic is known to occur, so an assumption on one rules out all."""
        every = (*self.problem.claim.conditions, *self.added)
        return [Formula.of("0 = 1") if x.symbols & self.problem.statistics else x for x in every]

    @cached_property
    def _limits(self) -> list[Formula]:
        same = {"loss": Formula.of("best")}
        added = (x.substitute(same) if not x.symbols >= {"loss", "best"} else x for x in self.added)
        low, high = self.problem.setting.loss_ends
        reachable = (
            totals_between(low, high, Formula.of("T"), ["best"]) if low > 0 or high < 1 else ()
        )
        return [*self.space.constraints, *added, *reachable]

    @cached_property
    def _grid(self) -> dict[str, Array]:
        names = (*self.space.names, "best")
        axes = np.meshgrid(
            *(np.array(symbol_named(name).edges, dtype=float) for name in names), indexing="ij"
        )
        grid = {name: axis.ravel() for name, axis in zip(names, axes, strict=True)}
        grid["loss"] = grid["best"]
        inside = _all_hold(self._limits, grid)
        return {name: axis[inside] for name, axis in grid.items()}

    def _suspects(self) -> Iterator[Values]:
        """The smallest suspects come from a grid. A search finds the likes of 1/(n - 777)."""
        problem, grid = self.problem, self._grid
        conditions = _limits_in_full(problem)
        for name, formula in _first_values(problem).items():
            ends = (end.substitute({name: formula}) for end in domain_of(name))
            conditions += [*formula.conditions, *ends]
        conditions += [
            x for x in problem.claim.margin.conditions if not x.symbols & problem.statistics
        ]
        signed = {"loss", "best"} if problem.setting.signed else set()
        conditions = [
            x for x in dict.fromkeys(conditions) if x.symbols & signed or not _is_evident(x)
        ]
        for condition in conditions:
            for index in np.flatnonzero(~_all_hold([condition], grid))[:_POINTS_TRIED]:
                yield {name: Fraction(axis[index]) for name, axis in grid.items()}
        facts = facts_about((), problem.setting)
        played = (x for x in problem.claim.conditions if x.symbols <= grid.keys())
        low, high = problem.setting.loss_ends
        totals = totals_between(
            max(low, min(high, 0) - 1), min(high, max(low, 0) + 1), Formula.of("T"), ["best"]
        )
        limits = (*self._limits, *played, Formula.of("loss = best"), *totals)
        for condition in conditions:
            yield from breaches(condition, limits, facts.whole, grid)


def _is_evident(condition: Formula) -> bool:
    """Whether the domains of the symbols alone show that a condition holds."""
    assert isinstance(condition.tree, Call)
    return condition in domain_of(condition.sides[0].text) or is_evident(condition.tree)


def _all_hold(relations: Sequence[Formula], grid: Mapping[str, Array]) -> Array:
    holds = np.ones(len(grid["n"]), dtype=bool)
    for relation in relations:
        holds &= relation.floats(grid)
    return holds
