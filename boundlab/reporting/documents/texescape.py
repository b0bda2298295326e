"""Escaping any text as ASCII that pdflatex prints literally, with only its standard fonts."""

import re
import unicodedata
from functools import cache

from boundlab.formulas.spelling import GREEK
from boundlab.reporting.documents import document as model
from boundlab.reporting.documents.document import Text, slug

_TONES = {"good": "0,0.41,0.29", "bad": "0.69,0.25,0", "unsure": "0.48,0.36,0"}
_SPECIAL = "\\{}$&#^_%~<>|\"'`"
_TYPEWRITER = {c: rf"\symbol{{{ord(c)}}}" for c in _SPECIAL} | {
    "'": r"\symbol{13}",
    "`": r"\symbol{18}",
}
_ROMAN = {
    **{c: rf"\texttt{{{_TYPEWRITER[c]}}}" for c in '\\{}$^~"`'},
    **{c: "\\" + c for c in "&#_%"},
    **{c: f"${c}$" for c in "<>|"},
    **{c: f"{{{c}}}" for c in "[]*"},  # or a row or an item would read them as its option
}
_LETTERS = dict(
    zip("ßæÆœŒøØłŁı", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L", "i"], strict=True)
)
_SIGNS = {"≤": "le", "≥": "ge", "≠": "ne", "±": "pm", "·": "cdot", "∞": "infty", "→": "to"}
_SIGNS |= {"\N{MULTIPLICATION SIGN}": "times", "≈": "approx", "Δ": "Delta", "µ": "mu", "…": "ldots"}
_OTHERS = {
    **{c: rf"{{\{name}}}" for c, name in _LETTERS.items()},
    **{c: rf"$\{name}$" for c, name in (_SIGNS | GREEK).items()},
    **{c: f"$^{{{digit}}}$" for c, digit in zip("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789", strict=True)},
    "\N{MINUS SIGN}": "$-$",
    "\N{EN DASH}": r"\textrm{\textendash}",
    "\N{EM DASH}": r"\textrm{\textemdash}",
    "\N{LEFT SINGLE QUOTATION MARK}": "{`}",
    "\N{RIGHT SINGLE QUOTATION MARK}": "{'}",
    "“": r"\textrm{``}",
    "”": r"\textrm{\textquotedblright}",
    "°": r"$^\circ$",
    "\N{NO-BREAK SPACE}": "~",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_LONGEST_WORD = 18
# Scales the box that follows down to the line's width, but never up.
SHRUNK = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


def escape(text: str, *, code: bool = False) -> str:
    """A character that the fonts lack is shown by its code point. A long word may break."""
    words = re.split(r"\s" if code else "[ \t\r\n]+", unicodedata.normalize("NFC", text))
    return (r"\ " if code else " ").join(_word(word, code) for word in words)


def _word(word: str, code: bool) -> str:
    parts = [_character(c, code) for c in word]
    if len(word) > _LONGEST_WORD or any("U+" in part for part in parts):
        after = (r"\allowbreak{}" if c in "-./_" else r"\penalty5000{}" for c in word)
        # TeX reads at most 200000 characters on a line.
        return "".join(
            part + gap + "%\n" * (i % 50 == 49)
            for i, (part, gap) in enumerate(zip(parts, after, strict=True))
        )
    return re.sub(r"(?<=[-'])(?=[-'])", "{}", "".join(parts))  # no ligatures


@cache
def _character(c: str, code: bool) -> str:
    if " " <= c <= "~":
        return (_TYPEWRITER if code else _ROMAN).get(c, c)
    if c in _OTHERS:
        return _OTHERS[c]
    parts = unicodedata.normalize("NFD", c)
    base, marks = parts[0], parts[1:]
    if base.isascii() and base.isalpha() and marks in _ACCENTS:
        return rf"\textrm{{\{_ACCENTS[marks]}{{{base}}}}}"
    return rf"{{\scriptsize[U+{ord(c):04X}]}}"


def typeset(text: Text) -> str:
    return "".join(map(_span, model.spans(text)))


def in_terms(tex: str, style: str = "") -> str:
    """A formula that may break between its terms. One that is wider than the line shrinks."""
    return "\\allowbreak\n".join(rf"{SHRUNK}{{${style}{{}}{x}$}}" for x in model.terms(tex))


def _span(span: model.Span) -> str:
    match span:
        case model.Math(tex, long):
            return in_terms(tex) if long else f"${tex}$"
        case model.Code(text):
            return rf"\texttt{{{escape(text, code=True)}}}"
        case model.Strong(text, tone):
            bold = rf"\textbf{{{escape(text)}}}"
            if tone not in _TONES:
                return bold
            return rf"\leavevmode\textcolor[rgb]{{{_TONES[tone]}}}{{{bold}}}"
        case model.Gap(text):
            return rf"\phantom{{{escape(text)}}}"
        case model.Link(text, target):
            return rf"\boundlablink{{{slug(target)}}}{{{escape(text)}}}"
    return escape(span)
