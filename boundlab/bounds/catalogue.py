"""Every theorem and erratum, by name."""

from boundlab.bounds import errata
from boundlab.bounds.theorem import Theorem
from boundlab.core.discovery import collect

THEOREMS: dict[str, Theorem] = collect(
    "boundlab.bounds.theorems",
    "THEOREMS",
    first=("voting", "hedge", "fixed_share", "mixing_past", "gradients", "bandits"),
)
ERRATA = {erratum.name: erratum for erratum in errata.ERRATA}
CATALOGUE = THEOREMS | ERRATA


def theorems_of(learner: str) -> list[Theorem]:
    """A built-in learner's own theorems, the main one first."""
    return [theorem for theorem in THEOREMS.values() if theorem.learner == learner]
