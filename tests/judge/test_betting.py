"""Randomised code is refuted only by a bet."""

import math
import random
import time

import numpy as np
import pytest

import boundlab
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.formulas.parameters import Parameters
from boundlab.judge.betting import FALSE_ALARM_RATE, Gambler, Stakes
from boundlab.usercode.learner import UserCode
from boundlab.usercode.randomness import sources_of
from zoo import faulty, valid
from zoo.cases import hedge, sampler


def test_a_fair_game_is_won_no_more_often_than_delta():
    rng, gamblers = np.random.default_rng(0), [Gambler(0.1) for _ in range(300)]
    for gambler in gamblers:
        gambler.bet(2.0 * rng.integers(2, size=50))
    assert 0 < sum(gambler.won for gambler in gamblers) <= 30


def test_the_stakes_never_add_up_to_more_than_the_rate():
    stakes = Stakes()
    assert sum(stakes.gambler().delta for _ in range(1000)) < FALSE_ALARM_RATE


def test_runs_to_win():
    assert Gambler(2.0**-20).runs_to_win(2) == pytest.approx(20)
    assert Gambler(0.1).runs_to_win(1) == math.inf


@pytest.mark.slow
def test_a_faulty_sampler_loses_a_bet():
    result = sampler(faulty.DrawsUniformly, beta=0.5).check()
    assert result.randomised
    assert result.witness.evidence["runs"] > 10
    assert result.witness.loss > result.witness.evidence["bound"]


@pytest.mark.parametrize("chance", [0.5, 0.99, 0.9999, 1 - 1e-7])
def test_code_that_nearly_always_repeats_a_bad_run_is_not_refuted(chance):
    """It contradicts the best expert with that chance, so its mean loss is at most its bound."""

    def code(advice, outcomes):
        return 1 - advice[:, 0] if random.random() < chance else advice[:, 0]

    options = {
        "loss": "absolute",
        "allowance": 0,
        "sequences": [([[0, 1]], [0])],
        "params": {"n": 2, "T": 1},
        "budget": 1,
    }
    result = boundlab.check(code, f"loss <= {chance} + best", **options)
    assert result.verdict == "unrefuted"


def test_code_that_takes_a_seed_and_never_draws_is_refuted_as_deterministic():
    result = hedge(lambda n, eta, seed: faulty.LeaderForADraw(n, eta), eta=0.2).check()
    assert (result.verdict, result.randomised) == ("refuted", False)


def test_seeded_code_gives_the_same_result_and_global_generators_are_restored():
    before = random.getstate(), np.random.get_state()[1].tolist()
    first, again = (sampler(valid.GlobalSampler, beta=0.5).check(budget=1500) for _ in range(2))
    assert first == again
    assert before == (random.getstate(), np.random.get_state()[1].tolist())


def test_a_lower_bound_on_a_sampler_is_refused():
    with pytest.raises(boundlab.BoundlabError, match="mean loss"):
        boundlab.check(valid.Sampler, "loss >= best", loss="zero-one", params={"beta": 0.5})


@pytest.mark.parametrize("generator", [random.Random, np.random.default_rng])
def test_code_seeded_by_the_clock_is_refused(generator):
    def clocked(n, beta):
        return valid.Sampler(n, beta, generator(int(time.time())))

    with pytest.raises(boundlab.BoundlabError, match="from the clock"):
        sampler(clocked, beta=0.5).check()


def test_deterministic_code_that_reads_the_clock_is_not_kept_waiting(monkeypatch):
    def timed(n, eta):
        return time.time() and faulty.LeaderForADraw(n, eta)

    monkeypatch.delattr(time, "sleep")
    assert hedge(timed, eta=0.2).check().verdict == "refuted"


def test_a_rare_draw_from_a_generator_of_its_own_is_under_the_bet():
    def code(advice, outcomes):
        return 1 - advice[:, 0] if np.random.default_rng().random() < 1 - 1e-7 else advice[:, 0]

    options = {"sequences": [([[0, 1]], [0])], "params": {"n": 2, "T": 1}, "budget": 1}
    result = boundlab.check(
        code, "loss <= 1 - 1e-7 + best", loss="absolute", allowance=0, **options
    )
    assert result.verdict == "unrefuted"


def test_a_seeded_sampler_that_peeks_loses_a_bet():
    def peeks(advice, outcomes, eta, rng):
        noisy = rng.gumbel(size=advice.shape) - eta * abs(advice - outcomes[:, None]).cumsum(axis=0)
        return advice[np.arange(len(advice)), noisy.argmax(axis=1)]

    assert hedge(peeks).check().witness.fault.kind == "look-ahead"


@pytest.mark.slow
def test_a_samplers_witness_is_short_and_shows_means():
    class Explores(valid.Sampler):
        def predict(self, advice):
            return self.rng.choice(advice) if self.rng.random() < 0.1 else super().predict(advice)

    long = [([[0, 1]] * 3000, [0] * 3000)]
    result = sampler(Explores, beta=0.1).check(sequences=long)
    assert result.witness.T < 60
    assert result.witness.predictions == pytest.approx(result.witness.losses)
    assert "mean prediction" in str(result)


ON_IMPORT = np.random.default_rng(1)


def test_a_generator_that_was_made_on_import_is_noticed_before_it_is_used():
    class DrawsRarely:
        def __init__(self, n): ...

        def predict(self, advice):
            return ON_IMPORT.random() if len(advice) > 99 else 0.5

        def update(self, advice, outcome): ...

    def draws(code):
        game, point = Sequence(np.zeros((2, 2)), np.zeros(2)), {"n": 2, "T": 2}
        setting = Setting("absolute", None, False)
        return sources_of(UserCode(code, "code"), setting, Parameters({}, point), game).draws

    assert draws(DrawsRarely) and not draws(valid.Bayes)
