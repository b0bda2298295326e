"""What a command prints and writes: progress while it works, and then the results."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from boundlab.cli import INTERRUPTED
from boundlab.errors import BoundlabError
from boundlab.files import require_apart, require_replaceable, write_atomically
from boundlab.isolation.processes import flush_output
from boundlab.reporting import terminal
from boundlab.reporting.documents.document import Document
from boundlab.results.result import Result, exit_code, exit_code_of
from boundlab.results.serial import dumps

_REDRAW = 0.1  # seconds
_STREAMS = ("stdout", "stderr", "__stdout__", "__stderr__")


def require_outputs(report: Path | None, junit_xml: Path | None = None) -> None:
    """Find out before the work that an output would replace something else, such as an input."""
    require_apart({"--junit-xml": junit_xml, "--report": report})
    if junit_xml:
        from boundlab.reporting.ci import JUNIT_MARK

        require_replaceable(junit_xml, JUNIT_MARK)
    if report:
        from boundlab.reporting.report import require_report_file

        require_report_file(report)


def deliver(
    results: Sequence[Result], *, as_json: bool, report: Path | None, junit_xml: Path | None
) -> int:
    """Print and write the results, and give the exit code."""

    def show() -> None:
        if as_json:
            click.echo(dumps(results), nl=False)
        elif any(result.verdict != "error" for result in results):
            _show(terminal.lines(results))

    def show_errors() -> None:
        for reason in dict.fromkeys(r.reason for r in results if r.verdict == "error"):
            click.echo(terminal.printable(f"Error: {reason}"), err=True)

    def write_junit() -> None:
        if junit_xml:
            from boundlab.reporting import ci

            write_atomically(junit_xml, ci.junit_xml(results))

    def write_summary() -> None:
        if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            from boundlab.reporting import ci

            _add_to(Path(summary), ci.step_summary(results))

    def write_report() -> None:
        if report:
            from boundlab.reporting.report import write_report

            write_report(report, results)

    each_of(show, show_errors, write_junit, write_summary, write_report)
    code = exit_code(results)
    interrupted = any(result.interrupted for result in results)
    return INTERRUPTED if interrupted and code != exit_code_of("error") else code


def each_of(*outputs: Callable[[], object]) -> None:
    """Make every output, even if some fail, and raise their errors afterwards."""
    errors = []
    for output in outputs:
        try:
            output()
        except Exception as error:
            errors.append(error)
    if bugs := [error for error in errors if not isinstance(error, BoundlabError | OSError)]:
        raise bugs[0]
    if errors:
        raise BoundlabError("\n".join(map(str, errors)))


def deliver_one(text: str, report: Path | None, document: Callable[[], Document]) -> None:
    """Print the text, and write the document if a report was asked for."""

    def write_report() -> None:
        if report:
            from boundlab.reporting.report import write_document

            write_document(report, document())

    each_of(lambda: click.echo(text), write_report)


def _show(lines: Sequence[tuple[str, str]]) -> None:
    if not sys.stdout.isatty():
        click.echo(terminal.printable("\n".join(text for text, _ in lines)))
        return
    from rich.console import Console

    console = Console(highlight=False)
    for text, style in lines:
        console.out(terminal.printable(text), style=style)


def _add_to(summary: Path, text: str) -> None:
    """Append to GitHub's step summary. It was not asked for, so a failure is only reported."""
    try:
        with summary.open("a", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        click.echo(f"The step summary {summary} was not written: {error.strerror}.", err=True)


class _Unclosable:
    """A stream that a user's module can write to, but can neither close nor detach."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._stream, name)
        return _Unclosable(value) if name == "buffer" else value

    def close(self) -> None:
        pass

    def detach(self) -> Any:
        return self.buffer


@contextmanager
def diverted() -> Iterator[None]:
    """Send to standard error all that users' code prints: from Python, from C or from a child."""
    flush_output()
    originals = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    streams = {name: getattr(sys, name) for name in _STREAMS}
    os.dup2(2, 1)
    vars(sys).update(dict.fromkeys(_STREAMS, _Unclosable(sys.stderr)))
    try:
        yield
    finally:
        vars(sys).update(streams)
        flush_output()
        for descriptor, original in originals.items():
            os.dup2(original, descriptor)
            os.close(original)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None] | None]:
    """A function of (done, total) that draws on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    # Automatic refreshing would start a thread, which makes forking this process less safe.
    console = Console(file=sys.stderr)
    with Progress(
        console=console, transient=True, redirect_stdout=False, auto_refresh=False
    ) as bar:
        task, drawn = bar.add_task(title, total=None), 0.0

        def show(done: int, total: int) -> None:
            nonlocal drawn
            if time.monotonic() > drawn + _REDRAW:
                drawn = time.monotonic()
                bar.update(task, completed=done, total=total, refresh=True)

        yield show
