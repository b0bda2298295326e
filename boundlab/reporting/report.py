"""The report on some checks, and writing any report to a file or a notebook's cell."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from boundlab.checking.catalogue import entry_of
from boundlab.errors import BoundlabError
from boundlab.files import require_replaceable, write_atomically
from boundlab.reporting import wording
from boundlab.reporting.documents import html, latex
from boundlab.reporting.documents.document import Document, Figure, Link, Table, Text, slug
from boundlab.reporting.documents.graphics import Graphic, graphics
from boundlab.reporting.result_section import (
    coloured_verdict,
    result_section,
    section_title,
    theorem_of,
)
from boundlab.reporting.typesetting import typeset_values
from boundlab.results.result import Result

TIGHTNESS = (
    "Tightness is the largest ratio seen of the side claimed smaller to the side claimed larger: "
    "at 1 a game meets the bound, and above 1 it breaks it."
)


def write_report(path: Path, results: Sequence[Result]) -> None:
    """The report on some checks, as HTML or LaTeX by the suffix."""
    write_document(path, results_document(results))


def require_report_file(path: Path) -> None:
    """Refuse a path at which a report would replace anything but an earlier report."""
    suffix = path.suffix.lower()
    if suffix not in (".html", ".tex"):
        raise BoundlabError(f"{path} must end in .html or .tex.")
    require_replaceable(path, latex.MARK if suffix == ".tex" else html.MARK)
    if suffix == ".tex" and not path.exists():  # beside an earlier report, the folder is its own
        for part in sorted((path.parent / f"{slug(path.stem)}-parts").glob("*.tex")):
            if part.name.startswith(("table-", "figure-")):
                require_replaceable(part, latex.PART_MARK)


def write_document(
    path: Path, document: Document, *, drawn: Mapping[Figure, Graphic] | None = None
) -> None:
    """x.html is one file. x.tex reads its tables and figures from the folder x-parts beside it.

    `drawn` has the document's figures, if they have been drawn already.
    """
    require_report_file(path)
    suffix = path.suffix.lower()
    drawn = graphics(document.blocks, pdf=suffix == ".tex") if drawn is None else drawn
    if suffix == ".html":
        write_atomically(path, html.page(document, drawn))
        return
    main, parts = latex.sources(document, drawn, slug(path.stem))
    for name, content in parts.items():
        write_atomically(path.parent / name, content)
    write_atomically(path, main)


def result_html(result: Result) -> str:
    """A result as a notebook shows it."""
    return html.fragment([result_section(result, result.theorem or "claim")])


def results_document(results: Sequence[Result]) -> Document:
    named = by_section_name(results)
    sections = [result_section(result, name) for name, result in named.items()]
    return Document("Bounds, checked", [summary_table(named), *sections], verdict_counts(results))


def by_section_name(results: Sequence[Result]) -> dict[str, Result]:
    """The results, each under a unique name for its section and its files."""
    named: dict[str, Result] = {}
    for place, result in enumerate(results, 1):
        name = slug(entry_of(result) or f"claim-{place}")
        named[f"{name}-{place}" if name in named else name] = result
    return named


def verdict_counts(results: Sequence[Result]) -> str:
    verdicts = Counter(result.verdict for result in results)
    found = ", ".join(f"{amount} {verdict}" for verdict, amount in verdicts.items())
    return f"{wording.count(len(results), 'claim')}: {found or 'nothing was checked'}."


def summary_table(named: dict[str, Result]) -> Table:
    return Table(
        name="summary",
        caption=f"Every claim. {TIGHTNESS}",
        header=("Claim", "Verdict", "How it is known", "Tightness"),
        rows=[
            (
                linked_title(result, name),
                coloured_verdict(result),
                typeset_values(_how_known(result)),
                tightness(result),
            )
            for name, result in named.items()
        ],
        align="lllr",
    )


def linked_title(result: Result, name: str) -> Text:
    theorem = theorem_of(result)
    return "Erratum: " if theorem and theorem.false else "", Link(section_title(result), name)


def _how_known(result: Result) -> str:
    """What the verdict rests on, in a few words."""
    if not result.witness and result.verdict == "refuted":
        return "a false step"
    if result.proof and result.verdict == "proved":
        return "Coq and the solver" if result.proof["solver"] else "Coq"
    if game := result.witness:
        kind = "fault" if game.fault else "witness"
        return f"{kind}, n = {wording.number(game.n, 2)}, T = {game.T}"
    return "nothing tested" if result.verdict in ("inconclusive", "error") else "search alone"


def tightness(result: Result) -> str:
    """The tightness, with enough digits to tell it from 1."""
    if (ratio := result.tightness) is None:
        return "\N{EN DASH}"
    digits = next((digits for digits in range(4, 9) if round(ratio, digits) != 1), 4)
    return f"{ratio:.{digits}f}"
