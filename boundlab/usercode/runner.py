"""Running a user's code in a search, which may crash, draw at random, look ahead or round."""

import math
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from boundlab.adversaries.spec import GameSpec
from boundlab.advice import option
from boundlab.core.learner import Fault, Point
from boundlab.core.sequence import Sequence, steps_a_trial
from boundlab.core.trace import Trace
from boundlab.errors import BoundlabError
from boundlab.formulas.parameters import Parameters
from boundlab.isolation.heartbeat import HEARTBEAT, Stall
from boundlab.judge.betting import Gambler
from boundlab.judge.certify import certify
from boundlab.judge.finding import VIOLATION, Finding, Symptom
from boundlab.numerics.arrays import Array
from boundlab.problem.definedness import require_parameters
from boundlab.problem.problem import Problem
from boundlab.problem.space import ParameterSpace
from boundlab.search.recorder import OpponentFailed, Recorder
from boundlab.search.runner import Runner, Tested, WeakSpot
from boundlab.usercode.domain import edges_of, is_claimed
from boundlab.usercode.gaps import ReferenceGaps
from boundlab.usercode.harness import Rounded, blame, rounding_of, sandboxed
from boundlab.usercode.lookahead import (
    FORESIGHT_STEPS,
    FORESIGHT_TRIALS,
    LookAhead,
    Unrepeatable,
    cuts_of,
)
from boundlab.usercode.matching import Comparison, ReferenceFailed
from boundlab.usercode.nans import origin_of_nan
from boundlab.usercode.rates import require_known_rate
from boundlab.usercode.reruns import Reruns, Varies
from boundlab.usercode.seeds import SeedTest
from boundlab.usercode.tolerance import (
    FEW_WEIGHTS,
    allowances_for_a_sum,
    allowances_for_decimals,
    drift,
    wider,
)

if TYPE_CHECKING:
    from boundlab.usercode.learner import UserCode

# How often a whole-sequence function is called again to settle the outcomes of an adaptive game.
_SETTLING_CALLS = 2
# Every game up to the first length is tested for look-ahead, and some up to the second.
_SHORT, _LONG, _LONG_CHANCE = 300, 5000, 0.2
# A random game of this length shows how many digits the code returns.
_ROUNDING_TRIALS = 32
# How often the search follows up a trial on which the code lost more than its reference.
_FOLLOWING_CHANCE = 0.25


@dataclass
class CodeRunner(Runner):
    """It reruns a witness before it believes it, and bets on it if the code draws at random.

    Sometimes the code may draw, and a witness exceeds the bound by too little for any affordable
    number of reruns to rule out bad luck. The runner then `wants_more`: from each batch it takes
    the largest excess, and not the earliest.
    """

    wants_more: bool = False
    gaps: ReferenceGaps = field(default_factory=ReferenceGaps)
    _seeds_cleared: bool = False
    _foresight_bet: Gambler | None = None  # made once the code is known to be unrepeatable

    def __post_init__(self) -> None:
        super().__post_init__()
        self._tolerance_asked = self.code.tolerance

    @property
    def code(self) -> "UserCode":
        return cast("UserCode", self.problem.learner)

    @property
    def learnt(self) -> object:
        return self.randomised, self.wants_more, self.problem.tuned_to

    def can_shrink(self, witness: Finding) -> bool:
        """The evidence of foresight is in many games together."""
        return not (witness.symptom[0] == "look-ahead" and self._foresight_bet)

    def _with_code(self, **changes: Any) -> Problem:
        return replace(self.problem, learner=replace(self.code, **changes))

    def play(self, point: Point, batch: Sequence, rng: np.random.Generator | None = None) -> Trace:
        trace = super().play(point, batch, rng)
        if isinstance(trace, Rounded):
            self.space = ParameterSpace(self._with_code(tolerance=trace.tolerance))
        return trace

    def test(self, point: Point, batch: Sequence) -> Tested:
        require_parameters(self.problem, point)
        steps, problem = None, self.problem
        try:
            runs = self._runs(point, batch, self.samples)
            steps = self.steps
            if ("look-ahead", "") not in self.reported:
                self._forbid_look_ahead(point, runs.game.member(0))
            if problem.matching:
                self._require_match(point, runs)
            if VIOLATION in self.reported or not (problem.has_claim or problem.game_assumptions):
                return Tested([], steps, runs)
            before = self.steps
            tested = self._judged(point, runs, batch)
        except Fault as fault:
            return Tested(self._claimed(point, fault), steps or self.steps)
        except ReferenceFailed as failure:
            return Tested([], self.steps, obstacle=str(failure))
        return replace(tested, steps=steps + self.steps - before)

    def _require_match(self, point: Point, trace: Trace) -> None:
        if ("mismatch", "") not in self.reported:
            comparison = Comparison.of(self.problem, point, trace)
            assert comparison is not None
            comparison.require_match()

    @property
    def _bets(self) -> bool:
        return self.randomised or self.wants_more

    def _claimed(self, point: Point, fault: Fault) -> list[Finding]:
        """The fault, in its game cut short or else whole, if that meets the assumptions."""
        cut = Finding.of_fault(self.space, point, fault)
        whole = Finding({**point, "T": fault.game.T}, fault.game, fault=fault)
        return [*islice((x for x in (cut, whole) if is_claimed(self.problem, x.point, x.game)), 1)]

    def _slack(self, trace: Trace) -> Array | None:
        """What rounded totals may cost. A vote has no rounding in its loss."""
        votes = trace.loss == "zero-one" and not trace.drawn
        return None if votes else drift(trace, self.code.tolerance)

    def _runs(self, point: Point, batch: Sequence, samples: int) -> Trace:
        """A whole-sequence function needs the outcomes first, so it is asked until they answer."""
        trace = super()._runs(point, batch, samples)
        if self.code.whole_sequence and batch.thresholds is not None and not self.randomised:
            for _ in range(_SETTLING_CALLS):
                answers = trace.predictions < batch.thresholds
                wanted = np.where(np.isnan(batch.thresholds), batch.outcomes, answers)
                if (wanted == trace.game.outcomes).all() or not self.affords(batch.steps):
                    break
                trace = self.play(point, batch.realised(wanted))
        return trace

    def _forbid_look_ahead(self, point: Point, game: Sequence) -> None:
        if not self.code.whole_sequence or game.T > _LONG:
            return
        cuts = cuts_of(game.T, self.rng)
        steps = max(game.T, FORESIGHT_STEPS) if self._foresight_bet else game.T * (1 + len(cuts))
        steps *= steps_a_trial(game.columns)
        if not self.affords(steps) or (game.T > _SHORT and self.rng.random() > _LONG_CHANCE):
            return

        def replay(game: Sequence, seed: int) -> Array:
            return self.play(point, game.as_batch(), np.random.default_rng(seed)).predictions[:, 0]

        test = LookAhead(self.problem, replay, self.rng)
        try:
            if self._foresight_bet:
                T = self.space.length_or_own(point, FORESIGHT_TRIALS)
                test.forbid_foresight(game.n, T, self._foresight_bet)
            else:
                test.forbid(game, cuts)
        except Unrepeatable:
            self._foresight_bet = self.stakes.gambler()

    def confirm(self, finding: Finding, *, already_refuted: bool = False) -> Finding | None:
        """A smaller witness against code that is `already_refuted` needs fewer reruns."""
        confirmed = self._rerun(finding, already_refuted)
        if confirmed and (not confirmed.fault or confirmed.fault.kind == "mismatch"):
            require_known_rate(self.code, self.problem, confirmed.point)
        return confirmed

    def _rerun(self, finding: Finding, already_refuted: bool) -> Finding | None:
        """This may reveal that the code is randomised, which is no news once it is refuted."""
        if self._may_be_amplified_rounding(finding):
            return None
        reruns = Reruns(self.problem, finding, self.play, self.stakes, self.code, self.rng)
        try:
            if finding.fault:
                if finding.fault.cause.startswith(("TypeError", "IndexError")):
                    self._forbid_fractions(finding)
                return self._confirm_fault(reruns)
            if not self._seeds_cleared and finding.game.n > 1:  # one expert leaves nothing to draw
                SeedTest(reruns).require_independent_runs()
                self._seeds_cleared = True
            if self.randomised:
                return reruns.bet()
            return self._confirm_repeatable(reruns, already_refuted)
        except Varies:
            if finding.fault:
                message = f"{option('match')} compares predictions, and this code's are random."
                raise BoundlabError(message) from None
            self.randomised |= not already_refuted
            return None
        except Fault as fault:
            return Finding.of_fault(self.space, finding.point, fault)

    def _confirm_fault(self, reruns: Reruns) -> Finding | None:
        if reruns.finding.symptom[0] == "mismatch":
            reruns.require_same()
            reruns.probe()
        return reruns.finding

    def _forbid_fractions(self, crash: Finding) -> None:
        """A parameter such as a window may have crashed the code only by not being whole."""
        point = crash.point
        names = sorted(x for x in self.code.undeclared_names & point.keys() if point[x] % 1)
        for rounding in (math.ceil, math.floor) if names else ():
            whole = {**point, **{name: rounding(point[name]) for name in names}}
            if self.space.admits(whole) and not self._shows(crash.symptom, whole, crash.game):
                values = " and ".join(f"{name} = {float(point[name]):g}" for name in names)
                raise BoundlabError(
                    f"{self.code.name} crashes at {values}, and not at a whole number. "
                    f"{crash.fault}. Annotate a parameter as int if it takes only whole numbers, "
                    "and as float if it takes any."
                )

    def _may_be_amplified_rounding(self, finding: Finding) -> bool:
        """Whether the game passes with the tolerance that its width, or the algorithm, needs."""
        problem, model, game = self.problem, self.problem.model, finding.game
        factor: float = allowances_for_a_sum(game.n)
        if model:
            factor *= model.amplification(problem.setting, problem.parameters(finding.point), game)
        if self.randomised or finding.symptom[0] in ("crash", "hang", "nan", "look-ahead"):
            return False
        if game.n > FEW_WEIGHTS and HEARTBEAT.get().pulse.weighs:
            rounding = self._rounding(finding.point)
            factor = max(factor, allowances_for_decimals(game.n, rounding, self.code.tolerance))
        if factor == 1:
            return False
        lenient = ParameterSpace(self._with_code(tolerance=self.code.tolerance * factor))
        return not replace(self, space=lenient)._shows(finding.symptom, finding.point, finding.game)

    def _shows(self, symptom: Symptom, point: Point, game: Sequence) -> bool:
        return any(each.symptom == symptom for each in self.test(point, game.as_batch()).findings)

    def _confirm_repeatable(self, reruns: Reruns, already_refuted: bool) -> Finding | None:
        code, finding = self.code, reruns.finding
        assert finding.trace is not None
        if (certified := certify(self.problem, finding)) is None:
            return None
        if not reruns.agree(again := reruns.require_same(), finding.trace):
            if not code.whole_sequence or code.reads_length:
                raise Varies
            # The witness is a prefix, and on its own the function plays it differently.
            self.space = ParameterSpace(self._with_code(reads_length=True))
            return None
        if already_refuted or reruns.rule_out_luck(again):
            return certified
        self.wants_more = True
        return None

    def remarks(self, finding: Finding, *, is_witness: bool) -> dict[str, Any]:
        reference, tolerance = self.problem.reference, self.code.tolerance
        remarks: dict[str, Any] = {}
        if is_witness:
            remarks |= {"excuse": self._excuse(finding), **self._edge(finding)}
            if finding.symptom[0] == "nan":
                batch = finding.game.as_batch()
                remarks["nan_from"] = origin_of_nan(partial(self.play, finding.point, batch))
        elif reference and self.gaps.parted and not self.randomised:
            remarks["parts_from"] = reference.name
        remarks["allowance"] = tolerance != self._tolerance_asked and tolerance
        return {name: remark for name, remark in remarks.items() if remark}

    def _edge(self, witness: Finding) -> dict[str, str]:
        """The edge of the domain that the witness lies on, if its game passes once off that."""
        for edge in edges_of(self.space, witness):
            if not self._shows(witness.symptom, edge.point, edge.game):
                return {"edge": edge.description, "without_edge": edge.fix}
        return {}

    def _excuse(self, witness: Finding) -> float | None:
        """A modest tolerance at which the code would pass this game and keep to its reference."""
        if witness.trace is None or self.randomised:
            return None
        for tolerance in wider(self.code.tolerance, self._rounding(witness.point)):
            lenient = self._with_code(tolerance=tolerance)
            comparison = Comparison.of(lenient, witness.point, witness.trace)
            if (
                not (comparison and comparison.departures()[0].any())
                and certify(lenient, witness) is None
            ):
                return tolerance
        return None

    def _rounding(self, point: Point) -> float:
        """A witness has plain numbers, so it takes a random game to show the code's precision."""
        problem, T = self.problem, self.space.length_or_own(point, _ROUNDING_TRIALS)
        rng, margin = np.random.default_rng(0), problem.advice_margin
        advice = rng.uniform(margin, 1 - margin, (T, int(point["n"])))
        game = problem.placement.placed(Sequence(advice, rng.random(T).round()))
        try:
            return rounding_of(
                self.code, problem.setting, problem.parameters({**point, "T": T}), game
            )
        except (Fault, BoundlabError):
            return 0

    def learn(self, point: Point, trace: Trace) -> None:
        if self.problem.has_claim and not self.randomised:
            self.gaps.consider(self.problem, point, trace, self.steps, self.rng)

    def weak_spot(self) -> WeakSpot | None:
        follows = self.gaps.parted and self.rng.random() < _FOLLOWING_CHANCE
        return self.gaps.pick() if follows and not self.randomised else None

    def adaptive_chance(self, spec: GameSpec) -> float:
        """Code that plays trial by trial anyway can be answered at no cost."""
        return 0.25 if self.code.whole_sequence else 0.75 if spec.votes else 0.5

    def adaptive_steps(self, T: int) -> int:
        """A whole-sequence function is called afresh on every trial."""
        if not self.code.whole_sequence:
            return T
        return T * T if "T" in self.code.parameters else T * (T + 1) // 2

    def _play_live(self, parameters: Parameters, recorder: Recorder) -> Sequence:
        """A crash only ends this game. It shows again when the game is played as a fixed one."""
        code, heartbeat = self.code, HEARTBEAT.get()
        heartbeat.at(parameters.point)
        with sandboxed(self.rng):
            recorder.game = game = heartbeat.begin(recorder.game, at_once=code.whole_sequence)
            try:
                super()._play_live(parameters, recorder)
            except OpponentFailed:
                raise
            except BaseException as error:
                if isinstance(stall := blame(error, code.name, game, None), Stall):
                    raise stall from error
            finally:
                heartbeat.end()
            return Sequence(game.advice.copy(), game.outcomes.copy())
