"""What a learner's loss is set beside: the plain average, the best expert and the best mixture."""

import numpy as np

from boundlab.auditing.blending import best_mixture
from boundlab.auditing.record import Reference
from boundlab.auditing.scaled_data import ScaledData
from boundlab.comparators.mixtures import Objective


def references(data: ScaledData) -> list[Reference]:
    """A gap is filled with the plain average, so that all are scored on the same rounds."""
    game, function, advice = data.game, data.game.loss, data.game.advice
    if not data.present.all():
        advice = np.where(data.present, advice, data.average[:, None])
    totals = function.of_experts(game.outcomes, advice).sum(axis=0)
    ever = np.flatnonzero(data.present.any(axis=0))
    best = int(ever[totals[ever].argmin()])
    found = [
        Reference(name="plain average", mean_loss=data.mean(data.average_losses.sum())),
        Reference(name="best expert", mean_loss=data.mean(totals[best]), expert=data.names[best]),
    ]
    if "average" in function.predictions and game.n > 1:
        blend = best_mixture(Objective(function, advice, game.outcomes, game.prior))
        name = "best mixture" if blend.optimal else "best mixture found"
        mixture = dict(zip(data.names, blend.weights.tolist(), strict=True))
        found.append(Reference(name=name, mean_loss=data.mean(blend.loss), mixture=mixture))
    return found
