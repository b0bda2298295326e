"""Whether a claim about a built-in learner follows from its machine-checked theorems."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from itertools import islice

from flint import ctx

from boundlab.bounds.catalogue import theorems_of
from boundlab.bounds.theorem import Theorem
from boundlab.core.claim import Claim
from boundlab.core.setting import Setting
from boundlab.formulas import Formula
from boundlab.formulas.functions import FUNCTIONS
from boundlab.formulas.symbols import SYMBOLS, played
from boundlab.formulas.tree import Call, Name, Node, call, walk
from boundlab.proving.cases import PRECISION
from boundlab.proving.deduction import Goal, Premise, goal_of, theorems_needed
from boundlab.proving.facts import parsed, without_regret
from boundlab.proving.points import Either, PointSearch, negated, to_float
from boundlab.proving.smt import Solver

Hint = dict[str, float]

_HINT_REGIONS = (("n >= 2", "best = 0"), ("n >= 2", "best >= 1"))
_SHORT = Context(prec=5, rounding=ROUND_CEILING)  # the digits of a least constant
_FINEST, _LARGEST_CONSTANT = Decimal("1e-9"), 10**9


@dataclass(frozen=True)
class Proof:
    """How a claim was proved.

    `theorem` is a name, or several joined by " and ", or None for a claim that is true of any
    learner. If `solver` is False, the claim is the theorem itself, and only Coq is trusted.
    """

    theorem: str | None
    solver: bool


@dataclass(frozen=True)
class Implication:
    """A proof of a claim, or hints for the search, or neither.

    Each hint gives values at which the theorems hold and the claim fails. There may be no game that
    has those values.
    """

    proof: Proof | None = None
    hints: tuple[Hint, ...] = ()


def implied(claim: Claim, learner: str, setting: Setting, *, hints: bool = True) -> Implication:
    """A proof of `claim` over its whole domain, or else `hints` at where a game might refute it."""
    if proof := _as_quoted(claim, learner, setting):
        return Implication(proof)
    problem = goal_of(claim, learner, setting)
    if problem is None:
        return Implication()
    same = next((premise for premise in problem.premises if _is_the_claim(premise, problem)), None)
    if same is not None:
        return Implication(Proof(same.theorem.name, solver=False) if _has_points(problem) else None)
    # Most claims follow from the theorem that they resemble. The others only add symbols and facts.
    nearest = _nearest(problem) if len(problem.premises) > 1 else ()
    if nearest and (proof := _from_only(nearest, claim, learner, setting)):
        return Implication(proof)
    if anywhere := _hint(problem, claim):
        return Implication(hints=_hints(problem, claim, anywhere) if hints else ())
    return Implication(_deduced(problem, tried=nearest))


def _nearest(problem: Goal) -> list[Theorem]:
    return [premise.theorem for premise in _ranked(problem)[:1]]


def _from_only(
    theorems: Sequence[Theorem], claim: Claim, learner: str, setting: Setting
) -> Proof | None:
    problem = goal_of(claim, learner, setting, theorems)
    return None if problem is None or _can_fail(problem, problem.premises) else _deduced(problem)


def _deduced(problem: Goal, tried: Sequence[Theorem] = ()) -> Proof | None:
    """The solver's proof. A claim with no point in its domain gets none."""
    if not _has_points(problem):
        return None
    solver = Solver()
    for premises in _selections(problem, tried):
        if (names := theorems_needed(problem, premises, solver)) is not None:
            return Proof(" and ".join(names) or None, solver=True)
    return None


def least_constant(
    claim: Claim, learner: str, setting: Setting, constant: str, above: float
) -> tuple[Fraction, Proof] | None:
    """The least five-digit value of `constant` from `above` on for which `claim` is implied.

    The value returned always has its proof. It is the least if raising it only weakens the claim.
    """

    def at(value: Decimal) -> Claim:
        return replace(claim, params={**claim.params, constant: Formula.of(Fraction(value))})

    def proof_at(value: Decimal) -> Proof | None:
        return implied(at(value), learner, setting, hints=False).proof

    start = _SHORT.create_decimal(repr(float(above)) if math.isfinite(above) else 0)
    if (problem := goal_of(at(start), learner, setting)) is None:
        return None
    # To fail with all the theorems takes far longer than with the nearest, which most often gives
    # the least value. So the others are first asked only whether they do better.
    least = _least(lambda value: _from_only(_nearest(problem), at(value), learner, setting), start)
    if least is None or (
        least > start and proof_at(min(_SHORT.next_minus(least), least - _FINEST))
    ):
        least = _least(proof_at, start)
    return (Fraction(least), proof) if least is not None and (proof := proof_at(least)) else None


def _least(passes: Callable[[Decimal], object], start: Decimal) -> Decimal | None:
    """The least short value from `start` on that passes, by growing steps and then by halving."""
    low = high = start
    step = max(abs(low) / 64, Decimal("0.125"))
    while not passes(high):
        if high > _LARGEST_CONSTANT:
            return None
        low, high, step = high, _SHORT.add(high, step), step * 8
    while (middle := _between(low, high)) is not None:
        low, high = (low, middle) if passes(middle) else (middle, high)
    return high


def _between(low: Decimal, high: Decimal) -> Decimal | None:
    """A short value about halfway, if any lies strictly between."""
    halfway = min(_SHORT.plus((low + high) / 2), _SHORT.next_minus(high))
    middle = Decimal(0) if low < 0 < high else halfway
    return middle if low < middle < high and high - low > _FINEST else None


def _as_quoted(claim: Claim, learner: str, setting: Setting) -> Proof | None:
    """The proof of a claim that quotes a theorem. This saves digesting the learner's others."""
    for theorem in theorems_of(learner):
        stated = None if theorem.obstacle(setting) else theorem.claim(setting)
        if stated and (stated.formula, stated.assumptions) == (claim.formula, claim.assumptions):
            problem = goal_of(claim, learner, setting, [theorem])
            same = problem and any(_is_the_claim(x, problem) for x in problem.premises)
            if problem and same and _has_points(problem):
                return Proof(theorem.name, solver=False)
    return None


def _is_the_claim(premise: Premise, problem: Goal) -> bool:
    """Whether the theorem is the claim itself, with nothing left for the solver to show."""

    def evident(relation: Formula) -> bool:
        left, right = relation.sides
        if relation in problem.given or (left == right and relation.relation == "="):
            return True
        with ctx.workprec(PRECISION):
            return not relation.symbols and relation.decide({}) is True

    ranges = (
        x for name, r in problem.ranges.items() for x in r if name not in premise.theorem.params
    )
    return premise.bound == problem.goal and all(
        map(evident, (*premise.tuning, *premise.hypotheses, *ranges))
    )


def _search(problem: Goal, premises: Sequence[Premise], *, failing: bool = False) -> PointSearch:
    """The points of the claim's domain that these theorems allow, or those where it fails."""
    wanted: list[Either] = [(x,) for x in problem.given]
    wanted += [(x,) for relations in problem.ranges.values() for x in relations]
    wanted += [(*map(negated, (*x.tuning, *x.hypotheses)), x.bound) for x in premises]
    if not failing:
        return PointSearch(wanted, problem.whole)
    return PointSearch([*wanted, (negated(problem.goal),)], problem.whole, _breaking_loss(problem))


def _has_points(problem: Goal) -> bool:
    return _search(problem, problem.premises).exists()


def _can_fail(problem: Goal, premises: Sequence[Premise], **effort: int) -> bool:
    """Whether a point was found at which these theorems hold and the claim does not."""
    return _search(problem, premises, failing=True).exists(**effort)


def _breaking_loss(problem: Goal) -> dict[str, Formula]:
    """A substitution that raises `loss` to just past the claim's bound, if it is below that."""
    smaller, larger = without_regret(problem.goal).ordered
    slope = smaller.slope("loss")
    if slope is None or "loss" not in smaller.symbols - larger.symbols:
        return {}
    at_no_loss = (larger - smaller).substitute({"loss": parsed("0")})
    if "loss" not in problem.whole:
        nudged = "x + (abs(x) + 1)/10^9"
    else:
        nudged = "ceil(x)" if problem.goal.relation in ("<", ">") else "floor(x) + 1"
    least = parsed(nudged).substitute({"x": at_no_loss / slope})
    return {"loss": Formula(call("max", parsed("loss").tree, least.tree))}


def _hints(problem: Goal, claim: Claim, anywhere: list[Hint]) -> tuple[Hint, ...]:
    """Points with n >= 2 where the claim might fail, and then those found `anywhere`.

    The theorems are loosest for a single expert, but there no game is hard.
    """
    narrowed = (replace(problem, given=(*problem.given, *map(parsed, x))) for x in _HINT_REGIONS)
    found = [*(hint for region in narrowed for hint in _hint(region, claim)), *anywhere]
    return tuple(hint for place, hint in enumerate(found) if hint not in found[:place])


def _hint(problem: Goal, claim: Claim) -> list[Hint]:
    search = _search(problem, problem.premises, failing=True)
    hidden = {"k", "m"} - claim.counts
    formulas = {**{name: Formula(Name(name)) for name in search.formulas}, **problem.settings}
    shown = {name: x for name, x in formulas.items() if name not in hidden and "t" not in x.symbols}
    return [
        {name: to_float(search.value(x, point)) for name, x in shown.items()}
        for point in islice(search.points(), 1)
    ]


def _selections(problem: Goal, tried: Sequence[Theorem]) -> Iterator[Sequence[Premise]]:
    """The sets of theorems to try: none, then each alone, the most similar first, then all.

    Either of the first two kinds is skipped if it was `tried`, or if a quick search finds a point
    where it cannot suffice.
    """
    if problem.premises and not tried and not _can_fail(problem, (), rounds=4):
        yield ()
    ranked = _ranked(problem)
    for premise in ranked if len(ranked) > 1 else ():
        if premise.theorem not in tried and not _can_fail(problem, [premise], rounds=4):
            yield [premise]
    yield ranked


def _ranked(problem: Goal) -> list[Premise]:
    """The theorems, the most like the claim first: by their sums, and then by their functions."""
    sums, calls = _sums(problem.goal), _calls(problem.goal)
    return sorted(
        problem.premises, key=lambda x: (len(_sums(x.bound) ^ sums), len(_calls(x.bound) ^ calls))
    )


def _sums(formula: Formula) -> frozenset[str]:
    return played(formula.symbols) - SYMBOLS.keys()


def _calls(formula: Formula) -> set[Node]:
    return {x for x in walk(formula.tree) if isinstance(x, Call) and x.head in FUNCTIONS}
