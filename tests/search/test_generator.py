"""The generator's proofs are real, and its correct learners are correct."""

import functools
import math

import numpy as np
import pytest

import boundlab
from zoo.bases import BASES
from zoo.generator import BUDGET, correct, correct_bandit, generated, generated_bandit
from zoo.kinds import KINDS
from zoo.searchers import by_boundlab

SEEDS = range(32)
EDGES = {"eta": (0.001, 100), "beta": (0.001, 0.999), "alpha": (0, 1)}
RULES = {"absolute": "draw", "zero-one": "vote", "log": "average"}

drawn = functools.cache(generated)


def play(learner, case, advice, outcomes, params):
    params = {**case.params, **params}
    if not isinstance(learner, str):  # a run has no theorem to say how weights become predictions
        params.setdefault("prediction", RULES.get(case.loss))
    return boundlab.run(learner, advice, outcomes, params=params, loss=case.loss)


def bound(case, advice, outcomes, eta=1.0, beta=None, alpha=None):
    """The theorem's bound on the total loss, as the catalogue states it."""
    (T, n), misses = advice.shape, abs(advice - outcomes[:, None])
    if case.loss == "log":
        losses = -np.log(1 - misses)
    else:
        losses = misses**2 if case.loss == "square" else misses
    best = losses.sum(axis=0).min()
    match case.claim:
        case "hedge":
            return best + math.log(n) / eta + eta * T / 8
        case "anytime-hedge":
            return best + math.sqrt(T * math.log(n))
        case "weighted-majority":
            return (best * math.log(1 / beta) + math.log(n)) / math.log(2 / (1 + beta))
        case "static-expert":
            return best + math.log(n) / eta
    costs = math.log(n) + losses[0]
    for row in losses[1:]:
        costs = row + np.minimum(costs - math.log(1 - alpha), costs.min() + math.log(n / alpha))
    return costs.min()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_proof_breaks_the_bound_that_the_correct_base_keeps(seed):
    proof = drawn(seed)
    game = proof.advice, proof.outcomes
    limit = bound(proof.case, *game, **proof.params)
    faulty, sound = (
        play(case.learner, case, *game, proof.params).losses.sum()
        for case in (proof.case, correct(seed))
    )
    assert faulty >= limit + 1e-3 + 1e-4 * len(proof.outcomes)
    assert sound <= limit + 1e-5
    assert proof.cost <= BUDGET
    assert proof.case.loss != "log" or abs(proof.advice - 0.5).max() <= 0.499 + 1e-12


@pytest.mark.parametrize("seed", SEEDS)
def test_a_correct_learner_loses_as_the_built_in_one_does_at_the_edges(seed):
    case, rng = correct(seed), np.random.default_rng(seed)
    outcomes = rng.integers(2, size=40).astype(float)
    advice = rng.choice([0, 1] if case.loss == "zero-one" else [0, 0.2, 0.7, 1], size=(40, 5))
    if case.loss == "log":
        advice[:, 0] = 0.4  # one expert's loss stays finite
    settings = [{name: value} for name in drawn(seed).params for value in EDGES[name]] or [{}]
    for params in settings:
        if case.claim == "static-expert" and params.get("eta") == 100:
            params = {"eta": 2 if case.params["prediction"] == "vovk" else 0.5}
        ours, theirs = (
            play(learner, case, advice, outcomes, params).losses
            for learner in (case.learner, case.claim)
        )
        assert ours == pytest.approx(theirs, abs=1e-5)


def test_every_kind_and_base_occurs():
    cases = [drawn(seed) for seed in SEEDS]
    assert {kind for each in cases for kind in each.kinds} == set(KINDS)
    bases = {each.case.learner.__name__.split("-")[0] for each in cases}
    assert bases == {base.name for base in BASES}


@pytest.mark.parametrize("seed", range(4))
def test_the_same_seed_gives_the_same_case(seed):
    first, second = drawn(seed), generated(seed)
    assert (first.case.name, first.params) == (second.case.name, second.params)
    assert np.array_equal(first.advice, second.advice)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12, 20))
def test_a_generated_bandit_is_caught_and_a_correct_one_is_not(seed):
    assert by_boundlab(generated_bandit(seed).case.problem(matching=True), 20_000, 0)
    assert not by_boundlab(correct_bandit(seed).problem(matching=True), 2000, 0)
