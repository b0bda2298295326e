"""A document as LaTeX, with each table and figure in a file that a paper can \\input."""

import re
from collections.abc import Iterable, Mapping, Sequence

from boundlab.reporting.documents import document as model
from boundlab.reporting.documents.document import (
    Block,
    Document,
    Figure,
    Section,
    Table,
    Text,
    slug,
)
from boundlab.reporting.documents.graphics import Graphic
from boundlab.reporting.documents.texescape import SHRUNK, escape, in_terms, typeset

_PREAMBLE = r"""\documentclass[10pt]{article}
\usepackage[a4paper,hmargin=23mm,vmargin=24mm]{geometry}
\usepackage{amsmath,array,booktabs,longtable,graphicx,xcolor,float,parskip}
\usepackage[font=small,labelfont=bf,labelsep=period,skip=5pt]{caption}
\usepackage[colorlinks,allcolors=link,bookmarksdepth=3]{hyperref}
\definecolor{link}{HTML}{005A8E}
\pdfinfoomitdate=1 \pdftrailerid{}
\floatplacement{figure}{H}\floatplacement{table}{H}
\renewcommand{\labelitemi}{$\bullet$}
\setlength{\emergencystretch}{3em}
\setcounter{secnumdepth}{2}
\newcommand{\boundlablink}[2]{\hyperref[#1]{#2}}
\makeatletter
\newcommand{\boundlablead}[1]{\textbf{#1}\par\nobreak\vspace{-.6\parskip}\@afterheading}
\newcommand{\boundlabroom}[1]{\if@nobreak\else\par\penalty0
  \ifdim\dimexpr\pagegoal-\pagetotal<#1\baselineskip\newpage\fi\fi}
\makeatother
\raggedbottom
"""
# The patterns by which a main file, and a table or a figure, is known as boundlab's own.
MARK = r"\A" + re.escape("\n".join(_PREAMBLE.splitlines()[:3]))
PART_MARK = r"\\label\{([\w-]+:)?(table|figure)-"
_HEADINGS = ("section", "subsection", "subsubsection", "paragraph")
# A paper that inputs a table lacks the report's sections, so there a link is only its text.
_NO_LINKS = "\\providecommand{\\boundlablink}[2]{#2}\n"
# Lines of tall formulas are kept apart, and are not stretched to the margin.
_AIRY = r"\lineskiplimit=2pt\lineskip=3pt\raggedright"
_LONG_TABLE, _LETTERS_PER_LINE, _EMS_PER_LETTER = 30, 104, 0.485


def sources(
    document: Document, drawn: Mapping[Figure, Graphic], stem: str
) -> tuple[str, dict[str, str | bytes]]:
    """The main file, and the files that it reads, keyed by their paths relative to it.

    `stem` names their folder and starts their labels, so that one paper can hold several reports.
    """
    writer = _Writer(drawn, stem, is_reference=document.menu)
    body = writer.blocks(document.blocks, 0)
    title = rf"{{\raggedright\LARGE\bfseries {typeset(document.title)}\par}}"
    opening = f"\\begin{{document}}\n{title}\n\n{typeset(document.subtitle)}"
    parts = [
        rf"\mbox{{{typeset(model.Link(s.title, s.name))}~\pageref*{{{slug(s.name)}}}}}"
        for s in document.contents
    ]
    opening += "\n\n{\\small\\raggedright\n" + "\\quad\n".join(parts) + "\\par}"
    files = {f"{writer.folder}/{name}": content for name, content in writer.files.items()}
    return f"{_PREAMBLE}{opening}\n\n{body}\n\\end{{document}}\n", files


class _Writer:
    """Writes blocks as LaTeX, and collects the files of the tables and the figures."""

    def __init__(self, drawn: Mapping[Figure, Graphic], stem: str, *, is_reference: bool) -> None:
        self.drawn, self.stem, self.folder = drawn, stem, f"{stem}-parts"
        self.is_reference = is_reference
        self.files: dict[str, str | bytes] = {}

    def blocks(self, blocks: Iterable[Block], level: int) -> str:
        return "\n\n".join(self.block(block, level) for block in blocks)

    def block(self, block: Block, level: int) -> str:
        match block:
            case Section(title, blocks, name):
                bookmark = re.sub("[^A-Za-z0-9 ,.:'-]", " ", title)
                heading = (
                    rf"\{_HEADINGS[level]}{{\texorpdfstring{{{typeset(title)}}}{{{bookmark}}}}}"
                )
                label = rf"\label{{{slug(name)}}}" if name else ""
                room = rf"\boundlabroom{{{_lines_needed(block, level, self.is_reference)}}}"
                return f"{room}{heading}{label}\n{self.blocks(blocks, level + 1)}"
            case model.Paragraph(text):
                return typeset(text)
            case model.Equation(tex):
                line = in_terms(tex, r"\displaystyle")
                return rf"\nopagebreak{{\centering\lineskip=4pt {line}\par}}\smallskip"
            case model.Listing(text):
                lines = (rf"\mbox{{}}{escape(line, code=True)}" for line in text.splitlines())
                return "{\\raggedright\\small\\ttfamily\n" + "\\\\\n".join(lines) + r"\par}"
            case model.Items():
                return _items(block)
            case model.Facts():
                return _facts(block)
            case Table():
                name = self.unused_name("table", block.name)
                self.files[f"{name}.tex"] = _table(block, f"{self.stem}:{name}")
            case Figure():
                name = self.unused_name("figure", block.name)
                headings = [self.blocks(blocks, level) for blocks in block.headings]
                label = f"{self.stem}:{name}"
                self.files |= _figure_files(block, self.drawn[block], headings, name, label)
        return rf"\input{{{self.folder}/{name}}}"

    def unused_name(self, kind: str, name: str) -> str:
        """A file name that no earlier table or figure has."""
        name = f"{kind}-{slug(name)}"
        return f"{name}-{len(self.files)}" if f"{name}.tex" in self.files else name


def _items(block: model.Items) -> str:
    kind = "enumerate" if block.numbered else "itemize"
    entries = "".join(f"\\item {typeset(item)}\n" for item in block.items)
    lead = rf"\boundlablead{{{typeset(block.title)}}}" if block.title else ""
    gaps = r"\parskip=0pt\itemsep=" + (f"1pt{_AIRY}" if block.numbered else "4pt")
    return f"{lead}\\begin{{{kind}}}{gaps}\n{entries}\\end{{{kind}}}"


def _facts(block: model.Facts) -> str:
    entries = "".join(
        f"\\item[\\small\\itshape {typeset(name)}\\hfill] {typeset(value)}\n"
        for name, value in block.facts
    )
    shape = r"\labelwidth=6em\leftmargin=6.5em\labelsep=.5em\parsep=0pt\itemsep=1pt"
    return f"\\begin{{list}}{{}}{{{shape}}}{_AIRY}\n{entries}\\end{{list}}"


def _lines_needed(section: Section, level: int, is_reference: bool) -> int:
    """How many lines must be left on the page for the section to start there."""
    kinds = {*map(type, section.blocks)}
    if Section in kinds or (is_reference and Figure in kinds):  # a page for each entry
        return 48
    return 40 if level and Figure in kinds else 14


def _floating(kind: str, width: str, body: str) -> str:
    """A float that spans both columns of a paper if its `width` is more than one of them."""
    star = rf"\ifdim\columnwidth<\textwidth\ifdim{width}>\columnwidth*\fi\fi"
    return (
        f"\\edef\\boundlabfloat{{{kind}{star}}}%\n"
        f"\\expandafter\\begin\\expandafter{{\\boundlabfloat}}\n{body}\n"
        "\\expandafter\\end\\expandafter{\\boundlabfloat}\n"
    )


def _table(table: Table, label: str) -> str:
    """A long table runs over pages. Any other floats, and shrinks if wider than the page."""

    def row(cells: Iterable[Text]) -> str:
        return " & ".join(map(typeset, cells)) + " \\\\\n"

    columns, rows = _columns(table), [*map(row, table.aligned_rows)]
    stacked = any(re.search(r"\\(frac|binom)", x) for x in rows)  # these need room between rows
    style, body = r"\small\tabcolsep=5pt", ("\\addlinespace[4.5pt]\n" * stacked).join(rows)
    head = f"\\toprule\n{row(table.header)}\\midrule\n"
    caption = rf"\caption[]{{{typeset(table.caption)}}}\label{{{label}}}"
    if len(table.rows) > _LONG_TABLE:
        return (
            f"% Needs amsmath, array, booktabs, graphicx, longtable and xcolor.\n{_NO_LINKS}"
            f"{{{style}\n\\begin{{longtable}}{{{columns}}}\n{caption}\\\\\n"
            f"{head}\\endfirsthead\n{head}\\endhead\n\\bottomrule\n\\endfoot\n{body}"
            "\\end{longtable}}\n"
        )
    return (
        f"% Needs amsmath, array, booktabs, graphicx and xcolor.\n{_NO_LINKS}"
        f"\\def\\boundlabtable{{{style}\\begin{{tabular}}{{{columns}}}\n"
        f"{head}{body}\\bottomrule\n\\end{{tabular}}}}%\n\\sbox0{{\\boundlabtable}}%\n"
    ) + _floating("table", r"\wd0", f"\\centering\\small\n{caption}\n{SHRUNK}{{\\boundlabtable}}")


def _columns(table: Table) -> str:
    """The column types. In a table too wide, the header wraps first, then the longest columns."""
    cells = list(zip(table.header, *table.rows, strict=True))
    natural = [max(len(_same_width(cell)) for cell in column) for column in cells]
    room = _LETTERS_PER_LINE - 2 * len(cells)
    if sum(natural) <= room:
        return table.alignment
    needed = [_least_width(*column) for column in cells]
    cap = next((c for c in range(room, 12, -1) if sum(min(w, c) for w in needed) <= room), 12)
    widths = (min(w, cap) if s == "l" else w for s, w in zip(table.alignment, needed, strict=True))
    return "".join(
        side if whole <= width else _wrapped(side, width)
        for side, whole, width in zip(table.alignment, natural, widths, strict=True)
    )


def _least_width(header: Text, *cells: Text) -> int:
    """The letters that a column needs if only its header wraps, and one to spare."""
    return 1 + max(map(len, ["x", *_same_width(header).split(), *map(_same_width, cells)]))


def _wrapped(side: str, letters: int) -> str:
    ragged = r"\raggedright" if side == "l" else r"\raggedleft"
    return rf">{{{ragged}\arraybackslash}}p{{{letters * _EMS_PER_LETTER:.1f}em}}"


def _same_width(text: Text) -> str:
    """A plain string about as wide as the typeset text, for estimating a column's width."""
    return "".join(
        re.sub(r"\\(left|right|frac|binom)|\\[a-z]+(?=[a-z]{2})|[\\{}^_ ]", "", span.tex)
        if isinstance(span, model.Math)
        else "".join(map(_room_for, getattr(span, "text", str(span))))
        for span in model.spans(text)
    )


def _room_for(letter: str) -> str:
    """A letter that the fonts lack is spelt out as its code point."""
    return "x" * 7 if "U+" in escape(letter) else letter


def _figure_files(
    figure: Figure, graphic: Graphic, headings: Sequence[str], name: str, label: str
) -> dict[str, str | bytes]:
    """The figure's float, and the PDF that it reads.

    Scaling would shrink the words. So in a paper of two columns several plots span the page, and
    a single plot is replaced by its narrow version, which is the PDF's second page.
    """

    def page(number: int) -> str:
        picture = rf"\includegraphics[page={number}]{{{name}.pdf}}"
        return rf"\raisebox{{-\height}}{{{SHRUNK}{{{picture}}}}}"  # so that a row's tops align

    if len(figure.plots) == 1:
        span, plots = 0, f"\\ifdim\\linewidth<{graphic.width}bp\n{page(2)}\\else\n{page(1)}\\fi"
    else:
        span = graphic.width * len(figure.plots)
        pages = [page(i + 1) for i in range(len(figure.plots))]
        plots = _under(headings, pages) if headings else "\\hfil\\allowbreak\n".join(pages)
    body = (
        "\\graphicspath{{\\CurrentFilePath/}}\\lineskip=6pt\\centering\\footnotesize\n"
        f"{plots}\\par\n\\caption[]{{{typeset(figure.caption)}}}\\label{{{label}}}"
    )
    source = "% Needs amsmath, graphicx and xcolor.\n" + _floating("figure", f" {span}bp", body)
    return {f"{name}.pdf": graphic.pdf, f"{name}.tex": source}


def _under(headings: Sequence[str], plots: Sequence[str]) -> str:
    """The plots two to a row, each under its heading, and level however long the headings are."""
    rows = (
        "\\hfill\n".join(
            rf"\parbox[t]{{.48\linewidth}}{{\small\raggedright\parskip=3pt {cell}}}"
            for cell in cells[first : first + 2]
        )
        for first in range(0, len(plots), 2)
        for cells in (headings, plots)
    )
    return "\\par\\smallskip\n".join(rows)
