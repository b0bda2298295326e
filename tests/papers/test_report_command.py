"""boundlab report, at its quick size."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.reporting.programs import compiled, in_chromium, text_of


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A folder with the quick report in reports/, and its JSON."""
    folder = tmp_path_factory.mktemp("made")
    command = [sys.executable, "-m", "boundlab", "report", "--quick", "--json", "--jobs", "1"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
    (folder / "saved.json").write_bytes(done.stdout)
    return folder


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def saved(made):
    return json.loads((made / "saved.json").read_bytes())


def test_the_theorems_stand_and_the_errata_fall(made):
    verdicts = [r["verdict"] for r in saved(made)["results"]]
    assert verdicts == ["proved"] * 4 + ["refuted"] * 2 + ["proved"]
    (page,) = made.rglob("report.html")
    assert "boa: regret" in page.read_text().rpartition(">Rules<")[2]
    assert all(game["T"] >= 20 for game in saved(made)["study"]["long_games"].values())


def test_saved_json_rebuilds_every_byte(made, cli, tmp_path):
    code, out, _ = cli("report", "--from", made / "saved.json", "--out", "again", "--json")
    assert (code, json.loads(out)["study"]) == (0, saved(made)["study"])
    assert contents(tmp_path / "again") == contents(made / "reports")


def test_no_file_names_this_machine_or_the_date(made):
    for content in contents(made / "reports").values():
        assert str(made.parent).encode() not in content
        assert b"CreationDate" not in content and b"dc:date" not in content


def test_the_page_fits_a_phone_and_needs_no_network(made, tmp_path):
    seen = in_chromium(made / "reports/report.html", tmp_path)
    assert (seen["overflow"], seen["scripts"], seen["repeated"]) == (0, 0, 0)
    assert seen["fetched"] == seen["outside"] == seen["dangling"] == seen["clipped"] == []
    assert seen["fractions"] and all(seen["fractions"])
    assert len(seen["plots"]) > 30 and min(seen["plots"]) > 140
    assert seen["cells"][:4] == ["Claim", "Verdict", "How it is known", "Tightness"]


def test_the_latex_compiles_within_its_margins(made, tmp_path):
    shutil.copytree(made / "reports", tmp_path / "reports")
    assert "Overfull" not in compiled(tmp_path / "reports/report.tex")
    assert "Static Expert does not recover" in text_of(tmp_path / "reports/report.pdf")


def test_a_paper_elsewhere_can_input_the_parts(made, tmp_path):
    shutil.copytree(made / "reports/report-parts", tmp_path / "deep/parts")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{amsmath,array,booktabs,graphicx,xcolor}"
        r"\begin{document}Text.\input{deep/parts/table-summary}\input{deep/parts/figure-bits}"
        r"\end{document}"
    )
    assert "Overfull" not in compiled(tmp_path / "paper.tex")
    text = text_of(tmp_path / "paper.pdf")
    assert "Tightness" in text and "shifts, k" in text


def test_each_replay_command_works(made, cli, monkeypatch):
    page = (made / "reports/report.html").read_text(encoding="utf-8")
    commands = re.findall("<pre>boundlab (.*?)</pre>", page)
    assert len(commands) == 2
    monkeypatch.chdir(made / "reports")
    for command in commands:
        code, out, _ = cli(*shlex.split(command))
        assert code == 1 and out.startswith("refuted")


def test_a_saved_check_rebuilds_its_report_and_its_exit_code(cli, tmp_path):
    claim = "weighted-majority", "loss <= 2.41*(m_star + ln(n))"
    _, out, _ = cli("check", *claim, "--json", "--jobs", "1", "--report", "first.html")
    (tmp_path / "saved.json").write_text(out)
    code, out, _ = cli("report", "--from", "saved.json")
    assert code == 1 and out.startswith("refuted: weighted-majority")
    assert (tmp_path / "reports/report.html").read_bytes() == (tmp_path / "first.html").read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved["study"].pop("worlds"),
        lambda saved: saved["study"]["bits"][0].update(n=r"\input{x}"),
        lambda saved: saved["study"].update(experiments=[]),
        lambda saved: saved["results"][0].update(tightness="high"),
        lambda saved: saved.update(results=[]),
    ],
)
def test_a_damaged_file_is_an_error_and_writes_nothing(made, cli, tmp_path, damage):
    document = saved(made)
    damage(document)
    (tmp_path / "saved.json").write_text(json.dumps(document))
    code, _, err = cli("report", "--from", "saved.json")
    assert code == 2 and "saved.json" in err and "Traceback" not in err
    assert not (tmp_path / "reports").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--from", "absent.json"], "Cannot read absent.json"),
        (["--from", "file", "--seed", "0"], "leave out --seed"),
        (["--out", "file/below"], "Cannot write to file/below"),
        (["--budget", "0"], "budget"),
        (["--seed", "-1"], "seed"),
        (["--jobs", "0"], "jobs"),
    ],
)
def test_bad_usage_is_refused_before_the_work(cli, tmp_path, arguments, message):
    (tmp_path / "file").touch()
    code, _, err = cli("report", *arguments)
    assert code == 2 and message in err and "Traceback" not in err
