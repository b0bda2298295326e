"""A rule's formulas as chains of NumPy calls, with no Python code between them.

Each name has a column, which yields its value whenever one is asked for. A formula is a lazy `map`
over the columns of its arguments, and so is a column too.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from itertools import repeat, tee
from typing import Any

import numpy as np

from boundlab.formulas import Formula
from boundlab.formulas.floats import compile_floats
from boundlab.formulas.tree import TWO, Call, Name, Node, call, is_constant, rewritten, walk
from boundlab.learners.rules.arithmetic import Values
from boundlab.numerics.arrays import Array, greatest, least, total

Columns = dict[str, Iterable[Any]]

# The columns that `avg` and `sum_i` read. No name in a formula has a space.
WEIGHTS, SIZES = "the weights", "the sizes"
_ACROSS_EXPERTS = ("avg", "max_i", "min_i", "sum_i")


def nonnegative(weights: Array) -> Array:
    if not weights.min() >= 0:
        raise FloatingPointError("a weight is negative")
    return weights


# Each of these raises the processor's flags where its value overflows, underflows or is undefined.
_OPERATIONS: dict[str, Callable[..., Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "max": np.maximum,
    "min": np.minimum,
    "neg": np.negative,
    "abs": np.abs,
    "exp": np.exp,
    "ln": np.log,
    "sqrt": np.sqrt,
    "square": np.square,
    "nonnegative": nonnegative,
}


def has_column(formula: Formula) -> bool:
    calls = (x for x in walk(formula.tree) if isinstance(x, Call))
    return all(x.head in (*_OPERATIONS, *_ACROSS_EXPERTS, "ifpos") for x in calls)


@dataclass(frozen=True)
class Chain:
    """A formula as a list of calls, in which a part that recurs is worked out once.

    Each call has its operation, its arguments, and the number of times that its value is used. An
    argument, or the `result`, is a name or the place of an earlier call.
    """

    calls: list[tuple[str, list[str | int], int]]
    result: str | int

    @classmethod
    def of(cls, formula: Node) -> "Chain":
        parts = [*dict.fromkeys(x for x in walk(formula) if isinstance(x, Call))]
        uses = Counter([formula, *(arg for part in parts for arg in part.args)])

        def place(node: Any) -> str | int:
            return node.name if isinstance(node, Name) else parts.index(node)

        return cls([(x.head, [*map(place, x.args)], uses[x]) for x in parts], place(formula))

    def column(self, columns: Columns) -> Iterator[Array]:
        copies: list[list[Iterator[Array]]] = []

        def take(place: str | int) -> Iterator[Array]:
            return iter(columns[place]) if isinstance(place, str) else copies[place].pop()

        for head, args, uses in self.calls:
            values = _applied(head, [*map(take, args)], columns)
            copies.append([*tee(values, uses)] if uses > 1 else [values])
        return take(self.result)


def _applied(head: str, args: list[Iterator[Array]], columns: Columns) -> Iterator[Array]:
    if head == "avg":
        return map(_average, columns[WEIGHTS], *args)
    if head == "sum_i":
        return map(partial(_for_each, total), map(np.multiply, columns[SIZES], *args))
    if head in ("max_i", "min_i"):
        return map(partial(_for_each, greatest if head == "max_i" else least), *args)
    if head == "ifpos":
        return map(lambda test, then, otherwise: np.where(test > 0, then, otherwise), *args)
    operation = _OPERATIONS[head]
    return map(operation, *args) if len(args) == 1 else reduce(partial(map, operation), args)


def watching(now: Values, names: Iterable[str]) -> Columns:
    """Columns that yield whatever `now` holds for each name at the time."""
    return {name: map(now.__getitem__, repeat(name)) for name in names}


def _average(weights: Array, each: Array) -> Array:
    """It is exact where all the experts agree."""
    first = each[..., :1]
    return np.asarray(first + _for_each(total, weights * (each - first)))


def _for_each(measure: Callable[[Array], Array], values: Array) -> Array:
    """A measure over the experts, repeated for each of them."""
    repeated = np.empty_like(values)
    repeated[...] = measure(values)
    return repeated


@dataclass(frozen=True)
class Program:
    """A rule's formulas, in which each number, and each part that never changes, has a name."""

    weight: Chain
    updates: dict[str, Chain]
    constants: dict[str, Chain]
    numbers: Values

    def values_of_constants(self, given: Values) -> Values:
        columns: Columns = {name: repeat(x) for name, x in (given | self.numbers).items()}
        return {name: next(chain.column(columns)) for name, chain in self.constants.items()}


@lru_cache(maxsize=256)
def program(
    weight: Formula,
    share: Formula | None,
    updates: tuple[tuple[str, Formula], ...],
    inputs: tuple[str, ...],
) -> Program:
    changing = {*inputs, "h", "r", "t", *_ACROSS_EXPERTS, *dict(updates)}
    numbers, constants = dict[Node, Name](), dict[Node, Name]()

    def number(node: Node) -> Node | None:
        if is_constant(node):
            return numbers.setdefault(node, Name(f"number {len(numbers)}"))
        if isinstance(node, Call) and node.head == "^" and node.args[1] == TWO:
            return call("square", rewritten(node.args[0], number))
        return None

    def constant(node: Node) -> Node | None:
        parts = (x.head if isinstance(x, Call) else getattr(x, "name", None) for x in walk(node))
        if changing.intersection(parts):
            return None
        return constants.setdefault(node, Name(f"constant {len(constants)}"))

    def named(formula: Node) -> Chain:
        return Chain.of(rewritten(rewritten(formula, number), constant))

    return Program(
        named(weight.tree),
        {name: named(_shared(update, share) if share else update.tree) for name, update in updates},
        {x.name: Chain.of(node) for node, x in constants.items()},
        {x.name: compile_floats(node)({}) for node, x in numbers.items()},
    )


def _shared(update: Formula, share: Formula) -> Node:
    """The update of a weight, followed by its share step, as one formula."""
    masses = call("nonnegative", call("*", Name("prior"), update.tree))
    posterior: dict[Node, Node] = {Name("v"): call("/", masses, call("sum_i", masses))}
    return call("/", rewritten(share.tree, posterior.get), Name("prior"))
