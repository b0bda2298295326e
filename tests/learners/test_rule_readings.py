"""A rule that a paper would mean otherwise is refused, with advice for either reading."""

import re

import numpy as np
import pytest

import boundlab
from boundlab import BoundlabError, Rule

LOSSES = [[0, 1], [1, 0], [1, 0], [0, 1]]
TOTAL = {"L": ["0", "L + l"]}


@pytest.mark.parametrize(
    "table",
    [
        {"state": {"W": ["prior", "W*(1 - l/2)"]}, "weight": "W"},
        {"state": TOTAL, "weight": "prior*exp(-L)"},
        {"state": TOTAL, "weight": "exp(ln(prior) - L)"},
        {"state": TOTAL, "let": {"w": "prior/exp(L)"}, "weight": "w/sum_i(w)"},
        {"state": {"S": ["-2*ln(prior)", "S + l"]}, "weight": "exp(-S/2)"},
        {"state": {"R": ["0", "R + r"]}, "weight": "prior*max(R, 0)"},
        {"state": {"R": ["0", "R + prior*r"]}, "weight": "max(R, 0)"},
    ],
)
def test_a_weight_in_proportion_to_the_prior_is_refused(table):
    with pytest.raises(BoundlabError, match="two readings"):
        Rule(**table)
    Rule(**table, prior="uniform")


@pytest.mark.parametrize(
    ("start", "weights"),
    [("1", [1, 3]), ("prior^1", [1, 9]), ("ln(1/prior)", np.log([4, 64 / 27]))],
)
def test_the_prior_may_enter_a_weight_otherwise(start, weights):
    rule = Rule(state={"W": [start, "W*(1 - l/2)"]}, weight="W")
    first = boundlab.run(rule, LOSSES, prior=[0.25, 0.75]).losses[0]
    assert first == pytest.approx(weights[1] / sum(weights))


@pytest.mark.parametrize(
    ("other", "update"),
    [("L + l", "exp(-L)"), ("l", "W*exp(-L)"), ("L + l", "exp(-L - 0*prev(L))")],
)
def test_a_state_that_learns_only_through_another_is_refused(other, update):
    def losses(update):
        rule = Rule(state={"L": ["0", other], "W": ["1", update]}, weight="W")
        return boundlab.run(rule, LOSSES).losses

    with pytest.raises(BoundlabError, match="L has two readings") as refusal:
        losses(update)
    after, before = re.findall('"(.*?)"', str(refusal.value))
    ahead = 1 / (1 + np.exp(-1))
    assert losses(after) == pytest.approx([0.5, ahead, 0.5, ahead])
    assert losses(before) == pytest.approx([0.5, 0.5, ahead, 0.5])


@pytest.mark.parametrize("seen", ["l", "r", "h"])
def test_an_update_that_reads_the_trial_has_the_old_states(seen):
    def losses(total):
        rule = Rule(state=TOTAL | {"W": ["1", f"W*exp(-{total}*{seen})"]}, weight="W")
        return boundlab.run(rule, LOSSES).losses.tolist()

    assert losses("L") == losses("prev(L)")


def test_the_advice_on_the_prior_keeps_the_algorithm():
    state = {"W": ["prior", "W*exp(-l)/2 + prior/2"]}
    with pytest.raises(boundlab.BoundlabError, match=r'weight = "\(W\)/prior"'):
        boundlab.Rule(state=state, weight="W")
    trace = boundlab.run(boundlab.Rule(state=state, weight="(W)/prior"), [[0, 1]], prior=[1, 3])
    masses = np.array([1, 3]) * (np.exp([0, -1]) + 1)
    assert trace.final_weights == pytest.approx(masses / masses.sum())


@pytest.mark.parametrize(
    "table",
    [
        {"state": {"L": ["0", "L + log(1 + l)"]}, "weight": "exp(-L)"},
        {"state": {"L": ["0", "L + l"]}, "weight": "exp(-L*log(n))"},
        {"state": {"L": ["0", "L + l"]}, "let": {"a": "log(n)"}, "weight": "exp(-a*L)"},
    ],
)
def test_a_bare_log_would_make_another_algorithm_in_base_2(table):
    with pytest.raises(BoundlabError, match=r"Either .*ln\(.*\n  or .*log2\("):
        Rule(**table)


def test_a_rule_that_reads_no_loss_cannot_average():
    rule = Rule(inputs={"x": "(0, 1)"}, state={"W": ["1", "W*x"]}, weight="W")
    with pytest.raises(BoundlabError, match="the prediction is draw, not average"):
        boundlab.check(rule, "sum(ln(x/avg(x))) <= ln(n)", params={"prediction": "average"})
