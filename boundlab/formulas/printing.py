"""A tree as plain text and as LaTeX, with no more brackets than it needs."""

import re
from fractions import Fraction

from boundlab.core.variable import Variable
from boundlab.formulas.functions import FUNCTIONS
from boundlab.formulas.spelling import GREEK
from boundlab.formulas.symbols import SYMBOLS
from boundlab.formulas.tree import (
    LOGARITHMS,
    OPERATORS,
    OVER_EXPERTS,
    OVER_TRIALS,
    RELATIONS,
    WEIGHT,
    Call,
    Name,
    Node,
    Number,
    Own,
    call,
    decimal,
    quotient,
    walk,
)

_SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(1, 6)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "neg": _SIGN, "^": _POWER}

_RELATIONS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
# In these, @ stands for the expert's index.
_OVER = {
    "sum": r"\sum_t",
    "max_t": r"\max_t",
    "avg": r"\sum_@ p_{t,@}",
    "sum_i": r"\sum_@",
    "max_i": r"\max_@",
    "min_i": r"\min_@",
}
_IN_A_SUM = {
    "weight": "p_{t,@}",
    "grad": r"\nabla_{t,@}",
    "l": r"\ell_{t,@}",
    "g": "g_{t,@}",
    "r": "r_{t,@}",
    "h": r"\hat\ell_{t}",
}
_OF_AN_EXPERT = {"prior": r"\pi_{@}", "best": "L_{@}", "regret": "R_{@}"}


def _binding(node: Node) -> int:
    if isinstance(node, Number):
        return _PRODUCT if decimal(node.value) is None else _ATOM
    return _BINDING.get(node.head, _ATOM) if isinstance(node, Call) else _ATOM


def _digits(value: Fraction) -> str | None:
    digits = decimal(value)
    if digits is None:
        return None
    plain, scientific = f"{digits:f}", f"{digits:e}".replace("+", "")
    return scientific if len(plain) > len(scientific) + 3 else plain


def text(node: Node) -> str:
    """Plain text that parses back to the same tree."""
    match node:
        case Number(value):
            return _digits(value) or text(quotient(value))
        case Name(name) | Call("max_t", (Own(name, Variable(role="own")),)):
            return name
        case Call(head, (left, right)) if head in RELATIONS:
            return f"{text(left)} {head} {text(right)}"
        case Call("neg", (arg,)):
            return "-" + _text(arg, _POWER)
        case Call("^", (base, Call(_, (Number(),)) as power)):
            # In n^ln(2), the (2) could be an equation's number.
            return f"{_text(base, _ATOM)}^({text(power)})"
        case Call("^", (base, power)):
            return f"{_text(base, _ATOM)}^{_text(power, _POWER)}"
        case Call(head, (left, right)) if head in _BINDING:
            binding = _BINDING[head]
            operator = f" {head} " if binding == _SUM else head
            return _text(left, binding, first=True) + operator + _text(right, binding + 1)
    return f"{node.head}({', '.join(map(text, node.args))})"


def _text(node: Node, binding: int, *, first: bool = False) -> str:
    shown = text(node)
    return f"({shown})" if _binding(node) < binding or (shown[0] == "-" and not first) else shown


def latex(node: Node) -> str:
    """Mathematics that needs no package but amsmath."""
    match node:
        case Call(head) if head in OPERATORS:
            return latex(_indexed(node))
        case Call(head, (term,)) if head.startswith("\\"):
            return f"{head} {_latex(term, _PRODUCT)}"
        case Number(value):
            digits = _digits(value) or latex(quotient(value))
            return re.sub(r"^1 \\cdot ", "", re.sub(r"e(-?\d+)", r" \\cdot 10^{\1}", digits))
        case Name(name):
            return _latex_name(name)
        case Call(head, (left, right)) if head in RELATIONS:
            return f"{latex(left)} {_RELATIONS.get(head, head)} {latex(right)}"
        case Call("/", (top, bottom)):
            return rf"\frac{{{latex(top)}}}{{{latex(bottom)}}}"
        case Call("+" | "-" as head, (left, right)):
            return f"{latex(left)} {head} {_latex(right, _PRODUCT)}"
        case Call("neg", (arg,)):
            return "-" + _latex(arg, _PRODUCT)
        case Call("*", (left, right)):
            return _latex_product(left, right)
        case Call("^", (base, power)):
            return f"{_latex_base(base)}^{{{latex(power)}}}"
    return _latex_function(node)


def _indexed(node: Node, experts: str = "ijka", *, in_sum: bool = False) -> Node:
    """The tree with each operator, and each name that one binds, in LaTeX and with its indices.

    The first of the letters `experts` is that of the expert who is meant here.
    """
    match node:
        case Own(name, Variable(role=role)) | Call(
            "max_t", (Own(name, Variable(role="own" as role)),)
        ):
            indices = {"own": experts[0], "shared": "t"}.get(role, f"t,{experts[0]}")
            return Name(f"{{{latex_letters(name)}}}_{{{indices}}}")
    if not isinstance(node, Call):
        spelt = (_IN_A_SUM if in_sum else {}).get(text(node)) or _OF_AN_EXPERT.get(text(node))
        return Name(spelt.replace("@", experts[0])) if spelt else node
    head, args = node.head, node.args
    if head in OVER_TRIALS and len(args) > 1:
        index, low, high = map(latex, args[1:])
        return call(rf"\sum_{{{index}={low}}}^{{{high}}}", args[0])
    experts = experts[1:] or experts if head in OVER_EXPERTS else experts
    inside = tuple(_indexed(x, experts, in_sum=in_sum or head in OVER_TRIALS) for x in args)
    if head == "prev":
        term, own = inside[0], args[0] in (WEIGHT, Name("h"), Name("eta_t"))  # p_0 is not 0
        lagged = not own and isinstance(term, Name) and re.search(r"\{t[,}]", term.name)
        return Name(latex(term).replace("{t", "{t-1") if lagged else _latex_call("prev", term))
    return Call(_OVER.get(head, head).replace("@", experts[0]), inside)


def _latex_call(name: str, argument: Node) -> str:
    return rf"\operatorname{{{name}}}" + _brackets(latex(argument))


def _covers_what_follows(node: Node) -> bool:
    if not isinstance(node, Call) or isinstance(_indexed(node), Name):
        return False
    opens = node.head in OPERATORS or node.head.startswith("\\")
    return opens or (node.head in ("*", "neg") and _covers_what_follows(node.args[-1]))


def _latex_function(node: Call) -> str:
    form = FUNCTIONS[node.head].latex
    if form.startswith("%s"):  # a suffix, such as the factorial's, binds like a power
        return form % _latex_base(*node.args)
    if "%s" in form:
        return form % tuple(map(latex, node.args))
    if node.head in LOGARITHMS and _needs_no_brackets(*node.args):
        return f"{form} {latex(*node.args)}"
    return form + _brackets(", ".join(map(latex, node.args)))


def _brackets(inside: str) -> str:
    tall = re.search(r"\\(frac|binom|sqrt|sum)", inside)
    return rf"\left({inside}\right)" if tall else f"({inside})"


def _latex(node: Node, binding: int, *, first: bool = False) -> str:
    shown = latex(node)
    loose = _binding(node) < binding or (shown[0] == "-" and not first)
    return _brackets(shown) if loose else shown


def _latex_base(node: Node) -> str:
    shown = latex(node)
    closed = _is(node, "max", "min") or not (isinstance(node, Call) or "^" in shown)
    return shown if closed else _brackets(shown)


def _needs_no_brackets(arg: Node) -> bool:
    if isinstance(arg, Call):
        return arg.head in ("/", "binomial")
    return isinstance(arg, Name) or "^" not in latex(arg)


def _latex_product(left: Node, right: Node) -> str:
    """Factors side by side, with a dot wherever they could be misread."""
    last = left.args[1] if isinstance(left, Call) and left.head == "*" else left
    before = _latex(left, _PRODUCT, first=True)
    if _covers_what_follows(left):
        before = _brackets(before)
    after = _latex(right, _PRODUCT if _is(right, "/") else _SIGN)
    while _is(last, "neg") and isinstance(last, Call):
        last = last.args[0]
    open_logarithm = _is(last, *LOGARITHMS) and not before.endswith(")")
    mixed_number = isinstance(last, Number) and after.startswith(r"\frac")
    like_a_call = isinstance(last, Name) and after.startswith(("(", r"\left("))
    like_a_call &= not any(_is(part, "+", "-") for part in walk(right))
    dot = after[0].isdigit() or open_logarithm or mixed_number or like_a_call
    return before + (r" \cdot " if dot else " ") + after


def _is(node: Node, *heads: str) -> bool:
    return isinstance(node, Call) and node.head in heads


def _latex_name(name: str) -> str:
    if name in SYMBOLS:
        return SYMBOLS[name].latex
    return name if "{" in name else latex_letters(name)  # with a brace, it has its indices


def latex_letters(name: str) -> str:
    """A name as it is spelt, whatever it means in a claim."""
    stem, mark, index = name.partition("_")
    if stem in GREEK.values() and re.fullmatch("(_[A-Za-z0-9])?", mark + index):
        return f"\\{stem}{mark}{index}"
    if re.fullmatch("[A-Za-z](_[A-Za-z0-9])?", name):
        return name
    return r"\mathit{" + re.sub("[^A-Za-z0-9]", r"\\_", name) + "}"
