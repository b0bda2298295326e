"""Edge cases: infinite losses, underflow, absent experts, rates in t, schemes and limits."""

import math
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
import pytest
from flint import ctx
from hypothesis import given, settings
from hypothesis import strategies as st

import boundlab
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.parameters import Parameters
from boundlab.learners.tracking.mixing import project
from boundlab.learners.tracking.tracker import PLAIN
from tests import literal
from tests.learners.cases import LEARNERS, Case, assert_close, cases, halfway_back, random_game

TRACKERS = [name for name, learner in LEARNERS.items() if "alpha" in learner.parameters]
ORDINARY = {"eta": 1, "alpha": 0.1, "theta": 0.1, "m": 2}


def ordinary(name, **changes):
    params = {key: ORDINARY[key] for key in LEARNERS[name].parameters.keys() & ORDINARY.keys()}
    return params | ({"scheme": halfway_back} if LEARNERS[name].takes_scheme else {}) | changes


def assert_literal(name, advice, outcomes, tolerance=1e-11, **options):
    ours = boundlab.run(name, advice, outcomes, **options)
    predictions, losses = literal.play(name, advice, outcomes, **options)
    assert_close(ours.predictions, predictions, tolerance)
    assert_close(ours.losses, losses, tolerance)
    return ours


def comeback(first, second, n=2):
    """Expert 0 alone is right for a while, then expert 1 alone. The outcome is always 0."""
    advice = np.ones((first + second, n))
    advice[:first, 0] = advice[first:, 1] = 0
    return advice, np.zeros(len(advice))


@pytest.mark.parametrize("name", LEARNERS)
def test_a_lone_expert_is_followed(name):
    advice = np.array([[1.0], [0], [1]])
    trace = boundlab.run(name, advice, [0, 0, 1], params=ordinary(name))
    assert_close(trace.predictions, [1, 0, 1])
    assert trace.final_weights.tolist() == [1]


@pytest.mark.parametrize("name", TRACKERS)
def test_alpha_0_is_static_expert(name):
    game = random_game(np.random.default_rng(0), Setting("square", "vovk", False), 20, 3)
    unshared = "eg" if name in literal.DESCENTS else "static-expert"
    static = boundlab.run(unshared, game.advice, game.outcomes, params={"eta": 1})
    tracker = boundlab.run(name, game.advice, game.outcomes, params=ordinary(name, alpha=0))
    assert_close(tracker.predictions, static.predictions)


def test_alpha_1_forgets_everything_and_meets_its_exact_cost():
    trace = boundlab.run("fixed-share", *comeback(3, 2, n=4), params={"alpha": 1}, loss="log")
    assert_close(trace.losses.sum(), 5 * math.log(4))


def test_variable_share_refuses_alpha_1():
    with pytest.raises(BoundlabError, match="alpha < 1"):
        boundlab.run("variable-share", *comeback(1, 1), params={"alpha": 1})


@pytest.mark.parametrize("beta", [0, 1])
def test_beta_0_and_1_are_refused(beta):
    with pytest.raises(BoundlabError, match="out of range"):
        boundlab.run("weighted-majority", *comeback(1, 1), params={"beta": beta})


def test_a_pool_larger_than_all_the_experts_is_fixed_share():
    subsets = boundlab.run("subset-fixed-share", *comeback(4, 4, 3), params={"alpha": 0.1, "m": 7})
    plain = boundlab.run("fixed-share", *comeback(4, 4, 3), params={"alpha": 0.1})
    assert_close(subsets.predictions, plain.predictions)


def test_an_alpha_that_is_only_the_claims_leaves_anytime_fixed_share_alone():
    game, setting = Sequence(*comeback(4, 4)), Setting("square", "vovk", False)
    case = Case("anytime-fixed-share", setting, {"eta": "2"}, game)
    assert_close(replace(case, params={"eta": "2", "alpha": "0"}).play().losses, case.play().losses)


def test_static_expert_turns_to_those_with_the_fewest_infinite_losses():
    advice = [[0, 0.5], [0.5, 0.25], [0.5, 0], [0.25, 0.75]]
    trace = boundlab.run("static-expert", advice, [1, 1, 1, 1], loss="log")
    assert_close(trace.predictions, [0.25, 0.25, 0, 0.25 * 2 / 3 + 0.75 / 3])
    assert trace.losses[2] == np.inf
    assert_close(trace.regret, [math.log(2), math.log(2), 0, 0])


def test_a_tracker_learns_nothing_when_every_loss_is_infinite():
    advice = [[0.9, 0.1], [0, 0], [1, 0]]
    trace = boundlab.run("fixed-share", advice, [1, 1, 1], params={"alpha": 0.5}, loss="log")
    assert trace.losses[1] == np.inf
    assert_close(trace.predictions[2], 0.6)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("hedge", {}),
        ("static-expert", {}),
        ("fixed-share", {"alpha": 1e-300}),
        ("fixed-share", {"alpha": "1e-400", "update": "projection"}),
        ("fixed-share-others", {"alpha": "1e-400"}),
        ("variable-share", {"alpha": 1e-200}),
        ("subset-fixed-share", {"alpha": 0.1, "m": 1}),
        ("uniform-past", {"alpha": "1e-400", "update": "max"}),
        ("share-theta", {"alpha": 0.1, "theta": "1 - 1e-20"}),
        ("pods-theta", {"alpha": 0.1, "theta": 1}),
    ],
)
@pytest.mark.parametrize("block", [8, 1000])
def test_an_expert_comes_back_from_far_below_the_smallest_float(name, params, block):
    with patch("boundlab.core.sequence._BLOCK", block):
        trace = assert_literal(name, *comeback(30, 35), params={"eta": 40, **params})
    assert trace.final_weights[1] > 0.8


@pytest.mark.parametrize(
    "name", [name for name in LEARNERS if name not in ("majority-vote", "mixing-past")]
)
def test_an_expert_comes_back_after_thousands_of_trials(name):
    params = {key: 0.5 if key == "theta" else value for key, value in ordinary(name).items()}
    trace = boundlab.run(name, *comeback(1200, 1300), params=params)
    assert trace.losses[-1] < 0.05


@pytest.mark.parametrize("name", [*TRACKERS, "static-expert", "hedge", "mixing-past"])
@pytest.mark.parametrize("eta", ["1e-300", "1000", "1e9"])
def test_extreme_rates(name, eta):
    assert_literal(name, *comeback(5, 7, n=3), params=ordinary(name, eta=eta), tolerance=1e-6)


def test_a_comeback_after_a_hundred_thousand_trials_keeps_the_bound():
    advice, outcomes = comeback(10**5, 10**5 + 50)
    trace = boundlab.run("static-expert", advice.clip(0.001, 0.999), outcomes, loss="log")
    assert trace.regret[-1] == pytest.approx(math.log(2), abs=1e-5)


def test_a_prediction_that_rounds_to_1_has_a_finite_loss():
    trace = assert_literal("static-expert", [[1, 1e-200]] * 4, [1, 1, 1, 0], loss="log")
    assert trace.losses[-1] == pytest.approx(600 * math.log(10))


@pytest.mark.parametrize("prediction", ["average", "vovk"])
def test_hellinger_loss_keeps_its_digits_near_1(prediction):
    advice, outcomes = [[1, 0]] * 41, [1] * 40 + [0.5]
    options = {"params": {"prediction": prediction, "eta": 1}, "loss": "hellinger"}
    assert_literal("static-expert", advice, outcomes, tolerance=1e-14, **options)


def test_a_projection_with_no_slack_gives_a_faint_expert_nothing():
    game = random_game(np.random.default_rng(3), Setting("log", "vovk", True), 60, 3)
    params = {"alpha": 1, "theta": 0.999}
    assert_literal("pods-theta", game.advice, game.outcomes, params=params, loss="log")


def test_adahedge_takes_a_gap_too_small_to_invert():
    trace = boundlab.run("adahedge", [[0, 1e-315], [1, 0], [0, 1]])
    assert_close(trace.losses[:2], [0, 0.8], 1e-6)


def test_the_order_of_a_sum_does_not_break_the_leaders_tie():
    losses = [[0.1, 0.3], [0.2, 0.2], [0.3, 0.1], [0, 1]]
    assert boundlab.run("follow-the-leader", losses, loss="absolute").losses[-1] == 0


def test_an_absent_expert_is_charged_the_learners_loss():
    trace = boundlab.run("hedge", [[0.2, 0.6, np.nan], [0, 0, 1]], params={"eta": 1})
    assert_close(trace.expert_losses()[0], [0.2, 0.6, 0.4])
    assert_close(trace.losses, [0.4, 1 / (1 + math.exp(0.2) + math.exp(-0.2))])


@pytest.mark.parametrize("name", ["hedge", "halving", "share-theta"])
def test_rare_absences_in_a_long_game(name):
    rng = np.random.default_rng(0)
    advice, outcomes = rng.integers(2, size=(80, 3)).astype(float), rng.integers(2, size=80)
    advice[[0, 20, 22, 50, 79], [0, 1, 2, 0, 1]] = np.nan
    assert_literal(name, advice, outcomes, params=ordinary(name))


def test_hedge_rebuilds_from_totals_and_randomized_wm_does_not():
    losses, rate = comeback(1000, 2000)[0], "2*sqrt(ln(n)/t)"
    hedge = boundlab.run("hedge", losses, params={"eta": rate})
    stale = boundlab.run("randomized-weighted-majority", losses, params={"beta": f"exp(-{rate})"})
    assert (hedge.regret[-1].round(2), stale.regret[-1].round(2)) == (2.20, 1000.76)


def test_a_schedule_need_not_go_on_past_the_game():
    trace = boundlab.run("hedge", [[0, 1]] * 3, params={"eta": "1/(T + 1 - t)"})
    assert_close(trace.final_weights[0], 1 / (1 + math.exp(-3)))


def test_a_beta_near_1_keeps_its_rate():
    parameters = Parameters({"beta": Formula.of("1 - 1e-60")}, {})
    assert parameters.rounded("ln(1/beta)") == pytest.approx(1e-60, abs=0)


def test_a_scheme_of_ones_own_can_be_uniform_past():
    def scheme(t, q):
        return 0.9 if q == t else 0.1 / t

    own = boundlab.run("mixing-past", *comeback(9, 9, 3), params={"scheme": scheme})
    assert_close(
        own.losses, boundlab.run("uniform-past", *comeback(9, 9, 3), params={"alpha": 0.1}).losses
    )


def test_watched_weights_are_logarithms_that_do_not_underflow():
    trace = boundlab.run("hedge", comeback(2000, 0)[0], params={"eta": 1}, watch=[1])
    assert trace.log_weights.shape == (2000, 1)
    assert_close(trace.log_weights[[0, -1], 0], [-math.log(2), -1999])


@pytest.mark.parametrize("name", LEARNERS)
@settings(max_examples=5)
@given(data=st.data())
def test_the_game_is_left_untouched_and_nothing_is_nan(name, data):
    case = data.draw(cases(name, batch=(30,), trials=(1, 25)))
    case.game.advice.flags.writeable = case.game.outcomes.flags.writeable = False
    trace = case.play()
    assert not np.isnan([trace.predictions, trace.losses, trace.regret]).any()
    assert_close(trace.final_weights.sum(axis=-1), np.ones(30))


def test_a_column_cannot_stand_for_many_where_experts_share_with_each_other():
    game = Sequence(*comeback(1, 1), multiplicities=(1, 5))
    case = Case("variable-share", Setting("square", "vovk", False), {"eta": 1, "alpha": 0.1}, game)
    with pytest.raises(BoundlabError, match="column of its own"):
        case.play()


@pytest.mark.parametrize(
    ("name", "update"),
    [
        ("fixed-share", "mix"),
        ("fixed-share", "max"),
        ("fixed-share-others", "mix"),
        ("variable-share", "mix"),
        ("subset-fixed-share", "mix"),
        ("uniform-past", "mix"),
        ("uniform-past", "max"),
        ("share-theta", "mix"),
    ],
)
def test_a_long_game_of_a_tracker_needs_far_less_than_a_bit_a_trial(name, update):
    setting = Setting("square", "vovk", False, update)
    game = random_game(np.random.default_rng(0), setting, 500, 4)
    case = Case(name, setting, {"eta": 2, "alpha": 0.1, "theta": 0.01, "m": 2}, game)
    with ctx.workprec(120):
        total = case.play(game.in_balls()).losses.sum()
    assert total.rad() < 1e-15
    assert float(total) == pytest.approx(case.play().losses.sum(), abs=1e-10)


def test_balls_stay_narrow_through_a_long_projection():
    setting = Setting("square", "vovk", False, "projection")
    game = random_game(np.random.default_rng(0), setting, 100, 4)
    with ctx.workprec(600):
        total = Case("uniform-past", setting, {"eta": 2, "alpha": 0.1}, game).play(game.in_balls())
    assert total.losses.sum().rad() < 1e-9


@pytest.mark.parametrize(
    ("name", "shape", "params", "alternative"),
    [
        ("subset-fixed-share", (1, 10**6), {"alpha": 0.1, "m": 10**5}, "share-theta"),
        ("subset-fixed-share", (2, 100), {"alpha": 0.1, "m": 10}, "share-theta"),
        ("decaying-past", (10**6, 2), {"alpha": 0.1, "update": "max"}, "update=mix"),
        ("decaying-past", (10**6, 2), {"alpha": 0.1, "gamma": 100}, "gamma <= 10"),
        ("mixing-past", (10**5, 2), {"scheme": halfway_back}, "uniform-past"),
    ],
)
def test_too_much_work_is_refused_with_an_alternative(name, shape, params, alternative):
    with pytest.raises(BoundlabError, match=f"too slow.*{alternative}"):
        boundlab.run(name, np.zeros(shape), np.zeros(shape[0]), params=params)


@pytest.mark.parametrize(
    ("name", "advice", "outcomes", "options", "message"),
    [
        ("adahedge", [[0, 1], [0]], None, {}, "tables of numbers"),
        ("adahedge", [[0, 2]], None, {}, "loss on trial 1 is 2"),
        ("adahedge", [[0, 1]], [0, 1], {}, r"must be \(T, n\)"),
        ("adahedge", [[]], [0], {}, "at least one"),
        ("adahedge", [[0, 1]], [np.nan], {}, "outcome on trial 1 is nan"),
        ("adahedge", [[0, 1], [np.nan, np.nan]], [0, 1], {}, "No expert is present on trial 2"),
        ("adahedge", [[0, 1]], [0], {"watch": [2]}, "from 0 to 1"),
        ("adahedge", [[0, 1]], [0], {"watch": 1}, "must list"),
        ("halving", [[0, 0.5]], [0], {}, "needs 0 or 1"),
        ("halving", [[0, 1]], None, {}, "advice and outcomes"),
        ("hedge", [[0, 1]], [0], {}, "set eta"),
        ("hedge", [[0, 1]] * 3, None, {"params": {"eta": "2 - t"}}, "at t = 2"),
        ("mixing-past", [[0, 1]], [0], {"params": {"scheme": lambda t, q: 1}}, "sum to 1"),
        (
            "mixing-past",
            [[0, 1]],
            [0],
            {"params": {"scheme": lambda t, q: 1 / q}},
            "failed at t = 1",
        ),
    ],
)
def test_bad_input_is_named(name, advice, outcomes, options, message):
    with pytest.raises(BoundlabError, match=message):
        boundlab.run(name, advice, outcomes, **options)


@pytest.mark.parametrize(
    ("name", "params", "loss"),
    [
        ("follow-the-leader", {}, "absolute"),
        ("hedge", {"eta": 0.5}, "square"),
        ("hedge", {"eta": 40}, "absolute"),
        ("static-expert", {}, "log"),
        ("fixed-share", {"alpha": 0.01}, "square"),
        ("fixed-share", {"alpha": 0.01, "eta": 15}, "square"),
        ("fixed-share", {"alpha": 0.01, "eta": 1e-9}, "square"),
        ("fixed-share", {"alpha": 0.01, "eta": 3, "prediction": "draw"}, "absolute"),
        ("uniform-past", {"alpha": 0.1}, "square"),
        ("uniform-past", {"alpha": 0.1}, "log"),
    ],
)
def test_absences_settled_in_blocks_agree_with_trial_by_trial(name, params, loss, monkeypatch):
    rng = np.random.default_rng(0)
    advice, outcomes = rng.random((700, 4)).round(2), rng.integers(2, size=700)
    advice[(rng.random((700, 4)) < 0.4) & (np.arange(4) != rng.integers(4, size=(700, 1)))] = np.nan
    settled = boundlab.run(name, advice, outcomes, params=params, loss=loss)
    monkeypatch.setattr("boundlab.learners.engine._MOST_GUESSES", 0)  # so each block is stepped
    stepped = boundlab.run(name, advice, outcomes, params=params, loss=loss)
    assert settled.losses == pytest.approx(stepped.losses, abs=1e-10)


@pytest.mark.parametrize("prediction", ["vovk", "draw"])
@pytest.mark.parametrize("name", ["fixed-share", "uniform-past"])
def test_a_linear_tracker_charges_absences_in_one_pass(name, prediction, monkeypatch):
    rng = np.random.default_rng(0)
    advice, outcomes = rng.random((700, 4)), rng.random(700)
    advice[:, 1:][rng.random((700, 3)) < 0.4] = np.nan
    params = {"alpha": 0.01, "eta": 2, "prediction": prediction}
    run = partial(boundlab.run, name, advice, outcomes, params=params, loss="square")
    with monkeypatch.context() as patch:
        patch.setattr("boundlab.learners.tracking.tracker.Tracker.sweep", None)
        quick = run()
    monkeypatch.setattr("boundlab.learners.engine._MOST_GUESSES", 0)
    assert quick.losses == pytest.approx(run().losses, abs=1e-10)


def test_a_projection_with_no_slack_is_its_floor_even_beside_a_crowd():
    floor, posterior = np.array([1, 1e-45, 1e-45]), np.array([1, 1e-44, 1e-46])
    assert project(PLAIN, posterior, floor).tolist() == floor.tolist()


@pytest.mark.parametrize("n", range(3, 9))
@pytest.mark.parametrize("loss", [0.1, 0.3, 0.7])
def test_adahedge_learns_nothing_from_a_trial_on_which_those_present_lose_alike(n, loss):
    trace = boundlab.run("adahedge", [[loss] * (n - 1) + [np.nan], [0] * (n - 1) + [1]])
    assert trace.losses == pytest.approx([loss, 1 / n])
    assert trace.expert_losses()[0].tolist() == [loss] * n
