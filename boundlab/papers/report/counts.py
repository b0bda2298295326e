"""The main report on the slides' two bit counts, and on the bounds that hold in their place."""

from collections.abc import Mapping, Sequence

from boundlab.bounds import bits
from boundlab.bounds.catalogue import THEOREMS
from boundlab.formulas import Formula
from boundlab.papers.experiments.exact import Bits
from boundlab.papers.experiments.growth import PARTITION, POOL, Growth, Measured, Subject
from boundlab.papers.experiments.study import IN_BITS, Study
from boundlab.papers.report import growth as shown
from boundlab.papers.report.findings import COLOURS, NAMES, among
from boundlab.papers.report.growth import Headline, along, at_usual_size, everywhere, sizes
from boundlab.reporting.documents.document import (
    Block,
    Equation,
    Figure,
    Link,
    Math,
    Paragraph,
    Plot,
    Section,
    Series,
    Strong,
    Table,
    Text,
    prose,
)
from boundlab.reporting.report import tightness
from boundlab.reporting.result_section import coloured_verdict
from boundlab.results.result import Result

_COUNTS = {"B_1": bits.PARTITION_BITS, "B_2": bits.POOL_BITS}
_AS_BOUNDS = "erratum.partition-bits", "erratum.pool-bits"
_REGRET = Formula.of("regret").latex


def conclusion(checked: Mapping[str, Result]) -> Text:
    """What the checks say of the two counts."""
    verdicts = [checked[name].verdict for name in (*_AS_BOUNDS, PARTITION.theorem)]
    if verdicts != ["refuted", "refuted", "proved"]:
        return "This run's checks did not settle whether the counts are bounds."
    more = Math(_cost(PARTITION.theorem).removeprefix("B_1 + "))
    return (
        Strong("Neither count is a bound as it stands. "),
        ("Fixed Share's regret is bounded by the first count plus ", more),
        ", and Uniform Past pays for the places of the shifts twice: see ",
        (Link("what holds", "corrections"), "."),
    )


def headlines(checked: Mapping[str, Result], study: Study) -> list[Headline]:
    def of(subject: Subject, erratum: str, title: str, letter: str) -> Headline:
        growth = study.growth[subject.theorem]
        at = at_usual_size(growth)
        finding = (
            f"With {sizes(at.size, 'nTkm')}, tuned {NAMES[THEOREMS[subject.theorem].learner]} has "
            f"regret {at.worst.regret:.1f} on the worst game found, where the count is "
            f"{_count(at):.1f}."
        )
        formula = rf"{_REGRET} \le {_formula(at).latex}"
        return shown.headline(title, checked[erratum], formula, finding, _plot(growth, letter))

    return [
        of(PARTITION, _AS_BOUNDS[0], "Bits of a partition", "n"),
        of(POOL, _AS_BOUNDS[1], "Bits from a pool", "k"),
    ]


def _formula(measured: Measured) -> Formula:
    return bits.POOL_BITS if "m" in measured.size else bits.PARTITION_BITS


def _count(measured: Measured) -> float:
    return float(_formula(measured).floats(measured.size))


def _plot(growth: Growth, letter: str) -> Plot:
    x, measured = along(growth, letter), growth[letter]
    series = [
        shown.worst(x, measured),
        shown.ordinary(x, measured),
        Series("count", x, [*map(_count, measured)], colour=2),
        shown.bound(x, [each.worst.bound for each in measured]),
    ]
    return shown.plot_by(letter, series)


def _cost(theorem: str) -> str:
    """A theorem's cost, with the counts in it written as their letters."""
    tex = Formula.of(THEOREMS[theorem].statement).latex
    for letter, count in _COUNTS.items():
        tex = tex.replace(rf"\left({count.latex}\right)", letter).replace(count.latex, letter)
    return tex


def corrections_section(checked: Mapping[str, Result]) -> Section:
    counted = "The slides count what it takes to name a partition, and one from a pool. In nats,"
    verdicts = [coloured_verdict(checked[name]) for name in _AS_BOUNDS]
    read = (
        prose(
            "The slides bound the regret by the order of these, and give no constant. The natural "
            r"reading is a constant of 1 under log loss at $\eta = 1$. For Fixed Share and "
            "$B_1$ that is "
        ),
        verdicts[0],
        prose(", and for Uniform Past and $B_2$ it is "),
        verdicts[1],
        prose(
            ". A partition has $k + 1$ sections, and both counts name the experts of only $k$. A "
            "learner that mixes in its past weights also pays for how far back each shift looks. "
            r"What holds, for $k \ge 1$, tuned parameters such as $\alpha = k/(T - 1)$, and a loss "
            rf"that is mixable at the rate $\eta$, is ${_REGRET} \le \mathrm{{Cost}}/\eta$ with "
            "these costs."
        ),
    )
    table = Table(
        name="corrections",
        caption="The bounds in terms of the counts. Tightness is the largest ratio of regret to "
        "bound that the search found, under square loss and Vovk's prediction.",
        header=("Learner", "Cost", "Verdict", "Tightness"),
        rows=[
            (
                NAMES[THEOREMS[name].learner],
                Math(_cost(name), long=True),
                coloured_verdict(checked[name]),
                tightness(checked[name]),
            )
            for name in IN_BITS
        ],
        align="lllr",
    )
    equations = (Equation(f"{letter} = {count.latex}") for letter, count in _COUNTS.items())
    blocks: list[Block] = [Paragraph(counted), *equations, Paragraph(read), table]
    return Section("From counts to bounds", blocks, "corrections")


def partition_section(checked: Mapping[str, Result], study: Study) -> Section:
    about = (
        r"After each trial, Fixed Share spreads a fraction $\alpha$ of the weight evenly, so that "
        "a new best expert can catch up. In the worst games here, the experts on one path are sure "
        "and right, and all others are sure and wrong. Under log loss, tuned Fixed Share has"
    )
    blocks = _measured(PARTITION, "B_1", about, checked, study)
    return Section("The bits of a partition", blocks, "partition")


def pool_section(checked: Mapping[str, Result], study: Study) -> Section:
    about = (
        r"Uniform Past gives the fraction $\alpha$ to the mean of its past weights, so that an "
        "expert who returns starts ahead. Paths with their shifts spread evenly and with all at "
        "the end were tried for the worst game. Under log loss, tuned Uniform Past has"
    )
    blocks = [*_measured(POOL, "B_2", about, checked, study), *_other_trackers(study)]
    return Section("The bits from a pool", blocks, "pool")


def _measured(
    subject: Subject, count: str, about: str, checked: Mapping[str, Result], study: Study
) -> list[Block]:
    growth = study.growth[subject.theorem]
    measured = everywhere(growth)
    excess = [x.worst.regret - _count(x) for x in measured]
    shares = [x.ordinary.regret / _count(x) for x in measured]
    near = [x.worst.regret / x.worst.bound for x in measured]
    most = f", by up to {max(excess):.1f} nats" * (max(excess) > 0)
    found = (
        f"The worst game exceeds ${count}$ at {sum(x > 0 for x in excess)} of the {len(measured)} "
        f"sizes tried{most}. It has from {min(near):.1%} to {max(near):.1%} of the regret that the "
        "bound allows. On ordinary data "
        f"the regret is from {min(shares):.2f} to {max(shares):.2f} times ${count}$, and exceeds "
        f"it at {sum(x > 1 for x in shares)} of the sizes. {shown.whether_it_held(growth)}"
    )
    caption = (
        f"{NAMES[THEOREMS[subject.theorem].learner]}'s regret in nats, beside the count ${count}$ "
        f"and the bound. Each plot varies one of {sizes(at_usual_size(growth).size, 'nTkm')}."
    )
    plots = [_plot(growth, letter) for letter in growth]
    return [
        Paragraph(prose(about)),
        Equation(rf"{_REGRET} \le {_cost(subject.theorem)}"),
        Paragraph((shown.verdict(checked[subject.theorem]), prose(found))),
        Figure(name=subject.theorem, caption=prose(caption), plots=plots),
    ]


def _other_trackers(study: Study) -> list[Block]:
    slides, curve = study.bits, study.bits_by_shifts
    mixing = "uniform-past", "decaying-past"
    worse = [min(b.costs[name] for name in mixing) > b.costs["fixed-share"] for b in slides]
    ratios = [b.costs[name] / b.pool for b in slides for name in mixing]
    found = (
        "At the sizes of the slides' experiments, the tuned costs of Uniform Past and Decaying "
        f"Past are from {min(ratios):.2f} to {max(ratios):.2f} times $B_2$. In {among(worse)} both "
        "are worse than Fixed Share's, which takes no account of the pool."
    )
    figure = Figure(
        name="bits",
        caption=prose(
            "Each tuned learner's cost over the count $B_2$, as the shifts grow, at "
            f"$n = {curve[0].n}$, $T = {curve[0].T}$ and $m = {curve[0].m}$."
        ),
        plots=[_bits_plot(curve)],
    )
    return [Paragraph(prose(found)), _bits_table(slides), figure]


def _bits_table(slides: Sequence[Bits]) -> Table:
    rows = {
        "The count $B_1$": [b.partition for b in slides],
        "The count $B_2$": [b.pool for b in slides],
        "The exact count, from a pool": [b.exact for b in slides],
        **{NAMES[name]: [b.costs[name] for b in slides] for name in slides[0].costs},
    }
    return Table(
        name="bits",
        caption=prose(
            f"Counts and costs in bits, at the sizes of the slides' experiments, with "
            f"$n = {slides[0].n}$."
        ),
        header=("", *(f"Experiment {number}" for number in range(1, len(slides) + 1))),
        rows=[
            (Math("T, k, m"), *(f"{b.T}, {b.k}, {b.m}" for b in slides)),
            *((prose(name), *(f"{value:.1f}" for value in row)) for name, row in rows.items()),
        ],
        align="l" + "r" * len(slides),
    )


def _bits_plot(curve: Sequence[Bits]) -> Plot:
    shifts = [b.k for b in curve]
    series = [
        Series(
            NAMES[name],
            shifts,
            [b.costs[name] / b.pool for b in curve],
            colour=COLOURS[name],
        )
        for name in curve[0].costs
    ]
    return Plot(xlabel="shifts, k", ylabel="cost / count", series=series, xlog=True)
