"""Watching one game, to see where a user's code may get randomness from."""

import inspect
import random
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any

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
_PACKAGE = str(Path(__file__).parent.parent)


@dataclass
class Sources:
    """The sources of randomness that the code touched. `entropy` is the operating system's."""

    draws: bool = False
    entropy: bool = False
    clock: bool = False
    names_a_generator: bool = False

    @property
    def may_be_clock_seeded(self) -> bool:
        return self.clock and self.names_a_generator and not self.entropy

    def note(self, frame: FrameType, event: str, called: Any) -> None:
        if frame.f_code.co_filename.startswith(_PACKAGE):
            return
        if event == "call":
            self.names_a_generator |= any(map(_GENERATOR.search, frame.f_code.co_names))
            self.draws |= any(isinstance(value, _GENERATORS) for value in _named_by(frame))
        elif event == "c_call":
            self.clock |= called.__qualname__ in _CLOCKS
            self.entropy |= called.__qualname__ == "urandom"
            self.draws |= self.entropy or isinstance(called.__self__, random.Random)


def _named_by(frame: FrameType) -> Iterator[Any]:
    """The globals, captured values and attributes that a function names, used or not."""
    yield from (local := frame.f_locals).values()
    for name in frame.f_code.co_names:
        yield frame.f_globals.get(name)
        yield inspect.getattr_static(local.get("self"), name, None)


def sources_of(
    code: "UserCode", setting: Setting, parameters: Parameters, game: Sequence
) -> Sources:
    """Code `draws` if it asks for a seed, or is seen to use or to name a generator."""
    sources, rng = Sources(draws=bool(code.seed_names)), np.random.default_rng(0)
    arguments, profiler = code.arguments(parameters) | code.supplied(game, rng), sys.getprofile()
    HEARTBEAT.get().at(parameters.point)
    with sandboxed(np.random.default_rng(0)):
        untouched = np.random.random()
    with sandboxed(np.random.default_rng(0)):
        sys.setprofile(sources.note)
        try:
            (pull if setting.bandit else play_one)(code, setting, game, arguments)
        finally:
            sys.setprofile(profiler if callable(profiler) else None)
        sources.draws |= np.random.random() != untouched
    return sources
