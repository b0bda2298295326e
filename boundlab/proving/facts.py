"""What is true of every game, whoever plays it. The solver assumes this, and nothing else.

The domains are those of the table of symbols. tests/proving/test_facts.py holds all of it against
generated games.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from boundlab.comparators import COMPARATORS
from boundlab.core.comparator import Comparator
from boundlab.core.quantity import Quantity
from boundlab.core.setting import Setting
from boundlab.formulas import Formula
from boundlab.formulas.parameters import domain_of
from boundlab.formulas.symbols import SYMBOLS, played
from boundlab.formulas.tree import REGRET, call

_EXPERT = COMPARATORS["expert"]
WHOLE = frozenset(name for name, symbol in SYMBOLS.items() if symbol.integer)


@dataclass(frozen=True)
class Facts:
    """What the solver may assume of every game in one setting.

    The `relations` hold, the `whole` symbols are integers, and only the `unbounded` ones can be
    infinite.
    """

    relations: tuple[Formula, ...]
    whole: frozenset[str]
    unbounded: tuple[str, ...]


def facts_about(
    symbols: Iterable[str], setting: Setting, comparator: Comparator = _EXPERT
) -> Facts:
    """What is known of these symbols, of the sizes and of the totals, in one setting."""
    trials = trials_of(comparator, setting)
    names = frozenset({"n", "T", "loss", "best", *symbols}) | parsed(comparator.length).symbols
    low, high = setting.loss_ends
    # A total's domain already says that it is not negative.
    relations = totals_between(low or -math.inf, high, trials, ["loss", "best"])
    relations += [parsed("t <= T")] if "t" in names else []
    if setting.sleeping:
        relations += [compared(parsed("0"), trials), compared(trials, parsed(comparator.length))]
    whole = set(WHOLE)
    if setting.loss == "zero-one":
        whole |= {"loss"} if setting.prediction == "vote" else set()
        whole |= {"best"} if comparator.as_path is not None else set()
    finite = ("always", "with bounded losses") if setting.function.bounded else ("always",)
    unbounded = [
        name for name in sorted(played(names) & SYMBOLS.keys()) if _finite(name) not in finite
    ]
    signed = {name for name in names if setting.signed and name in SYMBOLS and SYMBOLS[name].signed}
    return Facts(
        (*domain(names - signed, comparator), *relations), frozenset(whole), tuple(unbounded)
    )


def _finite(name: str) -> str:
    """A sum that a symbol abbreviates is finite while the losses are, and one of rates always."""
    symbol = SYMBOLS[name]
    if isinstance(symbol, Quantity):
        return symbol.finite
    return "always" if "rate" in symbol.reads or name == "regret" else "with bounded losses"


def trials_of(comparator: Comparator, setting: Setting) -> Formula:
    """How many trials the totals run over."""
    return parsed("sum(1)").flat if setting.sleeping else parsed(comparator.length)


def compared(smaller: Formula, larger: Formula, relation: str = "<=") -> Formula:
    return Formula(call(relation, smaller.tree, larger.tree))


def totals_between(
    low: Fraction | float, high: Fraction | float, trials: Formula, totals: Iterable[str | Formula]
) -> list[Formula]:
    """What holds of each total of so many terms, which lie between `low` and `high`."""
    ends = [(x, way) for x, way in ((low, ">="), (high, "<=")) if math.isfinite(x)]
    return [
        compared(Formula.of(total), trials if x == 1 else Formula.of(Fraction(x)) * trials, way)
        for total in totals
        for x, way in ends
    ]


@cache
def parsed(text: str) -> Formula:
    return Formula.of(text, free=True)


def without_regret(formula: Formula) -> Formula:
    return formula.substitute({"regret": Formula(REGRET)})


def symbols_in(formulas: Iterable[Formula]) -> frozenset[str]:
    """The symbols in these formulas, with `regret` replaced by `loss` and `best`."""
    names = frozenset[str]().union(*(formula.symbols for formula in formulas))
    return names - {"regret"} | {"loss", "best"} if "regret" in names else names


def domain(symbols: frozenset[str], comparator: Comparator = _EXPERT) -> tuple[Formula, ...]:
    """The range of each symbol. With a count, also that some member has those counts.

    What holds of a path's counts need not hold where it runs through mixtures.
    """
    owners = (x for x in COMPARATORS.values() if symbols & {count.name for count in x.counts})
    counted = [comparator] if comparator.blends else [x for x in owners if not x.blends]
    feasible = tuple(parsed(text) for each in counted for text in each.feasible)
    names = symbols | symbols_in(feasible)
    return (*(limit for name in SYMBOLS if name in names for limit in domain_of(name)), *feasible)
