"""The deterministic learners: Follow the Leader, and Weighted Majority with its relatives.

A tie decides their predictions, so each compares exactly. Their theorems are in bounds/theorems.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from flint import ctx, fmpq_poly

from boundlab.core.losses import BOUNDED_LOSSES
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.formulas import Formula
from boundlab.formulas.parameters import Parameters
from boundlab.learners.algorithm import BETWEEN_LOOKS, WIDE, Algorithm, Rows, State, Totals, zeros
from boundlab.learners.builtin import BuiltIn, Recipe
from boundlab.learners.engine import AlgorithmPlayer
from boundlab.numerics.arrays import (
    Array,
    Undecided,
    for_speed,
    in_balls,
    leader,
    least,
    like,
    lowest,
    running_totals,
    summands,
)
from boundlab.numerics.quick import quick_dot, quick_exp, quick_sum
from boundlab.numerics.weights import Weights

# Rounding moves a vote by far less than this share of the total weight.
_CLOSE = 1e-9
# The advice and the outcome on each trial.
_Trials = Iterable[tuple[Array, float]]


class FollowTheLeader(Totals):
    """All the weight is on the first expert with the least loss."""

    def start(self, game: Sequence) -> State:
        return summands(zeros(game))

    def increments(self, losses: Array, t: Any) -> tuple[Array, ...]:
        return summands(losses)

    def weights(self, state: State, t: Any, present: Array | None = None) -> Weights:
        chosen = np.arange(state[0].shape[-1]) == leader(state, present)[..., None]
        return Weights(like(state[0], chosen.astype(float)))

    @property
    def streams_from(self) -> float:
        return WIDE

    def mean_losses(self, state: State, trials: range, rows: Rows) -> tuple[Any, State]:
        lost, state = [], tuple(part.copy() for part in state)
        for losses in map(rows, trials):
            lost.append(losses[leader(state)])
            for part, gain in zip(state, summands(losses), strict=True):
                part += gain
        return lost, state


@dataclass
class Ballot(Weights):
    """Weights that also keep each expert's exponent of beta, so that a close vote can be exact.

    A weight is proportional to count * beta^level. An expert with an infinite level does not vote.
    `levels` gives them for the votes that are chosen.
    """

    levels: Callable[[Array], Array] = field(kw_only=True)


@dataclass(frozen=True)
class WeightedVote(Algorithm):
    """A vote in which each mistake multiplies a weight by beta, which is 1 for Majority Vote.

    The state is the number of mistakes, which floats hold exactly, so it needs no balls.
    """

    beta: Formula  # a constant
    log_beta: float
    masses: tuple[int, ...] | None

    def start(self, game: Sequence) -> State:
        return (for_speed(np.zeros(game.advice.shape[1:])),)

    def update(self, state: State, losses: Array, t: int) -> State:
        return (state[0] + losses.astype(float, copy=False),)

    def sweep(self, state: State, losses: Array, first: int) -> tuple[State, State]:
        totals = running_totals(state[0], losses.astype(float, copy=False))
        return (totals[:-1],), (totals[-1],)

    def _levels(self, state: State, present: Array | None) -> Array:
        return np.asarray(state[0] if present is None else np.where(present, state[0], np.inf))

    def weights(self, state: State, t: Any, present: Array | None = None) -> Weights:
        levels = self._levels(state, present)
        levels = levels - least(levels)
        logs = levels * self.log_beta if self.log_beta else np.where(levels < np.inf, 0.0, -np.inf)
        if self.masses:
            logs = logs + np.array([math.log(count) for count in self.masses])
        weights = Weights.from_logs(logs)
        return Ballot(weights.masses, weights.logs, weights.sums, levels=levels.__getitem__)

    def predict(self, setting: Setting, weights: Weights, advice: Array, eta: Any) -> Array:
        assert isinstance(weights, Ballot)
        said = advice.astype(float, copy=False)
        margin = 2 * weights.mean(said) - 1
        votes, close = np.array(margin > -_CLOSE), abs(margin) < _CLOSE
        if close.any():
            votes[close] = self._recount(
                weights.levels(close), 2 * said[close] - 1, in_balls(advice)
            )
        return like(advice, votes.astype(float))

    def votes(self, state: State, trials: _Trials, setting: Setting) -> tuple[list[Any], State]:
        """A stream of one game's votes. Only differences between the experts' mistakes matter."""
        levels, masses, votes = state[0].copy(), np.empty_like(state[0]), []
        add_up, dot = quick_sum(levels), quick_dot(levels)
        between_centrings = max(1, int(BETWEEN_LOOKS / max(-self.log_beta, 1)))
        for t, (said, outcome) in enumerate(trials):
            if not t % between_centrings:
                levels -= lowest(levels)
                exp = quick_exp(levels * self.log_beta)
            exp(np.multiply(levels, self.log_beta, masses), masses)
            if abs(margin := 2 * dot(masses, said) / add_up(masses) - 1) < 2 * _CLOSE:
                votes.append(self.predict(setting, self.weights((levels,), None), said, None))
            else:
                votes.append(margin > 0)
            (np.subtract if outcome else np.add)(levels, said, levels)
        return votes, (levels,)

    def _recount(self, levels: Array, sides: Array, certain: bool) -> Array:
        """Whether 1 wins each close vote, in exact arithmetic. A tie goes to 1.

        A vote that cannot be decided raises Undecided if `certain`, and otherwise counts as a tie.
        """
        votes, doubtful = np.ones(len(levels), dtype=bool), np.arange(len(levels))
        if not self.masses:  # most ties pair each voter with an opponent of the same weight
            yes, no = (np.sort(np.where(sides == side, levels, np.inf)) for side in (1, -1))
            doubtful = np.flatnonzero((yes != no).any(axis=-1))
        if doubtful.size and isinstance(beta := self.beta.exact({}), Fraction):
            # The margin is a multiple of denominator^-depth. Where that unit is too large to hide
            # in a close vote, the vote is an exact tie.
            depth = -least(np.where(levels < np.inf, -levels, 0))[doubtful, 0]
            n = sum(self.masses) if self.masses else levels.shape[-1]
            finest = -depth * math.log(beta.denominator) - math.log(n)
            doubtful = doubtful[finest < math.log(2 * _CLOSE)]
        for row in doubtful:
            wins = self._exact_vote(levels[row].tolist(), sides[row].tolist())
            if wins is None and certain:
                raise Undecided
            votes[row] = wins is not False
        return votes

    def _exact_vote(self, levels: list[float], sides: list[float]) -> bool | None:
        net: Counter[int] = Counter()
        for level, side, count in zip(levels, sides, self.masses or [1] * len(sides), strict=True):
            if level < math.inf:
                net[int(level)] += int(side) * count
        terms = sorted((level, count) for level, count in net.items() if count)
        for bits in (128, 1024, 16384):
            with ctx.workprec(bits):
                if (wins := _wins(terms, self.beta.exact({}))) is not None:
                    return wins
            if self._is_root(terms):
                return True
        return None

    def _is_root(self, terms: list[tuple[int, int]]) -> bool:
        """Whether the sum of count * beta^level is exactly 0, which no ball can show."""
        if self._minimal_polynomial is None:
            return False
        coefficients = [0] * (terms[-1][0] + 1)
        for level, count in terms:
            coefficients[level] = count
        return not fmpq_poly(coefficients) % self._minimal_polynomial

    @cached_property
    def _minimal_polynomial(self) -> fmpq_poly | None:
        import sympy

        try:
            polynomial = sympy.minimal_polynomial(self.beta.expr, polys=True)
        except (sympy.polys.polyerrors.NotAlgebraic, NotImplementedError):
            return None
        return fmpq_poly([int(each) for each in reversed(polynomial.all_coeffs())])


def _wins(terms: list[tuple[int, int]], beta: Any) -> bool | None:
    """Whether the sum of count * beta^level is at least 0, or None if balls cannot tell.

    `terms` is sorted by level, so the sum can stop once the rest cannot change its sign.
    """
    margin: Any = 0
    voters, base = sum(abs(count) for _, count in terms), 0
    for level, count in terms:
        if margin == 0:
            base = level
        elif abs(margin) > voters * beta ** min(level - base, 4096):
            break
        margin += count * beta ** (level - base)
    return True if margin >= 0 else False if margin < 0 else None


@dataclass(frozen=True)
class MajorityVote(WeightedVote):
    """With beta = 1, a stream need only count the votes."""

    def votes(self, state: State, trials: _Trials, setting: Setting) -> tuple[list[Any], State]:
        add_up = quick_sum(state[0])
        return [2 * add_up(said) >= len(said) for said, _ in trials], state


@dataclass(frozen=True)
class Halving(WeightedVote):
    """A majority vote among the experts with no mistake. Once all have erred, it starts afresh."""

    def update(self, state: State, losses: Array, t: int) -> State:
        out = np.maximum(state[0], losses.astype(float, copy=False))
        return (out - least(out),)

    def sweep(self, state: State, losses: Array, first: int) -> tuple[State, State]:
        """One game is quicker with a table of who is out."""
        if losses.ndim > 2:
            return Algorithm.sweep(self, state, losses, first)
        out = np.concatenate([state[0][None] != 0, losses != 0])
        for before, now in pairwise(out):
            now |= before
            if np.count_nonzero(now) == len(now):
                now[:] = False
        return (out[:-1],), (out[-1] * 1.0,)

    def weights(self, state: State, t: Any, present: Array | None = None) -> Weights:
        if self.masses or present is not None:
            return super().weights((state[0] * 1.0,), t, present)
        pool = Weights.from_masses((state[0] == 0).astype(float))
        return Ballot(
            pool.masses, None, pool.sums, levels=lambda x: np.where(state[0][x], np.inf, 0)
        )

    def votes(self, state: State, trials: _Trials, setting: Setting) -> tuple[list[Any], State]:
        pool, votes = state[0] == 0, []
        for said, outcome in trials:
            voters, ayes = np.count_nonzero(pool), (said == 1) & pool
            votes.append(2 * (count := np.count_nonzero(ayes)) >= voters)
            pool = ayes if outcome else pool ^ ayes
            pool = ~pool if count == (0 if outcome else voters) else pool
        return votes, (1.0 - pool,)

    def _levels(self, state: State, present: Array | None) -> Array:
        levels = super()._levels(state, present)
        return np.where(levels == least(levels), 0.0, np.inf)


def _vote(kind: type[WeightedVote], beta: str) -> Recipe:
    def recipe(game: Sequence, setting: Setting, p: Parameters) -> Algorithm:
        formula = p.formula(beta)
        constant = formula.substitute({name: Formula.of(p.point[name]) for name in formula.symbols})
        return kind(constant, p.rounded(f"ln({beta})"), game.masses)

    return recipe


class _VotingPlayer(AlgorithmPlayer):
    algorithm: WeightedVote

    def streams(self, game: Sequence) -> bool:
        only_counts = isinstance(self.algorithm, MajorityVote | Halving)
        return not game.masses and (only_counts or game.columns >= WIDE)

    def stream(self, block: Sequence, rows: Rows) -> tuple[Array, Array]:
        trials = ((rows(t), y) for t, y in enumerate(block.outcomes.tolist(), self.t))
        votes, self.state = self.algorithm.votes(self.state, trials, self.setting)
        made, self.t = np.array(votes, dtype=float), self.t + block.T
        return made, block.loss.of(block.outcomes, made)


class _Voter(BuiltIn):
    player_type = _VotingPlayer


_voter = partial(_Voter, scored_by=("zero-one",), predictions=("vote",), crowds=True)

LEARNERS = (
    BuiltIn(
        "follow-the-leader",
        "copies the expert with the least loss so far",
        lambda game, setting, p: FollowTheLeader(),
        scored_by=BOUNDED_LOSSES,
        predictions=("draw",),
        crowds=True,
    ),
    _voter("majority-vote", "votes with equal weights", _vote(MajorityVote, "1")),
    _voter("halving", "votes among the experts with no mistake", _vote(Halving, "1")),
    _voter(
        "weighted-majority",
        "votes by weight, and multiplies a wrong expert's weight by beta",
        _vote(WeightedVote, "beta"),
        {"beta": "1/2"},
    ),
)
