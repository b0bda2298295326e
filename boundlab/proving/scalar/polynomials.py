"""Whether polynomial facts imply another, by z3. Each atom is an unknown real number to it."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from boundlab.proving.scalar.expressions import Expr, Fact, in_order
from boundlab.proving.scalar.ratios import degree, terms
from boundlab.proving.terms import TooHardError

_STEPS_PER_QUESTION = 60_000
_STEPS_TO_ASK = 1500  # what it takes to prepare one


class Arithmetic:
    """Asks z3, and counts the work of one attempt in steps, so that any machine does the same."""

    def __init__(self, steps: int) -> None:
        import z3

        self._z3 = z3
        self._answers: dict[tuple[frozenset[Fact], Fact], bool | None] = {}
        self._counted = 0
        self.steps_left = steps

    @cached_property
    def _context(self) -> Any:
        return self._z3.Context()

    def release(self) -> None:
        """Free z3's context, which is many megabytes. A later question gets a new one."""
        vars(self).pop("_context", None)
        self._counted = 0

    def charge(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise TooHardError

    def implies(self, givens: Sequence[Fact], fact: Fact) -> bool | None:
        """Whether `fact` holds wherever all the `givens` do, or None if z3 cannot tell."""
        key = (frozenset(givens), fact)
        if key not in self._answers:
            atoms = in_order(x for each in (*givens, fact) for x in each.expr.atoms)
            script = [f"(declare-const x{i} Real)" for i in range(len(atoms))]
            script += [f"(assert {_statement(given, atoms)})" for given in givens]
            script += [f"(assert (not {_statement(fact, atoms)}))"]
            solver = self._z3.Tactic("qfnra-nlsat", ctx=self._context).solver()
            answer = self._check(solver, script, _STEPS_PER_QUESTION)
            self._answers[key] = {"unsat": True, "sat": False}.get(answer)
        return self._answers[key]

    def combination(
        self, rows: Iterable[tuple[dict[int, Fraction], Fraction]], count: int, strict: list[int]
    ) -> list[tuple[int, Fraction]] | None:
        """Solve linear equations in `count` unknowns that are not negative.

        Gives the positive ones with their values. One of `strict`, if any, must be among them.
        """
        script = [f"(declare-const x{j} Real)(assert (>= x{j} 0.0))" for j in range(count)]
        for row, value in rows:
            left = " ".join(f"(* {_number(c)} x{j})" for j, c in row.items())
            script.append(f"(assert (= (+ 0.0 {left}) {_number(value)}))")
        if strict:
            script.append(f"(assert (> (+ 0.0 {' '.join(f'x{j}' for j in strict)}) 0.0))")
        solver = self._z3.SimpleSolver(ctx=self._context)
        if self._check(solver, script, 5 * _STEPS_PER_QUESTION) != "sat":
            return None
        model = solver.model()
        values = ((int(x.name()[1:]), Fraction(model[x].as_string())) for x in model.decls())
        return sorted((j, value) for j, value in values if value)

    def _check(self, solver: Any, script: list[str], steps: int) -> str:
        solver.set("rlimit", steps)
        solver.from_string("".join(script))
        answer = str(solver.check())
        before, self._counted = self._counted, solver.statistics().get_key_value("rlimit count")
        self.charge(_STEPS_TO_ASK + self._counted - before)
        return answer


@lru_cache(maxsize=1 << 12)
def _statement(fact: Fact, atoms: tuple[Expr, ...]) -> str:
    products = (
        f"(* 1.0 {_number(c)}{''.join(f' x{atoms.index(x)}' * k for x, k in powers)})"
        for c, powers in terms(fact.expr)
    )
    return f"({'>' if fact.strict else '>='} (+ 0.0 {' '.join(products)}) 0.0)"


def _number(value: Fraction) -> str:
    size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return f"(- {size})" if value < 0 else size


def is_small(givens: Sequence[Fact], fact: Fact) -> bool:
    """Whether z3's steps will all be quick. High degrees and long numbers slow them."""
    polynomials = [x.expr for x in (*givens, fact)]
    highest = max(map(degree, polynomials))
    long = any(c.denominator > 10**4 for x in polynomials for c, _ in terms(x))
    return highest <= 1 or (highest <= (2 if long else 4) and len(terms(fact.expr)) <= 16)


def connected(givens: Sequence[Fact], atoms: Iterable[Expr]) -> list[Fact]:
    """The givens that a chain of shared atoms links to `atoms`, and those without any atom."""
    reached, count = set(atoms), -1
    while count != len(reached):
        count = len(reached)
        reached.update(*(x.expr.atoms for x in givens if not reached.isdisjoint(x.expr.atoms)))
    return [x for x in givens if reached.issuperset(x.expr.atoms)]
