"""How the benchmarks take time."""

import os
import resource
import time
import timeit
from collections.abc import Callable

_TURNS = 9


def _clock() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def seconds(work: Callable[[], object], repeat: int = 3) -> float:
    """The least processor time of a few runs, with that of their child processes."""
    return min(timeit.repeat(work, timer=_clock, number=1, repeat=repeat))


def children_time() -> float:
    """The processor time of the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def side_by_side(ours: Callable[[], object], theirs: Callable[[], object]) -> tuple[float, float]:
    """The least time of each over runs taken in turn, so that a slow spell hits both alike."""
    runs = [(seconds(ours, 1), seconds(theirs, 1)) for _ in range(_TURNS)]
    least_ours, least_theirs = map(min, zip(*runs, strict=True))
    return least_ours, least_theirs
