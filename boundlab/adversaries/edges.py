"""Games at the edges of the domain, which a user's code meets last.

They are short, or have one expert who leads throughout. So no weight that matters underflows in
code that is right elsewhere, even with nothing shared or at a very high rate.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from boundlab.adversaries import classics, phases, random_games
from boundlab.adversaries.fixed_cases import FixedCase, at
from boundlab.core.learner import never_exact

# At the highest rate, a loss of 1 would underflow float32 in a single trial.
_RIGHT, _WRONG = 0.1, 0.8


def edge_cases(
    values: Mapping[str, Sequence[Fraction]], margin: float, tolerance: float, *, binary: bool
) -> list[FixedCase]:
    """Cheapest first. `values` are the edges of each searched parameter.

    If ordinary advice keeps a `margin` from 0 and 1, these games drop it. Advice that is only near
    them is off by a power of two, which code with this `tolerance` holds exactly.
    """
    cases = [
        replace(case, params={name: value})
        for name, edges in values.items()
        for value in edges
        for case in _at_a_parameter(binary)
    ]
    near = 2.0 ** math.ceil(math.log2(never_exact(tolerance) / 4))
    for each in (0.0, near)[: bool(margin) + (near < margin)]:
        cases += (replace(case, margin=each) for case in _at_the_ends_of_the_range())
    return sorted(cases, key=lambda case: case.cost)


def _at_a_parameter(binary: bool) -> Iterator[FixedCase]:
    sizes = {
        classics.unanimous: ((1, 2), (3, 3)),
        classics.medley: ((2, 4), (8, 4)),
        classics.relay: ((3, 4, 3, 2),),
        classics.one_is_right: ((2, 8), (16, 200), (2, 1500)),
    }
    for propose, each in sizes.items():
        narrow = propose if binary else classics.narrowed(propose, _RIGHT, _WRONG)
        yield from at("edges", narrow, *each, games=2)


def _at_the_ends_of_the_range() -> Iterator[FixedCase]:
    yield from at("edges", classics.one_is_right, (1, 2), (2, 3), (2, 60), (16, 400), games=2)
    yield from at("edges", classics.rota, (3, 4), (8, 40), games=2)
    for propose in (random_games.skilled_experts, phases.phase_programs):
        yield from at("edges", propose, (2, 4), (4, 8), (8, 20), games=12)
