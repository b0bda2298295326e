"""Games that every search plays once, so that the commonest faults are not left to chance."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import product

from boundlab.adversaries import classics, random_games, splitting
from boundlab.adversaries.classics import narrowed
from boundlab.adversaries.exact.solved_games import crowd, solved_vote
from boundlab.adversaries.spec import Propose
from boundlab.core.sequence import steps_a_trial

# The lengths at which a comeback is tried, since the lower the learning rate, the longer a weight
# takes to underflow. The longest are close together, as one such game may take most of the budget.
_COMEBACK_LENGTHS = (
    *(round(50 * 1.4**i) for i in range(20)),
    *(round(40_000 * 1.07**i) for i in range(48)),
)
_COMEBACK_COST_CAP = 1600
# Long games use these values for any parameter that is searched. With them the weights move quickly
# and the bound grows slowly, so a fault shows in fewer trials.
_LONG_GAME_PARAMS = {"eta": Fraction(1, 2), "beta": Fraction(1, 10), "alpha": Fraction(1, 500)}


@dataclass(frozen=True)
class FixedCase:
    """A request for `games` games from one adversary, made once in each search.

    `size` and `params` are targets, which the search changes if the claim's assumptions require it.
    Cases with the same `goal` are alternatives: only the first that yields a game is played.
    A `margin` replaces the one that the advice usually keeps from 0 and 1.
    """

    name: str
    propose: Propose
    size: dict[str, int]
    games: int = 1
    goal: str | None = None
    params: Mapping[str, Fraction] = field(default_factory=dict)
    margin: float | None = None
    planned: bool = False
    in_unit: bool = True  # whether its games lie in [0, 1], and must be fitted to the setting

    @property
    def steps(self) -> int:
        return self.size["T"] * self.games * steps_a_trial(self.size["n"])

    @property
    def cost(self) -> float:
        """What the cases are sorted by: their steps, plus a charge for many experts.

        A case that was `planned` for the claim is likelier to find a fault, and counts for less.
        The cost is capped for a case with a `goal`, so that a long game has its turn while there is
        still budget for it.
        """
        cost = self.steps / 4 if self.planned else self.steps + min(4 * self.size["n"], 1000)
        return min(cost, _COMEBACK_COST_CAP) if self.goal else cost


def at(name: str, propose: Propose, *sizes: tuple[int, ...], games: int = 1) -> list[FixedCase]:
    """Each size is (n, T), or (n, T, k, m)."""
    return [
        FixedCase(name, propose, dict(zip("nTkm", size, strict=False)), games) for size in sizes
    ]


def for_false_bounds() -> Iterator[FixedCase]:
    """Games on which the known bounds are nearly tight, so that a stronger claim fails."""
    yield from at("one is right", classics.one_is_right, (2, 4), (8, 12), (64, 40), games=2)
    yield from at("one is right", classics.one_is_right, (2, 50), (64, 400))
    for misses, T in (((0.7, 1), 30), ((0, 0.45), 60), ((0.9, 1), 200), ((0.97, 1), 1500)):
        yield from at("one is right", narrowed(classics.one_is_right, *misses), (2, T))
    yield from at("real outcomes", classics.in_between, (2, 20), (8, 200), games=2)
    yield from at("turns", classics.turns, (2, 24), (2, 200), (2, 1500), (2, 4000), (64, 1500))
    yield from at("solved votes", solved_vote, *((n, 6) for n in range(3, 9)), (16, 12), games=2)
    yield from at("even splits", splitting.even_splits, (64, 200), games=8)
    yield from at("crowds", crowd, *((10**digits, 2000) for digits in (50, 60, 70, 80)))
    yield from at("rota", classics.rota, (4, 40), (64, 300), (64, 1200))
    yield from at("rota", partial(classics.rota, spared=False), (3, 60), (16, 4000))
    yield from at("relay", classics.relay, (2, 8, 2, 2), (64, 12, 5, 2), (16, 60, 5, 3))
    # With many experts, a return to an earlier one costs far less than a shift to a new one.
    for n, k in product((100, 600, 3600), (4, 8)):
        yield from at("relay", classics.relay, (n, 80, k, 2))
    yield from at("real outcomes", random_games.real_outcomes, (1, 2), (3, 16), games=3)


def for_mixtures() -> Iterator[FixedCase]:
    """A gradient vanishes once the prediction is right, so here no expert is ever quite right."""
    yield from at("straddle", classics.straddle, (2, 8), (2, 60), (3, 900), games=2)
    halfway = narrowed(partial(classics.early_shift, at=1 / 2), 0.5, 1)
    for case in at("comeback", halfway, (2, 200, 1, 2), (2, 1400, 1, 2)):
        yield replace(case, params=_LONG_GAME_PARAMS)


def for_faulty_code() -> Iterator[FixedCase]:
    """Games that expose faults of implementation: odd sizes, lost memory, rounding, overflow."""
    widths = (*range(1, 71), 100, 127, 128, 129, 255, 256, 257, 1000, 1024, 1025)
    yield from at("unanimous", classics.unanimous, (1, 1), *((n, 2 + n % 2) for n in widths))
    yield from at("late shift", classics.late_shift, *((2, 40 * 7**i, 1, 2) for i in range(3)))
    yield from at("live splits", splitting.live_splits, *product((16, 40, 100), (70, 250, 900)))
    for i in range(4):
        (long,) = at("relay", classics.relay, (2, 80 * 4**i, 12 * 2**i, 2))
        yield replace(long, params=_LONG_GAME_PARAMS)


def many_arms() -> Iterator[FixedCase]:
    """Games that are long enough to show whether a bandit draws, and learns of, all its arms."""
    for case in at("one is right", classics.one_is_right, (100, 600), (400, 1200), (1600, 150)):
        yield replace(case, params=_LONG_GAME_PARAMS, planned=True)


def underflows() -> Iterator[FixedCase]:
    """Games in which an expert's weight underflows, and that expert then becomes the best.

    Each is offered at rising lengths, and the first that is long enough for the learning rate is
    played. A game that underflows float64 underflows float32 too, so a long game for float32 is
    played only if the budget allows none for float64. A short one is played in any case.
    """
    deep = partial(classics.comeback_from, depth=classics.FLOAT64_DEPTH)
    shallow = partial(classics.comeback_from, depth=classics.FLOAT32_DEPTH)
    for propose in (deep, shallow):
        for T in _COMEBACK_LENGTHS:
            goal = "float32" if propose is shallow and T < _COMEBACK_COST_CAP else "underflow"
            yield FixedCase("comeback", propose, {"n": 2, "T": T}, goal=goal)
    for T in _COMEBACK_LENGTHS[::2]:
        yield FixedCase(
            "comeback", classics.worn_down, {"n": 3, "T": T}, 2, "worn down", _LONG_GAME_PARAMS
        )


def parameter_sweep(
    values: Mapping[str, Sequence[Fraction]], *, for_code: bool
) -> Iterator[FixedCase]:
    """Short games at each of these values, since a claim may fail in only part of a range."""
    for name, to_try in values.items():
        for value in to_try:
            size = {"n": 12, "T": 72}
            yield FixedCase("parameter sweep", classics.medley, size, games=4, params={name: value})
            if for_code:
                size = {"n": 24, "T": 5, "k": 4, "m": 2}
                yield FixedCase("parameter sweep", classics.relay, size, params={name: value})
