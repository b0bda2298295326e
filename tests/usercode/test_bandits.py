"""A user's bandit, through each interface."""

import json
import math
import random
import runpy
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import boundlab
from tests.needs import ROOT
from zoo import bandits, valid
from zoo.bandits import Exp3, PureExp3, RememberingExp3
from zoo.cases import BANDITS
from zoo.searchers import by_boundlab

check = partial(boundlab.check, timeout=math.inf, budget=3000)
ETA = {"eta": 0.1}


class Unweighted(Exp3):
    def update(self, arm, loss):
        self.totals[arm] += loss


class HalfRate(Exp3):
    def __init__(self, n, eta):
        super().__init__(n, eta / 2)


class ClipsItsDivisor(Exp3):
    def update(self, arm, loss):
        self.totals[arm] += loss / max(self.probabilities()[arm], 0.001)


class DrawsUniformly(Exp3):
    def select(self):
        return random.randrange(len(self.totals))


class TooGreedy(PureExp3):
    def select(self):
        arm = super().select()
        return self.p.index(max(self.p)) if random.random() < 0.4 else arm


class Insists(RememberingExp3):
    def update(self, arm, loss):
        assert arm == self.arm
        super().update(arm, loss)


class Printed(Exp3):
    """It shows six digits, as a program might, and divides by the exact probability."""

    def probabilities(self):
        return super().probabilities().round(6)

    def update(self, arm, loss):
        self.totals[arm] += loss / super().probabilities()[arm]


class Unlucky(PureExp3):
    def select(self):
        if random.random() < 0.002:
            raise KeyError("rare")
        return super().select()


def showing(**methods):
    """A bandit whose methods always return these values."""
    fixed = {name: lambda self, value=value: value for name, value in methods.items()}
    usual = {"__init__": lambda self, n: None, "update": lambda self, arm, loss: None}
    return type("Fixed", (), usual | fixed)


@pytest.mark.parametrize("case", BANDITS, ids=lambda case: case.name)
def test_a_correct_bandit_matches(case):
    assert not by_boundlab(case.problem(matching=True), 5000, 0)


@pytest.mark.parametrize("code", [Insists, RememberingExp3])
def test_code_that_remembers_its_own_arm_is_not_blamed_for_a_forced_one(code):
    assert check(code, match="exp3").verdict == "unrefuted"


def test_probabilities_may_be_rounded_for_printing():
    assert check(Printed, match="exp3", assume=["n <= 8"], budget=10_000).verdict == "unrefuted"


def test_a_broken_bound_is_told_from_a_mismatch():
    broken = check(HalfRate, "exp3", params={"eta": 0.05, "n": 2})
    assert broken.witness.evidence["runs"] > 1 and "The bound is broken" in repr(broken)
    other = check(Unweighted, match="exp3", params={"n": 2})
    assert (other.witness.fault.kind, other.witness.T) == ("mismatch", 2)
    assert "is not exp3. That does not show that a bound is broken" in repr(other)


def test_a_rare_draw_is_forced():
    witness = check(
        ClipsItsDivisor, match="exp3", params={"eta": 0.01, "n": 2}, budget=20_000
    ).witness
    assert witness.fault.kind == "mismatch" and any(witness.outcomes)


def test_it_is_charged_for_the_arms_that_it_selects_whatever_it_shows():
    assert check(DrawsUniformly, "exp3", params={**ETA, "n": 2}).witness.evidence["runs"]


@pytest.mark.parametrize(
    ("code", "source"), [(DrawsUniformly, "its own probabilities"), (TooGreedy, "exp3")]
)
def test_biased_draws_lose_a_bet_and_lose_it_again(code, source, tmp_path):
    result = check(code, match="exp3", params=ETA, store=tmp_path)
    assert f"does not draw by {source}" in result.witness.fault.message
    assert boundlab.replay(result.saved, learner=code, timeout=math.inf).verdict == "refuted"
    assert boundlab.replay(result.saved, learner=PureExp3, timeout=math.inf).verdict == "unrefuted"


def test_a_crash_that_takes_luck_is_replayed_from_its_seed(tmp_path):
    result = check(Unlucky, params=ETA, store=tmp_path)
    again = boundlab.replay(result.saved, learner=Unlucky, timeout=math.inf)
    assert again.witness.fault.trial == result.witness.fault.trial
    assert again.witness.arms == result.witness.arms


@pytest.mark.parametrize(
    ("methods", "kind", "message"),
    [
        ({"select": 2}, "range", "It selected 2, and the arms are the integers 0 to 1"),
        ({"select": -1}, "range", "It selected -1"),
        ({"select": 0.5}, "range", "It selected 0.5"),
        ({"select": None}, "range", "It selected None"),
        ({"probabilities": [0.7, 0.7]}, "simplex", "they sum to 1.4"),
        ({"probabilities": {0: 1.5, 1: -0.5}}, "simplex", "are not probabilities"),
        ({"probabilities": [math.nan, 1]}, "nan", "nan"),
        ({"probabilities": [1.0]}, "crash", "returned the shape (1,), for 2 arms"),
    ],
)
def test_with_no_claim_it_is_checked_for_faults(methods, kind, message):
    fault = check(showing(**methods), params={"n": 2}, budget=100).witness.fault
    assert (fault.kind, fault.trial) == (kind, 1) and message in fault.message


class Hangs(PureExp3):
    def select(self):
        time.sleep(60 * (max(self.totals) > 0))
        return super().select()


def test_a_hang_is_a_fault():
    fault = check(Hangs, params={**ETA, "n": 1, "T": 2}, timeout=0.1).witness.fault
    assert (fault.kind, fault.trial) == ("hang", 2) and "select()" in fault.message


def test_it_may_match_a_reference_of_the_users_own():
    assert check(bandits.Float32Exp3, match=Exp3).verdict == "unrefuted"
    assert check(Unweighted, match=Exp3, params=ETA, budget=500).witness.fault.kind == "mismatch"
    with pytest.raises(boundlab.BoundlabError, match="needs probabilities"):
        check(Exp3, match=PureExp3)


def test_a_factory_is_told_how_to_be_a_bandit():
    def factory(n):
        return PureExp3(n, 0.1)

    with pytest.raises(boundlab.BoundlabError, match="If it is a bandit, add bandit=True"):
        check(factory)
    assert check(factory, bandit=True, budget=300).verdict == "unrefuted"


@pytest.mark.parametrize(
    ("code", "claim", "error"),
    [(Exp3, "hedge", "sees every expert's loss"), (valid.Hedge, "exp3", r"update\(arm, loss\)")],
)
def test_the_feedback_of_the_code_and_the_theorem_must_agree(code, claim, error):
    with pytest.raises(boundlab.BoundlabError, match=error):
        check(code, claim)


def test_a_run_hands_it_rewards():
    losses = np.tile([1, 0], (200, 1))
    trace = boundlab.run(bandits.Exp3Gains, losses, params={"gamma": 0.2}, gains=True)
    assert trace.weights[-1] == pytest.approx([0.1, 0.9])
    assert (trace.losses == 1 - trace.predictions).all()


PROGRAM = """
import json, random, sys
for line in sys.stdin:
    asked, reply = json.loads(line), {}
    if asked["op"] == "hello":
        reply = {"takes": ["seed"], "shape": ["probabilities", "select"]}
    elif asked["op"] == "start":
        n, rng = asked["n"], random.Random(asked["params"]["seed"])
    elif asked["op"] == "select":
        reply = {"arm": rng.randrange(n)}
    elif asked["op"] == "probabilities":
        reply = {"probabilities": [1 / n] * n}
    else:
        assert 0 <= asked["arm"] < n and 0 <= asked["loss"] <= 1
    print(json.dumps(reply), flush=True)
"""


def test_a_program_is_checked_from_pyproject_and_reported(cli):
    Path("uniform.py").write_text(PROGRAM)
    Path("pyproject.toml").write_text(
        f"[tool.boundlab]\ncommand = {json.dumps([sys.executable, 'uniform.py'])}\n"
        "bandit = true\nbudget = 200\nset = { n = 2 }\n"
        "[[tool.boundlab.checks]]\n"
        '[[tool.boundlab.checks]]\nmatch = "anytime-exp3"\n'
    )
    code, out, _ = cli("check", "--report", "report.html")
    assert code == 1 and "1 unrefuted, 1 refuted" in out
    assert "where anytime-exp3 gives" in Path("report.html").read_text()


def test_rivers_exp3_overflows_and_its_witness_is_saved_in_runs(tmp_path):
    pytest.importorskip("river")
    code = runpy.run_path(str(ROOT / "examples" / "test_river_exp3.py"))["Exp3"]
    options = {"params": {"gamma": 0.8, "n": 2}, "gains": True, "budget": 30_000}
    result = check(code, "exp3-gains", store=tmp_path, **options)
    assert "Total of weights must be finite" in result.witness.fault.message
    saved = json.loads(Path(result.saved).read_text())
    assert saved["format"] == 2 and len(saved["results"][0]["witness"]["advice"]["runs"]) <= 2
    again = boundlab.replay(result.saved, learner=code, timeout=math.inf)
    assert again.witness.advice == result.witness.advice


@pytest.mark.parametrize("runs", [[[10**12, [0, 1]]], [[0, [0, 1]]], [[1.5, [0, 1]]], 3, [[1]]])
def test_damaged_runs_are_an_error(runs, tmp_path):
    saved = Path(boundlab.check("halving", "loss <= best", store=tmp_path).saved)
    document = json.loads(saved.read_text())
    document["results"][0]["witness"]["advice"] = {"runs": runs}
    saved.write_text(json.dumps(document))
    with pytest.raises(boundlab.BoundlabError, match=r'damaged.*"runs" needs pairs'):
        boundlab.replay(saved)
