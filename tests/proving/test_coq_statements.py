"""The generated Coq text says what the catalogue says. These tests need no Coq."""

import re
from dataclasses import replace
from functools import cache
from math import inf

import numpy as np
import pytest

from boundlab.bounds.catalogue import THEOREMS
from boundlab.bounds.theorem import CostTheorem, GradientTheorem
from boundlab.comparators import OF_COMPARATORS
from boundlab.comparators.shifting import FEASIBLE_COUNTS
from boundlab.core.comparator import Candidates
from boundlab.core.losses import LOSSES
from boundlab.core.quantity import PlayedGame
from boundlab.core.sequence import Sequence
from boundlab.core.setting import PREDICTIONS, UPDATES
from boundlab.formulas import Formula
from boundlab.formulas.parameters import Parameters
from boundlab.formulas.summing import abbreviated, quantity_of
from boundlab.formulas.symbols import reads_of
from boundlab.learners import LEARNERS
from boundlab.proving.coq import examples, tracking
from boundlab.proving.coq.build import with_proofs
from boundlab.proving.coq.domains import NotModelledError, constructor
from boundlab.proving.coq.examples import replays
from boundlab.proving.coq.statements import statements, theorem_statement
from boundlab.proving.coq.syntax import identifier, term
from boundlab.quantities import QUANTITIES
from tests.needs import ROOT
from tests.proving.coq_terms import evaluate

GENERATED = ROOT / "proofs" / "Generated"

# Every edge of every domain. The other symbols are totals and statistics.
GRID = {
    "n": (1, 2, 5),
    "T": (1, 2, 3, 6),
    "k": (0, 1, 2, 5),
    "m": (1, 2, 3),
    "eta": (1 / 2, 1, 1.4, 2, 3),
    "beta": (1 / 4, 1 / 2),
    "alpha": (0, 1 / 4, 1),
    "theta": (0, 1 / 3, 1),
    "gamma": (0, 1, 2),
    "B": (1 / 2, 3),
    "last_rate": (1 / 2,),
    "t1": (1, 2, 6),
    "t2": (1, 2, 3, 6),
    "prior": (1 / 5, 1),
}


def test_the_generated_files_are_current():
    committed = {path.name: path.read_text() for path in GENERATED.glob("*.v")}
    assert committed == statements(with_proofs(ROOT / "proofs")) | replays(), (
        "Run python -m boundlab.proving.coq."
    )


@cache
def definition(name):
    """The body of a generated definition, on one line."""
    text = " ".join(" ".join(path.read_text() for path in GENERATED.glob("*Statements.v")).split())
    return re.search(rf"Definition {name} .*?:= (.*?)\.(?: |$)", text)[1]


def cell(table, setting):
    case = f"{constructor(setting.prediction)}, {constructor(setting.loss)}"
    return re.search(rf"\| {case} .*?=> (.*?) \|", definition(table))[1]


def read(theorem, setting):
    """The arithmetic hypotheses of a Coq statement, and its conclusion."""
    text = definition(f"{identifier(theorem.name)}_statement")
    if not isinstance(theorem, CostTheorem):
        arithmetic = text.rsplit(" in ", 1)[1].replace("prior i", "prior")
        return re.sub(r"sum T \(fun .*\)", "summed", arithmetic).rsplit(" -> ", 1)
    text = re.sub(r"scheme shares -> .*? e -> | shares T e", "", text)
    pattern = r"Finite best -> (.*) -> exists .* master_bound r L (.*) eta loss best (.*)"
    given, length, cost = re.search(pattern, text).groups()
    sizes = re.search(r"\(i < n\)%nat -> (.*?) -> total", text)
    outcomes = "True" if setting.binary_outcomes else "0 = 1"
    admissible = cell("admissible", setting).replace("binary_outcomes T y", outcomes)
    bound = re.sub(r"\bcost\b", cost, cell("master_bound", setting).replace("T", length))
    return f"{sizes[1] if sizes else definition('feasible')} -> {admissible} -> {given}", bound


def domain_of(theorem, claim):
    """The points of the grid of which Python makes the claim."""
    free = {
        "n",
        "T",
        "k",
        "m",
        "loss",
        "best",
        *claim.symbols,
        *(count.name for count in claim.comparator.counts),
        *LEARNERS[theorem.learner].parameters,
    }
    names = sorted(free - {"regret", *claim.params})
    axes = [GRID.get(name, (0, 1)) for name in names]
    values = {
        name: axis.ravel() * 1.0 for name, axis in zip(names, np.meshgrid(*axes), strict=True)
    }
    values["regret"] = values["loss"] - values["best"]
    for name in claim.formula.sums:  # its value is compared on a played game, below
        values["summed"] = values[name]
    shifts = [] if "k" in claim.counts or "m" in claim.counts else ["k = 0"]
    feasible = (*FEASIBLE_COUNTS, *claim.comparator.feasible)
    known = (text for text in feasible if Formula.of(text).symbols <= values.keys())
    conditions = [*known, *claim.assumptions, *shifts]
    inside = np.all([Formula.of(condition).floats(values) for condition in conditions], axis=0)
    values = {name: axis[inside] for name, axis in values.items()}
    return values | {name: value.floats(values) for name, value in claim.params.items()}


@pytest.mark.parametrize("theorem", THEOREMS.values(), ids=THEOREMS)
def test_coq_leaves_out_exactly_the_points_where_the_bound_is_infinite(theorem):
    for setting in theorem.settings:
        if setting.update != "mix":
            continue
        claim = theorem.claim(setting)
        values = domain_of(theorem, claim)
        smaller, bound = (side.floats(values) for side in claim.formula.ordered)
        hypotheses, conclusion = read(theorem, setting)
        covered = ~evaluate(f"{hypotheses} -> 0 = 1", values)

        assert covered.any()
        assert np.array_equal(covered, np.isfinite(bound)), setting
        assert np.all(bound[~covered] == np.inf), setting
        left, right = (evaluate(side, values) for side in conclusion.split(" <= "))
        assert np.allclose(left, smaller), setting
        assert np.allclose(right[covered], bound[covered]), setting


def test_coq_would_read_an_infinite_bound_as_finite_without_its_extra_hypothesis():
    theorem = THEOREMS["fixed-share"]
    setting = theorem.settings[0]
    point = {"n": 2.0, "T": 2.0, "k": 1.0, "m": 2.0, "eta": 1.0, "alpha": 0.0, "best": 0.0}
    hypotheses, conclusion = read(theorem, setting)
    assert theorem.claim(setting).formula.ordered[1].floats(point) == np.inf
    assert np.isfinite(evaluate(conclusion.split(" <= ")[1], point))
    assert evaluate(f"{hypotheses} -> 0 = 1", point)
    assert not evaluate(f"{hypotheses} -> 0 = 1", point | {"alpha": 0.5})


@pytest.mark.parametrize(
    "text",
    [
        "x - (y - z)",
        "x/(y/z)",
        "x/(y*z)",
        "-(x + y)*z",
        "z*(-x)",
        "-x^2",
        "(-x)^2",
        "(x^2)^3",
        "x^(y + 1)",
        "ln(x)^2",
        "2.41*(x + e)",
        "x/0.3",
        "min(z, y, x) + max(x, y, z)",
        "abs(x - y) + log(z)",
    ],
)
def test_a_term_keeps_its_value_in_coq(text):
    formula, point = Formula.of(text, free=True), {"x": 2.0, "y": 3.0, "z": 7.0}
    assert evaluate(term(formula.tree, {}), point) == pytest.approx(formula.floats(point))


ON_BARE_LOSSES = replace(THEOREMS["hedge.range"], name="any")
ON_GRADIENTS = {name: x for name, x in THEOREMS.items() if isinstance(x, GradientTheorem)}
WITH_A_PRIOR = [x for x in THEOREMS.values() if "prior" in reads_of(x.claim(x.settings[0]).symbols)]
SUMMED = [
    *(x for x in WITH_A_PRIOR if x.name not in ON_GRADIENTS),
    *(
        replace(ON_BARE_LOSSES, statement=f"regret <= {bound}")
        for bound in (
            "sum(r^2) - sum(2*r)",
            "sum(-r*t + h/t)",
            "sum((l - prev(l))^2) + sum(prev(prev(t*h) + avg(l)))",
            "sum(l*max_i(abs(l - prev(l))) - min_i(r*avg(r^2)))",
            "sum(sum_i(prior*l^2)*prior + eta*n/T)",
            "max_i(sum(l^2)) - min_i(sum(r) + ln(prior))",
            "variance + sum(avg(l))",
            "KL + sum(l^2 + r*avg(l^2))",
        )
    ),
]


@pytest.mark.parametrize("theorem", SUMMED, ids=lambda theorem: theorem.statement)
def test_both_sides_are_pythons_on_a_played_game(theorem):
    (setting,) = ON_BARE_LOSSES.settings
    claim, hedge = theorem.claim(theorem.settings[0]), LEARNERS["hedge"]
    losses, point = np.random.default_rng(0).uniform(-1, 2, (5, 3)), {"n": 3, "T": 5, "eta": 0.75}
    shares = (1, 2, 4) if "prior" in reads_of(claim.symbols) else None
    game = replace(Sequence.of_losses(losses), shares=shares)
    parameters = Parameters({"eta": Formula.of("3/4")}, point)
    run = PlayedGame(hedge, setting, parameters, hedge.play(setting, parameters, game), hedge.rate)
    text = " ".join(theorem_statement(theorem).definition.split())
    lets = re.search(r"let rate .* in ", text)[0]
    sides = text.rsplit(" -> ", 1)[1].rstrip(".").split(" <= ")
    if "KL" in claim.symbols:
        members = [np.array(u) for u in ([0.5, 0.125, 0.375], [0, 0.25, 0.75])]
    else:
        members = np.arange(3) if "(i : nat)" in text else [losses.sum(axis=0).argmin()]

    for member in members:
        found = claim.comparator.chosen(run, {}, np.asarray(member))
        candidates = claim.comparator.follow(run, found, np.array([5]))
        quantities = {name: quantity_of(name, x) for name, x in claim.formula.sums.items()}
        quantities["variance"] = abbreviated(QUANTITIES["variance"], None, {})
        known = QUANTITIES | OF_COMPARATORS | quantities
        wanted = known.keys() & {"loss", "best", *claim.formula.used}
        values = {name: known[name].value(run, candidates).item() for name in wanted}
        python = [float(side.floats(point | values)) for side in claim.formula.ordered]
        variables = {"l": lambda t: losses[t].item, "prior": game.prior.item}
        variables |= {"i": member, "u": member.item}
        assert [evaluate(lets + side, point | variables) for side in sides] == pytest.approx(python)


@pytest.mark.parametrize("theorem", ON_GRADIENTS.values(), ids=ON_GRADIENTS)
def test_the_sums_of_gradients_are_pythons_on_a_played_game(theorem):
    setting, learner, rng = theorem.settings[0], LEARNERS[theorem.learner], np.random.default_rng(0)
    formula, point = theorem.claim(setting).formula, {"n": 3, "T": 5, "eta": 0.75, "alpha": 0.25}
    game = Sequence(rng.uniform(*setting.range, (5, 3)), rng.random(5), loss=setting.function)
    parameters = Parameters({name: Formula.of(point[name]) for name in learner.parameters}, point)
    run = PlayedGame(learner, setting, parameters, learner.play(setting, parameters, game))
    point |= {"k": 2, "m": 2, "drift": 1.25, "KL": 0.3, "loss": 1.5, "best": 0.5, "regret": 1.0}
    whole = Candidates(np.full((1, 1, 1), 5), np.zeros((1, 1, 1)))
    sums = {name: quantity_of(name, x).value(run, whole).item() for name, x in formula.sums.items()}
    text = " ".join(theorem_statement(theorem).definition.split())
    sides = text.rsplit(" -> ", 1)[1].rstrip(".").split(" <= ")
    coq = [evaluate(side, point | {"g": lambda t: run.gradients()[t].item}) for side in sides]
    assert coq == pytest.approx([float(side.floats(point | sums)) for side in formula.ordered])


@pytest.mark.parametrize(
    ("ends", "limits"),
    [
        ((-inf, inf), []),
        ((0, inf), [">= 0"]),
        ((-inf, -2), ["<= (-2)"]),
        ((-1, 0.5), [">= (-1)", "<= (1 / 2)"]),
    ],
)
def test_bare_losses_are_confined_by_the_finite_ends_alone(ends, limits):
    text = " ".join(theorem_statement(replace(ON_BARE_LOSSES, range=ends)).definition.split())
    assert re.findall(r"\(i < n\)%nat -> l t i (.*?)\) ->", text) == limits


def test_sleeping_experts_are_stated_for_the_theorems_own_rules_and_losses():
    theorem = THEOREMS["static-expert.sleeping"]
    pairs = re.findall(r"\(([A-Z]\w+), (\w+)\)", definition("static_expert_sleeping_statement"))
    assert {*pairs} == {(constructor(x.prediction), constructor(x.loss)) for x in theorem.settings}


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("hedge", {"range": (-1, 1)}),
        ("hedge", {"sleeping": True}),
        ("hedge", {"against": "interval"}),
        ("hedge", {"against": "path"}),
        ("hedge", {"losses": ("absolute", "log")}),
        ("hedge", {"losses": ("absolute", "linear")}),
        ("hedge", {"updates": ("mix", "max")}),
        ("hedge", {"params": {"eta": "1/t"}}),
        ("hedge", {"statement": "regret <= k + T"}),
        ("hedge", {"statement": "regret <= gap"}),
        ("hedge", {"statement": "regret <= weight_drop"}),
        ("hedge", {"statement": "regret <= T*max_t(r)"}),
        ("hedge", {"statement": "regret <= sum(g)"}),
        ("hedge.prior", {"learner": "adahedge"}),
        ("hedge.prior", {"statement": "regret <= leader_changes/prior"}),
        ("eg", {"sleeping": True}),
        ("eg", {"updates": ("mix", "max")}),
        ("eg", {"learner": "ogd"}),
        ("eg", {"learner": "hedge"}),
        ("eg", {"losses": ("square", "zero-one")}),
        ("eg", {"statement": "regret <= ln(n)", "against": "interval"}),
        ("eg", {"statement": "regret <= KL + sum(l^2)"}),
        ("eg.square", {"range": (0.25, 0.75)}),
        ("eg.portfolio", {"range": (1, inf)}),
        ("static-expert.convex", {"against": "mixture"}),
        ("static-expert.convex", {"predictions": ("average", "vovk")}),
        ("static-expert", {"range": (0, 2)}),
        ("static-expert", {"against": "mixture"}),
        ("static-expert", {"against": "path"}),
        ("static-expert", {"losses": ("square", "pinball")}),
        ("static-expert", {"statement": "ln(1/prior)"}),
        ("static-expert", {"statement": "ln(n) + sum(r^2)"}),
        ("static-expert.sleeping", {"losses": ("square", "log")}),
        ("static-expert.sleeping", {"against": "interval"}),
        ("fixed-share", {"sleeping": True}),
        ("fixed-share.interval", {"learner": "subset-fixed-share"}),
    ],
)
def test_a_theorem_that_cannot_be_stated_in_full_gets_no_statement(name, fields):
    assert theorem_statement(replace(THEOREMS[name], **fields)) is None


def test_a_theorem_that_the_model_cannot_cover_is_refused():
    with pytest.raises(NotModelledError, match="updates of share-theta"):
        tracking.statement(replace(THEOREMS["share-theta"], updates=UPDATES))


def test_the_examples_play_every_learner_loss_rule_and_update():
    for field, choices in (
        ("learner", LEARNERS),
        ("loss", LOSSES),
        ("prediction", PREDICTIONS),
        ("update", UPDATES),
    ):
        assert {getattr(example, field) for example in examples.EXAMPLES} == set(choices)
