"""Testing whether a bandit draws its arms with the probabilities that it should.

If no arm is drawn with more than the probability `most`, then for any distribution q the ratio
q/most of the drawn arm has a mean of at most 1. So the product over a run is a fair bet.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from boundlab.core.learner import Fault
from boundlab.judge.betting import FALSE_ALARM_RATE
from boundlab.judge.finding import Finding
from boundlab.numerics.arrays import Array, dot
from boundlab.search.sampling import BET_STEPS, FreshRuns
from boundlab.usercode.bandits.following import Following
from boundlab.usercode.bandits.pulling import Pulled

# The alternatives q: the probabilities to a power, or with the first or last arm's times a factor.
_POWERS = (0, 0.5, 0.8, 0.95, 1.05, 1.25, 2)
_FACTORS = np.exp([-1, -0.2, 0.2, 1])
_BIASES = (
    *(f"{'more' if power < 1 else 'less'} evenly" for power in _POWERS),
    *(
        f"with the {arm} arm {'more' if factor > 1 else 'less'} often"
        for arm in ("first", "last")
        for factor in _FACTORS
    ),
)
# No bet is placed on a trial where rounding leaves more probability than this in doubt.
_DOUBT = 0.02
# So many nats of evidence are worth a bet, and this many steps choose what to bet on.
_SUSPICIOUS, _SCOUTING_STEPS = 12, 10_000


def evidence(following: Following) -> Array:
    """The logarithm of each alternative's ratio, in the shape (trials, games, alternatives)."""
    meant, most = following.meant()
    arms = following.trace.predictions.astype(int)[..., None]
    logs = np.log(meant + 1e-300)
    drawn, limit = (np.take_along_axis(x, arms, -1) for x in (logs, most))
    sums = np.stack([dot(np.exp(power * logs), np.ones(logs.shape[-1])) for power in _POWERS], -1)
    ratios = [drawn * _POWERS - np.log(sums)]
    for arm in (0, meant.shape[-1] - 1):
        tilted = np.log1p((_FACTORS - 1) * meant[..., arm, None])
        ratios.append(drawn + (arms == arm) * np.log(_FACTORS) - tilted)
    sure = most.sum(axis=-1, keepdims=True) < 1 + _DOUBT
    return np.where(sure, np.concatenate(ratios, axis=-1) - np.log(limit), 0)


@dataclass
class Suspicion:
    """Each alternative's evidence over its best recent stretch of trials. It only steers."""

    _nats: Array = field(default_factory=lambda: np.zeros(len(_BIASES)))

    def consider(self, following: Following) -> None:
        """Raise a fault for a game whose draws look wrong, which a bet has yet to confirm."""
        trace = following.trace
        nats = np.where(trace.game.outcomes[..., None] == 0, evidence(following), 0)
        totals = self._nats + nats.swapaxes(0, 1).reshape(-1, len(_BIASES)).cumsum(axis=0)
        totals -= np.minimum.accumulate(totals.clip(max=0), axis=0)
        self._nats = totals[-1]
        if totals.max() > _SUSPICIOUS:
            self._nats = np.zeros(len(_BIASES))
            by_game = nats[..., totals.max(axis=0).argmax()].cumsum(axis=0)
            rises = by_game - np.minimum.accumulate(by_game.clip(max=0), axis=0)
            t, member = np.unravel_index(rises.argmax(), rises.shape)
            raise trace.fault("draws", "Its draws look wrong", int(member), int(t))


def bet_on_draws(fresh: FreshRuns) -> Finding | None:
    """The finding with its evidence, if a gambler wins on fresh runs of its game.

    The first runs only choose the alternative, and the trial from which to bet on it.
    """
    problem, finding, T = fresh.problem, fresh.finding, fresh.finding.game.T

    def played(count: int) -> tuple[Pulled, Array]:
        runs = fresh.runs(count)
        assert isinstance(runs, Pulled)
        return runs, evidence(Following(problem, finding.point, runs))

    at_once = max(2, fresh.within(_SCOUTING_STEPS))
    scouts, nats = played(at_once)
    starts = sorted({T - math.ceil(T / 2**halvings) for halvings in range(T.bit_length() + 1)})
    hopes = np.array([nats[start:].sum(axis=0).mean(axis=0) for start in starts])
    window, bias = np.unravel_index(hopes.argmax(), hopes.shape)
    gambler, gains, hope = fresh.stakes.gambler(), np.zeros(0), float(hopes.max())
    while not gambler.won:
        needed = gambler.runs_to_win(math.exp(min(hope, 100)))
        if needed > max(fresh.within(BET_STEPS), 32) - len(gains):
            return None
        gained = played(min(at_once, math.ceil(needed) + 2))[1][starts[window] :, :, bias].sum(0)
        gambler.bet(np.exp(gained.clip(max=100)))
        gains = np.append(gains, gained)
        hope = float(gains.mean() + gains.std() / math.sqrt(len(gains)))
    assert problem.reference is not None
    source = "its own probabilities" if scouts.weights is not None else problem.reference.name
    message = f"It does not draw by {source}, but {_BIASES[bias]}"
    if (scouts.predictions == scouts.predictions[:, :1]).all():
        message += ". Its draws are the same on every run. If it seeds itself, let it take `rng`"
    fault = Fault("draws", message, game := finding.game.left_to_chance(), None)
    proof = {"runs": gambler.runs, "false_alarm_rate": FALSE_ALARM_RATE}
    return replace(finding, game=game, fault=fault, evidence=proof)
