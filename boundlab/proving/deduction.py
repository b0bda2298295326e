"""Deducing a claim from a learner's checked theorems.

`goal_of` restates the claim and the theorems in the same symbols. `theorems_needed` then proves the
claim from them, case by case.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import combinations

from boundlab.bounds.catalogue import theorems_of
from boundlab.bounds.theorem import Theorem
from boundlab.core.claim import Claim
from boundlab.core.quantity import Abbreviation
from boundlab.core.setting import Setting
from boundlab.formulas import Formula
from boundlab.formulas.parameters import domain_of, resolved
from boundlab.formulas.sums import RATE
from boundlab.formulas.symbols import SYMBOLS, of_kind, reads_of
from boundlab.formulas.tree import Name
from boundlab.learners import LEARNERS
from boundlab.proving import kernel
from boundlab.proving.bounding import empty, remainder, shows
from boundlab.proving.cases import Case, in_every_case
from boundlab.proving.facts import compared, facts_about, parsed, symbols_in, totals_between
from boundlab.proving.reading import Reader, UndefinedError
from boundlab.proving.smt import Literal, Solver
from boundlab.proving.sums import OpaqueSum, Sums
from boundlab.proving.terms import Term

_BEST = Name("best")
# The least loss of any member of the class, where the claim's own member may lose more.
_LEAST = Name("least(best)")


@dataclass(frozen=True)
class Premise:
    """A theorem in the symbols of the claim.

    `bound` holds wherever the parameters meet the equations in `tuning` and the `hypotheses` hold.
    """

    theorem: Theorem
    bound: Formula
    tuning: tuple[Formula, ...]
    hypotheses: tuple[Formula, ...]


@dataclass(frozen=True)
class Goal:
    """A claim as the solver sees it: `goal` must follow from `given` and the `premises`.

    Each parameter that the claim sets has been replaced by its formula in `settings`. `whole` names
    the symbols that are integers.
    """

    goal: Formula
    given: tuple[Formula, ...]
    ranges: Mapping[str, tuple[Formula, ...]]  # what each set parameter must be shown to meet
    premises: tuple[Premise, ...]
    settings: Mapping[str, Formula]
    whole: frozenset[str]
    unbounded: tuple[str, ...]  # the symbols that a game can make infinite


def checked_theorems(
    learner: str, setting: Setting, among: Sequence[Theorem] = ()
) -> list[Theorem]:
    """The learner's theorems, or those `among` them, that Coq has checked in this setting."""
    fitting = (x for x in among or theorems_of(learner) if x.obstacle(setting) is None)
    return [theorem for theorem in fitting if kernel.checked(theorem, setting)]


def goal_of(
    claim: Claim, learner: str, setting: Setting, among: Sequence[Theorem] = ()
) -> Goal | None:
    """The claim as a `Goal`, or None if no theorem could imply it, as when it mentions t.

    Its premises are the `checked_theorems`.
    """
    settings = resolved({name: to for name, to in claim.params.items() if is_parameter(name)})
    rate = LEARNERS[learner].rate
    replaced = dict(settings)
    if schedule := rate and parsed(rate).substitute(settings):
        replaced["last_rate"] = schedule.substitute({"t": parsed("T")})
    sums = Sums(setting, claim.comparator)
    sizes = (_equal(parsed(name), to) for name, to in claim.params.items() if name not in settings)
    try:
        stated = (claim.formula, *sizes, *claim.assumptions)
        goal, *given = (sums.without_sums(x.substitute(replaced)) for x in stated)
    except OpaqueSum:
        return None
    if "t" in symbols_in([goal, *given]) or goal.relation in ("=", "!="):
        return None
    premises = tuple(
        premise
        for theorem in checked_theorems(learner, setting, among)
        for premise in _premises(theorem, claim, replaced, sums)
    )
    said = [x for each in premises for x in (each.bound, *each.tuning, *each.hypotheses)]
    symbols = symbols_in([goal, *given, *said, *settings.values()]) | claim.counts
    links = [*_links(symbols, claim, schedule or None, sums)]
    facts = facts_about(symbols | symbols_in([*links, *sums.facts]), setting, claim.comparator)
    return Goal(
        goal,
        tuple(dict.fromkeys((*facts.relations, *sums.facts, *links, *given))),
        {name: tuple(x.substitute(settings) for x in _range(name)) for name in settings},
        premises,
        settings,
        facts.whole,
        facts.unbounded,
    )


def _links(
    symbols: frozenset[str], claim: Claim, schedule: Formula | None, sums: Sums
) -> Iterator[Formula]:
    """What ties together the symbols of the claim and of the theorems."""
    varies = bool(schedule and "t" in schedule.symbols)
    for symbol in (SYMBOLS[name] for name in sorted(symbols & SYMBOLS.keys())):
        wanted = varies or symbol.name in claim.symbols if "rate" in symbol.reads else claim.sums
        if isinstance(symbol, Abbreviation) and (wanted or sums.facts):
            summed = parsed(symbol.stands_for).substitute({RATE: schedule} if schedule else {})
            with suppress(OpaqueSum):
                yield _equal(parsed(symbol.name), sums.without_sums(summed))
    falls = schedule and schedule.direction("t") in (0, -1)
    if "rate_rises" in symbols and falls and (varies or "rate" in reads_of(claim.symbols)):
        yield parsed("rate_rises = 0")
    if _LEAST.name in symbols:
        yield compared(Formula(_LEAST), Formula(_BEST))
        low = sums.setting.loss_ends[0]
        yield from totals_between(low, math.inf, parsed("T"), [Formula(_LEAST)])
    if "KL" in symbols and "prior" not in reads_of(claim.symbols):
        yield parsed("KL <= ln(n)")


def is_parameter(name: str) -> bool:
    """Setting any other symbol, such as n or k, selects games, as an assumption does."""
    return name not in SYMBOLS or name in of_kind("parameter")


def _range(name: str) -> tuple[Formula, ...]:
    """A user's own constant only needs to have a value."""
    return domain_of(name) or (_equal(Formula(Name(name)), Formula(Name(name))),)


def _equal(left: Formula, right: Formula) -> Formula:
    return compared(left, right, "=")


def _premises(
    theorem: Theorem, claim: Claim, settings: Mapping[str, Formula], sums: Sums
) -> Iterator[Premise]:
    """The theorem, applied to the claim's comparator, or to one that loses no more.

    A theorem in k or m holds for every path, and so for that one, even if the claim does not
    mention its counts. A single expert is a path with k = 0 and m = 1.
    """
    stated = theorem.claim(sums.setting)
    if (translation := _translation(stated, claim, sums.setting)) is None:
        return
    parameters = LEARNERS[theorem.learner].parameters
    varying = any("t" in settings[name].symbols for name in parameters if name in settings)
    if varying and "rate_rises" not in stated.symbols:
        return
    if "m" in parameters and "m" not in claim.counts:  # the learner's m is not the path's
        return
    hypotheses = stated.assumptions
    if claim.counts and stated.comparator.as_path is not None and not stated.counts:
        hypotheses += (parsed("k = 0"),)
    tuning = [_equal(parsed(name), to) for name, to in stated.params.items()]
    choices: list[dict[str, Formula]] = [{}]
    if "B" in stated.symbols:
        hypotheses += domain_of("B")
        choices = [{"B": bound.substitute(settings)} for bound in bounds_on_best(claim)]
    for choice in choices:
        values = {**settings, **translation, **choice}
        with suppress(OpaqueSum):
            yield Premise(
                theorem,
                sums.without_sums(stated.formula.substitute(values)),
                tuple(x.substitute(values) for x in tuning),
                tuple(x.substitute(values) for x in hypotheses),
            )


def _translation(stated: Claim, claim: Claim, setting: Setting) -> dict[str, Formula] | None:
    """What a theorem's symbols are in the claim's terms, or None if it speaks of other games."""
    ours, theirs = claim.comparator, stated.comparator
    any_prior = "prior" in reads_of(claim.symbols)
    if any_prior and "prior" not in reads_of(stated.symbols):
        return None
    values = {} if any_prior else {"prior": parsed("1/n")}
    if ours == theirs and (stated.is_personal or setting.sleeping or ours.as_path is None):
        return values
    if ours.name in theirs.includes:
        theirs_there = theirs.includes[ours.name].items()
        return values | {name: parsed(text).substitute(values) for name, text in theirs_there}
    counts = ours.as_paths(setting)
    if counts is None or theirs.as_path is None or stated.formula.substitute(values).is_personal:
        return None
    values |= {name: Formula.of(count) for name, count in counts.items()}
    if claim.is_personal or ours.as_path is None:  # the theorem may speak only of the best
        values |= {"best": Formula(_LEAST), "regret": parsed("loss") - Formula(_LEAST)}
    return values


def bounds_on_best(claim: Claim) -> list[Formula]:
    """Values to try for a theorem's B, its bound on `best`. It holds for any, so none is wrong."""
    limits = [x.ordered for x in claim.assumptions if x.relation not in ("=", "!=")]
    found = [parsed("B")] if "B" in claim.symbols else []
    found += [larger for smaller, larger in limits if smaller.tree == _BEST]
    return list(dict.fromkeys([*found, parsed("T")]))


def theorems_needed(problem: Goal, premises: Sequence[Premise], solver: Solver) -> list[str] | None:
    """The names of the theorems from which the claim was deduced, or None if it was not."""
    used: set[str] = set()
    for size in range(len(problem.unbounded) + 1):
        for infinite in combinations(problem.unbounded, size):
            if not in_every_case(solver, partial(_deduce, problem, premises, used, infinite)):
                return None
    return list(dict.fromkeys(x.theorem.name for x in premises if x.theorem.name in used))


def _deduce(
    problem: Goal,
    premises: Sequence[Premise],
    used: set[str],
    infinite: Sequence[str],
    case: Case,
) -> bool:
    """Whether the claim holds in `case`, for the games where just these symbols are infinite."""
    reader = Reader(case, problem.whole, dict.fromkeys(infinite, math.inf))
    reader.assume(problem.given)
    try:
        if not all(_shown(reader, x) for ranges in problem.ranges.values() for x in ranges):
            return False
        goal = reader.literal(problem.goal)
    except UndefinedError:
        return empty(reader)
    if goal.term.number is not None and case.simplified(goal) is True:
        return True

    found = [(premise.theorem.name, _bound(reader, premise)) for premise in premises]
    bounds = [(name, bound) for name, bound in found if bound is not None]
    loss = reader.atoms.term("loss").atom
    for briefly in (True, False) if len(bounds) > 1 else (False,):
        for name, bound in bounds:
            rest = None if loss is None else remainder(case, goal, bound, loss)
            absurd = case.simplified(bound, ask=False) is False
            if absurd or (rest and shows(reader, rest, briefly=briefly)):
                used.add(name)
                return True
    for name, bound in bounds:
        used.add(name)
        case.assume(bound)
    return shows(reader, goal)


def _shown(reader: Reader, relation: Formula) -> bool:
    """Whether a parameter is finite and meets `relation`."""
    finite = all(isinstance(reader.value(side), Term) for side in relation.sides)
    return shows(reader, reader.literal(relation)) if finite else empty(reader)


def _bound(reader: Reader, premise: Premise) -> Literal | None:
    """The theorem's bound in this case, or None if it does not apply, or is not finite."""
    try:
        if (
            all(shows(reader, reader.literal(x), briefly=True) for x in premise.tuning)
            and all(reader.case.holds(reader.literal(x)) for x in premise.hypotheses)
            and isinstance(reader.value(premise.bound.ordered[1]), Term)
        ):
            return reader.literal(premise.bound)
    except UndefinedError:
        pass
    return None
