"""Nothing that a user's code or another check does loses a result."""

import json
import os
import shlex
import signal
import time
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

import boundlab
from boundlab.checking.check import Check
from boundlab.checking.parallel import run_all
from boundlab.checking.request import Request
from boundlab.isolation.loading import load
from tests.subjects import start, wait_for, write_learners
from zoo import valid

MORE = """
import os, pathlib, subprocess, sys, threading, time

def mark(pid):
    pathlib.Path(f"{pid}.pid").touch()

def litter():
    threading.Thread(target=time.sleep, args=[600], daemon=False).start()
    mark(subprocess.Popen(["sleep", "600"]).pid)

class Hangs(Hedge):
    trials = 0
    def update(self, losses):
        self.trials += 1
        while self.trials == 2:
            pass

def Litters(n, eta):
    if not [*pathlib.Path().glob("*.pid")]:
        litter()
    return Backwards(n, eta)

def HoldsOn(n, eta):
    import ctypes
    litter()
    mark(os.getpid())
    ctypes.PyDLL(None).sleep(600)

class Waits(Hedge):
    trials = 0
    def update(self, losses):
        self.trials += 1
        if self.trials == 2:
            mark(os.getpid())
            while pathlib.Path("hold").exists():
                time.sleep(0.01)
        super().update(losses)

def Greek(n, eta):
    print("\\u03b7")
    raise ValueError("\\u03b7 must be \\u2264 1")
"""
OUTPUTS = "--junit-xml", "j.xml", "--report", "r.html"
FALSE = '{learner = "halving", claim = "loss <= best"}'


@pytest.fixture(autouse=True)
def code(cli):
    write_learners(MORE)


def configure(*checks, top=""):
    Path("pyproject.toml").write_text(
        f"[tool.boundlab]\nbudget = 3000\n{top}\nchecks = [{', '.join(checks)}]"
    )


def junit_tags():
    return [case[0].tag for case in ElementTree.parse("j.xml").iter("testcase")]


def marked():
    return [int(path.stem) for path in Path().glob("*.pid")]


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ('learner = "hedge", claim = "regret <= T/2 + 9 + sqrt(abs(T-50)-10)"', "undefined"),
        ('learner = "hedge", claim = "regret <= ("', "check 1"),
        ('learner = "hegde"', "Unknown learner"),
        ('learner = "hedge", clame = "hedge"', "Unknown key"),
        ('command = "./absent", claim = "hedge"', "Cannot start"),
    ],
)
def test_an_error_is_one_result_among_the_others(cli, monkeypatch, bad, message):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    configure(f"{{{bad}}}", FALSE)
    status, out, err = cli("check", "--jobs", 1, *OUTPUTS)
    assert status == 2 and message in err and "Witness" in out and "1 refuted, 1 error" in out
    assert junit_tags() == ["error", "failure"]
    for name in ("summary.md", "r.html"):
        assert message in (text := Path(name).read_text()) and "refuted" in text
    results = json.loads(cli("check", "--jobs", 1, "--json")[1])["results"]
    assert [result["verdict"] for result in results] == ["error", "refuted"]


def test_an_internal_error_is_one_result_too(cli, monkeypatch):
    search = Check.search

    def buggy(check, *arguments):
        return 1 / 0 if check.problem.learner.name == "hedge" else search(check, *arguments)

    monkeypatch.setattr(Check, "search", buggy)
    configure('{learner = "hedge", claim = "hedge"}', FALSE)
    status, _, err = cli("check", "--jobs", 1, *OUTPUTS)
    assert status == 2 and "bug in boundlab" in err and junit_tags() == ["error", "failure"]


def test_a_workers_death_ends_only_its_check():
    class Deadly:
        def __call__(self, n, eta):
            pass

        def __reduce__(self):
            return os._exit, (0,)

    requests = [Request(learner=Deadly(), claim="hedge"), Request(learner="halving", budget=500)]
    dead, *others = run_all(requests, jobs=2, on_error=lambda error: None)
    assert "A worker died" in dead.reason and [r.verdict for r in others] == ["proved"] * 2


def test_in_python_an_error_tells_what_else_was_found():
    with pytest.raises(boundlab.BoundlabError, match="random") as raised:
        boundlab.check(valid.sampled_guesses, "hedge", match="hedge", budget=300)
    assert "Also checked:\nunrefuted" in raised.value.__notes__[-1]


def test_a_table_that_cannot_be_read_still_leaves_junit(cli):
    Path("pyproject.toml").write_text("[tool.boundlab")
    assert cli("check", *OUTPUTS)[0] == 2 and junit_tags() == ["error"]


def test_an_output_that_fails_loses_no_other(cli):
    arguments = "halving", "loss <= best", "--junit-xml", "mine.py/j.xml", "--report", "r.html"
    status, out, err = cli("check", *arguments)
    assert status == 2 and "Witness" in out and "Cannot write" in err and Path("r.html").exists()


def test_a_closed_pipe_loses_no_file():
    read, write = os.pipe()
    os.close(read)
    command = start("check", "halving", "loss <= best", "--junit-xml", "j.xml", stdout=write)
    os.close(write)
    command.communicate()
    assert command.returncode == 2 and junit_tags() == ["failure"]


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_any_encoding_will_do(encoding):
    env = os.environ | {"PYTHONIOENCODING": encoding}
    command = start("check", "mine.py:Greek", "hedge", "--junit-xml", "j.xml", env=env)
    out, _ = command.communicate()
    assert command.returncode == 1 and "must be" in out
    assert "η must be ≤ 1" in Path("j.xml").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_configured_hang_is_refuted_beside_the_rest(cli, jobs):
    configure('{learner = "mine.py:Hangs", claim = "hedge"}', FALSE, top="timeout = 0.3")
    status, out, _ = cli("check", "--jobs", jobs)
    assert status == 1 and "did not return within 0.3 s" in out and "2 refuted" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("time.sleep(600)", "Importing bad.py did not return"),
        ("os._exit(0)", "Importing bad.py ended the process"),
        ("sys.exit(0)", "SystemExit"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("raise GeneratorExit", "GeneratorExit"),
    ],
)
def test_an_import_that_does_not_return_is_an_error(cli, line, message):
    write_learners(f"import os, sys, time\n{line}", "bad.py")
    status, _, err = cli("check", "bad.py:Hedge", "hedge", "--timeout", 0.4)
    assert status == 2 and message in err


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "sys.stdout.close(); sys.stderr.close(); os.close(1); os.chdir('/')",
        "import io; sys.stdout = io.TextIOWrapper(sys.stdout.buffer); sys.stderr = None",
        "sys.__stdout__.close()",
        "import atexit; atexit.register(os._exit, 0); litter()",
        "pass",
    ],
)
def test_what_the_code_leaves_behind_changes_nothing(line):
    write_learners(MORE + line)
    command = start("check", "mine.py:Litters", "hedge", "--junit-xml", "j.xml")
    out, _ = command.communicate(timeout=120)
    assert command.returncode == 1 and "Witness" in out and junit_tags() == ["failure"]
    wait_for(lambda: not any(map(is_running, marked())))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_no_child_outlives_the_command(how):
    (scratch := Path("scratch").resolve()).mkdir()
    env = os.environ | {"TMPDIR": str(scratch)}
    command = start("check", "mine.py:HoldsOn", "hedge", "--timeout", 600, env=env)
    wait_for(lambda: len(marked()) == 2)
    command.send_signal(how)
    command.communicate(timeout=120)
    wait_for(lambda: not any(map(is_running, marked())))
    wait_for(lambda: not any(scratch.iterdir()))
    assert command.returncode == (130 if how == signal.SIGINT else -how)


@pytest.mark.parametrize("whole", [True, False])
def test_a_suspended_process_is_not_accused(whole):
    Path("hold").touch()
    command = start("check", "mine.py:Waits", "hedge", "--timeout", 1, "--budget", 300)
    wait_for(marked)
    stopped = [*marked(), *[command.pid] * whole]
    for pid in stopped:
        os.kill(pid, signal.SIGSTOP)
    time.sleep(1.5)
    Path("hold").unlink()
    for pid in stopped:
        os.kill(pid, signal.SIGCONT)
    command.communicate(timeout=120)
    assert command.returncode == 0 and len(marked()) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("worst-case hedge --set T=10 --budget 1", "leave out the budget"),
        ("sharpen hedge regret<=C*T --timeout 1", "timeout is for your own code"),
        ("replay any.json --timeout 1", "timeout is for your own code"),
        ("check hedge --jobs 1 --scheduler tcp://127.0.0.1:1", "not both"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(cli, arguments, message):
    status, _, err = cli(*arguments.split())
    assert status == 2 and message in err


def replay_line(text):
    return shlex.split(text.partition("Replay: boundlab ")[2].partition("\n")[0])


def test_the_replay_line_reruns_a_class_that_was_passed_in_python(cli):
    line = replay_line(repr(boundlab.check(load("mine.py:Backwards"), "hedge", store="kept")))
    assert cli(*line)[0] == 1
    write_learners("Backwards.sign = -1")
    assert cli(*line)[0] == 0


def test_the_replay_line_works_from_below_the_configured_folder(cli, monkeypatch):
    configure('{learner = "mine.py:Crashes", claim = "hedge"}')
    Path("deeper").mkdir()
    monkeypatch.chdir("deeper")
    assert cli(*replay_line(cli("check")[1]))[0] == 1


def test_code_that_no_command_can_name_is_offered_no_replay():
    backwards = load("mine.py:Backwards")
    shown = repr(boundlab.check(lambda n, eta: backwards(n, eta), "hedge", store="kept"))
    assert "Replay" not in shown and "Saved as" in shown


def test_what_the_code_writes_to_its_files_is_kept_once():
    write_learners(
        "imported = open('imported.log', 'w'); imported.write('header ')\n"
        "opened = []\n"
        "def logs(n, eta):\n"
        "    if not opened:\n"
        "        opened.append(open('opened.log', 'wb')); opened[0].write(b'game')\n"
        "        imported.write('game')\n"
        "    return Hedge(n, eta)\n"
    )
    command = start("check", "mine.py:logs", "hedge", "--budget", 300)
    command.communicate(timeout=120)
    assert command.returncode == 0
    assert Path("imported.log").read_text() == "header game"
    assert Path("opened.log").read_text() == "game"
