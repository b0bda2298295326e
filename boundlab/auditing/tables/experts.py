"""Which columns of a table are experts. A date or an identifier is never taken for one."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from boundlab.advice import option
from boundlab.auditing.tables.forecasts import Forecasts
from boundlab.auditing.tables.names import (
    folded,
    listing,
    names_a_date,
    names_a_dimension,
    names_a_statistic,
    names_an_index,
    words,
)
from boundlab.auditing.tables.raw_table import RawTable
from boundlab.auditing.tables.time_columns import are_dotted_months
from boundlab.errors import BoundlabError
from boundlab.numerics.arrays import Array

_FAR = 10  # a column this many times the outcomes' spread away from them is in other units
_TIMES = 3  # so is one this many times smaller or larger than every outcome
_FOLLOWS = 0.5  # the correlation above which a column follows the outcome
_SAMPLE = 20_000  # rows that show how a column stands to the outcome
_CHANCE = 7  # a pattern that lasts for more rows than this is not taken for chance


def named_experts(raw: RawTable, names: Sequence[str], taken: Collection[int]) -> list[int]:
    """The columns with these names. The name of a matrix stands for all of its columns."""
    columns: list[int] = []
    for name in names:
        parts = [] if raw.has(name) else _parts(raw, name)
        columns += parts or [raw.find(name)]
    seen = set(taken)
    for column in columns:
        if column in seen:
            raise BoundlabError(
                f"The column {raw.names[column]!r} is named twice. Take it out of "
                f"{option('experts')}."
            )
        seen.add(column)
    return columns


def _parts(raw: RawTable, matrix: str) -> list[int]:
    start = f"{folded(matrix)}["
    return [i for i, name in enumerate(raw.names) if folded(name).startswith(start)]


def likely_experts(
    raw: RawTable, taken: Collection[int], outcomes: Array | None
) -> tuple[list[int], list[str]]:
    """Guess the columns of forecasts, with a note on those left out. A doubtful one is an error."""
    names, free = raw.names, [i for i in range(len(raw.columns)) if i not in taken]
    numeric = [i for i in free if raw.is_numeric(i)]
    values = dict(zip(numeric, raw.numbers(numeric).T, strict=True))
    present = {column: cells[~np.isnan(cells)] for column, cells in values.items()}
    numeric = [
        i for i in numeric if len(present[i]) and not _is_index(raw, i, present[i], outcomes)
    ]
    numeric = [i for i in numeric if not are_dotted_months(present[i])]
    scale = outcomes
    if scale is None and len(numeric) > 2:  # with no outcome, the median column sets the scale
        scale = sorted((present[i] for i in numeric), key=_median)[len(numeric) // 2]
    votes = all(_is_binary(present[i]) for i in numeric)  # a 0/1 expert may well be perfect
    event = outcomes is not None and _is_binary(outcomes)
    strays = [] if outcomes is None else _strays(raw, {i: values[i] for i in numeric}, outcomes)
    doubts = {}
    for column in numeric:
        if _names_an_index(raw, column) or _counts(present[column]):
            doubts[column] = "may be a time or an index"
        elif names_a_dimension(names[column]) and _is_coarse(present[column]):
            doubts[column] = "may say what is forecast"
        elif scale is not None and _far(present[column], scale):
            doubts[column] = "is on another scale" + " than the outcome's 0 or 1" * event
        elif outcomes is not None and not votes and _restates(values[column], outcomes):
            doubts[column] = "restates the outcome"
        elif column in (numeric[0], numeric[-1]) and _adds_up(column, numeric, values):
            doubts[column] = "is the sum of the other columns"
        elif column in strays:
            doubts[column] = "does not look like a forecast of the outcome"
    chosen = [i for i in numeric if i not in doubts]
    if doubts or not chosen:
        why = listing([f"{names[i]!r} {doubt}" for i, doubt in doubts.items()], 3)
        honest = [i for i in numeric if outcomes is None or not _is_affine(values[i], outcomes)]
        far = [i for i in honest if "scale" in doubts.get(i, "")]  # percentages, for an event
        hinted = [i for i in chosen if i in honest] or (far if event else chosen or numeric)
        hint = f"or name them, as in {option('experts', _named(raw, hinted))}"
        raise BoundlabError(
            f"Which columns are experts? {why or _no_numbers(raw, free)}. For a long table give "
            f"{option('round')}, {option('expert')} and {option('forecast')}"
            + (f", {hint}" if hinted else ".")
        )
    unnamed = [i for i in free if raw.header and not raw.header[i] and not raw.sample(i)]
    left = [names[i] for i in sorted({*free} - {*chosen, *unnamed})]
    return chosen, [f"Not taken for experts: {listing(left)}."] if left else []


def require_no_copy_of_outcome(table: Forecasts) -> None:
    """A long table often lists the outcome among its models. A 0/1 expert may well be perfect."""
    advice = table.advice.numbers
    if table.outcomes is None or _is_binary(advice):
        return
    copies = [_restates(column, table.outcomes.numbers) for column in advice.T]
    others = [name for name, copy in zip(table.experts, copies, strict=True) if not copy]
    if any(copies):
        raise BoundlabError(
            f"Which are the experts? {table.experts[copies.index(True)]!r} restates the outcome. "
            f"Remove its rows, or name the experts: {option('experts', ','.join(others) or None)}"
        )


def _named(raw: RawTable, columns: Sequence[int]) -> str:
    """The columns as a value for `experts`: by name, or by number if the name is ambiguous."""
    counts = Counter(map(folded, raw.names))
    names = ((i, raw.names[i]) for i in columns)
    plain = ((i, name, counts[folded(name)] == 1 and "," not in name) for i, name in names)
    return ",".join(name if clear else str(i + 1) for i, name, clear in plain)


def _no_numbers(raw: RawTable, free: Sequence[int]) -> str:
    """Say that no column holds numbers, and quote a cell that may have been meant as one.

    The cell is from the last column of text, since dates and names tend to come first.
    """
    worded = [i for i in free if raw.is_text(i) and raw.sample(i) and not raw.is_numeric(i)]
    cells = [f": {raw.names[i]!r} has {raw.sample(i)[0].strip()[:60]!r}" for i in worded[-1:]]
    return "".join(["No other column holds numbers", *cells])


def _is_index(raw: RawTable, column: int, values: Array, outcomes: Array | None) -> bool:
    """Whether both the name and the values of a column say that it is a time or an identifier.

    The name alone is not enough, since a column such as last_week may well be a forecast.
    """
    if not _names_an_index(raw, column) or (values % 1).any() or values.max() <= 1:
        return False
    name, steps = raw.names[column], np.diff(values)
    wanders = (steps > 0).any() and (steps < 0).any()
    on_scale = outcomes is not None and not _is_binary(outcomes) and not _far(values, outcomes)
    return not (names_a_date(name) and len(words(name)) > 1 and wanders and on_scale)


def _counts(values: Array) -> bool:
    """Whether whole numbers move one way, by equal steps or for longer than chance would."""
    steps = np.diff(values)
    if len(steps) < 2 or (values % 1).any() or not ((steps > 0).all() or (steps < 0).all()):
        return False
    return len(values) > _CHANCE or bool((steps == steps[0]).all())


def _median(values: Array) -> float:
    return float(np.median(values))


def _names_an_index(raw: RawTable, column: int) -> bool:
    return raw.header is not None and names_an_index(raw.header[column])


def _is_binary(values: Array) -> bool:
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def _is_coarse(values: Array) -> bool:
    return 2 * len(np.unique(values)) <= len(values)


def _both_known(values: Array, outcomes: Array) -> tuple[Array, Array]:
    known = ~np.isnan(values + outcomes.ravel())
    return values[known], outcomes.ravel()[known]


def _restates(values: Array, outcomes: Array) -> bool:
    """Whether a column is the outcome, or 1 less the outcome."""
    x, y = _both_known(values, outcomes)
    return len(y) > _CHANCE and np.ptp(y) > 0 and bool((x == y).all() or (x == 1 - y).all())


def _adds_up(column: int, columns: Sequence[int], values: Mapping[int, Array]) -> bool:
    """Whether a column is a total of two or more others, up to rounding."""
    if len(others := [values[i][:_SAMPLE] for i in columns if i != column]) < 2:
        return False
    x, y = _both_known(values[column][:_SAMPLE], np.nansum(others, axis=0))
    return len(np.unique(y)) > _CHANCE and bool(abs(x - y).max() <= 0.01 * np.ptp(y))


def _is_affine(values: Array, outcomes: Array) -> bool:
    """Whether a column is the outcome in other units, its negative or its complement."""
    x, y = _both_known(values, outcomes)
    if len(y) < 3 or not (np.ptp(x) and np.ptp(y)):
        return False
    return bool(np.isclose(abs(np.corrcoef(x, y)[0, 1]), 1, rtol=0, atol=1e-9))


def _strays(raw: RawTable, columns: Mapping[int, Array], outcomes: Array) -> list[int]:
    """The columns that plainly measure something else. Being noisy or biased is not enough.

    Such a column has another order of size. Or it fails to follow the outcome where another column
    does, and either lies beyond the outcomes' range or has a name such as error.
    """
    some = slice(None, None, 1 + len(outcomes) // _SAMPLE)
    pairs = {i: _both_known(values[some], outcomes[some]) for i, values in columns.items()}
    pairs = {i: (x, y) for i, (x, y) in pairs.items() if len(y) > _CHANCE and np.ptp(y)}
    varying = [i for i, (x, _) in pairs.items() if np.ptp(x)]
    following = {i for i in varying if np.corrcoef(*pairs[i])[0, 1] > _FOLLOWS}

    def strays(column: int, x: Array, y: Array) -> bool:
        aimless = bool(following) and column not in following
        if aimless and names_a_statistic(raw.names[column]):
            return True
        if _is_binary(y) or not x.any():  # odds have an error of their own, and 0 is a baseline
            return False
        size, sizes = _median(abs(x)), abs(y)
        one_sign = y.min() > 0 or y.max() < 0
        if size > _TIMES * sizes.max() or (one_sign and _TIMES * size < sizes.min()):
            return True
        low, high = np.quantile(x, [0.1, 0.9])
        return bool(aimless and column in varying and (high < y.min() or low > y.max()))

    return [column for column, pair in pairs.items() if strays(column, *pair)]


def _far(values: Array, outcomes: Array) -> bool:
    """Whether the values lie so far from the outcomes that they must be in other units."""
    known = outcomes[~np.isnan(outcomes)]
    if len(known) < 3:
        return False
    reach = _FAR * (np.ptp(known) or max(abs(known[0]), 1))
    return bool(abs(_median(values) - _median(known)) > max(reach, 1))
