"""The sizes of games: which to try, and how large a batch of them may be."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from boundlab.adversaries.spec import CROWD_COLUMNS, MAX_CELLS, STEEPEST, GameSpec
from boundlab.core.draws import drawn_arm
from boundlab.core.learner import Point
from boundlab.core.sequence import steps_a_trial
from boundlab.formulas.symbols import symbol_named
from boundlab.problem.problem import Problem
from boundlab.problem.space import Target, plain

# The largest games that a search plays.
MAX_TRIALS, MAX_COLUMNS, MAX_CROWD = 10**6, 10**6, 10**200
WIDEST_WITHOUT_COUNTS = 4096
# Correct code may take n^2 operations a trial. With more experts than this it would seem to hang.
WIDEST_FOR_CODE = 6400

# Games that are not random take a learner whose rate is unknown to be this slow.
SLOW_RATE = 0.1

# Beyond this many experts, a batch has fewer steps.
_WIDE = 24


def spec_for(
    problem: Problem,
    point: Point,
    rng: np.random.Generator,
    *,
    steps: float,
    most_steps: int,
    widest: int = WIDEST_WITHOUT_COUNTS,
) -> GameSpec | None:
    """A batch of about `steps`, or of one game. None if a game is past `most_steps` or a limit.

    Where crowds are allowed, a game with more experts than `widest` is one.
    """
    n, T = int(point["n"]), int(point["T"])
    crowd = problem.allows_crowds and n > widest
    columns = CROWD_COLUMNS if crowd else n
    most_trials = most_steps // steps_a_trial(columns)
    if min(most_trials, MAX_TRIALS) < T or columns > min(MAX_COLUMNS, MAX_CELLS // T):
        return None
    work = problem.learner.work(columns, problem.setting, problem.parameters(point))
    if n > MAX_CROWD or (work > columns and work * T > MAX_CELLS / 4):
        return None
    rate = problem.rate_at(point)
    return GameSpec(
        n=n,
        T=T,
        size=max(1, int(min(steps * min(1, _WIDE / work) ** 0.7, most_trials) / T)),
        setting=problem.setting,
        rate=rate or float(rng.choice([math.log(2), math.log(2), 0.1, STEEPEST])),
        trusted=problem.learner.trusted,
        aims=problem.comparator.aims(rng, point),
        crowd=crowd,
        priors=problem.varies_prior,
        margin=problem.advice_margin,
        forces=problem.matching and problem.tactics.draws,
    )


# Ranges of n, and how often each comes.
_WIDTHS = {
    (1, 1): 0.3,
    (2, 2): 3,
    (3, 4): 2,
    (5, 16): 2,
    (17, 63): 1,
    (64, 64): 0.6,
    (65, 300): 0.6,
    (301, 4096): 0.2,
}
_USUAL_CELLS = 20_000  # a game with more pieces of advice is rare
_CROWD_CHANCE, _LONGEST_CROWD = 0.08, 2500
_LONGEST_HINT, _MOST_HINTED_CELLS = 20_000, 10**6
# Below a witness with more trials than this, only games of at most this size are tried.
_SHORT = 40


@dataclass(frozen=True)
class SizeSampler:
    """Picks the sizes that the search would like to try, before the assumptions have a say."""

    rng: np.random.Generator
    crowds: bool

    @classmethod
    def of(cls, problem: Problem, rng: np.random.Generator) -> "SizeSampler":
        """Crowds are drawn only against one expert with an even prior. Trends take them further."""
        plain = not (problem.comparator.counts or problem.comparator.blends or problem.varies_prior)
        return cls(rng, problem.allows_crowds and plain)

    def _chance(self, chance: float) -> bool:
        return self.rng.random() < chance

    def _between(self, low: float, high: float) -> int:
        """Each order of magnitude is as likely as another."""
        return int(low * ((high + 1) / low) ** self.rng.random())

    def of_length(self, shortest: int, longest: int) -> Target:
        """Code often breaks at a power of two, so some lengths are one, or beside one."""
        T = self._between(shortest, longest)
        if self._chance(0.15):
            T = min(max(2 ** round(math.log2(T)) + int(self.rng.integers(-1, 2)), 1), longest)
        if self.crowds and T <= _LONGEST_CROWD and self._chance(_CROWD_CHANCE):
            return {"T": T, "n": 10 ** self._between(4, min(199, 4 + T // 6))}
        odds = [share * min(1, _USUAL_CELLS / (T * n)) ** 2 for (n, _), share in _WIDTHS.items()]
        widths = [*_WIDTHS][drawn_arm(odds, self.rng.random())]
        return {"T": T, "n": self._between(*widths)}

    def hinted(self, hints: list[Target]) -> Target:
        """At a hint, or somewhat larger: the solver takes theorems to be tight, and few are."""
        hint = hints[int(self.rng.integers(len(hints)))]
        n = max(1, min(round(hint.get("n", 2) * self.rng.choice([1, 1, 1.2, 2, 4])), MAX_CROWD))
        T = hint.get("T", 3 * (hint.get("best", 1) + math.log2(n)))
        T = round(T * self.rng.choice([1, 1.3, 2, 4]))
        longest = _LONGEST_HINT if self.crowds else min(_LONGEST_HINT, _MOST_HINTED_CELLS // n)
        return {**hint, "n": n, "T": max(1, min(T, longest))}

    def smaller(self, witness: Point, *, tuned: bool) -> Target:
        """Fewer experts; or fewer trials, with more experts if the table is no larger for it."""
        n, T = int(witness["n"]), int(witness["T"])
        if n > WIDEST_WITHOUT_COUNTS:
            if self._chance(0.4):
                return {"n": self._between(16, 300), "T": T}
            bits = math.log2(n) * 2 ** (8 * self.rng.random() ** 3 - 9)
            return {"n": int(n / 2**bits), "T": T}
        if T > _SHORT or (T > _SHORT / 4 and self._chance(0.5)):
            shorter = self._between(2, min(T - 1, _SHORT))
            return {"n": self._between(2, min(n * T // shorter, _SHORT)), "T": shorter}
        if T > 1 and self._chance(0.3):
            return {"n": n * T // (T - 1), "T": T - 1}
        fewer = self._between(1, n) if self._chance(0.3) else self.rng.integers(n // 2, n) + 1
        return {"n": int(fewer), "T": self._between(1, T) if tuned and self._chance(0.7) else T}

    def near(self, point: Point, *, resized: bool) -> dict[str, float | Fraction]:
        """Most parameters are kept, some are moved a little, and some are left open."""
        target: dict[str, float | Fraction] = {}
        for name, value in point.items():
            if not symbol_named(name).integer and self._chance(0.3):
                step = self.rng.standard_normal() * self.rng.choice([0.3, 0.05])
                value = plain(float(value) * math.exp(step), 3)
            if name in ("n", "T") or self._chance(0.85):
                target[name] = value
        if resized and self._chance(0.25):
            n = round(target["n"] * self.rng.choice([0.7, 1.2, 2])) + int(self.rng.integers(-1, 2))
            most = MAX_CROWD if self.crowds else max(target["n"], WIDEST_FOR_CODE)
            target["n"] = max(1, min(n, most))
        return target
