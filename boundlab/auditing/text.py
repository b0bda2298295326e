"""An audit as blocks, and the selection of them that a terminal shows. `report` shows them all."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from boundlab.advice import option
from boundlab.auditing import digits
from boundlab.auditing.record import Audit, AuditRow, Moment
from boundlab.auditing.scores import blend, conclusion, score, score_name, score_table
from boundlab.auditing.tables.names import listing
from boundlab.bounds.catalogue import CATALOGUE
from boundlab.formulas import Formula
from boundlab.reporting.documents import plain
from boundlab.reporting.documents.document import (
    Block,
    Code,
    Facts,
    Items,
    Math,
    Section,
    Table,
    Text,
    Typeset,
    joined,
)
from boundlab.reporting.terminal import printable
from boundlab.reporting.wording import count, formula, left_and_right, number
from boundlab.results.result import Result

_MOST_EXPERTS = 10
_PREDICTIONS = {
    "vovk": "Vovk's prediction",
    "average": "the weighted average",
    "draw": "an expert drawn at random",
    "vote": "the weighted vote",
}
_ASSETS = {
    "expert": "single assets",
    "interval": "single assets, on every interval",
    "mixture": "every constant-rebalanced portfolio",
    "mixture-path": "sequences of portfolios",
    "mixture-pool": "sequences from a pool of portfolios",
}


def describe(audit: Audit) -> str:
    """The audit as a terminal shows it, with no figures, no sources and fewer experts."""
    blocks: list[Block] = []
    if (judged := audit.judged) is not None:
        headline = f"{judged.verdict}: {judged.learner}, {judged.theorem or judged.claim}"
        if audit.loss == "portfolio":
            headline += f", against {_judged_against(judged)}"
        blocks.append(Section(headline, [Items(list(how_known(audit, judged)))]))
    blocks += [
        Section(f"Audit of {audit.source}", [Items(conclusion(audit))]),
        score_table(audit),
        Section("The data", data_blocks(audit)),
        regret_table(audit),
    ]
    blocks += [
        Section(f"{result.label}: {result.claim}", [claim_facts(result, cite=False)])
        for result in audit.results
        if result.claim
    ]
    blocks.append(expert_table(audit, _MOST_EXPERTS))
    return printable(plain.render(blocks))


def junit_result(audit: Audit) -> Result:
    """The verdict on the logged predictions, as the record that JUnit is written from."""
    judged = audit.judged
    assert judged is not None and judged.check is not None
    reason = " ".join((f"In {audit.source}:", *how_known(audit, judged)))
    return replace(judged.check, reason=reason)


def data_blocks(audit: Audit) -> list[Block]:
    """What was read, how it was scored, and what was unusual in it."""
    skipped = ", ".join(f"{amount:,} with {why}" for why, amount in audit.skipped.items())
    relatives = audit.loss == "portfolio"
    units = "minus the logarithm of the final wealth" if relatives else "in the data's own units"
    found = [
        ("Rounds", f"{audit.T:,}" + f" played; skipped {skipped}" * bool(skipped)),
        ("Outcome", audit.outcome or ""),
        ("Experts", f"{audit.n:,}: {listing([expert.name for expert in audit.experts])}"),
        (measure(audit).capitalize(), f"{audit.loss or 'as given'}, {units}"),
        ("Range", _range(audit)),
    ]
    facts = Facts([(name, _with_options(text)) for name, text in found if text])
    notes = [_with_options(note) for note in _notes(audit)]
    return [facts, Items(notes)] if notes else [facts]


def measure(audit: Audit) -> str:
    """What the totals are of."""
    return "gain" if audit.gains else "loss"


def measures(audit: Audit) -> str:
    return "gains" if audit.gains else "losses"


def _with_options(text: str) -> Text:
    """The text, with each command-line option in it marked as code."""
    parts = re.split(r"(?<=[ (])(--[a-z]+)\b", text)
    return [Code(part) if i % 2 else part for i, part in enumerate(parts)]


def _range(audit: Audit) -> str:
    if audit.range == (0, 1):
        return "0 to 1, so nothing is rescaled"
    low, high = map(number, audit.range)
    whose = "as given" if audit.range_given else f"the data's own ({option('range')})"
    rescaled = f"Rescaled to [0, 1], which divides {measures(audit)} by {audit.scale:g}"
    return f"{low} to {high}, {whose}" + f". {rescaled}" * (audit.loss != "portfolio")


def _notes(audit: Audit) -> Iterator[str]:
    yield from audit.notes
    if audit.absences:
        share = f"{100 * audit.absences / (audit.n * audit.T):.3g}%"
        absent = count(audit.absences, "forecast")
        charge = "given the learner's gain" if audit.gains else "charged the learner's loss"
        yield f"Absent: {absent} ({share}). An absent expert is {charge}."
    if sure := [expert.name for expert in audit.experts if expert.loss == math.inf]:
        yield f"Infinite loss, from a forecast of exactly 0 or 1 that was wrong: {listing(sure)}."


def _comparator(result: AuditRow) -> str:
    """The best expert's name, its interval, the size of the best partition, or the mixture."""
    if result.mixture:
        short = blend(result.mixture, 32)
        if result.builtin and not result.optimal:
            return "the best mixture found"
        return "the best mixture" if short.endswith("...") and result.builtin else short
    if result.interval and result.best_expert is not None:
        return "{}, rounds {} to {}".format(result.best_expert, *result.interval)
    if result.best_expert is not None or not result.k:
        return result.best_expert or digits.NO_VALUE
    members = "mixtures" if result.blends else "experts"
    partition = f"{count(result.k, 'shift')}, {result.m} {members}"
    return partition if result.optimal else f"{partition} (best found)"


def claim_facts(result: AuditRow, *, cite: bool) -> Facts:
    """The terms on which a row's claim was evaluated. With `cite`, also the theorem's source."""

    def mathematics(text: str) -> Text:
        return Math(Formula.of(text, constants=tuple(result.params)).latex)

    return Facts.nonempty(
        [
            ("Parameters", joined(list(_parameters(result)))),
            ("Against", _partitions(result)),
            ("Mixture", blend(result.mixture, 200) if result.mixture else ""),
            ("Shifts", _segments(result)),
            ("Rests on", result.basis or ""),
            ("Assuming", joined([Typeset(text, mathematics) for text in result.assumptions])),
            ("Source", CATALOGUE[result.theorem].source if cite and result.theorem else ""),
            ("No bound", "" if result.verdict else result.reason or ""),
        ]
    )


def _segments(result: AuditRow) -> str:
    """The best partition's experts, each with the date from which it is followed."""
    parts = [
        f"{x.expert} from {x.label or f'round {x.T:,}'}" for x in result.segments[:_MOST_EXPERTS]
    ]
    more = len(result.segments) - len(parts)
    return "; ".join(parts) + f"; and {more:,} more" * bool(more)


def _parameters(result: AuditRow) -> Iterator[Text]:
    rules = {"prediction": result.prediction, "update": result.update}
    values = [(name, entry["value"]) for name, entry in result.params.items()]
    chosen = {name: value for name, value in (*values, *rules.items()) if value and value != "mix"}
    for name, value in chosen.items():
        words = _PREDICTIONS.get(str(value), f"the {value} update")
        yield words if name in rules else formula(f"{name} = {value}")


def _partitions(result: AuditRow) -> str:
    """What a tracker is compared with."""
    nouns = {"k": "shift", "m": "expert"}
    limits = [
        f"{name} = {count(most, nouns[name]) if name in nouns else most}"
        for name, most in result.counts.items()
    ]
    how = "exactly" if result.exactly else "at most"
    best = "sequence of mixtures found" if result.blends else "partition"
    return f"the best {best} with {how} {' and '.join(limits)}" if limits else ""


def regret_table(audit: Audit) -> Table:
    """Each learner's total loss and regret, beside its bound."""
    results, total = audit.results, measure(audit)
    ratios = (digits.NO_VALUE if x.ratio is None else f"{x.ratio:z.3f}" for x in results)
    columns: list[Iterable[Text]] = [
        [x.label for x in results],
        _figures([x.gain if audit.gains else x.loss for x in results], apart=True),
        map(_comparator, results),
        _figures([x.best_gain if audit.gains else x.best for x in results], apart=True),
        _figures([x.regret for x in results]),
        _figures([x.bound for x in results]),
        map(digits.typeset, ratios),
    ]
    header = ["learner", total, "comparator", f"its {total}", "regret", "bound", "ratio"]
    caption = f"Total {measures(audit)}. The ratio is regret over bound."
    rows = [*zip(*columns, strict=True)]
    return Table(name="regret", caption=caption, header=header, rows=rows, align="lrlrrrr")


def expert_table(audit: Audit, most: int) -> Table:
    """The regret against up to `most` experts, ranked by rounds present and then by loss."""
    ranked = sorted(audit.experts, key=lambda expert: (-expert.present, expert.loss))[:most]
    means = [x.loss / x.present if x.present else math.nan for x in ranked]
    scores = {} if audit.gains else {"mean loss": means}
    scores[score_name(audit)] = [score(audit, mean) for mean in means]
    columns: list[Iterable[Text]] = [
        [x.name for x in ranked],
        [f"{x.present:,}" for x in ranked],
        *(_figures(each, apart=True) for each in scores.values()),
        *(_figures([result.against[x.name] for x in ranked]) for result in audit.results),
    ]
    header = ["expert", "rounds", *scores, *(x.label for x in audit.results)]
    caption = "Each learner's regret against each expert, over the rounds where it is present."
    if audit.n > most:
        which = "most often present" if audit.absences else "best"
        caption += f" These are the {most} {which} of {audit.n:,}. The JSON has all."
    rows, align = [*zip(*columns, strict=True)], "l" + "r" * (len(header) - 1)
    return Table(name="experts", caption=caption, header=header, rows=rows, align=align)


def _figures(values: Sequence[float | None], *, apart: bool = False) -> Iterable[Text]:
    return map(digits.typeset, digits.column(values, apart=apart))


def how_known(audit: Audit, result: AuditRow) -> Iterator[str]:
    """What the verdict on logged predictions rests on."""
    if audit.range != (0, 1) and audit.loss != "portfolio":
        divided = f"{measures(audit)} divided by {audit.scale:g}"
        yield f"The claim is on values rescaled to [0, 1], with {divided}."
    if audit.loss == "portfolio":
        single = result.comparator == "expert"
        hint = f" For every constant-rebalanced portfolio, give {option('against', 'mixture')}."
        yield f"The claim is judged against {_judged_against(result)}." + hint * single
    if audit.gains:
        yield "In the claim, a loss is 1 less the gain."
    if result.witness:
        yield f"First broken at {_moment(result.witness)}"
        yield (
            f"Certified in ball arithmetic, allowing {result.allowance:g} for rounding in each "
            "prediction."
        )
        if result.prediction == "draw" and result.theorem:
            yield "The theorem bounds the expected loss: a log of sampled choices may exceed it."
    elif result.reason:
        yield result.reason
    else:
        yield "It holds on this table, which is not a proof."
        if result.closest:
            yield f"Tightness {result.tightness:.4f}, at {_moment(result.closest)}"


def _judged_against(result: AuditRow) -> str:
    """The comparator of a claim on a portfolio, in an investor's words."""
    return _ASSETS.get(result.comparator, f"every {result.comparator} of assets")


def _moment(moment: Moment) -> str:
    named = {"loss": moment.loss, "best": moment.best, "k": moment.k, "m": moment.m}
    totals = ", ".join(f"{name} = {number(v)}" for name, v in named.items() if v is not None)
    sides = left_and_right(moment.lhs, moment.rhs)
    return f"round {moment.T} ({moment.where}): {totals}, so {sides}."
