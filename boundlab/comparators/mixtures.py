"""Finding the best mixture of the experts, with a lower bound that says how near it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from boundlab.comparators.partitions.tables import columns_of
from boundlab.core.losses import LINEAR, Loss
from boundlab.core.quantity import PlayedGame
from boundlab.numerics.arrays import Array, Floats, Indices, dot, least, log, maximum, times
from boundlab.numerics.weights import Weights

# For each trial, a and b such that no prediction p loses less than a + b * p.
Plane = tuple[Array, Array]

_ROUGH_STEPS = 8
# SLSQP takes time in the cube of the number of experts.
_MOST_FOR_SLSQP = 200
# A tangent is taken this far towards the uniform mixture, since a loss may be steep at an edge.
_INSIDE = 1e-9
# A mixture counts as the best if no other can lose less by this share.
_CLOSED_GAP = 1e-9


@dataclass(frozen=True, eq=False)
class Blend:
    """A mixture, its total loss, and a loss that the duality gap shows no mixture to be below."""

    loss: float
    weights: Floats
    lower_bound: float

    @property
    def choice(self) -> Floats:
        return self.weights

    @property
    def optimal(self) -> bool:
        return self.loss - self.lower_bound <= _CLOSED_GAP * (1 + abs(self.loss))


def divergence(weights: Array, prior: Array) -> Array:
    """The relative entropy of each mixture from the prior."""
    return maximum(times(weights, log(weights / prior)).sum(axis=-1), 0.0)


def gibbs(slopes: Array, prior: Array, price: float) -> Array:
    """The mixture u with the least u . slopes + price * divergence."""
    if price == 0:
        return np.asarray(np.arange(slopes.shape[-1]) == slopes.argmin(axis=-1)[..., None], float)
    return Weights.from_logs(np.log(prior) - (slopes - least(slopes)) / price).plain


def _least_cost(slopes: Array, prior: Array, price: float) -> Array:
    """That least value."""
    lowest = least(slopes)
    if price == 0:
        return lowest[..., 0]
    return np.asarray(
        lowest[..., 0] - price * Weights(prior).log_mean_exp((lowest - slopes) / price)
    )


@dataclass(frozen=True)
class Objective:
    """The loss of a mixture of the `advice`, in one game or in each of a batch."""

    function: Loss
    advice: Array
    outcomes: Array
    prior: Array

    @classmethod
    def of(cls, run: PlayedGame, *, exactly: bool = False) -> "Objective":
        """It is in floats, unless it is asked for `exactly` in the arithmetic of the run."""
        game, draws = run.sequence, run.setting.prediction == "draw"
        parts = run.losses if draws else run.advice, game.outcomes, game.prior
        arrays = parts if exactly else (part.astype(float, copy=False) for part in parts)
        return cls(LINEAR if draws else run.setting.function, *arrays)

    def as_batch(self) -> "Objective":
        return replace(self, advice=self.advice[:, None], outcomes=self.outcomes[:, None])

    def on(self, trials: slice | Array) -> "Objective":
        return replace(self, advice=self.advice[trials], outcomes=self.outcomes[trials])

    def among(self, experts: Indices | None) -> "Objective":
        """A batch with only these experts of each game, under an even prior, or else with all."""
        if experts is None:
            return self
        prior = np.full(experts.shape[1], 1 / experts.shape[1])
        return replace(self, advice=columns_of(self.advice, experts), prior=prior)

    def in_parts(self, parts: int) -> "Objective":
        """A batch with each game cut into so many equal games. Trials that are left over go."""
        length = len(self.advice) // parts

        def cut(values: Array) -> Array:
            pieces = values[: parts * length].reshape(parts, length, *values.shape[1:])
            return pieces.swapaxes(0, 1).reshape(length, -1, *values.shape[2:])

        return replace(self, advice=cut(self.advice), outcomes=cut(self.outcomes))

    @property
    def is_linear(self) -> bool:
        return self.function is LINEAR

    def _predictions(self, weights: Array) -> Array:
        mixed = dot(self.advice, weights)
        return mixed if mixed.dtype.hasobject else mixed.clip(*self.function.domain)

    def losses(self, weights: Array) -> Array:
        return self.function.of(self.outcomes, self._predictions(weights))

    def tangents(self, predictions: Array) -> Plane:
        """The tangent to the loss of each trial, at these predictions."""
        assert self.function.slope is not None
        made = predictions.clip(*self.function.domain)
        loss, slope = (
            self.function.of(self.outcomes, made),
            self.function.slope(self.outcomes, made),
        )
        # Where the loss is too steep, the least loss of any prediction within reach will do.
        if not (finite := np.isfinite(slope) & np.isfinite(loss)).all():
            nearest = self.outcomes if self.function.has_outcomes else np.inf
            nearest = np.clip(nearest, self.advice.min(axis=-1), self.advice.max(axis=-1))
            loss = np.where(finite, loss, self.function.of(self.outcomes, nearest))
            slope = np.where(finite, slope, 0)
        return loss - slope * made, slope

    def linearised(self, predictions: Array) -> Array:
        """Each expert's loss on those tangents. No mixture loses less than their mean under it."""
        if self.is_linear:
            return self.advice
        offsets, slopes = self.tangents(predictions)
        return np.asarray(offsets[..., None] + slopes[..., None] * self.advice)

    def _tangents_near(self, weights: Array) -> Plane:
        return self.tangents(
            dot(self.advice, weights * (1 - _INSIDE) + _INSIDE / weights.shape[-1])
        )

    def roughly(self, price: float) -> tuple[Array, Plane, Plane]:
        """A good mixture for each game, by a few steps of Frank and Wolfe, and two planes.

        One is tangent there. The other is the mean of the tangents on the way, which is nearer
        where the loss has a corner.
        """
        if self.is_linear:
            itself = np.zeros(self.outcomes.shape), np.ones(self.outcomes.shape)
            return gibbs(self.advice.sum(axis=0), self.prior, price), itself, itself
        weights = np.broadcast_to(self.prior, self.advice.shape[1:])
        mean = last = self._tangents_near(weights)
        for step in range(_ROUGH_STEPS):
            best = gibbs(np.einsum("t...,t...i->...i", last[1], self.advice), self.prior, price)
            share = 2 / (step + 3)
            weights = weights + (best - weights) * share
            last = self._tangents_near(weights)
            mean = mean[0] * (1 - share) + last[0] * share, mean[1] + (last[1] - mean[1]) * share
        return weights, last, mean

    def highest(self, planes: Sequence[Plane], price: float) -> tuple[Array, Array]:
        """For each prefix, the plane under its total loss that gives the best lower bound.

        That is an offset, and a slope for each expert.
        """
        top: tuple[Array, Array, Array] | None = None
        for offset, slope in planes:
            offsets, slopes = offset.cumsum(axis=0), (slope[..., None] * self.advice).cumsum(axis=0)
            if self.is_linear:
                return offsets, slopes
            floor = offsets + _least_cost(slopes, self.prior, price)
            if top is not None:
                better = floor > top[0]
                floor, offsets = np.where(better, floor, top[0]), np.where(better, offsets, top[1])
                slopes = np.where(better[..., None], slopes, top[2])
            top = floor, offsets, slopes
        assert top is not None
        return top[1:]

    def solved(self, price: float) -> Blend:
        """The mixture of one game with the least loss + price * divergence."""
        with np.errstate(all="ignore"):
            weights, tangents = self._optimum(price)
            weights = weights.clip(0) / weights.clip(0).sum()
            offsets, slopes = tangents or self._tangents_near(weights)
            gradient, loss = slopes @ self.advice, float(self.losses(weights).sum())
            cost = offsets.sum() + _least_cost(gradient, self.prior, price)
            floor = float(cost - price * divergence(weights, self.prior))
        return Blend(loss, weights, min(floor, loss) if floor > -np.inf else -np.inf)

    def _optimum(self, price: float) -> tuple[Array, Plane | None]:
        """The weights, and the tangents that show them best if those are not the obvious ones."""
        start = self.roughly(price)[0]
        if self.is_linear or self.advice.shape[-1] == 1 or not self.losses(start).sum() < np.inf:
            return start, None
        if not price and self.function.name == "square":
            return self._least_squares(), None
        if not price and self.function.name in ("absolute", "pinball"):
            return self._linear_programme() or (start, None)
        return self._descent(start, price) if len(start) <= _MOST_FOR_SLSQP else start, None

    def _least_squares(self) -> Array:
        """The least |Dv|^2 + (sum v - 1)^2 over v >= 0 is at a multiple of the best mixture."""
        from scipy.optimize import nnls

        misses = self.advice - self.outcomes[:, None]
        triangle = np.linalg.qr(misses / max(float(np.linalg.norm(misses)), 1e-300), mode="r")
        system = np.vstack([np.asarray(triangle), np.ones(misses.shape[1])])
        return np.asarray(nnls(system, np.eye(len(system))[-1], maxiter=50 * system.size)[0])

    def _linear_programme(self) -> tuple[Array, Plane] | None:
        """The dual picks a slope for each trial, and its multipliers are the best mixture."""
        from scipy.optimize import linprog

        assert self.function.slope is not None
        misses = self.advice - self.outcomes[:, None]
        under, over = self.function.slope(np.zeros(2), np.array([-1.0, 1.0]))
        scale = max(abs(misses).max(), 1e-300)
        found = linprog(
            np.append(np.zeros(len(misses)), -1),
            A_ub=np.hstack([-misses.T / scale, np.ones((misses.shape[1], 1))]),
            b_ub=np.zeros(misses.shape[1]),
            bounds=[*[(under, over)] * len(misses), (None, None)],
        )
        if not found.success:
            return None
        slopes = found.x[:-1].clip(under, over)
        return -found.ineqlin.marginals, (-slopes * self.outcomes, slopes)

    def _descent(self, start: Array, price: float) -> Array:
        from scipy.optimize import minimize

        def mean_cost(weights: Array) -> tuple[float, Array]:
            weights = weights.clip(1e-300)
            offsets, slopes = self._tangents_near(weights)
            gradient, logs = slopes @ self.advice, np.log(weights / self.prior)
            cost = offsets.sum() + gradient @ weights + price * weights @ logs
            return cost / len(slopes), (gradient + price * (logs + 1)) / len(slopes)

        found = minimize(
            mean_cost,
            start,
            jac=True,
            method="SLSQP",
            bounds=[(0, 1)] * len(start),
            constraints={"type": "eq", "fun": lambda u: u.sum() - 1, "jac": np.ones_like},
            options={"ftol": 1e-14, "maxiter": 200},
        )
        return np.asarray(found.x if found.fun <= mean_cost(start)[0] else start)
