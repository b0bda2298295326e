"""The adversaries that a search draws on, built in or a user's own, and how often it asks each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from boundlab.adversaries import classics, phases, random_games, splitting
from boundlab.adversaries.exact import solved_games
from boundlab.adversaries.spec import GameSpec, Propose
from boundlab.adversaries.tactics import tactics_for
from boundlab.core.sequence import Sequence, checked_sequence
from boundlab.core.setting import Setting
from boundlab.errors import BoundlabError

# The most trials in a short and in a medium game. Adversaries that build a game trial by trial are
# slow, so they are asked mostly for short ones.
_SHORT, _LONG = 150, 600

# A user's adversary is asked about as often as all the built-in ones together.
_OWN_WEIGHT = 12


@dataclass(frozen=True)
class Adversary:
    """A named source of games.

    `weight` is its relative chance of being asked for a given batch. One that is slow to start is
    not asked until the search has played `wait` steps.
    """

    name: str
    propose: Propose
    weight: Callable[[GameSpec], float]
    wait: int = 0  # in steps
    in_unit: bool = True  # whether its games lie in [0, 1], and must be fitted to the setting


def _by_length(short: float, medium: float, long: float) -> Callable[[GameSpec], float]:
    return lambda spec: short if spec.T <= _SHORT else medium if spec.T <= _LONG else long


def _splits(spec: GameSpec) -> float:
    """Even splits are the strongest attack on a learner that votes, so it gets far more."""
    if not spec.votes:
        return _by_length(0.7, 0, 0)(spec)
    return _by_length(6, 1.5, 0)(spec)


def _live(spec: GameSpec) -> float:
    return 0 if spec.trusted else _by_length(1, 1, 0)(spec)


def _ladders(spec: GameSpec) -> float:
    """Favour the longest ladder game: it is cached, and starts as the shorter ones do."""
    return spec.trusted * (40 if spec.T > solved_games.LONG_LADDER else 0.2)


def _drawn(spec: GameSpec) -> float:
    """Hypothesis is slow, and good at odd values, which only a user's code mishandles."""
    return 0 if spec.trusted else _by_length(0.5, 0, 0)(spec)


def _solved(weight: float) -> Callable[[GameSpec], float]:
    """An exact worst case is slow to compute, and is worst only for the built-in learner."""
    return lambda spec: weight if spec.trusted else weight / 4


ADVERSARIES = (
    Adversary("phase programs", phases.phase_programs, _by_length(8, 8, 8)),
    Adversary("even splits", splitting.even_splits, _splits),
    Adversary("live splits", splitting.live_splits, _live),
    Adversary("lower bound", splitting.lower_bound, lambda spec: 0.5 * spec.adaptive),
    Adversary("skilled experts", random_games.skilled_experts, _by_length(2, 1, 0.5)),
    Adversary("motifs", random_games.motifs, _by_length(1.5, 2, 2)),
    Adversary("real outcomes", random_games.real_outcomes, _by_length(1, 0.7, 0.7)),
    Adversary("identical experts", random_games.identical_experts, _by_length(0.5, 0.5, 0.7)),
    Adversary("turns", classics.turns, _by_length(0.3, 1, 2)),
    Adversary("rota", classics.rota, _by_length(0.2, 0.5, 0.5)),
    Adversary("pauses", classics.pauses, lambda spec: 0 if spec.trusted else 0.5),
    Adversary("comeback", classics.comeback, lambda spec: 0.3 if spec.trusted else 1),
    Adversary("all small states", solved_games.all_states, _by_length(3, 0, 0)),
    Adversary("solved votes", solved_games.solved_vote, _solved(1.5)),
    Adversary("solved draws", solved_games.solved_draw, _solved(0.7)),
    Adversary("ladders", solved_games.ladder, _ladders, wait=80_000),
    Adversary("crowds", solved_games.crowd, lambda spec: 200 * spec.crowd),
    Adversary("Hypothesis", random_games.hypothesis_games, _drawn, wait=20_000),
)


def own_adversary(source: Any, name: str) -> Adversary:
    """Wrap a user's Hypothesis strategy of (advice, outcomes), or function of (n, T, rng).

    The function returns such a pair; or an object with `advice()` and `outcome(prediction)`, which
    sees each prediction before it gives the outcome; or None, to decline that size.
    """
    is_strategy = hasattr(source, "flatmap")
    if not is_strategy and not callable(source):
        raise BoundlabError(
            f"The adversary {name} must be a function of (n, T, rng), or a Hypothesis strategy."
        )

    def propose(spec: GameSpec, rng: np.random.Generator) -> Sequence | None:
        try:
            made = (
                next(iter(random_games.examples(source, rng, 1)), None)
                if is_strategy
                else source(spec.n, spec.T, rng)
            )
        except Exception as error:
            raise BoundlabError(
                f"The adversary {name} failed at n = {spec.n}, T = {spec.T}: {error!r}"
            ) from error
        if made is not None and hasattr(made, "outcome"):
            if tactics_for(spec.setting).draws:
                raise BoundlabError(
                    f"The adversary {name} answers the learner, and a bandit's losses are fixed "
                    "in advance. Let it return a table of them."
                )
            if spec.play_adaptive is None:
                return None
            game = spec.play_adaptive(made)
            made = game.advice, game.outcomes
        if made is None:
            return None
        game = own_sequence(made, spec.setting, name)
        return replace(game, advice=spec.placement.legal(game.advice)).as_batch()

    return Adversary(name, propose, lambda spec: _OWN_WEIGHT * (not spec.crowd), in_unit=False)


def own_sequence(pair: Any, setting: Setting, name: str) -> Sequence:
    """A user's pair (advice, outcomes) as a game, or an error that names its source."""
    if not setting.function.has_outcomes and not (
        isinstance(pair, tuple) and np.ndim(pair[0]) == 2
    ):
        pair = pair, None  # a table alone
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise BoundlabError(
            f"{name} must give a pair (advice, outcomes), not a {type(pair).__name__}."
        )
    try:
        return checked_sequence(pair[0], None if tactics_for(setting).draws else pair[1], setting)
    except BoundlabError as error:
        raise BoundlabError(f"In {name}: {error}") from None
