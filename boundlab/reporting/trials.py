"""A game as blocks: a short table of its trials, and what went wrong in it."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby

import numpy as np

from boundlab.formulas.printing import latex_letters
from boundlab.reporting.documents.document import Block, Code, Listing, Math, Paragraph, Table, Text
from boundlab.reporting.typesetting import typeset_numbers
from boundlab.reporting.wording import has_losses, number
from boundlab.results.result import GameRecord

_MOST_ROWS, _MOST_COLUMNS, _MOST_BITS = 24, 8, 64
_MOST_EXCEPTIONS = 2
_PACKED = " (a digit per expert)"


def _advice(row: list[float], packed: bool, best: int, most: int | None = None) -> str:
    """The first `most` numbers of a row, and the best expert's if it is not among them."""
    most = most or (_MOST_BITS if packed else _MOST_COLUMNS)
    shown = ("" if packed else " ").join(map(_entry, row[:most]))
    shown += " ..." if len(row) > most else ""
    return shown + (f" expert {best + 1}: {_entry(row[best])}" if best >= most else "")


def _entry(value: float) -> str:
    return "-" if math.isnan(value) else number(value, 4)


def trial_table(
    game: GameRecord,
    *,
    most_rows: int = _MOST_ROWS,
    listed: Callable[[list[float], bool, int], Text] = _advice,
) -> Table:
    """A row for each trial, or in a long game for each run of identical trials.

    Experts and trials count from 1. A row of "..." stands for the trials that are left out. The
    trial of a fault or a departure always has a row, and the best expert's advice is always shown.
    `listed` makes the cell for a number per expert.
    """
    named = (game.fault and game.fault.trial, game.departure and game.departure["trial"])
    bare = _is_bare(game)
    tables = {} if bare else {"advice": game.advice}
    tables |= {str(game.handed): game.received} if game.received else {}
    tables |= _extras_by_trial(game)
    packed = {name: _is_packed(table) for name, table in tables.items()}
    header = ["trial", *(name + _PACKED * packed[name] for name in tables)]
    header[2:2] = [] if bare else ["outcome"]
    header += [f"arm (from 0{', * if forced' * any(game.outcomes)})"] if game.arms else []
    totals = list(accumulate(game.losses or ())) if has_losses(game) else []
    own = game.losses if bare else game.predictions
    if own and totals:
        mean = "mean " if "runs" in game.evidence else ""
        header += [mean + ("learner's loss" if bare else "prediction"), f"{mean}total loss"]
        header += ["best path"] if game.k and game.path else []

    def row(first: int, last: int) -> tuple[Text, ...]:
        best = game.path[first] if game.path else 0
        cells: list[Text] = [_span(first + 1, last + 1, "-")]
        cells += [listed(table[first], packed[name], best) for name, table in tables.items()]
        cells[2:2] = [] if bare else [number(game.outcomes[first], 4)]
        cells += [_arms(game, first, last)] if game.arms else []
        if own and totals:
            cells += [_span(own[first], own[last], " to "), number(totals[last], 5)]
            cells += [f"expert {best + 1}"] if game.k and game.path else []
        return tuple(cells)

    if most_rows // 2 >= game.T:
        runs = [(t, t) for t in range(game.T)]
    else:
        runs = _runs(game, [*tables.values()], apart=named)
    gap = ("...", *[""] * (len(header) - 1))
    rows = [row(*run) if run else gap for run in _abridged(runs, most_rows, kept=named)]
    return Table(header=header, rows=rows)


def _abridged(
    runs: Sequence[tuple[int, int]], most: int, kept: Collection[object]
) -> Iterator[tuple[int, int] | None]:
    """Of too many runs: the first, the last and those of the trials `kept`. None marks a gap."""
    shown = {*runs} if len(runs) <= most else {*runs[: most // 2], *runs[-most // 4 :]}
    for is_shown, stretch in groupby(runs, lambda run: run in shown or run[0] + 1 in kept):
        yield from stretch if is_shown else [None]


def _runs(
    game: GameRecord, tables: Sequence[list[list[float]]], apart: Collection[object]
) -> list[tuple[int, int]]:
    """The first and last of each run of identical trials. Those `apart` count from 1."""
    bare = _is_bare(game)

    def key(t: int) -> object:
        if t + 1 in apart:
            return t
        rows = [np.array(table[t], float).tobytes() for table in tables]  # as NaN != NaN
        return rows, bare or game.outcomes[t], game.path and game.path[t]

    groups = (list(group) for _, group in groupby(range(game.T), key))
    return [(trials[0], trials[-1]) for trials in groups]


def _arms(game: GameRecord, first: int, last: int) -> str:
    drawn = [*enumerate((game.arms or [])[first : last + 1], first)]
    shown = (f"{arm}{'*' * bool(game.outcomes[t])}" for t, arm in drawn[:_MOST_COLUMNS])
    return " ".join(shown) + " ..." * (len(drawn) > _MOST_COLUMNS)


def _extras_by_trial(game: GameRecord) -> dict[str, list[list[float]]]:
    """A rule's other variables. An expert's constant is repeated on each row."""
    return {name: rows * (game.T // len(rows)) for name, rows in game.extras.items()}


def _is_bare(game: GameRecord) -> bool:
    """All that matters to a learner that draws, or holds a portfolio, is what it is handed."""
    return bool(game.received) and (game.drawn or game.handed == "relatives")


def _is_packed(table: list[list[float]]) -> bool:
    wide = len(table[0]) > _MOST_COLUMNS
    return wide and all(x in (0, 1) or math.isnan(x) for row in table for x in set(row))


def _span(first: float, last: float, between: str) -> str:
    return between.join(dict.fromkeys((number(first, 4), number(last, 4))))


def report_table(
    game: GameRecord, *, name: str, caption: Text, most_rows: int = _MOST_ROWS, widest: int = 70
) -> Table:
    """The table of trials as a report sets it, with at most `widest` characters of advice."""
    trials = trial_table(game, most_rows=most_rows, listed=partial(_fitted, widest))
    header, align = list[Text](), ""
    for heading, cells in zip(trials.header, zip(*trials.rows, strict=True), strict=False):
        words = str(heading).removesuffix(_PACKED)
        title = Math(latex_letters(words)) if words in game.extras else words.capitalize()
        in_digits = words != heading and any(isinstance(cell, Code) for cell in cells)
        header.append((title, _PACKED * in_digits))
        align += "r" if isinstance(cells[0], str) and words != "best path" else "l"
    rows = [
        (
            str(span).replace("-", "\N{EN DASH}").replace("...", "\N{HORIZONTAL ELLIPSIS}"),
            *(typeset_numbers(cell) if isinstance(cell, str) else cell for cell in cells),
        )
        for span, *cells in trials.rows
    ]
    return Table(name=name, caption=caption, header=header, rows=rows, align=align)


def _fitted(widest: int, row: list[float], packed: bool, best: int) -> Text:
    """The whole row if it fits, or else its exceptions if they are few, or else its start."""
    if len(row) <= widest and len(whole := _advice(row, packed, best, len(row))) <= widest:
        return Code(whole)
    if summary := all_but_a_few(row):
        return (typeset_numbers(summary),)
    starts = (_advice(row, packed, best, most) for most in range(widest, 0, -1))
    return Code(next((x for x in starts if len(x) <= widest), _advice(row, packed, best, 1)))


def all_but_a_few(values: Sequence[float]) -> str | None:
    """Such as "1 each, but 0 for expert 600", if nearly all the experts have one value."""
    entries = ["absent" if math.isnan(value) else number(value, 4) for value in values]
    usual, times = Counter(entries).most_common(1)[0]
    others = [f"{x} for expert {i}" for i, x in enumerate(entries, 1) if x != usual]
    if len(others) > min(_MOST_EXCEPTIONS, times - 2):
        return None
    return f"{usual} each" + f", but {' and '.join(others)}" * bool(others)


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
