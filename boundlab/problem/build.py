"""Building the problems that a question asks about. Nothing is assumed or ignored in silence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from boundlab.advice import assign, option
from boundlab.bounds.theorem import Theorem, claim_of
from boundlab.comparators import COMPARATORS, comparator_for
from boundlab.core.claim import Claim
from boundlab.core.learner import Learner, ParameterUse
from boundlab.core.setting import UNIT, Setting
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.formula import Reading
from boundlab.formulas.notation import letters_of
from boundlab.formulas.parameters import domain_of, resolved
from boundlab.formulas.sums import RATE
from boundlab.formulas.symbols import about_the_learner, of_kind, reads_of
from boundlab.formulas.tree import INEQUALITIES, variables_in
from boundlab.learners import LEARNERS
from boundlab.learners.builtin import BuiltIn
from boundlab.learners.rules.files import built_in_rules
from boundlab.learners.rules.rule import Rule
from boundlab.problem.bindings import (
    Bindings,
    names_a_theorem,
    own_range,
    read_bindings,
    read_claim,
    read_theorem,
)
from boundlab.problem.definedness import require_defined_at_edges
from boundlab.problem.letters import (
    require_clear_letters,
    require_clear_renamings,
    require_clear_totals,
    require_ends_in_domain,
)
from boundlab.problem.problem import NO_CLAIM, Problem, model_among, own_theorems
from boundlab.problem.question import Question
from boundlab.problem.settings import choose_setting, with_usual_games
from boundlab.problem.space import ParameterSpace
from boundlab.problem.uses import Meaningless, require_meaningful, require_read
from boundlab.proving.facts import parsed


class _DoesNotApply(BoundlabError):
    """The theorem speaks of another setting, or of other parameters."""


def build_problems(learner: Learner, question: Question, *, saved: bool = False) -> list[Problem]:
    """One problem for the claim and one for `match`; with neither, one for each own theorem.

    A user's code has none, and is then checked for faults alone.

    The letters of a question that was `saved` are boundlab's own, and have one reading.
    """
    question = _with_claim_of_rule(question, learner)
    claim, against = learner.asked(question.claim, question.against)
    question = replace(question, claim=claim, against=against)
    bindings = read_bindings(question, learner, renames=not saved)
    typed = question.claim is not None and not names_a_theorem(question.claim)
    reading = read_claim(question.claim, bindings) if typed else Reading(())
    return build_from(question, learner, bindings, reading, saved=saved)


def _with_claim_of_rule(question: Question, learner: Learner) -> Question:
    """The name of a built-in rule stands for its claim, as a theorem's name does."""
    name = question.claim
    if not (isinstance(name, str) and name in built_in_rules()):
        return question
    rule = Rule(name, **built_in_rules()[name])
    if learner.origin.rule == rule.table:
        return replace(question, claim=None)
    definition = rule.definition
    for hint in definition.hints.keys() - learner.vocabulary:
        raise BoundlabError(f"The claim of {name} needs the hint {hint}, which only a rule gets.")
    ranges = [*definition.params.values(), *definition.own.values()]
    ends = own_range(rule)
    return replace(
        question,
        claim=rule.table["claim"],
        params={"prediction": "draw", **question.params},
        assume=[*(x.text for each in ranges for x in each.relations), *question.assumptions],
        range=question.range or (None if question.loss or ends == UNIT else ends),
    )


def build_from(
    question: Question,
    learner: Learner,
    bindings: Bindings,
    reading: Reading,
    *,
    saved: bool = False,
) -> list[Problem]:
    """`build_problems`, once the text has been read. Only a typed claim has a `reading`."""
    require_clear_renamings(bindings.renamed, reading.spellings, bindings.spellings, learner.name)
    question = replace(question, against=question.against or _implied_comparator(reading))
    bindings = _against(bindings, question.against, reading.formulas)
    bindings = replace(bindings, spellings=[reading.spellings, *bindings.spellings])
    problems = _build_all(question, learner, bindings, reading.formulas)
    if not saved:
        for problem in problems:
            require_read(problem, bindings, reading.formulas)
            require_ends_in_domain(problem)
            if reading.formulas and problem.has_claim:
                require_clear_letters(problem, question, reading)
    if len(reading.formulas) > 1:
        if any(variables_in(formula.tree) for formula in reading.formulas):
            raise BoundlabError("In a rule's own names, give each inequality on its own.")
        problems[0] = _with_steps(problems, reading.formulas)
    return problems


def _implied_comparator(reading: Reading) -> str | None:
    """The one that the text shows with no symbol: by a mixture u, or by a sum's limits."""
    shown = {("u", "l"): "mixture", ("sum", "t2"): "interval"}
    return next((name for spelling, name in shown.items() if spelling in reading.spellings), None)


def _against(bindings: Bindings, against: str | None, chain: Sequence[Formula]) -> Bindings:
    """Assume the domain of what is asked for and might go unmentioned, so that it is searched.

    That is the count of the comparator, and whatever only some relations of a chain mention.
    """
    named = comparator_for(set(), against)
    own = {count.name for count in named.counts[-1:] if count.along}
    parts = [x.symbols & of_kind("count", "parameter") for x in chain] or [frozenset()]
    stated = frozenset().union(*(x.symbols for x in bindings.assumptions), bindings.formulas)
    wanted = frozenset().union(*parts, own)
    unmentioned = wanted - stated - frozenset.intersection(*parts)
    ends = (domain_of(name)[0] for name in sorted(unmentioned))
    return replace(bindings, assumptions=[*bindings.assumptions, *ends])


def _with_steps(problems: Sequence[Problem], chain: Sequence[Formula]) -> Problem:
    """The first problem, with a decision on each relation of the chain that no game is to test."""
    first, played = problems[0], [problem.claim.formula for problem in problems]
    require_defined_at_edges(ParameterSpace(first))
    if not (steps := [relation for relation in chain if relation not in played]):
        return first
    from boundlab.proving.inequalities import decide_for_games

    return replace(first, steps=decide_for_games(steps, first.claim, first.setting, first.letters))


def _build_all(
    question: Question, learner: Learner, bindings: Bindings, chain: Sequence[Formula]
) -> list[Problem]:
    """Of a chain, each inequality that speaks of the learner is a claim."""
    inequalities = [relation for relation in chain if relation.relation in INEQUALITIES]
    claims: list[Theorem | Formula] = [x for x in inequalities if about_the_learner(x.symbols)]
    if question.claim is not None and not claims:
        claims = [inequalities[0] if chain else read_theorem(question.claim)]
    problems = [_build(question, bindings, learner, claim) for claim in claims]
    if question.match is not None:
        if isinstance(learner, BuiltIn):
            raise BoundlabError(
                f"{option('match')} compares your own code with another learner, not "
                f"{learner.name}."
            )
        if problems:
            return [*problems, _matched_in_the_games_of(problems[0], question, bindings)]
    if problems:
        return problems
    if not isinstance(learner, BuiltIn):
        if not isinstance(question.match, BuiltIn):
            question, bindings = with_usual_games(question, bindings, learner)
        return [_build(question, bindings, learner, None, question.match)]
    if not (theorems := own_theorems(learner)):
        raise BoundlabError(f"Give a claim for {learner.name}: a theorem's name or an inequality.")
    obstacles = []
    for theorem in theorems:
        try:
            problems.append(_build(question, bindings, learner, theorem))
        except _DoesNotApply as obstacle:
            obstacles.append(obstacle)
    if not problems:
        raise obstacles[0]
    return problems


def _matched_in_the_games_of(claimed: Problem, question: Question, bindings: Bindings) -> Problem:
    """Code that is claimed only of some games and parameters need match only there."""
    setting, claim = claimed.setting, claimed.claim
    question = replace(question, loss=setting.loss, range=setting.range, sleeping=setting.sleeping)
    question = replace(question, bandit=setting.bandit)
    bindings = replace(
        bindings,
        formulas={**claim.params},
        assumptions=[*claim.assumptions],
        choices=bindings.choices | ({"prediction": x} if (x := setting.prediction) else {}),
    )
    problem = _build(question, bindings, claimed.learner, None, question.match)
    return replace(problem, defaults={**claimed.defaults, **problem.defaults})


def build_for_run(learner: Learner, question: Question) -> Problem:
    """The learner alone, for a run with no claim. Every parameter must have a value."""
    bindings = read_bindings(question, learner, renames=False)
    problem = _build(question, bindings, learner, None)
    require_read(problem, bindings, ())
    fixed = {a.sides[0].text for a in problem.claim.assumptions if a.relation == "="}
    if missing := sorted({*problem.searched, *problem.tuned_to} - {"T"} - fixed):
        raise BoundlabError(f"To run {learner.name}, set {' and '.join(missing)}.")
    return problem


def _build(
    question: Question,
    bindings: Bindings,
    learner: Learner,
    stated: Theorem | Formula | None,
    match: Learner | None = None,
) -> Problem:
    theorem = stated if isinstance(stated, Theorem) else None
    reference = match or (LEARNERS[theorem.learner] if theorem else None)
    model = model_among(learner, reference)
    setting = choose_setting(question, bindings, learner, model, theorem)
    claim = _with_rate(stated_claim(stated, setting, bindings, question.against), learner, model)
    require_clear_totals(claim, setting, bindings.renamed, bindings.spellings)
    formula, *assumed = (
        learner.in_setting(x, setting) for x in (claim.formula, *claim.assumptions)
    )
    claim = replace(claim, formula=formula, assumptions=tuple(assumed))
    reference = None if learner is model else reference
    learner = learner.with_options({**bindings.choices, **bindings.options})
    use = _parameter_use(claim, bindings.own_names, learner, reference, matching=bool(match))
    plan = learner.plan_parameters(use, setting)
    limits = [Formula.of(text, constants=learner.own_names) for text in plan.limits]
    assumed = [limit for limit in limits if limit.symbols & plan.searched]
    defaulted = {name: Formula.of(text) for name, text in plan.defaults.items()}
    claim = replace(
        claim,
        assumptions=tuple(dict.fromkeys((*claim.assumptions, *assumed))),
        params=resolved({**claim.params, **defaulted}),
        signed=setting.signed,
    )
    problem = Problem(
        learner=learner,
        setting=setting,
        claim=claim,
        theorem=theorem,
        reference=reference,
        matching=bool(match),
        has_claim=stated is not None,
        searched=tuple(sorted(plan.searched)),
        defaults={**plan.defaults, **plan.own_defaults},
        limits=tuple(limit for limit in limits if limit not in assumed),
        scheme=bindings.scheme,
        letters=letters_of(bindings.renamed),
    )
    require_meaningful(problem)
    return problem


def _with_rate(claim: Claim, learner: Learner, model: BuiltIn | None) -> Claim:
    """The claim with the learner's rate in place of eta_t, unless that was given a formula."""
    if RATE not in claim.symbols - claim.params.keys():
        return claim
    if not (rate := model.rate if model else "eta" if learner.takes("eta") else None):
        raise Meaningless(
            f"The claim mentions the learning rate on each trial, and that of {learner.name} is "
            f"not known. Give its formula in t: {assign(RATE)}"
        )
    formula, *assumed = (
        x.substitute({RATE: parsed(rate)}) for x in (claim.formula, *claim.assumptions)
    )
    return replace(claim, formula=formula, assumptions=tuple(assumed))


def _parameter_use(
    claim: Claim,
    own_names: frozenset[str],
    learner: Learner,
    reference: Learner | None,
    *,
    matching: bool,
) -> ParameterUse:
    """The reference's own parameters matter too, if it must be played or its rate is read."""
    model, reads = model_among(learner, reference), reads_of(claim.symbols)
    known = of_kind("parameter") | own_names | (model.own_names if model else set())
    wanted = (claim.symbols | reads & of_kind("parameter")) & known
    if reference and (matching or "rate" in reads):
        shared = filter(learner.takes, of_kind("parameter") & reference.parameters.keys())
        wanted |= {*reference.required, *shared}
    given = (value.symbols for name, value in claim.params.items() if learner.takes(name))
    fixed, passed_on = frozenset(claim.params), frozenset[str]().union(*given)
    return ParameterUse(wanted - fixed, fixed, claim.symbols, passed_on, model)


def stated_claim(
    stated: Theorem | Formula | None,
    setting: Setting,
    bindings: Bindings,
    against: str | None = None,
) -> Claim:
    """A formula or a theorem, with what the user set and assumed."""
    if not isinstance(stated, Theorem):
        formula = stated or Formula.of(NO_CLAIM)
        return claim_of(formula, tuple(bindings.assumptions), bindings.formulas, against)
    if obstacle := stated.obstacle(setting):
        raise _DoesNotApply(f"The theorem {stated.name} does not apply: {obstacle}.")
    claim = stated.claim(setting)
    _require_its_parameters(stated.name, claim, bindings.formulas)
    theirs = claim.comparator
    if (
        against
        and against != theirs.name
        and None in (theirs.as_path, COMPARATORS[against].as_path)
    ):
        raise _DoesNotApply(
            f"The theorem {stated.name} is against the comparator {theirs.name}, and "
            f"{option('against', against)} would change it. Write the claim as a formula."
        )
    assumptions = tuple(dict.fromkeys((*claim.assumptions, *bindings.assumptions)))
    params = {**bindings.formulas, **claim.params}
    try:
        narrowed = claim_of(claim.formula, assumptions, params, against or stated.against)
    except BoundlabError as error:
        raise _DoesNotApply(f"The theorem {stated.name} does not apply. {error}") from None
    _require_its_comparator(stated.name, claim, narrowed, against)
    return narrowed


def _require_its_parameters(theorem: str, claim: Claim, given: Mapping[str, Formula]) -> None:
    """A theorem holds only with its own tuning, and with constant parameters."""
    for name, tuned in claim.params.items():
        value = given.get(name, tuned)
        if value != tuned and (
            value.symbols or tuned.symbols or value.exact({}) != tuned.exact({})
        ):
            raise _DoesNotApply(f"The theorem {theorem} needs {name} = {tuned}, not {value}.")
    for name in sorted(claim.symbols & given.keys()):
        if "t" in given[name].symbols:
            raise _DoesNotApply(
                f"The theorem {theorem} needs a constant {name}, but it varies with t."
            )


def _require_its_comparator(
    theorem: str, claim: Claim, narrowed: Claim, against: str | None
) -> None:
    """What the user set or assumed must not turn a theorem on one expert into one on paths."""
    theirs, ours = claim.comparator, narrowed.comparator
    if ours != theirs and not theirs.counts:
        cause = (
            f"to mention {min(narrowed.counts)}" if narrowed.counts else option("against", against)
        )
        raise _DoesNotApply(
            f"The theorem {theorem} is about the best single expert, and {cause} would compare "
            "with something else. Write the claim as a formula."
        )
    if against and ours.counts and not COMPARATORS[against].counts:
        raise _DoesNotApply(
            f"The theorem {theorem} is about the best {ours.name}, so {option('against', against)} "
            f"does not fit it. For one expert, add {assign('k', 0)} in its place."
        )
