"""The scalar prover proves what is true, and nothing else."""

import random
from fractions import Fraction

import pytest

from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.tree import Call, Name, Number, call
from boundlab.proving.inequalities import prove
from boundlab.proving.scalar import prover, witnesses
from boundlab.proving.scalar.expressions import Fact, variable
from boundlab.proving.scalar.prover import Proved, Unproved, prove_scalar
from boundlab.proving.scalar.ratios import StuckError
from tests.proving.scalar_corpus import HOEFFDING, OTHERS, SQUARE_LOSS, STEPS, attempt, relations

TRUE = [*HOEFFDING, *SQUARE_LOSS, *STEPS, *OTHERS]
_SWAPS = {"+": "-", "-": "+", "*": "/", "max": "min", "min": "max", "<=": "<", ">=": ">"}
_SWAPS |= {"<": "<=", ">": ">="}


def mutated(node, rng):
    """The tree with one number or name nudged, or one operation swapped."""
    if not isinstance(node, Call):
        nudge = Number(Fraction(rng.choice(["1/2", "9/10", "99/100", "101/100", "11/10", "2"])))
        return call("+" if node == Number(Fraction(0)) else "*", node, nudge)
    if node.head in _SWAPS and rng.random() < 0.15:
        return Call(_SWAPS[node.head], node.args)
    chosen = 0 if node.head == "^" else rng.randrange(len(node.args))
    args = (mutated(x, rng) if i == chosen else x for i, x in enumerate(node.args))
    return Call(node.head, tuple(args))


def false_mutants(statements, count, seed):
    """Statements that differ from true ones in one place, each with an exact counterexample."""
    rng, found = random.Random(seed), {}
    while len(found) < count:
        relation, hypotheses = rng.choice(statements)
        parts = [relation, *hypotheses]
        chosen = rng.choice([0, rng.randrange(len(parts))])
        if chosen and rng.random() < 0.3:
            del parts[chosen]
        else:
            parts[chosen] = Formula(mutated(parts[chosen].tree, rng))
        if getattr(prove_scalar(parts[0], parts[1:], steps=0), "confirmed", False):
            found[parts[0], tuple(parts[1:])] = None
    return list(found)


@pytest.mark.parametrize("case", TRUE, ids=lambda case: case[0])
def test_true_inequalities_are_proved(case):
    assert isinstance(attempt(*case), Proved)


@pytest.mark.slow
def test_no_false_mutant_is_proved_without_sampling():
    statements = [
        (relations(text)[0], [x for each in given for x in relations(each)])
        for text, *given in TRUE
    ]
    for relation, hypotheses in false_mutants(statements, 30, seed=0):
        found = prove_scalar(relation, hypotheses, sampling=False, steps=200_000)
        assert isinstance(found, Unproved), (relation, hypotheses)


@pytest.mark.parametrize("sampling", [True, False])
@pytest.mark.parametrize(
    "case",
    [
        ("ln(x) - ln(x) >= 0", "x >= 0"),
        ("x/x >= 0", "x >= 0"),
        ("0*sqrt(x) >= 0",),
        ("ifpos(x, 1, 1/x^2) >= 0",),
        ("x^y >= 0",),
        ("1/(x^2 - 2)^2 >= 0",),
        ("exp(x) > 1 + x",),
        ("ln(x*y) = ln(x) + ln(y)", "x*y > 0"),
        ("sqrt(x^2) <= x",),
        ("1/x >= 1", "-1 <= x <= 1", "x != 0"),  # the derivative has one sign, across a pole
        ("x >= 1", "x > 0"),
        ("eta > 0",),
        ("exp(1) <= 2.71828182845904523536",),
        ("exp(-c*x^2) <= exp(-c*z^2)*(1 - 2*c*z*(x - z))", "x, z in [0, 1]", "c = 0.50001"),
    ],
    ids=lambda case: case[0],
)
def test_what_is_undefined_or_barely_false_is_not_proved(case, sampling):
    assert isinstance(attempt(*case, sampling=sampling, steps=300_000), Unproved)


def test_a_name_is_never_taken_for_an_operation():
    for name in ("neg", "power", "exp"):
        zero = Formula(call(">=", call("/", Name(name), Name(name)), Number(Fraction(0))))
        assert isinstance(prove_scalar(zero, sampling=False), Unproved)


def test_a_failure_comes_with_an_exact_point():
    found = attempt("ln(1 + x) >= x - x^2", "x >= -0.9")
    assert found.confirmed and found.statement.relation.decide(found.point) is False


def test_a_condition_that_fails_is_named():
    found = attempt("ln(x) <= x", "x >= 0")
    assert (found.statement.relation.text, found.point) == ("x > 0", {"x": 0})


def test_a_defined_power_of_a_negative_number_is_no_counterexample():
    assert not attempt("x^(-2) > 0", "x < 0").confirmed


def test_a_strict_hypothesis_on_whole_numbers_is_rounded():
    assert isinstance(attempt("ln(k - j) >= 0", "j < k", whole="jk"), Proved)
    assert isinstance(attempt("ln(k - j) >= 0", "j < k", whole="k"), Unproved)


def test_a_proof_names_its_steps():
    assert attempt("ln(1 + x) >= x*ln(2)", "0 <= x <= 1").words == ("concavity in x",)


def test_an_expression_is_refused():
    with pytest.raises(BoundlabError, match="compares nothing"):
        prove_scalar(Formula.of("n + 1"))


def test_nothing_is_proved_from_lemmas_that_coq_has_not_checked(monkeypatch):
    monkeypatch.setattr(prover, "lemma_checked", lambda lemma: False)
    assert isinstance(attempt("exp(x) >= 1 + x"), Unproved)


def test_a_wrong_witness_cannot_be_built():
    x = variable("x")
    for fact, times in ((Fact(x), 1), (Fact(-x * x), -1), (Fact(x * x, True), 1)):
        with pytest.raises(StuckError):
            witnesses.summed(fact, [(times, witnesses.square(x))])


@pytest.mark.parametrize("case", [HOEFFDING[0], HOEFFDING[4], *SQUARE_LOSS[:2]], ids=lambda x: x[0])
def test_prove_turns_to_it(case):
    assert prove(case[0], assume=case[1:]).verdict == "proved"


def test_prove_says_that_it_leaves_out_where_an_assumption_has_infinite_sides():
    assume = ["ln(x) + y <= ln(x)", "0 <= x <= 1"]  # at x = 0 it holds for every y
    assert "where x > 0" in repr(prove("y <= 0", assume=assume)).splitlines()[1]


def test_a_bound_of_the_wrong_order_fails_at_a_far_point_without_a_search():
    claim, given = "r <= 900*ln(2 + t)", ["r^2 <= c", "0 <= c", "c <= t"]
    found = prove_scalar(Formula.of(claim, free=True), [Formula.of(x, free=True) for x in given])
    assert found.confirmed and found.point["t"] > 10**8 and found.steps == 0
