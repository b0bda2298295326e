"""Guesses at how a claim splits into a charge for each trial. Each is then proved."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from boundlab.proving.rules.formal import added, expanded, logarithm, neat
from boundlab.proving.rules.game import EXPERTS, HORIZON, KL, PRIOR, SHIFTS, Game
from boundlab.proving.scalar.expressions import ONE, ZERO, Expr, apply, number
from boundlab.proving.scalar.ratios import StuckError, derivative, slope

Terms = tuple[tuple[Expr, Expr], ...]


@dataclass(frozen=True)
class Ledger:
    """The charge rate*(c1*e1 + c2*e2 + ... + flat) on each trial, with constant coefficients.

    Attributes:
        terms: Each of the claim's sums, sum(e), with its coefficient.
    """

    rate: Expr
    terms: Terms
    flat: Expr

    def charge(self, game: Game) -> Expr:
        return self.rate * added([*(c * game.operand(x) for x, c in self.terms), self.flat])

    @property
    def total(self) -> Expr:
        """The sum of the charges."""
        return self.rate * added([*(c * x for x, c in self.terms), self.flat * HORIZON])

    @property
    def coefficients(self) -> list[Expr]:
        return [self.rate, *(c for _, c in self.terms), self.flat]


def ledgers(game: Game, claim: Expr, budget: Expr, factor: Expr) -> Iterator[Ledger]:
    """Ledgers that may give the claim if their total is within the budget, the likeliest first."""
    excess, sums = claim.args[0] - claim.args[1], game.sums(claim)
    slopes = [slope(excess, x) for x in sums]
    terms = tuple((x, neat(c)) for x, c in zip(sums, slopes, strict=True) if c is not None)
    if len(terms) < len(sums) or game.sums(*(c for _, c in terms)):
        return
    rest = excess.at(dict.fromkeys(sums, ZERO))
    rates = [*_priced_rate(game, rest), *_natural_rates(game, terms, factor)]
    for rate in dict.fromkeys(rates):
        for flat in dict.fromkeys(map(neat, _flat_charges(game, rate, rest, budget))):
            yield Ledger(rate, terms, flat)


def _priced_rate(game: Game, rest: Expr) -> Iterator[Expr]:
    """One over the price that the claim puts on ln(1/prior), on KL or on ln(n)."""
    rest = rest.at({SHIFTS: ZERO}) if game.against == "path" else rest
    rest = rest.at({x: expanded(x) for x in rest.atoms if x.variables & {EXPERTS, PRIOR}})
    for cost, sign in ((KL, -ONE), (apply("ln", PRIOR), ONE), (apply("ln", EXPERTS), -ONE)):
        if (price := slope(rest, cost)) is not None:
            yield neat(sign / price)
            return


def _natural_rates(game: Game, terms: Terms, factor: Expr) -> Iterator[Expr]:
    """The rates at which the charge and ln(f) agree to first order in an input."""
    charge = game.unmixed(added(c * game.operand(x) for x, c in terms))
    charge = charge.at({x: ZERO for x in charge.atoms if x.head == "abs"})
    for x in game.inputs:
        with suppress(StuckError):
            ratio = neat(derivative(logarithm(factor), x) / derivative(charge, x))
            rate = neat(ratio.at(dict.fromkeys(ratio.variables - game.constants, ZERO)))
            yield from [rate] if rate != ZERO else []


def _flat_charges(game: Game, rate: Expr, rest: Expr, budget: Expr) -> Iterator[Expr]:
    """What the claim charges for a trial, then what the usual second-order bounds do."""
    left = neat(expanded(rate * rest + budget))
    if game.rule.share is not None:  # the logarithms are what sharing costs
        left = left.at({x: ZERO for x in left.atoms if x.head == "ln"})
    yield (slope(left, HORIZON) or ZERO) / rate
    low, high = game.ranges[game.inputs[0]].ends
    if isinstance(width := high - low, Fraction) and HORIZON in rest.variables:
        yield from (-rate * number(width**2 / k) for k in (8, 2, 1))
        yield (rest + budget / rate) / HORIZON
