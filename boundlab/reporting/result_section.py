"""A report's section on one result: the claim, the verdict, the proof, a game and its plots."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from boundlab.bounds.catalogue import CATALOGUE
from boundlab.bounds.theorem import CostTheorem, Theorem
from boundlab.core.quantity import Symbol
from boundlab.formulas.functions import FUNCTIONS
from boundlab.formulas.printing import latex_letters
from boundlab.formulas.symbols import SYMBOLS, of_kind
from boundlab.formulas.tree import variables_in
from boundlab.learners.rules.files import built_in_rules
from boundlab.reporting import charts, wording
from boundlab.reporting.charts import LongGame
from boundlab.reporting.documents.document import (
    Block,
    Code,
    Equation,
    Facts,
    Figure,
    Items,
    Listing,
    Math,
    Paragraph,
    Section,
    Strong,
    Text,
    joined,
    prose,
)
from boundlab.reporting.rules import TITLES, proof_blocks, rule_blocks
from boundlab.reporting.trials import all_but_a_few, departure_blocks, fault_blocks, report_table
from boundlab.reporting.typesetting import typeset_names, typeset_numbers, typeset_values
from boundlab.results.result import GameRecord, Result

_CLOSEST = {"most_rows": 6, "widest": 38}  # a game that is no witness needs only a glimpse
# These replace the plain definitions of the symbol table.
_MEANINGS = {
    "regret": "$L_A - L^*$",
    "B": "a bound on $L^*$ that is known in advance",
    "last_rate": "the rate on trial $T$",
    "weight_drop": r"$\ln(n/W)$, for the final total weight $W = \sum_i \beta^{L_i}$",
    "scheme_cost": r"the sum of $\ln(1/\beta_{t,q})$ along the comparator's path, "
    "$q$ being the last use of its expert",
}
_IN_A_SUM = {
    "l": r"$\ell_{t,i}$ is the loss of expert $i$ on trial $t$",
    "g": "$g_{t,i}$ is the gain of expert $i$ on trial $t$",
    "h": r"$\hat\ell_t$ is the learner's loss on trial $t$",
    "r": r"$r_{t,i} = \hat\ell_t - \ell_{t,i}$ is the regret against expert $i$ on trial $t$",
    "grad": r"$\nabla_{t,j}$ is expert $j$'s component of the gradient at the learner's prediction",
    **dict.fromkeys(("avg", "weight"), "$p_{t,j}$ is the learner's weight on expert $j$"),
}
_TONES: dict[int, Literal["good", "bad", "unsure"]] = {0: "good", 1: "bad", 2: "bad", 3: "unsure"}


def result_section(result: Result, name: str, long: LongGame | None = None) -> Section:
    """The section on a result. `name` names its anchor, its table and its figure.

    `long` is plotted in place of the result's own game.
    """
    return Section(section_title(result), list(_blocks(result, name, long)), name)


def theorem_of(result: Result) -> Theorem | None:
    """The catalogue's entry for the claim, if the claim was given by name."""
    return CATALOGUE.get(result.theorem or "")


def section_title(result: Result) -> str:
    if (theorem := theorem_of(result)) and result.learner == theorem.learner and not result.rule:
        return theorem.title
    if _is_a_built_in_rules_own(result):
        return TITLES.get(result.learner, result.learner)
    return f"{result.learner}: {wording.subject(result)}"


def _is_a_built_in_rules_own(result: Result) -> bool:
    own = built_in_rules().get(result.learner, {}).get("claim")
    if not (own and result.builtin and result.rule and result.claim):
        return False
    return wording.read_back(result, own) == wording.read_back(result, result.claim)


def coloured_verdict(result: Result) -> Strong:
    return Strong(result.verdict, _TONES[1 if result.verdict == "refuted" else result.exit_code])


def _blocks(result: Result, name: str, long: LongGame | None) -> Iterator[Block]:
    if result.verdict == "error":  # its claim may not even be a formula
        yield Facts([("Verdict", coloured_verdict(result))])
        yield Listing(str(result.reason))
        return
    yield from rule_blocks(result)
    yield from _statement(result)
    yield Facts.nonempty(_facts(result))
    if (theorem := theorem_of(result)) and theorem.false:
        yield Paragraph((Strong("What goes wrong. "), prose(" ".join(theorem.proof))))
    elif theorem:
        title = "Proof" if result.builtin and not result.rule else "Proof, for the built-in learner"
        yield Items([prose(step) for step in theorem.proof], numbered=True, title=title)
    yield from proof_blocks(result)
    yield from map(Paragraph, result.notes)
    if game := result.witness or result.closest:
        kind = "The witness" if result.witness else "The worst game found"
        yield from _game(result, game, name, kind)
        for number, other in enumerate(result.other_witnesses, 2):
            yield from _game(result, other, f"{name}-{number}", "The witness of another fault")
            yield Paragraph(wording.how_confirmed(result, other))
        if result.witness and (command := wording.replay_command(result)):
            yield Paragraph("To replay the witness:")
            yield Listing(command)
        yield from _figure(result, game, name, long)


def _statement(result: Result) -> Iterator[Block]:
    """The claim. A tracking theorem's long cost gets an equation of its own."""
    if result.claim is None:
        return
    tex, theorem = wording.read_back(result, result.claim).latex, theorem_of(result)
    if isinstance(theorem, CostTheorem) and len(cost := theorem.cost.latex) > 40 and cost in tex:
        yield Equation(tex.replace(cost, r"\mathrm{Cost}"))
        yield Equation(rf"\mathrm{{Cost}} = {cost}")
    else:
        yield Equation(tex)


def _parameters(result: Result) -> Iterator[Text]:
    for name, entry in result.params.items():
        if name == "scheme" and result.builtin and not result.rule:
            yield prose(r"a mixing scheme $\beta_{t,q}$ that is given as a function")
        elif entry["value"] is not None and name not in ("prediction", "update"):
            setting = (wording.formula if name in SYMBOLS else Code)(f"{name} = {entry['value']}")
            yield setting, " by default" * (entry["status"] == "defaulted")
    if searched := [name for name, entry in result.params.items() if entry["value"] is None]:
        yield "any ", joined([wording.formula(name) for name in searched])


def meanings(symbols: Iterable[Symbol]) -> list[Text]:
    """Each symbol with its definition. The comparator's counts come last, in order of name."""
    return [*map(_meaning, sorted(symbols, key=lambda s: s.name * (s.kind == "count")))]


def _meaning(symbol: Symbol) -> Text:
    typeset = _MEANINGS.get(symbol.name)
    return Math(symbol.latex), " is ", prose(typeset) if typeset else symbol.meaning


def _definitions(result: Result) -> list[Text]:
    """What the symbols and the functions in the claim mean, if a reader may not know them."""
    read = [wording.read_back(result, text) for text in (result.claim, *result.assumptions) if text]
    mentioned = of_kind("statistic") & {name for formula in read for name in formula.symbols}
    own = {name: x for formula in read for name, x in variables_in(formula.tree).items()}
    usual = {*mentioned, *result.symbols} - own.keys()
    terms = meanings(s for s in SYMBOLS.values() if s.name in usual)
    terms += map(prose, dict.fromkeys(x for name, x in _IN_A_SUM.items() if name in usual))
    terms += [
        (Math(latex_letters(x.name)), typeset_numbers(f" is {x.meaning}")) for x in own.values()
    ]
    written = f"{result.claim} {result.rule}"
    used = (function for function in FUNCTIONS.values() if f"{function.name}(" in written)
    terms += [Math(function.definition) for function in used if function.definition]
    return terms


def _facts(result: Result) -> Iterator[tuple[str, Text]]:
    theorem = theorem_of(result)
    yield "Where", joined(_definitions(result), "; ")
    yield "Assuming", wording.assumptions(result)
    setting = Code(result.learner), ", ", typeset_numbers(wording.setting(result, in_words=True))
    yield "Setting", joined([setting, *_parameters(result)], "; ")
    yield "Source", theorem.source if theorem else ""
    if theorem and not (result.proof and result.proof["theorem"] == theorem.name):
        yield "Name", Code(theorem.name)  # otherwise the verdict gives it
    unmet = ", by a fault, not as expected" if result.witness else ", but expected to be refuted"
    expected = {0: ", as expected", 1: unmet} if result.expect else {}
    known = f"{expected.get(result.exit_code, '')}. {wording.how_known(result)}"
    yield "Verdict", (coloured_verdict(result), typeset_names(known))
    yield "Further steps", " ".join(wording.chain(result))
    if result.games and not result.witness:
        yield "Search", typeset_values(wording.effort(result))


def _game(result: Result, game: GameRecord, name: str, kind: str) -> Iterator[Block]:
    """The table of trials, and under it the weights that would crowd its caption."""
    about = [f"{kind}: {wording.size(result, game)}."]
    uniform = len(set(game.prior or ())) == 1
    about.append("The prior is uniform." * uniform)
    if not game.mixture:
        about.append(wording.comparator(result, replace(game, prior=None)))
    if not game.fault and result.claim is not None and game.lhs is not None:
        sides = wording.sides if result.witness else wording.closest_sides
        about.append(f"Here {wording.totals(game)}, so {sides(game)}.")
        about.append(wording.LUCK * (result.bandit and not result.witness))
    if game.counts:
        fewest, most = (wording.number(extreme(game.counts), 3) for extreme in (min, max))
        about.append(f"Each column of advice stands for {fewest} to {most} experts.")
    caption = typeset_values(" ".join(filter(None, about)), result)
    yield from fault_blocks(game)
    yield report_table(game, name=name, caption=caption, **({} if result.witness else _CLOSEST))
    listed = 16 if result.witness else 8
    weights = {"prior": None if uniform else game.prior, "comparator's": game.mixture}
    if shown := [
        f"the {whose} weights are {_weights(x, listed)}" for whose, x in weights.items() if x
    ]:
        yield Paragraph(typeset_numbers(f"In that game {'; '.join(shown)}."))
    yield from departure_blocks(game)


def _weights(shares: Sequence[float], most: int) -> str:
    total = sum(shares)
    weights = [share / total for share in shares]
    if summary := all_but_a_few(weights):
        return summary
    if len(weights) <= most:
        return ", ".join(wording.number(weight, 4) for weight in weights)
    return "between {} and {}".format(*(wording.number(x(weights), 4) for x in (min, max)))


def _figure(result: Result, game: GameRecord, name: str, long: LongGame | None) -> Iterator[Figure]:
    if result.claim is None or not game.curve:
        return
    curve, caption = game.curve, "Both sides after each trial of that game"
    if long:
        values = {"n": long.n, **long.params, **({"k": long.k} if long.k else {})}
        size = ", ".join(f"{name} = {wording.number(x)}" for name, x in values.items())
        curve, caption = long.curve, f"Both sides during a second game, with {size}"
    claim = wording.read_back(result, result.claim)
    plots = [charts.bound_plot(claim, curve)] if len(curve["T"]) > 1 else []
    if result.witness and plots:
        plots.append(charts.margin_plot(claim, curve))
        last = wording.number(np.asarray(plots[-1].series[-1].y)[-1], 3)
        caption += (
            f", and the margin between them, which ends at {last}. "
            "It is negative where the claim fails"
        )
    elif result.profile and not result.witness:
        by_size = "The tightest game found at each size (dots), and at that size or more (line)"
        caption = f"{caption}. {by_size}" if plots else by_size
        plots += [charts.tightness_plot(result, "n"), charts.tightness_plot(result, "T")]
    if plots:
        yield Figure(
            name=name, caption=(section_title(result), typeset_values(f". {caption}.")), plots=plots
        )
