"""Labels that may be periods but are not read as dates, such as S1E5, 14:00 or grudzień.

Rounds are never sorted by them. The only question is whether they cast doubt on the rows' order.
Labels that share a pattern are split into fields, which are numbers and names from the calendar.
After a year and a named month, any field may matter most, so each order of them is one reading.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse, groupby, permutations, product

import numpy as np

from boundlab.auditing.tables.calendar_names import calendar_orders, month_numbers
from boundlab.auditing.tables.dates import WORD, compact_dates, on_24_hour_clock, sign_of
from boundlab.auditing.tables.names import names_a_thing, names_a_time, names_an_id, numbers_rows
from boundlab.auditing.tables.raw_table import RawTable, is_missing
from boundlab.numerics.arrays import Array

_TOKEN = re.compile(rf"\d{{1,15}}|{WORD.pattern}")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_WHOLE = re.compile(r"-?\d+")
# The ending of 1st, and the dots inside an abbreviation.
_IGNORED = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|(?<=\D)\.(?=[^\d\s])")
_CLOCK = re.compile(r"(?<![\d:])([01]?\d|2[0-4])[:h]([0-5]\d)(?::([0-5]\d))?(?!\d)")
_COUNTS = {"w", "cw", "kw", "gw", "gameweek", "matchday", "spieltag", "jornada"}
_WORDINGS = 12  # a year has no more months than this, so labels with more name something else
_SAMPLE = 20_000  # labels that show which way a column runs
_FIELDS = 4  # more fields than this are read only from the left and from the right
_MOST = 0.75  # the share of steps that makes a run, since a new season or a gap interrupts one
_CHANCE, _CHANCE_IF_RECURRING = 0.05, 1e-3
_SHORT = 7  # so few numbers may fall by chance, and small ones such as goals may form a run


@dataclass(frozen=True)
class Labels:
    """A column's labels, in which a run of equal cells counts once.

    Each of the `readings` has a row of fields for each label, with the weightiest first.
    `periods` says that they name times whatever their order, and `dated` that they have a year.
    """

    texts: Sequence[str]
    readings: Sequence[Array]
    periods: bool
    dated: bool

    @property
    def recur(self) -> bool:
        return len({*self.texts}) < len(self.texts)

    def run_forwards(self) -> bool:
        """Without a year, labels may start again once, as at New Year or at midnight."""
        cyclic = self.periods or not _wording(self.texts[0])
        wraps = cyclic and not self.dated and len(self.texts) > 2
        for ranks in map(_ranks, self.readings):
            falls = (np.diff(ranks) <= 0).sum()
            if not falls or (wraps and falls == 1 and ranks[-1] < ranks[0]):
                return True
        return False

    def run_backwards(self) -> bool:
        """Whether more labels are followed by the one before them than chance explains."""
        ranks = [*map(_ranks, self.readings)]
        up, down = (
            max((np.sum(np.diff(way * each) % (each.max() + 1) == 1) for each in ranks), default=0)
            for way in (1, -1)
        )
        chance = (1 / max(1, len({*self.texts}) - 1)) ** down
        unlikely = chance < (_CHANCE_IF_RECURRING if self.recur else _CHANCE)
        return bool(down > up and down >= _MOST * (len(self.texts) - 1) and unlikely)

    def form_a_run(self) -> bool:
        """Whether most labels, once sorted, follow one another by one step."""
        for fields in self.readings:
            steps = np.diff(np.unique(fields, axis=0), axis=0)
            usual = Counter(map(tuple, steps[~steps[:, :-1].any(axis=1)].tolist())).most_common(1)
            again = (steps[:, -1] < 0) & (abs(steps[:, :-1]).max(axis=1, initial=0) == 1)
            if usual and usual[0][1] >= max(3, _MOST * (~again).sum(), again.sum()):
                return True
        return False


def doubtful_periods(raw: RawTable, column: int, rows: Array) -> Labels | None:
    """The labels of these rows, if they look like periods or a count, and are out of order."""
    name = raw.header[column] if raw.header else raw.names[column]
    labels = None if names_a_thing(name) else _labels(raw, column, rows)
    if labels is None or labels.run_forwards():
        return None
    # Without a year, labels that keep coming back are a category, unless they count down.
    if labels.periods and (labels.dated or not labels.recur):
        return labels
    short = len(labels.texts) <= _SHORT
    if raw.is_numeric(column):
        small = short and labels.readings[0].max() < 1000
        if numbers_rows(name) or small or labels.recur:
            return None
    if labels.run_backwards() and (labels.periods or not short or labels.form_a_run()):
        return labels
    names_things = any(
        names_a_thing(x) or names_an_id(x) for x in (name, _wording(labels.texts[0]))
    )
    return labels if not (names_things or labels.recur) and labels.form_a_run() else None


def plainly_run_forwards(raw: RawTable, column: int, rows: Array) -> bool:
    """Whether every one of these rows names a period, and a later one than the row before."""
    labels = _labels(raw, column, rows)
    if labels is None or len(labels.texts) < len(rows[:_SAMPLE]):
        return False
    return labels.periods and labels.run_forwards()


def _labels(raw: RawTable, column: int, rows: Array) -> Labels | None:
    """The column's labels, if most of them share a pattern."""
    cells = raw.columns[column][rows]
    if cells.dtype.kind == "M" or (cells.dtype.kind == "f" and raw.has_fractions(column)):
        return None
    changes = rows[np.append(True, cells[1:] != cells[:-1])][:_SAMPLE]
    texts = _changes(raw.cell(row, column) for row in changes)
    if len(texts) < 2 or (raw.is_numeric(column) and not all(map(_WHOLE.fullmatch, texts))):
        return None
    if not names_an_id(raw.names[column]) and (dates := compact_dates(texts)):
        return Labels(texts, [each.astype(int)[:, None] for each in dates], True, True)
    return _of_one_pattern(texts) or _dates_within(texts)


def _changes(texts: Iterable[str]) -> list[str]:
    return [text for text, _ in groupby(filterfalse(is_missing, texts))]


def _dates_within(texts: Sequence[str]) -> Labels | None:
    """The dates in labels such as Leeds v Hull 5 Jan 2023, which need not be the rounds' own."""
    if not all(map(_YEAR.search, texts)):
        return None
    kept = (
        [x for x in _TOKEN.findall(text) if x.isdecimal() or month_numbers([x])] for text in texts
    )
    labels = _of_one_pattern(_changes(map(" ".join, kept)))
    return labels and replace(labels, periods=False, dated=True)


def _of_one_pattern(texts: Sequence[str]) -> Labels | None:
    tokens = {text: _tokens(text) for text in texts}
    shapes = {text: (*map(str.isdecimal, each),) for text, each in tokens.items()}
    usual, count = Counter(map(shapes.get, texts)).most_common(1)[0]
    if 2 * count <= len(texts) or count < 2:
        return None
    texts = [text for text in texts if shapes[text] == usual]
    return _read(texts, [*zip(*map(tokens.__getitem__, texts), strict=True)])


def _tokens(label: str) -> list[str]:
    """Its numbers and words. A time of day is one number, and segunda-feira is one name."""
    text = _IGNORED.sub("", on_24_hour_clock(label).lower())
    tokens = _TOKEN.findall(_CLOCK.sub(lambda time: "".join(time.groups("00")).zfill(6), text))
    return tokens if any(map(str.isdecimal, tokens)) else [" ".join(tokens)]


def _read(texts: Sequence[str], slots: Sequence[Sequence[str]]) -> Labels | None:
    """The labels with their readings. A slot holds what each label has in one place."""
    sign = np.array([*map(sign_of, texts)])
    numbers = [sign * np.array([*map(int, slot)]) for slot in slots if slot[0].isdecimal()]
    years = [each for each in numbers if ((each >= 1900) & (each < 2100)).all()][:1]
    if any(len(slot[0]) == 3 for slot in slots if slot[0].isdecimal()) or len(slots) == 1:
        years = []  # an invoice's number, such as 2023-107, or a bare count
    choices = [[each] for each in numbers if np.ptp(each) and not (years and each is years[0])]
    words = [slot for slot in slots if not slot[0].isdecimal() and len({*slot}) > 1]
    orders = [calendar_orders(slot) for slot in words]
    if not all(orders):
        # An unknown word beside a year, as in First quarter 2023, may be a part of that year.
        parts = years and orders.count([]) == 1 and len({*words[orders.index([])]}) <= _WORDINGS
        return Labels(texts, [years[0][:, None]], True, True) if parts else None
    first = [years] if years else []
    one_day = bool(years) or len(choices) < 2  # of two numbers, one may be a short year
    for slot, each in zip(words, orders, strict=True):
        ranked = [np.array([ranks[word] for word in slot]) for ranks in each]
        (first if one_day and month_numbers(slot) else choices).append(ranked)
    if not (first or choices):
        return None
    rest = permutations(choices) if len(choices) <= _FIELDS else (choices, choices[::-1])
    readings = [np.column_stack(fields) for order in rest for fields in product(*first, *order)]
    return Labels(texts, readings, bool(years or words) or _names_a_period(texts[0]), bool(years))


def _wording(label: str) -> str:
    return " ".join(WORD.findall(label.lower()))


def _names_a_period(label: str) -> bool:
    """Whether a label is a time of day, or a count such as Week 7."""
    clock = _CLOCK.search(on_24_hour_clock(label))
    return bool(clock) or _wording(label) in _COUNTS or names_a_time(_wording(label))


def _ranks(fields: Array) -> Array:
    return np.unique(fields, axis=0, return_inverse=True)[1]
