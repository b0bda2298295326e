"""A claim that no learner keeps is no pass, and a true one is never taken for such a claim."""

import math
from contextlib import suppress
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import boundlab
from boundlab.bounds.catalogue import THEOREMS
from boundlab.checking.request import Request
from boundlab.comparators import COMPARATORS
from boundlab.core.losses import CLASSICAL_LOSSES, LOSSES
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.formulas import Formula
from boundlab.search.lower_bounds import lower_bounds, own_lower_bounds
from boundlab.search.shortfall import shortfall
from zoo import valid

LOG = {"loss": "log"}


def _shortfall(learner, claim, **options):
    return shortfall(Request(learner=learner, claim=claim, **options).problems()[0])


@pytest.mark.parametrize(("parts", "T"), [(1, 1), (1, 2), (1, 9), (2, 3), (2, 10), (3, 11)])
def test_coins_cost_as_much_as_is_said(parts, T):
    """Any learner loses T/2 on average. Each expert says 0 or 1 throughout each part."""
    coins, _ = lower_bounds(Setting("absolute", "average", binary_outcomes=False), draws=False)
    advice = np.array([*product((0, 1), repeat=parts)])[:, np.arange(T) * parts // T]
    best = [abs(advice - outcomes).sum(axis=1).min() for outcomes in product((0, 1), repeat=T)]
    sizes = {"n": 2 ** (parts + 1) - 1, "T": T}
    assert T / 2 - np.mean(best) >= Formula.of(coins.regret).floats(sizes) > 0
    assert max(best) <= T * (coins.right + coins.more)


@pytest.mark.parametrize("loss", CLASSICAL_LOSSES)
def test_no_prediction_loses_less_on_a_coin_than_a_halving_is_said_to_cost(loss):
    *_, halving = lower_bounds(Setting(loss, None, binary_outcomes=True), draws=False)
    made = np.linspace(0.01, 0.99, 99)
    mean = (LOSSES[loss].of(made * 0, made) + LOSSES[loss].of(made * 0 + 1, made)) / 2
    assert mean.min() >= Formula.of(halving.regret).floats({"n": 2, "T": 1}) - 1e-12 > 0


@pytest.mark.parametrize("ends", [(0.2, 0.6), (0.1, 0.9), (0.7, 0.71)])
@pytest.mark.parametrize("loss", ["absolute", "square", "hellinger", "entropic", "pinball"])
def test_nor_on_a_coin_between_the_ends_of_a_narrow_range(loss, ends):
    tau = Fraction(1, 10) if loss == "pinball" else None
    setting = Setting(loss, "average", binary_outcomes=False, range=ends, tau=tau)
    *_, halving = lower_bounds(setting, draws=False)
    made = np.linspace(0.001, 0.999, 9981)
    mean = sum(setting.function.of(made * 0 + outcome, made) for outcome in ends) / 2
    cost = Formula.of(halving.regret).floats({"n": 2, "T": 1})
    assert cost - 1e-12 <= mean.min() < 20 * cost


def test_no_portfolio_loses_less_on_a_coin_than_a_halving_is_said_to_cost():
    (halving,) = lower_bounds(Setting("portfolio", "average", False, range=(0.5, 2)), draws=False)
    share = np.linspace(0, 1, 101)
    regret = np.log(2) - (np.log(0.5 + 1.5 * share) + np.log(2 - 1.5 * share)) / 2
    assert regret.min() >= Formula.of(halving.regret).floats({"n": 2, "T": 1}) > 0
    assert float(halving.right) == pytest.approx(-np.log(2))


@pytest.mark.parametrize(
    ("place", "teams", "k", "m"), [(-3, 3, 2, 3), (-2, 2, 6, 4), (-1, 2, 6, 4)]
)
def test_sections_cost_as_much_as_is_said(place, teams, k, m):
    """A team is two experts. On each coin one team takes both sides, and the others are silent."""
    setting, n, T = Setting("absolute", "average", binary_outcomes=False), 2 * teams, k + 1
    bound = [*lower_bounds(setting, draws=False, shifts=True)][place]
    agreed = 0 if m == T else n
    advice = np.zeros((T, n))
    advice[range(agreed, T), 2 * (np.arange(T - agreed) % teams)] = 1
    for coins in product((0, 1), repeat=T - agreed):
        losses = abs(advice - np.c_[[0] * agreed + [*coins]])
        assert boundlab.best_partition(losses, shifts=k, pool=m, exactly=True).loss == 0
    assert Formula.of(bound.regret).floats({"n": n, "T": T, "k": k, "m": m}) == (T - agreed) / 2


@pytest.mark.parametrize("eta", [0.01, 0.3, 5])
@pytest.mark.parametrize(
    ("learner", "options"),
    [
        ("hedge", {}),
        ("hedge", {"loss": "linear", "range": (-2, 1.5)}),
        ("hedge", {"loss": "square", "range": (0.2, 0.6)}),
        ("eg", {"loss": "square"}),
        ("eg", {"loss": "absolute", "range": (3, 7)}),
        ("ogd", {"loss": "square"}),
        ("ogd", {"loss": "absolute", "range": (3, 7)}),
        ("exp3", {}),
        ("exp3-ix", {}),
    ],
)
def test_a_rate_costs_as_much_as_is_said(learner, options, eta):
    """The first bound is for one right expert, and any second for two halves that err in turn."""
    problem = Request(learner=learner, claim="regret <= n*T/eta", **options).problems()[0]
    setting, point = problem.setting, {"n": 41, "T": 201, "eta": Fraction(eta)}
    bounds = [*own_lower_bounds(problem.learner, setting, shifts=False)]
    t, expert = np.ogrid[: point["T"], : point["n"]]
    for bound, errs in zip(bounds, [(expert > 0) | (t < 0), (expert + t) % 2], strict=False):
        unit = Sequence(errs * 1.0, np.zeros(point["T"])).as_batch()
        window = (0, 1) if setting.range[0] <= 0 else None
        game = problem.placement.placed(unit, window)
        trace = problem.play(point, game, np.random.default_rng(0))
        assert trace.regret[-1] >= Formula.of(bound.regret).floats(point) > 0
    assert len(bounds) == 1 + (learner == "hedge")


def test_an_unlucky_draw_costs_as_much_as_is_said():
    """The game of the proof, with two arms. The wait for each draw of the poor arm is geometric."""
    problem = Request(learner="exp3", claim="regret <= k/eta", against="path").problems()[0]
    *_, bound = own_lower_bounds(problem.learner, problem.setting, shifts=True)
    T, eta, rng = 1e7, 1e-3, np.random.default_rng(0)
    X = T / (68 * math.log(T) ** 2)

    def estimate_after(trials, loss, estimate):
        while (trials := trials - rng.geometric(p := 1 / (1 + math.exp(eta * estimate)))) >= 0:
            estimate += loss / p
        return estimate

    slight = math.log(X / 2) / (eta * T / 4)
    estimates = [estimate_after(2 * X, 1, estimate_after(T / 4, slight, 0)) for _ in range(3)]
    assert np.median(estimates) > 0.29 * X
    assert 0.35 * (0.145 * X - 1) / 4 > Formula.of(bound.regret).floats({"n": 2, "T": T}) > 0


@pytest.mark.parametrize(
    ("learner", "falls_short"),
    [("exp3", True), ("anytime-exp3", True), ("exp3-ix", False), ("tsallis-inf", False)],
)
def test_exponential_weights_on_unbiased_estimates_cannot_track(learner, falls_short):
    params = {"eta": "1/sqrt(n*T)"} if learner.startswith("exp3") else {}
    claim = "regret <= 50*(k + 1)*n*T^(3/4)"
    assert bool(_shortfall(learner, claim, against="path", params=params)) == falls_short
    assert not _shortfall(learner, claim, against="path", params=params | {"k": 0})


def test_naming_the_shifts_costs_as_much_as_is_said():
    """The outcomes with k swaps share a probability of at most 1."""
    setting = Setting("log", "average", binary_outcomes=True)
    *_, naming = lower_bounds(setting, draws=False, shifts=True)
    for T, k in [(2, 1), (9, 1), (9, 8), (30, 7)]:
        cost = Formula.of(naming.regret).floats({"n": 2, "T": T, "k": k})
        assert 0 <= cost <= math.log(math.comb(T - 1, k)) + 1e-12


@pytest.mark.parametrize(
    ("learner", "claim", "eta"),
    [
        ("exp3", "regret <= 50*sqrt(n*T)", "sqrt(2*ln(n)/(n*T))"),
        ("hedge", "regret <= 50*sqrt(T*ln(n))", "sqrt(ln(n*T)/T)"),
        ("ogd", "regret <= 50*n^(1/4)*sqrt(T)", "1/sqrt(n*T)"),
        ("eg", "regret <= 50*sqrt(T*(1 + KL))", "1/sqrt(T)"),
    ],
)
def test_a_claim_that_needs_another_rate_falls_short_for_this_learner(learner, claim, eta):
    assert not _shortfall(learner, claim, params={"eta": eta}, assume="n >= 2").universal


def test_a_rate_that_varies_has_no_such_bound():
    params = {"eta": "sqrt(ln(n)/t)"}
    assert not _shortfall("hedge", "regret <= 3*sqrt(T*ln(n))", params=params, assume="n >= 2")


@pytest.mark.parametrize(
    ("learner", "claim", "options", "grow"),
    [
        ("adahedge", "regret <= 50*sqrt(T)*(1 + ln(n))^0.4 + 50*ln(n)", {}, "n T"),
        ("adahedge", "loss <= best + 50*n*(1 + best)^0.4", {}, "T"),
        ("adahedge", "regret <= 50*sqrt(T) + n", {}, "n T"),
        ("adahedge", "regret <= 50*sqrt(1 + variance) + 50*ln(n)", {}, "n T"),
        ("adahedge", "regret <= 50*T^0.4", {"params": {"n": 7}}, "T"),
        ("adahedge", "regret <= 400", {"params": {"T": 1000}}, "n"),
        ("halving", "loss <= 50*sqrt(ln(n))", {"assume": "best = 0"}, "n T"),
        ("hedge", "regret <= KL/eta + 50*eta*T^0.9", {}, "T"),
        ("hedge", "regret <= ln(n)/eta + 50*eta*(t2 - t1 + 1)^0.9", {}, "T"),
        ("hedge", "regret <= 50*n*B^0.4", {"assume": "best <= B", "params": {"eta": "1/B"}}, "T"),
        ("ml-prod", "regret <= 50*sqrt(ln(1/prior))/eta + eta*sum(r^2)", {}, "n T"),
        ("randomized-weighted-majority", "regret <= n/(1 - beta) + (1 - beta)*T^0.9", {}, "T"),
        ("variable-share", "regret <= 50*(k + 1)*sqrt(ln(n)) + alpha*T", {"loss": "square"}, "n T"),
        ("uniform-past", "regret <= 50*m*sqrt(ln(n)) + k*ln(T/alpha) + alpha*T", LOG, "n T"),
        ("tsallis-inf", "regret <= 50*sqrt(T)*ln(n + 1)", {}, "n T"),
        ("fixed-share", "regret <= 50*ln(n) + 50*k*ln(T/alpha) + alpha*T", LOG, "n T"),
        ("uniform-past", "regret <= 50*sqrt(m)*ln(n) + k*ln(T/alpha) + alpha*T", LOG, "n T"),
        ("uniform-past", "regret <= 50*m*n + sqrt(k)*ln(T/alpha) + alpha*T", LOG, "T"),
        ("uniform-past", "regret <= 50*m*n + 50*k", LOG, "T"),
        ("uniform-past", "regret <= 50*m*ln(n) + 50*k*ln(e*T/(k + 1))", LOG, "n T"),
        ("ogd", "regret <= 50*sqrt(1 + drift)/eta + 50*eta*n*T", {}, "T"),
        ("adahedge", "regret <= 50*sqrt(T) + n", {"range": (0.25, 0.75)}, "n T"),
        ("adahedge", "loss <= best + 50*n*T^0.4", {"loss": "linear", "range": (-3, -2)}, "T"),
        ("static-expert", "regret <= 50", {"loss": "portfolio", "range": (0.5, 2)}, "n T"),
        ("exp3", "regret <= 50*(1 + ln(n))/eta + 50*eta*T", {}, "n T"),
    ],
)
def test_a_claim_of_the_wrong_order_falls_short(learner, claim, options, grow):
    assert _shortfall(learner, claim, **options).grow == (*grow.split(),)


@pytest.mark.parametrize(
    ("learner", "claim", "options"),
    [
        ("adahedge", "regret <= 50*sqrt(T)", {"assume": "n <= 10^9"}),
        ("adahedge", "regret <= 50*n", {"assume": "best = 0"}),
        ("adahedge", "regret <= 50*n", {"assume": "loss <= n"}),
        ("adahedge", "regret <= 50*n", {"assume": "sum(l^2) <= 1"}),
        ("adahedge", "loss <= 2*best + 50*ln(n) + 50", {}),
        ("adahedge", "regret <= 2*gap", {}),
        ("adahedge", "regret >= -T", {}),
        ("adahedge", "regret <= 0", {"params": {"n": 1}}),
        ("adahedge", "regret <= 2^T + factorial(n) + binomial(T, 2) + exp(n)", {}),
        ("static-expert", "regret <= 2*ln(n)", {"loss": "square"}),
        ("static-expert", "regret <= 1", LOG | {"range": (0.5, 0.5001), "assume": "T < 99"}),
        ("hedge", "regret <= 0", {"loss": "linear", "range": (2, 3), "assume": "n = 1"}),
        ("adahedge", "regret <= 0.003*sqrt(T*ln(n)) + 0.01*ln(n) + 0.01", {"range": (0.5, 0.501)}),
        ("fixed-share", "regret <= drift*ln(n/2)", LOG | {"params": {"alpha": 0.5, "n": 1}}),
        (
            "fixed-share",
            "loss <= (k + 1)*ln(n*T)/2 + 10",
            {"loss": "entropic", "range": (0.99, 1), "assume": "best = 0"},
        ),
        ("adahedge", "loss <= 3*T", {"loss": "linear", "range": (2, 3)}),
        ("adahedge", "loss <= -2*T", {"loss": "linear", "range": (-3, -2)}),
        ("fixed-share", "regret <= ln(n) + k*ln(n/alpha) + T*ln(1/(1 - alpha))", LOG),
        (
            "fixed-share",
            "regret <= 3*ln(n/alpha) + T*ln(1/(1 - alpha))",
            LOG | {"assume": "k <= 2"},
        ),
        ("optimistic-hedge", "regret <= ln(n)/eta", {"assume": "sum(avg((l - m)^2)) = 0"}),
    ],
)
def test_a_true_claim_does_not(learner, claim, options):
    assert _shortfall(learner, claim, **options) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    "theorem", [x for x in THEOREMS.values() if not x.false], ids=lambda x: x.name
)
def test_nor_does_a_theorem(theorem):
    found = []
    for loss in theorem.losses:
        with suppress(boundlab.BoundlabError):  # it needs a narrower range, or more options
            found.append(_shortfall(theorem.learner, theorem.name, loss=loss))
    assert not any(found)


@pytest.mark.parametrize("comparator", COMPARATORS.values(), ids=COMPARATORS)
def test_each_comparator_says_what_its_symbols_are_on_a_path(comparator):
    assert comparator.on_a_path.keys() == comparator.symbols


def test_the_verdict_on_code_names_the_bound_and_the_size():
    options = {"params": {"eta": "1/sqrt(T)", "prediction": "draw"}, "budget": 2000}
    result = boundlab.check(valid.Hedge, "regret <= 10*sqrt(T)", **options)
    assert result.verdict == "inconclusive" and "No learner keeps this claim" in result.reason
    assert "log2(n))))/4, which breaks it at n = 10^(3.01e+03), T = 1e+12" in result.reason
    assert boundlab.check(valid.Hedge, "regret <= 10*sqrt(T)", assume="n <= 6400", **options)


def test_sharpen_says_that_no_constant_will_do_and_seeks_no_proof(monkeypatch):
    monkeypatch.setattr("boundlab.checking.sharpen.least_proved", None)
    found = boundlab.sharpen(
        "adahedge", "regret <= C*sqrt(T)*(1 + ln(n))^0.25 + 9*ln(n)", budget=3000
    )
    assert found.verdict == "growing"


def test_no_proof_is_sought_for_a_rule_that_falls_short(monkeypatch):
    monkeypatch.setattr("boundlab.proving.rules.prover.prove_rule", None)
    result = boundlab.check("boa", "regret <= 50*sqrt(ln(n))/eta + eta*T", budget=3000)
    assert result.verdict == "inconclusive"


def test_code_that_predicts_is_not_taken_to_draw():
    """Under square loss its regret is at most 2*ln(n), which no learner that draws can keep."""

    class Average:
        def __init__(self, n):
            self.totals = np.zeros(n)

        def predict(self, advice):
            return np.average(advice, weights=np.exp((self.totals.min() - self.totals) / 2))

        def update(self, advice, outcome):
            self.totals += (advice - outcome) ** 2

    options = {"loss": "square", "params": {"prediction": "draw"}, "budget": 2000}
    assert boundlab.check(Average, "regret <= 2*ln(n)", **options)
    assert _shortfall("adahedge", "regret <= 2*ln(n)", loss="square")


@pytest.mark.parametrize("ends", ["(-inf, 0]", "(-inf, inf)", "[5, inf)", "[-3, -2]", "(0, 1/9]"])
def test_an_experts_own_constant_may_have_any_range(ends):
    rule = boundlab.Rule(own={"c": ends}, state={"L": ["0", "L + l"]}, weight="exp(-L)")
    assert _shortfall(rule, "regret <= ln(n) + T/8 + c^2") is None
    assert _shortfall(rule, "regret <= ln(n) + T^0.4 + c^2")


@pytest.mark.parametrize(
    ("claim", "verdicts"),
    [
        ("regret <= 0.35*log(n) + 1000", "seemingly false with .*proved with"),
        ("regret <= (2.5*ln(n) - 1.6*log(n)) + 1000", "proved with .*seemingly false with"),
    ],
)
def test_a_bare_log_must_fall_short_in_both_bases(claim, verdicts):
    with pytest.raises(boundlab.BoundlabError, match=f"(?s)two readings.*{verdicts}"):
        boundlab.check("static-expert", claim, loss="square", params={"eta": 2}, budget=5000)


def test_a_lower_bound_is_named_even_if_no_game_played_could_break_the_claim():
    result = boundlab.check("adahedge", "regret <= 10^6*n*T^0.3", budget=3000)
    assert "No learner keeps this claim" in result.reason
