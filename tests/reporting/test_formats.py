"""One document, as HTML and as LaTeX."""

import subprocess

import matplotlib
import numpy as np
import pytest

import boundlab
from boundlab import BoundlabError
from boundlab.reporting.documents import document as model
from boundlab.reporting.documents.document import (
    Code,
    Document,
    Figure,
    Plot,
    Section,
    Series,
    Table,
)
from boundlab.reporting.documents.drawing import PALETTE, outline, pens
from boundlab.reporting.documents.graphics import graphics
from boundlab.reporting.documents.html import mathml
from boundlab.reporting.report import write_document, write_report
from boundlab.reporting.typesetting import typeset_values
from tests.needs import program
from tests.reporting.programs import compiled, in_chromium, text_of

NAMES = ["<script>alert(1)</script>", "a_b%", r"\input{x}", "$x$", "[1]", "_x", "温度 é η 😀"]
EVERYTHING = "".join(map(chr, [*range(0x250), *range(0x370, 0x400), 0x2028, 0xD800, 0x1F600]))


def figure(*series, **options):
    plot = Plot(**{"xlabel": "x", "ylabel": "y", **options}, series=series)
    return Figure(name="../figure", caption=NAMES[2], plots=[plot])


def hostile():
    lines = [Series(name, [1, 2], [i, 2 * i]) for i, name in enumerate(NAMES)]
    rows = [[name, Code(name)] for name in NAMES]
    blocks = [
        Table(name="same", caption=NAMES[1], header=NAMES[:2], rows=rows),
        Table(name="same", caption="", header=NAMES[:2], rows=rows * 5),
        figure(*lines, xlabel=NAMES[2], ylabel=NAMES[3], xticks=[(1, NAMES[0]), (2, NAMES[1])]),
        model.Paragraph([EVERYTHING, Code(EVERYTHING), model.Strong(EVERYTHING)]),
        model.Items(NAMES, title=NAMES[1]),
        model.Facts([(NAMES[4], "w" * 300)]),
        model.Listing("\n".join(NAMES)),
    ]
    return Document(" ".join(NAMES), [Section(" ".join(NAMES), blocks, NAMES[2])], NAMES[0])


def test_a_users_text_stays_text_in_a_browser(tmp_path):
    write_document(tmp_path / "page.html", hostile())
    seen = in_chromium(tmp_path / "page.html", tmp_path)
    assert (seen["scripts"], seen["overflow"], seen["outside"]) == (0, 0, [])
    assert seen["labels"][-len(NAMES) :] == NAMES  # the legend
    assert set(seen["cells"]) == set(NAMES)
    assert set(NAMES[:4]) <= set(seen["labels"][: -len(NAMES)])


def test_a_users_text_stays_text_in_latex(tmp_path):
    write_document(tmp_path / "my paper.tex", hostile())
    parts = sorted(path.name for path in (tmp_path / "my-paper-parts").iterdir())
    drawn = ["figure-figure.pdf", "figure-figure.tex"]
    assert parts == [*drawn, "table-same-1.tex", "table-same.tex"]
    compiled(tmp_path / "my paper.tex")
    text = "".join(text_of(tmp_path / "my paper.pdf").split())
    for shown in (NAMES[0], "a_b%", NAMES[2], NAMES[3], "[U+6E29][U+5EA6]"):
        assert shown in text


def test_a_figures_pdf_has_its_own_words_in_truetype(tmp_path):
    lines = [Series(name, [1, 1e9], [1, 2]) for name in [*NAMES, "Жук"]]
    drawn = figure(*lines, title="a title", xlog=True)
    (tmp_path / "a.pdf").write_bytes(graphics([drawn])[drawn].pdf)
    text = text_of(tmp_path / "a.pdf")
    assert all(words in text for words in (*NAMES[:6], "[U+6E29][U+5EA6] é η", "Жук", "a title"))
    fonts = subprocess.check_output([program("pdffonts"), tmp_path / "a.pdf"], text=True)
    assert "TrueType" in fonts and "Type 3" not in fonts


def test_long_words_of_any_letters_stay_inside_their_plot(tmp_path):
    long = "a rather long name " * 6
    lines = [Series(name, [1, 2], [-1e9, 1e9]) for name in (long, "W" * 80, EVERYTHING[:0x180])]
    odd = Series("\0\ud800\uffff", [1], [1])
    document = Document("", [figure(*lines, odd, title=long, xlabel=long, ylabel=long)])
    write_document(tmp_path / "a.html", document)
    seen = in_chromium(tmp_path / "a.html", tmp_path)
    assert seen["clipped"] == []
    assert "".join(seen["labels"]).count("W") > 80 and "\ufffd" * 3 in seen["labels"]
    write_document(tmp_path / "a.tex", document)
    assert "Overfull" not in compiled(tmp_path / "a.tex")


@pytest.mark.parametrize("points", [[], [5], [1, 1e9]])
@pytest.mark.parametrize("log", [False, True])
def test_a_figure_depends_on_no_earlier_figure_and_no_setting(points, log):
    first = figure(Series("a", [-3, 9], [7, 8]), title="t", ylim=(-1, 1), xticks=[(1, "$")])
    second = figure(Series("", points, points), xlog=log, ylog=log)
    alone = graphics([second])[second].pdf
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert graphics([first, second])[second].pdf == alone


def test_a_million_points_make_a_light_figure(tmp_path):
    y = np.random.default_rng(0).normal(size=10**6)
    write_document(tmp_path / "a.html", Document("", [figure(Series("", np.arange(10**6), y))]))
    assert (tmp_path / "a.html").stat().st_size < 25_000


def test_thinning_keeps_the_spikes_and_the_ends():
    y = np.zeros(100_003)
    y[[17, 54_321, 54_322]] = np.nan, 9, -9
    kept = outline(y)
    assert {0, 54_321, 54_322, 100_002} <= set(kept)
    assert len(kept) <= 602


@pytest.mark.parametrize("y", [[], [1], [np.nan, np.inf], [0, 0], [1e308, -1e308], [1e-300, 1e250]])
@pytest.mark.parametrize("log", [False, True])
def test_odd_series_are_drawn(tmp_path, y, log):
    series = Series("s", np.arange(len(y)), y)
    write_document(tmp_path / "a.html", Document("", [figure(series, xlog=log, ylog=log)]))
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "<svg" in page
    assert '"nan"' not in page and '"inf"' not in page


def test_no_two_of_many_series_look_alike():
    series = [Series("", [], [])] * 3 * len(PALETTE)
    assert len(set(pens(Plot(xlabel="", ylabel="", series=series)))) == len(series)


def test_a_formula_breaks_only_at_its_outermost_signs():
    tex = r"R \le (T - 1) \ln\left(a + b\right) - \frac{1 + k}{2}"
    assert model.terms(tex) == ["R", r"\le (T - 1) \ln\left(a + b\right)", r"- \frac{1 + k}{2}"]


def test_mathml_spaces_a_logarithm_as_tex_does():
    assert mathml(r"k \ln n").count("<mspace") == 2
    assert mathml(r"R \le \ln(n)").count("<mspace") == 0
    assert "<mo>&lt;</mo>" in mathml("a < b")


def test_mathml_tells_a_sign_from_a_difference_and_a_product_from_a_length():
    assert mathml(r"x - 1 \ge -\exp(-y)").count('form="prefix">\N{MINUS SIGN}') == 2
    assert mathml("2dd").count("<mi>d</mi>") == 2


def test_another_suffix_is_refused(tmp_path):
    with pytest.raises(BoundlabError, match=r"must end in \.html or \.tex"):
        write_document(tmp_path / "a.pdf", Document("", []))


def test_results_and_claims_render_in_a_notebook():
    result = boundlab.check("weighted-majority", "2.41*(m_star + ln(n)) >= loss")
    fragment = result._repr_html_()
    assert all(part in fragment for part in ("refuted", "<math>", "<svg", "7 experts, 5 trials"))
    assert "<html" not in fragment and "body{" not in fragment


def test_a_crash_is_reported_as_text(tmp_path):
    def broken(advice, outcomes):
        raise ValueError(r"<b>100% \end{document}")

    results = [boundlab.check(broken, "regret <= ln(n)", loss="square", budget=500)]
    write_report(tmp_path / "a.html", results)
    write_report(tmp_path / "a.tex", results)
    assert "&lt;b&gt;100%" in (tmp_path / "a.html").read_text(encoding="utf-8")
    compiled(tmp_path / "a.tex")
    assert r"\end{document}" in text_of(tmp_path / "a.pdf")


def test_figures_are_the_same_however_many_processes_draw_them():
    plots = (Plot(xlabel="t", ylabel="y", series=[Series("a", [1, 2], [0, i])]) for i in range(32))
    figures = [Figure(name=f"f{i}", caption="c", plots=[plot]) for i, plot in enumerate(plots)]
    assert graphics(figures, pdf=False, jobs=2) == graphics(figures, pdf=False)


def test_decimal_points_line_up_in_columns_of_numbers():
    rows = [("1.5", "0.125"), ("2", "10.5"), ("3.25", "7"), ("4", "1 to 2")]
    table = model.Table(header=("a", "b"), rows=rows, align="lr")
    gaps = ["0.125", ("10.5", model.Gap("25")), ("7", model.Gap(".125")), "1 to 2"]
    assert table.aligned_rows == [(row[0], gap) for row, gap in zip(rows, gaps, strict=True)]


def test_a_dash_is_one_character_in_latex(tmp_path):
    dashes = "1\N{EN DASH}2\N{EM DASH}3--4"
    write_document(tmp_path / "a.tex", Document("", [model.Paragraph(dashes)]))
    compiled(tmp_path / "a.tex")
    assert dashes in text_of(tmp_path / "a.pdf")


def test_a_tiny_tick_is_a_power_of_ten():
    drawn = figure(Series("", [1, 2], [0, 2e-9]))
    [svg] = graphics([drawn], pdf=False)[drawn].svgs
    assert "e\N{MINUS SIGN}" not in svg and "e-09" not in svg and ">9<" in svg


def test_a_sum_in_a_caption_is_typeset():
    parts = model.spans(typeset_values("Here best = 1, sum(avg(l^2)) = 2.5, so it holds."))
    _, second = (part.tex for part in parts if isinstance(part, model.Math))
    assert second.startswith(r"\sum") and second.endswith("= 2.5")
