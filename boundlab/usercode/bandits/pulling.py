"""Calling a bandit through one game, and making a trace of what it showed."""

import operator
import random
from array import array
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from boundlab.core.draws import drawn_arm, forced_arm
from boundlab.core.learner import Fault, FaultKind
from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.core.trace import Trace
from boundlab.isolation.heartbeat import HEARTBEAT
from boundlab.numerics.arrays import Array, dot
from boundlab.usercode.returns import Unreadable, numbers
from boundlab.usercode.scoring import handed, normalised
from boundlab.usercode.signatures import require_updated_in_place

METHODS = ("probabilities", "select")


class NoSuchArm(Exception):
    """select() returned something that is not an arm."""


@dataclass(frozen=True, eq=False, repr=False)
class Pulled(Trace):
    """A bandit's trace. `seeds` has each game's, and it `selects` if it drew the arms itself."""

    seeds: tuple[int | None, ...] = ()
    selects: bool = False

    def fault(self, kind: FaultKind, message: str, member: int, t: int) -> Fault:
        """A fault on a trial of one game, counted from 0, with all that it takes to repeat it."""
        game = replace(self.game.member(member), seed=self.seeds[member])
        fault = Fault(kind, message, game, t + 1)
        fault.member, fault.arms = member, self.predictions[:, member].astype(int).tolist()
        return fault


def is_bandit(learner: Any) -> bool:
    """Whether this object, or this class, has a bandit's methods."""
    shows = any(hasattr(type(learner), name) or hasattr(learner, name) for name in METHODS)
    return shows and callable(getattr(learner, "update", None))


class Pulls:
    """One game. What has been played so far is still there if the code raises an error.

    Code that selects is charged the loss of its arm, since its probabilities could hide a biased
    draw. For any other the arm is drawn here, and it is charged the mean under its probabilities.
    """

    def __init__(self, game: Sequence) -> None:
        self.game, self.selects = game, False
        self.arms: list[int] = []
        self.finished = 0
        self._shown = array("d")

    @property
    def probabilities(self) -> Array:
        """A row for each trial, and none for code that only selects."""
        rows = len(self._shown) // self.game.n
        return np.array(self._shown)[: rows * self.game.n].reshape(rows, self.game.n)

    def play(self, learner: Any, setting: Setting) -> None:
        """`select` is called first, since it often is what works out the probabilities."""
        game, n, pulse = self.game, self.game.n, HEARTBEAT.get().pulse
        select, update = getattr(learner, "select", None), learner.update
        shows = hasattr(type(learner), "probabilities") or hasattr(learner, "probabilities")
        seen, note = handed(setting, game.outcomes, game.advice).item, self.arms.append
        uniform = random.random if select else random.Random(f"draws {game.seed}").random
        self.selects, pulse.pulls = select is not None, True
        for t, forced in enumerate(game.outcomes.astype(int).tolist()):
            self.finished, pulse.calls = t, 2 * t + 1
            if select:
                arm = select()
                if type(arm) is not int or not 0 <= arm < n:
                    arm = _as_arm(arm, n)
            if shows:
                given = learner.probabilities
                given = given() if callable(given) else given
                is_plain = type(given) is list and len(given) == n
                row = given if is_plain else numbers(given, n, "probabilities()", "arm").tolist()
                self._shown.fromlist(row)
                if forced:
                    arm = forced_arm(forced, row)
                elif not select:
                    arm = drawn_arm(row, uniform())
            note(arm)
            pulse.calls = 2 * t + 2
            if (returned := update(arm, seen(t, arm))) is not None:
                require_updated_in_place(learner, returned)

    def invalid(self, tolerance: float) -> Fault | None:
        """The fault, if the probabilities so far are not a distribution."""
        try:
            if len(shown := self.probabilities):
                played = self.game.trials(slice(len(shown)))
                normalised(played.as_batch(), shown[:, None], tolerance)
        except Fault as fault:
            fault.game = self.game
            return fault
        return None


def _as_arm(selected: Any, n: int) -> int:
    if isinstance(selected, tuple | list | dict | str):
        raise Unreadable(f"select() returned {selected!r:.40}, and must return one arm's number")
    try:
        arm = operator.index(selected)
    except TypeError:
        arm = -1
    if not 0 <= arm < n:
        raise NoSuchArm(f"It selected {selected!r:.40}, and the arms are the integers 0 to {n - 1}")
    return arm


def scored_pulls(batch: Sequence, games: list[Pulls], tolerance: float) -> Trace:
    """Its predictions are the arms, and its weights the probabilities as they were shown."""
    arms, shown = np.array([each.arms for each in games]).T, [x.probabilities for x in games]
    losses, weights = np.take_along_axis(batch.advice, arms[..., None], -1)[..., 0], None
    selects = any(each.selects for each in games)
    if all(map(len, shown)):
        weights = np.stack(shown, axis=1)
        try:
            exact = normalised(batch, weights, tolerance)
        except Fault as fault:
            fault.game, fault.arms = games[fault.member].game, games[fault.member].arms
            raise
        losses = losses if selects else dot(exact, batch.advice)
    seeds = tuple(each.game.seed for each in games)
    return Pulled(
        batch, arms * 1.0, losses, drawn=True, weights=weights, seeds=seeds, selects=selects
    )
