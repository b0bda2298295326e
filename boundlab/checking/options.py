"""The options of a check, each with its type and its default.

Each field, with those of the base `GameOptions`, is a keyword of the Python functions, an
attribute of `Request` and a key under [tool.boundlab]. A new one needs only its flag in
`cli/options.py`, and its description in the docstring of `boundlab.check`.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import MISSING, dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from boundlab.errors import unknown
from boundlab.problem.question import GameOptions
from boundlab.usercode.protocols import AdversaryLike, Game, LearnerLike
from boundlab.usercode.tolerance import DEFAULT_TOLERANCE

P = ParamSpec("P")
T = TypeVar("T")

# The arguments that a caller gave, by name. Those left to their defaults are absent.
Given = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class SearchOptions(GameOptions):
    """How to search for a counterexample. `check` and `sharpen` take these."""

    seed: int = 0
    budget: int = 200_000
    timeout: float | None = None
    store: str | Path | None = None


@dataclass(frozen=True, kw_only=True)
class CheckOptions(SearchOptions):
    """The options that only `check` takes."""

    match: "LearnerLike | None" = None
    allowance: float = DEFAULT_TOLERANCE
    certificate: str | Path | None = None
    adversaries: "Sequence[AdversaryLike]" = ()
    sequences: "Sequence[Game | str]" = ()


def takes(record: Callable[P, object]) -> Callable[[Callable[[Given], T]], Callable[P, T]]:
    """Give a function the signature of a dataclass, both for `help` and for type checkers.

    The decorated function is called with one dictionary, of the arguments that were given.
    """
    parameters = _parameters(record)

    def decorate(function: Callable[[Given], T]) -> Callable[P, T]:
        returns = inspect.signature(function).return_annotation
        signature = inspect.Signature(parameters, return_annotation=returns)

        @wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> T:
            __tracebackhide__ = True  # pytest leaves this frame out of a failure
            for name in sorted(kwargs.keys() - signature.parameters.keys()):
                raise unknown(f"option of {function.__name__}:", name, signature.parameters)
            return function(signature.bind(*args, **kwargs).arguments)

        vars(call)["__signature__"] = signature
        call.__annotations__ = {p.name: p.annotation for p in parameters} | {"return": returns}
        return call

    return decorate


def _parameters(record: Any) -> list[inspect.Parameter]:
    """The constructor's parameters, with a value such as {} in place of each default factory."""
    made = {f.name: f.default_factory() for f in fields(record) if f.default_factory is not MISSING}
    return [
        parameter.replace(default=made.get(name, parameter.default))
        for name, parameter in inspect.signature(record).parameters.items()
    ]


def stated(given: Given) -> Given:
    """The options that have a value. Passing None asks for the default."""
    return {name: value for name, value in given.items() if value is not None}
