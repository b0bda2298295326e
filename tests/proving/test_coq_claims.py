"""Coq accepts the certificate of a claim about a built-in learner, as a statement of that claim."""

import shutil
from dataclasses import replace
from unittest.mock import Mock

import pytest

import boundlab
from boundlab.bounds.catalogue import THEOREMS
from boundlab.bounds.theorem import GradientTheorem
from boundlab.core.setting import Setting
from boundlab.errors import BoundlabError, InternalError
from boundlab.proving.coq import consequence
from boundlab.proving.coq.algebra import NotExportedError
from boundlab.proving.coq.build import STANDARD_AXIOMS, axioms
from boundlab.proving.coq.library import PROOFS
from boundlab.proving.implication import Proof, implied
from boundlab.proving.kernel import has_proof
from tests.needs import program
from tests.proving.claims import DRAW, LOG, SQUARE, VOTE, claim, settings_of
from tests.proving.test_coq_build import built, coqc, edit, run  # noqa: F401

WM = "weighted-majority"
SHARE = "(k + 1)*ln(n) + k*ln(1/alpha) + (T - 1 - k)*ln(1/(1 - alpha))"
SPREAD = "eta/8*sum((max_i(grad) - min_i(grad))^2)"
IN_SHIFTS = THEOREMS["fixed-share-eg"].statement.replace("drift", "k")
SIGNED = Setting("linear", "draw", False, range=(-1.0, 1.0))
BANDIT = Setting("linear", "draw", False, feedback="bandit")
SHARING = {"gamma": "1/2", "alpha": "1/4"}


def certify(folder, learner, setting, stated):
    proof = implied(stated, learner, setting).proof
    consequence.write_certificate(proof, stated, learner, setting, folder)


def listed(folder):
    return [x for x in (folder / "_CoqProject").read_text().split() if x.endswith(".v")]


@pytest.fixture(scope="module")
def compile_(request, tmp_path_factory):
    """Compiles a certificate. Its library is compiled once, or taken from an earlier build."""
    program("coqc")
    cache = tmp_path_factory.mktemp("library")
    earlier = PROOFS if (PROOFS / "Sums.vo").exists() else request.getfixturevalue("built")
    shutil.copytree(earlier, cache, dirs_exist_ok=True)

    def compiled(folder):
        own = [x for x in listed(folder) if x in ("Steps.v", "Claim.v")]
        library = [x for x in listed(folder) if x not in own]
        for file in library:
            if not (cache / file).exists():
                shutil.copy(folder / file, cache / file)
            assert (cache / file).read_text() == (folder / file).read_text()
        run(cache, "coq_makefile", "-Q", ".", "Boundlab", *library, "-o", "Make").check_returncode()
        (cache / ".Make.d").unlink(missing_ok=True)
        run(cache, "make", "-f", "Make").check_returncode()
        for file in library:
            shutil.copy(cache / f"{file}o", folder / f"{file}o")
        return coqc(folder, *own)

    return compiled


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "setting", "stated"),
    [
        (WM, VOTE, claim("loss <= 2*best + 1", n="2", beta="1/2", T="5")),
        ("halving", VOTE, claim("log2(n) + C > loss", "best = 0", "C > 0")),
        ("hedge", DRAW, claim("regret <= (ln(n) + 1)*sqrt(T)", eta="1/sqrt(t)")),
        ("hedge", SIGNED, claim("regret <= ln(n)/eta + 2*eta*sum(avg(l^2))", "eta <= 1")),
        ("hedge", Setting("linear", "draw", False), claim("regret <= ln(n)/eta + eta*T/4")),
        ("adahedge", DRAW, claim("regret <= min(2*gap, sqrt(T*ln(n)) + 2*ln(n) + 2)")),
        ("static-expert", LOG, claim("regret <= ln(n) + k", "m = 1", eta="1")),
        ("fixed-share", SQUARE, claim(f"regret <= 2*({SHARE})", eta="1")),
        ("exp3", BANDIT, claim("regret <= min(T, ln(n)/eta + eta*n*T)")),
        ("exp3", BANDIT, claim("regret <= 2*ln(n) + n*T/4", eta="1/2")),
        ("anytime-exp3", BANDIT, claim("loss <= best + 3*sqrt(n*T*ln(n))")),
        (
            "exp3-gains",
            BANDIT,
            claim("regret <= 2*gamma*T + n*ln(n)/gamma", "gamma > 0", "gamma <= 1"),
        ),
        ("exp3-s", BANDIT, claim("regret <= 2*n*((k + 1)*ln(4*n) + T) + T", **SHARING)),
        ("exp3-s", BANDIT, claim("regret <= 2*n*(ln(4*n) + T) + T", **SHARING)),
    ],
    ids=lambda value: str(getattr(value, "formula", "")),
)
def test_coq_accepts_a_claim_that_follows(learner, setting, stated, compile_, tmp_path):
    certify(tmp_path, learner, setting, stated)
    edit(tmp_path / "Claim.v", "Print Assumptions claim.", "")  # it is slow
    result = compile_(tmp_path)
    assert result.returncode == 0, result.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "text", "given"),
    [
        *((x.learner, x.name, {}) for x in THEOREMS.values() if isinstance(x, GradientTheorem)),
        ("eg", f"regret <= ln(1/prior)/eta + 2*{SPREAD}", {"loss": "absolute"}),
        ("eg", f"regret <= ln(n)/eta + {SPREAD}", {"against": "mixture", "loss": "linear"}),
        ("eg", "loss <= 2*best + KL/eta", {"assume": "eta <= 1"}),
        ("fixed-share-eg", IN_SHIFTS, {"against": "path"}),
        ("fixed-share-eg", IN_SHIFTS, {"against": "mixture-pool", "assume": "0 < alpha < 1"}),
        (
            "uniform-past-eg",
            f"regret <= ({SHARE} + k*ln(T - 1))/eta + {SPREAD}",
            {"against": "path"},
        ),
        ("uniform-past-eg", f"regret <= (ln(n) + (T - 1)*ln(1/(1 - alpha)))/eta + {SPREAD}", {}),
    ],
)
def test_coq_accepts_a_claim_about_gradients(learner, text, given, compile_, tmp_path):
    boundlab.check(learner, text, budget=50, certificate=tmp_path, **given)
    edit(tmp_path / "Claim.v", "Print Assumptions claim.", "")
    result = compile_(tmp_path)
    assert result.returncode == 0, result.stderr


def test_an_internal_error_is_not_taken_for_a_missing_model(monkeypatch, tmp_path):
    monkeypatch.setattr(consequence, "ExpertClaim", Mock(side_effect=InternalError))
    with pytest.raises(InternalError):
        certify(tmp_path, "hedge", DRAW, THEOREMS["hedge"].claim(DRAW))


@pytest.mark.slow
def test_coq_accepts_what_check_writes_and_refuses_it_once_strengthened(compile_, tmp_path):
    text, params = "loss <= 3*(best + log2(n))", {"beta": "1/2"}
    boundlab.check(WM, text, params=params, budget=50, certificate=tmp_path)
    assert axioms(compile_(tmp_path).stdout) <= STANDARD_AXIOMS
    edit(tmp_path / "Claim.v", "loss <= 3 * (best + log2 (INR n)).", "loss <= 2 * best.")
    result = coqc(tmp_path, "Claim.v")
    assert result.returncode
    assert "loss <= 2 * best" in " ".join(result.stderr.split())


@pytest.mark.parametrize("theorem", [*filter(has_proof, THEOREMS.values())], ids=lambda x: x.name)
def test_every_theorem_has_a_certificate(theorem, tmp_path):
    setting = settings_of(theorem)[0]
    stated, proof = theorem.claim(setting), Proof(theorem.name, solver=False)
    consequence.write_certificate(proof, stated, theorem.learner, setting, tmp_path)
    assert listed(tmp_path)[-1] == "Claim.v"


def test_a_project_holds_only_what_its_theorem_needs(tmp_path):
    certify(tmp_path, "hedge", DRAW, THEOREMS["hedge"].claim(DRAW))
    files = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.v")}
    assert files == {*listed(tmp_path)}
    assert files.isdisjoint({"Tracking/Theorems.v", "SolverLemmas.v", "Bounds.v", "Steps.v"})


@pytest.mark.slow
def test_a_false_claim_is_not_written_whatever_the_solver_says(tmp_path):
    stated = claim("regret <= ln(n)/eta + eta*T/9")
    with pytest.raises(NotExportedError, match=r"the step to .*eta\*T/9 from .*eta\*T/8"):
        consequence.write_certificate(Proof("hedge", True), stated, "hedge", DRAW, tmp_path)
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize("name", ["hedge", "fixed-share", "eg"])
def test_a_learner_with_no_model_is_refused(name, monkeypatch, tmp_path):
    theorem = replace(THEOREMS[name], learner="new")
    monkeypatch.setattr(consequence, "checked_theorems", lambda learner, setting: [theorem])
    with pytest.raises(NotExportedError, match="the learner new"):
        consequence.write_certificate(Proof(name, False), claim("loss <= T"), "new", DRAW, tmp_path)


def test_a_bandits_claim_about_a_sum_is_refused(tmp_path):
    stated = claim("regret <= ln(n)/eta + eta*n*T/2 + sum(l^2)")
    with pytest.raises(NotExportedError, match="a sum over a bandit's trials"):
        consequence.write_certificate(Proof("exp3", True), stated, "exp3", BANDIT, tmp_path)


def test_another_project_is_left_alone(tmp_path):
    (tmp_path / "_CoqProject").write_text("-Q . Mine\n")
    with pytest.raises(BoundlabError, match="another Coq project"):
        certify(tmp_path, "hedge", DRAW, THEOREMS["hedge"].claim(DRAW))
    assert [path.name for path in tmp_path.iterdir()] == ["_CoqProject"]
