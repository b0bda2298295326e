"""What the solver assumes of every game is true of generated ones, infinite losses included."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundlab
from boundlab.adversaries.placement import Placement
from boundlab.checking.catalogue import linear_past
from boundlab.comparators.shifting import Path
from boundlab.core.partition import Partition
from boundlab.core.quantity import Abbreviation, PlayedGame
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.parameters import Parameters, Scheme
from boundlab.formulas.summing import abbreviated, quantity_of
from boundlab.formulas.symbols import of_kind
from boundlab.learners import LEARNERS
from boundlab.problem.settings import checked_setting
from boundlab.proving.facts import facts_about
from boundlab.proving.sums import Sums
from boundlab.quantities import QUANTITIES

VALUES = {"eta": ["1/100", "1", "30"], "beta": ["1/100", "1/2"], "gamma": ["0", "1"]}
VALUES |= {"alpha": ["0", "1/3", "99/100"], "theta": ["0", "1/2", "1"]}
SCHEMES = [Scheme(linear_past), Scheme(lambda t, q: float(q == t))]


RANGES = [
    (0.0, 1.0),
    (0.0, 1.0),
    (-1.0, 1.0),
    (0.25, 0.75),
    (2.0, 5.0),
    (-np.inf, 1.0),
    (0.0, np.inf),
]
SUMS = ["sum(l^2)", "sum(avg(l^2))", "sum(r^2)", "sum(abs(l) - h)", "sum(avg((l - h)^2))"]
SUMS += ["sum((max_i(l) - min_i(l))^2)", "sum(prev(l)*l)", "sum(3/sqrt(4*t))", "sum(sum_i(l))"]


def settings_of(learner):
    for loss, prediction, ends in product(learner.losses_taken, learner.predictions, RANGES):
        tau = Fraction(9, 10) if loss == "pinball" else None
        with suppress(BoundlabError):
            asked = Setting(loss, prediction, False, range=ends, tau=tau, feedback=learner.feedback)
            yield checked_setting(asked, learner)


def played(learner, setting, data, sums=()):
    """Every symbol that a claim may use here, at the end of one game and for one path."""
    n, T = data.draw(st.integers(1, 4)), data.draw(st.integers(1, 5))

    def numbers(count):
        each = st.sampled_from([0.0, 1.0, 0.25, 0.9])
        return np.array(data.draw(st.lists(each, min_size=count, max_size=count)))

    placement = Placement(setting)
    game = placement.placed(Sequence(numbers(n * T).reshape(T, n), numbers(T)), placement.window(3))
    path = np.array(data.draw(st.lists(st.integers(0, n - 1), min_size=T, max_size=T)))
    point = {"n": n, "T": T, "k": int((np.diff(path) != 0).sum()), "m": len({*path})}
    point |= {name: Fraction(data.draw(st.sampled_from(VALUES[name]))) for name in VALUES}
    if setting.bandit:
        point["gamma"] = Fraction(1, 2)
    parameters = Parameters({}, point, data.draw(st.sampled_from(SCHEMES)))
    trace = learner.run(setting, parameters, game, np.random.default_rng(0))
    run = PlayedGame(learner, setting, parameters, trace, learner.rate)
    candidate = Path().follow(run, Partition.along(run.losses, path), np.array([T]))
    quantities = [
        abbreviated(each, learner.rate, {}) if isinstance(each, Abbreviation) else each
        for each in QUANTITIES.values()
        if learner.rate or "rate" not in each.reads
    ]
    quantities += [quantity_of(text, Formula.of(text)) for text in sums]
    with np.errstate(all="ignore"):
        values = {
            each.name: each.value(run, candidate).item()
            for each in quantities
            if not each.obstacle(learner, setting)
        }
    return {name: float(value) for name, value in (point | values).items()}


def nearly(relation, values):
    return relation.floats(values) or np.isclose(*(x.floats(values) for x in relation.sides))


def broken(facts, values):
    """The facts that these values contradict, but for rounding."""
    values = {name: round(value, 9) for name, value in values.items()}
    infinite = {name for name, value in values.items() if not np.isfinite(value)}
    return [
        *(relation.text for relation in facts.relations if not nearly(relation, values)),
        *(name for name in facts.whole & values.keys() if values[name] % 1),
        *(infinite - {*facts.unbounded}),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)
@settings(max_examples=60)
@given(data=st.data())
def test_the_facts_hold_in_every_game(learner, data):
    setting = data.draw(st.sampled_from([*settings_of(learner)]))
    values = played(learner, setting, data)
    if values["best"] < np.inf:
        assert not broken(facts_about(values, setting), values), (setting, values)


@settings(max_examples=150)
@given(data=st.data())
def test_a_sum_keeps_its_value_and_meets_its_facts(data):
    learner = LEARNERS[data.draw(st.sampled_from(["hedge", "fixed-share"]))]
    setting = data.draw(st.sampled_from([x for x in settings_of(learner) if x.function.bounded]))
    sums, text = Sums(setting, Path()), data.draw(st.sampled_from(SUMS))
    rewritten = sums.without_sums(Formula.of(text))
    parts = {name for x in (rewritten, *sums.facts) for name in x.symbols if "(" in name}
    values = played(learner, setting, data, {text, *parts})
    assert rewritten.floats(values) == pytest.approx(values[text], abs=1e-7)
    assert [fact.text for fact in sums.facts if not nearly(fact, values)] == []


def test_the_games_reach_everything_that_may_be_infinite():
    setting, seen = Setting("log", "average", True), set()

    @settings(max_examples=400)
    @given(st.data())
    def play(data):
        values = played(LEARNERS["static-expert"], setting, data)
        if values["best"] < np.inf:
            seen.update(broken(replace(facts_about(values, setting), unbounded=()), values))

    play()
    assert seen == {"loss", "mean_loss", "weight_drop", "scheme_cost"}
    assert seen <= {*facts_about(of_kind("statistic"), setting).unbounded}


@pytest.mark.parametrize("statistic", ["weight_drop", "mean_loss"])
def test_a_statistic_that_may_be_infinite_gives_no_strict_bound(statistic):
    exact = "ln(n) + k*ln(n/alpha) + (T-1-k)*ln(1/(1-alpha+alpha/n))"
    params = {"eta": 1, "alpha": "1/2"} | ({"beta": "1/2"} if statistic == "weight_drop" else {})
    claim = f"regret < {exact} + exp(-{statistic})"
    result = boundlab.check("fixed-share", claim, loss="log", params=params, budget=2000)
    assert result.verdict != "proved"
