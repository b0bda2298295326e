"""Looking for a proof of a problem: from the catalogue's theorems, or from a rule's formulas."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from boundlab.advice import option
from boundlab.core.claim import Claim
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.symbols import SYMBOLS
from boundlab.learners.rules.definition import Range
from boundlab.learners.rules.rule import Rule
from boundlab.problem.problem import Problem
from boundlab.problem.space import Target
from boundlab.results.result import ProofRecord
from boundlab.search.shortfall import shortfall

if TYPE_CHECKING:
    from boundlab.proving.rules.proof import RuleProof, Step, Unproved

# A constant in a rule's claim is tried at the next fraction with each of these denominators.
_DENOMINATORS = (1, 2, 3, 4, 8, 10, 100)
# A user's scheme is tested whole for games of up to this many trials, at T^2/2 calls.
_SCHEME_TRIALS = 1000


class Attempt(NamedTuple):
    """A proof; or else where to look for a counterexample, and a note on what stood in the way.

    `export` writes the proof as a Coq project. It stays in the process that found the proof.
    """

    proof: ProofRecord | None = None
    hints: Sequence[Target] = ()
    note: str | None = None
    export: Callable[[Path], None] | None = None


def attempt(problem: Problem) -> Attempt:
    """Nothing is proved of a user's code."""
    if isinstance(problem.learner, Rule):
        # The prover can take a minute to give up on a claim that fails only in very large games.
        return Attempt() if shortfall(problem) else _for_a_rule(problem, problem.learner)
    if not problem.learner.trusted:
        return Attempt()
    from boundlab.proving.implication import implied

    stated = problem.claim, problem.learner.name, problem.setting
    if (proof := (found := implied(*stated)).proof) is None:
        return Attempt(hints=found.hints)
    if _trials_to_test(problem) is None:
        limit = option("assume", [f"T <= {_SCHEME_TRIALS}"])
        note = "The claim follows if scheme(t, q) is non-negative and sums to 1 on every trial. "
        return Attempt(note=note + f"For a proof on trials that can all be tested, add {limit}.")

    def export(folder: Path) -> None:
        from boundlab.proving.coq import consequence

        consequence.write_certificate(proof, *stated, folder)

    record = ProofRecord(theorem=proof.theorem, solver=proof.solver)
    return Attempt(record, found.hints, export=export)


def _trials_to_test(problem: Problem) -> int | None:
    """On how many trials a proof needs a user's scheme to be one, or None if on too many."""
    if problem.scheme is None or problem.scheme.known:
        return 0
    from boundlab.proving.region import Region

    limits = tuple(x for x in problem.claim.conditions if x.symbols == {"T"})
    region = Region((Formula.of("T >= 1"), *limits), frozenset("T"))

    def is_limit(trials: int) -> bool:
        return region.derives(Formula.of(f"T <= {trials}"))

    if not is_limit(_SCHEME_TRIALS):
        return None
    return bisect_left(range(_SCHEME_TRIALS), True, key=is_limit)


def require_scheme(problem: Problem) -> None:
    """Test a user's scheme on every trial that a proof would cover. This runs their code."""
    if problem.scheme:
        for t in range(1, (_trials_to_test(problem) or 0) + 1):
            problem.scheme.row(t)


def least_proved(
    problem: Problem, claim: Claim, constant: str, above: float
) -> tuple[Fraction, ProofRecord] | None:
    """The least value of a constant in `claim` that is proved. A rule's is a plain fraction."""
    if isinstance(problem.learner, Rule):
        for value in sorted({Fraction(math.floor(above * d) + 1, d) for d in _DENOMINATORS}):
            formula = claim.formula.substitute({constant: Formula.of(value)})
            if proof := attempt(replace(problem, claim=replace(claim, formula=formula))).proof:
                return value, proof
        return None
    if not problem.learner.trusted or _trials_to_test(problem) is None:
        return None
    require_scheme(problem)
    from boundlab.proving.implication import least_constant

    found = least_constant(claim, problem.learner.name, problem.setting, constant, above)
    return found and (found[0], ProofRecord(theorem=found[1].theorem, solver=found[1].solver))


def write_certificate(proved: Attempt, folder: Path) -> None:
    """Write a proof that was found in this process as a Coq project."""
    assert proved.export is not None
    try:
        proved.export(folder)
    except BoundlabError as error:
        raise type(error)(f"The claim is proved, but has no certificate. {error}") from None


def _for_a_rule(problem: Problem, rule: Rule) -> Attempt:
    from boundlab.proving.rules.proof import RuleProof

    if isinstance(found := _by_a_schema(problem, rule), RuleProof):
        steps = [*map(_in_turn, found.steps)]
        record = ProofRecord(theorem=None, solver=True, schema=found.schema, steps=steps)
        return Attempt(record, export=partial(_export_rule_proof, found))
    note = f"No proof was found. {found.reason}"
    note += f" The step is {found.obligation}." if found.obligation else ""
    if not found.point:
        return Attempt(note=note)
    point: dict[str, float] = {name: float(value) for name, value in found.point.items()}
    values = ", ".join(f"{name} = {value:.6g}" for name, value in point.items())
    note += f" It fails at {values}, which does not by itself make the claim false."
    return Attempt(hints=[{**point, "n": 2, "T": T} for T in (4, 100)], note=note)


def _export_rule_proof(proof: "RuleProof", folder: Path) -> None:
    from boundlab.proving.rules import certificate

    certificate.write_certificate(proof, folder)


def _in_turn(step: "Step") -> list[str]:
    """A sentence as words and formulas in turn, starting with words."""
    parts = [""]
    for part in step.parts:
        if isinstance(part, str):
            parts[-1] += part
        else:
            parts += [part.text, ""]
    parts[-1] += f" (By {', '.join(step.by)}.)" if step.by else ""
    return parts


def _by_a_schema(problem: Problem, rule: Rule) -> "RuleProof | Unproved":
    """The proof must cover every comparator, prior and size that the search could try."""
    from boundlab.proving.kernel import schema_checked
    from boundlab.proving.rules.proof import RuleProof, Unproved
    from boundlab.proving.rules.prover import prove_rule

    claim, definition, against = problem.claim, rule.definition, problem.comparator.name
    if problem.setting.prediction != "draw":
        return Unproved("A rule is proved only where it draws an expert.")
    constants = {name: Range(name, ()) for name in problem.searched if name not in SYMBOLS}
    definition = replace(definition, against=against, params=constants | {**definition.params})
    stated = (definition.written_out(x) for x in (claim.formula, *claim.assumptions))
    found = prove_rule(definition, next(stated), stated, claim.params)
    if not isinstance(found, RuleProof):
        return found
    if not schema_checked(found.schema):
        return Unproved(f"Coq has not checked the {found.schema} schema as it is now written.")
    if found.against != against:
        return Unproved(f"No schema covers the comparator {against}.")
    if found.uniform and problem.varies_prior:
        return Unproved("A proof for every prior needs a claim that mentions it.")
    for limit in map(claim.expanded, problem.limits):
        if not _always_holds(limit, claim):
            return Unproved("A parameter was not shown to stay in its range.", limit)
    return found


def _always_holds(limit: Formula, claim: Claim) -> bool:
    from boundlab.proving.scalar.prover import Proved, prove_scalar

    if not limit.symbols:
        return bool(limit.decide({}))
    given = [x for x in claim.conditions if x.symbols <= {"n", "T"} | limit.symbols]
    given += map(Formula.of, ("n >= 1", "T >= 1"))
    return isinstance(prove_scalar(limit, given, whole=("n", "T")), Proved)
