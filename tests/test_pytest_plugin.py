import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.needs import ROOT
from tests.subjects import HEDGE

HEAVY = "{'numpy', 'sympy', 'z3', 'rich', 'boundlab.api'} & {*sys.modules}"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs pytest on one file of tests, from a folder below the rootdir."""
    (tmp_path / "tests").mkdir()
    monkeypatch.chdir(tmp_path / "tests")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def pytest_on(tests, *arguments, ini=""):
        (tmp_path / "pytest.ini").write_text(f"[pytest]\n{ini}")
        Path("test_it.py").write_text(f"import sys, boundlab\n{tests}")
        command = sys.executable, "-m", "pytest", "-p", "boundlab", *arguments
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        return done.returncode, done.stdout + done.stderr

    return pytest_on


def test_an_unused_plugin_loads_nothing_heavy(run):
    status, out = run(f"def test_light():\n    assert not {HEAVY}", "--boundlab-seed=1")
    assert status == 0, out


def test_help_loads_nothing_heavy():
    script = f"import sys, boundlab.cli, boundlab.pytest_plugin; sys.exit(len({HEAVY}))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_options_beat_the_ini_file_and_arguments_beat_both(run):
    tests = """
def test_defaults():
    result = boundlab.check("halving", "halving")
    assert (result.seed, result.budget) == (7, 200)
    assert boundlab.assert_bound("halving", "halving", seed=0).seed == 0
"""
    status, out = run(tests, "--boundlab-seed=7", ini="boundlab_seed = 3\nboundlab_budget = 200")
    assert status == 0, out


def test_a_failure_is_short_and_is_kept_under_the_rootdir(run, tmp_path):
    tests = f"""{HEDGE}
def test_crash():
    boundlab.assert_bound(lambda n, eta: Crashes(n, eta), "hedge")
def test_typo():
    boundlab.assert_bound(Hedge, "hegde")
"""
    status, out = run(tests)
    assert status == 1 and "OverflowError: too much" in out and "Did you mean 'hedge'" in out
    assert str(ROOT / "boundlab") not in out and len(out.splitlines()) < 70
    run(tests)
    (saved,) = (tmp_path / ".boundlab").rglob("*.json")
    assert '"saved counterexample": 1' in saved.read_text()


def test_code_that_exits_fails_its_own_test_alone_and_can_be_replayed(run):
    tests = f"""{HEDGE}
import os
class Exits(Hedge):
    def update(self, losses):
        print("last words")
        os._exit(0)
def test_exits():
    boundlab.assert_bound(Exits, "hedge")
def test_next():
    pass
"""
    status, out = run(tests)
    assert status == 1 and "1 failed, 1 passed" in out and "--learner test_it.py:Exits" in out
    assert "last words" in out.partition("Captured stdout")[2]


@pytest.mark.slow
def test_one_report_holds_the_checks_of_all_xdist_workers(run):
    pytest.importorskip("xdist")
    tests = """
import pytest
@pytest.mark.parametrize("name", ["halving", "majority-vote"])
def test_each(name):
    assert boundlab.check(name, name).budget == 200
"""
    options = "-p", "xdist", "-n2", "--boundlab-budget=200", "--boundlab-report=r.html"
    status, out = run(tests, *options)
    assert status == 0 and "boundlab: wrote" in out, out
    assert all(name in Path("r.html").read_text() for name in ("halving", "majority-vote"))


@pytest.mark.parametrize("option", ["seed=x", "budget=0", "report=r.pdf"])
def test_a_bad_option_stops_the_run(run, option):
    status, out = run("def test_nothing(): pass", f"--boundlab-{option}")
    assert status == pytest.ExitCode.USAGE_ERROR and "boundlab's" in out


def test_the_example_passes(run):
    shutil.copytree(ROOT / "examples" / "ci", "ci")
    status, out = run("", "ci", "--boundlab-budget=500")
    assert status == 0 and "1 passed" in out
