"""A catalogue bound at given values: what it comes to, and how low it could be tuned."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from boundlab.bounds.catalogue import CATALOGUE
from boundlab.bounds.theorem import Theorem
from boundlab.bounds.tracking import PARTITION_BITS, POOL_BITS
from boundlab.bounds.tuning import Minimum, minimise, ranking
from boundlab.comparators.shifting import FEASIBLE_COUNTS
from boundlab.core.claim import Claim
from boundlab.core.setting import Setting
from boundlab.errors import BoundlabError, unknown
from boundlab.formulas import Formula
from boundlab.formulas.bases import equations, require_no_base
from boundlab.formulas.parameters import resolved
from boundlab.formulas.symbols import of_kind
from boundlab.learners import LEARNERS
from boundlab.numerics.balls import Exact, as_float
from boundlab.problem.bindings import Bindings, read_bindings
from boundlab.problem.build import stated_claim
from boundlab.problem.question import Question
from boundlab.problem.settings import choose_setting
from boundlab.proving.kernel import checked


@dataclass(frozen=True, kw_only=True)
class BoundValue:
    """`bound` is the larger side at `values`, unless some symbols are `missing`.

    `ranking` has the trackers' costs, and `counts` the two bit counts, all in nats.
    """

    theorem: Theorem
    setting: Setting
    claim: Claim
    machine_checked: bool
    values: dict[str, float] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    bound: float | None = None
    minimum: Minimum | None = None
    ranking: dict[str, Minimum] = field(default_factory=dict)
    counts: dict[str, float] = field(default_factory=dict)


def bound_value(
    name: str, params: Mapping[str, str], loss: str | None, binary_outcomes: bool
) -> BoundValue:
    if name not in CATALOGUE:
        raise unknown("learner or theorem", name, CATALOGUE)
    theorem = CATALOGUE[name]
    learner = LEARNERS[theorem.learner]
    question = Question(params=params, loss=loss, binary_outcomes=binary_outcomes)
    bindings = read_bindings(question, learner, renames=False)
    require_no_base([*equations(bindings.formulas), *bindings.assumptions])
    setting = choose_setting(question, bindings, learner, learner, theorem)
    stated_claim(theorem, setting, bindings)  # refuses values that the theorem does not speak of
    claim = theorem.claim(setting)
    bound = claim.formula.ordered[1]
    defaults = {
        key: learner.default_of(key, setting) for key in bound.symbols & learner.parameters.keys()
    }
    exact = _values(bindings, claim, {key: text for key, text in defaults.items() if text})
    values = {key: as_float(value) for key, value in exact.items()}
    missing = sorted(bound.symbols - values.keys())
    free = bound.symbols & learner.parameters.keys() & of_kind("parameter") - claim.params.keys()
    tunable = free and {*missing} <= free
    sized = {"n", "T", "k"} <= values.keys() and values.get("m", 1) <= values["n"]
    counts = {"partition": Formula.of(PARTITION_BITS), "pool": Formula.of(POOL_BITS)}
    return BoundValue(
        theorem=theorem,
        setting=setting,
        claim=claim,
        machine_checked=checked(theorem, setting),
        values=values if bindings.formulas or bindings.assumptions else {},
        missing=missing,
        bound=None if missing else as_float(bound.exact(exact)),
        minimum=minimise(bound, values, free, claim.assumptions) if tunable else None,
        ranking=ranking(values) if sized else {},
        counts={
            key: float(count.floats(values))
            for key, count in counts.items()
            if sized and count.symbols <= values.keys()
        },
    )


def _values(bindings: Bindings, claim: Claim, defaults: Mapping[str, str]) -> dict[str, Exact]:
    """Every symbol that comes to a number, if together they meet the theorem's assumptions."""
    typed = bindings.formulas | {
        fixed.sides[0].text: fixed.sides[1] for fixed in bindings.assumptions
    }
    for_ranking = {"best", "gamma"} if "k" in typed else {"best"}
    if bindings.scheme:
        raise BoundlabError("A scheme is for check and run. Here, set scheme_cost to a number.")
    for name in sorted(typed.keys() - claim.symbols - of_kind("size", "count") - for_ranking):
        raise BoundlabError(f"{name} is set, but this bound does not mention it.")
    formulas = resolved(
        {key: Formula.of(text) for key, text in defaults.items()} | typed | {**claim.params}
    )
    for name in typed:
        if formulas[name].symbols:
            raise BoundlabError(
                f"{name} = {typed[name]} needs a value for {min(formulas[name].symbols)} too."
            )
    values = {name: formula.exact({}) for name, formula in formulas.items() if not formula.symbols}
    of_paths, comparator = (*FEASIBLE_COUNTS, "k <= (n - 1)*T"), claim.comparator
    paths = map(Formula.of, (comparator.blends and comparator.feasible) or of_paths)
    for condition in (*claim.assumptions, *paths):
        if condition.symbols <= values.keys() and condition.decide(values) is False:
            raise BoundlabError(f"The bound says nothing of these values: it needs {condition}.")
    return dict(sorted(values.items()))
