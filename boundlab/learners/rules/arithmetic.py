"""The two ways in which a rule's formulas are evaluated: in floats and in balls."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb

from boundlab.formulas import Formula
from boundlab.formulas.summing import elementwise
from boundlab.learners.rules import scaled
from boundlab.numerics.arrays import (
    Array,
    Undecided,
    balls,
    dot,
    greatest,
    total,
)
from boundlab.numerics.weights import Weights

Values = dict[str, Any]
# A weight that is no further below 0 than this, beside its own scale, is taken for a rounded 0.
_ROUNDING = 1e-12


class Failure(Exception):
    """The formula has no usable value `where` this is True."""

    def __init__(self, problem: str, where: Array) -> None:
        self.problem, self.where = problem, where


class Arithmetic(ABC):
    """How formulas are evaluated. A state may be held in a form of the arithmetic's own."""

    @abstractmethod
    def number(self, formula: Formula, values: Values) -> Array: ...

    @abstractmethod
    def state(self, name: str, formula: Formula, values: Values) -> Any: ...

    @abstractmethod
    def weights(self, formula: Formula, values: Values, prior: Array) -> Weights:
        """In proportion to the prior times the formula, or the prior where that is 0 for all."""

    @abstractmethod
    def each_of(self, weights: Weights, sizes: Array) -> Any:
        """The weight of one expert in each column, in the form of a state. A share calls it v."""

    @abstractmethod
    def mean(self, weights: Array, each: Array) -> Array:
        """It is exact where all the experts agree, so that a regret of 0 has no sign."""


_plain = lru_cache(maxsize=1024)(scaled.compile_plain)
_scaled = lru_cache(maxsize=1024)(scaled.compile_scaled)


@dataclass
class Floats(Arithmetic):
    """The names in `pairs` are held with a scale."""

    pairs: frozenset[str]

    def __post_init__(self) -> None:
        self._compiled: dict[tuple[int, Any], tuple[Formula, Callable[[Values], Any]]] = {}

    def _run(self, compile: Any, formula: Formula, values: Values) -> Any:
        if (key := (id(formula), compile)) not in self._compiled:  # a tree is slow to hash
            self._compiled[key] = formula, compile(formula.flat.tree, self.pairs)
        return self._compiled[key][1](values)

    def number(self, formula: Formula, values: Values) -> Array:
        return np.asarray(self._run(_plain, formula, values))

    def state(self, name: str, formula: Formula, values: Values) -> Any:
        if name not in self.pairs:
            _require_finite(value := self.number(formula, values))
            return value
        pair = scaled.normalised(self._run(_scaled, formula, values))
        _require_finite(pair[0] + pair[1])
        return pair

    def weights(self, formula: Formula, values: Values, prior: Array) -> Weights:
        mantissa, scale = self._run(_scaled, formula, values)
        logs = scaled.logarithm((mantissa * prior, scale))
        if not np.isfinite(logs).all():
            _require_finite(mantissa + scale)
            if (negative := mantissa < -_ROUNDING).any():
                raise Failure("is negative", negative)
            logs = np.where(mantissa > 0, logs, -np.inf)
            logs = np.where(greatest(logs) == -np.inf, np.log(prior), logs)
        return Weights.from_logs(logs)

    def each_of(self, weights: Weights, sizes: Array) -> scaled.Pair:
        logs = weights.in_logs()
        return (logs > -np.inf) / sizes, np.where(logs > -np.inf, logs / np.log(2), 0)

    def mean(self, weights: Array, each: Array) -> Array:
        first = each[..., :1]
        return np.asarray(first + dot(weights, each - first)[..., None])


def _require_finite(values: Array) -> None:
    if not np.isfinite(values).all():
        raise Failure("is undefined, or too large,", ~np.isfinite(values))


class Balls(Arithmetic):
    def number(self, formula: Formula, values: Values) -> Array:
        found = elementwise(formula, values, exactly=True)
        if not all(each.is_finite() for each in found.flat):
            raise Undecided
        return found

    def state(self, name: str, formula: Formula, values: Values) -> Array:
        return self.number(formula, values)

    def weights(self, formula: Formula, values: Values, prior: Array) -> Weights:
        each = self.number(formula, values) * prior
        if (negative := each < 0).any():
            raise Failure("is negative", negative)
        each = np.frompyfunc(arb.nonnegative_part, 1, 1)(each)
        each = np.where((each == 0).all(axis=-1, keepdims=True), prior, each)
        if not (total(each) > 0).all():
            raise Undecided
        alone = (each == 0).sum(axis=-1, keepdims=True) == each.shape[-1] - 1
        return Weights(np.where(alone & (each > 0), balls(1), each / total(each)))

    def each_of(self, weights: Weights, sizes: Array) -> Array:
        return np.asarray(weights.plain / sizes)

    def mean(self, weights: Array, each: Array) -> Array:
        heaviest = weights.astype(float).argmax(axis=-1)[..., None]
        anchor = np.take_along_axis(each, heaviest, -1)
        return np.asarray(anchor + dot(weights, each - anchor)[..., None])
