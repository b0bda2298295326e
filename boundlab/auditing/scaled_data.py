"""A played game, set beside its comparator and its bound."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from boundlab.auditing.baselines import Baseline
from boundlab.auditing.record import AuditRow, Expert
from boundlab.auditing.units import Units
from boundlab.comparators import Partition, best_partition
from boundlab.comparators.phases import Phases
from boundlab.comparators.shifting import counts_along
from boundlab.core.comparator import Member
from boundlab.core.learner import Point
from boundlab.core.sequence import Sequence, checked_sequence
from boundlab.core.trace import Trace
from boundlab.judge.evaluate import values_along
from boundlab.learners.builtin import BuiltIn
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

    @property
    def loss(self) -> str:
        return self.game.loss.name

    def experts(self) -> list[Expert]:
        present = ~np.isnan(self.game.advice)
        with np.errstate(invalid="ignore"):
            totals = self.game.losses.sum(axis=0, where=present)
        return [
            Expert(
                name=name,
                present=int(count),
                loss=self.units.total(total, count),
                gain=self.units.gain(total, count),
            )
            for name, count, total in zip(self.names, present.sum(axis=0), totals, strict=True)
        ]

    def played(self, baseline: Baseline) -> AuditRow:
        """Its theorem holds for any path, so the bound is for the counts of the path found."""
        problem, point = baseline.problem, baseline.point
        assert isinstance(problem.learner, BuiltIn)
        game = checked_sequence(
            self.game.advice, self.game.outcomes, problem.setting, absences=True
        )
        trace = problem.learner.run(problem.setting, problem.parameters(point), game)
        counts = {name: point[name] for name in "km" if name in point}
        exactly = bool(problem.tuned_to & {"k", "m"})
        partition: Member
        if problem.comparator.as_path is not None and (counts or not problem.every):
            partition = best_partition(
                trace.expert_losses(),
                shifts=counts.get("k", 0),
                pool=counts.get("m"),
                exactly=exactly,
                effort=_POOL_EFFORT,
            )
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
            bound, reason = _regret_bound(problem, point, values)
        curves = {"regret": regret, "bound": bound, "static": static}
        last_regret, last_bound = (
            None if np.isnan(series[-1]) else float(scale * series[-1])
            for series in (regret, bound)
        )
        measurable = last_regret is not None and last_bound is not None and last_bound > 0
        asked, path = (
            blank_result(problem, "unrefuted"),
            found if isinstance(found, Partition) else None,
        )
        phases = found if isinstance(found, Phases) else None
        counted = path if problem.claim.counts & {"k", "m"} else None
        counts = counts_along(shifting.path) if (shifting := phases or counted) else {}
        weights = found.choice[0] if phases and len(phases.spans) == 1 else found.choice
        single = path if path and not path.shifts and path.loss < np.inf else None
        interval = [int(values[end][-1]) for end in ("t1", "t2")] if "t1" in values else None
        rounds = self._rounds(interval, single if problem.setting.sleeping else None)
        loss, best = values["loss" if regret[-1] else "best"][-1], values["best"][-1]
        return AuditRow(
            learner=asked.learner,
            builtin=asked.builtin,
            theorem=asked.theorem,
            claim=asked.claim,
            assumptions=asked.assumptions,
            prediction=asked.prediction,
            update=asked.update,
            params=asked.params,
            loss=self.units.total(loss, rounds),
            best=self.units.total(best, rounds),
            gain=self.units.gain(loss, rounds),
            best_gain=self.units.gain(best, rounds),
            regret=last_regret,
            bound=last_bound,
            ratio=float(regret[-1] / bound[-1]) if measurable and bound[-1] < np.inf else None,
            best_expert=self.names[single.path[0]] if single else None,
            k=int(counts["k"][-1]) if counts else None,
            m=int(counts["m"][-1]) if counts else None,
            mixture=None
            if path or weights.ndim > 1
            else dict(zip(self.names, weights.tolist(), strict=True)),
            interval=interval,
            blends=problem.comparator.blends,
            optimal=found.optimal or (problem.every and not phases),
            against=self._against(trace),
            curve=thinned({"T": values["T"]} | {name: scale * v for name, v in curves.items()}),
            reason=reason,
        )

    def _rounds(self, interval: list[int] | None, sleeper: Partition | None) -> int:
        """How many rounds the totals run over."""
        first, last = interval or (1, self.game.T)
        advice = self.game.advice[first - 1 : last]
        return int((~np.isnan(advice[:, sleeper.path[0]])).sum()) if sleeper else len(advice)

    def _against(self, trace: Trace) -> dict[str, float]:
        present = ~np.isnan(self.game.advice)
        with np.errstate(invalid="ignore"):
            gaps = (trace.losses[:, None] - trace.expert_losses()).sum(axis=0, where=present)
            own = np.broadcast_to(trace.losses[:, None], present.shape).sum(axis=0, where=present)
            gaps = _without_dust(gaps, own, present.sum(axis=0))
        return dict(zip(self.names, (self.units.scale * gaps).tolist(), strict=True))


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
