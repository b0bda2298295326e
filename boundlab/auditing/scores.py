"""How well each learner did beside the plain average and the experts, and what to conclude."""

import math
from dataclasses import dataclass

from boundlab.auditing import digits
from boundlab.auditing.record import Audit, AuditRow, Reference
from boundlab.reporting.documents.document import Table, Text

_TIE = 1e-9  # losses that differ by less than this share are the same
_LEAST_WEIGHT = 0.005  # of an expert that is shown in a mixture


@dataclass(frozen=True)
class _Score:
    of: AuditRow | Reference
    value: float
    shown: str


def score_name(audit: Audit) -> str:
    names = {"square": "RMSE", "portfolio": "mean growth"}
    return "mean gain" if audit.gains else names.get(str(audit.loss), "mean loss")


def score(audit: Audit, mean_loss: float) -> float:
    """The figure that the data's owner would use. Growth is the geometric mean price relative."""
    if audit.gains:
        return sum(audit.range) - mean_loss
    if audit.loss == "portfolio":
        return math.exp(-mean_loss)
    return math.sqrt(mean_loss) if audit.loss == "square" else mean_loss


def _scores(audit: Audit) -> list[_Score]:
    """Those of the results, and then of the plain average, the best expert and the best mixture."""
    rows: list[AuditRow | Reference] = [*audit.results, *audit.references]
    values = [score(audit, row.mean_loss) for row in rows]
    return [*map(_Score, rows, values, digits.column(values, apart=True))]


def _change(audit: Audit, ours: _Score, theirs: _Score) -> float | None:
    """As a percentage, which means something only where a loss of 0 is perfect."""
    measurable = audit.outcome is not None and 0 < theirs.value < math.inf > ours.value
    return 100 * (ours.value / theirs.value - 1) if measurable else None


def blend(mixture: dict[str, float], letters: int) -> str:
    """A mixture's heaviest experts, in about so many `letters`."""
    used = sorted(((x, name) for name, x in mixture.items() if x >= _LEAST_WEIGHT), reverse=True)
    terms = [f"{x:.2f} {name}" for x, name in used]
    while len(terms) > 1 and len(" + ".join(terms)) > letters:
        terms.pop()
    return " + ".join([*terms, *["..."] * (len(used) != len(terms) or not used)])


def score_table(audit: Audit) -> Table:
    """The learners and the references, the best first."""
    scores, name = _scores(audit), score_name(audit)
    average, rows = scores[len(audit.results)], list[list[Text]]()
    for each in sorted(scores, key=lambda each: each.of.mean_loss):
        change = _change(audit, each, average)
        percent = digits.NO_VALUE if change is None or each is average else f"{change:+z.1f}%"
        who = each.of.label if isinstance(each.of, AuditRow) else each.of.name
        rows.append([who, digits.typeset(each.shown), digits.typeset(percent), _made_of(each.of)])
    header: list[Text] = ["", name, "against average", "chosen in hindsight"]
    kept = [0, 1, 2, 3] if _change(audit, average, average) is not None else [0, 1, 3]
    caption = f"The {name} over all the rounds, with the best first."
    if audit.absences:
        caption += " In the best expert and mixture, the plain average fills each gap."
    if audit.outcome and any(x.builtin and x.prediction == "draw" for x in audit.results):
        caption += " A learner that draws an expert is scored by its expected loss."
    return Table(
        name="scores",
        caption=caption,
        header=[header[i] for i in kept],
        rows=[[row[i] for i in kept] for row in rows],
        align="".join("lrrl"[i] for i in kept),
    )


def _made_of(row: AuditRow | Reference) -> str:
    if isinstance(row, AuditRow):
        return ""
    return blend(row.mixture, 60) if row.mixture else row.expert or ""


def conclusion(audit: Audit) -> list[str]:
    """A sentence on the logged predictions, one on the best learner, and one on the bounds."""
    scores, count = _scores(audit), len(audit.results)
    average, expert = scores[count : count + 2]
    named = [*zip(audit.results, scores, strict=False)]
    learners = [(row, each) for row, each in named if row.builtin]
    subjects = [(row.label, each) for row, each in named if not row.builtin]
    if learners:
        row, best = min(learners, key=lambda pair: pair[0].mean_loss)
        subjects.append((f"The best learner, {row.label}," if learners[1:] else row.label, best))
    has_gaps = any(x.name == _made_of(expert.of) and x.present < audit.T for x in audit.experts)
    name, filled = score_name(audit), ", with the average in its gaps" * has_gaps
    sentences = [
        f"{subject} has {'an' if name == 'RMSE' else 'a'} {name} of {each.shown}: "
        f"{_compared(audit, each, average)} the plain average ({average.shown}), and "
        f"{_compared(audit, each, expert)} the best expert, {_made_of(expert.of)} "
        f"({expert.shown}{filled})."
        for subject, each in subjects
    ]
    return sentences + _on_the_bounds([row for row, _ in learners])


def _compared(audit: Audit, ours: _Score, theirs: _Score) -> str:
    if math.isclose(ours.value, theirs.value, rel_tol=_TIE):
        return "the same as"
    word = "better" if ours.of.mean_loss < theirs.of.mean_loss else "worse"
    if (change := _change(audit, ours, theirs)) is None:
        return f"{word} than"
    size = f"{abs(change):.1f}%" if abs(change) >= 0.05 else "under 0.1%"
    return f"{size} {word} than"


def _on_the_bounds(rows: list[AuditRow]) -> list[str]:
    margins = {
        row.label: row.bound - row.regret + _TIE * abs(row.loss)
        for row in rows
        if row.bound is not None and row.regret is not None
    }
    if over := [name for name, margin in margins.items() if margin < 0]:
        return [f"The final regret exceeds its bound for {', '.join(over)}."]
    return ["Each learner's final regret is within its bound."] * (len(margins) == len(rows) > 0)
