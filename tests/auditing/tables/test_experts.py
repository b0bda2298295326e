"""A column that is plainly no forecast is asked about, and a poor forecaster is an expert."""

import numpy as np
import pandas as pd
import pytest

from boundlab.errors import BoundlabError

pytestmark = pytest.mark.usefixtures("flags")

U, NOISE, OTHER = np.random.default_rng(0).random((3, 60))
DEMAND, RETURNS = 300 + 400 * U, (U - 0.5) / 50


def table(y, name, cells):
    return {"y": y, "a": y + np.ptp(y) * (NOISE - 0.5) / 4, name: cells}


@pytest.mark.parametrize(
    ("y", "name", "cells"),
    [
        (DEMAND, "price", 2 + OTHER),
        (DEMAND, "temperature", 10 + 20 * U),
        (DEMAND, "share", np.full(60, 51.5)),
        (DEMAND, "revenue", 6.5 * DEMAND + OTHER),
        (10 + 20 * U, "humidity", 30 + 60 * OTHER),
        (RETURNS, "signal", 2 * OTHER - 1),
        (RETURNS, "a_error", (NOISE - 0.5) / 200),
        (U.round(), "weight", OTHER),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_a_column_that_measures_something_else_is_asked_about(saved, y, name, cells):
    with pytest.raises(BoundlabError, match=rf"'{name}' .*--experts a$"):
        saved(table(y, name, cells))
    assert saved(table(y, name, cells), experts=f"a,{name}").experts == ["a", name]


POOR = {
    "guesses": 300 + 400 * OTHER,
    "noisy": DEMAND + 3000 * (OTHER - 0.5),
    "biased": DEMAND + 500 + OTHER,
    "halved": DEMAND / 2 + OTHER,
    "contrary": 1000 - DEMAND + OTHER,
    "constant": np.full(60, 250.5),
    "zero": np.zeros(60),
    "equal_weight": DEMAND + 100 * OTHER,
}


@pytest.mark.parametrize("name", POOR)
def test_a_poor_forecaster_is_an_expert(saved, name):
    assert saved(table(DEMAND, name, POOR[name])).experts == ["a", name]


def test_a_few_rows_do_not_condemn_a_forecaster_that_is_biased_and_noisy(saved):
    rng = np.random.default_rng(0)
    for _ in range(30):
        y = rng.normal(100, 10, 10)
        found = saved({"y": y, "a": y + rng.normal(0, 3, 10), "b": y + rng.normal(10, 15, 10)})
        assert found.experts == ["a", "b"]


def test_a_long_table_that_lists_the_outcome_among_its_models(saved):
    wide = pd.DataFrame(np.random.default_rng(0).random((12, 3)), columns=[*"yab"])
    table = wide.assign(t=range(12), truth=wide["y"]).melt(["t", "y"], var_name="model")
    long = {"round": "t", "expert": "model", "forecast": "value"}
    with pytest.raises(BoundlabError, match=r"'truth' restates the outcome.*a,b"):
        saved(table, **long)
    assert saved(table, **long, experts="a,b").experts == ["a", "b"]
    assert saved(table.round(), **long).experts == ["a", "b", "truth"]


def test_a_total_of_the_other_columns(saved):
    table = pd.DataFrame({"y": U, "a": U + NOISE / 9, "b": U - OTHER / 9}).round(3)
    with pytest.raises(BoundlabError, match=r"'all' is the sum of the other columns.*a,b"):
        saved(table.assign(all=table["a"] + table["b"]))
    assert saved(table.assign(all=(table["a"] + table["b"]) / 2)).experts == ["a", "b", "all"]


def test_names_that_stand_only_at_the_head_of_each_block(saved):
    table = {"t": [1, 2, 3] * 2, "y": U[:3].tolist() * 2, "f": U[3:9], "who": [*"a  b  "]}
    with pytest.raises(BoundlabError, match=r"line 3.*fill the names in"):
        saved(table, round="t", expert="who", forecast="f")
