"""The section on one result, in a reader's words."""

from dataclasses import replace

import pytest

import boundlab
from boundlab.learners.rules.files import built_in_rules
from boundlab.reporting import wording
from boundlab.reporting.charts import LongGame
from boundlab.reporting.documents import document as model
from boundlab.reporting.result_section import result_section
from boundlab.reporting.rules import TITLES
from boundlab.reporting.trials import all_but_a_few, report_table
from boundlab.reporting.typesetting import typeset_names, typeset_numbers
from boundlab.results.result import GameRecord

MINUS = "\N{MINUS SIGN}"


def written(text):
    """The text, with $mathematics$ and `code` marked."""
    marks = {model.Math: "${0.tex}$", model.Code: "`{0.text}`", str: "{0}"}
    return "".join(marks.get(type(x), "{0.text}").format(x) for x in model.spans(text))


def blocks_of(kind, result, long=None):
    return [x for x in result_section(result, "claim", long).blocks if isinstance(x, kind)]


def game_of(row, best=0, **fields):
    return GameRecord(n=len(row), T=1, params={}, advice=[row], outcomes=[0], path=[best], **fields)


@pytest.fixture(scope="module")
def prod():
    return boundlab.check("ml-prod", "ml-prod", budget=300)


@pytest.mark.parametrize(
    ("row", "best", "heading", "cell"),
    [
        ([1, 0, 0] * 3, 1, "Advice (a digit per expert)", "`100100100`"),
        ([1] * 599 + [0], 599, "Advice", "1 each, but 0 for expert 600"),
        ([1, 0] * 50, 99, "Advice (a digit per expert)", "`10101 ... expert 100: 0`"),
        ([i / 10 for i in range(10)], 0, "Advice", "`0 0.1 0.2 0.3 0.4 ...`"),
    ],
)
def test_a_wide_row_never_hides_the_best_expert(row, best, heading, cell):
    table = report_table(game_of(row, best), name="", caption="", widest=23)
    assert (written(table.header[1]), written(table.rows[0][1])) == (heading, cell)


@pytest.mark.parametrize("values", [[0.2, 0.8], [1, 1, 0], [1, 1, 1, 1, 1, 2, 3, 4]])
def test_values_that_have_no_usual_one_are_not_summed_up(values):
    assert all_but_a_few(values) is None


def test_numbers_and_names_are_typeset():
    shown = written(typeset_numbers("-0.5 to -6.25e-09, 1e+20, zero-one, range -∞"))
    assert (
        shown
        == rf"{MINUS}0.5 to {MINUS}$6.25 \cdot 10^{{-9}}$, $10^{{20}}$, zero-one, range {MINUS}∞"
    )
    cited = "From the theorem a-b.c, by concavity in r, the lemma ln_low."
    assert written(typeset_names(cited)) == (
        "From the theorem `a-b.c`, by concavity in $r$, the lemma `ln_low`."
    )


def test_every_built_in_rule_has_a_title():
    assert TITLES.keys() == built_in_rules().keys()


def test_a_rules_own_constant_is_typeset(prod):
    [table] = blocks_of(model.Table, prod)
    assert r"${\eta}_i$ = " in written(table.caption) and "eta(i)" not in written(table.caption)
    assert r"$\eta$" in map(written, table.header)
    assert result_section(prod, "").title == "ML-Prod"


@pytest.mark.parametrize(
    ("prior", "listed"),
    [([1] * 9 + [11], "0.05 each, but 0.55 for expert 10"), ([1, 3], "0.25, 0.75"), ([2, 2], "")],
)
def test_a_prior_stands_under_the_table_and_not_in_its_caption(prod, prior, listed):
    result = replace(prod, closest=replace(prod.closest, prior=prior))
    paragraphs = [written(block.text) for block in blocks_of(model.Paragraph, result)]
    assert paragraphs == [f"In that game the prior weights are {listed}."] * bool(listed)
    [table] = blocks_of(model.Table, result)
    assert ("The prior is" in written(table.caption)) == (not listed)


def test_the_plot_of_a_second_game_gives_its_parameters(prod):
    curve = {"T": [1, 2], "lhs": [0, 1], "rhs": [1, 2]}
    [figure] = blocks_of(model.Figure, prod, LongGame(4, 2, 1, curve, {"alpha": 0.1}))
    assert r"with $n = 4$, $\alpha = 0.1$, $k = 1$." in written(figure.caption)


def test_a_bandits_worst_game_is_said_to_be_partly_luck(prod):
    [table] = blocks_of(model.Table, boundlab.check("exp3", "exp3", budget=300))
    assert "luck" in written(table.caption)
    assert "luck" not in written(blocks_of(model.Table, prod)[0].caption)


def test_rounding_does_not_make_a_bound_that_is_met_look_broken():
    game = game_of([1, 0], loss=42 + 1.66668e-9, best=42, lhs=1.66668e-9, rhs=1.66667e-9)
    assert wording.closest_sides(game) == "both sides are 1.66667e-09, up to rounding"
    assert "left side is 1.6e-09" in wording.closest_sides(replace(game, lhs=1.6e-9))
