"""Running many checks, and the shards of each, with the same results on any number of workers."""

import pickle
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial

from boundlab.advice import ON_COMMAND_LINE, option, with_spelling
from boundlab.checking import executors
from boundlab.checking.check import Check
from boundlab.checking.executors import Workers
from boundlab.checking.outcomes import error_result
from boundlab.checking.proofs import Attempt
from boundlab.checking.request import Request
from boundlab.errors import BoundlabError, InternalError
from boundlab.isolation import shipping
from boundlab.isolation.timeouts import one_at_a_time
from boundlab.results.result import Result
from boundlab.search.stats import SearchStats

# Told the steps of budget that are dealt with, and the whole budget.
Progress = Callable[[int, int], None]

OnError = Callable[[Exception], None]

MAX_JOBS = 1024


def _stop(error: Exception) -> None:
    raise error


def run_all(
    requests: Iterable[Request | Result],
    *,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    on_error: OnError = _stop,
) -> list[Result]:
    """A result for each problem of each request, in order. A result among them is passed on.

    With `jobs=None`, built-in learners get every core and users' code is checked in turn.
    A check's error goes to `on_error`. If that returns, the error is its result and the rest go on.
    After Ctrl-C the unfinished results are marked `interrupted`, and none of them is a pass.
    """
    _require_valid_workers(jobs, scheduler)
    entries = [entry for request in requests for entry in _prepared(request, on_error)]
    runs = [entry for entry in entries if isinstance(entry, _Pending)]
    total = sum(run.check.request.budget for run in runs)

    def tell(more: int = 0) -> None:
        if progress:
            progress(min(total, more + sum(run.steps for run in runs)), total)

    spread = [run for run in runs if jobs or scheduler or not run.check.request.runs_users_code]
    tasks = sum(run.check.shards for run in spread)
    with suppress(KeyboardInterrupt):
        tell()
        if scheduler:
            _on_cluster(spread, scheduler, tell)
        elif tasks > 1 and (count := min(jobs or executors.cores(), tasks)) > 1:
            _on_processes(spread, count, tell)
        for run in runs:
            run.finish_here(tell)
    return [entry.so_far() if isinstance(entry, _Pending) else entry for entry in entries]


def _require_valid_workers(jobs: int | None, scheduler: str | None) -> None:
    if jobs is not None and not (type(jobs) is int and 1 <= jobs <= MAX_JOBS):
        raise BoundlabError(f"jobs must be a whole number from 1 to {MAX_JOBS}, not {jobs!r}.")
    if scheduler is not None and not (isinstance(scheduler, str) and scheduler):
        raise BoundlabError(f"scheduler is an address, such as tcp://host:8786, not {scheduler!r}.")
    if scheduler and jobs not in (None, 1):
        raise BoundlabError("Give jobs or a scheduler, not both: a cluster has its own workers.")


def _prepared(request: Request | Result, on_error: OnError) -> "list[_Pending | Result]":
    if isinstance(request, Result):
        return [request]
    try:
        with request.under_way():
            if len(several := request.each()) == 1:
                return [_Pending(Check(*each), on_error) for each in request.with_problems()]
    except Exception as error:
        on_error(error)
        return [error_result(error, request)]
    return [entry for each in several for entry in _prepared(each, on_error)]


@dataclass
class _Pending:
    """A check under way. Its shards end in any order, and count in their own."""

    check: Check
    on_error: OnError
    stats: SearchStats = field(default_factory=SearchStats)
    counted: int = 0
    early: dict[int, SearchStats | Exception] = field(default_factory=dict)
    attempt: Attempt = field(default_factory=Attempt)
    result: Result | None = None

    @property
    def steps(self) -> int:
        done = self.counted + len(self.early) if self.result is None else self.check.shards
        return self.check.request.budget * done // self.check.shards

    @property
    def wants_more(self) -> bool:
        """No shard is needed after one that ends the search."""
        ended = (isinstance(end, Exception) or end.witness for end in self.early.values())
        return self.result is None and not any(ended)

    @contextmanager
    def step(self) -> Iterator[None]:
        """Some work on this check. An error in it ends this check alone."""
        try:
            with self.check.request.under_way():
                yield
        except Exception as error:
            self.on_error(error)
            self.result = error_result(error, self.check.request, self.check.problem)

    def fail(self, message: str) -> None:
        if self.result is None:
            with self.step():
                raise BoundlabError(message)

    def take(self, shard: int, end: SearchStats | Exception) -> None:
        self.early[shard] = end
        while self.result is None and self.counted in self.early:
            if isinstance(end := self.early.pop(self.counted), Exception):
                raise end
            self.stats, self.counted = self.stats.merged(end), self.counted + 1
            if end.witness or end.interrupted or self.counted == self.check.shards:
                self.result = self.check.conclude(self.stats, self.attempt)
        if self.result is not None and self.result.interrupted:
            raise KeyboardInterrupt

    def finish_here(self, tell: Callable[[int], None]) -> None:
        with self.step():
            while self.result is None:
                self.attempt = self.check.attempt
                self.take(self.counted, self.check.search(self.counted, tell))
                tell(0)

    def so_far(self) -> Result:
        if self.result is None:
            stats = self.stats
            for _, end in sorted(self.early.items()):
                if isinstance(end, SearchStats) and not stats.witness:
                    stats = stats.merged(end)
            stats.interrupted = True
            with self.step():
                self.result = self.check.conclude(stats, Attempt())
        assert self.result is not None
        return self.result

    def lose_worker(self) -> None:
        self.fail(
            f"A worker died while checking {self.check.problem.learner.name}, so there is no "
            f"verdict. It may have run out of memory: try {option('jobs', 1)}."
        )


def _on_cluster(runs: Sequence[_Pending], scheduler: str, tell: Callable[[], None]) -> None:
    try:
        with executors.cluster(scheduler) as workers:
            _on_workers(runs, workers, tell)
    except BoundlabError as error:
        for run in runs:
            run.fail(str(error))


def _on_processes(runs: Sequence[_Pending], count: int, tell: Callable[[], None]) -> None:
    """One worker's death ends them all, so each check that is left then gets workers to itself."""
    try:
        with executors.processes(count) as workers:
            _on_workers(runs, workers, tell)
    except BrokenExecutor:
        if len(runs) == 1:
            runs[0].lose_worker()
        for run in runs:
            if run.result is None:
                run.early.clear()
                _on_processes([run], min(count, run.check.shards), tell)


def _on_workers(runs: Sequence[_Pending], workers: Workers, tell: Callable[[], None]) -> None:
    """Keep each worker busy, with one task in hand and one waiting."""
    tasks = _tasks(runs, workers)
    running: dict[Future[bytes], tuple[_Pending, int]] = {}
    while any(run.result is None for run in runs):
        room = 2 * workers.count()
        while len(running) < room and (task := next(tasks, None)):
            run, parcel, shard = task
            play = partial(with_spelling, ON_COMMAND_LINE.get(), partial(_play, parcel, shard))
            running[workers.executor.submit(play)] = run, shard
        wait(running, timeout=1, return_when=FIRST_COMPLETED)
        for future in [future for future in running if future.done()]:
            run, shard = running.pop(future)
            try:
                _receive(future.result(), run, shard, workers)
            except BrokenExecutor:
                raise
            except workers.death:  # Dask knows which task it was
                run.lose_worker()
        tell()


def _tasks(runs: Sequence[_Pending], workers: Workers) -> Iterator[tuple[_Pending, bytes, int]]:
    for run in runs:
        with run.step():
            parcel = _parcel(run.check, workers)
        for shard in range(run.counted, run.check.shards):
            if not run.wants_more:
                break
            yield run, parcel, shard


def _parcel(check: Check, workers: Workers) -> bytes:
    try:
        return shipping.pack(check, shares_files=workers.shares_files)
    except Exception as error:
        raise BoundlabError(
            f"The check of {check.problem.learner.name} cannot be sent to a worker: {error}. "
            f"Run it with {option('jobs', 1)}."
        ) from error


def _receive(reply: bytes, run: _Pending, shard: int, workers: Workers) -> None:
    if run.result is not None:
        return
    attempt, end = pickle.loads(reply)
    run.attempt = attempt if any(attempt) else run.attempt
    with run.step():
        if not workers.shares_files and (crash := _crash(end)):
            # What another machine lacks, such as a module or a file, is no fault in the code.
            end = run.check.search(shard)
            if not (end.witness or end.interrupted):
                end = BoundlabError(f"The code fails on a worker, but not here. {crash}")
        run.take(shard, end)


def _crash(end: SearchStats | Exception) -> Exception | None:
    faults = (x.fault for x in end.witnesses) if isinstance(end, SearchStats) else ()
    return next((fault for fault in faults if fault and fault.kind in ("crash", "hang")), None)


@lru_cache(maxsize=1)
def _opened(parcel: bytes) -> Check:
    try:
        check: Check = shipping.unpack(parcel)
    except Exception as error:
        raise BoundlabError(
            f"A worker cannot load the check: {error!r}. Install the same packages there."
        ) from error
    return check


def _play(parcel: bytes, shard: int) -> bytes:
    """A worker's task. An error is a reply, since an earlier shard may end the search first."""
    try:
        with one_at_a_time():
            check = _opened(parcel)
        with one_at_a_time(check.request.seconds):
            return pickle.dumps((check.attempt._replace(export=None), check.search(shard)))
    except BoundlabError as error:
        return pickle.dumps((Attempt(), BoundlabError(str(error))))
    except Exception:
        return pickle.dumps((Attempt(), InternalError(traceback.format_exc())))
