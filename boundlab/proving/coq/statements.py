"""The Coq statement of each theorem, and the files of statements in proofs/Generated."""

from collections.abc import Collection, Iterable, Mapping

from boundlab.bounds.catalogue import THEOREMS
from boundlab.bounds.theorem import CostTheorem, GradientTheorem, Theorem
from boundlab.proving.coq import bandits, experts, gradients, tracking
from boundlab.proving.coq.domains import NotModelledError, Statement
from boundlab.proving.coq.syntax import filled, identifier
from boundlab.proving.lemmas import LEMMAS

# For each family of theorems, its folder in proofs/ and the learners that it is about.
_FAMILIES = {
    "Expert": ("Experts", "the voters and the Hedges"),
    "Tracking": ("Tracking", "the trackers"),
    "Gradient": ("Gradients", "the learners that update on gradients"),
    "Bandit": ("Bandits", "the bandits"),
}
_PROOFS = (*(f"{folder}.Theorems" for folder, _ in _FAMILIES.values()), "SolverLemmas")
# The theorems behind proofs about rules, by their file in proofs/Rules.
SCHEMAS = {
    "Additive": ("additive", "first_step", "step_with_debt"),
    "Multiplicative": (
        *("against_expert", "against_mixture", "against_path", "against_still_path"),
        *("linear_mix", "divergence_nonneg", "uniform_divergence"),
    ),
}


def theorem_statement(theorem: Theorem) -> Statement | None:
    """The theorem in Coq, or None if the models in proofs/ cannot say all that it says."""
    try:
        if theorem.feedback == "bandit":
            return bandits.statement(theorem)
        if isinstance(theorem, CostTheorem):
            return tracking.statement(theorem)
        if isinstance(theorem, GradientTheorem):
            return gradients.statement(theorem)
        return experts.statement(theorem)
    except NotModelledError:
        return None


def whole_statement(theorem: Theorem) -> str | None:
    """The statement, with the generated definitions that it refers to, if it can be written."""
    if (statement := theorem_statement(theorem)) is None:
        return None
    tables = tracking.tables([theorem]) if isinstance(theorem, CostTheorem) else []
    return "\n\n".join([*tables, statement.definition])


def statements(proved: Collection[str]) -> dict[str, str]:
    """The text of each file of statements, by name. `proved` names the theorems with a proof."""
    stated = {x: found for x in THEOREMS.values() if (found := theorem_statement(x))}
    files = {f"{family}Statements.v": _family_file(family, stated) for family in _FAMILIES}
    return files | {
        "Domains.v": coq_file(
            "No statement is true for want of a game that meets its hypotheses",
            ("Witness",),
            [_inhabited(theorem.name, statement) for theorem, statement in stated.items()],
        ),
        "LemmaStatements.v": coq_file(
            "The facts that the solver relies on", ("Functions",), (x.statement for x in LEMMAS)
        ),
        "Check.v": coq_file(
            "Each statement has a proof, and these are the axioms that the proofs use",
            (*_PROOFS, *(f"Rules.{file}" for file in SCHEMAS)),
            _check(proved),
        ),
    }


def _family_file(family: str, stated: Mapping[Theorem, Statement]) -> str:
    folder, learners = _FAMILIES[family]
    theorems = [x for x in stated if _family(x) == family]
    trackers = [x for x in theorems if isinstance(x, CostTheorem)]
    blocks = tracking.tables(trackers) if trackers else []
    blocks += [f"(** {x.title}. *)\n{stated[x].definition}" for x in theorems]
    return coq_file(f"The theorems about {learners}", (f"{folder}.Model", "Functions"), blocks)


def coq_file(title: str, modules: Iterable[str], blocks: Iterable[str]) -> str:
    """A generated file that builds on these modules of proofs/."""
    head = f"(** * {title}\n\n    Written by [python -m boundlab.proving.coq]. Do not edit. *)"
    imports = filled(["From Boundlab Require Export", *modules]).strip()
    preamble = f"Require Import List.\n{imports}.\nImport ListNotations."
    return "\n\n".join((head, preamble, *blocks)) + "\n"


def _family(theorem: Theorem) -> str:
    """The first word in the name of the file that states it."""
    if theorem.feedback == "bandit":
        return "Bandit"
    if isinstance(theorem, GradientTheorem):
        return "Gradient"
    return "Tracking" if isinstance(theorem, CostTheorem) else "Expert"


def _check(proved: Collection[str]) -> list[str]:
    """One term that holds every proof, since listing the axioms of each in turn is slow."""
    families = {name: _family(theorem) for name, theorem in THEOREMS.items() if name in proved}
    named = [*families.items(), *((lemma.name, "Lemma") for lemma in LEMMAS)]
    entries = [
        f"{identifier(name)}_proof : {family}Statements.{identifier(name)}_statement,"
        for name, family in named
    ]
    entries += [f"@{file}.{name}," for file, names in SCHEMAS.items() for name in names]
    return [f"Definition checked := (\n{filled([*entries, 'tt).'])}", "Print Assumptions checked."]


def _inhabited(name: str, statement: Statement) -> str:
    """A Coq lemma that the statement's hypotheses all hold at its witness."""
    stem = identifier(name)
    *values, last = statement.witness
    proof = filled(["Proof. intros H. apply (H", *values, f"{last});", "witness. Qed."]).strip()
    return f"Lemma {stem}_domain : satisfiable {stem}_statement.\n{proof}"
