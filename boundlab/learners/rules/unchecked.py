"""A rule's trials in ordinary floats, with a NumPy call for each operation and no more.

With few experts the number of calls decides the time. So nothing is scaled and no value is tested.
The processor's own flags raise a `FloatingPointError` where a value overflows, underflows or is
undefined, and the caller then plays those trials with care.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np

from boundlab.formulas import Formula
from boundlab.formulas.floats import Compiled, compile_floats
from boundlab.formulas.tree import TWO, Call, Name, Node, call, rewritten, walk
from boundlab.learners.rules.arithmetic import Values
from boundlab.learners.rules.definition import Definition
from boundlab.numerics.arrays import Array, dot, lowest, stack

# Gives the losses of a trial, from its number and the weights that were played on it.
Answer = Callable[[int, Array], Array]
_Named = list[tuple[str, Compiled]]

_ONE_THREAD = 8192  # BLAS does products of vectors up to this long without starting threads
_WEIGHTS = "the weights"  # no name in a formula has a space
_WIDEST = 1e200  # a total weight within this factor of 1 can be multiplied by any loss
_OPERATIONS: dict[str, Callable[..., Array]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": np.power,
    "max": np.maximum,
    "min": np.minimum,
    "neg": operator.neg,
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


def _mean_over_experts(prior: Array) -> Callable[[Array, Array], Array]:
    """The quickest function of weights and values whose result broadcasts against them."""
    if prior.ndim == 1 and len(prior) <= _ONE_THREAD:
        return np.ndarray.dot
    return lambda weights, each: dot(weights, each)[..., None]


def play(
    rule: Definition,
    values: Values,
    extras: Mapping[str, Array],
    prior: Array,
    trials: range,
    answer: Answer | Array,
) -> Array:
    """The weights on each trial. `values` has the constants, and the states, which advance.

    `extras` have a row for each trial of the game. `answer` may be the losses themselves, if they
    do not depend on the weights.
    """
    input_, mean = next(iter(rule.inputs)), _mean_over_experts(prior)
    constants, weight, updates = _program(rule.weight, tuple(rule.state.items()), (input_, *extras))
    values |= {name: np.asarray(constant(values)) for name, constant in constants}
    values |= {name: np.broadcast_to(values[name], prior.shape) for name in rule.state}
    is_even = _weighs_each_expert(rule) and bool((prior == prior.flat[0]).all())
    ones, shown, is_one_game = np.ones(prior.shape), [], prior.ndim == 1
    first_expert = 0 if is_one_game else np.s_[..., :1]
    reads_h, reads_r, reads_t, reads_avg = (x in rule.mentioned for x in (*"hrt", "avg"))
    rows = [*extras.items()]
    # As in `Floats.mean`, losses are centred, so that a regret is exactly 0 where all agree.
    given: Iterable[tuple[Any, Any]] = repeat((None, None))
    if not callable(answer):
        given = zip(answer, answer - answer[..., :1], strict=True)
    for t, (losses, centred) in zip(trials, given, strict=False):
        for name, each in rows:
            values[name] = each[t]
        shown.append(masses := weight(values) if is_even else weight(values) * prior)
        total = mean(masses, ones)
        if not (total if is_one_game else total.all()):
            masses, total = _normalised(masses, prior), ones[first_expert]
        if losses is None and callable(answer):
            losses = answer(t, masses / total)
            centred = losses - losses[first_expert] if reads_h or reads_r else None
        values[input_] = losses
        if reads_h or reads_r:
            excess = mean(masses, centred) / total
            values["r"] = excess - centred
            if reads_h:
                values["h"] = losses[first_expert] + excess
        if reads_avg:
            values[_WEIGHTS] = masses / total
        before = values.copy() if len(updates) > 1 else values
        for name, update in updates:
            values[name] = update(before)
        if reads_t:
            values["t"] = values["t"] + 1
    if not lowest(stacked := stack(shown)) >= 0:
        raise FloatingPointError("a weight is negative")
    return _normalised(stacked, prior)


def _weighs_each_expert(rule: Definition) -> bool:
    """Whether the weight always has a value for each expert, so that an even prior adds nothing."""
    own = {*rule.inputs, "r"}
    varying = all(update.symbols & {name, *own} for name, (_, update) in rule.state.items())
    return varying and "avg" not in rule.mentioned and bool(rule.weight.symbols & {*rule.state})


@lru_cache(maxsize=256)
def _program(
    weight: Formula, state: tuple[tuple[str, tuple[Formula, Formula]], ...], inputs: tuple[str, ...]
) -> tuple[_Named, Compiled, _Named]:
    """The parts that are the same on every trial, and then the weight and the updates in those."""
    changing, constants = {*inputs, "h", "r", "t", "avg", *dict(state)}, dict[Node, Name]()

    def named(node: Node) -> Node | None:
        parts = (x.head if isinstance(x, Call) else getattr(x, "name", None) for x in walk(node))
        if node == TWO or changing.intersection(parts):  # a square has a quicker call
            return None
        return constants.setdefault(node, Name(f"constant {len(constants)}"))

    updates = [(name, _compiled(rewritten(update.tree, named))) for name, (_, update) in state]
    weighing = _compiled(rewritten(weight.tree, named))
    return [(x.name, _compiled(node)) for node, x in constants.items()], weighing, updates


def _normalised(masses: Array, prior: Array) -> Array:
    """Where every weight is 0, the prior is played."""
    totals = dot(masses, np.ones(masses.shape[-1]))[..., None]
    if not totals.all():
        masses, totals = np.where(totals == 0, prior, masses), np.where(totals == 0, 1, totals)
    if not 1 / _WIDEST < totals.min() <= totals.max() < _WIDEST:
        raise FloatingPointError("a mean may have left the floats, which raises no flag")
    return np.asarray(masses / totals)


def _compiled(node: Node) -> Compiled:
    reads = (isinstance(x, Name) or (isinstance(x, Call) and x.head == "avg") for x in walk(node))
    if not (isinstance(node, Call) and any(reads)):
        return compile_floats(node)
    first, *others = map(_compiled, node.args)
    if node.head == "avg":
        return lambda values: _average(values[_WEIGHTS], first(values))
    if node.head == "ifpos":
        then, otherwise = others
        return lambda values: np.where(first(values) > 0, then(values), otherwise(values))
    operation = _OPERATIONS[node.head]
    if not others:
        return lambda values: operation(first(values))
    if node.head == "^" and node.args[1] == TWO:
        return lambda values: np.square(first(values))
    second, *rest = others
    if rest:
        return _compiled(call(node.head, node.args[0], call(node.head, *node.args[1:])))
    return lambda values: operation(first(values), second(values))


def _average(weights: Array, each: Array) -> Array:
    """It is exact where all the experts agree."""
    if np.shape(each)[-1:] != weights.shape[-1:]:
        return each
    first = each[..., :1]
    return np.asarray(first + np.add.reduce(weights * (each - first), axis=-1, keepdims=True))
