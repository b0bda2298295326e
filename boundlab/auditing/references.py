"""What a learner's loss is set beside: the plain average, the best expert and the best mixture."""

import numpy as np

from boundlab.auditing.record import Reference
from boundlab.auditing.scaled_data import ScaledData
from boundlab.comparators.mixtures import Objective

# The most rounds for which the best mixture is sought, where that is a linear programme.
_MOST_WITH_A_CORNER = 100_000


def references(data: ScaledData) -> list[Reference]:
    """A gap is filled with the plain average, so that all are scored on the same rounds."""
    game, function, advice = data.game, data.game.loss, data.game.advice
    if game.awake is not None:
        advice = np.where(game.awake, advice, data.average[:, None])
    totals = function.of_experts(game.outcomes, advice).sum(axis=0)
    best = int(totals.argmin())
    found = [
        Reference(name="plain average", mean_loss=data.mean(data.average_losses.sum())),
        Reference(name="best expert", mean_loss=data.mean(totals[best]), expert=data.names[best]),
    ]
    blends = "average" in function.predictions and game.n > 1
    if blends and not (function.has_corner and game.T > _MOST_WITH_A_CORNER):
        blend = Objective(function, advice, game.outcomes, game.prior).solved(0)
        weights, loss = blend.weights, blend.loss
        if not loss <= totals[best]:
            weights, loss = (np.arange(game.n) == best) * 1.0, totals[best]
        name = "best mixture" if blend.optimal else "best mixture found"
        mixture = dict(zip(data.names, weights.tolist(), strict=True))
        found.append(Reference(name=name, mean_loss=data.mean(loss), mixture=mixture))
    return found
