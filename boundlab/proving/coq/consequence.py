"""A claim that follows from the catalogue, as a Coq project whose last theorem is that claim."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from boundlab.bounds.theorem import CostTheorem, GradientTheorem, Theorem
from boundlab.core.claim import Claim
from boundlab.core.setting import Setting
from boundlab.proving.coq import experts
from boundlab.proving.coq.algebra import NotExportedError
from boundlab.proving.coq.claims import ClaimScript
from boundlab.proving.coq.domains import NotModelledError
from boundlab.proving.coq.expert_claims import ExpertClaim
from boundlab.proving.coq.gradient_claims import GradientClaim
from boundlab.proving.coq.library import write_with_library
from boundlab.proving.coq.tracking_claims import TrackingClaim
from boundlab.proving.deduction import checked_theorems
from boundlab.proving.implication import Proof


def write_certificate(
    proof: Proof, claim: Claim, learner: str, setting: Setting, folder: Path
) -> None:
    """Write a project that needs only Coq's standard library. Claim.v ends in the theorem `claim`.

    Raises:
        NotExportedError: If a step has no Coq proof. The message names it, and nothing is written.
    """
    reasons = []
    for theorems, indirect in _plans(proof, checked_theorems(learner, setting)):
        try:
            modules = _script(claim, learner, setting, theorems, indirect).conclude()
        except (NotExportedError, NotModelledError) as error:
            reasons.append(error.args[0])
        else:
            return write_with_library(folder, "Claim", modules)
    raise NotExportedError(reasons[0] if reasons else f"No theorem gives a model of {learner}.")


def _plans(proof: Proof, theorems: Sequence[Theorem]) -> Iterator[tuple[list[Theorem], bool]]:
    """The theorems to apply, and whether to argue by contradiction.

    Those that the solver used come first. The scalar prover may do better with another.
    """
    used = [x for x in theorems if x.name in (proof.theorem or "").split(" and ")]
    singly = any(isinstance(x, CostTheorem | GradientTheorem) for x in used or theorems)
    together = [used] if theorems and len(used) != 1 and not singly else []
    for plan in (*together, *([x] for x in sorted(theorems, key=lambda x: x not in used))):
        yield plan, False
        if plan and not isinstance(plan[0], CostTheorem):
            yield plan, True


def _script(
    claim: Claim, learner: str, setting: Setting, theorems: Sequence[Theorem], indirect: bool
) -> ClaimScript:
    """The claim in the model that the theorems speak of, with their bounds in its context."""
    script: ClaimScript
    if theorems and isinstance(theorems[0], CostTheorem):
        script = TrackingClaim(claim, learner, setting)
    elif theorems and isinstance(theorems[0], GradientTheorem):
        script = GradientClaim(claim, learner, setting, theorems[0])
    else:
        for theorem in theorems or checked_theorems(learner, setting):
            experts.statement(theorem)  # refuses a learner that this model lacks
        script = ExpertClaim(claim, learner, setting, theorems)
    if indirect:
        script.contradict()
    for theorem in theorems:
        script.apply(theorem)
    return script
