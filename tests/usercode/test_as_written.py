"""Code as libraries write it: its own names, no claim, several faults, a reference of its own."""

import shlex
import time
from functools import partial

import numpy as np
import pytest

import boundlab
from tests.subjects import write_learners
from tests.usercode import libraries
from zoo import faulty, valid


def check(learner, claim=None, **options):
    return boundlab.check(learner, claim, **{"budget": 2000, **options})


def kinds(result):
    return [game.fault.kind if game.fault else "violation" for game in result.witnesses]


def test_a_rate_may_have_any_name():
    assert check(libraries.NamesItsRate, "hedge", params={"step_size": "eta"}, match="hedge")
    assert not check(libraries.NamesItsRate, "hedge", params={"step_size": "eta/3"})


@pytest.mark.parametrize("claim", ["hedge", "static-expert"])
def test_a_rate_that_the_code_may_have_under_another_name_is_not_guessed(claim):
    params = {"prediction": "average"} if claim != "hedge" else {}
    with pytest.raises(boundlab.BoundlabError, match=r"\{'step_size': 'eta'\}"):
        check(libraries.NamesItsRate, claim, params=params)


@pytest.mark.parametrize("learner", [libraries.HasAProperty, libraries.HasAnAttribute])
def test_weights_need_not_be_a_method(learner):
    assert check(learner, "hedge", match="hedge").verdict == "unrefuted"


def test_an_error_in_a_property_is_a_crash():
    class Misspelt(valid.Hedge):
        weights = property(lambda self: self.total)

    assert "AttributeError" in check(Misspelt, "hedge").witness.fault.message


@pytest.mark.parametrize(
    "learner",
    [libraries.RegretMatching, valid.Bayes, valid.Hedge, valid.weighted_average, valid.Sampler],
)
def test_sound_code_with_no_claim_is_unrefuted(learner):
    result = check(learner)
    assert (result.verdict, result.claim) == ("unrefuted", None)


@pytest.mark.parametrize(
    ("learner", "kind"),
    [
        (libraries.SlowAndNeedsTwo, "crash"),
        (faulty.ShareNotDivided, "simplex"),
        (faulty.updates_first, "look-ahead"),
        (faulty.unshifted_softmax, "nan"),
    ],
)
def test_faults_are_found_with_no_claim(learner, kind):
    options = {"params": {"eta": 8}} if kind == "nan" else {}
    assert kinds(check(learner, budget=6000, **options)) == [kind]


def test_a_nan_is_traced_to_the_line_that_made_it():
    class MakesAndDiscardsOthers(valid.Hedge):
        def update(self, losses):
            np.nan_to_num(0 * losses / (0 * losses))
            self.totals += losses
            self.totals += 0 * np.sqrt(3 - self.totals)

    result = check(MakesAndDiscardsOthers, "hedge")
    assert result.witness.evidence["nan_from"].endswith("0 * np.sqrt(3 - self.totals)")
    assert "test_as_written.py, line" in repr(result)


def test_a_crash_does_not_hide_a_broken_bound(tmp_path):
    result = check(libraries.SlowAndNeedsTwo, "hedge", store=tmp_path)
    assert sorted(kinds(result)) == ["crash", "violation"]
    assert "ZeroDivisionError" in repr(result) and "Certified" in repr(result)
    assert "Certified" in result._repr_html_() and "ZeroDivisionError" in result._repr_html_()
    assert kinds(boundlab.replay(result.saved, learner=libraries.SlowAndNeedsTwo)) == kinds(result)
    assert kinds(boundlab.replay(result.saved)) == ["violation"]


def test_crashes_on_two_lines_are_two_faults():
    def picky(n, eta):
        assert n != 1
        assert n != 3
        return valid.Hedge(n, eta)

    assert sorted(game.n for game in check(picky, "hedge").witnesses) == [1, 3]


@pytest.mark.slow
def test_a_later_hang_or_error_does_not_lose_a_witness():
    def hangs(n, eta):
        time.sleep(60 * (n == 5))
        return valid.Hedge(n, -eta)

    def lacks_a_package(n, eta):
        if n == 5:
            raise ImportError
        return valid.Hedge(n, -eta)

    assert kinds(check(hangs, "hedge", timeout=0.3)) == ["violation", "hang"]
    assert kinds(check(lacks_a_package, "hedge")) == ["violation"]


def test_a_mismatch_says_where_and_how():
    fault = check(libraries.RegretMatchingPlus, match=libraries.RegretMatching).witness.fault
    assert (fault.kind, fault.trial) == ("mismatch", 3)
    assert "the weight" in fault.message and "where RegretMatching gives" in fault.message


def test_code_matches_a_rule():
    assert check(libraries.RegretMatchingPlus, match="regret-matching-plus")
    assert kinds(check(libraries.RegretMatchingPlus, match="regret-matching")) == ["mismatch"]


def test_a_floor_on_the_awake_weight_is_a_mismatch():
    options = {"match": "static-expert", "params": {"prediction": "average"}, "sleeping": True}
    assert kinds(check(libraries.FloorsTheAwakeWeight, budget=6000, **options)) == ["mismatch"]


@pytest.mark.parametrize(
    ("learner", "reference", "options"),
    [
        (valid.Float32Hedge, valid.PureHedge, {}),
        (valid.Hedge, libraries.NamesItsRate, {"params": {"step_size": "eta"}}),
        (valid.PureFixedShare, valid.fixed_share_forecasts, {"loss": "log"}),
        (valid.fixed_share_forecasts, valid.FixedShare, {"loss": "log"}),
        (valid.Hedge, libraries.HasAProperty, {"claim": "hedge"}),
    ],
)
def test_a_reference_may_have_any_shape(learner, reference, options):
    assert check(learner, match=reference, **options).verdict == "unrefuted"


@pytest.mark.slow
def test_a_references_own_failures_are_no_verdict_on_the_code():
    def needs_two(n, eta):
        return valid.Hedge(n, eta * (n - 1) / (n - 1))

    result = check(valid.Hedge, match=needs_two)
    assert result.verdict == "unrefuted" and "needs_two failed" in result.notes[0]
    result = check(valid.Hedge, match=lambda n, eta: valid.Hedge(n, None))
    assert result.verdict == "inconclusive" and "TypeError" in result.reason
    with pytest.raises(boundlab.BoundlabError, match="The reference"):
        check(valid.Hedge, match=lambda n, eta: time.sleep(60), timeout=0.1)
    with pytest.raises(boundlab.BoundlabError, match="random"):
        check(valid.Hedge, match=valid.PointMassSampler)


def test_a_replay_runs_a_reference_only_if_it_is_named(cli):
    write_learners()
    status, out, _ = cli("check", "mine.py:Backwards", "--match", "mine.py:Hedge", "--budget", 500)
    command = shlex.split(out.rpartition("Replay: boundlab ")[2])
    assert status == 1 and command[-2:] == ["--match", "mine.py:Hedge"]
    assert cli(*command)[0] == 1
    assert cli(*command[:-2])[0] == 3


def test_weights_that_another_method_scales_are_no_fault():
    class Unscaled:
        def __init__(self, n, eta):
            self.weights, self.totals, self.eta = np.ones(n), np.zeros(n), eta

        def distribution(self):
            return self.weights / self.weights.sum()

        def update(self, losses):
            self.totals += losses
            self.weights = np.exp(-self.eta * (self.totals - self.totals.min()))

    class Mended(Unscaled):
        probabilities = Unscaled.distribution

    with pytest.raises(boundlab.BoundlabError, match=r"in distribution, add a method probab"):
        boundlab.check(Unscaled, "hedge", budget=2000)
    assert boundlab.check(Mended, "hedge", budget=2000).verdict == "unrefuted"


def test_randomized_weighted_majority_may_count_only_mistakes():
    class Textbook:
        def __init__(self, n, beta):
            self.mistakes, self.beta = np.zeros(n), beta

        def weights(self):
            weights = self.beta ** (self.mistakes - self.mistakes.min())
            return weights / weights.sum()

        def update(self, losses):
            self.mistakes += losses > 0

    check = partial(boundlab.check, Textbook, "randomized-weighted-majority", budget=5000)
    assert (check().verdict, check(loss="absolute").verdict) == ("unrefuted", "refuted")
