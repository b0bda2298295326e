"""The catalogue as text, for `boundlab list` and `boundlab show`."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from boundlab.bounds.catalogue import CATALOGUE, theorems_of
from boundlab.bounds.theorem import CostTheorem, Theorem
from boundlab.bounds.tuning import Minimum
from boundlab.checking.bound_value import BoundValue
from boundlab.formulas import Formula
from boundlab.formulas.symbols import SYMBOLS, of_kind
from boundlab.learners import LEARNERS
from boundlab.learners.rules.files import built_in_rules
from boundlab.reporting.documents import plain
from boundlab.reporting.documents.document import Block, Facts, Paragraph, Section, Table, Text
from boundlab.reporting.wording import number
from boundlab.usercode.scoring import what_is_handed

_COUNT_NAMES = {"partition": "(bits of a partition)", "pool": "(bits, from a pool)"}


def _inequality(theorem: Theorem) -> str:
    text = Formula.of(theorem.statement).text
    return f"cost {text}" if isinstance(theorem, CostTheorem) else text


def listing() -> str:
    learners = [(learner.name, learner.summary) for learner in LEARNERS.values()]
    rules = [(name, table["summary"]) for name, table in built_in_rules().items()]
    theorems, errata = (
        [(entry["name"], entry["title"]) for entry in listing_data() if entry["false"] == false]
        for false in (False, True)
    )
    groups = {
        "Learners": learners,
        "Learners that are rules": rules,
        "Theorems": theorems,
        "Errata, which are false": errata,
    }
    tables = [Table(caption=title, rows=rows) for title, rows in groups.items()]
    hint = Paragraph("For a statement, its source and its value: boundlab show NAME")
    return plain.render([*tables, hint])


def listing_data() -> list[dict[str, Any]]:
    """The theorems, the errata, and each built-in rule's claim, which stands for its title too."""
    entries = [(t.name, t.learner, t.title, _inequality(t), t.false) for t in CATALOGUE.values()]
    entries += [(x, x, rule["claim"], rule["claim"], False) for x, rule in built_in_rules().items()]
    keys = ("name", "learner", "title", "statement", "false")
    return [dict(zip(keys, entry, strict=True)) for entry in entries]


def showing(shown: BoundValue) -> str:
    """One theorem, with its value and the trackers' costs where enough sizes were set."""
    theorem = shown.theorem
    blocks = [*_statement(shown), Facts.nonempty(_facts(shown))]
    if shown.values:
        blocks.append(Section(f"At {_values(shown.values)}", [*map(Paragraph, _evaluation(shown))]))
    if shown.ranking:
        blocks += _ranking(shown)
    return plain.render([Section(f"{theorem.name}: {theorem.title}", blocks)])


def showing_rule(name: str) -> str:
    """A built-in rule as TOML, which a user can save and change."""

    def written(value: Any) -> str:
        if isinstance(value, dict):
            return "{ " + ", ".join(f"{key} = {written(x)}" for key, x in value.items()) + " }"
        return json.dumps(value)

    lines = (f"{key} = {written(value)}" for key, value in built_in_rules()[name].items())
    return "\n".join([f"[{name}]", *lines])


def _statement(shown: BoundValue) -> Iterator[Block]:
    claim = shown.claim
    yield Paragraph(claim.formula.text)
    tuning = [f"{name} = {value}" for name, value in claim.params.items()]
    yield Facts.nonempty([("Where", ", ".join([*tuning, *map(str, claim.assumptions)]))])
    for name in sorted(claim.symbols & (of_kind("statistic") | {"B"})):
        yield Paragraph(f"{name} is {SYMBOLS[name].meaning}.")


def _facts(shown: BoundValue) -> Iterator[tuple[str, Text]]:
    theorem, setting = shown.theorem, shown.setting
    yield "Learner", f"{theorem.learner} {LEARNERS[theorem.learner].summary}."
    ranged = "outcomes" if setting.function.has_outcomes else what_is_handed(setting)
    games = "{} in [{:g}, {:g}]".format(ranged, *setting.range)
    games = "binary outcomes" if setting.binary_outcomes else games
    games += ", sleeping experts" * setting.sleeping
    yield "Setting", f"{setting.loss} loss, prediction {setting.prediction}, {games}"
    for kind, choices in (
        ("Losses", theorem.losses),
        ("Predictions", theorem.predictions),
        ("Updates", theorem.updates),
    ):
        if len(choices) > 1:
            yield kind, ", ".join(choices)
    yield "Source", theorem.source
    known = "machine-checked in Coq" if shown.machine_checked else "cited, not machine-checked"
    yield "Status", "false; boundlab check finds a witness" if theorem.false else known
    yield "See also", ", ".join(t.name for t in theorems_of(theorem.learner) if t is not theorem)


def _values(values: Mapping[str, float]) -> str:
    return ", ".join(f"{name} = {number(value)}" for name, value in values.items())


def _where_attained(minimum: Minimum) -> str:
    if minimum.limits:
        return "as " + " and ".join(
            f"{name} tends to {end}" for name, end in minimum.limits.items()
        )
    return f"at {_values(minimum.params)}"


def _evaluation(shown: BoundValue) -> Iterator[str]:
    smaller = shown.claim.formula.ordered[0]
    if shown.bound is not None:
        yield f"{smaller} <= {number(shown.bound)}"
    if shown.minimum:
        yield f"The least bound is {number(shown.minimum.value)}, {_where_attained(shown.minimum)}."
    elif shown.missing:
        yield f"To evaluate the bound, also set {', '.join(shown.missing)}."


def _ranking(shown: BoundValue) -> Iterator[Block]:
    """Each tracker's least cost, beside the nats that it takes to name a partition."""
    counts = {_COUNT_NAMES[name]: Minimum(nats, {}) for name, nats in shown.counts.items()}
    rows = [
        (name, f"{cost.value:.1f}", f"{cost.value / math.log(2):.1f}", _values(cost.params))
        for name, cost in (shown.ranking | counts).items()
    ]
    yield Table(
        caption="The cost in each tracker's main theorem. For a mixable loss, regret <= cost/eta.",
        header=("learner", "nats", "bits", "at"),
        rows=rows,
    )
    cost = {name: round(minimum.value, 9) for name, minimum in shown.ranking.items()}
    if worse := [
        n for n in ("uniform-past", "decaying-past") if cost.get(n, 0) > cost["fixed-share"]
    ]:
        yield Paragraph(f"Here mixing has a worse bound than fixed-share: {' and '.join(worse)}.")


def showing_data(shown: BoundValue) -> dict[str, Any]:
    theorem, claim = shown.theorem, shown.claim
    return {
        "name": theorem.name,
        "learner": theorem.learner,
        "claim": claim.formula.text,
        "latex": claim.formula.latex,
        "assumptions": [*map(str, claim.assumptions)],
        "params": {name: value.text for name, value in claim.params.items()},
        **asdict(shown.setting),
        "source": theorem.source,
        "machine_checked": shown.machine_checked,
        "false": theorem.false,
        "values": shown.values,
        "bound": shown.bound,
        "minimum": shown.minimum,
        "ranking": [
            {"learner": name, "nats": c.value, "params": c.params}
            for name, c in shown.ranking.items()
        ],
        "bit_counts_in_nats": shown.counts,
    }
