"""The zoo, on one seed. benchmarks/zoo.py runs it on more, and the valid learners for longer."""

from itertools import chain

import pytest

from boundlab.checking.request import DEFAULT_BUDGET
from zoo import faulty, valid
from zoo.cases import BANDITS, FAULTY, VALID, hedge, majority
from zoo.generator import generated
from zoo.mutants import fate, mutants
from zoo.searchers import by_boundlab, by_hypothesis


@pytest.mark.slow
@pytest.mark.parametrize("case", [*chain(*FAULTY.values())], ids=lambda case: case.name)
def test_each_fault_is_caught_within_the_default_budget(case):
    assert by_boundlab(case.problem(), DEFAULT_BUDGET, 0)


@pytest.mark.slow
def test_most_generated_faults_are_caught_early():
    steps = [by_boundlab(generated(seed).case.problem(), 8000, seed) for seed in range(16)]
    assert sum(map(bool, steps)) >= 11


@pytest.mark.slow
@pytest.mark.parametrize("case", VALID, ids=lambda case: case.name)
def test_no_valid_learner_is_refuted(case):
    budget = 20_000 if case in BANDITS else 600  # no short game can break a bandit's bound
    assert case.check(budget=budget).verdict == "unrefuted"


def test_mutants_of_hedge_are_caught():
    fates = {line: fate(case, 1000) for case, line in mutants(hedge(valid.Hedge, eta=0.5))}
    assert fates["self.totals -= losses"] == "bound"
    assert fates["self.eta, self.totals = (eta, np.ones(n))"] == "survived"  # it is still Hedge


def test_the_hypothesis_baseline_can_refute():
    assert by_hypothesis(majority(faulty.IgnoresTheLastExpert).problem(), 1000, 0)
