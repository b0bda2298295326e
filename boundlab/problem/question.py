"""What a user claims of a learner, as it was typed."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from boundlab.advice import option
from boundlab.errors import BoundlabError
from boundlab.formulas.formula import FormulaLike

_LARGEST_END = 1e100


@dataclass(frozen=True, kw_only=True)
class ClaimOptions:
    """What a claim is about. `check`, `sharpen` and `audit` take these."""

    params: Mapping[str, object] = field(default_factory=dict)
    assume: "str | Sequence[FormulaLike]" = ()
    against: str | None = None
    loss: str | None = None
    sleeping: bool = False

    @property
    def assumptions(self) -> Sequence[FormulaLike]:
        """What is assumed, as a list even if one text was given."""
        return [self.assume] if isinstance(self.assume, str) else self.assume


@dataclass(frozen=True, kw_only=True)
class GameOptions(ClaimOptions):
    """Which games are made up, and what the learner is shown of them."""

    binary_outcomes: bool = False
    range: Sequence[float] | None = None
    gains: bool = False
    bandit: bool = False


@dataclass(frozen=True, kw_only=True)
class Question(GameOptions):
    """`claim` is a theorem's name, text or a SymPy relation. None asks for the learner's theorems.

    `params` are the values and renamings that were set. `match` is the learner whose
    predictions the code must make. A file that a value names is looked for in `root`.
    """

    claim: Any = None
    match: Any = None
    root: Path | None = None


def assignments(texts: Iterable[str]) -> dict[str, str]:
    """NAME=VALUE pairs as a table."""
    params: dict[str, str] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value):
            raise BoundlabError(f"{text!r} is not NAME=VALUE, such as eta=0.5.")
        if params.setdefault(name, value) != value:
            raise BoundlabError(f"{name} is set twice, to {params[name]} and to {value}.")
    return params


def range_of(given: Sequence[float] | None) -> tuple[float, float] | None:
    if given is None:
        return None
    try:
        low, high = map(float, given)
    except (TypeError, ValueError):
        low = high = math.nan
    if not (low < high and all(abs(end) <= _LARGEST_END or math.isinf(end) for end in (low, high))):
        raise BoundlabError(
            f"{option('range')} needs two numbers, LO below HI, each at most {_LARGEST_END:g} in "
            f"size or else inf. Got: {given!r}"
        )
    return low + 0.0, high + 0.0
