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
from boundlab.judge.screen import screen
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
from boundlab.usercode.reruns import Reruns, Varies
from boundlab.usercode.tolerance import allowances_for_a_sum, drift, wider

if TYPE_CHECKING:
    from boundlab.usercode.learner import UserCode

# Randomised code plays each game a few times. The game whose mean is furthest over the bound is
# played afresh more times. Games are screened by their mean less two standard errors.
_SAMPLES, _MORE_SAMPLES = 4, 16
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
    _clock_cleared: bool = False
    _foresight_bet: Gambler | None = (
        None  # bets on foresight, once the code is known to be unrepeatable
    )

    def __post_init__(self) -> None:
        self._tolerance_asked = self.code.tolerance

    @property
    def code(self) -> "UserCode":
        return cast("UserCode", self.problem.learner)

    @property
    def samples(self) -> int:
        return _SAMPLES if self.randomised else 1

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
            trace = self._sampled(point, batch) if self.randomised else self._once(point, batch)
            steps = self.steps
            if ("look-ahead", "") not in self.reported:
                self._forbid_look_ahead(point, trace.game.member(0))
            if problem.matching and ("mismatch", "") not in self.reported:
                comparison = Comparison.of(problem, point, trace)
                assert comparison is not None
                comparison.require_match()
        except Fault as fault:
            return Tested(self._claimed(point, fault), steps or self.steps)
        except ReferenceFailed as failure:
            return Tested([], self.steps, obstacle=str(failure))
        if VIOLATION in self.reported or not (problem.has_claim or problem.game_assumptions):
            return Tested([], steps, trace)
        screening = screen(self.problem, point, trace, slack=self._slack(trace))
        cells, closest = screening.suspects, screening.closest
        if (self.randomised or self.wants_more) and cells and closest and closest.ratio > 1:
            cells = [closest]  # a bet is won soonest where the excess is largest
        return Tested([Finding.at(point, trace, cell) for cell in cells], steps, trace, screening)

    def _claimed(self, point: Point, fault: Fault) -> list[Finding]:
        """The fault, in its game cut short or else whole, if that meets the assumptions."""
        cut = Finding.of_fault(self.space, point, fault)
        whole = Finding({**point, "T": fault.game.T}, fault.game, fault=fault)
        return [*islice((x for x in (cut, whole) if is_claimed(self.problem, x.point, x.game)), 1)]

    def _slack(self, trace: Trace) -> Array | None:
        """What rounded totals may cost. A vote has no rounding in its loss."""
        votes = trace.loss == "zero-one" and not trace.drawn
        return None if votes else drift(trace, self.code.tolerance)

    def _once(self, point: Point, batch: Sequence) -> Trace:
        """A whole-sequence function needs the outcomes first, so it is asked until they answer."""
        trace = self.play(point, batch)
        if self.code.whole_sequence and batch.thresholds is not None:
            for _ in range(_SETTLING_CALLS):
                answers = trace.predictions < batch.thresholds
                wanted = np.where(np.isnan(batch.thresholds), batch.outcomes, answers)
                if (wanted == trace.game.outcomes).all() or not self.affords(batch.steps):
                    break
                trace = self.play(point, batch.realised(wanted))
        return trace

    def _sampled(self, point: Point, batch: Sequence) -> Trace:
        """No outcome may answer a draw, so the games are played as their adversary expected."""
        batch = batch.realised(batch.outcomes)
        runs = self._runs(point, batch, _SAMPLES)
        screening = screen(self.problem, point, self._averaged(batch, runs, errors=0))
        if screening.suspects:
            cell = screening.closest if screening.closest else screening.suspects[0]
            one = batch.member([cell.member])
            if self.affords(one.steps * _MORE_SAMPLES):
                batch, runs = one, self._runs(point, one, _MORE_SAMPLES)
        return self._averaged(batch, runs, errors=2)

    def _runs(self, point: Point, batch: Sequence, samples: int) -> Trace:
        try:
            return self.play(point, batch.member(np.tile(np.arange(batch.size), samples)))
        except Fault as fault:
            fault.member %= batch.size
            raise

    def _averaged(self, batch: Sequence, runs: Trace, *, errors: int) -> Trace:
        """Each game's mean over the runs, with its total loss less so many standard errors."""
        shape = batch.T, -1, batch.size
        totals = self.problem.charged(runs).cumsum(axis=0).reshape(shape)
        with np.errstate(invalid="ignore"):
            error = np.nan_to_num(totals.std(axis=1, ddof=1)) / math.sqrt(totals.shape[1])
            cautious = totals.mean(axis=1) - errors * error
            if not self.problem.setting.signed:
                cautious = np.maximum.accumulate(cautious.clip(0))
            losses = np.nan_to_num(np.diff(cautious, axis=0, prepend=0), posinf=np.inf)
        predictions = runs.predictions.reshape(shape).mean(axis=1)
        return Trace(batch.scored_by(runs.game.loss), predictions, losses, drawn=True)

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
        """This may reveal that the code is randomised, which is no news once it is refuted.

        A smaller witness against code that is `already_refuted` needs fewer reruns.
        """
        if self._may_be_amplified_rounding(finding):
            return None
        reruns = Reruns(self.problem, self.code, finding, self.play, self.rng, self.stakes)
        try:
            if finding.fault:
                if finding.fault.kind == "mismatch":
                    reruns.require_same()
                    reruns.probe()
                return finding
            if not self._clock_cleared:
                reruns.forbid_clock_seeds()
                self._clock_cleared = finding.game.n > 1  # one expert leaves nothing to draw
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

    def _may_be_amplified_rounding(self, finding: Finding) -> bool:
        """Whether the game passes with the tolerance that its width, or the algorithm, needs."""
        problem, model, game = self.problem, self.problem.model, finding.game
        factor: float = allowances_for_a_sum(game.n)
        if model:
            factor *= model.amplification(problem.setting, problem.parameters(finding.point), game)
        if (
            factor == 1
            or self.randomised
            or finding.symptom[0] in ("crash", "hang", "nan", "look-ahead")
        ):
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
