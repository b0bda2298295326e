"""A fixed convex combination: of the advice, or of the losses for a learner that draws.

The total loss is convex in the combination, so a tangent plane lies below it. The least value of
that plane bounds the best mixture from below, on every prefix at once. Where such a bound does not
clear a claim, `mixtures.py` finds the best mixture itself.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from boundlab.comparators.expert import Expert
from boundlab.comparators.mixtures import Blend, Objective, divergence, gibbs
from boundlab.core.comparator import EFFORT, NO_PRICES, Candidates, Comparator, Prices, Query
from boundlab.core.quantity import PlayedGame, Quantity
from boundlab.core.setting import Setting
from boundlab.numerics.arrays import Array, dot, like

# The prices of divergence that are tried where a claim does not fix one, dearest first.
_PRICES = (np.inf, *np.geomspace(300, 0.03, 13), 0.0)


@dataclass(frozen=True, kw_only=True)
class MixtureCandidates(Candidates):
    """`weights` has an axis for the experts in place of that for the classes.

    `each_trial` is given where one mixture serves every prefix: it is the loss on each trial.
    """

    weights: Array
    each_trial: Array | None = None

    def own_losses(self, losses: Array) -> Array | None:
        return None if self.each_trial is None else self.each_trial[..., None]

    def choice(self, row: int, game: int, column: int) -> Array:
        return np.asarray(self.weights[row % len(self.weights), game])


@dataclass(frozen=True, kw_only=True)
class _Divergence(Quantity):
    def value(self, run: PlayedGame, candidates: Candidates, side: int = 0) -> Array:
        assert isinstance(candidates, MixtureCandidates)
        return divergence(candidates.weights, run.sequence.prior)[..., None]


KL = _Divergence(
    name="KL",
    kind="statistic",
    meaning="the divergence of the comparator's mixture from the prior",
    latex=r"\mathrm{KL}",
    domain=("KL >= 0",),
    reads=frozenset({"prior"}),
    personal=True,
    crowds=True,  # a column's weight is spread evenly over its experts
    finite="always",
)


class Mixture(Comparator):
    name = "mixture"
    quantities: ClassVar[tuple[Quantity, ...]] = (KL,)
    includes = MappingProxyType({"expert": {KL.name: "ln(1/prior)"}})
    on_a_path = MappingProxyType({KL.name: "ln(n)"})
    blends = crowds = True
    quick_to_solve = False

    def as_paths(self, setting: Setting) -> Mapping[str, int] | None:
        """No mixture of the losses does better than the best expert."""
        return Expert.as_path if setting.prediction == "draw" else None

    def obstacle(self, setting: Setting) -> str | None:
        if setting.prediction != "draw" and setting.function.slope is None:
            return f"gives real advice, which {setting.loss} loss does not score"
        return super().obstacle(setting)

    def candidates(self, losses: Array, query: Query) -> Iterator[Candidates]:
        objective, claim = Objective.of(query.run), query.claim
        price = query.price(KL.name) if KL.name in claim.symbols else 0.0
        prices = _PRICES if price is None or price < 0 else (price,)
        weights, *planes = objective.roughly(prices[-1])
        if not objective.is_linear or query.needs_paths:
            yield _followed(objective, weights, query.prefixes)
        if not objective.is_linear:  # most proofs use the tangents at the learner's own predictions
            planes.append(objective.tangents(query.run.trace.predictions))
        offsets, slopes = (part[query.rows] for part in objective.highest(planes, prices[-1]))
        before = None
        for each in prices:
            best = gibbs(slopes, objective.prior, each)
            loss = np.nan_to_num(offsets + dot(best, slopes), nan=-np.inf, neginf=-np.inf)
            found = MixtureCandidates(
                query.T, loss[..., None], exact=objective.is_linear, weights=best
            )
            yield found
            if before is not None:  # a mixture between two prices has neither figure lower
                yield replace(before, loss=found.loss, exact=False)
            before = found

    def best(
        self,
        run: PlayedGame,
        counts: Mapping[str, int],
        effort: float = EFFORT,
        prices: Prices = NO_PRICES,
    ) -> Blend:
        found = Objective.of(run).solved(max(prices.get(KL, 0.0), 0.0))
        whole = prices.keys() <= {KL} and prices.get(KL, 0) >= 0
        return found if whole else replace(found, lower_bound=-np.inf)

    def chosen(self, run: PlayedGame, counts: Mapping[str, int], choice: Array) -> Blend:
        return Blend(float(Objective.of(run).losses(choice).sum()), choice, -np.inf)

    def follow(self, run: PlayedGame, found: Blend, prefixes: Array) -> Candidates:
        """The weights are normalised afresh, so that in balls they are exactly a mixture."""
        weights = like(run.losses, found.weights.clip(0))
        objective = Objective.of(run, exactly=True).as_batch()
        return _followed(objective, (weights / weights.sum())[None], prefixes)


def _followed(objective: Objective, weights: Array, prefixes: Array) -> Candidates:
    """One mixture for each game of a batch, on every prefix."""
    losses = objective.losses(weights)
    totals = losses.cumsum(axis=0)[prefixes - 1, :, None]
    return MixtureCandidates(
        prefixes[:, None, None], totals, weights=weights[None], each_trial=losses
    )


COMPARATORS = (Mixture(),)
