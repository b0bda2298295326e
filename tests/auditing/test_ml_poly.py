"""ML-Poly on gradients plays as its definition says, and its bound follows from the rule's."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import boundlab
from boundlab.formulas import Formula
from boundlab.learners import built_in
from boundlab.learners.rules.gradient_trick import widest_spread
from tests import needs

# Each loss with its slope, and how far two gradients can differ for data of this width.
LOSSES = {
    "square": (lambda y, p: (p - y) ** 2, lambda y, p: 2 * (p - y), lambda w: 2 * w**2),
    "absolute": (lambda y, p: abs(p - y), lambda y, p: np.sign(p - y), lambda w: w),
    "pinball": (
        lambda y, p: np.maximum(0.9 * (y - p), 0.1 * (p - y)),
        lambda y, p: 0.1 if p > y else -0.9,
        lambda w: 0.9 * w,
    ),
    "portfolio": (lambda y, p: -np.log(p), lambda y, p: -1 / p, None),
}


def literal(advice, outcomes, slope, S):
    """In the data's own units: each round's prediction, and its gradient less the learner's."""
    n, predictions, excesses = advice.shape[1], [], []
    R, V = [0.0] * n, [0.0] * n
    for x, y in zip(advice, outcomes, strict=True):
        present = [i for i in range(n) if not np.isnan(x[i])]
        w = {i: max(R[i], 0) / (1 + V[i]) for i in present}
        w = w if sum(w.values()) else dict.fromkeys(present, 1)
        p = sum(w[i] / sum(w.values()) * x[i] for i in present)
        r = [slope(y, p) * (p - x[i]) / S if i in present else 0 for i in range(n)]
        R, V = [R[i] + r[i] for i in range(n)], [V[i] + r[i] ** 2 for i in range(n)]
        predictions.append(p)
        excesses.append(r)
    return np.array(predictions), np.array(excesses)


@pytest.mark.parametrize("loss", LOSSES)
@seed(0)
@settings(max_examples=20, deadline=None)
@given(
    entropy=st.integers(0, 10**6),
    T=st.integers(4, 60),
    n=st.integers(2, 5),
    gaps=st.sampled_from([0, 0.5]),
    place=st.sampled_from([(0, 1), (-3e-4, 1e-3), (8e4, 5e3), (-7e8, 1e9)]),
)
def test_it_agrees_with_its_definition_and_keeps_its_bound(loss, entropy, T, n, gaps, place):
    rng, (function, slope, spread) = np.random.default_rng(entropy), LOSSES[loss]
    low, width = (0.5, 1.5) if loss == "portfolio" else place
    advice, outcomes = low + width * rng.random((T, n)), low + width * rng.random(T)
    advice[(rng.random((T, n)) < gaps) & (np.arange(n) != rng.integers(n, size=(T, 1)))] = np.nan
    found = boundlab.audit(
        advice,
        None if loss == "portfolio" else outcomes,
        experts=[*range(1, n + 1)],
        loss=loss,
        learners="ml-poly",
        range=(low, low + width),
        params={"tau": 0.9} if loss == "pinball" else {},
        missing="none",
        file_order=True,
    )
    (row,), S = found.results, spread(width) if spread else 3
    predictions, r = literal(advice, outcomes, slope, S)
    assert row.predictions == pytest.approx(predictions, abs=1e-8 * width)
    assert np.ptp(r, axis=1).max() <= 1  # so the rule's losses lie in [0, 1]

    filled = np.where(np.isnan(advice), predictions[:, None], advice)
    own = function(outcomes, predictions).sum()
    mixtures = [[*row.mixture.values()], *np.eye(n), *rng.dirichlet(np.ones(n), 20)]
    regrets = [own - function(outcomes, filled @ u).sum() for u in mixtures]
    assert row.regret == pytest.approx(max(regrets), abs=1e-6 * S)

    claim = Formula.of(built_in("ml-poly").table["claim"].replace("sum(r^2)", "B")).sides[1]
    assert row.regret <= S * r.sum(axis=0).max() + 1e-6 * S
    assert r.sum(axis=0).max() <= claim.floats({"n": n, "T": T, "B": (r**2).sum(axis=0).max()})
    assert row.bound == pytest.approx(S * claim.floats({"n": n, "T": T, "B": (r**2).max(1).sum()}))


def test_the_careful_loop_and_short_blocks_change_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    advice, outcomes = rng.random((90, 3)), rng.random(90)
    advice[:, 1:][rng.random((90, 2)) < 0.3] = np.nan
    monkeypatch.setattr("boundlab.core.sequence._BLOCK", 60)
    monkeypatch.setattr("boundlab.learners.rules.unchecked.can_play", lambda rule: False)
    (row,) = boundlab.audit(advice, outcomes, learners="ml-poly").results
    assert row.predictions == pytest.approx(literal(advice, outcomes, LOSSES["square"][1], 2)[0])


def test_the_spread_is_rounded_up():
    assert widest_spread("portfolio", (0.75, 1)) == "0.334"
    assert widest_spread("pinball", (0, 1), Fraction(1, 3)) == "0.667"


def test_it_finds_a_mixture_that_beats_every_expert():
    y = np.random.default_rng(0).random(300)
    found = boundlab.audit(np.column_stack([y + 0.1, y - 0.3]), y)
    *others, row = found.results
    assert row.learner == "ml-poly" and row.mean_loss < min(x.mean_loss for x in others) / 5
    assert "no machine has checked" in repr(found) and "proved" not in repr(found)


@pytest.mark.parametrize("options", [{"params": {"prediction": "draw"}}, {"loss": "hellinger"}])
def test_the_rule_itself_is_played_if_it_draws_or_a_slope_is_unbounded(options):
    (row,) = boundlab.audit([[0.1, 0.9]] * 5, [0.3] * 5, learners="ml-poly", **options).results
    assert (row.claim, row.basis) == (built_in("ml-poly").table["claim"], None)


def test_on_real_polls():
    found = boundlab.audit(
        needs.shared_data("river_trump_approval.csv"), outcome="five_thirty_eight"
    )
    errors = np.sqrt([found.results[-1].mean_loss, found.references[0].mean_loss])
    assert errors == pytest.approx([0.61, 0.84], abs=0.005)
