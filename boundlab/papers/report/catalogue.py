"""The catalogue as a document: an index, a section on every claim, and the smaller experiments."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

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
    meanings,
    result_section,
    theorem_of,
)
from boundlab.results.result import Result

_SEARCHES = (
    "Proved claims are searched too, which is what measures their tightness. A search may miss the "
    "worst game of a size, so a true tightness is at least the one shown. A bandit's is the "
    "exception, as it comes from a sample of the learner's draws. The proofs printed here "
    "are outlines. Where the worst game is very short, or has no shift to track, the plot shows "
    "the worst of a second search among games of some length. A tuned bound speaks only of a "
    "game's end, and is drawn at its final size."
)
_GAMES = (
    "A search is measured in steps: a step is one trial of one game, and counts for more among "
    "many experts. A game is undecided if its best comparator was too costly to find. In a table "
    "of trials, a run of like trials shares a row, which gives the learner's first and last values "
    "on them. A dash in the advice is a sleeping expert."
)
_RULES = (
    "A rule is a learner written as a few formulas: an expert's state, how a trial changes "
    "it, and the weight that it gives. Its proof is found from those formulas. A schema is a "
    "general theorem that reduces the claim to inequalities about one expert on one trial, and "
    "each step names the lemmas that settle its inequality."
)
_TRACKING = (
    "A tracking theorem bounds the regret by a cost, in nats, over the rate. Each is shown for "
    "square loss and Vovk's prediction. In a proof, $v_t$ is the vector of weights on trial $t$, "
    r"and $v^m_t$ is the posterior after the Loss Update; $\ell_i$ is the loss of expert $i$."
)
_ERRATA = (
    "The sources make these claims, or invite them. The search finds each witness afresh, and "
    "saves it beside this document. Run the replay commands in its folder."
)


def catalogue_document(named: Mapping[str, Result], study: Study) -> Document:
    """`named` has each result by its section's name. A learner's first theorem holds its others."""
    theorems: dict[str, list[Section]] = defaultdict(list)
    rules: list[Section] = []
    errata: list[Section] = []
    for name, result in named.items():
        section = result_section(result, name, study.long_games.get(entry_of(result) or ""))
        if result.rule:
            rules.append(section)
        elif (theorem := theorem_of(result)) and theorem.false:
            errata.append(section)
        else:
            theorems[result.learner].append(section)
    order = [section.name for group in (*theorems.values(), rules, errata) for section in group]
    blocks: list[Block] = [
        Section("Index", [_index({name: named[name] for name in order})], "index"),
        _reading_guide(),
        *(replace(main, blocks=[*main.blocks, *others]) for main, *others in theorems.values()),
        *([Section("Learners written as rules", rules, "rules")] if rules else []),
        Section("Errata", [Paragraph(_ERRATA), *errata], "errata"),
        exact_section(study),
        notes_section(study.worlds),
    ]
    return Document("A catalogue of bounds", blocks, verdict_counts([*named.values()]), menu=True)


def _index(named: Mapping[str, Result]) -> Table:
    return Table(
        name="summary",
        caption=prose(
            r"Every claim, without its assumptions. $R$ is the regret, $L_A$ the learner's loss "
            r"and $L^*$ the comparator's. A cost stands for the bound $R \le \mathrm{Cost}/\eta$. "
            + TIGHTNESS
        ),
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
    symbols = "Throughout, ", joined(meanings(common), "; "), "."
    texts = f"{VERDICTS} {_SEARCHES}", _GAMES, symbols, prose(_TRACKING), _RULES
    return Section("How to read this", [*map(Paragraph, texts)], "reading")
