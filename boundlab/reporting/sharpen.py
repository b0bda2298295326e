"""What `boundlab sharpen` found about a claim's least constant, as text and as a report."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import ROUND_CEILING, Context

from boundlab.checking.sharpen import Sharpened
from boundlab.reporting import wording
from boundlab.reporting.documents import plain
from boundlab.reporting.documents.document import Block, Document, Equation, Facts, Items, Section
from boundlab.reporting.result_section import result_section
from boundlab.reporting.wording import count, number


def describe(found: Sharpened) -> str:
    replay = Facts.nonempty([("Replay", wording.replay_command(found.check) or "")])
    blocks: list[Block] = [Facts.nonempty(_facts(found)), replay, Items(found.check.notes)]
    return plain.render([Section(f"{_headline(found)}: {found.learner}, {found.claim}", blocks)])


def document(found: Sharpened) -> Document:
    blocks: list[Block] = [Equation(wording.read_back(found.check, found.claim).latex)]
    blocks += [Facts.nonempty(_facts(found)), result_section(found.check, "lower")]
    return Document(f"The least constant for {found.learner}", blocks, _headline(found))


def _headline(found: Sharpened) -> str:
    if found.lower is None:
        return "inconclusive"
    return {
        "bracketed": f"{number(found.lower)} < {found.constant} <= {_rounded_up(found.upper or 0)}",
        "open": f"{number(found.lower)} < {found.constant}",
        "growing": f"no finite {found.constant} seems to exist",
        "refuted": f"no {found.constant} works",
    }[found.verdict]


def _rounded_up(proved: float) -> str:
    """A proof at 1/3 says nothing of 0.333333, so the last digit goes up."""
    return number(float(Context(prec=6, rounding=ROUND_CEILING).create_decimal(repr(proved))))


def _facts(found: Sharpened) -> Iterator[tuple[str, str]]:
    check = found.check
    yield "Assuming", ", ".join([f"{found.constant} > 0"] * found.positive + check.assumptions)
    yield "Setting", wording.setting_and_parameters(check)
    yield "Lower", _lower(found)
    if found.verdict not in ("refuted", "inconclusive"):
        yield "Upper", _upper(found)
    if size := " and ".join(found.grows_with):
        yield "Growth", f"The {found.constant} that games need keeps rising with {size}."
    yield (
        "Searched",
        f"{count(found.steps, 'step')} at {count(found.searches, 'value')}, seed {check.seed}.",
    )


def _lower(found: Sharpened) -> str:
    """The largest value that was refuted, and the game that refutes it."""
    check, game = found.check, found.check.witness
    if game is None or found.lower is None:
        return check.reason or f"No game that was played refutes any value of {found.constant}."
    size = wording.size(check, game)
    if game.fault:
        return f"The code fails with {size}. {game.fault.message}"
    value = f"{'Even ' * (found.verdict == 'refuted')}{found.constant} = {number(found.lower)}"
    return f"{value} fails with {size}, where {wording.totals(game)}. {wording.how_known(check)}"


def _upper(found: Sharpened) -> str:
    """The least value that was proved or, without a proof, the least that was not refuted."""
    if found.proof and found.upper is not None:
        trusted = wording.how_known(replace(found.check, proof=found.proof))
        return f"{found.constant} = {_rounded_up(found.upper)} is proved. {trusted}"
    why = (
        "No value follows from a machine-checked theorem."
        if found.check.builtin
        else "Nothing is proved of your own code."
    )
    why = "No value was proved." if found.check.builtin and found.check.rule else why
    if found.survived is None:
        return f"{why} No value survived the search."
    return f"{why} The least that survived the search is {number(found.survived)}."
