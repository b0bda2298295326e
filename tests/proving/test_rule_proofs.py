"""The schemas prove true claims about rules, and nothing that is false or undefined."""

from dataclasses import replace

import pytest

from boundlab.formulas import Formula
from boundlab.learners.rules.definition import define
from boundlab.proving.rules import multiplicative, obligations
from boundlab.proving.rules.game import Game, UnsuitedError
from boundlab.proving.rules.proof import RuleProof, Unproved
from boundlab.proving.rules.prover import prove_rule
from boundlab.proving.scalar.expressions import variable
from tests.proving.rule_tables import (
    CLIPPED,
    EXPONENTIAL,
    MATCHING,
    OWN_RATES,
    SHARING,
    TRUE,
    attempt,
)

BOUND = EXPONENTIAL["claim"]
NOT_PROVED = {
    "small constant": EXPONENTIAL | {"claim": "regret <= c*T/8.01 + ln(1/prior)/c"},
    "ln(n) for any prior": EXPONENTIAL | {"claim": "regret <= c*T/8 + ln(n)/c + 0*prior"},
    "wider losses": EXPONENTIAL | {"inputs": {"l": "[0, 1.01]"}},
    "a rate for each expert": EXPONENTIAL | {"params": {}, "own": {"c": "(0, 1]"}},
    "a weight without its rate": OWN_RATES | {"weight": "awake*X"},
    "a weight without its hint": OWN_RATES | {"weight": "c*X"},
    "a start for each expert": EXPONENTIAL | {"state": {"S": ["1/prior", "S + l"]}},
    "a falling rate": EXPONENTIAL | {"weight": "exp(-c*S/t)"},
    "negative weights": EXPONENTIAL | {"weight": "-exp(-c*S)"},
    "a cancelled term": EXPONENTIAL | {"claim": f"{BOUND} + sum(ln(l) - ln(l))"},
    "a cancelled mean": EXPONENTIAL | {"claim": f"{BOUND} + 0*sum(avg(1/l))"},
    "a cancelled size": EXPONENTIAL | {"claim": f"{BOUND} + 0/(n - 1)"},
    "a cancelled update": EXPONENTIAL | {"state": {"S": ["0", "S + l*h/h"]}},
    "an idle state": EXPONENTIAL | {"state": {"S": ["0", "S + l"], "Z": ["0", "ln(Z)"]}},
    "an idle start": MATCHING | {"state": {"S": ["0", "S + r"], "Z": ["1/(T - 1)", "Z"]}},
    "a tuning out of range": EXPONENTIAL | {"set": "-1", "claim": "regret <= 0"},
    "a contradiction": EXPONENTIAL | {"assume": "2 <= c <= 1", "claim": "regret <= 0"},
    "a false rule's claim": EXPONENTIAL | {"claim": "regret <= ln(n)/c", "ask": "regret <= n/c"},
    "shifts without sharing": EXPONENTIAL | {"claim": f"{BOUND} + k"},
    "a prior of a mixture": EXPONENTIAL | {"against": "mixture"},
    "free shifts": SHARING | {"claim": SHARING["claim"].replace("k*ln(n/s)", "k*ln(n)")},
    "sharing that adds weight": SHARING | {"share": "v + s"},
    "sharing in time": SHARING | {"share": "s/(n*t) + v - s*v/t"},
    "a multiplier for each expert": MATCHING
    | {"own": {"c": "(0, 1]"}, "weight": "c*max(S, 0)", "multiplier": "2/c"},
    "a floor for each expert": MATCHING
    | {"floor": "max(S, 0)^2 - t", "claim": "regret <= sqrt(T)"},
    "a high floor": MATCHING | {"floor": "0", "claim": "regret <= sqrt(T)"},
    "a low start": MATCHING | {"start": "-1", "claim": "regret <= sqrt((T - 1)/prior)"},
    "a signed weight": MATCHING | {"weight": "S", "potential": "S^2 - t"},
    "an unpaid slack": TRUE["debt"] | {"debt": "t/2", "floor": "-t/2"},
    "an invariant that breaks": CLIPPED | {"invariant": ["0 <= S", "regret <= 0"]},
    "an invariant false at first": CLIPPED | {"invariant": ["0 <= S", "regret + 1 <= S"]},
    "a state that is not the sum": MATCHING | {"state": {"S": ["0", "S + r/2"]}, "multiplier": 1},
    "a potential against a mixture": MATCHING | {"claim": "regret <= sqrt(n*T) + KL"},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved_in_sentences(name):
    proof = attempt(TRUE[name])
    assert isinstance(proof, RuleProof), proof
    assert proof.schema == ("additive" if "potential" in TRUE[name] else "multiplicative")
    assert all(step.text.endswith(".") and "#" not in step.latex for step in proof.steps)


@pytest.mark.parametrize("name", NOT_PROVED)
def test_a_claim_is_not_proved_with(name):
    assert isinstance(attempt(NOT_PROVED[name]), Unproved)


@pytest.mark.parametrize("name", ["a cancelled term", "a weight without its hint", "a high floor"])
def test_soundness_does_not_rest_on_screening(name, monkeypatch):
    monkeypatch.setattr(obligations.Knowledge, "screen", lambda *_: None)
    assert isinstance(attempt(NOT_PROVED[name]), Unproved)


def test_a_guess_that_differs_between_experts_is_refused():
    rule = define(OWN_RATES)
    argument = next(multiplicative.arguments(obligations.Knowledge(Game(rule, rule.claim, {}), ())))
    slopes = ((variable("l"), variable("c")),)
    for mix in (replace(argument.mix, slopes=slopes), replace(argument.mix, growth=variable("c"))):
        with pytest.raises(UnsuitedError, match="depends on c"):
            _ = replace(argument, mix=mix).obligations


def test_the_steps_show_the_potential_and_its_inequalities():
    texts = [step.text for step in attempt(EXPONENTIAL).steps]
    assert texts[0].startswith("The potential is the mean of exp(-c*S) under the prior.")
    assert "On each trial, c*(r - c/8) <= -c*l - ln(1 - h + h*exp(-c))." in texts


@pytest.mark.parametrize(
    ("name", "against", "uniform"),
    [("chord", "expert", False), ("looser", "expert", True), ("mixture", "mixture", False)],
)
def test_a_proof_says_which_comparators_and_priors_it_covers(name, against, uniform):
    proof = attempt(TRUE[name])
    assert (proof.against, proof.uniform) == (against, uniform)


def test_a_failed_obligation_is_false_at_its_point():
    failure = attempt(EXPONENTIAL | {"claim": "regret <= c*T/10 + ln(1/prior)/c"})
    point = {"r": failure.point["h"] - failure.point["l"], **failure.point}
    assert failure.obligation.decide(point) is False


def test_an_undefined_part_is_named():
    failure = attempt(NOT_PROVED["a cancelled term"])
    assert (str(failure.obligation), failure.point["l"]) == ("l > 0", 0)


def test_an_assumption_about_the_game_is_ignored():
    rule = define(EXPONENTIAL | {"claim": "regret <= ln(n)/c"})
    assert isinstance(prove_rule(rule, rule.claim, Formula.chain("l <= 0")), Unproved)


def test_an_operator_that_no_schema_covers_is_named():
    assert "prev(l)" in attempt(EXPONENTIAL | {"claim": f"{BOUND} + sum(prev(l))"}).reason


def test_searches_that_fail_share_one_limit(monkeypatch):
    monkeypatch.setattr(obligations, "_STEPS_IN_VAIN", 1)
    assert attempt(EXPONENTIAL).reason == "A step of the proof was left open."
