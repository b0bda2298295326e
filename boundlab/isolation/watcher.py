"""Running work that calls a user's code, and surviving if that code hangs or exits.

The work can run in three places. A fork has all of the caller's state except its other threads. A
fresh process has only what can be pickled. A thread has everything, but cannot be killed.
"""

import codecs
import ctypes
import faulthandler
import gc
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

import psutil

from boundlab.errors import BoundlabError, InternalError
from boundlab.isolation.heartbeat import HEARTBEAT, Heartbeat, Stall
from boundlab.isolation.processes import (
    TICK,
    Stopwatch,
    Tether,
    flush_files,
    flush_output,
    open_files,
)

_GRACE = 2.0  # seconds in which work may hand in its results after Ctrl-C
_DEADLOCK = 30.0  # seconds for which boundlab's own code may use no processor time
_STREAMS = ("stdout", "stderr")
_SUSPENDED = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)


def can_fork() -> bool:
    return hasattr(os, "fork")


@dataclass
class Ending:
    """How work ended: with a `value`, an `error` or a `stall`.

    `raised` says that the user's code raised an exception on the way. A failure is `doubtful` in a
    fork of a process with threads, where the code may have waited for one that is gone. It is
    `harmless` if the process lived and its other threads ran, so that the caller could survive it.
    """

    value: Any = None
    error: BaseException | None = None
    stall: Stall | None = None
    raised: bool = False
    interrupted: bool = False
    doubtful: bool = False
    harmless: bool = True

    @property
    def failed(self) -> bool:
        return bool(self.stall or self.raised)

    def result(self) -> Any:
        if self.interrupted:
            raise KeyboardInterrupt
        if self.stall:
            advice = " If it is only slow, raise the timeout." * (self.stall.kind == "hang")
            raise BoundlabError(f"{self.stall.message}.{advice}")
        if self.error:
            raise self.error
        return self.value


@dataclass
class Watcher:
    """Runs work, and ends it once a call has taken over `timeout` seconds.

    A `patient` watcher times every call like a first call. A `quiet` one discards the output.
    `progress` is called with the number of steps that the work has reported.
    """

    timeout: float
    patient: bool = False
    quiet: bool = False
    progress: Callable[[int], None] | None = None

    def in_fork(self, work: Callable[[], Any]) -> Ending:
        with self._shared_folder() as (folder, heartbeat):
            # The child flushes these too, and must not write again what they hold now.
            flush_files(files := [] if self.quiet else open_files())
            flush_output()
            draws = random.getstate()
            with warnings.catch_warnings(action="ignore"):  # about forking with threads
                pid = os.fork()
            if pid == 0:
                random.setstate(draws)  # Python reseeds a fork, which would undo the caller's seed
                _serve(work, folder, self.quiet, files)
            # Counted now, since a BLAS that is safe to fork has just stopped its own threads.
            doubtful = sys.platform != "linux" or psutil.Process().num_threads() > 1
            ending = self._follow(psutil.Process(pid), folder, heartbeat)
        ending.doubtful = doubtful
        return ending

    def in_fresh_process(self, work: Callable[[], Any]) -> Ending:
        """`work` must be picklable."""
        with self._shared_folder() as (folder, heartbeat):
            (folder / "work").write_bytes(pickle.dumps(work))
            script = (
                f"import sys; sys.path[:] = {[*map(str, sys.path)]!r}; "
                f"from {__name__} import _serve_saved; _serve_saved({str(folder)!r}, {self.quiet})"
            )
            return self._follow(psutil.Popen([sys.executable, "-c", script]), folder, heartbeat)

    def in_thread(self, work: Callable[[], Any]) -> Ending:
        """A thread that hangs is asked to stop, and is otherwise left behind."""
        endings: list[Ending] = []
        with self._shared_folder() as (_, heartbeat):
            thread = threading.Thread(
                target=lambda: endings.append(_attempt(work, heartbeat)), daemon=True
            )

            def is_done(seconds: float) -> bool:
                thread.join(seconds)
                return bool(endings)

            def interrupt() -> None:
                heartbeat.pulse.interrupted = True
                _interrupt(thread)

            thread.start()
            try:
                hung = self._watch(heartbeat, is_done, time.monotonic, lambda: False)
            except BaseException:
                interrupt()
                raise
            if hung:
                interrupt()
            return hung or endings[0]

    @contextmanager
    def _shared_folder(self) -> Iterator[tuple[Path, Heartbeat]]:
        with TemporaryDirectory(prefix="boundlab-", ignore_cleanup_errors=True) as name:
            heartbeat = Heartbeat(Path(name))
            heartbeat.pulse.timeout, heartbeat.pulse.patient = self.timeout, self.patient
            yield Path(name), heartbeat

    def _follow(self, child: psutil.Process, folder: Path, heartbeat: Heartbeat) -> Ending:
        """Wait for a child to finish or hang, and then kill whatever is left of it."""
        with ExitStack() as stack:
            stack.callback(_end, child)
            stack.callback(Tether(child.pid, folder).cut)
            stack.callback(_kill_descendants, child)
            relay = stack.enter_context(_relay(folder))

            def is_done(seconds: float) -> bool:
                relay()
                with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                    child.wait(seconds)
                    return True
                return False

            def activity() -> float:
                return round(float(sum(child.cpu_times()[:2])), 1)

            try:
                hung = self._watch(
                    heartbeat, is_done, activity, lambda: child.status() in _SUSPENDED
                )
            except KeyboardInterrupt:
                heartbeat.pulse.interrupted = True
                with suppress(psutil.Error, ValueError):
                    child.send_signal(signal.SIGINT)
                ending = (_reply(folder) if is_done(_GRACE) else None) or Ending()
                ending.interrupted = True
                return ending
            return _reply(folder) or hung or _crash_ending(child.wait(), heartbeat)

    def _watch(
        self,
        heartbeat: Heartbeat,
        is_done: Callable[[float], bool],
        activity: Callable[[], float],
        is_suspended: Callable[[], bool],
    ) -> Ending | None:
        """Wait until the work is done, or give the ending of a call that took too long."""
        pulse, seen, stopwatch, ticks = heartbeat.pulse, None, Stopwatch(), 0
        while not is_done(TICK):
            if self.progress:
                self.progress(pulse.steps)
            with suppress(psutil.NoSuchProcess):
                limit = heartbeat.limit if pulse.running else _DEADLOCK
                state = pulse.games, pulse.calls, pulse.beats, pulse.running or activity()
                if state != seen or pulse.debugged or is_suspended():
                    seen, stopwatch = state, Stopwatch()
                if (waited := stopwatch.read()) <= limit / 2:
                    ticks = pulse.ticks
                elif waited > limit:
                    stall = heartbeat.stall("hang", f"did not return within {limit:.3g} s")
                    return Ending(stall=stall, harmless=pulse.ticks > ticks)
        return None


def _interrupt(thread: threading.Thread) -> None:
    """Raise KeyboardInterrupt in a thread, as soon as it runs any Python."""
    send = ctypes.pythonapi.PyThreadState_SetAsyncExc
    send(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(KeyboardInterrupt))
    thread.join(_GRACE)
    # Until some thread takes such an exception, Python 3.11 loops for ever under a profiler.
    with suppress(InterruptedError):
        send(ctypes.c_ulong(threading.get_ident()), ctypes.py_object(InterruptedError))
        time.sleep(0)


def _kill_descendants(process: psutil.Process) -> None:
    """This reaches those that have left the process group, while their parent lives."""
    with suppress(psutil.Error):
        for descendant in process.children(recursive=True):
            with suppress(psutil.Error):
                descendant.kill()


def exit_now(status: int, files: Iterable[Any] | None = None) -> NoReturn:
    """End this process and its children, without waiting for threads or running exit handlers.

    It first flushes `files`, which are by default all that are open.
    """
    try:
        flush_files(open_files() if files is None else files)
        flush_output()
        _kill_descendants(psutil.Process())
    finally:
        os._exit(status)


def _end(child: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        child.kill()
    child.wait()


def _reply(folder: Path) -> Ending | None:
    path = folder / "reply"
    return pickle.loads(path.read_bytes()) if path.exists() else None


def _crash_ending(status: int | None, heartbeat: Heartbeat) -> Ending:
    if status is None or status >= 0:
        what = f"ended the process, with status {status}"
    elif -status == signal.SIGKILL:
        message = "The process that ran the code was killed. It may have run out of memory."
        return Ending(error=BoundlabError(message))
    else:
        what = f"ended the process, by signal {-status} ({signal.strsignal(-status)})"
    return Ending(stall=heartbeat.stall("crash", what), harmless=False)


@contextmanager
def _relay(folder: Path) -> Iterator[Callable[[], None]]:
    """Yield a function that copies the child's new output to this process's streams.

    The child cannot write to them itself, as under pytest or in a notebook they are objects in this
    process's memory.
    """
    with ExitStack() as stack:
        files = {name: stack.enter_context((folder / name).open("a+b")) for name in _STREAMS}
        decoders = {name: codecs.getincrementaldecoder("utf-8")("replace") for name in _STREAMS}
        for file in files.values():
            file.seek(0)

        def relay() -> None:
            for name, file in files.items():
                if text := decoders[name].decode(file.read()):
                    stream = getattr(sys, name)
                    encoding = getattr(stream, "encoding", None) or "utf-8"
                    with suppress(AttributeError, OSError, ValueError):
                        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
                        stream.flush()

        stack.callback(relay)
        yield relay


def _attempt(work: Callable[[], Any], heartbeat: Heartbeat) -> Ending:
    HEARTBEAT.set(heartbeat)
    try:
        return Ending(value=work(), raised=heartbeat.pulse.raised)
    except Stall as stall:
        return Ending(stall=stall)
    except BaseException as error:
        return Ending(error=error, raised=heartbeat.pulse.raised)


def _serve_saved(folder: str, quiet: bool) -> NoReturn:
    _serve(lambda: pickle.loads(Path(folder, "work").read_bytes())(), Path(folder), quiet)


def _serve(
    work: Callable[[], Any], folder: Path, quiet: bool, files: Iterable[Any] = ()
) -> NoReturn:
    """Run `work` in the child, save its `Ending`, and exit without waiting for any thread.

    Unless it is `quiet`, it flushes the `files` that it inherited and those that it opened.
    """
    try:
        heartbeat = Heartbeat(folder)
        _set_up_child(heartbeat, folder, quiet)
        ending = _attempt(work, heartbeat)
        if (error := ending.error) and type(error) not in (BoundlabError, InternalError):
            told = "".join(traceback.format_exception(error))
            ours = isinstance(error, BoundlabError)
            ending.error = BoundlabError(str(error)) if ours else InternalError(told)
        (folder / "draft").write_bytes(pickle.dumps(ending))
        (folder / "draft").replace(folder / "reply")
    except Exception:
        traceback.print_exc()
    finally:
        exit_now(1, [] if quiet else [*files, *open_files()])


def _set_up_child(heartbeat: Heartbeat, folder: Path, quiet: bool) -> None:
    """Give the child its own session, signal handlers and output files.

    In its own session it gets Ctrl-C only from its watcher, and can still read the terminal.
    """
    if os.name == "posix":
        import resource

        os.setsid()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.set_wakeup_fd(-1)
    faulthandler.disable()
    gc.freeze()  # the parent's objects are neither finalised here nor copied by a collection
    for descriptor, name in enumerate(_STREAMS, 1):
        path = Path(os.devnull) if quiet else folder / name
        stream = path.open("a", buffering=1, encoding="utf-8", errors="backslashreplace")
        setattr(sys, name, stream)
        if quiet:
            os.dup2(stream.fileno(), descriptor)

    def notice_debugger(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "pdb.Pdb":
            heartbeat.pulse.debugged = True

    def tick() -> None:
        while True:
            time.sleep(TICK / 2)
            heartbeat.pulse.ticks += 1

    sys.addaudithook(notice_debugger)
    threading.Thread(target=tick, daemon=True).start()
