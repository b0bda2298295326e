"""What a user says about a table: which column is what, and how it is written."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from boundlab.advice import option
from boundlab.auditing.tables.dates import DATE_ORDERS
from boundlab.auditing.tables.names import folded
from boundlab.auditing.tables.raw_table import number
from boundlab.errors import BoundlabError, unknown

DUPLICATES = ("mean", "first", "last", "error", "keep")

# A column's name, or its number from 1.
Column = str | int


class Frame(Protocol):
    """A data frame, from pandas or from any library whose frames give their columns by name."""

    @property
    def columns(self) -> Iterable[object]: ...

    def __getitem__(self, name: str, /) -> ArrayLike: ...


# A file's path, a data frame, a mapping of names to columns, or an array or a Series.
Table = str | PathLike[str] | Frame | Mapping[str, ArrayLike] | ArrayLike


@dataclass(frozen=True, kw_only=True)
class Layout:
    """A wide table has a column for each expert. A long one has `round`, `expert` and `forecast`.

    `outcomes` is a second table, and `predictions` a column or the numbers themselves. With
    `losses`, the cells are scored with no outcome. `join` names the columns on which two
    tables are joined, as COL or COL=COL, and `where` keeps the rows with these values.
    `missing` gives the numbers that stand for a missing value, or "none" if all are real.
    """

    outcome: Column | None = None
    outcomes: Table | None = None
    join: Column | Sequence[Column] = ()
    row_by_row: bool = False
    where: Mapping[Column, object] | str | Sequence[str] = ()
    experts: str | Sequence[Column] | None = None
    round: Column | None = None
    expert: Column | None = None
    forecast: Column | None = None
    predictions: "Column | ArrayLike | None" = None
    losses: bool = False
    time: Column | None = None
    file_order: bool = False
    duplicates: str | None = None
    sheet: str | None = None
    header: bool | None = None
    decimal: str | None = None
    dates: str | None = None
    missing: float | str | Sequence[float | str] = ()

    def __post_init__(self) -> None:
        for kind, value, choices in (
            ("rule for duplicates", self.duplicates, DUPLICATES),
            ("decimal mark", self.decimal, (".", ",")),
            ("order of dates", self.dates, DATE_ORDERS),
        ):
            if value is not None and value not in choices:
                raise unknown(kind, str(value), choices)
        scored = self.outcome is not None or self.outcomes is not None
        second = self.outcomes is not None or not isinstance(self.predictions, Column | None)
        for clash, message in (
            (
                self.long and None in (self.round, self.expert, self.forecast),
                f"A long table needs {option('round')}, {option('expert')} and "
                f"{option('forecast')}. For a wide one, list the columns with {option('experts')}.",
            ),
            (self.losses and scored, "A table of losses, gains or price relatives has no outcome."),
            (
                self.file_order and self.time is not None,
                f"Give {option('time')} or {option('file_order')}, not both.",
            ),
            (
                self.duplicates and self.long == (self.duplicates == "keep"),
                f"{option('duplicates', self.duplicates)} applies only to a "
                f"{'wide' if self.long else 'long'} table.",
            ),
            (
                self.joins and self.row_by_row,
                f"Give {option('join')} or {option('row_by_row')}, not both.",
            ),
            (
                (self.joins or self.row_by_row) and not second,
                f"{option('join')} and {option('row_by_row')} apply only to a second table, "
                f"given as {option('outcomes')}.",
            ),
            (
                self.experts is not None and not len(self.experts),
                f"{option('experts')} names no expert.",
            ),
        ):
            if clash:
                raise BoundlabError(message)

    @property
    def long(self) -> bool:
        return self.expert is not None or self.forecast is not None

    @property
    def joins(self) -> list[str]:
        return [*map(str, [self.join] if isinstance(self.join, Column) else self.join)]

    @property
    def conditions(self) -> list[tuple[str, str]]:
        """Each column of `where`, and its value."""
        if isinstance(self.where, Mapping):
            return [(str(column), str(value)) for column, value in self.where.items()]
        texts = [self.where] if isinstance(self.where, str) else self.where
        for text in texts:
            if "=" not in text:
                raise BoundlabError(
                    f"{option('where')} needs a column and a value, COL=VALUE, not {text!r}."
                )
        return [(text.partition("=")[0].strip(), text.partition("=")[2]) for text in texts]

    @property
    def markers(self) -> tuple[float, ...]:
        """The numbers that stand for a missing value. `none` becomes NaN, which equals no cell."""
        markers = []
        for text in map(str, np.ravel(self.missing)):
            if (marker := number(text, ".")) is None:
                raise BoundlabError(
                    f"{option('missing')} needs a number such as -999, or none, not {text!r}. "
                    "Leave other cells without a value empty."
                )
            markers.append(marker)
        return tuple(markers)

    @property
    def asks_about_markers(self) -> bool:
        """False once the user has said that all numbers but the `markers` are real."""
        return not np.isnan(self.markers).any()

    @property
    def logged(self) -> str | None:
        """The name of the predictions' column."""
        if self.predictions is None:
            return None
        return str(self.predictions) if isinstance(self.predictions, Column) else "predictions"

    def listed(self, known: Sequence[str] = ()) -> list[str]:
        """The experts that were named. A `known` name with commas in it stays one name."""
        if not isinstance(self.experts, str):
            return [] if self.experts is None else [*map(str, self.experts)]
        whole = {folded(name) for name in known if "," in name}
        pieces, names = self.experts.split(","), []
        while pieces:
            longest = min(len(pieces), 1 + max((name.count(",") for name in whole), default=0))
            fits = (i for i in range(longest, 1, -1) if folded(",".join(pieces[:i])) in whole)
            size = next(fits, 1)
            names.append(",".join(pieces[:size]).strip())
            del pieces[:size]
        return names

    @property
    def labels(self) -> list[str]:
        return [str(column) for column in (self.round, self.expert) if column is not None]

    @property
    def names(self) -> list[str]:
        """Names that the header should have."""
        single = (self.outcome, self.forecast, self.time)
        named = [str(column) for column in single if column is not None]
        return [*named, *self.labels, *(() if self.long else self.listed())]
