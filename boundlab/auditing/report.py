"""An audit as a report: the blocks of `text`, with the theorems typeset and with plots."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from boundlab.auditing import digits, text
from boundlab.auditing.record import Audit, AuditRow
from boundlab.auditing.scores import conclusion, score_table
from boundlab.bounds.catalogue import CATALOGUE
from boundlab.formulas import Formula
from boundlab.reporting.documents.document import (
    BLACK,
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
_MOST_WEIGHTS = 6  # lines in a plot
# Weights are averaged over this many stretches, and over fewer where gaps make them jump.
_WINDOWS, _WINDOWS_WITH_GAPS = 125, 40
_AXIS_LETTERS = 44  # about how many fit under a plot
_DISTANT = 5  # a bound that would squeeze the regret by more than this is not drawn in full


def audit_document(audit: Audit) -> Document:
    bounded = [result for result in audit.results if result.builtin]
    blocks: list[Block] = [
        *([_verdict(audit, audit.judged)] if audit.judged is not None else []),
        Section(
            "Findings",
            [Paragraph(" ".join(conclusion(audit))), score_table(audit), *_progress(audit)],
        ),
        *_weights(audit),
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
    gradient = (
        r" The gradient $\nabla_t$ is that of round $t$'s loss in the learner's weights $p_t$."
    )
    return Paragraph(
        prose(
            f"Here $n = {audit.n}$ and $T = {audit.T}$. The regret $R$ is the learner's loss "
            "$L_A$ less its comparator's, $L^*$"
            + ", on values in $[0, 1]$" * (audit.loss != "portfolio")
            + ", where a loss is 1 less the gain" * audit.gains
            + "."
            + gradient * any("grad" in str(x.claim) for x in audit.results if x.builtin)
            + units * (audit.scale != 1)
        )
    )


def _regret_table(audit: Audit) -> Table:
    caption = (
        f"Total {text.measures(audit)}, in the data's own units. The comparator is the best "
        "expert, the best mixture or, for a tracker, the best partition. The ratio is "
        "regret over its bound, and is negative where the learner beats its comparator."
    )
    return replace(text.regret_table(audit), caption=caption)


def _figures(audit: Audit) -> Iterator[Figure]:
    """The regret against each learner's own comparator, a plot for each."""
    plots = [
        _dated(audit, replace(regret_and_bound_plot(result, colour), marks=_shifts(result)))
        for colour, result in enumerate(audit.results)
        if result.builtin and result.ratio is not None
    ]
    if plots:
        caption = "Each learner's regret against its own comparator, and its bound."
        steps = " Vertical lines mark the shifts of a tracker's best partition."
        caption += steps * any(result.k for result in audit.results if result.builtin)
        yield Figure(name="regret-and-bound", caption=caption, plots=plots)


def _progress(audit: Audit) -> Iterator[Figure]:
    if shown := [result for result in audit.results if result.regret is not None]:
        titles = {
            "average": "against the plain average",
            "static": "against the best expert so far",
        }
        plots = [replace(regrets_plot(shown, x), title=title) for x, title in titles.items()]
        caption = "Total regret after each round. Where a line falls, the learner is gaining."
        yield Figure(
            name="regret-by-round", caption=caption, plots=[_dated(audit, x) for x in plots]
        )


def _weights(audit: Audit) -> Iterator[Section]:
    """Every plot has the same experts: those that some learner trusts most."""
    kept = [(x, audit.rounds.as_played(x.weights)) for x in audit.results if x.weights is not None]
    if not kept or audit.n == 1:
        return
    trust = np.max([weights.mean(axis=0) for _, weights in kept], axis=0)
    shown = np.sort((-trust).argsort()[:_MOST_WEIGHTS])
    width = -(-audit.T // (_WINDOWS_WITH_GAPS if audit.absences > audit.T else _WINDOWS))
    starts = np.arange(0, audit.T, width)
    sizes = np.diff(starts, append=audit.T)
    plots = []
    for result, weights in kept:
        means = np.add.reduceat(weights[:, shown], starts) / sizes[:, None]
        series = [
            Series(audit.experts[i].name, starts + (sizes + 1) // 2, mean)
            for i, mean in zip(shown, means.T, strict=True)
        ]
        plot = Plot(title=result.label, xlabel="round", ylabel="weight", series=series)
        plots.append(_dated(audit, replace(plot, ylim=(-0.02, 1.02), marks=_shifts(result))))
    which = f"the {len(shown)} most trusted of {audit.n:,}" if audit.n > len(shown) else "the"
    caption = f"Each learner's weights on {which} experts"
    caption += f", as means over {width:,} rounds" * (width > 1) + "."
    caption += " An absent expert has none." * bool(audit.absences)
    if any(plot.marks for plot in plots):
        caption += " Vertical lines mark the shifts of its best partition."
    yield Section("The weights", [Figure(name="weights", caption=caption, plots=plots)])


def _shifts(result: AuditRow) -> list[int]:
    return [segment.T for segment in result.segments[1:]]


def _dated(audit: Audit, plot: Plot) -> Plot:
    """The plot with the table's own times on its axis, as many as there is room for."""
    if not audit.rounds.times:
        return plot
    letters = max(len(audit.rounds.time(T)) for T in (1, audit.T))
    ticks = min(max(_AXIS_LETTERS // (letters + 4), 2), 5, audit.T)
    places = np.linspace(1, audit.T, ticks).round().astype(int).tolist()
    named = {audit.rounds.time(T): T for T in reversed(places)}
    xticks = [(T, label) for label, T in reversed(named.items())]
    return replace(plot, xlabel=", ".join(audit.rounds.times), xticks=xticks)


def _statement(result: AuditRow) -> list[Block]:
    claim = Equation(Formula.of(result.claim, constants=tuple(result.params)).latex)
    facts = text.claim_facts(result, cite=True)
    return [claim, facts] if facts.facts else [claim]


def _theorem(result: AuditRow) -> Section:
    own = result.learner + " on gradients" * bool(result.basis)
    title = CATALOGUE[result.theorem].title if result.theorem else own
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
        blocks.append(
            Figure(name="claim", caption=caption, plots=[_dated(audit, sides_plot(result))])
        )
    return Section(f"The claim on {result.learner}", blocks)


def audit_html(audit: Audit) -> str:
    """An audit as a notebook shows it."""
    return fragment(audit_document(audit).blocks)


def regrets_plot(results: Sequence[AuditRow], against: str = "static") -> Plot:
    """Each learner's regret against the best single expert so far, or against the "average"."""
    series = [Series(r.label, r.curve["T"], r.curve[against]) for r in results]
    return Plot(xlabel="round", ylabel="regret", series=series)


def regret_and_bound_plot(result: AuditRow, colour: int = 0) -> Plot:
    """A learner's regret against its own comparator. A distant bound is left off the scale."""
    T, regret, name, ylim = result.curve["T"], result.curve["regret"], "bound", None
    low, high = min(0, np.nanmin(regret)), max(0, np.nanmax(regret))
    if result.bound and 0 < _DISTANT * (high - low) < result.bound - low:
        name = f"bound (off the scale: ends at {digits.column([result.bound])[0]})"
        ylim = (low - (high - low) / 20, high + (high - low) / 20)
    series = [
        Series("regret", T, regret, colour=colour),
        Series(name, T, result.curve["bound"], style="dashed", colour=BLACK),
    ]
    return Plot(title=result.label, xlabel="round", ylabel="regret", series=series, ylim=ylim)


def sides_plot(result: AuditRow) -> Plot:
    """Both sides of the claim on logged predictions, with a line where it comes closest."""
    assert result.sides and result.closest
    series = [
        Series("left side", result.sides["T"], result.sides["lhs"]),
        Series("right side", result.sides["T"], result.sides["rhs"], style="dashed", colour=BLACK),
    ]
    return Plot(xlabel="round", ylabel="value", series=series, marks=[result.closest.T])
