"""The command line. Each command imports what it needs when it runs, so that --help is quick."""

import gc
import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NoReturn

import click

from boundlab.advice import with_spelling
from boundlab.cli.audit import audit
from boundlab.cli.catalogue import list_, report, show
from boundlab.cli.check import check, prove, replay, sharpen, worst_case
from boundlab.errors import BoundlabError

INTERRUPTED = 130  # the shell's exit code for Ctrl-C


@click.group(
    commands=[audit, check, list_, prove, replay, report, sharpen, show, worst_case],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="boundlab")
def boundlab() -> None:
    """State what an online learner guarantees: boundlab proves it, or hands back what breaks it.

    Exit codes: 0 proved or unrefuted, 1 refuted, 2 bad usage or input, 3 inconclusive.
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command and exit. No error gives the exit code 1, since that means refuted."""
    code = 2
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with suppress(OSError):  # the error itself could not be printed
        code = with_spelling(True, partial(_run, arguments))
    loading = sys.modules.get("boundlab.isolation.loading")
    if arguments is None and loading and loading.LOADED:
        # A user's module may have left threads, children or exit handlers. Exiting at once keeps
        # them from delaying the exit or changing its code.
        from boundlab.isolation.watcher import exit_now

        exit_now(code)
    if arguments is None:
        gc.freeze()  # the process is ending, so Python need not look for garbage
    sys.exit(code)


def _run(arguments: Sequence[str] | None) -> int:
    try:
        return int(boundlab.main(arguments, prog_name="boundlab", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except (BoundlabError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
    except click.Abort:
        return INTERRUPTED
    except SystemExit:  # how Click ends on a closed pipe
        pass
    except Exception:
        sys.excepthook(*sys.exc_info())
        click.echo("Internal error: this is a bug in boundlab, and there is no verdict.", err=True)
    return 2
