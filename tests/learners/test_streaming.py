"""A wide game that is streamed gives what the usual way gives, and is checked as strictly."""

from dataclasses import replace

import numpy as np
import pytest

import boundlab
from boundlab import BoundlabError, Rule
from boundlab.learners import LEARNERS as EVERY_LEARNER
from boundlab.learners import bandits, streaming
from boundlab.learners.algorithm import SHORTEST_STREAM, VERY_WIDE, WIDE
from boundlab.learners.rules.files import built_in_rules
from boundlab.numerics.arrays import ONE_THREAD
from boundlab.numerics.quick import range_test
from tests.learners.cases import LEARNERS, assert_close, random_case, random_game, settings_of

LONG = SHORTEST_STREAM + 12
NEVER = {"variable-share", "subset-fixed-share", "mixing-past", "ogd"}
PARAMS = {"eta": 0.5, "alpha": 0.01, "theta": 0.02, "gamma": 0.1, "m": 1}


@pytest.fixture
def both_ways(monkeypatch):
    """Runs a game by a stream and in the usual way, compares the two, and gives the first."""

    def run(*args, tolerance=1e-11, **options):
        traces, play = [], streaming.play
        with monkeypatch.context() as patch:
            patch.setattr(streaming, "play", lambda *x: traces.append(play(*x)) or traces[0])
            streamed = boundlab.run(*args, **options)
            assert traces == [streamed]
            patch.setattr(streaming, "play", lambda *_: None)
            assert_alike(streamed, boundlab.run(*args, **options), tolerance)
        return streamed

    return run


def assert_alike(ours, theirs, tolerance):
    for part in ("predictions", "losses", "final_weights"):
        found, wanted = (np.nan_to_num(getattr(x, part), nan=-1) for x in (ours, theirs))
        assert_close(found, wanted, tolerance)
    assert (ours.drawn, ours.loss) == (theirs.drawn, theirs.loss)


def losses(T=LONG, n=VERY_WIDE):
    return np.random.default_rng(0).random((T, n))


@pytest.mark.parametrize("name", sorted(LEARNERS.keys() - NEVER))
def test_a_stream_agrees_with_the_usual_way(name):
    rng, streamed = np.random.default_rng(1), 0
    for setting in settings_of(name) * (1 + 12 // len(settings_of(name))):
        case, n = random_case(rng, name, setting), rng.choice([VERY_WIDE, ONE_THREAD + 9])
        game = random_game(rng, setting, 5, n).scored_by(setting.function)
        if setting.loss == "absolute" and rng.random() < 0.5:
            game = replace(game, outcomes=game.outcomes * 0)
        if trace := LEARNERS[name].run_streamed(setting, case.parameters(game), game):
            assert_alike(trace, case.play(game), 1e-9)
            streamed += 1
    assert streamed


@pytest.mark.parametrize("name", ["hedge", "adahedge", "fixed-share", "follow-the-leader"])
@pytest.mark.parametrize("scale", [1, 1e-300, 3000, -3000, 1e100])
def test_a_long_stream_takes_losses_of_any_size(name, scale, both_ways):
    params = {key: PARAMS[key] for key in LEARNERS[name].parameters}
    both_ways(
        name,
        (1 + losses()) / 2 * scale,
        params=params,
        loss="linear",
        range=sorted([0, scale]),
        tolerance=1e-8,
    )


@pytest.mark.parametrize("update", ["mix", "max"])
def test_a_tracker_survives_a_rate_at_which_every_factor_underflows(update, both_ways):
    params = {"eta": 1e4, "alpha": 0.01, "update": update}
    both_ways("fixed-share", (1 + losses(9, ONE_THREAD + 1)) / 2, params=params)


@pytest.mark.parametrize("name", ["hedge", "randomized-weighted-majority", "uniform-past"])
def test_a_stream_starts_from_the_prior(name, both_ways):
    params = {key: PARAMS.get(key, 0.5) for key in LEARNERS[name].parameters}
    both_ways(name, losses(5), params=params, prior=1 + np.arange(VERY_WIDE) % 7)


def test_an_expert_comes_back_from_far_below_the_floats(both_ways):
    table = np.ones((2 * LONG + 2, WIDE))
    table[:LONG, 0] = table[LONG:, 1] = 0
    trace = both_ways("hedge", table, params={"eta": 20})
    assert trace.losses[2 * LONG - 1 : 2 * LONG + 2] == pytest.approx([1, 0.5, 0], abs=1e-8)


def test_adahedge_learns_from_a_tiny_difference_after_a_trial_with_none(both_ways):
    table = np.full((3, VERY_WIDE), 0.3)
    table[1], table[2] = np.arange(VERY_WIDE) % 2 * 1e-20, np.arange(VERY_WIDE) % 2
    assert both_ways("adahedge", table).losses[2] < 1e-6


@pytest.mark.parametrize("name", ["majority-vote", "halving", "weighted-majority"])
def test_a_tied_vote_goes_to_1(name, both_ways):
    kinds = np.random.default_rng(2).integers(2, size=(LONG, 4))
    kinds[:3] = [[0, 0, 1, 1], [1, 1, 0, 0], [0, 1, 0, 1]]
    outcomes = np.append([1, 1], kinds[2:, 0] ^ kinds[2:, 3])
    trace = both_ways(name, np.tile(kinds, VERY_WIDE // 4), outcomes)
    assert trace.predictions.tolist() == boundlab.run(name, kinds, outcomes).predictions.tolist()
    assert trace.predictions[[0, 2]].tolist() == [1, 1]


@pytest.mark.parametrize("name", ["static-expert", "fixed-share", "uniform-past", "share-theta"])
@pytest.mark.parametrize("eta", [1, 0.3])
@pytest.mark.parametrize("loss", ["log", "entropic"])
def test_bayes_rule_is_streamed_as_it_is_played(name, eta, loss, both_ways):
    params = {key: PARAMS[key] for key in LEARNERS[name].parameters} | {"eta": eta}
    advice = losses(LONG, streaming.FEWEST_EXPERTS)
    advice[3, :2] = 0, 1
    prior = 1 + np.arange(advice.shape[1]) % 7
    both_ways(name, advice, advice[:, -1].round(), loss=loss, params=params, prior=prior)


def test_bayes_rule_brings_an_expert_back_from_far_below_the_floats(both_ways):
    advice = np.full((2 * LONG + 2, WIDE), 1e-12)
    advice[:LONG, 0] = advice[LONG:, 1] = 1
    trace = both_ways("static-expert", advice, np.ones(len(advice)), loss="log", tolerance=1e-9)
    assert trace.predictions[2 * LONG - 1 :] == pytest.approx([2e-12, 0.5, 1], rel=1e-6, abs=0)


@pytest.mark.parametrize("name", ["static-expert", "fixed-share"])
@pytest.mark.parametrize("eta", [1, 4, "1/t"])
@pytest.mark.parametrize("chance", [0.5, 1e-90, 1e-320])
@pytest.mark.parametrize("outcome", [0, 0.5, 1])
def test_many_copies_of_two_experts_lose_what_the_two_do_under_entropic_loss(
    name, eta, chance, outcome
):
    pair, outcomes = np.array([[0.9, 1e-200], [chance**2, chance], [0.2, 0.7]]), [1, outcome, 0]
    params = {key: PARAMS[key] for key in LEARNERS[name].parameters} | {"eta": eta}
    few, many = (
        boundlab.run(name, advice, outcomes, loss="entropic", params=params)
        for advice in (pair, np.tile(pair, VERY_WIDE))
    )
    assert many.losses == pytest.approx(few.losses, rel=1e-9)
    assert many.predictions == pytest.approx(few.predictions, rel=1e-9, abs=1e-300)


RULES = {
    **built_in_rules(),
    "mean": {"state": {"S": ["1", "S + h*l + avg(r^2)"]}, "weight": "1/(S + t)"},
    "idle": {"state": {"Q": ["0", "Q + max(l - 0.999999, 0)"]}, "weight": "Q"},
    "share": {"state": {"W": ["1", "W*exp(-l)"]}, "weight": "W", "share": "0.9*v + 0.1/n"},
    "fading": {"state": {"W": ["1", "W*(1 + l)/20"]}, "weight": "W"},
    "steep": {"state": {"R": ["0", "R + r"]}, "weight": "exp(100*R)"},
}


@pytest.mark.parametrize("name", RULES)
@pytest.mark.parametrize("rounded", [False, True])
def test_a_rule_is_streamed_as_it_is_played(name, rounded, both_ways):
    rule, table = Rule(name, **RULES[name]), losses(LONG, 2001)
    table = table.round() if rounded else table
    params = {"eta": 0.25} if "eta" in rule.vocabulary else {}
    values = {"m": table[::-1]} if "hints" in RULES[name] else None
    both_ways(rule, table, params=params, values=values, tolerance=1e-8)


def test_a_product_that_is_the_weight_keeps_its_ratios_as_it_fades():
    table = np.tile([[0.0, 1.0], [1.0, 0.0]], (400, 1000))
    trace = boundlab.run(Rule(**RULES["fading"]), table)
    assert trace.losses[-2:] == pytest.approx([1 / 2, 1 / 3])


def test_a_streamed_rule_keeps_a_mean_of_tiny_losses_and_weights():
    rule = Rule(state={"L": ["0", "L + l"]}, weight="1e-150/(1 + L)")
    trace = boundlab.run(rule, np.tile([0, 1e-200], (2, 1000)))
    assert trace.losses == pytest.approx([5e-201] * 2, rel=1e-9, abs=0)


@pytest.mark.parametrize("weight", ["1 - L", "min(1, 1 - L)", "exp(L)*(1 - L)"])
def test_a_streamed_rule_is_refused_a_negative_weight(weight):
    rule, table = Rule(state={"L": ["0", "L + l"]}, weight=weight), np.zeros((4, 2000))
    table[:, 7] = 0.75
    with pytest.raises(BoundlabError, match="is negative on trial 3, for expert 8 of 2000"):
        boundlab.run(rule, table)


@pytest.mark.parametrize("name", ["hedge", "adahedge", "boa", "halving", "eg", "exp3"])
@pytest.mark.parametrize("bad", [1.5, -1e-300, np.inf])
def test_a_bad_number_on_the_last_trial_is_refused(name, bad):
    table, params = losses().round(), {} if name in ("adahedge", "halving") else {"eta": 0.1}
    table[-1, -1] = bad
    with pytest.raises(BoundlabError, match=f"on trial {LONG} is"):
        boundlab.run(
            name, table, np.ones(LONG) if name in ("halving", "eg") else None, params=params
        )


def test_an_expert_who_is_absent_late_is_charged_the_learners_loss():
    table = losses()
    table[-2, 0] = np.nan
    trace = boundlab.run("hedge", table, params={"eta": 0.5})
    table[-2, 0] = trace.losses[-2]
    assert_alike(trace, boundlab.run("hedge", table, params={"eta": 0.5}), 1e-11)


def test_the_layout_of_a_table_changes_nothing(both_ways):
    table = np.asfortranarray(losses(9))[::-1]
    table.flags.writeable = False
    both_ways("fixed-share", table, params={"eta": 1, "alpha": 0.1})


@pytest.mark.parametrize("name", sorted(EVERY_LEARNER.keys() - LEARNERS.keys()))
def test_a_bandit_with_many_arms_sees_only_those_that_it_draws(name):
    learner, table = EVERY_LEARNER[name], losses(LONG, 2003)
    params = {key: PARAMS[key] for key in learner.parameters}
    trace = boundlab.run(name, table, params=params)
    assert_close((trace.weights * table).sum(axis=1), trace.losses)
    unseen = np.where(np.arange(2003) == trace.predictions[:, None], table, 1 - table)
    assert_close(boundlab.run(name, unseen, params=params).weights, trace.weights, 0)


def test_an_arm_among_many_is_drawn_by_its_running_total():
    rng = np.random.default_rng(3)
    masses = rng.integers(1, 9, 5003) * (rng.random(5003) < 0.02) * 1.0
    uniforms = [0, *rng.random(500), np.nextafter(1, 0)]
    arms = [bandits._drawing(5003)(masses, uniform) for uniform in uniforms]
    assert arms == masses.cumsum().searchsorted(masses.sum() * np.array(uniforms), "right").tolist()


@pytest.mark.parametrize("ends", [(0, 1), (-1, 1), (0.5, 2), (-2, -1), (-1, 0), (-1, -0.0)])
@pytest.mark.parametrize("value", [-2, -1, -5e-324, -0.0, 0, 0.5, 1, 2, np.inf, -np.inf, np.nan])
def test_the_quick_test_of_a_range_is_exact(ends, value):
    values = np.array([sum(ends) / 2, value])
    assert range_test(*ends)(values) == (ends[0] <= value <= ends[1])
