"""Reading the text of a question: the claim, the values that were set, and the assumptions."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from boundlab.advice import assign
from boundlab.bounds.catalogue import CATALOGUE
from boundlab.bounds.theorem import Theorem
from boundlab.core.learner import Learner
from boundlab.core.setting import PREDICTIONS, UNIT, UPDATES
from boundlab.errors import BoundlabError, unknown
from boundlab.formulas import Formula, canonical_name
from boundlab.formulas.consistency import Spellings
from boundlab.formulas.formula import Reading, read, read_assumption
from boundlab.formulas.notation import Notation
from boundlab.formulas.parameters import Scheme, require_in_domain
from boundlab.formulas.spelling import GREEK, bare, constant_name
from boundlab.formulas.sums import RATE
from boundlab.formulas.symbols import PERSONAL, SYMBOLS, of_kind, played
from boundlab.formulas.tree import INEQUALITIES, Call, Name
from boundlab.isolation.loading import load
from boundlab.learners.builtin import BuiltIn
from boundlab.problem.letters import renamings, require_infinite_ends_in_domain
from boundlab.problem.question import Question, range_of

_CHOICES = {"prediction": PREDICTIONS, "update": UPDATES}
_NOT_FORMULAS = (*_CHOICES, "scheme")


@dataclass
class Bindings:
    """The values that were set and the assumptions, sorted by what they are."""

    formulas: dict[str, Formula] = field(default_factory=dict)
    choices: dict[str, str] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)  # for a user's code alone
    assumptions: list[Formula] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)  # from a user's spelling to a symbol
    scheme: Scheme | None = None
    spellings: list[Spellings] = field(default_factory=list)  # of each value and assumption
    own_names: frozenset[str] = frozenset()  # the parameters that are not symbols
    signed: bool = False  # whether a loss may be negative
    vocabulary: frozenset[str] = frozenset()  # the names that the learner defines
    for_the_judge: Callable[[Formula], Formula] = Formula.of

    @property
    def constants(self) -> frozenset[str]:
        return self.own_names | self.formulas.keys() - SYMBOLS.keys()


def names_a_theorem(source: Any) -> bool:
    if isinstance(source, str):
        return source.replace("-", "").replace(".", "").replace("_", "").isalnum()
    return isinstance(source, Theorem)


def read_theorem(source: str | Theorem) -> Theorem:
    if isinstance(source, str) and source not in CATALOGUE:
        raise unknown("theorem", source, CATALOGUE)
    return CATALOGUE[source] if isinstance(source, str) else source


def read_claim(source: Any, bindings: Bindings, *, free: bool = False) -> Reading:
    """An inequality or a chain, in the user's own names. With `free`, any name is allowed."""
    values = tuple((name, value.tree) for name, value in bindings.formulas.items())
    notation = Notation(
        bindings.constants,
        tuple(bindings.renamed.items()),
        values,
        free,
        claim=True,
        signed=bindings.signed,
        own=bindings.vocabulary,
    )
    reading = read(source, notation)
    reading = replace(reading, formulas=tuple(map(bindings.for_the_judge, reading.formulas)))
    if not any(formula.relation in INEQUALITIES for formula in reading.formulas):
        raise BoundlabError(
            f"A claim is an inequality, such as regret <= ln(n). Got: {reading.formulas[0]}"
        )
    return reading


def read_bindings(question: Question, learner: Learner, *, renames: bool = True) -> Bindings:
    """Without `renames`, there is no text in the user's names, and each pair gives a value."""
    lowest, _ = range_of(question.range) or own_range(learner)
    bindings = Bindings(
        own_names=learner.own_names | (_ranged_constants(question) - learner.vocabulary),
        signed=question.loss == "portfolio" or lowest < 0,
        vocabulary=learner.vocabulary,
        for_the_judge=learner.for_the_judge,
    )
    params = _read_names(bindings, question, learner, renames=renames)
    constants = params.keys() - SYMBOLS.keys() - _CHOICES.keys()
    for name in sorted(params.keys() & of_kind("parameter")):
        if tie := _turned_round(name, params, question, learner):
            own, solution = tie
            del params[name]
            params[own] = solution
            constants.add(own)
            bindings.own_names -= {own}
    notation = Notation(bindings.own_names | constants, tuple(bindings.renamed.items()))
    for name, value in params.items():
        if name == "scheme" and not learner.takes_option(name):
            bindings.scheme = _read_scheme(value, question)
        else:
            _set(bindings, name, value, learner, notation)
    for source in question.assumptions:
        reading = read_assumption(source, replace(notation, own=learner.vocabulary))
        bindings.spellings.append(reading.spellings)
        require_infinite_ends_in_domain(reading.infinite_ends)
        for assumption in reading.relations:
            _assume(bindings, _about_the_game(learner.for_the_judge(assumption)))
    return bindings


def _read_names(
    bindings: Bindings, question: Question, learner: Learner, *, renames: bool
) -> dict[str, Any]:
    """Record the pairs that rename a symbol, and return the others under boundlab's names."""
    of_a_theorem = question.claim is None or names_a_theorem(question.claim)
    if renames:
        values = (*_NOT_FORMULAS, *(question.match.own_names if question.match else ()))
        pairs = {name: to for name, to in question.params.items() if name not in values}
        bindings.renamed = renamings(pairs, learner, of_a_theorem=of_a_theorem)
    params: dict[str, Any] = {}
    for typed, value in question.params.items():
        if bare(typed) in bindings.renamed:
            continue
        if renames and not of_a_theorem and (own := constant_name(typed)):
            bindings.renamed[bare(typed)] = own
        if (name := bindings.renamed.get(bare(typed), canonical_name(typed))) in params:
            raise BoundlabError(f"{name} is set twice, the second time as {typed}.")
        params[name] = value
        if name in of_kind("total"):
            bindings.spellings.append({(bare(typed), name)})
    return params


def _set(bindings: Bindings, name: str, value: Any, learner: Learner, notation: Notation) -> None:
    """A value is a choice, a formula, or an option that is passed to a user's code as it stands."""
    if name in _CHOICES:
        if value not in _CHOICES[name]:
            raise unknown(name, str(value), _CHOICES[name])
        bindings.choices[name] = value
    elif name in PERSONAL and learner.takes_option(name):
        bindings.options[name] = value
    else:
        try:
            _fix(bindings, name, _read_value(name, value, notation))
        except BoundlabError:
            if name in SYMBOLS or not learner.takes_option(name):
                raise
            bindings.options[name] = value


def own_range(learner: Learner | None) -> tuple[float, float]:
    """Where the losses lie unless the user says otherwise."""
    variables = learner.variables if isinstance(learner, BuiltIn) else ()
    return (float(variables[0].ends[0]), float(variables[0].ends[1])) if variables else UNIT


def _ranged_constants(question: Question) -> frozenset[str]:
    """The names such as delta that stand in the claim or a value, and that an assumption confines.

    Only a Greek letter or c is taken for such a constant. Others are often a paper's n, T or range.
    """
    names: set[str] = set()
    for source in question.assumptions:
        with suppress(BoundlabError):  # reading it in earnest gives the better message
            names = names.union(*(x.symbols for x in read(source, Notation(free=True)).formulas))
    texts = [bare(str(text)) for text in (question.claim, *question.params.values())]
    return frozenset(
        name
        for name in names - SYMBOLS.keys() - {*map(bare, question.params), RATE}
        if name.partition("_")[0] in (*GREEK.values(), "c", "C") and any(name in x for x in texts)
    )


def _turned_round(
    name: str, params: Mapping[str, Any], question: Question, learner: Learner
) -> tuple[str, Formula] | None:
    """beta=1-epsilon, with a claim in epsilon, is epsilon=1-beta with beta searched."""
    try:
        value = Formula.of(params[name], free=True)
    except BoundlabError:
        return None  # reading it as a value gives the better message
    free = value.symbols - params.keys() - {"B"} - (SYMBOLS.keys() - of_kind("parameter"))
    free = frozenset(x for x in free if x not in map(bare, question.params))
    if len(free) != 1 or not learner.takes(name) or value.relation or free <= learner.own_names:
        return None
    (own,) = free
    if (own in SYMBOLS and learner.takes(own)) or own not in bare(str(question.claim or "")):
        return None
    if value.symbols == free and (solution := value.solved_for(own, name)):
        return own, solution
    raise BoundlabError(
        f"{own} has no value, and {name} = {value} cannot be solved for it. Give it one, "
        f"or write it in terms of {name}: {assign(own, 'FORMULA')}."
    )


def _read_scheme(value: Any, question: Question) -> Scheme:
    scheme = load(value, question.root) if isinstance(value, str) and ":" in value else value
    if not isinstance(scheme, Scheme) and not callable(scheme):
        raise BoundlabError("scheme must be a function of (t, q), or file.py:name for one.")
    return scheme if isinstance(scheme, Scheme) else Scheme(scheme)


def _read_value(name: str, value: Any, notation: Notation) -> Reading:
    try:
        formula = (reading := read(value, notation)).one
    except BoundlabError as error:
        raise BoundlabError(f"In the value of {name}: {error}") from None
    if formula.relation or played(formula.symbols):
        raise BoundlabError(
            f"{name} = {formula}: a value is fixed before the game, so it is a number or a formula "
            "in n, T, k, m and parameters. For a known bound on best, use B."
        )
    return reading


def _is_parameter(name: str) -> bool:
    return name not in SYMBOLS or SYMBOLS[name].kind == "parameter"


def _fix(bindings: Bindings, name: str, reading: Reading) -> None:
    """A parameter takes the value. For any other symbol, the value selects games."""
    value = reading.one
    bindings.spellings.append(reading.spellings)
    if name == "t":
        raise BoundlabError("The trial t cannot be set. To fix the number of trials, set T.")
    if _is_parameter(name):
        bindings.formulas[name] = value
        return
    bindings.spellings.append({(name, name)})
    if not value.symbols:
        require_in_domain(name, value)
    bindings.assumptions.append(Formula(Call("=", (Name(name), value.tree))))


def _about_the_game(assumption: Formula) -> Formula:
    for name in sorted(x.removesuffix("(i)") for x in assumption.used if x.endswith("(i)")):
        raise BoundlabError(
            f"{assumption} could be about the comparator's {name}, or every expert's. Narrow its "
            f"range in the rule, or give all the experts one value: {assign(name)}"
        )
    return assumption


def _assume(bindings: Bindings, assumption: Formula) -> None:
    """To assume that a parameter equals something is to set it."""
    if assumption.relation == "=":
        for side, value in (assumption.sides, assumption.sides[::-1]):
            name = side.tree.name if isinstance(side.tree, Name) else "n"
            known = value.symbols <= of_kind("size", "count", "parameter") - {name}
            known &= not (value.symbols & bindings.formulas.keys())
            if known and name in of_kind("parameter") and name not in bindings.formulas:
                bindings.formulas[name] = value
                return
    bindings.assumptions.append(assumption)
