"""Rows that another column tells apart are not duplicates."""

import pandas as pd
import pytest

from boundlab.errors import BoundlabError

pytestmark = pytest.mark.usefixtures("flags")

LONG = {"round": "date", "expert": "who", "forecast": "p"}
DAYS = pd.date_range("2024-01-01", periods=4)
DIMENSIONS = {
    "quantile": [0.1, 0.5, 0.9],
    "output_type_id": [0.025, 0.5, 0.975],
    "h": [1, 2, 3],
    "target": ["1 wk", "2 wk", "3 wk"],
    "town": ["Ayr", "Bath", "Cork"],
}


def grid(**levels):
    table = pd.MultiIndex.from_product(levels.values(), names=[*levels]).to_frame(index=False)
    return table.assign(p=table.index + 0.5, y=table["date"].dt.day % 3 + 2.25)


@pytest.mark.parametrize(("name", "values"), DIMENSIONS.items())
def test_in_a_long_table(saved, name, values):
    table = grid(date=DAYS, who=["a", "b"], **{name: values})
    with pytest.raises(BoundlabError, match=f"The column '{name}' tells the rows apart"):
        saved(table, **LONG)
    for settled in ({"where": {name: values[1]}}, {"duplicates": "mean"}):
        assert saved(table, **LONG, **settled).advice.numbers[:2].tolist() == [
            [1.5, 4.5],
            [7.5, 10.5],
        ]


@pytest.mark.parametrize("named", [{}, {"time": "date"}, {"round": "date"}, {"experts": "p"}])
@pytest.mark.parametrize(("name", "values"), DIMENSIONS.items())
def test_in_a_wide_table(saved, name, values, named):
    table = grid(date=DAYS, **{name: values})
    with pytest.raises(BoundlabError, match=f"'{name}' (tells the rows apart|may)"):
        saved(table, **named)
    chosen = saved(table, **named, where=f"{name}={values[0]}")
    assert chosen.advice.numbers.tolist() == [[0.5], [3.5], [6.5], [9.5]]
    assert len(saved(table, **named | {"experts": "p"}, duplicates="keep").rows) == 12


def test_two_dimensions_are_both_named(saved):
    table = grid(date=DAYS, who=["a"], h=[1, 2], q=[0.1, 0.5, 0.9])
    with pytest.raises(BoundlabError, match=r"'h', 'q' tell .* --where h=1 --where q=0\.5"):
        saved(table, **LONG)


def test_experts_need_not_give_the_same_quantiles(saved):
    few, many = grid(date=DAYS, who=["a"], q=[0.1, 0.5]), grid(date=DAYS, who=["b"], q=[0.5, 0.7])
    point = grid(date=DAYS, who=["c", "d", "e"], q=[None])
    with pytest.raises(BoundlabError, match=r"--where q=0\.5"):
        saved(pd.concat([few, many, point]), **LONG)


def test_dates_at_the_same_few_distances_are_horizons(saved):
    table = grid(date=pd.date_range("2024-01-01", periods=9), who=["a"], h=[7, 14])
    table["made"] = table["date"] - pd.to_timedelta(table.pop("h"), "D")
    with pytest.raises(BoundlabError, match="'made' tells the rows apart, as a horizon"):
        saved(table, **LONG)


def test_several_polls_of_one_race_are_duplicates(saved):
    polls = {
        "race": [*"xxyyzzz"],
        "who": "a",
        "polled": pd.to_datetime("2024-10-01") + pd.to_timedelta([0, 3, 4, 9, 11, 12, 20], "D"),
        "size": [500, 612, 800, 800, 430, 1000, 950],
        "p": [1, 3, 4, 6, 1, 2, 6],
        "y": [2, 2, 7, 7, 5, 5, 5],
    }
    table = saved(polls, round="race", expert="who", forecast="p")
    assert table.advice.numbers.tolist() == [[2], [5], [3]]


def test_a_value_is_selected_in_any_spelling(saved):
    table = grid(date=DAYS, who=["a"], q=["0.10", "0.50"])
    assert saved(table, **LONG, where="Q=.5").advice.numbers[:, 0].tolist() == [1.5, 3.5, 5.5, 7.5]
    with pytest.raises(BoundlabError, match="Unknown value of q"):
        saved(table, **LONG, where="q=0.7")


def test_where_a_cell_says_na(saved):
    table = {"quantile": ["NA", 0.9, "NA", 0.9], "y": [0.3, 0.3, 0.1, 0.1], "a": [0.2, 0.7, 0.4, 1]}
    assert saved(table, where="quantile=NA").advice.numbers[:, 0].tolist() == [0.2, 0.4]
