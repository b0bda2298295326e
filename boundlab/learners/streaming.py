"""A user's wide game, played trial by trial as its rows are read.

With thousands of experts, memory sets the pace and arithmetic does not. So a stream keeps no table
of weights, and checks each row only when it is reached, while that row is in the processor's cache.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from boundlab.core.sequence import Sequence, plain_test
from boundlab.core.setting import Setting
from boundlab.core.trace import Trace
from boundlab.learners.algorithm import SHORTEST_STREAM, CannotStream, Rows
from boundlab.learners.engine import AlgorithmPlayer
from boundlab.numerics.arrays import Array

# No algorithm is the quicker for a stream with fewer.
FEWEST_EXPERTS = 400
# Rows are checked together until they have this many numbers.
_CHECKED_AT_ONCE = 1 << 15


def play(player: AlgorithmPlayer, game: Sequence) -> Trace | None:
    """The trace, or None if the game must be checked and played in the usual way."""
    if player.streams(game):
        with suppress(CannotStream):
            rows, blocks = _rows(game.advice, player.setting), game.blocks(shortest=SHORTEST_STREAM)
            parts = [player.stream(game.trials(trials), rows) for trials in blocks]
            return player.trace(game, *map(np.concatenate, zip(*parts, strict=True)))
    return None


def _rows(advice: Array, setting: Setting) -> Rows:
    is_plain: Callable[[Array], bool] = plain_test(setting)
    checked, length = 0, -(-_CHECKED_AT_ONCE // advice.shape[1])

    def row(t: int) -> Array:
        nonlocal checked
        while checked <= t:
            if not is_plain(advice[checked : checked + length]):
                raise CannotStream  # an expert is absent, or some advice is not allowed
            checked += length
        found: Array = advice[t]
        return found

    return row
