"""Decaying Past by a sum of exponentials, against its definition."""

import tracemalloc
from dataclasses import replace
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest

import boundlab
from boundlab.core.setting import Setting
from boundlab.formulas.parameters import Parameters
from boundlab.learners import LEARNERS
from boundlab.learners.tracking import decaying
from tests import literal
from tests.learners.cases import Case, assert_close, random_game

SQUARE = Setting("square", "vovk", False)


@pytest.mark.parametrize("gamma", [1e-9, 0.1, 0.5, 1, 2, 3.7, 10])
@pytest.mark.parametrize("T", [33, 6000])
def test_the_exponentials_fit_every_gap(gamma, T):
    weights, rates = decaying.exponentials(gamma, T)
    gaps = np.arange(decaying.BLOCK + 1.0, T + 1)
    assert_close((weights * np.exp(-gaps[:, None] * rates)).sum(axis=1) * gaps**gamma, 1)
    assert weights.min() >= 0 and len(weights) < 8 * np.log(T) + 5


@pytest.mark.parametrize("gamma", ["1", "0.3", "sqrt(7)", "1e-400", "60"])
def test_it_matches_the_literal_version(gamma):
    """No fit passes its check at gamma = 60, so there the exact rule plays."""
    game = random_game(np.random.default_rng(0), SQUARE, 70, 3)
    case = Case("decaying-past", SQUARE, {"eta": "2", "alpha": "1/(t + 2)", "gamma": gamma}, game)
    assert_close(case.play().predictions, case.literally().predictions)


@pytest.mark.parametrize("name", ["decaying-past", "uniform-past", "fixed-share", "share-theta"])
def test_an_uneven_prior_takes_a_tracker_into_logarithms_in_mid_game(name):
    advice = np.tile([0.05, 1, 0.02], (70, 1))
    advice[5] = 1e-200, 1, 1e-200
    values = {"eta": "1", "alpha": "1e-60", "gamma": "1", "theta": "0.1"}
    params, prior = {key: values[key] for key in LEARNERS[name].parameters}, (10**95, 1, 10**95)
    ours = boundlab.run(name, advice, np.ones(70), loss="log", params=params, prior=prior)
    truth = literal.replay(name, advice, np.ones(70), params=params, loss="log", prior=prior)
    assert_close(ours.losses, truth.losses, 1e-10)


@pytest.mark.parametrize(
    ("trials", "n", "options"),
    [(1500, 5, {}), (100, 700, {}), (100, 3, {"batch": (40,)}), (100, 3, {"absences": True})],
)
@pytest.mark.parametrize("setting", [SQUARE, Setting("log", "average", True)])
def test_it_matches_the_exact_rule_in_every_weight(setting, trials, n, options):
    game = random_game(np.random.default_rng(1), setting, trials, n, **options)
    if "batch" in options:
        game = replace(game, thresholds=np.full(game.outcomes.shape, 0.45))
    case = Case("decaying-past", setting, {"eta": "1", "alpha": "0.01", "gamma": "1"}, game)
    fast = case.play(watch=range(n))
    with patch.object(decaying, "exponentials", return_value=None):
        exact = case.play(watch=range(n))
    assert_close(fast.losses, exact.losses, 1e-10)
    assert_close(fast.log_weights, exact.log_weights, 1e-10)
    assert not np.array_equal(fast.log_weights, exact.log_weights)


@pytest.mark.parametrize(
    ("name", "shape", "params"),
    [("decaying-past", (1500, 1000), {}), ("subset-fixed-share", (300, 20), {"m": 4})],
)
def test_no_history_of_the_weights_is_kept(name, shape, params):
    advice, params = np.random.default_rng(0).random(shape), {"eta": 1, "alpha": 0.01, **params}
    boundlab.run(name, advice[:40], params=params)
    tracemalloc.start()
    boundlab.run(name, advice, params=params)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6e6


def test_a_short_game_of_a_million_experts_is_not_refused():
    parameters = Parameters({}, {"n": 10**6, "T": 30, "alpha": Fraction(1, 9), "gamma": 1})
    assert LEARNERS["decaying-past"].work(10**6, SQUARE, parameters) == 10**6


def test_a_prior_that_needs_the_whole_past_puts_the_game_under_its_limit():
    advice, params = np.zeros((110_000, 2)), {"eta": 1, "alpha": 0.01, "gamma": 9}
    with pytest.raises(boundlab.BoundlabError, match=r"too slow .* no tiny prior"):
        boundlab.run("decaying-past", advice, params=params, prior=(1, 1e-99))
