"""A rule as a learner: its parameters, its games, and its names as a claim sees them."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from boundlab.core.learner import Origin, ParameterPlan, ParameterUse
from boundlab.core.losses import BOUNDED_LOSSES, LINEAR
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.core.trace import Trace
from boundlab.core.variable import Role, Variable
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula, canonical_name
from boundlab.formulas.parameters import Parameters, domain_of
from boundlab.formulas.shape import span
from boundlab.formulas.sums import TOTALS
from boundlab.formulas.symbols import SYMBOLS, of_kind
from boundlab.formulas.tree import OVER_TRIALS, TRIAL_NAMES, Call, Name, Node, Own, call, rewritten
from boundlab.learners import engine
from boundlab.learners.builtin import BuiltIn
from boundlab.learners.rules.definition import Range, Table, define, h_and_r
from boundlab.learners.rules.play import RulePlay
from boundlab.numerics.arrays import balls


class Rule(BuiltIn):
    """An algorithm that is written as formulas. It is a learner like a built-in one.

    The formulas are parsed, and never executed. A range is text, such as "(0, 1/2]".

    Args:
        name: What results call it.
        params: The range of each constant that the experts share.
        own: The range of each constant that an expert has for itself.
        inputs: The range of each value that is revealed for each expert after the play. The default
            is the loss l, in [0, 1].
        hints: The range of each value that is known for each expert before the play.
        shared: The range of each value that is revealed after the play, the same for all.
        let: Abbreviations.
        state: The start and the update of each number that is kept for each expert.
        weight: The learner plays each expert in proportion to its prior times this.
        share: What each normalised weight v becomes after the update.
        prior: "uniform", if the learner does not start from any positive prior.
        against: The comparator: "expert", "mixture" or "path".
        claim: What `check` checks, unless it is given another claim.
        potential: For a proof by the additive schema, the potential after trial t.
        floor: What the potential never falls below.
        multiplier: The potential rises by at most this, times the weight, times r.
        start: The potential at t = 0, where its formula is undefined there.
        slack: How much further the potential may rise on a trial.
        debt: What is taken off the potential. It rises by at least the slack.
        invariant: Inequalities that hold after every trial.
        source: A citation.
        summary: What the learner does, in a few words.

    Raises:
        BoundlabError: If a key is unknown, or a formula uses a name that has no value there.

    Example:
        >>> prod = Rule(
        ...     params={"eta": "(0, 1/2]"}, state={"W": ["1", "W*(1 - eta*l)"]}, weight="W"
        ... )
        >>> boundlab.run(prod, [[0, 1], [0, 1]], params={"eta": 0.5}).final_weights.round(2)
        array([0.8, 0.2])
        >>> boundlab.check(prod, "regret <= ln(1/prior)/eta").verdict
        'refuted'
    """

    def __init__(self, name: str = "rule", /, **table: Unpack[Table]) -> None:
        self.table: dict[str, Any] = copy.deepcopy({**table})
        self.definition = define(table)
        rule = self.definition
        for each in rule.params.values():
            _require_free(each)
        has_losses = next(iter(rule.inputs)) == "l"
        super().__init__(
            name,
            table.get("summary", ""),
            self._played,
            dict.fromkeys((*rule.params, *({"T"} & rule.mentioned))),
            scored_by=tuple(dict.fromkeys(("absolute", *BOUNDED_LOSSES))) if has_losses else (),
            predictions=("draw", "average") if has_losses else ("draw",),
            crowds=True,
        )

    sleeps = smooth = False

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.name, self.table)

    def __repr__(self) -> str:
        keys = ", ".join(f"{key}={value!r}" for key, value in self.table.items())
        return f"Rule({self.name!r}, {keys})"

    @property
    def origin(self) -> Origin:
        return Origin(builtin=True, rule=self.table)

    @property
    def formulas(self) -> tuple[Formula, ...]:
        return self.definition.formulas

    @property
    def takes_prior(self) -> bool:
        return not self.definition.uniform

    @property
    def vocabulary(self) -> frozenset[str]:
        return self.definition.names

    @property
    def losses_taken(self) -> tuple[str, ...]:
        return super().losses_taken if self.scored_by else (LINEAR.name,)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        rule = self.definition
        first, *others = rule.inputs.values()
        roles: list[tuple[Role, list[Range]]] = [
            ("advice", [first]),
            ("input", others),
            ("hint", [*rule.hints.values()]),
            ("shared", [*rule.shared.values()]),
            ("own", [*rule.own.values()]),
        ]
        return tuple(
            Variable(each.name, role, each.ends, each.is_open)
            for role, ranges in roles
            for each in ranges
        )

    def given(self, names: Iterable[str]) -> "Rule":
        """If a constant of each expert is set, all have that value, and it is a parameter."""
        own = self.table.get("own", {})
        if not (common := {name: own[name] for name in names if name in own}):
            return self
        params, own = (
            self.table.get("params", {}) | common,
            {x: own[x] for x in own if x not in common},
        )
        return _rebuilt(self.name, self.table | {"params": params, "own": own})

    def asked(self, claim: Any, against: str | None) -> tuple[Any, str | None]:
        named = self.definition.against
        return (
            self.table.get("claim") if claim is None else claim,
            against or (None if named == "expert" else named),
        )

    def for_the_judge(self, formula: Formula) -> Formula:
        """An expert's constant that stands outside any sum becomes its largest value on a trial."""
        rule = self.definition
        rule.require_claim(written := rule.written_out(formula))
        meanings = {x.name: Own(x.name, x) for x in self.variables if x.name != "l"}

        def inside(node: Node) -> Node | None:
            return meanings.get(node.name) if isinstance(node, Name) else None

        def outside(node: Node) -> Node | None:
            if isinstance(node, Call) and node.head in OVER_TRIALS:
                return rewritten(node, inside)
            return call("max_t", own) if (own := inside(node)) else None

        kept = rule.expanded(formula) if "l" in rule.inputs else written
        return Formula(rewritten(kept.tree, outside))

    def in_setting(self, formula: Formula, setting: Setting) -> Formula:
        """A rule's h is the mean of the losses, which is the learner's loss only if it draws."""
        if setting.prediction == "draw":
            return formula
        meanings: dict[Node, Node] = {x: x for x in TOTALS}
        meanings |= h_and_r(Name("l"))
        return Formula(rewritten(formula.tree, meanings.get))

    def plan_parameters(self, use: ParameterUse, setting: Setting) -> ParameterPlan:
        """A parameter that is not set is searched, over its range."""
        rule = self.definition
        for name in sorted(use.fixed & (rule.names - rule.params.keys())):
            raise BoundlabError(f"{name} is not among the params of {self.name}, so it is not set.")
        plan = super().plan_parameters(
            replace(use, open=use.open | {*rule.params} - use.fixed), setting
        )
        limits = tuple(x.text for each in rule.params.values() for x in each.relations)
        return replace(plan, searched=plan.searched - {"T"}, limits=limits)

    def _play(self, setting: Setting, parameters: Parameters, batch: Sequence) -> Trace:
        """A rule that goes trial by trial is too slow to replay for its weights."""
        player = self.player(setting, parameters, batch)
        keeps = setting.prediction == "draw" and not player.sweeps_quickly
        return engine.play(player, batch, keeps_weights=keeps)

    def _played(self, game: Sequence, setting: Setting, parameters: Parameters) -> RulePlay:
        for each in self.variables[1:]:
            if each.name not in game.extras:
                raise BoundlabError(
                    f"{self.name} reads {each.name}, and this sequence has no values for it. "
                    "Play it with boundlab.run, which takes them as its `values`."
                )
        value = parameters.exact if parameters.in_balls else parameters.rounded
        constants = {name: value(name) for name in (*self.definition.params, "n", "T")}
        convert = balls if parameters.in_balls else np.float64
        return RulePlay(
            self.name, self.definition, game, {k: convert(x) for k, x in constants.items()}
        )


def _rebuilt(name: str, table: Mapping[str, Any]) -> Rule:
    return Rule(name, **table)


def _require_free(parameter: Range) -> None:
    """A parameter stands beside boundlab's own symbols, in a claim and in a result."""
    name, (low, high) = parameter.name, parameter.ends
    taken = SYMBOLS.keys() - of_kind("parameter") | TRIAL_NAMES | {"B", "prediction", "update"}
    if name in taken or canonical_name(name) != name:
        raise BoundlabError(f"In params: {name} has a meaning of its own. Choose another name.")
    domain = span(Name(name))
    constant = not any(x.sides[1].symbols for x in parameter.relations)
    if constant and (low < domain.low or high > domain.high):
        needs = " and ".join(map(str, domain_of(name)))
        raise BoundlabError(f"In params: {name} always has {needs}. Choose another name.")
