"""What the sections on the four headline bounds share: plots and sentences of measured regret."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from boundlab.papers.experiments.growth import Growth, Measured
from boundlab.papers.report.findings import listed
from boundlab.reporting import wording
from boundlab.reporting.documents.document import (
    BLACK,
    Equation,
    Paragraph,
    Plot,
    Series,
    Strong,
    Text,
    prose,
)
from boundlab.reporting.result_section import coloured_verdict
from boundlab.reporting.typesetting import typeset_values
from boundlab.results.result import Result

_AXES = {"n": "experts, n", "T": "trials, T", "k": "shifts, k", "m": "pool, m"}


class Headline(NamedTuple):
    heading: Sequence[Paragraph | Equation]
    plot: Plot


def headline(title: str, result: Result, formula: str, finding: str, plot: Plot) -> Headline:
    named = Paragraph((Strong(f"{title}: "), coloured_verdict(result)))
    return Headline([named, Equation(formula), Paragraph(prose(finding))], plot)


def worst(x: Sequence[float], measured: Sequence[Measured]) -> Series:
    regrets = [each.worst.regret for each in measured]
    return Series("worst game", x, regrets, style="marked", colour=1)


def ordinary(x: Sequence[float], measured: Sequence[Measured]) -> Series:
    regrets = [each.ordinary.regret for each in measured]
    return Series("ordinary data", x, regrets, style="marked", colour=0)


def bound(x: Sequence[float], values: Sequence[float]) -> Series:
    return Series("bound", x, values, style="dashed", colour=BLACK)


def along(growth: Growth, letter: str) -> list[int]:
    return [each.size[letter] for each in growth[letter]]


def plot_by(letter: str, series: Sequence[Series]) -> Plot:
    """Regret as a letter grows, on an axis that includes 0. The experts double at each step."""
    values = np.concatenate([[0], *(each.y for each in series)])
    doubling = np.asarray(series[0].x)[::-2] if letter == "n" else ()
    return Plot(
        xlabel=_AXES[letter],
        ylabel="regret",
        series=series,
        xlog=letter == "n",
        xticks=[(n, str(n)) for n in sorted(doubling)],
        ylim=(1.2 * values.min(), 1.05 * values.max()),
    )


def everywhere(growth: Growth) -> list[Measured]:
    """The measurements at every distinct size."""
    return [*{str(each.size): each for row in growth.values() for each in row}.values()]


def at_usual_size(growth: Growth) -> Measured:
    """The measurement at the size from which each letter was varied."""
    return next(x for x in growth["T"] if x.size["T"] == growth["n"][0].size["T"])


def sizes(size: Mapping[str, int], letters: Iterable[str], *more: str) -> str:
    """A list of these letters with their values, and then `more`, for `prose`."""
    return listed([*(f"${x} = {size[x]}$" for x in letters if x in size), *more])


def whether_it_held(growth: Growth) -> str:
    outcomes = [x for each in everywhere(growth) for x in (each.worst, each.ordinary)]
    held = all(x.regret <= x.bound for x in outcomes)
    return "The bound held at every size." if held else "The bound was broken."


def verdict(result: Result) -> Text:
    return "This is ", coloured_verdict(result), ". "


def nearest_game(result: Result) -> Text:
    """How near the search came to the bound, which it may do in a game with little regret."""
    if result.witness or not (game := result.closest):
        return ""
    size = f"n = {wording.number(game.n, 2)} and T = {game.T}"
    return typeset_values(f"A search reached {result.tightness:.1%} of it, with {size}. ")
