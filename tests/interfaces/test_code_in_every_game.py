"""A user's code among priors, gains, absences, signed losses, intervals and mixtures."""

import json
import shlex
import shutil
import sys
from math import log
from pathlib import Path

import numpy as np
import pytest

import boundlab
from boundlab import BoundlabError
from tests.interfaces import learners as mine

HERE = Path(__file__).parent
HEDGE = "regret <= ln(n)/eta + eta*T/8"
PRIOR = "regret <= ln(1/prior)/eta + eta*T/8"
DRAW = {"params": {"prediction": "draw"}}
SIGNED = {"range": (-1, 1), **DRAW}

# The correct code, the faulty code, the claim and its options.
PAIRS = {
    "prior": (mine.FromPrior, mine.IgnoresPrior, PRIOR, DRAW),
    "divergence": (mine.FromPrior, mine.IgnoresPrior, "hedge.kl", {}),
    "gains": (mine.OnGains, mine.ShunsGains, "hedge", {"gains": True}),
    "signs": (mine.Hedge, mine.ClipsLosses, "hedge.signed", {}),
    "sleeping": (mine.Specialists, mine.SleepIsFree, HEDGE, {"sleeping": True, **DRAW}),
    "own parameter": (
        mine.Multiplicative,
        mine.HalfStep,
        "regret <= ln(n)/epsilon + epsilon*sum(abs(l))",
        {"assume": "0 < epsilon <= 1/2", **SIGNED},
    ),
    "own regrets": (
        mine.MLpol,
        mine.FollowsTheLeader,
        "regret <= sqrt(n*(1 + ln(1 + T))*(1 + sum(r^2)))",
        DRAW,
    ),
    "portfolio": (  # the gradients lie within 3 of each other
        mine.Portfolio,
        mine.BuysAndHolds,
        "regret <= ln(n)/eta + eta*T*9/8",
        {"loss": "portfolio", "range": (0.5, 2), "against": "mixture", "params": {"eta": 0.1}},
    ),
    "mixture": (
        mine.Gradient,
        mine.OwnLosses,
        "regret <= ln(n)/eta + eta*T/2",
        {"loss": "square", "against": "mixture"},
    ),
}
each_pair = pytest.mark.parametrize(
    ("correct", "faulty", "claim", "options"), PAIRS.values(), ids=PAIRS
)


@each_pair
def test_correct_code_stands(correct, faulty, claim, options):
    assert boundlab.check(correct, claim, budget=5000, **options).verdict == "unrefuted"


@pytest.mark.slow
@each_pair
def test_faulty_code_is_refuted_until_it_is_mended(correct, faulty, claim, options, tmp_path):
    result = boundlab.check(faulty, claim, budget=50_000, store=tmp_path, **options)
    assert result.verdict == "refuted" and result.witness.fault is None
    again = boundlab.replay(result.saved, learner=faulty)
    assert again.verdict == "refuted"
    assert (again.witness.lhs, again.witness.rhs) == (result.witness.lhs, result.witness.rhs)
    assert boundlab.replay(result.saved, learner=correct).verdict == "unrefuted"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "options", "handed"),
    [
        (mine.Hedge, {"range": (-2, 3), **DRAW}, "losses"),
        (mine.OnGains, {"range": (-2, 3), "gains": True}, "gains"),
        (mine.BuysAndHolds, {"range": (0.5, 2), "loss": "portfolio"}, "relatives"),
    ],
)
def test_a_witness_holds_what_the_code_was_handed(code, options, handed):
    options = options | {"params": {"eta": 1, **options.get("params", {})}}
    game = boundlab.check(code, "regret <= ln(n)/2", assume="T >= 3", **options).witness
    learner, rows, total = code(game.n, 1), np.array(game.received), 0
    losses = {"losses": rows, "gains": -2 + 3 - rows, "relatives": -np.log(abs(rows) + 1e-300)}
    for row, loss in zip(rows, losses[handed], strict=True):
        weights = learner.weights()
        total += -log(weights @ row) if handed == "relatives" else weights @ loss
        learner.update(row)
    assert game.handed == handed
    assert (game.loss, game.best) == pytest.approx((total, losses[handed].sum(axis=0).min()))


def test_code_that_takes_no_prior_is_held_to_the_uniform_one():
    result = boundlab.check(mine.Hedge, PRIOR, budget=3000, **DRAW)
    assert result.verdict == "unrefuted" and result.symbols["prior"].startswith("1/n")


def test_a_parameter_annotated_int_is_whole():
    claim = "regret <= ln(n)*slowness + T/(8*slowness)"
    result = boundlab.check(mine.Slow, claim, assume="1 <= slowness <= 4", budget=5000, **DRAW)
    assert result.verdict == "unrefuted" and list(result.ranges["slowness"]) == [1, 4]


def test_a_parameter_of_the_code_needs_a_range():
    with pytest.raises(BoundlabError, match="Give epsilon a range"):
        boundlab.check(mine.Multiplicative, "regret <= ln(n)/epsilon + epsilon*T", **DRAW)


def test_avg_is_refused_for_code_that_only_predicts():
    with pytest.raises(BoundlabError, match=r"avg .* need the weights of .*Give it weights\(\)"):
        boundlab.check(mine.Gradient, "regret <= ln(n)/eta + eta*sum(avg(l^2))", loss="square")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("correct", "faulty", "claim", "options"),
    [
        (mine.Samples, mine.SamplesClipped, "regret <= 2*ln(n) + T/4", {"range": (-1, 1)}),
        (
            mine.SamplesAndShares,
            mine.Samples,
            "regret <= 2*(ln(10*n) + (t2 - t1)*ln(10/9)) + (t2 - t1 + 1)/16",
            {},
        ),
    ],
    ids=["signed losses", "intervals"],
)
def test_randomised_code_is_judged_by_its_mean_loss(correct, faulty, claim, options):
    options = options | {"params": {"prediction": "draw", "eta": 0.5}}
    sound = boundlab.check(correct, claim, budget=10_000, **options)
    assert (sound.verdict, sound.randomised) == ("unrefuted", True)
    broken = boundlab.check(faulty, claim, budget=50_000, **options)
    assert (broken.verdict, broken.randomised) == ("refuted", True)
    assert broken.witness.evidence["runs"] > 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "question"),
    [
        ("weights", [PRIOR, "--set", "prediction=draw"]),
        ("predictions", ["regret <= ln(1/prior)/eta", "--loss", "square", "--set", "eta=1/2"]),
    ],
)
def test_a_program_is_told_of_absences_and_the_prior(cli, shape, question):
    command = shlex.join([sys.executable, str(HERE / "specialists.py"), shape])
    options = [*question, "--sleeping", "--budget", 4000, "--json"]
    code, out, _ = cli("check", "--command", command, *options)
    assert (code, json.loads(out)["results"][0]["verdict"]) == (0, "unrefuted")

    code, out, _ = cli("check", "--command", command + " faulty", *options)
    (result,) = json.loads(out)["results"]
    assert code == 1 and result["witness"]["fault"] is None
    assert len(set(result["witness"]["prior"])) > 1
    assert cli("replay", result["saved"], "--command", command + " faulty")[0] == 1
    assert cli("replay", result["saved"], "--command", command)[0] == 0


def test_pyproject_takes_range_gains_and_sleeping(cli):
    shutil.copy(HERE / "learners.py", "mine.py")
    Path("pyproject.toml").write_text(f"""
        [tool.boundlab]
        budget = 3000
        claim = "{HEDGE}"
        set = {{ prediction = "draw" }}
        checks = [
            {{ learner = "hedge", range = [-1, 1], expect = "refuted" }},
            {{ learner = "hedge", range = [-inf, inf], claim = "hedge.range" }},
            {{ learner = "mine.py:OnGains", gains = true }},
            {{ learner = "mine.py:Specialists", sleeping = true }},
        ]
    """)
    code, out, _ = cli("check", "--json", "--jobs", 1)
    fields = ("verdict", "range", "gains", "sleeping")
    assert code == 0
    assert [[result[x] for x in fields] for result in json.loads(out)["results"]] == [
        ["refuted", [-1, 1], False, False],
        ["proved", ["-inf", "inf"], False, False],
        ["unrefuted", [0, 1], True, False],
        ["unrefuted", [0, 1], False, True],
    ]


@pytest.mark.parametrize("learner", ["hedge", mine.FromPrior])
def test_run_takes_a_range_and_a_prior(learner):
    options = {"params": {"eta": "ln(3)"}, "range": (-1, 1), "prior": [1, 3]}
    trace = boundlab.run(learner, [[-1, 0], [1, -1], [0, 1]], **options)
    assert trace.losses == pytest.approx([-1 / 4, 0, 9 / 10])  # weights 1:3, 3:3 and 1:9
