"""The names of months, weekdays and seasons. Babel has them in every country's languages."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any
from unicodedata import normalize

_MOST = 36  # twelve months, each in a few spellings
_STEM = 3  # any beginning of a name that is this long stands for it, as Sept does
_GERMAN = {"mrz": "marz", "maerz": "marz", "janner": "januar"}  # usual, and not in Babel's German
_WIDTHS = ("wide", "abbreviated")
_OFFICIAL = ("official", "de_facto_official")
_SEASONS = {"spring": 1, "summer": 2, "autumn": 3, "fall": 3}
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_OTHER_CYCLES = (
    {**_SEASONS, "winter": 4},
    {**_SEASONS, "winter": 0},  # winter may open a year as well as close it
    {numeral: i for i, numeral in enumerate(_ROMAN)},
)

Ranks = Mapping[str, int]


def month_numbers(words: Iterable[str]) -> Ranks:
    """The number from 1 of each word, if all name months and no two languages disagree on them."""
    found = _in_one_language(frozenset(words), "months")
    return found[0] if len(found) == 1 else {}


def calendar_orders(words: Iterable[str]) -> list[Ranks]:
    """Each way to rank the words as months, weekdays, seasons or Roman numerals."""
    distinct = frozenset(words)
    return [
        *_ranked(distinct, _OTHER_CYCLES),
        *(_in_one_language(distinct, "months") or _in_one_language(distinct, "days")),
    ]


@lru_cache
def _in_one_language(words: frozenset[str], kind: str) -> list[Ranks]:
    """English comes first, since loading the other languages takes a third of a second.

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
    from babel.core import get_global
    from babel.localedata import exists

    spoken: Any = get_global("territory_languages").values()
    official = {
        name
        for each in spoken
        for name, facts in each.items()
        if facts["official_status"] in _OFFICIAL
    }
    return [*filter(exists, sorted(official))]


@cache
def _names(language: str, kind: str) -> Ranks:
    """The rank of each spelling of a language's months or days that fits only one of them."""
    from babel import Locale

    contexts = getattr(Locale.parse(language), kind)
    tables = (
        table for widths in contexts.values() for width, table in widths.items() if width in _WIDTHS
    )
    whole = {(_plain(name), rank) for table in tables for rank, name in table.items()}
    stems = {(name[:end], rank) for name, rank in whole for end in range(_STEM, len(name))}
    # A whole name may be the stem of another, as červen is of červenec.
    return _unambiguous(stems) | _unambiguous(whole)


def _unambiguous(pairs: set[tuple[str, int]]) -> dict[str, int]:
    """One Latin letter is left out too, since it is more often a grade or a group."""
    counts = Counter(name for name, _ in pairs)
    return {name: rank for name, rank in pairs if counts[name] == 1 and len(name.encode()) > 1}


def _plain(word: str) -> str:
    """A name without letter case, accents, spaces or punctuation."""
    plain = re.sub(r"[\u0300-\u036f\s.'-]", "", normalize("NFKD", word.casefold()))
    return _GERMAN.get(plain, plain)
