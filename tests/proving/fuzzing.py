"""Random questions for the solver alone, with a dense evaluation to hold its proofs against."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
from flint import ctx

from boundlab.bounds.catalogue import THEOREMS
from boundlab.formulas import Formula
from boundlab.formulas.tree import Call, Name, Number, call, walk
from boundlab.proving.facts import WHOLE, domain, symbols_in
from boundlab.proving.region import Region
from tests.proving.claims import settings_of
from tests.proving.corpus import TRUE

_COUNTS = [0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 10, 31, 100, 1000, 10**6]
_REALS = [0, 0, 1, 1, 2, 3, 10, 100, *(x / 16 for x in range(1, 33)), 2**-6, 2**-12, 1 - 2**-10]
_LEAVES = ["x", "x", "y", "n", "alpha", "k", "0", "1", "1", "2", "1/2", "e"]
_SHAPES = [
    *("a + b", "a - b", "a*b", "a/b", "ln(a)", "exp(a)", "sqrt(a)") * 2,
    *("-a", "a^2", "a^b", "abs(a)", "min(a, b)", "max(a, b)", "floor(a)", "ceil(a)", "log2(a)"),
    *("ln(1/a)", "a*ln(b)", "entropy(a)", "binomial(a, b)", "factorial(a)", "harmonic(a, b)"),
]
_LIMITS = [
    "x > 0",
    "x >= 0",
    "x >= 1",
    "x <= 1",
    "y > 0",
    "y >= x",
    "x + y = 1",
    "y != 0",
    "n >= 2",
]
_RELATIONS = ["<=", "<=", ">=", ">=", "<", ">", "=", "!="]
_SWAPS = {"+": "-", "-": "+", "*": "/", "/": "*", "ln": "log2", "log2": "ln", "sqrt": "abs"}
_SWAPS |= {"min": "max", "max": "min", "floor": "ceil", "exp": "neg", "<=": "<", ">=": ">"}
_TUNINGS = {
    "eta": ["1/2", "2", "3", "1/sqrt(T)", "1/t", "sqrt(8*ln(n)/T)"],
    "beta": ["1/2", "1/3", "1/n", "T/(T + 1)"],
    "alpha": ["0", "1", "1/100", "1/T", "k/(T - 1)", "k/T", "2/T", "1/(t + 1)"],
    "theta": ["0", "1/2", "1/m"],
    "gamma": ["0", "1"],
}
_GAMES = ["n >= 2", "T >= 2", "k >= 1", "k = 0", "m = 2", "best = 0", "loss >= 3", "best <= 5"]


def _expression(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return Formula.of(rng.choice(_LEAVES), free=True)
    parts = {name: _expression(rng, depth - 1) for name in "ab"}
    return Formula.of(rng.choice(_SHAPES), free=True).substitute(parts)


def mutated(rng, formula):
    """`formula` with one part changed a little."""
    target = rng.choice(list(walk(formula.tree)))

    def change(node):
        if node is not target:
            return call(node.head, *map(change, node.args)) if isinstance(node, Call) else node
        if isinstance(node, Call) and node.head in _SWAPS and rng.random() < 0.5:
            return Call(_SWAPS[node.head], node.args)
        if node is formula.tree:
            return node
        if isinstance(node, Name) and node.name in WHOLE and rng.random() < 0.4:
            return Name(rng.choice("nTkm"))
        head, by = rng.choice([("*", "0.99"), ("*", "1.01"), ("*", "2"), ("+", "1"), ("-", "1")])
        return call(head, node, Number(Fraction(by)))

    return Formula(change(formula.tree))


def random_step(rng):
    """A step and its region: a random one, or a true one that has been tampered with."""
    if rng.random() < 0.5:
        sides = (_expression(rng, rng.randint(1, 3)).tree for _ in range(2))
        step, texts = Formula(call(rng.choice(_RELATIONS), *sides)), rng.sample(_LIMITS, 3)
    else:
        text, *texts = rng.choice(TRUE)
        step = mutated(rng, Formula.chain(text)[0])
    given = [x for text in texts for x in Formula.chain(text) if rng.random() < 0.9]
    symbols = symbols_in([step, *given])
    return step, Region((*domain(symbols), *given), symbols)


def random_claim(rng):
    """A theorem that has been tampered with, as a claim with its learner and setting."""
    theorem = rng.choice(list(THEOREMS.values()))
    setting = rng.choice(settings_of(theorem))
    claim = theorem.claim(setting)
    assumptions = [x for x in claim.assumptions if rng.random() < 0.85]
    assumptions += map(Formula.of, rng.sample(_GAMES, rng.randint(0, 1)))
    params = {name: to for name, to in claim.params.items() if rng.random() < 0.9}
    for name in sorted(claim.symbols & _TUNINGS.keys()):
        if rng.random() < 0.3:
            params[name] = Formula.of(rng.choice(_TUNINGS[name]))
    formula = mutated(rng, claim.formula)
    claim = replace(claim, formula=formula, assumptions=tuple(assumptions), params=params)
    return claim, theorem.learner, setting


def sample(symbols, whole=WHOLE, size=60_000):
    """Values for each symbol. All are exact in floats, and edges are frequent."""
    rng = np.random.default_rng(0)
    values = {}
    for name in sorted(symbols):
        drawn = rng.choice(np.array(_COUNTS if name in whole else _REALS, dtype=float), size)
        signed = not domain(frozenset({name}))
        values[name] = drawn * rng.choice([1, 1, -1], size) + 0.0 if signed else drawn
    return values


def failures(step, values, kept, confirm):
    """Points among those `kept` where `step` is certainly false or undefined, if `confirm`ed."""
    for index in np.flatnonzero(kept & ~step.floats(values))[:40]:
        point = {name: Fraction(column[index]) for name, column in values.items()}
        with ctx.workprec(256):
            undefined = any(str(side.exact(point)) == "nan" for side in step.sides)
            if (step.decide(point) is False or undefined) and confirm(point):
                yield point


def all_hold(relations, values):
    return np.logical_and.reduce(np.broadcast_arrays(*(x.floats(values) for x in relations), True))


def step_failure(step, limits):
    values = sample(symbols_in([step, *limits]))
    kept = all_hold(limits, values)
    return next(failures(step, values, kept, lambda p: all(x.decide(p) for x in limits)), None)


def claim_failure(problem):
    """A point that the theorems allow, where the claim fails or a parameter leaves its range."""
    clauses = [(x.bound, (*x.tuning, *x.hypotheses)) for x in problem.premises]
    ranges = [x for relations in problem.ranges.values() for x in relations]
    values = sample(symbols_in([problem.goal, *problem.given]), problem.whole)
    if "loss" in problem.unbounded:
        values["loss"] *= 10
    kept = all_hold(problem.given, values)
    for bound, conditions in clauses:
        kept &= bound.floats(values) | ~all_hold(conditions, values)

    def allowed(point):
        return all(x.decide(point) for x in problem.given) and all(
            bound.decide(point) or any(x.decide(point) is False for x in conditions)
            for bound, conditions in clauses
        )

    found = (p for x in (problem.goal, *ranges) for p in failures(x, values, kept, allowed))
    return next(found, None)
