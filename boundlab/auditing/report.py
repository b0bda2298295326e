"""An audit as a report: the blocks of `text`, with the theorems typeset and with plots."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from boundlab.auditing import text
from boundlab.auditing.record import Audit, AuditRow
from boundlab.bounds.catalogue import CATALOGUE
from boundlab.formulas import Formula
from boundlab.reporting.documents.document import (
    Block,
    Document,
    Equation,
    Figure,
    Paragraph,
    Plot,
    Section,
    Series,
    Strong,
    Table,
    prose,
)
from boundlab.reporting.documents.html import fragment
from boundlab.reporting.wording import count

_MOST_EXPERTS = 30  # a longer table would not float, and so not fit a paper of two columns


def audit_document(audit: Audit) -> Document:
    bounded = [result for result in audit.results if result.builtin]
    blocks: list[Block] = [
        *([_verdict(audit, audit.judged)] if audit.judged else []),
        Section("Regret and bounds", [_regret_table(audit), *_figures(audit)]),
        Section("The data", text.data_blocks(audit)),
        Section("The experts", [text.expert_table(audit, _MOST_EXPERTS)]),
        *([Section("The theorems", [_symbols(audit), *map(_theorem, bounded)])] if bounded else []),
    ]
    size = f"{count(audit.T, 'round')}, {count(audit.n, 'expert')}"
    scored = f"{audit.loss} loss" if audit.loss else f"{text.measures(audit)} as given"
    return Document("Audit of forecasts", blocks, f"{audit.source}: {size}, {scored}")


def _symbols(audit: Audit) -> Paragraph:
    """What the letters in the theorems stand for."""
    units = f" Each bound above is the regret that its formula allows, times {audit.scale:g}."
    return Paragraph(
        prose(
            f"Here $n = {audit.n}$ and $T = {audit.T}$. The regret $R$ is the learner's loss "
            "$L_A$ less its comparator's, $L^*$"
            + ", on values in $[0, 1]$" * (audit.loss != "portfolio")
            + ", where a loss is 1 less the gain" * audit.gains
            + "."
            + units * (audit.scale != 1)
        )
    )


def _regret_table(audit: Audit) -> Table:
    caption = (
        f"Total {text.measures(audit)}, in the data's own units. The comparator is the best "
        "expert, the mixture that is shown or, for a tracker, the best partition. The ratio is "
        "regret over its bound, and is negative where the learner beats its comparator."
    )
    return replace(text.regret_table(audit), caption=caption)


def _figures(audit: Audit) -> Iterator[Figure]:
    shown = [result for result in audit.results if result.regret is not None]
    if shown:
        yield Figure(
            name="regret-by-round",
            caption="Regret after each round, against the best single expert so far.",
            plots=[regrets_plot(shown)],
        )
    plots = [
        regret_and_bound_plot(result, colour)
        for colour, result in enumerate(shown)
        if result.builtin and result.ratio is not None
    ]
    if plots:
        caption = "Each learner's regret against its own comparator, beside its bound."
        steps = " A tracker's bound rises at each shift of the partition."
        caption += steps * any(result.k for result in shown if result.builtin)
        yield Figure(name="regret-and-bound", caption=caption, plots=plots)


def _statement(result: AuditRow) -> list[Block]:
    claim = Equation(Formula.of(result.claim, constants=tuple(result.params)).latex)
    facts = text.claim_facts(result, cite=True)
    return [claim, facts] if facts.facts else [claim]


def _theorem(result: AuditRow) -> Section:
    title = CATALOGUE[result.theorem].title if result.theorem else result.learner
    return Section(title, _statement(result), result.theorem or re.sub(r"\W+", "-", result.learner))


def _verdict(audit: Audit, result: AuditRow) -> Section:
    verdict = Strong(
        str(result.verdict).capitalize() + ".",
        "bad" if result.witness else "unsure" if result.reason else "good",
    )
    reasons = " ".join(text.how_known(audit, result))
    blocks = [*_statement(result), Paragraph([verdict, " ", reasons])]
    if result.sides and result.closest:
        moment = "first fails" if result.witness else "comes closest to failing"
        scaled = ", on values in [0, 1]" * (audit.loss != "portfolio")
        caption = f"The claim's two sides{scaled}. The line marks where it {moment}."
        blocks.append(Figure(name="claim", caption=caption, plots=[sides_plot(result)]))
    return Section(f"The claim on {result.learner}", blocks)


def audit_html(audit: Audit) -> str:
    """An audit as a notebook shows it."""
    return fragment(audit_document(audit).blocks)


def regrets_plot(results: Sequence[AuditRow]) -> Plot:
    """Each learner's regret against the best single expert so far."""
    series = [Series(text.label(r), r.curve["T"], r.curve["static"]) for r in results]
    return Plot(xlabel="round", ylabel="regret", series=series)


def regret_and_bound_plot(result: AuditRow, colour: int = 0) -> Plot:
    """A learner's regret against its own comparator, beside its bound."""
    series = [
        Series("regret", result.curve["T"], result.curve["regret"], colour=colour),
        Series("bound", result.curve["T"], result.curve["bound"], style="dashed", colour=-1),
    ]
    return Plot(title=text.label(result), xlabel="round", ylabel="regret", series=series)


def sides_plot(result: AuditRow) -> Plot:
    """Both sides of the claim on logged predictions, with a line where it comes closest."""
    assert result.sides and result.closest
    series = [
        Series("left side", result.sides["T"], result.sides["lhs"]),
        Series("right side", result.sides["T"], result.sides["rhs"], style="dashed", colour=-1),
    ]
    return Plot(xlabel="round", ylabel="value", series=series, marks=[result.closest.T])
