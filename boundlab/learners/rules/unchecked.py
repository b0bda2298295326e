"""A rule's trials in ordinary floats, with a NumPy call for each operation and no more.

With few experts the number of calls decides the time. So nothing is scaled and no value is tested.
The processor's own flags raise a `FloatingPointError` where a value overflows, underflows or is
undefined, and the caller then plays those trials with care.

Each name has a column, which yields its value on each trial in turn. A formula is a lazy `map` over
the columns, so no Python code runs between its operations.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from itertools import repeat
from typing import Any

import numpy as np

from boundlab.formulas import Formula
from boundlab.formulas.floats import compile_floats
from boundlab.formulas.tree import TWO, Call, Name, Node, call, is_constant, rewritten, walk
from boundlab.learners.rules.arithmetic import Values
from boundlab.learners.rules.definition import Definition
from boundlab.numerics.arrays import ONE_THREAD, Array, choose, dot, for_speed, lowest, stack
from boundlab.numerics.weights import Weights

# Gives the losses of a trial, from its number and the weights that were played on it.
Answer = Callable[[int, Array], Array]
_Columns = Mapping[str, Iterable[Any]]

_ANSWER, _WEIGHTS = "the answer", "the weights"  # no name in a formula has a space
_REVEALED = (_ANSWER, _WEIGHTS, "h", "r")
_WIDEST = 1e200  # a total weight within this factor of 1 can be multiplied by any loss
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
}


def can_play(rule: Definition) -> bool:
    """Whether the rule has only operations that raise those flags."""
    formulas = (rule.weight, *(update for _, update in rule.state.values()))
    calls = (x for formula in formulas for x in walk(formula.tree) if isinstance(x, Call))
    known = (x.head in (*_OPERATIONS, "avg", "ifpos") for x in calls)
    return not rule.share and all(known)


class Loop:
    """A rule in one game or batch. `extras` have a row for each of its trials.

    Every value has the shape of the `prior`, since NumPy is slower when it must broadcast.
    """

    def __init__(
        self, rule: Definition, constants: Values, extras: Mapping[str, Array], prior: Array
    ) -> None:
        self.rule, self.extras, self.ones = rule, extras, for_speed(np.ones(prior.shape))
        self.prior, self.input = self._filled(prior), next(iter(rule.inputs))
        updates = tuple((name, update) for name, (_, update) in rule.state.items())
        self.program = _program(rule.weight, updates, (self.input, *extras))
        given = {name: [x] for name, x in (constants | self.program.numbers).items()}
        self.constants = {
            name: repeat(self._filled(next(_column(node, given))))
            for name, node in self.program.constants.items()
        }
        self.is_even = bool((prior == prior.flat[0]).all())

    def _filled(self, value: Any) -> Array:
        filled = np.empty_like(self.ones)
        filled[...] = value
        return filled

    def play(self, states: Values, trials: range, answer: Answer | Array) -> tuple[Weights, Values]:
        """The weights on each trial, and the states after the last.

        `answer` may be the losses themselves, if they do not depend on the weights.
        """
        now = [*map(self._filled, states.values()), *[self.ones] * len(_REVEALED)]
        columns = self._columns(trials)
        for place, name in enumerate((*states, *_REVEALED)):
            columns[name] = map(now.__getitem__, repeat(place))
        columns[self.input] = columns[_ANSWER] if callable(answer) else answer
        weighing = _column(self.program.weight, columns)
        if not self.is_even:
            weighing = map(np.multiply, weighing, repeat(self.prior))
        updates = [_column(self.program.updates[name], columns) for name in states]
        updating = zip(*updates, strict=False) if updates else repeat(())
        masses, totals = self._trials(trials, weighing, updating, now, answer)
        if not lowest(masses) >= 0:
            raise FloatingPointError("a weight is negative")
        if not 1 / _WIDEST < totals.min() <= totals.max() < _WIDEST:
            raise FloatingPointError("a mean may have left the floats, which raises no flag")
        return Weights(masses, sums=totals), dict(zip(states, now, strict=False))

    def _columns(self, trials: range) -> dict[str, Iterable[Any]]:
        """Those that are known before the play."""
        columns = {name: x[trials.start : trials.stop] for name, x in self.extras.items()}
        if "t" in self.rule.mentioned:
            t = np.arange(trials.start + 1.0, trials.stop + 1).reshape(-1, *[1] * self.ones.ndim)
            columns["t"] = np.broadcast_to(t, (len(t), *self.ones.shape))
        return {**self.constants, **columns}

    def _trials(
        self,
        trials: range,
        weighing: Iterator[Array],
        updating: Iterator[tuple[Array, ...]],
        now: list[Array],
        answer: Answer | Array,
    ) -> tuple[Array, Array]:
        """The weights on each trial, and their totals. `now` has the states, then `_REVEALED`."""
        ones, shown, totals, states = self.ones, [], [], slice(-len(_REVEALED))
        reads_h, reads_r, reads_avg = (x in self.rule.mentioned for x in ("h", "r", "avg"))
        is_one_game, is_live = ones.ndim == 1, callable(answer)
        mean, first = _mean_over_experts(ones), 0 if is_one_game else np.s_[..., :1]
        excess = np.zeros(np.shape(ones[first]))
        # As in `Floats.mean`, losses are centred, so that a regret is exactly 0 where all agree.
        rows = repeat(ones) if callable(answer) else answer - answer[..., :1]
        for t, masses, centred in zip(trials, weighing, rows, strict=False):
            total = mean(masses, ones)
            if not (total if is_one_game else np.count_nonzero(total) == total.size):
                masses, total = self._or_the_prior(masses, total)
            shown.append(masses)
            totals.append(total)
            if is_live:
                now[-4] = losses = answer(t, masses / total)  # type: ignore[operator]
                centred = losses - losses[first] if reads_h or reads_r else centred
            if reads_h or reads_r:
                excess[()] = mean(masses, centred) / total
                now[-1] = excess - centred
            if reads_h:
                losses = now[-4] if callable(answer) else answer[t - trials.start]
                now[-2] = (losses[first] + excess) * ones
            if reads_avg:
                now[-3] = masses / total
            now[states] = next(updating)
        return stack(shown), np.array(totals).reshape(len(shown), *ones.shape[:-1], 1)

    def _or_the_prior(self, masses: Array, total: Any) -> tuple[Array, Any]:
        """Where every weight is 0, the prior is played."""
        if lowest(masses) < 0:
            raise FloatingPointError("a weight is negative")
        return choose(total == 0, self.prior, masses), total + (total == 0)


def _mean_over_experts(ones: Array) -> Callable[[Array, Array], Array]:
    """The quickest function of weights and values whose result broadcasts against them."""
    if ones.shape[-1] <= ONE_THREAD:
        return np.ndarray.dot if ones.ndim == 1 else partial(np.vecdot, keepdims=True)
    return dot if ones.ndim == 1 else lambda weights, each: dot(weights, each)[..., None]


@dataclass(frozen=True)
class _Program:
    """A rule's formulas, in which each number, and each part that never changes, has a name."""

    weight: Node
    updates: dict[str, Node]
    constants: dict[str, Node]
    numbers: Values


@lru_cache(maxsize=256)
def _program(
    weight: Formula, updates: tuple[tuple[str, Formula], ...], inputs: tuple[str, ...]
) -> _Program:
    changing = {*inputs, "h", "r", "t", "avg", *dict(updates)}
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

    def named(formula: Formula) -> Node:
        return rewritten(rewritten(formula.tree, number), constant)

    return _Program(
        named(weight),
        {name: named(update) for name, update in updates},
        {x.name: node for node, x in constants.items()},
        {x.name: compile_floats(node)({}) for node, x in numbers.items()},
    )


def _column(node: Node, columns: _Columns) -> Iterator[Array]:
    """The formula's value on each trial, worked out when it is asked for."""
    if isinstance(node, Name):
        return iter(columns[node.name])
    assert isinstance(node, Call)
    args = [_column(arg, columns) for arg in node.args]
    if node.head == "avg":
        return map(_average, columns[_WEIGHTS], *args)
    if node.head == "ifpos":
        return map(lambda test, then, otherwise: np.where(test > 0, then, otherwise), *args)
    if node.head == "square":
        return map(np.square, *args)
    operation = _OPERATIONS[node.head]
    return map(operation, *args) if len(args) == 1 else reduce(partial(map, operation), args)


def _average(weights: Array, each: Array) -> Array:
    """It is exact where all the experts agree."""
    first = each[..., :1]
    mean = first + np.add.reduce(weights * (each - first), axis=-1, keepdims=True)
    return np.broadcast_to(mean, each.shape)
