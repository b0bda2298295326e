"""The multiplicative schema: the total weight grows slowly, and so bounds the comparator's."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from boundlab.proving.rules.formal import added, exponential, logarithm, neat, tidy
from boundlab.proving.rules.game import (
    EXPERTS,
    HORIZON,
    KL,
    SHIFTS,
    Game,
    UnsuitedError,
    at_most,
    below,
    equal,
)
from boundlab.proving.rules.ledger import Ledger, Terms, ledgers
from boundlab.proving.rules.mixing import Mix, Mixes
from boundlab.proving.rules.obligations import Knowledge, Obligation, Settled, definedness
from boundlab.proving.rules.proof import Argument, Step
from boundlab.proving.scalar.expressions import ONE, ZERO, Expr, apply, variable
from boundlab.proving.scalar.ratios import StuckError, derivative, slope

POSTERIOR = variable("v")


class Product(NamedTuple):
    """The weight is u*core, and each trial multiplies the core by f."""

    u: Expr
    core: Expr
    f: Expr


class Share(NamedTuple):
    """The share step `formula` takes a normalised weight v to a*v + b."""

    formula: Expr
    a: Expr
    b: Expr


@dataclass(frozen=True)
class Multiplicative(Argument):
    """The total weight grows as `mix` says, and the comparator's pays for the `ledger`.

    Attributes:
        tangent: Against a mixture, the slope in each input of a line between the charge and ln(f).
    """

    schema = "multiplicative"
    product: Product
    share: Share | None
    ledger: Ledger
    mix: Mix
    tangent: Terms

    @property
    def centred(self) -> Expr:
        centred = self.mix.centred(self.game)
        return centred if self.mix.line is None else apply("exp", self.mix.line.anchor) * centred

    @property
    def deviation(self) -> Expr:
        """The part of the tangent whose mean under the mixture is 0."""
        return added(c * (self.game.mixed[x] - x) for x, c in self.tangent)

    @cached_property
    def obligations(self) -> dict[str, Obligation]:
        game, (u, core, f), growth = self.game, self.product, self.mix.growth
        self._require_scopes()
        charge = self.ledger.charge(game)
        charge = charge + self.deviation if game.against == "mixture" else charge
        on_a_trial = {
            "weight": equal(game.weight, u * core),
            "update": equal(game.after(core), core * f),
            "sign": at_most(ZERO, u),
            "factor": below(ZERO, f),
            "growth": below(ZERO, growth),
            **self._mix(),
            "ledger": at_most(charge, apply("ln", f) - apply("ln", growth)),
        }
        bound = at_most(self.ledger.total, budget(game, self.share))
        return {
            **{name: Obligation(x, "start") for name, x in self._start().items()},
            **{name: Obligation(x) for name, x in on_a_trial.items()},
            "end": Obligation(game.claim, "end", (bound,)),
            **definedness(game),
        }

    def _require_scopes(self) -> None:
        """What the theorem takes to be the same for every expert, or on every trial, must be."""
        game, mix = self.game, self.mix
        game.require(self.product.core, {*game.starts, *game.constants}, "The weight's product")
        anchor = mix.line.anchor if mix.line else ZERO
        for x in (mix.growth, *(c for _, c in mix.slopes), anchor):
            game.require(x, game.common, "The growth of the total weight")
        constants = {"expert": game.constants, "mixture": {KL}, "path": {SHIFTS}}[game.against]
        for x in self.ledger.coefficients:
            game.require(x, game.fixed | constants, "A coefficient of the claim")
        for _, c in self.tangent:
            game.require(c, {*game.common, *game.mixed.values()}, "The factor's slope")
        if self.share:
            for x in (self.share.a, self.share.b, game.initial(self.product.core)):
                game.require(x, game.fixed, "The share step")

    def _start(self) -> dict[str, Expr]:
        start = self.game.initial(self.product.core)
        if self.share is None:
            return {"start": equal(start, ONE)}
        formula, a, b = self.share
        return {
            "start": below(ZERO, start),
            "share": equal(formula, a * POSTERIOR + b),
            "kept": at_most(ZERO, a),
            "spread": below(ZERO, b),
            "total": equal(a + EXPERTS * b, ONE),
        }

    def _mix(self) -> dict[str, Expr]:
        (u, _, f), mix = self.product, self.mix
        if mix.line is None:
            return {"mix": at_most(f, mix.growth + u * self.centred)}
        anchor, relative, cost = mix.line
        return {
            "positive": below(ZERO, u),
            "relative": equal(f, apply("exp", anchor) * relative),
            "cost": equal(cost, anchor - mix.growth.args[0] - mix.centred(self.game)),
            "mix": at_most(relative, u * (ONE - apply("ln", u) - cost)),
        }

    def steps(self, settled: Mapping[str, Settled]) -> Iterator[Step]:
        say, asked, game, (u, core, f) = self.say, self.obligations, self.game, self.product
        yield say(
            *("The potential is the mean of ", core, " under the prior. "),
            *("Each trial multiplies an expert's term by ", f, "."),
        )
        if (line := self.mix.line) is not None and line.anchor != ZERO:
            yield say("That is ", apply("exp", line.anchor), " times ", line.relative, ".")
        yield say("For each expert, ", asked["mix"].relation, ".", by=settled["mix"])
        scaled = () if u == ONE else (" in proportion to ", game.weight)
        yield say(
            *("Averaging under the learner's play", *scaled),
            *(", the potential grows by a factor of at most ", self.mix.growth, "."),
        )
        for x in game.inputs if game.against == "mixture" else ():
            yield say("Write ", game.mixed[x], " for the mixture's mean of ", x, ".")
        yield say("On each trial, ", asked["ledger"].relation, ".", by=settled["ledger"])
        if self.share is not None:
            _, a, b = self.share
            yield say(
                *("Sharing keeps the total, and leaves at least ", neat(a + b)),
                *(" of the comparator's weight, or ", b, " where it shifts."),
            )
        why = "changing measure" if game.against == "mixture" else "keeping the comparator's term"
        yield say(f"Adding up the trials and {why}, ", asked["end"].given[0], ".")
        yield say("Hence ", game.claim, ".", by=settled["end"])


def budget(game: Game, share: Share | None) -> Expr:
    """What the charges can add up to."""
    if game.against == "mixture":
        return KL
    first = apply("ln", ONE / game.prior)
    if share is None:
        return first
    stay = apply("ln", share.a + share.b)
    if game.against == "expert":
        return first - (HORIZON - ONE) * stay
    return first - SHIFTS * apply("ln", share.b) - (HORIZON - ONE - SHIFTS) * stay


def arguments(knowledge: Knowledge) -> Iterator[Multiplicative]:
    """Each way to fill in the schema. The rule's own claim may lead to the one that is asked."""
    game = knowledge.game
    share = _share(game)
    product = _product(game)
    claims = [game.claim]
    with suppress(UnsuitedError):
        claims += [game.read_claim(game.rule.claim)] if game.rule.claim else []
    for claim in dict.fromkeys(claims):
        for ledger in ledgers(game, claim, budget(game, share), product.f):
            charge = game.unmixed(ledger.charge(game))
            for mix in dict.fromkeys(Mixes(knowledge, product.u, product.f, charge)):
                for tangent in dict.fromkeys(_tangents(game, logarithm(product.f), charge)):
                    yield Multiplicative(game, product, share, ledger, mix, tangent)


def _tangents(game: Game, *curves: Expr) -> Iterator[Terms]:
    """The slopes of each curve at a mixture's values, negated. Other comparators need none."""
    mixed = game.mixed if game.against == "mixture" else {}
    for curve in curves:
        with suppress(StuckError):
            slopes = tuple((x, neat(-derivative(curve, x).at(mixed))) for x in mixed)
            if all(c.variables <= {*game.common, *mixed.values()} for _, c in slopes):
                yield slopes


def _product(game: Game) -> Product:
    states = game.starts.keys()
    u = ONE if game.rule.share else tidy(game.weight.at(game.starts))
    exponent = neat(logarithm(game.weight) - logarithm(u))
    core = exponential(exponent)
    f = exponential(logarithm(game.after(core), states) - exponent)
    if f.variables & states or not core.variables <= {*states, *game.constants}:
        raise UnsuitedError(
            "A trial does not multiply the weight by a factor that is free of the state, "
            "so a proof needs a potential and a floor."
        )
    return Product(u, core, game.neat(f))


def _share(game: Game) -> Share | None:
    if game.rule.share is None:
        if game.against == "path":
            raise UnsuitedError("A proof against a path needs a share step.")
        return None
    if game.against == "mixture" or (game.against == "path" and not game.uniform):
        raise UnsuitedError("Sharing is covered against an expert, or a path from a uniform prior.")
    formula = game.read(game.rule.share)
    game.require(formula, {*game.fixed, POSTERIOR}, "The share step")
    if (a := slope(formula, POSTERIOR)) is None:
        raise UnsuitedError("The share step is not of the form a*v + b.")
    return Share(formula, neat(a), neat(formula.at({POSTERIOR: ZERO})))
