"""The rounds of an audit, as its table names and orders them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from boundlab.auditing.tables.forecasts import Forecasts
from boundlab.auditing.tables.raw_table import label_of
from boundlab.numerics.arrays import Array

# What a date gains on its way through a workbook or a data frame.
_PADDING = re.compile(r"(?<=-\d\d) 00:00:00([-+]\d\d:\d\d)?$|(?<=:\d\d)\.0{6}$")


def _words(columns: Mapping[str, Array], T: int) -> str:
    return " ".join(_PADDING.sub("", label_of(cells[T - 1])) for cells in columns.values())


@dataclass(frozen=True, eq=False)
class Rounds:
    """Each array has an entry for each round, in the order of play.

    `times` and `names` hold the table's own cells, by column. `places` are lines or rows, as `unit`
    says.
    """

    times: Mapping[str, Array]
    names: Mapping[str, Array]
    places: Array
    unit: str

    @classmethod
    def of(cls, table: Forecasts) -> "Rounds":
        times, names = (
            {name: cells[table.rows] for name, cells in columns.items()}
            for columns in (table.times, table.names)
        )
        return cls(times, names, table.places, table.advice.origin.unit)

    def label(self, T: int) -> str | None:
        """The time and the name of round `T`, counted from 1."""
        return _words({**self.times, **self.names}, T) or None

    def time(self, T: int) -> str:
        return _words(self.times, T)

    def as_listed(self, played: Array) -> Array:
        """A row for each round, moved from the order of play to the table's."""
        in_order = (np.diff(self.places) > 0).all()
        return played if in_order else played[self.places.argsort()]

    def as_played(self, listed: Array) -> Array:
        return np.asarray(listed[self.places.argsort().argsort()])

    def index(self) -> Any:
        """The labels for pandas, in the table's order. Where they repeat, the places join them."""
        import pandas as pd

        columns = {**self.times, **self.names}
        labels = pd.DataFrame({name: self.as_listed(cells) for name, cells in columns.items()})
        if labels.empty or labels.duplicated().any():
            places = pd.Series(self.as_listed(self.places), name=self.unit)
            labels = pd.concat([labels, places], axis=1)
        index = pd.MultiIndex.from_frame(labels)
        return index if index.nlevels > 1 else index.get_level_values(0)
