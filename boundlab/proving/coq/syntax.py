"""Formulas as Coq terms over the reals, and the layout of Coq text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from boundlab.formulas.tree import RELATIONS, Call, Name, Node, Number

_WIDTH = 100

# Coq's levels: a term needs brackets where only a lower level is allowed.
_ATOM, _APPLICATION, _POWER, _PRODUCT, _SUM, _RELATION = 0, 10, 30, 40, 50, 70
_INFIX = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT} | dict.fromkeys(RELATIONS, _RELATION)
_RENAMED = {"log": "ln", "abs": "Rabs", "min": "Rmin", "max": "Rmax", "^": "power", "!=": "<>"}
_CONSTANTS = {"e": "exp 1", "pi": "PI"}


def term(node: Node, names: Mapping[str, str], within: int = _RELATION) -> str:
    """`node` in Coq. `names` gives the application that stands for a symbol, such as `INR n`."""
    text, level = _bare(node, names)
    return text if level <= within else f"({text})"


def argument(node: Node, names: Mapping[str, str]) -> str:
    """`node` as the argument of a function."""
    return term(node, names, _ATOM)


def _bare(node: Node, names: Mapping[str, str]) -> tuple[str, int]:
    match node:
        case Number(value):
            return rational(value), _ATOM
        case Name(name):
            text = names.get(name, _CONSTANTS.get(name, name))
            return text, _APPLICATION if " " in text else _ATOM
        case Call("neg", (operand,)):
            return f"- {term(operand, names, _APPLICATION)}", _SUM
        case Call("^", (base, Number(exponent))) if exponent.denominator == 1:
            return f"{term(base, names, _APPLICATION)} ^ {exponent}", _POWER
        case Call(head, (left, right)) if head in _INFIX:
            level = _INFIX[head]
            sides = term(left, names, level), term(right, names, level - 1)
            return f" {_RENAMED.get(head, head)} ".join(sides), level
        case Call("min" | "max" as head, (first, *rest)) if len(rest) > 1:
            return _bare(Call(head, (first, Call(head, tuple(rest)))), names)
    arguments = (argument(operand, names) for operand in node.args)
    return " ".join((_RENAMED.get(node.head, node.head), *arguments)), _APPLICATION


def rational(value: Fraction) -> str:
    """An exact number, in brackets unless it is a natural number."""
    return str(value) if str(value).isdigit() else f"({str(value).replace('/', ' / ')})"


def listed(items: Iterable[str]) -> str:
    """A Coq list."""
    return f"[{'; '.join(items)}]"


def identifier(name: str) -> str:
    """The stem of the Coq names for a theorem or lemma: `hedge.tuned` gives `hedge_tuned`."""
    return re.sub(r"\W", "_", name)


def filled(pieces: Iterable[str], indent: str = "  ") -> str:
    """Join `pieces` into indented lines, breaking inside a piece only if it is too long for one."""
    lines = [indent[:-1]]
    for piece in pieces:
        for part in [piece] if len(indent + piece) <= _WIDTH else piece.split():
            if len(lines[-1]) + len(part) >= _WIDTH:
                lines.append(indent[:-1])
            lines[-1] += f" {part}"
    return "\n".join(lines)


def sentence(*pieces: str) -> str:
    """A Coq command, in lines that are not too long."""
    return filled([*pieces[:-1], f"{pieces[-1]}."]).strip()


def stated(head: Sequence[str], *tactics: str) -> str:
    """A lemma or a theorem, with its proof."""
    return f"{sentence(*head)}\n{sentence('Proof.', *tactics, 'Qed')}"


def proposition(name: str, *paragraphs: Iterable[str]) -> str:
    """The definition of a statement. Each paragraph that has pieces starts a line."""
    body = "\n".join(text for pieces in paragraphs if (text := filled(pieces)).strip())
    return f"Definition {identifier(name)}_statement : Prop :=\n{body}."


def lets(meanings: Mapping[str, str]) -> list[str]:
    """A `let` for each name, as pieces for `filled`."""
    return [f"let {name} := {text} in" for name, text in meanings.items()]


def given(hypotheses: Iterable[str]) -> list[str]:
    """Hypotheses, as the pieces of a chain of implications."""
    return [f"{hypothesis} ->" for hypothesis in hypotheses]
