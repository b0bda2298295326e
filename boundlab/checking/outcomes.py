"""What a result takes from its request, and the result of a check that raised an error."""

import traceback
from dataclasses import replace

from boundlab.checking.request import Request
from boundlab.core.learner import Learner
from boundlab.errors import BoundlabError
from boundlab.problem.problem import Problem
from boundlab.results.recording import blank_result
from boundlab.results.result import Result
from boundlab.usercode.command import Command


def with_request(result: Result, request: Request) -> Result:
    """The result, with the options that it was asked for under."""
    return replace(
        result,
        seed=request.seed,
        budget=request.budget,
        timeout=request.seconds,
        expect=request.expect,
    )


def error_result(error: Exception, request: Request, problem: Problem | None = None) -> Result:
    """The result of a check that reached no verdict. `problem` is None if none was built."""
    reason = str(error)
    if not isinstance(error, BoundlabError):
        told = "".join(traceback.format_exception(error))
        reason = f"Internal error: this is a bug in boundlab, and there is no verdict.\n{told}"
    if problem:
        return replace(with_request(blank_result(problem, "error"), request), reason=reason)
    learner = request.learner
    return Result(
        verdict="error",
        learner=_name(learner),
        builtin=not request.runs_users_code,
        program=isinstance(learner, Command),
        claim=None if request.claim is None else str(request.claim),
        match=_name(request.match) if request.match and request.claim is None else None,
        loss=request.loss or "",
        prediction=None,
        binary_outcomes=request.binary_outcomes,
        reason=reason,
    )


def _name(learner: object) -> str:
    named = isinstance(learner, Command | Learner)
    return str(getattr(learner, "name" if named else "__name__", learner))
