import json
import random
import re
import subprocess
import sys
from fractions import Fraction

import pytest
from flint import ctx

from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.proving.facts import domain, symbols_in
from boundlab.proving.inequalities import prove
from boundlab.proving.region import Region
from tests.proving.corpus import FALSE, TRUE
from tests.proving.fuzzing import random_step, step_failure

pytestmark = pytest.mark.usefixtures("flags")


def derives(text, *assume):
    """The solver's answer alone, with no search for a counterexample before it."""
    [step], given = Formula.chain(text), [x for each in assume for x in Formula.chain(each)]
    symbols = symbols_in([step, *given])
    return Region((*domain(symbols), *given), symbols).derives(step)


@pytest.mark.parametrize("case", TRUE, ids=", ".join)
def test_true_inequalities_are_proved(case):
    assert prove(case[0], assume=case[1:]).verdict == "proved"


@pytest.mark.parametrize("case", FALSE, ids=", ".join)
def test_false_inequalities_are_refuted_at_a_point_that_shows_it(case):
    [step] = prove(case[0], assume=case[1:]).steps
    assert step.verdict == "refuted"
    if step.formula.symbols <= step.values.keys():
        with ctx.workprec(256):
            assert step.formula.decide(step.values) is False


def test_a_chain_names_its_false_step():
    bound = "(m_star + log2(n))/log2(4/3)"
    derivation = prove(f"m_star <= {bound} = 2.41*(m_star + log2(n)) <= 3*(m_star + log2(n))")
    assert [step.verdict for step in derivation.steps] == ["proved", "refuted", "proved"]
    assert derivation.verdict == "refuted"
    assert json.loads(json.dumps(derivation.to_json()))["steps"][1] == {
        "formula": "(best + log2(n))/log2(4/3) = 2.41*(best + log2(n))",
        "verdict": "refuted",
        "reason": "It fails at best = 0, n = 2: "
        "the left side is 2.40942 and the right side is 2.41.",
        "values": {"best": "0", "n": "2"},
        "left": pytest.approx(2.4094208396532),
        "right": 2.41,
    }


def test_an_open_step_blocks_a_proof():
    derivation = prove("1 <= harmonic(n, 2) <= 1.65")  # true, as the sum tends to pi^2/6
    assert [step.verdict for step in derivation.steps] == ["proved", "inconclusive"]
    assert derivation.verdict == "inconclusive"


def test_an_infinite_side_is_valid_json():
    [step] = prove("ln(1/alpha) <= 1/(alpha + 0.001)", assume="alpha >= 0").to_json()["steps"]
    assert (step["values"], step["left"]) == ({"alpha": "0"}, "inf")


def test_symbols_bring_their_domains():
    assert [x.text for x in prove("beta < n", assume="n <= 5").assumptions] == [
        "n <= 5",
        "n >= 1",
        "beta > 0",
        "beta < 1",
    ]
    assert prove("n >= 2", assume="n > 1").verdict == "proved"
    assert prove("x >= 2", assume="x > 1").steps[0].values == {"x": Fraction(3, 2)}


@pytest.mark.parametrize(
    ("text", "assume"),
    [
        ("sqrt(t) <= t", "0 <= t <= 1"),
        ("theta^2 <= theta", "-5 <= theta <= 5"),
        ("t^2 + 2 >= 3t", ()),
        ("m <= n", ()),
        ("k < T", ()),
        *(
            (f"{name} >= 0", ())
            for name in ["alpha", "gamma", "B", "M", "N", "L_A", "M_T", "V_T", "variance", "gap"]
        ),
        ("floor(k) = k", "k >= 0"),
        (r"\binom{T}{k} \ge T", "1 <= k <= T"),
        ("beta^2 <= beta", "beta <= 5"),
        ("beta^2 <= beta", "beta >= 2"),
        ("beta <= 1", "beta = 2"),
        ("beta < 1", "0 <= beta <= 1"),
        ("eta > 0", "eta >= 0"),
        ("eta^3 >= 0", "abs(eta) <= 1"),
        ("eta^3 >= 0", "eta^2 <= 1"),
        ("eta^3 >= 0", "-a <= eta <= a"),
        ("n >= 1", "n >= 0"),
        ("best >= 0", "best >= -1"),
        ("loss >= 0", "loss in [-T, T]"),
        ("binomial(n, p*n) = 1", ["0 <= p < 1", "floor(p*n) = p*n"]),
        ("entropy(x) < ln(2)", "0 <= x <= 1"),
        ("ln(2*x) < ln(2) + x - 1", "x > 0"),
        ("sqrt(2*x) != sqrt(2)", "x > 0"),
        (r"\pi \le 3.1415", ()),
    ],
)
def test_no_letter_narrows_what_was_typed(text, assume):
    assert prove(text, assume=assume).verdict == "refuted"


@pytest.mark.parametrize(
    ("text", "assume"),
    [
        ("eta^2 <= eta", "eta <= 1"),
        ("beta^2 < beta", "beta >= 1/2"),
        ("eta > 0", "x <= eta"),
        ("n >= 1", "m <= n"),
        ("binomial(T, k) >= T", "1 <= k < T"),
        (r"\pi x \le \frac{22}{7} x", "x >= 0"),
        (r"\sqrt{\pi T/2} \le 1.26\sqrt{T}", ()),
    ],
)
def test_the_end_that_is_not_given_stays(text, assume):
    assert prove(text, assume=assume).verdict == "proved"


def test_the_first_lines_say_what_each_name_ranges_over():
    lines = repr(prove("binomial(T, j)*beta >= x", assume=["j >= 0", "x <= 0"])).splitlines()
    assert lines[1:3] == [
        "  For whole T, j and real beta, x, where T >= 1, beta > 0, beta < 1",
        "  Assuming: j >= 0, x <= 0",
    ]


def test_a_bare_name_renames():
    derivation = prove("R <= sqrt(n*ln(N))", params={"n": "T", "N": "n"})
    assert derivation.steps[0].formula.text == "R <= sqrt(T*ln(n))"
    assert prove("eta^3 >= 0", params={"eta": "x"}).verdict == "refuted"


def test_sympy_relations_are_read():
    sympy = pytest.importorskip("sympy")
    x = sympy.Symbol("x")
    assert prove(sympy.log(x) <= x - 1, assume=x > 0).verdict == "proved"
    with pytest.raises(BoundlabError, match="compares nothing"):
        prove(x + 1)


@pytest.mark.parametrize(
    "assume",
    [["x > 1", "x < 0"], ["n < 1"], ["1 < n < 2"], ["exp(x) < 0"], ["T < 1"], ["x = ln(-n)"]],
)
def test_an_empty_domain_proves_nothing(assume):
    [step] = prove("x <= x + 1", assume=assume).steps
    assert step.verdict == "inconclusive"
    assert "contradict" in step.reason


@pytest.mark.parametrize(
    ("text", "needed"),
    [
        ("(1 - b)/(1 - b) = 1", "1 - b != 0"),  # SymPy cancels it
        ("x*(1/x) <= 1", "x != 0"),  # z3's division is total
        ("0/x = 0", "x != 0"),
        ("exp(ln(a)) = a", "a > 0"),  # exp(L) = a would drop a <= 0
        ("ln(a) <= a - 1", "a > 0"),
        ("sqrt(x)^2 = x", "x >= 0"),
        ("1/(T - 1) <= 1", "T - 1 != 0"),
        ("ln(alpha) - ln(alpha) = 0", "alpha > 0"),
        ("entropy(eta) >= 0", "eta <= 1"),
        ("factorial(2*eta) >= 1", "floor(2*eta) = 2*eta"),
    ],
)
def test_what_is_undefined_is_an_error_and_never_proved(text, needed):
    assert not derives(text)
    with pytest.raises(BoundlabError) as error:
        prove(text)
    assert f'--assume "{needed}"' in str(error.value)
    assert prove(text, assume=needed).verdict == "proved"


def test_a_pole_at_an_irrational_point_blocks_a_proof():
    assert prove("1/(x^2 - 2)^2 > 0").verdict == "inconclusive"


def test_a_point_where_an_assumption_is_undefined_is_outside_the_domain():
    assert prove("y > 0", assume="x = ln(y)").verdict == "proved"


def test_decimals_are_exact():
    assert prove("2.41 = 241/100").verdict == "proved"
    assert prove("0.1 + 0.2 = 0.3").verdict == "proved"


def test_balls_that_overlap_decide_nothing():
    assert prove("ln(6) = ln(2) + ln(3)").verdict == "proved"
    assert prove("ln(6) < ln(2) + ln(3)").verdict != "proved"
    assert prove("sqrt(2)*sqrt(2) != 2").verdict != "proved"


def test_a_constant_is_a_ball_and_not_a_point():
    digits = "0.693147180559945309417232121458"  # ln(2), cut short
    assert not derives(f"x*ln(2) <= x*{digits}", "x > 0")
    assert derives(f"x*ln(2) >= x*{digits}", "x > 0")


@pytest.mark.parametrize("text", ["(a + b + c + d + 1)^60 >= 0", "x^100000 >= 0", "2^n^n^n >= 0"])
def test_what_is_too_large_is_left_open_or_proved(text):
    assert prove(text).verdict in ("proved", "inconclusive")


@pytest.mark.slow
def test_no_random_step_that_the_solver_proves_fails_anywhere():
    proved = 0
    for seed in range(22):
        step, region = random_step(random.Random(seed))
        if region.derives(step):
            proved += 1
            assert step_failure(step, region.limits) is None, step
    assert proved >= 4


def test_the_dense_evaluation_can_fail():
    assert step_failure(Formula.of("ln(n) < n - 1"), domain(frozenset("n"))) == {"n": 1}


def test_refuting_loads_no_solver_and_no_learner():
    code = (
        "import sys; from boundlab.proving.inequalities import prove; repr(prove('x^2 >= x'));"
        "print({'z3', 'sympy', 'boundlab.learners'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("text", "verdict"), [(r"(x)^+ + 1 \le x", "refuted"), ("(x)^+ - x >= 0", "proved")]
)
def test_the_positive_part(text, verdict):
    assert prove(text).verdict == verdict


@pytest.mark.parametrize(
    ("text", "assume", "values"),
    [
        (r"\beta^2 \le \beta", r"\beta \in (0, \infty)", {"beta": 2}),
        (r"\beta^2 \le \beta", r"0 < \beta < \infty", {"beta": 2}),
        ("eta^3 >= 0", r"\eta \in (-\infty, 1]", {"eta": -1}),
        ("eta^3 >= 0", "eta in (-inf, inf)", {"eta": -1}),
    ],
)
def test_an_infinite_end_replaces_that_of_the_domain(text, assume, values):
    assert prove(text, assume=assume).steps[0].values == values


def test_a_goal_with_no_finite_end_is_an_error():
    with pytest.raises(BoundlabError, match="nothing finite"):
        prove("x < inf")


@pytest.mark.parametrize("name", ["e", "pi"])
@pytest.mark.parametrize("assume", ["{} > 0", "abs({}) > 0", "0 < {} < x"])
def test_an_assumption_about_a_named_number_is_refused(name, assume):
    text, assume = f"{name}^2 >= {name}", assume.format(name)
    with pytest.raises(BoundlabError, match=f"--set {name}={name}_1"):
        prove(text, assume=assume)
    assert prove(text, assume=assume, params={name: f"{name}_1"}).verdict == "refuted"


def test_a_name_with_a_value_is_that_constant():
    assert prove("e^2 < e", params={"e": "1/2"}).verdict == "proved"
    assert prove("lnK*phi(x + 1) = 6*x + 6", params={"lnK": 2, "phi": 3}).verdict == "proved"
    assert prove("x >= 2", assume="x >= e").verdict == "proved"


def test_two_spellings_of_best_are_not_merged_across_formulas():
    with pytest.raises(BoundlabError, match=r'--set "m\*=m_own"'):
        prove("m^* <= 1", assume="L^* <= 1")
    assert prove("m^* <= 1", assume="L^* <= 1", params={"m*": "m_own"}).verdict == "refuted"
    assert prove("m^* <= 1", assume="best <= 1").verdict == "proved"


def test_the_advice_for_the_natural_numbers_works():
    assert prove("x^2 >= x", assume=["floor(x) = x", "x >= 0"]).verdict == "proved"


@pytest.mark.parametrize("assume", [["ln(x) <= 1"], ["x >= 0", "ln(x) <= x"], ["ln(1/x) >= 0"]])
def test_a_point_where_an_assumption_is_infinite_is_outside_the_domain(assume):
    derivation = prove("x > 0", assume=assume)
    assert derivation.verdict == "proved" and derivation.domains
    assert prove("x > 1/2", assume=assume).verdict == "refuted"


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("x <= 1/0", "is undefined at x = 0. It needs 0 != 0."),
        ("sum(2^(-i), i, 1, k) <= 2 - 1/k", "is undefined at k = 0. Add"),
        ("sum(x^i, i, 0, k) <= 1/(1 - x)", "is undefined at k = 0, x = 1. Add"),
    ],
)
def test_a_step_that_is_undefined_is_quoted_as_it_was_typed(text, error):
    with pytest.raises(BoundlabError, match=re.escape(f"{text} {error}")):
        prove(text)


def test_a_sum_may_fail_where_it_has_no_terms():
    (step,) = prove("sum(2^i, i, 0, k) <= 2^(k + 1) - 1").steps
    assert (step.verdict, step.values, step.left, step.right) == ("refuted", {"k": -2}, 0, -0.5)
