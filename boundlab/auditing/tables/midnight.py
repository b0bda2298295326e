"""Times of day that start again under one date.

A gas day runs from 6:00 to 5:00, hours that are named by their end run from 1 to 23 and then 0, and
a 12-hour clock with no AM or PM has 1:00 after 12:00.
"""

from dataclasses import replace

import numpy as np

from boundlab.auditing.tables.time_columns import DAY, Clock
from boundlab.numerics.arrays import Array


def across_midnight(clock: Clock) -> Clock:
    """The clock, with each day's hours in their listed order if they plainly start again."""
    if clock.kind != "times of day":
        return clock
    readings = []
    for times in clock.readings:
        start, sure = _start_of_day(times)
        readings.append(_days_from(start, times) if sure else times)
    return replace(clock, readings=readings)


def hours_may_start_again(clock: Clock, rows: Array) -> bool:
    """Whether rows that are out of order by the clock may be in order, by hours that wrap."""
    if clock.kind != "times of day" or 0 not in clock.directions(rows):
        return False
    hours = clock.readings[0][rows] % DAY // (DAY / 24)
    twelve_hours = np.nanmin(hours) == 1 and np.nanmax(hours) == 12
    return bool(twelve_hours) or any(_start_of_day(times[rows])[0] for times in clock.readings)


def _days_from(start: float, times: Array) -> Array:
    """The times, where those before the time of day `start` come at the end of their date."""
    return np.asarray(times + DAY * (times % DAY < start))


def _start_of_day(times: Array) -> tuple[float, bool]:
    """The time at which days must start for these times to be in order, or 0 if none helps.

    It is sure if the hours wrap on several days, in a step no longer than their others.
    """
    import pandas as pd

    distinct = pd.unique(times[~np.isnan(times)])
    if (np.diff(distinct) > 0).all() or (np.diff(distinct) < 0).all():
        return 0, False
    for way in (1, -1):
        listed = distinct[::way]
        same_day = np.diff(listed // DAY) == 0
        steps = np.diff(listed)[same_day]
        rises, wraps = steps[steps > 0], steps[steps < 0]
        # With no rises, a table that is read from its end just has its newest day first.
        if not len(wraps) or (way < 0 and not len(rises)):
            continue
        start = listed[0 if same_day.all() else same_day.argmin() + 1] % DAY
        for each in (start, listed[0] % DAY):
            if (np.diff(_days_from(each, listed)) > 0).all():
                smooth = len(rises) and (wraps % (DAY / 2)).max() <= rises.max()
                return each, bool(smooth and len(wraps) > 1)
    return 0, False
