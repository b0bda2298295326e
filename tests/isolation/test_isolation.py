"""Whatever a user's code does to its process, the check gives a verdict or an error."""

import contextlib
import ctypes
import io
import math
import os
import random
import signal
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import flint
import numpy as np
import pytest

import boundlab
from boundlab import BoundlabError
from boundlab.isolation import watcher as isolation
from boundlab.results.serial import dumps
from zoo import faulty, valid

TIMEOUT = 0.25


def check(learner, claim="hedge", **options):
    return boundlab.check(learner, claim, **{"timeout": TIMEOUT, "budget": 400} | options)


def doing(act, method="update", trial=3):
    """Hedge, which calls `act` in one of its methods on one trial."""

    class Learner(valid.Hedge):
        trial = 1

        def weights(self):
            if (method, trial) == ("weights", self.trial):
                act()
            return super().weights()

        def update(self, losses):
            if (method, trial) == ("update", self.trial):
                act()
            self.trial += 1
            super().update(losses)

    return Learner


def spin(*arguments):
    while True:
        pass


def sleep(*arguments):
    time.sleep(600)


def swallow_everything():
    while True:
        with contextlib.suppress(BaseException):
            sleep()


def deadlock():
    with (lock := threading.Lock()), lock:
        pass


def hold_the_gil():
    ctypes.PyDLL(None).sleep(600)


def throw(error):
    raise error


@contextlib.contextmanager
def another_thread():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        yield pool


@pytest.mark.slow
@pytest.mark.parametrize("act", [spin, sleep, swallow_everything, deadlock, hold_the_gil])
def test_a_hang_is_a_shrunk_refutation(act):
    witness = check(doing(act)).witness
    assert (witness.fault.kind, witness.fault.trial, witness.n, witness.T) == ("hang", 3, 1, 3)
    assert witness.fault.message == "Its update() did not return within 0.25 s"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stalls", "act"),
    [
        (lambda n, t: n == 1, spin),
        (lambda n, t: n == 1, lambda: os._exit(0)),
        (lambda n, t: n > 2, os.abort),
        (lambda n, t: t > 1, os.abort),
    ],
)
def test_a_hang_or_an_exit_does_not_hide_a_broken_bound(stalls, act):
    class Learner(valid.Hedge):
        trial = 0

        def weights(self):
            self.trial += 1
            if stalls(len(weights := super().weights()), self.trial):
                act()
            return np.eye(len(weights))[0]

    asked = {"sequences": [(np.zeros((2, n)), np.zeros(2)) for n in (1, 3)], "budget": 3000}
    stall, broken = check(Learner, **asked).witnesses
    assert stall.fault.kind == ("hang" if act is spin else "crash")
    assert broken.fault is None and not stalls(broken.n, broken.T)


class HangsOnAMistake:
    """Only an adversary that answers its predictions makes it err four times running."""

    def __init__(self, n):
        self.errors = 0

    def predict(self, advice):
        while self.errors == 4:
            pass
        self.said = float(self.errors % 2)
        return self.said

    def update(self, advice, outcome):
        self.errors = self.errors + 1 if outcome != self.said else 0


class Contrary:
    def __init__(self, n, T, rng):
        self.n = n

    def advice(self):
        return np.ones(self.n)

    def outcome(self, prediction):
        return 1 - prediction


@pytest.mark.slow
def test_the_witness_has_the_outcomes_that_were_chosen_live():
    options = {"loss": "zero-one", "adversaries": [Contrary], "budget": 5000}
    witness = check(HangsOnAMistake, "loss <= T + 1", **options).witness
    assert witness.outcomes[:4] == [1, 0, 1, 0] and "predict()" in witness.fault.message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "culprit"),
    [
        (lambda n, eta: sleep() if n > 1 else valid.Hedge(n, eta), "Its constructor"),
        (lambda n, eta: sleep(), "Its constructor"),
        (doing(sleep, "weights", 2), "Its weights()"),
        (lambda advice, outcomes, eta: sleep(), "It did not"),
    ],
)
def test_a_hang_in_any_call_is_named(learner, culprit):
    fault = check(learner, timeout=0.1).witness.fault
    assert fault.kind == "hang" and fault.message.startswith(culprit)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda: os._exit(0), "ended the process, with status 0"),
        (lambda: ctypes.CDLL(None).exit(0), "ended the process, with status 0"),
        (os.abort, "by signal 6"),
        (lambda: ctypes.string_at(0), "by signal 11"),
        (lambda: sys.exit(0), "raised SystemExit"),
        (lambda: throw(KeyboardInterrupt), "raised KeyboardInterrupt"),
        (lambda: throw(GeneratorExit), "raised GeneratorExit"),
        (lambda: pytest.skip("not today"), "raised Skipped"),
    ],
)
def test_no_way_out_is_a_pass(act, message):
    witness = check(doing(act), timeout=None).witness
    assert (witness.fault.kind, witness.T) == ("crash", 3) and message in witness.fault.message


def wraps_an_import_error():
    raise RuntimeError("install the extra") from ModuleNotFoundError("absent")


@pytest.mark.parametrize(
    "act",
    [
        lambda: __import__("a_package_that_is_absent"),
        lambda: ctypes.CDLL("libabsent.so"),
        lambda: throw(MemoryError),
        lambda: os.kill(os.getpid(), signal.SIGKILL),
        wraps_an_import_error,
    ],
)
def test_a_fault_of_the_environment_is_refused(act):
    with pytest.raises(BoundlabError, match=r"environment|out of memory"):
        check(doing(act), timeout=None)


class SlowToAnswer(Contrary):
    outcome = sleep


@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        ("hedge", {"adversaries": [sleep]}, "The adversary sleep did not return"),
        ("hedge", {"adversaries": [lambda *size: os._exit(0)]}, "ended the process"),
        ("hedge", {"adversaries": [lambda *size: sys.exit()]}, "raised SystemExit"),
        (valid.Hedge, {"adversaries": [SlowToAnswer]}, "The adversary did not return"),
        ("mixing-past", {"params": {"scheme": spin}}, r"scheme\(t, q\) did not return"),
        ("mixing-past", {"params": {"scheme": lambda t, q: sys.exit()}}, "raised SystemExit"),
    ],
)
def test_other_code_than_the_learner_gives_an_error(learner, options, message):
    claim = "mixing-past" if learner == "mixing-past" else "hedge"
    with pytest.raises(BoundlabError, match=message):
        check(learner, claim, timeout=0.1, budget=5000, **options)


def test_a_first_call_may_be_slow():
    compiled = []

    def compiles(n, eta):
        if not compiled:
            compiled.append(time.sleep(2 * TIMEOUT))
        return valid.Hedge(n, eta)

    assert check(compiles).verdict == "unrefuted"


@pytest.mark.slow
def test_a_call_that_is_slow_once_is_no_hang(tmp_path):
    def stall():
        if not (tmp_path / "stalled").exists():
            (tmp_path / "stalled").touch()
            sleep()

    assert dumps([check(doing(stall))]) == dumps([check(doing(int))])


@pytest.mark.slow
def test_a_hang_that_needs_earlier_games_is_still_refuted():
    games = []

    def tires(n, eta):
        games.append(n)
        return sleep() if len(games) == 5 else valid.Hedge(n, eta)

    assert check(tires, timeout=0.1).witness.fault.kind == "hang"


def test_a_whole_sequence_has_time_for_its_length():
    def slow(advice, outcomes, eta):
        time.sleep(3 * TIMEOUT * (len(outcomes) == 6000))
        return valid.weighted_average(advice, outcomes, eta)

    games = [(np.zeros((T, 2)), np.zeros(T)) for T in (1, 6000)]
    options = {"params": {"prediction": "average", "eta": 0.5}, "loss": "square"}
    assert check(slow, "static-expert", sequences=games, budget=1, **options).witness is None


@pytest.mark.slow
def test_code_that_needs_a_thread_of_the_caller_is_not_accused():
    with another_thread() as pool:
        assert check(doing(lambda: pool.submit(int).result())).verdict == "unrefuted"


@pytest.mark.slow
@pytest.mark.parametrize("act", [lambda: throw(RuntimeError("forked")), os.abort, hold_the_gil])
def test_code_that_fails_only_in_a_fork_is_not_accused(act):
    def refuses_forks():
        import psutil

        this = psutil.Process()
        if this.cmdline() == this.parent().cmdline():
            act()

    with another_thread():
        assert check(doing(refuses_forks), budget=60, timeout=0.5).verdict == "unrefuted"


@pytest.mark.slow
def test_code_that_cannot_be_pickled_is_refuted_from_a_thread():
    lock = threading.Lock()

    def act():
        with lock:
            spin()

    with another_thread() as pool:
        assert pool.submit(check, doing(act), timeout=0.1).result().witness.fault.kind == "hang"


def test_a_failure_that_cannot_be_confirmed_is_an_error():
    lock = threading.Lock()
    with another_thread(), pytest.raises(BoundlabError, match="cannot be pickled"):
        check(doing(lambda: lock and os._exit(0)))


@pytest.mark.slow
def test_a_patch_is_part_of_the_code(monkeypatch):
    over = threading.Event()
    monkeypatch.setattr(math, "nextafter", lambda *numbers: over.wait())
    with another_thread():
        result = check(doing(lambda: math.nextafter(0, 1)), timeout=0.1)
    assert check(faulty.FlippedSign).witness  # the thread that is left behind does no harm
    over.set()
    assert result.witness.fault.kind == "hang"


def test_a_system_without_fork(monkeypatch):
    expected, lock = check(faulty.FlippedSign, timeout=5), threading.Lock()
    monkeypatch.setattr(isolation, "can_fork", lambda: False)
    assert dumps([check(faulty.FlippedSign, timeout=5)]) == dumps([expected])
    assert check(doing(hold_the_gil)).witness.fault.kind == "hang"
    assert check(doing(lambda: lock.locked())).verdict == "unrefuted"


@pytest.mark.parametrize("learner", [valid.Hedge, valid.sampled_guesses, faulty.FlippedSign])
def test_watching_changes_no_result(learner):
    watched, plain = (check(learner, timeout=timeout, budget=2000) for timeout in (9, math.inf))
    assert dumps([watched]).replace('"timeout": 9.0', '"timeout": "inf"') == dumps([plain])


def test_code_runs_in_the_caller_without_a_timeout():
    seen = set()
    check(doing(lambda: seen.add(os.getpid())), timeout=math.inf)
    assert seen == {os.getpid()}


def test_a_paused_debugger_is_no_hang():
    class Thinking(io.StringIO):
        def readline(self):
            time.sleep(4 * TIMEOUT)
            return "continue\n"

    def debug():
        import pdb

        pdb.Pdb(stdin=Thinking(), stdout=io.StringIO(), nosigint=True, readrc=False).set_trace()

    game = np.zeros((3, 2)), np.zeros(3)
    assert check(doing(debug), sequences=[game], params={"eta": 1}, budget=1).witness is None


def test_what_the_code_prints_is_captured(capsys):
    def last_words():
        print("η is", file=sys.stdout)
        print("too large", file=sys.stderr)
        os._exit(0)

    check(doing(last_words))
    assert capsys.readouterr() == ("η is\n", "too large\n")


def test_the_caller_keeps_its_streams_and_its_folder(capsys):
    def vandalise():
        sys.stdout.close()
        sys.stderr = None
        os.chdir("/")

    folder = Path.cwd()
    assert check(doing(vandalise)).verdict == "unrefuted"
    print("still here")
    assert (Path.cwd(), capsys.readouterr().out) == (folder, "still here\n")


@pytest.mark.slow
def test_checks_in_threads_leave_the_globals_alone_and_keep_their_results():
    def state():
        numpy = np.random.get_state()
        return random.getstate(), numpy[1].tolist(), numpy[2], warnings.filters[:], flint.ctx.prec

    def run(job):
        learner, claim, timeout = job
        return dumps([check(learner, claim, timeout=timeout, budget=1500)])

    jobs = 2 * [
        (doing(np.random.random), "hedge", None),
        (doing(random.random), "hedge", math.inf),
        (valid.sampled_guesses, "hedge", math.inf),
        ("hedge", "regret <= ln(n)/eta", None),
    ]
    alone, before = [*map(run, jobs)], state()
    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(run, jobs)] == alone
    assert state() == before


@pytest.mark.slow
def test_sharpen_and_replay_are_watched_too(tmp_path):
    options = {"params": {"prediction": "draw", "eta": 1}, "loss": "absolute", "store": tmp_path}
    found = boundlab.sharpen(doing(sleep), "regret <= C*T", timeout=TIMEOUT, **options)
    assert (found.verdict, found.check.witness.fault.kind) == ("refuted", "hang")
    again = boundlab.replay(found.check.saved, learner=doing(spin))
    assert again.witness.fault.message.endswith("within 0.25 s")
    assert boundlab.replay(found.check.saved, learner=valid.Hedge).verdict == "unrefuted"


@pytest.mark.parametrize("timeout", [0, -1, math.nan, "1", True])
def test_a_bad_timeout_is_refused(timeout):
    with pytest.raises(BoundlabError, match="timeout is in seconds"):
        check(valid.Hedge, timeout=timeout)
