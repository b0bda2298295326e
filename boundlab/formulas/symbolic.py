"""Trees to and from SymPy. Text never passes through SymPy, whose parsers run code."""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from boundlab.errors import BoundlabError
from boundlab.formulas.functions import FUNCTIONS
from boundlab.formulas.spelling import bare, canonical_name
from boundlab.formulas.symbols import SYMBOLS
from boundlab.formulas.tree import (
    LOGARITHMS,
    MAX_DIGITS,
    ONE,
    PI,
    TWO,
    Call,
    E,
    Name,
    Node,
    Number,
    call,
    literal,
    quotient,
)
from boundlab.formulas.vocabulary import is_identifier

_RELATIONS = {
    "<=": sympy.Le,
    "<": sympy.Lt,
    ">=": sympy.Ge,
    ">": sympy.Gt,
    "=": sympy.Eq,
    "!=": sympy.Ne,
}
_NUMBERS = {E: sympy.E, PI: sympy.pi}


class entropy(sympy.Function):  # type: ignore[misc]
    """The binary entropy in nats. Written out, it would be NaN at 0 and 1."""

    @classmethod
    def eval(cls, x: Any) -> Any:
        if x.is_zero or (x - 1).is_zero:
            return sympy.S.Zero
        return cls._eval_rewrite_as_log(x) if x.is_number else None

    @staticmethod
    def _eval_rewrite_as_log(x: Any, **_: Any) -> Any:
        return -x * sympy.log(x) - (1 - x) * sympy.log(1 - x)

    def fdiff(self, argindex: int = 1) -> Any:
        return sympy.log(1 - self.args[0]) - sympy.log(self.args[0])


class ifpos(sympy.Function):  # type: ignore[misc]
    """The second argument if the first is positive, and otherwise the third."""

    @classmethod
    def eval(cls, test: Any, first: Any, second: Any) -> Any:
        if not test.is_number:
            return None
        return first if test.is_extended_positive else second if test.is_nonpositive else None


_NOT_IN_SYMPY = {"entropy": entropy, "ifpos": ifpos, "log2": lambda x: sympy.log(x, 2)}
_FUNCTIONS: dict[str, Any] = {
    name: _NOT_IN_SYMPY.get(function.sympy) or getattr(sympy, function.sympy)
    for name, function in FUNCTIONS.items()
}
_HEADS = {built: head for head, built in (_RELATIONS | _FUNCTIONS).items()}
_BUILDERS: dict[str, Callable[..., Any]] = {
    **_RELATIONS,
    **_FUNCTIONS,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": sympy.Pow,
    "neg": operator.neg,
}


def _symbol(name: str) -> Any:
    facts = {"real": True}
    if name in SYMBOLS:
        domain = {limit.removeprefix(f"{name} ") for limit in SYMBOLS[name].domain}
        facts["integer"] = SYMBOLS[name].integer
        facts["positive"] = bool(domain & {"> 0", ">= 1"})
        facts["nonnegative"] = ">= 0" in domain
    return sympy.Symbol(name, **{fact: True for fact, holds in facts.items() if holds})


def to_sympy(node: Node) -> Any:
    if isinstance(node, Number):
        return sympy.Rational(node.value.numerator, node.value.denominator)
    if isinstance(node, Name):
        return _NUMBERS[node] if node in _NUMBERS else _symbol(node.name)
    build, args = _BUILDERS[node.head], [to_sympy(arg) for arg in node.args]
    if isinstance(build, type) and issubclass(build, sympy.Rel):
        return build(*args, evaluate=False)
    if _would_explode(node.head, args):
        return sympy.UnevaluatedExpr(build(*args, evaluate=False))
    try:
        return build(*args)
    except (ValueError, TypeError, RecursionError) as error:
        raise BoundlabError(
            f"SymPy cannot hold this {node.head}: it is undefined or huge."
        ) from error


def _would_explode(head: str, args: list[Any]) -> bool:
    """Whether SymPy might multiply out a huge number, or write out a long sum."""
    if head not in ("^", "exp") and not (head in FUNCTIONS and FUNCTIONS[head].counts):
        return False
    largest = [max((abs(x.p) for x in arg.atoms(sympy.Rational)), default=1) for arg in args]
    if head == "^":
        bits = max((abs(x.p * x.q).bit_length() for x in args[0].atoms(sympy.Rational)), default=0)
        return bool(args[1].is_Rational and bits * abs(args[1]) > MAX_DIGITS)
    if head == "exp":
        return bool(args[0].has(sympy.log) and largest[0] > MAX_DIGITS)
    return max(largest) > 50 and (head == "harmonic" or bool(args[0].is_number))


def from_sympy(expr: Any) -> Node:
    """The tree, with each symbol under the name that SymPy has for it."""

    def convert(part: Any) -> Node:
        if isinstance(part, sympy.Symbol):
            name = bare(part.name)
            if not (is_identifier(name) or is_identifier(name := canonical_name(name))):
                raise BoundlabError(f"Give SymPy's symbol {part.name} a plain name, such as c_1.")
            return Name(name)
        if isinstance(part, sympy.Rel) and part is not expr:
            raise BoundlabError(f"{expr} has a relation inside it. Give one relation.")
        return _compound(part, convert)

    return convert(expr)


def _compound(expr: Any, convert: Callable[[Any], Node]) -> Node:
    for name, number in _NUMBERS.items():
        if expr is number:
            return name
    if isinstance(expr, sympy.UnevaluatedExpr):
        return convert(expr.args[0])
    if isinstance(expr, sympy.Float):
        if expr and not 1e-300 < abs(expr) < 1e300:
            raise BoundlabError(f"{expr} is too large or small for a Float. Use a Rational.")
        return literal(Fraction(repr(float(expr))))
    if isinstance(expr, sympy.Rational):
        number = literal(Fraction(expr.p, expr.q))
        return quotient(number.value) if isinstance(number, Number) and expr.q > 1 else number
    if isinstance(expr, sympy.Add):
        first, *rest = sorted(expr.as_ordered_terms(), key=_is_negative)
        total = convert(first)
        for term in rest:
            head, size = ("-", -term) if _is_negative(term) else ("+", term)
            total = call(head, total, convert(size))
        return total
    if isinstance(expr, sympy.Mul) or _is_reciprocal(expr):
        return _product(expr, convert)
    if isinstance(expr, sympy.Pow):
        base = convert(expr.base)
        if expr.exp is sympy.S.Half:
            return call("sqrt", base)
        return call("^", base, convert(expr.exp))
    return _function(expr, convert)


def _function(expr: Any, convert: Callable[[Any], Node]) -> Node:
    head = _HEADS.get(type(expr))
    if head is None:
        raise BoundlabError(f"A formula cannot hold SymPy's {expr}. Write it as text instead.")
    args = [convert(arg) for arg in expr.args]
    if head in LOGARITHMS:
        logs = [call("ln", arg) for arg in args]
        return logs[0] if len(logs) == 1 else call("/", *logs)
    return call(head, *args, *([ONE] if head == "harmonic" and len(args) == 1 else []))


def _is_negative(term: Any) -> bool:
    return bool(term.as_coeff_Mul()[0].is_negative)


def _is_reciprocal(expr: Any) -> bool:
    return isinstance(expr, sympy.Pow) and expr.exp.is_Number and bool(expr.exp.is_negative)


def _product(expr: Any, convert: Callable[[Any], Node]) -> Node:
    above, below, negative = [], [], False
    for factor in sympy.Mul.make_args(expr):
        if factor.is_Number and factor.is_negative:
            factor, negative = -factor, not negative
        if _is_reciprocal(factor):
            below.append(convert(factor.base**-factor.exp))
        elif factor.is_Rational:
            above.append(literal(Fraction(factor.p)))
            below.append(literal(Fraction(factor.q)))
        else:
            above.append(convert(factor))
    top, bottom = (_multiplied([x for x in factors if x != ONE]) for factors in (above, below))
    if bottom == call("ln", TWO) and isinstance(top, Call) and top.head == "ln":
        top, bottom = call("log2", *top.args), ONE
    value = top if bottom == ONE else call("/", top, bottom)
    return call("neg", value) if negative else value


def _multiplied(factors: list[Node]) -> Node:
    return reduce(lambda a, b: call("*", a, b), factors) if factors else ONE
