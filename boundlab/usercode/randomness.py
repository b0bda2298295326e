"""Watching one game, to see where a user's code may get randomness from."""

import inspect
import pickle
import random
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from boundlab.core.sequence import Sequence
from boundlab.core.setting import Setting
from boundlab.formulas.parameters import Parameters
from boundlab.isolation.heartbeat import HEARTBEAT
from boundlab.usercode.harness import play_one, pull, sandboxed

if TYPE_CHECKING:
    from boundlab.usercode.learner import UserCode

_CLOCKS = {"time", "time_ns", "datetime.now", "datetime.utcnow", "datetime.today"}
# Calls into NumPy's generators cannot be watched, but the code that makes them names them.
_GENERATOR = re.compile("rand|rng|seed", re.IGNORECASE)
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_MAKERS = frozenset({"default_rng", "RandomState"})
_GLOBAL = (random, np.random)  # each module stands for its own generator
# The generators' states are noted after so many calls into the code, and at the end of the game.
_LOOKS = 64
# Where a Mersenne Twister stands in its block of numbers once it has been seeded.
_UNUSED = 624
_PACKAGE = str(Path(__file__).parent.parent)


class _State(NamedTuple):
    digest: int
    used: bool  # whether anything was drawn since the generator was seeded


def _state_of(generator: Any) -> _State:
    if isinstance(generator, np.random.Generator):
        bits: Any = generator.bit_generator
        seeded = type(bits)(bits.seed_seq).state
        return _State(
            hash(pickle.dumps(bits.state)), pickle.dumps(bits.state) != pickle.dumps(seeded)
        )
    if generator is random or isinstance(generator, random.Random):
        words = generator.getstate()[1]
        return _State(hash(words), words[-1] != _UNUSED)
    state = generator.get_state(legacy=False)["state"]
    return _State(hash(pickle.dumps(state)), state.get("pos", _UNUSED) != _UNUSED)


@dataclass
class Sources:
    """The sources of randomness that the code touched. `entropy` is the operating system's."""

    draws: bool = False
    entropy: bool = False
    clock: bool = False
    names_a_generator: bool = False
    makes_a_generator: bool = False
    calls_a_foreign_generator: bool = False
    # The states that each generator was seen in.
    states: dict[Any, set[_State]] = field(default_factory=lambda: {x: set() for x in _GLOBAL})
    _looks: int = 0

    @property
    def may_be_clock_seeded(self) -> bool:
        return self.clock and self.names_a_generator and not self.entropy

    @property
    def hides_a_generator(self) -> bool:
        """Whether the code has a generator whose state was never seen."""
        saw_none = len(self.states) == len(_GLOBAL)
        return self.calls_a_foreign_generator or (self.makes_a_generator and saw_none)

    @property
    def drew(self) -> bool:
        return any(state.used for states in self.states.values() for state in states)

    def repeats_draws_of(self, other: "Sources") -> bool:
        """Whether two games with different seeds drew the same numbers.

        A generator that lives on from one game to the next is in one state at the end of the first
        and the start of the second, so that one does not count.
        """
        return any(
            len(shared := states & others) > (ours is theirs and ours not in _GLOBAL)
            and any(state.used for state in shared)
            for ours, states in self.states.items()
            for theirs, others in other.states.items()
        )

    def look(self) -> None:
        self._looks += 1
        for generator, states in self.states.items():
            states.add(_state_of(generator))

    def note(self, frame: FrameType, event: str, called: Any) -> None:
        if frame.f_code.co_filename.startswith(_PACKAGE):
            return
        if event == "call":
            self.names_a_generator |= any(map(_GENERATOR.search, frame.f_code.co_names))
            self.makes_a_generator |= not _MAKERS.isdisjoint(frame.f_code.co_names)
            self.calls_a_foreign_generator |= _is_foreign_generator(frame)
            self.draws |= any(isinstance(value, _GENERATORS) for value in _named_by(frame))
        elif event == "return" and self._looks < _LOOKS:
            for value in _named_by(frame):
                if isinstance(value, _GENERATORS) and not isinstance(value, random.SystemRandom):
                    self.states.setdefault(value, set())
            if frame.f_back and frame.f_back.f_code.co_filename.startswith(_PACKAGE):
                self.look()
        elif event == "c_call":
            self.clock |= called.__qualname__ in _CLOCKS
            self.entropy |= called.__qualname__ == "urandom"
            self.draws |= self.entropy or isinstance(called.__self__, random.Random)


def _is_foreign_generator(frame: FrameType) -> bool:
    """Other libraries keep their generators in a module such as jax.random or torch.random."""
    library, *modules = frame.f_globals.get("__name__", "").split(".")
    return (library != "numpy" and "random" in modules) or "manual_seed" in frame.f_code.co_names


def _named_by(frame: FrameType) -> Iterator[Any]:
    """The globals, captured values and attributes that a function names, used or not."""
    yield from (local := frame.f_locals).values()
    for name in frame.f_code.co_names:
        yield frame.f_globals.get(name)
        yield inspect.getattr_static(local.get("self"), name, None)


def sources_of(
    code: "UserCode", setting: Setting, parameters: Parameters, game: Sequence, seed: int = 0
) -> Sources:
    """Code `draws` if it asks for a seed, or is seen to use or to name a generator.

    Each `seed` gives the code other randomness, also in a game that has a seed of its own.
    """
    game = game if game.seed is None and not seed else replace(game, seed=(game.seed or 0) + seed)
    sources, rng = Sources(draws=bool(code.seed_names)), np.random.default_rng(seed)
    arguments, profiler = code.supplied(game, rng) | code.arguments(parameters), sys.getprofile()
    HEARTBEAT.get().at(parameters.point)
    with sandboxed(np.random.default_rng(seed)):
        untouched = np.random.random()
    with sandboxed(np.random.default_rng(seed)):
        sources.look()
        sys.setprofile(sources.note)
        try:
            (pull if setting.bandit else play_one)(code, setting, game, arguments)
        finally:
            sys.setprofile(profiler if callable(profiler) else None)
        sources.look()
        sources.draws |= np.random.random() != untouched
    return sources
