"""A document's blocks as plain text, for a terminal or a log."""

from collections.abc import Iterable
from itertools import pairwise
from textwrap import indent

from boundlab.reporting.documents import document as model
from boundlab.reporting.documents.document import Block, Figure, Section, Table, Text


def render(blocks: Iterable[Block]) -> str:
    """The blocks one under another, with a blank line on each side of a section or a table."""
    shown = [(block, text) for block in blocks if (text := _block(block))]
    pieces = [text for _, text in shown[:1]]
    for (above, _), (block, text) in pairwise(shown):
        apart = isinstance(above, Section | Table) or isinstance(block, Section | Table)
        pieces += ["", text] if apart else [text]
    return "\n".join(pieces)


def _block(block: Block) -> str:
    match block:
        case Section(title, blocks):
            return _under(title, render(blocks))
        case model.Paragraph(text):
            return _text(text)
        case model.Equation(tex, plain):
            return plain or tex
        case model.Listing(text):
            return text
        case model.Items(items, numbered, title):
            lines = [_text(item) for item in items]
            if numbered:
                lines = [_numbered(number, line) for number, line in enumerate(lines, 1)]
            return "\n".join([title, *lines] if title else lines)
        case model.Facts(facts):
            return "\n".join(f"{label}: {_text(value)}" for label, value in facts)
        case Table():
            return _under(_text(block.caption), _columns(block))
        case Figure():
            return ""  # a terminal has no pictures


def _under(heading: str, body: str) -> str:
    """The body, indented under its heading. Either may be empty."""
    return "\n".join(filter(None, [heading, indent(body, "  ")]))


def _numbered(number: int, item: str) -> str:
    """An item's later lines start under its first word."""
    label = f"{number}. "
    return label + item.replace("\n", "\n" + " " * len(label))


def _columns(table: Table) -> str:
    """The rows in aligned columns. A line break in a cell becomes a space."""
    rows = [
        [" ".join(_text(cell).split()) for cell in row]
        for row in ([table.header, *table.rows] if table.header else table.rows)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if side == "r" else str.ljust for side in table.align.ljust(len(widths))]
    return "\n".join(
        "  ".join(pad(cell, w) for pad, cell, w in zip(pads, row, widths, strict=True)).rstrip()
        for row in rows
    )


def _text(text: Text) -> str:
    match text:
        case str():
            return text
        case model.Math(tex):
            return tex
        case model.Gap():
            return " " * len(text.text)
        case model.Code() | model.Strong() | model.Link() | model.Typeset():
            return text.text
    return "".join(map(_text, text))
