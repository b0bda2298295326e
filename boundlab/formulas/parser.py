"""Text to trees: relations, chains and intervals, and the errors of syntax."""

import math
import re
import unicodedata
from functools import cache, lru_cache
from importlib.util import cache_from_source
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, UnexpectedInput, UnexpectedToken

from boundlab.errors import BoundlabError
from boundlab.formulas.consistency import settle
from boundlab.formulas.indices import marked
from boundlab.formulas.notation import Notation, Source, start
from boundlab.formulas.reader import Reader
from boundlab.formulas.spelling import BIG_O_FIX, RELATION_OF, bare
from boundlab.formulas.symbols import about_the_learner
from boundlab.formulas.tree import INEQUALITIES, MAX_LENGTH, TOO_DEEP, Name, Node, call, too_deep

_LAYOUT = re.compile(
    r"\\(tag\*?|label)\s*\{([^{}]|\{[^{}]*\})*\}|\\l?eqno\s*\{?\([^()]*\)\}?"
    r"|\\(nonumber|notag|qedhere)(?![A-Za-z])"
    r"|\\(begin|end)\{(equation|align|gather|multline|eqnarray|split|displaymath)(ed|\*)?\}"
)
# An equation's number, where wide spacing or a full stop sets it apart at the end.
_PRINTED_NUMBER = re.compile(
    r"(\\q?quad|\\hfill|(?<=[.,])\s)\s*\(([A-Z]\.?)?\d[\d.]*[a-z]?\)(?=([\s$]|\\[\])])*\Z)"
)
# A step's label over its relation, as in \overset{(a)}{\le}. Other marks may change the relation.
_LABELLED = re.compile(
    r"\\(?:overset|underset|stackrel)\s*\{\s*"
    r"(?:\((?:[A-Za-z]|[ivx]+|[A-Z]?[\d.]+|\*+|\\star|\\ref\{[^{}]*\})\)|\\eqref\{[^{}]*\}|\?"
    r"|\\(?:text|mathrm)\s*\{\([A-Za-z\d]+\)\})"
    r"\s*\}\s*(?:\{\s*(?P<braced>\\[a-z]+|[<>=≤≥])\s*\}|(?=\\[lg]e|[<>=≤≥]))"
)
# A PDF's text has italic letters of their own. Bold and script letters may be other symbols.
_UPRIGHT = {
    code: unicodedata.normalize("NFKC", chr(code))
    for code in (*range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C), ord("\N{PLANCK CONSTANT}"))
}
_LEAVE_OUT = "Leave out a bound that is infinite."


@cache
def _grammar() -> Lark:
    """Its tables take a tenth of a short check to build, so they are kept with the bytecode."""
    path = str(Path(__file__).with_name("grammar.lark"))
    return Lark.open(path, parser="lalr", propagate_positions=True, cache=cache_from_source(path))


class Parsed(NamedTuple):
    """The trees in one text, with the `spellings` and `infinite_ends` of a `Reading`."""

    trees: tuple[Node, ...]
    spellings: frozenset[tuple[str, str]]
    infinite_ends: frozenset[tuple[str, float]]


@lru_cache(maxsize=4096)
def parse(text: str, notation: Notation) -> Parsed:
    if len(text) > MAX_LENGTH:
        raise BoundlabError(f"A formula may have {MAX_LENGTH} characters, not {len(text)}.")
    source = Source(text.translate(_UPRIGHT))
    if private := re.search("[\ue000-\uf8ff]", text):
        raise source.error(private.start(), "This character has no meaning. Type it afresh.")
    plain, indexed = marked(_without_layout(source), notation)
    statement = _Statement(Reader(source, notation, indexed))
    try:
        trees = statement.read(_grammar().parse(plain))
    except UnexpectedInput as error:
        raise _syntax_error(source, error) from None
    except RecursionError:
        raise source.error(0, TOO_DEEP) from None
    if any(map(too_deep, trees)):
        raise source.error(0, TOO_DEEP)
    return Parsed(tuple(trees), statement.vocabulary.as_read, frozenset(statement.infinite_ends))


class _Statement:
    """Reads a whole text as one expression, or as a list of relations."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.source, self.vocabulary = reader, reader.source, reader.vocabulary
        self.notation = self.vocabulary.notation
        self.infinite_ends: set[tuple[str, float]] = set()

    def read(self, tree: Any) -> list[Node]:
        first, *rest = tree.children
        match tree.data, rest:
            case "membership", [numbers]:
                raise self._set_error(self.source.of(first), numbers)
            case "interval", [left, low, high, right]:
                if left not in ("(", "[") or right not in (")", "]"):
                    raise self.source.error(left, "Only intervals are read, such as [1/2, 1).")
                ends = [(">=" if left == "[" else ">", low), ("<=" if right == "]" else "<", high)]
                return self._bounds(first, ends)
            case "each", [relation, end]:
                return self._bounds(first, [(self._relation(relation), end)])
        return self._chain(tree.children[::2], list(map(self._relation, tree.children[1::2])))

    def _chain(self, parts: list[Any], heads: list[str]) -> list[Node]:
        sides = []
        for part in parts:
            if not isinstance(part, Token):
                sides.append(self.reader.sum(part))
                self.vocabulary.side += 1
        if not sides or any(isinstance(part, Token) for part in parts[1:-1]):
            raise self.source.error(next(x for x in parts if isinstance(x, Token)), _LEAVE_OUT)
        if isinstance(parts[0], Token):
            self._note_infinite(
                sides[0], heads.pop(0).translate(str.maketrans("<>", "><")), parts[0]
            )
        if isinstance(parts[-1], Token):
            self._note_infinite(sides[-1], heads.pop(), parts[-1])
        sides = settle(self.vocabulary, self.reader.binders.finished(sides), heads)
        if len(parts) == 1:
            return sides
        return [call(head, *pair) for head, pair in zip(heads, pairwise(sides), strict=True)]

    def _bounds(self, subject: Any, ends: list[tuple[str, Any]]) -> list[Node]:
        """The relations of `x in [a, b)`, or of `x, y >= a` for each name."""
        if self.notation.claim:
            raise self.source.error(subject, "A claim is one inequality or a chain: a <= b <= c.")
        listed = subject.data == "names"
        members = (
            map(self.vocabulary.name, subject.children) if listed else [self.reader.sum(subject)]
        )
        relations: list[Node] = []
        for member in members:
            for head, end in ends:
                if isinstance(end, Token):
                    self._note_infinite(member, head, end)
                else:
                    relations.append(call(head, member, self.reader.sum(end)))
        return settle(self.vocabulary, self.reader.binders.finished(relations), [])

    def _note_infinite(self, member: Node, head: str, end: Token) -> None:
        """Record `member < inf` or `member > -inf`, which lifts an end of the name's domain.

        Of something that can be infinite, such as ln(x) or a log loss, it would say more.
        """
        negative = end[0] in "-\N{MINUS SIGN}\N{EN DASH}"
        if self.notation.claim or head not in INEQUALITIES or negative != (">" in head):
            raise self.source.error(end, _LEAVE_OUT)
        if not isinstance(member, Name) or (
            about_the_learner([member.name]) and not self.notation.algebra
        ):
            raise self.source.error(end, f"{_LEAVE_OUT} Give the other one as an inequality.")
        self.infinite_ends.add((member.name, -math.inf if negative else math.inf))

    def _relation(self, token: Token) -> str:
        typed = self.source.text
        attached = token == "!=" and not typed[start(token) - 1].isspace()
        if attached and (self.source.is_latex or re.search("!(?!=)", typed)):
            raise self.source.ambiguous(token, "a! = b", "a != b, with the spaces")
        return RELATION_OF[token]

    def _set_error(self, members: str, numbers: Token) -> BoundlabError:
        x, letter = members.partition(",")[0].strip(), bare(numbers).strip("$.")
        whole = f'For a whole number, write "floor({x}) = {x}"'
        if letter == "N":
            fix = f'The natural numbers may start at 0 or 1. {whole}, and "{x} >= 0" or "{x} >= 1".'
        elif letter[0] in "NZ":
            fix = f"{whole}, and give its range as an inequality."
        else:
            fix = f'Write an inequality, or an interval such as "{x} in (-inf, inf)".'
        return self.source.error(numbers, f"Sets of numbers are not read. {fix}")


def _without_layout(source: Source) -> str:
    """The text with spaces in place of its layout, so that errors point at the right place."""
    text = _LABELLED.sub(lambda found: (found["braced"] or "").center(len(found[0])), source.text)
    for pattern in (_LAYOUT, _PRINTED_NUMBER):
        text = pattern.sub(lambda found: " " * len(found[0]), text)
    if marked := re.search(r"\\(overset|underset|stackrel)", text):
        raise source.error(
            marked.start(),
            "This mark may change the meaning of what it stands on. If it is only a label, "
            "leave it out. Give a side condition on its own, as an assumption.",
        )
    return text


def _syntax_error(source: Source, error: UnexpectedInput) -> BoundlabError:
    text, at = source.text, error.pos_in_stream or 0
    token = error.token if isinstance(error, UnexpectedToken) else Token("", text[at : at + 1])
    unclosed = _unclosed(text if token.type == "$END" else text[:at])
    if not text.strip():
        return BoundlabError("The formula is empty. Write one such as loss <= 2*best + ln(n).")
    if glued := re.search(r"(?<![\w|)])\|\w+\|(?=\w)", text[:at]):
        return source.error(glued.end(), "After a closing bar, put * or a space before a factor.")
    if unclosed is not None and token.type in ("$END", "RELATION"):
        return source.error(unclosed, "This bracket is never closed.")
    if token.type == "$END":
        return source.error(len(text.rstrip()), "The formula stops short. Add what comes next.")
    if unclosed is None and token in (")", "]", "}"):
        return source.error(at, "This bracket closes nothing. Remove it, or open one before it.")
    fixes = {
        ",": "Decimals take a point, and each inequality is given on its own.",
        "|": "Write abs(x).",
        "∞": _LEAVE_OUT,
        **dict.fromkeys("≲≈\N{TILDE OPERATOR}", BIG_O_FIX),
    }
    usual = "Expected a number, a name or a bracket."
    if text[:at].rstrip()[-1:].isalnum() or text[:at].rstrip().endswith((")", "]", "}")):
        usual = "Expected an operator (+ - * / ^) or a relation (<= >= =)."
    return source.error(at, f"Unexpected {str(token)!r}. {fixes.get(str(token), usual)}")


def _unclosed(text: str) -> int | None:
    """The place of the last bracket that is still open."""
    opened = []
    for at, character in enumerate(text):
        if character in "([{":
            opened.append(at)
        elif character in ")]}" and opened:
            opened.pop()
    return opened[-1] if opened else None
