"""The same made-up table, saved in many ways, gives the same numbers or names the cause."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boundlab.auditing.tables.layout import Layout
from boundlab.auditing.tables.raw_table import number
from boundlab.auditing.tables.read import read_forecasts
from boundlab.errors import BoundlabError

pytestmark = pytest.mark.usefixtures("flags")

PLAIN = """\
date,actual,north,south
2024-01-02,1204.5,1190.25,1210.5
2024-01-03,1214.5,1200.75,
2024-01-14,1190.25,1220.5,1195.5
2024-02-01,1180.75,1175.5,1185.25
"""
HEADER, *ROWS = PLAIN.splitlines()
ADVICE = [[1190.25, 1210.5], [1200.75, np.nan], [1220.5, 1195.5], [1175.5, 1185.25]]
OUTCOMES = [1204.5, 1214.5, 1190.25, 1180.75]
SEMICOLONS = PLAIN.replace(",", ";").replace(".", ",")


def lines(*rows):
    return "\n".join(rows) + "\n"


def dated(form):
    return re.sub(r"2024-\d\d-\d\d", lambda day: pd.Timestamp(day[0]).strftime(form), PLAIN)


@pytest.fixture
def read(tmp_path):
    def read(text, **layout):
        (tmp_path / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_forecasts(tmp_path / "t.csv", Layout(**layout))

    return read


def assert_plain(table):
    np.testing.assert_array_equal(table.advice.numbers, ADVICE)
    assert table.outcomes.numbers[:, 0].tolist() == OUTCOMES
    assert not table.skipped


SAME = {
    "plain": PLAIN,
    "semicolons and decimal commas": SEMICOLONS,
    "semicolons and decimal points": PLAIN.replace(",", ";"),
    "thousands points": re.sub(r";1(\d{3})", r";1.\1", SEMICOLONS),
    "thousands spaces": re.sub(r";1(\d{3})", ";1\xa0\\1", SEMICOLONS),
    "thousands commas": re.sub(r",1(\d{3}\.\d+)", r',"1,\1"', PLAIN),
    "tabs": PLAIN.replace(",", "\t"),
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "spaces": PLAIN.replace(",\n", ",nan\n").replace(",", "  "),
    "byte-order mark": "\ufeff" + PLAIN,
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "title": 'Load, by "region"\n\n' + PLAIN,
    "padded title": "Load,,,\nRows,4,,\n,,,\n" + PLAIN,
    "Excel's hint": "sep=;\n" + SEMICOLONS,
    "blank rows": lines("", HEADER, "", ROWS[0], "  ", ROWS[1], ",,,", *ROWS[2:], ",,,", ""),
    "padded cells": PLAIN.replace(",", " , "),
    "quoted cells": re.sub(r"[^,\n]+", r'"\g<0>"', PLAIN),
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "write.csv": lines(f'"",{HEADER}', *(f'"{i}",{row}' for i, row in enumerate(ROWS, 1))),
    "write.table": lines(HEADER, *(f'"{i}",{row}' for i, row in enumerate(ROWS, 1))),
    "NA": PLAIN.replace(",\n", ",NA\n"),
    "capitals": PLAIN.upper(),
    "total": PLAIN + "Total,4790,4787,3591.25\n",
    "newest first": lines(HEADER, *ROWS[::-1]),
    "day first": dated("%d/%m/%Y"),
    "month first": dated("%m/%d/%y"),
    "month names": dated("%d %b %Y"),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
@pytest.mark.parametrize("named", [{}, {"experts": "North,south", "time": "date"}])
def test_the_same_table_gives_the_same_numbers(read, text, named):
    assert_plain(read(text, outcome="actual", **named))


def test_every_digit_is_kept(read):
    numbers = np.random.default_rng(0).random((200, 2))
    text = lines(*(f"{a!r},{b!r}" for a, b in numbers.tolist()))
    for saved in (text, text.replace(",", ";").replace(".", ",")):
        np.testing.assert_array_equal(read(saved, losses=True).advice.numbers, numbers)


def test_without_a_header_columns_have_numbers(read):
    table = read(lines(*ROWS).replace(",", "\t").replace("\n", "\r\n"), outcome=2)
    assert_plain(table)
    assert table.experts == ["column 3", "column 4"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + PLAIN.replace("1220.5", "12x"), r"line 6, column 'north': '12x' is not"),
        (PLAIN.replace("1220.5", "inf"), r"line 4, column 'north': 'inf' is not a finite"),
        (PLAIN.replace("1220.5", '"12,5"'), r"line 4, column 'north': '12,5' does not have"),
        (PLAIN.replace("1220.5", "1220,5"), "line 4 has more than the table's 4 cells"),
        (PLAIN.replace("1220.5", "1,220,5"), "line 4 has more than the table's 4 cells"),
        (PLAIN.replace("1220.5,", ""), "line 4 has 3 of the table's 4 cells"),
        (PLAIN.replace("1220.5", '"1220.5'), "quote on line 4 is never closed"),
        ('note,actual,a\n"x\ny",1,2\nz,1,3\nz,2,?\n', "line 5, column 'a'"),
        ('actual,a\n"1,234","2,345"\n"3,456",12\n', "the ',' may mark decimals or"),
        ("actual;a\n1.234;2.345\n3.456;12\n", "'.' may mark decimals or thousands"),
        ("actual,a,a\n1,2,3\n", "both called 'a'"),
        ("actul,a\n1,2\n", "Did you mean 'actul'"),
        (HEADER, "a header and no rows"),
        ("", "it is empty"),
        ("actual,a\n,1\n,2\n", "2 with no outcome"),
        (PLAIN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_place(read, text, message):
    with pytest.raises(BoundlabError, match=message):
        read(text, outcome="actual")


@pytest.mark.parametrize(
    ("text", "decimal", "value"),
    [
        ("y;a\n1.234;2.345\n", ",", 2345),
        ("y;a\n1.234;2.345\n", ".", 2.345),
        ("y;a\n1,234;2,345\n", None, 2.345),
        ("y;a\n1,5;2.345\n", None, 2345),
        ('y,a\n1.5,"2,345"\n', None, 2345),
        ("y,a\n1.234,2.345\n", None, 2.345),
        ("y,a\nTRUE,31%\n", None, 0.31),
    ],
)
def test_a_doubtful_number_is_read_by_its_neighbours(read, text, decimal, value):
    assert read(text, outcome="y", experts="a", decimal=decimal).advice.numbers[0, 0] == value


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_reads_back_exactly(value):
    assert number(repr(value), ".") == number(repr(value).replace(".", ","), ",") == value
    assert number(f"{value:,}", ".") == value


@pytest.mark.parametrize("name", ["ordinal_date", "id", "", "Unnamed: 0", "rowIndex"])
def test_an_index_is_left_out_and_named(read, name):
    table = read(f"{name},y,a\n7,0.5,0.4\n8,0.2,0.3\n9,0.1,0.3\n", outcome="y")
    assert table.experts == ["a"]
    assert f"Not taken for experts: {name or 'column 1'}." in table.notes


@pytest.mark.parametrize("cells", [(1, 2, 3), (90210, 10001, 60601)])
def test_it_asks_about_a_column_that_may_be_no_expert(read, cells):
    text = "x,y,a\n{},1.5,1.4\n{},2.2,2.3\n{},0.1,0.3\n".format(*cells)
    with pytest.raises(BoundlabError, match=r"Which columns are experts\? 'x'.* --experts a$"):
        read(text, outcome="y")
    assert read(text, outcome="y", experts="x,a").experts == ["x", "a"]


def test_a_forecast_named_like_a_date_is_not_dropped(read):
    with pytest.raises(BoundlabError, match="'last_week' may be a time"):
        read("y,last_week,a\n90,95,91\n120,90,117\n101,120,99\n", outcome="y")


@pytest.mark.parametrize("first", ["0,1,2", "2019,2020,2021", "0.5,oops,1"])
def test_it_asks_whether_a_doubtful_row_is_the_header(read, first):
    text = f"{first}\n0.5,0.25,1\n0.1,0.75,0\n"
    with pytest.raises(BoundlabError, match="--header or --no-header"):
        read(text, losses=True)
    assert read(text, losses=True, header=True).experts == first.split(",")


def test_dates_that_can_be_read_two_ways(read):
    text = "d,y,a\n01/02/2024,1,0\n02/01/2024,0,1\n"
    for layout in ({"time": "d"}, {}):
        with pytest.raises(BoundlabError, match=r"line \d, column 'd'.*two ways"):
            read(text, outcome="y", **layout)
    assert read(text, outcome="y", dates="day-first").places.tolist() == [3, 2]
    assert read(text, outcome="y", dates="month-first").places.tolist() == [2, 3]


def test_the_order_of_rounds(read):
    shuffled = lines(HEADER, ROWS[1], ROWS[0], *ROWS[2:])
    assert_plain(read(shuffled, outcome="actual", time="date"))
    assert_plain(read(shuffled, outcome="actual"))
    kept = read(SAME["newest first"], outcome="actual", file_order=True)
    assert kept.outcomes.numbers[:, 0].tolist() == OUTCOMES[::-1]
    with pytest.raises(BoundlabError, match="'date' runs backwards"):
        read("step,date,y,a\n1,2024-02-01,0,1\n2,2024-01-01,1,1\n", outcome="y")
    with pytest.raises(BoundlabError, match="line 3, column 'date': '2024-13-03' is not a date"):
        read(PLAIN.replace("01-03", "13-03"), outcome="actual", time="date")


def test_rounds_that_cannot_be_played_are_counted(read):
    table = read("y,a,b\n1,0,1\n,1,1\n0,NA,\nNA,NA,NA\n0,1,\n", outcome="y")
    assert table.places.tolist() == [2, 6]
    assert table.skipped == {"no outcome": 2, "no expert": 1}


LONG = {"round": "race", "expert": "who", "forecast": "p", "outcome": "y"}
POLLS = 'race,who,p,y\nb,"Ash, Inc.",1,5\nb,Elm,2,5\na,elm,3,7\nb,Elm,6,\na,,9,7\n'


@pytest.mark.parametrize(("rule", "value"), [(None, 4), ("first", 2), ("last", 6)])
def test_a_long_table(read, rule, value):
    table = read(POLLS, **LONG, duplicates=rule)
    np.testing.assert_array_equal(table.advice.numbers, [[1, value], [np.nan, 3]])
    assert (table.experts, table.outcomes.numbers.tolist()) == (["Ash, Inc.", "Elm"], [[5], [7]])
    assert len(table.notes) == 3  # the duplicate, the two spellings and the row with no expert


def test_a_long_table_is_filtered_and_checked(read):
    assert read(POLLS, **LONG, experts="elm,Ash, Inc.").experts == ["Elm", "Ash, Inc."]
    with pytest.raises(BoundlabError, match="line 5, column 'p': 'Elm' already has a forecast"):
        read(POLLS, **LONG, duplicates="error")
    with pytest.raises(BoundlabError, match="line 5, column 'y': 'b' has 8 here and 5 on line 2"):
        read(POLLS.replace("6,\n", "6,8\n"), **LONG)


def test_a_rare_round_with_two_outcomes_is_skipped(read):
    rows = [f"r{i},a,0.5,1" for i in range(60)]
    table = read(lines("race,who,p,y", *rows, "r7,b,0.5,0"), **LONG)
    assert table.skipped == {"two outcomes": 1}
    assert "r7" not in table.labels


def test_a_long_table_listed_by_expert_is_played_by_time(read):
    text = "day,who,p,y\n1,a,0,0\n10,a,0,1\n2,b,1,0.5\n10,b,1,1\n"
    assert read(text, **{**LONG, "round": "day"}).labels.tolist() == ["1", "2", "10"]


def test_outcomes_in_a_second_file(read, tmp_path):
    advice = re.sub(r"(?m)^([^,]*),[^,]*", r"\1", PLAIN)
    second = tmp_path / "y.csv"
    second.write_text(lines('"","x"', *(f'"{i}",{y}' for i, y in enumerate(OUTCOMES, 1))))
    assert_plain(read(advice, outcomes=second))
    second.write_text(lines("x", *map(str, OUTCOMES[1:])))
    with pytest.raises(BoundlabError, match=r"4 rows of forecasts and 3 in y\.csv"):
        read(advice, outcomes=second)
    second.write_text(lines("date,x", *(row.rsplit(",", 2)[0] for row in ROWS[::-1])))
    assert_plain(read(advice, outcomes=second))
    assert_plain(read(advice, outcomes=second, round="date"))


def test_a_gap_in_the_outcomes_does_not_shift_them(read, tmp_path):
    (tmp_path / "y.csv").write_text("y\n0.1\n\n0.3\n0.4\n")
    table = read("a,b\n1,1\n0.2,0.2\n,\n0.4,0.4\n", outcomes=tmp_path / "y.csv")
    assert table.outcomes.numbers[:, 0].tolist() == [0.1, 0.4]
    assert table.advice.numbers[:, 0].tolist() == [1, 0.4]


def test_arrays_frames_and_numpy_files(tmp_path):
    days = pd.to_datetime([row[:10] for row in ROWS])
    frame = pd.DataFrame(ADVICE, columns=["a", "b"], index=days).assign(y=OUTCOMES)
    np.save(tmp_path / "x.npy", ADVICE)
    np.save(tmp_path / "y.npy", OUTCOMES)
    np.savez(tmp_path / "both.npz", advice=ADVICE, y=OUTCOMES)
    for source, layout in [
        (ADVICE, {"outcomes": OUTCOMES}),
        (frame[::-1], {"outcome": "y"}),
        (frame.convert_dtypes(), {"outcome": "y"}),
        (frame[["a", "b"]], {"outcomes": frame["y"]}),
        (tmp_path / "x.npy", {"outcomes": tmp_path / "y.npy"}),
        (tmp_path / "both.npz", {"outcome": "y", "experts": "advice"}),
    ]:
        assert_plain(read_forecasts(source, Layout(**layout)))


def test_a_numpy_file_is_never_unpickled(tmp_path):
    np.save(tmp_path / "x.npy", np.array([{}], dtype=object))
    with pytest.raises(BoundlabError, match="not a NumPy file of numbers"):
        read_forecasts(tmp_path / "x.npy", Layout(losses=True))


THOUSANDS = lines("week,actual,a,b", '1,"12,038","11,000","12,500"', '2,"12,100","11,900","12,700"')


@pytest.mark.parametrize("experts", [None, "a,b"])
@pytest.mark.parametrize(("mark", "first"), [(".", 12038), (",", 12.038)])
def test_the_decimal_mark_counts_on_every_path(read, tmp_path, experts, mark, first):
    layout = {"outcome": "actual", "experts": experts, "decimal": mark}
    assert read(THOUSANDS, **layout).outcomes.numbers[0, 0] == first
    frame = pd.read_csv(tmp_path / "t.csv")
    assert read_forecasts(frame, Layout(**layout)).outcomes.numbers[0, 0] == first
    beside = Layout(outcomes=tmp_path / "t.csv", outcome="actual", decimal=mark, header=True)
    assert read_forecasts(np.full((2, 2), first), beside).outcomes.numbers[0, 0] == first


@pytest.mark.parametrize("option", [{"decimal": "."}, {"header": True}])
def test_an_option_for_text_is_refused_without_any(option):
    with pytest.raises(BoundlabError, match=r"appl\w+ only to"):
        read_forecasts(np.eye(2), Layout(losses=True, **option))


def test_two_files_are_matched_by_a_column_given_by_number(read, tmp_path):
    (tmp_path / "y.csv").write_text("b,0.25\na,0.75\n")
    table = read("a,0.1,0.2\nb,0.3,0.4\n", outcomes=tmp_path / "y.csv", round=1)
    assert table.outcomes.numbers[:, 0].tolist() == [0.75, 0.25]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("£12,038", 12038),
        ("$10.50", 10.5),
        ("-$1,200.50", -1200.5),
        ("$ -3", -3),
        ("1.204,50 €", 1204.5),
    ],
)
@pytest.mark.parametrize("separator", ",;")
def test_amounts_of_money(read, cell, value, separator):
    row = separator.join([f'"{cell}"'] * 3)
    table = read(lines(separator.join("yab"), row, row), outcome="y")
    assert (table.experts, table.advice.numbers.tolist()) == (["a", "b"], [[value] * 2] * 2)


@pytest.mark.parametrize("cell", ["$", "-$", "$5%", "$5€", "$$5", "$nan", "5$5"])
def test_a_currency_sign_makes_no_number_of_anything_else(cell):
    assert number(cell, ".") is None


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Jan 5,$1.50,$2,€3", "line 2, column 'b': '€3' is in €, and other cells are in $"),
        ("Jan 5,USD 1,USD 2,USD 3", "line 2, column 'y': 'USD 1' is not a finite number"),
        ("Jan 5,1,2kg,3kg", "No other column holds numbers: 'b' has '3kg'"),
    ],
)
def test_a_cell_in_other_units_is_named(read, row, message):
    with pytest.raises(BoundlabError, match=re.escape(message)):
        read(lines("when,y,a,b", row, row), outcome="y")


def test_two_files_share_one_currency(read, tmp_path):
    (tmp_path / "y.csv").write_text("y\n£1\n£2\n", encoding="utf-8")
    with pytest.raises(BoundlabError, match=r"y\.csv, line 2, column 'y': '£1' is in £"):
        read("a,b\n$1,$2\n$2,$1\n", outcomes=tmp_path / "y.csv")


@pytest.mark.parametrize("marker", ["-999", "-9999.0", "-99.9", "99999"])
def test_it_asks_about_a_number_that_may_mark_a_missing_value(read, marker):
    text = PLAIN.replace(",\n", f",{marker}\n")
    with pytest.raises(BoundlabError, match=r"line 3, column 'south'.* --missing none"):
        read(text, outcome="actual")
    assert_plain(read(text, outcome="actual", missing=marker))
    assert read(text, outcome="actual", missing="none").advice.numbers[1, 1] == float(marker)


def test_a_marker_among_the_outcomes_of_a_second_file(saved):
    files = {"id": [998, 999, 5], "a": [4, 9, 7]}, {"id": [998, 999, 5], "y": [999, 8, 6]}
    with pytest.raises(BoundlabError, match=r"y\.csv, line 2.* --missing 999"):
        saved(*files)
    table = saved(*files, missing=999)
    assert (table.outcomes.numbers.tolist(), table.skipped) == ([[8], [6]], {"no outcome": 1})


def test_a_marker_is_found_before_duplicates_are_averaged(read):
    with pytest.raises(BoundlabError, match="--missing -999"):
        read(POLLS.replace("Elm,6", "Elm,-999"), **LONG)


@pytest.mark.parametrize("cells", [[70, 99, 85], [-99, 40, -60], [999, 420, 730]])
def test_nines_among_like_values_are_numbers(saved, cells):
    table = saved({"y": [cell / 1.1 for cell in cells], "a": cells})
    assert table.advice.numbers[:, 0].tolist() == cells


def test_percentages_are_not_mixed_with_plain_points(saved):
    with pytest.raises(BoundlabError, match=r"line 2, column 'y': '31' has no percent sign"):
        saved({"y": [31, 45, 52], "a": ["30%", "47%", "50%"]})
    with pytest.raises(BoundlabError, match=r"line 3, column 'a': '47' has no percent sign"):
        saved({"y": [1, 0, 1], "a": ["30%", "47", "50%"]})
    assert saved({"y": [0.31, 0.45], "a": ["30%", "47%"]}).advice.numbers[0, 0] == 0.3


def test_names_that_differ_in_case_and_forecast_side_by_side_are_two_experts(saved):
    table = {"t": [1, 1, 2, 2, 3, 3], "who": [*"mM"] * 3, "p": [0.2, 0.7] * 3, "y": 1}
    assert saved(table, round="t", expert="who", forecast="p").experts == ["m", "M"]


@pytest.mark.parametrize(("separator", "mark"), [(";", ","), ("\t", "."), (",", ".")])
def test_thousands_beside_hundreds_are_not_taken_for_decimals(tmp_path, separator, mark):
    text = "y a\n987 1'040\n1'012 960\n995 1'001\n1'107 975"
    (path := tmp_path / "t.csv").write_text(text.replace(" ", separator).replace("'", mark))
    with pytest.raises(BoundlabError, match=r"line 4, column 'a'.* may be in thousands"):
        read_forecasts(path, Layout(outcome="y"))
    found = read_forecasts(path, Layout(outcome="y", decimal=".,".replace(mark, "")))
    assert found.outcomes.numbers[:, 0].tolist() == [987, 1012, 995, 1107]
