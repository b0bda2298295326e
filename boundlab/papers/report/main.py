"""The main report: four headline bounds, the errata, the slides' experiments and the references."""

from collections.abc import Iterator, Mapping, Sequence

from boundlab.bounds import sources
from boundlab.bounds.catalogue import ERRATA
from boundlab.papers.experiments.growth import (
    ERROR_RATES,
    GOOD_FORECASTS,
    REPEATS,
    TYPICAL_FORECASTS,
)
from boundlab.papers.experiments.study import MAIN_ERRATA, Study
from boundlab.papers.report import counts, mistakes
from boundlab.papers.report.findings import VERDICTS
from boundlab.papers.report.slides import slides_section
from boundlab.reporting import wording
from boundlab.reporting.documents.document import (
    Block,
    Document,
    Figure,
    Items,
    Math,
    Paragraph,
    Section,
    Strong,
    Text,
    prose,
)
from boundlab.reporting.result_section import coloured_verdict
from boundlab.reporting.typesetting import typeset_values
from boundlab.results.result import Result

_TITLE = "Four bounds for prediction with expert advice"
_ORIGIN = (
    "Two come from Drew Bagnell's lecture notes on Weighted Majority, and two are bit counts from "
    "Olivier Bousquet and Manfred Warmuth's slides on tracking. "
)
_NOTATION = (
    "On each of $T$ trials a learner sees the advice of $n$ experts, predicts, and takes a loss. "
    "$L_A$ is its total loss, $L^*$ is the comparator's, and the regret is $R = L_A - L^*$. In the "
    "notes the comparator is the best expert, and its mistakes are written $m^*$. In the slides it "
    "is the best partition of the trials into $k + 1$ sections with an expert for each, so that it "
    "shifts $k$ times; the experts may have to come from a pool of $m$."
)
_GAMES = (
    "The plots show runs of the learners. A worst game is the worst of those built for its size, "
    "so the true worst case may be higher. Ordinary data are simulated, and averaged over "
    f"{REPEATS} games. For the notes' learners, the experts err independently, at rates spread "
    f"from {ERROR_RATES[0]:.0%} to {ERROR_RATES[1]:.0%}. For the trackers, each expert gives the "
    f"outcome a probability drawn from ${[*TYPICAL_FORECASTS]}$, except that in each of $k + 1$ "
    f"equal sections one of them draws from ${[*GOOD_FORECASTS]}$."
)
_WORKS = {
    sources.NOTES: "Lectured by Drew Bagnell, and written up by Narek Melik-Barkhudarov after "
    "earlier notes by Sankalp Arora and Nathaniel Barshay. These are “the notes”.",
    sources.SLIDES: "By Olivier Bousquet and Manfred K. Warmuth. These are “the slides”.",
    sources.BW02: "The paper behind the slides.",
    sources.FS97: r"The tuning of $\beta$.",
    sources.HW98: "Fixed Share.",
    sources.LW94: "Weighted Majority.",
    sources.RH21: "Share-theta.",
    sources.VOVK90: "Vovk's prediction.",
}


def main_document(results: Sequence[Result], study: Study) -> Document:
    checked = {str(result.theorem): result for result in results}
    blocks = [
        *(_four_bounds(checked, study) if study.growth else ()),
        _errata([checked[name] for name in MAIN_ERRATA if name in checked]),
        slides_section(study),
        _references(study),
    ]
    return Document(_TITLE, blocks, (_ORIGIN, counts.conclusion(checked) if study.growth else ""))


def _four_bounds(checked: Mapping[str, Result], study: Study) -> Iterator[Block]:
    headlines = [*mistakes.headlines(checked, study), *counts.headlines(checked, study)]
    yield Figure(
        name="headlines",
        caption=prose(
            "Measured regret, $R = L_A - L^*$, against each bound. $L_A$ is the learner's loss and "
            "$L^*$ the comparator's, with $n$ experts, $T$ trials, $k$ shifts and a pool of $m$. "
            "The counts are in nats, under log loss, and the dashed line beside each is the "
            "corrected bound."
        ),
        plots=[headline.plot for headline in headlines],
        headings=[headline.heading for headline in headlines],
    )
    texts = prose(_NOTATION), VERDICTS, prose(_GAMES)
    yield Section("Setting and method", [*map(Paragraph, texts)], "method")
    yield counts.corrections_section(checked)
    yield mistakes.majority_section(checked, study)
    yield mistakes.randomized_section(checked, study)
    yield counts.partition_section(checked, study)
    yield counts.pool_section(checked, study)


def _errata(results: Sequence[Result]) -> Section:
    about = "The notes or the slides make or invite these claims. The catalogue has each witness."
    items = Items([*map(_erratum, results)])
    return Section("Errata", [Paragraph(about), items], "errata")


def _erratum(result: Result) -> Text:
    erratum = ERRATA[str(result.theorem)]
    found: Text = ""
    if game := result.witness:
        size = f" with n = {wording.number(game.n, 2)} and T = {game.T}: "
        found = typeset_values(size), wording.sides(game)
    claim = Math(wording.read_back(result, erratum.statement).latex)
    why = prose(" ".join(erratum.proof))
    return Strong(f"{erratum.title}. "), claim, " is ", coloured_verdict(result), found, ". ", why


def _references(study: Study) -> Section:
    works = [(Strong(f"{work.short}. "), _title(work), prose(use)) for work, use in _WORKS.items()]
    made = (
        f"This report was written by `boundlab report`, with seed {study.seed}, which ran every "
        "check and experiment in it. The same command writes the catalogue, which has each theorem "
        "with its assumptions, its source and an outline of its proof."
    )
    return Section("References", [Items(works), Paragraph(prose(made))], "references")


def _title(work: sources.Work) -> str:
    return "".join(f"{part}. " for part in (work.title, work.venue) if part)
