"""Exact worst cases beside their bound, as text and as a report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from boundlab.checking.worst_case import WorstCase
from boundlab.formulas import Formula
from boundlab.reporting.documents import plain
from boundlab.reporting.documents.document import (
    Block,
    Code,
    Document,
    Equation,
    Paragraph,
    Section,
    Table,
)
from boundlab.reporting.trials import report_table, trial_table
from boundlab.reporting.wording import count, number, totals


def describe(cases: Sequence[WorstCase]) -> str:
    first = cases[0]
    blocks = [*_introduction(first), _table(cases), *map(Paragraph, _notes(cases))]
    if first.game:
        blocks.append(trial_table(first.game))
    return plain.render([Section(_title(first), blocks)])


def describe_one(case: WorstCase) -> str:
    return describe([case])


def document(cases: Sequence[WorstCase]) -> Document:
    """The same blocks as in the terminal, with captions so that a paper can use each table."""
    first = cases[0]
    caption = " ".join([f"{_title(first)}.", *_notes(cases)])
    blocks = [*_introduction(first), replace(_table(cases), caption=caption)]
    if first.game:
        blocks.append(report_table(first.game, name="worst-case-game", caption="The worst game."))
    return Document(_title(first), blocks)


def _title(case: WorstCase) -> str:
    params = "".join(f", {name} = {value}" for name, value in case.params.items())
    return f"Worst case of {case.learner}{params}"


def _introduction(case: WorstCase) -> Iterator[Block]:
    """What was maximised over which games, and the bound that it is compared with."""
    if case.T is None:
        scope = "The most mistakes in any game of n experts where one errs at most best times."
    else:
        scope = "The largest regret in any game of 2 experts and T trials whose losses are 0 or 1."
    yield Paragraph((scope, " The bound is the theorem ", Code(case.theorem), ":"))
    yield Equation(Formula.of(case.claim).latex, plain=case.claim)


def _value(case: WorstCase) -> str:
    return number(case.low) if case.exact else f"{case.low}-{case.high}"


def _bound(case: WorstCase, form: str) -> str:
    return "none" if case.bound is None else format(case.bound, form)


def _is_grid(cases: Sequence[WorstCase]) -> bool:
    return len({case.n for case in cases}) > 1 and len({case.best for case in cases}) > 1


def _table(cases: Sequence[WorstCase]) -> Table:
    """A row for each n if both sizes vary, or else for each case."""
    if _is_grid(cases):
        header = ["n", *dict.fromkeys(f"best = {case.best}" for case in cases)]
        rows = [
            [str(n), *(f"{_value(case)} ({_bound(case, '.2f')})" for case in row)]
            for n, row in groupby(cases, lambda case: case.n)
        ]
    else:
        size = "best" if cases[0].T is None else "T"
        header = ["n", size, cases[0].quantity, "bound", "ratio"]
        rows = [
            [
                str(case.n),
                str(getattr(case, size)),
                _value(case),
                _bound(case, ".6g"),
                f"{case.low / case.bound:.4f}" if case.bound else "",
            ]
            for case in cases
        ]
    return Table(name="worst-case", header=header, rows=rows, align="r" * len(header))


def _notes(cases: Sequence[WorstCase]) -> Iterator[str]:
    if _is_grid(cases):
        yield "Each cell has the worst case, and the bound in brackets."
    if unsolved := sum(not case.exact for case in cases):
        yield f"A range shows {count(unsolved, 'cell')} left open. A larger budget may help."
    if any(case.bound is None for case in cases):
        yield "Where the bound is none, the theorem's assumptions do not hold."
    if game := cases[0].game:
        yield f"The game was played: {count(game.T, 'trial')}, {totals(game)}."
        if game.counts:
            yield f"Its {len(game.counts)} columns each stand for experts with equal records."
