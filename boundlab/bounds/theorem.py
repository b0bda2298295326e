"""A named claim about one built-in learner, with its hypotheses and its source."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import product

from boundlab.comparators import comparator_for
from boundlab.core.claim import Claim
from boundlab.core.losses import BOUNDED_LOSSES, CLASSICAL_LOSSES, LINEAR, LOSSES
from boundlab.core.mixability import ABSOLUTE_INVERSE_C, MIXABLE_ETA
from boundlab.core.setting import UNIT, Feedback, Setting
from boundlab.formulas import Formula
from boundlab.learners import LEARNERS

# A range in which the slope of every loss is finite.
_FINITE_SLOPES = (0.25, 0.75)


def claim_of(
    formula: Formula,
    assumptions: tuple[Formula, ...] = (),
    params: Mapping[str, Formula] | None = None,
    against: str | None = None,
) -> Claim:
    """A claim against the comparator that is named, or else the one whose counts it mentions."""
    claim = Claim(formula, comparator_for(set(), against), assumptions, params or {})
    return replace(claim, comparator=comparator_for(claim.symbols, against))


@dataclass(frozen=True, kw_only=True)
class Theorem:
    """A bound that is written once: floats, balls, LaTeX, the solver and Coq all read `claim`.

    `range` holds the losses of a learner that draws an expert, and otherwise the advice and the
    outcomes. `against` names the comparator, where the statement's symbols do not.
    """

    name: str
    learner: str
    title: str
    statement: str
    source: str
    proof: tuple[str, ...]  # a few readable steps, with LaTeX between dollar signs
    assume: tuple[str, ...] = ()
    params: Mapping[str, str] = field(default_factory=dict, hash=False)
    losses: tuple[str, ...] = BOUNDED_LOSSES
    predictions: tuple[str, ...] = ("draw",)
    updates: tuple[str, ...] = ("mix",)
    range: tuple[float, float] = UNIT
    against: str | None = None
    sleeping: bool = False
    feedback: Feedback = "full"
    tight: bool = False  # some game with n >= 2 meets it with equality
    false: bool = False  # an erratum, which the search must refute

    @cached_property
    def settings(self) -> tuple[Setting, ...]:
        """Every setting that the theorem speaks of."""
        choices = product(self.losses, self.predictions, (False, True), self.updates)
        setting = partial(Setting, range=self.range, sleeping=self.sleeping, feedback=self.feedback)
        every = (setting(*x) for x in choices)
        real = (x for x in every if x.function.has_outcomes or not x.binary_outcomes)
        return tuple(x for x in real if self.obstacle(x) is None)

    def covering(self, setting: Setting) -> Setting:
        """The setting of the theorem's kind whose games include those of `setting`, if they fit.

        A learner that draws sees only losses, and any in [0, 1] are absolute losses at the outcome
        0. Price relatives up to 1 are forecasts of an event that happens, under log loss.
        """
        loss, binary = setting.loss, setting.binary_outcomes
        if setting.prediction == "draw" and LINEAR.name in self.losses:
            loss, binary = LINEAR.name, False
        elif setting.prediction == "draw" and (setting.function.like or not setting.is_unit):
            loss, binary = "absolute", False
        elif loss == "portfolio":
            loss, binary = "log", True
        plain = Setting(loss, setting.prediction, binary, setting.update, self.range)
        return replace(plain, sleeping=setting.sleeping, feedback=setting.feedback)

    def obstacle(self, setting: Setting) -> str | None:
        """The hypothesis that `setting` fails, or None if the theorem speaks of it."""
        covering, draws = self.covering(setting), setting.prediction == "draw"
        if draws and not setting.function.bounded:
            return "drawing an expert needs finite losses"
        for kind, given, allowed in (
            ("feedback", setting.feedback, (self.feedback,)),
            ("loss", covering.loss, self.losses),
            ("prediction", setting.prediction, self.predictions),
            ("update", setting.update, self.updates),
        ):
            if given not in allowed:
                return f"its {kind} is {' or '.join(allowed)}, not {given}"
        if outside := self._outside_its_range(setting):
            return outside
        if setting.sleeping != self.sleeping:
            return f"it has {'sleeping' if self.sleeping else 'no sleeping'} experts"
        return None

    def _outside_its_range(self, setting: Setting) -> str | None:
        draws = setting.prediction == "draw"
        low, high = setting.loss_ends if draws else setting.range
        if low < self.range[0] or high > self.range[1]:
            what = "losses" if draws else "advice and outcomes"
            return f"its {what} lie from {self.range[0]:g} to {self.range[1]:g}"
        return None

    def claim(self, setting: Setting) -> Claim:
        """The inequality, assumptions and tuning in a setting that has no `obstacle`."""
        return self._read(*self._texts(self.covering(setting)))

    @lru_cache(maxsize=1024)  # noqa: B019 (theorems last as long as the program)
    def _read(self, statement: str, assumptions: tuple[str, ...]) -> Claim:
        """Many settings share one text, which is read once."""
        learner = LEARNERS.get(self.learner)
        read = partial(Formula.of, constants=learner.own_names if learner else ())
        params = {name: read(text) for name, text in self.params.items()}
        return claim_of(read(statement), tuple(map(read, assumptions)), params, self.against)

    def restated(self, formula: Formula, prediction: str, against: str | None) -> "Theorem":
        """A theorem of the same name and learner that says just `formula`, in any setting."""
        return _Restated(
            name=self.name,
            learner=self.learner,
            title=self.title,
            statement=formula.text,
            source=self.source,
            proof=self.proof,
            predictions=(prediction,),
            against=against,
        )

    def _texts(self, setting: Setting) -> tuple[str, tuple[str, ...]]:
        return self.statement, self.assume


class _Restated(Theorem):
    """A formula under a theorem's name. It may be checked in any setting, and proves nothing."""

    settings = ()

    def obstacle(self, setting: Setting) -> None:
        return None


@dataclass(frozen=True, kw_only=True)
class GradientTheorem(Theorem):
    """A bound for a learner that is fed gradients.

    With `any_range` it holds wherever the slope is finite, and `range` is only its default.
    """

    losses: tuple[str, ...] = tuple(name for name, loss in LOSSES.items() if loss.slope)
    predictions: tuple[str, ...] = ("average", "draw")
    any_range: bool = True

    @cached_property
    def settings(self) -> tuple[Setting, ...]:
        """One for each loss, which stands for every range and kind of outcomes that it allows."""
        rules = {name: "draw" if name == LINEAR.name else "average" for name in self.losses}
        return tuple(self.covering(Setting(*pair, False)) for pair in rules.items())

    def covering(self, setting: Setting) -> Setting:
        """A learner that draws sees only losses."""
        loss = LINEAR.name if setting.prediction == "draw" else setting.loss
        ends = _FINITE_SLOPES if self.any_range else self.range
        return Setting(loss, setting.prediction, False, setting.update, ends)

    def _outside_its_range(self, setting: Setting) -> str | None:
        if steep := setting.why_no_gradient:
            return f"it {steep}"
        return None if self.any_range else super()._outside_its_range(setting)


@dataclass(frozen=True, kw_only=True)
class CostTheorem(Theorem):
    """A bound for a tracker. Its `statement` is only the comparator's cost, in nats.

    The loss and the prediction rule turn that cost into an inequality, the master bound.
    """

    losses: tuple[str, ...] = CLASSICAL_LOSSES
    predictions: tuple[str, ...] = ("vovk", "average", "draw")
    weakens: str | None = None  # the theorem whose cost this one bounds from above

    @property
    def cost(self) -> Formula:
        return Formula.of(self.statement)

    def obstacle(self, setting: Setting) -> str | None:
        if setting.prediction != "draw" and setting.loss == "zero-one":
            return "a real-valued prediction needs absolute loss, not zero-one"
        mixable = (self.covering(setting).loss, setting.prediction) in MIXABLE_ETA
        if self.sleeping and setting.prediction != "draw" and not mixable:
            return "its loss must be mixable, unless the learner draws an expert"
        vovk_on_absolute = (setting.prediction, setting.loss) == ("vovk", "absolute")
        if vovk_on_absolute and not setting.binary_outcomes:
            return "Vovk's rule for absolute loss needs binary outcomes"
        return super().obstacle(setting)

    def _texts(self, setting: Setting) -> tuple[str, tuple[str, ...]]:
        cost, rule = self.statement, str(setting.prediction)
        if rule == "draw":
            length = comparator_for(set(), self.against).length
            trials = length if length.isidentifier() else f"({length})"
            return f"regret <= ({cost})/eta + eta*{trials}/8", self.assume
        if setting.loss == "absolute":
            return f"loss <= (eta*best + {cost})/({ABSOLUTE_INVERSE_C[rule]})", self.assume
        mixable = f"eta <= {MIXABLE_ETA[setting.loss, rule]}"
        return f"regret <= ({cost})/eta", (*self.assume, mixable)
