"""A rule, and its proof, as blocks."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.formula import read
from boundlab.formulas.notation import Notation
from boundlab.formulas.tree import Name, Node, replace
from boundlab.learners.rules.definition import define
from boundlab.reporting.documents.document import (
    Block,
    Code,
    Facts,
    Items,
    Math,
    Text,
    Typeset,
    joined,
    prose,
)
from boundlab.reporting.typesetting import typeset_names
from boundlab.results.result import Result

# The built-in rules, as their papers name them.
TITLES = {
    "multiplicative-weights": "Multiplicative Weights",
    "ml-prod": "ML-Prod",
    "boa": "Bernstein Online Aggregation",
    "ml-poly": "ML-Poly",
    "regret-matching": "Regret Matching",
    "regret-matching-plus": "Regret Matching+",
    "normalhedge-dt": "NormalHedge.DT",
    "adanormalhedge": "AdaNormalHedge",
    "optimistic-hedge": "Optimistic Hedge",
}
_ON_A_TRIAL: dict[str, Node] = {"l": Name(r"{\ell}"), "h": Name(r"{\hat\ell}")}
_LONG = 40  # characters of LaTeX, past which a formula may need more than one line


def rule_blocks(result: Result) -> Iterator[Block]:
    """How the result's rule plays, if it has one."""
    if result.rule is None:
        return
    rule = define(result.rule)
    states: list[Text] = [
        (_math(Formula(Name(name))), " starts at ", _math(start), " and becomes ", _math(update))
        for name, (start, update) in rule.state.items()
    ]
    weight = "in proportion to the prior times ", _math(rule.weight)
    share = rule.share and ("each normalised weight ", Math("v"), " becomes ", _math(rule.share))
    losses = r"$\ell$ is an expert's loss, $\hat\ell$ the learner's, and $r = \hat\ell - \ell$"
    yield Facts.nonempty(
        [
            ("On a trial", prose(losses) if "l" in rule.inputs else ""),
            ("State", joined(states, "; ")),
            ("Weights", weight),
            ("Sharing", share or ""),
            ("Source", rule.source),
        ]
    )


def proof_blocks(result: Result) -> Iterator[Block]:
    """The steps of a rule's proof."""
    if result.rule is None or result.proof is None or "steps" not in result.proof:
        return
    markup = partial(_typeset, result.rule)
    sentences: list[Text] = [
        [
            Typeset(part, markup) if place % 2 else typeset_names(part)
            for place, part in enumerate(step)
        ]
        for step in result.proof["steps"]
    ]
    yield Items(sentences, numbered=True, title="Proof")


def _typeset(table: Mapping[str, Any], text: str) -> Text:
    """A formula of the whole game, or of one trial."""
    own = define(table).names
    for on_a_trial in (False, True):
        with suppress(BoundlabError):
            return _math(read(text, Notation(free=True, own=own, on_a_trial=on_a_trial)).one)
    return Code(text)


def _math(formula: Formula) -> Math:
    tex = Formula(replace(formula.tree, _ON_A_TRIAL)).latex
    return Math(tex, long=len(tex) > _LONG)
