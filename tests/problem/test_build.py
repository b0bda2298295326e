"""What a request means, and which requests are refused."""

import pytest
import sympy

import boundlab
from boundlab.checking.request import Request
from boundlab.results.recording import blank_result

pytestmark = pytest.mark.usefixtures("flags")


def posed(learner, claim=None, **options):
    return Request(learner=learner, claim=claim, **options).problems()


def statuses(learner, claim, **options):
    params = blank_result(posed(learner, claim, **options)[0], "unrefuted").params
    return {name: entry["status"] for name, entry in params.items()}


class Plain:
    def __init__(self, n): ...


class Tunable:
    def __init__(self, n, alpha, eta=1.0, window=5): ...


def test_each_parameter_is_set_searched_or_defaulted():
    assert statuses("weighted-majority", "loss <= 3*best") == {"beta": "defaulted"}
    assert statuses("weighted-majority", "loss <= best/beta") == {"beta": "searched"}
    assert statuses("weighted-majority", "loss <= best", assume=["beta < 0.3"]) == {
        "beta": "searched"
    }
    assert statuses("weighted-majority", "loss <= best", assume=["beta = 0.3"]) == {"beta": "set"}
    assert statuses("hedge", "regret <= 1") == {"eta": "searched"}
    assert statuses("decaying-past", "regret <= 1", params={"alpha": "1/T"}) == {
        "alpha": "set",
        "eta": "defaulted",
        "gamma": "defaulted",
    }
    assert statuses("static-expert", "regret <= 1", loss="absolute") == {"eta": "searched"}


def test_only_a_theorems_eta_may_default_for_a_users_code():
    given = {"params": {"alpha": 0.1}, "loss": "log"}
    assert statuses(Plain, "fixed-share", **given) == {"alpha": "set", "eta": "defaulted"}
    assert statuses(Tunable, "fixed-share", loss="log") == {
        "alpha": "searched",
        "eta": "searched",
        "window": "defaulted",
    }


@pytest.mark.parametrize(
    ("learner", "options", "expected"),
    [
        ("halving", {}, ("zero-one", "vote", True)),
        ("hedge", {}, ("absolute", "draw", False)),
        ("hedge", {"binary_outcomes": True}, ("absolute", "draw", True)),
        ("fixed-share", {}, ("square", "vovk", False)),
        ("fixed-share", {"loss": "absolute"}, ("absolute", "vovk", True)),
        ("fixed-share", {"loss": "log"}, ("log", "vovk", True)),
    ],
)
def test_the_setting_defaults_to_the_widest_that_is_allowed(learner, options, expected):
    setting = posed(learner, **options)[0].setting
    assert (setting.loss, setting.prediction, setting.binary_outcomes) == expected


def test_a_learner_is_searched_only_where_it_is_defined():
    assert [*map(str, posed("variable-share", "regret <= 0")[0].claim.conditions)] == ["alpha < 1"]


def test_a_pool_size_that_is_set_is_listed_as_set():
    assert statuses("subset-fixed-share", "subset-fixed-share", params={"m": 3})["m"] == "set"


def test_own_theorems_are_those_that_speak_of_the_given_values():
    def names(**params):
        return [problem.theorem.name for problem in posed("weighted-majority", params=params)]

    assert names(beta=0.3) == ["weighted-majority"]
    assert names(beta=0.5) == names() and len(names()) == 3


def test_a_sympy_relation_is_a_claim():
    regret, n = sympy.symbols("regret n")
    assert posed("static-expert", regret <= sympy.log(n) / 2)[0].claim.margin.floats(
        {"n": 1, "loss": 3, "best": 1}
    ) == pytest.approx(-2)


@pytest.mark.parametrize(
    ("learner", "claim", "options", "message"),
    [
        ("hedg", None, {}, "Did you mean 'hedge'"),
        ("hedge", "hedge.tune", {}, "Did you mean 'hedge.tuned'"),
        ("hedge", "regret", {}, "Unknown theorem"),
        ("hedge", "ln(n)", {}, "is an inequality"),
        ("hedge", "regret <= t", {}, "write T"),
        ("hedge", "regret <= C", {}, "C"),
        ("hedge", "regret <= alpha", {}, "has no parameter alpha"),
        ("hedge", "regret <= 1", {"params": {"alpha": 0.1}}, "neither hedge nor the claim"),
        ("hedge", "regret <= 1", {"params": {"etaa": 0.1}}, "Did you mean 'eta'"),
        ("hedge", "regret <= 1", {"params": {"eta": -1}}, "eta > 0"),
        ("hedge", "regret <= 1", {"params": {"n": 2.5}}, "whole number"),
        ("hedge", "regret <= 1", {"params": {"eta": "10^400"}}, "below 1e+300"),
        ("hedge", "regret <= 1", {"params": {"eta": "best"}}, "formula in n, T"),
        ("hedge", "regret <= 1", {"params": {"eta": "2*eta"}}, "circle"),
        ("hedge", "regret <= 1/eta", {"params": {"eta": "1/t"}}, "varies with t"),
        ("hedge", "hedge", {"params": {"eta": "1/t"}}, "constant eta"),
        ("hedge", "hedge.tuned", {"params": {"eta": 1}}, "needs eta ="),
        ("hedge", "hedge", {"loss": "log"}, "not log"),
        ("hedge", "hedge", {"loss": "sqare"}, "Did you mean 'square'"),
        ("hedge", "hedge", {"budget": 0}, "budget"),
        ("hedge", "hedge", {"seed": -1}, "seed"),
        ("hedge", "hedge", {"params": {"update": "max"}}, "update is mix"),
        ("weighted-majority", "loss <= 1", {"params": {"beta": 1}}, "beta < 1"),
        ("weighted-majority", "loss <= 1", {"params": {"beta": "1/(t + 1)"}}, "cannot vary"),
        ("fixed-share", "fixed-share.exact", {"params": {"update": "max"}}, "does not apply"),
        ("hedge", None, {"params": {"k": 1}}, "best single expert"),
        ("hedge", "hedge", {"params": {"N": 2, "n": 3}}, "set twice"),
        ("hedge", "hedge", {"loss": ""}, "Unknown loss"),
        ("hedge", "hedge", {"allowance": 0.1}, "your own code"),
        ("static-expert", "regret <= variance", {"loss": "log"}, "needs finite losses"),
        (Plain, "regret <= 1", {"loss": "log", "params": {"update": "max"}}, "update is set"),
        ("mixing-past", None, {}, "Give the mixing scheme"),
        (Plain, "regret <= 1", {}, "Say which loss"),
        (Plain, "weighted-majority", {}, "--set beta="),
        (Plain, "hedge", {}, "--set eta="),
        (Plain, "regret <= 1/eta", {"loss": "log"}, "--set eta="),
        (Plain, "static-expert", {}, "prediction=average"),
        (Plain(2), "hedge", {}, "Pass the class itself"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(learner, claim, options, message):
    with pytest.raises(boundlab.BoundlabError) as refusal:
        posed(learner, claim, **options)
    assert message in str(refusal.value)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "claim", "params", "fix"),
    [
        ("hedge", "regret <= sqrt(T*ln(n)/2)", {"eta": "sqrt(8*ln(n)/T)"}, "n >= 2"),
        ("fixed-share", "regret <= T/2 + k*ln(n)", {"alpha": "k/(T - 1)"}, "T >= 2"),
        ("weighted-majority", "loss/best <= 100*n", {}, "best > 0"),
        ("weighted-majority", "loss <= 9*best + 9*ln(n - 1) + 9", {}, "n >= 2"),
        ("fixed-share", "regret <= (k + 1)*ln(n*T/k)/k", {"alpha": 0.1}, "k >= 1"),
    ],
)
def test_what_is_undefined_names_the_assumption_that_mends_it(learner, claim, params, fix):
    with pytest.raises(boundlab.BoundlabError, match=f'--assume "{fix}"'):
        boundlab.check(learner, claim, params=params, budget=500)
    assert boundlab.check(learner, claim, params=params, assume=[fix], budget=500).steps


def test_a_claim_that_is_undefined_only_in_play_is_an_error_too():
    with pytest.raises(boundlab.BoundlabError, match="undefined"):
        boundlab.check("static-expert", "sqrt(regret) <= 5", budget=20_000)
