"""The command that audits a table of real forecasts."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from boundlab.cli import options


def _column(name: str, purpose: str) -> Any:
    return click.option(f"--{name}", metavar="COL", help=purpose)


_layout = options.together(
    _column("outcome", "What happened."),
    click.option("--outcomes", type=options.FILE, help="A second file, with the outcomes."),
    click.option(
        "--join",
        metavar="COL[=COL]",
        multiple=True,
        help="A column of each file to join them on. Repeatable. [default: their dates]",
    ),
    click.option("--row-by-row", is_flag=True, help="Match the two files' rows as they stand."),
    click.option(
        "--where",
        metavar="COL=VALUE",
        multiple=True,
        help="Read only the rows with this value, such as one quantile or place. Repeatable.",
    ),
    click.option(
        "--experts",
        metavar="COL,COL",
        multiple=True,
        callback=lambda context, option, lists: ",".join(lists) if lists else None,
        help="The experts. [default: every column of forecasts]",
    ),
    _column("round", "What names each round, in a long table or in two files."),
    _column("expert", "In a long table: who made the forecast."),
    _column("forecast", "In a long table: the forecast."),
    click.option(
        "--duplicates",
        metavar="RULE",
        help="For several forecasts by one expert in one round: mean, first, last or error. "
        "In a wide table, keep plays every row. [default: mean, unless a column tells them apart]",
    ),
    click.option("--losses", is_flag=True, help="The cells are losses, and there is no outcome."),
    click.option("--gains", is_flag=True, help="The cells are gains, and there is no outcome."),
    _column("time", "Play the rounds in the order of these dates or numbers."),
    click.option("--file-order", is_flag=True, help="Play them as they stand, whatever the dates."),
    click.option("--dates", metavar="ORDER", help="day-first, month-first or year-first."),
    click.option("--decimal", metavar="MARK", help="The decimal mark, . or ,"),
    click.option(
        "--missing",
        metavar="NUMBER",
        multiple=True,
        help="A number that stands for a missing value, such as -999, or none. Repeatable.",
    ),
    click.option("--sheet", metavar="NAME", help="The sheet, if a workbook has several."),
    click.option("--header/--no-header", default=None, help="Whether a row names the columns."),
)
_question = options.together(
    options.loss,
    click.option(
        "--range",
        type=(float, float),
        metavar="LO HI",
        help="The values that map to 0 and 1. [default: 0 1, or else the data's own range]",
    ),
    click.option(
        "--learner",
        "learners",
        multiple=True,
        metavar="NAME",
        help="A learner, or one of its theorems. Repeatable. [default: a set that suits the loss]",
    ),
    options.params,
    _column("predictions", "A system's own logged predictions."),
    click.option("--claim", "option", metavar="CLAIM", help="What to judge those by."),
    options.assume,
    options.against,
    options.sleeping,
    click.option(
        "--allowance",
        type=float,
        metavar="X",
        help="How far rounding may have moved them, as a share of the range. [default: 1e-5]",
    ),
)


@click.command()
@click.argument("file", type=options.FILE)
@click.argument("claim", required=False)
@_layout
@_question
@options.outputs
@click.option(
    "--save", type=options.FILE, help="Write each learner's predictions, as .csv or .tsv."
)
def audit(
    file: Path,
    claim: str | None,
    option: str | None,
    as_json: bool,
    report: Path | None,
    junit_xml: Path | None,
    save: Path | None,
    **asked: Any,
) -> int:
    """Set regret beside its bounds, on a table of real forecasts.

    FILE is CSV, TSV, .xlsx, .parquet, .npy or .npz. A column is given by its name, or by its
    number from 1. CLAIM, an inequality or a theorem's name, is judged on --predictions.
    """
    from boundlab.auditing.audit import audit as run
    from boundlab.auditing.record import summary_of
    from boundlab.auditing.saving import require_own_table, save_predictions
    from boundlab.auditing.text import describe, junit_result
    from boundlab.cli.output import each_of, require_outputs
    from boundlab.files import require_apart, write_atomically
    from boundlab.reporting import ci
    from boundlab.results.serial import dumps

    if claim and Path(claim).suffix and Path(claim).is_file():
        raise click.UsageError(f"Give the second file as --outcomes {claim}.")
    if claim is not None and option is not None:
        raise click.UsageError("The claim is given twice, as an argument and as --claim.")
    if junit_xml and not (claim or option):
        raise click.UsageError("--junit-xml records a verdict: give --predictions and --claim.")
    rules = (
        Path(name.partition(".toml")[0] + ".toml") for name in asked["learners"] if ".toml" in name
    )
    written = {"--junit-xml": junit_xml, "--report": report, "--save": save}
    require_apart(written, [file, asked["outcomes"], *rules])
    require_outputs(report, junit_xml)
    if save:
        require_own_table(save)
    found = run(file, claim=option if claim is None else claim, **asked)
    rest = summary_of(found)
    rows = map(summary_of, rest.pop("results"))
    text = dumps(rows, **rest).rstrip() if as_json else describe(found)

    outputs = [partial(click.echo, text)]
    if junit_xml:
        outputs.append(partial(write_atomically, junit_xml, ci.junit_xml([junit_result(found)])))
    if save:
        outputs.append(partial(save_predictions, save, found))
    if report:
        from boundlab.auditing.report import audit_document
        from boundlab.reporting.report import write_document

        outputs.append(partial(write_document, report, audit_document(found)))
    each_of(*outputs)
    return found.exit_code
