"""The hypotheses that say where a Coq statement applies, and one point that meets them all.

That point is the witness, with which Coq checks that the statement is not vacuous.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from boundlab.comparators.shifting import FEASIBLE_COUNTS
from boundlab.core.claim import Claim
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.symbols import SYMBOLS, of_kind
from boundlab.formulas.tree import Call, Name, Node, Number
from boundlab.proving.coq.syntax import argument, given, lets, listed, proposition

COUNTS = ("n", "T", "k", "m")
ENDS = ("t1", "t2")

# The counts are natural numbers in Coq.
AS_REALS = {name: f"INR {name}" for name in (*COUNTS, *ENDS)}

# The parameters that may sit at an end of their range, where a logarithm is infinite.
_CLOSED = frozenset(
    Name(name) for name in of_kind("parameter") if any("=" in end for end in SYMBOLS[name].domain)
)

# The point of proofs/Witness.v. A parameter that a claim does not set is 1/2 there.
_WITNESS_COUNTS = {"n": "2", "T": "3", "k": "1", "m": "2", "t1": "2", "t2": "3"}
_WITNESS_PARAMETER = "(1 / 2)"


class NotModelledError(BoundlabError):
    """The models in proofs/ cannot say all that a theorem or a claim says."""


def ranges(names: Iterable[str]) -> list[Node]:
    """The domains of these symbols."""
    return [Formula.of(text).tree for name in names for text in SYMBOLS[name].domain]


def feasible() -> list[Node]:
    """What the sizes of a game and the counts of a path satisfy."""
    return [*ranges(COUNTS), *(Formula.of(text).tree for text in FEASIBLE_COUNTS)]


def parameters(symbols: Iterable[str]) -> list[str]:
    """The parameters among `symbols`, in the order of the symbol table."""
    wanted = of_kind("parameter").intersection(symbols)
    return [name for name in SYMBOLS if name in wanted]


def tuning(claim: Claim) -> list[Node]:
    """An equation for each parameter that `claim` sets."""
    return [Call("=", (Name(name), value.tree)) for name, value in claim.params.items()]


def poles(node: Node, factors: tuple[Node, ...] = ()) -> Iterator[tuple[Node, Node]]:
    """The pair (b, c) for each term c*ln(a/b) of `node` in which a parameter can make b zero.

    There boundlab reads the term as infinite unless c = 0, while Coq's 1/0 and ln 0 are both 0.
    So a statement assumes that b = 0 implies c = 0.
    """
    match node:
        case Call("+", (left, right)):
            yield from poles(left, factors)
            yield from poles(right, factors)
        case Call("/", (left, Name())):
            yield from poles(left, factors)
        case Call("*", (left, right)):
            yield from poles(left, (*factors, right))
            yield from poles(right, (*factors, left))
        case Call("ln", (Call("/", (Name() | Number(), divisor)),)) if factors and _closed(divisor):
            yield divisor, reduce(lambda left, right: Call("*", (left, right)), factors)


def finite(bound: Node, written: Callable[[Node], str]) -> list[str]:
    """The hypotheses that leave out the `poles` of a bound."""
    return [f"({written(b)} = 0 -> {written(c)} = 0)" for b, c in poles(bound)]


def _closed(node: Node) -> bool:
    return any(map(_closed, node.args)) if isinstance(node, Call) else node in _CLOSED


@dataclass(frozen=True)
class Statement:
    """A theorem's definition in Coq, with values at which all its hypotheses hold."""

    definition: str
    witness: tuple[str, ...]  # a value for each variable of the definition, in order


@dataclass(frozen=True)
class Variable:
    """What a statement quantifies over, its values at the witness, and what it must satisfy."""

    binder: str
    witness: Sequence[str]
    hypotheses: Sequence[str] = ()


def numbers(claim: Claim, counts: Sequence[str], parameters: Iterable[str]) -> Iterator[Variable]:
    """The counts, as natural numbers, and then each parameter."""
    yield Variable(f"({' '.join(counts)} : nat)", witness(claim, counts))
    for name in parameters:
        yield Variable(f"({name} : R)", witness(claim, [name]))


def conditions(claim: Claim, parameters: Iterable[str]) -> list[Node]:
    """The domains of the sizes and of these parameters, the claim's assumptions, and its tuning."""
    assumed = (assumption.tree for assumption in claim.assumptions)
    return [*ranges(("n", "T", *parameters)), *assumed, *tuning(claim)]


def quantified(
    name: str,
    variables: Sequence[Variable],
    meanings: Mapping[str, str],
    hypotheses: Iterable[str],
    conclusion: str,
) -> Statement:
    """That for all the variables, with the symbols so defined, the hypotheses imply the bound."""
    *binders, last = (variable.binder for variable in variables)
    definition = proposition(
        name,
        ["forall", *binders, f"{last},"],
        given(x for variable in variables for x in variable.hypotheses),
        lets(meanings),
        given(hypotheses),
        [conclusion],
    )
    return Statement(definition, tuple(x for variable in variables for x in variable.witness))


def constructor(choice: str | None) -> str:
    """Coq's name for a loss, a rule or an update: `zero-one` is `ZeroOne`."""
    return "Pinball tau" if choice == "pinball" else str(choice).title().replace("-", "")


def among(variable: str, choices: Iterable[str]) -> str:
    """The hypothesis that `variable` is one of `choices`."""
    return f"In {variable} {listed(map(constructor, choices))}"


def witness(claim: Claim, variables: Sequence[str]) -> list[str]:
    """The values of these counts and parameters at the witness."""
    names = {name: f"INR {value}" for name, value in _WITNESS_COUNTS.items()}
    names["B"] = _WITNESS_PARAMETER
    tuned = {name: argument(value.tree, names) for name, value in claim.params.items()}
    counts = {name: f"{value}%nat" for name, value in _WITNESS_COUNTS.items()}
    return [(counts | tuned).get(name, _WITNESS_PARAMETER) for name in variables]


def require(modelled: bool, what: str) -> None:
    """Refuse to write a statement that would not say all that its theorem says."""
    if not modelled:
        raise NotModelledError(f"The Coq models do not cover {what}.")


def only(values: Iterable[str], what: str) -> str:
    """The one value in `values`. If they differ, no single statement covers all the settings."""
    distinct = set(values)
    if len(distinct) != 1:
        raise NotModelledError(f"One Coq statement cannot cover {what}: {sorted(distinct)}.")
    return distinct.pop()
