"""What docs/architecture.md promises: an open core, and a judge that knows nobody by name."""

import ast
import doctest
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import boundlab
from boundlab.comparators import COMPARATORS
from boundlab.formulas.symbols import SYMBOLS
from boundlab.learners import LEARNERS
from tests.needs import ROOT
from tests.test_docs import FLAGS, blocks

PACKAGE, PAGE = Path(boundlab.__file__).parent, ROOT / "docs" / "architecture.md"
EXAMPLES = [*zip(blocks(PAGE, "python"), blocks(PAGE, "shell-session"), strict=True)]


def path_of(module):
    return module.partition("\n")[0].removeprefix("# ")


@pytest.mark.slow
@pytest.mark.parametrize(("module", "session"), EXAMPLES, ids=[path_of(m) for m, _ in EXAMPLES])
def test_one_new_module_is_enough(module, session, tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "boundlab")
    (tmp_path / path_of(module)).write_text(module)

    def printed(*arguments):
        command = [sys.executable, "-m", "boundlab", *arguments]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return done.stdout + done.stderr

    for example in session.split("$ boundlab ")[1:]:
        command, _, shown = example.partition("\n")
        output = printed(*shlex.split(command))
        assert doctest.OutputChecker().check_output(shown, output, FLAGS), output
    (witness,) = tmp_path.glob(".boundlab/counterexamples/*.json")
    assert printed("replay", witness).startswith("refuted")


@pytest.mark.parametrize(
    "path", [*PACKAGE.glob("judge/*.py"), *PACKAGE.glob("search/*.py")], ids=lambda path: path.name
)
def test_the_judge_and_the_search_name_no_learner_comparator_or_symbol(path):
    nodes = [*ast.walk(ast.parse(path.read_text()))]
    texts = {node.value for node in nodes if isinstance(node, ast.Constant)}
    assert not texts & {*LEARNERS, *COMPARATORS, *SYMBOLS} - {"n", "T", "loss", "best"}
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    kinds = tuple(f"boundlab.{name}" for name in ("learners", "comparators", "quantities"))
    assert not [module for module in imported if module.startswith(kinds)]
