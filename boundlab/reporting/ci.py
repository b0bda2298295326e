"""Results for a CI server: JUnit XML, and Markdown for GitHub's step summary."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from boundlab.reporting import wording
from boundlab.reporting.terminal import describe, headline, printable, summary
from boundlab.results.result import Result

JUNIT_MARK = r'\A[^\n]*\n<testsuites[^>]*>\s*<testsuite name="boundlab"'  # of boundlab's own files
_TAGS = {0: "system-out", 1: "failure", 2: "error", 3: "error"}  # by exit code
# GitHub drops a summary of more than 1 MiB, so the failures are limited in number and in length.
_MOST_DETAILS, _LONGEST_DETAILS = 20, 8000


def junit_xml(results: Sequence[Result]) -> bytes:
    """A failed check is a failure, and one that reached no verdict is an error."""
    codes = Counter(result.exit_code for result in results)
    totals = {
        "tests": str(len(results)),
        "failures": str(codes[1]),
        "errors": str(codes[2] + codes[3]),
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", {"name": "boundlab", **totals, "skipped": "0"})
    seen: Counter[tuple[str, str]] = Counter()
    for result in results:
        learner, name = key = printable(result.learner), printable(_title(result))
        seen[key] += 1  # CI servers merge cases of one name
        name += f" ({seen[key]})" if seen[key] > 1 else ""
        case = SubElement(suite, "testcase", classname=learner, name=name)
        why = {"type": result.verdict, "message": printable(headline(result))}
        details = SubElement(case, _TAGS[result.exit_code], why if result.exit_code else {})
        details.text = printable(describe(result))
    indent(root)
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def step_summary(results: Sequence[Result]) -> str:
    """A table of the results, and then the failures in full. Users' text is always set as code."""
    failed = [result for result in results if result.exit_code]
    passed = [result for result in results if not result.exit_code]
    table = ["| | verdict | learner | claim | tightness |", "|---|---|---|---|---|"]
    table += map(_row, failed + passed)
    details = (
        _code_block(describe(result)[:_LONGEST_DETAILS]) for result in failed[:_MOST_DETAILS]
    )
    return "\n\n".join(["### boundlab", summary(results), "\n".join(table), *details]) + "\n\n"


def _row(result: Result) -> str:
    cells = (
        "**FAIL**" if result.exit_code else "pass",
        result.verdict + (" (expected: refuted)" if result.expect else ""),
        _code(result.learner),
        _code(_title(result)),
        "" if result.tightness is None else f"{result.tightness:.3f}",
    )
    return f"| {' | '.join(cells)} |"


def _code(text: str) -> str:
    """Code for a table's cell. Backticks cannot quote every text there, so markup is escaped."""
    escaped = html.escape(" ".join(printable(text).split()))
    return (
        "<code>" + re.sub(r"[\\`*_~|\[\]$]", lambda mark: f"&#{ord(mark[0])};", escaped) + "</code>"
    )


def _code_block(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{printable(text)}\n{fence}"


def _title(result: Result) -> str:
    """The claim, with the loss and the parameters that the user set."""
    given = [
        f"{name} = {entry['value']}"
        for name, entry in result.params.items()
        if entry["status"] == "set"
    ]
    loss = [f"{result.loss} loss"] if result.loss else []
    return ", ".join([wording.subject(result), *loss, *given])
