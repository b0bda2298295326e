import json
import math
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import boundlab
from boundlab.bounds.catalogue import THEOREMS
from boundlab.errors import BoundlabError
from tests import needs

pytestmark = pytest.mark.usefixtures("flags")

DEMAND = needs.ROOT / "examples" / "demand.csv"
WIDE = (DEMAND, "--outcome", "demand", "--experts", "weekly,weather,vendor")
LOGGED = (*WIDE, "--predictions", "served", "--range", 300, 700)


def game(T=40, n=4, absent=0.0, binary=False):
    rng = np.random.default_rng(1)
    advice, outcomes = rng.random((T, n)), rng.random(T).round()
    advice = advice.round() if binary else advice
    advice[:, 1:][rng.random((T, n - 1)) < absent] = np.nan
    return advice, outcomes


def test_figures_are_in_the_data_s_own_units():
    advice, outcomes = game()
    found = boundlab.audit(80_000 + 50 * advice, 80_000 + 50 * outcomes)
    static, share, *_ = found.results
    losses = (advice - outcomes[:, None]) ** 2
    assert (found.range, found.scale) == ((80_000, 80_050), 2500)
    assert static.loss == pytest.approx(
        2500 * boundlab.run("static-expert", advice, outcomes).losses.sum()
    )
    assert static.best == pytest.approx(2500 * losses.sum(axis=0).min())
    assert static.bound == pytest.approx(2500 * math.log(4) / 2)
    assert static.ratio == pytest.approx((static.loss - static.best) / static.bound)
    alpha = float(share.params["alpha"]["value"])
    assert (share.counts, share.k, alpha) == ({"k": 4}, 4, 0.103)
    assert share.best == pytest.approx(2500 * boundlab.best_partition(losses, shifts=4).loss)
    cost = 5 * math.log(4) - 4 * math.log(alpha) - 35 * math.log(1 - alpha)
    assert share.bound == pytest.approx(2500 * cost / 2)


def test_a_matrix_of_losses():
    found = boundlab.audit([[10, 30], [30, 10], [10, 20]], losses=True, learners="hedge")
    assert [expert.loss for expert in found.experts] == [50, 60]
    (hedge,) = found.results
    second = 1 / (1 + math.exp(float(hedge.params["eta"]["value"])))
    assert hedge.loss == pytest.approx(20 + (30 - 20 * second) + 15)
    assert hedge.regret == pytest.approx(hedge.loss - 50)


@pytest.mark.parametrize("name", ["hedge", "static-expert"])
def test_a_static_learner_has_its_own_rate(name):
    (result,) = boundlab.audit(game(T=20, n=2)[0], losses=True, learners=name).results
    assert result.params["eta"]["value"] == "0.527"
    assert result.bound == pytest.approx(math.sqrt(20 * math.log(2) / 2), rel=1e-5)


@pytest.mark.parametrize(
    "name", ["hedge", "fixed-share", "anytime-fixed-share", "uniform-past", "share-theta"]
)
def test_the_default_rate_minimises_the_learner_s_own_bound(name):
    losses = 1 - np.eye(3)[np.repeat([0, 1, 2, 0, 1, 2], 10)]  # the default 5 shifts and 3 experts

    def result(**params):
        return boundlab.audit(losses, losses=True, learners=name, params=params).results[0]

    eta = float(result().params["eta"]["value"])
    assert result().bound < min(result(eta=0.95 * eta).bound, result(eta=1.05 * eta).bound)


def test_variable_share_has_its_own_share_rate():
    (result,) = boundlab.audit(game(T=40)[0], losses=True, learners="variable-share").results
    assert float(result.params["alpha"]["value"]) == pytest.approx(4 / (2 * 4 + 40), rel=1e-3)


@pytest.mark.parametrize("loss", ["absolute", "square", "hellinger", "entropic", "log"])
@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("T", [20, 3000])
def test_rounding_is_not_shown_as_regret(loss, copies, T):
    advice, outcomes = game(T=T, n=1)
    for result in boundlab.audit(advice.repeat(copies, axis=1), outcomes, loss=loss).results:
        assert {result.regret, *result.against.values(), *result.curve["regret"]} == {0}


def test_a_tiny_regret_is_still_shown():
    advice, outcomes = np.array([[0, 1e-9]] * 10), np.zeros(10)
    (result,) = boundlab.audit(advice, outcomes, learners="hedge", loss="absolute").results
    assert result.regret == pytest.approx(5e-9, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    "forecasts",
    [[1.5, 3.2, 2.1], [85, 0.5, 40], [-150, 210, 120], [1.2, -0.4, -2.0]],
    ids=["odds", "percentages", "money lines", "logits"],
)
def test_forecasts_of_an_event_must_be_probabilities(forecasts):
    table = {"y": [1, 0, 0], "p": [0.5, 0.1, 0.3], "x": forecasts}
    for roles in ({"experts": "p,x"}, {"experts": "p", "predictions": "x"}):
        with pytest.raises(BoundlabError, match=r"column 'x'.* the outcome is 0 or 1"):
            boundlab.audit(table, outcome="y", **roles)
    scored = boundlab.audit(table, outcome="y", experts="x", range=(-200, 300))
    assert scored.experts[0].loss == pytest.approx(((np.array(forecasts) - [1, 0, 0]) ** 2).sum())


@pytest.mark.parametrize("outcomes", [[1, 2, 2], [-1, 1, 1], [0, 100, 100]])
def test_the_outcome_of_a_probability_must_be_0_or_1(outcomes):
    with pytest.raises(BoundlabError, match="Write the outcomes as 0 and 1"):
        boundlab.audit({"y": outcomes, "p": [0.5, 0.1, 0.3]}, outcome="y")


def test_regret_against_an_expert_counts_only_its_rounds():
    advice, outcomes = game(absent=0.4)
    found = boundlab.audit(advice, outcomes, learners="static-expert")
    own = boundlab.run("static-expert", advice, outcomes).losses
    gaps = np.nansum(own[:, None] - (advice - outcomes[:, None]) ** 2, axis=0)
    assert [*found.results[0].against.values()] == pytest.approx(gaps)
    assert found.results[0].regret == pytest.approx(gaps.max())
    assert found.absences == np.isnan(advice).sum() > 0


FOR_EXPERTS = {name for name, theorem in THEOREMS.items() if theorem.feedback == "full"}


@pytest.mark.parametrize("name", sorted(FOR_EXPERTS - {"mixing-past", "ogd", "eg.portfolio"}))
def test_every_theorem_holds_with_absent_experts(name):
    loss = "zero-one" if THEOREMS[name].losses == ("zero-one",) else "square"
    advice, outcomes = game(T=16, absent=0.3, binary=True)
    advice[:, 0] = outcomes if name == "halving.perfect" else advice[:, 0]
    params = {"B": 16} if "B" in THEOREMS[name].statement else {}
    (result,) = boundlab.audit(advice, outcomes, learners=name, loss=loss, params=params).results
    assert result.regret <= result.bound + 1e-9


@pytest.mark.parametrize("loss", ["zero-one", "absolute", "square", "hellinger", "entropic", "log"])
@pytest.mark.parametrize(("T", "n"), [(1, 1), (1, 3), (2, 2), (9, 1), (30, 3)])
def test_the_usual_learners_run_on_any_size(loss, T, n):
    found = boundlab.audit(*game(T, n, binary=loss == "zero-one"), loss=loss)
    assert len(found.results) >= 3
    assert all(result.regret <= result.bound + 1e-9 for result in found.results)


def test_a_bound_is_withheld_where_its_assumption_fails():
    (result,) = boundlab.audit(*game(), learners="static-expert", params={"eta": 5}).results
    assert (result.bound, result.ratio) == (None, None)
    assert "eta <= 2" in result.reason


def test_log_loss_with_forecasts_of_0_and_1():
    table = {"y": [1, 0, 1], "sure": [1, 1, 1], "unsure": [0.5, 0.5, 0.5]}
    found = boundlab.audit(table, outcome="y", loss="log")
    assert found.experts[0].loss == math.inf
    assert found.results[0].regret == pytest.approx(math.log(2))
    lost = boundlab.audit({**table, "unsure": [0, 0, 0]}, outcome="y", loss="log")
    assert lost.results[0].regret is lost.results[0].bound is None
    assert "exactly 0 or 1" in repr(lost)


def test_json_is_all_that_is_printed(cli):
    code, out, _ = cli("audit", *WIDE, "--json", "--set", "k=2", "--set", "alpha=0.05")
    found = json.loads(out)
    assert (code, found["format"], found["T"], found["absences"]) == (0, 1, 120, 6)
    static, share, *_ = found["results"]
    assert (share["k"], share["params"]["alpha"]) == (2, {"status": "set", "value": "0.05"})
    assert share["loss"] < static["loss"]


def test_a_violation_names_its_first_line(cli, tmp_path):
    rows = ["0,0,1,0", "0,0,1,1", "", "0,0,,1", "0,0,1,1", "0,0,1,1"]
    (tmp_path / "log.csv").write_text("\n".join(["A title", "y,a,b,p", *rows]))
    asked = ("audit", "log.csv", "--outcome", "y", "--predictions", "p")
    code, out, _ = cli(*asked, "regret <= 2.5", "--junit-xml", "j.xml")
    assert code == 1 and "First broken at round 4 (line 7)" in out
    assert "line 7" in ElementTree.parse(tmp_path / "j.xml").find(".//failure").text
    assert cli(*asked, "--claim", "regret <= 4")[0] == 0  # met with equality
    assert cli(*asked, "regret <= C", "--set", "C=3.9")[0] == 1
    assert cli(*asked, "regret <= T")[0] == 3
    assert cli(*asked, "regret <= 0", "--assume", "T > 9")[0] == 3
    assert cli(*asked)[0] == 0


@pytest.mark.parametrize("loss", ["square", "log"])
@pytest.mark.parametrize("name", ["static-expert", "fixed-share", "uniform-past"])
def test_a_faithful_log_raises_no_alarm(name, loss):
    advice, outcomes = game(absent=0.3)
    params = {"prediction": "vovk", **({} if name == "static-expert" else {"alpha": 0.1})}
    made = boundlab.run(name, advice, outcomes, params=params, loss=loss).predictions
    options = {"claim": name, "params": params, "loss": loss}
    assert boundlab.audit(advice, outcomes, predictions=made, **options).verdict == "unrefuted"
    wrong = abs(0.99 - outcomes)
    assert boundlab.audit(advice, outcomes, predictions=wrong, **options).verdict == "refuted"


def test_a_violation_that_the_log_s_rounding_explains_is_inconclusive():
    def found(made, **options):
        table = {"y": [0] * 50, "a": [0.126] * 50, "p": [made] * 50}
        return boundlab.audit(table, outcome="y", predictions="p", claim="regret <= 0", **options)

    assert found(0.13).verdict == "inconclusive" and "--allowance 0.005" in repr(found(0.13))
    assert found(0.13, allowance=0.005).verdict == "unrefuted"
    assert found(0.13, allowance=0).verdict == found(0.14).verdict == "refuted"


def test_sampled_choices_do_not_refute_a_bound_on_expected_loss():
    def verdict(made, claim, **params):
        options = {"claim": claim, "params": params, "loss": "absolute"}
        return boundlab.audit([[0, 1]] * 9, [0] * 9, predictions=[made] * 9, **options).verdict

    assert verdict(1, "hedge", eta=1) == "inconclusive"
    assert verdict(0.99, "hedge", eta=1) == verdict(1, "regret <= ln(n) + T/8") == "refuted"


def test_a_log_that_does_not_track_breaks_a_tracking_bound():
    advice, outcomes = np.repeat([[0, 1], [1, 0]], 60, axis=0), np.zeros(120)
    made = boundlab.run("static-expert", advice, outcomes).predictions
    params = {"alpha": 0.01, "prediction": "vovk"}
    found = boundlab.audit(advice, outcomes, predictions=made, claim="fixed-share", params=params)
    T = np.arange(1, 121)
    bound = (2 * np.log(2) + np.log(100) - (T - 2) * np.log(0.99)) / 2
    witness = found.results[0].witness
    assert (witness.T, witness.k) == (T[(made**2).cumsum() > bound][0], 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*WIDE, "--predictions", "served", "regret <= 1"), "--range LO HI"),
        ((*WIDE, "--range", 450, 700), "lies outside --range 450 700"),
        ((*WIDE, "--range", 7, 3), "LO below HI"),
        ((*WIDE, "--loss", "log"), "line 2, column 'demand'"),
        ((*WIDE, "--loss", "log", "--range", 0, 900), "never rescaled"),
        ((*WIDE, "regret <= 1"), "give --predictions"),
        ((*WIDE, "--assume", "T > 1"), "only to a claim"),
        ((*WIDE, "--junit-xml", "j.xml"), "records a verdict"),
        ((*WIDE, "--set", "beta=0.5"), "beta is set, but none"),
        ((*WIDE, "--learner", "hedge", "--set", "k=2"), "k is set, but none"),
        ((*WIDE, "--set", "k=500"), "from 0 to 119"),
        ((*WIDE, "--learner", "hedg"), "Did you mean 'hedge'"),
        ((*WIDE, "--learner", "variable-share.tuned"), "--set B="),
        ((*WIDE, "--duplicates", "last"), "only to a long table"),
        ((*WIDE, "--expert", "weekly"), "--round, --expert and --forecast"),
        ((*WIDE, "--losses"), "no outcome"),
        ((*WIDE, "--file-order", "--dates", "day-first"), "--dates is given"),
        ((*WIDE, "--predictions", "weekly"), "named twice"),
        ((DEMAND, "--outcome", "demand", "--predictions", "vendor"), "line 52, column 'vendor'"),
        ((*LOGGED, "regret <= 1", "--claim", "regret <= 2"), "given twice"),
        ((*LOGGED, "regret <= 1", "--set", "gamma=2"), "gamma is set"),
        ((*LOGGED, "fixed-share", "--set", "prediction=vovk"), "--set alpha="),
        ((DEMAND,), "Give --outcome"),
        ((DEMAND, DEMAND), "--outcomes"),
        (("none.csv", "--losses"), "Cannot read none.csv"),
    ],
)
def test_no_option_is_ignored_and_no_input_guessed(cli, arguments, message):
    code, out, error = cli("audit", *arguments)
    assert (code, out) == (2, "")
    assert message in error and "Traceback" not in error


def test_an_unknown_keyword_is_refused():
    with pytest.raises(BoundlabError, match="Did you mean 'experts'"):
        boundlab.audit(*game(), exprts="a")


@pytest.fixture
def marked_up(tmp_path):
    path = tmp_path / "a_b.csv"
    path.write_text("y,<script>,a_b%,\\input{x},p&$\n0,1,0.2,1,1\n1,1,0.3,0,0\n0,0,0.1,1,1\n")
    return "audit", path, "--outcome", "y", "--predictions", "p&$", "regret <= C", "--set", "C=1"


def test_names_stay_text_in_html(cli, marked_up, tmp_path):
    assert cli(*marked_up, "--learner", "fixed-share", "--report", "r.html")[0] == 1
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page
    assert "<svg" in page and "<math" in page


def test_the_latex_compiles(cli, marked_up, tmp_path):
    pdflatex = needs.program("pdflatex")
    assert cli(*marked_up, "--loss", "log", "--learner", "fixed-share", "--report", "r.tex")[0] == 1
    command = [pdflatex, "-interaction=nonstopmode", "-halt-on-error", "r.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120, check=False)
    assert done.returncode == 0, done.stdout[-800:]


@pytest.mark.parametrize(
    ("name", "options", "size", "best"),
    [
        ("river_trump_approval.csv", "--outcome five_thirty_eight", (1001, 5), "you_gov"),
        (
            "538_forecast_results_2018.csv",
            "--round race --expert version --forecast Democrat_WinProbability "
            "--outcome Democrat_Won --loss log",
            (506, 3),
            "deluxe",
        ),
        (
            "538_raw_polls_2016.csv",
            "--round race --expert pollster --forecast margin_poll --outcome margin_actual "
            "--time electiondate",
            (1727, 372),
            "Monmouth University",
        ),
    ],
)
def test_real_tables(cli, name, options, size, best):
    path = needs.shared_data(name)
    code, out, _ = cli("audit", path, *options.split(), "--learner", "static-expert", "--json")
    found = json.loads(out)
    (result,) = found["results"]
    assert (code, (found["T"], found["n"]), result["best_expert"]) == (0, size, best)
    assert result["ratio"] <= 1


def test_a_claim_on_a_log_is_read_in_the_users_letters():
    table = {"y": [0, 1, 0], "a": [0.1, 0.8, 0.3], "b": [0.6, 0.5, 0.4], "p": [0.31, 0.72, 0.33]}
    options = {"outcome": "y", "predictions": "p", "claim": r"R_n \le \ln m + n/9"}
    found = boundlab.audit(table, params={"n": "T", "m": "n"}, **options)
    assert found.judged.claim == "regret <= ln(n) + T/9"
    with pytest.raises(boundlab.BoundlabError, match="two readings"):
        boundlab.audit(table, params={"n": "T"}, **options)
    assert boundlab.audit(table, params={"n": "T"}, against="pool", **options).judged.m


def test_a_log_gets_the_result_of_a_check_and_its_letters_may_be_constants():
    table = {"y": [1, 1, 1], "a": [1, 1, 1], "b": [0, 0, 0], "p": [0.5, 0.5, 0.5]}
    options = {"outcome": "y", "experts": "a,b", "predictions": "p", "params": {"R": 0.5}}
    check = boundlab.audit(table, claim="regret <= R", **options).judged.check
    assert isinstance(check, boundlab.Result)
    assert (check.verdict, check.claim, check.exit_code) == ("refuted", "regret <= R_0", 1)


def test_a_verdict_does_not_rest_on_the_base_of_a_bare_log():
    table = {"rain": [1, 1, 1], "a": [1, 1, 1], "b": [0, 0, 0], "ours": [0.25, 0.5, 1]}

    def verdict(bound):
        claim = f"regret <= {bound}"
        return boundlab.audit(table, outcome="rain", predictions="ours", claim=claim).verdict

    found = [*map(verdict, ("ln(n)", "log2(n)", "2*log(n)", "log(n)/9"))]
    assert found == ["refuted", "unrefuted", "unrefuted", "refuted"]
    with pytest.raises(boundlab.BoundlabError, match="A bare log has two readings"):
        verdict("log(n)")


def test_saving_replaces_an_earlier_save_and_no_other_table(cli):
    Path("t.csv").write_text(table := "y,a,b\n0.1,0.2,0.4\n0.7,0.5,0.9\n0.3,0.4,0.1\n")
    Path("other.csv").write_text(table)
    saving = "audit", "t.csv", "--outcome", "y", "--save"
    assert [cli(*saving, name)[0] for name in ("new.csv", "new.csv", "other.csv")] == [0, 0, 2]
    assert Path("other.csv").read_text() == table
