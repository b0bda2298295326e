"""What an audit hands back: its conclusion, its references, its plots and its predictions."""

import json

import numpy as np
import pandas as pd
import pytest

import boundlab
from boundlab.auditing import digits
from boundlab.auditing.report import audit_document, regret_and_bound_plot
from boundlab.reporting.documents.document import Figure, walk

pytestmark = pytest.mark.usefixtures("flags")

DAYS = pd.date_range("2024-01-25", periods=30).strftime("%d %b %Y")


@pytest.fixture
def table():
    """The expert a is good for 15 days, and b after that."""
    y, late = 500 + 40 * np.random.default_rng(0).random(30), np.arange(30) >= 15
    return pd.DataFrame({"day": DAYS, "y": y, "a": y + 1 + 20 * late, "b": y - 32 + 30 * late})


def plots(found, name):
    figures = (x for x in walk(audit_document(found).blocks) if isinstance(x, Figure))
    return next(x for x in figures if x.name == name).plots


def test_the_references():
    found = boundlab.audit([[11, 7], [21, 17]], [10, 20])
    average, expert, mixture = found.references
    assert (average.mean_loss, expert.mean_loss, mixture.mean_loss) == pytest.approx((1, 1, 0))
    assert expert.expert == "column 1"
    assert [*mixture.mixture.values()] == pytest.approx([0.75, 0.25])


def test_the_plain_average_fills_the_gaps_of_a_reference():
    found = boundlab.audit([[10, 12], [None, 26]], [10, 20], learners="static-expert")
    assert [x.mean_loss for x in found.references] == pytest.approx([18.5, 18, 18])
    assert boundlab.audit([[None, 1]], [0], experts=[1, 2]).references[1].expert == "column 2"
    assert "column 1 (4.243, with the average in its gaps)" in repr(found)


def test_a_mixture_that_is_fitted_on_part_of_a_table_says_so(monkeypatch):
    rng = np.random.default_rng(0)
    advice, outcomes = rng.random((400, 3)), rng.random(400)
    exact = boundlab.audit(advice, outcomes, loss="absolute", learners="ml-poly")
    monkeypatch.setattr("boundlab.auditing.blending._MOST_CELLS", 300)
    rough = boundlab.audit(advice, outcomes, loss="absolute", learners="ml-poly")
    (row,), mixture = rough.results, rough.references[2]
    assert "found" not in repr(exact) and repr(rough).count("best mixture found") == 2
    assert 1 < mixture.mean_loss / exact.references[2].mean_loss < 1.05
    assert row.best == pytest.approx(abs(advice @ [*row.mixture.values()] - outcomes).sum())


def test_the_conclusion_comes_first():
    table = {"y": [10, 20], "a": [14, 24], "b": [12, 22], "p": [12.4, 22.4]}
    lines = repr(boundlab.audit(table, outcome="y", predictions="p")).splitlines()
    assert lines[1].strip() == (
        "p (logged) has an RMSE of 2.400: 20.0% better than the plain average (3.000), and 20.0% "
        "worse than the best expert, b (2.000)."
    )
    assert lines[2].startswith("  The best learner, ml-poly,") and "within its bound" in lines[3]


def test_more_gain_is_better():
    found = boundlab.audit([[90, 10]] * 9, gains=True, predictions=[70] * 9, learners="hedge")
    assert "mean gain of 70.00: better than the plain average (50.00), and worse" in repr(found)


def test_a_regret_above_its_bound_is_not_called_within_it():
    rule = boundlab.Rule("idle", weight="1", claim="regret <= 1")
    assert "exceeds its bound for idle" in repr(
        boundlab.audit([[0, 1]] * 9, losses=True, learners=[rule])
    )


def test_each_learner_has_a_column_of_its_own():
    rules = [boundlab.Rule(weight=x, claim="regret <= T") for x in ("1", "t")]
    found = boundlab.audit([[0, 1]] * 9, losses=True, learners=[rules[0], rules[0], "hedge"])
    assert [*found.predictions] == ["rule", "hedge"]
    with pytest.raises(boundlab.BoundlabError, match="both called 'rule'"):
        boundlab.audit([[0, 1]] * 9, losses=True, learners=rules)


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([1555.21, 1555.24, 980], ["1,555.21", "1,555.24", "980.00"]),
        ([0.5, 0.5 + 1e-15, None], ["0.5000", "0.5000", "-"]),
        ([2e-9, np.inf, 0], ["2.000e-09", "inf", "0"]),
    ],
)
def test_digits_tell_the_rows_apart(values, shown):
    assert digits.column(values, apart=True) == shown


def test_shifts_and_plots_have_the_table_s_dates(table):
    found = boundlab.audit(table[::-1], outcome="y", learners="fixed-share", params={"k": 1})
    assert "Shifts: a from 25 Jan 2024; b from 09 Feb 2024" in repr(found)
    (plot,) = plots(found, "weights")
    assert plot.marks == [16] and len(plot.xticks) > 1
    assert all(DAYS[T - 1] == day for T, day in plot.xticks)
    a = plot.series[0].y
    assert a[0] == pytest.approx(0.5) and a[14] > 0.8 > 0.6 > a[-1]


def test_a_distant_bound_does_not_flatten_the_regret(table):
    (far,) = boundlab.audit(table, outcome="y", learners="ml-poly", range=(0, 1e4)).results
    plot = regret_and_bound_plot(far)
    assert max(far.curve["regret"]) <= plot.ylim[1] < far.bound / 100
    assert "off the scale" in plot.series[1].label
    (near,) = boundlab.audit([[0, 1]] * 9, [0] * 9, learners="static-expert").results
    assert regret_and_bound_plot(near).ylim is None


def test_predictions_and_weights_are_in_the_table_s_order_and_units(table):
    forwards = boundlab.audit(table, outcome="y")
    mixed = table.sample(30, random_state=0)
    found = boundlab.audit(mixed, outcome="y")
    assert [*found.predictions.index] == [*mixed["day"]]
    for row, same in zip(found.results, forwards.results, strict=True):
        assert row.predictions == pytest.approx(same.predictions[mixed.index])
        assert row.weights == pytest.approx(same.weights[mixed.index])
        assert ((row.predictions - mixed["y"]) ** 2).mean() == pytest.approx(row.mean_loss)
    poly = found.results[-1]
    assert (poly.weights * mixed[["a", "b"]]).sum(axis=1).tolist() == pytest.approx(
        poly.predictions
    )


def test_predictions_line_up_with_a_frame_that_has_only_row_numbers(table):
    some = table.drop(columns="day")[5::2]
    assert [*boundlab.audit(some, outcome="y").predictions.index] == [*some.index]


def test_times_stay_in_their_own_zone(table):
    days = pd.date_range("2024-01-25", periods=30, tz="Europe/Paris")
    found = boundlab.audit(table.assign(day=days)[::-1], outcome="y", params={"k": 1})
    assert [*map(str, found.predictions.index)] == [*map(str, days[::-1])]
    assert "Shifts: a from 2024-01-25; b from 2024-02-09" in repr(found)


def test_with_no_outcome_a_prediction_is_the_learner_s_own_gain():
    gains = np.array([[90, 10], [20, 60], [70, 30]])
    (row,) = boundlab.audit(gains, gains=True, learners="hedge").results
    assert row.predictions == pytest.approx((row.weights * gains).sum(axis=1))


def save(cli, table, *options):
    table.to_csv("t.csv", index=False)
    code, _, error = cli("audit", "t.csv", "--outcome", "y", "--save", "p.csv", *options)
    assert code == 0, error
    return pd.read_csv("p.csv", dtype=str)


def test_a_saved_file_has_a_row_for_each_round(cli, table):
    table.loc[3, "y"] = np.nan
    saved, kept = save(cli, table[::-1]), table[::-1].dropna()
    assert [*saved] == ["day", "static-expert", "fixed-share", "uniform-past", "ml-poly"]
    assert [*saved["day"]] == [*kept["day"]]
    made = boundlab.audit(kept, outcome="y").results[1].predictions
    assert [*saved["fixed-share"].astype(float)] == pytest.approx(made, rel=1e-12)


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        ({}, "", {"line": ["2", "3", "4"]}),
        ({"team": ["p", "q", "p"]}, "", {"team": ["p", "q", "p"], "line": ["2", "3", "4"]}),
        ({"year": ["2024", "2023", "2023"], "month": ["1", "12", "11"]}, "", None),
        ({"q": ["2023Q4", "2023Q2", "2023Q3"]}, "--file-order", None),
        ({"id": ["007", "003", "010"]}, "--round id", None),
        ({"r": ["p", "q", "s"]}, "--round r --expert who --forecast a", None),
        ({"name": ["=1+1", "@x", "a,b"]}, "", {"name": ["'=1+1", "'@x", "a,b"]}),
        ({"t": ["-2", "-1", "0"]}, "--experts a", None),
    ],
)
def test_saved_rounds_keep_their_labels(cli, labels, options, expected):
    values = {"y": [0.3, 0.9, 0.1], "a": [0.2, 0.7, 0.4]} | (
        {"who": "w"} if "who" in options else {}
    )
    saved = save(cli, pd.DataFrame(labels | values), "--learner", "hedge", *options.split())
    assert saved.drop(columns="hedge").to_dict("list") == (expected or labels)


@pytest.mark.parametrize("target", ["t.csv", "./y.csv", "soft.csv", "hard.csv"])
def test_no_input_is_overwritten(cli, table, tmp_path, target):
    table.drop(columns="y").to_csv("t.csv", index=False)
    table[["day", "y"]].to_csv("y.csv", index=False)
    (tmp_path / "soft.csv").symlink_to("t.csv")
    (tmp_path / "hard.csv").hardlink_to("y.csv")
    before = (tmp_path / target).read_bytes()
    code, out, error = cli("audit", "t.csv", "--outcomes", "y.csv", "--save", target)
    assert (code, out) == (2, "") and "would overwrite an input" in error
    assert (tmp_path / target).read_bytes() == before


def test_json_has_the_references_and_no_row_for_each_round(cli, table):
    table.to_csv("t.csv", index=False)
    found = json.loads(cli("audit", "t.csv", "--outcome", "y", "--json")[1])
    assert found["references"][1]["expert"] == "a" and "rounds" not in found
    assert not {"predictions", "weights"} & found["results"][0].keys()
    assert {"T": 16, "label": "09 Feb 2024", "expert": "b"} in found["results"][1]["segments"]


def test_a_long_table_says_when_its_rounds_have_no_one_date():
    dates = ["2024-01-01", "2024-01-09", "2024-01-02", "2024-01-03"]
    table = {"race": [*"ppqq"], "who": [*"abab"], "d": dates, "f": [1, 2, 3, 4], "y": [2, 2, 3, 3]}
    found = boundlab.audit(table, round="race", expert="who", forecast="f", outcome="y")
    assert "in the order of their first d" in repr(found)


@pytest.mark.parametrize(
    ("against", "headline"),
    [
        (None, "unrefuted: predictions, regret <= 1/2, against single assets"),
        ("mixture", "refuted: predictions, regret <= 1/2, against every constant-rebalanced"),
    ],
)
def test_a_verdict_on_a_portfolio_names_its_comparator(against, headline):
    options = {"predictions": [1] * 20, "claim": "regret <= 1/2", "against": against}
    found = boundlab.audit([[1, 0.5], [1, 2]] * 10, loss="portfolio", **options)
    assert repr(found).startswith(headline)
    assert ("--against mixture" in repr(found)) == (against is None)


def test_a_claim_in_the_divergence_implies_mixtures():
    options = {"predictions": [1] * 4, "claim": "regret <= KL + 1"}
    found = boundlab.audit([[1, 0.5], [1, 2]] * 2, loss="portfolio", **options)
    assert "against every constant-rebalanced portfolio" in repr(found)
