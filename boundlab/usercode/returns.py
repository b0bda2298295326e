"""Reading the numbers that a user's code returned. A form that is not understood is no fault."""

from typing import Any

import numpy as np

from boundlab.numerics.arrays import Array


class Unreadable(TypeError):
    """What the code returned is not in a form that boundlab reads."""


def numbers(returned: Any, size: int, culprit: str, each: str) -> Array:
    """One number for each of `size` things: a row, a column, or by the keys 0, 1, 2 and so on."""
    if hasattr(returned, "keys") and {*returned.keys()} == {*range(size)}:
        returned = [returned[index] for index in range(size)]
    try:  # this runs on every trial, so the usual forms come first
        if (row := np.asarray(returned, float)).shape == (size,):
            return row
    except (TypeError, ValueError, RuntimeError):
        pass
    row = _floats(returned, culprit, f"a list or an array with one number for each {each}")
    if row.size != size:
        raise ValueError(f"{culprit} returned the shape {row.shape}, for {size} {each}s")
    return row.reshape(size)


def number(returned: Any, culprit: str) -> float:
    """One number, which may be alone in an array."""
    if (row := _floats(returned, culprit, "one number")).size != 1:
        raise Unreadable(f"{culprit} returned {row.size} numbers, and must return one number")
    return float(row.item())


def _floats(returned: Any, culprit: str, wanted: str) -> Array:
    """A tensor that tracks gradients gives its numbers only by `tolist`."""
    listed = not isinstance(returned, np.ndarray) and hasattr(returned, "tolist")
    try:
        row = np.array(returned.tolist() if listed else returned, float)
    except (TypeError, ValueError):
        found = f"the {type(returned).__name__} {returned!r:.60}"
    else:
        if row.size == max(row.shape, default=1):
            return row
        found = f"a table of shape {row.shape}"
    raise Unreadable(f"{culprit} returned {found}, and must return {wanted}")
