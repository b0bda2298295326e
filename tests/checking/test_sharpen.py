import json
from fractions import Fraction
from pathlib import Path

import pytest

import boundlab
from boundlab.errors import InternalError
from boundlab.proving import implication
from zoo.valid import WeightedMajority

MISTAKES = "loss <= C*(m_star + log2(n))"
TUNED = {"params": {"eta": "sqrt(8*ln(n)/T)"}, "assume": ["n >= 2"], "budget": 8000}


@pytest.mark.slow
def test_weighted_majority_is_bracketed_and_the_witness_replays(cli):
    code, out, _ = cli("sharpen", "weighted-majority", MISTAKES, "--json")
    (found,) = json.loads(out)["results"]
    assert (code, found["verdict"], found["upper"]) == (0, "bracketed", 2.4095)
    assert 2.40 < found["lower"] < 2.4095
    assert str(found["lower"]) in found["check"]["claim"]
    assert cli("replay", found["check"]["saved"])[0] == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "lower", "upper"),
    [("regret <= C*sqrt(T*ln(n))", 0.65, 0.70711), ("sqrt(K*T*ln(n)) >= regret", 0.42, 0.5)],
)
def test_tuned_hedge(claim, lower, upper):
    found = boundlab.sharpen("hedge", claim, **TUNED)
    assert lower < found.lower < found.upper == upper


@pytest.mark.slow
def test_a_constant_may_be_negative_and_met_exactly():
    claim = "loss <= 3*(best + log2(n)) + C"
    found = boundlab.sharpen("weighted-majority", claim, assume=["loss >= 1"], budget=3000)
    assert (found.lower, found.upper) == (-2.0001, -2)


def test_a_users_code_gets_no_proof_and_is_not_given_the_constant():
    def factory(n, **parameters):
        assert not parameters
        return WeightedMajority(n)

    found = boundlab.sharpen(factory, MISTAKES, loss="zero-one", budget=1500)
    assert (found.verdict, found.upper, found.proof) == ("open", None, None)
    assert 1.9 < found.lower < found.survived < 2.5


class Coin:
    def __init__(self, n, rng):
        self.rng = rng

    def predict(self, advice):
        return self.rng.integers(2)

    def update(self, advice, outcome):
        pass


def test_randomised_code_is_bracketed_by_its_mean():
    found = boundlab.sharpen(Coin, "loss <= C*T", loss="zero-one", params={"T": 4}, budget=400)
    assert 0.2 < found.lower < 0.5 and "runs" in found.check.witness.evidence


def test_code_that_crashes_has_no_constant():
    found = boundlab.sharpen(lambda n: Coin(n, None), MISTAKES, loss="zero-one")
    assert (found.verdict, found.check.witness.fault.kind) == ("refuted", "crash")


@pytest.mark.slow
def test_growth_is_noticed_unless_the_size_is_limited():
    claim = "regret <= C*log2(n)"
    found = boundlab.sharpen("weighted-majority", claim, params={"n": 2}, budget=8000)
    assert (found.verdict, found.grows_with) == ("growing", ["T"]) and not found
    limited = {"params": {"n": 2}, "assume": ["T <= 400"], "budget": 1000}
    assert boundlab.sharpen("weighted-majority", claim, **limited).grows_with == []


def test_no_constant_works(cli):
    code, out, _ = cli("sharpen", "weighted-majority", "loss <= C*best", "--report", "out.html")
    assert code == 1 and "no C works" in out and "2 experts, 1 trial" in out
    assert "no C works" in Path("out.html").read_text()


def test_an_empty_domain_is_inconclusive(cli):
    assert cli("sharpen", "weighted-majority", MISTAKES, "--assume", "T < 1")[0] == 3


def test_a_proof_below_a_witness_is_an_internal_error(monkeypatch):
    false_proof = Fraction(1, 2), implication.Proof("hedge", solver=True)
    monkeypatch.setattr(implication, "least_constant", lambda *arguments: false_proof)
    with pytest.raises(InternalError):
        boundlab.sharpen("hedge", "regret <= C*sqrt(T*ln(n))", **TUNED)


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("loss <= 3*(best + log2(n))", "a constant to find"),
        ("loss <= a*best + b*ln(n)", "a and b"),
        ("weighted-majority", "Write the bound out"),
        ("C*loss <= best + log2(n)", "does not get easier"),
        ("loss <= 3*(best + log2(n))/C + C", "does not get easier"),
        ("C*best", "inequality"),
    ],
)
def test_refusals(cli, claim, words):
    code, out, error = cli("sharpen", "weighted-majority", claim, "--budget", 2000)
    assert (code, out) == (2, "") and words in error
