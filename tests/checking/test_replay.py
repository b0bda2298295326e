"""Saved counterexamples: judged afresh, never trusted, and never run."""

import json
from pathlib import Path

import pytest

import boundlab
from boundlab.results.serial import dumps, read_results

FORGETFUL = """
import numpy as np
from pathlib import Path
Path("imported").touch()

class Tracker:
    def __init__(self, n, alpha):
        self.w, self.alpha = np.full(n, 1 / n), alpha
    def predict(self, advice):
        return self.w @ advice
    def update(self, advice, outcome):
        self.w *= advice if outcome else 1 - advice
        self.w /= self.w.sum()
        # share
"""
SHARE = "self.w = (1 - self.alpha) * self.w + self.alpha / len(self.w)"


def saved(cli, *arguments):
    code, out, _ = cli("check", *arguments, "--json")
    assert code == 1
    return Path(json.loads(out)["results"][0]["saved"])


def edit(path, change):
    document = json.loads(path.read_text())
    change(document["results"][0], document["results"][0]["witness"])
    path.write_text(json.dumps(document))


@pytest.mark.parametrize(
    "arguments",
    [
        ["weighted-majority", "loss <= C*best + ln(n)", "--set", "C=2"],
        ["hedge", "regret <= ln(n)/eta"],
        ["hedge", "regret <= sqrt(T)/9", "--set", "eta=1/sqrt(t)"],
        [
            "uniform-past",
            "regret <= m/2",
            "--set",
            "alpha=k/T",
            "--set",
            "update=max",
            "--against",
            "pool",
        ],
        ["adahedge", "regret <= gap/2"],
        ["subset-fixed-share", "regret <= 1/2", "--set", "alpha=1/3"],
        ["hedge", "regret <= 9", "--set", "n=10^30", "--set", "eta=1"],
    ],
)
def test_a_saved_witness_is_refuted_again(cli, arguments):
    path = saved(cli, *arguments)
    before, after = json.loads(path.read_text())["results"][0]["witness"], boundlab.replay(path)
    assert after.verdict == "refuted" and after.witness.lhs == pytest.approx(before["lhs"])
    assert cli("replay", path)[0] == 1


def test_a_users_scheme_is_saved_as_numbers(tmp_path):
    params = {"scheme": lambda t, q: 1 / (t + 1)}
    result = boundlab.check("mixing-past", "regret <= ln(n)", params=params, store=tmp_path)
    assert boundlab.replay(result.saved).witness.lhs == result.witness.lhs


def test_the_recorded_verdict_is_not_trusted(cli):
    path = saved(cli, "weighted-majority", "loss <= best + log2(n)")
    edit(path, lambda result, game: result.update(claim="loss <= 3*(best + log2(n))"))
    assert cli("replay", path)[0] == 0


def test_code_is_rerun_only_when_the_user_names_it(cli):
    Path("mine.py").write_text(FORGETFUL)
    path = saved(cli, "mine.py:Tracker", "fixed-share", "--loss", "log", "--set", "alpha=0.01")
    Path("imported").unlink()
    Path("mine.py").write_text(FORGETFUL.replace("# share", SHARE))
    assert cli("replay", path)[0] == 1
    assert not Path("imported").exists()
    assert cli("replay", path, "--learner", "mine.py:Tracker")[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        lambda result, game: game.pop("advice"),
        lambda result, game: game["outcomes"].pop(),
        lambda result, game: game["advice"][0].pop(),
        lambda result, game: game["advice"][0].__setitem__(0, 7),
        lambda result, game: game["advice"][0].__setitem__(0, "x"),
        lambda result, game: game.update(n=99),
        lambda result, game: game.update(counts=[0, -1]),
        lambda result, game: game.update(params={}),
        lambda result, game: game.update(params={"eta": -1}),
        lambda result, game: result.update(claim="__import__('os')"),
        lambda result, game: result.update(claim="hedge"),
        lambda result, game: result.update(learner="os:abort"),
        lambda result, game: result.update(loss="log"),
        lambda result, game: result.update(params=[1]),
        lambda result, game: result.update(seed="x"),
        lambda result, game: result.update(assumptions=["n >= 1000"]),
        lambda result, game: result.update(witness=None),
        lambda result, game: result.update(claim=None),
        lambda result, game: result.update(loss=""),
        lambda result, game: result.update(params={"eta": {}}),
    ],
)
def test_a_damaged_file_is_a_clear_error(cli, tmp_path, change):
    path = Path(boundlab.check("hedge", "regret <= ln(n)/eta", budget=3000, store=tmp_path).saved)
    edit(path, change)
    code, _, error = cli("replay", path)
    assert code == 2 and path.name in error and "Traceback" not in error


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not valid JSON"),
        (b"\xff\x00", "not valid JSON"),
        (b"[]", "not a file that"),
        (b'{"format": 3, "results": []}', "Upgrade"),
    ],
)
def test_a_file_of_another_kind_is_a_clear_error(cli, content, message):
    Path("other.json").write_bytes(content)
    code, _, error = cli("replay", "other.json")
    assert code == 2 and message in error


@pytest.mark.parametrize("name", ["built-in", "own-code"])
def test_a_file_of_format_1_still_opens_whole(name):
    path = Path(__file__).parent / "format-1" / f"{name}.json"
    stored = json.loads(path.read_text())["results"][0]
    reread = json.loads(dumps(read_results(path)))["results"][0]
    assert stored.pop("witness").items() <= reread["witness"].items()
    assert stored.items() <= reread.items()
    assert boundlab.replay(path).verdict == "refuted"


def test_a_witness_in_a_symbol_that_its_learner_lacks_opens_as_inconclusive(tmp_path):
    saved = boundlab.check("follow-the-leader", "regret <= leader_changes/2", store=tmp_path).saved
    Path(saved).write_text(Path(saved).read_text().replace("leader_changes", "gap"))
    result = boundlab.replay(saved)
    assert result.verdict == "inconclusive" and "mixability gap" in result.reason
