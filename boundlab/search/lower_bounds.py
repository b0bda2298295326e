"""Lower bounds on the regret, of every learner or of one whose update is known."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from flint import arb

from boundlab.adversaries.placement import Placement
from boundlab.core.learner import Descent, Learner
from boundlab.core.setting import UNIT, Setting
from boundlab.formulas import Formula
from boundlab.numerics.arrays import balls
from boundlab.numerics.balls import Exact

# A bound is left out if the range is so narrow that a coin costs less than this.
_NEGLIGIBLE = 1e-30


class Sizes(NamedTuple):
    """Formulas for the sizes of a game, and the k shifts among m experts of its comparator.

    They are in terms of a scale s, and of the least n and T that the claim allows.
    """

    n: str
    T: str
    k: str = "0"
    m: str = "1"

    def at(self, s: int, least: Mapping[str, Exact]) -> dict[str, Exact]:
        known = {"n": least["n"], "T": least["T"], "s": s}
        return {x: Formula.of(size, free=True).exact(known) for x, size in self._asdict().items()}

    @property
    def growing(self) -> tuple[str, ...]:
        """Those of n and T that grow with the scale."""
        return (*(x for x in "nT" if "s" in Formula.of(getattr(self, x), free=True).used),)


class LowerBound(NamedTuple):
    """Some game gives the learner a mean regret of at least `form`, at the sizes {n} and {T}.

    On a trial, an expert who is right loses `right`. The comparator loses up to `more` than that on
    average. A claim is tried at the `sizes`. A `universal` bound holds for every learner.
    """

    form: str
    right: arb
    more: arb
    sizes: tuple[Sizes, ...]
    universal: bool = True

    @property
    def regret(self) -> str:
        return self.form.format(n="n", T="T")


class _Coin(NamedTuple):
    """A fair coin, on which each expert takes a side and is `right` or `wrong`.

    These are their losses. No learner's mean loss is below `least`. If the coin is `symmetric`,
    neither side is dearer to be wrong on.
    """

    right: arb
    wrong: arb
    least: arb
    symmetric: bool


def lower_bounds(setting: Setting, *, draws: bool, shifts: bool = False) -> Iterator[LowerBound]:
    """Those for every learner in a setting, where the comparator may make `shifts` or not.

    If the learner surely `draws`, it loses the experts' mean loss.
    """
    if (coin := _coin(setting)) is None:
        return
    yield from (bounds := [*_against_one_expert(setting, coin, draws=draws)])
    for bound in bounds if shifts else ():
        yield from _in_sections(bound)
    if shifts and setting.function.has_outcomes and coin.symmetric and not coin.wrong.is_finite():
        # Under log loss, the learner must pay to name the trials on which two sure experts swap.
        sizes = Sizes("n", "2^s", "1", "2"), Sizes("n", "s*2^s", "s", "2")
        yield LowerBound("k*ln((T - 1)/k)", arb(0), arb(0), sizes)


def own_lower_bounds(learner: Learner, setting: Setting, *, shifts: bool) -> Iterator[LowerBound]:
    """Those that follow from what is known of this learner's update."""
    if (coin := _coin(setting)) is None:
        return
    # Under these losses, the gradient at the average is at most twice as steep as the loss.
    gentle = setting.prediction == "average" and setting.loss in ("absolute", "square")
    if learner.descent and coin.wrong.is_finite() and (gentle or setting.prediction == "draw"):
        yield from _at_a_rate(setting, coin, learner.descent)
    if learner.unbiased and shifts and coin.right == 0:
        yield _after_an_unlucky_draw(coin)


def _after_an_unlucky_draw(coin: _Coin) -> LowerBound:
    """An unbiased estimate leaps by 1/p when an arm of probability p is drawn, and buries that arm.

    Let X = T/(68*ln(T)^2), for losses up to 1. For T/4 trials nobody loses, and from then on the
    rate changes little. For T/4 more, one arm loses just enough to bring its probability to about
    1/X. By Kolmogorov's inequality that works half the time. (At a very low rate it loses 1, and
    its estimate passes X anyway.) It then loses 1 for 2*X trials, and with probability 0.7 is
    drawn, which adds at least 0.29*X. From then on only the others lose. By Markov's inequality,
    half the time it takes their estimates 0.145*X trials to catch up, each of which costs 1/2.
    That makes X/80, and n is taken off because X must be well above it.
    """
    form = f"T/({_rounded_up(6000 / coin.wrong):.7g}*ln(T)^2) - n"
    return LowerBound(form, arb(0), arb(0), (Sizes("n", "s", "1", "2"),), universal=False)


def _at_a_rate(setting: Setting, coin: _Coin, descent: Descent) -> Iterator[LowerBound]:
    gap = coin.wrong - coin.right
    most = _rounded_up(gap)
    # One expert is always right. Its weight starts at 1/n. That, or its logarithm, rises by at most
    # 2*eta*gap on a trial, even for a bandit. Until it is 1/2, each trial costs what a coin does.
    climb = {"exponential": "ln(n/2)", "additive": "(1/2 - 1/n)"}[descent]
    form = _times(f"min(T, {climb}/({2 * most:.7g}*eta))", coin.least - coin.right)
    sizes = Sizes("2^s", "s^3"), Sizes("2^s", "16^s")
    yield LowerBound(form, coin.right, arb(0), sizes, universal=False)
    if descent == "exponential" and setting.prediction == "draw" and not setting.bandit:
        # Two halves err in turn, and the learner leans each time towards the half that errs next.
        form = _times(f"min(n - 1, 1)*floor(T/2)*min({most:.7g}*eta, 1)", gap * gap / (8 * most))
        yield LowerBound(form, coin.right, gap / 2, (Sizes("n", "2^s"),), universal=False)


def _against_one_expert(setting: Setting, coin: _Coin, *, draws: bool) -> Iterator[LowerBound]:
    right, gap = coin.right, coin.wrong - coin.right
    loses_the_mean = draws or gap.overlaps(2 * (coin.least - coin.right))
    if coin.symmetric and gap.is_finite() and loses_the_mean:
        # On coins, the learner then does no better than a typical expert. Split the trials into
        # floor(log2(n)) parts, with an expert for each way to take one side throughout each. By
        # Khintchine's inequality, the better side gains sqrt(t/8) gaps on a part of t trials.
        form = "min({T}, sqrt({T}*floor(log2({n}))))"
        sizes = Sizes("n", "s"), Sizes("2^s", "s^3"), Sizes("2^s", "16^s")
        yield LowerBound(_times(form, gap / 4), right, gap / 2, sizes)
        if setting.bandit:
            # One arm is slightly better, as in Auer, Cesa-Bianchi, Freund and Schapire (2002).
            sizes = Sizes("s", "T"), Sizes("s", "s"), Sizes("s", "s^3")
            yield LowerBound(_times("min({T}, sqrt(({n} - 1)*{T}))", gap / 20), right, gap, sizes)
    # On each coin, half of the experts who are still perfect take each side.
    form = _times("min({T}, floor(log2({n})))", coin.least - coin.right)
    yield LowerBound(form, right, arb(0), (Sizes("2^s", "T"), Sizes("2^s", "s")))


def _in_sections(bound: LowerBound) -> Iterator[LowerBound]:
    """The bound's game is played afresh in each of k + 1 sections, with a shift after each."""

    def repeated(times: str, experts: str, sizes: Iterable[Sizes]) -> LowerBound:
        form = bound.form.format(n=f"floor({experts})", T="floor(T/(k + 1))")
        return bound._replace(form=f"({times})*{form}", sizes=(*sizes,))

    # Each section has experts of its own, so that m = k + 1.
    sizes = [Sizes(f"(s + 1)*{x.n}", f"(s + 1)*{x.T}", "s", "s + 1") for x in bound.sizes]
    yield repeated("k + 1", "n/(k + 1)", sizes)
    # Two teams take turns. So that m = n, each expert first has a section in which all agree.
    sizes = [Sizes("max(n, 4)", f"(s + 1)*{T}", "s", "max(n, 4)") for T in "Ts"]
    yield repeated("k + 1 - n", "n/2", sizes)
    # The teams may grow too, as a pool of m among more experts.
    wide = (x for x in bound.sizes if x.growing == ("n", "T"))
    sizes = [Sizes(f"3*{x.n}", f"(s*{x.n} + 1)*{x.T}", f"s*{x.n}", f"2*{x.n}") for x in wide]
    yield repeated("k + 1 - m", "m/2", sizes)


def _coin(setting: Setting) -> _Coin | None:
    """Its sides are 0 and 1 if the range has them, and otherwise the range's ends.

    There is none if the setting forbids those, or if they would cost the learner next to nothing.
    """
    loss, placement = setting.function, Placement(setting)
    has_unit = placement.ends[0] <= 0 and placement.ends[1] >= 1
    ends = UNIT if has_unit else placement.window()
    allowed = all(variable.holds(np.array(ends)).all() for variable in setting.variables[:1])
    if not allowed or (setting.binary_outcomes and loss.has_outcomes and not has_unit):
        return None
    sides = balls(ends)
    halfway = loss.of(sides, np.full(2, sides.mean()))
    if not loss.has_outcomes:  # the learner mixes the advice, and the loss is convex
        right, wrong = sorted(loss.of(sides, sides), key=float)
        coin = _Coin(right, wrong, halfway[0], symmetric=True)
    else:
        # Any prediction is at least as far from one side as the midpoint is. If the loss treats the
        # two sides alike, the midpoint is the best prediction.
        wrong, alike = loss.of(sides, sides[::-1]), halfway[0].overlaps(halfway[1])
        coin = _Coin(arb(0), wrong[0], halfway[0].min(halfway[1]) / (1 if alike else 2), alike)
    return coin if coin.least - coin.right > _NEGLIGIBLE else None


def _times(form: str, factor: arb) -> str:
    """The form times a plain number that is at most `factor`."""
    return f"{form}/{_rounded_up(1 / factor):.7g}"


def _rounded_up(value: arb) -> int:
    """To a whole number, or a large one to a power of ten, so that it is short to write."""
    whole = max(1, math.ceil(float(value.upper())))
    return whole if whole < 10**6 else int(10 ** len(str(whole)))
