"""How each state of a rule grows, which decides how it is held and how quickly it can be played."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from boundlab.formulas import Formula
from boundlab.formulas.tree import Call, Name, Node, walk
from boundlab.learners.rules.scaled import is_scaled


class Growth(NamedTuple):
    pairs: frozenset[str]  # the states that may leave the floats, and so are held with a scale
    joins: Mapping[str, np.ufunc]  # for each state that only accumulates, np.add or np.multiply


@lru_cache(maxsize=256)
def growth(states: tuple[tuple[str, tuple[Formula, Formula]], ...], *, shares: bool) -> Growth:
    """`states` has each name with its start and its update. `shares` says if a share follows."""
    pairs = frozenset(
        name
        for name, (start, update) in states
        if shares or is_scaled(start.tree, set()) or not _only_adds(name, update.tree)
    )
    joins = {
        name: np.multiply if name in pairs else np.add
        for name, (_, update) in states
        if _accumulates(name, update.tree, "*/" if name in pairs else "+-")
        and not (shares or update.symbols & dict(states).keys() - {name})
    }
    return Growth(pairs, joins)


def _only_adds(name: str, update: Node) -> bool:
    """Whether an update moves the state by adding to it, so that it grows only slowly."""
    if Name(name) not in walk(update):
        return True
    if not isinstance(update, Call) or update.head not in ("+", "-", "max", "min"):
        return update == Name(name)
    return all(_only_adds(name, arg) for arg in update.args)


def _accumulates(name: str, update: Node, heads: str) -> bool:
    """Whether the state occurs once, as a term for the `heads` "+-" or as a factor for "*/"."""
    if not isinstance(update, Call) or update.head not in heads:
        return update == Name(name)
    left, right = (Name(name) in walk(arg) for arg in update.args)
    once = left != right and (left or update.head == heads[0])
    return once and _accumulates(name, update.args[right], heads)
