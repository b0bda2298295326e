"""What must not change unnoticed: the names that the manual shows, and seeded results."""

from importlib import import_module

import pytest

import boundlab
from zoo import faulty, valid

PUBLIC = {
    "boundlab": """BoundlabError Command Formula Result Trace assert_bound audit best_partition
        best_partitions check prove replay run sharpen worst_case""",
    "boundlab.bounds.bits": "",
    "boundlab.comparators": """Partition Partitions best_partition best_partitions penalised
        penalised_path shift_table""",
    "boundlab.datasets.slides": "Design",
    "boundlab.errors": "BoundlabError",
    "boundlab.formulas": "Formula",
    "boundlab.plots": "plot_regret plot_weights",
    "boundlab.proving.coq": "",
    "boundlab.proving.inequalities": "prove",
    "boundlab.strategies": "games probabilities",
}

# The verdict, the steps taken, and n and T of the witness or the closest game. A change to the
# search may move these, and a change to anything else must not.
SEEDED = [
    (
        "weighted-majority",
        "loss <= 2.41*(best + ln(n))",
        {"params": {"beta": 0.5}},
        ("refuted", 61, 7, 5),
    ),
    ("hedge", "hedge.tuned", {}, ("proved", 6000, 2, 200)),
    ("hedge", "regret <= ln(n)/eta + 0.3*eta*variance", {}, ("refuted", 43, 2, 1)),
    ("adahedge", "regret <= gap", {}, ("refuted", 8, 2, 2)),
    ("follow-the-leader", "regret <= leader_changes/2", {}, ("refuted", 1, 2, 1)),
    ("fixed-share", "regret <= (k + 1)*ln(n) + k", {"loss": "log"}, ("refuted", 2, 2, 2)),
    (
        "fixed-share",
        "regret <= m*ln(n) + k*ln(T) + 5",
        {"params": {"alpha": 0.1}},
        ("refuted", 3280, 11, 145),
    ),
    ("hedge", "regret <= T/2 + ln(n)", {"against": "path"}, ("refuted", 405, 2, 3)),
    ("static-expert", "regret < ln(n)", {"loss": "log"}, ("refuted", 1, 1, 1)),
    (valid.Hedge, "hedge", {}, ("unrefuted", 6000, 4, 128)),
    (faulty.halved_rate, "hedge", {}, ("refuted", 4, 3, 2)),
    (faulty.updates_first, "hedge", {}, ("refuted", 6, 2, 1)),
    (faulty.DrawsUniformly, "randomized-weighted-majority", {}, ("refuted", 197, 2, 3)),
]


@pytest.mark.parametrize("path", PUBLIC)
def test_the_names_in_the_manual_can_be_imported(path):
    assert {*PUBLIC[path].split()} <= {*dir(import_module(path))}


@pytest.mark.parametrize(("learner", "claim", "options", "expected"), SEEDED)
def test_a_seed_gives_the_same_result(learner, claim, options, expected):
    result = boundlab.check(learner, claim, budget=6000, seed=1, **options)
    game = result.witness or result.closest
    assert (result.verdict, result.steps, game.n, game.T) == expected
