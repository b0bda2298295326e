"""Reading a bare inequality or a chain, with its domain, and deciding each step."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from boundlab._repr import shown_by
from boundlab.core.claim import Claim
from boundlab.core.setting import Setting
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.bases import in_base_2, require_one_verdict
from boundlab.formulas.consistency import require_one_spelling
from boundlab.formulas.formula import FormulaLike, read, read_assumption
from boundlab.formulas.notation import Notation
from boundlab.formulas.spelling import bare, constant_name
from boundlab.formulas.symbols import played
from boundlab.formulas.tree import NAMED_NUMBERS, call
from boundlab.formulas.vocabulary import is_identifier
from boundlab.proving.facts import facts_about, symbols_in
from boundlab.proving.region import Region, Step, Verdict, conditions_of
from boundlab.proving.series import (
    series_in,
)
from boundlab.proving.sums import OpaqueSum, Sums
from boundlab.proving.variables import own_ends, whole_names


@dataclass(frozen=True)
class Derivation:
    """What `prove` found, for each step of a chain. It is true if every step is proved.

    Attributes:
        steps: One for each relation, in order.
        assumptions: The assumptions that were given, and then `domains`.
        domains: The limits that boundlab supplied, such as eta > 0.
        whole: The names that range over integers.
        real: The names that range over real numbers.

    Example:
        >>> derivation = prove("0 < eta <= 1")
        >>> [step.verdict for step in derivation.steps]
        ['proved', 'refuted']
        >>> derivation.verdict, derivation.domains
        ('refuted', (Formula('eta > 0'),))
    """

    steps: tuple[Step, ...]
    assumptions: tuple[Formula, ...]
    domains: tuple[Formula, ...] = ()
    whole: tuple[str, ...] = ()
    real: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        """Refuted if any step is, proved if every step is, and otherwise inconclusive."""
        found = {step.verdict for step in self.steps}
        return "refuted" if "refuted" in found else min(found)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def to_json(self) -> dict[str, Any]:
        """The verdict, the assumptions and the steps, as `boundlab prove --json` prints them."""
        return {
            "verdict": self.verdict,
            "assumptions": [assumption.text for assumption in self.assumptions],
            "whole": list(self.whole),
            "steps": [step.to_json() for step in self.steps],
        }

    __repr__ = shown_by("reporting.terminal", "describe_derivation")


def prove(
    inequality: FormulaLike,
    *,
    assume: "FormulaLike | Iterable[FormulaLike]" = (),
    params: Mapping[str, FormulaLike] | None = None,
    certificate: str | Path | None = None,
) -> Derivation:
    """Decide a relation, or each step of a chain, at every point that meets the assumptions.

    Only n, T, loss, best, eta and beta have domains, and an end that is assumed replaces theirs.
    Any other name is a real number, or a whole one where it is an argument of binomial,
    factorial or harmonic, or the limit of a sum.

    Args:
        inequality: A relation or a chain, as text, a `Formula` or a SymPy relation.
        assume: One assumption or several, in the same forms.
        params: A value for each of some names. A value that is a bare name renames.
        certificate: A folder in which to write a Coq project, if every step is proved.

    Returns:
        The verdict on each step, with an exact counterexample for each that is refuted.

    Raises:
        BoundlabError: If a text cannot be read or has two readings, or if a step is undefined at
            a point that the assumptions allow. Also if a certificate of a step cannot be written.

    Example:
        >>> prove("ln(x) <= x - 1", assume="x > 0").verdict
        'proved'
        >>> prove("x^2 >= c*x", params={"c": 1}).verdict
        'refuted'
    """
    values = {bare(name): value for name, value in (params or {}).items()}
    notation = _notation(values)
    renamed = dict(notation.renamed)
    goal = read(inequality, notation)
    steps = goal.relations or (goal.one,)
    sources = assume if isinstance(assume, Iterable) and not isinstance(assume, str) else [assume]
    assumed = [read_assumption(source, notation) for source in sources]
    equated = [
        (read(name, notation), read(value, notation))
        for name, value in values.items()
        if name in notation.constants
    ]
    conditions = [*assumed, *(side for pair in equated for side in pair)]
    require_one_spelling(goal.spellings, [x.spellings for x in conditions], renamed, algebra=True)
    given = [Formula(call("=", name.one.tree, value.one.tree)) for name, value in equated]
    given += [relation for reading in assumed for relation in reading.relations]
    if any(series_in(relation) for relation in given):
        raise BoundlabError("A sum is read only in the inequality, and not in an assumption.")
    symbols = symbols_in([*steps, *given]) - {name for step in steps for name in step.sums}
    ends = own_ends(symbols, given, {end for x in assumed for end in x.infinite_ends})
    letters = {name: typed for typed, name in renamed.items()}
    derivation, region = _derived(steps, given, ends, symbols, letters)

    def verdict_in_base_2() -> Verdict:
        stated, so_assumed = ([*map(in_base_2, part)] for part in (steps, given))
        return _derived(stated, so_assumed, ends, symbols, letters)[0].verdict

    require_one_verdict([*steps, *given], derivation.verdict, verdict_in_base_2, letters)
    if certificate is not None and derivation.verdict == "proved":
        from boundlab.proving.coq.certificate import write_inequalities

        write_inequalities(Path(certificate), [region.for_export(step) for step in steps])
    return derivation


def _derived(
    steps: Sequence[Formula],
    given: Sequence[Formula],
    ends: tuple[Formula, ...],
    symbols: frozenset[str],
    letters: Mapping[str, str],
) -> tuple[Derivation, Region]:
    """The decisions and their domain, which has no point where an assumption is infinite."""
    whole = whole_names([*steps, *given]) & symbols
    region = Region((*ends, *given), symbols, whole)
    needed = dict.fromkeys(x for each in given for x in conditions_of(each) if x.symbols)
    finite = tuple(x for x in needed if not region.derives(x))
    region = replace(region, limits=(*region.limits, *finite))
    derivation = Derivation(
        region.decide_all(steps, letters),
        tuple(dict.fromkeys((*given, *ends, *finite))),
        (*ends, *finite),
        tuple(sorted(whole)),
        tuple(sorted(symbols - whole)),
    )
    return derivation, region


def _notation(params: Mapping[str, object]) -> Notation:
    """A name that is set to a bare name is renamed. Any other is a constant, even e or pi."""
    targets = {name: bare(str(value)) for name, value in params.items()}
    renamed = {x: to for x, to in targets.items() if is_identifier(to) and to not in NAMED_NUMBERS}
    constants = frozenset(params.keys() - renamed.keys())
    renamed |= {name: str(constant_name(name)) for name in constants.intersection(NAMED_NUMBERS)}
    return Notation(constants, tuple(renamed.items()), free=True, algebra=True)


def decide_for_games(
    steps: Sequence[Formula], claim: Claim, setting: Setting, letters: Mapping[str, str]
) -> tuple[Step, ...]:
    """Decide relations over the games that `claim` speaks of, whoever plays them."""
    sums, unreached = Sums(setting, claim.comparator), "It could not be shown for every game."
    try:
        goals, given = (
            [sums.without_sums(x.substitute(claim.params)) for x in part]
            for part in (steps, claim.assumptions)
        )
    except OpaqueSum:
        return tuple(Step(step, "inconclusive", unreached) for step in steps)
    symbols = symbols_in([*goals, *given])
    facts = facts_about(symbols | claim.counts, setting, claim.comparator)
    region = Region((*facts.relations, *sums.facts, *given), symbols, facts.whole)
    decided = region.decide_all(goals, letters)
    # A counterexample that gives the learner's loss a value may be one that no game reaches.
    return tuple(
        Step(step, "inconclusive", unreached)
        if found.values and played(symbols_in([found.formula, *given])) - {"best"}
        else replace(found, formula=step)
        for step, found in zip(steps, decided, strict=True)
    )
