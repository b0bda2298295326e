"""Notation that looks like a power, a product or one symbol, and may be something else."""

import math
import re
import unicodedata

import pytest

import boundlab
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.formula import read, read_assumption
from boundlab.formulas.notation import Notation
from boundlab.formulas.spelling import constant_name

pytestmark = pytest.mark.usefixtures("flags")

ALGEBRA = Notation(free=True, algebra=True)


def italic(*names):
    return (unicodedata.lookup(f"MATHEMATICAL ITALIC {name}") for name in names)


R, T, N, ETA = italic("CAPITAL R", "CAPITAL T", "CAPITAL N", "SMALL ETA")

CLAIMS = {
    r"(R_T)^+ + 1 \le T": "max(regret, 0) + 1 <= T",
    r"R_T^+ \le T": "max(regret, 0) <= T",
    r"R^+_T \le T": "max(regret, 0) <= T",
    r"[R_T]_{+}^2 \le T": "max(regret, 0)^2 <= T",
    r"R_T^{+} \eta \le T": "max(regret, 0)*eta <= T",
    r"M \le (L^*)^+ + \ln(n)/\eta": "loss <= max(best, 0) + ln(n)/eta",
    r"M \le L^* + L^*_T + L_T^\star": "loss <= best + best + best",
    r"\hat L_T - \min_i L_{T,i} \le \sqrt{L^*}": "loss - best <= sqrt(best)",
    r"\hat L_T - \min_j L_j \le T": "loss - best <= T",
    r"M \le 2 L_i \le 3 L_i + 1": "loss <= 2*best; 2*best <= 3*best + 1",
    r"\max_i R_{i,T} \le T": "regret <= T",
    r"\max_{1 \le i \le N} R_T(i) \le \sqrt{L^*}": "regret <= sqrt(best)",
    r"\mathbb{E} R_T \le T": "regret <= T",
    r"\mathbb E\, M - L^* \le T": "loss - best <= T",
    r"\mathbb{E} m \le m^*": "loss <= best",
    r"\mathbb{E} \max_i R_{i,T}/T \le 1": "regret/T <= 1",
    r"R \overset{(a)}{\le} T \stackrel{(1)}{\leq} 2T": "regret <= T; T <= 2*T",
    r"R \overset{\text{(ii)}}\le T": "regret <= T",
    r"R \le \nicefrac{T}{2}": "regret <= T/2",
    f"{R}_{T} ⩽ (ln {N})/{ETA} + {ETA}{T}/8": "regret <= ln(n)/eta + eta*T/8",
    r"R_T^2 \le (L^*)^\alpha + T L^{*}": "regret^2 <= best^alpha + T*best",
    "regret <= best^alpha + e^-ln(n)*T": "regret <= best^alpha + e^(-ln(n))*T",
    r"R_T^{\frac12} \le T": "regret^(1/2) <= T",
    r"M(1 - \beta) \le m^*(1 + \ln n)": "loss*(1 - beta) <= best*(1 + ln(n))",
    r"R \le \eta(T + 1) + \beta(1 - \beta)": "regret <= eta*(T + 1) + beta*(1 - beta)",
}

REFUSED_CLAIMS = {
    r"(R_T)^+ \ln n \le T": "max(regret, 0)*ln(n) or regret^ln(n)",
    r"(R_T)^2_+ \le T": "max(x, 0)^y or max(x^y, 0)",
    r"(R_T)^- + 1 \le T": "max(-regret, 0) or min(regret, 0)",
    r"R_T^- \le T": "max(-regret, 0) or min(regret, 0)",
    r"M^+ \le T": "may be a label",
    r"R \le \log^+ T": "max(log(x), 0) or max(log(x), 1)",
    r"R \le e^-\ln(n)/\eta": "e^(-ln(n)/eta) or e^(-ln(n))/eta",
    r"L_{T,i} - L_{T,j} \le \frac{\ln n}{\eta}": "two experts",
    r"L_i \le L_j": "two experts",
    r"L_i \le L^*": "two experts",
    r"L_i \le m_i": "two experts",
    r"R_T(i) \le \sqrt{L_j}": "two experts",
    r"L_j - \min_i L_i \le 1": "two experts",
    r"L_{i^*} \le T/2": "or about the best one",
    r"M \le \min_i L_j": "that of expert i",
    r"M \le 2 L^* - L_P": "both be read as best",
    r"M \le L_A": "both be read as loss",
    r"m \le L_A": "both be read as loss",
    r"R_T/R \le T": "both be read as regret",
    r"R_T - \mathbb{E}[R_T] \le 1": "inside and outside an expectation",
    r"\mathbb{E} R_T^2 \le T": "Only E[loss] and E[regret]",
    "RT ≤ (ln N)/η + ηT/8": "regret*T or just regret",
    "R T ≤ T": "regret*T or just regret",
    "MT ≤ T": "loss*T or just loss",
    "Rn ≤ T": "regret*n or just regret",
    "Regret T ≤ T": "regret*T or just regret",
    "LT ≤ T": "Write loss for the learner's total",
    r"R_T^{\eta} \le T": r"(regret)^{\eta} for the power",
    r"R_T^{\eta + 1} \le T": r"(regret)^{\eta + 1} for the power",
    r"R_T^N \le T": "a label or a power",
    r"R_T^\pi \le T": "a label or a power",
    r"R_T^{k} \le T": "a label or a power",
    r"R_T^1 \le T": "a label or a power",
    r"L_A^{\eta} \le T": "a label or a power",
    r"R_T([N]) \le T": "regret*([N]) or just regret",
    r"R([T]) \le T": "just regret",
    r"R(T+1) \le T": "regret*(T+1) or just regret",
    r"R(2T) \le T": "just regret",
    r"R\left(T\right) \le T": "just regret",
    r"R{\left(T+1\right)} \le T": "just regret",
    r"R^2(T) \le T": "regret^2*(T) or just regret^2",
    r"R^{+}(T) \le T": "just regret^{+}",
    r"L_A(\eta/2) \le T": "just loss",
    r"M \le L^*(T - 1)": "just best",
    r"R \overset{+}{\le} T": "may change the meaning",
    r"R \overset{n \ge 2}{\le} T": "may change the meaning",
    r"R \le T < \infty": "Leave out a bound that is infinite",
    r"R, M \le T": "one inequality or a chain",
}

RELATIONS = {
    r"(x)^+ + 1 \le x": "max(x, 0) + 1 <= x",
    "(x)^+ - x >= 0": "max(x, 0) - x >= 0",
    "x_+ + x_{+} + x⁺ + x_1^+ >= e^+x": "max(x, 0) + max(x, 0) + max(x, 0) + max(x_1, 0) >= e^x",
    "x^-2 >= x^-y": "x^(-2) >= x^(-y)",
    r"\lambda(1 - \lambda) \le a(b + c)": "lambda*(1 - lambda) <= a*(b + c)",
    r"\alpha(x + y) \le \phi*(x + y)": "alpha*(x + y) <= phi*(x + y)",
    "expert + E*x >= RT": "expert + E*x >= RT",
    r"\mathit{lnx} >= 0": "lnx >= 0",
    r"x \in (-\infty, 1]": "x <= 1",
    r"0 < x < \infty": "0 < x",
    "x in (-inf, inf)": "",
    "N, T ≥ 1": "N >= 1; T >= 1",
    r"x, y \in [0, 1)": "x >= 0; x < 1; y >= 0; y < 1",
}

REFUSED_RELATIONS = {
    "x^+y >= 0": "max(x, 0)*y or x^y",
    "(x)^- y >= 0": "max(-x, 0)*y or x^(-y)",
    "x_- >= 0": "max(-x, 0) or min(x, 0)",
    "m^* = L^*": "both be read as best",
    r"\phi = \varphi": "font",
    r"\mathbf{x}_1 = x_1": "font",
    "w^T_1 = w_1": "w_1^T for the power",
    r"\phi(x+y) \le \phi(x-y) + \phi(2y)": "If it is a function",
    r"\Gamma(n+1) = n!": "If it is a function",
    "F(x + y) >= 0": "If it is a function",
    "f^{-1}(y) >= 0": "If it is a function",
    "a(n + 1) >= a(n - 1)": "If it is a function",
    r"f{\left(x + y\right)} >= 0": "Unknown function f",
    r"\mathbb{E} X \ge 0": "Only E[loss]",
    "lnx <= x - 1": "Did you mean ln(x)?",
    "logn >= 0": "Did you mean log(n)?",
    "log2n >= 0": "Did you mean log2(n)?",
    "expx >= 0": "Did you mean exp(x)?",
    "sqrtx >= 0": "Did you mean sqrt(x)?",
    "xlnx >= 0": "Did you mean x*ln(x)?",
    "lnlnT >= 0": "Did you mean ln(ln(T))?",
    "ln2 >= 0": "Did you mean ln(2)?",
    "lnbeta <= 0": "Did you mean ln(beta)?",
    "log10 x >= 0": "log_10(x)",
    r"x \in \mathbb{N}": "may start at 0 or 1",
    "x in Z": "floor(x) = x",
    r"x \in \mathbb{R}": "x in (-inf, inf)",
    r"x \in (\infty, 1]": "Leave out",
    r"\ln(1/x) < \infty": "Leave out",
    r"x = \infty": "Leave out",
    "0 < x, y < 1": "on its own",
}


def shown(typed, notation):
    return "; ".join(map(str, read(typed, notation).formulas))


@pytest.mark.parametrize(("typed", "meant"), CLAIMS.items())
def test_a_claim_is_read(typed, meant):
    assert shown(typed, Notation(claim=True)) == meant


@pytest.mark.parametrize(("typed", "fix"), REFUSED_CLAIMS.items())
def test_a_claim_is_refused(typed, fix):
    with pytest.raises(BoundlabError, match=re.escape(fix)) as error:
        shown(typed, Notation(claim=True))
    for power in re.findall(r"or (\(\w+\)\^.*) for the power", str(error.value)):
        assert Formula.of(f"{power} <= T", claim=True).sides[0].tree.head == "^"


@pytest.mark.parametrize(("typed", "meant"), RELATIONS.items())
def test_a_bare_relation_is_read(typed, meant):
    assert shown(typed, ALGEBRA) == meant


@pytest.mark.parametrize(("typed", "fix"), REFUSED_RELATIONS.items())
def test_a_bare_relation_is_refused(typed, fix):
    with pytest.raises(BoundlabError, match=re.escape(fix)):
        shown(typed, ALGEBRA)


def test_a_renamed_letter_does_not_merge_with_another_count():
    typed = r"R_T \le \frac{\ln K}{\eta} + \frac{N\eta}{8}"
    with pytest.raises(BoundlabError, match="N and K both mean") as error:
        Formula.of(typed, renamed={"K": "n"}, claim=True)
    advice = re.findall(r"--set (\w+=\w+)", str(error.value))
    renamed = dict(pair.split("=") for pair in advice)
    assert Formula.of(typed, renamed=renamed, claim=True).text == "regret <= ln(n)/eta + T*eta/8"
    with pytest.raises(BoundlabError, match="T and H both mean the number of trials"):
        Formula.of("R <= sqrt(H)/T", renamed={"H": "T"}, claim=True)


def test_a_letter_with_a_value_is_kept_apart_from_the_total():
    own = constant_name("R")
    options = {"constants": [own], "renamed": {"R": own}, "claim": True}
    formula = Formula.of(r"R_T \le R\sqrt{T}", **options)
    assert Formula.of(formula.text, free=True).symbols == {"regret", own, "T"}
    with pytest.raises(BoundlabError, match="both be read as"):
        Formula.of(f"R_T <= R*{own}", **options)
    assert [constant_name(x) for x in ("N", "best", "L^*", "eta")] == [None] * 4


@pytest.mark.parametrize(
    ("typed", "ends"),
    [
        (r"\beta \in (0, \infty)", {("beta", math.inf)}),
        (r"\infty > \beta > 0", {("beta", math.inf)}),
        ("eta in (-inf, inf)", {("eta", -math.inf), ("eta", math.inf)}),
        ("beta > 0", set()),
    ],
)
def test_infinite_ends_are_kept(typed, ends):
    assert read_assumption(typed, Notation()).infinite_ends == ends


def test_that_the_loss_is_finite_is_not_dropped():
    with pytest.raises(BoundlabError, match="Leave out"):
        read_assumption(r"M < \infty", Notation())


@pytest.mark.parametrize(
    ("copied", "power", "difference"),
    [
        ("e-x", "e^(-x)", "e - x"),
        ("x-1 ln y", "x^(-1)", "x - 1"),
        ("x -1 ln y", "x^(-1)", "x - 1"),
        ("2*10-3", "10^(-3)", "10 - 3"),
        ("x-1/2", "x^(-1/2)", "x - 1/2"),
        ("1 + 2-x", "2^(-x)", "2 - x"),
        ("(1 - x)-2", "(...)^(-2)", "(...) - 2"),
    ],
)
def test_an_exponent_that_a_pdf_has_flattened(copied, power, difference):
    with pytest.raises(BoundlabError, match=re.escape(f"Write {power} or {difference}.")):
        read(copied.replace("-", "\N{MINUS SIGN}"), ALGEBRA)


@pytest.mark.parametrize("minus", ["-", "\N{MINUS SIGN}"])
@pytest.mark.parametrize("text", ["e - x", "2 + 1/(1-x)", "ln(n-1) + 1", "x-y+1", "x-1e-9"])
def test_a_plain_subtraction_is_read(text, minus):
    assert read(text.replace("-", minus), ALGEBRA).one == read(text, ALGEBRA).one
    assert read(text, ALGEBRA).one == read(re.sub(r"(?<!1e)-", " - ", text), ALGEBRA).one


SECOND_ORDER = r"\frac{\ln N}{\eta} + \eta \sum_t \sum_i w_{t,i} \ell_{t,i}^2"


@pytest.mark.parametrize(
    "claim",
    [
        rf"R_T \le {SECOND_ORDER}",
        rf"\sum_t \langle p_t, \ell_t \rangle - \min_i \sum_t \ell_{{t,i}} \le {SECOND_ORDER}",
        rf"\sum_t (\hat\ell_t - \ell_{{t,j}}) \le {SECOND_ORDER}",
        r"\sum_t \sum_i w_t(i) \le T",
        r"\sum_t \sum_i w_{t,i} \ell_{t,i} \le N/(1 - e^{-\eta})",
    ],
)
def test_w_may_not_sum_to_one(claim):
    with pytest.raises(BoundlabError, match="before or after they are scaled"):
        Formula.of(claim, claim=True)


@pytest.mark.parametrize(
    ("regret", "params"),
    [
        ("R_T", {"w": "p"}),
        (r"\sum_t \langle w_t, \ell_t \rangle - \min_i \sum_t \ell_{t,i}", {}),
        (r"\sum_t \sum_i w_{t,i} \ell_{t,i} - \sum_t \ell_{t,j}", {}),
        (r"\sum_t (w_t \cdot \ell_t - \ell_{t,j})", {}),
    ],
)
def test_w_sums_to_one_if_the_user_or_the_regret_says_so(regret, params):
    result = boundlab.check("hedge", rf"{regret} \le {SECOND_ORDER}", params=params, budget=500)
    assert result.verdict == "proved"
