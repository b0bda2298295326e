"""The ways in which people write each symbol, function and relation."""

import re
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches
from functools import lru_cache

from boundlab.advice import assign, option
from boundlab.formulas.functions import FUNCTIONS
from boundlab.formulas.symbols import PERSONAL, SYMBOLS, of_kind
from boundlab.formulas.tree import NAMED_NUMBERS

_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho
sigma tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Phi Psi Omega"""
GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΦΨΩ", _GREEK_NAMES.split(), strict=True))

# These are refused as names, since a variable called inf would range over every number.
NOT_SYMBOLS = ("inf", "infty", "oo", "nan")

_RELATIONS = {
    "<=": r"<= ≤ ⩽ \le \leq \leqslant",
    ">=": r">= ≥ ⩾ \ge \geq \geqslant",
    "<": r"< \lt",
    ">": r"> \gt",
    "=": "= ==",
    "!=": r"!= ≠ \ne \neq",
}
RELATION_OF = {typed: head for head, all_ in _RELATIONS.items() for typed in all_.split()}


@lru_cache(maxsize=4096)
def bare(typed: str) -> str:
    """A name without its fonts, braces and backslashes, and with Greek spelt out."""
    text = unicodedata.normalize("NFKC", typed)
    text = re.sub(
        r"\\(math(rm|it|bb|bf|cal|sf)|text(rm|it)?|operatorname|(no)?limits|var(?=[tep]))", "", text
    )
    text = re.sub(r"\^(T|\{T\}|\{\(T\)\})(?=_)", "", text).replace(r"\widehat", r"\hat")
    text = re.sub(r"\\[lr]?vert", "|", re.sub(r"\\(left|right)(?![a-z])", "", text))
    text = re.sub(r"\\star|\\ast|[⋆★\u2217]", "*", text)
    return "".join(GREEK.get(letter, letter) for letter in re.sub(r"[\\{}\s^]", "", text))


_ALIASES = {
    "n": "N",
    "loss": "M M_T L_A L_A,T L_alg L_ALG ALG hatL hatL_T mistakes E[M]",
    "best": """m_star m* m_T* m*_T M* M_T* M*_T L* L_star L_P L_T* L*_T
        L_min Lmin L_Tmin Lmin_T OPT OPT_T""",
    "regret": "R R_T Regret Regret_T regret_T Reg Reg_T",
}
# The loss of expert i, or the regret against it. A paper states such a bound for every i.
_INDEX = r"(?:[ij]\*?)"
_OF_ANY_EXPERT = re.compile(
    rf"([LMm]|R|Reg|Regret)(?:_T,?{_INDEX}|(?:_T)?\({_INDEX}\)|_{_INDEX}(?:,T|\(T\))?|\(?{_INDEX}\)?_T)"
)
# boundlab prints its statistics with these letters, which papers use for much else.
STATISTIC_LETTERS = {
    bare(SYMBOLS[name].latex): name for name in of_kind("statistic") - {"last_rate", *PERSONAL}
}
_MAIN_NAMES = {
    **{bare(symbol.latex): name for name, symbol in SYMBOLS.items()},
    **{name: name for name in SYMBOLS},
    **{alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()},
}

# Given a value, these are the user's own constants rather than boundlab's symbols or numbers.
_SHARED_LETTERS = ("R", "M", *NAMED_NUMBERS, *STATISTIC_LETTERS)

HYPERBOLIC = ("cosh", "sinh", "tanh")  # rewritten by exp as they are read
FUNCTION_OF = {name: name for name in (*FUNCTIONS, *HYPERBOLIC)}
FUNCTION_OF |= {typed: name for name, x in FUNCTIONS.items() for typed in x.spellings}

BIG_O = ("O", "o", "Theta", "Omega", "tildeO", "widetildeO", "lesssim", "approx", "sim")
BIG_O_FIX = "Write a constant, as in C*sqrt(T), and let `boundlab sharpen` find its least value."

_ACCENT = "(?:(?:wide)?tilde|hat|bar|overline)?"
_HINTS = {
    "H": "Write entropy(x) for the binary entropy in nats, or entropy(x)/ln(2) for bits.",
    **dict.fromkeys("lghr", "It has a value on each trial, so it must stand inside sum(...)."),
    **dict.fromkeys(
        ("min", "max"), "Give the index i for all the experts, or t for all the trials."
    ),
    "sup": "A claim is said of every comparator, and of every interval, so leave this out.",
    "log10": "Write log_10(x).",
    **dict.fromkeys(NOT_SYMBOLS, "The only named numbers are e and pi. Write a finite decimal."),
}


def canonical_name(text: str) -> str:
    """The main name of a symbol as typed. Any other identifier stays as it is, less its LaTeX."""
    name = bare(text)
    return _MAIN_NAMES.get(name, name)


def arity(function: str) -> int | None:
    """The number of arguments of a function that can be read. None means two or more."""
    return 1 if function in HYPERBOLIC else FUNCTIONS[function].arity


def constant_name(text: str) -> str | None:
    """The name under which a letter such as R or e is kept once it is given a value.

    R becomes R_0, so that the formula's printed text is never read back as the regret.
    """
    return f"{bare(text)}_0" if bare(text) in _SHARED_LETTERS else None


def family(spelling: str) -> str:
    """A key shared by spellings that plainly mean the same, such as m_star, m^* and m^*_T."""
    if re.fullmatch("[A-Za-z](_T)?", spelling):  # beside R_T, a bare R may be a range
        return spelling
    key = re.sub("[_,]T|_", "", spelling.replace("_star", "*"))
    return re.sub("^reg$", "regret", key.lower()) if key.isalpha() and len(key) > 2 else key


def expert_index(spelling: str) -> str:
    """The i of a spelling such as L_{T,i}."""
    return str(re.findall(_INDEX, spelling)[-1])


def unglued(name: str) -> str | None:
    """The call that a word such as lnx or nlogn spells without its brackets."""
    unary = sorted((x for x, to in FUNCTION_OF.items() if arity(to) == 1), key=len)
    function = "|".join(["log10", *reversed(unary)])
    argument = "|".join([r"\d*[A-Za-z]\d?", r"\d+", *GREEK.values()])
    found = re.fullmatch(rf"([A-Za-z]??)((?:{function})+)((?:{argument})(?:_\w+)?)", name)
    found = found or re.fullmatch("([A-Za-z]{0,2}?)(ln|sqrt)([A-Za-z]{1,2})", name)
    if not found:
        return None
    factor, heads = found[1], re.findall(function, found[2])
    calls = "".join(f"{head}(" for head in heads).replace("log10", "log_10")
    return "".join(f"{letter}*" for letter in factor) + calls + found[3] + ")" * len(heads)


def of_any_expert(spelling: str) -> str | None:
    """`best` for a spelling such as L_i or M_T(i), and `regret` for one such as R_T(i)."""
    found = _OF_ANY_EXPERT.fullmatch(spelling)
    return found and ("regret" if found[1].startswith("R") else "best")


def names_an_interval(spelling: str) -> bool:
    """Whether a total's subscript gives a stretch of trials, as in R_[t_1,t_2], R_s:t or R_I."""
    index = spelling.partition("_")[2]
    stretch = re.search(r"\[.+,.+\]|\w:\w|t_?1,t_?2|(?<![A-Za-z])I(?![A-Za-z])", index)
    return bool(stretch) and not re.search(r"(?<![\w])1[,:]", index)


def fix_for(name: str, constants: Collection[str], *, called: bool = False, typed: str = "") -> str:
    """What to write in place of an unknown name."""
    if name in BIG_O:
        return BIG_O_FIX
    if hint := _HINTS.get(name) or (name.startswith(("min_", "max_")) and _HINTS["min"]):
        return hint
    if re.fullmatch(r"(E|Var)_[ijka]sim.*", name):
        return (
            "Write avg(x) for a mean under the learner's weights, or avg((x - avg(x))^2) for a "
            "variance."
        )
    if name.startswith("sup_"):
        return _HINTS["sup"]
    if re.fullmatch("(wide)?(tilde|hat|bar)[pPqwWx]", name):
        return f"If these are the learner's weights, add {assign(name, 'p')}."
    if meant := unglued(name):
        return f"Did you mean {meant}?"
    if re.fullmatch(r"(hat)?[LMR]\*?_(.*,)?n(,.*|\*)?", name):
        fix = option("params", {"n": "T", "N": "n"})
        return f"If n counts rounds, write T for it, or add {fix}."
    if re.fullmatch(rf"L[ATtn]?|({_ACCENT}[LMRm]|loss|best|[Rr]eg(ret)?)\*?_.*", name):
        likeliest = "regret" if re.match(f"{_ACCENT}[Rr]", name) else "loss"
        return (
            "Write loss for the learner's total, best for the comparator's, or regret; "
            f"or say which it is, as in {assign(typed or name, likeliest)}."
        ) + f" For every interval, add {option('against', 'interval')}." * names_an_interval(name)
    # Only words can be misspelt. One letter of a symbol such as L_T changes its meaning.
    words = [word for word in (*SYMBOLS, "mistakes", *constants) if len(word) > 1]
    lowered = {word.lower(): word for word in reversed([*FUNCTION_OF, *([] if called else words)])}
    near = get_close_matches(name.lower(), lowered, n=2, cutoff=0.7)
    if near and name not in GREEK.values():
        mains = dict.fromkeys(canonical_name(lowered[option]) for option in near)
        return f"Did you mean {' or '.join(mains)}?"
    if called:
        return f"The functions are {', '.join((*FUNCTIONS, *HYPERBOLIC))}."
    value, renaming, tie = (assign(typed or name, to) for to in ("VALUE", "n", "1-beta"))
    return (
        f"Give it a value ({value}), rename it to a symbol "
        f"({renaming}), or tie it to a parameter ({tie})."
    )
