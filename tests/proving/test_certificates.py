"""Coq accepts what the scalar prover exports, as a statement of the inequality itself."""

import re
import subprocess
import typing

import pytest
from click.testing import CliRunner

from boundlab.cli.check import prove as prove_command
from boundlab.errors import BoundlabError
from boundlab.proving.coq import algebra
from boundlab.proving.coq.build import STANDARD_AXIOMS, axioms
from boundlab.proving.coq.certificate import PRELUDE, export, write_project
from boundlab.proving.coq.library import source
from boundlab.proving.inequalities import prove
from boundlab.proving.scalar.steps import Step
from tests.needs import program
from tests.proving.scalar_corpus import HOEFFDING, STEPS, attempt


def coqc(folder, file):
    command = [program("coqc"), "-Q", ".", "Boundlab", file]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A certificate that `prove` wrote, compiled, with what Coq printed last."""
    folder = tmp_path_factory.mktemp("certificate")
    prove("ln(n) <= n - 1 <= R", assume="R > n", params={"R": "y"}, certificate=folder)
    for file in (folder / "_CoqProject").read_text().split()[3:]:
        result = coqc(folder, file)
        assert result.returncode == 0, result.stderr
    return folder, result.stdout


def kinds(proof):
    return {type(proof.step)}.union(*map(kinds, proof.parts))


@pytest.mark.slow
def test_a_certificate_uses_only_the_standard_axioms(project):
    assert axioms(project[1]) <= STANDARD_AXIOMS


@pytest.mark.slow
def test_coq_accepts_every_kind_of_step(project):
    proved = [attempt(*case) for case in (*STEPS, HOEFFDING[0])]
    proved += [attempt("ln(k - j) >= 0", "j < k", whole="jk"), attempt("x > 2", "1 < x < 0")]
    used = set().union(*(kinds(proof) for each in proved for proof in each.proofs))
    assert used == set(typing.get_args(Step))
    text = "\n\n".join(export(each, f"case{i}") for i, each in enumerate(proved))
    write_project(project[0], {"Steps": text})
    result = coqc(project[0], "Steps.v")
    assert result.returncode == 0, result.stderr


@pytest.mark.slow
def test_coq_refuses_a_statement_that_was_changed(project):
    text = export(attempt("ln(x) <= x - 1", "x > 0"), "it")
    write_project(project[0], {"Changed": text.replace("ln x_ <= x_ - 1.", "ln x_ <= x_ - 2.")})
    assert coqc(project[0], "Changed.v").returncode


def test_the_theorems_are_the_inequality_and_its_conditions_as_written():
    text = export(attempt("ifpos(x, y/x*x, y) >= y", "0 <= y"), "it")
    assert re.findall(r"Theorem (.*)", text) == [
        "it_defined_1 (x_ y_ : R) : 0 <= y_ -> x_ > 0 -> x_ <> 0.",
        "it (x_ y_ : R) : 0 <= y_ -> ifpos x_ (y_ / x_ * x_) y_ >= y_.",
    ]


@pytest.mark.parametrize("name", PRELUDE)
def test_the_prelude_assumes_nothing(name):
    text = source(f"{name}.v")
    assert not re.findall(r"\b(?:Admitted|admit|Axioms?|Parameters?|Conjecture|Unset)\b", text)


def test_a_step_that_cannot_be_exported_is_named(monkeypatch, tmp_path):
    with pytest.raises(BoundlabError, match=r"harmonic\(n, 1\) <= n is proved, but not"):
        prove("harmonic(n, 1) <= n", certificate=tmp_path)
    monkeypatch.setattr(algebra, "_EFFORT", 0)
    with pytest.raises(algebra.NotExportedError, match="polynomial step"):
        prove("x^2 + 1 >= x", certificate=tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_command_writes_a_certificate_only_for_a_proof(tmp_path):
    CliRunner().invoke(prove_command, ["x^2 >= x", "--certificate", str(tmp_path)])
    assert not list(tmp_path.iterdir())
    CliRunner().invoke(prove_command, ["x^2 >= 0", "--certificate", str(tmp_path)])
    assert "Theorem inequality (x_ : R) : x_ ^ 2 >= 0." in (tmp_path / "Inequality.v").read_text()


def test_another_project_is_not_overwritten(tmp_path):
    (tmp_path / "_CoqProject").write_text("-Q . Mine\n")
    with pytest.raises(BoundlabError, match="another Coq project"):
        prove("x^2 >= 0", certificate=tmp_path)
