"""The four verdicts, through the Python interface."""

import json
import math

import numpy as np
import pytest

import boundlab
from boundlab.errors import InternalError
from boundlab.proving import implication
from boundlab.results.serial import dumps, result_from
from zoo.valid import Bayes, Hedge

WM = "weighted-majority"


def check(learner, claim, budget=5000, **options):
    return boundlab.check(learner, claim, budget=budget, **options)


def test_a_refutation_carries_its_game_and_both_sides():
    result = check(WM, "loss <= 2.41*(m_star + ln(n))", budget=200_000)
    game = result.witness
    assert (result.verdict, game.n, game.T, game.params) == ("refuted", 7, 5, {"beta": 0.5})
    assert (game.lhs, game.rhs) == (5, pytest.approx(2.41 * math.log(7)))
    assert all(row[i] == y for row, i, y in zip(game.advice, game.path, game.outcomes, strict=True))
    assert boundlab.run(WM, game.advice, game.outcomes).losses.sum() == 5
    assert result.tightness == game.lhs / game.rhs and result.steps < result.budget


def test_a_proof_says_which_theorem_and_what_is_trusted():
    assert check(WM, "loss <= 2.41*(best + log2(n))").proof["solver"] is False
    loose = check(WM, "loss <= 3*(best + log2(n))")
    assert (
        loose.verdict == "proved"
        and loose.proof["solver"]
        and loose.proof["theorem"].startswith(WM)
    )
    assert loose.steps == 5000 and 0.5 < loose.tightness < 1


def test_a_true_claim_that_no_theorem_gives_is_only_unrefuted():
    result = check(WM, "loss <= 2*best + 1", params={"n": 2})
    assert (result.verdict, result.tightness, result.proof) == ("unrefuted", 1, None)


def test_a_claim_both_proved_and_refuted_is_an_internal_error(monkeypatch):
    lie = implication.Implication(implication.Proof(WM, solver=True))
    monkeypatch.setattr(implication, "implied", lambda *_: lie)
    with pytest.raises(InternalError, match="both proved"):
        check(WM, "loss <= best")


@pytest.mark.parametrize(
    ("learner", "claim", "options"),
    [
        (WM, "loss <= best", {"assume": ["n >= 5", "n <= 4"]}),
        (WM, "loss <= best", {"assume": ["best > T"]}),
        (WM, "loss <= best", {"assume": ["T >= 10^9"]}),
        (WM, "loss <= best", {"assume": ["n >= 10^400"]}),
        ("fixed-share", "fixed-share", {"params": {"eta": 3}}),
    ],
)
def test_checking_nothing_is_not_a_pass(learner, claim, options):
    result = check(learner, claim, **options)
    assert (result.verdict, result.exit_code) == ("inconclusive", 3) and result.reason


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("regret <= ln(n)", "proved"),
        ("regret <= ln(n)*(1 - 1e-5)", "refuted"),
        ("regret <= ln(n)*(1 - 1e-25)", "refuted"),
    ],
)
def test_no_tolerance_decides_a_verdict(claim, verdict):
    assert check("static-expert", claim, loss="log", assume=["n >= 2"]).verdict == verdict


def test_a_strict_claim_fails_at_equality():
    assert (
        check("halving", "loss < floor(log2(n))", assume=["best = 0", "n >= 2"]).verdict
        == "refuted"
    )


def test_a_lower_bound_is_a_claim_too():
    witness = check("hedge", "loss >= best/2 + 1/4", params={"eta": 1}).witness
    assert witness.lhs == witness.loss < witness.rhs


def test_assumptions_select_games():
    witness = check(WM, "loss <= 2*best", assume=["best >= 3", "5 <= n <= 6", "T >= 20"]).witness
    assert witness.best >= 3 and witness.n == 5 and witness.T == 20


def test_a_seed_settles_the_result_and_json_keeps_all_of_it():
    first, again, other = (check("uniform-past", "uniform-past", seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert result_from(json.loads(dumps([first]))["results"][0]) == first


def test_an_infinite_loss_stays_strict_json():
    result = check("static-expert", "loss <= 50", loss="log")
    document = json.loads(dumps([result]), parse_constant=pytest.fail)
    assert result_from(document["results"][0]) == result


def test_a_result_is_true_only_if_it_passes():
    assert check(WM, "loss <= 3*(best + log2(n))") and not check(WM, "loss <= best")
    assert not check(WM, "loss <= best", assume=["best > T"])


@pytest.mark.parametrize("seed", range(5))
def test_a_claim_that_is_false_in_part_of_a_range_is_refuted(seed):
    """This textbook bound needs beta >= 1/2."""
    claim = "loss <= ln(n)/(1 - beta) + (2 - beta)*best"
    witness = check("randomized-weighted-majority", claim, 200_000, seed=seed).witness
    assert witness.params["beta"] < 0.5


def wrong(advice, outcomes):
    return [0.0] * len(outcomes)


class Uniform:
    def __init__(self, n):
        self.weights = lambda: [1 / n] * n

    def update(self, losses): ...


@pytest.mark.parametrize(
    ("learner", "claim", "options"),
    [
        ("hedge", "regret <= 0.01", {"assume": ["best = 0.7"], "params": {"eta": 1}}),
        (wrong, "regret <= 3", {"assume": ["regret <= 2"], "loss": "absolute"}),
        (wrong, "loss <= T - 0.000001", {"loss": "absolute"}),
        (wrong, "loss <= 0.9*T", {"loss": "absolute", "allowance": 0.2}),
        (wrong, "regret <= 1000000", {"loss": "log"}),
        (Uniform, "regret <= 0", {"params": {"n": 1, "prediction": "draw"}}),
    ],
)
def test_a_check_that_could_not_have_failed_is_inconclusive(learner, claim, options):
    assert check(learner, claim, **options).verdict == "inconclusive"


def test_an_assumption_on_the_loss_may_leave_room_to_fail():
    claim, assume = "loss <= 3*(best + log2(n))", ["loss <= 4*(best + log2(n))"]
    assert check(WM, claim, assume=assume).verdict == "proved"


@pytest.mark.parametrize("loss", ["log", "entropic"])
def test_an_infinite_loss_after_an_inexact_one_is_certified(loss):
    witness = check(
        "static-expert", "regret <= 1000*(k + 1)*ln(n*T)", 20_000, loss=loss, against="path"
    ).witness
    assert witness.loss == math.inf and witness.best < math.inf


def test_an_erratum_is_expected_to_fall_only_where_that_is_asked():
    assert check(WM, "erratum.plus-a-logarithm").exit_code == 1


BERNSTEIN = "regret <= ln(n)/eta + {}*eta*variance"


@pytest.mark.parametrize(("learner", "params"), [("hedge", {}), (Hedge, {"prediction": "draw"})])
def test_variance_is_that_of_the_learner_that_is_checked(learner, params):
    options = {"assume": ["eta <= 1"], "params": params}
    assert check(learner, BERNSTEIN.format("(e - 2)"), 20_000, **options)
    result = check(learner, BERNSTEIN.format("0.3"), 20_000, **options)
    game, eta = result.witness, result.witness.params["eta"]
    losses = abs(np.array(game.advice) - np.c_[game.outcomes])
    weights = np.exp(-eta * (losses.cumsum(axis=0) - losses)) * (game.counts or 1)
    weights /= weights.sum(axis=1, keepdims=True)
    variance = (weights * losses**2).sum() - ((weights * losses).sum(axis=1) ** 2).sum()
    assert game.values["variance"] == pytest.approx(variance)
    assert "Symbols: variance is the summed variance" in repr(result)


def test_gap_is_that_of_the_learner_that_is_checked():
    assert check("hedge", "regret <= ln(n)/eta + gap", 20_000).verdict == "unrefuted"
    assert check("hedge", "regret <= ln(n)/eta + 0.9*gap", 20_000).verdict == "refuted"


def test_code_that_only_predicts_has_no_variance():
    with pytest.raises(boundlab.BoundlabError, match="shows none"):
        check(Bayes, "regret <= 1 + variance", loss="square")


def test_a_result_gives_the_range_that_was_searched():
    result = check("hedge", "hedge", assume=["0.5 <= eta <= 2"])
    assert result.ranges == {"eta": [0.5, 2]} and "eta searched from 0.5 to 2" in repr(result)


@pytest.mark.parametrize(
    ("learner", "claim", "assume"),
    [
        (WM, "loss <= T", []),
        (WM, "regret <= T", []),
        (WM, "best <= T", []),
        (WM, "loss <= 5", ["loss <= 5"]),
        ("randomized-weighted-majority", "loss <= (loss*ln(1/beta) + ln(n))/(1 - beta)", []),
    ],
)
def test_what_holds_for_any_learner_is_proved_with_that_remark(learner, claim, assume):
    result = check(learner, claim, assume=assume)
    assert result.verdict == "proved" and "holds for any learner" in repr(result)


def test_a_theorem_proves_what_no_game_played_could_have_broken():
    assert check(WM, "loss <= 3*(best + log2(n)) + 10^7").proof["theorem"]


def test_what_holds_for_any_learner_tests_no_code():
    assert check(Hedge, "loss <= T", params={"prediction": "draw"}).verdict == "inconclusive"


def test_a_strict_claim_that_ties_is_never_left_standing():
    assert check("static-expert", "regret < ln(n)", loss="log").witness.n == 1
    result = check("static-expert", "regret < ln(n)", loss="log", assume=["n >= 2"])
    assert result.verdict == "inconclusive" and "sides agree" in result.reason
    assert check("static-expert", "regret < ln(n) + exp(-T)", loss="log").verdict == "proved"


GENERAL = "(best + log2(n))/log2(4/3)"


@pytest.mark.parametrize(
    ("chain", "verdict", "steps"),
    [
        (f"loss <= {GENERAL} <= 2.41*(best + log2(n))", "proved", ["proved"]),
        (f"loss <= {GENERAL} = 2.41*(best + log2(n))", "refuted", ["refuted"]),
        (f"regret + best = loss <= {GENERAL} <= 3*(T + ln(n)/ln(2))", "proved", ["proved"] * 2),
        ("loss <= 2*(best + log2(n)) <= 3*(best + log2(n))", "refuted", ["proved"]),
        (f"loss <= {GENERAL} + harmonic(n, 2) <= {GENERAL} + 1.65", "unrefuted", ["inconclusive"]),
        (f"0 <= loss <= {GENERAL}", "proved", []),
        ("0 <= loss <= best", "refuted", []),
    ],
)
def test_each_step_of_a_chain_is_decided(chain, verdict, steps):
    result = check(WM, chain, 20_000)
    assert (result.verdict, [step["verdict"] for step in result.chain]) == (verdict, steps)


def test_a_step_is_decided_at_the_parameters_that_were_set():
    chain = "regret <= ln(n)/eta + eta*T/8 = sqrt(T*ln(n)/2)"
    tuned = {"params": {"eta": "sqrt(8*ln(n)/T)"}, "assume": ["n >= 2"]}
    assert check("hedge", chain, **tuned).verdict == "proved"
    assert check("hedge", chain).verdict == "refuted"


def sums_to_3_from(start):
    return {"scheme": lambda t, q: (3 if t >= start else 1) / (t + 1)}


@pytest.mark.slow
def test_a_scheme_is_proved_of_only_on_trials_that_were_all_tested():
    result = check("mixing-past", "mixing-past", params=sums_to_3_from(5000))
    assert (result.verdict, result.proof) == ("unrefuted", None) and "T <= 1000" in result.notes[0]
    limited = check("mixing-past", "mixing-past", params=sums_to_3_from(31), assume=["T < 31"])
    assert limited.verdict == "proved"
    with pytest.raises(boundlab.BoundlabError, match="its sum 3"):
        check("mixing-past", "mixing-past", params=sums_to_3_from(1000))


def test_a_proof_tests_a_scheme_on_trials_that_no_game_reaches():
    params = {"scheme": lambda t, q: (3 if t == 299 else 1) / (t + 1)}
    with pytest.raises(boundlab.BoundlabError, match="t = 299"):
        check("mixing-past", "mixing-past", 100, params=params, assume=["T <= 300"])


@pytest.mark.slow
def test_no_constant_is_proved_of_an_untested_scheme():
    claim = "regret <= C*m*ln(n) + scheme_cost"
    options = {"params": sums_to_3_from(5000), "loss": "log", "against": "pool", "budget": 500}
    assert boundlab.sharpen("mixing-past", claim, **options).upper is None
    assert boundlab.sharpen("mixing-past", claim, assume="T <= 50", **options).upper


@pytest.mark.parametrize(
    ("assume", "verdict"),
    [
        (["T = 10^6"], "proved"),
        (["T >= 10^7", "T < 5"], "inconclusive"),
        (["T = 10^6", "best > 2*T"], "inconclusive"),
    ],
)
def test_a_proof_needs_a_game_that_exists_but_none_that_can_be_played(assume, verdict):
    assert check("hedge", "hedge", assume=assume).verdict == verdict
