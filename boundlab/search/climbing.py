"""Climbing from a hard game to harder ones of its family, by any mix of directions.

A trend keeps to one direction, and so misses a claim that fails only where several things are
extreme at once. A climb can refute a claim, but says nothing of the games that it does not play.
"""

from collections.abc import Iterator

from boundlab.adversaries.spec import Propose
from boundlab.search.directions import Direction, moved
from boundlab.search.enlarging import Enlarger
from boundlab.search.growth import RISE, Measure
from boundlab.search.schedule import Batch
from boundlab.search.sizes import MAX_CROWD

# Shorter moves are tried once no longer one helps.
_STRIDES = (1, 1 / 2)
# A climb tries at most so many games, each within this share of the spare advice that is left.
_MOST_GAMES, _SHARE = 40, 1 / 2


def climb(games: Enlarger, family: Propose, top: Measure, ways: list[Direction]) -> Iterator[Batch]:
    """Go along each of the `ways` in turn, for as long as the game then presses harder."""
    moves = [(way, strides) for strides in _STRIDES for way in ways]
    turn = failures = 0
    for _ in range(_MOST_GAMES):
        target = moved(top.point, *moves[turn % len(moves)])
        target["n"] = min(target["n"], MAX_CROWD)
        game = yield from games.play(family, target, _SHARE)
        if game and game.pressure > top.pressure * RISE:
            top, failures = game, 0
            continue
        turn, failures = turn + 1, failures + 1
        if failures == len(moves):
            return
