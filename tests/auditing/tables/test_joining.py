"""Two tables are joined on their keys or refused, and never matched against what those say."""

import numpy as np
import pandas as pd
import pytest

from boundlab.auditing.tables.layout import Layout
from boundlab.auditing.tables.read import read_forecasts
from boundlab.errors import BoundlabError

pytestmark = pytest.mark.usefixtures("flags")

# The forecast of each round is its outcome plus a half, so a wrong match shows.
Y = np.array([3.25, 9.25, 1.25, 6.25, 4.25, 8.25])
DAYS = pd.date_range("2024-01-10", periods=6)
HOURS = pd.date_range("2024-01-10 22:00", periods=6, freq="h", tz="UTC")
QUARTERS = pd.period_range("2022Q3", periods=6, freq="Q")
MONTHS = pd.date_range("2022-11-01", periods=6, freq="MS")
ALL = [0, 1, 2, 3, 4, 5]
ROWS = {
    "aligned": (ALL, ALL),
    "reversed": (ALL, ALL[::-1]),
    "shuffled": (ALL, [4, 0, 5, 2, 1, 3]),
    "offset": (ALL[:-1], ALL[1:]),
    "missing": (ALL, [0, 1, 3, 5]),
    "extra": ([1, 2, 4], ALL),
}
KEYS = {
    "one name": ({"date": DAYS}, {"date": DAYS}),
    "two names": ({"target_end_date": DAYS}, {"when": DAYS}),
    "two spellings": ({"date": DAYS.strftime("%d/%m/%Y")}, {"day": DAYS.strftime("%b %d, %Y")}),
    "digits": ({"date": DAYS.strftime("%Y%m%d")}, {"day": DAYS}),
    "midnight": ({"date": DAYS}, {"stamp": DAYS.strftime("%Y-%m-%d 00:00:00")}),
    "zones": ({"local": HOURS.tz_convert("Asia/Tokyo")}, {"utc": HOURS}),
    "quarters": ({"target": QUARTERS}, {"period": QUARTERS.strftime("Q%q %Y")}),
    "months": ({"month": MONTHS.strftime("%b-%y")}, {"period": MONTHS.strftime("%YM%m")}),
    "parts": ({"year": MONTHS.year, "month": MONTHS.month}, {"period": MONTHS.strftime("%Y-%m")}),
    "with its year": ({"date": DAYS, "year": 2024}, {"day": DAYS, "year": 2024}),
    "years": ({"year": range(2018, 2024)}, {"season": range(2018, 2024)}),
    "rounds": ({"round": range(1, 7)}, {"round": range(1, 7)}),
    "ids": ({"id": [7, 90, 31, 4, 55, 12]}, {"id": [7, 90, 31, 4, 55, 12]}),
    "games": ({"game": [7, 9, 3, 4, 5, 1]}, {"game": [7, 9, 3, 4, 5, 1]}),
    "fractions": ({"t": np.arange(6) / 2}, {"t": np.arange(6) / 2}),
    "names": ({"race": [*"ufcxab"]}, {"race": [*"ufcxab"]}),
}


def tables(ours, theirs, rows="aligned"):
    first, second = pd.DataFrame({**ours, "a": Y + 0.5}), pd.DataFrame({**theirs, "y": Y})
    return first.iloc[ROWS[rows][0]], second.iloc[ROWS[rows][1]]


def assert_joined(table, rounds=ALL):
    assert table.experts == ["a"]
    assert table.outcomes.numbers[:, 0].tolist() == Y[rounds].tolist()
    assert table.advice.numbers[:, 0].tolist() == (Y[rounds] + 0.5).tolist()


@pytest.mark.parametrize("outcome", ["y", None])
@pytest.mark.parametrize("rows", ROWS)
@pytest.mark.parametrize("keys", KEYS)
def test_two_files_are_joined(saved, keys, rows, outcome):
    table = saved(*tables(*KEYS[keys], rows), outcome=outcome)
    ours, theirs = map(set, ROWS[rows])
    assert_joined(table, sorted(ours & theirs))
    assert sum(table.skipped.values()) == len(ours ^ theirs)


@pytest.mark.parametrize(
    "keys",
    [
        ({"round": range(1, 7)}, {"t": range(1, 7)}),
        ({"id": [7, 90, 31, 4, 55, 12]}, {"game_id": [7, 90, 31, 4, 55, 12]}),
        ({"race": [*"ufcxab"]}, {"contest": [*"ufcxab"]}),
        ({"month": MONTHS.strftime("%Y-%m")}, {"date": MONTHS}),
        ({"date": DAYS}, {"time": DAYS.tz_localize("UTC")}),
    ],
)
def test_keys_that_are_not_alike_join_only_if_they_have_the_same_values(saved, keys):
    assert_joined(saved(*tables(*keys, "shuffled")))
    with pytest.raises(BoundlabError, match="--row-by-row"):
        saved(*tables(*keys, "offset"))


@pytest.mark.parametrize(
    ("ours", "theirs", "message"),
    [
        ({"date": DAYS}, {"day": DAYS.shift(366)}, "No row of t.csv has a match"),
        ({"date": DAYS}, {"date": DAYS + pd.Timedelta(hours=16)}, "holds times of day"),
        ({"time": HOURS.tz_localize(None)}, {"at": HOURS.shift(1)}, "holds times with a zone"),
        ({"quarter": QUARTERS}, {"month": MONTHS.strftime("%Y-%m")}, "holds quarters"),
        ({"date": DAYS}, {"date": DAYS[[0, 1, 2, 2, 4, 5]]}, "line 5.* already has a value"),
        ({"date": DAYS[[0, 1, 2, 2, 4, 5]]}, {"date": DAYS}, "outcome of both line 4 and line 5"),
        ({"date": DAYS[::-1]}, {}, "'date' in t.csv does not run forwards"),
        ({}, {"quarter": QUARTERS[::-1]}, "'quarter' in y.csv does not run forwards"),
        ({"t": range(6)}, {"date": DAYS[[1, 0, 2, 3, 4, 5]]}, "does not run forwards"),
        ({"date": DAYS[::-1], "site": "x"}, {"site": "x"}, "does not run forwards"),
        ({"date": DAYS[::-1], "row": ALL}, {"row": ALL}, "does not run forwards"),
        ({"date": DAYS}, {"day": range(45300, 45306)}, "have different values"),
        ({"t": range(6)}, {"round": range(1, 7)}, "--join t=round"),
        ({"date": DAYS, "site": "north"}, {"date": DAYS, "site": "south"}, "'north' is 'south'"),
    ],
)
def test_keys_that_disagree_are_refused(saved, ours, theirs, message):
    with pytest.raises(BoundlabError, match=message):
        saved(*tables(ours, theirs))


def test_dates_in_one_file_may_run_forwards(saved):
    assert_joined(saved(*tables({"date": DAYS}, {})))
    assert_joined(saved(*tables({}, {"date": DAYS})))


def test_the_outcomes_dates_order_a_table_that_has_none(saved):
    first, second = tables({}, {"date": DAYS})
    assert_joined(saved(first[::-1], second[::-1], row_by_row=True))
    first, second = tables({"race": [*"ufcxab"]}, {"race": [*"ufcxab"], "date": DAYS})
    for time in (None, "date"):
        assert_joined(saved(first[::-1], second, time=time))


@pytest.mark.parametrize("made", ["forecast_date", "date"])
def test_several_columns_of_dates_are_a_doubt(saved, made):
    both = tables({made: DAYS.shift(-1), "target_end_date": DAYS}, {"date": DAYS}, "reversed")
    with pytest.raises(BoundlabError, match=f"'{made}', 'target_end_date'"):
        saved(*both)
    for settled in ({"join": "target_end_date=date"}, {"round": "target_end_date"}):
        assert_joined(saved(*both, **settled))
    assert_joined(saved(both[0], both[1].rename(columns={"date": "target_end_date"})))


def test_ordering_by_the_day_of_the_forecast_does_not_join_on_it(saved):
    both = tables({"forecast_date": DAYS.shift(-1), "target_end_date": DAYS}, {"date": DAYS})
    with pytest.raises(BoundlabError, match="several columns of dates"):
        saved(*both, time="forecast_date")


def test_a_date_with_two_readings_is_settled_by_the_other_file_or_refused(saved):
    days = pd.date_range("2024-01-01", periods=6)
    first, second = tables({"date": days.strftime("%d/%m/%Y")}, {"day": days}, "reversed")
    assert_joined(saved(first, second))
    assert_joined(saved(first, second.assign(day=days[::-1].strftime("%m/%d/%Y"))))
    with pytest.raises(BoundlabError, match="can be read in two ways"):
        saved(first, second[1:])
    assert_joined(saved(first, second[1:], dates="day-first"), ALL[:-1])


def test_any_column_of_both_files_is_heeded(saved):
    key = {"x": np.arange(6) / 4}
    assert_joined(saved(*tables(key, key, "shuffled")))


def test_row_numbers_yield_to_a_key(saved):
    first, second = tables({"race": [*"ufcxab"]}, {"race": [*"ufcxab"]}, "shuffled")
    for name in ("", "index"):
        numbered = (table.assign(**{name: range(1, 7)}) for table in (first, second))
        assert_joined(saved(*numbered))


@pytest.mark.parametrize("rows", ROWS)
@pytest.mark.parametrize("round_", ["due", "race"])
def test_a_long_table_is_joined_to_its_outcomes(saved, rows, round_):
    first, second = tables({"due": DAYS, "race": [*"ufcxab"]}, {"date": DAYS}, rows)
    long = pd.concat([first.assign(who="a"), first.assign(who="b", a=0.5)])
    table = saved(long, second, round=round_, expert="who", forecast="a", experts="a")
    assert_joined(table, sorted({*ROWS[rows][0]} & {*ROWS[rows][1]}))


def test_a_place_in_both_files_is_part_of_the_key(saved):
    key = {"date": DAYS[:3].repeat(2), "site": ["north", "south"] * 3}
    first, second = tables(key, key, "shuffled")
    assert_joined(saved(first, second, duplicates="keep"))
    assert_joined(saved(first, second, where={"site": "south"}), [1, 3, 5])
    assert_joined(saved(first[::2], second), [0, 2, 4])
    with pytest.raises(BoundlabError, match="'site' tells the rows apart"):
        saved(first[::2].drop(columns="site"), second)


def test_a_place_under_two_names_is_part_of_the_key(saved):
    days, places = DAYS[:3].repeat(2), ["north", "south"] * 3
    first, second = tables({"date": days, "site": places}, {"date": days, "town": places})
    assert_joined(saved(first, second.iloc[[1, 0, 3, 2, 5, 4]], duplicates="keep"))


INDEXES = [DAYS, HOURS, QUARTERS, DAYS.date, DAYS.strftime("%Y-%m-%d"), pd.Index(ALL, name="id")]


@pytest.mark.parametrize("rows", ROWS)
@pytest.mark.parametrize("index", INDEXES)
def test_a_series_is_joined_on_its_index(index, rows):
    ours, theirs = ROWS[rows]
    frame, series = pd.DataFrame({"a": Y + 0.5}, index=index), pd.Series(Y, index=index)
    table = read_forecasts(frame.iloc[ours], Layout(outcomes=series.iloc[theirs]))
    assert_joined(table, sorted({*ours} & {*theirs}))
    layout = Layout(outcomes=series, predictions=(series + 1).iloc[theirs])
    if {*ours} <= {*theirs}:
        logged = read_forecasts(frame.iloc[ours], layout).predictions
        assert logged.numbers[:, 0].tolist() == (Y[ours] + 1).tolist()
    else:
        with pytest.raises(BoundlabError, match="the prediction is missing"):
            read_forecasts(frame.iloc[ours], layout)


@pytest.mark.parametrize("role", ["outcomes", "predictions"])
def test_a_series_that_cannot_be_joined_is_refused(role):
    frame = pd.DataFrame({"a": Y + 0.5})
    for series, message in [
        (pd.Series(Y)[::-1], "The indexes of the table and the .* differ"),
        (pd.Series(Y, index=DAYS)[::-1], "does not run forwards"),
    ]:
        with pytest.raises(BoundlabError, match=message):
            read_forecasts(frame, Layout(**{"outcomes": Y, role: series}))


def test_times_with_a_zone_and_without_are_not_joined_in_part():
    local = HOURS.tz_convert("Europe/Paris")
    frame = pd.DataFrame({"a": Y + 0.5}, index=local.tz_localize(None))
    with pytest.raises(BoundlabError, match="times with a zone"):
        read_forecasts(frame, Layout(outcomes=pd.Series(Y, index=local)))


UNLIKE = {
    "Unix seconds": ({"ts": DAYS.as_unit("s").astype(int)}, {"date": DAYS.shift(2)}),
    "Excel's days": ({"when": range(45300, 45306)}, {"date": DAYS}),
    "unread dates": ({"日期": [f"2024年1月{day}日" for day in DAYS.day]}, {"date": DAYS}),
    "names and codes": ({"team": [*"ufcxab"]}, {"club": [*"ghijkl"]}),
    "names and ids": ({"team": [*"ufcxab"]}, {"id": [7, 90, 31, 4, 55, 12]}),
}


@pytest.mark.parametrize("both", [{}, {"row": ALL}, {"site": "x"}], ids=",".join)
@pytest.mark.parametrize(("ours", "theirs"), UNLIKE.values(), ids=UNLIKE)
def test_two_files_with_keys_are_never_matched_in_order_unasked(saved, ours, theirs, both):
    files = tables({**both, **ours}, {**both, **theirs})
    with pytest.raises(BoundlabError, match=r"name their rows.*--join.*--row-by-row"):
        saved(*files, experts="a")
    assert_joined(saved(*files, experts="a", row_by_row=True))


@pytest.mark.parametrize("other", [{"t": range(6)}, {"": range(1, 7)}, {"source": [*"aabbab"]}])
def test_row_numbers_and_remarks_are_no_keys(saved, other):
    assert_joined(saved(*tables({"date": DAYS}, other)))


@pytest.mark.parametrize("name", ["team", "club"])
def test_keys_match_in_any_letter_case(saved, name):
    assert_joined(saved(*tables({"team": [*"UFCXab"]}, {name: [*"ufcxab"]}, "shuffled")))


def test_letter_case_counts_where_it_tells_keys_apart(saved):
    key = {"id": [*"aAbBcC"]}
    assert_joined(saved(*tables(key, key, "offset")), ALL[1:-1])


@pytest.mark.parametrize(
    ("name", "more"),
    [("forecast_date", {"horizon": 1}), ("issued", {}), ("as_of", {}), ("date", {"horizon": 1})],
)
def test_the_day_of_the_forecast_is_not_joined_to_the_outcome_s(saved, name, more):
    first, second = tables({name: DAYS.shift(-1), **more}, {"date": DAYS})
    with pytest.raises(BoundlabError, match="may be when each forecast was made"):
        saved(first, second, experts="a")
    assert_joined(saved(first, second, experts="a", row_by_row=True))
    assert_joined(saved(first.assign(due=DAYS), second, experts="a", join="due=date"))
    assert_joined(saved(first.assign(**{name: DAYS}), second, experts="a", join=f"{name}=date"))


@pytest.mark.parametrize(
    ("ours", "theirs", "rows"),
    [
        ({"target_date": DAYS, "horizon": 1}, "date", "offset"),
        ({"date": DAYS, "horizon": 0}, "date", "offset"),
        ({"date": DAYS, "day_ahead": [3, 9, 1, 6, 4, 8]}, "date", "offset"),
        ({"date": DAYS, "horizon": 1}, "date", "shuffled"),
        ({"forecast_date": DAYS, "horizon": 1}, "forecast_date", "offset"),
    ],
)
def test_a_horizon_beside_the_outcome_s_date_raises_no_doubt(saved, ours, theirs, rows):
    table = saved(*tables(ours, {theirs: DAYS}, rows), experts="a")
    assert_joined(table, sorted({*ROWS[rows][0]} & {*ROWS[rows][1]}))


def test_rows_of_one_date_are_not_matched_in_order_against_their_names(saved):
    day = {"date": DAYS[:3].repeat(2)}
    ours, theirs = UNLIKE["names and codes"]
    with pytest.raises(BoundlabError, match="name their rows"):
        saved(*tables({**day, **ours}, {**day, **theirs}))
    assert_joined(saved(*tables({**day, **ours}, day)))


def test_leading_zeros_that_only_one_file_has_kept(saved):
    forecasts = {"fips": ["06", "09", "12"], "a": [0.2, 0.7, 0.4]}
    outcomes = {"fips": ["US", "12", "09", "06"], "y": [0.5, 0.1, 0.9, 0.3]}
    for join in ((), "fips"):
        assert saved(forecasts, outcomes, join=join).outcomes.numbers[:, 0].tolist() == [
            0.3,
            0.9,
            0.1,
        ]


@pytest.mark.parametrize("names", [("time_utc", "time_local"), ("period_end", "period_start")])
def test_times_whose_names_are_opposed(saved, names):
    hours = pd.date_range("2024-01-01", periods=4, freq="h")
    forecasts = {names[0]: hours[:3], "a": [0.2, 0.7, 0.4]}
    outcomes = {names[1]: hours[1:], "y": [0.3, 0.9, 0.1]}
    with pytest.raises(BoundlabError, match="may give one round different times"):
        saved(forecasts, outcomes)
    assert len(saved(forecasts, outcomes, join="=".join(names)).rows) == 2
