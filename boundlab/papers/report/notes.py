"""The catalogue's section on the examples in the notes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from boundlab.datasets.notes import GOOD_DAYS, WINDOW
from boundlab.papers.experiments.notes import ERROR_RATES, Pool, World
from boundlab.papers.report.findings import listed
from boundlab.reporting.documents.document import (
    Block,
    Figure,
    Math,
    Paragraph,
    Plot,
    Section,
    Series,
    Style,
    Table,
    prose,
)

_NAMES = {
    "follow-the-leader": "Follow the Leader",
    "majority-vote": "Majority Vote",
    "weighted-majority": "Weighted Majority",
    "randomized-weighted-majority": "Randomized WM",
}
_STYLES: tuple[Style, ...] = ("solid", "dashed", "dotted", "solid")  # since learners often tie
_EXPERTS = ("Always", "Never", "Coin", "Yesterday", "Average")


def notes_section(worlds: Sequence[World]) -> Section:
    setting = (
        "Five experts from Bagnell's notes say whether the sun will rise. One always says yes, one "
        "never does, one tosses a coin, one repeats yesterday, and one follows the average of the "
        f"last {WINDOW} days; the days before the first count as bad. In the first world, "
        f"{GOOD_DAYS} good days are followed by one bad. The second is the notes' trap for Follow "
        "the Leader, at the same length: bad and good days alternate, only the first two experts "
        r"take part, and a tie goes to the first. Both Weighted Majorities have $\beta = 1/2$, and "
        "the randomized one is charged its expected mistakes."
    )
    regret = Figure(
        name="notes-regret",
        caption=prose(
            "The regret $R_t$ to the best expert so far, and then $R_t/t$ in the same colours."
        ),
        plots=[*map(_regret_plot, worlds), *map(_average_plot, worlds)],
    )
    blocks: list[Block] = [
        Paragraph(prose(setting)),
        *(Paragraph(_outcome(world)) for world in worlds),
        _mistakes(worlds),
        regret,
        Section("Adding experts", _adding(worlds)),
    ]
    return Section("The notes' examples", blocks, "notes")


def _outcome(world: World) -> str:
    ends = sorted((regret[-1], _NAMES[learner]) for learner, regret in world.regret.items())
    best = min(world.expert_mistakes)
    return (
        f"{world.name}: the best expert errs {'once' if best == 1 else f'{best} times'}, and the "
        f"final regret is {listed([f'{regret:.4g} for {name}' for regret, name in ends])}."
    )


def _mistakes(worlds: Sequence[World]) -> Table:
    def row(world: World) -> list[str]:
        unused = len(_EXPERTS) - len(world.expert_mistakes)
        return [world.name, *map(str, world.expert_mistakes), *"\N{EN DASH}" * unused]

    return Table(
        name="notes-experts",
        caption="The experts' mistakes.",
        header=("World", *_EXPERTS),
        rows=[*map(row, worlds)],
        align="lrrrrr",
    )


def _regret_plot(world: World) -> Plot:
    series = [
        Series(_NAMES[learner], np.arange(1, len(regret) + 1), regret, style=style)
        for (learner, regret), style in zip(world.regret.items(), _STYLES, strict=True)
    ]
    return Plot(title=world.name, xlabel="day", ylabel="regret", series=series)


def _average_plot(world: World) -> Plot:
    plot = _regret_plot(world)
    series = [replace(s, label="", y=np.divide(s.y, s.x)) for s in plot.series]
    return replace(plot, ylabel="regret per day", series=series, xlog=True)


def _adding(worlds: Sequence[World]) -> list[Block]:
    rates = listed([f"a {kind} one on {rate:.0%}" for kind, rate in ERROR_RATES.items()])
    about = (
        r"Weighted Majority makes at most $2.41(L^* + \log_2 n)$ mistakes. Each new expert raises "
        r"$\log_2 n$, and may lower $L^*$. Those added here err at random, "
        f"{rates} of the days."
    )
    changes = (
        f"{world.name}: {'; '.join(_change(kind, pools) for kind, pools in world.pools.items())}."
        for world in worlds
    )
    figure = Figure(
        name="notes-adding",
        caption="Weighted Majority's mistakes (dots) and its bound (dashed), as experts are added.",
        plots=[_pool_plot(world) for world in worlds],
    )
    table = Table(
        name="notes-adding",
        caption="Weighted Majority before any expert is added, and after all are.",
        header=("World", "Added", Math("n"), Math("L^*"), "Mistakes", "Bound"),
        rows=[
            (world.name, kind, str(p.n), str(p.best), str(p.mistakes), f"{p.bound:.1f}")
            for world in worlds
            for kind, p in [("none", world.pools["good"][0])]
            + [(kind, pools[-1]) for kind, pools in world.pools.items()]
        ],
        align="llrrrr",
    )
    return [Paragraph(prose(about)), *map(Paragraph, changes), figure, table]


def _change(kind: str, pools: Sequence[Pool]) -> str:
    before, after = pools[0], pools[-1]
    best = "does not improve" if after.best == before.best else "improves"
    return (
        f"with {after.n - before.n} {kind} experts more, the best {best} and the bound "
        f"{'rises' if after.bound > before.bound else 'falls'} from {before.bound:.1f} to "
        f"{after.bound:.1f}"
    )


def _pool_plot(world: World) -> Plot:
    series = []
    for colour, (kind, pools) in enumerate(world.pools.items()):
        n, bounds = [pool.n for pool in pools], [pool.bound for pool in pools]
        mistakes = [pool.mistakes for pool in pools]
        series += [
            Series(f"{kind} experts", n, mistakes, style="marked", colour=colour),
            Series("", n, bounds, style="dashed", colour=colour),
        ]
    return Plot(title=world.name, xlabel="experts, n", ylabel="mistakes", series=series, xlog=True)
