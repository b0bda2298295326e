"""Labels that may be periods but are not read as dates, such as S1E5, 14:00 or grudzień.

Rounds are never sorted by them. The only question is whether they cast doubt on the rows' order.
Labels that share a pattern are split into fields, which are numbers and names from the calendar.
After a year and a named month, any field may matter most, so each order of them is one reading.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse, groupby, pairwise, permutations, product

import numpy as np

from boundlab.auditing.tables.calendar_names import (
    calendar_direction,
    calendar_orders,
    month_numbers,
    recited_direction,
)
from boundlab.auditing.tables.dates import (
    WORD,
    compact_dates,
    may_count_down,
    on_24_hour_clock,
    signs_of,
)
from boundlab.auditing.tables.names import (
    COUNTS,
    IN_TURN,
    counts_down,
    names_a_count,
    names_a_dimension,
    names_a_thing,
    names_a_time,
    names_an_id,
    numbers_rows,
)
from boundlab.auditing.tables.raw_table import RawTable, is_missing
from boundlab.numerics.arrays import Array

_TOKEN = re.compile(rf"\d{{1,15}}|{WORD.pattern}")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_DIGIT = re.compile(r"\d")
_SERIAL = re.compile(r"\d{3,}")
_WHOLE = re.compile(r"-?\d+")
# The ending of 1st, the dots inside an abbreviation, and the s by which 2 days differs from 1 day.
_IGNORED = re.compile(
    r"(?<=\d)(?:st|nd|rd|th)\b|(?<=\D)\.(?=[^\d\s])|(?:(?<=day)|(?<=hour|week|year)|(?<=month))s\b"
)
_SIGNS = re.compile("[+\u2013\u2212]")
_CLOCK = re.compile(r"(?<![\d:])([01]?\d|2[0-4])[:h]([0-5]\d)(?::([0-5]\d))?(?!\d)")
_WORDINGS = 12  # a year has no more months than this, so labels with more name something else
_CYCLES = (7, 12)  # the lengths of the calendar's cycles
_WEEKS = 53
_SAMPLE = 20_000  # labels that show which way a column runs
_GLANCE = 500  # labels that show what kind of column it is
_FIELDS = 4  # more fields than this are read only from the left and from the right
_MOST = 0.75  # the share of steps that makes a run, since a new season or a gap interrupts one
_SET = 0.6  # the share of labels with their usual successor, in a cycle such as M, T, W, T, F
_CHANCE, _CHANCE_IF_RECURRING = 0.05, 1e-3
_SHORT = 7  # so few numbers may fall by chance, and small ones such as goals may form a run


@dataclass(frozen=True)
class Labels:
    """A column's labels, in which a run of equal cells counts once.

    Each of the `readings` has a row of fields for each label, with the weightiest first. There
    are none if the labels cannot be put in any order.
    `periods` says that they name times whatever their order, and `dated` that they have a year.
    """

    texts: Sequence[str]
    readings: Sequence[Array]
    periods: bool
    dated: bool

    @classmethod
    def running(cls, texts: Sequence[str], way: int) -> "Labels":
        """Periods that are known to run forwards if `way` is 1, and backwards if it is -1."""
        return cls(texts, [np.arange(len(texts))[::way, None]], periods=True, dated=False)

    @cached_property
    def recur(self) -> bool:
        return any(_ranks(fields).max() + 1 < len(fields) for fields in self.readings[:1])

    def run_forwards(self) -> bool:
        """Without a year, labels may start again once, as at New Year or at midnight."""
        cyclic = self.periods or not _wording(self.texts[0])
        counts_back = any((fields < 0).any() for fields in self.readings)
        wraps = cyclic and not (self.dated or counts_back) and len(self.texts) > 2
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
    if names_a_dimension(name) or _clear_at_a_glance(raw, column, rows):
        return None
    labels = _labels(raw, column, rows)
    if labels is None or labels.run_forwards():
        return None
    short = len(labels.texts) <= _SHORT
    wording = {_wording(labels.texts[0])} - IN_TURN
    things = any(names_a_thing(x) or names_an_id(x) for x in (name, *wording))
    if not counts_down(name) and (names_a_thing(name) or (things and not labels.periods)):
        # Identifiers may come in any order, though they are often given out in turn.
        falling = labels.run_backwards() and (labels.periods or not short)
        heeded = labels.periods or not (names_a_thing(name) or numbers_rows(name))
        return labels if falling and heeded else None
    # Without a year, labels that keep coming back are a category, unless they count down.
    if labels.periods and (labels.dated or not labels.recur):
        return labels
    if raw.is_numeric(column):
        small = short and abs(labels.readings[0]).max() < 1000
        if numbers_rows(name) or small or labels.recur:
            return None
    if labels.run_backwards() and (labels.periods or not short or labels.form_a_run()):
        return labels
    return labels if not labels.recur and labels.form_a_run() else None


def _clear_at_a_glance(raw: RawTable, column: int, rows: Array) -> bool:
    """Whether the first labels of a long column show that reading more would raise no doubt."""
    if len(changes := _changing(raw, column, rows)) <= _GLANCE:
        return False
    labels = _labels(raw, column, rows[: changes[_GLANCE]])
    if labels is None or labels.periods or labels.run_backwards():
        return labels is None
    too_long_for_a_run = _MOST * len(changes) > _SAMPLE and not labels.run_forwards()
    return labels.recur or too_long_for_a_run


def _changing(raw: RawTable, column: int, rows: Array) -> Array:
    """The places among these rows at which the column's cell changes."""
    cells = raw.columns[column][rows]
    return np.flatnonzero(np.append(True, cells[1:] != cells[:-1]))


def plainly_run_forwards(raw: RawTable, column: int, rows: Array) -> bool:
    """Whether every one of these rows names a period, and a later one than the row before."""
    labels = _labels(raw, column, rows)
    if labels is None or len(labels.texts) < len(rows[:_SAMPLE]):
        return False
    return labels.periods and labels.run_forwards()


def time_direction(raw: RawTable, column: int, rows: Array) -> int:
    """1 if a column of periods or counted rounds runs forwards, -1 if backwards, and else 0."""
    name = raw.names[column]
    labels = None if names_a_dimension(name) else _labels(raw, column, rows[:_SAMPLE])
    if labels is None or len(labels.texts) < 3 or not (labels.periods or names_a_count(name)):
        return 0
    # Weeks may start again at New Year, but the numbers of games may not.
    labels = replace(labels, dated=labels.dated or not (labels.periods or names_a_time(name)))
    backwards = replace(labels, readings=[fields[::-1] for fields in labels.readings])
    return labels.run_forwards() - backwards.run_forwards()


def _labels(raw: RawTable, column: int, rows: Array) -> Labels | None:
    """The column's labels, if most of them share a pattern."""
    kind = raw.columns[column].dtype.kind
    if kind == "M" or (kind == "f" and raw.has_fractions(column)):
        return None
    changes = rows[_changing(raw, column, rows)[:_SAMPLE]]
    texts = _changes(raw.cell(row, column) for row in changes)
    labels = _of_texts(raw, column, texts)
    worded = len({*map(_wording, texts[:_WORDINGS])}) > 1  # A2, A3, A4 is a count like any other
    if worded and not (labels and labels.run_forwards()):
        cells = (raw.cell(row, column) for row in rows[:_GLANCE])
        if way := recited_direction([*filterfalse(is_missing, cells)]):
            return Labels.running(texts, way)
    return labels


def _of_texts(raw: RawTable, column: int, texts: Sequence[str]) -> Labels | None:
    """Read a column's labels as numbers, as words or as a mixture of the two."""
    if len(texts) < 2 or (raw.is_numeric(column) and not all(map(_WHOLE.fullmatch, texts))):
        return None
    if not names_an_id(raw.names[column]) and (dates := compact_dates(texts)):
        return Labels(texts, [each.astype(int)[:, None] for each in dates], True, True)
    if raw.is_numeric(column):
        way = -1 if counts_down(raw.names[column]) else 1
        return Labels(texts, [way * np.array([*map(float, texts)])[:, None]], False, False)
    if not any(map(_DIGIT.search, texts)):
        return _of_words(texts)
    if may_count_down(texts) and not names_an_id(raw.names[column]):
        numbers = np.array([int("".join(_DIGIT.findall(text)) or 0) for text in texts])
        if len(texts) > 2 and len({*np.sign(np.diff(numbers))}) == 1:
            return Labels(texts, [], True, False)
    labels = _of_one_pattern(texts, _phrases, known=True) or _of_one_pattern(texts, _tokens)
    return labels or _dates_within(texts)


def _of_words(texts: Sequence[str]) -> Labels | None:
    """Labels with no number, if they are names from the calendar, or come round as those do."""
    if _is_a_category(texts):
        return None
    split = {text: WORD.findall(text.lower()) for text in texts}
    shared = set.intersection(*map(set, split.values()))
    own = {text: " ".join(x for x in each if x not in shared) for text, each in split.items()}
    for names in (texts, [own[text] for text in texts]):
        if orders := calendar_orders(names):
            ranks = (np.array([[order[name]] for name in names]) for order in orders)
            return Labels(texts, [*ranks], True, False)
    if way := calendar_direction(texts, _MOST):
        return Labels.running(texts, way)
    length = len(split)
    in_turn = [*texts[length:]] == [*texts[:-length]] and texts[:length] != sorted(split)
    cycle = length in _CYCLES and len(texts) >= 1.5 * length and in_turn
    if cycle or (length == len(texts) > 2 and any(map(names_a_time, shared - {"t", "time"}))):
        return Labels(texts, [], True, False)
    return _of_one_pattern(texts, _tokens)


def _is_a_category(texts: Sequence[str]) -> bool:
    """Whether labels keep coming back in no set order, which spares loading any calendar."""
    usual = {this: count for (this, _), count in Counter(pairwise(texts)).most_common()[::-1]}
    return len(texts) > 2 * len(usual) and (
        len(usual) < 3 or sum(usual.values()) < _SET * len(texts)
    )


def _changes(texts: Iterable[str]) -> list[str]:
    return [text for text, _ in groupby(filterfalse(is_missing, texts))]


def _dates_within(texts: Sequence[str]) -> Labels | None:
    """The dates in labels such as Leeds v Hull 5 Jan 2023, which need not be the rounds' own."""
    if not all(map(_YEAR.search, texts)):
        return None
    kept = (
        [x for x in _TOKEN.findall(text) if x.isdecimal() or month_numbers([x])] for text in texts
    )
    labels = _of_one_pattern(_changes(map(" ".join, kept)), _tokens)
    return labels and replace(labels, periods=False, dated=True)


def _of_one_pattern(
    texts: Sequence[str], split: Callable[[str], list[str]], *, known: bool = False
) -> Labels | None:
    """With `known`, some words must vary, and all that do must be names from the calendar."""
    tokens = {text: split(text) for text in texts}
    shapes = {text: (*map(str.isdecimal, each),) for text, each in tokens.items()}
    usual, count = Counter(map(shapes.get, texts)).most_common(1)[0]
    if 2 * count <= len(texts) or count < 2:
        return None
    texts = [text for text in texts if shapes[text] == usual]
    slots = [*zip(*map(tokens.__getitem__, texts), strict=True)]
    if known and not ((words := _varying_words(slots)) and all(map(calendar_orders, words))):
        return None
    return _read(texts, slots)


def _varying_words(slots: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    return [slot for slot in slots if not slot[0].isdecimal() and len({*slot}) > 1]


def _phrases(label: str) -> list[str]:
    """Its numbers and the text between them, since a month's name may have several words."""
    runs = groupby(_tokens(label), str.isdecimal)
    return [x for numbers, run in runs for x in (run if numbers else [" ".join(run)])]


def _tokens(label: str) -> list[str]:
    """Its numbers and words. A time of day is one number, and segunda-feira is one name."""
    text = _IGNORED.sub("", _SIGNS.sub(" ", on_24_hour_clock(label).lower()))
    tokens = _TOKEN.findall(_CLOCK.sub(lambda time: "".join(time.groups("00")).zfill(6), text))
    return tokens if any(map(str.isdecimal, tokens)) else [" ".join(tokens)]


def _read(texts: Sequence[str], slots: Sequence[Sequence[str]]) -> Labels | None:
    """The labels with their readings. A slot holds what each label has in one place."""
    sign = signs_of(texts)
    numbers = [sign * np.array([*map(int, slot)]) for slot in slots if slot[0].isdecimal()]
    years = [each for each in numbers if ((each >= 1900) & (each < 2100)).all()][:1]
    serial = any(_SERIAL.fullmatch(slot[0]) and not _YEAR.match(slot[0]) for slot in slots)
    if len(slots) == 1 or (serial and not _has_a_clock(texts[0])):
        years = []  # an invoice's number, such as 2023-107, or a bare count
    choices = [[each] for each in numbers if np.ptp(each) and not (years and each is years[0])]
    words = _varying_words(slots)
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
    periods = bool(years or words) or _names_a_period(texts[0], abs(readings[0]).max())
    return Labels(texts, readings, periods, bool(years))


def _wording(label: str) -> str:
    return " ".join(WORD.findall(_SIGNS.sub(" ", label.lower())))


def _has_a_clock(label: str) -> bool:
    return bool(_CLOCK.search(on_24_hour_clock(label)))


def _names_a_period(label: str, largest: int) -> bool:
    """Whether a label is a time of day, or a count such as Week 7 or W7. W7301 is an identifier."""
    wording = _wording(label)
    counts = wording in COUNTS or names_a_time(wording) or counts_down(label)
    return _has_a_clock(label) or (counts and (len(wording) > 1 or largest <= _WEEKS))


def _ranks(fields: Array) -> Array:
    return np.unique(fields, axis=0, return_inverse=True)[1]
