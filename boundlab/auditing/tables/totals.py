"""Finding the rows of totals or averages that spreadsheets add to a table."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import islice, pairwise, product

import numpy as np

from boundlab.advice import option
from boundlab.auditing.tables.names import folded, names_an_index, numbers_rows
from boundlab.auditing.tables.raw_table import RawTable, is_missing, is_number, is_text
from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Array

_WORDS = ("total", "totals", "grand total", "sum", "mean", "average", "avg")
_SUBTOTAL = re.compile(r"\b(?:(?:sub)?totals?|sum|mean|average)\b", re.IGNORECASE)
# These may label a summary, but a round too: Max is a name.
_STATISTIC = re.compile(
    rf"{_SUBTOTAL.pattern}|\b(?:median|m(?:in|ax)(?:imum)?|r?mse|mae|s?mape|bias|sd|std|stdev|"
    r"variance|count|overall|summary|avg|ytd|geomean|wins)\b",
    re.IGNORECASE,
)
_NEARBY = 20  # rows that show what the labels of a round look like
_BLOCK = 4  # the most rows of totals, one after another, that are looked for
_COLUMNS = 50  # columns of numbers that are added up
# A row is left out if a true round would match the sums or means with less than this chance.
_CHANCE, _CHANCE_IF_SUSPECT = 1e-5, 0.05
_CHANCE_TO_ASK = 1e-3  # below this, the table is refused instead
_COARSE = 0.005  # experts may well agree on a number that matches by a greater chance than this

# A column's numbers, or None if it has a cell that is no number.
_Numbers = Callable[[int], Array | None]


def without_totals(raw: RawTable, suspects: int = 0) -> RawTable:
    """Leave out the first or last rows that summarise the others, and note it.

    Less evidence is needed until as many rows as `suspects` are left out.
    """
    while len(filled := np.flatnonzero(~raw.blank)) > 1:
        numbers = _numbers_of(raw)
        limit = _CHANCE_IF_SUSPECT if raw.totals < suspects else _CHANCE
        if word := _summary_word(raw, filled[-1]):
            rows, why = filled[-1:], f"says {word!r}"
        elif len(rows := _summaries(raw, numbers, filled[::-1], limit)):
            why = "holds the sums or means of the rows above"
        elif len(rows := _summaries(raw, numbers, filled, limit)):
            why = "holds the sums or means of the rows below"
        else:
            break
        notes = (
            *raw.notes,
            *(f"Left out {raw.unit} {at}, which {why}." for at in raw.places[rows]),
        )
        kept = np.arange(len(raw))
        raw = raw.rows(kept < rows[-1] if rows[0] == filled[-1] else kept > rows[-1])
        raw = replace(raw, notes=notes, totals=raw.totals + len(rows))
    return raw


def without_totals_of(raw: RawTable, other: RawTable) -> RawTable:
    """Look again at a table that is longer than the `other` by just that one's rows of totals."""
    longer = len(raw) - len(other) == other.totals - raw.totals > 0
    return without_totals(raw, other.totals) if longer else raw


def require_no_subtotals(raw: RawTable, rows: Array, used: Collection[int]) -> None:
    """Refuse rows that may summarise others, but not so plainly as to be left out unasked."""
    numbers = _numbers_of(raw)
    _require_no_last_summary(raw, numbers, rows)
    _require_no_labelled_subtotals(raw, numbers, rows, used)
    _require_no_statistics(raw, rows)


def _require_no_last_summary(raw: RawTable, numbers: _Numbers, rows: Array) -> None:
    last, others = rows[-1], rows[-2::-1]
    after_a_gap = np.flatnonzero(np.diff(raw.places[rows]) > 1).tolist() == [len(rows) - 2]
    limit = _CHANCE_IF_SUSPECT if after_a_gap else _CHANCE_TO_ASK
    coarse = len(rows) > 3 and (
        _summarises(raw, numbers, last, others, _CHANCE_TO_ASK)
        or _chance_of_whole_row(raw, numbers, last, others) < limit
    )
    # A row of means may have other statistics below it.
    near_the_end = range(max(_NEARBY // 2, len(rows) - _BLOCK), len(rows) - 1)
    above = (i for i in near_the_end if _summarises(raw, numbers, rows[i], rows[:i][::-1], _CHANCE))
    if (first := next(above, None)) or coarse:
        raise BoundlabError(
            f"{raw.source}, {raw.unit} {raw.places[rows[first or -1]]}: this row may hold the sums "
            f"or means of those above it. Remove it{' and those below' * bool(first)}, or "
            f"{_keep()}."
        )


def _require_no_labelled_subtotals(
    raw: RawTable, numbers: _Numbers, rows: Array, used: Collection[int]
) -> None:
    """Refuse rows with no label, or one such as Subtotal, that add up the rows just above them."""
    for column in range(len(raw.columns)):
        if column in used or (raw.is_numeric(column) and not names_an_index(raw.names[column])):
            continue
        codes, labels = raw.labels(column)
        odd = [is_missing(text) or text == "NaT" or bool(_SUBTOTAL.search(text)) for text in labels]
        marked = np.flatnonzero(np.array([*odd, True])[codes[rows]])
        blocks = [rows[a + 1 : b + 1][::-1] for a, b in pairwise([-1, *marked[:_NEARBY]])]
        blocks = [block for block in blocks if len(block) > 2]
        chances = [_chance(numbers, used, block[0], block[1:]) for block in blocks]
        if 2 * chances.count(1) < len(chances) and math.prod(chances) < _CHANCE_TO_ASK:
            raise BoundlabError(
                f"{raw.place(blocks[int(np.argmax(np.less(chances, 1)))][0], column)}: this row "
                "holds the sums or means of those just above it. Remove the subtotals, or "
                f"{_keep()}."
            )


def _require_no_statistics(raw: RawTable, rows: Array) -> None:
    """Refuse a first or last row that has no date, and alone has a label such as Median or RMSE."""
    for ordered in (rows[::-1], rows) if len(rows) > _BLOCK else ():
        row, others = ordered[0], ordered[min(_BLOCK, len(rows) - _BLOCK) :][:_NEARBY]
        for column in filter(raw.is_text, range(len(raw.columns))):
            found = (_STATISTIC.search(raw.cell(each, column)) for each in (row, *others))
            if next(found) and not any(found) and _suspect_cells(raw, row, others)[0]:
                raise BoundlabError(
                    f"{raw.place(row, column)}: {raw.cell(row, column)[:60]!r} may be a summary of "
                    f"the other rows. Remove it, or {_keep()}."
                )


def _keep() -> str:
    return f"give {option('file_order', True)} to play every row as it stands"


def _numbers_of(raw: RawTable) -> _Numbers:
    """Read each column only when it is needed, and only once."""

    @cache
    def numbers(column: int) -> Array | None:
        try:
            return raw.numbers([column])[:, 0]
        except BoundlabError:  # reported if the column is used
            return None

    return numbers


def _summary_word(raw: RawTable, row: int) -> str | None:
    """A label such as Total that this row has, and no row above it."""
    for column in filter(raw.is_text, range(len(raw.columns))):
        cells = raw.columns[column]
        if folded(cells[row]).rstrip(":") in _WORDS and cells[row] not in cells[:row]:
            return raw.cell(row, column)
    return None


def _summaries(raw: RawTable, numbers: _Numbers, rows: Array, limit: float) -> Array:
    """The first few of these rows, if each of them summarises all of the rest."""
    for size in range(1, min(_BLOCK, len(rows) - 3) + 1):
        if all(_summarises(raw, numbers, row, rows[size:], limit) for row in rows[:size]):
            return rows[:size]
    return rows[:0]


def _summarises(raw: RawTable, numbers: _Numbers, row: int, others: Array, limit: float) -> bool:
    """Whether a row holds the sums or means of the `others`, which are listed nearest first."""
    columns, odd = _suspect_cells(raw, row, others)
    return _chance(numbers, columns, row, others) < (_CHANCE_IF_SUSPECT if odd else limit)


def _suspect_cells(raw: RawTable, row: int, others: Array) -> tuple[list[int], bool]:
    """The columns of a row's numbers, and whether its label is odd. None if the label fits."""
    width = len(raw.columns)
    shown = sorted({*range(min(width, _COLUMNS)), *range(max(0, width - 3), width)})
    labels = {_label_fits(raw, [row, *others[:_NEARBY]], column) for column in shown}
    odd = False in labels
    return [i for i in shown if (odd or True not in labels) and is_number(raw.cell(row, i))], odd


def _chance_of_whole_row(raw: RawTable, numbers: _Numbers, row: int, others: Array) -> float:
    """1 unless a row's numbers are all sums or all means, and else the chance of that by luck.

    Such a row may be unlikely even where its numbers are too coarse to be so one by one.
    """
    names = raw.header or raw.names
    read = (numbers(i) for i in _suspect_cells(raw, row, others)[0] if not numbers_rows(names[i]))
    columns = [(values[row], values[others]) for values in read if values is not None]
    columns = [(own, rest) for own, rest in columns if np.fmin.reduce(rest) < np.fmax.reduce(rest)]
    if len(columns) < 2:
        return 1.0
    if all(_is_outlying_sum(own, rest[~np.isnan(rest)]) for own, rest in columns):
        return 0.0
    own, rest = np.array([x for x, _ in columns]), np.column_stack([x for _, x in columns])
    means, digits = np.nanmean(rest, axis=0), np.array([*map(_last_digit, own)])
    if not (abs(own - means) <= 0.501 * np.minimum(0.1, digits)).all():
        return 1.0
    return _chance_of_middle(own, np.where(np.isnan(rest), own, rest))


def _is_outlying_sum(value: float, others: Array) -> bool:
    gap = max(others.min() - value, value - others.max())
    return bool(gap >= np.ptp(others) / 2 and abs(value - others.sum()) <= _last_digit(value) / 2)


def _chance_of_middle(middle: Array, rows: Array) -> float:
    """The chance that one more of these rows is the one at their `middle`, digit for digit.

    It is a normal density at its mean, so columns that move together are little further evidence.
    """
    steps = np.array([min(map(_last_digit, column)) for column in rows[:_NEARBY].T])
    if (np.array([*map(_last_digit, middle)]) < steps).any():
        return 0.0  # no row nearby has so many digits
    variances = np.linalg.eigvalsh(np.cov(rows / steps, rowvar=False))
    normal = np.prod(np.maximum(1, 2 * np.pi * variances) ** -0.5)
    return float(max(normal, (rows == middle).all(axis=1).mean()))


def _chance(numbers: _Numbers, columns: Collection[int], row: int, others: Array) -> float:
    """1 unless half of a row's numbers are sums or means, and else the chance of that by luck."""
    chances: dict[float, float] = {}
    for column in islice(columns, _COLUMNS):
        if (values := numbers(column)) is None or np.isnan(value := float(values[row])):
            continue
        rest = values[others]
        if len(rest := rest[~np.isnan(rest)]) and (rest != value).any():
            chance = _chance_of_match(value, rest)
            # Columns that repeat one another are no further evidence, nor is a shared round number.
            shared = chance > _COARSE or value in (0, 0.5)
            chances[value if shared else float(rest.mean())] = chance
        if 2 * sum(chance > 0.25 for chance in chances.values()) > len(columns):
            break
    matches = [chance for chance in chances.values() if chance <= 0.25]
    return math.prod(matches) if 2 * len(matches) >= len(chances) else 1.0


def _label_fits(raw: RawTable, rows: Sequence[int], column: int) -> bool | None:
    """Whether the first of these rows is labelled like the rest, or None if that is unclear.

    A date among dates fits. An empty cell among labels, or a word among dates, does not. A date
    that repeats its neighbour's, where no other does, may have been filled down.
    """
    own, *rest = (raw.cell(row, column) for row in rows)
    if any(map(is_missing, rest)) or (own == rest[0] and len({*rest}) == len(rest)):
        return None
    if is_missing(own) or own == "NaT":
        return False if all(map(is_text, rest)) or names_an_index(raw.names[column]) else None
    if is_number(own) or not all(re.search(r"\d", text) for text in rest):
        return None
    own, *rest = (re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", text)) for text in (own, *rest))
    return own in rest


def _last_digit(value: float) -> float:
    return 10.0 ** min(0, int(Decimal(f"{value:.9g}").as_tuple().exponent))


def _chance_of_match(value: float, others: Array) -> float:
    """1 if `value` is neither the sum nor the mean, and else a rough chance of that by luck."""
    # A mean of 20.00 is stored as 20, so the digits of the other cells are tried first.
    digits = min(map(_last_digit, [value, *others[:5]])), _last_digit(value)
    # The cells of a sum may each have been rounded after they were added.
    summaries = (others.sum(), 2 * math.sqrt(len(others))), (others.mean(), 1)
    for digit, (summary, slack) in product(digits, summaries):
        rounding = max(digit / 2, 3e-7 * abs(value))  # float32 keeps seven digits
        if (error := abs(value - summary)) <= slack * rounding:
            width = max(error, rounding)
            spread = np.ptp(np.append(others, value))
            return float(max(2 * width / spread, np.mean(abs(others - value) <= width)))
    return 1.0
