"""The main report on the notes' two bounds: Weighted Majority's, and the randomized learner's."""

from collections.abc import Mapping
from dataclasses import replace

from boundlab.bounds.catalogue import THEOREMS
from boundlab.formulas import Formula
from boundlab.papers.experiments.growth import MAJORITY, RANDOMIZED, TUNED, Growth, Subject
from boundlab.papers.experiments.study import Study
from boundlab.papers.report import growth as shown
from boundlab.papers.report.growth import Headline, along, at_usual_size, everywhere, sizes
from boundlab.reporting.documents.document import (
    GREY,
    Block,
    Equation,
    Figure,
    Paragraph,
    Plot,
    Section,
    Series,
    prose,
)
from boundlab.results.result import Result


def headlines(checked: Mapping[str, Result], study: Study) -> list[Headline]:
    def of(subject: Subject, title: str) -> Headline:
        growth = study.growth[subject.theorem]
        at = at_usual_size(growth)
        given = sizes(at.size, "nT", r"$\beta = 1/2$")
        finding = (
            f"With {given}, the regret is {at.worst.regret:.1f} of the {at.worst.bound:.1f} "
            f"allowed on the worst game found, and {at.ordinary.regret:.1f} of "
            f"{at.ordinary.bound:.1f} on ordinary data."
        )
        result = checked[subject.theorem]
        return shown.headline(title, result, _statement(subject), finding, _short_games(growth))

    return [of(MAJORITY, "Weighted Majority"), of(RANDOMIZED, "Randomized WM, on average")]


def _statement(subject: Subject) -> str:
    return Formula.of(THEOREMS[subject.theorem].statement).latex


def _short_games(growth: Growth) -> Plot:
    """Games up to the usual length, in which a gap of a few mistakes can be seen."""
    short = [x for x in growth["T"] if x.size["T"] <= at_usual_size(growth).size["T"]]
    hard, usual = _hard_and_usual({"T": short}, "T")
    regret, bound = hard.series
    return replace(hard, series=[regret, replace(bound, label="its bound"), usual.series[0]])


def majority_section(checked: Mapping[str, Result], study: Study) -> Section:
    growth = study.growth[MAJORITY.theorem]
    about = (
        "Weighted Majority follows the heavier side of a vote, and halves the weight of each "
        "expert who was wrong. A mistake of its own takes at least a quarter off the total weight, "
        "which never falls below the best expert's. So its mistakes number"
    )
    usual, longest = at_usual_size(growth), growth["T"][-1]
    gaps = [x.worst.bound - x.worst.regret for x in growth["T"]]
    fewest, T = growth["n"][0], longest.size["T"]
    found = (
        f"The worst games here make it err on every trial. Among {usual.size['n']} experts they "
        f"come within {min(gaps):.1f} to {max(gaps):.1f} mistakes of the bound. Among "
        f"{fewest.size['n']} they fall {fewest.worst.bound - fewest.worst.regret:.1f} short of it. "
        f"After {T} trials the regret is {longest.worst.regret / T:.2f} a trial on the worst game, "
        f"and {longest.ordinary.regret / T:.3f} on ordinary data. {shown.whether_it_held(growth)}"
    )
    if any(x.ordinary.regret < 0 for x in everywhere(growth)):
        found += " A negative regret means that the vote did better than every expert."
    blocks: list[Block] = [
        Paragraph(about),
        Equation(_statement(MAJORITY)),
        Paragraph((shown.verdict(checked[MAJORITY.theorem]), prose(found))),
        _growth_figure("majority", "Weighted Majority's regret", growth),
    ]
    return Section("Weighted Majority", blocks, "majority")


def randomized_section(checked: Mapping[str, Result], study: Study) -> Section:
    fixed, tuned = study.growth[RANDOMIZED.theorem], study.growth[TUNED.theorem]
    about = (
        "The randomized learner follows one expert, drawn by weight, and multiplies the weight of "
        r"each who was wrong by $\beta$. With $L_A$ now its expected mistakes,"
    )
    longest, voting = fixed["T"][-1], study.growth[MAJORITY.theorem]["T"][-1]
    T = longest.size["T"]
    found = (
        "The worst games here have the most regret of any in which all experts but one agree. At "
        rf"$\beta = 1/2$ and $T = {T}$ the regret is {longest.worst.regret / T:.3f} a trial, where "
        f"the deterministic learner's was {voting.worst.regret / T:.2f}. On ordinary data it is "
        f"{longest.ordinary.regret / T:.3f}, against {voting.ordinary.regret / T:.3f}. "
        + shown.whether_it_held(fixed)
    )
    rate = Formula.of(THEOREMS[TUNED.theorem].params["beta"]).latex
    tuning = (
        r"At a fixed $\beta$ the bound on the regret grows in step with $L^*$. Given $B \ge L^*$ "
        r"in advance, $\beta$ can be tuned:"
    )
    last = tuned["T"][-1]
    effect = (
        f"With $B = T = {T}$, tuning takes the regret from {longest.worst.regret:.1f} to "
        f"{last.worst.regret:.1f} on the worst game, and from {longest.ordinary.regret:.1f} to "
        f"{last.ordinary.regret:.1f} on ordinary data. {shown.whether_it_held(tuned)}"
    )
    blocks: list[Block] = [
        Paragraph(prose(about)),
        Equation(_statement(RANDOMIZED)),
        _findings(checked[RANDOMIZED.theorem], found),
        _growth_figure("randomized", r"Expected regret at $\beta = 1/2$", fixed),
        Paragraph(prose(tuning)),
        Equation(rf"{_statement(TUNED)} \quad\text{{at}}\quad \beta = {rate}"),
        _findings(checked[TUNED.theorem], effect),
        _tuning_figure(fixed, tuned),
    ]
    return Section("Randomized Weighted Majority", blocks, "randomized")


def _findings(result: Result, measured: str) -> Paragraph:
    return Paragraph((shown.verdict(result), shown.nearest_game(result), prose(measured)))


def _growth_figure(name: str, subject: str, growth: Growth) -> Figure:
    size = at_usual_size(growth).size
    caption = (
        f"{subject}, as $n$ grows at {sizes(size, 'T')}, and as $T$ grows at {sizes(size, 'n')}. "
        "The dashed line is the bound less $L^*$, so it depends on the game."
    )
    plots = [plot for letter in growth for plot in _hard_and_usual(growth, letter)]
    return Figure(name=name, caption=prose(caption), plots=plots)


def _hard_and_usual(growth: Growth, letter: str) -> list[Plot]:
    x, measured = along(growth, letter), growth[letter]
    hard = shown.worst(x, measured), shown.bound(x, [m.worst.bound for m in measured])
    usual = shown.ordinary(x, measured), shown.bound(x, [m.ordinary.bound for m in measured])
    return [shown.plot_by(letter, series) for series in (hard, usual)]


def _tuning_figure(fixed: Growth, tuned: Growth) -> Figure:
    plots = []
    for before, after in zip(_hard_and_usual(fixed, "T"), _hard_and_usual(tuned, "T"), strict=True):
        (untuned, _), (regret, bound) = before.series, after.series
        series: list[Series] = [
            replace(untuned, label="\N{GREEK SMALL LETTER BETA} = 1/2", colour=GREY),
            replace(regret, label="tuned"),
            replace(bound, label="its bound"),
        ]
        plots.append(replace(shown.plot_by("T", series), title=regret.label.capitalize()))
    caption = rf"Expected regret with $\beta$ fixed and tuned, at {sizes(tuned['T'][0].size, 'n')}."
    return Figure(name="tuning", caption=prose(caption), plots=plots)
