"""From the grammar's rows of factors to a tree, refusing what has two readings."""

import re
import unicodedata
from collections import deque
from fractions import Fraction
from typing import Any

from lark import Token, Tree

from boundlab.formulas.binders import Binders, printed_series
from boundlab.formulas.exact import beyond
from boundlab.formulas.factors import (
    Factor,
    read_number,
    require_no_hidden_sum,
    require_no_lost_power,
    require_one_reading,
    require_product,
    without_braces,
)
from boundlab.formulas.functions import FUNCTIONS
from boundlab.formulas.indices import Indexed
from boundlab.formulas.notation import Notation, Source, end, start
from boundlab.formulas.printing import text
from boundlab.formulas.shape import span
from boundlab.formulas.spelling import BIG_O, BIG_O_FIX, HYPERBOLIC, arity, bare, expert_index
from boundlab.formulas.tree import (
    LOGARITHMS,
    MAX_DIGITS,
    ONE,
    OUT_OF_RANGE,
    TWO,
    ZERO,
    Call,
    E,
    Name,
    Node,
    Number,
    call,
)
from boundlab.formulas.vocabulary import Vocabulary

_CLOSERS = {"(": ")", "[": "]", r"\{": r"\}"}
_LONGEST_COPY = 200  # cosh writes its argument twice, so nesting doubles it
_OVER_EXPERTS = re.compile(
    r"(min|max)_(?:([ij])(?:(?:=|in|∈).*)?|1(?:leq?|<=|≤)([ij])(?:leq?|<=|≤)[nNK])"
)
_FENCES = {"floor": "floor|[⌊⌋]", "ceil": "ceil|[⌈⌉]", "abs": r"vert|\|"}


_Row = deque[Factor]


def _next_is_factor(row: _Row) -> bool:
    return bool(row) and row[0].kind not in ("TIMES", "DIVIDE")


def _is_signed_part(suffix: Any) -> bool:
    return isinstance(suffix, Token) and suffix.type == "SIGNED_PART"


class Reader:
    """Reads the expressions in one text."""

    def __init__(self, source: Source, notation: Notation, indexed: dict[int, Indexed]) -> None:
        self.source = source
        self.vocabulary = Vocabulary(source, notation)
        self.binders = Binders(self.vocabulary, indexed)

    def sum(self, tree: Any) -> Node:
        total = self._term(tree.children[0])
        for sign, term in zip(tree.children[1::2], tree.children[2::2], strict=True):
            if sign != "+":
                require_no_lost_power(sign, self.source, self.vocabulary)
            total = call("+" if sign == "+" else "-", total, self._term(term, negated=sign != "+"))
        return total

    def _term(self, tree: Any, *, negated: bool = False) -> Node:
        factors = [factor for child in tree.children for factor in self._factors(child)]
        require_one_reading(factors, self.source, self.vocabulary)
        require_no_hidden_sum(factors, self.source, negated=negated)
        return self._product(deque(factors))

    def _product(self, row: _Row) -> Node:
        """All that is left of a row."""
        first = row[0].atom
        product = self._operand(row)
        while row:
            if _next_is_factor(row):
                if row[0].kind == "NUMBER":
                    raise self.source.error(row[0].atom, "Put an operator before this number.")
                product = call("*", product, self._operand(row))
            elif row.popleft().kind == "TIMES":
                product = call("*", product, self._operand(row))
            else:
                divisor = self._operand(row)
                if _next_is_factor(row):
                    place, rest = row[0].atom, self._operand(row)
                    below = call("/", product, call("*", divisor, rest))
                    beside = call("*", call("/", product, divisor), rest)
                    raise self.source.ambiguous(place, text(below), text(beside))
                product = call("/", product, divisor)
        return self.binders.contracted(product, first)

    def _factors(self, part: Any) -> list[Factor]:
        """A factor or an operator. A word such as `eT` is several factors."""
        if isinstance(part, Token):
            return [Factor(part)]
        atom, *suffixes = part.children
        if Factor(atom).kind != "NAME":
            return [Factor(without_braces(atom), tuple(suffixes))]
        if raised := re.search(r"\^(\+|\{\+\})(?=_)", atom):  # R^+_T is R_T^+
            suffixes.insert(0, Token.new_borrow_pos("SIGNED_PART", "^{+}", atom))
            atom = atom.update(value=atom.replace(raised[0], ""))
        *letters, last = self.vocabulary.split(atom)
        if suffixes and isinstance(suffixes[0], Tree):
            if whole := self._one_name(last, part):
                last, suffixes = whole, []
            elif self.vocabulary.is_time_index(last, self.source.text[end(last) : end(part)]):
                suffixes = []
        return [*map(Factor, letters), Factor(last, tuple(suffixes))]

    def _one_name(self, first: Any, last: Any) -> Token | None:
        """The text from one part to another as a token, if it is a name such as M_T(i) or |H|."""
        typed = self.source.text[start(first) : end(last)]
        if not self.vocabulary.is_one_name(typed):
            return None
        return Token("NAME", typed, start_pos=start(first), end_pos=end(last))

    def _operand(self, row: _Row) -> Node:
        """Take one operand off the row, with its sign, its arguments and its power."""
        factor = row.popleft()
        if factor.kind == "SIGN":
            return self._operand(row) if factor.atom == "+" else call("neg", self._operand(row))
        if factor.function:
            return self._apply(factor, row)
        factor = self._with_index(factor, row)
        if self._is_optimum(factor, row):
            if len(row) > 1 and row[1].kind == "group":
                require_product(row[0], row[1], self.vocabulary)
            optimum = self.vocabulary.name(row[0].atom)
            self.vocabulary.mentions[-1].optimised = True
            return self._suffixed(optimum, row.popleft(), row)
        if operator := self._operator(factor, row):
            return operator
        if self._is_bare_expectation(factor, row):
            return self.vocabulary.expectation(factor.atom, self._operand(row))
        if factor.kind == "NAME" and row and row[0].kind == "group":
            if not factor.suffixes and (node := self._name_with_brackets(factor.atom, row[0].atom)):
                return self._suffixed(node, row.popleft(), row)
            require_product(factor, row[0], self.vocabulary)
        if factor.kind == "STARRED":
            self._require_clear_star(factor.atom, row)
        return self._suffixed(self._atom(factor.atom), factor, row)

    def _operator(self, factor: Factor, row: _Row) -> Node | None:
        """A sum or the like. As a function it takes its brackets, and otherwise the rest."""
        head = self.vocabulary.operator(factor.atom) if factor.kind == "NAME" else None
        called = bool(head and row and row[0].kind == "group")
        algebra = self.vocabulary.notation.algebra
        if not (called or (factor.binds and (factor.binds == "sum" or not algebra))):
            return None
        if factor.suffixes or not _next_is_factor(row):
            raise self.source.error(factor.atom, "Write what this covers after it.")
        if algebra:
            return self._series(factor.atom, row)
        if not called:
            return self.binders.printed(str(factor.binds), factor.atom, lambda: self._product(row))
        brackets = row.popleft()
        node = self.binders.plain(str(head), factor.atom, lambda: self._atom(brackets.atom))
        return self._suffixed(node, brackets, row)

    def _series(self, token: Token, row: _Row) -> Node:
        """A finite sum of algebra: sum(term, index, first, last), or over t from 1 to T."""
        vocabulary, outer, brackets = self.vocabulary, self.vocabulary.trial, row[0]
        if token.type == "SUM":
            vocabulary.trial, *ends = printed_series(token, self.source)
            limits = [Name(vocabulary.trial), *(self._reread(end) for end in ends)]
            term, brackets = self._product(row), Factor(token)
        else:
            parts = row.popleft().atom.children[1:-1]
            vocabulary.trial = bare(self.source.of(parts[1])) if len(parts) > 1 else "t"
            term, *limits = self._arguments(brackets.atom)
        vocabulary.trial = outer
        if limits and (len(limits) != 3 or not isinstance(limits[0], Name)):
            raise self.source.error(token, "Write sum(term, index, first, last).")
        series = call("sum", term, *(limits or (Name("t"), ONE, Name("T"))))
        return self._suffixed(series, brackets, row)

    def _reread(self, limit: str) -> Node:
        """A limit is part of one token, and is read as a text of its own."""
        from boundlab.formulas.parser import parse

        parsed = parse(limit, self.vocabulary.notation)
        self.vocabulary.spellings |= parsed.spellings
        return parsed.trees[0]

    def _with_index(self, factor: Factor, row: _Row) -> Factor:
        """A name, with the bracket after it if the two are one name."""
        indexed = factor.kind == "NAME" and not factor.suffixes and row and row[0].kind == "group"
        if indexed and (whole := self._one_name(factor.atom, row[0].atom)):
            return Factor(whole, row.popleft().suffixes)
        return factor

    def _is_optimum(self, factor: Factor, row: _Row) -> bool:
        """Whether this factor and the next are min_i L_i or max_i R_i: the best expert's."""
        if not (row and factor.kind == row[0].kind == "NAME") or factor.suffixes:
            return False
        over = _OVER_EXPERTS.fullmatch(bare(factor.atom))
        if not over:
            return False
        row.appendleft(self._with_index(row.popleft(), row))
        total, least = row[0], over[1] == "min"
        if self.vocabulary.of_any_expert(total.atom) != ("best" if least else "regret"):
            return False
        # L_i^-1 is least, and R_i^2 may be greatest, for an expert other than the best.
        rising = all(
            _is_signed_part(x) or (least and not re.search("[-⁻\N{MINUS SIGN}]", self.source.of(x)))
            for x in total.suffixes
        )
        return rising and expert_index(bare(total.atom)) == (over[2] or over[3])

    def _is_bare_expectation(self, factor: Factor, row: _Row) -> bool:
        """Whether this factor is the E of E R_T. Where any name is allowed, it needs its font."""
        if not (row and factor.kind == row[0].kind == "NAME") or factor.suffixes:
            return False
        variable = self.vocabulary.free or self.vocabulary.knows(self.vocabulary.meaning("E"))
        return bare(factor.atom) == "E" and not (variable and factor.atom == "E")

    def _require_clear_star(self, star: Token, row: _Row) -> None:
        if _next_is_factor(row):
            rest = self._operand(row)
            one, other = (text(call("*", Name(name), rest)) for name in ("m_star", star[0]))
            raise self.source.ambiguous(star, one, other)
        if re.match(r"-\S", self.source.text[end(star) :]):
            raise self.source.ambiguous(star, "m_star - ...", f"{star[0]}*(-...)")

    def _name_with_brackets(self, token: Token, group: Any) -> Node | None:
        """C(T, k) or E[M]. None where the name only multiplies the bracket."""
        name = bare(token)
        if name in BIG_O:
            raise self.source.error(token, f"A bound without its constant is no claim. {BIG_O_FIX}")
        if name == "C" and len(group.children) == 4:
            return call("binomial", *self._arguments(group))
        if name == "E" and (group.children[0] == "[" or not self.vocabulary.knows(name)):
            return self.vocabulary.expectation(token, self._atom(group))
        return None

    def _apply(self, function: Factor, row: _Row) -> Node:
        head = str(function.function)
        if not _next_is_factor(row):
            raise self.source.error(function.atom, f"{head} needs an argument: write {head}(...).")
        if row[0].bracketed:
            brackets = row.popleft()
            arguments = self._arguments(brackets.atom)
            node = self._suffixed(self._call(function, arguments), brackets, row)
            # Papers write ln (n - 1)! and ln (n/m)^m with the suffix inside the logarithm.
            printed = self.source.of(function.atom).startswith("\\")
            suffix = brackets.suffixes[0] if brackets.suffixes else None
            if head in LOGARITHMS and suffix is not None and (printed or suffix == "!"):
                inside = self._call(function, [self._suffixed(arguments[0], brackets, deque())])
                raise self.source.ambiguous(suffix, text(node), text(inside))
            return node
        argument = self._operand(row)
        node = self._call(function, [argument])
        # In ln n ln T the first logarithm ends at the second, but √T ln n may be one root.
        ended = row and (row[0].function or row[0].binds) and head in LOGARITHMS
        if row and not ended and (row[0].kind != "TIMES" or row[0].atom == "*"):
            place = row[0].atom
            operator = "*" if _next_is_factor(row) or row.popleft().kind == "TIMES" else "/"
            rest = self._operand(row)
            inside = self._call(function, [call(operator, argument, rest)])
            raise self.source.ambiguous(place, text(call(operator, node, rest)), text(inside))
        return node

    def _call(self, function: Factor, args: list[Node]) -> Node:
        head = str(function.function)
        wanted = arity(head)
        if len(args) != (wanted or max(len(args), 2)):
            words = {1: "one argument", 2: "two arguments", None: "two or more arguments"}
            count = words.get(wanted, f"{wanted} arguments")
            raise self.source.error(function.atom, f"{head} takes {count}, not {len(args)}.")
        node: Node = call(head, *args)
        if head == "exp":
            node = self._bounded(call(head, *args), function.atom)
        if head in HYPERBOLIC:
            node = self._hyperbolic(head, args[0], function.atom)
        if function.kind == "logarithm":
            base = self._base(function.atom)
            named: dict[Node, Node] = {TWO: call("log2", *args), E: node}
            node = named.get(base, call("/", node, call("ln", base)))
        if not function.suffixes:
            return node
        if _is_signed_part(function.suffixes[0]):
            raise self.source.ambiguous(function.atom, f"max({head}(x), 0)", f"max({head}(x), 1)")
        # ln^2 n is a power, but ln^{-1} n is an inverse and ln^{(2)} n is ln ln n.
        match self._suffixed(node, function, deque()):
            case Call("^", (_, Number())) as power if "(" not in self.source.of(
                function.suffixes[0]
            ):
                return power
        raise self.source.error(function.atom, f"Put this after the argument: {head}(x)^y.")

    def _base(self, logarithm: Any) -> Node:
        """LaTeX takes one digit as a subscript, so \\log_24n is printed as the base 2 of 4n."""
        (base,), typed = logarithm.children, self.source.of(logarithm)
        if re.fullmatch(r"\\log\s*_\d\d+", typed) and base != "10":
            raise self.source.ambiguous(base, f"log_{base[0]}({base[1:]}*...)", f"log_{base}(...)")
        return self._atom(base)

    def _hyperbolic(self, head: str, x: Node, place: Token) -> Node:
        if len(text(x)) > _LONGEST_COPY:
            raise self.source.error(place, f"The argument of {head} is too long. Simplify it.")
        up, down = (self._bounded(call("exp", power), place) for power in (x, call("neg", x)))
        if head == "tanh":  # in a form that survives overflow
            return call("-", ONE, call("/", TWO, call("+", call("exp", call("*", TWO, x)), ONE)))
        return call("/", call("+" if head == "cosh" else "-", up, down), TWO)

    def _suffixed(self, node: Node, factor: Factor, row: _Row) -> Node:
        for count, suffix in enumerate(factor.suffixes):
            if isinstance(suffix, Tree):
                node = self._bounded(call("^", node, self._exponent(node, suffix, row)), suffix)
            elif _is_signed_part(suffix):
                node = self._positive_part(node, factor, suffix, row)
            elif suffix.type == "SUPERSCRIPT":
                digits = unicodedata.normalize("NFKC", suffix.lstrip("⁻"))
                power = read_number(suffix.update(value=digits), self.source)
                node = call("^", node, call("neg", power) if suffix[0] == "⁻" else power)
                node = self._bounded(node, suffix)
            elif count:
                raise self.source.error(suffix, "Double factorials are not read.")
            else:
                node = call("factorial", node)
        return node

    def _positive_part(self, node: Node, factor: Factor, mark: Token, row: _Row) -> Node:
        part = call("max", node, ZERO)
        if "+" not in unicodedata.normalize("NFKC", mark):
            negative = call("max", call("neg", node), ZERO)
            raise self.source.ambiguous(mark, text(negative), text(call("min", node, ZERO)))
        named = factor.kind in ("NAME", "STARRED") and isinstance(node, Name)
        if named and not self.vocabulary.notation.algebra and span(node).low >= 0:
            raise self.source.error(
                mark,
                f"{text(node)} is never negative, so this + may be a label. Write {text(node)} "
                "without it, or give the quantity a plain name.",
            )
        if re.fullmatch(r"\^\s*\+", mark) and _next_is_factor(row):
            rest = self._operand(row)
            raise self.source.ambiguous(
                mark, text(call("*", part, rest)), text(call("^", node, rest))
            )
        return part

    def _exponent(self, base: Node, tree: Any, row: _Row) -> Node:
        own = [factor for child in tree.children for factor in self._factors(child)]
        if any(map(_is_signed_part, own[-1].suffixes)):
            raise self.source.ambiguous(own[-1].last, "max(x, 0)^y", "max(x^y, 0)")
        after = len(row)
        row.extendleft(reversed(own))
        power = self._operand(row)
        signed = re.match(r"\^\s*(\+|[-\N{MINUS SIGN}]\s)", self.source.of(tree))
        if signed and base != E and not isinstance(base, Number):
            plus = signed[1] == "+"
            part = call("max", base if plus else call("neg", base), ZERO)
            rest = power.args[0] if isinstance(power, Call) and not plus else power
            raise self.source.ambiguous(
                tree, text(call("*", part, rest)), text(call("^", base, power))
            )
        loose = bool(row) and not own[-1].bracketed
        if len(row) > after or (loose and self._may_run_on(base, own, row)):
            operator = "/" if row[0].kind == "DIVIDE" and row.popleft() else "*"
            rest = self._operand(row)
            one = call("^", base, call(operator, power, rest))
            other = call(operator, call("^", base, power), rest)
            raise self.source.ambiguous(tree, text(one), text(other))
        return power

    def _may_run_on(self, base: Node, exponent: list[Factor], row: _Row) -> bool:
        """Whether an exponent without brackets may take in what follows: e^-x/2, e^2x, T^2/3."""
        first, notation = exponent[0], self.vocabulary.notation
        if first.kind == "SIGN":
            return row[0].kind != "TIMES"
        if not first.is_whole_number:
            return False
        if row[0].kind == "DIVIDE" and row[1].is_whole_number:
            root = first.atom == "1" and (notation.claim or notation.algebra)
            of_T = notation.claim and base == Name("T")
            return root or (of_T and Fraction(first.atom) < Fraction(row[1].atom))
        attached = _next_is_factor(row) and end(first.atom) == start(row[0].atom)
        return attached and not self.source.is_latex and (base == E or isinstance(base, Number))

    def _bounded(self, node: Call, place: Any) -> Node:
        if beyond(node, MAX_DIGITS):
            raise self.source.error(place, f"This power is out of range. {OUT_OF_RANGE}")
        return node

    def _atom(self, part: Any) -> Node:
        if isinstance(part, Token):
            if part.type == "INDEXED":
                return self.binders.name(part)
            numeric = part.type in ("NUMBER", "DIGIT", "DIGITS")
            return read_number(part, self.source) if numeric else self.vocabulary.name(part)
        match part.data, part.children:
            case "sum", _:
                return self.sum(part)
            case "inner", [left, right]:
                return self.binders.inner(self.sum(left), self.sum(right), part)
            case "norm", [inside, closing]:
                return self.binders.norm(closing, lambda: self.sum(inside))
            case "stack", [command, top, bottom]:
                head = "/" if command.endswith("frac") else "binomial"
                return call(head, self._atom(top), self._atom(bottom))
            case "root", [radicand] | [radicand, ")"]:
                return call("sqrt", self._atom(radicand))
            case "root", [degree, "]", radicand] | [degree, "]", radicand, ")"]:
                power = call("/", ONE, self._atom(degree))
                return self._bounded(call("^", self._atom(radicand), power), part)
            case "root", _:
                raise self.source.error(part, "These brackets do not match. Write sqrt(x).")
            case "fence", [left, inside, right]:
                if size := self._one_name(left, right):
                    return self.vocabulary.name(size)
                for head, pattern in _FENCES.items():
                    if re.search(pattern, left) and re.search(pattern, right):
                        return call(head, self.sum(inside))
                raise self.source.error(right, f"This does not close {left}. Use its pair.")
        only, *others = self._arguments(part)
        if others:
            *most, last = (name for name in FUNCTIONS if arity(name) != 1)
            message = f"Only {', '.join(most)} and {last} take a list. Decimals take a point."
            raise self.source.error(part, message)
        return only

    def _arguments(self, brackets: Any) -> list[Node]:
        parts = brackets.children
        if brackets.data == "group":
            left, *parts, right = parts
            if right != _CLOSERS[left]:
                raise self.source.error(right, f"Close {left} with {_CLOSERS[left]}, not {right}.")
        match parts:
            case [top, Token() as infix, bottom]:
                head = "/" if infix == r"\over" else "binomial"
                return [call(head, self.sum(top), self.sum(bottom))]
        for part in parts:
            if isinstance(part, Token):
                raise self.source.error(part, f"Give {part} its own braces: {{a {part} b}}.")
        return [self.sum(part) for part in parts]
