"""Refusing a value that nothing reads, and a symbol that has no meaning here."""

from collections.abc import Sequence

from boundlab.advice import assign, option
from boundlab.core.quantity import Statistic
from boundlab.errors import BoundlabError, unknown
from boundlab.formulas import Formula
from boundlab.formulas.summing import Sum
from boundlab.formulas.symbols import SYMBOLS, reads_of
from boundlab.problem.bindings import Bindings
from boundlab.problem.problem import Problem


class Meaningless(BoundlabError):
    """The claim has a symbol that this learner gives no value."""


def require_meaningful(problem: Problem) -> None:
    claim = problem.claim
    stated = frozenset().union(*(part.symbols for part in (claim.formula, *claim.assumptions)))
    _require_clear_schedules(problem, stated)
    _require_known_quantities(problem, stated)
    _require_suitable_comparator(problem)
    if problem.setting.bandit and problem.has_claim:
        problem.require_bound_on_the_mean()
    for name in sorted({*problem.searched} - SYMBOLS.keys()):
        if not any(name in assumption.symbols for assumption in claim.assumptions):
            fix = option("assume", [f"0 < {name} <= 1"])
            raise BoundlabError(f"Give {name} a range, as with {fix}, or a value: {assign(name)}")


def require_read(problem: Problem, bindings: Bindings, chain: Sequence[Formula]) -> None:
    """Each value that was set must be read: by the learner, an assumption or the typed `chain`."""
    learner, model, claim = problem.learner, problem.model, problem.claim
    parts = (claim.formula, *claim.assumptions, *chain, *bindings.formulas.values())
    read = {"prediction"}.union(*(part.symbols for part in parts))
    if model:
        read.add("update")
    read.update(*(each.parameters for each in (model, problem.reference) if each))
    if problem.setting.tau:
        read.add("tau")
    if problem.setting.prediction == "vovk":
        read.add("eta")
    for name in sorted({*bindings.formulas, *bindings.choices} - read - reads_of(read)):
        if not learner.takes(name):
            own = learner.parameters
            if own and name not in (*SYMBOLS, *bindings.choices):
                raise unknown(f"parameter of {learner.name}:", name, own)
            raise BoundlabError(f"{name} is set, but neither {learner.name} nor the claim uses it.")


def _require_clear_schedules(problem: Problem, stated: frozenset[str]) -> None:
    model = problem.model
    if "t" in stated:
        raise BoundlabError(
            "A claim speaks of the whole game: write T for the number of trials, not t."
        )
    claim = problem.claim
    outside = frozenset().union(*(part.used for part in (claim.formula, *claim.assumptions)))
    for name in (name for name, value in claim.params.items() if "t" in value.symbols):
        if name in outside | reads_of(stated):
            raise BoundlabError(
                f"{name} varies with t, so a claim can use it only inside a sum, or as last_rate."
            )
        if name in stated and not problem.learner.takes(name) and name not in SYMBOLS:
            continue  # it is the user's own name for a formula in t
        schedules = model.schedules if model else ()
        if name not in schedules or (model is not problem.learner and problem.learner.takes(name)):
            stem = name.removesuffix("_t")
            fix = f" Set {stem} itself to the formula in t." if name != stem in schedules else ""
            raise BoundlabError(f"For {problem.learner.name}, {name} cannot vary with t.{fix}")


def _require_known_quantities(problem: Problem, stated: frozenset[str]) -> None:
    learner, model = problem.learner, problem.model
    if "rate" in reads_of(stated) and not problem.rate:
        raise Meaningless(
            f"The claim mentions the learning rate, and that of {learner.name} is not known."
        )
    for quantity in problem.quantities:
        if obstacle := quantity.obstacle(learner, problem.setting):
            raise Meaningless(f"{quantity.name} {obstacle}.")
        if "path" in quantity.reads and not (quantity.personal or problem.claim.counts):
            raise BoundlabError(
                f"{quantity.name} belongs to a comparator that shifts: mention k or m too."
            )
    if "gradient" in problem.reads and (obstacle := problem.setting.why_no_gradient):
        raise Meaningless(f"grad {obstacle}.")
    if "gains" in problem.reads and not problem.setting.gains:
        raise BoundlabError(
            f"g is an expert's gain. Add {option('gains', True)}, or if it is your letter for the "
            f"loss, add {assign('g', 'l')}."
        )
    if "prior" in problem.reads and "prior" in learner.options:
        raise BoundlabError(f"The claim is about every prior. Leave out {assign('prior')}")
    wants_scheme = bool(model and model.takes_scheme) or "scheme" in reads_of(stated)
    if wants_scheme != (problem.scheme is not None):
        raise BoundlabError(
            f"Give the mixing scheme, a function of (t, q): {assign('scheme', 'file.py:name')}."
            if wants_scheme
            else f"{learner.name} takes no scheme. To mix by your own, check mixing-past."
        )


def _require_suitable_comparator(problem: Problem) -> None:
    """A comparator that is judged on only some of the trials allows only sums over those."""
    comparator = problem.comparator
    if obstacle := comparator.obstacle(problem.setting):
        counts = " or ".join(sorted(problem.claim.counts))
        fix = f", with no {counts}" if counts else ""
        raise BoundlabError(
            f"The comparator {comparator.name} {obstacle}. Use {option('against', 'expert')}{fix}."
        )
    personal = [x.name for x in problem.setting.extras if x.role != "shared"]
    if comparator.blends and personal:
        raise BoundlabError(f"A {comparator.name} has no value of {personal[0]}. Use one expert.")
    in_part = comparator.length != "T"
    for quantity in problem.quantities:
        summed = isinstance(quantity, Sum) and quantity.head == "sum"
        if not isinstance(quantity, Statistic):
            fits = summed or quantity.name in SYMBOLS or not in_part
        else:
            fits = not (in_part or problem.setting.sleeping)
        if not fits:
            raise Meaningless(
                f"{quantity.name} belongs to the whole game, and here the comparator is judged on "
                "only some of the trials. Write the claim with sum(...)."
            )
