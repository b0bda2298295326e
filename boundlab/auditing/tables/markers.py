"""Asking about numbers such as -999 or -1, which may have been written for a missing value."""

import math
from collections.abc import Sequence

import numpy as np

from boundlab.advice import option
from boundlab.auditing.tables.forecasts import Forecasts, Values
from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Array

_NINES = [float("9" * n + end) for n in range(2, 10) for end in ("", ".9", ".99")]
_CODES = [888, 8888, 998, 9998, *_NINES]
_INTEGER_LIMITS = [-(2**15), 2**15 - 1, 2**16 - 1, -(2**31), 2**31 - 1]
_MARKERS = [0, -1, -9, -88, -1000, *_CODES, *(-code for code in _CODES), *_INTEGER_LIMITS]
_HUGE = 1e20  # scientific formats fill their gaps with numbers of this size or more
_ENOUGH = 20  # distinct values that show where the data end
_TAIL = 4  # steps between the outermost values, which show how closely they lie
_RECENT = 20  # rounds that show where the outcomes stood
_DEVIATIONS, _CHANCE = 3, 1e-3  # beyond these, zeros are not taken for luck


def require_no_markers(forecasts: Values, scored: Sequence[Values]) -> None:
    """Refuse a usual marker that lies apart from the table's other numbers.

    `scored` has the outcomes and then any predictions, and is empty for a matrix of losses.
    """
    parts = [forecasts, *scored]
    ends = [end.reduce(part.numbers, axis=None) for part in parts for end in (np.fmin, np.fmax)]
    real = _real_values(forecasts, scored)
    if not _are_usual(np.array(ends), real).any():
        return
    values = np.unique(np.concatenate([part.numbers.ravel() for part in parts]))
    values = values[~np.isnan(values)]
    usual = _are_usual(values, real)
    if (~usual).sum() < 2:
        return
    start, stop = int(usual.argmin()), len(values) - int(usual[::-1].argmin())
    while start and not _lies_apart(values[start - 1], values[start:stop]):
        start -= 1
    while stop < len(values) and not _lies_apart(values[stop], values[start:stop]):
        stop += 1
    markers = [float(f"{value:.10g}") for value in (*values[:start], *values[stop:])]
    low, high = values[start], values[stop - 1]
    for part in parts:
        if (found := (part.numbers < low) | (part.numbers > high)).any():
            row, column = np.argwhere(found)[0]
            raise BoundlabError(
                f"{part.origin.of(row, column)}: {part.numbers[row, column]:.10g} may stand for a "
                f"missing value, since the other values lie from {low:g} to {high:g}. "
                f"Give {option('missing', markers)} if it does, or {option('missing', 'none')} "
                "if it is a real value."
            )


def require_known_outcomes(table: Forecasts) -> None:
    """Refuse outcomes of 0 that end a table and may stand for "not yet known".

    The rounds are in the order of play. Outcomes that were ever 0 before, or that take only a few
    values, are never asked about.
    """
    if not table.outcomes:
        return
    outcomes = table.outcomes.numbers[:, 0]
    known = int((outcomes == 0).argmax())
    earlier, zeros = outcomes[:known], len(outcomes) - known
    if outcomes[known:].any() or len(np.unique(earlier)) <= _TAIL:
        return
    recent = earlier[-_RECENT:]
    far = abs(recent.mean()) > _DEVIATIONS * recent.std(ddof=1)
    # This many zeros could fall in so many ways, of which just one puts them all at the end.
    bunched = math.comb(len(outcomes), min(zeros, known, _RECENT)) > 1 / _CHANCE
    if (far or bunched) and not _lead_to_zero(recent, table.advice.numbers[known:]):
        which = "the last outcome is" if zeros == 1 else f"the last {zeros:,} outcomes are"
        raise BoundlabError(
            f"{table.outcomes.origin.of(known)}: {which} 0, though no earlier one is, and the "
            f"experts forecast {np.nanmedian(table.advice.numbers[known:]):.4g}. If 0 stands for "
            f'"not yet known", empty those cells or give {option("missing", 0)}. If it is a real '
            f"outcome, give {option('missing', 'none')}."
        )


def _lead_to_zero(outcomes: Array, forecasts: Array) -> bool:
    """Whether the outcomes dwindle almost to 0, or the forecasts that come after them expect it."""
    least = abs(outcomes).min()
    dwindle = abs(outcomes[-1]) == least <= np.ptp(outcomes) / 3
    return bool(dwindle or np.nanmedian(abs(forecasts)) < least / 2)


def _real_values(forecasts: Values, scored: Sequence[Values]) -> list[int]:
    """Those of 0 and -1 that this table evidently uses as values.

    A loss or an outcome may well be 0, and so may a baseline that never forecasts anything else.
    Outcomes that are all -1 or 1 are signs.
    """
    if not scored:
        return [0]
    outcomes = scored[0].numbers[~np.isnan(scored[0].numbers)]
    zeros = forecasts.numbers == 0
    baseline = (zeros.any(axis=0) & (zeros | np.isnan(forecasts.numbers)).all(axis=0)).any()
    zero = baseline or (outcomes <= 1).any()
    return [0] * bool(zero) + [-1] * bool((abs(outcomes) == 1).all())


def _are_usual(values: Array, real: Sequence[int]) -> Array:
    """Mark the usual markers, including those that were once stored as float32."""
    markers = np.setdiff1d(_MARKERS, real)
    single = markers[abs(markers) < 1e7].astype(np.float32)
    return np.asarray(np.isin(values, [*markers, *single]) | (abs(values) >= _HUGE))


def _lies_apart(marker: float, others: Array) -> bool:
    """Whether a marker is too far beyond the `others`, which are sorted and distinct."""
    low, high = others[0], others[-1]
    gap, spread = max(low - marker, marker - high), max(high - low, abs(high) / 10)
    tail = np.ptp(others[: _TAIL + 1] if marker < low else others[-_TAIL - 1 :])
    isolated = len(others) > _TAIL and gap > 2 * tail
    if marker == 0:
        return bool(low > 0 and isolated and gap > spread / 3)
    if marker < 0 <= low:
        next_whole_number = gap == 1 and not (others % 1).any()
        return bool(marker <= -88 or (not next_whole_number and (isolated or gap > spread / 3)))
    # -1 may be the end of a signed scale, such as a correlation's.
    if marker == -1 and gap <= 1 and spread > 0.1:
        return False
    if len(others) < 3:
        return False
    return bool(gap > 2 * spread or (isolated and len(others) >= _ENOUGH and gap > spread / 2))
