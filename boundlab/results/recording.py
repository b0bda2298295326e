"""Writing down a problem and its games as plain data."""

from dataclasses import replace
from typing import Any

import numpy as np

from boundlab.comparators import comparator_for
from boundlab.comparators.phases import Phases
from boundlab.comparators.shifting import counts_along
from boundlab.core.comparator import Member
from boundlab.core.partition import Partition
from boundlab.core.trace import Trace
from boundlab.formulas.printing import text
from boundlab.formulas.sums import IN_A_SUM
from boundlab.formulas.symbols import SYMBOLS, of_kind
from boundlab.formulas.tree import Call, walk
from boundlab.judge.evaluate import values_along
from boundlab.judge.finding import Finding
from boundlab.numerics.balls import as_float
from boundlab.problem.problem import Problem
from boundlab.results.result import (
    Departure,
    FaultRecord,
    GameRecord,
    ParameterRecord,
    PhaseRecord,
    Result,
    Verdict,
)
from boundlab.usercode.matching import Comparison
from boundlab.usercode.scoring import handed, what_is_handed

_CURVE_POINTS = 200


def blank_result(problem: Problem, verdict: Verdict) -> Result:
    """What was asked, with nothing yet of what was found."""
    claim, learner, setting = problem.claim, problem.learner, problem.setting
    origin, matched = learner.origin, problem.reference if problem.matching else None
    chosen: dict[str, Any] = {**claim.params, **learner.options}
    pinned = {a.sides[0].text: a.sides[1].text for a in claim.assumptions if a.relation == "="}
    if problem.scheme:
        chosen["scheme"] = "your function"
    params: dict[str, ParameterRecord] = {
        **{name: {"status": "set", "value": str(value)} for name, value in chosen.items()},
        **{name: {"status": "defaulted", "value": text} for name, text in problem.defaults.items()},
        **{name: {"status": "searched", "value": None} for name in problem.searched},
        **{
            name: {"status": "set", "value": pinned[name]}
            for name in pinned.keys() & {*problem.searched}
        },
    }
    return Result(
        verdict=verdict,
        learner=problem.learner.name,
        builtin=origin.builtin,
        rule=dict(table) if (table := problem.model and problem.model.origin.rule) else None,
        program=origin.program,
        source=origin.source,
        claim=claim.formula.text if problem.has_claim else None,
        theorem=problem.theorem.name if problem.theorem else None,
        match=matched.name if matched else None,
        own_reference=bool(matched and not matched.origin.builtin),
        reference_source=matched.origin.source if matched else None,
        assumptions=[assumption.text for assumption in claim.assumptions],
        against=None
        if claim.comparator == comparator_for(claim.symbols)
        else claim.comparator.name,
        loss=setting.loss,
        prediction=setting.prediction,
        update=setting.update,
        binary_outcomes=setting.binary_outcomes,
        range=list(setting.range),
        gains=setting.gains,
        bandit=setting.bandit,
        sleeping=setting.sleeping,
        params=dict(sorted(params.items())),
        symbols=_definitions(problem),
        chain=[
            {"formula": step.formula.text, "verdict": step.verdict, "reason": step.reason}
            for step in problem.steps
        ],
        allowance=None if origin.builtin else learner.tolerance,
    )


def _definitions(problem: Problem) -> dict[str, str]:
    """What each symbol means, but for the sizes, the totals and the learner's own parameters."""
    claim = problem.claim
    names = claim.symbols & of_kind("count", "statistic")
    if any({"B", "best"} <= assumption.symbols for assumption in claim.assumptions):
        names |= {"B"}
    meanings = {name: SYMBOLS[name].meaning for name in sorted(names)}
    if "prior" in problem.reads and not problem.varies_prior:
        meanings["prior"] = "1/n, since the learner takes no prior"
    parts = (part for each in (claim.formula, *claim.assumptions) for part in each.sums.values())
    inside = {x.head if isinstance(x, Call) else text(x) for part in parts for x in walk(part.tree)}
    inside |= {"h", "l"} if "r" in inside else set()
    meanings |= {name: meaning for name, meaning in IN_A_SUM.items() if name in inside}
    if problem.comparator.blends and "l" in meanings:
        meanings["l"] = "the mixture's loss on the trial, or under an operator an expert's"
    return meanings | {x.name: x.meaning for x in problem.setting.variables if x.name != "l"}


def game_record(problem: Problem, finding: Finding) -> GameRecord:
    game, parameters = finding.game, problem.parameters(finding.point)
    names = sorted({*problem.claim.params, *problem.searched, *problem.tuned_to} - {"T"})
    record = GameRecord(
        n=game.n,
        T=game.T,
        params={
            name: as_float(parameters.exact(name)) for name in names if not parameters.varies(name)
        },
        advice=game.advice.tolist(),
        outcomes=game.outcomes.tolist(),
        counts=list(game.multiplicities) if game.multiplicities else None,
        prior=list(game.shares) if game.shares else None,
        extras={x.name: x.compact(game.extras[x.name]).tolist() for x in problem.setting.extras},
        scheme=problem.scheme.table(game.T) if problem.scheme else None,
        evidence=finding.evidence,
    )
    setting, fault = problem.setting, finding.fault
    shows = fault.weighs if fault else finding.trace and finding.trace.weights is not None
    draws = setting.prediction == "draw"
    if shows or not setting.function.has_outcomes or (draws and problem.learner.trusted):
        received = handed(setting, game.outcomes, game.advice).tolist()
        named = [x.name for x in setting.variables[:1] if x.name != "l"]
        what = named[0] if named else what_is_handed(setting)
        record = replace(record, handed=what, received=received, drawn=draws)
    if fault:
        shown = FaultRecord(
            kind=fault.kind, message=str(fault), trial=fault.trial, traceback=fault.details
        )
        return replace(record, fault=shown, arms=fault.arms[: fault.trial] or None, seed=game.seed)
    assert finding.trace is not None
    trace = finding.trace
    found = problem.member(problem.run(finding.point, trace), finding.counts, finding.choice)
    along = values_along(problem, finding.point, trace, found)
    others = problem.statistics | finding.counts.keys() - {"k", "m"}  # those two have fields
    points = np.linspace(0, game.T - 1, min(game.T, _CURVE_POINTS)).round().astype(int)
    return replace(
        record,
        predictions=None if setting.bandit else trace.predictions.tolist(),
        losses=trace.losses.tolist(),
        drawn=trace.drawn,
        **_comparator(found, counted="k" in finding.counts),
        loss=float(along["loss"][-1]),
        best=float(along["best"][-1]),
        lhs=float(along["lhs"][-1]),
        rhs=float(along["rhs"][-1]),
        values={name: float(along[name][-1]) for name in sorted(others)},
        curve={name: along[name][points].tolist() for name in ("T", "loss", "best", "lhs", "rhs")},
        departure=_departure(problem, finding, trace) if finding.evidence else None,
    )


def _comparator(found: Member, *, counted: bool) -> dict[str, Any]:
    """The fields of a record that say which member the learner was compared with."""
    if not isinstance(found, Partition | Phases):
        return {"mixture": found.choice.tolist()}
    counts = {name: int(x[-1]) for name, x in counts_along(found.path).items()} if counted else {}
    if isinstance(found, Partition):
        return {"path": found.path.tolist(), **counts}
    phases = [
        PhaseRecord(first=first, last=last, mixture=found.weights[first - 1].tolist())
        for first, last in found.spans
    ]
    return {"phases": phases, **counts}


def _departure(problem: Problem, finding: Finding, trace: Trace) -> Departure | None:
    """The first trial on which a user's code parted from its reference. Draws part at once."""
    comparison = Comparison.of(problem, finding.point, trace)
    if comparison is None or "runs" in finding.evidence:
        return None
    parted, theirs = comparison.departures()
    if not parted.any():
        return None
    t = int(parted.argmax())
    predicted, expected = float(trace.predictions[t]), float(theirs.predictions[t])
    return {
        "trial": t + 1,
        "predicted": predicted,
        "expected": expected,
        "reference": comparison.reference.name,
    }
