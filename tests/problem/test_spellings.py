"""A claim, its assumptions and its values spell each total one way."""

import pytest

import boundlab
from boundlab.errors import BoundlabError

MISTAKES = "M <= 3*(m^* + log2(n))"
LOG = {"a": [1, 0, 1], "b": [0, 0, 1], "ours": [1, 1, 0], "y": [1, 0, 1]}
COMMANDS = {
    "check": lambda claim, **more: boundlab.check("weighted-majority", claim, budget=200, **more),
    "sharpen": lambda claim, **more: boundlab.sharpen(
        "weighted-majority", claim.replace("3", "c"), budget=200, **more
    ),
    "prove": lambda claim, **more: boundlab.prove(claim, **more),
    "audit": lambda claim, **more: boundlab.audit(
        LOG, outcome="y", predictions="ours", claim=claim, **more
    ),
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("claim", "conditions"),
    [
        (MISTAKES, {"assume": ["L^* <= 5"]}),
        (MISTAKES, {"params": {"L^*": 5}}),
        ("loss <= 3*(best + log2(n))", {"assume": ["L^* <= 5"]}),
        ("loss <= 3*T", {"assume": ["L^* <= 5", "m^* >= 1"]}),
    ],
)
def test_two_spellings_of_the_comparator_s_loss(command, claim, conditions):
    with pytest.raises(BoundlabError, match="both be read as best"):
        COMMANDS[command](claim, **conditions)


@pytest.mark.parametrize(
    ("claim", "assumption", "message"),
    [
        (MISTAKES, "L_A <= 5", "both be read as loss"),
        ("regret <= sqrt(T)", "R <= 1", "both be read as regret"),
        ("E[M] <= 3*(m^* + log2(n))", "M <= 5", "inside and outside an expectation"),
    ],
)
def test_two_spellings_of_the_learner_s_totals(claim, assumption, message):
    with pytest.raises(BoundlabError, match=message):
        COMMANDS["check"](claim, assume=assumption)


@pytest.mark.parametrize("command", ["check", "audit"])
@pytest.mark.parametrize(
    "conditions",
    [
        {"assume": "m_star <= 5"},
        {"assume": "best <= 5"},
        {"params": {"m^*": 0}},
        {"assume": "L^* <= 5", "params": {"L^*": "best"}},
    ],
)
def test_one_spelling_a_main_name_or_a_renaming_is_read(command, conditions):
    found = COMMANDS[command](MISTAKES, **conditions)
    assumed = (found.judged if command == "audit" else found).assumptions
    assert {"best <= 5", "best = 0"} & {*assumed}
