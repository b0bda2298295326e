"""The order in which rounds are played."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

import numpy as np

from boundlab.advice import option
from boundlab.auditing.tables.dates import may_count_down
from boundlab.auditing.tables.forecasts import Forecasts
from boundlab.auditing.tables.layout import Layout
from boundlab.auditing.tables.midnight import across_midnight, hours_may_start_again
from boundlab.auditing.tables.names import names_a_date, names_a_time, names_the_rounds_date
from boundlab.auditing.tables.period_labels import (
    doubtful_periods,
    plainly_run_forwards,
    time_direction,
)
from boundlab.auditing.tables.raw_table import RawTable
from boundlab.auditing.tables.split_times import across_new_year
from boundlab.auditing.tables.ties import counter_of_ties
from boundlab.auditing.tables.time_columns import (
    Clock,
    UnreadableTimes,
    counted,
    counting_direction,
    find_clocks,
    holds_times,
    read_clock,
)
from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Array

_YEARLY = ("years", "seasons")


def ordering_clock(
    raw: RawTable, rows: Array, layout: Layout, used: Collection[int]
) -> tuple[Clock | None, bool]:
    """The column that times these rows, and whether they need sorting by it.

    `used` are the columns of forecasts and outcomes.
    """
    if layout.file_order:
        return None, False
    if layout.time is not None:
        column = raw.find(layout.time)
        return _unwrapped(read_clock(raw, raw.parts.get(column, column), layout.dates)), True
    # A long table may list one expert after another, so rounds that are times give the order.
    if layout.long and holds_times(raw, column := raw.find(layout.round)):
        try:
            clock = read_clock(raw, column, layout.dates)
        except UnreadableTimes as error:
            if not plainly_run_forwards(raw, column, rows):
                raise BoundlabError(f"{error} {_keep()}") from None
        else:
            clock = _clock_of_rounds(_unwrapped(clock), rows, layout, used)
            _require_sure_hours(clock, rows)
            return clock, True
    if layout.long:
        used = {*used, raw.find(layout.expert)}
    clocks, unreadable = find_clocks(raw, used, layout.dates)
    moving = _moving(clocks, rows)
    # A column that cannot be read may hold the order, unless dates finer than years give it.
    if not any(clock.dated and clock.kind not in _YEARLY for clock in moving):
        for column, fault in unreadable.items():
            varies = len(np.unique(raw.labels(column)[0][rows])) > 1
            if varies and not plainly_run_forwards(raw, column, rows):
                raise BoundlabError(f"{fault} {_keep()}")
    if not moving:
        _require_no_countdown(raw, rows, used)
    exact = [clock for clock in moving if _times_every_round(clock, rows)]
    if not any(clock.dated for clock in exact):
        timed = {*used, *raw.parts, *(clock.column for clock in clocks)}
        _require_no_doubtful_periods(raw, rows, timed, moving, counted_rounds=bool(exact))
    if moving:
        clock, unsorted = _agreed(moving, rows)
        _require_dated_ends(clock, rows)
        if unsorted:
            _require_sure_hours(clock, rows)
            taken = {*used, *raw.parts, *(each.column for each in clocks if each.dated)}
            spare = (column for column in range(len(raw.names)) if column not in taken)
            _require_no_other_time(clock, rows, spare, moving)
            return clock, True
        ties = counter_of_ties(raw, rows, clock.readings[0][rows], used, backwards=False)
        return clock, ties is not None and ties[0] < 0
    return None, False


def _unwrapped(clock: Clock) -> Clock:
    return across_midnight(across_new_year(clock))


def _require_sure_hours(clock: Clock, rows: Array) -> None:
    if hours_may_start_again(clock, rows):
        how = "goes back within a day, as on a 12-hour clock or when a day runs past midnight"
        raise _two_orders(clock, how)


def _require_no_other_time(
    clock: Clock, rows: Array, columns: Iterable[int], moving: Sequence[Clock]
) -> None:
    """Refuse to sort by dates, such as those of edits, against a time that is already in order.

    Dates that are plainly the rounds' own overrule a game's number, or a month that many share.
    """
    raw = clock.raw
    ways = {each.column: each.directions(rows) for each in moving}
    for column in columns:
        name, cells = raw.names[column], raw.columns[column][rows]
        changes = np.append(0, np.cumsum(cells[1:] != cells[:-1]))
        own_time = names_a_time(name) and changes[-1] == len(rows) - 1
        if changes[-1] < 2 or (names_the_rounds_date(clock.name) and not own_time):
            continue
        way = next(iter(ways.get(column, ())), 0) or time_direction(raw, column, rows)
        ranks = way * changes
        sorts = (ranks[np.lexsort((ranks, times[rows]))] for times in clock.readings)
        if way and all((np.diff(each) < 0).any() for each in sorts):
            how = f"is not in order, and {name!r} gives another order"
            raise _two_orders(clock, how, upturned=way < 0)


def _clock_of_rounds(clock: Clock, rows: Array, layout: Layout, used: Collection[int]) -> Clock:
    """A long table's own rounds, unless they are numbers of weeks or months, which start again."""
    if clock.dated:
        return clock
    numbers = clock.readings[0][rows]
    steps = np.diff(np.append(numbers, numbers[0]))
    # Read as a circle, a count that passes New Year turns only once, and not at the table's end.
    turns = [np.flatnonzero(steps * way < 0) for way in (1, -1)]
    once = any(len(turn) == 1 for turn in turns) and clock.directions(rows) == {0}
    wraps = once and len(rows) > 3 and numbers.max() in (12, 52, 53) and numbers.min() <= 1
    if wraps or names_a_date(clock.name):
        others = _moving(find_clocks(clock.raw, used, layout.dates)[0], rows)
        if dates := next((each for each in others if each.dated), None):
            if not names_the_rounds_date(dates.name):
                _require_no_other_time(dates, rows, [clock.column], [clock])
            return dates
    if wraps:
        raise BoundlabError(
            f"The column {clock.name!r} starts again, as weeks and months do at New Year. Add a "
            f"column named year, or give {option('time', clock.name)} to play the lowest number "
            f"first. {_keep()}"
        )
    return clock


def _times_every_round(clock: Clock, rows: Array) -> bool:
    """Whether a clock leaves no room for finer periods, as a year that repeats does."""
    coarse = clock.kind in (*_YEARLY, "halves", "quarters")
    return not coarse or len(np.unique(clock.readings[0][rows])) == len(rows)


def _require_no_doubtful_periods(
    raw: RawTable,
    rows: Array,
    used: Collection[int],
    moving: Sequence[Clock],
    *,
    counted_rounds: bool,
) -> None:
    """Where a column counts the rounds, only periods that run backwards are heeded."""
    for column, name in enumerate(raw.names):
        labels = None if column in used else doubtful_periods(raw, column, rows)
        if labels is None or (counted_rounds and not (labels.periods and labels.run_backwards())):
            continue
        fix = "Add a column of dates, written as 2024-01-31, 2024-01 or 2024Q1."
        counts = counted(labels.texts) is not None and not (labels.dated or labels.recur)
        if may_count_down(labels.texts):
            fix = f"The dash may be a minus or a hyphen. {fix}"
        elif counts and not _sorts_against_dates(raw, column, rows, moving):
            fix = f"Give {option('time', name)} to play the rounds in the order of its numbers."
        raise BoundlabError(
            f"The column {name!r} seems to hold periods, from {labels.texts[0][:60]!r} to "
            f"{labels.texts[-1][:60]!r}, and they may not run forwards. {fix} {_keep()}"
        )


def _sorts_against_dates(raw: RawTable, column: int, rows: Array, clocks: Sequence[Clock]) -> bool:
    """Whether sorting by a count would mix up the years, as it does if the count starts again."""
    with suppress(UnreadableTimes):
        count = read_clock(raw, column, None)
        order = rows[count.readings[0][rows].argsort(kind="stable")]
        return any(clock.dated and _disagree(count, clock, order) for clock in clocks)
    return False


def _require_dated_ends(clock: Clock, rows: Array) -> None:
    """If only rows at the ends of a table have no date, they may be summaries such as medians."""
    undated = np.isnan(clock.readings[0][rows])
    if clock.dated and undated.any() and (np.diff(np.flatnonzero(~undated)) == 1).all():
        raise BoundlabError(
            f"{clock.raw.place(rows[undated.argmax()], clock.column)}: there is no time, so this "
            "may be a row of totals. Remove it or fill the time in, or give "
            f"{option('file_order', True)} to play every row as it stands."
        )


def _require_no_countdown(raw: RawTable, rows: Array, used: Collection[int]) -> None:
    """In a table with no known time, a column that counts down may be one that runs backwards."""
    for column, name in enumerate(raw.names):
        if column not in used and counting_direction(raw, column, rows) < 0:
            fix = "put the oldest row first"  # sorting would mix up a count that starts again
            with suppress(UnreadableTimes):
                if read_clock(raw, column, None).directions(rows) == {-1}:
                    fix = f"give {option('time', name)} to play the rounds in its order"
            raise BoundlabError(
                f"The column {name!r} runs backwards, from {raw.cell(rows[0], column)} to "
                f"{raw.cell(rows[-1], column)}. If it is a time, {fix}. {_keep()}"
            )


def _moving(clocks: Sequence[Clock], rows: Array) -> list[Clock]:
    """The clocks that change along these rows: dates before counts, and the finest first."""
    moving = [clock for clock in map(_unwrapped, clocks) if clock.directions(rows) != {None}]
    if len(moving) > 1:
        moving.sort(key=lambda c: (not c.dated, -len(np.unique(c.readings[0][rows]))))
    return moving


def _agreed(clocks: Sequence[Clock], rows: Array) -> tuple[Clock, bool]:
    """Choose the clock that gives the order, and say whether the rows need sorting by it.

    Rows are sorted by dates unless another column contradicts them. They are never sorted by a
    count, which must already run forwards.
    """
    finest, ways = clocks[0], {clock: clock.directions(rows) for clock in clocks}
    backwards = [clock for clock in clocks if -1 in ways[clock]]
    forwards = [clock for clock in clocks if 1 in ways[clock]]
    if finest in forwards and not any(c.dated or not finest.dated for c in backwards):
        return finest, False
    # A fiscal year's months, or a winter's weeks, do not start at 1.
    cyclic = finest.column in finest.raw.parts.values() and finest.kind in ("months", "weeks")
    plain_year = finest.name.lower().startswith(("year,", "yr,")) and finest.kind == "months"
    rival = None
    if finest.dated and (finest in backwards or plain_year or not cyclic):
        order = rows[finest.readings[0][rows].argsort(kind="stable")]
        counting = [clock for clock in forwards if not names_a_date(clock.name)]
        others = (clock for clock in clocks[1:] if clock.dated or clock in counting)
        rival = next((c for c in others if _disagree(finest, c, order)), None)
        if rival is None:
            return finest, True
    if not backwards and any(clock.dated or not finest.dated for clock in forwards):
        return forwards[0], False
    clock = (backwards or clocks)[0]
    how = "runs backwards" if backwards else "is not in order"
    if other := rival if clock is finest else finest:
        how += f", and {other.name!r} gives another order"
    raise _two_orders(clock, how)


def _two_orders(clock: Clock, how: str, *, upturned: bool = False) -> BoundlabError:
    """The table's own order is no remedy if it is `upturned`, with the newest row first."""
    first = "put the oldest row first and give " if upturned else ""
    return BoundlabError(
        f"The column {clock.name!r} {how}. Give {option('time', clock.name)} to play the rounds "
        f"in its order, or {first}{option('file_order', True)} to keep the table's."
    )


def _disagree(finest: Clock, other: Clock, order: Array) -> bool:
    """Whether `other` ever falls while `finest` rises, along rows that are sorted by `finest`."""
    times = finest.readings[0][order]
    sorts = (order[np.lexsort((reading[order], times))] for reading in other.readings)
    return not any(other.directions(rows) & {1, None} for rows in sorts)


def in_order(
    table: Forecasts, clock: Clock, rounds: Array | None, used: Collection[int]
) -> Forecasts:
    """Sort the rounds by a clock. Ties go the way of a column that counts them, or of the table.

    `rounds` gives each row's round in a long table, where a round is as late as its latest row.
    """
    if rounds is None:
        times = clock.times(table.rows)
    else:
        rows = np.flatnonzero(np.isin(rounds, rounds[table.rows]))
        latest = np.full(rounds.max() + 1, -np.inf)
        np.maximum.at(latest, rounds[rows], clock.times(rows))
        times = latest[rounds[table.rows]]
    backwards = bool(times[0] > times[-1] and (np.diff(times) <= 0).all())
    ties = counter_of_ties(clock.raw, table.rows, times, used, backwards=backwards)
    way = ties[0] if ties else -1 if backwards else 1
    order = np.lexsort((way * np.arange(len(times)), times))
    flipped = backwards and way < 0
    notes = [
        f"Rounds are in the order of {clock.name}{clock.span(times)}"
        + (": the table runs backwards, so its last row is played first." if flipped else ".")
    ]
    if (np.diff(times[order]) == 0).any():
        how = f"in the direction of {ties[1]}" if ties and (way < 0) != backwards else None
        notes.append(f"Rounds with the same time are played {how or 'one after another'}.")
    return table.rounds(order).noting(*notes)


def _keep() -> str:
    return f"To keep the table's order, give {option('file_order', True)}"
