import subprocess

import pytest
from hypothesis import assume, given
from latex2mathml.converter import convert

from boundlab.bounds.catalogue import CATALOGUE
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.symbols import SYMBOLS
from boundlab.formulas.tree import replace
from tests import needs
from tests.formulas.strategies import formulas, points, seeded

TYPESET = {
    "loss <= 2.41*(best + log2(n))": r"L_A \le 2.41 (L^* + \log_2 n)",
    "ln(n)*k + ln(n)/2": r"\ln n \cdot k + \frac{\ln n}{2}",
    "best^2 + 2*3 + 2*(1/2)": r"(L^*)^{2} + 2 \cdot 3 + 2 \cdot \frac{1}{2}",
    "max(x, 0)^2 + ln(x)^2": r"\max(x, 0)^{2} + (\ln x)^{2}",
    "ln(binomial(T, k)) != (k + 1)!": r"\ln \binom{T}{k} \ne (k + 1)!",
    "eta__*eta_1": r"\mathit{eta\_\_} \eta_1",
    "1e-6*my_rate + 2.5e30": r"10^{-6} \mathit{my\_rate} + 2.5 \cdot 10^{30}",
    "floor(abs(x))": r"\left\lfloor \left|x\right|\right\rfloor",
    "entropy(k/T)": r"\operatorname{entropy}\left(\frac{k}{T}\right)",
}
CATALOGUE_TEXTS = sorted(
    {
        text
        for theorem in CATALOGUE.values()
        for text in (theorem.statement, *theorem.assume, *theorem.params.values())
    }
)


@pytest.mark.parametrize(("text", "latex"), TYPESET.items())
def test_typesets(text, latex):
    assert Formula.of(text, free=True)._repr_latex_() == f"${latex}$"


def test_the_catalogue_reads_back_from_text_and_latex():
    for formula in map(Formula.of, [*CATALOGUE_TEXTS, *SYMBOLS]):
        assert Formula.of(formula.text) == Formula.of(formula.latex) == formula


def _reread(text):
    try:
        return Formula.of(text, free=True)
    except BoundlabError as error:
        assume("out of range" not in str(error))
        raise


@seeded
@given(formulas(numbers=("0", "2", "2.41", "1e-9", "1.5e30")))
def test_text_reads_back_as_the_same_tree(formula):
    assert _reread(formula.text).tree == replace(formula.tree, {}, {"log": "ln"})


def test_an_exponent_does_not_end_like_an_equation_s_number():
    assert Formula.of("n^(ln(2))").text == "n^(ln(2))"


@seeded
@given(formulas(), points)
def test_latex_reads_back_with_the_same_value_and_converts(formula, point):
    expected = pytest.approx(formula.floats(point), nan_ok=True)
    assert _reread(formula.latex).floats(point) == expected
    assert "\\" not in convert(formula.latex)


def test_latex_compiles_with_amsmath_alone(tmp_path):
    texts = [*CATALOGUE_TEXTS, *SYMBOLS, *TYPESET, "a_b__c^2 + ceil(delta) + 1e30^2 + min(x_1, 2)"]
    body = "\n\n".join(Formula.of(text, free=True)._repr_latex_() for text in texts)
    preamble = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "all.tex").write_text(rf"{preamble}{body}\end{{document}}")
    command = [needs.program("pdflatex"), "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
