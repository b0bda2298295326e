"""A document's figures as SVG and PDF, drawn whole by Matplotlib.

Each plot is a picture of its own, with its title and its legend. A page can then set the plots
side by side or stack them, and need not shrink their words.
"""

import re
import textwrap
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from io import BytesIO, StringIO
from typing import TYPE_CHECKING, cast
from xml.etree import ElementTree
from zlib import crc32

from boundlab.checking import executors
from boundlab.reporting.documents.document import Block, Figure, Plot, walk
from boundlab.reporting.documents.drawing import draw, draw_legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure as Canvas

# Lengths are in points. A plot's size depends on how many plots share its figure.
_SIZES, _HALF, _COLUMN = {1: (280, 170), 3: (150, 116), 4: (224, 128)}, (224, 150), (216, 150)
_HEADED = 210, 140
_FONT, _EM = "STIXGeneral", 9
_STYLE = {
    "axes.edgecolor": "#555555",
    "axes.linewidth": 0.6,
    "axes.titlepad": 4,
    "axes.titlesize": _EM + 1,
    "axes.titley": 1,
    "font.family": _FONT,
    "font.size": _EM,
    "grid.color": "#ececec",
    "grid.linewidth": 0.5,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0.1,
    "legend.columnspacing": 1,
    "legend.handlelength": 1.6,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.2,
    "mathtext.fontset": "stix",
    "path.simplify_threshold": 0.15,
    "pdf.fonttype": 42,  # TrueType, since many publishers refuse Type 3
    "svg.fonttype": "none",  # words stay text, so a browser can show any script
    "svg.hashsalt": "boundlab",
    "xtick.major.pad": 2,
    "xtick.major.size": 3,
    "xtick.major.width": 0.6,
    "ytick.left": False,
    "ytick.major.pad": 3,
    "ytick.major.size": 0,
}
_FIGURES_A_PROCESS = 16  # fewer are drawn sooner than a process starts
# Without a date or a version in them, the same plots give the same bytes.
_SVG_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
_PDF_METADATA = dict.fromkeys(("Creator", "Producer", "CreationDate"))


@dataclass(frozen=True)
class Graphic:
    """A drawn figure: an `<svg>` element and a page of `pdf` for each plot, all `width` wide.

    A single plot has a second page, which is narrow enough for one of a paper's two columns.
    """

    width: int
    svgs: list[str]
    pdf: bytes


def graphics(blocks: Sequence[Block], *, pdf: bool = True, jobs: int = 1) -> dict[Figure, Graphic]:
    """Draw every figure among the blocks. Without `pdf`, each graphic's PDF is left empty.

    Up to `jobs` processes share the work, this one included.
    """
    figures = [block for block in walk(blocks) if isinstance(block, Figure)]
    numbered, jobs = [*enumerate(figures)], min(jobs, len(figures) // _FIGURES_A_PROCESS)
    if jobs <= 1:
        drawn = _draw_all(numbered, pdf)
    else:
        with executors.processes(jobs - 1) as workers:
            shares = [numbered[first::jobs] for first in range(jobs)]
            others = [workers.executor.submit(_draw_all, share, pdf) for share in shares[1:]]
            drawn = _draw_all(shares[0], pdf)
            for other in others:
                drawn |= other.result()
    return {figure: drawn[number] for number, figure in numbered}


def _draw_all(numbered: Sequence[tuple[int, Figure]], pdf: bool) -> dict[int, Graphic]:
    from matplotlib.figure import Figure as Canvas

    with _style():
        # All the plots take turns on one pair of axes, since making axes and their ticks is slow.
        ax = Canvas(dpi=72, frameon=False).add_axes((0, 0, 1, 1), facecolor="none", axisbelow=True)
        ax.grid(axis="y")
        return {number: _graphic(figure, ax, number, pdf) for number, figure in numbered}


def standalone_svg(plots: Sequence[Plot]) -> str:
    """An SVG file of plots side by side. Its letters are outlines, so it needs no font."""
    from matplotlib.figure import Figure as Canvas

    file = StringIO()
    with _style({"svg.fonttype": "path", "font.size": 10, "axes.titlesize": 11}):
        canvas = Canvas((3.3 * len(plots), 3.2), layout="constrained")
        for plot, ax in zip(plots, canvas.subplots(1, len(plots), squeeze=False)[0], strict=True):
            draw(plot, ax)
            ax.set_title(plot.title, parse_math=False)
            draw_legend(ax, loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2)
        canvas.savefig(file, format="svg", metadata=_SVG_METADATA)
    return file.getvalue()


@contextmanager
def _style(changes: Mapping[str, object] = {}) -> Iterator[None]:
    """Draw in the report's style, whatever the user's own Matplotlib settings are."""
    from matplotlib import style

    with style.context(["default", {**_STYLE, **changes}]), warnings.catch_warnings():
        # A browser supplies a letter that the font lacks, and a PDF spells it out.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def _graphic(figure: Figure, ax: "Axes", number: int, pdf: bool) -> Graphic:
    from matplotlib.backends.backend_pdf import PdfPages

    size = _HEADED if figure.headings else _SIZES.get(len(figure.plots), _HALF)
    svgs, file = [], BytesIO()
    with PdfPages(file, metadata=_PDF_METADATA) as pages:
        for index, plot in enumerate(figure.plots):
            shown, printed = _map_letters(plot, _printable), _map_letters(plot, _spelt_out)
            canvas = _picture(shown, ax, *size)
            svgs.append(_inline_svg(canvas, shown, f"{number} {index}"))
            if pdf:
                alike = _words(printed) == _words(shown)
                pages.savefig(canvas if alike else _picture(printed, ax, *size))
            if pdf and len(figure.plots) == 1:
                pages.savefig(_picture(printed, ax, *_COLUMN))
    return Graphic(size[0], svgs, file.getvalue())


def _picture(plot: Plot, ax: "Axes", width: int, height: int) -> "Canvas":
    """Replace what is on the axes by the plot. Its title and its legend add to the `height`.

    The margins are worked out from the words, since Matplotlib's layout would draw all twice.
    """
    canvas = cast("Canvas", ax.figure)
    series = [replace(s, label=_wrapped(s.label, width - 3 * _EM)) for s in plot.series]
    _erase(ax)
    draw(replace(plot, series=series), ax)
    # Matplotlib fits the ticks to the axes' size, so that must be about right before they are read.
    canvas.set_size_inches(width / 72, height / 72)
    ax.set_position((0.15, 0.2, 0.8, 0.75))
    left = 2 * _EM + max(map(_width, ["0.0", *_tick_labels(ax.yaxis)]))
    right = width - max([8, *(_width(name) / 2 for name in _tick_labels(ax.xaxis)[-1:])])
    title = _wrapped(plot.title, 0.9 * (right - left))
    ax.set_title(title, parse_math=False)
    ax.set_xlabel(_shortened(plot.xlabel, right - left - _EM))
    ax.set_ylabel(_shortened(plot.ylabel, height - 4 * _EM))

    entries = [_width(s.label) + 3 * _EM for s in series if s.label]
    columns = max(1, int(width // max(entries, default=width)))
    foot = {"bbox_to_anchor": (0.5, 0), "bbox_transform": canvas.transFigure}
    legend = draw_legend(ax, loc="lower center", ncols=columns, **foot)
    below = legend.get_window_extent().height + 1 if legend else 0

    total = below + height + 1.4 * _EM * len(title.splitlines())
    bottom, top = below + 3 * _EM, below + height - 5
    canvas.set_size_inches(width / 72, total / 72)
    ax.set_position((left / width, bottom / total, (right - left) / width, (top - bottom) / total))
    ax.xaxis.set_label_coords(0.5, -1.7 * _EM / (top - bottom))
    ax.yaxis.set_label_coords((1.2 * _EM - left) / (right - left), 0.5)
    return canvas


def _erase(ax: "Axes") -> None:
    """Forget the last plot's lines, legend and limits. Unlike `ax.clear`, keep the ticks."""
    for artist in filter(None, [*ax.lines, ax.get_legend()]):
        artist.remove()
    ax.relim()
    ax.set_xlim(1, 10, auto=True)
    ax.set_ylim(1, 10, auto=True)


def _tick_labels(axis: "Axis") -> list[str]:
    """The labels without the marks of mathematics, which take no room."""
    labels = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
    return [re.sub(r"[${}^]", "", label).replace(r"\cdot", "·") for label in labels]


def _inline_svg(canvas: "Canvas", plot: Plot, place: str) -> str:
    """The picture as an element for a page that holds hundreds of them."""
    file = StringIO()
    canvas.savefig(file, format="svg", metadata=_SVG_METADATA)
    drawn = ElementTree.fromstring(file.getvalue())
    about = {"role": "img", "aria-label": f"{plot.ylabel} against {plot.xlabel}"}
    svg = ElementTree.Element("svg", about, viewBox=drawn.attrib["viewBox"])
    svg.extend(_compact(drawn))
    # An id must be unique in the page, and a notebook's page has the plots of other cells too.
    own = f"{crc32(place.encode() + ElementTree.tostring(svg)):08x}"
    for element in svg.iter():
        for name in element.attrib.keys() & {"id", "href", "clip-path"}:
            start, bracket, _ = element.attrib[name].partition(")")  # a clip path is url(#id)
            element.set(name, start + own + bracket)
    return ElementTree.tostring(svg, encoding="unicode")


def _compact(parent: ElementTree.Element) -> Iterator[ElementTree.Element]:
    """The same picture in fewer bytes, with no namespaces and coordinates to a tenth of a point.

    Groups that only name a part are unwrapped, since every plot has the same names. The style
    sheet goes, since it would apply to the whole page.
    """
    for element in parent:
        tag = element.tag.rpartition("}")[2]
        kept = {name.rpartition("}")[2]: value for name, value in element.items()}
        if tag == "g" and kept.keys() <= {"id"}:
            yield from _compact(element)
        elif tag != "style":
            for name in kept.keys() & {"d", "x", "y"}:
                kept[name] = " ".join(
                    word if word.isalpha() else f"{float(word):.1f}" for word in kept[name].split()
                )
            copy = ElementTree.Element(tag, kept)
            copy.text = None if len(element) else element.text
            copy.extend(_compact(element))
            yield copy


def _words(plot: Plot) -> list[str]:
    ticks, keys = (name for _, name in plot.xticks), (series.label for series in plot.series)
    return [plot.title, plot.xlabel, plot.ylabel, *ticks, *keys]


def _map_letters(plot: Plot, letter: Callable[[str], str]) -> Plot:
    """The plot with each letter of its words replaced by `letter` of it."""

    def reword(text: str) -> str:
        return "".join(map(letter, unicodedata.normalize("NFC", " ".join(text.split()))))

    return replace(
        plot,
        title=reword(plot.title),
        xlabel=reword(plot.xlabel),
        ylabel=reword(plot.ylabel),
        xticks=[(place, reword(name)) for place, name in plot.xticks],
        series=[replace(series, label=reword(series.label)) for series in plot.series],
    )


def _printable(letter: str) -> str:
    """XML has no place for control characters, surrogates or unassigned code points."""
    return "\ufffd" if unicodedata.category(letter) in ("Cc", "Cs", "Cn") else letter


def _spelt_out(letter: str) -> str:
    """A letter that the font lacks is shown by its code point, as in LaTeX."""
    return letter if _advance(letter) else f"[U+{ord(letter):04X}]"


@cache
def _advance(letter: str) -> float:
    """The letter's width in ems, or 0 if the font lacks it."""
    from matplotlib.font_manager import findfont, get_font

    font = get_font(findfont(_FONT))
    if not font.get_char_index(ord(letter)):
        return 0
    font.set_size(100, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 2**16 / 100  # it has 16 binary places


def _width(text: str) -> float:
    """The width of the longest line, taking a full em for a letter that the font lacks."""
    return _EM * max(sum(_advance(letter) or 1 for letter in line) for line in text.split("\n"))


def _wrapped(text: str, room: float) -> str:
    """The text in lines no wider than `room`."""
    lines, letters = text, len(text)
    while letters > 1 and _width(lines) > room:
        letters = max(1, min(letters - 1, int(letters * room / _width(lines))))
        lines = textwrap.fill(text, letters)
    return lines


def _shortened(text: str, room: float) -> str:
    """The text in one line no wider than `room`."""
    first, _, rest = _wrapped(text, room).partition("\n")
    return f"{first}…" if rest else first
