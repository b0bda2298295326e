"""A played game, set beside its comparator and its bound."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from boundlab.auditing.baselines import Baseline
from boundlab.auditing.blending import best_mixture
from boundlab.auditing.record import AuditRow, Expert, Segment
from boundlab.auditing.rounds import Rounds
from boundlab.auditing.scores import blend
from boundlab.auditing.units import Units
from boundlab.comparators import Partition, best_partition
from boundlab.comparators.mixtures import Objective
from boundlab.comparators.phases import Phases
from boundlab.comparators.shifting import counts_along
from boundlab.core.comparator import Member
from boundlab.core.learner import Point
from boundlab.core.sequence import Sequence, checked_sequence
from boundlab.core.trace import Trace
from boundlab.judge.evaluate import values_along
from boundlab.learners.builtin import BuiltIn
from boundlab.learners.rules import gradient_trick
from boundlab.numerics.arrays import Array
from boundlab.problem.problem import Problem
from boundlab.results.recording import blank_result

_CURVE_POINTS = 400
_POOL_EFFORT = 1e8
_ROUNDING = 1e-13  # how far float64 may move a prediction, after all the steps of a learner


def along(problem: Problem, point: Point, trace: Trace, found: Member) -> dict[str, Array]:
    """Every symbol and both sides of the claim, after each round."""
    with np.errstate(invalid="ignore"):
        return values_along(problem, point, trace, found)


def thinned(series: Mapping[str, Array], *rounds: int) -> dict[str, list[float]]:
    """A few hundred points of each series, with these rounds among them."""
    spread = np.linspace(1, len(series["T"]), _CURVE_POINTS).round()
    rows = np.unique([*spread, *rounds]).astype(int) - 1
    return {name: values[rows].tolist() for name, values in series.items()}


@dataclass(frozen=True)
class ScaledData:
    """The table as a game in [0, 1], with what it takes to speak of it in the data's terms."""

    game: Sequence
    names: list[str]
    units: Units
    rounds: Rounds

    @property
    def loss(self) -> str:
        return self.game.loss.name

    @cached_property
    def present(self) -> Array:
        return ~np.isnan(self.game.advice)

    @cached_property
    def _losses(self) -> Array:
        return self.game.losses

    @cached_property
    def _totals(self) -> tuple[Array, Array]:
        """For each expert, the number of rounds where it is present, and its loss on them."""
        return self.present.sum(axis=0), self._where_present(self._losses)

    def _where_present(self, losses: Array) -> Array:
        """For each expert, the sum of these losses over the rounds where it is present."""
        with np.errstate(invalid="ignore"):
            return np.asarray(np.where(self.present, losses, 0.0).sum(axis=0))

    @cached_property
    def average(self) -> Array:
        """The plain average of the experts that are present."""
        return np.asarray(np.nanmean(self.game.advice, axis=1))

    @cached_property
    def average_losses(self) -> Array:
        return self.game.loss.of(self.game.outcomes, self.average)

    def mean(self, loss: float) -> float:
        """The mean loss in the data's units, from a total over all the rounds."""
        return self.units.total(loss, self.game.T) / self.game.T

    def experts(self) -> list[Expert]:
        return [
            Expert(
                name=name,
                present=int(count),
                loss=self.units.total(total, count),
                gain=self.units.gain(total, count),
            )
            for name, count, total in zip(self.names, *self._totals, strict=True)
        ]

    def played(self, baseline: Baseline) -> AuditRow:
        """Its theorem holds for any path, so the bound is for the counts of the path found."""
        problem, point = baseline.problem, baseline.point
        assert isinstance(problem.learner, BuiltIn)
        game = checked_sequence(
            self.game.advice, self.game.outcomes, problem.setting, absences=True
        )
        parameters = problem.parameters(point)
        trace = problem.learner.run(problem.setting, parameters, game, watch=range(game.n))
        counts = {name: point[name] for name in "km" if name in point}
        exactly = bool(problem.tuned_to & {"k", "m"})
        partition: Member
        if problem.comparator.as_path is not None and (counts or not problem.every):
            partition = best_partition(
                np.where(self.present, self._losses, trace.losses[:, None]),
                shifts=counts.get("k", 0),
                pool=counts.get("m"),
                exactly=exactly,
                effort=_POOL_EFFORT,
            )
        elif problem.learner is gradient_trick.ML_POLY:  # its bound holds for any mixture found
            partition = best_mixture(Objective.of(problem.run(point, trace)))
        else:
            partition = problem.member(problem.run(point, trace), counts)
        values = along(problem, point, trace, partition)
        found = self.row(problem, point, trace, partition, values)
        return replace(found, counts=counts, exactly=exactly)

    def row(
        self,
        problem: Problem,
        point: Point,
        trace: Trace,
        found: Member,
        values: Mapping[str, Array],
    ) -> AuditRow:
        """The row, from the `values` of the symbols after each round."""
        scale = self.units.scale
        with np.errstate(invalid="ignore"):
            regret = np.where(values["best"] < np.inf, values["loss"] - values["best"], np.nan)
            regret = _without_dust(regret, values["loss"], values["T"])
            static = _without_dust(trace.regret, values["loss"], values["T"])
            average = (trace.losses - self.average_losses).cumsum()
            bound, reason = _regret_bound(problem, point, values)
        curves = {"regret": regret, "bound": bound, "static": static, "average": average}
        last_regret, last_bound = (
            None if np.isnan(series[-1]) else float(scale * series[-1])
            for series in (regret, bound)
        )
        measurable = last_regret is not None and last_bound is not None and last_bound > 0
        interval = [int(values[end][-1]) for end in ("t1", "t2")] if "t1" in values else None
        rounds = self._rounds(interval, _single(found) if problem.setting.sleeping else None)
        loss, best = values["loss" if regret[-1] else "best"][-1], values["best"][-1]
        asked, logs = blank_result(problem, "unrefuted"), trace.log_weights
        row = AuditRow(
            learner=asked.learner,
            builtin=asked.builtin,
            theorem=asked.theorem,
            claim=asked.claim,
            assumptions=asked.assumptions,
            comparator=problem.comparator.name,
            prediction=asked.prediction,
            update=asked.update,
            params=asked.params,
            loss=self.units.total(loss, rounds),
            mean_loss=self.mean(trace.losses.sum()),
            predictions=self.rounds.as_listed(self.units.outward(trace.predictions)),
            weights=None if logs is None else self.rounds.as_listed(np.exp(logs)),
            basis=gradient_trick.BASIS if problem.learner is gradient_trick.ML_POLY else None,
            best=self.units.total(best, rounds),
            gain=self.units.gain(loss, rounds),
            best_gain=self.units.gain(best, rounds),
            regret=last_regret,
            bound=last_bound,
            ratio=float(regret[-1] / bound[-1]) if measurable and bound[-1] < np.inf else None,
            interval=interval,
            against=self._against(trace),
            curve=thinned({"T": values["T"]} | {name: scale * v for name, v in curves.items()}),
            reason=reason,
        )
        return self._with_comparator(row, problem, found)

    def _with_comparator(self, row: AuditRow, problem: Problem, found: Member) -> AuditRow:
        """The row, with the expert, the mixture or the path that it is compared with."""
        path = found if isinstance(found, Partition) else None
        phases = found if isinstance(found, Phases) else None
        shifting = phases or (path if problem.claim.counts & {"k", "m"} else None)
        counts = counts_along(shifting.path) if shifting else {}
        weights = found.choice[0] if phases and len(phases.spans) == 1 else found.choice
        fixed = not path and weights.ndim == 1
        return replace(
            row,
            segments=self._segments(shifting) if shifting else [],
            best_expert=self.names[single.path[0]] if (single := _single(found)) else None,
            k=int(counts["k"][-1]) if counts else None,
            m=int(counts["m"][-1]) if counts else None,
            mixture=dict(zip(self.names, weights.tolist(), strict=True)) if fixed else None,
            blends=problem.comparator.blends,
            optimal=found.optimal or (problem.every and not phases),
        )

    def _segments(self, found: Partition | Phases) -> list[Segment]:
        """There are none if the comparator never shifts."""

        def followed(t: int) -> str:
            if isinstance(found, Partition):
                return self.names[int(found.path[t])]
            return blend(dict(zip(self.names, found.weights[t], strict=True)), 40)

        starts = np.flatnonzero(np.diff(found.path, prepend=-1)).tolist()
        parts = [
            Segment(T=t + 1, label=self.rounds.label(t + 1), expert=followed(t)) for t in starts
        ]
        return parts if len(parts) > 1 else []

    def _rounds(self, interval: list[int] | None, sleeper: Partition | None) -> int:
        """How many rounds the totals run over."""
        first, last = interval or (1, self.game.T)
        advice = self.game.advice[first - 1 : last]
        return int((~np.isnan(advice[:, sleeper.path[0]])).sum()) if sleeper else len(advice)

    def _against(self, trace: Trace) -> dict[str, float]:
        (rounds, theirs), own = self._totals, self._where_present(trace.losses[:, None])
        with np.errstate(invalid="ignore"):
            gaps = _without_dust(own - theirs, own, rounds)
        return dict(zip(self.names, (self.units.scale * gaps).tolist(), strict=True))


def _single(found: Member) -> Partition | None:
    """The comparator, if it is one expert with a finite loss."""
    if isinstance(found, Partition) and not found.shifts and found.loss < np.inf:
        return found
    return None


def _without_dust(regret: Array, loss: Array, rounds: Array) -> Array:
    """0 for a regret that rounding explains.

    Moving each prediction by e moves a total square loss by at most about 2 e sqrt(rounds * loss).
    """
    dust = 2 * _ROUNDING * np.sqrt(rounds * abs(loss))
    return np.where((abs(regret) <= dust) & np.isfinite(loss), 0.0, regret)


def _regret_bound(
    problem: Problem, point: Point, values: Mapping[str, Array]
) -> tuple[Array, str | None]:
    """The most regret that the claim allows after each round; or NaN, and why it says nothing."""
    nothing = np.full(len(values["T"]), np.nan)
    if values["best"][-1] == np.inf:
        return nothing, "every comparator's loss is infinite, so there is no regret to bound."
    last = {name: Fraction(float(v[-1])) for name, v in values.items() if np.isfinite(v[-1])}
    final = {**point, **last}
    for stated, assumption in zip(problem.claim.assumptions, problem.claim.conditions, strict=True):
        if assumption.symbols <= final.keys() and assumption.decide(final) is False:
            return nothing, f"the bound needs {stated}, which does not hold here."
    formula = problem.claim.formula.in_totals
    larger = values["rhs" if formula.relation in ("<=", "<") else "lhs"]
    by_subject = {"regret": larger, "loss": larger - values["best"]}
    return by_subject.get(formula.ordered[0].text, nothing), None
