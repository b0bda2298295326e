"""Coq accepts the proofs from a clean copy, and refuses them when a statement is made false."""

import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from boundlab.bounds.catalogue import THEOREMS
from boundlab.errors import BoundlabError
from boundlab.proving.coq.build import STANDARD_AXIOMS, axioms, recheck, with_proofs
from boundlab.proving.coq.statements import statements
from boundlab.proving.kernel import RECORD
from tests.needs import ROOT, program

PROOFS = ROOT / "proofs"
SOURCES = sorted(path.relative_to(PROOFS).as_posix() for path in PROOFS.rglob("*.v"))


def run(folder, name, *args):
    command = [program(name), *args]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=1200)


def coqc(folder, *files):
    """Compile these files in order, and give the result for the first that fails, or the last."""
    for file in files:
        if (result := run(folder, "coqc", "-Q", ".", "Boundlab", file)).returncode:
            break
    return result


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A compiled copy of the proofs. Parallel test workers share one."""
    program("coqc")
    fcntl = pytest.importorskip("fcntl")
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "proofs"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            for name in ("_CoqProject", *SOURCES):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(PROOFS / name, folder / name)
            run(folder, "coq_makefile", "-f", "_CoqProject", "-o", "Makefile").check_returncode()
        result = run(folder, "make", "-j2")
    assert result.returncode == 0, result.stderr
    return folder


@pytest.fixture
def copy(built, tmp_path):
    return shutil.copytree(built, tmp_path / "proofs")


@pytest.fixture
def restate(copy, monkeypatch):
    """Change a theorem in the catalogue, and generate the statements again."""

    def change(name, **fields):
        monkeypatch.setitem(THEOREMS, name, replace(THEOREMS[name], **fields))
        for file, text in statements(with_proofs(copy)).items():
            (copy / "Generated" / file).write_text(text)

    return change


def failing_proof(folder, result):
    """The name of the theorem in whose proof Coq stopped."""
    file, line = re.search(r'File "(.*?)", line (\d+)', result.stderr).groups()
    before = "\n".join((folder / file).read_text().splitlines()[: int(line)])
    return re.findall(r"(?:Theorem|Lemma|Example) (\w+)", before)[-1]


def test_the_project_lists_every_file_and_sets_no_other_option():
    listed = (PROOFS / "_CoqProject").read_text().split()
    assert listed[:3] == ["-Q", ".", "Boundlab"]
    assert sorted(listed[3:]) == SOURCES


@pytest.mark.parametrize("name", SOURCES)
def test_nothing_is_admitted_or_assumed(name):
    escapes = (
        r"Admitted|Admit|admit|Abort|Axioms?|Parameters?|Conjecture|Unset|bypass_check|Declare"
    )
    assert not re.findall(rf"\b(?:{escapes})\b", (PROOFS / name).read_text())


@pytest.mark.slow
def test_every_statement_is_proved_from_the_standard_axioms(copy):
    result = coqc(copy, "Generated/Check.v")
    assert result.returncode == 0, result.stderr
    assert axioms(result.stdout) <= STANDARD_AXIOMS


@pytest.mark.slow
def test_changing_2_41_to_2_40_fails_the_build(copy, restate):
    statement = THEOREMS["weighted-majority.half"].statement
    restate("weighted-majority.half", statement=statement.replace("2.41", "2.40"))
    result = coqc(copy, "Generated/ExpertStatements.v", "Experts/Theorems.v")
    assert failing_proof(copy, result) == "weighted_majority_half_proof"


@pytest.mark.slow
def test_the_record_is_what_a_build_writes(copy):
    recheck(copy, copy / "checked.json")
    assert (copy / "checked.json").read_text() == RECORD.read_text()


@pytest.mark.slow
def test_a_statement_that_coq_refuses_is_not_recorded(copy, monkeypatch):
    theorem = THEOREMS["weighted-majority.half"]
    edited = replace(theorem, statement=theorem.statement.replace("2.41", "2.409"))
    monkeypatch.setitem(THEOREMS, theorem.name, edited)
    with pytest.raises(BoundlabError, match="Coq refused"):
        recheck(copy, copy / "checked.json")
    assert not (copy / "checked.json").exists()


@pytest.mark.slow
def test_an_admitted_proof_is_not_recorded(copy):
    edit(copy / "Experts/Theorems.v", "Proof. start. now apply regret_by_gap. Qed.", "Admitted.")
    with pytest.raises(BoundlabError, match="adahedge_gap_proof"):
        recheck(copy, copy / "checked.json")
    assert not (copy / "checked.json").exists()


@pytest.mark.slow
def test_an_empty_domain_fails_the_build(copy, restate):
    restate("halving", assume=("n < 1",))
    result = coqc(copy, "Generated/ExpertStatements.v", "Witness.v", "Generated/Domains.v")
    assert failing_proof(copy, result) == "halving_domain"


@pytest.mark.slow
def test_a_model_that_charges_an_absent_expert_nothing_fails_the_build(copy):
    edit(copy / "Tracking/Model.v", "s i else own)", "s i else Finite 0)")
    models = ("Tracking/Model.v", "Experts/Model.v", "Gradients/Model.v", "Replay/Evaluation.v")
    result = coqc(copy, *models, "Generated/Examples.v")
    assert failing_proof(copy, result) == "static_expert_square_vovk_expert"


@pytest.mark.slow
def test_a_model_that_breaks_ties_the_other_way_fails_the_build(copy):
    says_0, says_1 = "(dot n w (fun i => 1 - x i))", "(dot n w x)"
    edit(copy / "Experts/Model.v", f"Rle_dec {says_0} {says_1}", f"Rlt_dec {says_0} {says_1}")
    models = ("Experts/Model.v", "Gradients/Model.v", "Replay/Evaluation.v")
    result = coqc(copy, *models, "Generated/Examples.v")
    assert failing_proof(copy, result) == "majority_vote_zero_one_vote"


@pytest.mark.slow
def test_a_model_whose_exp3_ix_has_no_bias_fails_the_build(copy):
    edit(copy / "Bandits/Model.v", "(fun _ => eta) (eta / 2)", "(fun _ => eta) 0")
    result = coqc(copy, "Bandits/Model.v", "Generated/BanditExamples.v")
    assert failing_proof(copy, result) == "exp3_ix_linear_draw"


def test_the_axioms_of_every_theorem_are_read():
    output = "Axioms:\na : A\n  -> B\nClosed under the global context\nAxioms:\nb\n  : B\n"
    assert axioms(output) == {"a", "b"}
