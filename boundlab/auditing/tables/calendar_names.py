"""The names of months, weekdays and seasons. Babel has them in every country's languages."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import Any
from unicodedata import normalize

_MOST = 36  # twelve months, each in a few spellings
_STEM = 3  # any beginning of a name that is this long stands for it, as Sept does
_GERMAN = {"mrz": "marz", "maerz": "marz", "janner": "januar"}  # usual, and not in Babel's German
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
    others = (_names(language, kind) for language in _languages() if len(words) > 1)
    return _ranked(words, [_names("en", kind)]) or _ranked(words, others)


def _ranked(words: frozenset[str], cycles: Iterable[Ranks]) -> list[Ranks]:
    plain = {word: _plain(word) for word in words}
    fitting = (cycle for cycle in cycles if cycle.keys() >= {*plain.values()})
    distinct = dict.fromkeys(tuple(cycle[name] for name in plain.values()) for cycle in fitting)
    return [dict(zip(plain, ranks, strict=True)) for ranks in distinct]


def _languages() -> Iterator[str]:
    from babel.core import get_global
    from babel.localedata import exists

    spoken: Any = get_global("territory_languages").values()
    official = {
        name
        for each in spoken
        for name, facts in each.items()
        if facts["official_status"] in _OFFICIAL
    }
    yield from filter(exists, sorted(official))


@cache
def _names(language: str, kind: str) -> Ranks:
    """The rank of each spelling of a language's months or days that fits only one of them."""
    from babel import Locale

    contexts = getattr(Locale.parse(language), kind)
    ranks: dict[str, set[int]] = {}
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for rank, name in contexts[context][width].items():
                name = _plain(name)
                for stem in {name, *(name[:end] for end in range(_STEM, len(name)))}:
                    ranks.setdefault(stem, set()).add(rank)
    # One Latin letter is more often a grade or a group than a weekday.
    return {name: min(each) for name, each in ranks.items() if len(each) == 1 < len(name.encode())}


def _plain(word: str) -> str:
    """A name without letter case, accents, spaces or punctuation."""
    plain = re.sub(r"[\u0300-\u036f\s.'-]", "", normalize("NFKD", word.casefold()))
    return _GERMAN.get(plain, plain)
