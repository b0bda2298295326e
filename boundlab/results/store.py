"""Saved counterexamples: one file for each question that has been refuted."""

import hashlib
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from boundlab.comparators import COUNTS
from boundlab.core.sequence import checked_sequence
from boundlab.errors import BoundlabError
from boundlab.files import write_atomically
from boundlab.problem.space import ParameterSpace
from boundlab.results.result import GameRecord, Result
from boundlab.results.serial import dumps, read_results
from boundlab.search.schedule import Batch

DEFAULT_STORE = Path(".boundlab/counterexamples")


def file_for(store: Path, result: Result) -> Path:
    """The name depends on the question alone, not on the seed or the budget."""
    setting = result.loss, result.prediction, result.update, result.binary_outcomes
    params = {
        name: re.sub(" at 0x[0-9a-f]+", "", str(entry)) for name, entry in result.params.items()
    }
    asked = result.learner, result.claim, result.match, result.assumptions, setting, params
    question = repr(asked) + (result.against or "")
    if (games := (result.range, result.gains, result.sleeping)) != ([0, 1], False, False):
        question += repr(games)
    question += repr(result.rule) if result.rule else ""
    name = re.sub(r"[^A-Za-z0-9]+", "-", result.learner.rpartition(":")[2]).strip("-")[:40]
    return store / f"{name or 'learner'}-{hashlib.sha256(question.encode()).hexdigest()[:10]}.json"


def save(store: Path, result: Result) -> Result:
    """A verdict is worth more than its file, so a failure to write is only noted."""
    path = file_for(store, result)
    saved = replace(result, saved=path.as_posix())
    try:
        write_atomically(path, dumps([replace(saved, closest=None, profile=[])]))
    except BoundlabError as error:
        return replace(result, notes=[*result.notes, f"The witness was not saved. {error}"])
    return saved


def saved_batches(path: Path, space: ParameterSpace) -> list[Batch]:
    """The games in a file, if there is one, that still lie in the claim's domain."""
    results = read_results(path) if path.is_file() else []
    batches = (batch_for(space, witness) for result in results for witness in result.witnesses)
    return [batch for batch in batches if space.admits(batch.point)]


def batch_for(space: ParameterSpace, record: GameRecord) -> Batch:
    """A recorded game, ready to be played again."""
    problem = space.problem
    game = checked_sequence(record.advice, record.outcomes, problem.setting, extras=record.extras)
    if record.counts is not None:
        whole = all(type(count) is int and 1 <= count < 10**250 for count in record.counts)
        if not (whole and len(record.counts) == game.columns and problem.allows_crowds):
            raise BoundlabError(
                "The counts of the saved game do not fit its advice, or this learner."
            )
        game = replace(game, multiplicities=tuple(record.counts))
    if record.prior is not None:
        if len(record.prior) != game.columns or not all(1 <= x < 10**100 for x in record.prior):
            raise BoundlabError("The prior of the saved game does not fit its advice.")
        # Code that no longer takes a prior starts from 1/n, and so must the claim.
        game = replace(game, shares=tuple(record.prior) if problem.varies_prior else None)
    if (record.n, record.T) != (game.n, game.T):
        raise BoundlabError(
            f"The saved game has n = {game.n} and T = {game.T}, and says otherwise."
        )
    stated: dict[str, float | None] = {"n": game.n, "T": game.T, "k": record.k, "m": record.m}
    stated |= {name: record.values[name] for name in record.values.keys() & COUNTS} | record.params
    known = {
        name: value for name, value in stated.items() if value is not None and name in space.names
    }
    if missing := [name for name in problem.searched if not np.isfinite(known.get(name, np.nan))]:
        raise BoundlabError(f"The saved game has no value for {missing[0]}.")
    point = space.completed({name: Fraction(str(value)) for name, value in known.items()})
    whole_numbers = {name: int(value) for name, value in point.items() if value.denominator == 1}
    return Batch("saved counterexample", {**point, **whole_numbers}, game.as_batch())
