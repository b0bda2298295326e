"""Running a user's bandit in a search, whose draws may be forced, and must be tested."""

from dataclasses import dataclass, field, replace

import numpy as np

from boundlab.core.draws import Draw
from boundlab.core.learner import Fault, Point
from boundlab.core.sequence import Sequence
from boundlab.core.trace import Trace
from boundlab.judge.finding import Finding
from boundlab.usercode.bandits.draws import Suspicion, bet_on_draws
from boundlab.usercode.bandits.following import Following
from boundlab.usercode.bandits.pulling import Pulled
from boundlab.usercode.matching import ReferenceFailed
from boundlab.usercode.reruns import Reruns
from boundlab.usercode.runner import CodeRunner
from boundlab.usercode.seeds import SeedTest

_PROBES, _PROBE_TRIALS = 24, 16


@dataclass
class BanditRunner(CodeRunner):
    """It `forces` draws until the code turns out to depend on what it selected itself."""

    forces: bool = True
    suspicion: Suspicion = field(default_factory=Suspicion)

    @property
    def learnt(self) -> object:
        return super().learnt, self.forces

    def can_shrink(self, witness: Finding) -> bool:
        """The evidence of biased draws is in many runs together."""
        return witness.symptom[0] != "draws"

    def play(self, point: Point, batch: Sequence, rng: np.random.Generator | None = None) -> Trace:
        trace = super().play(point, batch if self.forces else _unforced(batch), rng)
        if trace.weights is None and trace.game.outcomes.any():  # nothing could be forced
            self.forces, trace = False, replace(trace, game=_unforced(trace.game))
        return trace

    def _require_match(self, point: Point, trace: Trace) -> None:
        assert isinstance(trace, Pulled)
        following = Following(self.problem, point, trace)
        if trace.weights is not None and ("mismatch", "") not in self.reported:
            following.require_match()
        if trace.selects and ("draws", "") not in self.reported:
            self.suspicion.consider(following)

    def _confirm_fault(self, reruns: Reruns) -> Finding | None:
        finding = reruns.finding
        if finding.symptom[0] == "draws":
            SeedTest(reruns).require_independent_runs()
            try:
                return bet_on_draws(reruns)
            except ReferenceFailed:
                return None
        if finding.game.outcomes.any() and not self._can_be_forced(finding):
            self.forces = False
            return None
        return finding

    def _can_be_forced(self, finding: Finding) -> bool:
        """Whether the same arms give the same probabilities, whatever the code had selected.

        Correct code may remember its own arm, or that arm's probability, for the update.
        """
        T, n = self.space.length_or_own(finding.point, _PROBE_TRIALS), finding.game.n
        losses = self.problem.placement.placed(Sequence(self.rng.random((T, n)), np.zeros(T)))
        probe = losses.realised(self.rng.choice([Draw.FIRST, Draw.LAST], T) * 1.0)
        copies = [0] * max(2, min(_PROBES, _PROBES * _PROBE_TRIALS * n // T))
        try:
            shown = self.play({**finding.point, "T": T}, probe.as_batch().member(copies)).weights
        except Fault:
            return False
        return shown is not None and bool((shown == shown[:, :1]).all())


def _unforced(batch: Sequence) -> Sequence:
    return batch.realised(np.zeros(batch.outcomes.shape))
