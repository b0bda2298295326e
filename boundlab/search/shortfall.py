"""A size of game at which a claim is below a lower bound on the regret.

Nothing is played, so the game may be far larger than any that a trend reaches.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx

from boundlab.core.losses import Ends
from boundlab.formulas import Formula
from boundlab.numerics.balls import Exact, ball
from boundlab.problem.problem import Problem
from boundlab.problem.space import ParameterSpace
from boundlab.search.directions import Move
from boundlab.search.lower_bounds import LowerBound, lower_bounds, own_lower_bounds

Values = Mapping[str, Exact]

# A claim is tried at the last scale. If it fails there, the first at which it does is reported.
_SCALES = [10**2**power for power in range(7)]
# In bits. It tells a regret from the totals, which may be as large as its square.
_PRECISION = 400
# A parameter is moved by a factor of about T*ln(n), then by the square root of that, and so on.
_MOVES = 10
# Where only the most that the best expert loses is known, these shares of that are tried.
_SHARES_OF_BEST = [*map(Fraction, ["1", "3/4", "1/2", "1/4", "1/100", "1e-6", "0"])]


class Shortfall(NamedTuple):
    """At this `point`, a claim allows less than the `regret` that the learner cannot avoid.

    If that is `universal`, no other can either. The sizes that `grow` are larger there than the
    least that the claim allows.
    """

    regret: str
    point: Values
    grow: tuple[str, ...]
    universal: bool


def shortfall(problem: Problem) -> Shortfall | None:
    """None if no lower bound was seen to break the claim, which says nothing in its favour."""
    claim, space = problem.claim, ParameterSpace(problem)
    is_upper_bound = claim.direction("loss") == -1 and not claim.assumes("loss")
    if problem.comparator.on_a_path is None or not is_upper_bound:
        return None
    start = space.draw(np.random.default_rng(0), {**space.plainest, "n": 2, "T": 1})
    if start is None:
        return None
    # A user's code may make predictions of its own, whatever the setting says.
    draws = problem.learner.trusted and problem.setting.prediction == "draw"
    shifts = problem.comparator.may_shift and start["n"] > 1  # a lone expert has nowhere to shift
    limits = map(claim.expanded, problem.limits)
    conditions = (*dict.fromkeys((*claim.conditions, *space.constraints, *limits)),)
    with ctx.workprec(_PRECISION):
        for bound in (
            *lower_bounds(problem.setting, draws=draws, shifts=shifts),
            *own_lower_bounds(problem.learner, problem.setting, shifts=shifts),
        ):
            for sizes in bound.sizes:
                *smaller, largest = (
                    _Comparison(space, conditions, bound, sizes.at(s, start), start)
                    for s in _SCALES
                )
                if point := largest.failure():
                    point = next(filter(None, map(_Comparison.failure, smaller)), point)
                    return Shortfall(bound.regret, point, sizes.growing, bound.universal)
    return None


@dataclass(frozen=True)
class _Comparison:
    """A claim beside one lower bound, at the `sizes` of one game. Parameters begin at `start`."""

    space: ParameterSpace
    conditions: tuple[Formula, ...]
    bound: LowerBound
    sizes: Values
    start: Values

    @property
    def problem(self) -> Problem:
        return self.space.problem

    def failure(self) -> Values | None:
        """The sizes, with parameters at which the claim fails, if any are found."""
        point = {name: x for name, x in self.start.items() if name not in self._member}
        point |= {name: self.sizes[name] for name in ("n", "T")}
        point |= self._member if self.problem.comparator.may_shift else {}
        point |= {name: _inside(*ends) for name, ends in self._own.items()}
        if not all(x.decide(point) for x in self.conditions if x.used <= {"n", "T"}):
            return None
        least = self._margin(point)
        strides = ball(point["T"]).log() + ball(point["n"]).log().log1p()
        for halvings, name in product(range(_MOVES), [*self.space.ladders, *self._own]):
            for move in (Move(-1), Move(1)) if least >= 0 else ():
                there = {
                    **point,
                    name: move.of(name, ball(point[name]), strides / 2**halvings).mid(),
                }
                if (margin := self._margin(there)) < least:
                    point, least = there, margin
                    break
        return point if all(self._margin(point, x) < 0 for x in _SHARES_OF_BEST) else None

    def _margin(self, point: Values, share_of_best: Fraction = _SHARES_OF_BEST[0]) -> arb:
        """The most that the claim's margin may be. It is infinite outside the assumptions."""
        claim = self.problem.claim
        values: dict[str, Any] = {**point, **self._member}
        each_trial = self.bound.right + self.bound.more * ball(share_of_best)
        best = ball(point["T"]) * each_trial if self._reads_best else arb(0)
        if not self._regret.used <= (sized := {**self.sizes, **point}).keys():
            return arb.pos_inf()  # the rate varies with the trial
        values |= {"loss": best + ball(self._regret.exact(sized)), "best": best}
        for quantity in (x for x in self.problem.quantities if x.name not in values):
            low, high = quantity.extent(self.problem.setting.loss_ends, point["T"])
            side = None if claim.assumes(quantity.name) else claim.direction(quantity.name)
            values[quantity.name] = (low, high)[side > 0] if side else ball(low).union(ball(high))
        known = claim.margin.used <= values.keys() and self._is_allowed(values)
        margin = ball(claim.margin.exact(values)) if known else arb.nan()
        return margin.upper() if margin.is_finite() else arb.pos_inf()

    def _is_allowed(self, values: Values) -> bool:
        own = all(ball(low) < ball(values[x]) < ball(high) for x, (low, high) in self._own.items())
        return own and all(x.used <= values.keys() and x.decide(values) for x in self.conditions)

    @cached_property
    def _regret(self) -> Formula:
        regret = Formula.of(self.bound.regret)
        return regret if self.bound.universal else self.problem.claim.expanded(regret)

    @cached_property
    def _member(self) -> Values:
        """The comparator follows the best expert of each section."""
        values = self.problem.comparator.on_a_path or {}
        return {name: Formula.of(text).exact(self.sizes) for name, text in values.items()}

    @cached_property
    def _own(self) -> dict[str, Ends]:
        """The range of each constant that a rule's experts have. All may have the same value."""
        own = {f"{x.name}(i)": x.ends for x in self.problem.setting.extras if x.role == "own"}
        return {name: ends for name, ends in own.items() if name in self.problem.statistics}

    @cached_property
    def _reads_best(self) -> bool:
        """A claim about the regret alone is judged at a best of 0, which loses no digits."""
        parts = (self.problem.claim.formula, *self.problem.claim.assumptions)
        return any({"loss", "best"} & part.in_totals.symbols for part in parts)


def _inside(low: Fraction | float, high: Fraction | float) -> Fraction:
    """A number strictly between two ends, either of which may be infinite."""
    inner = min(max(Fraction(1), low), high)
    return (Fraction(max(low, inner - 1)) + Fraction(min(high, inner + 1))) / 2
