"""One rule, however it is played: against the literal version, in batches, in rounds, in balls."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import boundlab
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.core.trace import Scripted, Trials
from boundlab.numerics.arrays import Undecided
from tests import literal
from tests.learners.cases import (
    LEARNERS,
    Case,
    assert_close,
    cases,
    random_case,
    random_game,
    settings_of,
    statistic,
)

every_learner = pytest.mark.parametrize("name", LEARNERS)


def _assert_same(ours, theirs):
    for part in ("predictions", "losses", "final_weights"):
        assert_close(getattr(ours, part), getattr(theirs, part), 1e-11)


def _in_balls(case, played, truth):
    """Each ball with its true value. A voter needs no balls for its weights."""
    parts = ("predictions", "losses", "final_weights")
    for part in parts[:2] if case.name in literal.VOTERS else parts:
        yield from zip(getattr(played, part), getattr(truth, part), strict=True)


def _assert_encloses(case):
    truth = case.literally()
    with ctx.workprec(1500):
        try:
            played = case.play(case.game.in_balls())
        except Undecided:
            # These two branch on a tie between inexact losses, which no ball can confirm.
            assert case.name in ("follow-the-leader", "adahedge")
            assert case.setting.loss == "hellinger" or np.isnan(case.game.advice).any()
            return
        misses = np.array(truth.predictions, dtype=float) - case.game.outcomes
        at_a_corner = case.setting.function.has_corner and (abs(misses) < 1e-30).any()
        for ours, true in _in_balls(case, played, truth):
            if true == np.inf:
                assert ours == np.inf
            elif at_a_corner and ours.rad() > 1e-35:  # no ball can tell which slope was meant
                assert ours.contains(arb(str(true)))
            else:
                assert abs(ours - arb(str(true))) < 1e-35 * (1 + abs(float(true)))


def test_balls_cover_both_slopes_where_a_prediction_is_exactly_right():
    game = Sequence(np.array([[0.1, 0, 1], [1, 1, 0], [0, 1, 1]]), np.array([0.0, 1, 0]))
    _assert_encloses(Case("ogd", Setting("absolute", "average", False), {"eta": "sqrt(2)"}, game))


def test_every_learner_has_a_literal_version():
    assert literal.LEARNERS.keys() == LEARNERS.keys()


@every_learner
def test_floats_and_balls_match_the_literal_version_in_every_setting(name):
    for seed, setting in enumerate(settings_of(name)):
        case = random_case(np.random.default_rng(seed), name, setting, trials=(4, 6))
        _assert_same(case.play(), case.literally())
        _assert_encloses(case)


@every_learner
@pytest.mark.parametrize("absences", [False, True])
@settings(max_examples=8)
@given(data=st.data())
def test_floats_and_balls_match_the_literal_version(name, absences, data):
    case = data.draw(cases(name, absences=absences))
    _assert_same(case.play(), case.literally())
    _assert_encloses(case)


@every_learner
@settings(max_examples=6)
@given(data=st.data())
def test_coarse_balls_still_hold_the_truth(name, data):
    """At 24 bits the comparisons fail often, and at 120 any stray float would stand out."""
    case = data.draw(cases(name))
    truth = case.literally()
    with ctx.workprec(data.draw(st.sampled_from([24, 120]))):
        try:
            played = case.play(case.game.in_balls())
        except Undecided:
            assume(False)
    with ctx.workprec(300):
        for ours, true in _in_balls(case, played, truth):
            assert ours.overlaps(arb(str(true)) + arb(0, 1e-60))


@every_learner
@settings(max_examples=5)
@given(data=st.data(), absences=st.booleans())
def test_a_batch_is_its_games_played_singly_in_blocks_or_in_rounds(name, absences, data):
    case = data.draw(cases(name, batch=(20,), absences=absences, trials=(1, 4, 12, 40)))
    batch, game = case.play(), case.game.member(7)
    single = case.play(game)
    _assert_same(replace(batch.member(7, game.T), final_weights=batch.final_weights[7]), single)
    with patch("boundlab.core.sequence._BLOCK", 3 * game.columns):
        _assert_same(case.play(game), single)
    run = LEARNERS[name].player(case.setting, case.parameters(game), game)
    assert_close(Trials().play(run, Scripted(game), game.T).predictions, single.predictions, 1e-11)


@pytest.mark.parametrize(
    ("name", "update"),
    [
        *(("fixed-share", update) for update in ("mix", "max", "projection")),
        *((name, "mix") for name in ("hedge", "adahedge", "variable-share", "ogd")),
    ],
)
def test_a_wide_game_in_blocks_is_the_same_in_rounds(name, update):
    """Many experts take other paths through the arithmetic than a few do."""
    setting = Setting("square", "draw", False, update)
    game = random_game(np.random.default_rng(0), setting, 30, 300)
    values = {"eta": "2", "alpha": "1/(t + 4)"}
    case = Case(name, setting, {key: values[key] for key in LEARNERS[name].parameters}, game)
    with patch("boundlab.core.sequence._BLOCK", 12 * game.columns):
        played = case.play()
    run = LEARNERS[name].player(setting, case.parameters(game), game)
    with patch("boundlab.numerics.weights._MANY", np.inf):
        rounds = Trials().play(run, Scripted(game), game.T)
    assert_close(rounds.predictions, played.predictions)


@every_learner
@settings(max_examples=4)
@given(data=st.data())
def test_an_adaptive_game_is_the_fixed_game_that_it_turns_out_to_be(name, data):
    case = data.draw(cases(name, batch=(20,), trials=(1, 5, 30)))
    thresholds = np.full(case.game.outcomes.shape, 0.45)
    thresholds[10:25] = thresholds[:, 3] = np.nan
    played = case.play(replace(case.game, thresholds=thresholds), watch=[0])
    wanted = np.where(np.isnan(thresholds), case.game.outcomes, played.predictions < 0.45)
    assert (played.game.outcomes == wanted).all()
    again = case.play(played.game, watch=[0])
    _assert_same(played, again)
    assert_close(played.log_weights, again.log_weights, 1e-10)


@pytest.mark.parametrize(
    "name",
    ["leader_changes", "mean_loss", "weight_drop", "gap", "variance", "rate_sum", "rate_rises"],
)
def test_a_statistic_is_the_same_in_a_batch_and_in_narrow_balls(name):
    setting = Setting("square", "draw", False)
    batch = random_game(np.random.default_rng(0), setting, 12, 3, batch=(20,), counts=(1, 5, 2))
    case = Case("hedge", setting, {"beta": "1/3", "eta": "1/t + t/50"}, batch)

    def measured(game):
        parameters = case.parameters(game, game.advice.dtype == object)
        return statistic(name, LEARNERS["hedge"], setting, parameters, game)

    with ctx.workprec(300):
        exact = measured(batch.member(4).in_balls())
    assert_close(measured(batch)[:, 4], exact)
    assert max(each.rad() for each in exact) < 1e-40 < exact[-1]


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("eg", {"eta": 0.5}),
        ("fixed-share-eg", {"eta": 0.5, "alpha": 0.1}),
        ("exp3", {"eta": 0.5}),
        ("tsallis-inf", {}),
        ("adahedge", {}),
        ("ml-poly", {}),
    ],
)
def test_a_wide_game_is_summed_in_parts_to_the_same_result(name, params):
    rng = np.random.default_rng(0)
    game = rng.random((30, 7)), rng.random(30) if name.endswith("eg") else None
    whole = boundlab.run(name, *game, params=params)
    with patch("boundlab.numerics.arrays.ONE_THREAD", 3):
        in_parts = boundlab.run(name, *game, params=params)
    assert in_parts.losses == pytest.approx(whole.losses, rel=1e-9)
