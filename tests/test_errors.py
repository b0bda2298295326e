"""Advice names an option as its reader would type it."""

import ast
import re
from functools import partial
from pathlib import Path

import pytest

import boundlab
from boundlab.advice import option, with_spelling
from boundlab.errors import BoundlabError


@pytest.mark.parametrize(
    ("arguments", "python", "command"),
    [
        (("loss",), "`loss`", "--loss"),
        (("file_order", True), "file_order=True", "--file-order"),
        (("header", False), "header=False", "--no-header"),
        (("range", (0.0, 2.5)), "range=(0.0, 2.5)", "--range 0 2.5"),
        (("assume", ["n > 1", "k"]), "assume=['n > 1', 'k']", '--assume "n > 1" --assume k'),
        (("params", {"a": 1, "b": "$x"}), "params={'a': 1, 'b': '$x'}", "--set a=1 --set 'b=$x'"),
    ],
)
def test_both_spellings(arguments, python, command):
    assert option(*arguments) == python
    assert with_spelling(True, partial(option, *arguments)) == command


def test_python_is_advised_in_python():
    with pytest.raises(BoundlabError) as caught:
        boundlab.check("hedge", "regret <= 1/(n - 1)")
    advice = ast.literal_eval(re.search(r"assume=(\[.*\])", str(caught.value))[1])
    assert boundlab.check("hedge", "regret <= 1/(n - 1)", assume=advice).verdict == "refuted"


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_error_in_another_process_is_spelt_for_the_command_line(cli, jobs):
    Path("own.py").write_text("class L:\n  __init__ = weights = update = lambda self, *_: None")
    arguments = "--loss", "square", "--jobs", jobs, "--budget", 500_000
    code, *printed = cli("check", "own.py:L", "regret <= 1", *arguments)
    assert code == 2 and "--set prediction=draw" in "".join(printed)
