"""What the tree of a sum over the trials shows, without a game."""

import math

from boundlab.core.losses import Ends
from boundlab.formulas.printing import text
from boundlab.formulas.ranges import Span
from boundlab.formulas.shape import span
from boundlab.formulas.symbols import PERSONAL
from boundlab.formulas.tree import (
    GRADIENT,
    OPERATORS,
    OVER_EXPERTS,
    OVER_TRIALS,
    Call,
    Name,
    Node,
    Own,
    call,
    rewritten,
    variables_in,
)

# The learner's rate on the trial, unless the user gives it a formula.
RATE = "eta_t"
IN_A_SUM = {
    "l": "an expert's loss on the trial",
    "g": "an expert's gain on the trial",
    "h": "the learner's loss on the trial",
    "r": "h - l",
    "t": "the trial",
    "weight": "the learner's weight on an expert",
    "grad": "an expert's component of the gradient, at the learner's own prediction",
    "avg": "the mean over the experts, under the learner's weights",
    "prev": "the value on the trial before, or 0 on the first",
}
TOTALS = {
    call("sum", Name(letter)): Name(total)
    for letter, total in (("h", "loss"), ("l", "best"), ("r", "regret"))
}


def flattened(node: Node) -> tuple[Node, dict[str, Call]]:
    """The tree with each outermost operator as a symbol named by its text, and those operators.

    Every such name has a bracket, which tells it from a symbol's. An expert's own eta is eta(i).
    """
    found: dict[str, Call] = {}

    def named(part: Node) -> Node | None:
        if not (isinstance(part, Call) and part.head in OPERATORS):
            return None
        found[name := text(part) if "(" in text(part) else f"{text(part)}(i)"] = part
        return Name(name)

    flat = rewritten(node, named)
    return flat if found else node, found


def in_totals(node: Node) -> Node:
    """The tree with loss, best and regret for the sums that they are."""
    return rewritten(node, lambda part: TOTALS.get(part) if isinstance(part, Call) else None)


def is_personal(node: Node) -> bool:
    """Whether it reads the comparator's own losses trial by trial, or its weight or divergence."""
    if not isinstance(node, Call):
        return isinstance(node, Name) and node.name in PERSONAL
    own = node.head in OVER_TRIALS and reads_own_loss(node.args[0])
    return own or (node.head not in OVER_EXPERTS and any(map(is_personal, node.args)))


def reads_own_loss(term: Node) -> bool:
    """Whether the term of a sum mentions the comparator's loss, or what else an expert has."""
    if isinstance(term, Call):
        return term.head not in OVER_EXPERTS and any(map(reads_own_loss, term.args))
    if isinstance(term, Own):
        return term.variable is not None and term.variable.role != "shared"
    return term in (Name("l"), Name("g"), Name("r"), GRADIENT)


def term_span(term: Node, ends: Ends) -> Span:
    """The range of the term of a sum, where every loss lies between these `ends`."""
    flat, parts = flattened(term)
    low, high = ends
    known = {"l": Span(low, high), "h": Span(low, high), "r": Span(low - high, high - low)}
    known["g"] = known["l"] if math.isfinite(low + high) else Span()
    known["weight"], known[GRADIENT.name] = Span(0, 1), Span()
    known |= {name: Span(*each.ends) for name, each in variables_in(term).items()}
    for name, part in parts.items():
        low, high, _ = term_span(part.args[0], ends)
        if part.head == "sum_i":
            low, high = (0 if low >= 0 else -math.inf), (0 if high <= 0 else math.inf)
        known[name] = Span(min(low, 0), max(high, 0)) if part.head == "prev" else Span(low, high)
    return span(flat, ranges_of=known)
