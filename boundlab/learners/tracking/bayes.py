"""A wide game under log loss, where the Loss Update is Bayes' rule.

The update multiplies a weight by the likelihood of the outcome, to the power eta. So a stream need
take no logarithm of the advice, and no exponential to undo it.
"""

import numpy as np

from boundlab.core.sequence import Sequence
from boundlab.learners.algorithm import NEGLIGIBLE, CannotStream, Rows
from boundlab.learners.engine import AlgorithmPlayer
from boundlab.numerics.arrays import Array, clip
from boundlab.numerics.quick import quick_dot, quick_sum

# No digit of a sum this large depends on the masses that are negligible.
_LEAST_SUM = 1e30 * NEGLIGIBLE


class BayesPlayer(AlgorithmPlayer):
    """Plays as any other, but can also stream a game whose outcomes have likelihoods."""

    def streams(self, game: Sequence) -> bool:
        if self.setting.function.bounded:
            return super().streams(game)
        binary = self.setting.function.has_outcomes and np.isin(game.outcomes, (0, 1)).all()
        is_mixable = 0 < self.eta.min() <= self.eta.max() <= 1
        return bool(binary and is_mixable and self.setting.prediction != "draw")

    def stream(self, block: Sequence, rows: Rows) -> tuple[Array, Array]:
        if self.setting.function.bounded:
            return super().stream(block, rows)
        first, self.t = self.t, self.t + block.T
        outcomes, rates = block.outcomes.tolist(), self.eta[first : self.t].tolist()
        sums, room, one = [(0.0, 0.0, 0.0)] * block.T, np.empty(block.columns), np.ones(())
        dot, add_up = quick_dot(room), quick_sum(room)

        def factors(t: int, masses: Array) -> Array:
            likelihoods, at = rows(t), t - first
            yes = chance = dot(masses, likelihoods)
            if outcomes[at]:
                total = add_up(masses)
            else:
                chance = dot(masses, likelihoods := np.subtract(one, likelihoods, room))
                total = yes + chance
            if yes < _LEAST_SUM or chance < _LEAST_SUM:
                raise FloatingPointError
            sums[at] = yes, chance, total
            return likelihoods if rates[at] == 1 else np.power(likelihoods, rates[at], room)

        try:
            with np.errstate(under="raise"):
                self.state = self.algorithm.reweigh(self.state, range(first, self.t), factors)
        except FloatingPointError:
            raise CannotStream from None
        yes, chance, total = np.array(sums).T
        return clip(yes / total), 0 - np.log(clip(chance / total))
