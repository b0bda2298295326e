"""The experiments' numbers, and the sentences that are computed from them."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import boundlab
from boundlab.bounds import bits
from boundlab.datasets.slides import Design
from boundlab.papers.experiments import growth
from boundlab.papers.experiments.exact import bits_at, hedge_case, majority_cases
from boundlab.papers.experiments.notes import run_worlds
from boundlab.papers.experiments.slides import (
    TRACKERS,
    compare_updates,
    grouped_sequence,
    run_experiment,
)
from boundlab.papers.report import findings
from boundlab.reporting.documents.document import spans

DESIGN = Design(n=50, m=2, sections=[100] * 4)


@pytest.fixture(scope="module")
def experiment():
    alphas = Fraction(1, 1000), Fraction(1, 10)
    return run_experiment(DESIGN, np.random.default_rng(0), alphas=alphas)


def words(text):
    return "".join(getattr(span, "text", getattr(span, "tex", span)) for span in spans(text))


def with_runs(experiment, *order):
    return replace(experiment, runs=[experiment.runs[place] for place in order])


def test_fixed_share_agrees_with_the_slides_rule_written_out(experiment):
    advice, _ = DESIGN.sequence(np.random.default_rng(0))
    alpha, weights, total, held = 3 / 399, np.full(50, 1 / 50), 0.0, []
    for x, expert in zip(advice, DESIGN.path, strict=True):
        held.append(weights[expert])
        g0, g1 = (-math.log(weights @ np.exp(-2 * (y - x) ** 2)) / 2 for y in (0, 1))
        total += ((1 + g0 - g1) / 2) ** 2
        posterior = weights * np.exp(-2 * x**2)
        weights = (1 - alpha) * posterior / posterior.sum() + alpha / 50
    run = experiment.runs[1]
    assert run.loss[-1] == pytest.approx(total, rel=1e-5)
    assert run.recovery == [(row >= 0.5).argmax() for row in np.reshape(held, (4, 100))]
    assert run.entry == pytest.approx(np.log(held[::100]), rel=1e-5)


def test_the_bounds_are_the_theorems_along_the_best_partition(experiment):
    shifts = 3 * math.log(399 / 3) + 396 * math.log(399 / 396)
    costs = [4 * math.log(50) + shifts, 2 * math.log(50) + shifts + 3 * math.log(399)]
    for run, cost in zip(experiment.runs[1:3], costs, strict=True):
        assert run.bound[-1] == pytest.approx(experiment.best[-1] + cost / 2, rel=1e-5)
    for run in experiment.runs + experiment.sweep:
        assert np.all(np.less_equal(run.loss, run.bound))


@pytest.mark.parametrize(
    ("finding", "reversal"),
    [(findings.recovery, (0, 2, 1, 1)), (findings.memory, (0, 2, 1, 1))],
)
def test_a_finding_follows_the_data(experiment, finding, reversal):
    reversed_ = with_runs(experiment, *reversal)
    assert "Confirmed." in words(finding([experiment]))
    assert "Not found." in words(finding([reversed_]))
    assert "Partly so." in words(finding([experiment, reversed_]))


def test_the_other_findings_follow_the_data_too(experiment):
    uneven = run_experiment(Design(n=50, m=2, sections=[300, 100]), np.random.default_rng(0))
    assert "Confirmed." in words(findings.static_expert([uneven]))
    assert "Not found." in words(findings.static_expert([experiment]))  # even sections let it
    assert "Confirmed." in words(findings.long_memory(experiment))
    backwards = replace(experiment, sweep=experiment.sweep[::-1])
    assert "Not found." in words(findings.long_memory(backwards))
    both = words(findings.bounds([experiment, with_runs(experiment, 0, 2, 1, 1)]))
    assert "worse than Fixed Share's in experiment 1." in both and "Every bound held" in both
    broken = replace(experiment, sweep=[replace(experiment.sweep[0], bound=experiment.best)])
    assert "A bound was broken in experiment 2" in words(findings.bounds([experiment, broken]))


def test_the_notes_worlds():
    one_bad_day, alternating = run_worlds(np.random.default_rng(0))
    assert one_bad_day.regret["follow-the-leader"][-1] == 0
    assert alternating.regret["follow-the-leader"][-1] == 501
    assert alternating.regret["randomized-weighted-majority"][-1] == pytest.approx(1001 / 12, abs=1)
    none, *_, most = alternating.pools["good"]
    assert none.bound == pytest.approx(2.41 * (none.best + math.log2(2)))
    assert most.bound < none.bound < alternating.pools["bad"][-1].bound


def test_exact_cases_and_bits():
    assert [(c.low, c.high) for c in majority_cases([2, 7], range(1))] == [(1, 1), (5, 5)]
    assert hedge_case(1).regret == 0.5
    counted = bits_at(n=20_000, T=1400, k=6, m=3)
    found = [counted.partition, counted.pool, *counted.costs.values()]
    nats = [96.3, 71.4, 108.0, 111.9, 117.6, 98.6, 74.3]
    assert np.multiply(found, math.log(2)) == pytest.approx(nats, abs=0.06)


def test_groups_of_identical_experts_play_as_if_each_had_a_column():
    advice, outcomes, counts = grouped_sequence(DESIGN, 7, np.random.default_rng(0))
    every = np.repeat(advice, counts, axis=1)
    assert every.shape == (400, 50) and counts.tolist() == [1, 1, *[7] * 6, 6]
    grouped = run_experiment(DESIGN, np.random.default_rng(0), copies=7)
    for learner, found in zip(TRACKERS, grouped.runs, strict=True):
        params = {} if learner == "static-expert" else {"alpha": "3/399"}
        trace = boundlab.run(learner, every, outcomes, params=params, watch=[0, 1, 2])
        assert found.loss == pytest.approx(trace.losses.cumsum(), rel=1e-5)
        assert found.log_weights == pytest.approx(trace.log_weights.T, abs=0.006)
    totals = compare_updates("uniform-past", DESIGN, np.random.default_rng(0), copies=7).totals
    for update, total in totals.items():
        params = {"alpha": "3/399", "update": update}
        trace = boundlab.run("uniform-past", every, outcomes, params=params)
        assert total == pytest.approx(trace.losses.sum(), rel=1e-5)


def measured(subject, **size):
    alone = replace(subject, size=size, grown={"n": []})
    return growth.measure(alone, np.random.default_rng(0))["n"][0]


@pytest.mark.parametrize(("n", "T"), [(2, 30), (7, 5), (64, 100)])
def test_weighted_majority_errs_on_every_trial_of_its_worst_game(n, T):
    worst = measured(growth.MAJORITY, n=n, T=T).worst
    assert worst.best + worst.regret == T
    assert worst.best + worst.bound == pytest.approx(2.41 * (worst.best + math.log2(n)), rel=1e-5)


def test_two_experts_cost_the_randomized_learner_a_twelfth_of_the_trials_until_it_is_tuned():
    fixed, tuned = (measured(x, n=2, T=1200).worst for x in (growth.RANDOMIZED, growth.TUNED))
    assert fixed.regret == pytest.approx(100, abs=2)
    assert tuned.regret < tuned.bound == pytest.approx(math.sqrt(2400 * math.log(2)) + math.log(2))


def test_fixed_shares_worst_game_has_the_exact_cost_of_its_path():
    at, alpha = measured(growth.PARTITION, n=8, T=41, k=4), 4 / 40
    cost = math.log(8) + 4 * math.log(8 / alpha) - 36 * math.log(1 - alpha + alpha / 8)
    assert (at.worst.best, at.worst.regret) == pytest.approx((0, cost), rel=1e-5)
    assert at.ordinary.regret < at.worst.regret <= at.worst.bound


def test_uniform_past_lies_between_the_count_and_the_bound():
    size = {"n": 8, "T": 100, "k": 4, "m": 3}
    worst = measured(growth.POOL, **size).worst
    assert bits.pool_bits(**size, unit="nats") < worst.regret < worst.bound
