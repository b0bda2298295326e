"""A rule's formulas as lists of NumPy calls, each of which writes into an array made beforehand.

Each name has an array too. So the calls are set up once, and made again on every trial.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from boundlab.formulas import Formula
from boundlab.formulas.floats import compile_floats
from boundlab.formulas.tree import TWO, Call, Name, Node, call, is_constant, rewritten, walk
from boundlab.learners.algorithm import WIDE
from boundlab.learners.rules.arithmetic import Values
from boundlab.numerics.arrays import Array, greatest, least, total

Step = partial[Any]

# The weights that were played, and each column's number of experts and its prior weight. No name in
# a formula has a space.
WEIGHTS, SIZES, PRIORS = "the weights", "the sizes", "the priors"
_ACROSS_EXPERTS = ("avg", "max_i", "min_i", "sum_i")
_ARITHMETIC = ("+", "-", "*", "/")
_ALSO_READS = {"avg": [WEIGHTS], "sum_i": [SIZES]}


def nonnegative(weights: Array) -> Array:
    if not np.minimum.reduce(weights, None) >= 0:
        raise FloatingPointError("a weight is negative")
    return weights


def _average(each: Array, weights: Array) -> Array:
    """It is exact where all the experts agree."""
    first = each[..., :1]
    return np.asarray(first + total(weights * (each - first)))


def _copy(values: Array, out: Array) -> None:
    out[...] = values


def _into(function: Callable[..., Any]) -> Callable[..., None]:
    """The function with one more argument, which is filled with its value."""
    return lambda *args: _copy(function(*args[:-1]), args[-1])


# Each of these raises the processor's flags where its value overflows, underflows or is undefined.
# So no NaN reaches `fmax`, which unlike `maximum` takes its output without a keyword.
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "max": np.fmax,
    "min": np.fmin,
    "neg": np.negative,
    "abs": np.abs,
    "exp": np.exp,
    "ln": np.log,
    "sqrt": np.sqrt,
    "square": np.square,
    "copy": _copy,
    "nonnegative": _into(nonnegative),
    "ifpos": _into(lambda test, then, otherwise: np.where(test > 0, then, otherwise)),
    "avg": _into(_average),
    "sum_i": _into(lambda each, sizes: total(each * sizes)),
    "max_i": _into(greatest),
    "min_i": _into(least),
}


@lru_cache(maxsize=1024)
def has_steps(formula: Formula) -> bool:
    return all(x.head in _OPERATIONS for x in walk(formula.tree) if isinstance(x, Call))


def take(steps: Iterable[Step]) -> None:
    for step in steps:
        step()


class _Link(NamedTuple):
    """An argument is a name or an earlier link. Nothing else uses the one that is `spent`."""

    head: str
    args: list[str | int]
    spent: int | None


@dataclass(frozen=True)
class Chain:
    """A formula as a list of calls, in which a part that recurs is worked out once."""

    links: list[_Link]

    @classmethod
    def of(cls, formula: Node) -> "Chain":
        whole = formula if isinstance(formula, Call) else call("copy", formula)
        parts = [*dict.fromkeys(x for x in walk(whole) if isinstance(x, Call))]
        places: dict[Node, int] = {part: place for place, part in enumerate(parts)}
        uses = Counter(arg for part in parts for arg in part.args)

        def link(part: Call) -> _Link:
            args = [x.name if isinstance(x, Name) else places[x] for x in part.args]
            spent = (places[x] for x in part.args if isinstance(x, Call) and uses[x] == 1)
            return _Link(part.head, [*args, *_ALSO_READS.get(part.head, ())], next(spent, None))

        return cls([*map(link, parts)])

    def reads(self, name: str) -> bool:
        return any(name in link.args for link in self.links)

    def steps(self, values: Values, out: Array, spares: Iterable[Array] = ()) -> list[Step]:
        """The calls that work it out from these arrays. Only the last one writes to `out`.

        The others overwrite the `spares`, or new arrays once those run out.
        """
        arrays: list[Array] = []
        steps, room = [], chain(spares, map(np.empty_like, repeat(out)))
        for place, (head, args, spent) in enumerate(self.links, 1):
            inputs = [values[x] if isinstance(x, str) else arrays[x] for x in args]
            if place == len(self.links):
                arrays.append(out)
            else:
                arrays.append(next(room) if spent is None else arrays[spent])
            steps.append(partial(_OPERATIONS[head], *inputs, arrays[-1]))
        return steps


@dataclass(frozen=True)
class Program:
    """A rule's formulas, in which each number, and each part that never changes, has a name."""

    weight: Chain
    updates: dict[str, Chain]
    constants: dict[str, Chain]
    numbers: Values

    def values_of_constants(self, given: Values, like: Array) -> Values:
        """Each fills an array, as NumPy is slower when it must broadcast.

        But with many experts it is the cache that counts, so there one that they share is a scalar.
        That is far slower in a maximum or a minimum, which get an array.
        """
        values = {name: np.empty_like(like) for name in self.constants}
        links = [link for each in (self.weight, *self.updates.values()) for link in each.links]
        need_arrays = {x for link in links if link.head not in _ARITHMETIC for x in link.args}
        for name, each in self.constants.items():
            take(each.steps(given | self.numbers, value := values[name]))
            if like.shape[-1] >= WIDE and name not in need_arrays and not np.ptp(value):
                values[name] = np.array(value.flat[0])
        return values

    def updating(self, values: Values, spares: list[Array]) -> list[Step]:
        """All the states change at once, so one that a later update reads is overwritten last."""
        steps, last, later = [], [], dict(self.updates)
        for name, update in self.updates.items():
            del later[name]
            if any(other.reads(name) for other in later.values()):
                steps += update.steps(values, new := np.empty_like(values[name]), spares)
                last.append(partial(_copy, new, values[name]))
            else:
                steps += update.steps(values, values[name], spares)
        return steps + last


def never_negative(node: Node, names: Collection[str] = ()) -> bool:
    """Whether its form shows that, if the values of these `names` are never negative."""
    if not isinstance(node, Call):
        return not isinstance(node, Name) or node.name in names
    parts = (never_negative(x, names) for x in node.args)
    if node.head in ("+", "*", "/", "min"):
        return all(parts)
    is_square = node.head == "^" and node.args[1] == TWO
    return any(parts) if node.head == "max" else is_square or node.head in ("abs", "exp", "sqrt")


@lru_cache(maxsize=256)
def program(
    weight: Formula,
    share: Formula | None,
    updates: tuple[tuple[str, Formula], ...],
    inputs: tuple[str, ...],
    *,
    even_prior: bool,
) -> Program:
    changing = {*inputs, "h", "r", "t", *_ACROSS_EXPERTS, *dict(updates)}
    numbers, constants = dict[Node, Name](), dict[Node, Name]()

    def simple(node: Node) -> Node | None:
        if is_constant(node):
            return numbers.setdefault(node, Name(f"number {len(numbers)}"))
        if isinstance(node, Call) and node.head == "^" and node.args[1] == TWO:
            return call("square", rewritten(node.args[0], simple))
        if isinstance(node, Call) and len(node.args) > 2 and node.head != "ifpos":
            return reduce(partial(call, node.head), (rewritten(x, simple) for x in node.args))
        return None

    def constant(node: Node) -> Node | None:
        parts = (x.head if isinstance(x, Call) else getattr(x, "name", None) for x in walk(node))
        if changing.intersection(parts):
            return None
        return constants.setdefault(node, Name(f"constant {len(constants)}"))

    def named(formula: Node) -> Chain:
        return Chain.of(rewritten(rewritten(formula, simple), constant))

    return Program(
        named(weight.tree if even_prior else call("*", weight.tree, Name(PRIORS))),
        {name: named(_shared(update, share) if share else update.tree) for name, update in updates},
        {x.name: Chain.of(node) for node, x in constants.items()},
        {x.name: compile_floats(node)({}) for node, x in numbers.items()},
    )


def _shared(update: Formula, share: Formula) -> Node:
    """The update of a weight, followed by its share step, as one formula."""
    masses = call("nonnegative", call("*", Name("prior"), update.tree))
    posterior: dict[Node, Node] = {Name("v"): call("/", masses, call("sum_i", masses))}
    return call("/", rewritten(share.tree, posterior.get), Name("prior"))
