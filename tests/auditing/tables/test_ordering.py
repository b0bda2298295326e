"""Rounds are played forwards in time, however the time is written, or the table is refused."""

import numpy as np
import pandas as pd
import pytest

from boundlab.auditing.tables.layout import Layout
from boundlab.auditing.tables.read import read_forecasts
from boundlab.errors import BoundlabError

pytestmark = pytest.mark.usefixtures("flags")

Y = [0.3, 0.9, 0.1, 0.6]
VALUES = {"y": Y, "a": [0.2, 0.7, 0.4, 0.5]}
ORDERS = {"forwards": [0, 1, 2, 3], "backwards": [3, 2, 1, 0], "shuffled": [2, 0, 3, 1]}
SPELLINGS = [
    "2022Q3|2022Q4|2023Q1|2023Q2",
    "2022-Q3|2022-Q4|2023-Q1|2023-Q2",
    "2022 Q3|2022 Q4|2023 Q1|2023 Q2",
    "Q3 2022|Q4 2022|Q1 2023|Q2 2023",
    "Q3-99|Q4-99|Q1-00|Q2-00",
    "Q3-68|Q4-68|Q1-69|Q2-69",
    "12/30/68|12/31/68|01/13/69|01/14/69",
    "3Q22|4Q22|1Q23|2Q23",
    "Q3 FY22|Q4 FY22|Q1 FY23|Q2 FY23",
    "2020-W52|2020-W53|2021-W01|2021-W10",
    "2014W52|2014W53|2015W01|2015W02",
    "2022w9|2022w10|2023w1|2023w2",
    "2022-11|2022-12|2023-01|2023-02",
    "2022/11|2022/12|2023/01|2023/02",
    "11/2022|12/2022|01/2023|02/2023",
    "11.2019|12.2019|01.2020|02.2020",
    "w/e 24/12/2022|w/e 31/12/2022|w/e 07/01/2023|w/e 14/01/2023",
    "30.12.2022 r.|31.12.2022 r.|01.01.2023 r.|02.01.2023 r.",
    "2022M11|2022M12|2023M01|2023M02",
    "Nov 2022|Dec 2022|Jan 2023|May 2023",
    "2022 NOV|2022 DEC|2023 JAN|2023 FEB",
    "November-22|December-22|January-23|May-23",
    "Jun 2023|July 2023|Aug 2023|Sept 2023",
    "Oktober 2023|November 2023|Dezember 2023|März 2024",
    "févr.-23|août-23|déc.-23|janv.-24",
    "enero 2023|abril 2023|agosto 2023|diciembre 2023",
    "wrzesień 2023|październik 2023|listopad 2023|grudzień 2023",
    "rujan 2023|listopad 2023|studeni 2023|prosinac 2023",
    "сентябрь 2023|октябрь 2023|ноябрь 2023|декабрь 2023",
    "2023. szeptember|2023. október|2023. november|2023. december",
    "syyskuu 2023|lokakuu 2023|marraskuu 2023|joulukuu 2023",
    "सितंबर 2023|अक्टूबर 2023|नवंबर 2023|दिसंबर 2023",
    pytest.param(
        "กันยายน 2566|ตุลาคม 2566|พฤศจิกายน 2566|ธันวาคม 2566",
        marks=pytest.mark.skipif(pd.__version__ < "3", reason="pandas 2 has no year after 2262"),
    ),
    "wrz-23|paz-23|lis-23|gru-23",
    "Dez 22|Jan 23|Mrz 23|Mai 23",
    "Nov-22|Dec-22|Jan-23|Feb-23",
    "2022H1|2022H2|2023H1|2023H2",
    "H1 2022|H2 2022|H1 2023|H2 2023",
    "2009/10|2010/11|2011/12|2012/13",
    "1998-99|1999-00|2000-01|2001-02",
    "2020-2021|2021-2022|2022-2023|2023-2024",
    "20/21|21/22|22/23|23/24",
    "FY2020|FY2021|FY2022|FY2023",
    "FY98|FY99|FY00|FY01",
    "2022-12-19/2022-12-25|2022-12-26/2023-01-01|2023-01-02/2023-01-08|2023-01-09/2023-01-15",
    "Fri, 30 Dec 2022|Sat, 31 Dec 2022|Sun, 01 Jan 2023|Mon, 02 Jan 2023",
    "30Dec2022|31Dec2022|01Jan2023|02Jan2023",
    "2023-10-29T02:30+02:00|2023-10-29T02:00+01:00|2023-10-29T01:30Z|2023-10-29T03:00+01:00",
]
NUMBERS = [
    "2020|2021|2022|2023",
    "202211|202212|202301|202302",
    "20221230|20221231|20230101|20230102",
]


def played(table):
    return table.outcomes.numbers[:, 0].tolist()


def arranged(order, **times):
    return pd.DataFrame({**times, **VALUES}).iloc[ORDERS[order]]


@pytest.mark.parametrize("named", [{}, {"time": "when"}])
@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_periods_are_played_forwards(saved, spelling, order, named):
    assert played(saved(arranged(order, when=spelling.split("|")), **named)) == Y


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("spelling", NUMBERS)
def test_dates_that_are_numbers_are_played_forwards(saved, spelling, order):
    assert played(saved(arranged(order, period=spelling.split("|")))) == Y


def test_many_shuffled_dates_need_no_telling_name(saved):
    table = pd.DataFrame(
        {"x": pd.date_range("2022-12-25", periods=12).strftime("%Y%m%d"), "a": 0.5}
    )
    assert played(saved(table.assign(y=Y * 3).sample(12, random_state=0), experts="a")) == Y * 3


@pytest.mark.parametrize("spelling", NUMBERS)
def test_falling_dates_need_no_telling_name(saved, spelling):
    assert played(saved(arranged("backwards", x=spelling.split("|")), experts="a")) == Y


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("spelling", [*SPELLINGS[:4], *NUMBERS])
def test_a_long_table_is_played_by_its_periods(saved, spelling, order):
    table = arranged(order, period=spelling.split("|"), who="x")
    assert played(saved(table, round="period", expert="who", forecast="a")) == Y


YEARS = [2022, 2022, 2023, 2023]
PARTS = [
    {"year": YEARS, "month": [11, 12, 1, 2]},
    {"Year": YEARS, "Month": ["April", "August", "Feb", "Sept"]},
    {"year": YEARS, "quarter": [3, 4, 1, 2]},
    {"fiscal_year": YEARS, "qtr": ["Q3", "Q4", "Q1", "Q2"]},
    {"year": 2023, "month": [1, 1, 2, 2], "day": [9, 31, 1, 10]},
    {"date": ["2023-01-01"] * 2 + ["2023-01-02"] * 2, "hour": [9, 24, 9, 10]},
    {"date": ["2023-01-01"] * 2 + ["2023-01-02"] * 2, "Hour Ending": [9, 24, 9, 10]},
    {"date": ["2023-01-01"] * 2 + ["2023-01-02"] * 2, "time": ["9:30", "10:00"] * 2},
    {"date": ["2023-01-01"] * 2 + ["2023-01-02"] * 2, "hour": ["12 AM", "11 AM", "12 PM", "1 PM"]},
]


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("parts", PARTS, ids=",".join)
def test_a_time_in_several_columns(saved, parts, order):
    table = arranged(order, **parts)
    for time in (None, ",".join(parts), *parts):
        found = saved(table, time=time)
        assert (played(found), found.experts) == (Y, ["a"])
    long = {"round": [*parts][-1], "expert": "who", "forecast": "a"}
    assert played(saved(table.assign(who="x"), **long)) == Y


@pytest.mark.parametrize("time", [None, "date,Time"])
def test_hours_beside_dates_with_two_readings_ask_which_is_meant(saved, time):
    days = ["01/03/2024"] * 2 + ["02/03/2024"] * 2
    table = arranged("shuffled", date=days, Time=["06:00", "18:00"] * 2)
    with pytest.raises(BoundlabError, match=r"two ways.*'Time'.*--dates day-first"):
        saved(table, time=time)
    assert played(saved(table, time=time, dates="day-first")) == Y


def test_rounds_that_start_again_each_year(saved):
    parts = {"season": YEARS, "round": [1, 2, 1, 2]}
    assert played(saved(arranged("forwards", **parts))) == Y
    newest_season_first = arranged("forwards", **parts).iloc[[2, 3, 0, 1]]
    with pytest.raises(BoundlabError, match="--time season,round"):
        saved(newest_season_first)
    assert played(saved(newest_season_first, time="season,round")) == Y


def test_weeks_that_may_start_in_autumn_are_sorted_only_if_plainly_backwards(saved):
    assert played(saved(arranged("backwards", year=YEARS, week=[51, 52, 1, 2]))) == Y
    winter = arranged("forwards", season="2022/23", week=[40, 45, 5, 9])
    with pytest.raises(BoundlabError, match="'season,week' is not in order"):
        saved(winter)
    assert played(saved(winter, file_order=True)) == Y


@pytest.mark.parametrize("frequency", ["Y", "Q", "Q-MAR", "M", "W", "D", "h"])
@pytest.mark.parametrize("order", ["backwards", "shuffled"])
def test_pandas_periods(frequency, order):
    frame = arranged(order, period=pd.period_range("2022-12-30", periods=4, freq=frequency))
    indexed = frame.set_index("period")
    for source in (frame, indexed, indexed.rename_axis(None)):
        assert played(read_forecasts(source, Layout(outcome="y"))) == Y


@pytest.mark.parametrize(
    ("name", "cells", "message"),
    [
        ("period", "Spring 22|Autumn 22|Spring 23|Autumn 23", "is not a date or period"),
        ("term", "Spring 2022|Autumn 2022|Spring 2023|Autumn 2023", "seems to hold periods"),
        ("x", "2023-P1|2023-P2|2023-P3|2023-P4", "seems to hold periods"),
        ("x", "Nov 5|Nov 20|Dec 1|Dec 9", "seems to hold periods"),
        ("x", "2023Q1|2023Q2|oops|2023Q4", "line 3, column 'x': 'oops' is not"),
        ("x", "Q1|Q2|Q3|Q4", "'x' runs backwards"),
        ("date", "Jan-29|Jan-30|Jan-31|Feb-01", "is not a date or period"),
        ("month", "Jan|Feb|Mar|Apr", "is not a date or period"),
        ("quarter", "2023Q2|2023Q3|2023Q4|2023Q5", "is not a date or period"),
        ("week", "Week 8|Week 9|Week 10|Week 11", "'week' runs backwards"),
        ("x", "11 AM|12 PM|1 PM|2 PM", "seems to hold periods"),
        ("x", "1. Mai 2023|1. Juni 2023|1. Juli 2023|1. Oktober 2023", "seems to hold periods"),
        ("round", "1|2|3|4", "'round' runs backwards"),
    ],
)
def test_times_that_give_no_sure_order_are_refused(saved, name, cells, message):
    table = arranged("backwards", **{name: cells.split("|")})
    with pytest.raises(BoundlabError, match=message):
        saved(table)
    assert played(saved(table, file_order=True)) == Y[::-1]


DAYS = pd.date_range("2022-12-30", periods=4)


def test_columns_that_follow_from_the_date_raise_no_doubt(saved):
    extra = {"year": DAYS.year, "day": DAYS.day_name(), "week": DAYS.isocalendar().week.to_numpy()}
    for order in ORDERS:
        assert played(saved(arranged(order, date=DAYS, **extra))) == Y


def test_two_columns_of_dates_must_agree_on_a_new_order(saved):
    assert played(saved(arranged("shuffled", made=DAYS.shift(-7), due=DAYS))) == Y
    table = arranged("shuffled", made=DAYS[[1, 0, 2, 3]], due=DAYS)
    with pytest.raises(BoundlabError, match="'made' is not in order, and 'due' gives another"):
        saved(table)
    assert played(saved(table, time="due")) == Y


def test_several_events_of_one_day_are_each_a_round(saved):
    rng = np.random.default_rng(0)
    table = {
        "date": DAYS.repeat(6),
        "home": [f"club {i}" for i in rng.integers(20, size=24)],
        "result": [*"HDAHAH"] * 4,
        "y": [1, 0, 0, 1, 0, 1] * 4,
        "a": rng.random(24),
    }
    assert played(saved(table)) == table["y"]


COUNTS = {
    "labels": [f"GW{i}" for i in range(1, 13)],
    "labels that start with the number": [f"{i}. Spieltag" for i in range(1, 13)],
    "steps before now": [f"t-{i}" for i in range(12, 0, -1)],
    "whole numbers": range(12),
    "Excel's days": range(45000, 45012),
    "Excel's hours": 45000 + np.arange(12) / 24,
    "uneven days": 45000 + np.arange(12) ** 2,
    "Unix months": pd.date_range("2023", periods=12, freq="MS").as_unit("s").astype(int),
}


@pytest.mark.parametrize("cells", COUNTS.values(), ids=COUNTS)
def test_a_count_under_any_name_must_not_run_backwards(saved, cells):
    table = pd.DataFrame({"x": cells, "y": Y * 3, "a": 0.5})
    assert played(saved(table, experts="a")) == Y * 3
    with pytest.raises(BoundlabError, match=r"'x' runs backwards.* --time x"):
        saved(table[::-1], experts="a")
    assert played(saved(table[::-1], experts="a", time="x")) == Y * 3
    with pytest.raises(BoundlabError, match=r"'x' in y\.csv does not run forwards"):
        saved(table[["a"]], table[["x", "y"]][::-1])


@pytest.mark.parametrize(
    "other",
    [
        {"stock": [90, 71, 70, 12]},
        {"price": [2.5, 2.0, 1.5, 1.0]},
        {"horizon": [4, 3, 2, 1]},
        {"": [3, 2, 1, 0]},
        {"days_left": [4, 3, 2, 1], "date": DAYS},
    ],
    ids=",".join,
)
def test_not_every_falling_column_is_a_time(saved, other):
    assert played(saved({**other, **VALUES}, experts="a")) == Y


def test_sorting_is_not_advised_for_a_count_that_starts_again(saved):
    with pytest.raises(BoundlabError, match="put the oldest row first"):
        saved({"GW": [f"GW{i}" for i in range(6, 0, -1)] * 2, "y": Y * 3, "a": 0.5})


LONG = {"round": "week", "expert": "who", "forecast": "a"}


@pytest.mark.parametrize("order", ["forwards", "backwards"])
def test_a_long_table_is_not_sorted_by_weeks_that_pass_new_year(saved, order):
    table = arranged(order, week=[51, 52, 1, 2], who="x")
    with pytest.raises(BoundlabError, match="'week' starts again"):
        saved(table, **LONG)
    assert played(saved(table, file_order=True, **LONG)) == [*table["y"]]
    assert played(saved(table.assign(year=pd.Series(YEARS)), **LONG)) == Y


@pytest.mark.parametrize(
    "months", ["2023.8|2023.9|2023.10|2023.11", "9.2023|10.2023|1.2024|2.2024"]
)
def test_a_long_table_s_months_are_not_sorted_as_decimals(saved, months):
    table = arranged("backwards", month=months.split("|"), who="x")
    assert played(saved(table, **{**LONG, "round": "month"})) == Y


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(DAYS.astype(str), DAYS.strftime("%Y-%m-%d 00:00:00")), ([*"1234"], ["01", "02", "3.0", "4"])],
)
def test_two_spellings_of_one_time_are_one_round(saved, ours, theirs):
    parts = arranged("forwards", week=ours, who="p"), arranged("forwards", week=theirs, who="q")
    found = saved(pd.concat(parts), **LONG)
    assert played(found) == Y and not np.isnan(found.advice.numbers).any()


def test_rows_that_were_exported_twice_are_refused(saved):
    table = arranged("forwards", date=DAYS).iloc[[0, 1, 2, 1, 2, 3]]
    with pytest.raises(BoundlabError, match=r"line 5.* a copy .*--duplicates keep"):
        saved(table)
    assert len(played(saved(table, duplicates="keep"))) == 6


@pytest.mark.parametrize("cells", [[4.2, 1.2, 3.2, 2.2], [3.2021, 3.2004, 3.2017, 3.1999]])
def test_forecasts_are_not_taken_for_months(saved, cells):
    found = saved({**VALUES, "b": cells})
    assert (played(found), found.experts) == (Y, ["a", "b"])


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    "spelling",
    [
        "30122023|31122023|01012024|13012024",
        "12302023|12312023|01012024|01132024",
        "112023|122023|012024|022024",
    ],
)
def test_digits_that_end_in_a_year_are_dates(saved, spelling, order):
    table = arranged(order, date=spelling.split("|"))
    assert played(saved(table)) == played(saved(table, time="date")) == Y
    assert played(saved(table.assign(who="x"), round="date", expert="who", forecast="a")) == Y


@pytest.mark.parametrize("order", ["forwards", "backwards"])
@pytest.mark.parametrize(
    "spelling",
    [
        "11.23|12.23|01.24|02.24",
        "30.11|31.12|01.01|02.01",
        "1230|1231|0101|0102",
        "1123|1223|0124|0224",
        "1.8|1.9|1.10|1.11",
    ],
)
def test_numbers_that_are_in_order_as_dates_are_not_sorted_by_size(saved, spelling, order):
    table = arranged(order, t=spelling.split("|"), who="x")
    long = {"round": "t", "expert": "who", "forecast": "a"}
    with pytest.raises(BoundlabError, match="may be a number, or have parts"):
        saved(table, **long)
    assert played(saved(table, **long, file_order=True)) == table["y"].tolist()


def test_days_with_a_short_year_keep_their_order_or_are_refused(saved):
    days = {"t": ["301223", "311223", "010124", "020124"], "who": "x"}
    long = {"round": "t", "expert": "who", "forecast": "a"}
    assert played(saved(arranged("forwards", **days), **long)) == Y
    with pytest.raises(BoundlabError, match="may be a number, or have parts"):
        saved(arranged("backwards", **days), **long)


def test_shuffled_decimals_are_refused_only_under_the_name_of_a_date(saved):
    labels = [1.21, 2.21, 3.21, 4.21]
    assert played(saved(arranged("shuffled", time=labels), time="time")) == Y
    with pytest.raises(BoundlabError, match="may be a number, or have parts"):
        saved(arranged("shuffled", month=labels), time="month")


@pytest.mark.parametrize("order", ["forwards", "backwards"])
@pytest.mark.parametrize(
    "parts",
    [
        {"year": [2022, 2022, 2022, 2023], "month": ["Dec", "Jan", "Jun", "Jul"]},
        {"fiscal_year": 2022, "month": [11, 12, 1, 2]},
        {"season": 2022, "week": [51, 52, 1, 2]},
        {"year": 2022, "month": [12, 12, 1, 1], "day": [5, 31, 1, 9]},
        {"fy": 2022, "quarter": [3, 4, 1, 2]},
    ],
    ids=",".join,
)
def test_january_after_december_under_one_year(saved, parts, order):
    table = arranged(order, **parts)
    assert played(saved(table)) == played(saved(table, time=",".join(parts))) == Y
