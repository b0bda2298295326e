"""Coq proofs of the steps along a segment: by a derivative, or by concavity."""

import re

from boundlab.proving.coq.algebra import Algebra
from boundlab.proving.coq.script import applied, chained
from boundlab.proving.scalar.convexity import Curvature, curvature
from boundlab.proving.scalar.expressions import Expr, Fact
from boundlab.proving.scalar.ratios import derivative
from boundlab.proving.scalar.steps import Concave, Goal, Monotone, Segment

_RULES = {"+": "plus", "-": "minus", "*": "mult", "neg": "opp"}


class Along:
    """One goal on one segment. In Coq the segment is the set of x at which its facts hold."""

    def __init__(self, algebra: Algebra, goal: Goal, segment: Segment) -> None:
        self.algebra, self.script, self.goal, self.x = algebra, algebra.script, goal, segment.x
        self.segment, self.facts = segment, segment.facts(goal.context)
        self.context = segment.along(goal.context)
        conjunction = " /\\ ".join([*map(self.script.fact, self.facts), "True"])
        self.set = f"(fun {self.script.term(self.x)} : R => {conjunction})"

    def monotone(self, step: Monotone, end: str, slope: str) -> str:
        """The goal, from proofs of its two subgoals."""
        expr, (_, low, high) = self.goal.fact.expr, self.segment
        first = derivative(expr, self.x)
        sign = Fact(first if step.side > 0 else -first)
        order = applied(
            "rising" if step.side > 0 else "falling",
            self.set,
            *(self.script.function(self.x, f) for f in (expr, first)),
            *map(self.script.term, (low, high)),
            "ltac:(is_interval)",
            *map(self._holds, (low, high)),
            self.algebra.known(self.goal.context, Fact(high - low)),
            self._everywhere([self._derivative(expr, first), (self.script.fact(sign), slope)]),
        )
        return self.script.exact(self.goal.fact, self._at_least(step.start, end, order))

    def concave(self, step: Concave, proofs: list[str]) -> str:
        """The goal, from proofs at both ends, and of the second derivative's sign if it is used."""
        expr, (x, low, high) = self.goal.fact.expr, self.segment
        points = [self.script.term(point) for point in (low, high, x)]
        inside = [self.algebra.known(self.goal.context, Fact(y)) for y in (x - low, high - x)]
        ends = [*map(self._holds, (low, high)), *inside]
        if step.by_composition:
            shape = self._curved(curvature(self.context, expr, x, -1))
            function = self.script.function(x, expr)
            least = applied("curved_least", self.set, function, *points, *ends, shape)
        else:
            first = self.context.normal(derivative(expr, x))
            second = derivative(first, x)
            sign = (self.script.fact(Fact(-second)), proofs[2])
            known = [self._derivative(expr, first), self._derivative(first, second), sign]
            functions = (self.script.function(x, f) for f in (expr, first, second))
            rest = ("ltac:(is_interval)", *ends, self._everywhere(known))
            least = applied("least_at_end", self.set, *functions, *points, *rest)
        sides = (self._at_least(point, proofs[i], "L") for i, point in enumerate((low, high)))
        tactics = f"destruct {least} as [L | L]; [{' | '.join(f'exact {x}' for x in sides)}]."
        return self.script.lemma(self.script.fact(self.goal.fact), tactics)

    def _at_least(self, point: Expr, end: str, order: str) -> str:
        """The goal, from its proof at an end where the margin is no larger."""
        context, fact = self.goal.context, self.goal.fact.at({self.x: point})
        there = self.segment.end(self.goal, point).context.hypotheses
        if new := [each for each in there if each not in context.hypotheses]:
            implication = self.script.assuming(new, self.script.fact(fact), end)
            end = applied(implication, *(self.algebra.known(context, each) for each in new))
        return applied("Rlt_le_trans" if fact.strict else "Rle_trans", "_ _ _", end, order)

    def _holds(self, point: Expr) -> str:
        """That a point lies in the set."""
        there = (fact.at({self.x: point}) for fact in self.facts)
        return chained("conj", [*(self.algebra.known(self.goal.context, x) for x in there), "I"])

    def _everywhere(self, claims: list[tuple[str, str]]) -> str:
        """That these statements, each with its proof, hold throughout the set."""
        names, x = [self.script.hypothesis(fact) for fact in self.facts], self.script.term(self.x)
        statement = f"forall {x}, {self.set} {x} -> " + " /\\ ".join(text for text, _ in claims)
        proof = chained("conj", [proof for _, proof in claims])
        pattern = f"({' & '.join([*names, '_'])})" if names else "_"
        return self.script.lemma(
            statement, f"clear {x}. intros {x} {pattern}. exact {proof}.", names
        )

    def _derivative(self, expr: Expr, result: Expr) -> tuple[str, str]:
        """The statement that `result` is the derivative, and its proof."""
        function, x = self.script.function(self.x, expr), self.script.term(self.x)
        statement = f"derivative {function} {x} {self.script.term(result)}"
        proof = self._differentiated(expr)
        if (raw := derivative(expr, self.x)) != result:
            proof = applied("derivative_eq _ _ _ _", proof, self.algebra.normal(self.context, raw))
        return statement, self.script.lemma(statement, f"exact {proof}.")

    def _differentiated(self, expr: Expr) -> str:
        x = self.script.term(self.x)
        if self.x not in expr.variables:
            return applied("derivable_pt_lim_const", self.script.term(expr), x)
        if expr == self.x:
            return applied("derivable_pt_lim_id", x)
        args = expr.args[:1] if expr.head == "^" else expr.args
        functions = [self.script.function(self.x, arg) for arg in args]
        rest = [x, *("_" for _ in args), *map(self._differentiated, args)]
        if expr.head in _RULES:
            return applied(f"derivable_pt_lim_{_RULES[expr.head]}", *functions, *rest)
        if expr.head == "^":
            lower = int(expr.args[1].head) - 1
            rule = ("derivative_square", *functions) if lower == 1 else ()
            return applied(*(rule or ("derivative_power", *functions, str(lower))), *rest)
        if expr.head != "exp":
            needed = Fact(args[1] ** 2 if expr.head == "/" else args[0], True)
            rest.append(self.algebra.known(self.context, needed))
        name = {"/": "over", "ln": "log"}.get(expr.head, expr.head)
        return applied(f"derivative_{name}", *functions, *rest)

    def _curved(self, shape: Curvature) -> str:
        """Each rule is a lemma of Convexity.v."""
        rule, expr, x = shape.rule, shape.expr, self.x
        needs = [
            self._everywhere([(self.script.fact(need), self.algebra.known(self.context, need))])
            for need in shape.needs
        ]
        parts = [self._curved(part) for part in shape.parts]
        statement = f"curved {self.set} ({shape.sign}) {self.script.function(x, expr)}"
        # To Coq, f / c is f * / c, and a product is proved with its constant on the right.
        start = "apply curved_swapped. " if rule.startswith("scaled") else ""
        if rule.startswith("over") and needs:
            needs = [
                applied("inverse_negative _ _" if "negative" in rule else "inverse _ _", *needs)
            ]
        rule = re.sub("^(scaled|over)", "times", rule)
        closers = "".join(f"exact {proof} | " for proof in (*parts, *needs))
        tactics = f"{start}eapply curved_{rule}; first [{closers}lra]."
        return self.script.lemma(statement, tactics)
