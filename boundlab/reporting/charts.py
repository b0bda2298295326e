"""What the plots of a result show."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from boundlab.formulas import Formula
from boundlab.reporting.documents.document import GREY, Plot, Series
from boundlab.results.result import Result

LONG_GAME = 20  # the fewest trials in a game that is plotted over time


@dataclass(frozen=True)
class LongGame:
    """The tightest game of LONG_GAME trials or more. Its fields are those of a `GameRecord`."""

    n: int
    T: int
    k: int | None
    curve: dict[str, list[float]]
    params: dict[str, float] = field(default_factory=dict)


def bound_plot(claim: Formula, curve: Mapping[str, Sequence[float]]) -> Plot:
    """Both sides of a claim after each trial of a game."""
    small, large = _sides(claim)
    subject = claim.ordered[0].text
    named = subject in ("loss", "regret")
    series = [
        Series(subject if named else "smaller side", curve["T"], curve[small], style="marked"),
        Series("bound" if named else "larger side", curve["T"], curve[large], style="dashed"),
    ]
    values = [0, *filter(math.isfinite, [*curve[small], *curve[large]])]
    padding = 0.05 * (max(values) - min(values)) or 1
    ylim = min(values) - padding, max(values) + padding
    return Plot(xlabel="trial", ylabel=subject if named else "value", series=series, ylim=ylim)


def margin_plot(claim: Formula, curve: Mapping[str, Sequence[float]]) -> Plot:
    """The larger side less the smaller, which shows a violation too small to see in the sides."""
    small, large = _sides(claim)
    margins = [above - below for below, above in zip(curve[small], curve[large], strict=True)]
    series = [
        Series("", [curve["T"][0], curve["T"][-1]], [0, 0], style="dashed", colour=GREY),
        Series("", curve["T"], margins, style="marked", colour=0),
    ]
    return Plot(xlabel="trial", ylabel="margin", series=series)


def _sides(claim: Formula) -> tuple[str, str]:
    """The keys in a curve of the side that is claimed smaller, and of the other side."""
    is_reversed = claim.relation in (">=", ">")
    return ("rhs", "lhs") if is_reversed else ("lhs", "rhs")


def tightness_plot(result: Result, by: Literal["n", "T"]) -> Plot:
    """The largest tightness by size, with sizes grouped between successive powers of two.

    Each group has a dot, and a line shows the largest at that size or more. Games of one expert
    are left out if there are others, and so is a negative tightness.
    """
    best: dict[int, tuple[float, float]] = {}
    for entry in [entry for entry in result.profile if entry["n"] > 1] or result.profile:
        doubling, point = (int(entry[by]) - 1).bit_length(), (entry["tightness"], entry[by])
        best[doubling] = max(best.get(doubling, point), point)
    points = [best[doubling] for doubling in sorted(best) if best[doubling][0] >= 0]
    ratios, sizes = [ratio for ratio, _ in points], [float(size) for _, size in points]
    best_from_here = [max(ratios[start:]) for start in range(len(ratios))]
    stairs = np.repeat(sizes, 2)[:-1], np.repeat(best_from_here, 2)[1:]
    return Plot(
        xlabel={"n": "arms, n" if result.bandit else "experts, n", "T": "trials, T"}[by],
        ylabel="tightness",
        series=[
            Series("", *stairs, colour=2),
            Series("", sizes, ratios, style="points", colour=2),
        ],
        xlog=True,
        ylim=(-0.03, 1.05),
    )
