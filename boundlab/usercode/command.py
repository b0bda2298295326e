"""A learner in any language: a program that speaks JSON lines, as docs/ci.md describes."""

import json
import math
import os
import selectors
import shlex
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from inspect import Parameter, Signature
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from boundlab.errors import BoundlabError
from boundlab.isolation.heartbeat import HEARTBEAT
from boundlab.isolation.timeouts import DEFAULT_TIMEOUT, MAX_TIMEOUT
from boundlab.numerics.arrays import Array
from boundlab.usercode.process import CommandError, Process

T = TypeVar("T")

PROTOCOL = 1

_STARTED: ContextVar[list["Command"]] = ContextVar("started")


def closing_programs(work: Callable[[], T]) -> T:
    """Do the work, and then end each program that it started."""
    started: list[Command] = []
    token = _STARTED.set(started)
    try:
        return work()
    finally:
        _STARTED.reset(token)
        for command in started:
            command.close()


class Command:
    """A program, in any language, as a learner. It speaks JSON lines, as docs/ci.md describes.

    It is started at once, to ask which parameters it takes. One process then plays all the games
    of a search.

    Args:
        command: Its words, or text to split into words as a shell would. No shell is run.
        timeout: The seconds allowed for each reply.
        cwd: The folder to run it in.

    Raises:
        BoundlabError: If the program cannot start, or does not answer the first message.

    Example:
        >>> import pathlib, sys
        >>> _ = pathlib.Path("half.py").write_text('''
        ... import json, sys
        ... replies = {"hello": {"takes": []}, "predict": {"prediction": 0.5}}
        ... for line in sys.stdin:
        ...     print(json.dumps(replies.get(json.loads(line)["op"], {})), flush=True)
        ... ''')
        >>> half = Command([sys.executable, "half.py"])
        >>> boundlab.check(half, "regret <= 1", loss="square", budget=1000).verdict
        'refuted'
    """

    def __init__(
        self,
        command: str | Sequence[str | Path],
        *,
        timeout: float = DEFAULT_TIMEOUT,
        cwd: str | Path = ".",
    ) -> None:
        if not hasattr(selectors, "PollSelector"):
            raise BoundlabError(
                "A program cannot be checked on this system, which cannot poll pipes. Use Linux, "
                "macOS or, on Windows, WSL."
            )
        if not (isinstance(timeout, int | float) and 0 < timeout <= MAX_TIMEOUT):
            raise BoundlabError(
                f"The timeout is in seconds, above 0 and at most {MAX_TIMEOUT}, not {timeout!r}."
            )
        self._words, self.folder, self.timeout = _words(command), Path(cwd).resolve(), timeout
        self.name = shlex.join(self._words)
        self._process: Process | None = None
        try:
            self.__signature__, self.shape = self._start()
        except (OSError, CommandError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            lines = f"Cannot start {self.name}: {cause}.", *getattr(error, "__notes__", ())
            raise BoundlabError("\n".join(lines)) from None
        finally:
            self.close()

    def __repr__(self) -> str:
        return f"Command({self.name!r})"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_process": None}

    def __call__(self, n: int, /, **params: Any) -> "_Game":
        """Begin a game."""
        if self._process is None or self._process.owner != os.getpid():
            _STARTED.get([]).append(self)
            self._start()
        assert self._process is not None
        self._process.stderr = b""
        params = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in params.items()}
        self.ask({"op": "start", "n": n, "params": params}, _nothing)
        return self.shape(self)

    def close(self) -> None:
        """End the process. The next game starts another."""
        process, self._process = self._process, None
        if process:
            process.close()

    def _start(self) -> tuple[Signature, type["_Game"]]:
        self._process = Process(self._words, self.folder)
        described: tuple[Signature, type[_Game]] = self.ask(
            {"op": "hello", "protocol": PROTOCOL}, _description
        )
        return described

    def ask(self, message: dict[str, Any], read: Callable[[dict[str, Any]], Any]) -> Any:
        """Send one message, and `read` the reply. After any failure the process is replaced."""
        process, patience = self._process, HEARTBEAT.get().limit or self.timeout
        assert process is not None
        try:
            return _read(process.ask(message, patience), read, message["op"])
        except BaseException as error:
            self._process = None
            process.kill()
            if said := process.stderr.decode(errors="replace").strip():
                error.add_note(f"Its standard error ends:\n{said}")
            raise


def _words(command: str | Sequence[str | Path]) -> list[str]:
    try:
        words = shlex.split(command) if isinstance(command, str) else [*map(str, command)]
    except (ValueError, TypeError) as error:
        raise BoundlabError(f"Cannot read the command {command!r}: {error}.") from None
    if not words or any("\0" in word for word in words):
        raise BoundlabError(f'A command names a program, as "node wm.js" does. Got: {command!r}')
    return words


class _Game:
    def __init__(self, command: Command) -> None:
        self._ask = command.ask


class _Predicts(_Game):
    def predict(self, advice: Array) -> Any:
        return self._ask({"op": "predict", "advice": _listed(advice)}, _prediction)

    def update(self, advice: Array, outcome: float) -> None:
        self._ask({"op": "update", "advice": _listed(advice), "outcome": float(outcome)}, _nothing)


class _Weighs(_Game):
    def weights(self, awake: Array | None = None) -> Any:
        told = {} if awake is None else {"awake": awake.tolist()}
        return self._ask({"op": "weights", **told}, _weights)

    def update(self, feedback: Array) -> None:
        self._ask({"op": "update", "losses": _listed(feedback)}, _nothing)


class _Bandit(_Game):
    def update(self, arm: int, feedback: float) -> None:
        self._ask({"op": "update", "arm": arm, "loss": feedback}, _nothing)


class _Selects(_Bandit):
    def select(self) -> Any:
        return self._ask({"op": "select"}, _arm)


class _ShowsProbabilities(_Bandit):
    def probabilities(self) -> Any:
        return self._ask({"op": "probabilities"}, _probabilities)


class _SelectsAndShows(_Selects, _ShowsProbabilities):
    pass


_SHAPES: dict[tuple[str, ...], type[_Game]] = {
    ("predict",): _Predicts,
    ("weights",): _Weighs,
    ("select",): _Selects,
    ("probabilities",): _ShowsProbabilities,
    ("probabilities", "select"): _SelectsAndShows,
}


def _listed(values: Array) -> list[float | None]:
    """JSON has no NaN, so an absent expert is null."""
    return [None if x != x else x for x in values.tolist()]


def _read(reply: dict[str, Any], read: Callable[[dict[str, Any]], Any], op: str) -> Any:
    try:
        return read(reply)
    except (KeyError, TypeError, ValueError, OverflowError):
        pass
    raise CommandError(
        f"the reply to {op} is {json.dumps(reply)[:200]}, and not like {_LIKE[read]}"
    )


def _description(reply: dict[str, Any]) -> tuple[Signature, type[_Game]]:
    """What the program takes is its signature, so the rules for Python factories apply to it."""
    takes = reply["takes"]
    if reply.keys() - {"takes", "shape"} or not isinstance(takes, list) or {"rng", ""} & {*takes}:
        raise ValueError
    named = [Parameter(name, Parameter.KEYWORD_ONLY) for name in takes if name != "n"]
    answers = reply.get("shape", "predict")
    shape = _SHAPES[tuple(sorted(answers)) if isinstance(answers, list) else (answers,)]
    return Signature([Parameter("n", Parameter.POSITIONAL_ONLY), *named]), shape


def _number(value: Any) -> float:
    """JavaScript writes NaN and the infinities as null."""
    if value is not None and type(value) not in (int, float):
        raise TypeError
    return math.nan if value is None else float(value)


def _prediction(reply: dict[str, Any]) -> float:
    return _number(reply["prediction"])


def _weights(reply: dict[str, Any]) -> list[float]:
    return [_number(weight) for weight in reply["weights"]]


def _arm(reply: dict[str, Any]) -> Any:
    """JSON does not tell 1 from 1.0."""
    arm = _number(reply["arm"])
    return int(arm) if arm.is_integer() else arm


def _probabilities(reply: dict[str, Any]) -> list[float]:
    return [_number(probability) for probability in reply["probabilities"]]


def _nothing(reply: dict[str, Any]) -> None:
    if reply:
        raise ValueError


_LIKE: dict[object, str] = {
    _description: '{"takes": ["eta"], "shape": "predict"}',
    _prediction: '{"prediction": 0.5}',
    _weights: '{"weights": [0.5, 0.5]}',
    _arm: '{"arm": 0}',
    _probabilities: '{"probabilities": [0.5, 0.5]}',
    _nothing: "{}",
}
