"""Rules play what their formulas say, in floats and in balls."""

import math
import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st

import boundlab
from boundlab import BoundlabError, Formula, Rule
from boundlab.checking.request import Request
from boundlab.core.sequence import Sequence
from boundlab.formulas.tree import Name, call
from boundlab.learners import built_in
from boundlab.learners.rules import fixed_point, scaled
from boundlab.learners.rules.files import built_in_rules
from boundlab.numerics.balls import ball
from boundlab.problem.build import build_for_run

RATE = {"params": {"eta": "(0, inf)"}}
HEDGES = {
    "totals": {"state": {"L": ["0", "L + l"]}, "weight": "exp(-eta*L)"},
    "products": {"state": {"W": ["1", "W*exp(-eta*l)"]}, "weight": "W"},
    "quotients": {"state": {"W": ["1", "W/exp(eta*l)"]}, "weight": "sqrt(W^2)"},
    "powers": {"state": {"L": ["0", "l + L"]}, "weight": "exp(eta)^(-L)"},
    "regrets": {"state": {"R": ["0", "R + r"]}, "weight": "exp(eta*R)"},
    "differences": {"state": {"W": ["1", "W - W*(1 - exp(-eta*l))"]}, "weight": "max(W, 0)"},
    "leads": {"state": {"L": ["0", "L + l"]}, "weight": "exp(eta*(min_i(L) - L))"},
}
LOSSES = np.random.default_rng(0).random((40, 3)).round(2)


@pytest.mark.parametrize("table", HEDGES.values(), ids=HEDGES)
def test_each_spelling_of_hedge_survives_a_comeback_from_far_below_floats(table):
    losses = np.array([[0.0, 1.0]] * 300 + [[1.0, 0.0]] * 310)
    ours = boundlab.run(Rule(**RATE, **table), losses, params={"eta": 5}, prior=[1, 3])
    theirs = boundlab.run("hedge", losses, params={"eta": 5}, prior=[1, 3])
    assert ours.losses == pytest.approx(theirs.losses, abs=1e-9)
    assert ours.final_weights[1] > 0.999


@pytest.mark.parametrize("eta", [50, 500], ids=["within long doubles", "below them"])
@pytest.mark.parametrize(
    "table",
    [
        HEDGES["regrets"],
        {"state": {"W": ["1", "W*exp(eta*r)"]}, "weight": "W"},
        HEDGES["products"] | {"share": "v"},
    ],
)
def test_a_rule_that_goes_trial_by_trial_loses_no_weight(table, eta, monkeypatch):
    monkeypatch.setattr("boundlab.core.sequence._BLOCK", 100)
    losses = np.array([[0.0, 1.0]] * 60 + [[1.0, 0.0]] * 65)
    ours, theirs = (
        boundlab.run(learner, losses, params={"eta": eta}, watch=[0, 1])
        for learner in (Rule(**RATE, **table), "hedge")
    )
    assert ours.losses == pytest.approx(theirs.losses, abs=1e-9)
    assert ours.log_weights == pytest.approx(theirs.log_weights, abs=1e-8)


@pytest.mark.parametrize("T", [20, 60], ids=["one by one", "by guessing"])
@pytest.mark.parametrize("scale", [2.0**-560, 2.0**-900])
def test_regret_matching_plays_alike_on_tiny_losses(scale, T):
    losses = np.random.default_rng(0).random((T, 3))
    usual, tiny = (boundlab.run("regret-matching", losses * x).losses for x in (1, scale))
    assert tiny / scale == pytest.approx(usual)


def test_a_share_step_is_fixed_share():
    rule = Rule(
        params={"eta": "(0, inf)", "alpha": "(0, 1)"},
        share="(1 - alpha)*v + alpha/n",
        **HEDGES["products"],
    )
    params = {"eta": 2, "alpha": 0.1}
    expected = boundlab.run("fixed-share", LOSSES, params=params).losses
    assert boundlab.run(rule, LOSSES, params=params).losses == pytest.approx(expected)


@pytest.mark.parametrize("shape", [(30, 3), (20, 4, 3)], ids=["one game", "a batch"])
def test_the_unchecked_loop_shares_as_the_careful_one_does(shape, monkeypatch):
    rule = Rule(state={"W": ["2", "W*(1 + r/2)"]}, weight="W", share="(t*v + v^2 + 1/n)/(t + 1)")
    request = Request(learner=rule)
    problem, point = build_for_run(request.load_learner(), request), {"n": 8, "T": shape[0]}
    game = Sequence.of_losses(np.random.default_rng(0).random(shape))
    game = replace(game, multiplicities=(1, 5, 2), shares=(3, 1, 1))
    with monkeypatch.context() as patch:
        patch.setattr("boundlab.learners.rules.play.RulePlay.update", None)
        quick = problem.play(point, game, None)
    monkeypatch.setattr("boundlab.learners.rules.unchecked.can_play", lambda rule: False)
    assert quick.weights == pytest.approx(problem.play(point, game, None).weights)


def test_a_negative_weight_is_refused_however_small():
    rule = Rule(state={"R": ["0", "R + r"]}, weight="exp(800*R)*(1 + R)")
    with pytest.raises(BoundlabError, match="is negative"):
        boundlab.run(rule, [[0, 1]] * 4)


def test_a_product_may_not_turn_negative_after_it_has_faded():
    losses = np.vstack([np.full((398, 3), 0.6), [[0, 0, 1], [0.5, 0.5, 0]]])
    with pytest.raises(BoundlabError, match="is negative on trial 400, for expert 3"):
        boundlab.run(Rule(state={"W": ["1", "W*(1 - 1.5*l)"]}, weight="W"), losses)


def test_a_share_step_does_not_hide_a_negative_weight():
    rule = Rule(state={"W": ["1", "W*(1 - 9*l/8)"]}, weight="W", share="v/2 + 1/n")
    with pytest.raises(BoundlabError, match="is negative on trial 1, for expert 2"):
        boundlab.run(rule, [[0, 1], [0, 0]])


def plain_loop(weight, update, state, losses):
    suffered = []
    for t, row in enumerate(losses, 1):
        w = weight(t, *state)
        p = w / w.sum() if w.sum() else np.full(len(row), 1 / len(row))
        suffered.append(p @ row)
        state = update(p @ row - row, row, *state)
    return suffered


def _drift(R, time):
    return np.exp(np.maximum(R + 1, 0) ** 2 / time) - np.exp(np.maximum(R - 1, 0) ** 2 / time)


ZERO, ONE = np.zeros(3), np.ones(3)
BY_HAND = {
    "multiplicative-weights": (lambda t, W: W, lambda r, x, W: (W * (1 - x / 2),), (ONE,)),
    "ml-prod": (lambda t, W: W, lambda r, x, W: (W * (1 + r / 2),), (ONE,)),
    "boa": (lambda t, S: np.exp(S), lambda r, x, S: (S + r / 2 - r * r / 4,), (ZERO,)),
    "ml-poly": (
        lambda t, R, V: R.clip(0) / (1 + V),
        lambda r, x, R, V: (R + r, V + r * r),
        (ZERO, ZERO),
    ),
    "regret-matching": (lambda t, R: R.clip(0), lambda r, x, R: (R + r,), (ZERO,)),
    "regret-matching-plus": (lambda t, Q: Q, lambda r, x, Q: ((Q + r).clip(0),), (ZERO,)),
    "normalhedge-dt": (lambda t, R: _drift(R, 3 * t), lambda r, x, R: (R + r,), (ZERO,)),
    "adanormalhedge": (
        lambda t, R, C: _drift(R, 3 * (C + 1)),
        lambda r, x, R, C: (R + r, C + abs(r)),
        (ZERO, ZERO),
    ),
}


@pytest.mark.parametrize("name", BY_HAND)
def test_built_in_rules_agree_with_plain_loops_in_floats_and_in_balls(name):
    expected = plain_loop(*BY_HAND[name], LOSSES)
    params = {"eta": 0.5} if "eta" in built_in(name).vocabulary else {}
    assert boundlab.run(name, LOSSES, params=params).losses == pytest.approx(expected)
    request = Request(learner=name, params=params)
    problem, point = build_for_run(request.load_learner(), request), {"n": 3, "T": 40}
    trace = problem.play(point, Sequence.of_losses(LOSSES), None)
    with ctx.workprec(400):
        exact = problem.run_in_balls(point, trace).trace.losses
    assert exact.astype(float) == pytest.approx(expected)
    assert max(each.rad() for each in exact) < 1e-30


@pytest.mark.parametrize("shape", [(300, 4), (40, 5, 3)], ids=["one game", "a batch"])
@pytest.mark.parametrize("name", [*BY_HAND][1:])
def test_the_unchecked_loop_agrees_with_the_careful_one(name, shape, monkeypatch):
    losses = np.random.default_rng(0).random(shape)
    losses[:3] = losses[:3, ..., :1]  # while the experts agree, no regret may take a sign
    params = {"eta": 0.5} if "eta" in built_in(name).vocabulary else {}
    request = Request(learner=name, params=params)
    problem, point = build_for_run(request.load_learner(), request), {"n": shape[-1], "T": shape[0]}
    monkeypatch.setattr("boundlab.core.sequence._BLOCK", 100)
    with monkeypatch.context() as patch:
        patch.setattr("boundlab.learners.rules.play.RulePlay.update", None)
        quick = problem.play(point, Sequence.of_losses(losses), None)
    monkeypatch.setattr("boundlab.learners.rules.unchecked.can_play", lambda rule: False)
    careful = problem.play(point, Sequence.of_losses(losses), None)
    assert quick.losses == pytest.approx(careful.losses)
    assert quick.final_weights == pytest.approx(careful.final_weights)


@pytest.mark.parametrize("guesses", [32, 5], ids=["guessed", "given up"])
@pytest.mark.parametrize("shape", [(300, 4), (100, 3, 2)], ids=["one game", "a batch"])
@pytest.mark.parametrize("name", [name for name in [*BY_HAND][1:] if "plus" not in name])
def test_the_fixed_point_agrees_with_the_loop(name, shape, guesses, monkeypatch):
    losses = np.random.default_rng(0).random(shape)
    losses[:3] = losses[:3, ..., :1]
    params = {"eta": 0.5} if "eta" in built_in(name).vocabulary else {}
    request = Request(learner=name, params=params)
    problem, point = build_for_run(request.load_learner(), request), {"n": shape[-1], "T": shape[0]}
    game = replace(Sequence.of_losses(losses), shares=tuple(range(1, shape[-1] + 1)))
    monkeypatch.setattr(fixed_point, "_WINDOW", 30)
    monkeypatch.setattr(fixed_point, "_MOST_GUESSES", guesses)
    with monkeypatch.context() as patch:
        if guesses > 30:  # each guess puts at least one more trial right
            patch.setattr("boundlab.learners.rules.unchecked.Loop.stretch", None)
        quick = problem.play(point, game, None)
    monkeypatch.setattr(fixed_point, "MOST_WEIGHTS", 0)
    plain = problem.play(point, game, None)
    assert quick.weights == pytest.approx(plain.weights, abs=1e-10)
    assert quick.final_weights == pytest.approx(plain.final_weights, abs=1e-10)


def test_the_fixed_point_reads_every_kind_of_variable(monkeypatch):
    unit, rng = "[0, 1]", np.random.default_rng(0)
    ranges = {"inputs": {"l": unit, "x": unit}, "shared": {"y": unit}, "hints": {"m": unit}}
    state = {"S": ["c", "h*y + S - x/t"], "W": ["2", "W/(2 - r)"]}
    rule = Rule(**ranges, own={"c": unit}, state=state, weight="W*exp(c*S/t - m)")
    losses, x, m = rng.random((3, 300, 4))
    values = {"x": x, "m": m, "y": rng.random(300), "c": rng.random(4)}
    monkeypatch.setattr(fixed_point, "_WINDOW", 30)
    with monkeypatch.context() as patch:
        patch.setattr("boundlab.learners.rules.unchecked.Loop.stretch", None)
        quick = boundlab.run(rule, losses, values=values)
    monkeypatch.setattr("boundlab.learners.rules.unchecked.can_play", lambda rule: False)
    assert quick.losses == pytest.approx(boundlab.run(rule, losses, values=values).losses)


@pytest.mark.parametrize("name", ["hedge", "ogd", "ml-poly"])
def test_a_batch_of_one_is_played_as_in_a_larger_batch(name):
    request = Request(learner=name, params={} if name == "ml-poly" else {"eta": 0.5})
    problem, point = build_for_run(request.load_learner(), request), {"n": 3, "T": 20}
    batch = Sequence(LOSSES.reshape(20, 2, 3), np.zeros((20, 2)))
    both, one = (problem.play(point, games, None) for games in (batch, batch.member([1])))
    assert one.game.advice.shape == (20, 1, 3)
    assert one.losses == pytest.approx(both.losses[:, 1:])
    assert one.final_weights == pytest.approx(both.final_weights[1:])


@pytest.mark.parametrize("name", ["ml-prod", "boa"])
def test_a_weight_too_small_for_a_float_comes_back(name):
    losses = np.repeat([[0, 1], [1, 0]], [1200, 3600], axis=0)
    trace = boundlab.run(name, losses, params={"eta": 0.5}, watch=[1])
    assert -2000 < trace.log_weights.min() < -800 and trace.final_weights[1] > 0.9


def test_hints_own_constants_and_shared_values_reach_the_formulas():
    rule = Rule(
        inputs={"x": "[0, 1]"},
        own={"R": "(0, 1]"},
        hints={"m": "[0, 1]"},
        shared={"y": "[0, 1]"},
        state={"L": ["0", "L + abs(x - y)"]},
        weight="exp(-R*L - m)",
    )
    values = {"R": [1, 0.5], "m": [[0, 1], [0.5, 0]], "y": [1, 0]}
    trace = boundlab.run(rule, [[0.25, 1], [1, 0]], values=values)
    second = 1 / (1 + math.exp(0.75 + 0.5))
    assert trace.losses == pytest.approx([(0.25 + math.exp(-1)) / (1 + math.exp(-1)), second])
    for name, wrong, message in (("R", [0, 1], r"lie in \(0, 1\]"), ("y", [1], "shape")):
        with pytest.raises(BoundlabError, match=message):
            boundlab.run(rule, [[0.25, 1], [1, 0]], values=values | {name: wrong})
    with pytest.raises(BoundlabError, match="no values for it"):
        boundlab.run(rule, [[0.25, 1], [1, 0]])


def test_states_are_updated_at_once_and_a_rule_may_know_the_horizon():
    rule = Rule(state={"A": ["1", "B + l"], "B": ["T", "prev(A)"]}, weight="A/(T + 1 - t)")
    trace = boundlab.run(rule, [[1, 0], [1, 0], [1, 0]])
    assert trace.losses == pytest.approx([1 / 2, 4 / 7, 2 / 3])
    assert np.isnan(trace.final_weights).all()


def test_every_built_in_rule_is_read_and_survives_pickling():
    for name, table in built_in_rules().items():
        again = pickle.loads(pickle.dumps(built_in(name)))
        assert (again.name, again.table) == (name, table)
        assert again.definition.claim.relation == "<="


W = {"state": {"W": ["1", "W*(1 - l/2)"]}, "weight": "W"}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"wieght": "1"}, "Unknown key 'wieght'. Did you mean 'weight'"),
        ({"state": {"W": "1"}, "weight": "W"}, "state cannot be"),
        ({"weight": "exp(-l)"}, "In weight: l is known only after the play"),
        ({"weight": "avg(t)"}, "In weight: avg is known only after the play"),
        ({"let": {"z": "r"}, "weight": "exp(z)"}, "In weight: r is known only after the play"),
        ({"shared": {"y": "[0, 1]"}, "weight": "y"}, "In weight: y has no value here"),
        ({"state": {"W": ["l", "W"]}, "weight": "W"}, "In the start of W: l has no value here"),
        ({"state": {"W": ["1", "prev(l)"]}, "weight": "W"}, "must be kept in a state"),
        ({"state": {"W": ["1", "W*etta"]}, "weight": "W"}, "In the update of W: Unknown name"),
        ({"state": {"t": ["1", "t"]}, "weight": "1"}, "'t' is taken"),
        (W | {"hints": {"W": "[0, 1]"}}, "W is defined twice, in hints and in state"),
        (W | {"params": {"beta": "(0, inf)"}}, "beta always has"),
        (W | {"params": {"N": "(0, 1)"}}, "N has a meaning of its own"),
        (W | {"inputs": {"l": "[1, 0]"}}, "lower end"),
        (W | {"inputs": {"l": "[0, pi]"}}, "rational"),
        (W | {"let": {"a": "b", "b": "a"}}, "circle"),
        (W | {"let": {f"a{i}": f"a{i + 1}*a{i + 1}" for i in range(40)} | {"a40": "l"}}, "parts"),
        (W | {"claim": "regret <= W"}, "W is a state"),
        (W | {"hints": {"a": "[0, 1]"}, "claim": "regret <= a"}, "must stand inside sum"),
        (W | {"weight": "2*W", "share": "v"}, "one state, which is its weight"),
        ({"inputs": {"x": "[0, 1]"}, "weight": "1", "claim": "regret <= T"}, "no input l"),
        ({"weight": "__import__('os').getcwd()"}, "In weight: Unexpected"),
    ],
)
def test_a_faulty_table_is_refused_with_its_key(table, message):
    with pytest.raises(BoundlabError, match=message):
        Rule(**table)


@pytest.mark.parametrize(
    ("update", "message"),
    [
        ("W - l", "the weight, W, is negative on trial 3, for expert 2 of 2, where W = -1"),
        ("W - 2*r^2 - l", "the weight, W, is negative on trial 2, for expert 2 of 2"),
        ("W/l", "the update of W, W/l, is undefined.* on trial 1, for expert 1 of 2.*l = 0"),
        ("W*ln(t - 1)", "the update of W, .* on trial 1"),
    ],
)
def test_a_failure_in_play_names_the_key_and_the_place(update, message):
    with pytest.raises(BoundlabError, match=message):
        boundlab.run(Rule(state={"W": ["1", update]}, weight="W"), [[0, 1]] * 4)


def _trees():
    leaves = st.sampled_from([Name("x"), Name("y"), Formula.of(2).tree, Formula.of(0).tree])
    return st.recursive(
        leaves,
        lambda parts: st.one_of(
            st.builds(call, st.sampled_from(["+", "-", "*", "/", "max", "min", "^"]), parts, parts),
            st.builds(call, st.sampled_from(["neg", "abs", "sqrt", "exp", "ln"]), parts),
            st.builds(call, st.just("ifpos"), parts, parts, parts),
        ),
        max_leaves=5,
    )


@settings(max_examples=300)
@given(_trees(), st.sampled_from([-1.5, 0.0, 0.75]), st.sampled_from([-2.0, 0.0, 0.375]))
def test_scaled_floats_agree_with_balls(tree, x, y):
    with ctx.workprec(200), np.errstate(all="ignore"):
        exact = ball(Formula(tree).exact({"x": arb(8 * x), "y": arb(y)}))
        values = {"x": (np.array(x), np.array(3.0)), "y": np.array(y)}
        found = scaled.compile_plain(tree, frozenset("x"))(values)
    if exact.is_finite() and exact.rad() < 1e-30 and abs(exact) < 1e12:
        assert found == pytest.approx(float(exact), rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("scale", ["1", "10^(-307)", "1.7*10^308"])
def test_the_scale_of_the_weights_changes_nothing(scale):
    rule = boundlab.Rule(state={"S": ["0", "S + r"]}, weight=f"{scale}*exp(min(S, 0)/100)")
    losses, regrets = np.random.default_rng(0).random((20, 4)), np.zeros(4)
    for row, found in zip(losses, boundlab.run(rule, losses).losses, strict=True):
        assert found == pytest.approx(np.average(row, weights=np.exp(regrets.clip(max=0) / 100)))
        regrets += found - row


def test_a_state_may_be_the_same_for_every_expert():
    rule = boundlab.Rule(state={"S": ["1", "1 + h"]}, weight="S")
    assert boundlab.run(rule, [[0, 1], [1, 1], [0, 0.5]]).losses.tolist() == [0.5, 1, 0.25]


@pytest.mark.parametrize(
    "update",
    [
        "S + avg(l*x) - y*l",
        "ifpos(S - m, S/2, S + max(r, 0, h - x))",
        "S + avg(c)*r + avg(t)/99",
        "S - max_i(S) + min_i(r*c) + sum_i(c)*r/sum_i(1)",
    ],
)
def test_the_unchecked_loop_reads_means_cases_and_other_variables(update, monkeypatch):
    unit, rng = "[0, 1]", np.random.default_rng(0)
    ranges = {"inputs": {"l": unit, "x": unit}, "shared": {"y": unit}, "hints": {"m": unit}}
    rule = boundlab.Rule(**ranges, own={"c": unit}, state={"S": ["0", update]}, weight="exp(S - m)")
    losses, x, m = rng.random((3, 60, 4))
    values = {"x": x, "m": m, "y": rng.random(60), "c": rng.random(4)}
    monkeypatch.setattr("boundlab.core.sequence._BLOCK", 100)
    with monkeypatch.context() as patch:
        patch.setattr("boundlab.learners.rules.play.RulePlay.update", None)
        quick = boundlab.run(rule, losses, values=values)
    monkeypatch.setattr("boundlab.learners.rules.unchecked.can_play", lambda rule: False)
    assert quick.losses == pytest.approx(boundlab.run(rule, losses, values=values).losses)


@pytest.mark.parametrize("shape", [(60, 3), (20, 40)], ids=["narrow", "wide"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("prev(B) + r", "prev(A)"),
        ("A/2 + prev(B)/3 + r", "B/2 - prev(A)*h"),
        ("A + r*sum_i(t)/n/t", "B + (r + l)*(r + l) - (r + l)"),
        ("r", "min(prev(A), B + l, h)"),
    ],
)
def test_states_that_are_overwritten_still_change_at_once(first, second, shape, monkeypatch):
    rule = Rule(state={"A": ["0", first], "B": ["1", second]}, weight="exp(A - B/2)")
    rng = np.random.default_rng(0)
    play = partial(boundlab.run, rule, rng.random(shape), prior=rng.random(shape[1]))
    with monkeypatch.context() as patch:
        patch.setattr("boundlab.learners.rules.play.RulePlay.update", None)
        quick = play()
    monkeypatch.setattr("boundlab.learners.rules.unchecked.can_play", lambda rule: False)
    assert quick.losses == pytest.approx(play().losses)


@pytest.mark.parametrize("shape", [(60, 3), (20, 4, 3)], ids=["by guessing", "one by one"])
def test_a_total_over_a_crowd_counts_each_expert(shape, monkeypatch):
    rule = Rule(state={"S": ["0", "S + r*sum_i(l)/n"]}, weight="exp(S - max_i(S))")
    request = Request(learner=rule)
    problem, point = build_for_run(request.load_learner(), request), {"n": 8, "T": shape[0]}
    losses = np.random.default_rng(0).random(shape)
    with monkeypatch.context() as patch:
        patch.setattr("boundlab.learners.rules.play.RulePlay.update", None)
        crowd = replace(Sequence.of_losses(losses), multiplicities=(1, 5, 2))
        quick = problem.play(point, crowd, None)
    monkeypatch.setattr("boundlab.learners.rules.unchecked.can_play", lambda rule: False)
    singly = Sequence.of_losses(losses.repeat((1, 5, 2), axis=-1))
    assert quick.losses == pytest.approx(problem.play(point, singly, None).losses)


def test_a_mean_may_be_of_a_constant():
    rule = boundlab.Rule(state={"L": ["0", "L + l*(avg(1) + 1)"]}, weight="2^(-L)")
    assert boundlab.run(rule, [[0, 1], [0, 1]]).losses == pytest.approx([0.5, 0.2])


def test_a_range_may_not_end_beyond_the_floats():
    with pytest.raises(boundlab.BoundlabError, match="below 1e300"):
        Rule(own={"c": "[0, 1e400]"}, state={"L": ["0", "L + l"]}, weight="exp(-L)")
