"""What the names in one formula's text stand for."""

import re
from dataclasses import dataclass

from lark import Token

from boundlab.advice import assign
from boundlab.formulas.notation import Notation, Source, end, start
from boundlab.formulas.spelling import (
    FUNCTION_OF,
    GREEK,
    NOT_SYMBOLS,
    STATISTIC_LETTERS,
    bare,
    canonical_name,
    fix_for,
    of_any_expert,
    unglued,
)
from boundlab.formulas.sums import RATE
from boundlab.formulas.symbols import SYMBOLS, of_kind
from boundlab.formulas.tree import NAMED_NUMBERS, OPERATORS, TRIAL_NAMES, Name, Node, Own

_SHORT_WORDS = ("if", "in", "or", "is", "as", "for", "all", "and", "any")
_FACE = re.compile(r"\\math(?:cal|bb|bf|sf)|\\var|[ϑϵ\N{SCRIPT SMALL L}]")


def is_identifier(name: str) -> bool:
    """Whether plain text can use `name` as a symbol."""
    well_formed = re.fullmatch(r"(?!log_)[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9_]+)?", name)
    return bool(well_formed) and name not in FUNCTION_OF and name not in NOT_SYMBOLS


@dataclass
class Mention:
    """One place in the text where a name is read."""

    name: str
    token: Token
    side: int  # of the relation or the chain, from 0
    indexed: bool = False  # it belongs to an expert i, as L_i does
    optimised: bool = False  # it stands under min_i or max_i
    expected: bool = False  # it stands under an expectation

    @property
    def spelling(self) -> str:
        return bare(self.token)


class Vocabulary:
    """Reads names one by one, and records each mention for the checks on the whole formula."""

    def __init__(self, source: Source, notation: Notation) -> None:
        self.source, self.notation = source, notation
        self.constants, self.free = notation.constants | notation.own, notation.free
        self.renamed = dict(notation.renamed)
        self.mentions: list[Mention] = []
        self.spellings: set[tuple[str, str]] = set()  # those that are not one name's
        self.raw_weights: list[Token] = []  # each w, which a paper may not scale to sum to 1
        self.trial = "t" if notation.on_a_trial else None  # the index of the sum being read
        self.side = 0
        self.m_is_mistakes = False
        self.brackets_after: dict[int, str] = {}  # keyed by where the name before them starts
        self._first_typed: dict[str, Token] = {}

    @property
    def as_read(self) -> frozenset[tuple[str, str]]:
        """Each spelling, with the name that it stood for."""
        return frozenset(
            {(x.spelling, x.name) for x in self.mentions if not x.indexed} | self.spellings
        )

    def knows(self, name: str) -> bool:
        known = name in SYMBOLS or name in self.constants or name in NAMED_NUMBERS
        return known or (self._in_trial and name in (*TRIAL_NAMES, RATE))

    @property
    def _in_trial(self) -> bool:
        return self.trial is not None and not self.notation.algebra

    def operator(self, typed: str) -> str | None:
        """The operator that this name is, if it is written as a function."""
        name = bare(typed)
        own = name in self.constants or name in self.renamed or typed.startswith(("\\max", "\\min"))
        return (
            name if name in (("sum",) if self.notation.algebra else OPERATORS) and not own else None
        )

    def meaning(self, typed: str) -> str:
        """The symbol or constant that a spelling stands for."""
        if self.is_own(typed):
            return bare(typed)
        if self._in_trial and bare(typed) == self.trial:
            return "t"
        spelling = self._subscripted(typed)
        if name := self.renamed.get(bare(typed)) or self.of_any_expert(typed):
            return name
        if self._in_trial and bare(typed) in ("ell", "\N{SCRIPT SMALL L}"):
            return "l"
        name = canonical_name(spelling)
        return bare(typed) if self.notation.algebra and name != "best" else name

    def is_own(self, typed: str) -> bool:
        return bare(typed) in self.notation.own and bare(typed) not in self.renamed

    def of_any_expert(self, typed: str) -> str | None:
        """`best` or `regret`, if a claim spells that for an expert i."""
        taken = {bare(typed), "i", "j"} & self.constants or bare(typed) in self.renamed
        return (
            of_any_expert(self._subscripted(typed)) if self.notation.claim and not taken else None
        )

    def is_one_name(self, typed: str) -> bool:
        """Whether text with brackets, bars or a superscript is one name, as M_T(i) is."""
        return bare(typed) in self.renamed or bool(self.of_any_expert(typed))

    def is_word(self, token: Token) -> bool:
        """Whether a name that would be taken for a variable looks more like a word of prose."""
        name = self.meaning(token)
        known = self.knows(name) or name in (*GREEK.values(), *FUNCTION_OF, *OPERATORS)
        prose = re.fullmatch(r"[A-Za-z]{2,}|\\(text|mathrm).*", token) and len(name) > 1
        return self.free and bool(prose) and not known

    def _subscripted(self, typed: str) -> str:
        """Where another letter counts rounds, it does so in a subscript too, and that is noted."""
        spelling = bare(typed)
        if spelling not in self.constants:
            for letter in (x for x, name in self.renamed.items() if name == "T" and x.isalpha()):
                spelling, count = re.subn(rf"(?<=[_,(:]){letter}\b", "T", spelling)
                self.spellings |= {(letter, "T")} if count else set()
        return spelling

    def name(self, token: Token) -> Name:
        name = self.meaning(token)
        if self.is_own(token):
            return Own(name)
        if name in FUNCTION_OF:
            raise self.source.error(token, f"Put braces round {name} and its argument.")
        self._require_one_scope(token, name)
        self._require_known(token, name)
        self._require_plain(token, name)
        self.mentions.append(Mention(name, token, self.side, bool(self.of_any_expert(token))))
        return Name(name)

    def _require_one_scope(self, token: Token, name: str) -> None:
        """Refuse a name that a sum would take for something other than it is."""
        if self._in_trial and name in TRIAL_NAMES & self.notation.constants:
            raise self.source.error(
                token, f"In a sum, {name} has a meaning of its own. Give yours another letter."
            )
        indices = re.findall(r"[A-Za-z]+", bare(token).partition("_")[2])
        if self.trial in indices and (self.notation.algebra or not self.knows(name)):
            if self.notation.algebra:
                fix = "Write out its formula."
            elif self.notation.on_a_trial:
                fix = "A rule speaks of one expert on one trial: leave out the indices, as in l."
            else:
                fix = (
                    f"Say what it is, as with {assign(bare(token).partition('_')[0], 'l')} for an "
                    "expert's loss, g for its gain, r for the regret against it, h for the "
                    "learner's loss or p for its weight."
                )
            raise self.source.error(token, f"{token} is not known for each {self.trial}. {fix}")

    def _require_plain(self, token: Token, name: str) -> None:
        """Refuse a spelling that may well mean something other than `name`."""
        spelling = bare(token)
        first, stem = self._first_typed.setdefault(spelling, token), spelling.partition("_")[0]
        letter = len(stem) == 1 or stem in GREEK.values()
        if letter and _FACE.findall(first) != _FACE.findall(token):
            raise self.source.error(
                token, f"{first} and {token} differ only in their font. Give one another letter."
            )
        if spelling in self.renamed or spelling in self.constants:
            return
        if self.notation.claim and spelling in STATISTIC_LETTERS:
            raise self.source.error(
                token,
                f"Papers use {token} for different things. For {SYMBOLS[name].meaning}, write "
                f"{name} or add {assign(spelling, name)}. Otherwise write out what it stands for.",
            )
        if self.knows(name):
            return
        if (self.notation.algebra or self.notation.claim) and unglued(name) and "{" not in token:
            raise self.source.error(token, f"Unknown name {token}. {fix_for(name, ())}")
        if raised := re.fullmatch(r"(.+?)(\^[^_]+)(_.+)", token):
            raise self.source.error(
                token,
                f"This superscript could be a label or a power. Write {raised[1]}{raised[3]}"
                f"{raised[2]} for the power, or give the variable a plain name.",
            )
        # LaTeX takes one character as a subscript, and text copied from print loses its powers.
        run_on = r"([^{]+?_\w)(\w+)" if self.source.is_latex else r"([A-Za-z]+_\d)([A-Za-z]\w*)"
        if glued := re.fullmatch(run_on, token):
            raise self.source.ambiguous(
                token, f"{glued[1]}*{glued[2]}", f"{glued[1][:-1]}{{{glued[1][-1]}{glued[2]}}}"
            )
        if power := re.fullmatch("([A-Za-z])([23])", token):
            words = re.findall(r"[A-Za-z]\w*", self.source.text)
            if power[1] in words and f"{power[1]}1" not in words:
                raise self.source.ambiguous(
                    token, "^".join(power.groups()), "_".join(power.groups())
                )

    def _require_known(self, token: Token, name: str) -> None:
        command = token.startswith("\\") and "{" not in token.partition("_")[0]
        styled = " " in token.partition("_")[0]
        unread = command and not styled and name.partition("_")[0] not in GREEK.values()
        if self.knows(name) or (self.free and not unread and is_identifier(name)):
            if not is_identifier(name):
                raise self.source.error(token, "Give this a plain name, such as c or c_1.")
            return
        unknown = name.partition("_")[0] if unread else name
        fix = fix_for(unknown, self.constants, called=unread, typed=bare(token))
        if re.search(r"(\||vert)\s*$", self.source.text[: start(token)]) and re.match(
            r"\s*(\||\\r?vert|\\right)", self.source.text[end(token) :]
        ):
            size = assign(f"|{name}|", "n")
            fix = f"If |{name}| is the number of experts, write n or add {size}."
        raise self.source.error(token, f"Unknown {'command' if unread else 'name'} {token}. {fix}")

    def is_time_index(self, token: Token, exponent: str) -> bool:
        """Whether a superscript only says that a total is taken at the end, as in M^{(T)}.

        A superscript that could be a time or a label as well as a power is refused.
        """
        if self.free and not self.notation.claim:  # bare algebra has no time
            return False
        name, index = self.meaning(token), re.sub(r"[\s{}]|\\left|\\right|^(\^|\*\*)", "", exponent)
        total, bracketed = name in of_kind("total"), re.fullmatch(r"\((\w)\)", index)
        if bracketed and self.meaning(bracketed[1]) == "T" and (total or name == "m"):
            self.m_is_mistakes |= name == "m"
            return True
        timed = re.search(r"\b[Ttn]\b", index) or (index.startswith("(") and "{" in exponent)
        if (total and timed and self.notation.claim) or (
            bracketed and "{" in exponent and name in of_kind("parameter")
        ):
            raise self.source.error(
                token,
                f"This superscript could be a time or a power. Write {name} alone for its value "
                f"at the end of the game, or ({name}){exponent} for the power.",
            )
        # Programs, and boundlab itself, write best^alpha and m_star**alpha for powers.
        programmed = exponent.startswith("**") or (token == name and not self.source.is_latex)
        label = index in ("0", "1") or re.search(r"[^\W\d]", re.sub(r"\\\w*frac", "", index))
        if total and label and not programmed:
            raise self.source.error(
                token,
                f"This superscript could be a label or a power. Write {name} without it, or "
                f"({name}){exponent} for the power.",
            )
        return False

    def split(self, word: Token) -> list[Token]:
        """The letters of a short word such as `eT`, where that is a product; else the word."""
        name = self.meaning(word)
        taken = self.knows(name) or name in (
            *FUNCTION_OF,
            *OPERATORS,
            *GREEK.values(),
            *NOT_SYMBOLS,
        )
        if taken or not re.fullmatch("[A-Za-z]{2,3}", word) or word in _SHORT_WORDS:
            return [word]
        unknown = [letter for letter in word if not self.knows(self.meaning(letter))]
        if unknown and not self.free:
            return [word]
        if unknown and not (self.source.is_latex and len(word) == 2):
            if self.source.is_latex or set(unknown) <= set(
                re.findall("[A-Za-z]+", self.source.text)
            ):
                raise self.source.ambiguous(word, "*".join(word), rf"\mathit{{{word}}}")
            return [word]
        places = enumerate(word, start(word))
        return [Token("NAME", letter, start_pos=at, end_pos=at + 1) for at, letter in places]

    def expectation(self, token: Token, inside: Node) -> Node:
        """The expectation of what was just read. `loss` and `regret` already are expectations."""
        if inside not in (Name("m"), Name("loss"), Name("regret")):
            message = "Only E[loss] and E[regret] are read: loss is already an expectation."
            raise self.source.error(token, message)
        mention = self.mentions[-1]
        mention.expected = True
        if mention.name == "m":
            mention.name, self.m_is_mistakes = "loss", True
        return Name(mention.name)
