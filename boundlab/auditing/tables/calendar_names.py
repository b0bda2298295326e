"""The names of months, weekdays and seasons. Babel has them in some 300 languages."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import product
from unicodedata import normalize

_MOST = 36  # twelve months, each in a few spellings
_STEM = 3  # any beginning of a name that is this long stands for it, as Sept does
_GERMAN = {"mrz": "marz", "maerz": "marz", "janner": "januar"}  # usual, and not in Babel's German
_TIMETABLE = {("r", 3), ("u", 6)}  # Thursday and Sunday, where each day has one letter
_FOLLOWED = 100  # labels that are followed through the calendar
_SHORT = 7  # so few steps must all follow the calendar, since some may do so by chance
_WORKING_DAYS = 5
_WIDTHS = ("wide", "abbreviated", "short", "narrow")
_SEASONS = {"spring": 1, "summer": 2, "autumn": 3, "fall": 3}
_LISTS = (
    "i ii iii iv v vi vii viii ix x xi xii",
    "one two three four five six seven eight nine ten eleven twelve",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    "morning noon afternoon evening night",
)
_OTHER_CYCLES = (
    {**_SEASONS, "winter": 4},
    {**_SEASONS, "winter": 0},  # winter may open a year as well as close it
    *({word: i for i, word in enumerate(words.split())} for words in _LISTS),
)

Ranks = Mapping[str, int]


def month_numbers(words: Iterable[str]) -> Ranks:
    """The number from 1 of each word, if all name months and no two languages disagree on them."""
    found = _in_one_language(frozenset(words), "months")
    return found[0] if len(found) == 1 else {}


def calendar_orders(words: Iterable[str]) -> list[Ranks]:
    """Each way to rank the words as months, weekdays, seasons, numerals or parts of a day."""
    distinct = frozenset(words)
    return [
        *_ranked(distinct, _OTHER_CYCLES),
        *(_in_one_language(distinct, "months") or _in_one_language(distinct, "days")),
    ]


def calendar_direction(labels: Sequence[str], share: float) -> int:
    """1 or -1 if this share of the labels step forwards or back through weekdays or months, else 0.

    A label may be any beginning of a name, even one that fits several. T says nothing by itself,
    but F, T, W, T, M runs backwards. If both directions fit, the answer is -1.
    """
    if not 3 <= len({*labels}) <= _MOST or len(labels) < 4:
        return 0
    words = [*map(_plain, labels[:_FOLLOWED])]
    needed = max(share * (len(words) - 1), min(len(words) - 1, _SHORT))
    # Among so many languages, four initials follow some calendar by chance.
    for languages in (["en"], _languages() if len(words) > 4 else []):
        cycles = (_places(each, kind) for each in languages for kind in ("days", "months"))
        fitting = [cycle for cycle in cycles if _is_telling(cycle, {*words})]
        up, down = (
            max((_steps_forwards(words[::way], cycle) for cycle in fitting), default=0)
            for way in (1, -1)
        )
        if max(up, down) >= needed:
            return 1 if up > down else -1
    return 0


def _is_telling(places: Mapping[str, set[int]], words: set[str]) -> bool:
    """Whether the words are in a cycle, and stand for at most two of its places on average.

    In Xhosa, S, M and L each begin several days, so a column of sizes would follow its week.
    """
    return places.keys() >= words and sum(len(places[x]) for x in words) <= 2 * len(words)


def recited_direction(cells: Sequence[str]) -> int:
    """1 or -1 if each cell is exactly the day or month after or before the last, else 0.

    This reads initials that repeat, such as the Basque A, A, A, O, O, L, I, where too few labels
    change for `calendar_direction`. If both directions fit, the answer is -1.
    """
    words = [*map(_plain, cells[:_FOLLOWED])]
    if len(words) < _WORKING_DAYS or len({*words}) < 3:
        return 0
    for length, way in product((_WORKING_DAYS, 7, 12), (-1, 1)):
        turn = "|".join(["", *words[::way][:length], ""])
        if words[length:] == words[:-length] and turn in _cycles(length):
            return way
    return 0


@cache
def _cycles(length: int) -> str:
    """A line for each list of the months, days or working days, twice over, as |mo|tu|...|."""
    kind = "months" if length == 12 else "days"
    tables = (table for each in _languages() for table in _tables(each, kind, _WIDTHS))
    lists = {(*(table[rank] for rank in sorted(table)[:length]),) for table in tables}
    return "\n".join("|".join(["", *[*map(_plain, names)] * 2, ""]) for names in lists)


def _steps_forwards(words: Sequence[str], places: Mapping[str, set[int]]) -> int:
    """How many of the words can be the day or month after the one before them."""
    length = len(set().union(*places.values()))
    steps, possible = 0, places[words[0]]
    for word in words[1:]:
        after_friday = {0} if length == 7 and 4 in possible else set()
        reached = ({(i + 1) % length for i in possible} | after_friday) & places[word]
        steps, possible = steps + bool(reached), reached or places[word]
        # Equal neighbours, such as the S and S of a weekend, count as one label.
        while more := {(i + 1) % length for i in possible} & places[word] - possible:
            possible = possible | more
    return steps


@lru_cache
def _in_one_language(words: frozenset[str], kind: str) -> list[Ranks]:
    """English comes first, since loading the other languages takes about a second.

    One word alone is no evidence of another language, since so many are a month in some.
    """
    if not 0 < len(words) <= _MOST:
        return []
    if (english := _ranked(words, [_names("en", kind)])) or len(words) == 1:
        return english
    return _ranked(words, (_names(language, kind) for language in _languages()))


def _ranked(words: frozenset[str], cycles: Iterable[Ranks]) -> list[Ranks]:
    plain = {word: _plain(word) for word in words}
    fitting = (cycle for cycle in cycles if cycle.keys() >= {*plain.values()})
    distinct = dict.fromkeys(tuple(cycle[name] for name in plain.values()) for cycle in fitting)
    return [dict(zip(plain, ranks, strict=True)) for ranks in distinct]


@cache
def _languages() -> list[str]:
    """Each language, and each script or region with names of its own, as Latin Serbian has."""
    from babel.localedata import locale_identifiers

    def names(locale: str) -> tuple[str, ...]:
        tables = (table for kind in ("days", "months") for table in _tables(locale, kind, _WIDTHS))
        return (*(name for table in tables for name in table.values()),)

    return [*{names(locale): locale for locale in sorted(locale_identifiers())}.values()]


def _tables(language: str, kind: str, widths: Iterable[str]) -> list[Mapping[int, str]]:
    """A language's lists of its months or days, by rank."""
    from babel import Locale

    contexts = getattr(Locale.parse(language), kind).values()
    return [context[width] for context in contexts for width in widths if width in context]


def _spellings(language: str, kind: str, *widths: str) -> set[tuple[str, int]]:
    """A language's names for its months or days, each with its rank."""
    tables = _tables(language, kind, widths)
    return {(_plain(name), rank) for table in tables for rank, name in table.items()}


@cache
def _names(language: str, kind: str) -> Ranks:
    """The rank of each spelling of a language's months or days that fits only one of them."""
    whole = _spellings(language, kind, "wide", "abbreviated")
    stems = {(name[:end], rank) for name, rank in whole for end in range(_STEM, len(name))}
    # A whole name may be the stem of another, as červen is of červenec.
    return _unambiguous(stems) | _unambiguous(whole)


@cache
def _places(language: str, kind: str) -> Mapping[str, set[int]]:
    """The places from 0 of all the months or days that each beginning of a name may stand for."""
    names = _spellings(language, kind, *_WIDTHS)
    names |= _TIMETABLE if (language, kind) == ("en", "days") else set()
    starts = {(name[:end], rank) for name, rank in names for end in range(1, len(name))}
    # A beginning that all the names share, as de is in Catalan, stands for none of them.
    fits, length = Counter(start for start, _ in starts), len({rank for _, rank in names})
    places: dict[str, set[int]] = {}
    for name, rank in names | {(start, rank) for start, rank in starts if fits[start] < length}:
        places.setdefault(name, set()).add(rank - (kind == "months"))
    return places


def _unambiguous(pairs: set[tuple[str, int]]) -> dict[str, int]:
    """One Latin letter is left out too, since it is more often a grade or a group."""
    counts = Counter(name for name, _ in pairs)
    return {name: rank for name, rank in pairs if counts[name] == 1 and len(name.encode()) > 1}


def _plain(word: str) -> str:
    """A name without letter case, accents, spaces or punctuation."""
    plain = re.sub(r"[\u0300-\u036f\s.,'-]", "", normalize("NFKD", word.casefold()))
    return _GERMAN.get(plain, plain)
