"""The least loss of a path with exactly k shifts, by dynamic programming.

With D[t, k, i] for the paths that end on expert i,

    D[t, k, i] = loss[t, i] + min(D[t-1, k, i], min of D[t-1, k-1, j] over j != i).

The table can be filled a trial at a time or a shift at a time. Neither sweep subtracts, so an
infinite or huge loss spoils no other entry. In the tables the experts are on the first axis.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Floats, Indices

MOST_CELLS = 10**11  # some minutes of work
_MOST_ENTRIES = 10**9  # 8 GB
CACHED_CELLS = 2**15  # numbers that fit in the processor's cache
_FEW_EXPERTS = 6  # among so few, a search for copies does not pay
_LEAST_LOSS = -1e290  # so that no sum overflows to -inf, and then meets +inf

# Maps the least loss of a path that ends on each expert to the least loss with which a path can
# shift to each expert.
EntryRule = Callable[[Floats], Floats]


def checked_count(name: str, value: object, *, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise BoundlabError(f"{name} is {value!r}, but must be an integer, {least} or more.")
    return int(value)


def checked_shape(losses: ArrayLike, *, batch: bool = False) -> Floats:
    """The losses of one game, or with `batch` of any number, as floats."""
    needed = "losses must be a table of real numbers, a row a trial and a column an expert"
    try:
        if np.iscomplexobj(losses):
            raise TypeError("some are complex")
        table = np.asarray(losses, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise BoundlabError(f"{needed}: {error}") from None
    if not (table.ndim >= 2 if batch else table.ndim == 2) or not table.size:
        raise BoundlabError(f"{needed}, with at least one of each. The shape is {table.shape}.")
    return table


def checked_losses(losses: ArrayLike) -> Floats:
    table = checked_shape(losses)
    if not table.min() > _LEAST_LOSS:
        t, i = np.argwhere(~(table > _LEAST_LOSS))[0]
        raise BoundlabError(f"losses[{t}, {i}] is {table[t, i]}, but must be above {_LEAST_LOSS}.")
    return table


def infinite(*shape: int, dtype: Any = float) -> NDArray[Any]:
    """An array of +inf with its longest axis innermost, since NumPy is slow along a short one."""
    longest = shape.index(max(shape))
    stored = list(shape)
    stored[longest], stored[-1] = stored[-1], stored[longest]
    return np.full(stored, np.inf, dtype).swapaxes(longest, -1)


def laid_out(values: NDArray[Any]) -> NDArray[Any]:
    """A copy of `values` in the memory order of `infinite`."""
    longest = values.shape.index(max(values.shape))
    return values.swapaxes(longest, -1).copy().swapaxes(longest, -1)


def as_batch(losses: Floats) -> Floats:
    """Losses of shape (T, ..., n) as (T, n, games)."""
    trials, *batch, n = losses.shape
    return losses.reshape(trials, math.prod(batch), n).swapaxes(1, 2)


def needed_experts(table: Floats) -> Indices | None:
    """For each game of a batch (T, games, n), fewer columns that leave out only spare copies.

    Two copies of an expert are kept, since a path can shift between those as often as among more.
    It is None if some game needs every column.
    """
    T, games, n = table.shape
    if n <= _FEW_EXPERTS:
        return None
    columns = np.ascontiguousarray(table.transpose(1, 2, 0)).view(f"V{T * table.itemsize}")[..., 0]
    order, rows = columns.argsort(axis=1, kind="stable"), np.c_[:games]
    ranked, is_spare = columns[rows, order], np.zeros((games, n), dtype=bool)
    is_spare[rows, order[:, 2:]] = ranked[:, 2:] == ranked[:, :-2]
    spare = is_spare.sum(axis=1).min()
    return is_spare.argsort(axis=1, kind="stable")[:, : n - spare] if spare else None


def columns_of(table: Floats, experts: Indices | None) -> Floats:
    """A batch (T, games, n) with only these `experts` of each game, or with all."""
    return table if experts is None else table[:, np.c_[: len(experts)], experts]


def without_copies(losses: Floats) -> Floats:
    return columns_of(losses, needed_experts(losses))


def least_of_others(values: NDArray[Any]) -> NDArray[Any]:
    """For each expert, the least value among the other experts. The result may be a view."""
    n = len(values)
    if n == 1:
        return np.full_like(values, np.inf)
    if n == 2:
        return values[::-1]
    if values.size <= min(64 * n, 2048):
        ranked = np.sort(values, axis=0)
        return np.asarray(np.where(values == ranked[0], ranked[1], ranked[0]))
    # Pair the experts off. The least of the others is the smaller of an expert's partner and the
    # least among the other pairs, which is the same problem at half the size.
    half = n // 2
    left, right = values[:half], values[-half:]
    winners = np.empty_like(values[: n - half])
    np.minimum(left, right, out=winners[:half])
    winners[half:] = values[half:-half]
    rivals = least_of_others(winners)
    others = np.empty_like(values)
    np.minimum(rivals[:half], right, out=others[:half])
    np.minimum(rivals[:half], left, out=others[-half:])
    others[half:-half] = rivals[half:]
    return others


def least_of_all(totals: Floats) -> Floats:
    """The `EntryRule` that allows a shift to the same expert, so that k shifts mean at most k."""
    least: Floats = np.minimum.reduce(totals, keepdims=True)
    return least


def by_trial(
    losses: Floats, shifts: int, *, enter: EntryRule = least_of_others
) -> Iterator[Floats]:
    """For losses (T, n, games), yield D[t] as (n, k <= t, games), overwriting the one before."""
    _, n, games = losses.shape
    state = np.full((n, shifts + 1, games), np.inf)
    if n > 16 * (shifts + 1) * games:
        state = laid_out(state)
    state[:, 0] = 0
    for t, loss in enumerate(losses):
        live = state[:, : t + 1]
        if t and shifts:
            np.minimum(live[:, 1:], enter(live)[:, :-1], out=live[:, 1:])
        live += np.ascontiguousarray(loss)[:, None]
        yield live


def by_shift(
    losses: Floats,
    shifts: int,
    *,
    start: Floats | float = 0.0,
    enter: EntryRule = least_of_others,
) -> Iterator[Floats]:
    """For losses (T, n, games), yield D[:, k] as (n, games, T), overwriting the one before.

    A path pays `start` for its first expert.
    """
    losses = laid_out(losses.transpose(1, 2, 0))
    layer = infinite(*losses.shape)
    stays = _stays(layer, losses)
    layer[..., 0] = start + losses[..., 0]
    for k in range(shifts + 1):
        if k:
            np.add(enter(layer)[..., :-1], losses[..., 1:], out=layer[..., 1:])
            layer[..., 0] = np.inf
        for later, earlier, between in stays:
            np.minimum(later, earlier + between, out=later)
        yield layer


def _stays(layer: Floats, losses: Floats) -> list[tuple[Floats, Floats, Floats]]:
    """The 2 log T steps of a parallel prefix scan for x[t] = min(x[t], x[t-1] + losses[t])."""
    trials = layer.shape[-1]
    if trials < 2:
        return []
    steps = [(layer[..., 1::2], layer[..., :-1:2], losses[..., 1::2])]
    steps += _stays(layer[..., 1::2], losses[..., :-1:2] + losses[..., 1::2])
    if trials > 2:
        steps.append((layer[..., 2::2], layer[..., 1:-1:2], losses[..., 2::2]))
    return steps


def _quicker_by_shift(losses: Floats, shifts: int) -> bool:
    """Compare rough times, in nanoseconds. A scan makes fewer calls but more passes."""
    trials, n, _ = losses.shape
    step = 3000 * n.bit_length()
    scan = (shifts + 2) * (step + 3000 * trials.bit_length() + 3 * losses.size)
    return scan < trials * step and losses.size <= 2**23


def _groups(losses: Floats, shifts: int) -> Iterator[slice]:
    """The games, in groups whose state fits in the processor's cache."""
    _, n, games = losses.shape
    size = max(16, CACHED_CELLS // (n * (shifts + 1)))
    return (slice(first, first + size) for first in range(0, games, size))


def final_table(losses: Floats, shifts: int, *, enter: EntryRule = least_of_others) -> Floats:
    """D on the last trial, as (n, shifts + 1, games), for losses (T, n, games)."""
    trials, n, games = losses.shape
    if losses.size * shifts > MOST_CELLS:
        raise BoundlabError(
            f"T * n * shifts is {losses.size * shifts:.1e}, and the limit is {MOST_CELLS:.0e}. "
            "Ask for fewer shifts, or put a price on them with comparators.penalised_path."
        )
    table = np.full((n, shifts + 1, games), np.inf)
    shifts = min(shifts, trials - 1)
    if _quicker_by_shift(losses, shifts):
        for k, layer in enumerate(by_shift(losses, shifts, enter=enter)):
            table[:, k] = layer[..., -1]
        return table
    for group in _groups(losses, shifts):
        states = by_trial(losses[..., group], shifts, enter=enter)
        table[:, : shifts + 1, group] = deque(states, maxlen=1).pop()
    return table


def shift_table(losses: ArrayLike, shifts: int) -> Floats:
    """The least loss on each prefix among paths with exactly k shifts, or +inf if there is none.

    Args:
        losses: An array of shape (T, ..., n).
        shifts: The largest k.

    Returns:
        An array of shape (T, ..., shifts + 1).

    Example:
        >>> shift_table([[0, 1], [1, 0]], 1).tolist()
        [[0.0, inf], [1.0, 0.0]]
    """
    batch = as_batch(losses := checked_shape(losses, batch=True))
    shifts = checked_count("shifts", shifts, least=0)
    if (entries := len(batch) * (shifts + 1) * batch.shape[2]) > _MOST_ENTRIES:
        raise BoundlabError(
            f"The table would have {entries:.1e} entries, and the limit is {_MOST_ENTRIES:.0e}. "
            "Ask for fewer shifts, or put a price on them with comparators.penalised."
        )
    table = infinite(len(batch), shifts + 1, batch.shape[2])
    possible = min(shifts, len(batch) - 1)
    if _quicker_by_shift(batch, possible):
        for k, layer in enumerate(by_shift(batch, possible)):
            table[:, k] = layer.min(axis=0).T
    else:
        for group in _groups(batch, possible):
            for t, state in enumerate(by_trial(batch[..., group], possible)):
                table[t, : t + 1, group] = np.minimum.reduce(state)
    return table.swapaxes(1, 2).reshape(*losses.shape[:-1], shifts + 1)
