"""Coq accepts a proof about a rule, as a theorem about that rule and no other."""

import re
import subprocess

import pytest

import boundlab
from boundlab.learners.rules.files import built_in_rules
from boundlab.proving.coq import algebra
from boundlab.proving.coq.build import STANDARD_AXIOMS, axioms
from boundlab.proving.rules.certificate import write_certificate
from tests.needs import program
from tests.proving.rule_tables import EXPONENTIAL, TRUE, attempt

COMPILED = [name for name in TRUE if name not in ("wide-range", "looser", "line", "mixture")]


def coqc(folder, *files):
    """Compile these files in order, and give the result for the first that fails, or the last."""
    for file in files:
        command = [program("coqc"), "-Q", ".", "Boundlab", file]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
        if result.returncode:
            break
    return result


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A folder in which the files that all certificates share are compiled."""
    folder = tmp_path_factory.mktemp("rule")
    write_certificate(attempt(EXPONENTIAL), folder)
    result = coqc(folder, *(folder / "_CoqProject").read_text().split()[3:-2])
    assert result.returncode == 0, result.stderr
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("name", COMPILED)
def test_coq_accepts_the_claim_from_the_standard_axioms(name, project):
    write_certificate(attempt(TRUE[name]), project)
    result = coqc(project, "Obligations.v", "Rule.v")
    assert result.returncode == 0, result.stderr
    assert axioms(result.stdout) <= STANDARD_AXIOMS


@pytest.mark.slow
@pytest.mark.parametrize("name", built_in_rules())
def test_coq_accepts_the_claim_of_each_built_in_rule(name, project):
    assert boundlab.check(name, budget=100, certificate=project).verdict == "proved"
    result = coqc(project, "Obligations.v", "Rule.v")
    assert result.returncode == 0, result.stderr
    assert axioms(result.stdout) <= STANDARD_AXIOMS


@pytest.mark.slow
def test_coq_refuses_the_proof_for_another_update(project):
    write_certificate(attempt(EXPONENTIAL), project)
    text = (project / "Rule.v").read_text()
    changed = text.replace("S_ := S_ (run t i) + l_ t i", "S_ := S_ (run t i) - l_ t i")
    (project / "Rule.v").write_text(changed)
    assert "Rule.v" in coqc(project, "Obligations.v", "Rule.v").stderr


def test_the_last_theorem_is_the_claim_as_written(tmp_path):
    write_certificate(attempt(EXPONENTIAL), tmp_path)
    text = " ".join((tmp_path / "Rule.v").read_text().split())
    assert re.findall(r"Theorem (.*?) Proof", text)[-1] == (
        "claim (i : nat) (Hi : (i < n)%nat) : "
        "sum T (fun t => avg n (p t) (fun i => l_ t i) - l_ t i) "
        "<= c_ * real T / 8 + ln (1 / prior i) / c_."
    )
    assert re.findall(r"Hypothesis Range_\d : (.*?)\.", text) == [
        "0 < c_",
        "forall t i, (i < n)%nat -> 0 <= l_ t i",
        "forall t i, (i < n)%nat -> l_ t i <= 1",
    ]


def test_a_step_that_cannot_be_exported_is_named(monkeypatch, tmp_path):
    proof = attempt(TRUE["potential"])
    monkeypatch.setattr(algebra, "_EFFORT", 0)
    with pytest.raises(algebra.NotExportedError, match=r"The step .* cannot be exported"):
        write_certificate(proof, tmp_path)
    assert not list(tmp_path.iterdir())
