"""A document as one HTML file that needs no network and no script."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from html import escape, unescape
from importlib.resources import files
from itertools import zip_longest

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
from boundlab.reporting.documents.graphics import Graphic, graphics

_LONG_TABLE = 25
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
# The pattern by which a page is known as boundlab's own. Another may quote a `fragment`.
MARK = r'\n</head>\n<body>\n<main class="boundlab[ "]'

_OPERATOR = r"\\(?:ln|log_2|log|exp|max|min|operatorname\{\w+\})(?![a-z_])"
_BEFORE_OPERATOR = re.compile(rf"(\\[a-zA-Z]+|[\w)}}*]) ?(?={_OPERATOR})")
_AFTER_OPERATOR = re.compile(rf"{_OPERATOR}(?!\(|\\left)")
_SPACED_ALREADY = (r"\le", r"\ge", r"\ne", r"\cdot", r"\lfloor", r"\lceil")
# What to replace in latex2mathml's output, so that browsers set it as TeX would.
_CORRECTIONS = {
    "^<math[^>]*>": "<math>",
    "<mo>([a-z]+)</mo>": r"<mi>\1</mi>",
    "<mo>([/.])</mo>": r'<mo lspace="0" rspace="0">\1</mo>',
    r"<mo minsize[^>]*>\(</mo>": "<mrow><mo>(</mo>",  # a binomial's brackets grow with it
    r"<mo minsize[^>]*>\)</mo>": "<mo>)</mo></mrow>",
    '<mo stretchy="false">[|]': '<mo stretchy="false" lspace="0" rspace="0">|',
    "([(,=≤≥;]</mo>)<mo>\N{MINUS SIGN}": '\\1<mo form="prefix">\N{MINUS SIGN}',
    "<mover>": '<mover accent="true">',
    '<mo stretchy="true">\N{MACRON}': (  # or the bar merges with a capital's serif
        '<mo stretchy="false" style="padding-bottom:.12em">\N{MACRON}'
    ),
    r"<mo>\*</mo>": "<mo>\N{ASTERISK OPERATOR}</mo>",
    r"<mrow>(<m[in]>[^<]*</m[in]>)</mrow>": r"\1",
}


def page(document: Document, drawn: Mapping[Figure, Graphic]) -> str:
    """The whole HTML file. `drawn` has the graphics of the document's figures."""
    links = "".join(_text(model.Link(section.title, section.name)) for section in document.contents)
    kind = "boundlab with-menu" if document.menu else "boundlab"
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f'<title>{_text(document.title)}</title>\n<link rel="icon" href="data:,">\n'
        f'<style>\nbody{{margin:0}}\n{_style()}</style>\n</head>\n<body>\n<main class="{kind}">\n'
        f"<header><h1>{_text(document.title)}</h1><p>{_text(document.subtitle)}</p></header>\n"
        + (f"<nav>{links}</nav>\n" if links else "")
        + _Writer(drawn).blocks(document.blocks, 2)
        + "\n</main>\n</body>\n</html>\n"
    )


def fragment(blocks: Sequence[Block]) -> str:
    """The blocks and their style sheet as one element, for a notebook's cell."""
    body = _Writer(graphics(blocks, pdf=False)).blocks(blocks, 3)
    # The classes keep a notebook's MathJax from reading dollar signs in a user's text.
    kinds = "boundlab tex2jax_ignore mathjax_ignore"
    return f'<div class="{kinds}"><style>{_style()}</style>{body}</div>'


def _style() -> str:
    return files(__package__).joinpath("report.css").read_text(encoding="utf-8")


class _Writer:
    """Writes blocks as HTML, and numbers the tables and the figures as it meets them."""

    def __init__(self, drawn: Mapping[Figure, Graphic]) -> None:
        self.drawn, self.seen = drawn, Counter[str]()

    def blocks(self, blocks: Iterable[Block], level: int) -> str:
        return "\n".join(self.block(block, level) for block in blocks)

    def block(self, block: Block, level: int) -> str:
        match block:
            case Section(title, blocks, name):
                anchor = f' id="{slug(name)}"' if name else ""
                heading = f"<h{level}>{_text(title)}</h{level}>"
                return f"<section{anchor}>{heading}\n{self.blocks(blocks, level + 1)}</section>"
            case model.Paragraph(text):
                return f"<p>{_text(text)}</p>"
            case model.Equation(tex):
                return f'<div class="equation">{_in_terms(tex)}</div>'
            case model.Listing(text):
                return f"<pre>{_text(text)}</pre>"
            case model.Items(items, numbered, title):
                tag = "ol" if numbered else "ul"
                lead = f'<p class="lead">{_text(title)}</p>' if title else ""
                return f"{lead}<{tag}>{''.join(f'<li>{_text(i)}</li>' for i in items)}</{tag}>"
            case model.Facts(facts):
                pairs = (f"<dt>{_text(name)}</dt><dd>{_text(value)}</dd>" for name, value in facts)
                return f"<dl>{''.join(pairs)}</dl>"
            case Table():
                return self.table(block)
            case Figure():
                return self.figure(block)

    def caption(self, kind: str, text: Text) -> str:
        self.seen[kind] += 1
        return f"<figcaption><b>{kind} {self.seen[kind]}.</b> {_text(text)}</figcaption>"

    def table(self, table: Table) -> str:
        sides = [' class="r"' if side == "r" else "" for side in table.alignment]

        def row(tag: str, cells: Iterable[Text]) -> str:
            pairs = zip(sides, cells, strict=True)
            return f"<tr>{''.join(f'<{tag}{side}>{_text(c)}</{tag}>' for side, c in pairs)}</tr>\n"

        kind = "table long" if len(table.rows) > _LONG_TABLE else "table"
        head, body = row("th", table.header), "".join(row("td", x) for x in table.aligned_rows)
        return (
            f'<figure class="{kind}">{self.caption("Table", table.caption)}<div class="scroll">'
            f"<table><thead>{head}</thead><tbody>{body}</tbody></table></div></figure>"
        )

    def figure(self, figure: Figure) -> str:
        """Each plot is a picture of its own, so that a narrow screen can stack them."""
        pairs = zip_longest(figure.headings, self.drawn[figure].svgs, fillvalue=())
        plots = "".join(f'<div class="plot">{self.blocks(x, 0)}{svg}</div>' for x, svg in pairs)
        kind = "headed" if figure.headings else f"plots of-{len(figure.plots)}"
        caption = self.caption("Figure", figure.caption)
        return f'<figure><div class="{kind}">{plots}</div>{caption}</figure>'


def _text(text: Text) -> str:
    """Text as HTML. Mathematics is tied to the punctuation after it, so no line breaks there."""
    markup = "".join(map(_span, model.spans(text)))
    return re.sub(
        "<math>(?:(?!<math>).)*?</math>[,.;:)]", r'<span class="tied">\g<0></span>', markup
    )


def _span(span: model.Span) -> str:
    match span:
        case model.Math(tex, long):
            return _in_terms(tex) if long else mathml(tex)
        case model.Code(text):
            return f"<code>{_span(text)}</code>"
        case model.Strong(text, tone):
            return f'<strong class="{tone}">{_span(text)}</strong>'
        case model.Gap(text):
            return f'<span data-gap="{_span(text)}"></span>'
        case model.Link(text, target):
            return f'<a href="#{slug(target)}">{_span(text)}</a>'
    return escape(re.sub("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff]", "\ufffd", span))


def _in_terms(tex: str) -> str:
    """A formula in pieces, since a line may break only between two of them."""
    first, *rest = model.terms(tex)
    return "".join(map(mathml, [first, *("{}" + term for term in rest)]))


@lru_cache(maxsize=4096)
def mathml(tex: str) -> str:
    """LaTeX mathematics as MathML, with thin spaces around operators such as ln."""
    from latex2mathml.converter import convert

    tex = _BEFORE_OPERATOR.sub(lambda m: m[0] + r"\," * (m[1] not in _SPACED_ALREADY), tex)
    tex = re.sub(r"(?<=\d)(?= ?[a-z]{2})", "{}", tex)  # or 2dd would be read as a length
    markup = convert(_AFTER_OPERATOR.sub(r"\g<0>\\,", tex))
    markup = re.sub("&#x[0-9A-F]+;", lambda code: escape(unescape(code[0])), markup)
    for pattern, corrected in _CORRECTIONS.items():
        markup = re.sub(pattern, corrected, markup)
    return markup
