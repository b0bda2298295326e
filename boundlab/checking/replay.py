"""Judging a saved counterexample again. Nothing that a file names is ever imported or run."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from boundlab.advice import ON_COMMAND_LINE, option
from boundlab.bounds.catalogue import CATALOGUE
from boundlab.checking.request import Request
from boundlab.core.learner import Fault
from boundlab.core.trace import Trace
from boundlab.errors import BoundlabError
from boundlab.formulas import canonical_name
from boundlab.formulas.formula import read
from boundlab.formulas.notation import Notation
from boundlab.formulas.parameters import Scheme
from boundlab.judge.certify import certify
from boundlab.judge.finding import Finding
from boundlab.judge.grid import Cell
from boundlab.learners import built_in
from boundlab.learners.rules.rule import Rule
from boundlab.numerics.arrays import Array
from boundlab.problem.problem import Problem
from boundlab.problem.space import ParameterSpace
from boundlab.problem.uses import Meaningless
from boundlab.results.recording import game_record
from boundlab.results.result import GameRecord, Result
from boundlab.results.serial import read_results
from boundlab.results.store import batch_for
from boundlab.results.verdicts import concluded
from boundlab.search.schedule import Batch
from boundlab.search.search import Search
from boundlab.usercode.guard import guarded
from boundlab.usercode.observed import Recorded
from boundlab.usercode.tolerance import DEFAULT_TOLERANCE


def replay(
    path: Path, learner: Any = None, timeout: float | None = None, match: Any = None
) -> list[Result]:
    """Judge each refuted result in the file. A user's code is rerun only if `learner` names it.

    So is their own reference, by `match`. Without a `timeout`, the code gets the one that it was
    checked with.
    """
    if learner is None and timeout is not None:
        raise BoundlabError(f"A timeout is for your own code. Name it with {option('learner')}.")
    refuted = [result for result in read_results(path) if result.witness]
    if not refuted:
        raise BoundlabError(f"{path} holds no counterexample.")
    if match is not None and (learner is None or not any(x.own_reference for x in refuted)):
        raise BoundlabError(
            f"Give {option('match')} only beside your code, if that had a reference of your own."
        )
    if learner is not None:
        with (request := Request(learner=learner, timeout=timeout)).under_way():
            own = not request.load_learner().origin.builtin
        if not own or any(result.builtin for result in refuted):
            raise BoundlabError("Name a learner only to rerun your own code on its counterexample.")
    results = []
    for saved in refuted:
        try:
            result = _replay(saved, learner, match, timeout or saved.timeout)
        except Meaningless as error:  # an earlier release gave the symbol another learner's value
            reason = f"Its witness cannot be judged again. {error}"
            result = replace(_unjudged(saved), verdict="inconclusive", reason=reason)
        except BoundlabError as error:
            reason = f"Cannot replay {path}. {error}"
            if len(refuted) == 1:
                raise BoundlabError(reason) from None
            result = replace(_unjudged(saved), verdict="error", reason=reason)
        results.append(replace(result, expect=None, saved=path.as_posix()))
    return results


def _replay(saved: Result, learner: Any, match: Any, timeout: float | None) -> Result:
    if saved.builtin and not saved.claim:
        raise BoundlabError("It has no claim.")
    if saved.own_reference and match is None:
        reason = (
            "Only the code and its reference can show this again. Name them with "
            f"{option('learner')} and {option('match')}."
        )
        return replace(_unjudged(saved), verdict="inconclusive", reason=reason)
    witness = min(saved.witnesses, key=lambda game: bool(game.fault))  # one with a record, if any
    request = replace(
        _request(saved, witness, learner), timeout=None if learner is None else timeout
    )
    request = replace(request, match=match) if saved.own_reference else request
    with request.under_way():
        problem = request.problems(saved=True)[0]
        space = ParameterSpace(problem)
        batches = [batch_for(space, each) for each in saved.witnesses]
        if not all(space.admits(batch.point) for batch in batches):
            raise BoundlabError("Its game lies outside the claim's assumptions.")
        if not saved.builtin and learner is None:
            return _as_recorded(saved, witness, problem, batch_for(space, witness))
        search = Search(problem, 0, [saved.seed], given=batches, shrinks=False, every_fault=True)
        stats = (
            search.run()
            if saved.builtin
            else guarded(search.run, problem, saved.seed, shrinks=False)
        )
        if stats.interrupted:
            raise KeyboardInterrupt
        if witness.phases and saved.builtin:  # the search may not come upon those phases again
            trace = problem.play(batches[0].point, batches[0].games, np.random.default_rng(0))
            if found := _certified(witness, problem, batches[0], trace):
                stats.witnesses = (found,)
        result = concluded(problem, stats, replayed=True)
        return replace(result, seed=saved.seed, timeout=request.seconds)


def _recorded(saved: Result, witness: GameRecord) -> Recorded:
    """Stands for a user's code that was not named."""
    made, lost = (np.array(x or (), dtype=float) for x in (witness.predictions, witness.losses))
    tolerance = DEFAULT_TOLERANCE if saved.allowance is None else saved.allowance
    searched = (name for name, entry in saved.params.items() if entry.get("status") == "searched")
    return Recorded(
        saved.learner, tolerance, True, made, lost if witness.drawn else None, frozenset(searched)
    )


def _unjudged(saved: Result) -> Result:
    blank = replace(saved, witness=None, other_witnesses=[], closest=None, tightness=None)
    return replace(blank, notes=[], steps=0, games={})


def _request(saved: Result, witness: GameRecord, learner: Any) -> Request:
    """The recorded formulas are used, so that a later catalogue does not change the question."""
    params: dict[str, Any] = {
        name: entry["value"]
        for name, entry in saved.params.items()
        if entry.get("value") and (entry.get("status") == "set" or name in witness.params)
    }
    params.pop("scheme", None)  # as text, it would name code
    if witness.scheme:
        params["scheme"] = Scheme.from_table(witness.scheme)
    if saved.builtin:
        params |= {"prediction": saved.prediction, "update": saved.update}
    name = saved.learner if saved.builtin else saved.match
    rule = Rule(name, **saved.rule) if name and saved.rule else None
    own = rule.vocabulary if rule and saved.builtin else frozenset()
    notation = Notation(frozenset(map(canonical_name, {*params, *saved.params})), own=own)
    claim: Any = saved.claim and read(saved.claim, notation).one
    if claim and (theorem := CATALOGUE.get(saved.theorem or "")):
        claim = theorem.restated(claim, str(saved.prediction), saved.against)
    return Request(
        learner=(rule or built_in(saved.learner))
        if saved.builtin
        else learner or _recorded(saved, witness),
        claim=claim,
        params=params,
        assume=saved.assumptions,
        against=saved.against,
        loss=saved.loss,
        binary_outcomes=saved.binary_outcomes,
        range=saved.range,
        gains=saved.gains,
        sleeping=saved.sleeping,
        match=saved.match and (rule or saved.match),
        allowance=DEFAULT_TOLERANCE if saved.allowance is None else saved.allowance,
        seed=saved.seed,
    )


def _as_recorded(saved: Result, witness: GameRecord, problem: Problem, batch: Batch) -> Result:
    """Judge the predictions that the code made when it was refuted."""
    blank = _unjudged(saved)
    naming = option("command" if saved.program and ON_COMMAND_LINE.get() else "learner")
    if witness.fault or saved.randomised or "weights" in problem.reads:
        reason = f"Only the code can show this again. Name it with {naming}."
        return replace(blank, verdict="inconclusive", reason=reason)
    try:
        trace = problem.play(batch.point, batch.games, np.random.default_rng(0))
        if not trace.losses.min() >= (-np.inf if problem.setting.signed else 0):
            raise ValueError("a loss is missing")
    except (ValueError, Fault):
        raise BoundlabError("The saved predictions do not fit the saved game.") from None
    found = _certified(witness, problem, batch, trace)
    return replace(
        blank,
        verdict="refuted" if found else "unrefuted",
        witness=game_record(problem, found) if found else None,
        notes=[f"The recorded predictions were judged. To rerun the code, name it with {naming}."],
    )


def _certified(witness: GameRecord, problem: Problem, batch: Batch, trace: Trace) -> Finding | None:
    """The violation, if the played game still shows it against the saved comparator."""
    counts = {count.name: int(batch.point[count.name]) for count in problem.comparator.counts}
    cell = Cell(0, witness.T, counts, 0, 0, _choice(witness) if problem.every else None)
    return certify(problem, Finding.at(batch.point, trace, cell))


def _choice(witness: GameRecord) -> Array:
    """The comparator's mixture, phases or path."""
    n, phases = len(witness.advice[0]), witness.phases or []

    def is_mixture(weights: list[float]) -> bool:
        return len(weights) == n and min(weights) >= 0 < sum(weights) < 2

    if witness.mixture and is_mixture(witness.mixture):
        return np.array(witness.mixture)
    starts, stops = [x["first"] - 1 for x in phases], [x["last"] for x in phases]
    in_order = [*starts, witness.T] == [0, *stops] == sorted({0, *stops})
    if in_order and all(map(is_mixture, mixtures := [x["mixture"] for x in phases])):
        return np.repeat(mixtures, np.subtract(stops, starts), axis=0)
    if (path := witness.path) and len(path) == witness.T and 0 <= min(path) <= max(path) < n:
        return np.array(path)
    raise BoundlabError("The saved comparator does not fit the saved game.")
