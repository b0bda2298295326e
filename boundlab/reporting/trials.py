"""A game as blocks: a short table of its trials, and what went wrong in it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, groupby

from boundlab.reporting.documents.document import Block, Code, Listing, Paragraph, Table, Text
from boundlab.reporting.wording import has_losses, number
from boundlab.results.result import GameRecord

_MOST_ROWS, _MOST_COLUMNS, _MOST_BITS = 24, 8, 64


def trial_table(game: GameRecord, *, most_rows: int = _MOST_ROWS) -> Table:
    """A row for each trial, or in a long game for each run of identical trials.

    Experts and trials count from 1. A row of "..." stands for the trials that are left out. The
    trial of a fault or a departure always has a row, and the best expert's advice is always shown.
    """
    named = (game.fault and game.fault.trial, game.departure and game.departure["trial"])
    bare = _is_bare(game)
    tables = {} if bare else {"advice": game.advice}
    tables |= {str(game.handed): game.received} if game.received else {}
    tables |= _extras_by_trial(game)
    packed = {name: _is_packed(table) for name, table in tables.items()}
    header = ["trial", *(name + " (a digit per expert)" * packed[name] for name in tables)]
    header[2:2] = [] if bare else ["outcome"]
    totals = list(accumulate(game.losses or ())) if has_losses(game) else []
    own = game.losses if bare else game.predictions
    if own and totals:
        mean = "mean " if "runs" in game.evidence else ""
        header += [mean + ("learner's loss" if bare else "prediction"), f"{mean}total loss"]
        header += ["best path"] if game.k and game.path else []

    def row(first: int, last: int) -> tuple[str, ...]:
        best = game.path[first] if game.path else 0
        cells = [_span(first + 1, last + 1, "-")]
        cells += [_advice(table[first], packed[name], best) for name, table in tables.items()]
        cells[2:2] = [] if bare else [number(game.outcomes[first], 4)]
        if own and totals:
            cells += [_span(own[first], own[last], " to "), number(totals[last], 5)]
            cells += [f"expert {best + 1}"] if game.k and game.path else []
        return tuple(cells)

    def run_key(t: int) -> object:
        """Consecutive trials share a row if their keys are equal."""
        if most_rows // 2 >= game.T or t + 1 in named:
            return t
        return (
            str([table[t] for table in tables.values()]),
            bare or game.outcomes[t],
            game.path and game.path[t],
        )

    groups = (list(group) for _, group in groupby(range(game.T), run_key))
    runs = [(trials[0], trials[-1]) for trials in groups]
    if len(runs) <= most_rows:
        return Table(header=header, rows=[row(*run) for run in runs])
    ends, rows = {*runs[: most_rows // 2], *runs[-most_rows // 4 :]}, []
    for shown, stretch in groupby(runs, lambda run: run in ends or run[0] + 1 in named):
        rows += [row(*run) for run in stretch] if shown else [("...", *[""] * (len(header) - 1))]
    return Table(header=header, rows=rows)


def _extras_by_trial(game: GameRecord) -> dict[str, list[list[float]]]:
    """A rule's other variables. An expert's constant is repeated on each row."""
    return {name: rows * (game.T // len(rows)) for name, rows in game.extras.items()}


def _is_bare(game: GameRecord) -> bool:
    """All that matters to a learner that draws, or holds a portfolio, is what it is handed."""
    return bool(game.received) and (game.drawn or game.handed == "relatives")


def _is_packed(table: list[list[float]]) -> bool:
    wide = len(table[0]) > _MOST_COLUMNS
    return wide and all(x in (0, 1) or math.isnan(x) for row in table for x in row)


def is_a_list(heading: Text) -> bool:
    """Whether a column of the table of trials holds words or a number for each expert."""
    return str(heading).startswith(("advice", "losses", "gains", "relatives", "best path"))


def _span(first: float, last: float, between: str) -> str:
    return between.join(dict.fromkeys((number(first, 4), number(last, 4))))


def _advice(row: list[float], packed: bool, best: int) -> str:
    most = _MOST_BITS if packed else _MOST_COLUMNS
    shown = ("" if packed else " ").join("-" if math.isnan(x) else number(x, 4) for x in row[:most])
    shown += " ..." if len(row) > most else ""
    return shown + (f" expert {best + 1}: {number(row[best], 4)}" if best >= most else "")


def for_report(trials: Table, *, name: str, caption: Text, widest: int | None = None) -> Table:
    """A table of trials as a report sets it, with the advice cut to `widest` characters."""

    def cell(heading: Text, text: Text) -> Text:
        listed = is_a_list(heading) and heading != "best path"
        return Code(_cut(str(text), widest)) if listed else text

    return replace(
        trials,
        name=name,
        caption=caption,
        header=[str(heading).capitalize() for heading in trials.header],
        rows=[tuple(map(cell, trials.header, row)) for row in trials.rows],
    )


def _cut(advice: str, widest: int | None) -> str:
    if widest is None or len(advice) <= widest:
        return advice
    return advice[:widest].rsplit(" ", 1)[0] + " ..."


def fault_blocks(game: GameRecord) -> Iterator[Block]:
    """How a user's code failed on the game, if it did."""
    if fault := game.fault:
        where = f"On trial {fault.trial}: " if fault.trial else ""
        yield Paragraph(where + fault.message)
        if traceback := fault.traceback.rstrip():
            yield Listing(traceback)
        if line := game.evidence.get("nan_from"):
            yield Paragraph("NumPy made that value here:")
            yield Listing(str(line))


def departure_blocks(game: GameRecord) -> Iterator[Block]:
    """Where a user's code first predicts otherwise than the built-in learner, if it does."""
    if departure := game.departure:
        reference, t = departure["reference"], departure["trial"] - 1
        own = game.drawn and _is_bare(game) and game.losses and game.losses[t]
        does = "loses" if own and math.isclose(own, departure["predicted"]) else "predicts"
        yield Paragraph(
            f"It first parts from {reference} on trial {departure['trial']}: it {does} "
            f"{number(departure['predicted'])}, where {reference} {does} "
            f"{number(departure['expected'])}."
        )
