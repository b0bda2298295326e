"""A usual marker of a missing value is asked about if it lies apart, and real values pass."""

import numpy as np
import pandas as pd
import pytest

from boundlab.auditing.tables.layout import Layout
from boundlab.auditing.tables.read import read_forecasts
from boundlab.errors import BoundlabError

pytestmark = pytest.mark.usefixtures("flags")


def uniform(low, high, rows=40, digits=1):
    cells = np.random.default_rng(0).uniform(low, high, (rows, 3)).round(digits)
    return pd.DataFrame(cells, columns=[*"yab"])


def read(frame, **layout):
    return read_forecasts(frame, Layout(outcome="y", experts="a,b", **layout))


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(
    ("low", "high", "marker"),
    [
        *((10, 30, marker) for marker in (-1, 0, -9, -88, -99.9, 888, -32768, 65535, 9.96921e36)),
        (0, 1, -1),
        (50, 900, -1),
        (-20, 40, -99),
        (30, 60, 99),
    ],
)
def test_the_advised_marker_makes_the_cell_missing(low, high, marker, dtype):
    frame = uniform(low, high)
    frame.loc[5, "a"] = marker
    frame = frame.astype(dtype)
    with pytest.raises(BoundlabError, match=r"row 6, column 'a'.* --missing none") as error:
        read(frame)
    advised = str(error.value).split("--missing ")[1].split()[0].strip('"')
    assert np.argwhere(np.isnan(read(frame, missing=advised).advice.numbers)).tolist() == [[5, 0]]
    assert not np.isnan(read(frame, missing="none").advice.numbers).any()


@pytest.mark.parametrize("rows", [4, 5000])
@pytest.mark.parametrize("column", ["y", "a"])
def test_a_lone_minus_one_in_a_table_of_any_length(rows, column):
    frame = uniform(10, 30, rows, digits=0)
    frame.loc[2, column] = -1
    with pytest.raises(BoundlabError, match="--missing -1 "):
        read(frame)


def test_an_event_that_is_not_yet_decided():
    frame = uniform(0, 1).assign(y=[0, 1, 1, -1] * 10)
    with pytest.raises(BoundlabError, match="--missing -1 "):
        read(frame)


@pytest.mark.parametrize(
    ("frame", "column", "value"),
    [
        (uniform(-5, 30), "a", -1),
        (uniform(0, 30, digits=0), "a", -1),
        (uniform(2, 30, digits=0), "y", -1),
        (uniform(-0.5, 0.5), "a", -1),
        (uniform(-1, 1, digits=0), "a", -1),
        (uniform(0.1, 0.9).assign(y=1), "y", -1),
        (uniform(10, 30), "y", 0),
        (uniform(10, 30).assign(b=0), "a", 0),
        (uniform(0.6, 0.9).assign(y=1), "a", 0),
        (uniform(1, 30), "a", 0),
        (uniform(40, 95), "a", 99),
    ],
)
def test_values_that_the_data_may_well_hold_are_real(frame, column, value):
    frame.loc[5, column] = value
    table = read(frame)
    assert len(table.rows) == 40 and not np.isnan(table.advice.numbers).any()


def test_a_loss_of_zero_is_real():
    frame = uniform(10, 30)
    frame.loc[5, "a"] = 0
    assert read_forecasts(frame, Layout(losses=True)).advice.numbers[5, 1] == 0


def ending_in_zeros(outcomes, zeros, noise=0.05):
    """Two experts follow these outcomes, of which the last few are then written as 0."""
    y = np.array(outcomes, dtype=float)
    a, b = y + noise * y.std() * np.random.default_rng(0).normal(size=(2, len(y)))
    y[len(y) - zeros :] = 0
    return pd.DataFrame({"y": y, "a": a, "b": b}).round(4)


@pytest.mark.parametrize(
    ("outcomes", "zeros"),
    [
        (uniform(100, 130)["y"], 1),
        (uniform(10, 30)["y"], 25),
        (uniform(-30, -10)["y"], 3),
        (uniform(-5, 25)["y"], 3),
        (uniform(-0.02, 0.02, digits=4)["y"], 5),
        (np.arange(1, 100), 1),
        (np.arange(100, 80, -1), 2),
    ],
)
def test_last_outcomes_of_zero_may_be_unknown(outcomes, zeros):
    frame, known = ending_in_zeros(outcomes, zeros), len(outcomes) - zeros
    with pytest.raises(BoundlabError, match=rf"row {known + 1}, .*--missing 0.*--missing none"):
        read(frame)
    assert read(frame, missing=0).outcomes.numbers[:, 0].tolist() == [*frame["y"][:known]]
    assert len(read(frame, missing="none").rows) == len(frame)


def test_the_last_outcomes_are_the_latest_in_any_layout():
    frame = ending_in_zeros(uniform(10, 30)["y"], 3)
    frame = frame.assign(date=pd.date_range("2024", periods=40))[::-1]
    for table, layout in (
        (frame, {}),
        (frame.drop(columns="y"), {"outcomes": frame[["date", "y"]]}),
        (frame.melt(["date", "y"]), {"round": "date", "expert": "variable", "forecast": "value"}),
    ):
        with pytest.raises(BoundlabError, match="the last 3 outcomes are 0"):
            read_forecasts(table, Layout(outcome="y", **layout))


@pytest.mark.parametrize(
    "frame",
    [
        uniform(0.6, 0.9).assign(y=[1] * 30 + [0] * 10),
        ending_in_zeros([0, 12, 0, 0, 25, 31, 0, 18, 22, 27] * 4, 8),
        ending_in_zeros([*range(60, 0, -2), 1, 1, 1, 1], 4),
        ending_in_zeros([*uniform(10, 30)["y"], 0, 0, 0], 3),
        ending_in_zeros([3, 1, 4, 2, 5, 2, 3, 1, 2, 3], 1),
    ],
    ids=["an event", "often zero", "dwindling", "forecast", "small counts"],
)
def test_last_outcomes_of_zero_that_the_table_explains_are_real(frame):
    assert len(read(frame).rows) == len(frame)
