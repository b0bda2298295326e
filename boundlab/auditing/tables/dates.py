"""Parsing dates and periods as people write them. A period stands for its first day."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import product
from typing import Any

import numpy as np

from boundlab.auditing.tables.calendar_names import month_numbers
from boundlab.auditing.tables.names import counts_down
from boundlab.numerics.arrays import Array

DATE_ORDERS = {"day-first": "%d/%m/%Y", "month-first": "%m/%d/%Y", "year-first": "%Y/%m/%d"}
WORD = re.compile(r"[^\d\s.,:/'_()-]+")
_DAYS = ("%d %b %Y", "%d-%b-%Y", "%d %b %y", "%d-%b-%y", "%b %d, %Y", "%b %d %Y")
_MONTHS = ("%m %Y", "%Y %m", "%m %y")
_NAMED_MONTH = re.compile(rf"{WORD.pattern} \d\d(\d\d)?|\d{{4}} {WORD.pattern}")
_COMPACT = {6: ("%y%m%d", "%d%m%y", "%m%d%y"), 8: ("%Y%m%d", "%d%m%Y", "%m%d%Y")}
_HOURS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_CLOCKS = (*_HOURS, " %H:%M%z", " %H:%M:%S%z", " %H:%M %z", " %H:%M:%S %z")
_ZONE = re.compile(r"\d:\d\d.*(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)$")
_AM_PM = re.compile(r"(?<![\d:])(\d\d?)((?:[:.]\d\d)*) ?([ap])\.?m\b", re.IGNORECASE)
_FRAMED = re.compile(r"(\D*)(\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{4})(\D*)")
_DASHES = "-\u2013\u2212"
_MINUS = rf"(?:(?:t ?|\D*[\s(])?[{_DASHES}]|t ?[{_DASHES}] |\D*\u2212 ?)\d"
_YEARS = (1800, 2200)  # whole numbers outside these are not taken for years
ZONED = "times with a zone"

# The most days that each can last. A season such as 2022/23 lies within two years.
LENGTHS = {"seasons": 731, "years": 366, "halves": 184, "quarters": 92, "months": 31, "weeks": 7}
_MONTHS_IN = {"halves": 6, "quarters": 3, "months": 1}
_PERIOD_YEAR = r"(?:[fc]y ?)?'?(?P<year>\d{4}|\d\d)"
_GAP = r"[-_ ./:,]*"
_NO_ID = r"(?!^[hsmw]\d{3,4}$)"  # M101 is an identifier, and not the first month of 2001
_MARKS = {"halves": "[hs]", "quarters": "q(?:tr|uarter)?", "months": "m", "weeks": "w(?:k|eek)?"}
_SPELLINGS = [
    ("seasons", rf"{_PERIOD_YEAR}[-/\u2013](?P<end>\d{{4}}|\d\d)"),
    ("years", r"[fc]y ?'?(?P<year>\d{4}|\d\d)"),
    *(
        (kind, spelling)
        for kind, mark in _MARKS.items()
        for spelling in (
            rf"{_PERIOD_YEAR}{_GAP}{mark} ?(?P<number>\d\d?)",
            rf"{_NO_ID}{mark} ?(?P<number>\d\d?){_GAP}{_PERIOD_YEAR}",
            rf"(?P<number>\d){mark}{_GAP}{_PERIOD_YEAR}",
        )
    ),
]


def written_times(texts: Sequence[str], order: str | None) -> tuple[str, list[Array]]:
    """Parse texts as times, and return their kind, such as months, and their possible readings.

    There is a reading for each format that fits the first text, with NaT where another text does
    not fit it. `order` is one of DATE_ORDERS, if the user gave it.
    """
    texts = bare_dates(texts) or texts
    if periods := written_periods(texts):
        return periods[0], [periods[1]]
    if re.fullmatch(r"\d{4}-\d\d-\d\d/\d{4}-\d\d-\d\d", texts[0]):  # how pandas writes a week
        return "weeks", [_parse([text.partition("/")[0] for text in texts], "ISO8601")]
    months = _numbered_months(texts)
    form = next(_fitting(months[0], _MONTHS), None) if months else None
    if form and ("%Y" in form or not _may_be_days(months)):
        return "months", [_parse(months, form)]
    readings = [_parse(texts, form) for form in _formats(texts[0], order)]
    return ZONED if _ZONE.search(texts[0]) else "dates", readings


def bare_dates(texts: Sequence[str]) -> list[str]:
    """The dates in labels such as Week ending 31/01/2024, if all have the same words round them."""
    first = _FRAMED.fullmatch(texts[0])
    if not first or not (first[1] or first[3]) or len(texts) < 2:
        return []
    found = [match for match in map(_FRAMED.fullmatch, texts) if match]
    dates = [match[2] for match in found if match.group(1, 3) == first.group(1, 3)]
    return dates if len(dates) == len(texts) else []


def dotted_months(numbers: Array) -> Array | None:
    """The months that a spreadsheet has taken for decimals, as it takes 03.2024 for 3.2024."""
    if (abs(numbers) > 13).any():
        return None
    months, years = np.divmod((numbers * 10_000).round(6), 10_000)
    fits = (years % 1 == 0) & (years >= 1950) & (years < 2100) & (months >= 1)
    # The year 2000 alone is no evidence, since it is written as 1.2, 2.2 and so on.
    if fits.sum() < 3 or not (fits | np.isnan(numbers)).all() or (years[fits] == 2000).all():
        return None
    return day_of(years, months, 1)


def numbered_times(numbers: Array, weekly: bool) -> tuple[str, Array] | None:
    """The kind and the times of whole numbers such as 2023, 202307 or 20230731."""
    least, most = np.nanmin(numbers), np.nanmax(numbers)
    for kind, scale in (("years", 1), ("weeks" if weekly else "months", 100), ("dates", 10_000)):
        if _YEARS[0] * scale <= least and most < _YEARS[1] * scale:
            years, rest = np.divmod(numbers, scale)
            if kind == "dates":
                times = day_of(years, *np.divmod(rest, 100))
            else:
                times = starts(kind, years, 1 if kind == "years" else rest)
            whole = (numbers % 1 == 0) & ~np.isnat(times)
            return (kind, times) if (whole | np.isnan(numbers)).all() else None
    return None


def compact_dates(texts: Sequence[str]) -> list[Array]:
    """Each way to read all of several numbers such as 230120 as days, with any leading 0 lost."""
    width = max(map(len, texts))
    if len(texts) < 4 or not all(x.isdecimal() and len(x) >= width - 1 for x in texts):
        return []
    padded = [text.zfill(width) for text in texts]
    readings = (_parse(padded, form) for form in _COMPACT.get(width, ()))
    return [days for days in readings if not np.isnat(days).any()]


def signs_of(labels: Sequence[str]) -> Array:
    """-1 for each label that counts back from a moment, such as t-3, -3h or 3 days ago, else 1.

    A dash after a word is a hyphen, as in Week-3, unless another label has a plus in its place.
    """
    plus = any(re.match(r"\D*\+\s*\d", label) for label in labels)
    minus = re.compile(rf"\D*[{_DASHES}]\s*\d" if plus else _MINUS, re.IGNORECASE)
    back = {text: counts_down(text) for text in {re.sub(r"\d+", " ", label) for label in labels}}
    return np.array([-1 if minus.match(x) or back[re.sub(r"\d+", " ", x)] else 1 for x in labels])


def may_count_down(labels: Sequence[str]) -> bool:
    """Whether the dash in labels such as D-8 and D-7 could as well be a minus as a hyphen."""
    dashed = sum(bool(re.fullmatch(rf"[^\W\d][{_DASHES}][1-9]\d*", label)) for label in labels)
    one_letter = len({label[0].lower() for label in labels}) == 1
    return one_letter and 2 * dashed > len(labels) and bool((signs_of(labels) > 0).all())


def on_24_hour_clock(text: str) -> str:
    """Rewrite 11 PM as 23:00, and 12:30 am as 0:30."""

    def rewritten(time: re.Match[str]) -> str:
        hour = int(time[1]) % 12 + 12 * (time[3] in "pP")
        return f"{hour}{time[2].replace('.', ':') or ':00'}"

    return _AM_PM.sub(rewritten, text)


def _numbered_months(texts: Sequence[str]) -> list[str]:
    """Rewrite July-23, Juli 23 or 07/23 as 7 23, so that a few formats cover every spelling."""

    def spaced(text: str) -> str:
        return re.sub(r"[-/.,'_ ]+|(?<=[^\W\d])(?=\d)", " ", text).strip()

    if not _NAMED_MONTH.fullmatch(first := spaced(texts[0])):
        return [*map(spaced, texts)] if re.fullmatch(r"\d+ \d+", first) else []
    months = [*map(spaced, texts)]
    numbers = month_numbers(WORD.findall(" ".join(filter(_NAMED_MONTH.fullmatch, months))))
    return [WORD.sub(lambda word: str(numbers.get(word[0], word[0])), text) for text in months]


def _may_be_days(months: Sequence[str]) -> bool:
    """Whether labels such as Jul 23 may be days, and not months with their years."""
    names, _, numbers = np.array([month.partition(" ") for month in months]).T
    if (numbers[1:] != numbers[:-1]).sum() > (names[1:] != names[:-1]).sum():
        return True
    if len(months) < 2 or not all(re.fullmatch(r"\d\d? (0[1-9]|[12]\d|3[01])", x) for x in months):
        return False
    return _in_order_only_as_days(names.astype(int), numbers.astype(int))


def _in_order_only_as_days(months: Array, numbers: Array) -> bool:
    """Whether labels such as Jan 31, Feb 28 follow the calendar, but not if 31 and 28 are years."""
    dated = 12 * numbers + months
    if np.ptp(numbers) and len(dated) > 3 and {*np.diff(np.sort(dated))} in ({1}, {3}):
        return False  # a full run of months or quarters over several years is no accident
    way = min((1, -1), key=lambda way: (way * np.diff(months) % 12).sum())
    steps = way * np.diff(months) % 12
    in_turn = steps.sum() < 12 or (steps <= 3).mean() >= 0.75
    return bool(in_turn and (way * np.diff(dated) < 0).any())


def _with_full_names(forms: Sequence[str]) -> list[str]:
    return [*dict.fromkeys([*forms, *(form.replace("%b", "%B") for form in forms)])]


def _formats(example: str, order: str | None) -> list[str]:
    """The formats that fit one date. pandas may guess one only if day and month cannot swap."""
    from pandas.tseries.api import guess_datetime_format

    if re.match(r"\d{4}-\d\d-\d\d([T ][-+:.\dZ ]*)?$", example):
        return ["ISO8601"]
    dates = _with_full_names(_DAYS)
    for (name, form), mark, year in product(DATE_ORDERS.items(), "/.-", ("%Y", "%y")):
        customary = name != "year-first" or year == "%Y" or mark == "-"
        if name == order or (customary if order is None else name + year == "year-first%Y"):
            dates.append(form.replace("/", mark).replace("%Y", year))
    if forms := [*_fitting(example, [date + clock for date in dates for clock in _CLOCKS])]:
        return forms
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        guess = guess_datetime_format(example) or ""
    plain = "%d" in guess and "%Y" in guess and (guess.startswith("%Y") or "%m" not in guess)
    return _with_full_names([guess.replace("%B", "%b")]) if plain else []


def _fitting(example: str, forms: Sequence[str]) -> Iterator[str]:
    for form in forms:
        with suppress(ValueError):
            datetime.strptime(example, form)
            yield form


def _parse(texts: Sequence[str], form: str) -> Array:
    import pandas as pd

    times = pd.to_datetime(texts, format=form, errors="coerce", utc=True)
    if "%y" in form:
        late = a_century_late(times.year.to_numpy(float))
        times = times.where(~late, times - pd.DateOffset(years=100))
    return np.asarray(times.to_numpy("datetime64[us]"))


def written_periods(texts: Sequence[str]) -> tuple[str, Array] | None:
    """The kind and first days of periods such as 2023Q4 or 2022/23, if all are spelt alike."""
    import pandas as pd

    for kind, spelling in _SPELLINGS:
        pattern = re.compile(f"^{spelling}$", re.IGNORECASE)
        if not all(map(pattern.match, texts)):
            continue
        parts = pd.Series(texts).str.extract(pattern)
        short = pd.to_datetime(parts["year"], format="%y", errors="coerce").dt.year
        years = short.fillna(parts["year"].astype(float)).to_numpy()
        years = years - 100 * (short.notna().to_numpy() & a_century_late(years))
        if "end" in parts and ((parts["end"].astype(int) - years) % 100 != 1).any():
            continue
        numbers = parts["number"].to_numpy(float) if "number" in parts else 1
        if not np.isnat(days := starts(kind, years, numbers)).any():
            return kind, days
    return None


def a_century_late(years: Array) -> Array:
    """Mark the two-digit years that belong a century earlier than pandas put them.

    pandas reads 68 as 2068 and 69 as 1969. Years are moved back if that brings all closer together.
    """
    known = np.unique(years[~np.isnan(years)])
    gaps = np.diff(known)
    if not len(gaps) or gaps.max() <= 100 - np.ptp(known):
        return np.zeros(len(years), dtype=bool)
    return np.asarray(years > known[gaps.argmax()])


def starts(kind: str, years: Array, numbers: Any = 1) -> Array:
    """The first day of each year's period with this number, or NaT where there is none."""
    if kind != "weeks":
        return day_of(years, (numbers - 1) * _MONTHS_IN.get(kind, 12) + 1, 1)
    # Week 1 holds 4 January. Some calendars have a week 53 in years where ISO's has none.
    first, following = (
        np.busday_offset(day_of(year, 1, 4), 0, "backward", weekmask="Mon")
        for year in (years, years + 1)
    )
    days = np.where((numbers >= 0) & (numbers <= 53), 7 * (numbers - 1), np.nan).astype("m8[D]")
    return np.asarray(np.minimum(first + days, following - np.timedelta64(1, "D")))


def day_of(years: Array, months: Any, days: Any) -> Array:
    """The date of each year, month and day, or NaT where there is no such date."""
    import pandas as pd

    parts = pd.DataFrame({"year": years, "month": months, "day": days})
    parts = parts.where((parts >= 1) & (parts <= [9999, 12, 31]))
    return np.asarray(pd.to_datetime(parts, errors="coerce").to_numpy("M8[D]"))
