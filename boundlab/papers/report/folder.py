"""The folder that `boundlab report` writes: two documents, the witnesses and one figure."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from boundlab.checking.executors import cores
from boundlab.errors import BoundlabError
from boundlab.files import write_atomically
from boundlab.papers.experiments.study import Study, read_study
from boundlab.papers.report.catalogue import catalogue_document
from boundlab.papers.report.main import main_document
from boundlab.papers.report.slides import loss_plot, weight_plots
from boundlab.reporting.documents.document import Document
from boundlab.reporting.documents.graphics import graphics, standalone_svg
from boundlab.reporting.report import by_section_name, results_document, write_document
from boundlab.results.result import Result
from boundlab.results.serial import dumps, read_results


def require_folder(folder: Path) -> None:
    """Find out before the work, and not after it, that the report cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise BoundlabError(f"Cannot write to {folder}: {error.strerror}.") from None


def write_main(folder: Path, results: Sequence[Result], study: Study | None) -> None:
    """The main report, and its first experiment as one picture. Checks alone make a plainer one."""
    if study is None:
        _write(folder / "report", results_document(results))
        return
    _write(folder / "report", main_document(results, study))
    first = study.experiments[0]
    _, shared, _, decaying = first.runs
    plots = [loss_plot(first), *weight_plots(first, [shared, decaying])]
    write_atomically(folder / "figure.svg", standalone_svg(plots))


def write_catalogue(
    folder: Path, results: Sequence[Result], study: Study, jobs: int | None = None
) -> None:
    """The catalogue, and the witnesses that its replay commands read."""
    named = {
        name: replace(result, saved=f"witnesses/{name}.json" if result.witness else None)
        for name, result in by_section_name(results).items()
    }
    _write(folder / "catalogue", catalogue_document(named, study), jobs)
    for result in named.values():
        if result.saved:
            alone = replace(result, closest=None, profile=[])
            write_atomically(folder / result.saved, dumps([alone]))


def _write(stem: Path, document: Document, jobs: int | None = None) -> None:
    drawn = graphics(document.blocks, jobs=jobs or cores())
    for suffix in (".tex", ".html"):
        write_document(stem.with_suffix(suffix), document, drawn=drawn)


def read_saved(saved: Path) -> tuple[list[Result], Study | None]:
    """What a saved run held. Its documents are tried first, so a damaged file writes nothing."""
    results, study = read_results(saved), read_study(saved)
    if not results:
        raise BoundlabError(f"{saved} holds no results. Save some with --json.")
    if study:
        with blaming(saved):
            main_document(results, study)
            catalogue_document(by_section_name(results), study)
    return results, study


@contextmanager
def blaming(saved: Path | None) -> Iterator[None]:
    """Data that make no document are a bug in boundlab, unless they came from a file."""
    try:
        yield
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
        if saved is None or isinstance(error, BoundlabError):
            raise
        raise BoundlabError(f"{saved} is damaged, and makes no report: {error!r}.") from error
