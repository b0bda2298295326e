"""The sentences about a result that every output shares."""

import math
import shlex
from typing import Any

from boundlab.errors import BoundlabError
from boundlab.formulas import Formula
from boundlab.formulas.formula import read
from boundlab.formulas.notation import Notation
from boundlab.proving.kernel import has_proof
from boundlab.reporting.documents.document import Code, Math, Text, Typeset, joined
from boundlab.results.result import GameRecord, PhaseRecord, ProofRecord, Result

# A sentence for each key that a game's `evidence` may have.
_REMARKS = {
    "allowance": "The code returns float16, so its allowance for rounding is {:g}.",
    "excuse": "This game would pass with allowance {:g}: set that if your code rounds so coarsely.",
    "edge": "This game fails only at the edge of the domain, where {}.",
    "without_edge": "To leave that edge out, add {}.",
    "parts_from": (
        "It does not always predict as {0} does. If it should, test it with `match`, "
        "which also finds code that is wrong inside its bound."
    ),
}
LUCK = "That is in a sample of its draws, and is partly luck."  # of a bandit's tightest game
_MOST_LISTED = 12
_IN_WORDS = {
    "prediction vovk": "Vovk's prediction",
    "prediction average": "the weighted average",
    "prediction draw": "an expert drawn by weight",
    "update max": "the Max Update",
    "update projection": "the Projection Update",
    "against expert": "against one expert",
    "against path": "against a path of experts",
    "against pool": "against a path within a pool",
    "against interval": "against one expert on an interval",
    "against mixture": "against a fixed mixture",
    "against mixture-path": "against a path of mixtures",
    "against mixture-pool": "against a path within a pool of mixtures",
}


def number(value: float, digits: int = 6) -> str:
    return str(value) if isinstance(value, int) and abs(value) < 10**9 else f"{value:.{digits}g}"


def count(amount: int, noun: str) -> str:
    shown = f"{amount:,}" if amount < 10**12 else f"{amount:.4g}"
    return f"{shown} {noun}{'' if amount == 1 else 's'}"


def formula(text: str) -> Typeset:
    """A formula, which a report sets as mathematics."""
    return Typeset(text, _as_mathematics)


def _as_mathematics(text: str) -> Text:
    """A parameter of a user's own code may be any text, and is then set as code."""
    try:
        return Math(Formula.of(text, free=True).latex)
    except BoundlabError:
        return Code(text)


def read_back(result: Result, text: str) -> Formula:
    """A result's claim or assumption, in its rule's own names if it has one."""
    if not (result.builtin and result.rule):
        return Formula.of(text, free=True)
    from boundlab.learners.rules.rule import Rule

    rule = Rule(result.learner, **result.rule)
    return rule.for_the_judge(read(text, Notation(free=True, own=rule.vocabulary)).one)


def assumptions(result: Result) -> Text:
    def typeset(text: str) -> Text:
        return Math(read_back(result, text).latex)

    return joined([Typeset(text, typeset) for text in result.assumptions])


def subject(result: Result) -> str:
    """What was claimed, in a few words."""
    unnamed = "its claims" if result.verdict == "error" else "has no fault"
    return f"matches {result.match}" if result.match else result.theorem or result.claim or unnamed


def setting(result: Result, *, in_words: bool = False) -> str:
    """The terminal names each choice as it is typed, and a report names it `in_words`."""
    parts = ["bandit feedback" if result.bandit else f"{result.loss} loss"]
    if result.prediction in ("vovk", "average", "draw") and not result.bandit:
        parts.append(f"prediction {result.prediction}")
    if result.update != "mix":
        parts.append(f"update {result.update}")
    if result.binary_outcomes and result.loss not in ("zero-one", "log"):
        parts.append("binary outcomes")
    if result.range != [0, 1]:
        ends = "range {} to {}".format(*map(number, result.range))
        parts.append(ends.replace("inf", "∞") if in_words else ends)
    parts += ["gains"] * result.gains + ["sleeping experts"] * result.sleeping
    if result.against:
        parts.append(f"against {result.against}")
    return ", ".join(_IN_WORDS.get(part, part) if in_words else part for part in parts)


def setting_and_parameters(result: Result) -> str:
    """The setting, and then each parameter with its value or the range that was searched."""
    parameters = ", ".join(
        f"{name} searched{_searched_range(result, name)}"
        if entry["value"] is None
        else f"{name} = {entry['value']} ({entry['status']})"
        for name, entry in result.params.items()
        if name not in ("prediction", "update")
    )
    return f"{setting(result)}; {parameters}" if parameters else setting(result)


def _searched_range(result: Result, name: str) -> str:
    if name not in result.ranges:
        return ""
    low, high = map(number, result.ranges[name])
    return f" at {low}" if low == high else f" from {low} to {high}"


def definitions(result: Result) -> str:
    """The symbols that a reader may not know."""
    return "; ".join(f"{name} is {meaning}" for name, meaning in result.symbols.items())


def chain(result: Result) -> list[str]:
    """The verdict on each further step of a claim such as a <= b = c."""
    return [f"The step {x['formula']} is {x['verdict']}. {x['reason']}" for x in result.chain]


def _how_proved(proof: ProofRecord) -> str:
    if schema := proof.get("schema"):
        return f"By the {schema} schema, whose theorem Coq has checked, and trusting the solver."
    if proof["theorem"] is None:
        return "It holds for any learner, so it says nothing of this one. Trusting the solver."
    trusted = "the Coq kernel and the solver" if proof["solver"] else "the Coq kernel alone"
    return f"From the theorem {proof['theorem']}, trusting {trusted}."


def how_known(result: Result) -> str:
    """What the verdict on the claim rests on."""
    if result.proof:
        return _how_proved(result.proof)
    if result.witness is None:
        cited = " The theorem is cited, and not machine-checked." if _only_cited(result) else ""
        found = f"No counterexample was found, which is not a proof.{cited}"
        return result.reason or " ".join([found, *_remarks(result.closest)])
    return how_confirmed(result, result.witness)


def _only_cited(result: Result) -> bool:
    from boundlab.bounds.catalogue import THEOREMS

    theorem = THEOREMS.get(result.theorem or "") if result.builtin else None
    return theorem is not None and not has_proof(theorem)


def how_confirmed(result: Result, witness: GameRecord) -> str:
    """What makes this game a witness."""
    return " ".join([_confirmation(result, witness), *_remarks(witness)])


def _confirmation(result: Result, witness: GameRecord) -> str:
    evidence = witness.evidence
    if result.bandit and witness.fault and witness.fault.kind in ("mismatch", "draws"):
        bet = f"{_bet('its draws', evidence)} " if "runs" in evidence else ""
        return f"{bet}So the code is not {result.match}. That does not show that a bound is broken."
    if witness.fault:
        return "The code failed on this game."
    if "runs" in evidence and result.bandit:
        return f"The bound is broken. {_bet('its expected loss', evidence)}"
    if "runs" in evidence:
        return (
            "Its predictions differ between runs, from draws or from state shared between "
            f"instances. {_bet('its mean loss', evidence)}"
        )
    allowance = evidence.get("allowance", result.allowance)
    allowing = (
        "" if allowance is None else f", allowing {allowance:g} for rounding in each prediction"
    )
    return f"Certified in ball arithmetic{allowing}."


def _bet(on: str, evidence: dict[str, Any]) -> str:
    return (
        f"A bet on {on} was won after {count(evidence['runs'], 'fresh run')}; "
        f"the chance of a false alarm is at most {evidence['false_alarm_rate']:g}."
    )


def _remarks(game: GameRecord | None) -> list[str]:
    """Remarks on a user's code: its allowance for rounding, and whether it matches a built-in."""
    evidence = game.evidence if game else {}
    return [text.format(evidence[name]) for name, text in _REMARKS.items() if name in evidence]


def effort(result: Result) -> str:
    """How many steps and games the search played, and the largest sizes that it reached."""
    played = (
        f"{count(result.steps, 'step')} in {count(sum(result.games.values()), 'game')}, up to n = "
        f"{number(result.most_experts, 3)} and T = {result.most_trials}, seed {result.seed}."
    )
    if not result.undecided:
        return played
    fitted = result.witness is None and result.closest and result.closest.phases
    why = ": their mixtures were fitted phase by phase, and better ones may exist" if fitted else ""
    return f"{played} {count(result.undecided, 'game')} undecided{why}."


def size(result: Result, game: GameRecord) -> str:
    """The game's size, and the value of each parameter that was not the same in every game."""
    varying = {
        name: value
        for name, value in game.params.items()
        if name not in ("k", "m") and _varies(result, name)
    }
    values = "".join(f", {name} = {number(value)}" for name, value in varying.items())
    return (
        f"{count(game.n, 'arm' if result.bandit else 'expert')}, {count(game.T, 'trial')}{values}"
    )


def _varies(result: Result, name: str) -> bool:
    """Whether the parameter was searched, or was set to a formula such as 1/T."""
    text = result.params[name]["value"] if name in result.params else None
    return text is None or any(letter.isalpha() for letter in text)


def sides(game: GameRecord) -> str:
    """The claim's two sides at the end of the game. A difference of rounding is not shown."""
    assert game.lhs is not None and game.rhs is not None
    return left_and_right(game.lhs, game.rhs, tolerance=1e-14)


def closest_sides(game: GameRecord) -> str:
    """As `sides`, for a game that is no witness. Rounding in its totals can part equal sides."""
    assert game.lhs is not None and game.rhs is not None
    rounding = 1e-14 * max(1, abs(game.loss or 0), abs(game.best or 0))
    if 0 < abs(game.lhs - game.rhs) <= rounding < math.inf:
        left, right = number(game.lhs), number(game.rhs)
        if left != right:
            return f"both sides are {right}, up to rounding"
        return left_and_right(game.lhs, game.rhs, tolerance=rounding)
    return sides(game)


def left_and_right(lhs: float, rhs: float, *, tolerance: float = 0) -> str:
    """Both sides, with the digits that tell them apart if they differ by over `tolerance`."""
    digits = 6
    if abs(lhs - rhs) > tolerance:
        digits = next((d for d in range(6, 18) if number(lhs, d) != number(rhs, d)), 6)
    return f"the left side is {number(lhs, digits)} and the right side {number(rhs, digits)}"


def has_losses(game: GameRecord) -> bool:
    """A rule may have an input that is no loss. Its game then has no totals worth showing."""
    return game.handed in (None, "losses", "gains", "relatives")


def totals(game: GameRecord) -> str:
    """The learner's loss, the comparator's, and the claim's other values at the game's end."""
    assert game.loss is not None and game.best is not None
    scored = {"loss": game.loss, "best": game.best} if has_losses(game) else {}
    named = {**scored, "k": game.k, "m": game.m, **game.values}
    return ", ".join(
        f"{name} = {number(value)}" for name, value in named.items() if value is not None
    )


def comparator(result: Result, game: GameRecord) -> str:
    """The prior and the comparator of a game, where its table does not show them."""
    sentences = []
    if game.prior and len(game.prior) <= _MOST_LISTED:
        weights = " ".join(number(share / sum(game.prior), 4) for share in game.prior)
        sentences.append(f"The prior is {weights}.")
    if game.mixture:
        sentences.append(f"The comparator is the mixture {_mixture(game.mixture)}.")
    elif game.phases:
        listed = "; ".join(map(_phase, game.phases[:_MOST_LISTED]))
        more = "; ..." * (len(game.phases) > _MOST_LISTED)
        sentences.append(f"The comparator is {listed}{more}.")
    elif game.path and not game.k and (_is_about_every_expert(result) or "t1" in game.values):
        trials = ""
        if "t1" in game.values:
            trials = f", on trials {game.values['t1']:.0f} to {game.values['t2']:.0f}"
        awake = ", while it is awake" * result.sleeping
        sentences.append(f"The comparator is expert {game.path[0] + 1}{trials}{awake}.")
    return " ".join(sentences)


def _mixture(weights: list[float]) -> str:
    used = [(weight, i) for i, weight in enumerate(weights, 1) if weight > 5e-5]
    listed = ", ".join(f"{number(x, 4)} of expert {i}" for x, i in used[:_MOST_LISTED])
    return listed + ", ..." * (len(used) > _MOST_LISTED)


def _phase(phase: PhaseRecord) -> str:
    first, last, weights = phase["first"], phase["last"], phase["mixture"]
    held = f"expert {weights.index(1) + 1}" if 1 in weights else _mixture(weights)
    return f"{held} on trial {first}" if first == last else f"{held} on trials {first} to {last}"


def _is_about_every_expert(result: Result) -> bool:
    texts = filter(None, (result.claim, *result.assumptions))
    return result.sleeping or any(read_back(result, text).is_personal for text in texts)


def outcome(game: GameRecord) -> str:
    """The totals at the end of the game, and the two sides that they give."""
    return f"Here {totals(game)}, so {sides(game)}."


def replay_command(result: Result) -> str | None:
    """A command that plays the witness again, if there is one that runs the learner itself."""
    if result.saved is None or not (result.builtin or result.source):
        return None
    named = ["--command" if result.program else "--learner", result.source] if result.source else []
    if result.own_reference:
        if result.reference_source is None:
            return None
        named += ["--match", result.reference_source]
    return shlex.join(["boundlab", "replay", result.saved, *named])
