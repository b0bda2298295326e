"""What a user's code is doing, kept in shared memory for the process that watches it."""

import ctypes
import mmap
import pickle
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, ParamSpec, TypeVar

import numpy as np

from boundlab.core.sequence import Sequence
from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Array

P = ParamSpec("P")
T = TypeVar("T")

# A first call may import or compile, so its time limit is this many times the usual one.
WARM_UP = 6
# A call that plays a whole game gets one extra time-out for every this many trials.
TRIALS_A_TIMEOUT = 100

_LEARNER = b"learner"


class Pulse(ctypes.Structure):
    """The counters and flags that the watcher and the watched process share.

    They are in shared memory, so setting one takes no system call.
    """

    _fields_ = (
        ("timeout", ctypes.c_double),  # in seconds; 0 where nobody is watching
        ("patient", ctypes.c_bool),  # every call is timed like a first call
        ("running", ctypes.c_char * 256),  # whose code is running; empty for boundlab's own
        ("trials", ctypes.c_int64),  # how many trials the present call deals with at once
        ("beats", ctypes.c_int64),  # any sign of progress, other than a call of the learner
        ("games", ctypes.c_int64),
        ("T", ctypes.c_int64),
        ("n", ctypes.c_int64),
        ("calls", ctypes.c_int64),  # in this game: two a trial, after the constructor
        ("weighs", ctypes.c_bool),  # the learner has weights() in place of predict()
        ("pulls", ctypes.c_bool),  # the learner is a bandit
        ("steps", ctypes.c_int64),
        ("ticks", ctypes.c_int64),  # rises unless the code blocks the other Python threads
        ("raised", ctypes.c_bool),  # the user's code has raised an exception
        ("interrupted", ctypes.c_bool),
        ("debugged", ctypes.c_bool),
    )


@dataclass
class Stall(BaseException):
    """A report that a user's code hung, or ended its process.

    If that code was the learner, `game`, `point` and `trial` say what it was playing, with which
    parameters, and where it stopped. `progress` is the last that the search reported, and `first`
    says that no game came before this one.
    """

    kind: Literal["hang", "crash"]
    message: str
    details: str = ""
    game: Sequence | None = None
    point: Any = None
    trial: int | None = None
    first: bool = False
    progress: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Stall, (self.kind, self.message), vars(self)


class _SharedFile:
    """Bytes in a mapped file, which grows as needed."""

    def __init__(self, path: Path) -> None:
        self._path, self._bytes = path, np.zeros(0, np.uint8)

    def room(self, size: int) -> Array:
        if size > len(self._bytes):
            self._path.touch()
            self._bytes = np.asarray(np.memmap(self._path, mode="r+", shape=2 * size))
        return self._bytes[:size]

    def put(self, value: Any) -> None:
        data = pickle.dumps(value)
        self.room(len(data)).data[:] = data

    def get(self) -> Any:
        return pickle.loads(self._path.read_bytes()) if self._path.exists() else None


class Heartbeat:
    """The record of which user code is running, on which game, and how far it has got.

    The watcher and the watched process each open one on the same `folder`, and so share it. Without
    a folder, nothing is kept.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.watched, self.pulse = folder is not None, Pulse()
        self._shared, self._caller = Sequence(np.zeros(0), np.zeros(0)), (b"", 0)
        if folder:
            with (folder / "pulse").open("a+b") as file:
                file.truncate(ctypes.sizeof(Pulse))
                self.pulse = Pulse.from_buffer(mmap.mmap(file.fileno(), 0))
            self._game, self._point, self._progress = (
                _SharedFile(folder / name) for name in ("game", "point", "progress")
            )

    def report(self, steps: int, progress: Any) -> None:
        """Save how far the search has come, so that the watcher has it after a hang or a crash."""
        if self.watched:
            self.pulse.steps = steps
            self._progress.put(progress)

    def at(self, point: Any) -> None:
        """Name the parameters of the games that follow."""
        if self.watched:
            self._point.put(point)

    def begin(self, game: Sequence, *, at_once: bool) -> Sequence:
        """Time the learner's calls until `end`, and return a shared copy of `game`.

        An adaptive opponent must write its moves into that copy, so that the watcher can recover
        them. `at_once` says that a single call plays the whole game.
        """
        pulse = self.pulse
        if not self.watched:
            return Sequence(game.advice.copy(), game.outcomes.copy())
        if self._shared.advice.shape != game.advice.shape:
            pulse.T, pulse.n = game.advice.shape
            self._shared = self._shared_game()
        self._shared.advice[...], self._shared.outcomes[...] = game.advice, game.outcomes
        self._caller = pulse.running, pulse.trials
        pulse.games += 1
        pulse.calls, pulse.trials, pulse.running = 0, game.T * at_once, _LEARNER
        return self._shared

    def end(self) -> None:
        self.pulse.beats += 1
        self.pulse.running, self.pulse.trials = self._caller

    def _shared_game(self) -> Sequence:
        T, n = self.pulse.T, self.pulse.n
        numbers = self._game.room(8 * T * (n + 1)).view(float)
        return Sequence(numbers[T:].reshape(T, n), numbers[:T])

    @property
    def limit(self) -> float:
        """The seconds that the present call may take."""
        pulse = self.pulse
        warm = pulse.running == _LEARNER and (pulse.games > 1 or pulse.calls > 2)
        timeouts = 1 if warm and not pulse.patient else WARM_UP
        return float(pulse.timeout * (timeouts + pulse.trials / TRIALS_A_TIMEOUT))

    def stall(self, kind: Literal["hang", "crash"], what: str) -> Stall:
        """Describe a hang or a crash. `what` ends a sentence about the code that was running."""
        pulse = self.pulse
        if pulse.running != _LEARNER:
            culprit = pulse.running.decode(errors="replace") or "Between two calls, the code"
            return Stall(kind, f"{culprit} {what}")
        if pulse.trials:
            culprit, trial = "It", (pulse.calls + 1) // 2 or None
        elif pulse.calls:
            method = "update" if pulse.calls % 2 == 0 else "weights" if pulse.weighs else "predict"
            method = "select() or probabilities" if pulse.pulls and pulse.calls % 2 else method
            culprit, trial = f"Its {method}()", (pulse.calls + 1) // 2
        else:
            culprit, trial = "Its constructor", 1
        shared = self._shared_game()
        return Stall(
            kind,
            f"{culprit} {what}",
            game=Sequence(shared.advice.copy(), shared.outcomes.copy()),
            point=self._point.get(),
            trial=trial,
            first=pulse.games == 1,
            progress=self._progress.get(),
        )

    def pass_on_ctrl_c(self, error: BaseException) -> None:
        """Raise KeyboardInterrupt if the user pressed Ctrl-C.

        Code can raise that by itself, so where there is a watcher, only its flag is believed.
        """
        if self.pulse.interrupted if self.watched else isinstance(error, KeyboardInterrupt):
            raise KeyboardInterrupt from None


_UNWATCHED = Heartbeat()
HEARTBEAT = ContextVar("heartbeat", default=_UNWATCHED)


def timed(function: Callable[P, T], name: str, trials: int = 0) -> Callable[P, T]:
    """A user's function that is not the learner, with each call timed under `name`."""
    label = name.encode(errors="replace")[:255]

    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        pulse = HEARTBEAT.get().pulse
        before = pulse.running, pulse.trials
        pulse.running, pulse.trials = label, trials
        try:
            return function(*arguments, **keywords)
        except (Exception, Stall):
            pulse.raised = True
            raise
        except BaseException as error:  # such as SystemExit, which must not end the check
            HEARTBEAT.get().pass_on_ctrl_c(error)
            raise BoundlabError(f"{name} raised {error!r}.") from error
        finally:
            pulse.beats += 1
            pulse.running, pulse.trials = before

    return call
