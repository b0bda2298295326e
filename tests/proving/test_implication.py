import math
import random
from dataclasses import replace
from fractions import Fraction

import pytest

from boundlab.bounds.catalogue import ERRATA, THEOREMS
from boundlab.core.setting import Setting
from boundlab.formulas import Formula
from boundlab.proving import kernel
from boundlab.proving.deduction import goal_of, theorems_needed
from boundlab.proving.implication import Proof, implied, least_constant
from boundlab.proving.smt import Solver
from tests.proving.claims import DRAW, LOG, SQUARE, VOTE, claim, loosened, settings_of
from tests.proving.fuzzing import claim_failure, random_claim

WM, RWM = "weighted-majority", "randomized-weighted-majority"
MAIN = [theorem for theorem in THEOREMS.values() if theorem.name == theorem.learner]
SHARE = "regret <= (k + 1)*ln(n) + k*ln(1/alpha) + (T - 1 - k)*ln(1/(1 - alpha))"
TUNED = {"alpha": "k/(T - 1)", "eta": "1"}


@pytest.fixture(autouse=True)
def every_theorem_checked(monkeypatch):
    monkeypatch.setattr(kernel, "checked", lambda theorem, setting: True)


def deduced(stated, learner, setting):
    """The solver's answer alone, with no search for a counter-model before it."""
    problem = goal_of(stated, learner, setting)
    return problem is not None and theorems_needed(problem, problem.premises, Solver()) is not None


def named(theorem):
    return theorem.name


@pytest.mark.parametrize("theorem", THEOREMS.values(), ids=named)
def test_a_theorem_is_itself_by_the_kernel_alone(theorem):
    setting = settings_of(theorem)[0]
    proof = implied(theorem.claim(setting), theorem.learner, setting).proof
    assert proof == Proof(theorem.name, solver=False)


@pytest.mark.parametrize("theorem", MAIN, ids=named)
def test_a_loosened_theorem_follows(theorem):
    rng = random.Random(theorem.name)
    setting = rng.choice(settings_of(theorem))
    stated = theorem.claim(setting)
    looser = replace(stated, formula=rng.choice(loosened(stated.formula)))
    assert implied(looser, theorem.learner, setting).proof.solver


@pytest.mark.parametrize("erratum", ERRATA.values(), ids=named)
def test_an_erratum_gets_hints_and_no_proof(erratum):
    setting = Setting(erratum.losses[0], erratum.predictions[0], binary_outcomes=True)
    stated = erratum.claim(setting)
    if erratum.predictions[0] == "vovk":
        stated = replace(stated, params={**stated.params, "eta": Formula.of(1)})
    found = implied(stated, erratum.learner, setting)
    assert found.proof is None
    assert found.hints


@pytest.mark.parametrize(
    ("learner", "setting", "stated", "theorem"),
    [
        (WM, VOTE, claim("loss <= 3*(m_star + log2(n))", beta="1/2"), WM),
        (WM, VOTE, claim("loss <= C*(best + log2(n))", beta="1/2", C="3"), WM),
        (WM, VOTE, claim("loss <= 2.5*best + 3.5*ln(n) - 1", "n >= 2", beta="1/2"), WM),
        (WM, VOTE, claim("loss <= 2*best + 1", n="2", beta="1/2", T="5"), WM),
        (WM, VOTE, claim("loss <= 2*(2 - beta)*best + 2*ln(n)/(1 - beta)", "beta >= 1/2"), WM),
        (RWM, DRAW, claim("loss <= best/beta + ln(n)/(1 - beta)"), RWM),
        (
            RWM,
            DRAW,
            claim("regret <= 2*sqrt(T*ln(n))", "n >= 2", "T >= 4*ln(n)", beta="1 - sqrt(ln(n)/T)"),
            RWM,
        ),
        (
            RWM,
            DRAW,
            claim("regret <= sqrt(2*T*ln(n)) + ln(n)", "n >= 2", beta="1/(1 + sqrt(2*ln(n)/T))"),
            f"{RWM}.tuned",
        ),
        ("hedge", DRAW, claim("regret <= ln(n)/eta + eta*T/4"), "hedge"),
        ("hedge", DRAW, claim("regret <= 11", n="10", T="100", eta="1/2"), "hedge"),
        ("hedge", DRAW, claim("regret <= 2*sqrt(T*ln(n))", "n >= 2", eta="sqrt(ln(n)/T)"), "hedge"),
        (
            "hedge",
            DRAW,
            claim("regret <= ln(n)/last_rate + rate_sum/4", "rate_rises = 0", eta="1/sqrt(t)"),
            "hedge.rates",
        ),
        ("halving", VOTE, claim("loss <= log2(n)", "best = 0"), "halving"),
        ("static-expert", LOG, claim("regret <= ln(n) + k", "m = 1", eta="1"), "static-expert"),
        ("fixed-share", LOG, claim("regret <= ln(n) + 1", alpha="1/T", eta="1"), "fixed-share"),
        ("fixed-share", LOG, claim(f"{SHARE} + m", eta="1"), "fixed-share"),
        (
            "fixed-share",
            LOG,
            claim("regret <= (k + 1)*ln(n) + k*ln(e*T/k)", "T >= 2", **TUNED),
            "fixed-share",
        ),
        (
            "fixed-share",
            LOG,
            claim("regret <= 3*(k*ln(n) + ln(binomial(T, k)))", "k >= 1", **TUNED),
            "fixed-share.twice-bits",
        ),
        ("uniform-past", LOG, claim(f"{SHARE} + k*ln(T)", alpha="0.01", eta="1"), "uniform-past"),
    ],
    ids=lambda value: str(getattr(value, "formula", "")),
)
def test_claims_that_follow(learner, setting, stated, theorem):
    proof = implied(stated, learner, setting).proof
    assert proof.theorem.startswith(theorem)
    assert proof.solver


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "setting", "stated"),
    [
        # A tuning or a hypothesis holds on only a part of the domain.
        (WM, VOTE, claim("loss <= 2.41*(best + log2(n))")),
        (WM, VOTE, claim("loss <= (best + log2(n) - 1)/log2(4/3) + 1", beta="1/2")),
        ("hedge", DRAW, claim("regret <= sqrt(T*ln(n)/2)", "n >= 2")),
        ("halving", VOTE, claim("loss <= floor(log2(n))")),
        ("static-expert", SQUARE, claim("regret <= ln(n)/eta")),
        ("static-expert", SQUARE, claim("regret <= ln(n)/eta", eta="2.01")),
        # A parameter is undefined, or leaves its range.
        ("hedge", DRAW, claim("regret <= sqrt(T*ln(n)/2)", eta="sqrt(8*ln(n)/T)")),
        ("fixed-share", LOG, claim(SHARE, **TUNED)),
        ("fixed-share", LOG, claim("regret <= ln(n) + T", alpha="2/T", eta="1")),
        # The claim is undefined.
        (WM, VOTE, claim("loss <= 3*(best + log2(n))*best/best", beta="1/2")),
        # A constant parameter's theorem says nothing of a schedule.
        ("hedge", DRAW, claim("regret <= ln(n) + T/8", eta="1 + 0*t")),
        ("hedge", DRAW, claim("regret <= ln(n)/eta + eta*T/8", eta="1/sqrt(t)")),
        # `best` is another comparator's.
        ("static-expert", LOG, claim("regret <= ln(n) + k", eta="1")),
        ("static-expert", LOG, claim("regret <= ln(n)/eta", "m <= 2", eta="1")),
        ("uniform-past", LOG, claim("regret <= ln(n) + 4", alpha="1/2", eta="1", k="1", T="3")),
        ("subset-fixed-share", LOG, claim("regret <= ln(n) + T", alpha="0.01", eta="1")),
        # The theorem's bound is infinite, and the loss may be.
        ("fixed-share", LOG, claim("regret <= (k + 1)*ln(n)", alpha="0", eta="1")),
        ("fixed-share", LOG, claim("loss < loss + 1", alpha="0", eta="1", k="1")),
        ("mixing-past", LOG, claim("regret < m*ln(n) + scheme_cost + 1", eta="1")),
        ("fixed-share", LOG, claim("loss <= T", alpha="1/2", eta="1")),
        # Only a voter's loss is whole.
        (RWM, Setting("zero-one", "draw", True), claim("loss <= 1", "best = 0", n="2", beta="1/2")),
    ],
    ids=lambda value: str(getattr(value, "formula", "")),
)
def test_claims_that_do_not_follow(learner, setting, stated):
    assert implied(stated, learner, setting).proof is None
    assert not deduced(stated, learner, setting)


@pytest.mark.parametrize("assume", ["n < 1", "best > T", "k >= T", "loss > 9*(best + n)"])
def test_an_empty_domain_gives_no_proof(assume):
    stated = claim("loss <= 2.41*(best + log2(n))", assume, beta="1/2")
    assert implied(stated, WM, VOTE).proof is None


def test_a_claim_that_needs_no_theorem_names_none():
    assert implied(claim("loss <= T", beta="1/2", k="1"), WM, VOTE).proof == Proof(None, True)


def test_a_cited_theorem_proves_nothing(monkeypatch):
    stated = claim("regret <= sqrt(T*ln(n)/2)", "n >= 2", eta="sqrt(8*ln(n)/T)")
    assert implied(stated, "hedge", DRAW).proof == Proof("hedge.tuned", solver=False)
    monkeypatch.setattr(kernel, "checked", lambda theorem, setting: theorem.name == "hedge")
    assert implied(stated, "hedge", DRAW).proof == Proof("hedge", solver=True)
    monkeypatch.setattr(kernel, "checked", lambda theorem, setting: False)
    assert implied(stated, "hedge", DRAW).proof is None


def test_a_theorem_says_nothing_outside_its_setting():
    stated = claim("loss <= 100*(best + ln(n))", eta="1")
    assert implied(stated, "static-expert", Setting("absolute", "vovk", True)).proof
    assert not implied(stated, "static-expert", Setting("absolute", "vovk", False)).proof


def test_combined_theorems_are_all_named():
    stated = claim("regret <= min(2*gap, sqrt(T*ln(n)) + 2*ln(n) + 2)")
    names = implied(stated, "adahedge", DRAW).proof.theorem.split(" and ")
    assert {"adahedge.gap", "adahedge.sqrt"} <= set(names)


def test_hints_point_at_a_huge_crowd_for_a_constant_rounded_down():
    hint = implied(claim("loss <= 2.4*(best + log2(n))", beta="1/2"), WM, VOTE).hints[0]
    assert 1e45 < hint["n"] < 1e50
    assert (hint["best"], hint["beta"]) == (0, 0.5)
    assert 2.4 * math.log2(hint["n"]) < hint["loss"] <= hint["T"] < 400


def test_hints_are_small_where_they_can_be():
    hint = implied(claim("loss <= 2.41*(best + ln(n))", beta="1/2"), WM, VOTE).hints[0]
    assert 2 <= hint["n"] <= 7
    assert hint["T"] <= 5


def test_linear_claims_about_weighted_majority_follow_just_when_its_theorems_allow():
    rng, factor, followed = random.Random(0), 1 / math.log2(4 / 3), 0
    for _ in range(12):
        a, b, c = (round(rng.uniform(*ends), 2) for ends in ((1.5, 3), (2, 4.5), (-1, 3)))
        most = {
            (best, n): max(0, math.floor(factor * (best + math.log2(n) - 1) + 1 + 1e-9))
            for best in range(4)
            for n in range(1, 21)
        }
        true = all(loss <= a * best + b * math.log(n) + c for (best, n), loss in most.items())
        stated = claim(f"loss <= {a}*best + {b}*ln(n) + ({c})", "best <= 3", "n <= 20", beta="1/2")
        assert bool(implied(stated, WM, VOTE).proof) == true, stated
        followed += true
    assert 2 <= followed <= 10


def test_the_least_constant():
    stated = claim("loss <= C*(best + log2(n))", beta="1/2")
    value, proof = least_constant(stated, WM, VOTE, "C", 2.4)
    assert value == Fraction("2.4095")
    assert proof.theorem.startswith(WM)


def test_the_least_constant_may_be_a_power_of_ten():
    stated = claim("loss <= C*T", beta="1/2")
    assert least_constant(stated, WM, VOTE, "C", 0.99999)[0] == 1


def test_no_constant_may_do():
    assert least_constant(claim("regret <= C*ln(n)", beta="1/2"), WM, VOTE, "C", 1) is None


def test_no_random_claim_that_the_solver_deduces_has_a_counter_model():
    proved = 0
    for seed in range(5):
        stated, learner, setting = random_claim(random.Random(seed))
        if deduced(stated, learner, setting):
            proved += 1
            assert claim_failure(goal_of(stated, learner, setting)) is None, stated
    assert proved >= 1


def test_the_dense_evaluation_can_fail():
    problem = goal_of(claim("loss <= 2*(best + log2(n))", beta="1/2"), WM, VOTE)
    assert claim_failure(problem) is not None
