"""The order of rounds that have the same time."""

from collections.abc import Collection

import numpy as np

from boundlab.advice import option
from boundlab.auditing.tables.dates import on_24_hour_clock
from boundlab.auditing.tables.names import counts_down, names_a_count, names_a_dimension
from boundlab.auditing.tables.raw_table import RawTable, is_missing
from boundlab.auditing.tables.time_columns import LONG_RUN, counted
from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Array

_PAIRS = 200  # neighbouring rows that show which way a column counts


def counter_of_ties(
    raw: RawTable, rows: Array, times: Array, used: Collection[int], *, backwards: bool
) -> tuple[int, str] | None:
    """The way, 1 or -1, in which a column counts rows with the same time, and the column's name.

    A name such as game is heeded first. Any other is heeded only if the table runs `backwards`,
    where it can do no more than keep the rows of each time as they are listed.
    """
    pairs, tied = np.column_stack([rows[:-1], rows[1:]]), np.diff(times) == 0
    within, between = pairs[tied][:_PAIRS], pairs[~tied][:_PAIRS]
    named: dict[int, str] = {}
    others: dict[int, str] = {}
    for column, name in enumerate(raw.names):
        if column in used or names_a_dimension(name) or not (backwards or names_a_count(name)):
            continue
        steps = _steps(raw, column, within)
        if len(ways := {*np.sign(steps[steps != 0])}) != 1:
            continue
        way = int(ways.pop())
        # A column that counts against the time from the first row to the last only numbers them.
        if (way > 0) == backwards and (way * _steps(raw, column, between) > 0).all():
            continue
        if np.count_nonzero(steps) >= LONG_RUN or (names_a_count(name) and abs(steps).max() == 1):
            (named if names_a_count(name) else others).setdefault(way, name)
    if len(found := named or others) > 1:
        raise BoundlabError(
            f"Among rounds with the same time, {found[1]!r} runs forwards and {found[-1]!r} "
            f"backwards. List the rows in the order of play, and give {option('file_order', True)}"
        )
    return next(iter(found.items()), None)


def _steps(raw: RawTable, column: int, pairs: Array) -> Array:
    """How far a column counts on within each pair of rows. It is empty if it holds no counts."""
    cells = ([raw.cell(row, column) for row in pair] for pair in pairs)
    texts = (text for pair in cells if not any(map(is_missing, pair)) for text in pair)
    numbers = counted([on_24_hour_clock(text).replace(":", "") for text in texts])  # 9:30 is 930
    steps = np.empty(0) if numbers is None else numbers[1::2] - numbers[::2]
    return -steps if counts_down(raw.names[column]) else steps
