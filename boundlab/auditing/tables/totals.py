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
    """Refuse rows with no label, or one such as Subtotal, that add up the rows just above them.

    So is a last row that seems to, but is rounded too coarsely to be left out unasked.
    """
    numbers = _numbers_of(raw)
    keep = f"give {option('file_order', True)} to play every row as it stands"
    last, others = rows[-1], rows[-2::-1]
    if len(rows) > 3 and (
        _summarises(raw, numbers, last, others, _CHANCE_TO_ASK)
        or _has_only_means(raw, numbers, last, others)
    ):
        raise BoundlabError(
            f"{raw.source}, {raw.unit} {raw.places[rows[-1]]}: this row may hold the sums or means "
            f"of those above it. Remove it, or {keep}."
        )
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
                f"holds the sums or means of those just above it. Remove the subtotals, or {keep}."
            )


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


def _has_only_means(raw: RawTable, numbers: _Numbers, row: int, others: Array) -> bool:
    """Whether every number of a row is its column's mean to one decimal or more, as in few rounds.

    Two numbers are enough only if no nearby row is written with the same digits.
    """
    columns = []
    for i in _suspect_cells(raw, row, others)[0]:
        if numbers_rows((raw.header or raw.names)[i]) or (values := numbers(i)) is None:
            continue
        if len(rest := values[others][~np.isnan(values[others])]) and np.ptp(rest):
            if not abs(values[row] - rest.mean()) <= 0.501 * min(0.1, _last_digit(values[row])):
                return False
            columns.append(values[np.append(row, others)])
    if len(columns) < 2:
        return False
    cells = np.nan_to_num(np.column_stack(columns))
    own, *nearby = ([*map(_last_digit, each)] for each in cells[: _NEARBY + 1])
    rare = (cells[1:] == cells[0]).all(axis=1).sum() <= max(1, _CHANCE_IF_SUSPECT * len(others))
    return bool(rare and (cells % 1).any() and (len(columns) > 2 or own not in nearby))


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
