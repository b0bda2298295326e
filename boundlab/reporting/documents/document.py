"""What an output says, as blocks in no format. `plain`, `html` and `latex` render them.

A plain string is always shown as it is, whoever wrote it. Only `Math` and `Equation` hold markup,
so they take the LaTeX of a `Formula` or of the program itself, and never a user's text.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

GREY, BLACK = 6, -1  # values of a series' `colour`
_NUMBER = re.compile(r"[-\N{MINUS SIGN}]?[0-9][0-9,]*(\.[0-9]+|)")


@dataclass(frozen=True)
class Math:
    """A `long` formula is set term by term, so that it fits a narrow column."""

    tex: str
    long: bool = False


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Strong:
    text: str
    tone: Literal["plain", "good", "bad", "unsure"] = "plain"


@dataclass(frozen=True)
class Link:
    """`target` is the name of a section."""

    text: str
    target: str


@dataclass(frozen=True)
class Gap:
    """Blank space as wide as `text`."""

    text: str


@dataclass(frozen=True)
class Typeset:
    """Text that a terminal shows as it is, and that HTML and LaTeX show as `markup(text)`.

    The call is put off until then, so that printing a formula does not mean parsing it.
    """

    text: str
    markup: Callable[[str], "Text"]


Span: TypeAlias = str | Math | Code | Strong | Link | Gap
Text: TypeAlias = Span | Typeset | Sequence["Text"]
Style: TypeAlias = Literal["solid", "dashed", "dotted", "marked", "points"]


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Equation:
    """A formula on a line of its own. `plain` is how a terminal writes it."""

    tex: str
    plain: str = ""


@dataclass(frozen=True)
class Listing:
    """A command or a traceback."""

    text: str


@dataclass(frozen=True)
class Items:
    items: Sequence[Text]
    numbered: bool = False
    title: str = ""


@dataclass(frozen=True)
class Facts:
    """Short labels, each with its value."""

    facts: Sequence[tuple[str, Text]]

    @classmethod
    def nonempty(cls, facts: Iterable[tuple[str, Text]]) -> "Facts":
        """The facts that have a value."""
        return cls([(label, value) for label, value in facts if value])


@dataclass(frozen=True, kw_only=True)
class Table:
    """`name` names its LaTeX file. `align` has an l or an r for each column, by default all l.

    Only a table for the terminal may do without a name, a caption or a header.
    """

    name: str = ""
    caption: Text = ""
    header: Sequence[Text] = ()
    rows: Sequence[Sequence[Text]]
    align: str = ""

    @property
    def alignment(self) -> str:
        return self.align.ljust(len(self.header), "l")

    @property
    def aligned_rows(self) -> list[Sequence[Text]]:
        """The rows, with the decimal points of each right-aligned column one under another."""
        columns = zip(self.alignment, zip(*self.rows, strict=True), strict=False)
        return [*zip(*(_aligned(x) if side == "r" else x for side, x in columns), strict=True)]


def _aligned(column: Sequence[Text]) -> list[Text]:
    """Each number with a gap after it, in place of the decimal places that it lacks."""
    numbers = [_NUMBER.fullmatch(cell) if isinstance(cell, str) else None for cell in column]
    longest = max((number[1] for number in numbers if number), key=len, default="")
    gaps = [longest[len(number[1]) :] if number else "" for number in numbers]
    return [(cell, Gap(gap)) if gap else cell for cell, gap in zip(column, gaps, strict=True)]


@dataclass(frozen=True, eq=False)
class Series:
    """Any number of points; those that are not finite are left out.

    An empty `label` keeps it out of the legend. `colour` indexes the palette, or is BLACK, and
    is by default the series' place in the plot.
    """

    label: str
    x: ArrayLike
    y: ArrayLike
    _: KW_ONLY
    style: Style = "solid"
    colour: int | None = None


@dataclass(frozen=True, kw_only=True)
class Plot:
    """`marks` are faint vertical lines. `xticks` names places on the x axis, such as dates."""

    xlabel: str
    ylabel: str
    series: Sequence[Series]
    title: str = ""
    xlog: bool = False
    ylog: bool = False
    ylim: tuple[float, float] | None = None
    marks: Sequence[float] = ()
    xticks: Sequence[tuple[float, str]] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Figure:
    """Three plots share a row, and any other number go two to a row.

    `name` names its LaTeX file. `headings` is empty, or has the words to set above each plot.
    """

    name: str
    caption: Text
    plots: Sequence[Plot]
    headings: Sequence[Sequence[Paragraph | Equation]] = ()


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["Block"]
    name: str = ""


Block: TypeAlias = Paragraph | Equation | Listing | Items | Facts | Table | Figure | Section


@dataclass(frozen=True)
class Document:
    """With `menu`, a browser keeps the list of contents in view."""

    title: str
    blocks: Sequence[Block]
    subtitle: Text = ""
    menu: bool = False

    @property
    def contents(self) -> list[Section]:
        """The named sections that no table links to, if they are enough for a list of contents."""
        tables = [block for block in self.blocks if isinstance(block, Table)]
        linked = {s.target for table in tables for s in spans(table.rows) if isinstance(s, Link)}
        named = [b for b in self.blocks if isinstance(b, Section) and b.name not in {"", *linked}]
        return named if len(named) > 2 else []


def spans(text: Text) -> Iterator[Span]:
    """The pieces of a text in order, as HTML and LaTeX show them."""
    if isinstance(text, Span):
        yield text
    elif isinstance(text, Typeset):
        yield from spans(text.markup(text.text))
    else:
        for part in text:
            yield from spans(part)


def prose(text: str) -> Text:
    """The program's own words, with $mathematics$ and `code` in them. Not for a user's text."""
    parts = re.split(r"(\$[^$]+\$|`[^`]+`)", text)
    marked: dict[str, type[Math | Code]] = {"$": Math, "`": Code}
    return [marked[part[0]](part[1:-1]) if i % 2 else part for i, part in enumerate(parts)]


def joined(texts: Sequence[Text], between: str = ", ") -> Text:
    return [(between if i else "", text) for i, text in enumerate(texts)]


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Section):
            yield from walk(block.blocks)


def slug(name: str) -> str:
    """A name that is safe as a file, a label and an anchor."""
    return re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")[:80] or "part"


def terms(tex: str) -> list[str]:
    """A formula, cut before each outermost sign or relation, where a line may break."""
    cuts, depth = [0], 0
    for token in re.finditer(r"\\[a-zA-Z]+|\\.|[{}()]|(?<= )[-+=](?= )", tex):
        depth += (token[0] in ("{", "(", r"\left")) - (token[0] in ("}", ")", r"\right"))
        if depth == 0 and token[0] in ("+", "-", "=", r"\le", r"\ge"):
            cuts.append(token.start())
    return [tex[start:end].strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True)]
