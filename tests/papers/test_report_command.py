"""boundlab report, at its quick size."""

import html
import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from boundlab.bounds.catalogue import CATALOGUE
from boundlab.papers.experiments import study
from boundlab.papers.report import folder
from boundlab.reporting.rules import TITLES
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


@pytest.mark.slow
def test_the_theorems_stand_and_the_errata_fall(made):
    assert [r["verdict"] for r in saved(made)["results"]] == ["proved"] * 9 + ["refuted"] * 3 + [
        "proved"
    ]
    games = saved(made)["study"]["long_games"].values()
    assert games and all(game["T"] >= 20 for game in games)


@pytest.mark.slow
def test_the_main_report_is_written_before_the_rest_is_checked(made, cli, tmp_path, monkeypatch):
    results, found = folder.read_saved(made / "saved.json")
    monkeypatch.setattr(study, "run_main", lambda *_, **__: (results, found))
    monkeypatch.setattr(study, "run_rest", lambda *_, **__: signal.raise_signal(signal.SIGINT))
    for options, expected in (([], 130), (["--no-catalogue"], 0)):
        code, out, _ = cli("report", "--out", expected, *options)
        written = contents(tmp_path / str(expected))
        assert code == expected and out.startswith("Wrote")
        assert written.items() < contents(made / "reports").items()
        assert {path.stem for path in written if path.suffix == ".html"} == {"report"}


def rebuilt(made, cli, tmp_path, change):
    """The main report's page, after a change to the saved run."""
    document = saved(made)
    change(document)
    (tmp_path / "saved.json").write_text(json.dumps(document))
    cli("report", "--from", "saved.json", "--no-catalogue")
    return (tmp_path / "reports/report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_findings_follow_the_checks_and_the_measurements(made, cli, tmp_path):
    def change(document):
        document["results"][-2].update(verdict="unrefuted", witness=None)
        for row in document["study"]["growth"]["fixed-share.bits"].values():
            for measured in row:
                measured["worst"]["regret"] = 0.125
        document["study"]["growth"]["weighted-majority.half"]["T"][0]["worst"]["regret"] = 1e6

    before = (made / "reports/report.html").read_text(encoding="utf-8")
    after = rebuilt(made, cli, tmp_path, change)
    assert "Neither count is a bound" in before and "Neither count is a bound" not in after
    for words in ("has regret 0.1 on the worst", " at 0 of the ", "The bound was broken"):
        assert words in after and words not in before


@pytest.mark.slow
def test_a_run_saved_by_an_earlier_release_still_makes_a_report(made, cli, tmp_path):
    page = rebuilt(made, cli, tmp_path, lambda document: document["study"].pop("growth"))
    assert "Static Expert does not recover" in page and "ordinary data" not in page


@pytest.mark.slow
def test_saved_json_rebuilds_every_byte(made, cli, tmp_path):
    code, out, _ = cli("report", "--from", made / "saved.json", "--out", "again", "--json")
    assert (code, json.loads(out)["study"]) == (0, saved(made)["study"])
    assert contents(tmp_path / "again") == contents(made / "reports")


@pytest.mark.slow
def test_no_file_names_this_machine_or_the_date(made):
    for content in contents(made / "reports").values():
        assert str(made.parent).encode() not in content
        assert b"CreationDate" not in content and b"dc:date" not in content


@pytest.mark.slow
@pytest.mark.parametrize("name", ["report", "catalogue"])
def test_the_page_fits_a_phone_and_needs_no_network(made, tmp_path, name):
    seen = in_chromium(made / f"reports/{name}.html", tmp_path)
    assert (seen["overflow"], seen["scripts"], seen["repeated"]) == (0, 0, 0)
    assert seen["fetched"] == seen["outside"] == seen["dangling"] == []
    assert seen["clipped"] == seen["collisions"] == []
    assert seen["fractions"] and all(seen["fractions"])
    assert len(seen["plots"]) > 30 and min(seen["plots"]) > 140


@pytest.mark.slow
@pytest.mark.parametrize("width", [360, 1280])
def test_the_catalogue_keeps_its_menu_in_view_and_indexes_each_formula(made, tmp_path, width):
    seen = in_chromium(made / "reports/catalogue.html", tmp_path, width)
    assert seen["menu"] == [0]
    titles, formulas = (seen["cells"][column : 4 * 14 : 4] for column in (4, 5))
    named = [CATALOGUE[x["theorem"]].title for x in saved(made)["results"] if x["theorem"]]
    assert {x.removeprefix("Erratum: ") for x in titles} == {*named, TITLES["boa"]}
    assert seen["index"] == [0]
    assert "2.41" in formulas[0] and all("≤" in x or "=" in x for x in formulas)


@pytest.mark.slow
def test_the_catalogue_is_in_a_readers_words(made):
    page = html.unescape((made / "reports/catalogue.html").read_text(encoding="utf-8"))
    assert "square loss, Vovk's prediction" in page and "prediction vovk" not in page


@pytest.mark.slow
@pytest.mark.parametrize("name", ["report", "catalogue"])
def test_the_latex_compiles_within_its_margins(made, tmp_path, name):
    shutil.copytree(made / "reports", tmp_path / "reports")
    assert "Overfull" not in compiled(tmp_path / f"reports/{name}.tex")


@pytest.mark.slow
def test_the_first_page_has_the_four_bounds_and_there_are_at_most_14(made, tmp_path):
    shutil.copytree(made / "reports", tmp_path / "reports")
    compiled(tmp_path / "reports/report.tex")
    for pdf in (tmp_path / "reports/report.pdf", Path(__file__).parents[2] / "reports/report.pdf"):
        first, *others = text_of(pdf).split("\f")[:-1]
        assert re.findall(r": (proved|refuted)", first) == ["proved"] * 2 + ["refuted"] * 2
        assert "2.41" in first and first.count("ordinary data") >= 4
        assert len(others) < 14 and "Bagnell" in others[-1]


@pytest.mark.slow
def test_a_paper_elsewhere_can_input_the_parts(made, tmp_path):
    shutil.copytree(made / "reports/report-parts", tmp_path / "deep/parts")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{amsmath,array,booktabs,graphicx,xcolor}"
        r"\begin{document}Text.\input{deep/parts/table-corrections}"
        r"\input{deep/parts/figure-bits}\input{deep/parts/figure-headlines}\end{document}"
    )
    assert "Overfull" not in compiled(tmp_path / "paper.tex")
    text = text_of(tmp_path / "paper.pdf")
    assert "Tightness" in text and "shifts, k" in text


@pytest.mark.slow
def test_each_replay_command_works(made, cli, monkeypatch):
    page = (made / "reports/catalogue.html").read_text(encoding="utf-8")
    commands = re.findall("<pre>boundlab (.*?)</pre>", page)
    assert len(commands) == 3
    monkeypatch.chdir(made / "reports")
    for command in commands:
        code, out, _ = cli(*shlex.split(command))
        assert code == 1 and out.startswith("refuted")


def test_a_saved_check_rebuilds_its_report_and_its_exit_code(cli, tmp_path):
    claim = "weighted-majority", "loss <= 2.41*(m_star + ln(n))"
    _, out, _ = cli("check", *claim, "--json", "--jobs", "1", "--report", "first.html")
    (tmp_path / "saved.json").write_text(out)
    code, out, _ = cli("report", "--from", "saved.json")
    assert code == 1 and "\nrefuted: weighted-majority" in out
    assert (tmp_path / "reports/report.html").read_bytes() == (tmp_path / "first.html").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved["study"].pop("worlds"),
        lambda saved: saved["study"]["bits"][0].update(n=r"\input{x}"),
        lambda saved: saved["study"].update(experiments=[]),
        lambda saved: saved["study"]["growth"]["uniform-past.bits"].pop("T"),
        lambda saved: saved["study"].update(majority=[]),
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


@pytest.mark.slow
def test_the_worst_game_is_the_worst_of_both_searches(made):
    results, found = folder.read_saved(made / "saved.json")
    tracker = next(x for x in results if x.theorem == "fixed-share")
    slack = replace(tracker, tightness=0.01, closest=replace(tracker.closest, T=1))
    plan = replace(study.QUICK, claims=["fixed-share"])
    [result], found = study.run_rest(plan, [slack], found, jobs=1)
    assert result.tightness == pytest.approx(result.closest.lhs / result.closest.rhs)
    assert result.tightness > 0.5 and result.closest.T >= 20 and not found.long_games
    assert result.assumptions == tracker.assumptions
