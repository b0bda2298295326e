"""Labels that look like periods are refused if they may be out of order, and other labels pass."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from babel import Locale

from boundlab.errors import BoundlabError

pytestmark = pytest.mark.usefixtures("flags")

Y = [0.3, 0.9, 0.1, 0.6]
VALUES = {"y": Y, "a": [0.2, 0.7, 0.4, 0.5]}
POLISH = ["wrzesień", "październik", "listopad", "grudzień"]
QUARTERS = [f"{which} trimestre 2023" for which in ("Primer", "Segundo", "Tercer", "Cuarto")]
UNREAD = [
    "|".join(QUARTERS),
    "2023年九月|2023年十月|2023年十一月|2023年十二月",
    "Frühling 2023|Sommer 2023|Herbst 2023|Winter 2023",
]
RISING = [
    "Spring 2023|Summer 2023|Autumn 2023|Winter 2023",
    "Winter 2023|Spring 2023|Summer 2023|Fall 2023",
    "Nov|Dec|Jan|Feb",
    "Mon|Tue|Wed|Thu",
    "|".join(POLISH),
    "Eylül|Ekim|Kasım|Aralık",  # noqa: RUF001
    "九月|十月|十一月|十二月",
    "quinta-feira|sexta-feira|sábado|domingo",
    "Mo|Di|Mi|Do",
    "Jerrey-geuree|Toshiaght-arree|Mayrnt|Averil",
    "Mean-fouyir 2023|Jerrey-fouyir 2023|Mee Houney 2023|Mee ny Nollick 2023",
    "First quarter 2023|Second quarter 2023|Third quarter 2023|Fourth quarter 2023",
    "first|second|third|fourth",
    "Round one|Round two|Round three|Round four",
    "morning|afternoon|evening|night",
    "T-3|T-2|T-1|T",
    "T-2|T-1|T0|T+1",
    "D-2|D-1|D+0|D+1",
    "Day -9|Day -7|Day -2|Day -1",
    "J\u22128|J\u22127|J\u22126|J\u22125",
    "9 days ago|5 days ago|2 days ago|1 day ago",
    "4 weeks to go|3 weeks to go|2 weeks to go|1 week to go",
    "květen|červen|červenec|srpen",
    "ม.ค. 2023|ก.พ. 2023|มี.ค. 2023|เม.ย. 2023",
    "IX 2023|X 2023|XI 2023|XII 2023",
    "I kw. 2023|II kw. 2023|III kw. 2023|IV kw. 2023",
    "1. Mai 2023|1. Juni 2023|1. Juli 2023|1. Oktober 2023",
    "22 września 2023|15 października 2023|8 listopada 2023|1 grudnia 2023",
    "2023年9月|2023年10月|2023年11月|2023年12月",
    "29 lis|30 lis|1 gru|2 gru",
    "Week 8|Week 9|Week 10|Week 11",
    "GW8|GW9|GW10|GW11",
    "S1E1|S1E2|S1E3|S1E4",
    "1st|2nd|3rd|4th",
    "9:00|9:45|14:00|14:10",
    "22h30|23h00|0h15|1h00",
    "230120|230125|230207|230301",
    "281222|301222|20123|150123",
]


def played(table):
    return table.outcomes.numbers[:, 0].tolist()


def labelled(labels, name="x"):
    return pd.DataFrame({name: labels.split("|"), **VALUES})


@pytest.mark.parametrize("rows", [[3, 2, 1, 0], [2, 0, 3, 1]])
@pytest.mark.parametrize("labels", UNREAD)
def test_periods_that_cannot_be_read_are_refused(saved, labels, rows):
    table = labelled(labels).iloc[rows]
    for layout in ({}, {"round": "x", "expert": "who", "forecast": "a"}):
        with pytest.raises(BoundlabError, match=r"'x'.*--file-order"):
            saved(table.assign(who="p"), **layout)
        assert played(saved(table.assign(who="p"), file_order=True, **layout)) == [*table["y"]]


@pytest.mark.parametrize("labels", RISING)
def test_labels_that_plainly_rise_are_played(saved, labels):
    assert played(saved(labelled(labels), experts="a")) == Y


@pytest.mark.parametrize("rows", [[3, 2, 1, 0], [2, 0, 3, 1]])
@pytest.mark.parametrize("labels", RISING)
def test_the_same_labels_in_another_order_are_refused(saved, labels, rows):
    with pytest.raises(BoundlabError, match="--file-order"):
        saved(labelled(labels).iloc[rows], experts="a")


LONG_RUNS = {
    "episodes": [f"S{s}E{e}" for s in (1, 2, 3) for e in range(1, 9)],
    "the larger unit last": [f"part {e} of vol. {s}" for s in (1, 2) for e in range(1, 13)],
    "days with no year": pd.date_range("2022-12-20", periods=24).strftime("%d/%m"),
    "days as ddmmyy": pd.date_range("2022-12-20", periods=24).strftime("%d%m%y"),
    "weeks as yymmdd": pd.date_range("2022-12-20", periods=24, freq="W").strftime("%y%m%d"),
    "hours": [f"{hour % 24}:00" for hour in range(6, 30)],
    "matches": [f"Match {i}" for i in range(1, 25)],
    "whole numbers": range(-12, 12),
    "hours before now": [f"-{hours}h" for hours in range(24, 0, -1)],
    "Unix hours": 1_700_000_000 + 3600 * np.arange(24),
}


@pytest.mark.parametrize("cells", LONG_RUNS.values(), ids=LONG_RUNS)
def test_a_run_under_any_name_is_played_only_forwards(saved, cells):
    table = pd.DataFrame({"x": cells, "y": np.arange(24) / 24, "a": 0.5}).round(3)
    assert played(saved(table, experts="a")) == [*table["y"]]
    for wrong in (table[::-1], table.sample(24, random_state=0)):
        with pytest.raises(BoundlabError, match=r"'x'.*--file-order") as refusal:
            saved(wrong, experts="a")
        if "--time x" in str(refusal.value):
            assert played(saved(wrong, experts="a", time="x")) == [*table["y"]]
        dated = wrong.assign(d=np.datetime64("2024-01-01") + wrong.index.to_numpy())
        assert played(saved(dated, experts="a")) == [*table["y"]]


@pytest.mark.parametrize(
    "cells", [[1.1, 1.2, 1.3, 1.4, 1.5], [1.1, 1.2, 1.3, 1.4, 1.5, 2.1, 2.2, 2.3]]
)
def test_decimals_that_count_down_are_refused(saved, cells):
    table = pd.DataFrame({"x": cells, "y": (Y * 2)[: len(cells)], "a": 0.5})
    assert played(saved(table, experts="a")) == [*table["y"]]
    with pytest.raises(BoundlabError, match=r"'x' runs backwards.*--time x"):
        saved(table[::-1], experts="a")
    assert played(saved(table[::-1], experts="a", time="x")) == [*table["y"]]


@pytest.mark.parametrize(
    "cells",
    [np.arange(8, 0, -1) / 10, [9.5, 9.5, 9.4, 9.3, 9.3, 9.2, 9.1, 9.1], 9.9 - 0.7 * np.arange(8)],
    ids=["a rate that decays", "a slow fall", "a steep fall"],
)
def test_other_decimals_may_fall(saved, cells):
    assert played(saved({"x": cells, "y": Y * 2, "a": 0.5}, experts="a")) == Y * 2


def test_a_long_column_is_read_beyond_its_first_labels(saved):
    table = pd.DataFrame({"x": [f"S{i}" for i in range(2000)], "y": Y * 500, "a": 0.5})
    halves = pd.concat([table[1000:], table[:1000]])
    for wrong in (table[::-1], table.sample(2000, random_state=0), halves):
        with pytest.raises(BoundlabError, match="--file-order"):
            saved(wrong)


@pytest.mark.parametrize(("step", "form"), [("4YS", "%Y"), ("5D", "%d %b %Y"), ("5D", "%Y-%m-%d")])
def test_dates_among_other_words_must_not_run_backwards(saved, step, form):
    dates = pd.date_range("1950", periods=16, freq=step).strftime(form)
    names = [f"{'new ' * (i % 3)}{chr(97 + i) * 4} {date}" for i, date in enumerate(dates)]
    table = pd.DataFrame({"x": names, "y": Y * 4, "a": 0.5})
    assert played(saved(table)) == Y * 4
    with pytest.raises(BoundlabError, match="seems to hold periods"):
        saved(table[::-1])


@pytest.mark.parametrize("cycle", ["Mon|Tue|Wed|Thu|Fri", "|".join(POLISH), "0:00|8:00|16:00"])
def test_periods_that_recur_must_not_count_down(saved, cycle):
    table = pd.DataFrame({"x": cycle.split("|") * 4, "a": 0.5})
    table["y"] = (table.index / 32).to_numpy()
    for fine in (table, table.sample(len(table), random_state=0)):
        assert played(saved(fine)) == [*fine["y"]]
    with pytest.raises(BoundlabError, match="seems to hold periods"):
        saved(table[::-1])


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("match_id", "M{:03}"),
        ("id", "2301{:02}"),
        ("x", "Store {}"),
        ("rank", "{}"),
        ("", "{}"),
        ("ticket_no", "{}"),
        ("sku", "C{}"),
        ("id", "A-{}"),
    ],
)
def test_identifiers_may_come_in_any_order(saved, name, pattern):
    ids = [*map(pattern.format, np.random.default_rng(0).permutation(12) + 1)]
    assert played(saved({name: ids, "y": Y * 3, "a": 0.5}, experts="a")) == Y * 3


@pytest.mark.parametrize("name", ["month", "Monat"])
def test_months_in_the_calendar_s_order_need_no_year(saved, name):
    assert played(saved(labelled("November|Dezember|Januar|Februar", name))) == Y


@pytest.mark.parametrize("year", [{}, {"rok": [2023, 2023, 2024, 2024]}])
def test_a_header_in_another_language_gives_months_away(saved, year):
    with pytest.raises(BoundlabError, match="miesiac'"):
        saved({**year, "miesiac": POLISH[::-1], **VALUES})


def test_a_year_and_a_month_in_another_language_are_one_time(saved):
    table = {"Jahr": [2022, 2022, 2023, 2023], "Monat": ["Mai", "Oktober", "März", "Dezember"]}
    assert played(saved(pd.DataFrame({**table, **VALUES}).iloc[::-1])) == Y


def test_another_time_gives_the_order(saved):
    table = pd.DataFrame({"x": QUARTERS, **VALUES})
    assert played(saved(table.assign(d=pd.date_range("2023-09", periods=4, freq="MS"))[::-1])) == Y
    assert played(saved(table.assign(t=range(4)))) == Y
    with pytest.raises(BoundlabError, match="seems to hold periods"):
        saved(table.assign(x=POLISH[::-1], t=range(4)))
    with pytest.raises(BoundlabError, match="seems to hold periods"):
        saved(table.assign(year=[2023, 2023, 2024, 2024]))


@pytest.mark.parametrize("key", [{}, {"id": [*"pqrs"]}])
def test_periods_in_the_file_of_outcomes(saved, key):
    with pytest.raises(BoundlabError, match="'x'"):
        saved({**key, "a": VALUES["a"]}, {**key, "x": QUARTERS[::-1], "y": Y})


def test_a_count_in_the_file_of_outcomes_is_heeded(saved):
    files = {"id": [*"srqp"], "a": Y}, {"id": [*"pqrs"], "week": [1, 2, 3, 4], "y": Y}
    with pytest.raises(BoundlabError, match="--time week"):
        saved(*files)
    assert played(saved(*files, time="week")) == Y


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("race", "Ohio 2020|Texas 2020|Iowa 2020|Maine 2020"),
        ("x", "Leeds v Hull 2023|Derby v York 2023|Bath v Sale 2023|Ayr v Wick 2023"),
        ("x", "TX-23|CA-23|NY-24|FL-24"),
        ("x", "Q1|Q10|Q2|Q3"),
        ("x", "Store 7|Store 3|Store 12|Store 5"),
        ("x", "INV-2023-107|INV-2023-015|INV-2023-311|INV-2023-412"),
        ("x", "Lima|Oslo|Paris|Rome"),
        ("x", "Set 10|Lot 11|Bar 12|Pro 13"),
        ("x", "2-1|0-0|1-3|1-1"),
        ("x", "June|Peter|May|Olga"),
    ],
)
def test_other_labels_are_not_periods(saved, name, labels):
    assert played(saved(labelled(labels, name))) == Y


INITIALS = [
    "M D M D F S S",
    "M T W T F",
    "M T W T F S S",
    "M Tu W Th F",
    "M T W R F",
    "M D M D F",
    "L M M J V S D",
    "L M M J V",
    "M T W R F S U",
    "A A A O O L I",
    "P S Ç P C C P",
    "Pt Sa Ça Pe Cu",
    "3 4 5 A I 1 2",
]


@pytest.mark.parametrize("weeks", [1, 3])
@pytest.mark.parametrize("week", [*INITIALS, "J F M A M J J A S O N D"])
def test_initials_are_read_from_their_sequence(saved, week, weeks):
    table = table_of(week.split() * weeks)
    assert played(saved(table, experts="a")) == [*table["y"]]
    with pytest.raises(BoundlabError, match="seems to hold periods"):
        saved(table[::-1], experts="a")


@pytest.mark.parametrize("letters", ["SML", "NSEW", "WDL", "ABCDF"])
def test_letters_in_no_order_are_a_category(saved, letters):
    rng = np.random.default_rng(0)
    for size in (7, 9, 12, 30) * 3:
        table = table_of(rng.choice([*letters], size))
        assert played(saved(table)) == [*table["y"]]


def table_of(cells, name="x"):
    y = np.random.default_rng(0).random(len(cells)).round(3)
    return pd.DataFrame({name: cells, "y": y, "a": 0.5})


@pytest.mark.parametrize("year", ["", " 2023"])
@pytest.mark.parametrize(
    "language", ["gv", "kw", "br", "gd", "haw", "se", "yi", "chr", "yav", "sr_Latn", "ar_DZ"]
)
def test_months_of_small_languages_are_never_played_backwards(saved, language, year):
    names = Locale.parse(language).months["stand-alone"]["wide"]
    table = table_of([names[month] + year for month in range(1, 13)])
    assert played(saved(table)) == [*table["y"]]
    with suppress(BoundlabError):
        assert played(saved(table[::-1])) == [*table["y"]]


@pytest.mark.parametrize(
    "cells",
    [
        ["Wukir", "Kurantil", "Tolu", "Gumbreg", "Sinta", "Landep", "Galungan"] * 2,
        ["Week A", "Week B", "Week C"],
    ],
    ids=["a cycle of seven", "a word for a time"],
)
def test_unknown_words_that_may_be_periods_are_refused(saved, cells):
    with pytest.raises(BoundlabError, match="seems to hold periods"):
        saved(table_of(cells))


@pytest.mark.parametrize("name", ["x", "day"])
@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("cells", ["D-8 D-7 D-6 D-5", "J-30 J-14 J-7 J-1 J", "H-3 H-2 H-1 H0"])
def test_a_dash_that_may_be_a_minus_is_refused_either_way(saved, cells, way, name):
    table = table_of(cells.split()[::way], name)
    for layout in ({}, {"time": name}):
        with pytest.raises(BoundlabError, match="a minus or a hyphen"):
            saved(table, **layout)
    assert played(saved(table, file_order=True)) == [*table["y"]]


@pytest.mark.parametrize("name", ["days_left", "days_to_election", "weeksAgo", "countdown"])
@pytest.mark.parametrize("cells", [[4, 3, 2, 1], [90, 60, 45, 30, 21, 14, 7, 3, 1]])
def test_a_column_that_counts_the_time_left_must_fall(saved, name, cells):
    table = table_of(cells, name)
    assert played(saved(table, experts="a")) == [*table["y"]]
    with pytest.raises(BoundlabError, match=f"--time {name}"):
        saved(table[::-1], experts="a")
    assert played(saved(table[::-1], experts="a", time=name)) == [*table["y"]]


def test_periods_under_the_name_of_a_thing_must_not_run_backwards(saved):
    table = table_of(["Jan", "Feb", "Mar", "Apr", "May"], "event")
    assert played(saved(table)) == [*table["y"]]
    with pytest.raises(BoundlabError, match="seems to hold periods"):
        saved(table[::-1])


@pytest.mark.parametrize("name", ["id", "x"])
@pytest.mark.parametrize("pattern", ["{}", "W{}", "T-{}", "INV-2023-{}", "{:x}"])
def test_random_identifiers_are_no_periods(saved, name, pattern):
    rng = np.random.default_rng(0)
    for size in (5, 8, 30, 200):
        table = table_of([*map(pattern.format, rng.choice(9000, size, False) + 1000)], name)
        assert played(saved(table, experts="a")) == [*table["y"]]


@pytest.mark.parametrize(
    "cells", ["W2564 S5475 Y1867 M4879", "12-69 73-25 47-73 90-15", "M317 M101 M860 M252"]
)
def test_one_identifier_that_looks_like_a_date_makes_no_column_of_dates(saved, cells):
    table = table_of(cells.split())
    assert played(saved(table)) == [*table["y"]]


def test_many_names_with_a_year_are_not_periods(saved):
    y = np.random.default_rng(0).random(26).round(3).tolist()
    names = [f"{chr(97 + i) * 4} 2023" for i in range(26)]
    assert played(saved({"x": names, "y": y, "a": 0.5})) == y


@pytest.mark.parametrize("labels", ["R1|R2|R3|R4", "Bahrain|Jeddah|Melbourne|Baku"])
@pytest.mark.parametrize("missed", [0, 1, 2])
def test_a_round_that_the_first_expert_missed_keeps_its_place(saved, labels, missed):
    table = labelled(labels)
    long = pd.concat([table.drop(missed).assign(who="p"), table.assign(who="q")])
    assert played(saved(long, round="x", expert="who", forecast="a")) == Y
