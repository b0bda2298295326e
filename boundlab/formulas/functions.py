"""The table of the functions that a formula may use.

One entry makes a function readable, computable and printable. To reason about it, the solver also
needs lemmas in `proving/lemmas.py`, and a Coq term for them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from boundlab.formulas import arithmetic, ranges, special
from boundlab.formulas.arithmetic import Value
from boundlab.formulas.ranges import Span
from boundlab.formulas.special import Array
from boundlab.formulas.tree import ONE, ZERO, Number


@dataclass(frozen=True, kw_only=True)
class Function:
    """All that reading, evaluating and printing need to know about one function.

    Attributes:
        name: Its name in plain text, and its head in a tree.
        arity: The number of arguments. None means two or more.
        spellings: Other names that are read as it.
        floats: Its value on float arrays, NaN where undefined. The search uses this.
        exact: Its value as a fraction or a ball. Verdicts use this, and never `floats`.
        with_ln: For a function that soon overflows, its float value and its natural logarithm.
        domain: The relations that its first argument must meet for a finite value.
        counts: How many of its first arguments must be whole numbers from 0 up.
        whole: Whether its value is always a whole number.
        keeps_whole: Whether its value is whole where its arguments are.
        rises: Whether it never falls as an argument grows.
        span: For a function that needs a rule of its own, its range and direction.
        inverse: The function that undoes it.
        latex: An operator's name, or a template with %s for each argument.
        sympy: The name of its function in SymPy, or in `symbolic.py` if SymPy has none.
        definition: In LaTeX, for a function that a reader of a report may not know.
    """

    name: str
    arity: int | None = 1
    spellings: tuple[str, ...] = ()
    floats: Callable[..., Array]
    exact: Callable[..., Value]
    with_ln: Callable[..., tuple[Array, Array]] | None = None
    domain: tuple[tuple[str, Number], ...] = ()
    counts: int = 0
    whole: bool = False
    keeps_whole: bool = False
    rises: bool = False
    span: Callable[..., Span] | None = None
    inverse: str | None = None
    latex: str
    sympy: str
    definition: str | None = None

    def span_over(self, first: Span, *others: Span) -> Span:
        """Its range and direction, from those of its arguments."""
        if not self.rises:
            return self.span(first, *others) if self.span else Span()
        lows = [end.value for relation, end in self.domain if ">" in relation]
        return ranges.rising(self.exact, first._replace(low=max([first.low, *lows])), *others)


_LN = Function(
    name="ln",
    floats=np.log,
    exact=arithmetic.ln,
    domain=((">", ZERO),),
    rises=True,
    inverse="exp",
    latex=r"\ln",
    sympy="log",
)

_TABLE = (
    _LN,
    # A bare log is natural too. It is kept apart so that base 2 can be tried as well.
    replace(_LN, name="log", latex=r"\log"),
    Function(
        name="log2",
        spellings=("lg",),
        floats=np.log2,
        exact=arithmetic.log2,
        domain=((">", ZERO),),
        rises=True,
        latex=r"\log_2",
        sympy="log2",
    ),
    Function(
        name="exp",
        floats=np.exp,
        exact=arithmetic.exp,
        with_ln=lambda x: (np.exp(x), x),
        rises=True,
        inverse="ln",
        latex=r"\exp",
        sympy="exp",
    ),
    Function(
        name="sqrt",
        spellings=("√",),
        floats=np.sqrt,
        exact=arithmetic.sqrt,
        domain=((">=", ZERO),),
        rises=True,
        latex=r"\sqrt{%s}",
        sympy="sqrt",
    ),
    Function(
        name="abs",
        floats=np.abs,
        exact=abs,
        keeps_whole=True,
        span=ranges.absolute,
        latex=r"\left|%s\right|",
        sympy="Abs",
    ),
    Function(
        name="floor",
        floats=np.floor,
        exact=arithmetic.floor,
        whole=True,
        rises=True,
        latex=r"\left\lfloor %s\right\rfloor",
        sympy="floor",
    ),
    Function(
        name="ceil",
        floats=np.ceil,
        exact=arithmetic.ceil,
        whole=True,
        rises=True,
        latex=r"\left\lceil %s\right\rceil",
        sympy="ceiling",
    ),
    # The binary entropy, in nats.
    Function(
        name="entropy",
        floats=special.entropy,
        exact=arithmetic.entropy,
        domain=((">=", ZERO), ("<=", ONE)),
        span=ranges.entropy,
        latex=r"\operatorname{entropy}",
        sympy="entropy",
        definition=r"\operatorname{entropy}(p) = -p\ln p - (1-p)\ln(1-p)",
    ),
    Function(
        name="factorial",
        floats=special.factorial,
        exact=arithmetic.factorial,
        with_ln=lambda x: (special.factorial(x), special.ln_factorial(x)),
        counts=1,
        whole=True,
        span=ranges.factorial,
        latex="%s!",
        sympy="factorial",
    ),
    Function(
        name="binomial",
        arity=2,
        spellings=("binom",),
        floats=special.binomial,
        exact=arithmetic.binomial,
        with_ln=special.binomial_with_ln,
        counts=2,
        whole=True,
        span=ranges.binomial,
        latex=r"\binom{%s}{%s}",
        sympy="binomial",
    ),
    # harmonic(N, s) is the sum of d^-s over d = 1..N.
    Function(
        name="harmonic",
        arity=2,
        floats=special.harmonic,
        exact=arithmetic.harmonic,
        counts=1,
        span=ranges.harmonic,
        latex=r"\operatorname{harmonic}",
        sympy="harmonic",
        definition=r"\operatorname{harmonic}(j, \gamma) = \sum_{d=1}^{j} d^{-\gamma}",
    ),
    Function(
        name="min",
        arity=None,
        floats=lambda *args: reduce(np.minimum, args),
        exact=arithmetic.minimum,
        keeps_whole=True,
        rises=True,
        latex=r"\min",
        sympy="Min",
    ),
    Function(
        name="max",
        arity=None,
        floats=lambda *args: reduce(np.maximum, args),
        exact=arithmetic.maximum,
        keeps_whole=True,
        rises=True,
        latex=r"\max",
        sympy="Max",
    ),
    # ifpos(d, a, b) is a if d > 0, and otherwise b. The other of the two may be undefined.
    Function(
        name="ifpos",
        arity=3,
        floats=special.ifpos,
        exact=arithmetic.ifpos,
        keeps_whole=True,
        latex=r"\operatorname{ifpos}",
        sympy="ifpos",
        definition=r"\operatorname{ifpos}(d, a, b) = a \text{ if } d > 0, \text{ else } b",
    ),
)

FUNCTIONS = {function.name: function for function in _TABLE}
