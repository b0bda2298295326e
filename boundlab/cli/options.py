"""The options that mean the same wherever they apply."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(dir_okay=False, path_type=Path)


def _pairs(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> dict[str, str]:
    if not values:
        return {}
    from boundlab.problem.question import assignments

    return assignments(values)


def _report_file(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".html", ".tex"):
        raise click.BadParameter(f"{path} must end in .html or .tex.")
    return path


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were typed."""
    return {
        name: value
        for name, value in options.items()
        if value is not False and value not in (None, (), {})
    }


params = click.option(
    "--set",
    "params",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_pairs,
    help="Fix a parameter or symbol, to a number or a formula. Repeatable.",
)
assume = click.option(
    "--assume", multiple=True, metavar="INEQUALITY", help="Narrow the claim. Repeatable."
)
against = click.option(
    "--against",
    metavar="COMPARATOR",
    help="The comparator: expert; path, with k shifts; pool, a path among m experts; interval, "
    "from t1 to t2; mixture; mixture-path, a mixture for each trial, with its drift; or "
    "mixture-pool, with k shifts among m mixtures.",
)
loss = click.option(
    "--loss",
    metavar="NAME",
    help="zero-one, absolute, square, hellinger, entropic, log, linear, pinball or portfolio.",
)
binary_outcomes = click.option("--binary-outcomes", is_flag=True, help="Outcomes are only 0 or 1.")
range_ = click.option(
    "--range",
    type=(float, float),
    metavar="LO HI",
    help="Where losses, or advice and outcomes, lie. An end may be inf. [default: 0 1]",
)
gains = click.option("--gains", is_flag=True, help="The learner is handed gains, LO + HI - loss.")
sleeping = click.option(
    "--sleeping", is_flag=True, help="Totals run over the trials on which the comparator is awake."
)
seed = click.option(
    "--seed", type=int, metavar="N", help="The same seed gives the same result. [default: 0]"
)
budget = click.option(
    "--budget", type=int, metavar="STEPS", help="Learner steps for each search. [default: 200000]"
)
timeout = click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help="How long one call into your code, or one reply of your program, may take. [default: 10]",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
report = click.option(
    "--report", type=FILE, callback=_report_file, help="Write a report, as .html or .tex."
)
junit_xml = click.option("--junit-xml", type=FILE, help="Write JUnit XML.")
jobs = click.option(
    "--jobs",
    "-j",
    type=int,
    metavar="N",
    help="Worker processes. [default: every core for built-in learners, and one for your code]",
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")

question = together(params, assume, against, loss, binary_outcomes, range_, gains, sleeping)
search = together(seed, budget)
workers = together(jobs, scheduler)
outputs = together(as_json, report, junit_xml)
