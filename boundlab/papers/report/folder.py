"""The folder that `boundlab report` writes: the report, the witnesses and one figure."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from boundlab.bounds.theorems import fixed_share, gradients, hedge, mixing_past, voting
from boundlab.checking.catalogue import entry_of
from boundlab.checking.executors import cores
from boundlab.errors import BoundlabError
from boundlab.files import write_atomically
from boundlab.formulas.symbols import SYMBOLS
from boundlab.learners.rules.files import built_in_rules
from boundlab.papers.experiments.study import Study, read_study
from boundlab.papers.report.exact import bits_section, exact_section
from boundlab.papers.report.notes import notes_section
from boundlab.papers.report.slides import loss_plot, slides_section, weight_plots
from boundlab.reporting.documents.document import Block, Document, Paragraph, Section, joined, prose
from boundlab.reporting.documents.graphics import graphics, standalone_svg
from boundlab.reporting.report import (
    by_section_name,
    results_document,
    summary_table,
    verdict_counts,
    write_document,
)
from boundlab.reporting.result_section import meaning, result_section
from boundlab.results.result import Result
from boundlab.results.serial import dumps, read_results

_FAMILIES = {
    "Voting": voting.THEOREMS,
    "Drawing an expert": hedge.THEOREMS,
    "Tracking": fixed_share.THEOREMS,
    "Mixing past posteriors": mixing_past.THEOREMS,
    "Gradients": gradients.THEOREMS,
}
_VERDICTS = (
    "A claim is proved if it is, or follows from, a theorem that Coq has checked. It is refuted by "
    "a witness: a game on which ball arithmetic separates its two sides. It is unrefuted if it "
    "has only survived a search, and inconclusive if nothing could be tested. Proved claims are "
    "searched too, which is what measures their tightness. A search may miss the worst game of a "
    "size, so a true tightness is at least the one shown. The proofs printed here are outlines. "
    "Where the worst game is very short, or has no shift to track, the plot shows the worst of a "
    "second search among games of some length. A tuned bound speaks only of a game's end, and "
    "is drawn at its final size."
)
_TRACKING = (
    "A tracking theorem bounds the regret by a cost, in nats, over the rate. Each is shown for "
    "square loss and Vovk's prediction. In its proof, $v_t$ is the vector of weights on trial $t$, "
    r"and $v^m_t$ is the posterior after the Loss Update; $\ell_i$ is the loss of expert $i$."
)
_ERRATA = (
    "The notes or the slides make these claims, or invite them. The search finds each witness "
    "afresh, and saves it beside this report. Run the replay commands in the report's folder."
)


def require_folder(folder: Path) -> None:
    """Find out before the work, and not after it, that the report cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise BoundlabError(f"Cannot write to {folder}: {error.strerror}.") from None


def write_folder(
    folder: Path, results: Sequence[Result], study: Study | None, jobs: int | None = None
) -> None:
    document = _study_document(results, study) if study else results_document(results)
    drawn = graphics(document.blocks, jobs=jobs or cores())
    if study:
        _write_witnesses_and_figure(folder, results, study)
    for name in ("report.tex", "report.html"):
        write_document(folder / name, document, drawn=drawn)


def rebuild(saved: Path, folder: Path) -> tuple[list[Result], Study | None]:
    """Write the report of a saved run, and give what the file held."""
    results, study = read_results(saved), read_study(saved)
    if not results:
        raise BoundlabError(f"{saved} holds no results. Save some with --json.")
    try:
        write_folder(folder, results, study)
    except BoundlabError:
        raise
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
        raise BoundlabError(f"{saved} is damaged, and makes no report: {error!r}.") from error
    return results, study


def _study_document(results: Sequence[Result], study: Study) -> Document:
    named = {
        name: _with_witness_path(result, name) for name, result in by_section_name(results).items()
    }
    sections = {
        entry_of(result): result_section(result, name, study.long_games.get(entry_of(result) or ""))
        for name, result in named.items()
    }
    blocks: list[Block] = [summary_table(named), _reading_guide()]
    families = {title: [each.name for each in theorems] for title, theorems in _FAMILIES.items()}
    for title, names in (families | {"Rules": [*built_in_rules()]}).items():
        if members := [sections.pop(name) for name in names if name in sections]:
            blocks.append(Section(title, members, f"family {title}"))
    blocks += [
        Section("Errata", [Paragraph(_ERRATA), *sections.values()], "errata"),
        exact_section(study),
        bits_section(study),
        slides_section(study),
        notes_section(study.worlds),
    ]
    return Document("Bounds for prediction with expert advice", blocks, verdict_counts(results))


def _write_witnesses_and_figure(folder: Path, results: Sequence[Result], study: Study) -> None:
    """The witnesses that the replay commands read, and the first experiment as one picture."""
    for name, result in by_section_name(results).items():
        if saved := _with_witness_path(result, name).saved:
            alone = replace(result, saved=saved, closest=None, profile=[])
            write_atomically(folder / saved, dumps([alone]))
    first = study.experiments[0]
    _, shared, _, decaying = first.runs
    plots = [
        replace(loss_plot(first), title="Total loss"),
        *weight_plots(first, [shared, decaying]),
    ]
    write_atomically(folder / "figure.svg", standalone_svg(plots))


def _with_witness_path(result: Result, name: str) -> Result:
    """The result, pointing to where its witness is saved in the report's folder."""
    return replace(result, saved=f"witnesses/{name}.json" if result.witness else None)


def _reading_guide() -> Section:
    common = [s for s in SYMBOLS.values() if s.kind in ("size", "total", "count", "parameter")]
    symbols = Paragraph(("Throughout, ", joined([*map(meaning, common)], "; "), "."))
    return Section(
        "How to read this", [Paragraph(_VERDICTS), symbols, Paragraph(prose(_TRACKING))], "reading"
    )
