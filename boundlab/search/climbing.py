"""Climbing from a hard game to harder ones of its family, by any mix of directions.

A trend keeps to one direction, and so misses a claim that fails only where several things are
extreme at once. A climb can refute a claim, but says nothing of the games that it does not play.
"""

from collections.abc import Callable, Generator
from itertools import product
from typing import NamedTuple

from boundlab.adversaries.spec import Propose
from boundlab.problem.space import Target
from boundlab.search.directions import LONGER, Direction, moved
from boundlab.search.enlarging import Enlarger
from boundlab.search.growth import RISE, Measure, long_run
from boundlab.search.schedule import Batch
from boundlab.search.sizes import MAX_CROWD

# Shorter moves are tried once no longer one helps.
_STRIDES = (1, 1 / 2)
# A climb makes at most so many moves. A game there may take this share of the spare advice.
_MOST_MOVES, _SHARE = 16, 1 / 2


class Foothold(NamedTuple):
    """The `games` played at one place, and the `height` that a climb raises.

    They foretell a break so many strides `ahead`, if they foretell any.
    """

    games: tuple[Measure, ...]
    height: float
    ahead: float | None = None


Climbing = Generator[Batch, None, Foothold | None]


def by_pressure(games: Enlarger, family: Propose, target: Target) -> Climbing:
    """A place is as high as its game presses hard."""
    game = yield from games.play(family, target, _SHARE)
    return Foothold((game,), game.pressure) if game else None


def by_long_run(games: Enlarger, family: Propose, target: Target) -> Climbing:
    """A place is as high as its periodic game would press if it went on, or break the claim soon.

    In a short game the claim's constant terms hide which parameters suit a long one.
    """
    short = yield from games.play(family, target, _SHARE)
    long = short and (yield from games.play(family, moved(short.point, LONGER, 1), _SHARE))
    if not (short and long):
        return None
    pressure, ahead = long_run(games.runner.problem, short, long)
    return Foothold((short, long), 1 + 1 / ahead if ahead else pressure, ahead)


def climb(survey: Callable[[Target], Climbing], start: Target, ways: list[Direction]) -> Climbing:
    """Take the first of the `ways` along which the `survey` finds a higher place, until none does.

    So the early ways are tried again after each move, and should be the cheap ones.
    """
    if (top := (yield from survey(start))) is None:
        return None
    for _ in range(_MOST_MOVES):
        for strides, way in product(_STRIDES, ways):
            target = moved(top.games[0].point, way, strides)
            found = yield from survey({**target, "n": min(target["n"], MAX_CROWD)})
            if found and found.height > top.height * RISE:
                top = found
                break
        else:
            break
    return top
