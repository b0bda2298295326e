"""Rules through each interface: check, replay, sharpen, match, audit and reports."""

import json
import math
import shutil
import tomllib
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import boundlab
from boundlab import BoundlabError, Rule
from boundlab.learners.rules.files import built_in_rules, read_rule, rules_in
from boundlab.proving.rules import prover
from tests.needs import ROOT

EXAMPLES = ROOT / "examples" / "rules.toml"
PROD = {
    "params": {"eta": "(0, 1/2]"},
    "state": {"W": ["1", "W*(1 - eta*l)"]},
    "weight": "W",
}
CARELESS = {
    "own": {"eta": "(0, 1/2]"},
    "hints": {"m": "[0, 1]"},
    "state": {"W": ["1", "W*(1 + eta*m*r)"]},
    "weight": "eta*W",
    "claim": "sum(m*r) <= ln(1/prior)/eta + eta*sum(m^2*r^2)",
}


def test_a_witness_with_hints_and_own_constants_breaks_the_claim_in_a_plain_loop(tmp_path):
    result = boundlab.check(Rule(**CARELESS), store=tmp_path)
    game = result.witness
    (eta,), hints, i = np.array(game.extras["eta"]), np.array(game.extras["m"]), game.path[0]
    prior = np.array(game.prior) / sum(game.prior)
    weights, left, right = prior.copy(), 0, -math.log(prior[i]) / eta[i]
    for losses, m in zip(np.array(game.advice), hints, strict=True):
        r = eta * weights @ losses / (eta @ weights) - losses
        left, right = left + m[i] * r[i], right + eta[i] * (m[i] * r[i]) ** 2
        weights *= 1 + eta * m * r
    assert (game.lhs, game.rhs) == pytest.approx((left, right))
    assert left > right and result.params == {}
    assert boundlab.replay(result.saved).witness.lhs == pytest.approx(left)


def test_a_saved_witness_must_keep_to_the_ranges_of_its_rule(tmp_path):
    path = Path(boundlab.check(Rule(**CARELESS), store=tmp_path).saved)
    saved = json.loads(path.read_text())
    saved["results"][0]["witness"]["extras"]["eta"][0][0] = 0.75
    path.write_text(json.dumps(saved))
    with pytest.raises(BoundlabError, match=r"eta must lie in \(0, 1/2\]"):
        boundlab.replay(path)


def test_a_rule_never_borrows_the_theorems_of_its_namesake():
    lazy = Rule("hedge", params={"eta": "(0, inf)"}, weight="1")
    assert boundlab.check(lazy, "hedge").verdict == "refuted"
    assert boundlab.check(lazy, "regret <= ln(n)/eta + eta*T/8", budget=1).verdict != "proved"
    assert boundlab.sharpen(lazy, "regret <= ln(n)/eta + C*eta*T", budget=500).upper is None


def test_a_mixture_is_judged_at_its_mixed_input():
    rule = Rule(
        against="mixture",
        inputs={"x": "[0, 1]"},
        shared={"y": "[-1, 1]"},
        state={"W": ["1", "W*exp(-2*(avg(x) - y)*x)"]},
        weight="W",
        claim="sum((avg(x) - y)^2) <= sum((x - y)^2) + KL",
    )
    game = boundlab.check(rule).witness
    misses = np.array(game.advice) @ game.mixture - np.array(game.extras["y"])[:, 0]
    assert game.values["sum((x - y)^2)"] == pytest.approx(misses @ misses)


def test_a_file_is_checked_rule_by_rule_and_one_error_loses_no_other_result(cli):
    Path("mine.toml").write_text(
        EXAMPLES.read_text() + '[typo]\nwieght = "1"\n[lazy]\nweight = "1"\nclaim = "regret <= 1"\n'
    )
    code, out, error = cli("check", "mine.toml", "--budget", 500, "--json", "--jobs", 2)
    verdicts = {result["learner"]: result["verdict"] for result in json.loads(out)["results"]}
    assert (code, verdicts["mine.toml:typo"], verdicts["mine.toml:lazy"]) == (2, "error", "refuted")
    assert {verdicts[f"mine.toml:{name}"] for name in ("prod", "average")} <= {
        "proved",
        "unrefuted",
    }
    assert "Did you mean 'prod'" in cli("check", "mine.toml:prd")[2]
    assert "Unknown key 'wieght'" in error


def test_a_rule_is_found_beside_the_pyproject_that_lists_it(cli, monkeypatch):
    shutil.copy(EXAMPLES, "rules.toml")
    Path("pyproject.toml").write_text(
        '[[tool.boundlab.checks]]\nlearner = "rules.toml:prod"\nclaim = "regret <= 1"\n'
    )
    Path("below").mkdir()
    monkeypatch.chdir("below")
    assert cli("check")[1].startswith("refuted: rules.toml:prod")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"params": {"eta": 1}}, "needs eta <= 1/2"),
        ({"params": {"W": 1}}, "W is not among the params"),
        ({"range": (-1, 1)}, r"l of rule lies in \[0, 1\]"),
        ({"sleeping": True}, "no absent experts"),
    ],
)
def test_what_lies_outside_the_rule_is_refused(options, message):
    with pytest.raises(BoundlabError, match=message):
        boundlab.check(Rule(**PROD), "regret <= T", **options)


class Matching:
    """Regret matching in float32, which floors its regrets at `floor`."""

    floor = -np.inf

    def __init__(self, n):
        self.regrets = np.zeros(n, np.float32)

    def weights(self):
        plus = self.regrets.clip(0)
        return plus / plus.sum() if plus.any() else np.full(len(plus), 1 / len(plus))

    def update(self, losses):
        excess = (self.weights() @ losses - losses).astype(np.float32)
        self.regrets = (self.regrets + excess).clip(self.floor)


class Forgetful(Matching):
    floor = 0


@pytest.mark.slow
def test_code_is_matched_with_a_rule(tmp_path):
    assert boundlab.check(Matching, match="regret-matching", budget=5000).verdict == "unrefuted"
    rule = Rule(**built_in_rules()["regret-matching"])
    result = boundlab.check(Forgetful, match=rule, store=tmp_path)
    assert (result.witness.fault.kind, result.witness.fault.trial) == ("mismatch", 3)
    assert boundlab.replay(result.saved, learner=Forgetful).verdict == "refuted"


class Leader:
    """It follows whoever is strictly ahead of the learner, in sums that round otherwise."""

    def __init__(self, n):
        self.own, self.totals = 0.0, np.zeros(n)

    def weights(self):
        ahead = self.own - self.totals > 0
        return ahead / ahead.sum() if ahead.any() else np.full(len(ahead), 1 / len(ahead))

    def update(self, losses):
        self.own += self.weights() @ losses
        self.totals = self.totals + losses


def test_code_is_not_accused_where_the_rule_hangs_on_rounding():
    rule = Rule(state={"R": ["0", "R + r"]}, weight="ifpos(R, 1, 0)")
    assert boundlab.check(Leader, match=rule, budget=5000).verdict == "unrefuted"


def test_an_audit_sets_a_rule_beside_its_own_bound():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.random((30, 3)), columns=[*"abc"])
    audit = boundlab.audit(table, losses=True, learners=[f"{EXAMPLES}:prod"], params={"eta": 0.25})
    (row,), best = audit.results, table[table.sum().idxmin()]
    played = boundlab.run(Rule(**PROD), table, params={"eta": 0.25})
    assert row.regret == pytest.approx(played.regret[-1])
    assert row.bound == pytest.approx(4 * math.log(3) + best @ best / 4)


def test_a_report_shows_the_rule_and_gives_its_names_their_own_meanings():
    page = boundlab.check(Rule(**CARELESS, source="<b>mine</b>"))._repr_html_()
    assert "&lt;b&gt;mine" in page and "hint for the trial" in page
    assert "distinct experts" not in page


def test_a_proof_is_shown_in_the_terminal_and_in_latex(cli):
    code, out, _ = cli("check", f"{EXAMPLES}:prod", "--budget", 300, "--report", "proof.tex")
    assert code == 0 and "eta*(r - eta*l^2) <= ln(1 - eta*l) + eta*h" in out
    assert r"\ln(1 - \eta {\ell})" in Path("proof.tex").read_text()


def test_a_failed_step_is_shown_and_played_but_refutes_nothing_by_itself():
    claim = "regret <= ln(1/prior)/eta + 0.7*eta*sum(l^2)"
    result = boundlab.check(Rule(**PROD), claim, budget=2000)
    assert result.verdict == "unrefuted" and result.games["failed step"] == 12
    assert "It fails at eta = 0.5" in result.notes[0]


HEDGE = Rule(params={"eta": "(0, inf)"}, state={"L": ["0", "L + l"]}, weight="exp(-eta*L)")


@pytest.mark.parametrize(
    "options",
    [
        {"against": "interval"},
        {"against": "path"},
        {"against": "pool"},
        {"assume": "prior <= 1/2"},
    ],
    ids=str,
)
def test_a_proof_for_one_expert_under_an_even_prior_is_not_stretched(options):
    claim = "regret <= ln(n)/eta + eta*T/8"
    assert boundlab.check(HEDGE, claim, budget=100).verdict == "proved"
    assert boundlab.check(HEDGE, claim, budget=20_000, **options).verdict == "refuted"


def test_an_assumption_on_an_experts_own_constant_has_two_readings():
    with pytest.raises(BoundlabError, match="the comparator's eta, or every expert's"):
        boundlab.check("ml-prod", assume="eta <= 1/4")


def test_a_tuning_is_proved_and_a_constant_is_sharpened():
    tuned = {"params": {"eta": "sqrt(8*ln(n)/T)"}, "assume": "n >= 2", "budget": 300}
    stated = Rule(**HEDGE.table, claim="regret <= ln(n)/eta + eta*T/8")
    assert boundlab.check(stated, "regret <= sqrt(T*ln(n)/2)", **tuned).verdict == "proved"
    assert boundlab.sharpen(HEDGE, "regret <= ln(n)/eta + C*eta*T", budget=5000).upper == 1 / 8


def test_each_rule_of_a_file_gets_a_certificate_of_its_own(cli):
    Path("two.toml").write_text(EXAMPLES.read_text().replace("[average]", '["../average"]'))
    assert cli("check", "two.toml", "--budget", 100, "--certificate", "out", "--jobs", 1)[0] == 0
    assert len([*Path("out").glob("*/Rule.v")]) == 3
    assert "Theorem claim" in Path("out/prod/Rule.v").read_text()
    with pytest.raises(BoundlabError, match="Nothing is proved of your code"):
        boundlab.check(Matching, "regret <= T", certificate="out")


def test_a_built_in_rules_name_stands_for_its_claim():
    assert boundlab.check(Matching, "regret-matching", budget=2000).claim == "regret <= sqrt(n*T)"
    assert boundlab.check("ml-prod", "ml-prod", budget=200).verdict == "proved"
    result = boundlab.check("hedge", "multiplicative-weights", budget=200)
    assert (result.range, result.assumptions) == ([-1, 1], ["eta > 0", "eta <= 1/2"])
    assert boundlab.check("follow-the-leader", "ml-poly").verdict == "refuted"
    with pytest.raises(BoundlabError, match="needs the hint m"):
        boundlab.check("hedge", "optimistic-hedge")


def test_a_certificate_is_written_from_the_proof_that_was_found(monkeypatch, tmp_path):
    monkeypatch.setattr(prover, "prove_rule", search := Mock(wraps=prover.prove_rule))
    boundlab.check("boa", budget=50, certificate=tmp_path)
    assert (tmp_path / "Rule.v").exists() and search.call_count == 1


def test_a_file_is_parsed_once_and_again_when_it_changes(monkeypatch, tmp_path):
    monkeypatch.setattr(tomllib, "loads", parse := Mock(wraps=tomllib.loads))
    for weight in ("17", "18"):
        (tmp_path / "two.toml").write_text("".join(f'[{x}]\nweight = "{weight}"\n' for x in "ab"))
        rules = [read_rule(source, tmp_path) for source in rules_in("two.toml", tmp_path)]
        assert [rule.table["weight"] for rule in rules] == [weight] * 2
    assert parse.call_count == 2


def test_a_failed_step_is_also_played_at_the_ends_of_the_range():
    table = {"params": {"eta": "(0, inf)"}, "inputs": {"l": "[-1, 1]"}, "weight": "exp(-eta*L)"}
    rule = boundlab.Rule(**table, state={"L": ["0", "L + l"]})
    result = boundlab.check(rule, "regret <= ln(1/prior)/eta + eta/2*sum(avg(l^2))", budget=100)
    assert result.verdict == "refuted" and [*result.games] == ["failed step"]
