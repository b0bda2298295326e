"""Every fact that the solver knows about a function. proofs/SolverLemmas.v proves each one.

The symbols x, y, z and w are any real numbers, and `floor(x) = x` says that x is whole.
"""

from dataclasses import dataclass

from boundlab.proving.coq.syntax import given, proposition, term
from boundlab.proving.facts import parsed, symbols_in


@dataclass(frozen=True)
class Lemma:
    """A fact about real functions, as formula text.

    `about` names the functions whose appearance triggers it, and their arguments become x, y, z and
    w in turn. There, "symbol" matches any plain symbol.
    """

    name: str
    about: tuple[str, ...]
    hypotheses: tuple[str, ...]
    conclusion: str

    @property
    def statement(self) -> str:
        """The lemma in Coq."""
        formulas = [*map(parsed, (*self.hypotheses, self.conclusion))]
        symbols = sorted(symbols_in(formulas))
        *hypotheses, conclusion = (term(formula.tree, {}) for formula in formulas)
        variables = [f"forall {' '.join(symbols)} : R,"] if symbols else []
        return proposition(self.name, [*variables, *given(hypotheses), conclusion])


def _about(functions: str, **statements: str) -> tuple[Lemma, ...]:
    """Lemmas written as `hypothesis -> hypothesis -> conclusion`."""
    parts = {name: statement.split(" -> ") for name, statement in statements.items()}
    return tuple(
        Lemma(name, tuple(functions.split()), tuple(hypotheses), conclusion)
        for name, (*hypotheses, conclusion) in parts.items()
    )


_COUNT = "floor(x) = x -> x >= 1"
_CHOICE = "floor(x) = x -> floor(y) = y -> y > 0 -> y < x"

# An application is replaced by the first of these whose hypotheses hold.
DEFINITIONS = (
    *_about("abs", abs_above="x >= 0 -> abs(x) = x", abs_below="x <= 0 -> abs(x) = -x"),
    *_about("min", min_left="x <= y -> min(x, y) = x", min_right="x >= y -> min(x, y) = y"),
    *_about("max", max_left="x >= y -> max(x, y) = x", max_right="x <= y -> max(x, y) = y"),
    *_about(
        "ifpos",
        ifpos_then="x > 0 -> ifpos(x, y, z) = y",
        ifpos_else="x <= 0 -> ifpos(x, y, z) = z",
    ),
    *_about("ceil", ceil_by_floor="ceil(x) = -floor(-x)"),
    *_about("log2", log2_by_ln="x > 0 -> log2(x) = ln(x)/ln(2)"),
    *_about("sqrt", sqrt_of_zero="x = 0 -> sqrt(x) = 0"),
    *_about(
        "entropy",
        entropy_of_zero="x = 0 -> entropy(x) = 0",
        entropy_of_one="x = 1 -> entropy(x) = 0",
        entropy_by_ln="x > 0 -> x < 1 -> entropy(x) = -x*ln(x) - (1 - x)*ln(1 - x)",
    ),
    *_about(
        "^",
        power_by_exp="x > 0 -> x^y = exp(y*ln(x))",
        power_of_zero="x = 0 -> y > 0 -> x^y = 0",
        power_zero="x = 0 -> y = 0 -> x^y = 1",
    ),
    *_about(
        "binomial",
        binomial_beyond="floor(x) = x -> floor(y) = y -> x >= 0 -> y > x -> binomial(x, y) = 0",
        binomial_none="y = 0 -> binomial(x, y) = 1",
        binomial_all="y = x -> binomial(x, y) = 1",
    ),
    *_about("factorial", factorial_of_zero="x = 0 -> factorial(x) = 1"),
    *_about("harmonic", harmonic_empty="x = 0 -> harmonic(x, y) = 0"),
)

# These split a function of a product or a sum, so that equal values get the same normal form.
IDENTITIES = _about(
    "",
    ln_of_product="x > 0 -> y > 0 -> ln(x*y) = ln(x) + ln(y)",
    ln_reflects_order="x > 0 -> y > 0 -> ln(x) <= ln(y) -> x <= y",
    ln_reflects_strict_order="x > 0 -> y > 0 -> ln(x) < ln(y) -> x < y",
    ln_of_power="x > 0 -> ln(x^y) = y*ln(x)",
    ln_of_exp="ln(exp(x)) = x",
    ln_of_sqrt="x > 0 -> ln(sqrt(x)) = ln(x)/2",
    exp_of_sum="exp(x + y) = exp(x)*exp(y)",
    exp_of_multiple="exp(x*y) = exp(x)^y",
    exp_of_ln="x > 0 -> exp(ln(x)) = x",
    exp_of_half="exp(x/2) = sqrt(exp(x))",
    sqrt_of_product="x > 0 -> y > 0 -> sqrt(x*y) = sqrt(x)*sqrt(y)",
    sqrt_of_quotient="x > 0 -> y > 0 -> sqrt(x/y) = sqrt(x)/sqrt(y)",
    sqrt_of_square="x > 0 -> sqrt(x*x) = x",
    floor_is_whole="floor(floor(x)) = floor(x)",
    binomial_is_whole="floor(binomial(x, y)) = binomial(x, y)",
    factorial_is_whole="floor(factorial(x)) = factorial(x)",
)

# What is known of an application as soon as it is read.
SIGNS = (
    *_about(
        "ln",
        ln_nonnegative="x >= 1 -> ln(x) >= 0",
        ln_positive="x > 1 -> ln(x) > 0",
        ln_nonpositive="x > 0 -> x <= 1 -> ln(x) <= 0",
        ln_negative="x > 0 -> x < 1 -> ln(x) < 0",
    ),
    *_about(
        "exp",
        exp_positive="exp(x) > 0",
        exp_above_one="x > 0 -> exp(x) > 1",
        exp_below_one="x < 0 -> exp(x) < 1",
        exp_at_zero="x = 0 -> exp(x) = 1",
    ),
    *_about("sqrt", sqrt_positive="x > 0 -> sqrt(x) > 0", sqrt_squared="x >= 0 -> sqrt(x)^2 = x"),
    *_about("floor", floor_below="floor(x) <= x", floor_near="floor(x) > x - 1"),
    *_about("binomial", binomial_above_count=f"{_CHOICE} -> binomial(x, y) >= x"),
    *_about("factorial", factorial_above_count=f"{_COUNT} -> factorial(x) >= x"),
    *_about("harmonic", harmonic_above_one=f"{_COUNT} -> harmonic(x, y) >= 1"),
)

# The bounds that settle most inequalities.
BOUNDS = (
    *_about(
        "ln",
        ln_below_tangent="x > 0 -> ln(x) <= x - 1",
        ln_above_reciprocal="x > 0 -> ln(x) >= 1 - 1/x",
    ),
    *_about("exp", exp_above_tangent="exp(x) >= 1 + x", exp_below_reciprocal="exp(x)*(1 - x) <= 1"),
    *_about(
        "^",
        power_below_chord="x > 0 -> y >= 0 -> y <= 1 -> x^y <= 1 + y*(x - 1)",
        power_above_chord="x > 0 -> y*(y - 1) >= 0 -> x^y >= 1 + y*(x - 1)",
    ),
    *_about("entropy", entropy_below_ln2="x > 0 -> x < 1 -> entropy(x) <= ln(2)"),
    *_about(
        "binomial",
        binomial_below_entropy=f"{_CHOICE} -> ln(binomial(x, y)) <= x*entropy(y/x)",
        binomial_above_entropy=f"{_CHOICE} -> ln(binomial(x, y)) >= x*entropy(y/x) - ln(x + 1)",
        binomial_stirling=f"{_CHOICE} -> ln(binomial(x, y)) >= x*entropy(y/x) - 1 - ln(y)/2",
        binomial_above_power=f"{_CHOICE} -> ln(binomial(x, y)) >= y*ln(x/y)",
        binomial_below_power=f"{_CHOICE} -> ln(binomial(x, y)) <= y*ln(x) - ln(factorial(y))",
    ),
    *_about(
        "factorial",
        factorial_below_power=f"{_COUNT} -> ln(factorial(x)) <= x*ln(x)",
        factorial_above_stirling=f"{_COUNT} -> ln(factorial(x)) >= x*ln(x) - x + 1",
        factorial_below_stirling=f"{_COUNT} -> ln(factorial(x)) <= (x + 1/2)*ln(x) - x + 1",
    ),
    *_about(
        "harmonic",
        harmonic_below_count=f"{_COUNT} -> y >= 0 -> harmonic(x, y) <= x",
        harmonic_below_ln=f"{_COUNT} -> y >= 1 -> harmonic(x, y) <= 1 + ln(x)",
        harmonic_above_ln=f"{_COUNT} -> y <= 1 -> harmonic(x, y) >= ln(x + 1)",
        harmonic_below_sqrt=f"{_COUNT} -> y >= 1/2 -> harmonic(x, y) <= 2*sqrt(x) - 1",
        harmonic_below_two=f"{_COUNT} -> y >= 2 -> harmonic(x, y) <= 2 - 1/x",
    ),
)

# Each of these compares two applications. Two logarithms are compared by that of their ratio.
COMPARISONS = (
    *_about(
        "exp exp",
        exp_monotone="x <= y -> exp(x) <= exp(y)",
        exp_increasing="x < y -> exp(x) < exp(y)",
        exp_convex="exp(x) >= exp(y)*(1 + x - y)",
    ),
    *_about(
        "binomial binomial",
        binomial_monotone="floor(x) = x -> floor(z) = z -> x >= 0 -> x <= z -> w = y"
        " -> binomial(x, y) <= binomial(z, w)",
    ),
)

# Bounds of the second and third order, for what the tangents leave open.
SHARP_BOUNDS = (
    *_about(
        "ln",
        ln_above_midpoint="x >= 1 -> ln(x) >= 2*(x - 1)/(x + 1)",
        ln_below_midpoint="x > 0 -> x <= 1 -> ln(x) <= 2*(x - 1)/(x + 1)",
        ln_below_trapezoid="x >= 1 -> ln(x) <= (x - 1/x)/2",
        ln_above_trapezoid="x > 0 -> x <= 1 -> ln(x) >= (x - 1/x)/2",
        ln_below_simpson="x >= 1 -> ln(x) <= (x - 1)*(x^2 + 10*x + 1)/(6*x*(x + 1))",
        ln_above_simpson="x > 0 -> x <= 1 -> ln(x) >= (x - 1)*(x^2 + 10*x + 1)/(6*x*(x + 1))",
        ln_below_pade="x > 0 -> ln(x) <= (x - 1)*(x + 5)/(4*x + 2)",
        ln_above_pade="x > 0 -> ln(x) >= (x - 1)*(5*x + 1)/(2*x*(x + 2))",
    ),
    *_about(
        "exp",
        exp_above_cubic="exp(x) >= 1 + x + x^2/2 + x^3/6",
        exp_below_cubic="exp(x)*(1 - x + x^2/2 - x^3/6) <= 1",
        exp_below_pade="exp(x)*(3 - x) <= 3 + 2*x + x^2/2",
        exp_above_pade="exp(x)*(3 - 2*x + x^2/2) >= 3 + x",
    ),
)

# Named inequalities, tried at the symbols wherever they bring in no new application.
CLASSICS = (
    *_about(
        "exp symbol",
        hoeffding_lemma="y >= 0 -> y <= 1 -> ln(1 - y + y*exp(x)) <= x*y + x^2/8",
    ),
    *_about(
        "entropy", entropy_below_parabola="x > 0 -> x < 1 -> entropy(x) <= ln(2) - 2*(x - 1/2)^2"
    ),
    *_about(
        "entropy ln",
        gibbs="x > 0 -> x < 1 -> y > 0 -> y < 1 -> entropy(x) <= -x*ln(y) - (1 - x)*ln(1 - y)",
    ),
    *_about("exp", cosh_below_gaussian="exp(x) + exp(-x) <= 2*exp(x^2/2)"),
    *_about(
        "symbol symbol",
        pinsker="x >= 0 -> x <= 1 -> y > 0 -> y < 1"
        " -> x*ln(1/y) + (1 - x)*ln(1/(1 - y)) - entropy(x) >= 2*(x - y)^2",
    ),
)

# The prover in `scalar` names each lemma that it uses. It takes these, and some of those above.
BY_NAME = _about(
    "",
    ln_of_one="ln(1) = 0",
    ln_of_quotient="x > 0 -> y > 0 -> ln(x/y) = ln(x) - ln(y)",
    ln_monotone="x > 0 -> x <= y -> ln(x) <= ln(y)",
    ln_rising="x > 0 -> x < y -> ln(x) < ln(y)",
    exp_of_zero="exp(0) = 1",
    exp_merged="exp(x)*exp(y) = exp(x + y)",
    exp_inverted="1/exp(x) = exp(-x)",
    exp_plus_ln="x > 0 -> exp(ln(x) + y) = x*exp(y)",
    exp_less_ln="x > 0 -> exp(y - ln(x)) = exp(y)/x",
    power_with_zero_base="x >= 0 -> x <= 0 -> y > 0 -> x^y = 0",
    power_with_zero_exponent="y >= 0 -> y <= 0 -> x^y = 1",
    sqrt_of_root="x >= 0 -> sqrt(x*x) = x",
    exp_at_least_one="x >= 0 -> exp(x) >= 1",
    exp_at_most_one="x <= 0 -> exp(x) <= 1",
    sqrt_nonnegative="x >= 0 -> sqrt(x) >= 0",
    ln_above_parabola="x >= 1/2 -> ln(x) >= x - 1 - (x - 1)^2",
    exp_below_chord="y >= 0 -> y <= 1 -> exp(x*y) <= 1 - y + y*exp(x)",
    hoeffding_pair="z >= 0 -> w >= 0 -> z + w > 0"
    " -> z*exp(x) + w*exp(y) <= (z + w)*exp((z*x + w*y)/(z + w) + (x - y)^2/8)",
    exp_above_by_inverse="y > 0 -> x >= ln(y) -> exp(x) >= y",
    exp_below_by_inverse="y > 0 -> x <= ln(y) -> exp(x) <= y",
    ln_above_by_inverse="x >= exp(y) -> ln(x) >= y",
    ln_below_by_inverse="x > 0 -> x <= exp(y) -> ln(x) <= y",
    sqrt_above_by_inverse="x >= y^2 -> sqrt(x) >= y",
    sqrt_below_by_inverse="x >= 0 -> y >= 0 -> x <= y^2 -> sqrt(x) <= y",
)

LEMMAS = (
    *DEFINITIONS,
    *IDENTITIES,
    *SIGNS,
    *BOUNDS,
    *COMPARISONS,
    *SHARP_BOUNDS,
    *CLASSICS,
    *BY_NAME,
)
