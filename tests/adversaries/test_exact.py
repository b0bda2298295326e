import math
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest

import boundlab
from boundlab.adversaries.exact import solved_games
from boundlab.adversaries.exact.constructions import crowd_game, ladder_game
from boundlab.adversaries.exact.hedging import largest_regret
from boundlab.adversaries.exact.majority import most_mistakes
from boundlab.adversaries.spec import GameSpec
from boundlab.core.setting import Setting

HALF = Fraction(1, 2)
VOTE, DRAW = Setting("zero-one", "vote", True), Setting("absolute", "draw", False)


def replayed(game, beta):
    """The vote's mistakes and the best expert's, in exact arithmetic. Outcomes are 0."""
    weights, mistakes = [Fraction(count) for count in game.multiplicities or [1] * game.columns], 0
    for row in game.advice:
        mistakes += 2 * sum(w for w, x in zip(weights, row, strict=True) if x) >= sum(weights)
        weights = [w * beta if x else w for w, x in zip(weights, row, strict=True)]
    return mistakes, game.advice.sum(axis=0).min()


def brute_force(n, best, beta):
    """Every set of wrong experts on every trial, also where the vote is right."""
    longest = most_mistakes(n, best, beta).high + 2

    @cache
    def value(levels):
        most, weights = 0, [beta**level for level in levels]
        for wrong in product((0, 1), repeat=n):
            after = tuple(sorted(map(sum, zip(levels, wrong, strict=True))))
            if any(wrong) and after[0] <= best and after[-1] <= longest:
                errs = 2 * sum(w * x for w, x in zip(weights, wrong, strict=True)) >= sum(weights)
                most = max(most, errs + value(after))
        return most

    return value((0,) * n)


@cache
def every_majority(levels, best, beta):
    """Every set of wrong experts that makes the vote err, with no bound to cut the search."""
    most, weights = 0, [beta**level for level in levels]
    for wrong in product((0, 1), repeat=len(levels)):
        after = tuple(sorted(map(sum, zip(levels, wrong, strict=True))))
        heavy = sum(w for w, x in zip(weights, wrong, strict=True) if x)
        if after[0] <= best and 2 * heavy >= sum(weights):
            most = max(most, 1 + every_majority(after, best, beta))
    return most


@pytest.mark.parametrize("beta", [HALF, Fraction(1, 5), Fraction(2, 3)])
@pytest.mark.parametrize(("n", "best"), [(1, 2), (2, 3), (3, 2), (4, 1)])
def test_the_solver_agrees_with_brute_force(n, best, beta):
    solved = most_mistakes(n, best, beta)
    assert solved.low == solved.high == brute_force(n, best, beta)


@pytest.mark.parametrize("beta", [HALF, Fraction(3, 10), Fraction(3, 5), Fraction(7, 10)])
@pytest.mark.parametrize(("n", "best"), [(4, 4), (5, 2), (6, 1), (7, 0)])
def test_pruning_loses_no_game(n, best, beta):
    solved = most_mistakes(n, best, beta)
    assert solved.low == solved.high == every_majority((0,) * n, best, beta)
    assert replayed(solved.game(), beta) == (solved.low, best)


@pytest.mark.parametrize(
    ("n", "best", "mistakes"),
    [
        *((n, best, 2 * best + n - 1) for n in (2, 3, 4) for best in (0, 1, 7)),
        *((8, best, mistakes) for best, mistakes in enumerate((5, 8, 10, 12, 15, 17))),
        *((16, 3, 15), (16, 20, 56), (64, 10, 37), (1024, 3, 29), (63, 5, 25)),
    ],
)
def test_known_worst_cases(n, best, mistakes):
    solved = most_mistakes(n, best, HALF)
    assert (solved.low, solved.high) == (mistakes, mistakes)
    game = solved.game(counted=True)
    assert (game.n, *replayed(game, HALF)) == (n, mistakes, best)


def test_too_little_work_leaves_a_true_bracket():
    solved = most_mistakes(63, 5, HALF, work=100)
    assert (solved.low, solved.high) == (24, 25)


def regrets(losses, rates, rivals):
    """Hedge's regret to expert 0 in each game, the games being on the first axis."""
    before = losses.cumsum(axis=1) - losses
    weights = np.exp(-rates[:, None] * before) * [1, rivals]
    own = ((weights * losses).sum(axis=2) / weights.sum(axis=2)).sum(axis=1)
    return own - losses[:, :, 0].sum(axis=1)


@pytest.mark.parametrize("rates", [[0.7] * 4, [3, 2, 1, 0.5], [0.1, 5, 0.1, 5], [50] * 4])
@pytest.mark.parametrize(("rivals", "grain"), [(1, 1), (1, 2), (9, 1)])
def test_the_largest_regret_agrees_with_brute_force(rates, rivals, grain):
    rates = np.array(rates)
    games = np.array([*product(np.linspace(0, 1, grain + 1), repeat=8)]).reshape(-1, 4, 2)
    regret, losses = largest_regret(rates, rivals=rivals, grain=grain)
    assert regret == pytest.approx(regrets(games, rates, rivals).max())
    assert regret == pytest.approx(regrets(losses[None], rates, rivals)[0])


def test_fractional_losses_can_cost_more():
    rates = np.full(100, 2.0)
    assert largest_regret(rates, grain=2)[0] > largest_regret(rates)[0] + 1


def test_the_crowd_breaks_2_4_at_the_least_size():
    game = crowd_game(360, math.log(2))
    assert replayed(game, HALF) == (360, 0)
    assert 2 * Fraction(4, 3) ** 359 <= game.n < 2**150


@pytest.mark.parametrize("beta", [Fraction(3, 10), Fraction(3, 4)])
def test_crowd_and_ladder_come_near_the_bound_at_other_betas(beta):
    def bound(n, best):
        return (best * math.log(1 / beta) + math.log(n)) / math.log(2 / (1 + beta))

    crowd = crowd_game(300, -math.log(beta))
    assert replayed(crowd, beta) == (300, 0)
    assert 0.98 * bound(crowd.n, 0) < 300
    mistakes, best = replayed(ladder_game(64, 100, float(beta)), beta)
    assert best == 100 and mistakes > 0.97 * bound(64, 100)


def test_a_crowd_can_be_given_its_size():
    game = crowd_game(200, math.log(2), n=10**26 + 7)
    assert (game.n, *replayed(game, HALF)) == (10**26 + 7, 200, 0)


@pytest.mark.parametrize(
    ("adversary", "spec"),
    [
        (solved_games.solved_vote, {"n": 8, "T": 20, "setting": DRAW}),
        (solved_games.solved_vote, {"n": 8, "T": 20, "setting": VOTE, "rate": 1e-6}),
        (solved_games.ladder, {"n": 8, "T": 2000, "setting": DRAW}),
        (solved_games.crowd, {"n": 8, "T": 400, "setting": VOTE}),
        (solved_games.solved_draw, {"n": 2, "T": 20, "setting": VOTE}),
    ],
)
def test_adversaries_decline_where_they_do_not_apply(adversary, spec):
    assert adversary(GameSpec(size=1, **spec), np.random.default_rng(0)) is None


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "claim", ["erratum.rounded-down", *(f"loss <= {c}*(m_star + log2(n))" for c in (2.405, 2.408))]
)
def test_constants_just_too_small_are_refuted(claim, seed):
    assert boundlab.check("weighted-majority", claim, seed=seed).verdict == "refuted"
