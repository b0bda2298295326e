"""From what a search found, and what was proved, to a verdict."""

from dataclasses import replace
from math import inf

import numpy as np
from flint import arb

from boundlab.advice import option
from boundlab.errors import InternalError
from boundlab.judge.finding import Finding
from boundlab.numerics.balls import Exact, ball
from boundlab.problem.problem import Problem
from boundlab.problem.space import ParameterSpace
from boundlab.results.recording import blank_result, game_record
from boundlab.results.result import GameRecord, ProofRecord, Result, Verdict
from boundlab.search.shortfall import Shortfall, shortfall
from boundlab.search.stats import SearchStats

# How the reason starts if a claim is inconclusive only for want of a witness.
_SEEMS = "The claim seems to be"
_IMPOSSIBLE, _TOO_STRONG = "No learner keeps this claim", "This learner cannot keep this claim"
_UNBREAKABLE = "No game played could have broken the claim, whatever the learner had predicted."


def seems_false(result: Result) -> bool:
    return (result.reason or "").startswith((_SEEMS, _IMPOSSIBLE, _TOO_STRONG))


def concluded(
    problem: Problem,
    stats: SearchStats,
    proof: ProofRecord | None = None,
    *,
    replayed: bool = False,
) -> Result:
    """The result, with its witness and its closest game written out."""
    result = summary(problem, stats, proof, replayed=replayed)
    survived = result.verdict == "unrefuted" or result.reason == _UNBREAKABLE
    in_doubt = survived and not (proof or problem.theorem or replayed)
    if in_doubt and (short := shortfall(problem)):
        result = replace(result, verdict="inconclusive", reason=_impossible(short), notes=[])
    witness, closest = (
        game_record(problem, x) if x else None for x in (stats.witness, stats.closest)
    )
    others = [game_record(problem, each) for each in stats.witnesses[1:]]
    result = replace(result, other_witnesses=others)
    if witness and (ratio := _ratio(problem, witness)) is not None:
        return replace(result, witness=witness, closest=witness, tightness=ratio)
    return replace(result, witness=witness, closest=closest)


def summary(
    problem: Problem,
    stats: SearchStats,
    proof: ProofRecord | None = None,
    *,
    replayed: bool = False,
) -> Result:
    """The result without its games. Refuted comes before inconclusive, and that before proved."""
    witness = stats.witness.game if stats.witness else None
    if witness and proof:
        raise InternalError(
            f"{problem.claim.formula} was both proved for {problem.learner.name}, from "
            f"{proof['theorem']}, and refuted at n = {witness.n}, T = {witness.T}. "
            "This is a bug in boundlab: please report it."
        )
    if replayed:
        reason = _uncertified(stats.uncertified) if stats.uncertified else None
    else:
        reason = None if witness else _why_untested(problem, stats, proof is not None)
    steps = {step.verdict for step in problem.steps}
    verdict: Verdict = "unrefuted"
    if witness or "refuted" in steps:
        verdict, reason = "refuted", None
    elif reason:
        verdict = "inconclusive"
    elif proof and "inconclusive" not in steps:
        verdict = "proved"
    tightness = min(stats.closest.cell.ratio, 1) if stats.closest and stats.closest.cell else None
    return replace(
        blank_result(problem, verdict),
        steps=stats.steps,
        tightness=tightness,
        proof=None if reason else proof,
        ranges={name: [*map(float, ends)] for name, ends in sorted(stats.ranges.items())},
        reason=reason,
        notes=[] if witness or reason else [*filter(None, (stats.obstacle, _outlook(stats)))],
        games=dict(sorted(stats.games.items())),
        undecided=stats.undecided,
        most_experts=stats.most_experts,
        most_trials=stats.most_trials,
        randomised=stats.randomised,
        interrupted=stats.interrupted,
        profile=[
            {"n": n, "T": T, "tightness": min(ratio, 1)}
            for _, (ratio, n, T) in sorted(stats.profile.items())
        ],
    )


def _ratio(problem: Problem, game: GameRecord) -> float | None:
    if game.lhs is None or game.rhs is None:
        return None
    smaller, larger = (
        (game.lhs, game.rhs)
        if problem.claim.formula.relation in ("<=", "<")
        else (game.rhs, game.lhs)
    )
    return smaller / larger if larger > 0 and abs(smaller / larger) < float("inf") else None


def _why_untested(problem: Problem, stats: SearchStats, proved: bool) -> str | None:
    assumed = ", ".join(assumption.text for assumption in problem.claim.assumptions)
    if stats.interrupted:
        return "The search was interrupted before its budget was spent."
    if not stats.games:
        if proved and _has_a_game(problem):
            return None
        return f"No game within the budget and the size limits meets the assumptions: {assumed}."
    if stats.obstacle and stats.undecided >= stats.judged:
        return f"Most games could not be compared. {stats.obstacle}"
    if not stats.judged:
        if not assumed:
            return "No game that was played had a comparator of finite loss."
        return f"No game that was played met the assumptions: {assumed}."
    if proved or not problem.has_claim:
        return None
    if stats.undecided >= stats.judged:
        fixes = option("params", {count.name: "..." for count in problem.comparator.counts})
        advice = f" Try {fixes}" if problem.comparator.counts else ""
        return f"In every game played the best comparator was too hard to find.{advice}"
    if stats.tie:
        return (
            f"The claim is strict, and with n = {stats.tie.game.n} and T = {stats.tie.game.T} its "
            "sides agree to over 500 digits. They are all but surely equal, which balls cannot "
            "certify. Write <= or >=."
        )
    if found := stats.uncertified:
        return _uncertified(found)
    if stats.outlook and problem.learner.trusted:
        return _outlook(stats)
    if not stats.breakable:
        return _UNBREAKABLE
    return None


def _has_a_game(problem: Problem) -> bool:
    """Whether some game surely meets the assumptions, though it may be too large to play."""
    space = ParameterSpace(problem)
    only_sizes = all(x.symbols <= {*space.names} for x in problem.claim.conditions)
    return only_sizes and space.draw(np.random.default_rng(0), {"n": 2, "T": 2}) is not None


def _uncertified(finding: Finding) -> str:
    assert finding.cell is not None
    point = ", ".join(f"{name} = {float(x):.6g}" for name, x in finding.point.items())
    return (
        f"{_SEEMS} false. In floats, a game with {point} breaks it by "
        f"{-finding.cell.margin:.4g}, but is too long to certify in ball arithmetic."
    )


def _outlook(stats: SearchStats) -> str | None:
    if (outlook := stats.outlook) is None:
        return None
    played, breaks = (
        " and ".join(
            f"{name} = {x:.3g}" if (x := float(sizes[name])) < inf else f"{name} > 1e308"
            for name in outlook.grow
        )
        for sizes in (outlook.played, outlook.breaks)
    )
    return (
        f"{_SEEMS} of the wrong order. One family of games presses steadily harder up "
        f"to {played}, and would break it near {breaks}, which is beyond the budget or the limits."
    )


def _impossible(short: Shortfall) -> str:
    point = ", ".join(f"{name} = {_figure(x)}" for name, x in short.point.items())
    opening, whose = (_IMPOSSIBLE, "any learner's") if short.universal else (_TOO_STRONG, "its")
    return (
        f"{opening}. In some game, {whose} regret is at least {short.regret}, which "
        f"breaks it at {point}. The search did not find that game. If the claim is not meant for "
        f"such sizes, say so with {option('assume')}."
    )


def _figure(value: Exact) -> str:
    """A number that may lie far outside the floats, or very near 1."""
    x = ball(value)
    if 0 < 1 - x < 1e-3:
        return f"1 - {_figure(1 - x)}"
    if x == 0 or arb("1e-300") < abs(x) < arb("1e300"):
        return f"{float(x):.6g}" if x.is_integer() and x < 1e6 else f"{float(x):.3g}"
    return f"{'-' * (x < 0)}10^({float(abs(x).log() / arb(10).log()):.3g})"
