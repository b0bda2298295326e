"""Every example in the manual is run, and every pasted output compared."""

import doctest
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.needs import ROOT, program

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
FENCE = re.compile(r'^```([\w-]+)(?: title="(.+?)")?\n(.*?)^```', re.M | re.S)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return [text for kind, _, text in FENCE.findall(page.read_text()) if kind == language]


def pages_with(language, words=""):
    found = [page for page in PAGES if any(words in text for text in blocks(page, language))]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pytest.fixture
def beside_examples(page, cli):
    if re.search(r"\bexamples/", page.read_text()):
        shutil.copytree(ROOT / "examples", "examples")
    return cli


def output_of(command, cli):
    """What a command prints. boundlab runs in this process, which saves importing it each time."""
    if command.startswith("boundlab "):
        return "".join(cli(*shlex.split(command, comments=True)[1:])[1:])
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path}
    done = subprocess.run(command, shell=True, env=environment, capture_output=True, text=True)
    return done.stdout + done.stderr


def follow(page, cli, *, coq):
    """Read a page as a user would: save each block that has a title, and type each command.

    It takes either the sessions that run Coq, or the others.
    """
    for language, title, text in FENCE.findall(page.read_text()):
        if title:
            Path(title).write_text(text)
        if language == "console" and coq == ("coq_makefile" in text):
            for example in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.M)[1:]:
                command, _, shown = example.partition("\n")
                printed = output_of(command, cli)
                matches = doctest.OutputChecker().check_output(shown, printed, FLAGS)
                assert matches, f"{command}\n{printed}"


@pytest.mark.slow
@pages_with("console")
def test_commands_print_what_the_page_shows(page, beside_examples):
    follow(page, beside_examples, coq=False)


@pytest.mark.slow
@pages_with("console", "coq_makefile")
def test_coq_accepts_the_certificates_that_the_page_writes(page, beside_examples):
    program("coq_makefile")
    follow(page, beside_examples, coq=True)


@pytest.mark.slow
@pages_with("pycon")
def test_python_gives_what_the_page_shows(page, beside_examples):
    text, report = "\n".join(blocks(page, "pycon")), []
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    outcome = doctest.DocTestRunner(optionflags=FLAGS).run(examples, out=report.append)
    assert outcome.attempted and not outcome.failed, "".join(report)


@pytest.mark.parametrize(
    ("page", "language", "example"),
    [("bandits.md", "python", "test_river_exp3.py"), ("rules.md", "toml", "rules.toml")],
)
def test_a_quoted_example_is_what_its_file_says(page, language, example):
    assert blocks(ROOT / "docs" / page, language)[0] in (ROOT / "examples" / example).read_text()


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), flags=re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_readme_links_to_every_page():
    linked = re.findall(r"\]\(([\w/-]+\.md)", (ROOT / "README.md").read_text())
    assert {ROOT / name for name in ["README.md", *linked]} == {*PAGES}


@pytest.mark.parametrize("name", ["api", "catalogue"])
def test_a_generated_page_is_current(name):
    page = runpy.run_path(str(ROOT / "docs" / f"make_{name}.py"))["page"]()
    assert (ROOT / "docs" / f"{name}.md").read_text() == page, f"run docs/make_{name}.py"
