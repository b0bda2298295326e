import errno
import json
import os
from functools import partial
from pathlib import Path

import pytest

import boundlab
from boundlab.isolation.loading import load
from boundlab.usercode.identity import folder_name
from tests.subjects import start, write_learners

BACKWARDS = "check", "mine.py:Backwards", "hedge", "--json", "--budget", 2000


@pytest.fixture
def refute(cli):
    write_learners()

    def run(*more):
        status, out, _ = cli(*BACKWARDS, *more)
        assert status == 1
        return json.loads(out)["results"][0]

    return run


def test_a_saved_counterexample_is_tried_first(refute):
    first, second = refute(), refute("--seed", 5, "--budget", 1)
    assert second["games"]["saved counterexample"] == 1 and second["steps"] < first["steps"]
    assert second["saved"] == first["saved"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: "[]",
        lambda text: text.replace('"format": 1', '"format": 99'),
        lambda text: text.replace('"outcomes": [', '"outcomes": [7, '),
        lambda text: text.replace('"advice": [', '"advice": ["x", '),
    ],
)
def test_a_damaged_file_is_noted_and_replaced(refute, damage):
    path = Path(refute()["saved"])
    path.write_text(damage(path.read_text()))
    assert "was not tried" in refute()["notes"][0]
    assert refute()["games"]["saved counterexample"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("cause", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk_keeps_the_verdict_and_the_old_file(refute, monkeypatch, cause):
    path = Path(refute()["saved"])
    before = path.read_bytes()

    def fail(descriptor):
        raise OSError(cause, os.strerror(cause))

    monkeypatch.setattr(os, "fsync", fail)
    result = refute("--seed", 1)
    assert result["saved"] is None and os.strerror(cause) in result["notes"][0]
    assert [*path.parent.iterdir()] == [path] and path.read_bytes() == before


def test_a_store_that_is_no_folder_keeps_the_verdict(refute):
    Path(".boundlab").touch()
    assert "was not saved" in refute()["notes"][-1]


@pytest.mark.slow
def test_two_runs_at_once_leave_one_whole_file(cli):
    write_learners()
    runs = [start(*BACKWARDS, "--seed", seed) for seed in (1, 2)]
    saved = {json.loads(run.communicate()[0])["results"][0]["saved"] for run in runs}
    assert saved == {str(path) for path in Path(".boundlab").rglob("*") if path.is_file()}
    assert cli("replay", *saved)[0] == 1 and len(saved) == 1


def scaled(base, factor):
    class Learner(base):
        sign = factor

    return Learner


@pytest.mark.slow
def test_learners_of_one_name_keep_their_own_files(cli):
    write_learners()
    write_learners(name="theirs.py")
    mine, theirs = load("mine.py:Backwards"), load("theirs.py:Backwards")

    def faster(factor):
        return lambda n, eta: mine(n, factor * eta)

    learners = [
        mine,
        theirs,
        lambda n, eta: mine(n, eta),
        lambda n, eta: mine(n, 2 * eta),
        *map(faster, (2, 3)),
        *(scaled(mine, factor) for factor in (2, 3)),
    ]
    first = [boundlab.check(learner, "hedge", store="kept", budget=2000) for learner in learners]
    assert len({result.saved for result in first}) == len(learners)
    again = [boundlab.check(learner, "hedge", store="kept", budget=2000) for learner in learners]
    assert all(result.games["saved counterexample"] == 1 for result in again)


def test_a_class_keeps_its_folder_when_its_file_is_edited(cli):
    write_learners()
    before = folder_name(load("mine.py:Hedge"))
    write_learners("Hedge.sign = 1")
    assert folder_name(learner := load("mine.py:Hedge")) == before
    assert folder_name(partial(learner, eta=1)) != folder_name(partial(learner, eta=2))
