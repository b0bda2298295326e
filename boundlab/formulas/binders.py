"""Reading the operators that bind an index: sums, maxima, inner products and norms.

While a formula is read, a loss or a weight carries its expert's index in its name, as in l[i], or
l[] for the vector of all. The operator that binds the index takes it off. An index that is left at
the end is the comparator's.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import NamedTuple

from lark import Token

from boundlab.advice import assign, option
from boundlab.errors import BoundlabError
from boundlab.formulas.indices import EXPERT, RAISED, TRIAL, UNREAD, Indexed
from boundlab.formulas.notation import Part, Source, start
from boundlab.formulas.spelling import bare, expert_index
from boundlab.formulas.sums import RATE, in_totals, is_personal, reads_own_loss
from boundlab.formulas.symbols import PERSONAL, of_kind, played
from boundlab.formulas.tree import (
    GRADIENT,
    ONE,
    OVER_EXPERTS,
    OVER_TRIALS,
    TWO,
    WEIGHT,
    ZERO,
    Call,
    Name,
    Node,
    Number,
    call,
    names_in,
    replace,
    rewritten,
    walk,
)
from boundlab.formulas.vocabulary import Mention, Vocabulary, is_identifier

Read = Callable[[], Node]
_SCRIPT = r"(\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|\w)"
_AT_MOST = "(?:leq?|<=|≤)"
_RANGES = (
    r"(?P<index>\w\*?|tau)(?:=(?P<low>[^,]+)(?:,\W*[lc]?dots\W*,?(?P<high>.+))?)?",
    rf"(?:(?P<low>\w+?){_AT_MOST})?(?P<index>\w|tau){_AT_MOST}(?P<high>.+)",
    r"(?P<index>\w|tau)(?:in|∈)\[(?:(?P<low>.+),)?(?P<high>[^,]+)\]",
    r"(?P<index>\w|tau)(?:in|∈)(?P<low>1),.*[lc]?dots,?(?P<high>.+)",
    r"(?P<index>\w|tau)(?:in|∈)(?P<low>)(?P<high>I|Delta.*)",
)
# The limits that a sum over the trials may have, with the first and last trial that they mean.
_TRIALS: dict[tuple[str | None, str | None], tuple[str, str]] = {
    (None, "T"): ("1", "T"),
    ("1", "T"): ("1", "T"),
    ("2", "T"): ("2", "T"),
    ("t1", "t2"): ("t1", "t2"),
    (None, "I"): ("t1", "t2"),
}
_LENGTH = call("+", call("-", Name("t2"), Name("t1")), ONE)
_EARLIER_TRIALS = call("-", Name("t"), ONE)
# Before the first trial a paper's losses are 0, but what the learner has is not.
_OF_THE_LEARNER = ("p", "h", RATE)
_LOSSES = r"h or \hat\ell_t for the learner's, or l or \ell_{t,i} for the comparator's"
_UNDER_THE_EXPERTS = (
    "A weight is read in a dot product or a norm, or under an operator over the experts. That of "
    "the mixture u must be a factor."
)
_A_COMPONENT = (
    "grad is one expert's component of the gradient. Put it under an operator over the experts, as "
    "in max_i(abs(grad)) or sum_i(grad^2)."
)
_WHOSE = {
    "g": "avg(g) for the learner's, or g or g_{t,i} for the comparator's",
    "r": "r or r_{t,i} for the regret against the comparator, or max_i(r) for the greatest",
}
_REFUSALS = {
    UNREAD: r"These indices are not read. Write \ell_{t,i} for an expert's loss, \ell_{t-1,i} for "
    "that of the trial before, p_{t,i} for its weight, or h for the learner's expected loss.",
    RAISED: r"This has two readings. Write \eta_t for the rate on trial t, or (\eta)^t for the "
    "power.",
}


class Limits(NamedTuple):
    """An index, and its first and last value as they were typed, where they were."""

    letter: str
    low: str | None
    high: str | None


def limits_of(typed: str) -> Limits | None:
    """The index and range under an operator such as \\sum_{t=1}^T or \\max_{i \\in [N]}."""
    below, above = (_script(typed, mark) for mark in "_^")
    for pattern in _RANGES:
        if found := re.fullmatch(pattern, bare(below)):
            return Limits(found["index"], found["low"], above or found["high"])
    return None


def printed_series(token: Token, source: Source) -> tuple[str, str, str]:
    """The index of a finite sum such as \\sum_{i=0}^{n-1}, and the text of its two limits."""
    below, above = (_script(token, mark) for mark in "_^")
    index, _, low = below[1:-1].partition("=")
    if not (low and above and is_identifier(bare(index))) or "infty" in above or "∞" in above:
        raise source.error(token, r"Give this sum a first and a last index, as in \sum_{t=1}^T.")
    return bare(index), low, above


def _script(typed: str, mark: str) -> str:
    """The subscript or the superscript of an operator, or nothing."""
    for found in re.finditer(rf"(?=\{mark}\s*{_SCRIPT})", typed):
        if typed.count("{", 0, found.start()) == typed.count("}", 0, found.start()):
            return found[1]
    return ""


def _tagged(node: Node) -> Iterator[tuple[str, str]]:
    """Each name that still has an index, with that index."""
    for part in walk(node):
        if isinstance(part, Name) and part.name.endswith("]"):
            name, _, index = part.name[:-1].partition("[")
            yield name, index


def _untagged(node: Node) -> Node:
    return rewritten(
        node, lambda x: Name(x.name.partition("[")[0]) if isinstance(x, Name) else None
    )


def _without(factor: Callable[[Node], bool], product: Node) -> tuple[Node, Node] | None:
    """The first factor of this kind in a product, and what is left of the product."""
    if factor(product):
        return product, ONE
    if isinstance(product, Call) and product.head in ("*", "/", "neg"):
        for place, arg in enumerate(product.args[: 2 if product.head == "*" else 1]):
            if found := _without(factor, arg):
                rest = (*product.args[:place], found[1], *product.args[place + 1 :])
                alone = product.head == "*" and found[1] == ONE
                return found[0], rest[1 - place] if alone else Call(product.head, rest)
    return None


def _is_loose(name: Node, term: Node) -> bool:
    """Whether the name stands under no operator over the experts."""
    if isinstance(term, Call):
        return term.head not in OVER_EXPERTS and any(_is_loose(name, arg) for arg in term.args)
    return term == name


def _skips_first_trial(term: Node) -> bool:
    return isinstance(term, Call) and (term.head, term.args[0]) == ("ifpos", _EARLIER_TRIALS)


def _as_r(term: Node) -> Node:
    """r for h - l. Its sum is the regret, which is known even where the terms are not."""
    match term:
        case Call("-", (Name("h"), Name(loss))) if loss.partition("[")[0] == "l":
            return Name("r" + loss[1:])
    return term


def _is_weight_vector(node: Node) -> bool:
    if isinstance(node, Call) and node.head == "-":
        return all(map(_is_weight_vector, node.args))
    return node in (Name("p[]"), Name("u[]"))


class Binders:
    """Each method reads one operator. `body` reads what it covers, once its scope is open."""

    def __init__(self, vocabulary: Vocabulary, indexed: dict[int, Indexed]) -> None:
        self.vocabulary, self.indexed, self.error = vocabulary, indexed, vocabulary.source.error
        self._places: dict[str, Part] = {}  # where each index was first met
        self._open: list[str] = []  # the experts' indices that are bound here
        self._lagged: list[Token] = []  # each p_{t-1} or the like in the sum that is being read

    def name(self, token: Token) -> Node:
        """What a name with indices stands for."""
        vocabulary, found = self.vocabulary, self.indexed[token.start_pos or 0]
        if found.name in _REFUSALS:
            raise self.error(token, _REFUSALS[found.name])
        if found.name in ("KL", "length"):
            return Name("KL") if found.name == "KL" else _LENGTH
        if found.name != "prior" and found.trial not in (None, vocabulary.trial or ""):
            raise self.error(
                token,
                f"This belongs to trial {found.trial}, so it must stand under a sum over "
                f"{found.trial}. A sum covers the product after it: put brackets round more.",
            )
        vocabulary.spellings.add(("u", "l") if found.name == "u" else (found.stem, found.name))
        if found.stem == "w" and "w" not in vocabulary.renamed:
            vocabulary.raw_weights.append(token)
        index = "" if found.name in ("h", RATE) else f"[{found.expert or ''}]"
        self._places.setdefault(found.expert or "", token)
        node: Node = Name(found.name + index)
        if found.lagged and found.name in _OF_THE_LEARNER:
            self._lagged.append(token)
        node = call("prev", node) if found.lagged else node
        return call("^", node, Number(Fraction(found.power))) if found.power else node

    def plain(self, head: str, place: Token, body: Read) -> Node:
        """An operator that is written as a function, as in avg(l^2)."""
        if head in OVER_TRIALS:
            return self._over_trials(head, place, Limits("t", None, None), body)
        if head in ("avg", "prev", "sum_i") and self.vocabulary.trial is None:
            raise self.error(
                place, f"{head} speaks of one trial, so it must stand inside sum(...)."
            )
        if head == "prev":
            return call(head, body())
        return self._over_experts(head, place, "i", body)

    def printed(self, kind: str, place: Token, body: Read) -> Node:
        """A sum, a maximum or a minimum with its index under it."""
        limits, meaning = limits_of(place), self.vocabulary.meaning
        if limits and re.fullmatch(TRIAL, limits.letter) and kind != "min":
            return self._over_trials("sum" if kind == "sum" else "max_t", place, limits, body)
        everyone = limits and limits.low in (None, "", "1")
        last = bare(limits.high or "n") if limits and everyone else "n"
        simplex = limits and limits.letter == "u" and last.startswith("Delta")
        if not (simplex or last == "n" or meaning(last) == "n"):
            named = is_identifier(last) and not last.startswith("Delta")
            fix = f"If {last} is the number of experts, write n or add {assign(last, 'n')}."
            raise self.error(
                place,
                (fix if named else "An expert's index runs from 1 to n.")
                + " The index of the trials is t.",
            )
        if limits and limits.high:
            self.vocabulary.spellings.add((last, meaning(last)))
        if not (limits and everyone and re.fullmatch(f"{EXPERT}|u", limits.letter)):
            raise self.error(
                place,
                "This range is not read. Give the index t for all the trials, or i for all the "
                "experts.",
            )
        return self._over_experts(f"{kind}_i", place, limits.letter, body)

    @contextmanager
    def _in_sum(self, place: Part, index: str) -> Iterator[None]:
        vocabulary = self.vocabulary
        if vocabulary.trial is not None:
            raise self.error(
                place,
                "A sum over the trials cannot stand inside another. For a product of two sums, put "
                "the first in brackets.",
            )
        vocabulary.trial = index
        yield
        vocabulary.trial = None

    def _over_trials(self, head: str, place: Token, limits: Limits, body: Read) -> Node:
        first, last = self._first_and_last(head, place, limits)
        before = len(self.vocabulary.mentions)
        with self._in_sum(place, limits.letter):
            term = body()
        for x in self.vocabulary.mentions[before:]:
            if x.name == "t" and x.spelling != limits.letter:
                raise self.error(
                    x.token, f"This sum's index is {limits.letter}. Write that, or T for the last."
                )
        self._require_of_one_trial(term, place)
        lagged, self._lagged = self._lagged, []
        if lagged and first != "2" and not _skips_first_trial(term):
            whole = head == "sum" and last == "T"
            skip = r"\sum_{t=2}^T" if whole else "ifpos(t - 1, ..., 0) round the term"
            raise self.error(
                lagged[0],
                f"On the first trial this has two readings. To leave that trial out, write {skip}. "
                "To take it as 0 there, write prev(...) round the same thing with t for t-1.",
            )
        if first == "2":
            return call(head, call("ifpos", _EARLIER_TRIALS, term, ZERO))
        return call(head, term if "r" in self.vocabulary.constants else _as_r(term))

    def _first_and_last(self, head: str, place: Token, limits: Limits) -> tuple[str, str]:
        """The trials that an operator covers, in boundlab's own letters."""
        low, high = (self.vocabulary.meaning(x) if x else None for x in limits[1:])
        if head == "max_t" and low == "2":
            raise self.error(place, r"A maximum is read only over all the trials. Write \max_t.")
        if not (low or high):
            return "1", "T"
        if (low, high) not in _TRIALS:
            fix = f" If n counts rounds, add {option('params', {'n': 'T', 'N': 'n'})}."
            raise self.error(
                place,
                "A sum runs over the trials from 1 or 2 to T, or over the interval from t1 to t2."
                + fix * (high == "n"),
            )
        first, last = _TRIALS[low, high]
        self.vocabulary.spellings.add(("sum", last))
        for typed in filter(None, limits[1:]):
            self.vocabulary.spellings.add((bare(typed), self.vocabulary.meaning(typed)))
        return first, last

    def _require_of_one_trial(self, term: Node, place: Token) -> None:
        """The term of a sum is one number on each trial, and knows nothing of the whole game."""
        for name, index in _tagged(term):
            if not index or (name in ("p", "u") and index not in self._open):
                raise self._loose(name, index)
        if _is_loose(WEIGHT, term):
            raise self.error(place, _UNDER_THE_EXPERTS)
        if _is_loose(GRADIENT, term):
            raise self.error(place, _A_COMPONENT)
        for name in sorted(played(names_in(term)) - PERSONAL):
            raise self.error(
                place,
                f"{name} belongs to the whole game, so it cannot stand in a sum over the trials. "
                "Move it in front, or put the sum in brackets.",
            )

    def _loose(self, name: str, index: str) -> BoundlabError:
        if name in ("p", "u"):
            fix = _UNDER_THE_EXPERTS
        else:
            fix = (
                f"With no expert's index, this has two readings. Write {_WHOSE.get(name, _LOSSES)}."
            )
        return self.error(self._places[index], fix)

    def _over_experts(self, head: str, place: Part, index: str, body: Read) -> Node:
        vocabulary, before = self.vocabulary, len(self.vocabulary.mentions)
        self._open.append(index)
        term = body()
        self._open.pop()
        others = {other for _, other in _tagged(term)} - {index}
        totals = vocabulary.mentions[before:]
        others |= {expert_index(x.spelling) for x in totals if x.indexed} - {index}
        if others or (any(_tagged(term)) and reads_own_loss(term)):
            whose = f"that of expert {index}" if index else "the vector of all the experts'"
            raise self.error(
                place,
                f"Under this operator every loss is {whose}, and here one is not. "
                "Write the comparator's loss outside it.",
            )
        if vocabulary.trial is not None:
            return self._on_a_trial(head, index, term)
        if head == "sum_i" and isinstance(term, Call) and term.head == "sum":
            return call("sum", self._on_a_trial(head, index, term.args[0]))
        vocabulary.mentions[before:] = [x for x in totals if not x.indexed]
        term = _untagged(term)
        if (head, in_totals(term)) in (("min_i", Name("best")), ("max_i", Name("regret"))):
            total = "best" if head == "min_i" else "regret"
            self._mention_best(total, Token("NAME", head[:-1] + index, start_pos=start(place)))
            return Name(total)
        if head == "sum_i" or index == "u" or names_in(term) & of_kind("count"):
            raise self.error(
                place, "Outside a sum over the trials, this operator is not read here."
            )
        return call(head, term)

    def _mention_best(self, total: str, token: Token) -> None:
        side = self.vocabulary.side
        self.vocabulary.mentions.append(Mention(total, token, side, indexed=True, optimised=True))

    def _on_a_trial(self, head: str, index: str, term: Node) -> Node:
        if head == "sum_i" and (found := _without(lambda x: x == Name(f"p[{index}]"), term)):
            head, term = "avg", found[1]
        elif head == "sum_i" and (found := _without(lambda x: x == Name(f"u[{index}]"), term)):
            return self._mixed(found[1], index, self._places[index])
        if any(name == "u" for name, _ in _tagged(term)):
            raise self._loose("u", index)
        return call(head, _untagged(replace(term, {f"p[{index}]": WEIGHT})))

    def contracted(self, product: Node, place: Part) -> Node:
        """A product of vectors, in which one factor is the learner's weights or a mixture u."""
        found = self.indexed and _without(_is_weight_vector, product)
        if not found or found[1] == ONE or not any(_tagged(found[1])):
            return product
        weights, rest = found
        if isinstance(weights, Call):
            sides = (self.contracted(call("*", each, rest), place) for each in weights.args)
            return call("-", *sides)
        if weights == Name("u[]"):
            return self._mixed(rest, "", place)
        if rest == Name("l[]"):
            self.vocabulary.spellings.add(("p.l", "h"))
            return Name("h")
        return self._over_experts("sum_i", place, "", lambda: product)

    def _mixed(self, term: Node, index: str, place: Part) -> Node:
        """The mixture's own loss or gain, for its weights times those of the experts."""
        loss = _without(lambda x: x in (Name(f"l[{index}]"), Name(f"g[{index}]")), term)
        if not loss or any(_tagged(loss[1])):
            raise self.error(
                place,
                "The mixture u is read only against the losses or gains. For a function of the "
                "losses, state the claim for one expert i.",
            )
        self.vocabulary.spellings.add(("u.l", "l"))
        return _untagged(term)

    def inner(self, left: Node, right: Node, place: Part) -> Node:
        product = call("*", left, right)
        if (found := self.contracted(product, place)) is product:
            return self._over_experts("sum_i", place, "", lambda: product)
        return found

    def norm(self, closing: Token, body: Read) -> Node:
        """The closing bars carry the kind of norm, and perhaps a power."""
        if self.vocabulary.trial is None:
            raise self.error(closing, "A norm is read only of a trial's losses, inside a sum.")
        power, kind = re.search(r"\^\{?(\d)", closing), bare(closing).rpartition("_")[2]
        if kind == "2":
            squares = self._over_experts("sum_i", closing, "", lambda: call("^", body(), TWO))
            size: Node = call("sqrt", squares)
        else:
            head = "sum_i" if kind == "1" else "max_i"
            size = self._over_experts(head, closing, "", lambda: call("abs", body()))
        return call("^", size, Number(Fraction(power[1]))) if power else size

    def finished(self, sides: Sequence[Node]) -> list[Node]:
        """The sides of a formula, in which the index that is left over is the comparator's."""
        free = {index for side in sides for _, index in _tagged(side)}
        for name, index in (pair for side in sides for pair in _tagged(side)):
            if not index or name in ("p", "u"):
                raise self._loose(name, index)
        mentions = [x for x in self.vocabulary.mentions if x.indexed and not x.optimised]
        experts, mixed = sorted(free - {"u"}), ("u", "l") in self.vocabulary.spellings
        if experts and (mixed or any("KL" in names_in(side) for side in sides)):
            raise self.error(
                self._places[experts[0]],
                "This is one expert's, and the rest of the claim speaks of a mixture. A claim has "
                r"one comparator: write \ell_t(u) for the mixture's loss.",
            )
        if free and len(every := free | {expert_index(x.spelling) for x in mentions}) > 1:
            raise self.error(
                self._places[max(free)],
                f"{' and '.join(sorted(every))} may be two experts, and a claim has one "
                "comparator. Use one index.",
            )
        sides = [_untagged(side) if free else side for side in sides]
        totals = [in_totals(side) for side in sides] if free else sides
        if any(index.endswith("*") for index in free) and not any(map(is_personal, totals)):
            self._mention_best("best", Token("NAME", "L_i*", start_pos=0))
            return totals
        self.vocabulary.spellings |= {("L_i", "sum(l)")} if experts or mentions else set()
        return sides
