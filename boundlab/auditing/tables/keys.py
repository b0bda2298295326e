"""Choosing the columns on which two tables are joined."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from boundlab.advice import option
from boundlab.auditing.tables.dates import LENGTHS
from boundlab.auditing.tables.layout import Layout
from boundlab.auditing.tables.names import (
    folded,
    is_unnamed,
    listing,
    names_a_date,
    names_a_time,
    names_an_index,
    numbers_rows,
    words,
)
from boundlab.auditing.tables.raw_table import RawTable
from boundlab.auditing.tables.time_columns import DAY, Clock, UnreadableTimes, find_clocks
from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Array


def as_they_stand() -> str:
    """The advice for two tables that cannot be joined."""
    return f"{option('row_by_row', True)} to match the rows as they stand"


@dataclass(frozen=True, eq=False)
class Side:
    """One of the two tables in a join.

    `used` are its columns of forecasts or outcomes, and `order` is the value of `dates`.
    """

    raw: RawTable
    used: Collection[int]
    order: str | None

    @cached_property
    def times(self) -> tuple[list[Clock], dict[int, UnreadableTimes]]:
        return find_clocks(self.raw, self.used, self.order)

    @cached_property
    def dates(self) -> list[Clock]:
        """The columns of dates, without any that another implies, as a date implies its year."""
        dated = [clock for clock in self.times[0] if clock.dated]
        rows = np.arange(len(self.raw))
        dated = [clock for clock in dated if clock.directions(rows) != {None}] or dated
        for clock in dated[::-1]:
            if any(other is not clock and _within(other, clock) for other in dated):
                dated.remove(clock)
        return dated

    @cached_property
    def labels(self) -> list[int]:
        """The columns of words, times or whole numbers, which could name a row."""
        raw = self.raw
        return [i for i in self.free if names_a_time(raw.names[i]) or not raw.has_fractions(i)]

    @cached_property
    def free(self) -> list[int]:
        columns = range(len(self.raw.columns))
        return [i for i in columns if i not in self.used and self.raw.sample(i)]

    def clock(self, column: int) -> Clock | None:
        return next((c for c in self.times[0] if c.column == column and c.dated), None)

    def header(self, column: int) -> str:
        return self.raw.header[column] if self.raw.header else self.raw.names[column]


def _within(dates: Clock, periods: Clock) -> bool:
    """Whether each date lies in its row's period, or is the same date."""
    since = dates.readings[0] - periods.readings[0]
    return not ((since < 0) | (since >= max(1, DAY * LENGTHS.get(periods.kind, 0)))).any()


@dataclass(frozen=True, eq=False)
class Key:
    """A column of each table, whose cells are compared to match the rows."""

    first: Side
    second: Side
    columns: tuple[int, int]

    @property
    def names(self) -> tuple[str, str]:
        return self.first.raw.names[self.columns[0]], self.second.raw.names[self.columns[1]]

    @property
    def name(self) -> str:
        """The key as a value for `join`."""
        ours, theirs = self.names
        return ours if folded(ours) == folded(theirs) else f"{ours}={theirs}"

    @property
    def clocks(self) -> tuple[Clock | None, Clock | None]:
        return self.first.clock(self.columns[0]), self.second.clock(self.columns[1])

    @cached_property
    def codes(self) -> tuple[Array, Array]:
        """A number for each row of each table, equal where the cells are, and -1 if empty."""
        ours, theirs = self.clocks
        if ours and theirs:
            return _dates_as_codes(ours, theirs)
        sides = [*zip((self.first.raw, self.second.raw), self.columns, strict=True)]
        if all(raw.columns[i].dtype.kind in "iuf" for raw, i in sides):
            return _as_codes(*(raw.columns[i] for raw, i in sides))
        return _labels_as_codes(*(raw.labels(i) for raw, i in sides))

    @property
    def same_values(self) -> bool:
        return _same_values(*self.codes)

    @property
    def aligned(self) -> bool:
        """Whether the two columns are equal row by row."""
        return np.array_equal(*self.codes)

    @property
    def repeats(self) -> bool:
        """Whether the second table has some value twice."""
        return bool(np.bincount(self.codes[1] + 1)[1:].max(initial=0) > 1)

    @property
    def says_nothing(self) -> bool:
        """Whether the columns would agree however the rows were ordered, as row numbers do."""
        numbering = numbers_rows(self.first.header(self.columns[0]))
        return self.aligned and not all(self.clocks) and (numbering or self.repeats)


def _labels_as_codes(*sides: tuple[Array, list[str]]) -> tuple[Array, Array]:
    """Letter case and leading zeros are ignored, unless they tell two labels of one table apart."""
    first, second = (np.array([*labels, None], dtype=object) for _, labels in sides)
    ours, theirs = _as_codes(first, second)
    unmatched = {*map(_plain, first[~np.isin(ours, theirs)])}
    if unmatched and not unmatched.isdisjoint(map(_plain, second[~np.isin(theirs, ours)])):
        plain = ([*map(_plain, labels), None] for _, labels in sides)
        merged = _as_codes(*(np.array(labels, dtype=object) for labels in plain))
        if all(np.bincount(codes + 1).max() == 1 for codes in merged):
            ours, theirs = merged
    return ours[sides[0][0]], theirs[sides[1][0]]


def _plain(label: str) -> str:
    """A column of digits alone has lost its leading zeros, and one with a word in it has not."""
    return label.lstrip("0") if label.isdecimal() else label.casefold()


def _as_codes(ours: Array, theirs: Array) -> tuple[Array, Array]:
    import pandas as pd

    codes = pd.factorize(np.concatenate([ours, theirs]))[0]
    return codes[: len(ours)], codes[len(ours) :]


def _same_values(ours: Array, theirs: Array) -> bool:
    return bool(np.isin(ours[ours >= 0], theirs).all() and np.isin(theirs[theirs >= 0], ours).all())


def _dates_as_codes(ours: Clock, theirs: Clock) -> tuple[Array, Array]:
    """Number the dates of two columns so that equal dates get equal numbers.

    If dates have several readings, those that give both tables the same dates are preferred. It is
    an error if the readings that remain match the rows differently.
    """
    ways = [_as_codes(*pair) for pair in product(ours.readings, theirs.readings)]
    same = [way for way in ways if _same_values(*way)]
    if ours.kind != theirs.kind and not same:
        raise BoundlabError(
            f"{ours.name!r} in {ours.raw.source} holds {ours.kind}, and {theirs.name!r} in "
            f"{theirs.raw.source} holds {theirs.kind} that are not the same moments. "
            f"Write both alike, or give {as_they_stand()}."
        )
    shared = [int(np.isin(*way).sum()) for way in ways]
    # Two tables with the same doubt are read alike, which is how they share the most dates.
    least = max(shared) if len(ours.readings) > 1 < len(theirs.readings) else min(1, max(shared))
    first, *others = same or [way for way, n in zip(ways, shared, strict=True) if n >= least]
    if not all(np.array_equal(first[1], other[1]) for other in others):
        clock = ours if len(ours.readings) > 1 else theirs
        raise clock.doubt(np.arange(len(clock.raw)), "which match the rows differently")
    return first


def given_keys(first: Side, second: Side, layout: Layout) -> list[Key]:
    """The keys that the user named with `join`."""
    keys = []
    for text in layout.joins:
        ours, _, theirs = (text, "", "") if first.raw.has(text) else text.partition("=")
        columns = first.raw.find(ours), second.raw.find(theirs or ours)
        keys.append(Key(first, second, columns))
    return keys


def namesakes(first: Side, second: Side, *, fractions: bool = False) -> list[Key]:
    """The columns with the same name in both tables. Those with `fractions` count only if asked."""
    if not (first.raw.header and second.raw.header):
        return []
    theirs = {folded(second.header(i)): i for i in second.free}
    ours = ((i, folded(first.header(i))) for i in (first.free if fractions else first.labels))
    shared = ((i, theirs[name]) for i, name in ours if name in theirs and not is_unnamed(name))
    return [Key(first, second, pair) for pair in shared if pair[0] not in first.raw.parts]


def synonyms(first: Side, second: Side) -> list[Key]:
    """The columns of words or identifiers that have different names and the same values."""
    keys = (Key(first, second, pair) for pair in product(_naming(first), _naming(second)))
    renamed = (key for key in keys if key.name != key.names[0] and _comparable(key))
    return [key for key in renamed if not any(key.clocks) and key.same_values]


def _naming(side: Side) -> list[int]:
    """The columns that may identify a row, by their name or by their values."""
    return [i for i in side.labels if names_an_index(side.header(i)) or _is_label(side, i)]


def likely_keys(first: Side, second: Side, layout: Layout) -> list[Key]:
    """Guess the keys: the round's column if both have it, else the dates, else another column."""
    named = [first.raw.find(name) for name in (layout.round, layout.time) if name is not None]
    named = [first.raw.parts.get(column, column) for column in named]
    for column in named:
        name = first.raw.names[column]
        if second.raw.has(name) and (theirs := second.raw.find(name)) not in second.used:
            return [Key(first, second, (column, theirs))]
    if first.dates and second.dates:
        return _date_keys(first, second, named)
    shared = namesakes(first, second)
    unique = [key for key in shared if _names_rows(second, key.columns[1])]
    # Row numbers agree in any two tables, so they yield to a key that says otherwise.
    unique.sort(key=lambda key: key.aligned)
    if keys := unique[:1] or _renamed_key(first, second) or shared:
        return keys
    return [key for key in namesakes(first, second, fractions=True) if not key.aligned][:1]


def _names_rows(side: Side, column: int) -> bool:
    import pandas as pd

    return bool(pd.Index(side.raw.columns[column]).is_unique)


def _date_keys(first: Side, second: Side, named: Collection[int]) -> list[Key]:
    """Pair the columns of dates. Among several, a shared name of several words decides."""
    ours = first.dates
    latest = max(ours, key=lambda clock: np.nanmean(clock.readings[0]))
    if latest.column in named:  # an outcome is not known on the day that it is forecast
        ours = [latest]
    keys = [Key(first, second, (a.column, b.column)) for a, b in product(ours, second.dates)]
    if len(keys) == 1:
        return keys
    shared = [key for key in keys if key.name == key.names[0]]
    if len(shared) == len(ours) or any(len(words(key.name)) > 1 for key in shared):
        return shared
    side = first if len(ours) > 1 else second
    keys.sort(key=lambda key: key.columns[0] != latest.column)
    raise BoundlabError(
        f"{side.raw.source} has several columns of dates: "
        f"{listing([repr(clock.name) for clock in side.dates])}. Which is the outcome's date? "
        f"Give {' or '.join(option('join', key.name) for key in keys)}"
    )


def _renamed_key(first: Side, second: Side) -> list[Key]:
    """Find a key under two names, by its values. Likely keys whose values differ are an error."""
    theirs = [j for j in _naming(second) if _names_rows(second, j)]
    keys = [Key(first, second, pair) for pair in product(_naming(first), theirs)]
    keys = [key for key in keys if _comparable(key)]
    if same := [key for key in keys if key.same_values]:
        return [min(same, key=lambda key: key.aligned)]
    for key in keys:
        overlap = np.isin(*key.codes).any()
        join = f"{option('join', key.name)} to join on them, or " * bool(overlap)
        raise BoundlabError(
            f"{key.names[0]!r} in {first.raw.source} and {key.names[1]!r} in {second.raw.source} "
            f"seem to name the rows, but have different values. Give {join}{as_they_stand()}."
        )
    return []


def _is_label(side: Side, column: int) -> bool:
    """Whether a column holds words, or whole numbers that count the rows."""
    values = side.raw.columns[column]
    if values.dtype.kind not in "iu":
        return not side.raw.is_numeric(column)
    return len(values) > 2 and np.ptp(values) == len(values) - 1 and _names_rows(side, column)


def _comparable(key: Key) -> bool:
    """Whether two columns may be one key: both are dates or identifiers, or they share a value."""
    ours, theirs = key.first.header(key.columns[0]), key.second.header(key.columns[1])
    if is_unnamed(ours) != is_unnamed(theirs) and not any(key.clocks):
        return False
    dates = [
        names_a_date(name) or bool(clock)
        for name, clock in zip((ours, theirs), key.clocks, strict=True)
    ]
    if all(dates) or any(key.clocks):
        return all(dates)
    return (names_an_index(ours) and names_an_index(theirs)) or bool(np.isin(*key.codes).any())
