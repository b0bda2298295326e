"""The one table of what each letter means.

The sizes and the parameters are defined here. The quantities and the comparators bring their own.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from boundlab.comparators import COUNTS, OF_COMPARATORS
from boundlab.core.discovery import by_name
from boundlab.core.quantity import Kind, Quantity, Symbol
from boundlab.quantities import QUANTITIES


@dataclass(frozen=True, kw_only=True)
class Parameter(Symbol):
    """A real parameter, with the values that a search tries where the user leaves it open.

    A repeated value is tried more often. Only a trusted learner meets the `extreme` ones unasked,
    since textbook floating point fails there for reasons that no user meets. Any other learner
    gets the `slow` ones instead, which are in real use. It meets the `last` ones, and the closed
    ends of the domain, only at the end of a search.
    """

    kind: Kind = "parameter"
    usual: str
    extreme: str
    slow: str = ""
    last: str = ""


def _size(name: str, meaning: str) -> Symbol:
    return Symbol(
        name=name,
        kind="size",
        meaning=meaning,
        latex=name,
        domain=(f"{name} >= 1",),
        integer=True,
        edges=(1, 2, 3, 4, 1000),
    )


_PARAMETERS = (
    Parameter(
        name="eta",
        meaning="the learning rate",
        latex=r"\eta",
        domain=("eta > 0",),
        edges=(0.5, 1),
        usual="0.01 0.02 0.05 0.1 0.2 0.2 0.3 0.5 0.5 0.7 1 1 1.5 2 2 4 8",
        extreme="1e-6 0.0001 0.001 20 100 1000",
        last="0.001 20 100",
    ),
    Parameter(
        name="beta",
        meaning="the penalty for a mistake",
        latex=r"\beta",
        domain=("beta > 0", "beta < 1"),
        edges=(0.5,),
        usual="0.05 0.1 0.2 0.25 0.3 0.4 0.5 0.5 0.5 0.6 0.7 0.75 0.8 0.9 0.95",
        extreme="1e-12 1e-6 0.001 0.01 0.99 0.999 0.999999",
        slow="0.99",
        last="1e-9 0.001 0.999",
    ),
    Parameter(
        name="alpha",
        meaning="the share rate",
        latex=r"\alpha",
        domain=("alpha >= 0", "alpha <= 1"),
        edges=(0, 0.5, 1),
        usual="0.001 0.002 0.005 0.01 0.01 0.02 0.05 0.1 0.1 0.2 0.3 0.5 0.7 0.9",
        extreme="0 0 1e-9 1e-5 0.99 0.999999 1 1",
    ),
    Parameter(
        name="gamma",
        meaning="how fast the past decays",
        latex=r"\gamma",
        domain=("gamma >= 0",),
        edges=(0, 1),
        usual="0 0.5 1 1 1.5 2 3",
        extreme="0.01 10 50",
    ),
    Parameter(
        name="theta",
        meaning="the memory's rate",
        latex=r"\theta",
        domain=("theta >= 0", "theta <= 1"),
        edges=(0, 0.5, 1),
        usual="0.001 0.01 0.02 0.05 0.1 0.2 0.3 0.5 0.7 0.9",
        extreme="0 0 1e-6 0.99 1 1",
    ),
    Parameter(
        name="B",
        meaning="a bound on best that is known in advance",
        latex="B",
        domain=("B > 0",),
        edges=(1,),
        usual="0.1 0.5 1 2 5 10 20 50 100 500",
        extreme="1e-6 0.01 10000",
    ),
)
PARAMETERS = {parameter.name: parameter for parameter in _PARAMETERS}

_TABLE = (
    _size("n", "the number of experts"),
    _size("T", "the number of trials"),
    Symbol(
        name="t",
        kind="trial",
        meaning="the current trial, in a rate",
        latex="t",
        domain=("t >= 1",),
        integer=True,
    ),
    *(quantity for quantity in QUANTITIES.values() if quantity.kind == "total"),
    Symbol(name="regret", kind="total", meaning="loss - best", latex="R"),
    *COUNTS.values(),
    *OF_COMPARATORS.values(),
    *_PARAMETERS,
    *(quantity for quantity in QUANTITIES.values() if quantity.kind != "total"),
)
SYMBOLS: dict[str, Symbol] = by_name(by_name(_TABLE, "latex").values())


def parameter_named(name: str) -> Parameter:
    """A parameter need not be in the table. Only assumptions then confine it."""
    return PARAMETERS.get(name) or replace(
        PARAMETERS["eta"],
        name=name,
        meaning="a parameter of the learner",
        latex=name,
        domain=(),
        edges=(0.5, 1, 0, -1),
    )


def symbol_named(name: str) -> Symbol:
    return SYMBOLS.get(name) or parameter_named(name)


def of_kind(*kinds: Kind) -> frozenset[str]:
    """The names of the symbols of these kinds."""
    return frozenset(symbol.name for symbol in _TABLE if symbol.kind in kinds)


_PLAYED = of_kind("total", "statistic")
PERSONAL = frozenset(x.name for x in _TABLE if isinstance(x, Quantity) and x.personal)


def played(names: Iterable[str]) -> frozenset[str]:
    """Those whose values only a played game gives. The name of a sum is its text."""
    return frozenset(name for name in names if name in _PLAYED or "(" in name)


def about_the_learner(names: Iterable[str]) -> frozenset[str]:
    return played(names) - {"best"} - PERSONAL


def reads_of(names: Iterable[str]) -> frozenset[str]:
    """All that the symbols with these names need beyond the sequence."""
    return frozenset().union(*(SYMBOLS[name].reads for name in names if name in SYMBOLS))
