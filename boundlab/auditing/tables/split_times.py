"""Combining a time that is split over several columns, such as a year and a month."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import numpy as np

from boundlab.auditing.tables.calendar_names import month_numbers
from boundlab.auditing.tables.dates import LENGTHS, day_of, on_24_hour_clock, starts
from boundlab.auditing.tables.names import FOREIGN, words
from boundlab.auditing.tables.raw_table import RawTable
from boundlab.auditing.tables.time_columns import (
    DAY,
    Clock,
    UnreadableTimes,
    find_clocks,
    read_clock,
)
from boundlab.numerics.arrays import Array

_YEAR, _SLACK = 372 * DAY, 7 * DAY  # a year may have 53 weeks
_WORDS = {
    "years": {"year", "yr", "fy", "season"},
    "weeks": {"week", "wk", "epiweek"},
    "months": {"month", "mon", "mo"},
    "quarters": {"quarter", "qtr", "q"},
    "halves": {"half", "semester"},
    "rounds": {"round", "matchday", "gameweek"},
    "days": {"day", "doy", "yday", "jday", "dayofyear"},
    "hours": {"hour", "hr", "time", "he", "hour ending", "hour beginning"},
}


def with_whole_times(raw: RawTable, used: Collection[int], order: str | None) -> RawTable:
    """Add a column with the whole time, named after its parts, as in year,month.

    The columns in `used` hold forecasts or outcomes, and are never taken for parts.
    """
    named = {
        part: column
        for column, name in enumerate(raw.names)
        for part, spellings in _WORDS.items()
        if column not in used
        and (spellings & _endings(name) or name.lower() in FOREIGN.get(part, ()))
    }
    if named.keys() & {"weeks", "rounds"} and _days(raw, used, order):
        # Dates are more exact than weeks, and around New Year the two may give different orders.
        named = {part: column for part, column in named.items() if part not in ("weeks", "rounds")}
    with suppress(UnreadableTimes):  # reported if the order of the rows depends on it
        raw = _with_periods(raw, named, used, order)
    return _with_hours(raw, named["hours"], used, order) if "hours" in named else raw


def _endings(name: str) -> set[str]:
    """A name and its last word. A name such as day_of_year is that of a day, and not of a year."""
    text = re.sub(r" of (the )?year$", "", " ".join(words(name)))
    return {text, text.rpartition(" ")[2]}


def across_new_year(clock: Clock) -> Clock:
    """The clock, or that of a fiscal year if January follows December under the same year."""
    import pandas as pd

    parts = [column for column, whole in clock.raw.parts.items() if whole == clock.column]
    if not (clock.dated and parts) or clock.kind == "dates":
        return clock
    codes, listed = pd.factorize(clock.readings[0])
    years = clock.raw.labels(parts[0])[0][np.unique(codes, return_index=True)[1][-len(listed) :]]
    longest = DAY * max(LENGTHS["months"], LENGTHS.get(clock.kind, 0))
    for way in (1, -1):
        steps = way * np.diff(listed)
        wraps = (np.diff(years) == 0) & (steps < 0) & (steps + _YEAR <= longest + _SLACK)
        if wraps.any() and (steps[~wraps] > 0).all():
            times = listed + way * _YEAR * np.append(0, wraps.cumsum())
            return replace(clock, readings=[np.append(times, np.nan)[codes]])
    return clock


def _days(raw: RawTable, used: Collection[int], order: str | None) -> list[Clock]:
    return [clock for clock in find_clocks(raw, used, order)[0] if clock.kind == "days"]


def _with_periods(
    raw: RawTable, named: dict[str, int], used: Collection[int], order: str | None
) -> RawTable:
    """Combine a year with its month, week or other part. `named` gives the column of each part."""
    if "years" not in named:
        return raw
    clock = read_clock(raw, named["years"], order)
    if clock.kind not in ("years", "seasons"):
        return raw
    first = clock.readings[0].astype("M8[us]")
    years = np.where(np.isnat(first), np.nan, first.astype("M8[Y]").astype(float) + 1970)
    if "days" in named and words(clock.name) in (["year"], ["yr"]):
        columns, days = [named["years"], named["days"]], _numbers(raw, named["days"])
        times = day_of(years, 1, 1) + np.where(days <= 366, days - 1, np.nan).astype("m8[D]")
        if (days > 31).any() and _complete(raw, columns, times) and not _days(raw, used, order):
            return _joined(raw, columns, times.astype("M8[us]"), "days")
    for parts in (["months", "days"], ["weeks"], ["months"], ["quarters"], ["halves"]):
        if named.keys() >= {*parts}:
            columns = [named[part] for part in ("years", *parts)]
            numbers = [_numbers(raw, column) for column in columns[1:]]
            kind = parts[-1]
            times = day_of(years, *numbers) if kind == "days" else starts(kind, years, *numbers)
            if _complete(raw, columns, times):
                return _joined(raw, columns, times.astype("M8[us]"), kind)
    if "rounds" in named:  # round numbers may start again each year
        rounds = _numbers(raw, named["rounds"])
        counts = 1000 * years + rounds
        if not np.isnan(counts).any() and len(np.unique(counts)) > len(np.unique(rounds)):
            return _joined(raw, [named["years"], named["rounds"]], counts, None)
    return raw


def _with_hours(raw: RawTable, column: int, used: Collection[int], order: str | None) -> RawTable:
    """Combine the table's one column of dates with the hours in `column`."""
    import pandas as pd

    days = _days(raw, {*used, column}, order)
    if len(days) != 1:
        return raw
    if all(re.match(r"\s*\d\d?:\d\d", on_24_hour_clock(text)) for text in raw.sample(column)):
        codes, labels = raw.labels(column)
        labels = [*map(on_24_hour_clock, labels)]
        moments = pd.to_datetime(labels, format="mixed", errors="coerce", utc=True)
        hours = np.append((moments - moments.normalize()) / pd.Timedelta(hours=1), np.nan)[codes]
    elif words(raw.names[column])[-1] != "time":
        hours = _numbers(raw, column)
    else:
        return raw
    since = np.where(hours <= 24, hours * 3600e6, np.nan).round()
    times, columns = (days[0].readings[0] + since).astype("M8[us]"), [days[0].column, column]
    if not _complete(raw, columns, times):
        return raw
    if len(days[0].readings) == 1:
        return _joined(raw, columns, times, "dates")
    if len(np.unique(times)) > len(np.unique(days[0].readings[0])):  # the hours tell rows apart
        unjoined = f"so it cannot be joined with {raw.names[column]!r}"
        raise days[0].doubt(np.arange(len(raw)), unjoined)
    return raw


def _numbers(raw: RawTable, column: int) -> Array:
    """The number of each cell such as 4, Q4 or April, and NaN for any other."""
    import pandas as pd

    codes, labels = raw.labels(column)
    texts = pd.Series(labels, dtype=str)
    numbers = texts.str.extract(r"^\D*(\d{1,3})$")[0].astype(float)
    months = texts.map(month_numbers(texts[numbers.isna()])).astype(float)
    return np.asarray(np.append(numbers.fillna(months), np.nan)[codes])


def _complete(raw: RawTable, columns: list[int], times: Array) -> bool:
    """Whether every row has a time, unless one of its parts is empty."""
    lacking = raw.rows(np.isnat(times))
    empty = np.any([lacking.labels(column)[0] < 0 for column in columns], axis=0)
    return bool(empty.all()) and len(lacking) < len(raw)


def _joined(raw: RawTable, columns: list[int], times: Array, kind: str | None) -> RawTable:
    name = ",".join(raw.names[column] for column in columns)
    parts = dict.fromkeys([*raw.parts, *columns], len(raw.columns))
    return replace(raw.with_column(name, times, kind), parts=parts)
