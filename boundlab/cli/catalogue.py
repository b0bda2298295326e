"""The commands about the catalogue of theorems: list, show and report."""

import gc
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from boundlab.cli import options
from boundlab.errors import BoundlabError


@click.command("list")
@options.as_json
def list_(as_json: bool) -> None:
    """List the learners, theorems and errata."""
    from boundlab.reporting.catalogue import listing, listing_data
    from boundlab.results.serial import dumps

    click.echo(dumps(listing_data()).rstrip() if as_json else listing())


@click.command()
@click.argument("name")
@options.together(options.params, options.loss, options.binary_outcomes, options.as_json)
def show(
    name: str, params: dict[str, str], loss: str | None, binary_outcomes: bool, as_json: bool
) -> None:
    """Show a theorem, evaluate it and tune it.

    With --set n=, T=, k= and m=, also rank the trackers by their bounds. A built-in rule is shown
    as its table.
    """
    from boundlab.checking.bound_value import bound_value
    from boundlab.learners.rules.files import built_in_rules
    from boundlab.reporting.catalogue import showing, showing_data, showing_rule
    from boundlab.results.serial import dumps

    if table := built_in_rules().get(name):
        if params or loss or binary_outcomes:
            raise BoundlabError(f"{name} is a rule, which is shown as it stands. Give no option.")
        click.echo(
            dumps([{"name": name, "rule": table}]).rstrip() if as_json else showing_rule(name)
        )
        return
    shown = bound_value(name, params, loss, binary_outcomes)
    click.echo(dumps([showing_data(shown)]).rstrip() if as_json else showing(shown))


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="reports",
    metavar="DIR",
    help="The folder to write to. [default: reports]",
)
@click.option(
    "--from",
    "saved",
    type=options.FILE,
    help="Run nothing, and rebuild the report from the --json output of check or report.",
)
@click.option("--quick", is_flag=True, help="Check a few claims, and run small experiments.")
@click.option("--no-catalogue", is_flag=True, help="Stop after the main report.")
@click.option(
    "--independent",
    is_flag=True,
    help="Draw all 20,000 experts of the slides' experiments, which needs 1.3 GB.",
)
@options.seed
@click.option(
    "--budget",
    type=int,
    metavar="STEPS",
    help="Learner steps for each search. [default: 20000 for a theorem, 200000 for an erratum]",
)
@options.jobs
@options.as_json
def report(out: Path, saved: Path | None, no_catalogue: bool, as_json: bool, **asked: Any) -> int:
    """Write the main report and then the catalogue, each as HTML and LaTeX."""
    from boundlab.checking.executors import keeping_workers
    from boundlab.cli.output import each_of, progress_bar, require_outputs
    from boundlab.papers.experiments.study import FULL, QUICK, run_main, run_rest
    from boundlab.papers.report import folder
    from boundlab.reporting.terminal import headline, printable, summary
    from boundlab.results.result import exit_code
    from boundlab.results.serial import dumps

    typed = options.given(asked)
    if saved and typed:
        raise BoundlabError(f"--from runs nothing, so leave out --{next(iter(typed))}.")
    plan = QUICK if typed.pop("quick", False) else FULL
    if typed.pop("independent", False):
        plan = replace(plan, copies=1)
    for stem in ("report",) if no_catalogue else ("report", "catalogue"):
        for suffix in (".html", ".tex"):
            require_outputs(out / f"{stem}{suffix}")
    click.get_current_context().with_resource(keeping_workers())
    if saved:
        results, study = folder.read_saved(saved)
    else:
        folder.require_folder(out)
        with progress_bar("Main report") as progress:
            results, study = run_main(plan, progress=progress, **typed)

    def announce(stem: str) -> None:
        if not as_json:
            click.echo(f"Wrote {out / stem}.html and {out / stem}.tex.")

    def write_main() -> None:
        with folder.blaming(saved):
            folder.write_main(out, results, study)
        announce("report")

    def write_catalogue() -> None:
        nonlocal results, study
        if no_catalogue or study is None:
            return
        if not saved:
            with progress_bar("Catalogue") as progress:
                results, study = run_rest(plan, results, study, progress=progress, **typed)
        gc.freeze()  # drawing makes much garbage, and the results need not be searched for it
        with folder.blaming(saved):
            folder.write_catalogue(out, results, study, typed.get("jobs"))
        announce("catalogue")

    def show() -> None:
        if as_json:
            click.echo(dumps(results, **({"study": study} if study else {})), nl=False)
        else:
            failed = [printable(headline(result)) for result in results if result.exit_code]
            click.echo("\n".join([*failed, summary(results)]))

    each_of(write_main, write_catalogue, show)
    return exit_code(results)
