"""The catalogue's section on exact worst cases."""

from collections.abc import Sequence
from itertools import groupby

from boundlab.papers.experiments.exact import MostMistakes, MostRegret
from boundlab.papers.experiments.study import Study
from boundlab.reporting.documents.document import (
    Block,
    Figure,
    Math,
    Paragraph,
    Plot,
    Section,
    Series,
    Table,
    prose,
)


def exact_section(study: Study) -> Section:
    majority, hedge = study.majority, study.hedge
    ratios = [case.low / case.bound for case in majority]
    first, last = hedge[0], hedge[-1]
    about = (
        "A search finds bad games, and dynamic programming finds the worst. At "
        rf"$\beta = 1/2$ and the sizes below, Weighted Majority's worst case is from "
        rf"{min(ratios):.0%} to {max(ratios):.0%} of the bound $2.41(L^* + \log_2 n)$. Between two "
        rf"experts whose losses are 0 or 1, Hedge at $\eta = \sqrt{{8\ln(2)/T}}$ can be made to "
        rf"reach {first.regret / first.bound:.1%} of the bound $\sqrt{{T\ln(2)/2}}$ at "
        f"$T = {first.T}$, and {last.regret / last.bound:.1%} at $T = {last.T}$."
    )
    figure = Figure(
        name="exact",
        caption="The exact worst case, as a fraction of the bound.",
        plots=[_majority_plot(majority), _hedge_plot(hedge)],
    )
    blocks: list[Block] = [Paragraph(prose(about)), _majority_table(majority), figure]
    return Section("Exact worst cases", blocks, "exact")


def _majority_table(cases: Sequence[MostMistakes]) -> Table:
    def cells(case: MostMistakes) -> tuple[str, str]:
        return "\N{EN DASH}".join(map(str, sorted({case.low, case.high}))), f"{case.bound:.1f}"

    bests = sorted({case.best for case in cases})
    unsolved = any(case.low < case.high for case in cases)
    remark = " A range is a case that was not solved to the end." * unsolved
    return Table(
        name="exact-majority",
        caption=prose(
            "The most mistakes that Weighted Majority can make among $n$ experts, of whom one errs "
            f"at most $L^*$ times, each beside its bound.{remark}"
        ),
        header=(Math("n"), *(x for best in bests for x in (Math(f"L^* = {best}"), "bound"))),
        rows=[
            (str(n), *(x for case in row for x in cells(case)))
            for n, row in groupby(cases, lambda case: case.n)
        ],
        align="r" * (1 + 2 * len(bests)),
    )


def _majority_plot(cases: Sequence[MostMistakes]) -> Plot:
    series = []
    for best, group in groupby(sorted(cases, key=lambda case: case.best), lambda case: case.best):
        n, ratios = zip(*((case.n, case.low / case.bound) for case in group), strict=True)
        series.append(Series(f"L* = {best}", n, ratios, style="marked"))
    return _ratio_plot("Weighted Majority", "experts, n", series)


def _hedge_plot(cases: Sequence[MostRegret]) -> Plot:
    T, ratios = zip(*((case.T, case.regret / case.bound) for case in cases), strict=True)
    return _ratio_plot("Hedge, tuned", "trials, T", [Series("", T, ratios, style="marked")])


def _ratio_plot(title: str, xlabel: str, series: Sequence[Series]) -> Plot:
    return Plot(
        title=title, xlabel=xlabel, ylabel="tightness", series=series, xlog=True, ylim=(0, 1.05)
    )
