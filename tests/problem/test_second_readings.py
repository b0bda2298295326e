"""A log, a total or a lag that a paper may mean otherwise is refused, with advice that works."""

from contextlib import nullcontext

import pytest

import boundlab
from boundlab import BoundlabError, Formula
from boundlab.checking.bound_value import bound_value
from boundlab.formulas.bases import require_no_base

WM = "weighted-majority"


@pytest.mark.parametrize(
    ("learner", "claim", "assume", "natural", "binary"),
    [
        (WM, "M <= 2.41*(m* + log(n))", "n >= 1", "refuted", "proved"),
        (WM, "M <= 0.8*best/log(4/3) + 4*log(n)", "n >= 1", "proved", "refuted"),
        (WM, "M <= 3*(best + lg(n)) <= 3*(best + log(n))", "n >= 1", "refuted", "proved"),
        ("halving", "loss <= best + 1", "log(n) <= 1.5", "refuted", "unrefuted"),
    ],
)
def test_a_bare_log_is_refused_if_its_base_decides(learner, claim, assume, natural, binary):
    def verdict(log):
        given = [assume.replace("log", log), *["best = 0"] * (learner == "halving")]
        return boundlab.check(learner, claim.replace("log", log), assume=given, budget=50_000)

    with pytest.raises(BoundlabError, match=rf"{natural} with .*ln.*\n.*with .*log2"):
        verdict("log")
    assert verdict("ln").verdict == natural and bool(verdict("log2")) is (binary != "refuted")


def test_a_bare_log_in_a_value_is_read_both_ways():
    with pytest.raises(BoundlabError, match=r"refuted with c = 2.41\*ln\(n\)"):
        boundlab.check(WM, "M <= 2.41*best + c", params={"c": "2.41*log(n)"})


def test_a_bare_log_stands_if_the_bases_agree():
    assert boundlab.check("hedge", "R <= log(n)/eta + eta*T/8", budget=500).verdict == "proved"
    assert boundlab.check(WM, "M <= m* + log n", budget=2000).verdict == "refuted"
    assert boundlab.prove("log(n) >= 0")


def test_a_bare_log_is_refused_in_prove_if_its_base_decides():
    with pytest.raises(BoundlabError, match=r"refuted with ln\(2\*n\) >= 1\n  proved with log2"):
        boundlab.prove("log(2*n) >= 1")


@pytest.mark.parametrize(
    ("text", "natural"),
    [("harmonic(n, 2) <= 1.65/log(2)", "proved"), ("harmonic(n, 2) <= 1.65*log(2)", "refuted")],
)
def test_a_bare_log_is_refused_if_base_2_is_left_open(text, natural):
    with pytest.raises(BoundlabError, match=rf"{natural} with .*\n  inconclusive with .*log2"):
        boundlab.prove(text)


_TABLE = [[0.1, 0.9], [0.8, 0.3], [0.2, 0.6]], [0, 1, 1]
_NUMBERS = {
    "sharpen": lambda x: boundlab.sharpen(WM, f"M <= C*(best + {x})", budget=100),
    "assumed": lambda x: boundlab.sharpen(WM, "M <= C*T", assume=f"{x} <= 2", budget=100),
    "worst case": lambda x: boundlab.worst_case("hedge", params={"T": 2, "eta": x}),
    "bound": lambda x: bound_value("hedge", {"n": "2", "T": "9", "eta": x}, None, False),
    "run": lambda x: boundlab.run("hedge", *_TABLE, params={"eta": x}),
    "audit": lambda x: boundlab.audit(*_TABLE, learners=["hedge"], params={"eta": x}),
}


@pytest.mark.parametrize("answer", _NUMBERS.values(), ids=_NUMBERS)
def test_a_bare_log_is_refused_where_the_answer_is_a_number(answer):
    with pytest.raises(BoundlabError, match=r"Either .*ln\(n\).*\n  or .*log2\(n\)"):
        answer("log(n)")


def test_a_bare_log_gives_a_number_if_its_base_cancels():
    value = _NUMBERS["bound"]
    assert value("log(n + 2)/log(2)").bound == pytest.approx(value("2").bound)


@pytest.mark.parametrize(
    ("text", "cancels"),
    [
        ("loss <= (best*log(1/beta) + log(n))/log(2/(1 + beta))", True),
        ("sqrt(log(n)*log(T)) <= max(log(n), 0)", True),
        ("(log(n))^2/log(T) >= sum(log(1 + l))", True),
        ("log(n) >= 0", True),
        ("log(n) >= 1", False),
        ("loss <= (best*ln(1/beta) + log(n))/log(2)", False),
        ("log(log(n)) <= log(T)", False),
        ("exp(log(n)) <= exp(log(T))", False),
        ("floor(log(n)) <= log(T)", False),
        ("(log(n))^T <= log(T)", False),
        ("2^(log(n)) <= T", False),
    ],
)
def test_where_the_base_cancels(text, cancels):
    with nullcontext() if cancels else pytest.raises(BoundlabError, match="two readings"):
        require_no_base([Formula.of(text)])


@pytest.mark.parametrize(
    ("learner", "options", "gain"),
    [
        ("hedge", {}, "(T - loss)"),
        ("exp3", {}, "(T - loss)"),
        ("multiplicative-weights", {}, "(-loss)"),
        ("hedge", {"range": (0, 2)}, "(2*T - loss)"),
        ("hedge", {"against": "interval"}, "(sum(1) - loss)"),
    ],
)
def test_with_gains_alg_and_opt_are_refused(learner, options, gain):
    def verdict(claim):
        return boundlab.check(learner, claim, budget=5000, gains=True, **options).verdict

    with pytest.raises(BoundlabError) as refusal:
        verdict(r"\mathrm{OPT} - ALG <= 0")
    assert f"{gain} for ALG and sum(g) for OPT" in str(refusal.value)
    assert verdict(f"sum(g) - {gain} <= 0") == verdict("loss - best <= 0") == "refuted"


def test_opt_is_refused_in_an_assumption_too_and_only_with_gains():
    with pytest.raises(BoundlabError, match="OPT has two readings"):
        boundlab.check("hedge", "hedge", gains=True, assume="OPT >= 3")
    assert boundlab.check("hedge", "ALG <= OPT").verdict == "refuted"


@pytest.mark.parametrize(
    "term",
    [r"\|p_t - {}\|_1 @ p_{t-1} @ p_t", r"{} @ \eta_{t-1} @ \eta_t", r"{} @ h_{t-1} @ h_t"],
)
def test_what_the_learner_had_before_the_first_trial_is_refused(term):
    term, lagged, now = term.split(" @ ")

    def read(over, part):
        return Formula.of(rf"{over} {term.replace('{}', part)} \le T", claim=True)

    for over, advice in ((r"\sum_t", "sum_{t=2}"), (r"\sum_{t=t_1}^{t_2}", "ifpos")):
        with pytest.raises(BoundlabError, match=advice):
            read(over, lagged)
    later, zero = read(r"\sum_{t=2}^T", lagged), read(r"\sum_t", f"prev({now})")
    assert "ifpos" in later.text and "prev" in zero.text and "ifpos" not in zero.text
    skipping = rf"\sum_t ifpos(t - 1, {term.replace('{}', lagged)}, 0) \le T"
    assert Formula.of(skipping, claim=True) == later
    assert Formula.of(zero.latex, claim=True) == zero


@pytest.mark.parametrize("total", [r"\sum_t \langle p_t, r_t \rangle", "sum(avg(r))"])
def test_r_may_be_a_reward_where_there_are_gains(total):
    def verdict(claim, **options):
        return boundlab.check("hedge", claim, gains=True, budget=2000, **options).verdict

    with pytest.raises(BoundlabError, match="r has two readings"):
        verdict(f"{total} <= sqrt(T)")
    assert verdict(f"{total} <= sqrt(T)", params={"r": "g"}) == "refuted"
    assert verdict("sum(h - l) <= T") == "proved"


def test_m_with_no_k_may_count_shifts_or_segments():
    claim = "regret <= ((m + 1)*ln(n) + m*ln(1/alpha) + T*ln(1/(1 - alpha)))/eta + eta*T/8"
    options = {"loss": "linear", "assume": "0 < alpha < 1", "budget": 5000}
    with pytest.raises(BoundlabError, match="If it counts the shifts"):
        boundlab.check("fixed-share", claim, **options)
    assert boundlab.check("fixed-share", claim, params={"m": "k"}, **options)
    assert boundlab.check("fixed-share", claim, against="pool", **options).verdict == "refuted"


def test_a_constant_may_be_one_less_a_parameter():
    claim, epsilon = "M <= (1 + epsilon)*best + ln(n)/epsilon", "0 < epsilon <= 1/2"
    with pytest.raises(BoundlabError, match="'epsilon': '1-beta'"):
        boundlab.check(f"randomized-{WM}", claim, assume=epsilon)


@pytest.mark.parametrize("mixed", [r"\langle u, \ell_t \rangle", r"\sum_i u_i \ell_{t,i}"])
def test_a_mixture_of_losses_is_not_the_loss_of_a_mixture(mixed):
    claim = rf"\hat L_T \le \sum_t {mixed} + KL"
    with pytest.raises(BoundlabError, match="The mixture times the losses has two readings"):
        boundlab.check("static-expert", claim, loss="log")
    for_one = r"\hat L_T \le \sum_t \ell_{t,i} + ln(1/prior)"
    assert boundlab.check("static-expert", for_one, loss="log", budget=500)


@pytest.mark.parametrize("regret", ["R_{[t_1,t_2]}", "R_I", "R_{s:t}"])
def test_a_regret_over_an_interval_is_not_the_whole_games(regret):
    claim, renamed = regret + " <= ln(n)/eta + eta*T/8", {regret: "regret"}
    for params in ({}, renamed):
        with pytest.raises(BoundlabError, match="against='interval'"):
            boundlab.check("hedge", claim, params=params)
    assert boundlab.check("hedge", claim, params=renamed, against="interval").verdict == "refuted"


@pytest.mark.parametrize("regret", ["R_n", r"\overline{R}_n", "R_{1:n}"])
def test_n_may_count_the_rounds_in_a_subscript_alone(regret):
    params = {"n": "T", "N": "n"} | ({} if regret == "R_n" else {regret: "regret"})
    result = boundlab.check(
        "static-expert", regret + r" \le \ln(N)/\eta", assume="eta <= 2", params=params, budget=500
    )
    assert (result.verdict, result.claim) == ("proved", "regret <= ln(n)/eta")


def test_mistakes_are_never_negative():
    claim = r"E[M] \le (1 + \eta) m^* + \frac{\ln n}{\eta}"
    with pytest.raises(BoundlabError, match="counts mistakes"):
        boundlab.check("multiplicative-weights", claim)
    assert boundlab.check("multiplicative-weights", claim, range=(0, 1), budget=500)


def test_a_factor_straight_after_a_closing_bar():
    with pytest.raises(BoundlabError, match="After a closing bar"):
        Formula.of(r"\sqrt{|n|T}")
