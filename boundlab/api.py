"""The functions that `import boundlab` offers."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path

from numpy.typing import ArrayLike

from boundlab.checking import replay as replaying
from boundlab.checking import run as running
from boundlab.checking import sharpen as sharpening
from boundlab.checking.defaults import STACK
from boundlab.checking.options import CheckOptions, Given, SearchOptions, stated, takes
from boundlab.checking.parallel import run_all
from boundlab.checking.request import Request
from boundlab.checking.sharpen import Sharpened
from boundlab.checking.worst_case import WorstCase, worst_cases
from boundlab.core.trace import Trace
from boundlab.errors import BoundlabError
from boundlab.formulas.formula import FormulaLike
from boundlab.reporting.terminal import printable
from boundlab.reporting.wording import subject
from boundlab.results.result import Result
from boundlab.results.store import DEFAULT_STORE
from boundlab.usercode.protocols import LearnerLike

__tracebackhide__ = True  # pytest shows the user's test, and none of this module


@dataclass(frozen=True)
class _CheckArguments(CheckOptions):
    learner: LearnerLike
    claim: FormulaLike | None = None
    _: KW_ONLY
    jobs: int | None = 1
    scheduler: str | None = None


@dataclass(frozen=True, kw_only=True)
class _AssertArguments(_CheckArguments):
    store: str | Path | None = DEFAULT_STORE


@dataclass(frozen=True)
class _SharpenArguments(SearchOptions):
    learner: LearnerLike
    claim: FormulaLike


@takes(_CheckArguments)
def check(given: Given) -> Result:
    """Attack a claim and, where possible, prove it.

    Args:
        learner: A built-in learner's name, a `Command`, or your own code. That is a factory of a
            `PredictionLearner` or a `WeightsLearner`, or else a `SequenceLearner`. It may be named
            as "file.py:name" or "module:name". A `Rule` may be named as "file.toml:name".
        claim: A theorem's name, or an inequality as text, a `Formula` or a SymPy relation.
            Without it, a rule's own claim or each of a built-in learner's theorems is checked.
            Your own code is then checked for crashes, hangs, NaN, invalid weights and look-ahead.
        params: A number or a formula for some parameters and symbols, as in {"eta": "1/sqrt(T)"}.
            A value that is a bare symbol renames. A parameter that the claim mentions, and that
            has no value, is searched.
        assume: Inequalities that narrow the claim, as in ["n >= 2"].
        against: The comparator, where the claim leaves it in doubt: "expert"; "path", with k
            shifts; "pool", a path among m experts; "interval", one expert from trial t1 to t2;
            "mixture", a fixed convex combination of the experts; "mixture-path", one for each
            trial, with its drift; or "mixture-pool", with k shifts among m mixtures.
        loss: The loss function, where it is not the default of the learner or the theorem:
            "zero-one", "absolute", "square", "hellinger", "entropic", "log", "linear" (bare
            losses), "pinball" (with the parameter tau) or "portfolio".
        sleeping: Whether experts may be absent. Totals and sums then run over the trials on which
            the comparator is awake.
        binary_outcomes: Whether outcomes are only 0 or 1, and not anywhere in the range.
        range: Where the losses, or the advice and the outcomes, lie. The default is (0, 1), and an
            end may be infinite.
        gains: Whether the learner is handed gains, LO + HI less the losses.
        seed: The same seed gives the same result. `pytest --boundlab-seed` changes the default.
        budget: The learner steps to spend. `pytest --boundlab-budget` changes the default.
        timeout: The seconds that one call into your code may take, 10 by default. The code runs
            in a child process. With `math.inf` it runs in this process, unwatched.
        store: A folder in which to keep counterexamples. They are tried again on the next check.
        match: The learner whose predictions your code must make: a built-in one, a rule, or a
            reference of your own in any shape.
        allowance: How far rounding may move each of your code's predictions. A violation that so
            small a change would remove is not reported. The default covers float32.
        certificate: A folder in which to write a proof as a Coq project. Of several claims, each
            gets a folder inside it.
        adversaries: Your own sources of games, used beside the built-in ones. Each is an
            `Adversary`, a Hypothesis strategy of pairs (advice, outcomes), or "file.py:name".
        sequences: Games to play first. Each is a pair of the advice, of shape (T, n), and the
            T outcomes.
        jobs: How many processes share the work. None uses every core for built-in learners.
        scheduler: The address of a Dask cluster to work on instead.

    Returns:
        The verdict and what it rests on. It is true if the claim is proved or unrefuted. Of several
        results you get the first refuted one, else the first inconclusive one, else the first.

    Raises:
        BoundlabError: If an argument cannot be used, or the claim is undefined somewhere.

    Example:
        >>> check("hedge", "regret <= ln(n)/eta + eta*T/8", budget=1000).verdict
        'proved'
        >>> result = check("hedge", "regret <= ln(n)", params={"eta": 1}, assume=["n >= 2"])
        >>> result.verdict, result.witness.lhs > result.witness.rhs
        ('refuted', True)
    """
    defaults = STACK[-1]
    workers = {name: given.pop(name) for name in ("jobs", "scheduler") if name in given}
    errors: list[Exception] = []
    request = _request(given, defaults.options)
    results = run_all([request], on_error=errors.append, **workers)
    if defaults.record:
        defaults.record(results)
    if errors:
        raise _explained(errors[0], results) from errors[0].__cause__
    if any(result.interrupted for result in results):
        raise KeyboardInterrupt(repr(_decisive(results)))
    return _decisive(results)


def _request(given: Given, defaults: Mapping[str, object]) -> Request:
    options: Given = {**defaults, "learner": given["learner"], **stated(given)}
    if "store" in options:
        options["store"] = Path(options["store"])
    return Request(**options)


def _explained(error: Exception, results: list[Result]) -> Exception:
    """The error of one check, with what the others found."""
    if others := [result for result in results if result.verdict != "error"]:
        error.add_note(f"Also checked:\n{printable(repr(_decisive(others)))}")
    # The message of a BoundlabError says all that a user needs, so its traceback is dropped.
    return error.with_traceback(None) if isinstance(error, BoundlabError) else error


def _decisive(results: list[Result]) -> Result:
    """The result that matters most, with a note of the others."""
    first = min(results, key=lambda r: (r.verdict != "refuted", r.verdict != "inconclusive"))
    others = ", ".join(f"{subject(r)} ({r.verdict})" for r in results if r is not first)
    return replace(first, notes=[*first.notes, f"Also checked: {others}."]) if others else first


@takes(_AssertArguments)
def assert_bound(given: Given) -> Result:
    """Check a claim in a test, and fail unless all that was checked is proved or unrefuted.

    Args:
        learner: A built-in learner's name, a `Command`, or your own code.
        claim: A theorem's name or an inequality.
        store: The folder in which counterexamples are kept, or None to keep none. The default is
            under pytest's rootdir, or else the current folder.

    The other arguments are those of `check`.

    Returns:
        The result, if it passes.

    Raises:
        AssertionError: If the claim is refuted or the check is inconclusive. The message shows why.

    Example:
        >>> assert_bound("halving", "halving", budget=1000).verdict
        'proved'
        >>> assert_bound("halving", "loss <= best")
        Traceback (most recent call last):
        AssertionError: refuted: halving, loss <= best
        ...
    """
    given.setdefault("store", os.path.relpath(STACK[-1].root / DEFAULT_STORE))
    result = check(**given)
    if not result:
        raise AssertionError(printable(repr(result)))
    return result


def run(
    learner: LearnerLike,
    advice: ArrayLike,
    outcomes: ArrayLike | None = None,
    *,
    params: Mapping[str, object] | None = None,
    loss: str | None = None,
    range: Sequence[float] | None = None,
    prior: ArrayLike | None = None,
    values: Mapping[str, ArrayLike] | None = None,
    seed: int = 0,
    watch: Sequence[int] | None = None,
) -> Trace:
    """Play a learner on one sequence, in this process.

    Args:
        learner: A built-in learner's name, a `Command`, or your own code, as in `check`.
        advice: An array of shape (T, n), with NaN for an absent expert. Without `outcomes`, it is
            a matrix of losses, or of price relatives under the portfolio loss.
        outcomes: The T outcomes.
        params: A number or a formula for each parameter that has no default.
        loss: The loss function, where it is not the learner's default.
        range: Where the advice and the outcomes, or the losses, lie, if not in [0, 1].
        prior: A positive weight for each expert to start from. The default is the same for all.
        values: A rule's other variables, by name: an array of shape (T, n) for a hint or a further
            input, T numbers for a shared value, and n for the experts' own constants.
        seed: The seed for code that draws at random.
        watch: The experts whose log-weights the trace keeps, numbered from 0.

    Returns:
        The game as it was played, with the learner's predictions, losses and regret.

    Raises:
        BoundlabError: If the sequence does not suit the loss, or your code fails on it.

    Example:
        >>> trace = run("weighted-majority", [[0, 0, 1], [0, 1, 1], [1, 0, 1]], [1, 1, 1])
        >>> trace.losses.tolist(), trace.regret.tolist()
        ([1.0, 0.0, 0.0], [1.0, 1.0, 1.0])
    """
    request = Request(learner=learner, params=params or {}, loss=loss, range=range, seed=seed)
    return running.run(request, advice, outcomes, watch, prior, values)


def replay(
    path: str | Path,
    *,
    learner: LearnerLike | None = None,
    match: LearnerLike | None = None,
    timeout: float | None = None,
) -> Result:
    """Judge a saved counterexample again. Nothing that the file names is imported or run.

    Args:
        path: A file that holds one counterexample, such as a result's `saved`.
        learner: Your code, to run again on the saved game. Without it, the predictions that were
            recorded are judged. A built-in learner is always run again.
        match: Your own reference, if the code was compared with one.
        timeout: The seconds for one call into your code. The default is the saved one.

    Returns:
        The verdict on that one game: refuted if it still breaks the claim.

    Raises:
        BoundlabError: If the file is damaged, or does not hold exactly one counterexample.

    Example:
        >>> saved = check("halving", "loss <= best", store="counterexamples").saved
        >>> replay(saved).verdict
        'refuted'
    """
    first, *others = replaying.replay(Path(path), learner, timeout, match)
    if others:
        raise BoundlabError(
            f"{path} holds several counterexamples. `boundlab replay` judges them all."
        )
    return first


@takes(_SharpenArguments)
def sharpen(given: Given) -> Sharpened:
    """Bracket the least value of the one free constant in a claim.

    Args:
        learner: A built-in learner's name, a `Command`, or your own code.
        claim: An inequality with one name that is not a symbol, such as C.
        seed: The same seed gives the same result.
        budget: The learner steps to spend on each value that is tried.

    The other arguments are those of `check`.

    Returns:
        A lower end that has a certified witness, and an upper end if one was proved.

    Example:
        >>> found = sharpen("hedge", "regret <= ln(n)/eta + C*eta*T", budget=1000)
        >>> found.verdict, found.constant, found.upper
        ('bracketed', 'C', 0.125)
    """
    return sharpening.sharpen(_request(given, {}))


def worst_case(
    learner: str, *, params: Mapping[str, FormulaLike] | None = None, budget: int | None = None
) -> list[WorstCase]:
    """Solve small games exactly, to find the worst case of a built-in learner.

    Args:
        learner: "weighted-majority", "randomized-weighted-majority", "hedge" or "anytime-hedge".
        params: The learner's parameters and the sizes: n and best for Weighted Majority, and T
            for the others. A size that is not given ranges over a table of values.
        budget: The steps that Weighted Majority's solver may take, 2,000,000 by default.

    Returns:
        The worst case at each size. If every size was given, the one result has its game.

    Example:
        >>> (case,) = worst_case("weighted-majority", params={"n": 4, "best": 1})
        >>> case.quantity, case.exact, case.low <= case.bound
        ('loss', True, True)
    """
    return worst_cases(learner, params, budget=budget)
