"""A user's code meets the whole domain that was claimed, and nothing outside it."""

import ast

import numpy as np
import pytest

import boundlab
from tests.usercode import libraries
from zoo import valid
from zoo.generator import correct

BUDGET = 6000


def following(advice):
    """The keyword argument that a remark names."""
    name, _, value = advice.partition("=")
    return {name: ast.literal_eval(value)}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "options", "edge"),
    [
        (libraries.TakesLogsOfBoth, {"claim": "static-expert", "loss": "log"}, "advice comes"),
        (libraries.TakesLogsOfAlpha, {"claim": "fixed-share", "loss": "log"}, "alpha = 0"),
        (libraries.zero_means_unset, {"claim": "fixed-share", "loss": "log"}, "alpha = 0"),
        (libraries.caps_its_rate, {"match": "hedge"}, "eta = 20"),
        (libraries.floors_its_rate, {"match": "hedge", "assume": "eta <= 1"}, "eta = 0.001"),
    ],
)
def test_a_failure_at_an_edge_says_so_and_its_advice_works(learner, options, edge):
    result = boundlab.check(learner, budget=BUDGET, **options)
    evidence = result.witness.evidence
    assert evidence["edge"].startswith(edge) and "only at the edge" in repr(result)
    fix = following(evidence["without_edge"])
    if "assume" in fix and "assume" in options:
        fix["assume"].append(options["assume"])
    assert boundlab.check(learner, budget=BUDGET, **options | fix).verdict == "unrefuted"


def test_a_closed_end_of_the_users_own_range_is_an_edge():
    def divides(n, decay):
        return valid.Hedge(n, 0.1 / decay)

    witness = boundlab.check(divides, assume="0 <= decay <= 1", budget=BUDGET).witness
    assert witness.evidence["edge"] == "decay = 0"


def test_a_failure_inside_the_domain_names_no_edge():
    result = boundlab.check(libraries.SlowAndNeedsTwo, "hedge", budget=BUDGET)
    assert not any("edge" in witness.evidence for witness in result.witnesses)


def test_an_edge_that_is_all_of_the_domain_is_played():
    options = {"loss": "log", "assume": "alpha <= 0", "budget": 500}
    assert boundlab.check(libraries.TakesLogsOfAlpha, "fixed-share", **options).witness.fault


@pytest.mark.parametrize("seed", range(8))
def test_correct_code_passes_the_edges(seed):
    case = correct(seed)
    assert case.check(budget=4000).verdict == "unrefuted"


@pytest.mark.parametrize(
    ("learner", "name"),
    [
        (valid.Float32Bayes, "static-expert"),
        (valid.FixedShare, "fixed-share"),
        (valid.UniformPast, "uniform-past"),
    ],
)
def test_correct_code_matches_at_the_edges(learner, name):
    assert boundlab.check(learner, name, match=name, loss="log", budget=BUDGET)


@pytest.mark.slow
def test_the_rounding_of_a_long_sum_is_no_fault():
    halves = (np.arange(24)[:, None] + np.arange(50_000)) % 2 == 0
    wrong = np.vstack([halves, np.ones((3, 1)) * np.arange(50_000) > 0])
    game = np.where(wrong, 0.999, 0.001), np.zeros(27)
    options = {"loss": "log", "sequences": [game], "budget": 100}
    assert boundlab.check(valid.Float32Bayes, "static-expert", **options)
    assert not boundlab.check(valid.Float32Bayes, "static-expert", allowance=0, **options)


def test_a_projections_rounding_is_no_fault():
    result = boundlab.check(
        libraries.Float32Descent, "ogd", params={"n": 456, "eta": 8}, budget=2000
    )
    assert result.witness is None


@pytest.mark.parametrize("asked", [{"claim": "halving.perfect"}, {"match": "halving"}, {}])
def test_no_fault_is_reported_outside_the_assumptions(asked):
    options = {"loss": "zero-one", "budget": 2000, **asked}
    assert boundlab.check(libraries.StrictHalving, assume="best = 0", **options)
    if "claim" not in asked:
        assert boundlab.check(libraries.StrictHalving, **options).witness.fault.kind == "crash"


def test_a_match_beside_a_theorem_keeps_to_its_assumptions():
    def within_the_theorem(n, eta):
        return valid.AggregatingAlgorithm(n, min(eta, 2))

    options = {"params": {"prediction": "vovk"}, "match": "static-expert", "budget": 2000}
    assert boundlab.check(within_the_theorem, "static-expert", **options)
    assert not boundlab.check(within_the_theorem, **options)
