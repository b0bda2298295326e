"""Guesses at how fast a multiplicative rule's total weight can grow. Each is then proved."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from boundlab.proving.rules.formal import added, expanded, exponential, logarithm, neat, part_in
from boundlab.proving.rules.game import Game
from boundlab.proving.rules.obligations import Knowledge
from boundlab.proving.scalar.expressions import ZERO, Expr, apply, variable
from boundlab.proving.scalar.ratios import StuckError, derivative

_VALUE = variable("value#")


class Line(NamedTuple):
    """That f = exp(anchor)*relative, and relative <= u*(1 - ln(u) - cost)."""

    anchor: Expr
    relative: Expr
    cost: Expr


@dataclass(frozen=True)
class Mix:
    """That f <= growth + u*d, where d adds up slope*(avg(x) - x) over the `slopes`.

    Attributes:
        slopes: The slope for each quantity x.
        line: What is proved in its place, if anything. Then the growth is
            exp(anchor - avg(cost)), and d is multiplied by exp(anchor).
    """

    growth: Expr
    slopes: tuple[tuple[Expr, Expr], ...]
    line: Line | None = None

    def centred(self, game: Game) -> Expr:
        return added(slope * game.gap(x) for x, slope in self.slopes)


class Mixes:
    """The candidate bounds for a weight u*W, where each trial multiplies W by f.

    The claim needs a growth G of the total weight with ln(f/G) >= `charge`.
    """

    def __init__(self, knowledge: Knowledge, u: Expr, f: Expr, charge: Expr) -> None:
        self.knowledge, self.game = knowledge, knowledge.game
        self.u, self.f, self.charge = u, f, charge

    def __iter__(self) -> Iterator[Mix]:
        game = self.game
        for family in (self._lines, self._tangents, self._chords):
            with suppress(StuckError):
                for mix in family():
                    if game.is_common(mix.growth, *(slope for _, slope in mix.slopes)):
                        yield mix

    def _allowance(self) -> Expr:
        """The logarithm of the largest growth that the claim seems to leave room for."""
        return neat(part_in(logarithm(self.f) - expanded(self.charge), self.game.common))

    def _lines(self) -> Iterator[Mix]:
        """The allowance is linearised in its averages, about each anchor that is common."""
        game, allowance = self.game, self._allowance()
        means = game.operators("avg", allowance)
        slopes = tuple((game.operand(x), neat(-derivative(allowance, x))) for x in means)
        growth = apply("exp", allowance)
        at_mean = neat(logarithm(self.f.at({x: game.avg(x) for x in game.inputs})))
        for anchor in dict.fromkeys([neat(-logarithm(self.u)), ZERO, at_mean]) if slopes else ():
            if game.is_common(anchor):
                cost = game.neat(anchor - allowance - Mix(growth, slopes).centred(game))
                relative = game.neat(exponential(logarithm(self.f) - anchor))
                yield Mix(growth, slopes, Line(anchor, relative, cost))

    def _shapes(self) -> Iterator[tuple[Expr, Expr]]:
        """Each quantity that the factor may be a function of, with the factor at `_VALUE`."""
        game = self.game
        averaged = map(game.operand, game.operators("avg", self.f, self.charge))
        for x in dict.fromkeys(chain(game.inputs, averaged)):
            if x.is_variable:
                yield from [(x, self.f.at({x: _VALUE}))] if x in self.f.variables else []
            else:
                ratio = neat(logarithm(self.f) / expanded(x))
                ratio = part_in(ratio, game.common | game.constants)
                for shape in (self.f.at({neat(x): _VALUE}), exponential(ratio * _VALUE)):
                    yield from [(x, shape)] if _VALUE in shape.variables else []

    def _tangents(self) -> Iterator[Mix]:
        game = self.game
        for x, shape in self._shapes():
            mean = {_VALUE: game.avg(x)}
            with suppress(StuckError):
                slope = neat(-derivative(shape, _VALUE).at(mean) / self.u)
                yield Mix(neat(shape.at(mean)), ((x, slope),))

    def _chords(self) -> Iterator[Mix]:
        """The chord itself, and then its slope at a corner with all the growth that is allowed."""
        game, ends = self.game, self.knowledge.ends
        full = {x: span[1] for x in game.hints if (span := ends(x))}
        for x, shape in self._shapes():
            if (span := ends(x)) is None:
                continue
            (low, high), mean = span, game.avg(x)
            first, last = (shape.at({_VALUE: end}) for end in span)
            slope = (first - last) / (high - low) / self.u
            growth = (first * (high - mean) + last * (mean - low)) / (high - low)
            yield Mix(neat(growth), ((x, neat(slope)),))
            for end in span if mean in slope.variables or full else ():
                corner = neat(slope.at(full | {mean: end}))
                yield Mix(exponential(self._allowance()), ((x, corner),))
