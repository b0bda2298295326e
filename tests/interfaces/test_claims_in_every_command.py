"""Sums, priors, ranges, intervals and mixtures in check, replay, sharpen, prove and reports."""

import html
import json
import shlex
import shutil
from math import exp, log
from pathlib import Path

import pytest

import boundlab
from boundlab.proving.inequalities import prove
from boundlab.reporting.report import write_report
from tests.reporting.programs import compiled, text_of

LOCAL_NORM = "regret <= ln(1/prior)/eta + eta/2*sum(avg(l^2))"


@pytest.fixture
def checked(cli):
    """Runs `check` with the arguments of a command line, and gives its one result."""

    def run(line):
        code, out, error = cli("check", *shlex.split(line), "--json", "--jobs", 1)
        assert code != 2, error
        (result,) = json.loads(out)["results"]
        return result

    return run


@pytest.mark.parametrize(
    ("line", "theorem"),
    [
        (f'hedge "{LOCAL_NORM}"', "hedge.local-norm"),
        (
            'hedge "regret <= ln(n)/eta + eta*sum(avg(l^2))" --range -1 1 --assume "eta <= 1"',
            "hedge.signed",
        ),
        (
            'anytime-fixed-share "regret <= ln(n) + ln(t2)" --loss log --against interval',
            "anytime-fixed-share.interval",
        ),
        (
            'hedge "regret <= 5/4*sqrt(T*ln(n))" --set "eta=sqrt(ln(n)/t)" --assume "n >= 2"',
            "hedge.rates",
        ),
    ],
)
def test_a_textbook_claim_is_proved(checked, line, theorem):
    result = checked(f"{line} --budget 3000")
    assert (result["verdict"], result["proof"]["theorem"]) == ("proved", theorem)


def test_ml_poly_keeps_the_bound_of_its_paper(checked):
    shutil.copy(Path(__file__).with_name("learners.py"), "mylib.py")
    claim = "regret <= sqrt(n*(1 + ln(1 + T))*(1 + sum(r^2)))"
    result = checked(f'mylib.py:MLpol "{claim}" --set prediction=draw --budget 10000')
    assert result["verdict"] == "unrefuted" and 0.5 < result["tightness"] < 1


@pytest.mark.parametrize(
    "claim",
    [
        "regret <= ln(n)/eta + eta*T/8",
        "regret <= T",
        "loss >= 0",
        "regret <= ln(n)/eta + eta/2*sum(avg(l^2))",
        "loss <= (eta*best + ln(n))/(1 - exp(-eta))",
    ],
)
def test_what_is_true_only_of_unit_losses_is_not_proved_of_signed_ones(claim):
    assert boundlab.check("hedge", claim, budget=2000).verdict == "proved"
    signed = boundlab.check("hedge", claim, range=(-1, 1), assume="eta >= 6")
    assert (signed.verdict, signed.proof) == ("refuted", None)


def test_an_assumption_on_best_is_refused_in_a_chain_about_any_expert(cli):
    chain = "loss <= L_i + ln(n)/eta + eta*T/8 <= 5 + ln(n)/eta + eta*T/8"
    code, _, error = cli("check", "hedge", chain, "--assume", "best <= 5")
    assert code == 2 and "an assumption on best or regret has two readings" in error


def test_best_is_the_least_loss_and_l_i_is_that_of_every_expert():
    options = {"params": {"eta": 1}, "budget": 3000}
    assert boundlab.check("hedge", "loss >= best", **options)
    game = boundlab.check("hedge", "loss >= L_i", **options).witness
    totals = [sum(column) for column in zip(*game.received, strict=True)]
    assert game.rhs == totals[game.path[0]] > min(totals)


# The command, and what its witness must say.
WITNESSES = {
    "sum": ('hedge "regret <= ln(n)/eta + eta*sum(l^2)"', "sum(l^2) = "),
    "prior": ('hedge "regret <= ln(1/prior)/eta/2 + eta*T/8" --assume "prior < 1/n"', "The prior"),
    "range": ('hedge "regret <= ln(n)/eta + eta*T/8" --range -1 1', "range -1 to 1"),
    "no ends": ('hedge "regret <= ln(n)/eta + eta*T" --range -inf inf', "range -inf to inf"),
    "gains": ('hedge "regret <= ln(n)/eta" --gains', "trial  gains"),
    "sleeping": ('hedge "sum(1) >= T" --sleeping', "while it is awake"),
    "interval": ('anytime-fixed-share "regret <= ln(n) + ln(t2)/2" --loss log', "trials 2 to 2"),
    "divergence": ('hedge "regret <= KL/eta + eta*T/10"', "the mixture"),
    "pinball": ('static-expert "regret <= ln(n)/eta" --loss pinball --set tau=0.9', "tau = 0.9"),
    "portfolio": (
        'static-expert "regret <= ln(n)" --loss portfolio --range 0.5 2 --against mixture',
        "trial  relatives",
    ),
}


@pytest.mark.parametrize(("line", "words"), WITNESSES.values(), ids=WITNESSES)
def test_a_saved_witness_replays_as_it_was(cli, checked, line, words):
    result = checked(line)
    code, out, _ = cli("replay", result["saved"], "--json")
    (again,) = json.loads(out)["results"]
    assert code == 1 and again["witness"] == result["witness"]
    assert words in cli("replay", result["saved"])[1]


def test_replay_works_a_mixture_out_afresh(cli, checked):
    saved = Path(checked('hedge "regret <= KL/eta + eta*T/10" --set eta=1')["saved"])
    record = json.loads(saved.read_text())
    record["results"][0]["witness"] |= {"mixture": [5, -4], "best": -4, "lhs": 100}
    saved.write_text(json.dumps(record))
    game = boundlab.replay(saved).witness
    assert (game.T, sorted(game.received[0]), game.prior) == (1, [0, 1], [1, 1])
    worse = 1 / (1 + exp(1))  # the posterior's weight on the expert that lost
    divergence = log(2) + worse * log(worse) + (1 - worse) * log(1 - worse)
    assert (game.lhs, game.rhs) == pytest.approx((0.5 - worse, divergence + 0.1))


@pytest.mark.slow
def test_sharpen_brackets_the_constant_before_a_sum():
    claim = "regret <= ln(n)/eta + C*eta*sum((max_i(l) - min_i(l))^2)"
    found = boundlab.sharpen("hedge", claim, budget=5000)
    assert 0.11 < found.lower < 1 / 8 and found.upper == 1 / 8


@pytest.fixture(scope="module")
def results():
    return [
        boundlab.check("hedge", LOCAL_NORM, budget=2000),
        boundlab.check("hedge", "regret <= sum(max_i(abs(l - prev(l))))/9", range=(-1, 1)),
        boundlab.check("hedge", "regret <= KL/eta + eta*sum(avg(g^2))/9", gains=True),
        boundlab.check("hedge", "regret <= sqrt(sum(r^2))/2 + ln(t2/t1)", sleeping=True),
    ]


def test_an_html_report_sets_sums_as_mathematics(results, tmp_path):
    write_report(tmp_path / "sums.html", results)
    page = html.unescape((tmp_path / "sums.html").read_text(encoding="utf-8"))
    assert page.count("∑") >= 6 and "<merror" not in page and "\\sum" not in page
    assert "hedge.local-norm" in page and "while it is awake" in page


def test_a_latex_report_with_sums_compiles(results, tmp_path):
    write_report(path := tmp_path / "sums.tex", results)
    assert r"\sum_t \sum_j p_{t,j} \ell_{t,j}^{2}" in path.read_text(encoding="utf-8")
    compiled(path)
    assert "hedge.local-norm" in text_of(path.with_suffix(".pdf"))


@pytest.mark.parametrize(
    ("inequality", "assume"),
    [
        (r"\sum_{t=1}^T 1/\sqrt{t} \le 2\sqrt{T}", []),
        ("sum(1/t) <= 1 + ln(T)", []),
        (r"\sum_{t=1}^T t = T(T+1)/2", []),
        ("sum(2^i, i, 0, k) <= 2^(k + 1) - 1", ["k >= 0"]),
    ],
)
def test_a_true_finite_sum_is_proved(inequality, assume):
    assert prove(inequality, assume=assume).verdict == "proved"


@pytest.mark.parametrize(
    ("inequality", "fails"),
    [
        (r"\sum_{t=1}^T 1/\sqrt{t} \le \sqrt{T}", lambda T: T >= 2),
        (r"\sum_{t=1}^T 1/t \le 3", lambda T: T >= 11),
        (r"\sum_{t=1}^T t = T(T+1)/2 + 1", lambda T: T >= 1),  # only the induction's start fails
    ],
)
def test_a_false_finite_sum_is_refuted_where_it_fails(inequality, fails):
    (step,) = prove(inequality).steps
    assert step.verdict == "refuted" and fails(step.values["T"])
