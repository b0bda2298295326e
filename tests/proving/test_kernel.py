"""`proved` rests on the statements that Coq saw, and on nothing that merely has their names."""

import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import boundlab
from boundlab.bounds.catalogue import CATALOGUE, ERRATA, THEOREMS
from boundlab.core.losses import LOSSES
from boundlab.core.mixability import MIXABLE_ETA
from boundlab.core.setting import Setting
from boundlab.proving import cases, instances, kernel, reading
from boundlab.proving.bounding import shows
from boundlab.proving.cases import in_every_case
from boundlab.proving.coq import library
from boundlab.proving.coq.build import record, with_proofs
from boundlab.proving.coq.statements import statements
from boundlab.proving.facts import parsed
from boundlab.proving.kernel import checked, has_proof
from boundlab.proving.smt import Solver
from tests.needs import ROOT

WRITTEN = with_proofs(ROOT / "proofs")


@pytest.fixture
def edit(monkeypatch):
    """Changes the catalogue as an edit to the source would, so nothing may be remembered."""

    def put(theorem, **fields):
        edited = replace(theorem, **fields)
        for table in (THEOREMS, CATALOGUE):
            monkeypatch.setitem(table, edited.name, edited)
        return edited

    for remembered in (has_proof, kernel.lemma_checked, kernel.schema_checked):
        remembered.cache_clear()
    yield put
    for remembered in (has_proof, kernel.lemma_checked, kernel.schema_checked):
        remembered.cache_clear()


def test_the_record_has_each_theorem_with_a_proof_and_nothing_else():
    assert kernel.RECORD.read_text() == record(WRITTEN), "Run python -m boundlab.proving.coq."
    assert len(WRITTEN) >= 78
    for name in WRITTEN:
        theorem = THEOREMS[name]
        assert theorem.settings and all(checked(theorem, x) for x in theorem.settings)


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("weighted-majority", Setting("absolute", "draw", binary_outcomes=False)),
        ("static-expert", Setting("absolute", "vovk", binary_outcomes=False)),
        ("static-expert", Setting("entropic", "draw", binary_outcomes=False)),
        ("static-expert", Setting("square", None, binary_outcomes=False)),
        ("variable-share", Setting("log", "vovk", binary_outcomes=True)),
        ("fixed-share.exact", Setting("square", "vovk", binary_outcomes=False, update="max")),
        ("hedge", Setting("linear", "draw", False, range=(-1, 1))),
        ("hedge.prior", Setting("square", "draw", False, range=(0, 2))),
        ("hedge.local-norm", Setting("linear", "draw", False, range=(-0.5, 1))),
        ("hedge.signed", Setting("linear", "draw", False, range=(-2, 1))),
        ("hedge.range", Setting("linear", "draw", False, sleeping=True)),
        ("static-expert", Setting("portfolio", "average", False, range=(0, 2))),
        ("static-expert.convex", Setting("square", "average", False, range=(0, 2))),
        ("static-expert.convex", Setting("log", "average", True)),
        ("static-expert.sleeping", Setting("absolute", "average", False, sleeping=True)),
        ("hedge", Setting("linear", "draw", False, feedback="bandit")),
        ("exp3", Setting("linear", "draw", False)),
        ("exp3", Setting("linear", "draw", False, range=(0, 2), feedback="bandit")),
    ],
)
def test_a_theorem_is_not_checked_outside_its_hypotheses(name, setting):
    assert not checked(THEOREMS[name], setting)


def test_price_relatives_lose_what_forecasts_of_a_sure_event_do():
    setting, relatives = Setting("portfolio", "average", False), np.array([0, 0.25, 1])
    assert checked(THEOREMS["static-expert"], setting)
    covering = THEOREMS["static-expert"].covering(setting).function
    assert np.array_equal(covering.of(1, relatives), LOSSES["portfolio"].of(0, relatives))


def test_an_edited_constant_is_not_proved(edit):
    theorem = THEOREMS["weighted-majority.half"]
    edit(theorem, statement=theorem.statement.replace("2.41", "2.409"))
    result = boundlab.check("weighted-majority", theorem.name, budget=2000)
    assert result.verdict == "unrefuted" and "not machine-checked" in repr(result)


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("halving.perfect", {"assume": ()}),
        ("hedge.tuned", {"params": {"eta": "sqrt(ln(n)/T)"}}),
        ("hedge", {"learner": "anytime-hedge"}),
        ("adahedge.variance", {"learner": "hedge"}),
        ("follow-the-leader.mistakes", {"losses": ("zero-one", "absolute")}),
        ("fixed-share.exact", {"updates": ("mix", "max")}),
        ("share-theta", {"updates": ("mix", "max")}),
        ("variable-share", {"losses": ("square", "log")}),
        ("static-expert", {"statement": "ln(n)/2"}),
        ("static-expert", {"range": (-1, 1)}),
        ("static-expert", {"sleeping": True}),
        ("hedge", {"against": "interval"}),
        ("hedge", {"against": "mixture"}),
        ("uniform-past-eg", {"against": "pool"}),
        ("hedge.signed", {"range": (-2, 1)}),
        ("hedge.local-norm", {"range": (-1, 1)}),
        ("static-expert.convex", {"losses": ("square", "zero-one")}),
        ("static-expert.sleeping", {"losses": ("zero-one", "square")}),
        ("fixed-share.interval", {"assume": ()}),
        ("exp3", {"statement": "regret <= ln(n)/eta + eta*n*T/3"}),
        ("exp3", {"learner": "exp3-ix"}),
        ("exp3", {"range": (-1, 1)}),
        ("exp3", {"against": "path"}),
        ("exp3-gains", {"assume": ("gamma > 0",)}),
    ],
)
def test_any_edit_to_what_a_theorem_says_loses_its_proof(name, fields):
    assert not has_proof(replace(THEOREMS[name], **fields))


def test_an_edit_to_its_prose_does_not():
    assert has_proof(replace(THEOREMS["hedge"], title="Exponential weights", proof=()))


def test_an_edited_rate_of_mixability_loses_the_trackers_proofs(edit, monkeypatch):
    monkeypatch.setitem(MIXABLE_ETA, ("square", "average"), "2")
    assert not has_proof(THEOREMS["static-expert"]) and has_proof(THEOREMS["hedge"])


@pytest.mark.parametrize(
    ("module", "table", "name", "conclusion", "false"),
    [
        (reading, "SIGNS", "exp_positive", "exp(x) > 1", "exp(x) > 1"),
        (reading, "DEFINITIONS", "abs_above", "abs(x) = 0", "abs(x^2) <= 0"),
        (instances, "BOUNDS", "exp_above_tangent", "exp(x) >= 2 + x", "2 + x <= exp(x)"),
    ],
)
def test_the_solver_uses_no_edited_lemma(module, table, name, conclusion, false, monkeypatch):
    def solved():
        def argue(case):
            reader = reading.Reader(case, ())
            return shows(reader, reader.literal(parsed(false)))

        return in_every_case(Solver(), argue)

    lemmas = getattr(module, table)
    edited = [replace(x, conclusion=conclusion) if x.name == name else x for x in lemmas]
    monkeypatch.setattr(module, table, edited)
    assert not solved()
    monkeypatch.setattr(reading, "lemma_checked", lambda lemma: True)
    assert solved()


def test_an_edited_identity_stops_the_solver(monkeypatch):
    assert in_every_case(Solver(), lambda case: True)
    monkeypatch.setattr(cases, "IDENTITIES", [replace(cases.IDENTITIES[0], conclusion="x = 0")])
    assert not in_every_case(Solver(), lambda case: True)


@pytest.mark.parametrize(
    ("file", "verdicts"),
    [("Additive.v", ["unrefuted", "proved"]), ("Play.v", ["unrefuted", "unrefuted"])],
)
def test_an_edited_schema_proves_no_rule(file, verdicts, edit, monkeypatch, tmp_path):
    copy = shutil.copytree(ROOT / "proofs", tmp_path / "proofs")
    (path := copy / "Rules" / file).write_text(path.read_text().replace("<=", "<", 1))
    monkeypatch.setattr(library, "schema_text", partial(library.schema_text, folder=copy))
    results = [boundlab.check(name, budget=500) for name in ("regret-matching", "boa")]
    assert [result.verdict for result in results] == verdicts
    assert "Coq has not checked the additive schema" in repr(results[0])


def test_a_theorem_without_a_proof_can_live_in_the_catalogue(edit):
    new = edit(THEOREMS["hedge"], name="hedge.new", statement="regret <= ln(n)/eta + eta*T/8 - 0")
    bernstein = edit(
        new, name="hedge.bernstein", statement="regret <= ln(n)/eta + 0.6*eta*variance"
    )
    foreign = edit(new, name="other", learner="other")
    assert not any(map(has_proof, (new, bernstein, foreign)))
    files = statements(WRITTEN)
    assert "hedge_new_statement" in files["ExpertStatements.v"]
    assert "hedge_new" not in files["Check.v"]
    result = boundlab.check("hedge", bernstein.name, assume=["eta <= 1/2"], budget=2000)
    assert result.verdict == "unrefuted"


def test_no_erratum_is_checked():
    assert not any(map(has_proof, ERRATA.values()))


def test_a_quoted_theorem_needs_its_own_digest_and_no_other(edit, monkeypatch):
    digested = []
    monkeypatch.setattr(kernel, "has_proof", lambda x: digested.append(x.name) or has_proof(x))
    result = boundlab.check("hedge", "regret <= ln(n)/eta + eta*T/8", budget=500)
    assert result.verdict == "proved" and set(digested) == {"hedge"}
