"""What the user's letters stand for: renamings, and the letters that have two readings."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from boundlab.advice import assign, option
from boundlab.comparators import COMPARATORS
from boundlab.core.claim import Claim
from boundlab.core.learner import Learner
from boundlab.core.setting import Setting
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula, canonical_name
from boundlab.formulas.consistency import Spellings, require_one_spelling
from boundlab.formulas.formula import Reading
from boundlab.formulas.shape import span
from boundlab.formulas.spelling import bare, names_an_interval
from boundlab.formulas.symbols import SYMBOLS, of_kind, played
from boundlab.formulas.tree import Name
from boundlab.problem.problem import Problem, own_theorems
from boundlab.problem.question import Question

_WHOLE = of_kind("size", "count")
ON_A_TRIAL = frozenset("lghrp")
_NEUTRAL = ("ALG", "OPT", "OPT_T")
_COUNTED = {"k": ("shifts", "path"), "m": ("distinct experts", "pool")}


def renamings(params: Mapping[str, Any], learner: Learner, *, of_a_theorem: bool) -> dict[str, str]:
    """The pairs X=Y in which Y is a bare symbol, so that X is the user's name for it.

    A parameter of the learner or of a theorem takes Y as its value instead, unless another
    renaming gives that parameter a new letter.
    """
    pairs = {bare(name): canonical_name(str(to)) for name, to in params.items()}
    pairs = {
        name: to for name, to in pairs.items() if to in SYMBOLS or to in ON_A_TRIAL - pairs.keys()
    }

    def takes_a_value(name: str) -> bool:
        if canonical_name(name) in _WHOLE or name in pairs.values():
            return False
        if (played([pairs[name]]) or pairs[name] in ON_A_TRIAL) and not (
            name in SYMBOLS and learner.takes(name)
        ):
            return False
        return learner.takes(name) or (of_a_theorem and name in of_kind("parameter"))

    return {name: to for name, to in pairs.items() if not takes_a_value(name)}


def require_clear_renamings(
    renamed: Mapping[str, str], in_claim: Spellings, conditions: Sequence[Spellings], learner: str
) -> None:
    """Refuse a renaming that renames nothing, and spellings that may merge two quantities.

    `conditions` has the spellings of each assumption and of each value that was set.
    """
    require_one_spelling(in_claim, conditions, renamed, algebra=False)
    elsewhere = {pair for spellings in conditions for pair in spellings}
    for name, to in renamed.items():
        if canonical_name(name) == to:
            continue
        counts = {canonical_name(name), to} <= _WHOLE
        tie = _assume_instead(name, to)
        if (name, to) not in (*in_claim, *elsewhere):
            raise BoundlabError(
                f"{assign(name, to)} renames {name}, which you have not written. To select the "
                f"games in which the two are equal, {tie}."
                if counts
                else f"{name} is set, but neither {learner} nor the claim uses it."
            )
        if counts and {(name, to), (to, to)} <= {*in_claim}:
            raise BoundlabError(
                f"The claim has both {name} and {to}, so {assign(name, to)} has two readings. If "
                f"they are one count, write {to} for both. To select the games in which two "
                f"counts are equal, {tie}."
            )
    if ("m", "loss") in in_claim and ("m", "m") in elsewhere:
        raise BoundlabError(
            "In the claim m is the number of mistakes, and elsewhere it would be the size of the "
            f"pool. Add {assign('m', 'loss')}, or write loss in the claim."
        )


def require_clear_totals(
    claim: Claim, setting: Setting, renamed: Mapping[str, str], spellings: Sequence[Spellings]
) -> None:
    """Where the learner is handed gains, a paper's ALG and OPT are gains too."""
    typed = {pair for each in spellings for pair in each if pair[0] not in renamed}
    neutral = sorted(pair for pair in typed if pair[0] in _NEUTRAL and pair[1] in ("loss", "best"))
    if neutral and setting.gains:
        full = Formula.of(setting.full_gain).text
        in_part = setting.sleeping or claim.comparator.length != "T"
        most = f"sum({full})" if in_part else "T" if full == "1" else f"{full}*T"
        gains = {"loss": "(-loss)" if full == "0" else f"({most} - loss)", "best": "sum(g)"}
        as_gains = " and ".join(f"{gains[name]} for {spelling}" for spelling, name in neutral)
        as_losses = " and ".join(f"{name} for {spelling}" for spelling, name in neutral)
        raise BoundlabError(
            f"The learner is handed gains, so {neutral[0][0]} has two readings. For gains, write "
            f"{as_gains}. For losses, write {as_losses}."
        )


def _assume_instead(one: str, other: str) -> str:
    return "write " + option("assume", [f"{one} = {other}"]) + " in its place"


def require_clear_letters(problem: Problem, question: Question, reading: Reading) -> None:
    """Refuse a letter of a typed claim that a paper may well use in another sense than ours."""
    _require_clear_counts(problem, question.against)
    _require_clear_ties(problem, question.params)
    _require_clear_values(problem, question)
    _require_clear_B(problem)
    _require_clear_constants(problem)
    _require_clear_sums(problem, reading)
    _require_clear_rewards(problem, reading)
    _require_clear_spellings_of_totals(problem, question, reading)


def _require_clear_spellings_of_totals(
    problem: Problem, question: Question, reading: Reading
) -> None:
    """A total's spelling may speak of an interval, or of mistakes, where the setting has none."""
    for typed, name in sorted(x for x in reading.spellings if x[1] in of_kind("total")):
        if names_an_interval(typed) and not (question.against or problem.comparator.length != "T"):
            raise BoundlabError(
                f"{typed} has two readings. For every interval, add "
                f"{option('against', 'interval')}. For the whole game, write {name} in its place."
            )
        mistakes = re.match(r"(E\[)?[Mm](?!in|ax)", typed)
        if mistakes and problem.setting.signed and not (question.range or question.loss):
            raise BoundlabError(
                f"{typed} counts mistakes, but {problem.learner.name} also takes negative losses. "
                f"Add {option('range', (0, 1))}, or write {name} to speak of those too."
            )


def _require_clear_rewards(problem: Problem, reading: Reading) -> None:
    if problem.setting.gains and ("r", "r") in reading.spellings:
        raise BoundlabError(
            "The learner is handed gains, so r has two readings. If it is the reward, add "
            f"{assign('r', 'g')}. If it is the regret on one trial, write (h - l)."
        )


def _require_clear_values(problem: Problem, question: Question) -> None:
    """With a value for t1 or prior, the name may be meant as a constant and not as the symbol."""
    own = problem.comparator.symbols - _COUNTED.keys() - problem.learner.options.keys()
    for typed, value in question.params.items():
        name = canonical_name(typed)
        if name in own & problem.claim.formula.symbols and not question.against:
            raise BoundlabError(
                f"{assign(typed, value)} has two readings. If {typed} is a constant of yours, give "
                f"it another name. If it is {SYMBOLS[name].meaning}, "
                f"{_assume_instead(name, str(value))}."
            )


def _require_clear_constants(problem: Problem) -> None:
    """A constant with a range may be a paper's letter for a parameter that the claim leaves out."""
    learner, claim = problem.learner, problem.claim
    constants = {
        name for name in problem.searched if name not in SYMBOLS and not learner.takes(name)
    }
    written = claim.expanded(claim.formula).symbols
    unsaid = sorted(({*problem.searched, *problem.defaults} - written) & learner.parameters.keys())
    if (constants := constants & written) and unsaid:
        name, own = min(constants), unsaid[0]
        raise BoundlabError(
            f"{name} has two readings. If it is your letter for {own}, add {assign(name, own)}. If "
            f"it is a function of {own}, give that, as in {assign(name, f'1-{own}')}. If it is a "
            f"constant of its own, give {own} a value: {assign(own)}"
        )


def _require_clear_sums(problem: Problem, reading: Reading) -> None:
    claim, spellings = problem.claim, reading.spellings
    if ("p.l", "h") in spellings and problem.setting.prediction not in ("draw", None):
        raise BoundlabError(
            "The weights times the losses has two readings for a learner that does not draw an "
            "expert. Write h for the learner's own loss, or avg(l) for the mean of the experts'."
        )
    if ("u.l", "l") in spellings and problem.setting.prediction != "draw":
        raise BoundlabError(
            "The mixture times the losses has two readings for a learner that does not draw an "
            r"expert. For the loss of the blended advice, write \ell_t(u). For the mean of the "
            "experts' losses, state the claim for one expert i, with ln(1/prior) for KL."
        )
    if {("sum", "T"), ("sum", "t2")} & spellings - {
        ("sum", "t2" if "t2" in claim.comparator.symbols else "T")
    }:
        raise BoundlabError(
            "A sum over all the trials and one over an interval do not go together: every sum runs "
            "over the comparator's trials. For an interval, sum from t1 to t2."
        )
    least = ("min_i", "best") in spellings
    if claim.comparator.blends and (least or ("L_i", "sum(l)") in spellings):
        raise BoundlabError(
            "The claim speaks of one expert, and the comparator is a mixture. Write best or regret "
            f"for the mixture's, or use {option('against', 'expert')}."
        )
    anyone = claim.comparator.name == "interval" or problem.setting.sleeping
    if least and anyone and claim.direction("best") != 1:
        raise BoundlabError(
            "Here the comparator is any expert, and this claim would say something else of the "
            "best one. Write best or regret to state it of every expert."
        )
    several = problem.every or len(reading.formulas) > 1
    if (
        ("L_i", "sum(l)") in spellings
        and several
        and any("best" in x.used for x in claim.conditions)
    ):
        raise BoundlabError(
            "The claim speaks of any expert i, so an assumption on best or regret has two "
            "readings. If it is about that expert, write best and regret in the claim too. If it "
            "is about the best expert, write the claim for that one."
        )


def _require_clear_counts(problem: Problem, against: str | None) -> None:
    claim, theorems = problem.claim, own_theorems(problem.learner)
    if not claim.counts & _COUNTED.keys() or (against and COMPARATORS[against].counts):
        return
    name = max(claim.counts & _COUNTED.keys())
    counted, comparator = _COUNTED[name]
    tracks = not theorems or any(
        each.claim(each.settings[0]).counts & _COUNTED.keys() for each in theorems
    )
    written = claim.formula.symbols
    only_loss = played(claim.symbols) == {"loss"} and "loss" in written and name in written
    if against or only_loss or not tracks or "n" not in claim.expanded(claim.formula).symbols:
        typed = problem.letters.get(name, name)
        experts, best = (assign(typed, to) for to in ("n", "best"))
        raise BoundlabError(
            f"In {claim.formula}, {typed} has two readings. If it counts the comparator's "
            f"{counted}, use {option('against', comparator)}. If it is the number of experts, add "
            f"{experts}. For the best expert's mistakes, write m_star or add {best}."
        )
    if not (against or "k" in claim.symbols) and "m" in written:
        typed = problem.letters.get("m", "m")
        raise BoundlabError(
            f"In {claim.formula}, {typed} has two readings. If it counts the shifts, add "
            f"{assign(typed, 'k')}, and if the segments, write (k + 1). If it counts the distinct "
            f"experts of a path with any number of shifts, use {option('against', 'pool')}."
        )


def _require_clear_ties(problem: Problem, params: Mapping[str, Any]) -> None:
    """With alpha=eta and a claim in alpha alone, alpha may be the paper's letter for the rate."""
    learner, written = problem.learner, problem.claim.formula.symbols
    for name, other in ((canonical_name(x), canonical_name(str(y))) for x, y in params.items()):
        tied = name in problem.claim.params and {name, other} <= of_kind("parameter")
        if (
            tied
            and learner.takes(name)
            and learner.takes(other)
            and written & {name, other} == {name}
        ):
            raise BoundlabError(
                f"{learner.name} has both {name} and {other}, so {assign(name, other)} has two "
                f"readings. If {name} is your letter for {other}, write {other} in the claim. If "
                f"the two are equal, {_assume_instead(name, other)}."
            )


def _require_clear_B(problem: Problem) -> None:
    assumed = any("B" in assumption.symbols for assumption in problem.claim.assumptions)
    if "B" in problem.searched and not (assumed or problem.learner.takes("B")):
        typed, bound = problem.letters.get("B", "B"), Formula.of("best <= B").spelt(problem.letters)
        raise BoundlabError(
            f"{typed} has two readings. If it is a known bound on the comparator's loss, add "
            f"{option('assume', [bound])}. If it is a number, such as "
            f"the range of the losses, add {assign(typed, 1)}."
        )


def require_ends_in_domain(problem: Problem) -> None:
    """An assumption such as beta <= 5 asks for values that would never be tried."""
    for assumption in problem.claim.assumptions:
        for side, end in (assumption.sides, assumption.sides[::-1]):
            if side.text in SYMBOLS and not end.symbols and assumption.relation != "!=":
                _require_in_domain(side.text, float(end.floats({})), str(assumption))


def require_infinite_ends_in_domain(ends: Collection[tuple[str, float]]) -> None:
    """So does an assumption such as beta in (0, inf)."""
    for name, end in sorted(ends):
        _require_in_domain(name, end, f"The end {end}")


def _require_in_domain(name: str, end: float, subject: str) -> None:
    if name in of_kind("parameter"):
        low, high, _ = span(Name(name))
        if not low <= end <= high:
            raise BoundlabError(
                f"{subject} reaches outside the domain of {name}, which is "
                f"{' and '.join(SYMBOLS[name].domain)}. Leave that end out."
            )
