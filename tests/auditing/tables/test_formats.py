"""Excel and Parquet files are read as the same table in CSV would be."""

import sys

import pandas as pd
import pytest

from boundlab.auditing.tables.layout import Layout
from boundlab.auditing.tables.read import read_forecasts
from boundlab.errors import BoundlabError

pytestmark = pytest.mark.usefixtures("flags")

Y = [0.3, 1.234, 0.1, 0.6]
TABLE = pd.DataFrame({"d": pd.date_range("2024-01-30", periods=4), "y": Y, "a": [1, None, 2, 4]})
WRITERS = {"t.xlsx": pd.DataFrame.to_excel, "t.parquet": pd.DataFrame.to_parquet}


def read(path, **layout):
    return read_forecasts(path, Layout(outcome="y", **layout))


@pytest.mark.parametrize("name", WRITERS)
def test_dates_numbers_and_gaps(tmp_path, name):
    WRITERS[name](TABLE[::-1].assign(b=0.5).set_index("d"), tmp_path / name)
    table = read(tmp_path / name)
    assert (table.experts, table.outcomes.numbers[:, 0].tolist()) == (["a", "b"], Y)
    assert pd.isna(table.advice.numbers[:, 0]).tolist() == [False, True, False, False]


def test_a_bad_cell_is_named_by_its_row_in_the_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        TABLE.assign(a=[1, 2, "oops", 4]).to_excel(book, startrow=3, startcol=1, index=False)
        book.sheets["Sheet1"]["A2"] = "Forecasts,\nby day"
    with pytest.raises(BoundlabError, match=r"t\.xlsx, row 7, column 'a': 'oops'"):
        read(tmp_path / "t.xlsx")


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        TABLE[:1].to_excel(book, sheet_name="old", index=False)
        TABLE.to_excel(book, sheet_name="new", index=False)
    with pytest.raises(BoundlabError, match=r"sheets old, new.*--sheet old"):
        read(tmp_path / "t.xlsx")
    assert len(read(tmp_path / "t.xlsx", sheet="new").rows) == 3
    with pytest.raises(BoundlabError, match="only to Excel"):
        read(TABLE, sheet="new")


@pytest.mark.parametrize(
    ("name", "library", "extra"),
    [("t.xlsx", "openpyxl", "excel"), ("t.parquet", "pyarrow", "parquet")],
)
def test_a_damaged_file_and_a_missing_extra(tmp_path, monkeypatch, name, library, extra):
    (tmp_path / name).write_text("y,a\n1,2")
    with pytest.raises(BoundlabError, match="it is not a"):
        read(tmp_path / name)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(BoundlabError, match=rf"boundlab\[{extra}\]"):
        read(tmp_path / name)


def test_an_error_in_a_workbook_is_read_as_its_text(tmp_path):
    def written(error):
        table = pd.DataFrame({"y": [0.3, 0.9, 0.1], "a": [0.2, error, 0.4], "b": [0.5, 0.6, None]})
        table.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
        return tmp_path / "t.xlsx"

    with pytest.raises(BoundlabError, match="row 5, column 'a': '#DIV/0!' is not a finite number"):
        read(written("#DIV/0!"))
    gaps = pd.isna(read(written("#N/A")).advice.numbers)
    assert gaps.tolist() == [[False, False], [True, False], [False, True]]


def test_a_formula_with_no_saved_value_is_no_gap(tmp_path):
    TABLE.assign(b=[1, "=B3*2", 3, 4]).to_excel(tmp_path / "t.xlsx", index=False)
    with pytest.raises(BoundlabError, match="the formula in D3 has no saved value"):
        read(tmp_path / "t.xlsx")
