"""Audits of tables whose cells are losses, gains or price relatives."""

import json
from pathlib import Path

import numpy as np
import pytest

import boundlab
from boundlab.errors import BoundlabError

pytestmark = pytest.mark.usefixtures("flags")

CELLS = np.random.default_rng(0).random((40, 3))
RELATIVES = np.exp(CELLS - 0.5)


def test_the_expert_with_the_most_gain_is_best(cli):
    Path("t.csv").write_text("good,bad\n90,30\n70,40\n80,75")
    code, out, _ = cli("audit", "t.csv", "--gains", "--learner", "follow-the-leader")
    assert code == 0 and "its gain" in out and "mean gain" in out and "240.0" in out
    found = json.loads(
        cli("audit", "t.csv", "--gains", "--learner", "follow-the-leader", "--json")[1]
    )
    (row,) = found["results"]
    assert [expert["gain"] for expert in found["experts"]] == pytest.approx([240, 145])
    assert row["best_expert"] == "good"
    assert (row["best_gain"], row["best_gain"] - row["gain"]) == pytest.approx((240, row["regret"]))


def test_gains_are_losses_turned_round():
    gains = boundlab.audit(10 + 5 * CELLS, gains=True, range=(10, 15))
    losses = boundlab.audit(15 - 5 * CELLS, loss="linear", range=(10, 15))
    for a, b in zip(gains.results, losses.results, strict=True):
        assert (a.loss, a.regret, a.bound) == pytest.approx((b.loss, b.regret, b.bound))
        assert (a.gain, b.gain) == (pytest.approx(25 * 40 - b.loss), None)


@pytest.mark.parametrize(("factor", "verdict"), [(0.4, "refuted"), (0.6, "unrefuted")])
def test_a_claim_on_logged_gains(factor, verdict):
    table = {"good": [8] * 5, "bad": [2] * 5, "ours": [4] * 5}
    claim = f"regret <= {factor}*sum(g)"
    found = boundlab.audit(table, gains=True, predictions="ours", range=(0, 10), claim=claim)
    assert found.verdict == verdict


@pytest.mark.parametrize(
    ("claim", "sleeping", "gain"), [("regret <= (t2 - t1)/9", False, 14), ("regret <= 0", True, 26)]
)
def test_totals_count_only_the_comparator_s_rounds(claim, sleeping, gain):
    table = {"a": [None, 19, 11], "ours": [13, 14, 12], "b": [11, 11, 11]}
    row = boundlab.audit(
        table, gains=True, predictions="ours", range=(10, 20), claim=claim, sleeping=sleeping
    ).judged
    assert (row.verdict, row.best_expert, row.gain) == ("refuted", "a", pytest.approx(gain))


def test_a_portfolio_is_compared_with_the_best_rebalanced_one():
    table = np.array([[1, 2], [1, 0.5]] * 10)
    log, eg, _ = boundlab.audit(table, loss="portfolio", predictions=table[:, 0]).results
    best = -10 * np.log(9 / 8)
    assert (log.loss, log.best, eg.best) == pytest.approx((0, best, best))
    weights, wealth = np.ones(2) / 2, 1
    for x in table:
        wealth *= weights @ x
        weights = weights * np.exp(float(eg.params["eta"]["value"]) * x / (weights @ x))
        weights /= weights.sum()
    assert eg.loss == pytest.approx(-np.log(wealth)) and 0 < eg.regret < eg.bound


def test_a_portfolio_s_log_is_judged():
    own = boundlab.run("eg", RELATIVES, loss="portfolio", range=(0.5, 2), params={"eta": 1})
    for made, verdict in ((own.predictions, "unrefuted"), (RELATIVES.min(axis=1), "refuted")):
        found = boundlab.audit(
            RELATIVES, loss="portfolio", predictions=made, claim="eg", params={"eta": 1}
        )
        assert found.verdict == verdict


def test_a_rule_s_name_stands_for_its_claim():
    own = boundlab.run("regret-matching", CELLS).losses
    for made, verdict in (
        (own, "unrefuted"),
        (0.5 + CELLS.max(axis=1) / 2, "refuted"),
    ):
        found = boundlab.audit(CELLS, losses=True, predictions=made, claim="regret-matching")
        assert found.verdict == verdict


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (RELATIVES - 1, {"loss": "portfolio"}, "1 plus the return"),
        (100 * RELATIVES, {"loss": "portfolio"}, "may be a price"),
        ((RELATIVES**0.05).cumprod(axis=0), {"loss": "portfolio"}, "may be a price"),
        (RELATIVES, {"loss": "portfolio", "range": (0.9, 2)}, "lies outside"),
        (RELATIVES, {"loss": "portfolio", "gains": True}, "needs no loss function"),
        (CELLS, {"gains": True, "losses": True}, "not both"),
        (CELLS, {"gains": True, "outcome": 1}, "has no outcome"),
        ([[0.1, None], [0.2, 0.3]], {"gains": True, "learners": "ml-poly"}, "expert is absent"),
    ],
)
def test_cells_and_options_that_do_not_fit_are_refused(cells, options, message):
    with pytest.raises(BoundlabError, match=message):
        boundlab.audit(cells, **options)
