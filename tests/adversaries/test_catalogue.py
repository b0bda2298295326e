import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundlab
from boundlab import strategies
from boundlab.adversaries import splitting
from boundlab.adversaries.catalogue import ADVERSARIES
from boundlab.adversaries.fixed_cases import for_false_bounds, for_faulty_code, underflows
from boundlab.adversaries.mutation import mutants, repeat_ending
from boundlab.adversaries.spec import GameSpec
from boundlab.adversaries.variation import varied
from boundlab.core.sequence import Sequence, checked_sequence
from boundlab.core.setting import Setting
from zoo import valid
from zoo.cases import average, hedge, majority

VOTE = Setting("zero-one", "vote", True)
SETTINGS = [VOTE, Setting("square", "vovk", False), Setting("log", "average", True)]
ADVERSARIES = [
    *dict.fromkeys(
        entry.propose
        for entry in (*ADVERSARIES, *for_false_bounds(), *for_faulty_code(), *underflows())
    )
]


@settings(max_examples=8)
@given(st.integers(1, 9), st.integers(1, 30), st.integers(1, 3), st.sampled_from(SETTINGS))
@pytest.mark.slow
def test_every_game_and_its_mutants_are_legal(n, T, size, setting):
    margin, rng = 0.001 * (setting.loss == "log"), np.random.default_rng(n * T)
    k = min(T - 1, 2) if n > 1 else 0
    aims = {} if k is None else {"k": k, "m": 1 + bool(k)}
    spec = GameSpec(n=n, T=T, size=size, setting=setting, margin=margin, aims=aims)
    for batch in filter(None, (propose(spec, rng) for propose in ADVERSARIES)):
        for games in (varied(spec, x, rng) for x in (batch, mutants(batch.member(0), spec, rng))):
            assert games.n == n
            assert games.advice.min() >= margin
            checked_sequence(games.advice[:, -1], games.outcomes[:, -1], setting)


@pytest.mark.parametrize(("n", "j"), [(2, 0), (5, 3), (16, 2)])
@pytest.mark.parametrize("learner", [valid.WeightedMajority, valid.Halving])
def test_the_lower_bound_holds_against_any_vote(learner, n, j):
    T = n.bit_length() - 1 + 2 * j
    game = splitting.lower_bound(GameSpec(n=n, T=T, size=1, setting=VOTE), np.random.default_rng(0))
    player, mistakes = learner(n), np.zeros(n)
    for advice in game.advice[:, 0]:
        player.update(advice, outcome := 1 - player.predict(advice))
        mistakes += advice != outcome
    assert mistakes.min() <= j


def test_even_splits_never_make_everybody_err():
    spec = GameSpec(n=6, T=60, size=30, setting=VOTE, rate=2)
    game = splitting.even_splits(spec, np.random.default_rng(0))
    assert np.ptp(game.advice, axis=-1).all()


class Contrarian:
    def __init__(self, n, T, rng):
        self.n = n

    def advice(self):
        return np.arange(self.n) % 2

    def outcome(self, prediction):
        return prediction < 0.5


def coin_flips(n, T, rng):
    return rng.integers(2, size=(T, n)), rng.integers(2, size=T)


@pytest.mark.parametrize(
    "case", [majority(valid.WeightedMajority), hedge(valid.Hedge), average(valid.weighted_average)]
)
def test_own_adversaries_play_against_every_shape(case):
    drawn = strategies.games(loss="zero-one")
    for name, own in {
        "Contrarian": Contrarian,
        "coin_flips": coin_flips,
        "adversary 1": drawn,
    }.items():
        result = case.check(adversaries=[own], budget=2500)
        assert result.verdict == "unrefuted"
        assert result.games[name]


@pytest.mark.parametrize(
    ("adversary", "message"),
    [
        (3, "must be a function"),
        (lambda n, T, rng: 1 / 0, "ZeroDivisionError"),
        (lambda n, T, rng: "game", "must give a pair"),
        (lambda n, T, rng: (np.full((T, n), 2), np.zeros(T)), r"a number in \[0, 1\]"),
    ],
)
def test_a_broken_adversary_is_an_error_and_no_verdict(adversary, message):
    with pytest.raises(boundlab.BoundlabError, match=message):
        hedge(valid.Hedge).check(adversaries=[adversary], budget=3000)


@settings(max_examples=20)
@given(strategies.games(n=3, loss="log", margin=0.01))
def test_the_strategy_keeps_to_its_loss(game):
    advice, outcomes = game
    assert advice.shape == (len(outcomes), 3)
    assert advice.min() >= 0.01 and advice.max() <= 0.99
    assert {*outcomes} <= {0, 1}


def test_a_repeated_ending_ends_on_a_loop_of_the_last_trials():
    parent = Sequence(np.arange(10).reshape(5, 2) / 10, np.zeros(5))
    spec, rng = GameSpec(n=2, T=40, size=1, setting=SETTINGS[1]), np.random.default_rng(0)
    for _ in range(10):
        advice = repeat_ending(parent, 2, spec, rng).advice[:, 0]
        assert {*advice[5:28, 0]} == {0.6, 0.8}
        assert (advice[5:26] == advice[7:28]).all()
