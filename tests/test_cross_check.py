"""Generated claims, with each verdict checked by code that the package does not share.

A claim that is both proved and refuted raises an internal error, so every check here tests that
too. BOUNDLAB_CLAIMS=200 runs that many about Weighted Majority, and more of the other kinds.
"""

import math
import os
import random
import re

import pytest

import boundlab
from boundlab.bounds.catalogue import THEOREMS
from tests import literal

CLAIMS = int(os.environ.get("BOUNDLAB_CLAIMS", "0"))
SMALL_BUDGET = 10_000
# The least factors on best and on ln(n) for Weighted Majority at beta = 1/2.
ON_BEST, ON_LN_N = math.log(2) / math.log(4 / 3), 1 / math.log(4 / 3)
# The witnesses against the others are replayed in test_gradients.py and test_bandits.py.
_LEFT_OUT = ("mixing-past", *literal.DESCENTS, *literal.BANDITS)
MAIN = [name for name, theorem in THEOREMS.items() if name == theorem.learner not in _LEFT_OUT]


def least_loss(losses, k, m):
    """The best path with exactly k shifts and, unless m is None, exactly m experts."""
    experts = range(len(losses[0]))
    ends = {(i, 0, frozenset([i] if m else [])): losses[0][i] for i in experts}
    for row in losses[1:]:
        earlier, ends = ends, {}
        for (last, shifts, used), total in earlier.items():
            for i in experts if shifts < k else [last]:
                end = i, shifts + (i != last), used | {i} if m else used
                if len(end[2]) <= (m or 0):
                    ends[end] = min(ends.get(end, literal.mp.inf), total + row[i])
    return min(x for (_, shifts, used), x in ends.items() if (shifts, len(used)) == (k, m or 0))


def replayed(result, *, k=0, m=None):
    """The learner's loss and the best comparator's on the witness, by the literal learner."""
    game = result.witness
    params = {name: repr(value) for name, value in game.params.items()}
    params |= {name: entry["value"] for name, entry in result.params.items() if entry["value"]}
    params |= {"prediction": result.prediction, "update": result.update}
    played = literal.replay(
        result.learner,
        game.advice,
        game.outcomes,
        params=params,
        loss=result.loss,
        counts=game.counts,
    )
    return literal.mp.fsum(played.losses), least_loss(played.expert_losses, k, m)


def majority_claims(count):
    """(a, b, c) as text. Each factor is from 0.003 to 2 off its least value, mostly above it."""
    rng = random.Random(0)
    for _ in range(count):
        a, b = (
            x + rng.choice((-1, 1, 1)) * 10 ** rng.uniform(-2.5, 0.3) for x in (ON_BEST, ON_LN_N)
        )
        c = rng.choice((-1, 0, 1, 1)) * 10 ** rng.uniform(-2, 0.7)
        yield f"{a:.4f}", f"{b:.4f}", f"{c:.3f}"


def majority_verdict(a, b, c):
    """The verdict at the default budget, once it is seen to be right."""
    result = boundlab.check("weighted-majority", f"loss <= {a}*best + {b}*ln(n) + ({c})")
    if result.verdict == "refuted":
        loss, best = replayed(result)
        a, b, c = map(literal.number, (a, b, c))
        assert loss > a * best + b * literal.mp.ln(result.witness.n) + c, result
    if result.verdict == "proved":
        assert float(a) >= ON_BEST and float(b) >= ON_LN_N and float(c) >= 0, result
    return result.verdict


@pytest.mark.slow
def test_claims_about_weighted_majority_are_judged_rightly_and_mostly_decided():
    claims = list(majority_claims(CLAIMS or 8))
    verdicts = [majority_verdict(*claim) for claim in claims]
    undecided = [x for x, v in zip(claims, verdicts, strict=True) if v not in ("proved", "refuted")]
    assert {"proved", "refuted"} <= {*verdicts}
    assert len(undecided) <= len(claims) / 10, undecided


def scaled(name, factor, *, assume=(), budget=SMALL_BUDGET, **question):
    """The result for a main theorem as a formula, with its bound multiplied."""
    stated = boundlab.check(name, name, assume=assume, budget=1, **question)
    smaller, larger = stated.claim.split(" <= ")
    claim = f"{smaller} <= {factor:.4f}*({larger})"
    return boundlab.check(name, claim, assume=stated.assumptions, budget=budget, **question)


@pytest.mark.parametrize("name", MAIN if CLAIMS else ["halving", "hedge", "fixed-share"])
def test_a_main_theorem_is_proved_when_loosened_and_refuted_when_tightened(name):
    assert scaled(name, 1.01).verdict == "proved"
    tightness = boundlab.check(name, name, budget=SMALL_BUDGET).tightness
    assert scaled(name, 0.99 * tightness, budget=None).verdict == "refuted"


def random_question(name, rng):
    """The options of a check, with some parameters set and the others searched or defaulted."""
    theorem, params = THEOREMS[name], {}
    loss = rng.choice(theorem.losses)
    if len(theorem.predictions) > 1:
        rules = {"zero-one": ["draw"], "log": ["average"], "entropic": ["average"]}
        params["prediction"] = rng.choice(rules.get(loss, theorem.predictions))
        params["update"] = rng.choice(theorem.updates)
    for parameter in sorted({*re.findall("beta|theta|eta|alpha|gamma", theorem.statement)}):
        if rng.random() < 0.7:
            params[parameter] = f"{rng.randint(1, 9)}/20"
    sizes = [f"n >= {rng.randint(2, 3)}", "n <= 6", f"T >= {rng.randint(1, 6)}"]
    return {"params": params, "loss": loss, "assume": [*theorem.assume, *sizes]}


def random_result(name, seed):
    """The result for a linear claim, or for the main theorem times a factor near 1."""
    rng = random.Random(f"{name} {seed}")
    question = {**random_question(name, rng), "seed": seed}
    if rng.random() < 0.5:
        return scaled(name, rng.uniform(0.7, 1.2), **question)
    a, b, c, d = (f"{rng.uniform(low, low + 2):.2f}" for low in (1, 0, 0, 0))
    count = "m" if name == "subset-fixed-share" else rng.choice(["1", "k", "m"])
    claim = f"loss <= {a}*best + {b}*ln(n) + {c}*{count} + {d}"
    question["against"] = {"k": "path", "m": "pool"}.get(count)
    return boundlab.check(name, claim, budget=SMALL_BUDGET, **question)


def random_verdict(name, seed):
    """The verdict on a random claim, once any witness is seen to have the totals that it states."""
    result = random_result(name, seed)
    if game := result.witness:
        pool = game.m if re.search(r"\bm\b", result.claim) else None
        loss, best = map(float, replayed(result, k=game.k or 0, m=pool))
        assert (game.loss, game.best) == pytest.approx((loss, best), rel=1e-12, abs=1e-12), result
        assert (loss - best if result.claim.startswith("regret") else loss) > game.rhs, result
    return result.verdict


@pytest.mark.slow
def test_witnesses_against_random_claims_stand_when_the_literal_learners_replay_them():
    verdicts = [random_verdict(name, seed) for name in MAIN for seed in range(8 if CLAIMS else 1)]
    assert "proved" in verdicts and verdicts.count("refuted") >= len(verdicts) / 3
