"""A learner's weights on the experts, and the means that its predictions are made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from boundlab.numerics.arrays import (
    Array,
    dot,
    exp_of_wide_range,
    greatest,
    in_balls,
    log,
    log_total,
    lowest,
    stack,
    total,
)

# A mean below this is recomputed in logarithms, since weights that underflowed may matter to it.
_TINY = 1e-200
# With this many experts, it saves time to divide a mean, and not each weight, by their total.
_MANY = 256


@dataclass
class Weights:
    """A probability vector over the experts, in proportion to the last axis of `masses`.

    `logs`, if given, computes the logarithms, which stay accurate where a weight has underflowed.
    `sums` are the totals of the masses, unless those are 1.
    """

    masses: Array
    logs: Callable[[], Array] | None = None
    sums: Array | None = None

    @property
    def plain(self) -> Array:
        """The probabilities. A mean needs only the masses, so they are divided on first use."""
        if self.sums is not None:
            self.masses, self.sums = self.masses / self.sums, None
        return self.masses

    @classmethod
    def from_masses(cls, masses: Array, logs: Array | None = None) -> "Weights":
        """Weights in proportion to the `masses`, which have these `logs`."""
        is_wide = masses.shape[-1] >= _MANY and not in_balls(masses)
        sums = dot(masses, np.ones(masses.shape[-1]))[..., None] if is_wide else total(masses)
        in_logs = None if logs is None else lambda: logs - log(sums)
        return cls(masses, in_logs, sums) if is_wide else cls(masses / sums, in_logs)

    @classmethod
    def from_logs(cls, logs: Array) -> "Weights":
        """Weights in proportion to exp(logs)."""
        return cls.from_centred_logs(logs if in_balls(logs) else logs - greatest(logs))

    @classmethod
    def from_centred_logs(cls, logs: Array) -> "Weights":
        """`from_logs`, where in floats the largest is already 0."""
        return cls.from_masses(exp_of_wide_range(logs), logs)

    @classmethod
    def stacked(cls, trials: Sequence["Weights"]) -> "Weights":
        plain = stack([each.plain for each in trials])
        return cls(plain, lambda: stack([each.in_logs() for each in trials]))

    def in_logs(self, experts: Sequence[int] | slice = slice(None)) -> Array:
        return self.logs()[..., experts] if self.logs else log(self.plain[..., experts])

    def among(self, present: Array) -> "Weights":
        """The weights of the experts present, scaled up. If they have none, they share equally."""
        if self.logs is None and not in_balls(self.plain):
            plain = self.plain * present
            if lowest(sums := total(plain)) > _TINY:
                return Weights(plain / sums)
        logs = np.where(present, self.in_logs(), -np.inf)
        weightless = (logs == -np.inf).all(axis=-1, keepdims=True)
        return Weights.from_logs(np.where(weightless & present, 0.0, logs))

    def mean(self, values: Array) -> Array:
        mean = dot(self.masses, values)
        return mean if self.sums is None else np.asarray(mean / self.sums[..., 0])

    def log_mean(self, values: Array, log_values: Callable[[], Array]) -> Array:
        """ln of the mean, right even where the mean or the values are too small for a float."""
        mean = self.mean(values)
        if in_balls(mean):
            return log(mean)
        if lowest(mean) > _TINY:
            return np.asarray(np.log(mean))
        return log_total(self.in_logs() + log_values())[..., 0]

    def log_mean_exp(self, exponents: Array) -> Array:
        return self.log_mean(exp_of_wide_range(exponents), lambda: exponents)

    def careful_log_mean_exp(self, exponents: Array) -> Array:
        """`log_mean_exp`, accurate for a result near 0. For floats, and exponents up to 0."""
        near = np.log1p(np.maximum(self.mean(np.expm1(exponents)), -0.75))
        return near if near.min() > -1 else np.where(near > -1, near, self.log_mean_exp(exponents))
