"""Viterbi's algorithm for the least loss + penalty * shifts, and the lower bounds that it gives.

NumPy orders complex numbers by real part first. So with `penalty + 1j` for the penalty, the same
recursion carries each path's number of shifts in the imaginary part.

The bounds are Lagrangian, and call the penalty a price. At any price p, a path with exactly k
shifts loses at least min(loss + p * shifts) - p * k. For p >= 0, so does a path with fewer. One
Viterbi pass is k times cheaper than the table for k shifts.
"""

import math
from collections.abc import Iterator
from functools import cache
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundlab.comparators.partitions.tables import (
    as_batch,
    checked_losses,
    checked_shape,
    final_table,
    infinite,
    laid_out,
    least_of_others,
)
from boundlab.core.partition import Partition
from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Floats, Indices

_CHUNK_CELLS = 2**17


def penalised(losses: ArrayLike, penalty: float) -> tuple[Floats, Indices]:
    """For every prefix, the loss and the shifts of a path that minimises loss + penalty * shifts.

    Args:
        losses: An array of shape (T, ..., n).
        penalty: The price of a shift. It may be zero, negative or +inf.

    Returns:
        The losses and the shifts, each of shape (T, ...). A loss is as accurate as its penalised
        total.

    Example:
        >>> loss, shifts = penalised([[0, 1], [1, 0]], 0.5)
        >>> loss.tolist(), shifts.tolist()
        ([0.0, 0.0], [0, 1])
    """
    losses, penalty = checked_shape(losses, batch=True), _checked_penalty(penalty)
    totals, shifts = least_totals(as_batch(losses), penalty)
    if penalty < np.inf:  # rounding must not take a loss of 0 below that
        totals = totals - penalty * shifts
        totals[(totals < 0) & (totals > -1e-9 * abs(penalty) * shifts)] = 0
    return totals.reshape(losses.shape[:-1]), shifts.reshape(losses.shape[:-1])


def _checked_penalty(penalty: float) -> float:
    if not isinstance(penalty, Real) or not penalty > -np.inf:
        raise BoundlabError(f"penalty is {penalty!r}, but must be a number above -inf.")
    return float(penalty)


def least_totals(losses: Floats, penalty: float) -> tuple[Floats, Indices]:
    """The least penalised total on each prefix of losses (T, n, games), and its shifts."""
    _, n, games = losses.shape
    if penalty >= 0 and games == 1 and n >= 200:
        return _many_experts(losses[..., 0], penalty)
    if penalty >= 0 and games * n >= 600:
        return _many_games(losses, penalty)
    best = np.concatenate([chunk.min(axis=1) for chunk in _sweep(losses, complex(penalty, 1))])
    return best.real, np.where(best.real < np.inf, best.imag, 0).astype(np.intp)


def penalised_path(losses: ArrayLike, penalty: float) -> Partition:
    """The path that minimises loss + penalty * shifts. It needs a bit of memory for each loss.

    Args:
        losses: An array of shape (T, n).
        penalty: The price of a shift.

    Returns:
        The path, which is also the best among those with its own number of shifts.

    Example:
        >>> penalised_path([[0, 1], [1, 0]], 0.5).path.tolist()
        [0, 1]
    """
    losses, penalty = checked_losses(losses), _checked_penalty(penalty)
    leaders, runners_up, overtaken = [], [], []
    for chunk in _sweep(losses[..., None], penalty):
        totals = chunk[..., 0].T
        entry = _entry(totals, penalty)
        overtaken.append(np.packbits((entry < totals).T, axis=1))
        leaders.append(totals.argmin(axis=0))
        if penalty < 0:  # otherwise a leader never gains by a shift
            rivals = np.arange(len(totals))[:, None] != leaders[-1]
            runners_up.append(np.where(rivals, totals, np.inf).argmin(axis=0))
    leader, runner_up = np.concatenate(leaders), np.concatenate(runners_up or leaders)
    bits = np.concatenate(overtaken)

    @cache
    def entered_after(expert: int) -> bytes:
        return (bits[:, expert // 8] >> (7 - expert % 8) & 1).tobytes()

    path, stop, expert = np.empty(len(losses), np.intp), len(losses), int(leader[-1])
    while stop:
        last = entered_after(expert).rfind(1, 0, stop - 1)
        path[last + 1 : stop] = expert
        stop, expert = last + 1, int(runner_up[last] if leader[last] == expert else leader[last])
    return Partition.along(losses, path)


def penalised_paths(losses: Floats, penalty: float) -> Indices:
    """Such a path for each game of a batch (T, ..., n), at a penalty that is not negative."""
    totals = np.concatenate([chunk.copy() for chunk in _sweep(as_batch(losses), penalty)])
    T, _, games = totals.shape
    # A path comes to an expert just after the last trial on which that one trailed by the penalty.
    trials = np.arange(1, T + 1, dtype=np.int32)[:, None, None]
    entered = np.maximum.accumulate((totals > totals.min(axis=1, keepdims=True) + penalty) * trials)
    leaders, ends = np.zeros((T, games), np.intp), np.full((T, games), T - 1)
    game, last = np.arange(games), np.full(games, T - 1)
    while len(game):  # back through the sections of every game at once
        leaders[last, game] = expert = totals[last, :, game].argmin(axis=-1)
        ends[last, game] = last
        first = entered[last, expert, game]
        game, last = game[first > 0], first[first > 0] - 1
    paths = np.take_along_axis(leaders, np.minimum.accumulate(ends[::-1])[::-1], axis=0)
    return np.asarray(paths.reshape(losses.shape[:-1]))


def _sweep(losses: Floats, penalty: complex) -> Iterator[NDArray[Any]]:
    """The least penalised total that ends on each expert, as (trials, n, games), chunk by chunk."""
    trials, n, games = losses.shape
    state = np.zeros_like(infinite(n, games), np.result_type(penalty, float))
    length = max(1, _CHUNK_CELLS // max(1, n * games))
    for first in range(0, trials, length):
        chunk = losses[first : first + length]
        thin = len(chunk) >= 48 and n * n * games <= 400
        totals = (_in_blocks if thin else _in_turn)(state, chunk, penalty, fresh=first == 0)
        state = totals[-1]
        yield totals


def advance(totals: NDArray[Any], loss: Floats, penalty: complex) -> None:
    """Move `totals` on by a trial that is not the first, in place."""
    np.minimum(totals, _entry(totals, penalty), out=totals)
    totals += loss


def _entry(totals: NDArray[Any], penalty: complex) -> Any:
    """The least total with which a path can shift to each expert.

    A shift from an expert to itself needs ruling out only if the penalty is negative.
    """
    return (least_of_others(totals) if penalty.real < 0 else np.minimum.reduce(totals)) + penalty


def _in_turn(state: NDArray[Any], losses: Floats, penalty: complex, *, fresh: bool) -> NDArray[Any]:
    """The totals after each trial, one trial at a time. `fresh` says that the game starts here."""
    totals = np.empty((len(losses), *state.shape), state.dtype)
    for t, (now, loss) in enumerate(zip(totals, losses, strict=True)):
        np.minimum(state, np.inf if fresh and t == 0 else _entry(state, penalty), out=now)
        now += loss
        state = now
    return totals


def _in_blocks(
    state: NDArray[Any], losses: Floats, penalty: complex, *, fresh: bool
) -> NDArray[Any]:
    """`_in_turn` in about sqrt(T) NumPy calls, by advancing blocks of trials side by side.

    It does n times the arithmetic, so it pays only with few experts and games.
    """
    opening = _in_turn(state, losses[:1], penalty, fresh=fresh)
    trials, n, games = losses[1:].shape
    length = math.isqrt(trials // 3) + 1
    count = -(-trials // length)
    padded = np.zeros((count * length, n, games))
    padded[:trials] = losses[1:]
    blocks = padded.reshape(count, length, n, games).transpose(1, 2, 0, 3).copy()

    # across[j, i, b]: the least total for crossing block b from expert i to expert j.
    across = np.full((n, n, count, games), np.inf, state.dtype)
    across[np.diag_indices(n)] = 0
    for loss in blocks:
        advance(across, loss[:, None], penalty)
    starts = np.empty((n, count, games), state.dtype)
    starts[:, 0] = opening[0]
    for b in range(1, count):
        np.minimum.reduce(across[:, :, b - 1] + starts[:, b - 1], axis=1, out=starts[:, b])
    totals = _in_turn(starts, blocks, penalty, fresh=False).transpose(2, 0, 1, 3)
    return np.concatenate([opening, totals.reshape(-1, n, games)[:trials]])


def _many_games(losses: Floats, penalty: float) -> tuple[Floats, Indices]:
    """In a large batch, small integers carry the counts faster than complex numbers."""
    trials, n, games = losses.shape
    totals = laid_out(np.zeros((n, games)))
    counts = np.zeros_like(totals, np.min_scalar_type(-trials - 1))
    best, shifts = np.zeros((trials + 1, games)), np.zeros((trials + 1, games), counts.dtype)
    for t, loss in enumerate(losses):
        entry = best[t] + penalty
        counts += (entry < totals) * (shifts[t] + 1 - counts)
        np.minimum(totals, entry, out=totals)
        totals += loss
        totals.min(axis=0, out=best[t + 1])
        ((totals == best[t + 1]) * counts).max(axis=0, out=shifts[t + 1])
    return best[1:], shifts[1:].astype(np.intp)


def _many_experts(losses: Floats, penalty: float) -> tuple[Floats, Indices]:
    """For one game (T, n) with many experts: count shifts only along each trial's best path."""
    trials, n = losses.shape
    totals, last_led = np.zeros(n), np.zeros(n, np.intp)
    best, shifts = np.zeros(trials + 1), np.zeros(trials + 1, np.intp)
    for t, loss in enumerate(losses, 1):
        np.minimum(totals, best[t - 1] + penalty, out=totals)
        totals += loss
        leader = totals.argmin()
        start = since = last_led[leader]
        if since < t - 1:  # its best path stayed since it last led, or came from a later leader
            ways = best[since:t] + losses[since:t, leader][::-1].cumsum()[::-1]
            ways[1:] += penalty
            start += ways.argmin()
        best[t], shifts[t], last_led[leader] = totals[leader], shifts[start] + (start > since), t
    return best[1:, None], shifts[1:, None]


def fair_price(losses: Floats, shifts: int, *, exactly: bool) -> float:
    """A price at which the best path through losses (T, n) has about that many shifts."""
    curve = final_table(losses[..., None], shifts + 2).min(axis=(0, 2))
    if curve[shifts] == np.inf:
        return 0.0
    saved = [(loss - curve[shifts]) / (shifts - k) for k, loss in enumerate(curve) if k != shifts]
    ends = [min(saved[:shifts], default=np.inf), max(saved[shifts:])]
    finite = [float(end) for end in ends if np.isfinite(end)] or [0.0]
    price = sum(finite) / len(finite)
    return price if exactly else max(price, 0.0)


def pool_bounds(losses: Floats, pools: Indices, shifts: int, price: float) -> Floats:
    """A lower bound on the paths within each row of `pools`."""
    members = laid_out(pools.T)
    totals = losses[0, members]
    for loss in losses[1:]:
        advance(totals, loss.take(members), price)
    return _without_price(totals.min(axis=0), shifts, price)


def expert_bounds(losses: Floats, shifts: int, price: float) -> tuple[Floats, int]:
    """A lower bound on the paths that use each expert, and the best path's shifts at `price`."""
    backwards, bought = least_totals(losses[::-1, :, None], price)
    onwards = np.append(backwards[-2::-1, 0] + price, 0)  # on leaving an expert after trial t
    totals = losses[0].copy()
    bounds = totals + onwards[0]
    for loss, rest in zip(losses[1:], onwards[1:], strict=True):
        advance(totals, loss, price)
        np.minimum(bounds, totals + rest, out=bounds)
    return _without_price(bounds, shifts, price), int(bought[-1, 0])


def bound_without(losses: Floats, expert: int, shifts: int, price: float) -> float:
    """A lower bound on the paths that never use `expert`."""
    totals = losses[0].copy()
    totals[expert] = np.inf
    for loss in losses[1:]:
        advance(totals, loss, price)
        totals[expert] = np.inf
    return float(_without_price(totals, shifts, price).min())


def _without_price(totals: Floats, shifts: int, price: float) -> Floats:
    """Subtract price * shifts, and a margin for its rounding, which can dwarf the losses."""
    return totals - price * shifts - abs(price) * shifts * 1e-12
