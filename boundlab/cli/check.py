"""The commands that put a claim to the test: check, replay, prove, sharpen and worst-case."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from boundlab.cli import options
from boundlab.errors import BoundlabError

if TYPE_CHECKING:
    from boundlab.checking.request import Request
    from boundlab.results.result import Result

_program = options.together(
    click.option("--command", metavar="CMD", help="The learner is this program, in any language."),
    options.timeout,
)
_certificate = click.option(
    "--certificate",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="If it is proved, write a Coq project that rechecks the proof.",
)

# The options that may override pyproject.toml. Any other would change what its checks claim.
_OVERRIDES = ("seed", "budget", "timeout")


@click.command()
@click.argument("learner", required=False)
@click.argument("claim", required=False)
@options.question
@click.option(
    "--match",
    metavar="LEARNER",
    help="Test that your code predicts as this learner does: built in, a rule, or your own.",
)
@click.option(
    "--allowance",
    type=float,
    metavar="X",
    help="How far rounding may move your code's predictions. [default: 1e-5]",
)
@_certificate
@_program
@options.search
@options.workers
@options.outputs
def check(
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    report: Path | None,
    junit_xml: Path | None,
    **asked: Any,
) -> int:
    """Attack a claim and, where possible, prove it.

    LEARNER is a built-in name, module:name, file.py:name, or a rule as file.toml:name; with
    --command, give only the CLAIM. CLAIM is an inequality or a theorem's name; without it, the
    learner's own claims are checked, or your code for faults. With neither, every check under
    [tool.boundlab] in pyproject.toml is run.
    """
    with _without_collection():
        from boundlab.checking.outcomes import error_result
        from boundlab.checking.parallel import run_all
        from boundlab.checking.request import Request
        from boundlab.cli.output import deliver, diverted, progress_bar, require_outputs

    require_outputs(report, junit_xml)
    typed = options.given(asked)
    if jobs is not None and scheduler:
        raise BoundlabError("Give --jobs or --scheduler, not both: a cluster has its own workers.")
    with progress_bar("Checking") as progress, diverted():
        try:
            requests = (
                [_named(typed)] if typed.keys() & {"learner", "command"} else _configured(typed)
            )
            results = run_all(
                requests,
                jobs=jobs,
                scheduler=scheduler,
                progress=progress,
                on_error=lambda error: None,
            )
        except BoundlabError as error:  # no check began, so the error is the one result
            named = asked["command"] or asked["learner"] or "pyproject.toml"
            results = [error_result(error, Request(learner=named, claim=asked["claim"]))]
    return deliver(results, as_json=as_json, report=report, junit_xml=junit_xml)


@contextmanager
def _without_collection() -> Iterator[None]:
    """What an import makes is never garbage, and searching it takes a tenth of a short check."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _named(typed: dict[str, Any]) -> "Request":
    from boundlab.checking.request import Request
    from boundlab.results.store import DEFAULT_STORE

    if "command" in typed and "claim" not in typed:
        typed["claim"] = typed.pop("learner", None)
    learner = _learner(typed.pop("learner", None), typed.pop("command", None), typed.get("timeout"))
    return Request(learner=learner, store=DEFAULT_STORE, **typed)


def _learner(named: str | None, command: str | None, timeout: float | None) -> Any:
    from boundlab.isolation.timeouts import DEFAULT_TIMEOUT
    from boundlab.usercode.command import Command

    if command is None:
        return named
    if named is not None:
        raise BoundlabError(f"--command is the learner, so leave out {named}.")
    return Command(command, timeout=DEFAULT_TIMEOUT if timeout is None else timeout)


def _configured(typed: dict[str, Any]) -> "list[Request | Result]":
    from boundlab.checking.config import configured_requests

    for option in check.params:
        if option.name in typed and option.name not in _OVERRIDES:
            raise BoundlabError(
                f"{option.opts[0]} belongs to one check. Name its learner and claim, "
                "or set it under [tool.boundlab] in pyproject.toml."
            )
    return configured_requests(Path.cwd(), typed)


@click.command()
@click.argument("file", type=options.FILE)
@click.option("--learner", metavar="FILE.PY:NAME", help="Rerun this code on the saved game.")
@click.option("--match", metavar="FILE.PY:NAME", help="Your own reference, if the code had one.")
@_program
@options.outputs
def replay(
    file: Path,
    learner: str | None,
    match: str | None,
    command: str | None,
    timeout: float | None,
    **outputs: Any,
) -> int:
    """Judge a saved counterexample again. Nothing that the file names is run."""
    from boundlab.checking import replay as replaying
    from boundlab.cli.output import deliver, diverted, require_outputs

    require_outputs(outputs["report"], outputs["junit_xml"])
    with diverted():
        results = replaying.replay(file, _learner(learner, command, timeout), timeout, match)
    return deliver(results, **outputs)


# An inequality may start with a minus sign, which Click would otherwise read as an option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("inequality")
@options.together(options.params, options.assume, options.as_json)
@_certificate
def prove(inequality: str, as_json: bool, **asked: Any) -> int:
    """Decide an inequality, or each step of a chain a <= b = c."""
    from boundlab.proving import inequalities
    from boundlab.reporting.terminal import describe_derivation
    from boundlab.results.result import exit_code_of
    from boundlab.results.serial import dumps

    derivation = inequalities.prove(inequality, **asked)
    click.echo(
        dumps([derivation.to_json()]).rstrip() if as_json else describe_derivation(derivation)
    )
    if folder := asked["certificate"]:
        written = f"The certificate is in {folder}."
        click.echo(written if derivation.verdict == "proved" else "No certificate.", err=True)
    return exit_code_of(derivation.verdict)


@click.command()
@click.argument("learner")
@click.argument("claim")
@options.question
@options.timeout
@options.search
@options.as_json
@options.report
def sharpen(as_json: bool, report: Path | None, **asked: Any) -> int:
    """Bracket the least value of the constant C in a claim.

    CLAIM has one name that is not a symbol, as in "loss <= C*(best + log2(n))". The lower end has
    a certified witness, and the upper end a proof, where there is one.
    """
    from boundlab.checking import sharpen as sharpening
    from boundlab.checking.request import Request
    from boundlab.cli.output import deliver_one, diverted, require_outputs
    from boundlab.reporting.sharpen import describe, document
    from boundlab.reporting.terminal import printable
    from boundlab.results.serial import dumps
    from boundlab.results.store import DEFAULT_STORE

    require_outputs(report)
    with diverted():
        found = sharpening.sharpen(Request(store=DEFAULT_STORE, **options.given(asked)))
    text = dumps([found]).rstrip() if as_json else printable(describe(found))
    deliver_one(text, report, lambda: document(found))
    return found.exit_code


@click.command("worst-case")
@click.argument("learner")
@options.params
@click.option(
    "--budget",
    type=int,
    metavar="STEPS",
    help="Steps of Weighted Majority's solver, shared among the cells. [default: 2000000]",
)
@options.as_json
@options.report
def worst_case(as_json: bool, report: Path | None, **asked: Any) -> int:
    """Solve a small game exactly, and show the learner's bound beside it.

    For weighted-majority set n and best. For randomized-weighted-majority, hedge and anytime-hedge,
    with two experts, set T. A size that is not set gives a table, and a single cell shows its game.
    """
    from boundlab.checking.worst_case import worst_cases
    from boundlab.cli.output import deliver_one, require_outputs
    from boundlab.reporting.worst_case import describe, document
    from boundlab.results.serial import dumps

    require_outputs(report)
    cases = worst_cases(**options.given(asked))
    text = dumps(cases).rstrip() if as_json else describe(cases)
    deliver_one(text, report, lambda: document(cases))
    return 0
