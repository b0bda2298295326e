"""The factors of a term, and the neighbours that print and plain text read differently.

Factors side by side usually multiply. In a paper they may also be a mixed number, an equation's
number, a function and its argument or the start of a side condition, and such a pair is refused.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from lark import Token, Tree

from boundlab.advice import assign
from boundlab.formulas.notation import Source, end, start
from boundlab.formulas.spelling import FUNCTION_OF, GREEK, bare, fix_for
from boundlab.formulas.symbols import of_kind
from boundlab.formulas.tree import LOGARITHMS, MAX_DIGITS, OUT_OF_RANGE, Number, in_range
from boundlab.formulas.vocabulary import Vocabulary

_WIDE_GAP = re.compile(
    r"(\\(q?quad|hfill|hspace\*?\{[^{}]*\}|[\\\[(])|\$|(?<=\S)(   |\t)[ \t]*(?=\Z))"
    r"(\s|&|\\(left|[bB]igg?l?|[,;:! ]))*\Z"
)
_BRACKETED_NUMBER = re.compile(r"[(\[]\s*([\d.]+)\s*(\\right\s*)?[)\]]")
_FRACTION = re.compile(r"\\[a-z]*frac\s*(\d|\{\s*\d+\s*\})\s*(\d|\{\s*\d+\s*\})")
_BASE = re.compile(r"([A-Za-z]+|[\d.]+|[^\W\d_]|[)\]])\Z")
_POWER = re.compile(r"[12]/[2-9]\b|[\d.]+|[^\W\d]+|\(")
_ONE_AS_A_FACTOR = re.compile(r"1(?!e[-+\u2212\u2013\d]| in\b) ?[^\W\d]")
_SPACED_SIGN = re.compile(r"\S [-+\u2212\u2013] \S")
_OVER = re.compile(r"\{\s*(\d+)\s*\\over\s*(\d+)\s*\}")


@dataclass(frozen=True)
class Factor:
    """A token or a subtree of the grammar, with its factorial signs and its power."""

    atom: Any
    suffixes: tuple[Any, ...] = ()

    @property
    def kind(self) -> str:
        return str(self.atom.type if isinstance(self.atom, Token) else self.atom.data)

    @property
    def last(self) -> Any:
        return self.suffixes[-1] if self.suffixes else self.atom

    @property
    def bracketed(self) -> bool:
        return self.kind in ("group", "braces")

    @property
    def is_operator(self) -> bool:
        return self.kind in ("TIMES", "DIVIDE", "SIGN")

    @property
    def binds(self) -> str | None:
        """It is sum, max or min, for an operator with an index under it."""
        extreme = self.kind == "NAME" and re.match(r"(max|min)_", bare(self.atom))
        return extreme[1] if extreme else "sum" if self.kind == "SUM" else None

    @property
    def is_whole_number(self) -> bool:
        return self.kind == "NUMBER" and self.atom.isdigit() and not self.suffixes

    @property
    def function(self) -> str | None:
        if self.kind == "logarithm":
            return "ln"
        return FUNCTION_OF.get(bare(self.atom)) if self.kind == "NAME" else None


def without_braces(atom: Any) -> Any:
    """The bracket inside f{(x)}, which is printed as f(x). Any other atom stays as it is."""
    if Factor(atom).kind == "braces":
        inside = atom
        while Factor(inside).kind in ("braces", "sum", "term", "factor"):
            if len(inside.children) > 1:
                return atom
            (inside,) = inside.children
        return inside if Factor(inside).kind == "group" else atom
    return atom


def read_number(token: Token, source: Source) -> Number:
    """The exact value of a number as typed."""
    typed = re.sub("[\N{MINUS SIGN}\N{EN DASH}]", "-", token)
    digits, _, power = typed.lower().partition("e")
    short = len(digits) <= 2 * MAX_DIGITS and len(power) <= 5
    if not short or not in_range(value := Fraction(typed)):
        raise source.error(token, OUT_OF_RANGE)
    if re.match(r"0\d", digits) and source.text[: start(token)].endswith(","):
        raise source.error(token, "Write a number without a comma. Decimals take a point.")
    if "e" in typed and _may_be_euler(token, digits, power, source):
        raise source.ambiguous(
            token, f"{digits}*10^({power})", f"{digits}*e {power[0]} {power[1:]}"
        )
    return Number(value)


def _may_be_euler(token: Token, digits: str, power: str, source: Source) -> bool:
    """Whether a number such as 2e-1 may be 2*e - 1. Nobody writes 1e for e, or 05 for 5."""
    typed = source.text
    if digits == "1" or not re.fullmatch(r"[-+][1-9]\d*", power) or token == typed.strip():
        return False
    mentions_e = re.search(r"(?<![A-Za-z\\])e(?![A-Za-z])(?!(?<=\de)[-+\u2212\u2013]?\d)", typed)
    return source.is_latex or int(power[1:]) <= (5 if mentions_e else 2)


def require_no_hidden_sum(row: Sequence[Factor], source: Source, *, negated: bool) -> None:
    """LaTeX does not print braces, so 2{a + b} is seen as 2a + b."""
    for before, factor in zip([None, *row], row, strict=False):
        alone = len(row) == 1 and not (negated or factor.suffixes)
        if alone or (before and (before.function or before.kind == "DIVIDE")):
            continue
        inside = factor.atom.children if factor.kind == "braces" else []
        if len(inside) == 1 and len(inside[0].children) > 1:
            raise source.error(
                factor.atom,
                "This has two readings, since LaTeX does not print braces. Put round brackets in "
                "their place, or leave them out.",
            )


def require_no_lost_power(minus: Token, source: Source, vocabulary: Vocabulary) -> None:
    """Copied from a PDF, e^{-x} becomes e-x, with a typeset minus.

    Print puts space round a subtraction, except within a small fraction or an index.
    """
    before, after = source.text[: start(minus)].removesuffix(" ")[-20:], source.text[end(minus) :]
    base, power = _BASE.search(before), _POWER.match(after)
    if source.is_latex or not (base and power) or base[0] == "1":
        return
    inverse = _ONE_AS_A_FACTOR.match(after)
    usual = base[0] == "e" or (base[0] == "10" and power[0].isdigit()) or "/" in power[0]
    size = vocabulary.meaning(base[0]) in of_kind("size", "count", "trial")
    stands_out = not size and _SPACED_SIGN.search(source.text)
    if inverse or (minus != "-" and (usual or stands_out)):
        shown = "(...)" if base[0] in ")]" else base[0]
        rest = "(...)" if power[0] == "(" else power[0]
        raise source.ambiguous(minus, f"{shown}^(-{rest})", f"{shown} - {rest}")


def require_one_reading(row: Sequence[Factor], source: Source, vocabulary: Vocabulary) -> None:
    """Refuse a row in which two neighbours need not be a product."""
    for before, after in pairwise(row):
        if not (before.is_operator or after.is_operator or before.function or before.binds):
            _refuse_words(before, after, source, vocabulary)
            if not (before.kind == "NAME" and vocabulary.operator(before.atom)):
                _refuse_equation_number(before, after, source)
            _refuse_split_number(before, after, source)
            _refuse_lost_subscript(before, after, vocabulary)
            if _WIDE_GAP.search(source.text, 0, start(after.atom)):
                raise source.error(
                    after.atom,
                    "This could be a factor, or the start of something else. Put * before a "
                    "factor, and give a side condition on its own, as an assumption.",
                )
    for whole, dot, decimals in zip(row, row[1:], row[2:], strict=False):
        written = source.text[start(whole.atom) : end(decimals.atom)]
        if whole.is_whole_number and decimals.is_whole_number and re.fullmatch(r"\d+·\d+", written):
            raise source.ambiguous(dot.atom, written.replace("·", "."), written.replace("·", "*"))


def require_product(name: Factor, brackets: Factor, vocabulary: Vocabulary) -> None:
    """Refuse a name before a bracket that looks like a function and its argument."""
    source, token = vocabulary.source, name.atom
    meaning, typed = vocabulary.meaning(token), source.of(brackets.atom)
    vocabulary.brackets_after[start(token)] = re.sub(r"\s", "", typed)
    if not name.suffixes:
        letter = meaning in GREEK.values() or (len(meaning) == 1 and meaning not in "fghH")
        if not (letter or vocabulary.knows(meaning)):
            fix = fix_for(meaning, vocabulary.constants, called=True)
            raise source.error(token, f"Unknown function {token}. {fix}")
        if lone := re.fullmatch(r".\s*(\\?[^\W\d]\w*)\s*(\\right\s*)?.", typed):
            whole = assign(bare(token + typed), meaning)
            raise source.ambiguous(
                token, f"{meaning}*{vocabulary.meaning(lone[1])}", f"just {meaning} ({whole})"
            )
    if _may_be_argument(meaning, brackets.atom, vocabulary):
        before = meaning + source.text[end(token) : end(name.last)]
        raise source.ambiguous(token, f"{before}*{typed}", f"just {before}")


def _may_be_argument(name: str, brackets: Tree[Token], vocabulary: Vocabulary) -> bool:
    """Whether a bracket may say which total is meant: R(T + 1), L^*(2T) or L_A(eta/2).

    In M(1 - beta) and L^*(1 + ln n) it is a factor.
    """
    if name not in of_kind("total", "statistic"):
        return False
    words = brackets.scan_values(lambda part: isinstance(part, Token) and part.type == "NAME")
    names = {vocabulary.meaning(letter) for word in words for letter in vocabulary.split(word)}
    logarithmic = names & {*LOGARITHMS, "lg"} or any(brackets.find_data("logarithm"))
    names -= FUNCTION_OF.keys()
    of_sizes = bool(names) and names <= of_kind("size", "count", "trial") and not logarithmic
    inside = brackets.children[1]
    is_sum = isinstance(inside, Tree) and len(inside.children) > 1
    return of_sizes or name == "regret" or (name == "loss" and not is_sum)


def _refuse_lost_subscript(before: Factor, after: Factor, vocabulary: Vocabulary) -> None:
    """Copied from a PDF, R_T becomes RT or R T."""
    if before.kind == after.kind == "NAME" and not before.suffixes:
        total, index = vocabulary.meaning(before.atom), vocabulary.meaning(after.atom)
        plain = before.atom != total and not re.search("[_*]", bare(before.atom))
        if plain and total in of_kind("total") and index in of_kind("size", "count", "trial"):
            raise vocabulary.source.ambiguous(before.atom, f"{total}*{after.atom}", f"just {total}")


def _refuse_words(before: Factor, after: Factor, source: Source, vocabulary: Vocabulary) -> None:
    """Where any name is a variable, `x >= 1 for x > 2` would multiply by one called `for`."""
    for factor in (before,) if before.kind == "NUMBER" else (before, after):
        called = (
            factor is before and after.kind == "group" and end(before.atom) == start(after.atom)
        )
        if (
            factor.kind == "NAME"
            and not (called or factor.binds)
            and vocabulary.is_word(factor.atom)
        ):
            raise source.error(
                factor.atom,
                f"{bare(factor.atom)} is no function or relation that is known. If it is a "
                "variable, put * beside it. Give a side condition on its own, as an assumption.",
            )


def _refuse_equation_number(before: Factor, after: Factor, source: Source) -> None:
    opens_the_text = not re.sub(r"\\left|\\\[|[\s$]", "", source.text[: start(before.atom)])
    for factor in (before, after) if opens_the_text else (after,):
        number = _BRACKETED_NUMBER.fullmatch(source.of(factor.atom))
        if number and not factor.suffixes:
            raise source.error(
                factor.atom,
                f"This has two readings. If ({number[1]}) is the equation's number, leave it out. "
                f"If it is a factor, join it with *.",
            )


def _refuse_split_number(before: Factor, after: Factor, source: Source) -> None:
    """2\\frac{1}{2} may be two and a half, and 1e^{-6} a millionth."""
    if not before.is_whole_number:
        return
    written = source.of(after.atom)
    if (parts := _FRACTION.fullmatch(written) or _OVER.fullmatch(written)) and not after.suffixes:
        fraction = "/".join(part.strip("{ }") for part in parts.groups())
        raise source.ambiguous(
            after.atom, f"({before.atom} + {fraction})", f"{before.atom}*({fraction})"
        )
    if source.text.startswith("1e^", start(before.atom)):
        raise source.ambiguous(before.atom, "10^...", "e^...")
