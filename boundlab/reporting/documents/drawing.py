"""Drawing a `Plot` on Matplotlib's axes, whether a report's or a user's own."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from boundlab.reporting.documents.document import BLACK, Plot, Series

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.legend import Legend

# Okabe and Ito's colours, without the yellow that white paper hides.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777")
INK = "#222222"
_DASHES = {"solid": (), "marked": (), "points": (), "dashed": (4, 2), "dotted": (1, 1.5)}
_BUCKETS, _MOST_MARKERS = 300, 40


@dataclass(frozen=True)
class Pen:
    """How a series is drawn. `dashes` has lengths on and off, in line widths."""

    colour: str
    dashes: tuple[float, ...]
    marked: bool


def pens(plot: Plot) -> list[Pen]:
    """A pen for each series. When the colours run out they repeat, with other dashes."""
    found = []
    for place, series in enumerate(plot.series):
        index = place if series.colour is None else series.colour
        lap, colour = divmod(max(index, 0), len(PALETTE))
        dashes = _DASHES[series.style] or ((5, 1.5, *(1, 1.5) * lap) if lap else ())
        found.append(
            Pen(
                INK if index == BLACK else PALETTE[colour],
                dashes,
                series.style in ("marked", "points"),
            )
        )
    return found


def outline(y: NDArray[Any]) -> NDArray[np.intp]:
    """The indices that keep a long curve's shape: its ends, and each stretch's extremes."""
    if len(y) <= 2 * _BUCKETS:
        return np.arange(len(y))
    width = -(-len(y) // _BUCKETS)
    stretches = np.pad(y, (0, -len(y) % width), mode="edge").reshape(-1, width)
    starts, known = np.arange(len(stretches)) * width, np.isfinite(stretches)
    lowest = np.where(known, stretches, np.inf).argmin(axis=1)
    highest = np.where(known, stretches, -np.inf).argmax(axis=1)
    return np.unique(np.r_[0, starts + lowest, starts + highest, len(y) - 1])


def _tick_label(value: float, position: float = 0) -> str:
    digits, _, power = f"{value:.10g}".partition("e")
    if power:
        return "$" + rf"{digits}{{\cdot}}" * (digits != "1") + f"10^{{{int(power)}}}$"
    return digits.replace("-", "\N{MINUS SIGN}")


def _log_ticks(low: float, high: float) -> dict[float, str]:
    """At most five round places that the data span, with their labels."""
    if not 0 < low <= high:
        return {}
    first, last = math.floor(math.log10(low)), math.floor(math.log10(high))
    multiples = (1, 2, 5) if high < 50 * low else (1,)
    stride = 1 + (last - first) // 4
    ticks = {}
    for power in range(first, last + 1, stride):
        for multiple in multiples:
            raised = "$" + rf"{multiple}{{\cdot}}" * (multiple > 1) + f"10^{{{power}}}$"
            place = multiple * 10.0**power
            ticks[place] = (
                _tick_label(place) if place == 1 or (first >= -3 and last < 5) else raised
            )
    spanned = {place: label for place, label in ticks.items() if low / high**0.04 <= place <= high}
    return spanned or {low: _tick_label(low)}


def draw(plot: Plot, ax: "Axes") -> None:
    """Draw the curves, the ticks and the axis labels, but no title and no legend."""
    ax.set_xscale("log" if plot.xlog else "linear")
    ax.set_yscale("log" if plot.ylog else "linear")
    if len(plot.marks):
        x, y = np.repeat(plot.marks, 3), np.tile([0, 1, np.nan], len(plot.marks))
        ax.plot(x, y, transform=ax.get_xaxis_transform(), color="#e8e8e8", linewidth=0.5, zorder=0)
    curves = [_points(series, plot) for series in plot.series]
    for series, pen, (x, y) in zip(plot.series, pens(plot), curves, strict=True):
        dotted = (pen.marked and len(x) <= _MOST_MARKERS) or np.isfinite(y).sum() == 1
        ax.plot(
            x,
            y,
            label=series.label,
            color=pen.colour,
            linestyle="" if series.style == "points" else (0, pen.dashes or None),
            linewidth=1.1,
            marker="o" if dotted or series.style == "points" else "",
            markersize=3,
            markeredgewidth=0,
        )
    whole = all((x == x.round()).all() for x, _ in curves)
    _set_ticks(ax.xaxis, log=plot.xlog, whole=whole)
    _set_ticks(ax.yaxis, log=plot.ylog, whole=False)
    if plot.xticks:
        ax.set_xticks(*zip(*plot.xticks, strict=True), parse_math=False)
    if plot.ylim:
        ax.set_ylim(plot.ylim)
    ax.set_xlabel(plot.xlabel, parse_math=False)
    ax.set_ylabel(plot.ylabel, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)


def _set_ticks(axis: "Axis", *, log: bool, whole: bool) -> None:
    from matplotlib import ticker

    axis.set_minor_locator(ticker.NullLocator())
    if log:
        ticks = _log_ticks(*axis.get_data_interval())
        axis.set_ticks(list(ticks), list(ticks.values()), parse_math=True)
    else:
        fewest = 2 if whole and np.ptp(axis.get_data_interval()) < 2 else 3
        places = ticker.MaxNLocator("auto", steps=[1, 2, 5], integer=whole, min_n_ticks=fewest)
        axis.set_major_locator(places)
        axis.set_major_formatter(_tick_label)


def _points(series: Series, plot: Plot) -> tuple[NDArray[Any], NDArray[Any]]:
    """The series' outline, with a gap wherever the axes cannot show a point."""
    x, y = np.asarray(series.x, dtype=float), np.asarray(series.y, dtype=float)
    shown = (np.abs(y) < 1e300) & ((y > 0) | (not plot.ylog)) & ((x > 0) | (not plot.xlog))
    y = np.where(shown, y, np.nan)
    kept = outline(y)
    return x[kept], y[kept]


def draw_legend(ax: "Axes", **placing: Any) -> "Legend | None":
    """Add a legend of the labelled lines, if there are any, with each label shown as it is.

    Left to itself, Matplotlib hides a label that starts with an underscore and reads $x$ as
    mathematics. It names an unlabelled line "_child" and a number.
    """
    lines = [line for line in ax.lines if not str(line.get_label()).startswith("_child")]
    if not lines:
        return None
    legend = ax.legend(lines, [str(line.get_label()) for line in lines], frameon=False, **placing)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return legend
