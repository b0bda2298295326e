"""What a user asks for, before any of it is checked."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any
from urllib.parse import quote

from boundlab.advice import option
from boundlab.checking.options import CheckOptions
from boundlab.core.learner import Learner
from boundlab.errors import BoundlabError
from boundlab.isolation.loading import load
from boundlab.isolation.timeouts import MAX_TIMEOUT, one_at_a_time
from boundlab.learners import is_model, model_named
from boundlab.learners.rules.files import names_rules, rules_in
from boundlab.problem.build import build_problems
from boundlab.problem.problem import Problem
from boundlab.problem.question import Question
from boundlab.usercode.command import Command
from boundlab.usercode.tolerance import DEFAULT_TOLERANCE, require_valid_allowance

DEFAULT_BUDGET = CheckOptions.budget
MAX_BUDGET = 10**11


@dataclass(frozen=True, kw_only=True)
class Request(CheckOptions, Question):
    """A question, with its learner and the options of its check.

    `learner` is a built-in name, `module:name`, `file.py:name` or the user's code itself.
    `expect` is "refuted" if the claim is meant to fail. `place` says where the request was written.
    """

    learner: Any
    match: Any = None
    store: Path | None = None
    expect: str | None = None
    place: str | None = None

    def each(self) -> "list[Request]":
        """A request for each rule, if the learner is a file of them."""
        sources = rules_in(self.learner, self.root) if names_rules(self.learner) else [self.learner]
        if len(sources) == 1:
            return [self]
        return [replace(self._under(x.rpartition(".toml:")[2]), learner=x) for x in sources]

    def with_problems(self) -> "list[tuple[Request, Problem]]":
        """Each problem, with a request whose certificate is that problem's alone."""
        problems = self.problems()
        names = (x.theorem.name if x.theorem else f"step {i}" for i, x in enumerate(problems, 1))
        requests = map(self._under, names) if len(problems) > 1 else [self]
        return [*zip(requests, problems, strict=True)]

    def _under(self, name: str) -> "Request":
        """The request, with its certificate in a folder of this name."""
        plain = quote(name, safe=" ").replace("..", "%2E%2E")
        return replace(self, certificate=self.certificate and Path(self.certificate, plain))

    def problems(self, *, saved: bool = False) -> list[Problem]:
        """The problems to check. A `saved` question already uses boundlab's own symbols."""
        learner = self.load_learner()
        return build_problems(learner, replace(self, match=self._load_reference()), saved=saved)

    def load_learner(self) -> Learner:
        """Validate the options, and load the learner that is named."""
        self._require_valid_numbers()
        source = self.learner
        if self.certificate is not None and not is_model(source):
            raise BoundlabError(
                f"Nothing is proved of your code. Leave out {option('certificate')}."
            )
        if is_model(source):
            if isinstance(source, str) and source.endswith(".py"):
                raise BoundlabError(f"Name the class or function too, as in {source}:MyLearner.")
            if self.allowance != DEFAULT_TOLERANCE:
                raise BoundlabError(
                    f"{option('allowance')} is for your own code. Built-in learners are run "
                    "exactly."
                )
            return model_named(source, self.root).given(self.params)
        return source if isinstance(source, Learner) else self._code(source)

    def _load_reference(self) -> Learner | None:
        source = self.match
        if is_model(source):
            return model_named(source, self.root).given(self.params)
        return (
            source
            if source is None or isinstance(source, Learner)
            else self._code(source, reference=True)
        )

    def _code(self, source: Any, *, reference: bool = False) -> Learner:
        from boundlab.usercode.learner import OwnReference, UserCode

        kind = OwnReference if reference else UserCode
        if isinstance(source, str):
            return kind(load(source, self.root), source, tolerance=self.allowance)
        name = getattr(source, "__name__", None) or getattr(source, "name", type(source).__name__)
        return kind(source, str(name), tolerance=self.allowance)

    def _require_valid_numbers(self) -> None:
        for name, value, least, most in (
            ("seed", self.seed, 0, 2**128),
            ("budget", self.budget, 1, MAX_BUDGET),
        ):
            if (
                isinstance(value, bool)
                or not hasattr(value, "__index__")
                or not least <= value <= most
            ):
                raise BoundlabError(
                    f"The {name} must be a whole number from {least} to {most:.0e}, not {value!r}."
                )
        require_valid_allowance(self.allowance)
        if self.expect not in (None, "refuted"):
            raise BoundlabError(f'expect can only be "refuted", not {self.expect!r}.')

    @property
    def runs_users_code(self) -> bool:
        ours = is_model(self.learner)
        named_sequence = any(isinstance(sequence, str) for sequence in self.sequences)
        return not ours or "scheme" in self.params or bool(self.adversaries) or named_sequence

    @property
    def seconds(self) -> float | None:
        """The time-out that was asked for, here or in a `Command`."""
        if self.timeout is None:
            return self.learner.timeout if isinstance(self.learner, Command) else None
        number = isinstance(self.timeout, Real) and not isinstance(self.timeout, bool)
        if not (number and (0 < self.timeout <= MAX_TIMEOUT or self.timeout == math.inf)):
            raise BoundlabError(
                f"The timeout is in seconds, above 0 and at most {MAX_TIMEOUT}, or inf. "
                f"Got: {self.timeout!r}"
            )
        if not self.runs_users_code:
            raise BoundlabError("A timeout is for your own code, and this check runs none.")
        return float(self.timeout)

    @contextmanager
    def under_way(self) -> Iterator[None]:
        """Apply the request's time-out to the work inside, and name its place in any error."""
        with errors_at(self.place), one_at_a_time(self.seconds):
            yield


@contextmanager
def errors_at(place: str | None) -> Iterator[None]:
    """Have an error say which of many checks it belongs to."""
    try:
        yield
    except BoundlabError as error:
        if place is None:
            raise
        raise BoundlabError(f"{place}: {error}") from error
