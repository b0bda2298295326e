"""However a journal or a typist sets a claim, it is read back as the same formula or refused."""

import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.tree import Call, Name, Number, call

POINTS = {
    "n": np.array([2.0, 3, 7]),
    "T": np.array([5.0, 2, 3]),
    "best": np.array([0.25, 1.5, 3]),
    "eta": np.array([0.3, 1.1, 0.7]),
    "loss": np.array([1.0, 2, 5]),
}
LEAVES = [
    *map(Name, ["n", "T", "best", "eta", "e"]),
    *(Number(Fraction(text)) for text in ("1", "2", "3", "10", "0.2", "0.03", "2.41", "1e-6")),
]
ARITY = {"+": 2, "-": 2, "*": 2, "/": 2, "^": 2, "ln": 1, "log2": 1, "sqrt": 1, "exp": 1, "abs": 1}
HEADS = [*ARITY, "*", "*", "/", "-", "+"]
SUM, PRODUCT, POWER, ATOM = range(4)


@dataclass(frozen=True)
class Style:
    """A `terse` style leaves out the signs and the brackets that a reader can do without."""

    latex: bool
    terse: bool
    names: dict
    fraction: str = "{}/{}"
    space: str = ""
    brackets: str = "({})"

    def set(self, node, least=SUM):
        text, binding = self.bare(node)
        return text if binding >= least else self.brackets.format(text)

    def bare(self, node):
        match node:
            case Name(name):
                return self.names.get(name, name), ATOM
            case Number(value):
                return self.number(value), ATOM
            case Call("+", (Number(whole), Call("/", (Number(a), Number(b))))) if self.latex and (
                self.terse and all(x.denominator == 1 for x in (whole, a, b))
            ):
                return f"{whole}{self.fraction.format(a, b)}", PRODUCT
            case Call("+" | "-" as sign, (a, b)):
                return f"{self.set(a)}{self.space}{sign}{self.space}{self.set(b, PRODUCT)}", SUM
            case Call("*", (a, b)):
                return self.product(self.set(a, PRODUCT), self.set(b, POWER)), PRODUCT
            case Call("/", (a, b)) if "{}/" not in self.fraction:
                return self.fraction.format(self.set(a), self.set(b)), POWER
            case Call("/", (a, b)):
                return f"{self.set(a, PRODUCT)}/{self.loose(b)}", PRODUCT
            case Call("^", (a, b)):
                return self.power(self.set(a, ATOM), b), POWER
            case Call("exp", (a,)) if self.terse:
                return self.power("e", a), POWER
            case Call("abs", (a,)):
                return (r"\left|{}\right|" if self.latex else "abs({})").format(self.set(a)), ATOM
            case Call("sqrt", (a,)) if self.latex:
                return rf"\sqrt{{{self.set(a)}}}", ATOM
            case Call(head, (a,)):
                name = self.names.get(head, head)
                if self.terse:
                    return f"{name} {self.loose(a)}", PRODUCT
                return name + self.brackets.format(self.set(a)), POWER

    def number(self, value):
        if self.terse and not self.latex and value < 1:
            return re.sub(r"e-0", "e-", f"{float(value):.0e}")
        return np.format_float_positional(float(value), trim="-")

    def product(self, left, right):
        if self.terse and not right[0].isdigit():
            glued = left[-1].isdigit() or (right[0] in "(\\" and not left[-1].isalpha())
            return left + ("" if glued else " ") + right
        return left + (r" \cdot " if self.latex else "*") + right

    def power(self, base, exponent):
        return (
            f"{base}^{{{self.set(exponent)}}}" if self.latex else f"{base}^{self.tight(exponent)}"
        )

    def loose(self, node):
        """People write 1/2n and ln 2n, with no brackets round a short product."""
        return self.set(node, PRODUCT if self.terse and is_short_product(node) else POWER)

    def tight(self, node):
        """In plain text they also write e^2T."""
        short = self.terse and is_short_product(node) and node.args[0] == Number(Fraction(2))
        return self.set(node, ATOM) if not short else self.set(node).replace(" ", "")


def is_short_product(node):
    match node:
        case Call("*", (Number() | Name(), Name())):
            return True
    return False


TEX = {"eta": r"\eta", "best": "L^*", "ln": r"\ln", "log2": r"\log_2", "exp": r"\exp"}
STYLES = {
    "program": Style(False, False, {}, space=" "),
    "typist": Style(False, True, {"best": "m_star", "log2": "lg"}),
    "unicode": Style(False, True, {"eta": "η", "sqrt": "√", "log2": "log₂", "n": "N"}, space=" "),
    "journal": Style(True, False, TEX, r"\frac{{{}}}{{{}}}", " ", r"\left({}\right)"),
    "notes": Style(True, True, TEX | {"best": "m^*", "ln": r"\log"}, r"\tfrac{{{}}}{{{}}}"),
    "plain TeX": Style(True, True, TEX | {"best": r"\mathrm{OPT}"}, r"{{{} \over {}}}", " "),
    "inline": Style(True, True, TEX, brackets=r"\bigl({}\bigr)"),
}
FRAMES = {
    False: ["R <= {}", "R ≤ {}.", "R <= {} (3)", "R ≤ {}.   (2.1)", "(4) R <= {}", "R <= {} [7]"],
    True: [
        r"R_T \le {}",
        r"$$R_T \leq {}.$$",
        r"\[ R_T \le {} \qquad (3) \]",
        r"R_T \le {} \; (12)",
        r"R_T \le {}, \tag{{8.6}}",
        r"\begin{{equation}} R_T \leqslant {} \label{{eq:main}} \end{{equation}}",
    ],
}


def calls(args):
    parts = st.tuples(st.sampled_from(HEADS), args, args)
    return parts.map(lambda part: Call(part[0], part[1 : 1 + ARITY[part[0]]]))


def value(tree):
    return Formula(tree).floats(POINTS) + 0 * POINTS["n"]


@pytest.mark.slow
@pytest.mark.parametrize("name", STYLES)
def test_a_claim_is_read_back_as_the_same_formula_or_refused(name):
    style, outcomes = STYLES[name], []

    @settings(max_examples=400)
    @given(st.recursive(st.sampled_from(LEAVES), calls, max_leaves=7), st.integers(0, 5))
    def read_back(bound, frame):
        # With T in it, a root of n is not taken for one of the rounds.
        bound = call("+", Name("T"), bound)
        typed = FRAMES[style.latex][frame].format(style.set(bound))
        try:
            left, right = Formula.of(typed, claim=True).sides
        except BoundlabError:
            outcomes.append(False)
            return
        outcomes.append(True)
        assert left.text == "regret"
        assert value(right.tree) == pytest.approx(value(bound), rel=1e-9, nan_ok=True), typed

    read_back()
    assert sum(outcomes) > len(outcomes) / 3
