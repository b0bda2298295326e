"""Which statements Coq's kernel has checked.

checked.json holds a digest of each statement as Coq saw it, and is written only after a build of
proofs/ has passed. A theorem or a lemma that is new, or has been edited, has no digest there.
"""

import json
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from boundlab.core.setting import Setting
from boundlab.proving.lemmas import Lemma

if TYPE_CHECKING:  # to prove a bare inequality, no learner is imported
    from boundlab.bounds.theorem import Theorem

RECORD = Path(__file__).with_name("checked.json")


def digest(statement: str) -> str:
    return sha256(statement.encode()).hexdigest()[:32]


@cache
def _digests() -> frozenset[str]:
    return frozenset(json.loads(RECORD.read_bytes()).values())


@cache
def has_proof(theorem: "Theorem") -> bool:
    """Whether Coq has checked the statement that `theorem` gives as it is now written."""
    from boundlab.proving.coq.statements import whole_statement

    statement = whole_statement(theorem)
    return statement is not None and digest(statement) in _digests()


def checked(theorem: "Theorem", setting: Setting) -> bool:
    """Whether Coq proves `theorem.claim(setting)`."""
    covered = theorem.obstacle(setting) is None and theorem.covering(setting) in theorem.settings
    return covered and has_proof(theorem)


@cache
def lemma_checked(lemma: Lemma) -> bool:
    """Whether Coq has checked this fact about a function, as it is now written."""
    return digest(lemma.statement) in _digests()


@cache
def schema_checked(schema: str) -> bool:
    """Whether Coq has checked the theorems of a schema for rules, as they are now written."""
    from boundlab.proving.coq.library import schema_text

    return digest(schema_text(schema)) in _digests()
