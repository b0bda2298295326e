"""A game that seems to break a claim."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from boundlab.core.learner import Fault, Point
from boundlab.core.sequence import Sequence
from boundlab.core.trace import Trace
from boundlab.judge.grid import Cell
from boundlab.numerics.arrays import Array
from boundlab.problem.space import ParameterSpace

# What makes two findings one fault: their kind, and for a crash its error and its line.
Symptom = tuple[str, str]
VIOLATION: Symptom = ("violation", "")

_PLAIN_MARGIN = -1e-6


@dataclass(frozen=True)
class Finding:
    """One fixed game, with either the `cell` at its end and the `trace`, or a `fault`.

    `evidence` is filled in once it is confirmed.
    """

    point: Point
    game: Sequence
    trace: Trace | None = None
    cell: Cell | None = None
    fault: Fault | None = None
    evidence: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def at(cls, point: Point, batch: Trace, cell: Cell) -> "Finding":
        trace = batch.member(cell.member, cell.T)
        return cls({**point, **cell.counts, "T": cell.T}, trace.game, trace, cell)

    @classmethod
    def of_fault(cls, space: ParameterSpace, point: Point, fault: Fault) -> "Finding":
        """The game is cut after the fault, unless the code may have read the rest."""
        fault.__cause__ = fault.__context__ = None  # the user's own error may not be picklable
        T = fault.trial or fault.game.T
        cut = space.fitted({**point, "T": T})
        if space.problem.tuned_to or fault.kind == "look-ahead" or not space.admits(cut):
            return cls({**point, "T": fault.game.T}, fault.game, fault=fault)
        return cls(cut, fault.game.trials(slice(T)), fault=fault)

    @property
    def counts(self) -> Mapping[str, int]:
        """The class of the candidate that breaks the claim."""
        return self.cell.counts if self.cell else {}

    @property
    def choice(self) -> Array | None:
        """Which member of that class it is, unless it is the one with the least loss."""
        return self.cell.choice if self.cell else None

    @property
    def is_plain(self) -> bool:
        """Whether the claim fails by far more than rounding could explain."""
        return self.cell is not None and self.cell.margin < _PLAIN_MARGIN

    @property
    def symptom(self) -> Symptom:
        return (self.fault.kind, self.fault.cause) if self.fault else VIOLATION

    @cached_property
    def size(self) -> tuple[int, ...]:
        """The one meaning of simpler: fewer trials, then fewer experts, then plainer numbers."""
        tables = (self.game.advice, self.game.outcomes, *self.game.extras.values())
        numbers = np.concatenate([table.ravel() for table in tables])
        digits = sum(int((numbers != numbers.round(places)).sum()) for places in range(7))
        denominators = sum(Fraction(value).denominator for value in self.point.values())
        digits += sum(
            len(str(share).strip("0")) + share.bit_length() for share in self.game.shares or ()
        )
        return (
            self.game.T,
            self.game.n,
            self.game.columns,
            digits,
            denominators,
            int(self.game.outcomes.sum()),
        )
