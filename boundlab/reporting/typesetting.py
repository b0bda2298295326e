"""The terminal's sentences as a report sets them: values as mathematics, and names as code."""

import re
from collections.abc import Callable
from functools import partial

from boundlab.formulas.printing import latex_letters
from boundlab.formulas.symbols import SYMBOLS
from boundlab.reporting import wording
from boundlab.reporting.documents.document import Code, Math, Text
from boundlab.results.result import Result

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
# A sum has its formula for a name, and the comparator's own constant is such as eta(i).
_VALUE = re.compile(rf"\b(?:{'|'.join(SYMBOLS)}|sum\([^=]*\)|\w+\(i\)) = {_NUMBER}")
_SCIENTIFIC = re.compile(r"[\d.]+e[-+]\d+")
_MINUS = re.compile(r"(?<![\w.])-(?=[\d∞])")
_CITED = re.compile(r"(?<=From the theorem )[\w.-]*\w|(?<=the lemma )\w+")
_VARIABLE = re.compile(r"(?<=concavity in )\w+")


def typeset_values(sentence: str, result: Result | None = None) -> Text:
    """Each "symbol = number" as mathematics. With `result`, a sum may use its rule's names."""
    return _marked(sentence, _VALUE, partial(_value, result), typeset_numbers)


def typeset_numbers(text: str) -> Text:
    """The text with true minus signs, and with powers of ten in place of 1e-9."""
    return _marked(_MINUS.sub("\N{MINUS SIGN}", text), _SCIENTIFIC, _with_a_power)


def typeset_names(sentence: str) -> Text:
    """Each theorem or lemma that a proof's sentence cites as code, and its variable as a symbol."""
    symbols = partial(_marked, pattern=_VARIABLE, found=lambda name: Math(latex_letters(name)))
    return _marked(sentence, _CITED, Code, symbols)


def _with_a_power(number: str) -> Math:
    digits, _, power = number.partition("e")
    return Math(rf"{digits} \cdot " * (digits != "1") + f"10^{{{int(power)}}}")


def _value(result: Result | None, text: str) -> Text:
    name, _, value = text.partition(" = ")
    if name.endswith("(i)") and name[:-3].isidentifier():
        return Math(f"{{{latex_letters(name[:-3])}}}_i"), " = ", typeset_numbers(value)
    if result and name.startswith("sum("):
        return Math(wording.read_back(result, text).latex)
    return wording.formula(text)


def _marked(
    text: str,
    pattern: re.Pattern[str],
    found: Callable[[str], Text],
    rest: Callable[[str], Text] = str,
) -> Text:
    """The text with `found` of each match of the pattern, and `rest` of what lies between."""
    parts = re.split(f"({pattern.pattern})", text)
    marked = [found(part) if place % 2 else rest(part) for place, part in enumerate(parts)]
    return marked if len(marked) > 1 else marked[0]
