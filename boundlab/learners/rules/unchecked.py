"""A rule's trials in ordinary floats, with a NumPy call for each operation and no more.

With few experts the number of calls decides the time. So nothing is scaled and no value is tested.
The processor's own flags raise a `FloatingPointError` where a value overflows, underflows or is
undefined, and the caller then plays those trials with care.
"""

import operator
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from boundlab.formulas.floats import Compiled, compile_floats
from boundlab.formulas.tree import TWO, Call, Name, Node, walk
from boundlab.learners.rules.arithmetic import Values
from boundlab.learners.rules.definition import Definition
from boundlab.numerics.arrays import Array, dot, lowest, stack

# Gives the losses of a trial, from its number and the weights that were played on it.
Answer = Callable[[int, Array], Array]

_ONE_THREAD = 8192  # BLAS does products of vectors up to this long without starting threads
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
    return not rule.share and all(x.head in _OPERATIONS and len(x.args) <= 2 for x in calls)


def _mean_over_experts(prior: Array) -> Callable[[Array, Array], Array]:
    """The quickest function of weights and values whose result broadcasts against them."""
    if prior.ndim == 1 and len(prior) <= _ONE_THREAD:
        return np.ndarray.dot
    return lambda weights, each: dot(weights, each)[..., None]


def play(rule: Definition, values: Values, prior: Array, trials: range, answer: Answer) -> Array:
    """The weights on each trial. `values` has the constants, and the states, which advance."""
    weight, mean = _compiled(rule.weight.tree), _mean_over_experts(prior)
    updates = [(name, _compiled(update.tree)) for name, (_, update) in rule.state.items()]
    ones, losses_name, shown = np.ones(prior.shape), next(iter(rule.inputs)), []
    reads_play, first_expert = rule.mentioned & {"h", "r"}, 0 if prior.ndim == 1 else np.s_[..., :1]
    for t in trials:
        shown.append(masses := weight(values) * prior)
        try:
            weights = masses / mean(masses, ones)
        except FloatingPointError:
            weights = _normalised(masses, prior)
        values[losses_name] = losses = answer(t, weights)
        if reads_play:  # as in `Floats.mean`, a regret is exactly 0 where all the experts agree
            first = losses[first_expert]
            excess = mean(weights, centred := losses - first)
            values["h"], values["r"] = first + excess, excess - centred
        values.update([(name, update(values)) for name, update in updates])
        values["t"] += 1
    if not lowest(stacked := stack(shown)) >= 0:
        raise FloatingPointError("a weight is negative")
    return _normalised(stacked, prior)


def _normalised(masses: Array, prior: Array) -> Array:
    """Where every weight is 0, the prior is played."""
    totals = dot(masses, np.ones(masses.shape[-1]))[..., None]
    if not totals.all():
        masses, totals = np.where(totals == 0, prior, masses), np.where(totals == 0, 1, totals)
    return np.asarray(masses / totals)


@lru_cache(maxsize=1024)
def _compiled(node: Node) -> Compiled:
    if not any(isinstance(part, Name) for part in walk(node)):
        number = np.asarray(compile_floats(node)({}))  # NumPy takes this faster than a scalar
        return lambda _: number
    if not isinstance(node, Call):
        return compile_floats(node)
    operation, first = _OPERATIONS[node.head], _compiled(node.args[0])
    if len(node.args) == 1:
        return lambda values: operation(first(values))
    if node.head == "^" and node.args[1] == TWO:
        return lambda values: np.square(first(values))
    second = _compiled(node.args[1])
    return lambda values: operation(first(values), second(values))
