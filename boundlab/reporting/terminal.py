"""Verdicts for a terminal or a log: one result in full, a line for each of many, or a proof."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, get_args

from boundlab.reporting import wording
from boundlab.reporting.documents import plain
from boundlab.reporting.documents.document import Block, Facts, Items, Listing, Paragraph, Section
from boundlab.reporting.trials import departure_blocks, fault_blocks, trial_table
from boundlab.results.result import GameRecord, Result, Verdict

if TYPE_CHECKING:
    from boundlab.proving.inequalities import Derivation

# Control characters, lone surrogates, and two more characters that XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_STYLES = {0: "green", 1: "bold red", 2: "bold red", 3: "yellow"}  # by exit code


def printable(text: str) -> str:
    """The text, with each character that a terminal or a parser would act on as an escape code."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def headline(result: Result) -> str:
    """The verdict, the learner and the claim, in one line."""
    unmet = " (by a fault, not as expected)" if result.witness else " (expected to be refuted)"
    expected = {0: " (as expected)", 1: unmet}.get(result.exit_code, "") if result.expect else ""
    subject = wording.subject(result)
    # A theorem's name starts with its learner's, which need not be said twice.
    own = result.builtin and subject.partition(".")[0] == result.learner
    return f"{result.verdict}{expected}: {subject if own else f'{result.learner}, {subject}'}"


def describe(result: Result) -> str:
    """A result in full, as a terminal, a failed test and JUnit show it."""
    return plain.render([Section(headline(result), list(_details(result)))])


def _details(result: Result) -> Iterator[Block]:
    if result.verdict == "error":
        yield Listing(str(result.reason))
        return
    yield Facts.nonempty(
        [
            ("Claim", str(result.claim) if result.theorem else ""),
            ("Assuming", wording.assumptions(result)),
            ("Setting", wording.setting_and_parameters(result)),
            ("Symbols", wording.definitions(result)),
        ]
    )
    if result.witness:
        yield from _witness(result, result.witness)
    if result.rule:
        from boundlab.reporting.rules import proof_blocks

        yield from proof_blocks(result)
    yield from map(Paragraph, [wording.how_known(result), *wording.chain(result)])
    for number, other in enumerate(result.other_witnesses, 2):
        yield from _witness(result, other, f"Witness {number}, of another fault")
        yield Paragraph(wording.how_confirmed(result, other))
    if result.witness is None:
        yield from _search(result)
    yield from map(Paragraph, result.notes)
    if result.witness and result.saved:
        if command := wording.replay_command(result):
            yield Facts([("Replay", command)])
        else:
            yield Paragraph(f"Saved as {result.saved}. The next run of this check plays it first.")


def _witness(result: Result, game: GameRecord, label: str = "Witness") -> Iterator[Block]:
    yield Facts([(label, wording.size(result, game))])
    yield trial_table(game)
    if game.counts:
        counts = ", ".join(wording.number(count, 4) for count in game.counts)
        yield Paragraph(f"The columns stand for {counts} experts.")
    if described := wording.comparator(result, game):
        yield Paragraph(described)
    if game.fault:
        yield from fault_blocks(game)
    else:
        yield Paragraph(wording.outcome(game))
        yield from departure_blocks(game)


def _search(result: Result) -> Iterator[Block]:
    """How much was searched, and how close a game came to breaking the claim."""
    if result.games:
        yield Paragraph(f"Searched {wording.effort(result)}")
    if result.closest and (result.tightness or 0) > 0:
        size, sides = wording.size(result, result.closest), wording.closest_sides(result.closest)
        luck = f" {wording.LUCK}" * result.bandit
        yield Paragraph(f"Tightness {result.tightness:.4f}, with {size}: {sides}.{luck}")


def _was_run(result: Result) -> bool:
    """False for a check that was interrupted before it played a game."""
    return bool(result.games or not result.interrupted)


def summary(results: Sequence[Result]) -> str:
    """How many checks reached each verdict, and whether all passed."""
    counts = Counter(result.verdict for result in results if _was_run(result))
    parts = [f"{counts[verdict]} {verdict}" for verdict in get_args(Verdict) if counts[verdict]]
    if unfinished := len(results) - counts.total():
        parts.append(f"{unfinished} not finished")
    failed = sum(result.exit_code != 0 for result in results)
    outcome = f"{failed} did not pass" if failed else "All passed"
    if any(result.interrupted for result in results):
        outcome = "Interrupted"
    return f"{wording.count(len(results), 'check')}: {', '.join(parts)}. {outcome}."


def lines(results: Sequence[Result]) -> list[tuple[str, str]]:
    """The output of a run of checks, as pairs of a text of whole lines and its Rich style.

    One result is shown in full. Of several, each gets a line, and then the failures follow in full.
    """
    if len(results) == 1:
        return _in_full(results[0])
    shown = [result for result in results if _was_run(result)]
    pieces = [(_brief(result), _STYLES[result.exit_code]) for result in shown]
    for result in shown:
        if result.exit_code and result.verdict != "error":  # errors go to standard error
            pieces += [("", ""), *_in_full(result)]
    return [*pieces, ("", ""), (summary(results), "bold")]


def _brief(result: Result) -> str:
    if result.witness:
        n, T = wording.number(result.witness.n, 3), result.witness.T
        return f"{headline(result)} (n = {n}, T = {T})"
    return headline(result) + (f" (tightness {result.tightness:.3f})" if result.tightness else "")


def _in_full(result: Result) -> list[tuple[str, str]]:
    first, _, rest = describe(result).partition("\n")
    return [(first, _STYLES[result.exit_code]), (rest, "")]


def describe_derivation(derivation: "Derivation") -> str:
    """What `boundlab prove` decided about an inequality, or about each step of a chain."""
    steps, verdict = derivation.steps, derivation.verdict
    reasons: Block
    if len(steps) == 1:
        subject, reasons = str(steps[0].formula), Paragraph(steps[0].reason)
    else:
        first = next(number for number, step in enumerate(steps, 1) if step.verdict == verdict)
        subjects = {"proved": "every step holds", "refuted": f"step {first} is false"}
        subject = subjects.get(verdict, f"step {first} is open")
        reasons = Items([f"{s.verdict}: {s.formula}\n{s.reason}" for s in steps], numbered=True)
    return plain.render([Section(f"{verdict}: {subject}", [*_domain(derivation), reasons])])


def _domain(derivation: "Derivation") -> Iterator[Block]:
    """What each name ranges over: first what boundlab supplied, and then what the user gave."""
    kinds = {"whole": derivation.whole, "real": derivation.real}
    names = " and ".join(f"{kind} {', '.join(names)}" for kind, names in kinds.items() if names)
    ranges = ", ".join(map(str, derivation.domains))
    if names:
        yield Paragraph(f"For {names}" + (f", where {ranges}" if ranges else ""))
    if given := [str(x) for x in derivation.assumptions if x not in derivation.domains]:
        yield Facts([("Assuming", ", ".join(given))])
