"""Every theorem holds on random games, and each one that is marked tight is attained."""

import math
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest

import boundlab
from boundlab.bounds.catalogue import THEOREMS
from boundlab.bounds.theorem import CostTheorem, GradientTheorem
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.formulas import Formula
from boundlab.formulas.parameters import Parameters, Scheme
from boundlab.formulas.symbols import of_kind
from boundlab.learners import LEARNERS
from boundlab.quantities.schemes import scheme_cost
from tests.learners.cases import random_game, recent_and_start, settings_of, statistic

SCHEME = Scheme(recent_and_start)
ORDINARY = {"eta": "1/2", "beta": "1/2", "alpha": "0.3", "theta": "0.2", "gamma": "1", "B": "6"}
LOG = Setting("log", "vovk", True)


def sides(theorem, setting, game, path=None, **params):
    """Both sides of the theorem against `path` or the best expert. None if it assumes otherwise."""
    claim, learner = theorem.claim(setting), LEARNERS[theorem.learner]
    point = {name: Fraction(value) for name, value in (ORDINARY | params).items()}
    point |= {"n": game.n, "T": game.T}
    if path is not None:
        point |= {"k": sum(a != b for a, b in pairwise(path)), "m": len(set(path))}
    early = [each for each in claim.assumptions if each.symbols <= point.keys()]
    if not all(each.floats(point) for each in early):
        return None
    parameters = Parameters(claim.params, point, SCHEME)
    trace = learner.run(setting, parameters, game)
    losses = trace.expert_losses()
    best = trace.best[-1] if path is None else losses[np.arange(game.T), path].sum()
    values = {**point, "loss": trace.losses.sum(), "best": best}
    values |= {name: parameters.rounded(name) for name in claim.params}
    for name in claim.symbols & of_kind("statistic"):
        own = name == "scheme_cost"
        values[name] = (
            scheme_cost(SCHEME, np.array(path))
            if own
            else statistic(name, learner, setting, parameters, game)
        )[-1]
    if best == np.inf or not all(each.floats(values) for each in claim.assumptions):
        return None
    return [float(side.floats(values)) for side in claim.formula.ordered]


def path_game(path, n):
    """Under log loss, only the path's expert escapes an infinite loss."""
    return Sequence(np.eye(n)[list(path)], np.ones(len(path)))


def wrong(*rows):
    """A game of mistakes, a trial to a string."""
    return Sequence(np.array([list(map(float, row)) for row in rows]), np.zeros(len(rows)))


# The others are held against the literal learners in tests/judge/test_every_comparator.py,
# and in test_gradients.py and test_bandits.py of tests/learners.
PLAIN = {
    name: theorem
    for name, theorem in THEOREMS.items()
    if not (theorem.claim(theorem.settings[0]).is_personal or theorem.against or theorem.sleeping)
    and not isinstance(theorem, GradientTheorem)
    and theorem.feedback == "full"
}


@pytest.mark.parametrize("theorem", PLAIN.values(), ids=PLAIN)
@pytest.mark.parametrize("absences", [False, True])
def test_it_holds(theorem, absences):
    rng, judged = np.random.default_rng(0), 0
    allowed = [each for each in settings_of(theorem.learner) if not theorem.obstacle(each)]
    for setting in allowed * math.ceil(12 / len(allowed)):
        game = random_game(rng, setting, int(rng.integers(2, 7)), 3, absences=absences)
        path = None
        if theorem.claim(setting).counts:
            path = (
                np.nan_to_num(game.scored_by(setting.function).losses, nan=0.3)
                .argmin(axis=1)
                .tolist()
            )
        if found := sides(theorem, setting, game, path):
            judged += 1
            assert found[0] <= found[1] + 1e-12
    assert judged


MISTAKES = {
    "follow-the-leader": wrong("10"),
    "follow-the-leader.mistakes": wrong("100", "010", "001", "100", "010"),
    "majority-vote": wrong("1100", "0011", "1010"),
    "halving": wrong("1100", "0010", "0001", "1100", "0010"),
    "halving.perfect": wrong("1100", "0010"),
    "weighted-majority.refined": wrong("10"),
}


@pytest.mark.parametrize("name", [name for name, each in PLAIN.items() if each.tight])
def test_a_tight_theorem_is_attained(name):
    theorem = THEOREMS[name]
    if isinstance(theorem, CostTheorem):
        paths = (path for T in (4, 3, 2, 1) for path in product(range(3), repeat=T))
        if not theorem.claim(LOG).counts:
            paths = [(0, 0, 0)]
        found = (sides(theorem, LOG, path_game(path, 3), path, eta=1) for path in paths)
    else:
        found = [sides(theorem, settings_of(theorem.learner)[0], MISTAKES[name])]
    assert any(pair[0] > 0 and math.isclose(*pair, rel_tol=1e-12) for pair in found if pair)


@pytest.mark.parametrize("name", ["fixed-share.exact", "fixed-share-others"])
def test_an_exact_cost_is_met_by_every_path(name):
    for path in product(range(3), repeat=4):
        assert math.isclose(*sides(THEOREMS[name], LOG, path_game(path, 3), path, eta=1))


TUNED = [name for name, each in THEOREMS.items() if name.endswith(".tuned") and each.tight]


@pytest.mark.parametrize("name", TUNED)
@pytest.mark.parametrize(
    ("path", "n"),
    [((0,), 3), ((0, 0, 0), 3), ((0, 0), 1), ((0, 1), 2), ((0, 1, 0, 1), 2), ((0, 1, 2), 3)],
    ids=["T = 1", "k = 0", "n = 1", "m = T = 2", "k = T - 1", "m = k + 1"],
)
def test_a_tuned_bound_is_finite_and_true_at_the_edges(name, path, n):
    regret, bound = sides(THEOREMS[name], LOG, path_game(path, n), path, eta=1)
    assert regret <= bound + 1e-12 < math.inf
    if len(set(path)) == 1:
        assert bound == pytest.approx(math.log(n))


@pytest.mark.parametrize(("alpha", "k"), [(0, 1), (1, 1)])
def test_a_share_rate_that_forbids_the_path_makes_the_cost_infinite(alpha, k):
    assert THEOREMS["fixed-share"].cost.floats({"n": 2, "T": 4, "k": k, "alpha": alpha}) == np.inf


def test_the_cost_at_exactly_k_does_not_cover_fewer_shifts():
    trace = boundlab.run("fixed-share-others", [[0, 1]] * 2, [0, 0], params={"alpha": 1})
    cost = THEOREMS["fixed-share-others.tuned"].cost / Formula.of(2)
    assert trace.regret[-1].round(3) == 0.941
    assert cost.floats({"n": 2, "T": 2, "k": 1}).round(3) == 0.347
