"""The Coq statement of each theorem, and the files of statements in proofs/Generated."""

from collections.abc import Collection, Iterable

from boundlab.bounds.catalogue import THEOREMS
from boundlab.bounds.theorem import CostTheorem, GradientTheorem, Theorem
from boundlab.proving.coq import bandits, experts, gradients, tracking
from boundlab.proving.coq.domains import NotModelledError, Statement
from boundlab.proving.coq.syntax import filled, identifier
from boundlab.proving.lemmas import LEMMAS

_PROOFS = (
    *("Experts.Theorems", "Tracking.Theorems", "Gradients.Theorems", "Bandits.Theorems"),
    "SolverLemmas",
)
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
    stated = {name: found for name, x in THEOREMS.items() if (found := theorem_statement(x))}
    trackers = [x for name in stated if isinstance(x := THEOREMS[name], CostTheorem)]

    def titled(home: str) -> list[str]:
        theorems = (x for name in stated if _home(x := THEOREMS[name]) == home)
        return [f"(** {each.title}. *)\n{stated[each.name].definition}" for each in theorems]

    return {
        "ExpertStatements.v": coq_file(
            "The theorems about the voters and the Hedges",
            ("Experts.Model", "Functions"),
            titled("Expert"),
        ),
        "TrackingStatements.v": coq_file(
            "The theorems about the trackers",
            ("Tracking.Model", "Functions"),
            [*tracking.tables(trackers), *titled("Tracking")],
        ),
        "GradientStatements.v": coq_file(
            "The theorems about the learners that update on gradients",
            ("Gradients.Model", "Functions"),
            titled("Gradient"),
        ),
        "BanditStatements.v": coq_file(
            "The theorems about the bandits", ("Bandits.Model", "Functions"), titled("Bandit")
        ),
        "Domains.v": coq_file(
            "No statement is true for want of a game that meets its hypotheses",
            ("Witness",),
            [_inhabited(name, statement) for name, statement in stated.items()],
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


def coq_file(title: str, modules: Iterable[str], blocks: Iterable[str]) -> str:
    """A generated file that builds on these modules of proofs/."""
    head = f"(** * {title}\n\n    Written by [python -m boundlab.proving.coq]. Do not edit. *)"
    imports = filled(["From Boundlab Require Export", *modules]).strip()
    preamble = f"Require Import List.\n{imports}.\nImport ListNotations."
    return "\n\n".join((head, preamble, *blocks)) + "\n"


def _home(theorem: Theorem) -> str:
    """The first word in the name of the file that states it."""
    if theorem.feedback == "bandit":
        return "Bandit"
    if isinstance(theorem, GradientTheorem):
        return "Gradient"
    return "Tracking" if isinstance(theorem, CostTheorem) else "Expert"


def _check(proved: Collection[str]) -> list[str]:
    """One term that holds every proof, since listing the axioms of each in turn is slow."""
    homes = [(name, _home(theorem)) for name, theorem in THEOREMS.items() if name in proved] + [
        (lemma.name, "Lemma") for lemma in LEMMAS
    ]
    entries = [
        f"{identifier(name)}_proof : {home}Statements.{identifier(name)}_statement,"
        for name, home in homes
    ]
    entries += [f"@{file}.{name}," for file, names in SCHEMAS.items() for name in names]
    return [f"Definition checked := (\n{filled([*entries, 'tt).'])}", "Print Assumptions checked."]


def _inhabited(name: str, statement: Statement) -> str:
    """A Coq lemma that the statement's hypotheses all hold at its witness."""
    stem = identifier(name)
    *values, last = statement.witness
    proof = filled(["Proof. intros H. apply (H", *values, f"{last});", "witness. Qed."]).strip()
    return f"Lemma {stem}_domain : satisfiable {stem}_statement.\n{proof}"
