"""A Coq file that grows by small lemmas, each about the same variables."""

import re
from collections.abc import Collection, Iterable, Sequence

from boundlab.proving.coq.syntax import argument, stated, term
from boundlab.proving.scalar.expressions import Expr, Fact, sign_cases


def coq_names(names: Iterable[str]) -> dict[str, str]:
    """A Coq variable for each name. It ends in `_`, so that it hides nothing, not even R."""
    found: dict[str, str] = {}
    for name in sorted(names):
        stem = re.sub(r"[^A-Za-z0-9_]", "_", name)
        stem = f"{stem}_" if stem[0].isalpha() else f"x{stem}_"
        while stem in found.values():
            stem += "_"
        found[name] = stem
    return found


def applied(function: str, *args: str) -> str:
    return f"({' '.join((function, *args))})" if args else function


def chained(rule: str, proofs: Iterable[str]) -> str:
    """Proofs joined from the right by a rule that takes two, such as `conj` or `eq_trans`."""
    first, *rest = proofs
    return applied(rule, first, chained(rule, rest)) if rest else first


def using(proofs: Iterable[str], tactic: str) -> str:
    """A tactic, run with these proofs as hypotheses."""
    return " ".join([*(f"pose proof {proof}." for proof in dict.fromkeys(proofs)), tactic])


class Script:
    """A proof is the text of a Coq term, in which each hypothesis has one name throughout."""

    def __init__(self, prefix: str, names: Iterable[str]) -> None:
        self._prefix, self.names = prefix, coq_names(names)
        self.lemmas: list[str] = []
        self._hypotheses: dict[str, str] = {}
        self._proofs: dict[tuple[str, str], str] = {}

    @property
    def binders(self) -> list[str]:
        """What binds the variables at the head of a lemma."""
        return [f"({' '.join(self.names.values())} : R)"] if self.names else []

    def term(self, expr: Expr) -> str:
        """An expression, fit to be a function's argument."""
        return argument(expr.tree, self.names)

    def function(self, x: Expr, expr: Expr) -> str:
        return f"(fun {self.term(x)} : R => {self.term(expr)})"

    def fact(self, fact: Fact) -> str:
        return f"0 {'<' if fact.strict else '<='} {term(fact.expr.tree, self.names)}"

    def hypothesis(self, fact: Fact) -> str:
        return self._hypotheses.setdefault(self.fact(fact), f"H{len(self._hypotheses) + 1}")

    def lemma(self, statement: str, tactics: str, bound: Collection[str] = ()) -> str:
        """State and prove a lemma, and give its proof.

        It assumes the hypotheses that the tactics name, except those that they have `bound`.
        """
        if (statement, tactics) not in self._proofs:
            named = set(re.findall(r"\bH\d+\b", tactics)).difference(bound)
            assumed = {name: text for text, name in self._hypotheses.items() if name in named}
            name = f"{self._prefix}_{len(self.lemmas) + 1}"
            binders = [*self.binders, *(f"({x} : {text})" for x, text in assumed.items())]
            self.lemmas.append(stated(["Lemma", name, *binders, ":", statement], tactics))
            self._proofs[statement, tactics] = applied(name, *self.names.values(), *assumed)
        return self._proofs[statement, tactics]

    def exact(self, fact: Fact, proof: str) -> str:
        return self.lemma(self.fact(fact), f"exact {proof}.")

    def assuming(self, facts: Sequence[Fact], statement: str, proof: str) -> str:
        """A proof that the facts imply the statement, from one that uses them as hypotheses."""
        names = [self.hypothesis(fact) for fact in facts]
        implication = " -> ".join([*map(self.fact, facts), statement])
        return self.lemma(implication, f"intros {' '.join(names)}. exact {proof}.", names)

    def cases(self, split: Expr, fact: Fact, positive: str, otherwise: str) -> str:
        sides = zip(sign_cases(split), (positive, otherwise), strict=True)
        proofs = [self.assuming([side], self.fact(fact), proof) for side, proof in sides]
        return self.exact(fact, applied("le_cases _ _", *proofs))
