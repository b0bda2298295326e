import json
import math

import pytest

from boundlab.bounds.catalogue import CATALOGUE
from boundlab.learners import LEARNERS
from boundlab.learners.rules.files import built_in_rules


def sets(**values):
    return [part for name, value in values.items() for part in ("--set", f"{name}={value}")]


def shown(cli, name, *options, **values):
    code, out, _ = cli("show", name, "--json", *options, *sets(**values))
    assert code == 0
    return json.loads(out)["results"][0]


def test_list_names_every_learner_and_theorem(cli):
    code, out, _ = cli("list")
    assert code == 0
    assert {*LEARNERS, *CATALOGUE} <= set(out.split())


def test_a_rules_claim_is_listed_with_the_theorems(cli):
    entries = {x["name"]: x["statement"] for x in json.loads(cli("list", "--json")[1])["results"]}
    theorems = " ".join(cli("list")[1].partition("Theorems")[2].partition("Errata")[0].split())
    for name, table in built_in_rules().items():
        assert entries[name] == table["claim"] and f"{name} {table['claim']}" in theorems


def test_every_entry_can_be_shown(cli):
    for name, theorem in CATALOGUE.items():
        code, out, _ = cli("show", name)
        assert code == 0 and theorem.source in out


def test_a_bound_is_evaluated_and_tuned(cli):
    result = shown(cli, "hedge", n=10, T=1000, eta=0.5)
    assert result["bound"] == pytest.approx(2 * math.log(10) + 62.5)
    assert result["minimum"]["value"] == pytest.approx(math.sqrt(500 * math.log(10)))
    assert result["minimum"]["params"]["eta"] == pytest.approx(math.sqrt(8 * math.log(10) / 1000))


def test_tuning_respects_the_hypotheses(cli):
    best = shown(cli, "share-theta", "--loss", "log", n=50, T=101, k=10, m=3)["minimum"]["params"]
    assert best == pytest.approx({"alpha": 0.1, "eta": 1, "theta": 8 / 198}, rel=1e-5)


def test_a_pool_may_have_more_mixtures_than_there_are_experts(cli):
    assert shown(cli, "uniform-past-eg", n=3, T=100, k=6, m=4)["ranking"] == []
    assert "m <= n" in cli("show", "uniform-past", *sets(n=3, T=100, k=6, m=4))[2]


def test_an_infimum_is_not_called_a_minimum(cli):
    assert "as beta tends to 0" in cli("show", "weighted-majority", *sets(n=8, m_star=0))[1]


@pytest.mark.parametrize(
    ("T", "k", "m", "costs", "mixing_is_worse"),
    [
        (1400, 6, 3, (108.0, 111.9, 117.6, 98.6, 74.3), True),
        (6000, 29, 10, (480.7, 534.9, 565.5, 460.6, 336.6), True),
        (3200, 30, 2, (476.9, 431.9, 394.5, 355.0, 210.5), False),
    ],
)
def test_the_trackers_are_ranked_on_the_slides_experiments(cli, T, k, m, costs, mixing_is_worse):
    size = {"n": 20000, "T": T, "k": k, "m": m}
    nats = {row["learner"]: row["nats"] for row in shown(cli, "uniform-past", **size)["ranking"]}
    names = "fixed-share", "uniform-past", "decaying-past", "share-theta", "subset-fixed-share"
    assert [nats[name] for name in names] == pytest.approx(costs, abs=0.05)
    assert [round(cost, 6) for cost in nats.values()] == sorted(round(c, 6) for c in nats.values())
    assert ("worse bound" in cli("show", "uniform-past", *sets(**size))[1]) == mixing_is_worse


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hedg"], "Did you mean 'hedge'"),
        (["hedge", *sets(alpha=0.1)], "does not mention it"),
        (["hedge", *sets(eta=0)], "eta > 0"),
        (["fixed-share", *sets(T=5, k=5)], "k <= T - 1"),
        (["fixed-share", *sets(eta=3)], "eta <= 2"),
        (["hedge", *sets(eta="1/T")], "needs a value for T"),
    ],
)
def test_bad_values_are_refused(cli, arguments, message):
    code, _, error = cli("show", *arguments)
    assert code == 2 and message in error
