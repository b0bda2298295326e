"""Which learners an audit runs, with which theorem and which parameters."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from boundlab.advice import assign, option
from boundlab.bounds.catalogue import THEOREMS
from boundlab.bounds.theorem import CostTheorem, GradientTheorem, Theorem
from boundlab.core.mixability import MIXABLE_ETA
from boundlab.errors import BoundlabError, unknown
from boundlab.formulas import Formula
from boundlab.formulas.parameters import require_in_domain
from boundlab.formulas.symbols import SYMBOLS
from boundlab.learners import LEARNERS, model_named
from boundlab.learners.builtin import BuiltIn
from boundlab.learners.rules import gradient_trick
from boundlab.learners.rules.files import built_in_rules, names_rules
from boundlab.learners.rules.gradient_trick import ML_POLY, OnGradients
from boundlab.learners.rules.rule import Rule
from boundlab.problem.bindings import read_theorem
from boundlab.problem.build import build_problems
from boundlab.problem.definedness import require_parameters
from boundlab.problem.problem import Problem
from boundlab.problem.question import Question
from boundlab.problem.settings import quantile_of

# An audit is given each learner as its theorem, or as a rule, which has a claim of its own.
Bounded = Theorem | Rule | OnGradients

# The cheap ones come first, and a long table gets only those.
_USUAL = {
    **dict.fromkeys(
        ("absolute", "linear"), ("hedge", "fixed-share", "follow-the-leader", "adahedge")
    ),
    "portfolio": ("eg", "fixed-share-eg"),
    "pinball": ("static-expert.convex", "fixed-share", "adahedge"),
    "zero-one": ("weighted-majority", "randomized-weighted-majority", "hedge", "fixed-share"),
}
_MIXABLE = ("static-expert", "fixed-share", "uniform-past")
_LONG, _CHEAP = 100_000, 2
_SHIFTS, _POOL = 5, 3
_LEAST_SPREAD = 1e-6


@dataclass(frozen=True)
class Baseline:
    """`point` has n and T and, for a tracker, the comparator's k and m."""

    problem: Problem
    point: dict[str, int]


def usual_learners(loss: str, T: int) -> tuple[Sequence[Bounded], list[str]]:
    """The default learners, and a note if some are left out."""
    usual: list[Bounded] = [*map(theorem_named, _USUAL.get(loss, _MIXABLE))]
    usual += [ML_POLY] * (loss in gradient_trick.LOSSES)
    if T <= _LONG:
        return usual, []
    left = ", ".join(each.name for each in usual[_CHEAP:])
    return usual[:_CHEAP], [
        f"Above {_LONG:,} rounds, these run only with {option('learners')}: {left}."
    ]


def on_gradients(named: Theorem | Rule, loss: str, params: Mapping[str, Any]) -> Bounded:
    """The built-in ml-poly is played on gradients where it can be, unless it is told to draw."""
    is_it = isinstance(named, Rule) and named.table == built_in_rules()[ML_POLY.name]
    can = loss in gradient_trick.LOSSES and params.get("prediction") != "draw"
    return ML_POLY if is_it and can and named.name == ML_POLY.name else named


def theorem_named(name: str | Rule) -> Theorem | Rule:
    """A learner's name is also that of its main theorem. A rule brings its own claim."""
    if isinstance(name, Rule) or names_rules(name) or name in built_in_rules():
        rule = model_named(name)
        assert isinstance(rule, Rule)
        if rule.definition.claim is None:
            raise BoundlabError(f"An audit sets a rule beside its claim, and {rule.name} has none.")
        return rule
    if name in LEARNERS and name not in THEOREMS:
        raise BoundlabError(f"An audit sets a learner beside its theorem, and {name} has none.")
    if name not in THEOREMS:
        raise unknown("learner or theorem", str(name), [*THEOREMS, *built_in_rules()])
    return _auditable(THEOREMS[name])


def _auditable(theorem: Theorem) -> Theorem:
    if theorem.feedback == "bandit":
        raise BoundlabError(
            f"{theorem.name} bounds a bandit's expected regret, which one run cannot audit."
        )
    return theorem


def theorems_named(names: Sequence[str | Rule]) -> list[Theorem | Rule]:
    """Each comes once, since its name heads a column."""
    found: dict[str, Theorem | Rule] = {}
    for each in map(theorem_named, names):
        if repr(found.setdefault(each.name, each)) != repr(each):
            raise BoundlabError(f"Two learners are both called {each.name!r}. Rename one.")
    return [*found.values()]


def claim_named(name: str | Theorem) -> Theorem | Rule:
    """A theorem, or a built-in rule, whose name stands for its claim."""
    return (
        theorem_named(name)
        if isinstance(name, str) and name in built_in_rules()
        else _auditable(read_theorem(name))
    )


def share_of(params: Mapping[str, Any], reads: set[str]) -> dict[str, Any]:
    """The values with these names, and the constants that those mention."""
    shared = {name: value for name, value in params.items() if name in reads}
    mentioned = {word for value in shared.values() for word in re.findall(r"\w+", str(value))}
    more = (mentioned & params.keys()) - (SYMBOLS.keys() - {"k", "m"}) - reads
    return share_of(params, reads | more) if more else shared


def read_by(theorem: Bounded, loss: str) -> set[str]:
    """What a user can set in a learner and its theorem."""
    if isinstance(theorem, OnGradients):
        return {"tau"} if loss == "pinball" else set()
    if isinstance(theorem, Rule):
        rule = theorem.definition
        options = {"prediction": True, "k": rule.against == "path", "tau": loss == "pinball"}
        return {*rule.params, *rule.own, *filter(options.get, options)}
    learner = LEARNERS[theorem.learner]
    texts = (theorem.statement, *theorem.params.values())
    symbols = {
        name for text in texts for name in Formula.of(text, constants=learner.own_names).symbols
    }
    options = {
        "prediction": len(learner.predictions) > 1,
        "update": len(learner.updates) > 1,
        "scheme": learner.takes_scheme,
        "k": bool(symbols & {"m", "drift"}),
        "tau": loss == "pinball",
    }
    named = {name for name, applies in options.items() if applies}
    return {*learner.parameters, *symbols & {"k", "m", "B"}, *named}


def baseline(
    theorem: Bounded,
    params: Mapping[str, Any],
    loss: str,
    n: int,
    T: int,
    ends: tuple[float, float],
) -> Baseline:
    """What `params` leaves open is tuned to the table's size and range alone."""
    if isinstance(theorem, OnGradients):
        return Baseline(_problem_on_gradients(theorem, params, loss, ends), {"n": n, "T": T})
    learner = theorem.given(params) if isinstance(theorem, Rule) else LEARNERS[theorem.learner]
    point = {"n": n, "T": T, **counts_for(params, n, T)}
    params = {name: value for name, value in params.items() if name not in ("k", "m")}
    if _draws(theorem, learner, params, loss):
        params.setdefault("prediction", "draw")
    cited = theorem if isinstance(theorem, Theorem) else None
    # A portfolio's gradients differ by at most this, where rescaled losses differ by 1.
    spread = max(ends[1] / ends[0] - 1, _LEAST_SPREAD) if loss == "portfolio" else 1
    tuning = _tuning(cited, params, loss, point, spread) if cited else {}
    question = Question(claim=cited, params=params | tuning, loss=loss, range=ends)
    (problem,) = build_problems(learner, question)
    defaults = {
        name: value
        for name, value in learner.parameters.items()
        if value and name in problem.searched
    }
    if defaults:  # a check would search them, since the theorem mentions them
        tuning |= defaults
        (problem,) = build_problems(learner, replace(question, params=params | tuning))
    own = {variable.name for variable in problem.setting.extras if variable.role == "own"}
    if missing := sorted({*problem.searched, *problem.tuned_to, *own} - point.keys()):
        raise BoundlabError(f"To run {theorem.name}, give {assign(missing[0])}")
    point = _without_unused_counts(point, problem)
    require_parameters(problem, point)
    return Baseline(replace(problem, defaults={**problem.defaults, **tuning}), point)


def _problem_on_gradients(
    learner: OnGradients, params: Mapping[str, Any], loss: str, ends: tuple[float, float]
) -> Problem:
    tau = quantile_of(params.get("tau")) if loss == "pinball" else None
    widest = {"S": gradient_trick.widest_spread(loss, ends, tau)}
    question = Question(params={**params, **widest}, loss=loss, range=ends)
    return replace(*build_problems(learner, question), defaults=widest)


def _draws(
    theorem: Theorem | Rule, learner: BuiltIn | Rule, params: Mapping[str, Any], loss: str
) -> bool:
    """Whether the learner draws an expert by default. It is an error if it must and cannot."""
    must = loss == "linear"
    if must and not ("draw" in learner.predictions and params.get("prediction", "draw") == "draw"):
        raise BoundlabError(
            f"With losses alone a learner can only draw an expert, and {learner.name} needs "
            "forecasts. Choose another, such as hedge."
        )
    can = "draw" in learner.predictions and "draw" in theorem.predictions
    averages = isinstance(theorem, GradientTheorem) and not must
    return can and not averages and loss != "portfolio" and (loss, "vovk") not in MIXABLE_ETA


def _without_unused_counts(point: Mapping[str, int], problem: Problem) -> dict[str, int]:
    """A claim about a pool, or about the comparator's drift, still needs k."""
    used = {"n", "T", *problem.claim.counts}
    if "m" in used or "drift" in problem.statistics:
        used.add("k")
    return {name: value for name, value in point.items() if name in used}


def counts_for(params: Mapping[str, Any], n: int, T: int) -> dict[str, int]:
    """The comparator's k and m: as set, or else a few."""
    most = (T - 1) * (n > 1)
    k = count_in(params, "k", min(_SHIFTS, most, max(1, T // 10)), 0, most)
    largest = min(n, k + 1)
    return {"k": k, "m": count_in(params, "m", min(_POOL, largest), min(2, largest), largest)}


def count_in(params: Mapping[str, Any], name: str, default: int, least: int, most: int) -> int:
    value = Formula.of(params.get(name, default))
    if not value.symbols and not value.relation:
        require_in_domain(name, value)
        if least <= (count := round(float(value.exact({})))) <= most:
            return count
    raise BoundlabError(
        f"{name} = {value} does not fit this table: give a number from {least} to {most}."
    )


def _tuning(
    theorem: Theorem, params: Mapping[str, Any], loss: str, point: Mapping[str, int], spread: float
) -> dict[str, str]:
    """Short decimals near the values that minimise the bound."""
    learner, tuning = LEARNERS[theorem.learner], {}
    unset = learner.parameters.keys() - params.keys() - theorem.params.keys()
    for name in sorted(unset & {"alpha", "theta"}):
        models = (f"{theorem.learner}.tuned", "share-theta.tuned")
        model = next(THEOREMS[model] for model in models if model in THEOREMS)
        rate = float(Formula.of(model.params[name]).floats(_worst_case(point)))
        tuning[name] = f"{min(rate, 0.5):.3g}"
    if "eta" in unset:
        rule = params.get("prediction", learner.predictions[0])
        mixable = isinstance(theorem, CostTheorem) and MIXABLE_ETA.get((loss, rule))
        tuning["eta"] = mixable or _rate(theorem, point, spread)
    return tuning


def _worst_case(point: Mapping[str, int]) -> dict[str, int]:
    """With T for the bound B on the comparator's loss, since the table is not looked at."""
    return {**point, "B": point["T"]}


def _rate(theorem: Theorem, point: Mapping[str, int], spread: float) -> str:
    """The eta that minimises cost/eta + eta*T*spread^2/8, for the learner's own cost."""
    # Hedge's cost is Static Expert's. A mixing scheme of the user's has no cost to tune to.
    tracks = isinstance(theorem, CostTheorem) or "alpha" in LEARNERS[theorem.learner].parameters
    model = "fixed-share.tuned" if tracks else "static-expert"
    names = (theorem.name, f"{theorem.learner}.tuned", model)
    costs = (t.cost for name in names if isinstance(t := THEOREMS.get(name), CostTheorem))
    # A term of the cost that is proportional to eta does not move the minimum.
    known = {**_worst_case(point), "eta": 0}
    cost = float(next(cost for cost in costs if cost.symbols <= known.keys()).floats(known))
    return f"{math.sqrt(8 * cost / point['T']) / spread:.3g}" if cost > 0 else "1"
