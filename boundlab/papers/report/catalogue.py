"""The catalogue as a document: an index, a section on every claim, and the smaller experiments."""

from collections import defaultdict
from collections.abc import Mapping

from boundlab.bounds.theorem import CostTheorem
from boundlab.checking.catalogue import entry_of
from boundlab.formulas.symbols import SYMBOLS
from boundlab.papers.experiments.study import Study
from boundlab.papers.report.exact import exact_section
from boundlab.papers.report.findings import VERDICTS
from boundlab.papers.report.notes import notes_section
from boundlab.reporting import wording
from boundlab.reporting.documents.document import (
    Block,
    Document,
    Math,
    Paragraph,
    Section,
    Table,
    Text,
    joined,
    prose,
)
from boundlab.reporting.report import TIGHTNESS, linked_title, tightness, verdict_counts
from boundlab.reporting.result_section import (
    coloured_verdict,
    meaning,
    result_section,
    section_title,
    theorem_of,
)
from boundlab.results.result import Result

_SEARCHES = (
    "Proved claims are searched too, which is what measures their tightness. A search may miss the "
    "worst game of a size, so a true tightness is at least the one shown. The proofs printed here "
    "are outlines. Where the worst game is very short, or has no shift to track, the plot shows "
    "the worst of a second search among games of some length. A tuned bound speaks only of a "
    "game's end, and is drawn at its final size."
)
_TRACKING = (
    "A tracking theorem bounds the regret by a cost, in nats, over the rate. Each is shown for "
    "square loss and Vovk's prediction. In its proof, $v_t$ is the vector of weights on trial $t$, "
    r"and $v^m_t$ is the posterior after the Loss Update; $\ell_i$ is the loss of expert $i$."
)
_ERRATA = (
    "The sources make these claims, or invite them. The search finds each witness afresh, and "
    "saves it beside this document. Run the replay commands in its folder."
)


def catalogue_document(named: Mapping[str, Result], study: Study) -> Document:
    """`named` has each result under the name of its section. Theorems are grouped by learner."""
    theorems: dict[str, list[Section]] = defaultdict(list)
    rules: list[Section] = []
    errata: list[Section] = []
    titles: dict[str, str] = {}
    for name, result in named.items():
        section = result_section(result, name, study.long_games.get(entry_of(result) or ""))
        if result.rule:
            rules.append(section)
        elif (theorem := theorem_of(result)) and theorem.false:
            errata.append(section)
        else:
            theorems[result.learner].append(section)
            titles.setdefault(result.learner, section_title(result).partition(",")[0])
    blocks: list[Block] = [
        Section("Index", [_index(named)], "index"),
        _reading_guide(),
        *(Section(titles[x], members, f"learner {x}") for x, members in theorems.items()),
        *([Section("Rules", rules, "rules")] if rules else []),
        Section("Errata", [Paragraph(_ERRATA), *errata], "errata"),
        exact_section(study),
        notes_section(study.worlds),
    ]
    return Document("A catalogue of bounds", blocks, verdict_counts([*named.values()]), menu=True)


def _index(named: Mapping[str, Result]) -> Table:
    return Table(
        name="summary",
        caption=f"Every claim, without its assumptions. {TIGHTNESS}",
        header=("Claim", "Statement", "Verdict", "Tightness"),
        rows=[
            (linked_title(x, name), _statement(x), coloured_verdict(x), tightness(x))
            for name, x in named.items()
        ],
        align="lllr",
    )


def _statement(result: Result) -> Text:
    if isinstance(theorem := theorem_of(result), CostTheorem):
        return Math(rf"\mathrm{{Cost}} = {theorem.cost.latex}", long=True)
    return Math(wording.read_back(result, result.claim).latex, long=True) if result.claim else ""


def _reading_guide() -> Section:
    common = [s for s in SYMBOLS.values() if s.kind in ("size", "total", "count", "parameter")]
    symbols = "Throughout, ", joined([*map(meaning, common)], "; "), "."
    texts = f"{VERDICTS} {_SEARCHES}", symbols, prose(_TRACKING)
    return Section("How to read this", [*map(Paragraph, texts)], "reading")
