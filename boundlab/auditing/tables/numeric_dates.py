"""Dates that look like plain numbers, such as 31012024 or 01.24, but have another order."""

from collections.abc import Sequence

import numpy as np

from boundlab.auditing.tables.dates import day_of
from boundlab.numerics.arrays import Array

_YEARS = (1900, 2100)
_DAYS_IN_A_YEAR = 366
_LEAP_YEAR = 2000
_FEW = 4  # fewer labels than this are often in some order by chance


def dates_before_years(numbers: Array, order: str | None) -> tuple[str, list[Array]] | None:
    """The kind and the readings of whole numbers that end in a year: 012024 or 31012024."""
    rest, years = np.divmod(numbers, 10_000)
    known = ~np.isnan(numbers)
    if (numbers % 1 > 0).any() or not _YEARS[0] <= np.nanmin(years) <= np.nanmax(years) < _YEARS[1]:
        return None
    first, second = np.divmod(rest, 100)
    days = {"day-first": (second, first), "month-first": (first, second)}
    spellings = {
        "months": [(rest, np.ones_like(rest))],
        "dates": [parts for name, parts in days.items() if order in (None, name)],
    }
    for kind, parts in spellings.items():
        readings = [day_of(years, month, day) for month, day in parts]
        if valid := [times for times in readings if not np.isnat(times[known]).any()]:
            return kind, valid
    return None


def may_be_dates(numbers: Array, texts: Sequence[str], *, named: bool) -> bool:
    """Whether distinct numbers, which are not listed by size, may be labels with several parts.

    They may if they are listed in order as 12.23, 01.24 or 1231, 0101 or 1.9, 1.10 are. In a column
    that is `named` for a date, it is enough that decimals could be days or months.
    """
    if _runs_one_way(numbers):
        return False
    decimal = bool((numbers % 1).any())
    digits = (100 * numbers).round(6) if decimal else numbers
    if (digits % 1).any() or digits.max() >= 1e6:
        return False
    with_years, without = _readings(digits)
    if named and decimal and (with_years or without):
        return True
    pairs = [text.replace(",", ".").partition(".")[::2] for text in texts] if decimal else []
    if pairs and all(map(str.isdecimal, np.ravel(pairs))):
        with_years.append(np.array(pairs, dtype=float) @ [1000, 1])
    in_order = any(map(_runs_one_way, with_years)) or any(map(_passes_new_year, without))
    return len(numbers) >= _FEW and in_order


def _readings(digits: Array) -> tuple[list[Array], list[Array]]:
    """Each valid reading as numbers of days: those with a short year, and those with no year."""
    first, second, last = digits // 10_000, digits // 100 % 100, digits % 100
    years = _LEAP_YEAR + last - 100 * (last > 68)  # as strptime reads a year of two digits
    if first.any():
        with_years, without = [day_of(years, second, first), day_of(years, first, second)], []
    else:
        leap = np.full(len(digits), _LEAP_YEAR)
        with_years = [day_of(years, second, 1)]
        without = [day_of(leap, second, last), day_of(leap, last, second)]
    return _valid(with_years), _valid(without)


def _valid(readings: Sequence[Array]) -> list[Array]:
    return [days.astype(int) for days in readings if not np.isnat(days).any()]


def _runs_one_way(numbers: Array) -> bool:
    return len(np.unique(np.sign(np.diff(numbers)))) <= 1


def _passes_new_year(days: Array) -> bool:
    """Whether days with no year run one way, by short steps, for less than a year."""
    each_way = (way * np.diff(days) % _DAYS_IN_A_YEAR for way in (1, -1))
    return any(max(2 * steps.max(), steps.sum()) < _DAYS_IN_A_YEAR for steps in each_way)
