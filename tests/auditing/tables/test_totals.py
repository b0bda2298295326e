"""A row of totals or averages is never played, and a true round is never taken for one."""

import numpy as np
import pandas as pd
import pytest

from boundlab.auditing.tables.layout import Layout
from boundlab.auditing.tables.read import read_forecasts
from boundlab.errors import BoundlabError

VALUES = pd.DataFrame(np.random.default_rng(0).uniform(10, 30, (12, 3)), columns=[*"yab"])
Y = VALUES["y"].round(2).tolist()
DAYS = [*pd.date_range("2024-01-10", periods=13).astype(str)]
LABELS = {
    "no date": {"date": [*DAYS[:12], ""]},
    "a word among dates": {"date": [*DAYS[:12], "Gesamt"]},
    "a word among weeks": {"week": [*range(1, 13), "All"]},
    "a word among words": {"item": [*"abcdefghijkl", "All"]},
    "a row number": {"": range(13)},
    "no label": {},
}


def with_summary(how, labels):
    return pd.concat([VALUES, VALUES.agg([how])]).round(2).assign(**labels)


def played(table):
    return table.outcomes.numbers[:, 0].tolist()


@pytest.mark.parametrize("how", ["sum", "mean"])
@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_a_summary_is_left_out_whatever_its_label(saved, labels, how):
    table = with_summary(how, labels)
    found = saved(table)
    assert (played(found), found.experts) == (Y, ["a", "b"])
    assert "Left out line 14, which holds the sums or means of the rows above." in found.notes
    assert played(saved(table.iloc[[12, *range(12)]])) == Y


def test_the_margin_of_a_data_frame_is_left_out():
    frame = with_summary("mean", LABELS["a word among words"]).set_index("item")
    assert played(read_forecasts(frame, Layout(outcome="y"))) == Y


def test_the_total_of_a_long_file_is_left_out(saved):
    table = pd.concat([VALUES.round(2)] * 1000)
    assert played(saved(pd.concat([table, table.agg(["sum"])]))) == Y * 1000


def test_a_row_with_a_date_of_its_own_is_a_round(saved):
    assert len(played(saved(with_summary("mean", {"date": DAYS})))) == 13


def test_another_last_row_without_a_date_is_a_doubt(saved):
    table = with_summary("median", LABELS["no date"])
    with pytest.raises(BoundlabError, match=r"line 14.* may be a row of totals"):
        saved(table)
    assert len(played(saved(table, file_order=True))) == 13


@pytest.mark.parametrize(("low", "high"), [(0, 2), (-2, 3), (18, 23)])
def test_small_whole_numbers_that_add_up_by_chance_are_rounds(low, high):
    rng = np.random.default_rng(0)
    for _ in range(100):
        frame = pd.DataFrame(rng.integers(low, high, (5, 3)), columns=[*"yab"])
        assert len(played(read_forecasts(frame, Layout(outcome="y", experts="a,b")))) == 5


@pytest.mark.parametrize("how", [["sum"], ["mean"], ["sum", "mean"]], ids="+".join)
def test_a_summary_is_left_out_of_arrays_and_mappings(how, tmp_path):
    table = pd.concat([VALUES, VALUES.agg(how)]).round(2)
    cells, columns = table.to_numpy(), table.to_dict("list")
    np.save(tmp_path / "t.npy", cells)
    np.savez(tmp_path / "t.npz", **columns)
    for source in (cells, cells.tolist(), columns, tmp_path / "t.npy", tmp_path / "t.npz"):
        assert played(read_forecasts(source, Layout(outcome=1))) == Y
    assert played(read_forecasts(cells[:, 1:], Layout(outcomes=cells[:, 0]))) == Y
    logged = read_forecasts(cells[:, :2], Layout(outcome=1, predictions=cells[:, 2]))
    assert logged.predictions.numbers[:, 0].tolist() == columns["b"][:12]
    assert len(read_forecasts(cells, Layout(losses=True)).rows) == 12


@pytest.mark.parametrize("seed", range(5))
def test_the_means_of_a_long_file_are_left_out(saved, seed):
    rng = np.random.default_rng(seed)
    cells = rng.uniform(10, 30, (12_000, 1)) + rng.normal(0, 0.3, (12_000, 3))
    table = pd.DataFrame(cells, columns=[*"yab"]).round(2)
    assert len(played(saved(table))) == 12_000
    assert played(saved(pd.concat([table, table.agg(["mean"]).round(2)]))) == [*table["y"]]


def test_experts_that_all_start_at_a_half_are_not_means():
    losses = np.random.default_rng(0).random((20_000, 10)).round(3)
    losses[0] = 0.5
    assert len(read_forecasts(losses, Layout(losses=True)).rows) == 20_000


def test_a_total_whose_date_was_filled_down_is_left_out(saved):
    assert played(saved(with_summary("sum", {"date": [*DAYS[:12], DAYS[11]]}))) == Y


@pytest.mark.parametrize("how", ["sum", "mean"])
@pytest.mark.parametrize(
    ("name", "cells", "label"), [("date", DAYS[:12], ""), ("item", [*"abcdefghijkl"], "Subtotal")]
)
def test_subtotals_are_refused(saved, how, name, cells, label):
    blocks = [VALUES.assign(**{name: cells})[i : i + 4] for i in (0, 4, 8)]
    totals = [block[[*"yab"]].agg([how]).assign(**{name: label}) for block in blocks]
    table = pd.concat(part for pair in zip(blocks, totals, strict=True) for part in pair).round(2)
    with pytest.raises(BoundlabError, match=r"line 6.*Remove the subtotals"):
        saved(table)
    assert len(played(saved(table, file_order=True))) == 15


def test_a_last_row_that_may_be_rounded_means_is_asked_about(saved):
    table = {"y": [0.12, 0.95, 0.4, 0.71, 0.03, 0.44], "a": [0.3, 0.82, 0.52, 0.9, 0.21, 0.55]}
    with pytest.raises(BoundlabError, match=r"line 7: this row may hold the sums or means"):
        saved(table)
    assert len(saved(table, file_order=True).rows) == 6
    assert len(saved({**table, "date": [f"2024-01-0{day}" for day in range(1, 7)]}).rows) == 6


def probabilities(rng, size, binary, digits):
    p = rng.random((size, 1))
    y = rng.random((size, 1)) < p if binary else p
    return np.hstack([y, (p + rng.normal(0, 0.1, (size, 2))).clip(0, 1)]).round(digits)


def test_means_that_are_a_likely_round_are_played_unless_set_apart(tmp_path):
    cells = probabilities(np.random.default_rng(0), 40, False, 1)
    rows = [",".join(map(str, row)) for row in ("yab", *cells, cells.mean(axis=0).round(1))]
    (path := tmp_path / "t.csv").write_text("\n".join(rows))
    assert len(read_forecasts(path, Layout(outcome="y")).rows) == 41
    path.write_text("\n".join([*rows[:-1], "", rows[-1]]))
    with pytest.raises(BoundlabError, match=r"line 43: this row may hold the sums or means"):
        read_forecasts(path, Layout(outcome="y"))


@pytest.mark.parametrize(
    ("how", "binary", "digits"),
    [
        *(("mean", False, digits) for digits in (2, 3)),
        *(("mean", True, digits) for digits in (1, 2, 3)),
        *(("sum", binary, 1) for binary in (False, True)),
    ],
)
@pytest.mark.parametrize("size", [8, 40, 400])
def test_summaries_to_one_decimal_that_no_round_is_like_are_never_played(size, how, binary, digits):
    rng = np.random.default_rng(size)
    for _ in range(10):
        cells = probabilities(rng, size, binary, digits)
        table = np.vstack([cells, getattr(cells, how)(axis=0).round(1)])
        try:
            found = f"{len(read_forecasts(table, Layout(outcome=1)).rows)} rounds"
        except BoundlabError as error:
            found = str(error)
        assert found == f"{size} rounds" or "may hold the sums or means" in found


@pytest.mark.parametrize("label", ["Median", "Max", "RMSE", "YTD", "Total (all stores)"])
def test_an_end_row_that_names_a_statistic_is_asked_about(saved, label):
    table = with_summary("median", {"item": [*"abcdefghijkl", label]})
    for rows in (table, table[::-1]):
        with pytest.raises(BoundlabError, match="may be a summary of the other rows"):
            saved(rows)
        assert len(played(saved(rows, file_order=True))) == 13
    assert len(played(saved(table.assign(date=DAYS)))) == 13


def test_means_with_other_statistics_below_them(saved):
    table = pd.concat([VALUES, VALUES.agg(["mean", "std", "max"])])
    with pytest.raises(BoundlabError, match=r"line 14: .* Remove it and those below"):
        saved(table)
