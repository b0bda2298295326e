"""Finding and reading the columns that hold times.

A date such as 01/02/2024 keeps all of its readings, so that it is an error only if they would order
or match the rows differently.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from boundlab.advice import option
from boundlab.auditing.tables.dates import (
    bare_dates,
    dotted_months,
    may_count_down,
    numbered_times,
    signs_of,
    written_periods,
    written_times,
)
from boundlab.auditing.tables.names import (
    counts_down,
    names_a_date,
    names_a_dimension,
    names_a_time,
    numbers_rows,
    words,
)
from boundlab.auditing.tables.numeric_dates import dates_before_years, may_be_dates
from boundlab.auditing.tables.raw_table import MISSING, RawTable, is_missing, number
from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Array

DAY = 86_400e6  # in microseconds, the unit of dated readings
_LABELS = 1000  # distinct labels that show which way a column runs
_COUNTED = re.compile(r"(\D*)(\d+)(\D*)")
_ROWS = 100_000  # rows that are searched for those labels
# The numbers that stand for recent dates: years, Excel's days, and Unix seconds or milliseconds.
_SERIALS = ((1800, 2200), (25_000, 55_000), (5e8, 2.5e9), (5e11, 2.5e12))
LONG_RUN = 7  # so many steps in one direction are not taken for chance


class UnreadableTimes(BoundlabError):
    """A column that should hold times, and a cell of it that cannot be read as one."""


@dataclass(frozen=True, eq=False)
class Clock:
    """A column of times, with an array of numbers in `readings` for each way to read it.

    A missing time is NaN. `kind` is a plural such as days or quarters, or numbers for a count that
    is not a date.
    """

    raw: RawTable
    column: int
    readings: Sequence[Array]
    kind: str

    @property
    def name(self) -> str:
        return self.raw.names[self.column]

    @property
    def dated(self) -> bool:
        return self.kind != "numbers"

    def directions(self, rows: Array) -> set[int | None]:
        """The ways in which these rows run, over all readings.

        1 is forwards, -1 is backwards, 0 is neither, and None means that the time never changes.
        """
        found: set[int | None] = set()
        for times in self.readings:
            steps = np.diff(times[rows][~np.isnan(times[rows])])
            rises, falls = bool((steps > 0).any()), bool((steps < 0).any())
            found.add(rises - falls if rises or falls else None)
        return found

    def times(self, rows: Array) -> Array:
        """The times of these rows. It is an error if one is missing or their order is in doubt."""
        first, *others = (times[rows] for times in self.readings)
        if (missing := np.isnan(first)).any():
            place = self.raw.place(rows[missing.argmax()], self.column)
            raise BoundlabError(f"{place}: there is no time. Fill it in, or remove the row.")
        for other in others:
            if (differ := first.argsort(kind="stable") != other.argsort(kind="stable")).any():
                moved = rows[first.argsort(kind="stable")[differ]]
                raise self.doubt(moved, "which order the rows differently")
        return np.asarray(first)

    def doubt(self, rows: Array, effect: str) -> BoundlabError:
        """The error for readings that differ in these rows, which has some `effect`."""
        row = next((r for r in rows if len({t[r] for t in self.readings}) > 1), rows[0])
        return BoundlabError(
            f"{self.raw.place(row, self.column)}: the date {self.raw.cell(row, self.column)!r} "
            f"can be read in two ways, {effect}. "
            f"Say {option('dates', 'day-first')} or {option('dates', 'month-first')}"
        )

    def span(self, times: Array) -> str:
        """A phrase for a note, with the first and last date as they are written."""
        ends = (np.argmax(self.readings[0] == time) for time in (times.min(), times.max()))
        first, last = (self.raw.cell(int(row), self.column) for row in ends)
        return f", from {first} to {last}" if self.dated else ""


def find_clocks(
    raw: RawTable, used: Collection[int], order: str | None
) -> tuple[list[Clock], dict[int, UnreadableTimes]]:
    """The columns of times among those not `used`, and those that seem to be but are unreadable."""
    clocks, unreadable = [], {}
    for column in range(len(raw.columns)):
        if column not in used and column not in raw.parts and holds_times(raw, column):
            try:
                clocks.append(read_clock(raw, column, order))
            except UnreadableTimes as error:
                unreadable[column] = error
    return clocks, unreadable


def holds_times(raw: RawTable, column: int) -> bool:
    """Whether a column that nobody named holds times, by its name or by its first cells."""
    name, sample = raw.names[column], [text.strip() for text in raw.sample(column)]
    if raw.columns[column].dtype.kind == "M" or not sample:
        return bool(sample)
    if raw.is_numeric(column):
        numbers = np.array([number(text, ".") for text in sample], dtype=float)
        dotted = bool(np.isfinite(numbers).all()) and are_dotted_months(numbers)
        return names_a_time(name) or dotted or _steps_through_dates(sample)
    if names_a_date(name) or (names_a_time(name) and counted(sample) is not None):
        return True
    if not re.search(r"\d", sample[0]):
        return False
    # Some identifiers look like dates by chance, as 12-69 does, and Q256 often.
    first = [*dict.fromkeys(bare_dates(sample) or sample)][:LONG_RUN]
    dated = (bool(written_times([text], None)[1]) for text in first)
    mostly = not re.fullmatch(r"\D\d{3,}", first[0]) and next(dated)
    return (mostly and 2 * sum(dated) >= len(first) - 1) or _all_read(sample)


def _all_read(texts: Sequence[str]) -> bool:
    return any(not np.isnat(times).any() for times in written_times(texts, None)[1])


def has_written_dates(raw: RawTable) -> bool:
    columns = range(len(raw.columns))
    return any(not raw.is_numeric(i) and holds_times(raw, i) for i in filter(raw.is_text, columns))


def _steps_through_dates(sample: Sequence[str]) -> bool:
    """Whether numbers such as 202307 are all valid dates, and move one way or are many."""
    if not all(re.fullmatch(r"\d{4,8}(\.0)?", text) for text in sample):
        return False
    numbers = np.array(sample, dtype=float)
    steps = np.diff(numbers)
    one_way = (steps >= 0).all() or (steps <= 0).all()
    many = numbers.min() > 9999 and len(np.unique(numbers)) > LONG_RUN
    telling = many or (one_way and np.count_nonzero(steps) > 1)
    return bool(telling and numbered_times(numbers, weekly=False))


def are_dotted_months(numbers: Array) -> bool:
    """Whether numbers such as 11.2023 and 1.2024 all spell a month and its year."""
    months = dotted_months(numbers)
    # Forecasts that all lie near 3.2 have one month, and different years.
    return months is not None and len(np.unique(months.astype("M8[M]").astype(int) % 12)) > 2


def read_clock(raw: RawTable, column: int, order: str | None) -> Clock:
    """Read a column as times. `order` is one of DATE_ORDERS, if the user gave it."""
    values = raw.columns[column]
    if values.dtype.kind == "M":
        return _dated(raw, column, raw.kinds.get(column, "dates"), [values])
    if not raw.is_numeric(column) or _has_dotted_october(raw.sample(column)):
        return _written(raw, column, order)
    try:
        numbers = replace(raw, markers=()).numbers([column])[:, 0]
    except BoundlabError as error:
        raise UnreadableTimes(str(error)) from None
    if (months := dotted_months(numbers)) is not None:
        return _dated(raw, column, "months", [months])
    name = raw.names[column]
    counts = names_a_time(name) and not names_a_date(name)
    if not counts and (found := numbered_times(numbers, weekly="week" in name.lower())):
        return _dated(raw, column, found[0], [found[1]])
    if not counts and (spelt := dates_before_years(numbers, order)):
        return _dated(raw, column, *spelt)
    _require_plain_numbers(raw, column, numbers)
    return Clock(raw, column, [-numbers if counts_down(name) else numbers], "numbers")


def _require_plain_numbers(raw: RawTable, column: int, numbers: Array) -> None:
    """Refuse numbers such as 12.23 and 01.24, which sorting would take out of their true order."""
    firsts = np.sort(np.unique(numbers[:_ROWS], return_index=True)[1])
    firsts = firsts[np.isfinite(numbers[firsts])][:_LABELS]
    name, texts = raw.names[column], [raw.cell(row, column) for row in firsts]
    named = names_a_date(name) and not words(name)[-1].startswith("time")
    if may_be_dates(numbers[firsts], texts, named=named):
        raise UnreadableTimes(
            f"{raw.place(firsts[0], column)}: {texts[0]!r} may be a number, or have parts such as "
            "a month and a year, and the two give different orders. Write dates as 2024-01-31, "
            "months as 2024-01, and other rounds as 1, 2, 3."
        )


def _has_dotted_october(sample: Sequence[str]) -> bool:
    """Whether labels such as 2023.9 and 2023.10 are months, whose order numbers would lose."""
    months = all(re.fullmatch(r"(19|20)\d\d\.(0?[1-9]|1[0-2])", text) for text in sample)
    return months and any(text.endswith(".10") for text in sample)


def _written(raw: RawTable, column: int, order: str | None) -> Clock:
    """Read a column of text as dates, periods or counts, parsing each distinct cell once."""
    import pandas as pd

    codes, cells = pd.factorize(raw.columns[column])
    stripped = [cell.strip() for cell in cells]
    filled = np.flatnonzero([text.lower() not in MISSING for text in stripped])
    if not (texts := [stripped[i] for i in filled.tolist()]):
        return Clock(raw, column, [np.full(len(raw), np.nan)], "numbers")
    codes = pd.Index(filled).get_indexer(codes)
    kind, readings = written_times(texts, order)
    if whole := [times for times in readings if not np.isnat(times).any()]:
        missing = np.datetime64("NaT", "us")
        return _dated(raw, column, kind, [np.append(times, missing)[codes] for times in whole])
    if (numbers := counted(texts)) is not None:
        return Clock(raw, column, [np.append(numbers, np.nan)[codes]], "numbers")
    if may_count_down(texts):
        raise UnreadableTimes(
            f"{raw.place(0, column)}: the dash in {texts[0][:60]!r} may be a minus or a hyphen. "
            "Write a count that falls as -8, and one that rises as 8."
        )
    if readings:
        bad = int(min(map(np.isnat, readings), key=np.sum).argmax())
    else:  # the first cell that is not spelt like the periods above it
        bad = bisect_left(range(1, len(texts)), True, key=lambda n: not written_periods(texts[:n]))
    like = f"a {order + ' ' if order else ''}date like the others" if bad else "a date or period"
    raise UnreadableTimes(
        f"{raw.place(int((codes == bad).argmax()), column)}: {texts[bad][:60]!r} is not {like}"
        f"{' that can be read' * (not bad)}. Write dates as 2024-01-31, and periods as 2024Q1."
    )


def counted(texts: Sequence[str]) -> Array | None:
    """The numbers in labels that differ in nothing else, such as Week 1 and Week 2."""
    found = [*filter(None, map(_COUNTED.fullmatch, texts))]
    wordings = {tuple(words(f"{match[1]} {match[3]}".lower())) for match in found}
    if len(found) < len(texts) or len(wordings) != 1 or may_count_down(texts):
        return None
    return np.asarray(signs_of(texts) * np.array([match[2] for match in found], dtype=float))


def counting_direction(raw: RawTable, column: int, rows: Array) -> int:
    """1 if a column counts up along these rows as a time would, -1 if it counts down, else 0.

    This finds times that neither their name nor their spelling gives away, such as GW24 or
    Excel's serial dates. Row numbers and columns such as a horizon are not times.
    """
    name = raw.header[column] if raw.header else raw.names[column]
    if numbers_rows(name) or names_a_dimension(name) or raw.columns[column].dtype.kind == "M":
        return 0
    cells = raw.columns[column][rows[:_ROWS]]
    if not raw.is_text(column):
        cells = cells[~np.isnan(cells)]
    cells = np.append(cells[:1], cells[1:][cells[1:] != cells[:-1]])[:_LABELS]
    if raw.is_text(column):
        texts = [text.strip() for text in cells if not is_missing(text)]
        decimals = np.array([number(text, raw.usual_mark) for text in texts], dtype=float)
        numbers = counted(texts) if np.isnan(decimals).any() else decimals
    else:
        numbers = cells.astype(float)
    if numbers is None or len(numbers) < 4:
        return 0
    serial = any(low <= numbers.min() and numbers.max() < high for low, high in _SERIALS)
    steps = np.diff(-numbers if counts_down(name) else numbers)
    if not serial and (not np.isfinite(numbers).all() or (numbers % 1).any()):
        # Decimals count only as labels such as 1.1, 1.2 and 1.3 do, with a step on every row.
        labels = len(numbers) == min(len(rows), _LABELS) > 4 and numbers.min() >= 1
        shares = {step: np.isclose(steps, step).mean() for step in (0.1, 0.01, -0.1, -0.01)}
        needed = 1 if len(steps) < LONG_RUN else 0.75
        return next((int(np.sign(step)) for step in shares if labels and shares[step] >= needed), 0)
    usual = np.median(steps)
    # Months differ in length by a tenth, and weekends or a new season interrupt a count.
    slack, share = (abs(usual) / 9, 0.75) if serial or len(steps) > 4 else (0, 1)
    steady = np.mean(abs(steps - usual) <= slack) >= share
    one_way = serial and len(steps) >= LONG_RUN and (steps * usual > 0).all()
    return int(np.sign(usual)) if steady or one_way else 0


def _dated(raw: RawTable, column: int, kind: str, readings: Sequence[Array]) -> Clock:
    distinct: list[Array] = []
    for times in readings:
        ticks = np.where(np.isnat(times), np.nan, times.astype("M8[us]").astype(np.int64))
        if not any(np.array_equal(ticks, other, equal_nan=True) for other in distinct):
            distinct.append(ticks)
    if kind == "dates":
        kind = "times of day" if (distinct[0] % DAY > 0).any() else "days"
    return Clock(raw, column, distinct, kind)
