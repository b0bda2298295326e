"""Sums, priors, ranges, sleeping experts, intervals and mixtures, against the literal learners.

Each claim is written twice: as text, and as Python on what a literal learner did.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations_with_replacement, pairwise
from math import e, inf, isnan, log, sqrt
from types import SimpleNamespace

import numpy as np
import pytest

import boundlab
from boundlab.adversaries.spec import GameSpec
from boundlab.adversaries.variation import varied
from boundlab.checking.request import Request
from boundlab.core.sequence import Sequence
from boundlab.judge.screen import screen
from tests import literal


@dataclass
class Case:
    """The claim `regret <= bound` is true at `holds` in place of C, and false at `fails`."""

    learner: str
    bound: str
    literally: object
    holds: float
    fails: float
    options: dict = field(default_factory=dict)

    def claim(self, value):
        return f"regret <= {self.bound.replace('C', str(value))}"


def avg(v, f):
    """The mean of f under the learner's weights, on each of the comparator's trials."""
    return [sum(w * f(row[i]) for i, w in p.items()) for p, row in zip(v.p, v.rows, strict=True)]


def awake(v):
    return [[row[i] for i in p] for p, row in zip(v.p, v.rows, strict=True)]


SIGNED, LOG = {"range": (-1, 1)}, {"loss": "log"}
CASES = {
    "local norm": Case(
        "hedge",
        "ln(n)/eta + C*eta*sum(avg(l^2))",
        lambda v: log(v.n) / v.eta + v.C * v.eta * sum(avg(v, lambda x: x * x)),
        0.5,
        0.3,
        {"range": (0, inf)},
    ),
    "prior": Case(
        "hedge",
        "C*ln(1/prior)/eta + eta*T/8",
        lambda v: v.C * log(1 / v.prior) / v.eta + v.eta * v.T / 8,
        1,
        0.95,
    ),
    "signs": Case(
        "hedge",
        "ln(n)/eta + C*eta*T",
        lambda v: log(v.n) / v.eta + v.C * v.eta * v.T,
        0.5,
        0.45,
        SIGNED,
    ),
    "spread": Case(
        "hedge",
        "ln(n)/eta + C*eta*sum((max_i(l) - min_i(l))^2)",
        lambda v: log(v.n) / v.eta + v.C * v.eta * sum((max(x) - min(x)) ** 2 for x in awake(v)),
        0.125,
        0.11,
        {"range": (-inf, inf)},
    ),
    "gains": Case(
        "hedge",
        "ln(n)/eta + C*eta*sum(avg(g^2))",
        lambda v: log(v.n) / v.eta + v.C * v.eta * sum(avg(v, lambda x: (1 - x) ** 2)),
        0.72,
        0.3,
        {"gains": True, "assume": "eta <= 1"},
    ),
    "own losses": Case(
        "follow-the-leader",
        "C*sum(max(r, 0))",
        lambda v: v.C * sum(max(h - x, 0) for h, x in zip(v.h, v.l, strict=True)),
        1,
        0.95,
        {"loss": "absolute"},
    ),
    "previous trial": Case(
        "hedge",
        "ln(n)/eta + C*sum(max_i(abs(l - prev(l)))) + eta*T/16",
        lambda v: (
            log(v.n) / v.eta
            + v.C * sum(abs(np.subtract(*x)).max() for x in pairwise([[0] * v.n, *v.rows]))
            + v.eta * v.T / 16
        ),
        2,
        0.002,
        {"params": {"eta": 1}},
    ),
    "sleeping": Case(
        "static-expert",
        "C*ln(n)/eta",
        lambda v: v.C * log(v.n) / v.eta,
        1,
        0.95,
        {"sleeping": True, "assume": "eta <= 2"},
    ),
    "sleeping draws": Case(
        "hedge",
        "ln(n)/eta + eta*(C*T + (1 - C)*sum(1))/8",
        lambda v: log(v.n) / v.eta + v.eta * (v.C * v.T + (1 - v.C) * len(v.h)) / 8,
        1,
        -1,
        {"sleeping": True},
    ),
    "interval": Case(
        "anytime-fixed-share",
        "ln(n) + C*ln(t2)",
        lambda v: log(v.n) + v.C * log(v.t2),
        1,
        0.95,
        LOG,
    ),
    "length of an interval": Case(
        "fixed-share",
        "C*ln(n/alpha) + sqrt((t2 - t1 + 1)^2)*ln(1/(1 - alpha))",
        lambda v: v.C * log(v.n / v.alpha) + (v.t2 - v.t1 + 1) * log(1 / (1 - v.alpha)),
        1,
        0.9,
        {"assume": "0 < alpha < 1", **LOG},
    ),
    "divergence": Case(
        "hedge", "KL/eta + C*eta*T", lambda v: v.KL / v.eta + v.C * v.eta * v.T, 0.125, 0.11
    ),
    "divergence under a root": Case(
        "hedge",
        "C*sqrt(T*(1 + KL)^2)",
        lambda v: v.C * sqrt(v.T) * (1 + v.KL),
        1,
        0.5,
        {"params": {"eta": "1/sqrt(T)"}},
    ),
    "pinball": Case(
        "static-expert",
        "C*ln(n)/eta + eta*T/8",
        lambda v: v.C * log(v.n) / v.eta + v.eta * v.T / 8,
        1,
        0.8,
        {"loss": "pinball", "params": {"tau": "9/10"}},
    ),
    "portfolio": Case(
        "static-expert",
        "C*ln(n)",
        lambda v: v.C * log(v.n),
        1,
        0.95,
        {"loss": "portfolio", "range": (0.5, 2)},
    ),
    "rebalanced portfolio": Case(
        "static-expert",
        "ln(n) + C*T",
        lambda v: log(v.n) + v.C * v.T,
        1.39,
        0.1,
        {"loss": "portfolio", "range": (0.5, 2), "against": "mixture"},
    ),
    "best average": Case(
        "static-expert",
        "ln(n)/eta + C*T",
        lambda v: log(v.n) / v.eta + v.C * v.T,
        0.25,
        0.2,
        {"against": "mixture", "params": {"eta": 2}},
    ),
    "best median": Case(
        "static-expert",
        "ln(n)/eta + eta*T/8 + C*T",
        lambda v: log(v.n) / v.eta + v.eta * v.T / 8 + v.C * v.T,
        0.5,
        0.15,
        {"against": "mixture", "loss": "absolute", "params": {"prediction": "average"}},
    ),
    "a path's own losses": Case(
        "fixed-share",
        "((k + 1)*ln(n) + k*ln(10) + T*ln(10/9))*2 + T/16 - C*sum(l^2)",
        lambda v: (
            2 * ((v.k + 1) * log(v.n) + v.k * log(10) + v.T * log(10 / 9))
            + v.T / 16
            - v.C * sum(x * x for x in v.l)
        ),
        0,
        0.5,
        {"loss": "absolute", "params": {"prediction": "draw", "eta": "1/2", "alpha": "1/10"}},
    ),
    "a constant with a range": Case(
        "hedge",
        "ln(n)/eta + eta*T/(8*delta*C)",
        lambda v: log(v.n) / v.eta + v.eta * v.T / (8 * v.delta * v.C),
        1,
        1.2,
        {"assume": "0 < delta <= 1"},
    ),
    "variance": Case(
        "hedge",
        "ln(1/prior)/eta + C*eta*sum(avg((l - h)^2))",
        lambda v: (
            log(1 / v.prior) / v.eta
            + v.C * v.eta * (sum(avg(v, lambda x: x * x)) - sum(h * h for h in v.h))
        ),
        round(e - 2 + 0.001, 3),
        0.45,
        {"assume": "eta <= 1"},
    ),
}


def replayed(learner, loss, params, advice, outcomes, *, counts=None, prior=None):
    """A function that gives the values of a member: a path on some trials, or a mixture."""
    played = literal.replay(
        learner, advice, outcomes, params=params, loss=loss, counts=counts, prior=prior
    )
    masses = prior or counts or [1] * len(advice[0])
    start = [mass / sum(masses) for mass in masses]
    numbers = {name: float(Fraction(x)) for name, x in params.items() if name != "prediction"}
    rows = np.array(played.expert_losses, dtype=float).tolist()

    def member(T, *, path=None, t1=1, t2=None, mixture=None):
        trials = range(t1 - 1, t2 or T)
        v = SimpleNamespace(**numbers, n=sum(counts or [1] * len(start)), T=T, t1=t1, t2=t2)
        if mixture:
            v.KL = sum(u * log(u / p) for u, p in zip(mixture, start, strict=True) if u)
            draws = learner == "hedge"
            mixed = [literal.number(x) for x in np.dot(rows if draws else advice, mixture)]
            v.l = [
                float(x if draws else literal.loss_of(loss, literal.number(outcomes[t]), x))
                for t, x in enumerate(mixed[:T])
            ]
        else:
            trials = [t for t in trials if not isnan(advice[t][path[t]])]
            v.l, v.prior = [rows[t][path[t]] for t in trials], start[path[0]]
            v.k = sum(a != b for a, b in pairwise(path))
        v.h, v.rows = [float(played.losses[t]) for t in trials], [rows[t] for t in trials]
        v.p = [{i: float(w) for i, w in played.weights[t].items()} for t in trials]
        v.regret = sum(v.h) - sum(v.l)
        return v

    return member


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_true_claim_stands(case):
    assert boundlab.check(case.learner, case.claim(case.holds), budget=12_000, **case.options)


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_near_miss_is_refuted_and_the_literal_learner_agrees(case, tmp_path):
    result = boundlab.check(case.learner, case.claim(case.fails), store=tmp_path, **case.options)
    game = result.witness
    params = {name: repr(value) for name, value in game.params.items()}
    params["prediction"] = result.prediction
    member = replayed(
        case.learner,
        result.loss,
        params,
        game.advice,
        game.outcomes,
        counts=game.counts,
        prior=game.prior,
    )
    ends = {name: int(game.values[name]) for name in game.values.keys() & {"t1", "t2"}}
    v = member(game.T, path=game.path, mixture=game.mixture, **ends)
    v.C = case.fails
    assert v.regret > case.literally(v)
    assert (v.regret, case.literally(v)) == pytest.approx((game.lhs, game.rhs))
    assert boundlab.replay(result.saved).verdict == "refuted"


SINGLE = [
    name
    for name, case in CASES.items()
    if "against" not in case.options and "KL" not in case.bound and "k + 1" not in case.bound
]


@pytest.mark.parametrize("name", SINGLE)
def test_the_judge_finds_the_first_failure_among_all_experts_and_intervals(name):
    case, rng = CASES[name], np.random.default_rng(0)
    (problem,) = Request(learner=case.learner, claim=case.claim(0.3), **case.options).problems()
    values = {"eta": Fraction(1), "alpha": Fraction(1, 2), "delta": Fraction(1)}
    point = {"n": 3, "T": 6, **{key: values[key] for key in problem.searched}}
    spec = GameSpec(n=3, T=6, size=1, setting=problem.setting, priors=problem.varies_prior)
    params = {key: str(x) for key, x in (values | {**problem.claim.params}).items()}
    params = {key: str(Fraction(x)) for key, x in params.items()}
    params["prediction"] = problem.setting.prediction
    for _ in range(12):
        unit = Sequence(rng.choice([0, 0.25, 1], (6, 1, 3)), rng.choice([0.0, 1.0], (6, 1)))
        game = varied(spec, unit, rng).member(0)
        advice, outcomes = game.advice.tolist(), game.outcomes.tolist()
        member = replayed(case.learner, game.loss.name, params, advice, outcomes, prior=game.shares)
        margins = {}
        for first, T in combinations_with_replacement(range(1, 7), 2):
            for expert in range(3) if first == 1 or "t2" in case.bound else ():
                v = member(T, path=[expert] * T, t1=first, t2=T)
                v.C = 0.3
                if sum(v.l) < inf:
                    margins[T] = min(margins.get(T, inf), case.literally(v) - v.regret)
        found = screen(problem, point, problem.play(point, game.as_batch(), rng)).suspects
        failing = [(T, margin) for T, margin in sorted(margins.items()) if margin < -1e-9]
        first_found = sorted((cell.T, cell.margin) for cell in found)[:1]
        assert np.ravel(first_found) == pytest.approx(np.ravel(failing[:1]))


@pytest.mark.parametrize("repeats", [1, 70], ids=["trial by trial", "in a block"])
def test_an_infinite_loss_takes_no_weight_from_a_sleeping_expert(repeats):
    advice = [[np.nan, 0, 1], [np.nan, 1, 0]] * repeats + [[0, 1, 1]]
    trace = boundlab.run("static-expert", advice, [0] * len(advice), loss="log")
    assert trace.losses[1] == np.inf and trace.losses[-1] == pytest.approx(np.log(3))
