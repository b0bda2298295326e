"""Formal algebra, blind to what is undefined. It guesses and displays, and proves nothing."""

from collections.abc import Iterable, Set
from fractions import Fraction
from functools import reduce

from boundlab.proving.scalar.expressions import ONE, ZERO, Expr, apply, number, product
from boundlab.proving.scalar.ratios import Powers, factors, simplified, slope, split, terms

_AT_NUMBERS = {("exp", ZERO): ONE, ("ln", ONE): ZERO, ("abs", ZERO): ZERO, ("sqrt", ZERO): ZERO}


def added(parts: Iterable[Expr]) -> Expr:
    """A sum, from left to right."""
    first, *rest = [*parts] or [ZERO]
    return reduce(Expr.__add__, rest, first)


def tidy(expr: Expr) -> Expr:
    """The same expression, without its idle zeros, ones and double signs."""
    if not expr.args:
        return expr
    expr = expr.map(tidy)
    a, b = expr.args[0], expr.args[-1]
    match expr.head:
        case "+" | "-" | "*" | "^" if a.value is not None and b.value is not None:
            return simplified(expr)
        case "+" | "-":
            return _tidy_sum(expr.head, a, b)
        case "*" | "/":
            return _tidy_product(expr.head, a, b)
        case "neg" if a == ZERO:
            return ZERO
        case "neg" if (size := _negated(a)) is not None:
            return size
        case "neg" if a.head in ("*", "/"):
            return apply(a.head, tidy(-a.args[0]), a.args[1])
        case "ln" | "exp" if {expr.head, a.head} == {"ln", "exp"}:
            return a.args[0]
        case "power" if b in (ZERO, ONE):
            return a if b == ONE else ONE
        case "max" | "min" if a == b:
            return a
        case "ifpos" if a.value is not None:
            return expr.args[1] if a.value > 0 else b
    return _AT_NUMBERS.get((expr.head, a), expr)


def _tidy_sum(head: str, a: Expr, b: Expr) -> Expr:
    if b == ZERO:
        return a
    if a == ZERO:
        return b if head == "+" else tidy(-b)
    if (size := _negated(b)) is not None:
        return tidy(a - size if head == "+" else a + size)
    if head == "+" and (size := _negated(a)) is not None:
        return tidy(b - size)
    return apply(head, a, b)


def _tidy_product(head: str, a: Expr, b: Expr) -> Expr:
    match head:
        case "*" if ZERO in (a, b):
            return ZERO
        case "*" if ONE in (a, b):
            return product([a, b])
        case _ if (size := _negated(b)) is not None:
            return tidy(apply(head, -a, size))
        case "*" if a in (-ONE, number(-1)):
            return tidy(-b)
        case "*" if b.head in ("*", "/"):
            return tidy(apply(b.head, a * b.args[0], b.args[1]))
        case "/" if b == ONE or a == ZERO:
            return a
        case "/" if b.head == "/" and b.args[0] == ONE:
            return tidy(a * b.args[1])
    return apply(head, a, b)


def _negated(expr: Expr) -> Expr | None:
    """What follows the minus sign, if the expression starts with one."""
    if expr.head in ("*", "/") and (first := _negated(expr.args[0])) is not None:
        return apply(expr.head, first, expr.args[1])
    if expr.value is not None and expr.value < 0:
        return number(-expr.value)
    return expr.args[0] if expr.head == "neg" else None


def neat(expr: Expr) -> Expr:
    """Simplified at every depth, and factored as a person would write it."""
    expr = expr.at({x: tidy(x.map(neat)) for x in expr.atoms if x.is_function})
    scale, above = factors(expr)
    powers = []
    for factor, power in (*above, *((x, -k) for x, k in split(expr)[1])):
        monomials = sorted(terms(factor), key=lambda term: sum(k for _, k in term[1]))
        sign = 1 if monomials[0][0] > 0 else -1
        scale *= sign ** abs(power)
        powers.append((_polynomial([(sign * c, xs) for c, xs in monomials]), power))
    powers.sort(key=_place)
    top = product([number(abs(scale.numerator)), *(x**k for x, k in powers if k > 0)])
    bottom = product([number(scale.denominator), *(x**-k for x, k in powers if k < 0)])
    return tidy((top if scale >= 0 else -ONE * top) / bottom)


def _polynomial(monomials: Iterable[tuple[Fraction, Powers]]) -> Expr:
    return added(
        product([number(c), *(x**k for x, k in sorted(xs, key=_place))]) for c, xs in monomials
    )


def _place(power: tuple[Expr, int]) -> tuple[bool, int]:
    """In a product, Greek letters come first, then small letters, and long factors last."""
    x = power[0]
    if x.args:
        return True, len(x.text)
    return False, -len(x.name) if x.name.isalpha() and x.name.islower() else 0


def logarithm(expr: Expr, apart: Set[Expr] = frozenset()) -> Expr:
    """The logarithm as a sum. A sum that holds any of the variables `apart` is factored first."""
    if expr.head in ("+", "-"):
        expr = neat(expr)
        if not expr.variables & apart:
            return tidy(apply("ln", expr))
    parts = [logarithm(x, apart) for x in expr.args] if expr.head in ("*", "/") else []
    match expr.head:
        case "*" | "/":
            return parts[0] + parts[1] if expr.head == "*" else parts[0] - parts[1]
        case "exp":
            return expanded(expr.args[0])
        case "^" | "power":
            return expanded(expr.args[1]) * logarithm(expr.args[0], apart)
        case "sqrt":
            return logarithm(expr.args[0], apart) / number(2)
    return tidy(apply("ln", expr))


def expanded(expr: Expr) -> Expr:
    """With each logarithm of a product written as a sum."""
    return expr.at({x: logarithm(x.args[0]) for x in expr.atoms if x.head == "ln"})


def exponential(exponent: Expr) -> Expr:
    """The exponential, with each whole multiple of a logarithm taken out as a factor."""
    exponent, outside = simplified(exponent), ONE
    for atom in (x for x in exponent.atoms if x.head == "ln"):
        times = slope(exponent, atom)
        if times is not None and times.value and times.value.denominator == 1:
            outside *= atom.args[0] ** int(times.value)
            exponent = simplified(exponent - times * atom)
    return tidy(outside * apply("exp", neat(exponent)))


def part_in(expr: Expr, variables: Set[Expr]) -> Expr:
    """The terms of an expression that hold no other variable."""
    top, below = split(expr)
    kept = [(c, xs) for c, xs in terms(top) if all(x.variables <= variables for x, _ in xs)]
    return _polynomial(kept) / product(x**k for x, k in below)
