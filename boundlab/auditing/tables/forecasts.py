"""A table of forecasts as a sequence of rounds, in the data's own units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from boundlab.auditing.tables.raw_table import RawTable, cell_at
from boundlab.numerics.arrays import Array


@dataclass(frozen=True, eq=False)
class Origin:
    """Where values came from, for messages. `places` holds their line or row numbers.

    It has the shape of the values, or one that broadcasts to it.
    """

    source: str
    unit: str
    places: Array
    columns: list[str]

    def of(self, t: int, column: int = 0) -> str:
        place = self.places[t, min(column, self.places.shape[1] - 1)]
        name = self.columns[min(column, len(self.columns) - 1)]
        return cell_at(self.source, self.unit, place, name)


@dataclass(frozen=True, eq=False)
class Values:
    """Numbers with a row for each round, and NaN for a missing cell."""

    numbers: Array
    origin: Origin

    @classmethod
    def of(cls, raw: RawTable, numbers: Array, columns: Sequence[int]) -> "Values":
        names = [raw.names[i] for i in columns]
        return cls(numbers, Origin(raw.source, raw.unit, raw.places[:, None], names))

    def rounds(self, which: Array) -> "Values":
        return Values(self.numbers[which], replace(self.origin, places=self.origin.places[which]))


@dataclass(frozen=True, eq=False)
class Forecasts:
    """The rounds of a table. If there are no `outcomes`, `advice` holds losses or the like.

    `advice` has a column for each expert, and `outcomes` and `predictions` have one. `rows` is each
    round's first row in the raw table, and `places` its line in the file. `skipped` counts the
    rounds that were left out, by the reason. `labels` has each round's name for messages, and
    `times` and `names` are the raw columns that label the rounds.
    """

    experts: list[str]
    advice: Values
    outcomes: Values | None
    predictions: Values | None
    rows: Array
    places: Array
    labels: Array | None = None
    skipped: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    times: Mapping[str, Array] = field(default_factory=dict)
    names: Mapping[str, Array] = field(default_factory=dict)

    def rounds(self, which: Array) -> "Forecasts":
        return replace(
            self,
            advice=self.advice.rounds(which),
            outcomes=self.outcomes and self.outcomes.rounds(which),
            predictions=self.predictions and self.predictions.rounds(which),
            rows=self.rows[which],
            places=self.places[which],
            labels=None if self.labels is None else self.labels[which],
        )

    def without(self, unwanted: Array, reason: str) -> "Forecasts":
        if not unwanted.any():
            return self
        kept = self.rounds(np.flatnonzero(~unwanted))
        return kept.skipping(int(unwanted.sum()), reason)

    def skipping(self, count: int, reason: str) -> "Forecasts":
        total = self.skipped.get(reason, 0) + count
        return replace(self, skipped={**self.skipped, reason: total}) if total else self

    def noting(self, *notes: str) -> "Forecasts":
        return replace(self, notes=(*self.notes, *notes))

    def where(self, t: int) -> str:
        """A round's place in the table, and its name if it has one."""
        label = "" if self.labels is None else f", {self.labels[t]}"
        return f"{self.advice.origin.unit} {self.places[t]}{label}"
