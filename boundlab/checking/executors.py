"""Where work runs: in processes on this machine, or on a Dask cluster."""

import gc
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from importlib import import_module

from boundlab.errors import BoundlabError

# Seconds to wait for a scheduler to answer, and for a cluster without workers to get one.
CONNECT_PATIENCE, WORKER_PATIENCE = 10, 120

_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


@dataclass(frozen=True)
class Workers:
    """`count` says how many there are now. A task raises `death` if its worker is lost."""

    executor: Executor
    count: Callable[[], int]
    death: type[Exception]
    shares_files: bool


def cores() -> int:
    """The cores that this process may use, within a container's quota."""
    from loky import cpu_count

    return int(cpu_count())


@dataclass
class _Kept:
    """The workers that outlive one use, and what ends them."""

    ending: ExitStack
    workers: Workers | None = None


_KEPT: ContextVar[_Kept | None] = ContextVar("kept", default=None)


@contextmanager
def keeping_workers() -> Iterator[None]:
    """Within this, `processes` uses its workers again, since each takes a second to start."""
    with ExitStack() as ending:
        token = _KEPT.set(_Kept(ending))
        try:
            yield
        finally:
            _KEPT.reset(token)


@contextmanager
def processes(jobs: int) -> Iterator[Workers]:
    """At least `jobs` workers. Kept ones are replaced if their last use ended in an error."""
    with ExitStack() as ending:
        kept = _KEPT.get() or _Kept(ending)
        workers, kept.workers = kept.workers, None
        if workers is None or workers.count() < jobs:
            kept.ending.close()
            workers = kept.ending.enter_context(_started(jobs))
        yield workers
        kept.workers = workers


@contextmanager
def _started(jobs: int) -> Iterator[Workers]:
    """Fresh interpreters, which neither fork this one nor rerun its main script."""
    from loky import ProcessPoolExecutor

    # Loky replaces a worker that a large game has grown. No work is lost, so say nothing.
    warnings.filterwarnings("ignore", "A worker was restarted", module="loky")
    limits = dict.fromkeys(_THREAD_LIMITS, "1")
    pool = ProcessPoolExecutor(jobs, initializer=_start, initargs=(os.getpid(),), env=limits)
    try:
        yield Workers(pool, lambda: jobs, BrokenExecutor, shares_files=True)
    finally:
        pool.shutdown(kill_workers=True)


def _start(parent: int) -> None:
    """Standard output and Ctrl-C belong to the parent, and a worker does not outlive it."""
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*gc.get_threshold()[:2], 100)  # a full collection finds little, and is slow

    def follow() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    """Dask itself gives a lost worker's tasks to another."""
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise BoundlabError(
            "A scheduler needs Dask, which is not installed. Install the extra boundlab[dask]."
        ) from None
    try:
        client = distributed.Client(address, timeout=CONNECT_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BoundlabError(f"Cannot reach a Dask scheduler at {address}: {error}") from None

    def count() -> int:
        deadline = time.monotonic() + WORKER_PATIENCE
        while time.monotonic() < deadline:
            if workers := client.nthreads():
                return len(workers)
            time.sleep(0.2)
        raise BoundlabError(
            f"The Dask cluster has had no worker for {WORKER_PATIENCE} s. "
            f"Start one: dask worker {address} --nthreads 1"
        )

    with client:
        executor = client.get_executor(pure=False)
        try:
            yield Workers(executor, count, distributed.KilledWorker, shares_files=False)
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise BoundlabError(f"Lost the Dask scheduler at {address}: {error!r}") from None
