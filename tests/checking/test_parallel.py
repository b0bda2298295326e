import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import boundlab
from boundlab import BoundlabError
from boundlab.checking import check, executors
from boundlab.checking.catalogue import catalogue_requests
from boundlab.checking.parallel import run_all
from boundlab.checking.request import Request
from boundlab.isolation import shipping
from boundlab.isolation.loading import load
from boundlab.results.serial import dumps
from tests.subjects import exists, wait_for, write_learners

MORE = """
import functools, os, pathlib, time
import {helper}
HERE = pathlib.Path(__file__).parent

@functools.cache
def one():
    return {helper}.one()

def Helped(n, eta):
    return Hedge(n, eta * one())

def Dies(n, eta):
    os._exit(0)

def Hangs(n, eta):
    time.sleep(600)

def Homesick(n, eta):
    assert "AT_HOME" in os.environ, "not at home"
    return Hedge(n, eta)

def Marks(n, eta):
    (HERE / f"{{os.getppid()}}.pid").write_text(os.environ.get("OPENBLAS_NUM_THREADS", ""))
    while (HERE / "hold").exists():
        time.sleep(0.01)
    return Hedge(n, eta)

def zeros(n, T, rng):
    return np.zeros((T, n)), np.zeros(T)
"""


@pytest.fixture(autouse=True)
def code(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(check, "SHARD", 400)
    helper = f"helper_{os.urandom(4).hex()}"
    Path(f"{helper}.py").write_text("def one():\n    return 1")
    write_learners(MORE.format(helper=helper))


def local_cluster(n_workers):
    return pytest.importorskip("distributed").LocalCluster(
        n_workers=n_workers,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address=None,
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(n_workers=2) as cluster:
        yield cluster


def requests():
    return [
        Request(learner="fixed-share", claim="fixed-share", budget=1500),
        Request(learner="weighted-majority", claim="loss <= 2.41*(best + ln(n))", budget=20_000),
        Request(learner="mine.py:Helped", claim="hedge", budget=900, adversaries=["mine.py:zeros"]),
        Request(learner="mine.py:Backwards", claim="hedge", budget=2000),
        Request(learner="mine.py:Crashes", claim="hedge", budget=2000),
    ]


def marks():
    return {int(path.stem): path.read_text() for path in Path().glob("*.pid")}


@pytest.mark.slow
def test_results_do_not_depend_on_the_workers():
    told = []
    here, spread = (
        run_all(requests()),
        run_all(requests(), jobs=3, progress=lambda *p: told.append(p)),
    )
    assert [r.verdict for r in here] == ["proved", "refuted", "unrefuted", "refuted", "refuted"]
    assert dumps(spread) == dumps(here)
    assert told == sorted(told) and told[-1] == (26_400, 26_400)


@pytest.mark.slow
def test_every_built_in_learner_plays_the_same_once_it_is_sent():
    for request in catalogue_requests(budget=400):
        if request.claim == request.learner:
            here = check.Check(request, *request.problems())
            sent = shipping.unpack(shipping.pack(here, shares_files=False))
            results = [one.conclude(one.search(0), one.attempt) for one in (here, sent)]
            assert dumps(results[:1]) == dumps(results[1:]), request.learner


def test_workers_have_one_thread_and_end_with_the_run():
    marking = load("mine.py:Marks")
    boundlab.check(lambda n, eta: marking(n, eta), "hedge", budget=800, jobs=2)
    assert set(marks().values()) == {"1"} and not any(map(exists, marks()))


def test_users_code_goes_to_no_worker_unless_asked(monkeypatch):
    monkeypatch.delattr(executors, "processes")
    assert all(run_all([Request(learner="mine.py:Hedge", claim="hedge", budget=800)], jobs=None))


@pytest.mark.slow
def test_code_that_ends_its_process_is_refuted_on_workers_too(cli, cluster):
    for where in (("--jobs", 2), ("--scheduler", cluster.scheduler_address)):
        status, out, _ = cli("check", "mine.py:Dies", "hedge", "--budget", 800, *where)
        assert status == 1 and "ended the process" in out


@pytest.mark.slow
def test_a_hang_on_a_cluster_is_refuted(cluster):
    options = {"timeout": 0.2, "budget": 100, "scheduler": cluster.scheduler_address}
    assert boundlab.check("mine.py:Hangs", "hedge", **options).witness.fault.kind == "hang"


def test_code_that_cannot_be_sent_is_an_error():
    unsendable = (number for number in ())
    with pytest.raises(BoundlabError, match="cannot be sent to a worker"):
        boundlab.check(lambda n, eta: unsendable, "hedge", budget=800, jobs=2)


def test_dask_gives_the_same_results_without_seeing_the_files(cluster):
    here, away = run_all(requests()), requests()
    for path in Path().glob("helper*.py"):
        path.unlink()
    assert dumps(run_all(away, scheduler=cluster.scheduler_address)) == dumps(here)


def test_a_crash_on_a_worker_alone_is_no_refutation(cluster, monkeypatch):
    monkeypatch.setenv("AT_HOME", "yes")
    with pytest.raises(BoundlabError, match=r"on a worker, but not here.*not at home"):
        boundlab.check("mine.py:Homesick", "hedge", budget=100, scheduler=cluster.scheduler_address)


@pytest.mark.slow
def test_a_dask_worker_that_is_ended_loses_nothing(cluster):
    request = Request(learner="mine.py:Marks", claim="hedge", budget=4000)
    Path("hold").touch()
    with ThreadPoolExecutor() as thread:
        running = thread.submit(run_all, [request], scheduler=cluster.scheduler_address)
        try:
            wait_for(lambda: marks() or running.done())
            victim = next(w.pid for w in cluster.workers.values() if w.pid in marks())
            os.kill(victim, signal.SIGKILL)
        finally:
            Path("hold").unlink()
        assert dumps(running.result()) == dumps(run_all([request]))


def test_a_cluster_without_workers_or_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr(executors, "WORKER_PATIENCE", 0.3)
    with local_cluster(n_workers=0) as empty:
        address = empty.scheduler_address
        with pytest.raises(BoundlabError, match="has had no worker"):
            boundlab.check("hedge", scheduler=address)
    monkeypatch.setattr(executors, "CONNECT_PATIENCE", 0.3)
    with pytest.raises(BoundlabError, match="Cannot reach a Dask scheduler"):
        boundlab.check("hedge", scheduler=address)


@pytest.mark.slow
def test_losing_the_scheduler_is_an_error():
    dask = pytest.importorskip("distributed.config").dask
    impatient = dask.config.set({"distributed.comm.timeouts.connect": 8})
    with impatient, local_cluster(n_workers=1) as doomed, ThreadPoolExecutor() as thread:
        Path("hold").touch()
        options = {"budget": 800, "scheduler": doomed.scheduler_address}
        running = thread.submit(boundlab.check, "mine.py:Marks", "hedge", **options)
        try:
            wait_for(lambda: marks() or running.done())
            doomed.sync(doomed.scheduler.close)
        finally:
            Path("hold").unlink()
        with pytest.raises(BoundlabError, match="Lost the Dask scheduler"):
            running.result(timeout=60)


def test_a_scheduler_without_dask_names_the_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, err = cli("check", "hedge", "--scheduler", "tcp://127.0.0.1:1")
    assert status == 2 and "boundlab[dask]" in err


@pytest.mark.slow
def test_kept_workers_serve_again_until_a_use_fails_and_end_with_the_block():
    def worker():
        with executors.processes(1) as workers:
            return workers.executor.submit(os.getpid).result()

    with executors.keeping_workers():
        first = worker()
        assert worker() == first
        with pytest.raises(KeyError), executors.processes(1):
            raise KeyError
        last = worker()
    assert last != first and not exists(first) and not exists(last)
