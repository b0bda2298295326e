"""Tracing a NaN to the line of a user's code that made it."""

import os
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from boundlab.core.learner import Fault

_NUMPY, _PACKAGE = Path(np.__file__).parent, Path(__file__).parent.parent


def origin_of_nan(play: Callable[[], object]) -> str | None:
    """The line at which NumPy made a NaN, or else an infinity, while `play` ran up to its fault.

    Code may make and discard NaNs on every trial. So of several lines this is the last to begin.
    """
    lines: dict[bool, list[str]] = {True: [], False: []}

    def note(problem: str, flag: int) -> None:
        stack = traceback.extract_stack(limit=12)[:-1]
        frame = next(x for x in reversed(stack) if _NUMPY not in Path(x.filename).parents)
        if _PACKAGE not in Path(frame.filename).parents:
            place = f"{os.path.relpath(frame.filename)}, line {frame.lineno}: {frame.line}"
            if place not in (seen := lines[problem == "invalid value"]):
                seen.append(place)

    with np.errstate(all="call", under="ignore", call=note), suppress(Fault):
        play()
    return next(reversed(lines[True] or lines[False]), None)
