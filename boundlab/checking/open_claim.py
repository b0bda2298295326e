"""A claim with one open constant: the problem at each value, and the value that a game refutes."""

import math
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR
from fractions import Fraction
from functools import cached_property

import numpy as np

from boundlab.advice import assign
from boundlab.checking.request import Request
from boundlab.core.claim import Claim
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.bases import equations, require_no_base
from boundlab.formulas.sums import RATE
from boundlab.formulas.symbols import SYMBOLS, of_kind
from boundlab.formulas.tree import call, names_in
from boundlab.judge.evaluate import final_values
from boundlab.judge.finding import Finding
from boundlab.problem.bindings import names_a_theorem, read_bindings, read_claim
from boundlab.problem.build import build_from
from boundlab.problem.problem import Problem
from boundlab.problem.space import plain
from boundlab.proving.facts import parsed

DIGITS, LARGEST = 5, 10**9
# A witness fails by this share of its totals, so that a replay sees it in floats.
_CLEARLY = 1e-9
_SIZES = np.geomspace(1 / LARGEST, LARGEST, 73)


@dataclass(frozen=True)
class OpenClaim:
    """`formula` mentions `constant`. `problem` has everything else that was asked."""

    formula: Formula
    constant: str
    problem: Problem

    @classmethod
    def of(cls, request: Request) -> "OpenClaim":
        example = 'such as "regret <= C*sqrt(T*ln(n))"'
        if names_a_theorem(request.claim):
            raise BoundlabError(f"Write the bound out, with a constant to find, {example}.")
        learner = request.load_learner()
        request = replace(request, against=learner.asked(request.claim, request.against)[1])
        bindings = read_bindings(request, learner)
        formula = (reading := read_claim(request.claim, bindings, free=True)).one
        free = sorted(names_in(formula.tree) - {*SYMBOLS, *bindings.constants, RATE})
        if not free:
            for name in sorted(formula.symbols & of_kind("parameter") - {*bindings.formulas}):
                if not learner.takes(name) and name != "B":
                    example += f". If {name} is that constant, write C in its place"
            raise BoundlabError(f"{formula} is no inequality with a constant to find, {example}.")
        if len(free) > 1:
            raise BoundlabError(
                f"One constant can be found, but the claim has {' and '.join(free)}. "
                f"Fix all but one, as with {assign(free[0], 1)}."
            )
        if any(free[0] in each.symbols for each in formula.sums.values()):
            raise BoundlabError(f"{free[0]} stands inside a sum. Move it in front, {example}.")
        values = equations(bindings.formulas)
        letters = {name: typed for typed, name in bindings.renamed.items()}
        require_no_base([formula, *bindings.assumptions, *values], letters)
        at_one = replace(reading, formulas=(formula.substitute({free[0]: Formula.of(1)}),))
        problem = build_from(request, learner, bindings, at_one)[0]
        if RATE not in problem.claim.params:
            formula = formula.substitute({RATE: parsed(problem.rate or "eta")})
        claim = cls(learner.in_setting(formula, problem.setting), free[0], problem)
        if claim.margin.direction(claim.constant) in (0, -1):
            raise claim._not_monotone()
        return claim

    def _not_monotone(self) -> BoundlabError:
        return BoundlabError(
            f"{self.formula} does not get easier as {self.constant} grows, so there is no least "
            f"value to bracket. Write it so that a larger {self.constant} only loosens the bound."
        )

    @cached_property
    def margin(self) -> Formula:
        smaller, larger = self.formula.ordered
        return self.problem.claim.expanded(larger - smaller)

    @cached_property
    def signed(self) -> bool:
        """Whether the constant may be 0 or less, as it may where the claim is linear in it."""
        return self.margin.slope(self.constant) is not None and (
            self.margin.direction(self.constant, signed=self.problem.setting.signed) == 1
        )

    @property
    def claim(self) -> Claim:
        return replace(self.problem.claim, formula=self.formula)

    def at(self, value: Fraction) -> Problem:
        return self._posed(self.formula, value)

    def isolated(self, value: Fraction) -> Problem:
        """The same problem, with a constant that enters linearly alone on the right.

        The ratio of the sides is then in proportion to the constant that a game needs, so the
        search climbs towards the games that need most.
        """
        smaller, larger = self.formula.ordered
        if (slope := (larger - smaller).slope(self.constant)) is None:
            return self.at(value)
        rest = (smaller - larger).substitute({self.constant: Formula.of(0)})
        relation = "<" if self.formula.relation in ("<", ">") else "<="
        term = Formula.of(value) * slope
        return self._posed(Formula(call(relation, rest.tree, term.tree)), value)

    def _posed(self, formula: Formula, value: Fraction) -> Problem:
        formula = formula.substitute({self.constant: Formula.of(value)})
        return replace(self.problem, claim=replace(self.problem.claim, formula=formula))

    def refuted_by(self, finding: Finding) -> Fraction | None:
        """The largest value of few digits at which a game seems to break the claim."""
        assert finding.trace is not None
        values = final_values(
            self.problem, finding.point, finding.trace, finding.counts, finding.choice
        )
        noise = _CLEARLY * (1 + min(abs(values["loss"]), 1e6) + abs(values["best"]))
        grid, low = np.r_[-_SIZES[::-1], _SIZES] if self.signed else _SIZES, -math.inf
        for _ in range(6):
            margins = self.margin.floats({**values, self.constant: grid})
            if (margins[1:] < margins[:-1] - noise).any():
                raise self._not_monotone()
            if not len(failing := np.flatnonzero(margins < -noise)):
                return None
            low, high = grid[failing[-1]], grid[min(failing[-1] + 1, len(grid) - 1)]
            grid = np.linspace(low, high, 65)
        return plain(low, DIGITS, ROUND_FLOOR)
