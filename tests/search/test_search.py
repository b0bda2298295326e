"""The search's power against claims about the built-in learners."""

from dataclasses import asdict

import numpy as np
import pytest

import boundlab
from boundlab.checking.request import Request
from boundlab.problem.space import ParameterSpace
from boundlab.search.runner import Runner
from boundlab.search.schedule import Schedule
from boundlab.search.search import Search
from zoo import valid
from zoo.cases import share


def search(learner, claim, budget, seed=0, **options):
    problem = Request(learner=learner, claim=claim, **options).problems()[0]
    return Search(problem, budget, [seed], shrinks=False).run()


@pytest.mark.parametrize(
    ("learner", "params", "loss", "budget"),
    [
        ("weighted-majority", {"beta": 0.5}, None, 30_000),
        ("randomized-weighted-majority", {"beta": 0.5}, None, 20_000),
        ("hedge", {"eta": 0.2}, None, 20_000),
        ("static-expert", {}, "log", 2_000),
        ("static-expert", {"eta": 2}, "square", 20_000),
        ("fixed-share", {"alpha": 0.01}, "log", 2_000),
        ("uniform-past", {"alpha": 0.01}, "log", 2_000),
    ],
)
def test_main_theorems_are_pressed_hard(learner, params, loss, budget):
    stats = search(learner, learner, budget, params={"n": 64, **params}, loss=loss)
    assert stats.witness is None
    assert stats.closest.cell.ratio >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "claim", "options"),
    [
        ("randomized-weighted-majority", "regret <= 3.2*sqrt(T*ln(n))", {}),
        ("hedge", "regret <= ln(n)/eta + eta*T/9 + 2", {"params": {"eta": 0.2}}),
        ("static-expert", "regret <= 5", {"loss": "log"}),
        ("weighted-majority", "loss <= 2*best + log2(n)", {"assume": ["best = 17", "n = 13"]}),
        ("hedge", "regret <= (ln(n)/eta + eta*T/8)*min(1, 0.8 + 20*abs(eta - 0.37))", {}),
        (
            "static-expert",
            "regret <= ln(n)/eta",
            {"assume": ["eta <= 0.55"], "params": {"prediction": "average"}},
        ),
    ],
    ids=["long", "slow", "wide", "narrow assumptions", "narrow rate", "just past mixable"],
)
def test_claims_that_fail_only_in_a_corner_are_refuted(learner, claim, options):
    assert boundlab.check(learner, claim, **options).verdict == "refuted"


def test_the_seed_settles_the_result():
    first, again, other = (
        asdict(boundlab.check("hedge", seed=seed, budget=4000)) for seed in (1, 1, 2)
    )
    assert first == again
    assert first["games"] != other["games"]


@pytest.mark.parametrize("budget", [1, 7, 500, 3000])
def test_the_budget_is_spent_exactly(budget):
    assert search("weighted-majority", "weighted-majority", budget).steps == budget


def test_wide_games_are_charged_for_their_width():
    stats = search(
        "fixed-share-others", "fixed-share-others", 2000, params={"n": 50_000, "alpha": 0.1}
    )
    assert stats.steps == 2000 and stats.games.total() <= 4


def test_no_one_game_eats_the_budget_of_a_users_code():
    problem = share(valid.FixedShare).problem()
    schedule = Schedule(Runner(ParameterSpace(problem), np.random.default_rng(0)), 200_000)
    points = (schedule._point({"n": 2, "T": 1, "k": 1}) for _ in range(400))
    assert max(point["T"] for point in points if point) <= 100


@pytest.mark.slow
def test_fixed_share_does_not_pass_for_a_learner_with_memory_under_square_loss():
    """It takes about 2000 experts, and sections long enough to learn in."""
    witness = boundlab.check("fixed-share", "uniform-past", params={"alpha": 0.01}).witness
    assert witness.m == 2 and witness.k >= 2
