"""An output replaces an earlier one, and nothing else."""

from pathlib import Path

import pytest

CHECK = ["check", "halving", "loss <= best", "--budget", "200"]
PROVE = ["prove", "ln(1 + x) >= x - x^2", "--assume", "x >= -1/2", "--certificate", "c"]


@pytest.mark.parametrize(
    ("file", "arguments"),
    [
        ("my.py", ["check", "my.py:Learner", "hedge", "--junit-xml", "my.py"]),
        ("pyproject.toml", ["check", "--junit-xml", "pyproject.toml"]),
        ("w.json", ["replay", "w.json", "--junit-xml", "w.json"]),
        ("a.tex", [*CHECK, "--report", "a.tex"]),
        ("a.html", [*CHECK, "--report", "a.html"]),
        ("a-parts/table-summary.tex", [*CHECK, "--report", "a.tex"]),
        ("a.tex", ["replay", "w.json", "--report", "a.tex"]),
        ("a.tex", ["sharpen", "halving", "loss <= C*best", "--report", "a.tex"]),
        ("a.tex", ["worst-case", "hedge", "--report", "a.tex"]),
        ("a.tex", ["audit", "table.csv", "--report", "a.tex"]),
        ("reports/report.tex", ["report", "--quick"]),
        ("reports/catalogue.html", ["report", "--quick"]),
    ],
)
def test_another_file_is_kept_and_no_work_is_done(cli, file, arguments):
    (path := Path(file)).parent.mkdir(exist_ok=True)
    path.write_text("mine")
    code, out, err = cli(*arguments)
    assert (code, out, path.read_text()) == (2, "", "mine") and f"overwrite {path}" in err


def test_two_outputs_need_two_files(cli):
    assert "would overwrite" in cli(*CHECK, "--report", "a.html", "--junit-xml", "a.html")[2]


@pytest.mark.parametrize("report", ["a.tex", "a.html"])
def test_an_empty_file_or_an_earlier_output_is_replaced(cli, report):
    arguments = [*CHECK, "--report", report, "--junit-xml", "j.xml"]
    Path("j.xml").touch()
    assert cli(*arguments)[0] == 1
    Path(report).write_bytes(Path(report).read_bytes().replace(b"\n", b"\r\n"))
    assert cli(*arguments)[0] == 1
    Path(report).unlink()
    assert cli(*arguments)[0] == 1 and Path(report).exists()


def test_a_certificate_replaces_only_a_certificate(cli):
    Path("c").mkdir()
    (mine := Path("c/Bounds.v")).write_text("mine")
    assert cli(*PROVE)[0] == 2
    assert ([*Path("c").iterdir()], mine.read_text()) == ([mine], "mine")
    mine.unlink()
    assert cli(*PROVE)[0] == cli("prove", "x^2 >= 0", "--certificate", "c")[0] == 0
