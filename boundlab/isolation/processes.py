"""Child processes that end with their parent, and a clock for waiting on them."""

import ctypes
import gc
import io
import os
import stat
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

TICK = 0.05  # seconds between two looks at a child
_TETHER = 'read cut; kill -s KILL -- "-$1"; [ "$cut" ] || [ -z "$2" ] || rm -r -- "$2"'


class Stopwatch:
    """Counts only the time in which this process was running, and not that spent suspended."""

    def __init__(self) -> None:
        self._seconds, self._last = 0.0, time.monotonic()

    def read(self) -> float:
        """The seconds so far. It must be read about once a tick."""
        before, self._last = self._last, time.monotonic()
        self._seconds += min(self._last - before, 10 * TICK)
        return self._seconds


class Tether:
    """Kills the process group `leader` when `cut` is called, or when this process dies.

    A shell waits for the end of a pipe that this process holds. A thread in the child would not do,
    since C code can keep it from running. If this process dies, the shell removes `folder` too.
    """

    def __init__(self, leader: int, folder: Path | None = None) -> None:
        self._shell = None
        if os.name == "posix":
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", _TETHER, "tether", str(leader), str(folder or "")],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def cut(self) -> None:
        if self._shell:
            self._shell.communicate(b"cut\n")


def open_files() -> list[Any]:
    """Python's buffered files, but for those that `gc.freeze` has hidden."""
    kinds = {io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom}
    return [each for each in gc.get_objects() if type(each) in kinds]


def flush_files(files: Iterable[Any]) -> None:
    """Write out those that are on a disk. To flush a pipe or a socket could take for ever."""
    for file in files:
        with suppress(Exception):  # it may be closed, or wrap an object of the user's
            if file.writable() and stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                file.flush()


def flush_output() -> None:
    """Write out what Python and C hold back, whatever a user's code has done to the streams."""
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()  # type: ignore[union-attr]
    if os.name == "posix":
        ctypes.CDLL(None).fflush(None)
