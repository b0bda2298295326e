"""What has a verdict is true only if it passes, so that an assertion can fail."""

import pytest

import boundlab


@pytest.mark.parametrize(
    ("text", "assume", "true"),
    [("x^2 >= 0", [], True), ("x^2 >= x", [], False), ("x <= 1", ["1 < x < 0"], False)],
)
def test_a_derivation_is_true_if_it_is_proved(text, assume, true):
    derivation = boundlab.prove(text, assume=assume)
    assert bool(derivation) is bool(derivation.steps[0]) is true


def test_an_audit_is_true_unless_its_claim_fails():
    table = {"ann": [1, 0, 1], "ours": [1, 1, 0], "rain": [1, 0, 1]}
    assert boundlab.audit(table, outcome="rain")
    for bound, true in ((1.5, False), (2.5, True)):
        found = boundlab.audit(table, outcome="rain", predictions="ours", claim=f"R <= {bound}")
        assert bool(found) is bool(found.judged) is true


def test_a_bracket_is_true_if_some_constant_works():
    assert boundlab.sharpen("hedge", "regret <= ln(n)/eta + C*eta*T", budget=1000)
    assert not boundlab.sharpen("halving", "loss <= C*best", budget=1000)


@pytest.mark.parametrize(("term", "positive"), [("C", False), ("sqrt(C)", True)])
def test_a_bracket_opens_with_the_range_of_its_constant(term, positive):
    found = boundlab.sharpen("halving", f"loss <= {term} + log2(n)", assume="best = 0", budget=500)
    assert found.positive is positive is ("C > 0" in repr(found).splitlines()[1])
