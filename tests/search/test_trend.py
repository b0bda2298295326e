"""A claim of the wrong order in n or T does not survive, and a true one is left alone."""

import math
import tracemalloc
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import boundlab
from boundlab.adversaries.families import merged
from boundlab.checking.proofs import Attempt
from boundlab.checking.request import Request
from boundlab.core.sequence import Sequence
from boundlab.judge.certify import TooLong, decided
from boundlab.judge.evaluate import final_values
from boundlab.problem.space import ParameterSpace
from boundlab.results.serial import dumps
from boundlab.search.directions import LONGER, STRIDE
from boundlab.search.growth import Measure, long_run
from boundlab.search.regimes import dwarfs_the_constants, starts_to_learn
from boundlab.search.runner import Runner
from boundlab.search.sampling import BET_STEPS
from boundlab.search.search import Search
from tests.usercode.libraries import RegretMatching
from zoo import valid

TUNED = {"params": {"eta": "sqrt(8*ln(n)/T)"}, "assume": "n >= 2"}
DRAWS = {"params": {"prediction": "draw"}}


def _problem(learner, claim, **options):
    return Request(learner=learner, claim=claim, **options).problems()[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "claim", "options"),
    [
        ("follow-the-leader", "regret <= 40*sqrt(T*ln(n))", {}),
        ("follow-the-leader", "loss <= best + 1000 + 100*n*ln(T)", {}),
        ("follow-the-leader", "loss <= 10*(best + 1)*ln(n + 1)", {}),
        ("anytime-hedge", "regret <= 7*sqrt(best*ln(n)) + 7*ln(n)", {}),
        ("adahedge", "regret <= 5*sqrt(ln(n)*sum((l - prev(l))^2)) + 5*ln(n)", {}),
        ("anytime-hedge", "regret <= 2*sqrt(T)", {}),
        ("anytime-hedge", "regret <= 10*sqrt(T)", {}),
        ("anytime-hedge", "regret <= 10*ln(T + 1)*sqrt(ln(n))", {}),
        ("hedge", "regret <= 0.7*sqrt(T*ln(n))", TUNED),
        ("hedge", "regret <= 30*ln(n)/sqrt(eta) + eta*T", {}),
        ("weighted-majority", "loss <= 1.9*best + 1000*log2(n)", {}),
        ("halving", "loss <= 50", {"assume": "best = 0"}),
        ("multiplicative-weights", "regret <= 100/eta + eta*T", {}),
        (RegretMatching, "regret <= 2*sqrt(T*ln(n))", DRAWS | {"timeout": math.inf}),
    ],
)
def test_a_claim_of_the_wrong_order_is_refuted(learner, claim, options):
    witness = boundlab.check(learner, claim, **options).witness
    assert witness.lhs > witness.rhs


def test_code_is_never_given_so_many_experts_that_a_square_matrix_would_fail():
    assert boundlab.check(valid.Bayes, "static-expert", loss="log").most_experts <= 6400


def test_the_leader_is_beaten_by_experts_who_alternate():
    """It errs on every trial and the best expert on half, so T/2 > 40*sqrt(T*ln(2)) must hold."""
    witness = boundlab.check("follow-the-leader", "regret <= 40*sqrt(T*ln(n))").witness
    assert witness.n == 2 and abs(witness.T - 6400 * math.log(2)) < 3


@pytest.mark.slow
def test_a_break_beyond_reach_is_no_pass():
    result = boundlab.check("follow-the-leader", "regret <= 10000*sqrt(T*ln(n))", budget=20_000)
    assert result.verdict == "inconclusive" and "wrong order" in result.reason
    near = float(result.reason.partition("near T = ")[2].partition(",")[0])
    assert 0.9 < near / (4e8 * math.log(2)) < 2


def test_for_a_users_code_it_is_only_a_note():
    class Uniform(RegretMatching):
        def update(self, losses):
            pass

    result = boundlab.check(Uniform, "regret <= 60*sqrt(T*ln(n))", budget=30_000, **DRAWS)
    assert result.verdict == "unrefuted" and "wrong order" in result.notes[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "claim", "options"),
    [
        ("adahedge", "regret <= 10*ln(T + 1)*n + 3*sqrt(T*ln(n)) + exp(-gap)", {}),
        ("anytime-fixed-share", "regret <= 2*ln(n) + 2*ln(T) + exp(-T)*best", {"loss": "log"}),
        ("static-expert", "regret <= ln(n)/2 + T/4", {"against": "mixture"}),
    ],
)
def test_growth_that_levels_off_is_no_trend(learner, claim, options):
    assert boundlab.check(learner, claim, budget=12_000, **options)


def test_sharpen_says_that_the_constant_grows():
    claim = "regret <= C*sqrt(T*ln(n))"
    found = boundlab.sharpen("follow-the-leader", claim, budget=10_000)
    assert found.verdict == "growing" and "T" in found.grows_with


SHARING = {
    "params": {"eta": "(0, 1]", "alpha": "(0, 1)"},
    "state": {"W": ["1", "W*exp(-eta*l)"]},
    "weight": "W",
    "share": "(1 - alpha)*v + alpha/n",
}
COUNTING = {"state": {"R": ["0", "R + r + prior*sum_i(l)"]}, "weight": "exp(R)"}


@pytest.mark.parametrize(
    "learner", ["ml-poly", "boa", boundlab.Rule(**SHARING), boundlab.Rule(**COUNTING)], ids=str
)
def test_a_rule_plays_a_crowd_as_it_does_each_of_its_experts(learner):
    problem = Request(learner=learner, claim="regret <= T", against="expert").problems()[0]
    rng, counts = np.random.default_rng(0), (1, 5, 3)
    point = ParameterSpace(problem).draw(rng, {"n": 9, "T": 20})
    crowd = Sequence(rng.random((20, 1, 3)), np.zeros((20, 1)), counts)
    each = Sequence(crowd.advice.repeat(counts, axis=-1), crowd.outcomes)
    ours, theirs = (problem.play(point, game, rng).losses for game in (crowd, each))
    assert ours == pytest.approx(theirs)


def test_alike_groups_of_a_crowd_share_a_column():
    advice = np.array([[[0, 1, 0, 1]], [[1, 1, 0, 1]]], dtype=float)
    crowd = merged(Sequence(advice, np.zeros((2, 1)), (1, 10, 100, 1000)))
    assert crowd.multiplicities == (1, 1010, 100)
    assert crowd.advice[:, 0].tolist() == [[0, 1, 0], [1, 1, 0]]


STAYING = "T*ln(1/(1 - alpha))"
LOG = {"loss": "log"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "claim", "options"),
    [
        ("hedge", "regret <= 30*(1 + ln(1 + ln(1/prior)))/eta + eta*T/8", {}),
        ("hedge", "regret <= 10*(ln(n) + ln(1 + ln(1/prior)))/eta + eta*T/8", {}),
        ("hedge", "regret <= 20*(1 + ln(1 + KL))/eta + eta*T/8", {"against": "mixture"}),
        ("hedge", "regret <= ln(n)/eta + 20*eta^2*T", {}),
        ("fixed-share", f"regret <= 30*(k+1)*(1 + ln(ln(n+2))) + k*ln(1/alpha) + {STAYING}", LOG),
        (
            "fixed-share",
            f"regret <= (k + 1)*ln(n) + 20*k*(1 + ln(1 + ln(1/alpha))) + {STAYING}",
            LOG | {"assume": "alpha > 0"},
        ),
        ("uniform-past", f"regret <= 10*sqrt(m)*ln(n) + k*ln(T/alpha) + {STAYING}", LOG),
        (
            "anytime-fixed-share",
            "regret <= 20*ln(ln(n + 2)) + 20*ln(t2 + 1)",
            LOG | {"against": "interval"},
        ),
        ("weighted-majority", "loss <= 10*best + 10*log2(n)/(1 - beta)", {}),
    ],
)
def test_a_wrong_order_in_a_prior_a_count_or_a_parameter_has_a_witness_that_replays(
    learner, claim, options, tmp_path, monkeypatch
):
    monkeypatch.setattr("boundlab.checking.check.attempt", lambda *_: Attempt())  # it is slow
    result = boundlab.check(learner, claim, store=tmp_path, **options)
    assert result.witness.lhs > result.witness.rhs and np.size(result.witness.advice) < 10**5
    assert boundlab.replay(result.saved).verdict == "refuted"


def _search(learner, claim, budget, **options):
    problem = _problem(learner, claim, **options)
    return Search(problem, budget, [0], shrinks=False).run()


@pytest.mark.slow
def test_a_climb_finds_a_break_that_needs_a_crowd_and_two_small_rates():
    """A lone right expert costs ln(n)/(2*eta), which shows once the terms in T are small."""
    start = "10*(1 + drift)*(1 + ln(1 + ln(n)))"
    claim = f"regret <= ({start} + drift*ln(1/alpha) + {STAYING})/eta + eta*T"
    assert _search("fixed-share-eg", claim, 200_000, against="mixture-path").witness


@pytest.mark.slow
def test_a_break_is_played_though_tight_games_used_up_the_spare_advice():
    """Experts who err in turn cost eta*T/8, so the claim is false only for eta < 1/320."""
    found = _search("eg", "regret <= ln(n)/eta + 40*eta^2*T", 200_000, loss="absolute")
    assert found.witness.point["eta"] < 1 / 320


@pytest.mark.parametrize(
    ("cost", "false"), [("10*(1 + ln(1 + ln(n)))", True), ("9 + ln(n)", False)]
)
def test_without_crowds_one_trial_shows_the_order_in_n(cost, false):
    """It costs ln(n), which passes the first bound near n = 1e21."""
    claim = f"regret <= (k + 1)*({cost}) + k*ln(1/alpha) + {STAYING}"
    found = _search("fixed-share-others", claim, 20_000, **LOG)
    assert not found.witness and bool(found.outlook) == false


@pytest.mark.parametrize(
    ("learner", "claim", "options"),
    [
        ("static-expert", "regret <= 25*T", {"range": (1e-9, 1 - 1e-9)}),
        ("static-expert", "regret <= 5 + ln(1 + sum(sum_i(1)))", {}),
        (
            "fixed-share-others",
            "regret <= 5 + ln(1 + sum(sum_i(1)))",
            {"against": "expert", "params": {"alpha": 0}},
        ),
    ],
)
def test_growth_in_n_that_a_range_ends_or_a_sum_matches_is_no_trend(learner, claim, options):
    found = _search(learner, claim, 10_000, **LOG, **options)
    assert found.games["trend"] and not (found.witness or found.outlook)


def test_a_break_beyond_the_floats_is_no_pass():
    """One trial costs ln(1/prior), which passes this bound only near prior = 1e-730."""
    claim = "regret <= 40*(1 + sqrt(ln(1/prior)))"
    result = boundlab.check("static-expert", claim, budget=50_000, **LOG)
    assert result.verdict == "inconclusive" and "wrong order" in result.reason


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "claim", "options"),
    [
        ("hedge", "regret <= (1000 + ln(1/prior))/eta + eta*T/8", {}),
        ("hedge", "regret <= 10^7*ln(n) + T/10^7", {"params": {"eta": 1e-7}}),
        ("weighted-majority", "loss <= (ln(n) + best*ln(1/beta))/ln(2/(1 + beta)) + 100", {}),
        ("adanormalhedge", "regret <= sqrt(3*sum(abs(r))*ln((3 + 2*ln(1 + T))/prior)) + 100", {}),
    ],
)
def test_a_true_claim_that_is_neared_slowly_has_no_outlook(learner, claim, options):
    problem = _problem(learner, claim, **options)
    stats = Search(problem, 60_000, [0]).run()
    assert stats.games["trend"] and not (stats.witness or stats.outlook)


def _values_on_both(learner, claim, counts, **options):
    """The symbols on a crowd, and on the same game with a column for each expert."""
    problem = _problem(learner, claim, **options)
    rng, sizes = np.random.default_rng(0), (1, 5, 3)
    point = ParameterSpace(problem).draw(rng, {"n": 9, "T": 12, **counts})
    crowd = Sequence(rng.random((12, 1, 3)), np.zeros((12, 1)), sizes)
    each = Sequence(crowd.advice.repeat(sizes, axis=-1), crowd.outcomes)
    traces = (problem.play(point, game, rng).member(0, 12) for game in (crowd, each))
    return problem.allows_crowds, *(final_values(problem, point, x, counts, None) for x in traces)


@pytest.mark.parametrize(
    ("learner", "claim", "against", "counts"),
    [
        ("hedge", "regret <= ln(1/prior)", "expert", {}),
        ("hedge", "regret <= ln(1/prior) + t1", "interval", {"t1": 3, "t2": 9}),
        ("fixed-share", "regret <= k", "path", {"k": 2}),
        ("share-theta", "regret <= k + m", "pool", {"k": 2, "m": 2}),
    ],
)
def test_a_crowd_is_judged_as_its_experts_are(learner, claim, against, counts):
    allowed, ours, theirs = _values_on_both(learner, claim, counts, against=against)
    assert allowed and ours == pytest.approx(theirs)


def test_a_crowd_refutes_nothing_that_shifts_between_identical_experts_would_save():
    """The columns' best path with one shift loses 1, but two perfect experts lose 0."""
    problem = Request(learner="hedge", claim="best <= k/2", params={"eta": 1}, against="path")
    problem = problem.problems()[0]
    runner = Runner.of(problem, np.random.default_rng(0))
    advice, point = np.array([[[0.0, 1.0]]] * 2), {"n": 2, "T": 2, "k": 1}
    [alone] = runner.test(point, Sequence(advice, np.zeros((2, 1)))).findings
    [crowd] = runner.test(point | {"n": 3}, Sequence(advice, np.zeros((2, 1)), (2, 1))).findings
    assert runner.confirm(alone) and not runner.confirm(crowd)


def test_a_periodic_game_breaks_the_claim_where_the_straight_lines_cross():
    """The regret is 10 + T/2, which passes 1000 + T/4 at T = 3960."""
    short, long = (
        Measure({"T": T}, {"n": 2, "T": T, "loss": 10 + T, "best": T / 2}, 0) for T in (100, 400)
    )
    _, ahead = long_run(_problem("anytime-hedge", "regret <= 1000 + T/4"), short, long)
    assert 3960 < 400 * STRIDE**ahead < 3960 * 1.1
    pressure, ahead = long_run(_problem("anytime-hedge", "regret <= 1000 + T"), short, long)
    assert ahead is None and pressure == pytest.approx(1 / 2)


def test_a_bandits_mean_is_charged_as_one_game_and_has_an_error():
    problem = _problem("exp3", "regret <= T/2", params={"eta": 0.1})
    runner = Runner.of(problem, np.random.default_rng(0))
    game = Sequence(np.tile([0.0, 1.0], (100, 1, 1)), np.zeros((100, 1)))
    tested = runner.test_mean({"n": 2, "T": 100}, game, 16)
    assert runner.steps == 100 and 0 < tested.error < tested.trace.losses.sum() / 5


def test_a_break_that_is_too_long_for_balls_is_inconclusive(monkeypatch):
    def too_long(problem, finding):
        raise TooLong

    monkeypatch.setattr("boundlab.search.runner.decided", too_long)
    result = boundlab.check("follow-the-leader", "regret <= 1", budget=300)
    assert result.verdict == "inconclusive" and "too long to certify" in result.reason


def test_a_saved_witness_that_is_too_long_for_balls_is_no_pass(monkeypatch, tmp_path):
    saved = tmp_path / "witness.json"
    saved.write_text(dumps([boundlab.check("follow-the-leader", "regret <= 1", budget=300)]))
    assert boundlab.replay(saved).verdict == "refuted"
    monkeypatch.setattr("boundlab.judge.certify._MOST_WEIGHTS", 0)
    result = boundlab.replay(saved)
    assert result.verdict == "inconclusive" and "too long to certify" in result.reason


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "claim", "grows"),
    [
        ("tsallis-inf", "regret <= 10*n*ln(T + 1)", ("T",)),
        ("regret-matching-plus", "regret <= 3*sqrt(n*(t2 - t1 + 1))*ln(t2 + 1)", ("T",)),
        ("regret-matching-plus", "regret <= 30*sqrt(T)*ln(n)", ("n", "T")),
        ("optimistic-hedge", "regret <= 25*sqrt(ln(n))/eta + eta*T", ("n", "T")),
        ("boa", "regret <= 30*sqrt(ln(n))/eta + eta*sum(r^2)", ("n", "T")),
    ],
)
def test_a_last_attempt_sees_a_break_beyond_reach(learner, claim, grows):
    assert _search(learner, claim, 60_000).outlook.grow == grows


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "claim", "options"),
    [
        ("hedge", "regret <= 55*ln(n*T)/eta + eta*T", {"against": "interval"}),
        ("hedge", "regret <= 17*ln(n*T)/eta + 17*eta*(t2 - t1 + 1)", {}),
        ("eg", "regret <= 10*ln(n*T)/eta + eta*(t2 - t1 + 1)", {"loss": "square"}),
        ("eg", "regret <= 2*(1 + drift)*ln(n*T)/eta + 2*eta*T", {"loss": "square"}),
        ("fixed-share", f"regret <= 6*m*ln(n) + 6*k*ln(m/alpha) + {STAYING}", LOG),
    ],
)
def test_a_bound_meant_for_a_stronger_learner_is_refuted(learner, claim, options):
    assert _search(learner, claim, 200_000, **options).witness


@pytest.mark.slow
def test_a_comeback_shows_the_order_in_T_at_a_rate_too_low_to_play():
    options = {"loss": "hellinger", "range": (0.1, 0.9)}
    found = _search("eg", "regret <= 10*ln(n*t2)/eta + 10*eta*t2", 60_000, **options)
    assert found.outlook.grow == ("eta", "T")


@pytest.mark.slow
def test_a_comeback_that_a_tiny_share_rate_would_end_is_no_trend():
    claim = "regret <= 300*(k + 1)*ln(n/alpha)/eta + 300*T*alpha/eta + 300*eta*T"
    found = _search("fixed-share-eg", claim, 200_000, params={"alpha": 1e-100}, against="path")
    assert found.games["trend"] and not (found.witness or found.outlook)


@pytest.mark.slow
def test_a_cost_that_grows_with_where_an_interval_lies_is_a_trend():
    options = LOG | {"params": {"eta": 1}}
    assert _search(
        "anytime-fixed-share", "regret <= 16*ln(n*(t2 - t1 + 2))", 60_000, **options
    ).outlook


@pytest.mark.slow
def test_a_trend_against_pools_goes_past_their_usual_length():
    options = {"params": {"eta": 2, "alpha": "k/max(T - 1, 1)"}, "assume": "n >= 2"}
    found = _search("fixed-share", "regret <= 5*m*ln(n) + 5*k*ln(T)", 200_000, **options)
    assert found.witness.game.T > 2500


@pytest.mark.slow
def test_two_parameters_fall_together_to_where_a_mixture_beats_fixed_share():
    claim = "regret <= (2*(1 + drift)*ln(n*T/alpha) + 2*T*ln(1/(1 - alpha)))/eta + 5*eta*T"
    assert _search("fixed-share", claim, 60_000, assume="0 < alpha < 1").witness


@pytest.mark.slow
def test_slow_learning_on_a_narrow_range_is_no_trend():
    options = {"params": {"eta": "1/sqrt(T)"}, "range": (0.499, 0.501)}
    found = _search("hedge", "regret <= 3*sqrt(T)*ln(n) + 1/1000", 200_000, **options)
    assert found.games["trend"] and not (found.witness or found.outlook)


@pytest.mark.slow
def test_laps_at_the_learners_pace_show_that_its_rate_ignores_the_drift():
    params = {"eta": "sqrt(ln(n*T)/T)", "alpha": "1/(T + 1)"}
    options = {"params": params, "loss": "absolute", "assume": "n >= 2"}
    claim = "regret <= 3*sqrt((1 + drift)*T*ln(n*T))"
    assert _search("fixed-share-eg", claim, 60_000, **options).outlook


def test_a_comparator_that_would_take_too_long_leaves_a_game_undecided():
    """Three pairs of twins are right in turn. Only a search shows that no two experts will do."""
    options = {"params": {"eta": 2, "alpha": 0.1}, "assume": ["k = 2", "T = 12"]}
    problem = _problem("fixed-share", "regret <= (m - 1)*ln(n) + k/2", **options)
    runner, rng = Runner.of(problem, np.random.default_rng(0)), np.random.default_rng(0)
    game = Sequence(1.0 * (np.c_[:12] // 4 != np.arange(6) // 2), np.zeros(12)).as_batch()
    point = runner.space.draw(rng, {"n": 6, "T": 12})
    assert not runner.test(point, game).screening.undecided.any()
    runner.most_work = 0
    assert runner.test(point, game).screening.undecided.all()


@pytest.mark.parametrize("seed", range(5))
def test_the_costliest_interval_has_the_most_regret(seed):
    problem, T = _problem("hedge", "regret <= t2", params={"eta": 2}), 12
    advice = (rng := np.random.default_rng(seed)).random((T, 1, 3))
    point = {"n": 3, "T": T}
    trace = problem.play(point, Sequence(advice, np.zeros((T, 1))), rng)
    found = problem.comparator.costliest(problem.run(point, trace))
    t1, t2 = (found.counts[name].ravel() for name in ("t1", "t2"))
    regrets, everywhere = trace.losses - advice[:, 0], [*product(range(1, T + 1), repeat=2)]

    def most(ends, length):
        late = ((a, b) for a, b in ends if b - a + 1 == length and b >= T / 2)
        fitting = late if length else ((a, b) for a, b in ends if a <= b)
        return max(regrets[a - 1 : b].sum(axis=0).max() for a, b in fitting)

    for length in (None, 1, 2, 4, 8):
        assert most(zip(t1, t2, strict=True), length) == most(everywhere, length)


@pytest.mark.parametrize("seed", range(3))
def test_a_swing_shows_that_prod_needs_more_than_half_its_second_order_term(seed):
    """ln(1 - x) >= -x - x^2/2 fails for x > 0."""
    state = {"W": ["1", "W*(1 - eta*l)"]}
    prod = boundlab.Rule(
        params={"eta": "(0, 1/2]"}, inputs={"l": "(-inf, 1]"}, state=state, weight="W"
    )
    problem = _problem(prod, "regret <= ln(1/prior)/eta + eta/2*sum(l^2)")
    assert Search(problem, 20_000, [seed], shrinks=False).run().witness


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "claim"),
    [
        ("regret-matching", "regret <= 2*sqrt(T)*n^(1/4)"),
        ("adahedge", "regret <= 4*sqrt(best + 1) + 10*ln(n)"),
    ],
)
def test_a_break_that_needs_n_and_T_in_a_certain_ratio_is_played(learner, claim):
    assert _search(learner, claim, 200_000).witness


@pytest.mark.slow
def test_a_game_that_was_widened_first_still_shows_the_order_in_T():
    """With four experts who err in turn the regret is T/2, and with two it is negative."""
    assert _search("ogd", "regret <= 15/eta + 15*eta*n*T^(2/3)", 200_000).outlook.grow == ("T",)


@pytest.mark.slow
def test_a_bandit_cannot_pay_for_its_arms_by_their_logarithm():
    assert _search("anytime-exp3", "regret <= 6*sqrt(T)*ln(n + 1)", 200_000).outlook


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "claim", "params"),
    [
        ("tsallis-inf", "tsallis-inf", {"n": 300}),  # linear until each arm has been tried
        ("anytime-exp3", "anytime-exp3", {"n": 50}),
        ("variable-share", "variable-share.tuned", {"eta": 1e-5}),
        ("boa", None, {"eta": 0.001}),
        ("anytime-fixed-share", "anytime-fixed-share", {"eta": 0.001}),
        ("uniform-past", "uniform-past.tuned", {"eta": 0.001}),
        ("fixed-share", "fixed-share.tuned", {"n": 300}),  # its bound drops where T overflows
    ],
)
def test_a_theorem_has_no_outlook_where_learning_is_slow(learner, claim, params):
    found = _search(learner, claim, 200_000, params=params)
    assert found.games["trend"] and not (found.witness or found.outlook)


def test_a_learner_tuned_to_many_shifts_is_judged_in_little_memory():
    """A table of every prefix and every k would take 72 MB."""
    problem = _problem("fixed-share", "fixed-share.tuned", **LOG)
    runner, rng = Runner.of(problem, np.random.default_rng(0)), np.random.default_rng(0)
    point = runner.space.draw(rng, {"n": 2, "T": 3000, "k": 2999})
    game = Sequence(rng.uniform(0.1, 0.9, (3000, 1, 2)), np.zeros((3000, 1)))
    tracemalloc.start()
    tested, peak = runner.test(point, game), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tested.screening.closest.counts == {"k": 2999} and peak < 20e6


@pytest.mark.slow
def test_a_learner_that_each_shift_makes_slower_is_seen_not_to_track():
    claim = "regret <= 9*sqrt((k + 1)*n*T)"
    found = _search("regret-matching-plus", claim, 200_000, against="path")
    assert found.outlook.grow == ("k", "T")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("share", "claim", "against"),
    [
        ({}, "regret <= 500*ln(n) + T/4000", "expert"),
        ({"share": "0.9999*v + 0.0001/n"}, "regret <= 500*(k + 1)*(ln(n) + 10) + T/19", "path"),
    ],
)
def test_a_rule_that_is_only_slow_to_start_shows_no_trend(share, claim, against):
    """Its rate of 1/500 has no name, so nothing tells the search how long it needs to learn."""
    rule = boundlab.Rule(state={"w": ["1", "w*exp(-l/500)"]}, weight="w", **share)
    found = _search(rule, claim, 200_000, against=against)
    assert found.games["trend"] and not (found.witness or found.outlook)


@pytest.mark.slow
def test_a_built_in_bandit_has_runs_enough_for_a_bet_on_a_long_game():
    claim, params = "regret <= 7*sqrt((k + 1)*n*T*ln(n*T))", {"gamma": "min(1, sqrt(n*ln(n)/T))"}
    result = boundlab.check("exp3-gains", claim, params=params, against="path", assume="n >= 2")
    assert result.witness.evidence["runs"] * result.witness.T > BET_STEPS


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "claim", "against"),
    [
        (
            {"state": {"L": ["0", "L + l"]}, "weight": "exp(-L/sqrt(t*min(n, 5000)))"},
            "regret <= 150*sqrt(T)*(1 + ln(n))",
            "expert",
        ),
        (
            {
                "state": {"w": ["1", "w*exp(-l/min(t, 3000))"]},
                "weight": "w",
                "share": "(1 - 1/(T + 1))*v + 1/((T + 1)*n)",
            },
            "regret <= 3000*(k + 1)*(2 + ln(n*(T + 1))) + T/20000 + ln(T) + 2",
            "path",
        ),
    ],
)
def test_growth_that_a_constant_of_the_rule_will_end_is_no_trend(rule, claim, against):
    found = _search(boundlab.Rule(**rule), claim, 200_000, against=against)
    assert found.games["trend"] and not (found.witness or found.outlook)


@pytest.mark.parametrize(
    ("eta", "T", "believed"),
    [("1/min(t, 3*10^3)", 1e6, False), ("0.001/sqrt(t)", 2e6, True), ("8/sqrt(t)", 30, True)],
)
def test_a_trend_must_pass_the_square_of_each_constant_in_a_parameter(eta, T, believed):
    problem = _problem("hedge", "regret <= T", params={"eta": eta})
    assert dwarfs_the_constants(problem, {"n": 2, "T": T}, LONGER) == believed


@pytest.mark.slow
def test_a_learner_that_gains_on_the_game_only_slowly_still_starts_to_learn():
    """At this rate the regret is nearly T/2 for a million trials, and of order T^0.9 in the end."""
    params, claim = {"eta": "1/(9*T^0.9)"}, "regret <= 9*ln(n)*T^0.9 + T^0.1"
    problem = _problem("hedge", claim, params=params)
    here, near, far = ({"n": 2, "T": T} for T in (1e4, 16e4, 1e14))
    assert not starts_to_learn(problem, LONGER, here, near)
    assert starts_to_learn(problem, LONGER, here, far)
    assert not _search("hedge", claim, 30_000, params=params).outlook


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "claim", "options"),
    [
        ("hedge", "9*sqrt(sum(1)*ln(n))", {"sleeping": True, "params": {"eta": "1/sqrt(T)"}}),
        ("adahedge", "11*sqrt(sum(1)*ln(n)) + 11*ln(n)", {"sleeping": True}),
        ("anytime-fixed-share", "6*ln(n*(1 + sum(1)))", {"sleeping": True} | LOG),
        (
            "uniform-past-eg",
            "17*sqrt(T*(m*ln(n) + k*ln(T)))",
            {"params": {"eta": "1/sqrt(T)", "alpha": "1/T"}, "loss": "linear"},
        ),
    ],
)
def test_a_rate_that_suits_the_whole_game_does_not_suit_a_small_part(learner, claim, options):
    found = _search(learner, f"regret <= {claim}", 200_000, **options)
    assert found.witness or found.outlook


def test_a_long_witness_of_a_learner_that_stores_its_past_is_not_replayed():
    problem = _problem("decaying-past", "regret <= 1", params={"alpha": 0.1}, **LOG)
    point, game = {"n": 2, "T": 13_000}, Sequence(np.tile([0, 0.5], (13_000, 1)), np.zeros(13_000))
    (finding, *_) = (
        Runner.of(problem, np.random.default_rng(0)).test(point, game.as_batch()).findings
    )
    with pytest.raises(TooLong):
        decided(problem, replace(finding, point=point, game=game))


@pytest.mark.slow
def test_a_regret_beyond_what_a_slow_start_costs_shows_a_trend():
    """It shares as fast as it learns, so it never settles on the best arm."""
    params = {"gamma": "min(1, sqrt(n/T))", "alpha": "1/sqrt(T)"}
    assert _search("exp3-s", "regret <= 12*sqrt(n*T)*ln(n*T)", 200_000, params=params).outlook


@pytest.mark.slow
def test_an_interval_too_short_for_floats_to_see_still_counts():
    claim = "regret <= 14*(ln(n) + ln(t2 - t1 + 2))"
    assert _search("anytime-fixed-share", claim, 60_000).outlook.breaks["T"] > 1e30
