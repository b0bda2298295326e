"""Where a formula is defined and finite, read from the tree so that nothing has cancelled."""

import math
from collections.abc import Callable
from fractions import Fraction

from boundlab.formulas.exact import Values, constant, decide, evaluate
from boundlab.formulas.functions import FUNCTIONS
from boundlab.formulas.ranges import Span
from boundlab.formulas.shape import span
from boundlab.formulas.symbols import SYMBOLS
from boundlab.formulas.tree import (
    LOGARITHMS,
    ONE,
    RELATIONS,
    ZERO,
    Call,
    Name,
    Node,
    call,
    names_in,
)

_KEEP_WHOLE = {"+", "-", "*", "neg"} | {name for name, x in FUNCTIONS.items() if x.keeps_whole}


def conditions(node: Node) -> tuple[Call, ...]:
    """Relations, innermost first, that together keep every part defined and finite."""
    found = dict.fromkeys(_all(node))
    return tuple(each for each in found if names_in(each) or not decide(each, {}))


def _all(node: Node) -> list[Call]:
    """The conditions of every part. Those in a branch of ifpos apply only where it is taken."""
    if not isinstance(node, Call):
        return []
    if node.head != "ifpos":
        return [*(each for arg in node.args for each in _all(arg)), *_own(node)]
    test, first, second = node.args
    found = _all(test)
    for branch, order in ((first, 1), (second, -1)):
        for each in _all(branch):
            # Where the branch is not taken, the sides are two numbers that meet the relation.
            idle = (ONE, ZERO) if each.head in (">", "!=") else (ZERO, ZERO)
            sides = (pair[::order] for pair in zip(each.args, idle, strict=True))
            found.append(call(each.head, *(call("ifpos", test, *pair) for pair in sides)))
    return found


def blame(node: Node, values: Values, *, in_log: bool = False) -> Call | None:
    """The condition whose failure makes the value undefined or infinite here."""
    if not isinstance(node, Call):
        return None
    if node.head not in RELATIONS and not isinstance(evaluate(node, values, in_log=in_log), float):
        return None
    if node.head == "ifpos":
        test, first, second = node.args
        taken = decide(call(">", test, ZERO), values, in_log=in_log)
        return blame(test if taken is None else first if taken else second, values, in_log=in_log)
    in_log |= node.head in LOGARITHMS
    undefined, infinite = list[Node](), list[Node]()
    for arg in node.args:
        if isinstance(value := evaluate(arg, values, in_log=in_log), float):
            (undefined if math.isnan(value) else infinite).append(arg)
    if not undefined:
        for condition in _own(node):
            if not decide(condition, values, in_log=in_log):
                return condition
    causes = (blame(arg, values, in_log=in_log) for arg in undefined or infinite)
    return next(filter(None, causes), None)


def _own(node: Node) -> list[Call]:
    """The conditions under which one operation on finite arguments has a finite value."""
    match node:
        case Call("/", (_, divisor)):
            return [call("!=", divisor, ZERO)]
        case Call(head, (Call("binomial", (top, bottom)),)) if head in LOGARITHMS:
            return [call("<=", bottom, top)]
        case Call(head, args) if head in FUNCTIONS:
            function = FUNCTIONS[head]
            ends = [call(relation, args[0], end) for relation, end in function.domain]
            return ends + [each for arg in args[: function.counts] for each in _is_count(arg)]
        case Call("^", (base, power)):
            whole = _is_whole(power)
            if span(power).low < 0:
                return [call("!=" if whole else ">", base, ZERO)]
            return [*([] if whole else [call(">=", base, ZERO)]), call(">=", power, ZERO)]
    return []


def _is_count(node: Node) -> list[Call]:
    whole = [] if _is_whole(node) else [call("=", call("floor", node), node)]
    return [call(">=", node, ZERO), *whole]


def _is_whole(node: Node) -> bool:
    match node:
        case Name(name):
            return name in SYMBOLS and SYMBOLS[name].integer
        case Call(head) if head in FUNCTIONS and FUNCTIONS[head].whole:
            return True
        case Call(head, args) if head in _KEEP_WHOLE:
            return all(map(_is_whole, args))
    value = constant(node)
    return isinstance(value, Fraction) and value.denominator == 1


def is_evident(condition: Call, range_of: Callable[[Node], Span] = span) -> bool:
    """Whether the ranges of the symbols alone show that a condition holds."""
    low, high, _ = range_of(call("-", *condition.args))
    shown = {">=": low >= 0, ">": low > 0, "<=": high <= 0, "<": high < 0}
    return (low > 0 or high < 0) if condition.head == "!=" else shown.get(condition.head, False)
