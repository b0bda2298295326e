"""Expressions as the prover holds them, and facts about their signs.

They mean what they mean in Coq, where every function has a value everywhere. That a formula is
defined in the ordinary sense is a separate goal.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from typing import NamedTuple
from weakref import WeakValueDictionary

from boundlab.formulas import Formula
from boundlab.formulas.tree import Call, E, Name, Node, Number, replace

# In "^" the exponent is a natural number. Any other power is the function "power".
ARITHMETIC = frozenset({"+", "-", "*", "/", "^", "neg"})
PIECEWISE = frozenset({"ifpos", "abs", "max", "min", "power"})


class Expr:
    """A number, a variable or an operation. Equal expressions are one object, so `==` is fast."""

    def __init__(self, head: str, args: tuple["Expr", ...], value: Fraction | None) -> None:
        self.head, self.args, self.value = head, args, value
        self.is_variable = not args and value is None
        self.is_function = bool(args) and head not in ARITHMETIC

    @cached_property
    def text(self) -> str:
        """A key that sorts expressions in the same order in every run."""
        return f"{self.head}({','.join(x.text for x in self.args)})" if self.args else self.head

    @cached_property
    def atoms(self) -> tuple["Expr", ...]:
        """The variables and the outermost function values, of which this is a rational function."""
        if self.is_variable or self.is_function:
            return (self,)
        return in_order(atom for arg in self.args for atom in arg.atoms)

    @cached_property
    def functions(self) -> tuple["Expr", ...]:
        """The function values at any depth, each after those that it contains."""
        inner = [x for arg in self.args for x in arg.functions]
        return in_order([*inner, self] if self.is_function else inner)

    @cached_property
    def variables(self) -> frozenset["Expr"]:
        own = [self] if self.is_variable else []
        return frozenset(own).union(*(arg.variables for arg in self.args))

    @cached_property
    def divisors(self) -> tuple["Expr", ...]:
        """What this divides by, outside any function."""
        inner = [] if self.is_function else [x for arg in self.args for x in arg.divisors]
        return in_order([*inner, self.args[1]] if self.head == "/" else inner)

    @cached_property
    def tree(self) -> Node:
        if self.value is not None:
            size = Number(abs(self.value))
            return Call("neg", (size,)) if self.value < 0 else size
        return Call(self.head, tuple(x.tree for x in self.args)) if self.args else Name(self.name)

    @property
    def name(self) -> str:
        return self.head.removeprefix("$")

    def map(self, change: Callable[["Expr"], "Expr"]) -> "Expr":
        """The same operation, with each argument changed."""
        return apply(self.head, *map(change, self.args)) if self.args else self

    def at(self, values: Mapping["Expr", "Expr"]) -> "Expr":
        """With these parts replaced."""
        done = dict(values)

        def replaced(part: Expr) -> Expr:
            if part not in done:
                done[part] = part.map(replaced)
            return done[part]

        return replaced(self)

    def __add__(self, other: "Expr") -> "Expr":
        return apply("+", self, other)

    def __sub__(self, other: "Expr") -> "Expr":
        return apply("-", self, other)

    def __mul__(self, other: "Expr") -> "Expr":
        return apply("*", self, other)

    def __truediv__(self, other: "Expr") -> "Expr":
        return apply("/", self, other)

    def __neg__(self) -> "Expr":
        return apply("neg", self)

    def __pow__(self, exponent: int) -> "Expr":
        if exponent < 0:
            return ONE / self**-exponent
        return self if exponent == 1 else apply("^", self, number(exponent))

    def __repr__(self) -> str:
        return Formula(replace(self.tree, {}, {"power": "^"})).text


_made: WeakValueDictionary[object, Expr] = WeakValueDictionary()


def _make(head: str, args: tuple[Expr, ...] = (), value: Fraction | None = None) -> Expr:
    if (found := _made.get((head, args))) is None:
        found = _made[head, args] = Expr(head, args, value)
    return found


def apply(head: str, *args: Expr) -> Expr:
    return _make(head, args)


def number(value: int | Fraction) -> Expr:
    return _make(str(value), value=Fraction(value))


def variable(name: str) -> Expr:
    return _make(f"${name}")  # so that no name is taken for an operation


ZERO, ONE = number(0), number(1)
PI = variable("pi")  # the prover takes pi for any real number


def in_order(parts: Iterable[Expr]) -> tuple[Expr, ...]:
    """Each part once, the shortest first."""
    return tuple(sorted(set(parts), key=lambda x: (len(x.text), x.text)))


def total(terms: Sequence[Expr]) -> Expr:
    """A sum, halved at each level so that a long one is not deep."""
    if len(terms) <= 1:
        return terms[0] if terms else ZERO
    middle = (len(terms) + 1) // 2
    return total(terms[:middle]) + total(terms[middle:])


def product(factors: Iterable[Expr]) -> Expr:
    kept = [x for x in factors if x != ONE]
    return reduce(Expr.__mul__, kept) if kept else ONE


def signed(sign: int, expr: Expr) -> Expr:
    return expr if sign > 0 else -expr


def read(node: Node) -> Expr:
    """A parse tree as an expression. Nothing is simplified."""
    match node:
        case Number(value):
            return number(value)
        case Name(name):
            return apply("exp", ONE) if node == E else variable(name)
        case Call("^", (base, exponent)):
            natural = isinstance(exponent, Number) and exponent.value.denominator == 1
            return apply("^" if natural else "power", read(base), read(exponent))
        case Call("min" | "max" as head, (first, *rest)) if len(rest) > 1:
            return apply(head, read(first), read(Call(head, tuple(rest))))
    return apply("ln" if node.head == "log" else node.head, *map(read, node.args))


class Fact(NamedTuple):
    """The statement that `expr` is not negative, or if `strict` that it is positive."""

    expr: Expr
    strict: bool = False

    @staticmethod
    def of(inequality: Formula) -> "Fact":
        """The larger side less the smaller."""
        smaller, larger = inequality.ordered
        return Fact(read(larger.tree) - read(smaller.tree), inequality.relation in ("<", ">"))

    @property
    def truth(self) -> bool | None:
        """Whether it holds, if `expr` is a number."""
        if (value := self.expr.value) is None:
            return None
        return value > 0 if self.strict else value >= 0

    def at(self, values: Mapping[Expr, Expr]) -> "Fact":
        return Fact(self.expr.at(values), self.strict)

    def __repr__(self) -> str:
        return f"{self.expr} {'>' if self.strict else '>='} 0"


def sign_cases(expr: Expr) -> tuple[Fact, Fact]:
    """That `expr` is positive, and that it is not."""
    return Fact(expr, True), Fact(-expr)
