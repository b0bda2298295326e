"""The best mixture for a table, or a good one where the best would take too long to find."""

from dataclasses import replace

import numpy as np

from boundlab.comparators.mixtures import Blend, Objective

# A loss with a corner needs a linear programme, whose time grows faster than its size.
_MOST_CELLS, _MOST_EXPERTS = 200_000, 100


def best_mixture(objective: Objective) -> Blend:
    """A table too large is fitted on evenly spread rounds and its best experts, and scored on all.

    The result is never worse than the best expert.
    """
    advice, outcomes = objective.advice, objective.outcomes
    totals = objective.function.of_experts(outcomes, advice).sum(axis=0)
    if objective.function.has_corner and advice.size > _MOST_CELLS:
        experts, weights = totals.argsort()[:_MOST_EXPERTS], np.zeros(len(totals))
        size = min(len(advice), _MOST_CELLS // len(experts))
        rounds = np.linspace(0, len(advice) - 1, size).astype(int)
        prior = np.full(len(experts), 1 / len(experts))
        part = Objective(objective.function, advice[rounds][:, experts], outcomes[rounds], prior)
        weights[experts] = part.solved(0).weights
        found = Blend(float(objective.losses(weights).sum()), weights, -np.inf)
    else:
        found = objective.solved(0)
    if found.loss <= totals.min():
        return found
    alone = (np.arange(len(totals)) == totals.argmin()) * 1.0
    return replace(found, loss=float(totals.min()), weights=alone)
