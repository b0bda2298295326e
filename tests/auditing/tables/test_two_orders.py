"""A table that can be read in two orders is played in the right one, or refused."""

import numpy as np
import pandas as pd
import pytest

from boundlab.errors import BoundlabError

pytestmark = pytest.mark.usefixtures("flags")

DAYS = pd.date_range("2024-01-01", periods=12)
EDITED = DAYS.where(np.arange(12) % 5 > 0, pd.Timestamp("2024-06-01"))
SHUFFLE = [7, 2, 11, 0, 5, 9, 3, 10, 1, 8, 4, 6]
LONG = {"expert": "who", "forecast": "a", "experts": None}


def in_time(**columns):
    """A table whose rows are in the order of time, and whose outcomes rise along it."""
    table = pd.DataFrame(columns)
    return table.assign(y=np.linspace(0.1, 0.9, len(table)), a=0.5)


@pytest.fixture
def plays_forwards(saved):
    def check(table, **layout):
        outcomes = saved(table, **{"experts": "a", **layout}).outcomes.numbers[:, 0]
        return outcomes.tolist() == pytest.approx(sorted(table["y"]))

    return check


@pytest.mark.parametrize(
    "time",
    [
        {"week": range(1, 13)},
        {"week": [*range(47, 53), *range(1, 7)]},
        {"week": np.arange(12) // 2},
        {"timestamp": 1_704_067_200.5 + 86_400 * np.arange(12)},
        {"Date": DAYS.strftime("%d-%b")},
        {"month": pd.date_range("2024", periods=12, freq="MS").month_name()},
        {"game": range(1, 13)},
        {"x": [f"GW{i}" for i in range(1, 13)]},
    ],
    ids=",".join,
)
@pytest.mark.parametrize("name", ["last_updated", "birth_date"])
def test_other_dates_do_not_overrule_a_time_that_is_in_order(plays_forwards, time, name):
    table = in_time(**time, **{name: EDITED})
    for rows in (table, table[::-1]):
        with pytest.raises(BoundlabError, match=f"'{','.join(time)}' gives another.*--file-order"):
            plays_forwards(rows)
    assert plays_forwards(table, file_order=True)


def test_other_dates_do_not_overrule_the_weeks_of_a_long_table(plays_forwards):
    table = in_time(week=range(1, 13), last_updated=EDITED, who="x")
    with pytest.raises(BoundlabError, match="'week' gives another order"):
        plays_forwards(table, round="week", **LONG)
    assert plays_forwards(table, round="week", time="week", **LONG)


@pytest.mark.parametrize(
    ("count", "name"),
    [("id", "sold"), ("game_id", "sold"), ("row", "sold"), ("game", "date"), ("game", "game_date")],
)
def test_dates_overrule_numbers_that_only_name_the_rows(plays_forwards, count, name):
    assert plays_forwards(in_time(**{name: DAYS}).iloc[SHUFFLE].assign(**{count: range(12)}))


def test_parts_of_the_dates_do_not_rival_them(plays_forwards):
    days = pd.date_range("2023-12-26", periods=12)
    assert plays_forwards(in_time(sold=days, month=days.month, day=days.day)[::-1])
    months = pd.date_range("2022", periods=24, freq="MS")
    assert plays_forwards(in_time(date=months, month=months.month).sort_values("month"))


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("blocks", [1, -1])
@pytest.mark.parametrize("counts", [range(12), [1, 2, 3, 4] * 3])
@pytest.mark.parametrize(
    ("name", "times", "count"),
    [("season", ["2021/22", "2022/23", "2023/24"], "game"), ("date", DAYS[:3], "match_no")],
)
def test_ties_go_the_way_of_their_counter(plays_forwards, name, times, count, counts, blocks, way):
    table = in_time(**{name: np.repeat(times, 4), count: counts})
    table = table.iloc[np.arange(12).reshape(3, 4)[::blocks, ::way].ravel()]
    assert plays_forwards(table, duplicates="keep")
    assert plays_forwards(table, duplicates="keep", time=name)


def test_times_of_day_count_ties(plays_forwards):
    starts = pd.date_range("2024-01-01 09:00", periods=12, freq="25min").strftime("%H:%M")
    table = in_time(date=DAYS[:3].repeat(4), kickoff=starts)
    assert plays_forwards(table.sort_values(["date", "kickoff"], ascending=[False, True]))


def test_row_numbers_do_not_count_ties(plays_forwards):
    assert plays_forwards(in_time(date=DAYS[:3].repeat(4))[::-1].assign(id=range(12)))


def test_counters_of_ties_must_agree(plays_forwards):
    table = in_time(date=DAYS[:3].repeat(4), game=range(12), race=[4, 3, 2, 1] * 3)
    with pytest.raises(BoundlabError, match="'race' runs forwards and 'game' backwards"):
        plays_forwards(table[::-1], duplicates="keep")


@pytest.mark.parametrize("form", ["%b %d", "%b-%d", "%m/%d"])
@pytest.mark.parametrize(
    "days",
    [
        pd.date_range("2023", periods=12, freq="ME"),
        pd.date_range("2023-10", periods=6, freq="ME"),
        pd.date_range("2024-01-26", periods=4, freq="28D"),
        pd.date_range("2023-10", periods=6, freq="MS"),
    ],
)
def test_days_of_months_are_not_sorted_as_years(plays_forwards, days, form):
    table = in_time(Date=days.strftime(form))
    assert plays_forwards(table, file_order=True)
    with pytest.raises(BoundlabError, match="2024-01-31"):
        plays_forwards(table[::-1])
    if "%b" in form:
        assert plays_forwards(table)


def test_months_with_the_newest_year_first_are_sorted(plays_forwards):
    table = in_time(Date=pd.date_range("2022", periods=24, freq="MS").strftime("%b-%y"))
    assert plays_forwards(pd.concat([table[12:], table[:12]]))


def hourly(hours, days):
    return in_time(date=DAYS[:days].repeat(len(hours)), hour=hours * days)


def stamped(table):
    stamps = table["date"] + pd.to_timedelta(table["hour"], unit="h")
    return table[["y", "a"]].assign(time=stamps)


WRAPS = [[*range(1, 24), 0], [*range(6, 24), *range(6)], [9, 10, 11, 12, 1, 2, 3]]


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("hours", WRAPS)
def test_hours_that_start_again_each_day_keep_their_order(plays_forwards, hours, way):
    table = hourly(hours, 3)[2:-1][::way]
    assert plays_forwards(table) and plays_forwards(table, time="date,hour")
    assert plays_forwards(stamped(table))
    assert plays_forwards(stamped(table).assign(who="x"), round="time", **LONG)


@pytest.mark.parametrize(
    ("hours", "days"),
    [*((hours, 1) for hours in WRAPS), ([10, 11, 12, 13, 8, 9], 2), ([*range(1, 13)] * 2, 2)],
)
def test_hours_that_may_start_again_are_refused(plays_forwards, hours, days):
    table = stamped(hourly(hours, days))
    with pytest.raises(BoundlabError, match=r"goes back within a day.*--time time.*--file-order"):
        plays_forwards(table)
    assert plays_forwards(table, file_order=True)


def test_hours_that_are_merely_out_of_order_are_sorted(plays_forwards):
    assert plays_forwards(hourly([0, 6, 12, 18], 2).iloc[[0, 1, 2, 3, 5, 6, 7, 4]])
    assert plays_forwards(hourly([6, 18], 3).iloc[[4, 5, 2, 3, 0, 1]])


@pytest.mark.parametrize("name", ["DOY", "day_of_year", "day"])
def test_a_year_is_joined_with_its_day(plays_forwards, name):
    days = pd.date_range("2023-12-26", periods=12)
    table = in_time(YEAR=days.year, **{name: days.day_of_year})
    for rows in (table, table[::-1], table.iloc[SHUFFLE]):
        assert plays_forwards(rows) and plays_forwards(rows, time=name)


def test_sorting_is_not_advised_by_a_count_that_mixes_up_the_years(plays_forwards):
    days = pd.date_range("2023-12-26", periods=12)
    with pytest.raises(BoundlabError, match="Add a column of dates"):
        plays_forwards(in_time(year=days.year, x=days.day_of_year)[::-1])
