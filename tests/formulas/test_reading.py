import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boundlab.errors import BoundlabError
from boundlab.formulas import Formula, canonical_name
from tests.formulas.strategies import seeded

pytestmark = pytest.mark.usefixtures("flags")

READINGS = {
    r"m \le 2.41(m^* + \log_2 n)": "loss <= 2.41*(best + log2(n))",
    r"E[m] \le \frac{m^*\ln(1/\beta)+\ln n}{1-\beta}": (
        "loss <= (best*ln(1/beta) + ln(n))/(1 - beta)"
    ),
    r"k\log n+\log\binom{T}{k}": "k*ln(n) + ln(binomial(T, k))",
    "M ≤ 2.41(m*+log n)": "loss <= 2.41*(best + ln(n))",
    r"$$\mathbb{E}\left[M\right] \leq 2\,m^{\star} + \lg N.$$": "loss <= 2*best + log2(n)",
    r"\[ R_T \leqslant \sqrt{\tfrac12 T\ln n} \]": "regret <= sqrt(1/2*T*ln(n))",
    r"L_{A} - L_P \le \left\lceil\log_{10} n\right\rceil": "loss - best <= ceil(ln(n)/ln(10))",
    r"\mathrm{regret} \le \max\{1, \sqrt T\}": "regret <= max(1, sqrt(T))",
    "mistakes ≥ ⌊log₂ n⌋ + √T·η²": "loss >= floor(log2(n)) + sqrt(T)*eta^2",
    "R <= k ln(eT) + m*ln(n)": "regret <= k*ln(e*T) + m*ln(n)",
    "m <= m*": "loss <= best",
    "m <= m*/2 + m_star - 1": "loss <= best/2 + best - 1",
    "loss == m * k + m**2 + m*(k + 1)": "loss = m*k + m^2 + m*(k + 1)",
    "ln C(T,k)": "ln(binomial(T, k))",
    r"{T \choose k} + {1 \over n}": "binomial(T, k) + 1/n",
    r"\ln\ln n + \ln n \ln T + \ln^2 n + \ln n^2": "ln(ln(n)) + ln(n)*ln(T) + ln(n)^2 + ln(n^2)",
    r"\ln k! + ln(n)^2 + \ln n \cdot k": "ln(factorial(k)) + ln(n)^2 + ln(n)*k",
    r"\log_e n + log_2(n) + \log_2n + \log_k T": "ln(n) + log2(n) + log2(n) + ln(T)/ln(k)",
    r"\sqrt[3]{T} + \sqrt(n) + \frac kn + \frac1\eta": "T^(1/3) + sqrt(n) + k/n + 1/eta",
    r"|k - n| + 2\left|k\right|": "abs(k - n) + 2*abs(k)",
    r"1 - e^{-\eta} + e^-eta*T": "1 - e^(-eta) + e^(-eta)*T",
    "-n^2 + 2^3^2 + kn^2 + n^2k": "-n^2 + 2^3^2 + k*n^2 + n^2*k",
    "1e-6 + .50 + 1E45 + 1000 + 2eta": "1e-6 + 0.5 + 1e45 + 1000 + 2*eta",
    "((n)) - (T - k) - (k*T) + n/(T/k)": "n - (T - k) - k*T + n/(T/k)",
    "beta + gamma + N + β + θ": "beta + gamma + n + beta + theta",
    "n!=3": "n != 3",
    r"R \le 2 \ln n \qquad (3)": "regret <= 2*ln(n)",
    r"R \le 2 \ln n, \quad (A.12b) $$": "regret <= 2*ln(n)",
    "R <= 2*ln(n). (3.1)": "regret <= 2*ln(n)",
    r"R \le \ln n .\tag{8.6}": "regret <= ln(n)",
    r"\begin{equation}\label{eq:x_{1}} R \le T \,. \end{equation}": "regret <= T",
    r"\begin{align*} R &\le T \\ &\quad + n \notag \end{align*}": "regret <= T + n",
    r"R \le T \eqno(2)": "regret <= T",
    "5e-3*T + 1e-1 + 2E-1 + 5e-01 + 1e\N{MINUS SIGN}6": "0.005*T + 0.1 + 0.2 + 0.5 + 1e-6",
    "5e-1": "0.5",
    "2e - 1 + 2e": "2*e - 1 + 2*e",
    r"2\frac{T}{2} + 2 \cdot \frac12 + {T + 1}": "2*(T/2) + 2*(1/2) + (T + 1)",
    r"M_T \le 2 M_T(i) + \ln n": "loss <= 2*best + ln(n)",
    r"M \le 2 L^{(i)}_T + L^i_T + L_i(T)": "loss <= 2*best + best + best",
    r"R_T(i) \le \sqrt{L_T(i)}": "regret <= sqrt(best)",
    r"R_{T,i} + R_T^i + R_T^{(i)} \le T": "regret + regret + regret <= T",
    r"\hat L_T - \min_i L_T(i) \le T": "loss - best <= T",
    r"R \le \sqrt{\pi T/2}": "regret <= sqrt(pi*T/2)",
}

REFUSALS = {
    "m* ln(1/beta)": "m_star*ln(1/beta) or m*ln(1/beta)",
    r"m*\ln n": "m_star*ln(n) or m*ln(n)",
    "R <= 2*ln(n) (3)": "the equation's number",
    "R <= 2 ln n [12]": "the equation's number",
    r"(3) R \le T": "the equation's number",
    r"R \le \sqrt{T} \quad n \ge 2": "side condition",
    r"$R \le \sqrt{T}$ $n \ge 2$": "side condition",
    "R <= sqrt(T)     n >= 2": "side condition",
    r"\frac{2e}{2e-1}": "2*10^(-1) or 2*e - 1",
    "2e/(2e-1)": "2*10^(-1) or 2*e - 1",
    "T/(4e+1)": "4*10^(+1) or 4*e + 1",
    "e*T/(2e\N{MINUS SIGN}3)": "2*e - 3",
    "1e^{-6}": "10^...",
    r"2\frac{1}{2}": "(2 + 1/2) or 2*(1/2)",
    r"2\,\tfrac14 T": "(2 + 1/4)",
    r"3{1 \over 2}": "(3 + 1/2)",
    "2·41*n": "2.41 or 2*41",
    "min(T, 1,000)": "without a comma",
    r"2{n + 1}": "does not print braces",
    r"T - {n + 1}": "does not print braces",
    r"\ln{n}^2": "ln(n)^2 or ln(n^2)",
    r"\log\left(\frac{n}{2}\right)^T": "log(n/2)^T or log((n/2)^T)",
    "ln(n - 1)!": "ln(factorial(n - 1))",
    r"\log^{(2)} n": "after the argument",
    r"\log_24n": "log_2(4*...)",
    "√T ln n": "sqrt(T)*ln(n) or sqrt(T*ln(n))",
    "e^2T": "e^(2*T) or e^2*T",
    "e^-eta/2": "e^(-eta/2) or e^(-eta)/2",
    "R <= T^1/2": "T^(1/2) or T^1/2",
    "R <= T^2/3": "T^(2/3) or T^2/3",
    r"n!=n\,(n-1)!": "a! = b",
    r"R \le \sqrt{T \ln M}": "--set M=n",
    r"m \le 2.41(M + \ln n)": "--set M=best",
    r"R_T \le R\sqrt{T}": "--set R=1",
    r"R \le \sqrt{V_T}": "--set V_T=variance",
    r"R \le S_T \ln n": "--set S_T=rate_sum",
    r"R \le \ln(1/\pi)": "prior",
    r"R \le T + \mathcal{T}": "font",
    r"M - L_i \le k \ln n": "about one expert",
    r"R_T(i^*) \ge 0": "or about the best one",
    "m*-1": "two readings",
    r"\ln n/2": "ln(n)/2 or ln(n/2)",
    r"\ln 2n": "ln(2)*n or ln(2*n)",
    "ln n*T": "ln(n)*T or ln(n*T)",
    "1/2n": "1/(2*n) or 1/2*n",
    "1/kn": "1/(k*n) or 1/k*n",
    "2^kn": "2^(k*n) or 2^k*n",
    "e^-eta T": "e^(-eta*T) or e^(-eta)*T",
    "R(T) <= 1": "regret*T or just regret",
    "m <= m*ln(n)": "both the mistakes and the pool",
    "E[m] <= m": "both the mistakes and the pool",
    "m - best <= ln(n)": "the mistakes or the pool",
    "loss <= N + n": "n and N",
    "regret <= O(sqrt(T))": "boundlab sharpen",
    r"R \le \tilde{\mathcal{O}}(\sqrt{T})": "boundlab sharpen",
    r"R \le \mathcal{O}\left(T\right)": "boundlab sharpen",
    r"R \lesssim T": "boundlab sharpen",
    "R ≲ T": "boundlab sharpen",
    "regert <= 1": "Did you mean regret?",
    "sqr(T)": "Did you mean sqrt?",
    "logn": "log(n)",
    "T*H(alpha)": "entropy(x)",
    "C*T": "--set C=VALUE",
    "C(T + 1)": "--set C=VALUE",
    r"\sum_t \ell_t": "two readings",
    "ln(n, 2)": "one argument, not 2",
    "min(n)": "two or more",
    "ln + 1": "needs an argument",
    r"\ln^{-1} n": "after the argument",
    "2 3": "operator",
    "2,41*n": "Decimals take a point",
    "(n + 1 <= 2": "never closed",
    "n + 1)": "closes nothing",
    "(n + 1]": "Close ( with )",
    "⌊n⌉": "does not close",
    "n +": "stops short",
    " ": "empty",
    "0 < alpha < 1": "chain of 2",
    "__import__('os').getcwd()": "Unexpected",
    "9^9^9^9": "out of range",
    "exp(exp(exp(9)))": "out of range",
    "1e999999999": "between 1e-1000 and 1e1000",
    "9" * 3000: "between 1e-1000 and 1e1000",
    "(" * 1900 + "n" + ")" * 1900: "100 operations deep",
    "-" * 3000 + "n": "100 operations deep",
    "n" + "+n" * 1900: "100 operations deep",
    "n" * 5000: "4000 characters",
}


@pytest.mark.parametrize(("typed", "read"), READINGS.items())
def test_reads(typed, read):
    assert Formula.of(typed, claim=True).text == read


@pytest.mark.parametrize(("typed", "fix"), REFUSALS.items(), ids=[text[:30] for text in REFUSALS])
def test_refuses_with_the_fix(typed, fix):
    with pytest.raises(BoundlabError) as error:
        Formula.of(typed, claim=True)
    assert fix in str(error.value)


def test_an_error_points_at_its_place():
    with pytest.raises(BoundlabError) as error:
        Formula.of("loss <= 2*bst + 1")
    assert str(error.value).splitlines() == [
        "Unknown name bst. Did you mean best?",
        "  loss <= 2*bst + 1",
        "            ^",
    ]


def test_m_is_the_pool_outside_a_claim():
    assert Formula.of("m <= k + 1").symbols == {"m", "k"}
    assert Formula.of("E[m] <= k").symbols == {"loss", "k"}


def test_constants_and_free_names():
    assert Formula.of("C(best + 1) + CT", constants=["C"]).text == "C*(best + 1) + C*T"
    assert Formula.of("x(1 - x) + xy + m_star", free=True).symbols == {"x", "xy", "best"}
    assert Formula.of(r"\ln(ex) + \delta", free=True).text == "ln(e*x) + delta"
    prose = ("x^2 >= x for x >= 1", r"x \ge 0 \text{ if } x", "sin x", "x2 >= x", "p_1p_2")
    for text in (*prose, "sin(x + 1)", "f(2*x)", r"\sin x", r"\infty", "2xy - x - y", "$abc$"):
        with pytest.raises(BoundlabError):
            Formula.of(text, free=True)


def test_a_superscript_is_a_power_in_bare_algebra():
    assert Formula.of("M^(T) + L_i", free=True).text == "loss^T + L_i"


def test_a_chain_is_split_into_steps():
    assert list(map(str, Formula.chain("a <= b = c < d"))) == ["a <= b", "b = c", "c < d"]
    with pytest.raises(BoundlabError, match="compares nothing"):
        Formula.chain("a + b")
    with pytest.raises(BoundlabError, match="Unknown name a"):
        Formula.chain("0 < a < 1", free=False)


def test_canonical_names():
    typed = ["N", "η", r"\eta", "m^*", "M", "prediction", "my_rate", "T"]
    main = ["n", "eta", "eta", "best", "loss", "prediction", "my_rate", "T"]
    assert list(map(canonical_name, typed)) == main


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (2.41, "2.41"),
        (np.float32(0.1), "0.1"),
        (np.float64(1e-300), "1e-300"),
        (np.int64(-3), "-3"),
        (Fraction(1, 3), "1/3"),
        (10**45, "1e45"),
    ],
)
def test_a_number_means_its_shortest_decimal(number, text):
    assert Formula.of(number) == Formula.of(text)
    assert Formula.of(number).exact({}) == Fraction(text)


@pytest.mark.parametrize("source", [True, np.True_, float("nan"), float("inf"), None, [1], 1j])
def test_other_objects_are_refused(source):
    with pytest.raises(BoundlabError, match="finite number"):
        Formula.of(source)


def test_a_formula_is_a_value():
    formula = Formula.of("T >= ln(n)")
    formula.floats({"T": 1, "n": 2})
    assert {formula, pickle.loads(pickle.dumps(formula)), Formula.of(r"T \ge \ln n")} == {formula}
    assert formula.relation == ">="
    assert formula.ordered == (Formula.of("ln(n)"), Formula.of("T")) == formula.sides[::-1]


def test_building_formulas():
    a, b = Formula.of("n + 1"), Formula.of("log(T)")
    assert str((a - a) * b / (a + b)) == "(n + 1 - (n + 1))*ln(T)/(n + 1 + ln(T))"
    assert str((a * b).substitute({"n": b, "T": a})) == "(ln(T) + 1)*ln(n + 1)"


def test_sympy_is_not_imported_for_text():
    code = "import sys, boundlab.formulas as f; f.Formula.of('n'); sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


PIECES = r"""n T m m* k 2 9 0 1e9 . e x ( ) ( ) [ ] { } { } + - * / ^ _ ! , | <= = ln log_2 min
binomial harmonic exp C E O \frac \sqrt \log \binom \left \right \lfloor \rfloor \over \eta ² √"""


@seeded
@given(st.text() | st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=9).map("".join))
def test_any_text_gives_a_formula_or_an_error(text):
    try:
        formula = Formula.of(text, free=True)
    except BoundlabError:
        return
    assert Formula.of(formula.text, free=True).text == formula.text
