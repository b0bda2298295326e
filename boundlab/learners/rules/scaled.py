"""Evaluating a formula in floats whose products and exponentials neither underflow nor overflow.

Such a value is held as a pair (m, s) that stands for m * 2^s.
"""

import math
from collections.abc import Callable, Mapping, Set
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from boundlab.formulas.floats import compile_floats
from boundlab.formulas.tree import Call, Name, Node, walk
from boundlab.numerics.arrays import Array

Pair = tuple[Array, Array]
Evaluate = Callable[[Mapping[str, Any]], Pair]

_LN_2 = math.log(2)
# Scaling all the arguments of these scales the result. Only the sign of ifpos's first one matters.
_HOMOGENEOUS = ("+", "-", "neg", "abs", "max", "min", "ifpos")
# A root's argument that is no further below 0 than this is taken for a rounded 0.
_ROUNDING = 1e-12


def of(values: Array, shift: float = 0) -> Pair:
    """The pair for floats of any width, times 2^shift."""
    mantissa, exponent = np.frexp(values)
    return mantissa.astype(float), exponent + float(shift)


def unscaled(pair: Pair, floats: type = float) -> Array:
    return np.asarray(np.where(pair[0] == 0, 0.0, pair[0] * np.exp2(pair[1], dtype=floats)))


def normalised(pair: Pair) -> Pair:
    """The same value, with a mantissa near 1 in size."""
    mantissa, exponent = np.frexp(pair[0])
    return mantissa, pair[1] + exponent


def running_products(first: Pair, factors: Pair, shape: tuple[int, ...]) -> Pair:
    """`first`, and its product with the factors so far, along the first axis of `shape`."""
    mantissas, scales = (
        np.concatenate([np.broadcast_to(old, (1, *shape[1:])), np.broadcast_to(new, shape)])
        for old, new in zip(first, factors, strict=True)
    )
    logs = scales + np.log2(np.where(mantissas == 0, 1, abs(mantissas)))
    return np.sign(mantissas).cumprod(axis=0), logs.cumsum(axis=0)


def logarithm(pair: Pair) -> Array:
    return np.asarray(np.log(pair[0]) + pair[1] * _LN_2)


def is_scaled(node: Node, pairs: Set[str]) -> bool:
    """Whether it has an exponential, a root, a general power, or a name whose value is a pair."""
    return any(
        part.name in pairs if isinstance(part, Name) else isinstance(part, Call) and _grows(part)
        for part in walk(node)
    )


def _grows(node: Call) -> bool:
    general = node.head == "^" and any(isinstance(x, Name) for x in walk(node.args[1]))
    return general or node.head in ("exp", "sqrt")


def compile_plain(node: Node, pairs: Set[str]) -> Callable[[Mapping[str, Any]], Array]:
    """A function that gives ordinary floats. The names in `pairs` have pairs as their values."""
    if not is_scaled(node, pairs):
        return compile_floats(node)
    scaled = compile_scaled(node, pairs)
    return lambda values: unscaled(scaled(values))


def compile_scaled(node: Node, pairs: Set[str]) -> Evaluate:
    """A function that gives a pair."""
    zero = np.zeros(())
    if not is_scaled(node, pairs):
        plain = compile_floats(node)
        return lambda values: (plain(values), zero)
    if isinstance(node, Name):
        return lambda values: values[node.name]
    assert isinstance(node, Call)
    if node.head == "exp":
        power = compile_plain(node.args[0], pairs)
        return lambda values: (zero + 1, power(values) / _LN_2)
    head, parts = node.head, [compile_scaled(arg, pairs) for arg in node.args]
    return lambda values: _applied(head, [part(values) for part in parts])


@cache
def _operation(head: str, count: int) -> Callable[..., Array]:
    names = [f"x{place}" for place in range(count)]
    compiled = compile_floats(Call(head, tuple(map(Name, names))))
    return lambda *args: compiled(dict(zip(names, args, strict=True)))


def _applied(head: str, args: list[Pair]) -> Pair:
    operation, (m, s) = _operation(head, len(args)), args[0]
    if head in ("*", "/"):
        return operation(m, args[1][0]), s + args[1][1] if head == "*" else s - args[1][1]
    if head == "sqrt":
        return operation(np.where((m < 0) & (m > -_ROUNDING), 0.0, m)), s / 2
    if head == "^":
        power = unscaled(args[1])
        logs = np.where(m == 0, 0.0, np.log2(abs(m)) + s)
        return operation(np.sign(m), power), power * logs
    if head in ("ln", "log", "log2"):
        return operation(m) + s * (1 if head == "log2" else _LN_2), np.zeros(())
    if head not in _HOMOGENEOUS:
        return operation(*map(unscaled, args)), np.zeros(())
    if head == "ifpos":
        return operation(*(arg[0] for arg in args)), np.where(m > 0, args[1][1], args[2][1])
    if len(args) == 1:
        return operation(m), s
    return reduce(partial(_joined, head), args)


def _joined(head: str, one: Pair, other: Pair) -> Pair:
    """A sum, a difference or an extreme. An extreme keeps its own scale, which may be far lower."""
    first, second = (np.where(m == 0, -1e300, s) for m, s in (one, other))
    top = np.maximum(first, second)
    a, b = one[0] * np.exp2(first - top), other[0] * np.exp2(second - top)
    if head in ("+", "-"):
        return a + b if head == "+" else a - b, top
    wins = (a > b if head == "max" else a < b) | np.isnan(a)
    return np.where(wins, one[0], other[0]), np.where(wins, one[1], other[1])
