"""Coq examples which check that the Coq models lose what the Python learners do on small games."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product

import numpy as np

from boundlab.bounds.catalogue import theorems_of
from boundlab.bounds.theorem import claim_of
from boundlab.comparators import OF_COMPARATORS
from boundlab.comparators.shifting import Path
from boundlab.core.claim import Claim
from boundlab.core.comparator import Candidates
from boundlab.core.losses import CLASSICAL_LOSSES, LINEAR, LOSSES
from boundlab.core.partition import Partition
from boundlab.core.quantity import Abbreviation, PlayedGame
from boundlab.core.sequence import Sequence
from boundlab.core.setting import UNIT, Setting
from boundlab.formulas import Formula
from boundlab.formulas.parameters import Parameters, Scheme
from boundlab.formulas.summing import abbreviated, quantity_of
from boundlab.formulas.symbols import of_kind, reads_of
from boundlab.learners import LEARNERS
from boundlab.numerics.arrays import Array
from boundlab.proving.coq import bandits, experts, gradients, tracking
from boundlab.proving.coq.domains import constructor
from boundlab.proving.coq.statements import coq_file
from boundlab.proving.coq.syntax import filled, identifier, lets, listed, rational
from boundlab.quantities import QUANTITIES

# Each row is a trial: the forecasts, then the outcome. Floats hold all these numbers exactly.
_GAMES = {
    # The first vote is a tie, the lead changes hands, and the third trial empties Halving's pool.
    "votes": np.array([[1, 1, 0, 0, 0], [1, 0, 1, 0, 1], [1, 0, 0, 1, 1], [0, 1, 1, 0, 0]]) / 1,
    "forecasts": np.array([[0, 2, 4, 1], [1, 3, 4, 4], [4, 1, 2, 0]]) / 4,
    "pair": np.array([[0, 4, 0], [1, 4, 0], [4, 1, 4]]) / 4,
    # Under log loss, each of the first two trials gives an expert an infinite loss.
    "events": np.array([[0, 2, 3, 4], [1, 4, 2, 0], [4, 1, 2, 4]]) / 4,
    # Under log loss, every expert has an infinite loss on the first trial.
    "ruin": np.array([[0, 0, 0, 4], [1, 3, 4, 0], [4, 1, 2, 4]]) / 4,
    "signed": np.array([[-4, 2, 9, 0], [3, -6, 1, 0], [0, 5, -1, 0]]) / 4,
    "inside": np.array([[1, 2, 3, 4], [3, 1, 2, 0], [1, 3, 3, 4]]) / 4,
    "relatives": np.array([[2, 4, 7, 0], [8, 3, 4, 0], [5, 6, 2, 0]]) / 4,
    # The first prediction is the outcome, where the absolute and the pinball loss have a corner.
    "corner": np.array([[0, 4, 2], [1, 4, 0], [4, 1, 4]]) / 4,
    # The expert that is compared with is absent from the second trial.
    "absences": np.array([[0, 2, np.nan, 1], [1, np.nan, 4, 4], [4, 1, 2, 0]]) / 4,
}
_SHARES = ([0.25, 0.75], [0.125, 0.25, 0.625], [0.25] * 4)
_PATH = (0, 1, 0)
_PRIOR, _MIXTURE = (1, 2, 5), (0.5, 0.375, 0.125)
_POOL = (_MIXTURE, (0.125, 0.125, 0.75))  # which _PATH runs through
_EXPERT, _FIRST = 1, 2  # the expert that is compared with, and the first trial of its interval
_QUANTILE = Fraction(7, 8)
_SUMS = (
    "sum((max_i(l) - min_i(l))^2)",
    "sum(avg(l^2))",
    "sum(t*r - h*prev(l))",
    "sum(sum_i(prior*prev(r)))",
    "max_i(sum(l))",
)
_SPREAD, _VARIATION = "sum((max_i(grad) - min_i(grad))^2)", "sum(sum_i((grad - sum_i(grad)/n)^2))"
_RANGES = {LINEAR.name: (-np.inf, np.inf), "portfolio": (0.5, 2.0)}
_MEMBERS = {
    "path": {"e": "own_path"},
    "mixture": {"u": "own_mixture"},
    "mixture-path": {"us": "fun t => own_pool (own_path t)"},
    "mixture-pool": {"e": "own_path", "pool": "own_pool"},
}
_VALUES = {"eta": "3/4", "beta": "3/8", "alpha": "1/4", "gamma": "5/8", "theta": "3/8", "m": "2"}


@dataclass(frozen=True)
class Example:
    """A learner, the name of the game that it plays, and the setting.

    It measures the loss and the statistics that the learner's theorems use, and what it `shows`.
    With `against`, they are those for one member of that comparator.
    """

    learner: str
    game: str
    loss: str
    prediction: str
    update: str = "mix"
    against: str | None = None
    shows: tuple[str, ...] = ()

    @property
    def setting(self) -> Setting:
        if self.learner in bandits.LEARNERS:
            return Setting(self.loss, self.prediction, False, feedback="bandit")
        rows, tau = _GAMES[self.game], _QUANTILE if self.loss == "pinball" else None
        binary = LOSSES[self.loss].has_outcomes and {*rows[:, -1]} <= {0, 1}
        ends = _RANGES.get(self.loss, UNIT)
        sleeping = bool(np.isnan(rows).any())
        return Setting(self.loss, self.prediction, binary, self.update, ends, False, sleeping, tau)

    @property
    def values(self) -> dict[str, Fraction]:
        return {name: Fraction(_VALUES[name]) for name in LEARNERS[self.learner].parameters}

    @cached_property
    def measured(self) -> tuple[str, ...]:
        theorems = [each for each in theorems_of(self.learner) if not each.obstacle(self.setting)]
        used = {name for theorem in theorems for name in theorem.claim(self.setting).symbols}
        return ("loss", *self.shows, *sorted(used & of_kind("statistic") - {*OF_COMPARATORS}))

    @cached_property
    def about(self) -> Claim:
        """A claim that mentions all that is measured."""
        return claim_of(Formula.of(" + ".join(self.measured) + " >= 0"), against=self.against)

    @cached_property
    def sequence(self) -> Sequence:
        rows = _GAMES[self.game]
        shares = _PRIOR if "prior" in reads_of(self.about.symbols) else None
        return Sequence(rows[:, :-1], rows[:, -1], loss=self.setting.function, shares=shares)


EXAMPLES = (
    Example("follow-the-leader", "votes", "zero-one", "draw", shows=("best",)),
    Example("majority-vote", "votes", "zero-one", "vote", shows=("sum(t*h)",)),
    Example("halving", "votes", "zero-one", "vote"),
    Example("weighted-majority", "votes", "zero-one", "vote"),
    Example("randomized-weighted-majority", "forecasts", "absolute", "draw"),
    Example("hedge", "forecasts", "hellinger", "draw"),
    Example("hedge", "signed", "linear", "draw", against="expert", shows=("best", "prior", *_SUMS)),
    Example(
        "hedge", "signed", "linear", "draw", against="mixture", shows=("best", "KL", "sum(l^2)")
    ),
    Example("anytime-hedge", "forecasts", "square", "draw"),
    Example("adahedge", "forecasts", "absolute", "draw"),
    Example("static-expert", "forecasts", "square", "vovk"),
    Example("static-expert", "pair", "hellinger", "vovk"),
    Example("static-expert", "pair", "absolute", "vovk"),
    Example("static-expert", "events", "log", "vovk"),
    Example("static-expert", "forecasts", "pinball", "average", shows=("best", "sum(t*h)")),
    Example("static-expert", "absences", "square", "vovk", against="expert", shows=("best",)),
    Example("static-expert", "absences", "square", "average", against="expert"),
    Example("static-expert", "absences", "absolute", "draw", against="expert"),
    Example("fixed-share", "events", "log", "average"),
    Example("fixed-share", "forecasts", "square", "draw", against="interval", shows=("best",)),
    Example("fixed-share", "pair", "square", "average", "projection"),
    Example("fixed-share-others", "forecasts", "entropic", "average"),
    Example("anytime-fixed-share", "forecasts", "absolute", "average"),
    Example("anytime-fixed-share", "ruin", "log", "average", against="interval", shows=("best",)),
    Example("subset-fixed-share", "forecasts", "absolute", "draw"),
    Example("variable-share", "forecasts", "square", "draw"),
    Example("mixing-past", "forecasts", "absolute", "draw"),
    Example("uniform-past", "forecasts", "absolute", "draw", "max"),
    Example("decaying-past", "forecasts", "absolute", "draw"),
    Example("share-theta", "forecasts", "absolute", "draw"),
    Example("pods-theta", "forecasts", "absolute", "draw"),
    Example("eg", "forecasts", "square", "average", "mix", "mixture", ("best", "KL", _SPREAD)),
    Example("eg", "relatives", "portfolio", "average", "mix", "mixture", ("best", "KL", _SPREAD)),
    Example("eg", "inside", "hellinger", "average", against="mixture"),
    Example("ogd", "signed", "linear", "draw", against="mixture", shows=("best", _VARIATION)),
    Example("ogd", "corner", "absolute", "average", against="path", shows=("best",)),
    Example("ogd", "corner", "pinball", "average", against="path"),
    Example(
        "fixed-share-eg",
        "inside",
        "log",
        "average",
        "mix",
        "mixture-path",
        ("best", "drift", _SPREAD),
    ),
    Example("uniform-past-eg", "inside", "entropic", "average", "mix", "mixture-pool", ("best",)),
    *(Example(name, "forecasts", "linear", "draw") for name in bandits.LEARNERS),
)


def replays() -> dict[str, str]:
    """The text of each file of examples, by name, with the Python learners' losses as of now."""
    return {
        "Examples.v": coq_file(
            "The models lose what the Python learners lose",
            ("Replay.Evaluation", "Gradients.Model"),
            [*inputs(), *(claim(x) for x in EXAMPLES if not x.setting.bandit)],
        ),
        "BanditExamples.v": coq_file(
            "The bandits' models have the expected losses of the Python learners",
            ("Generated.Examples", "Bandits.Model"),
            [claim(x) for x in EXAMPLES if x.setting.bandit],
        ),
    }


def inputs() -> list[str]:
    """The games, the mixing scheme, the prior and the comparators that the examples use."""
    definitions = {
        "own_shares": _table([[1.0], *_SHARES]),
        "own_path": f"fun t => nth t {listed(map(str, _PATH))}%nat O",
        "own_prior": f"row {_decimals(np.divide(_PRIOR, sum(_PRIOR)))}",
        "own_mixture": f"row {_decimals(_MIXTURE)}",
        "own_pool": _table(_POOL),
    }
    for name, rows in _GAMES.items():
        definitions[f"{name}_x"] = _table(np.nan_to_num(rows[:, :-1]))
        definitions[f"{name}_y"] = f"row {_decimals(rows[:, -1])}"
        if (awake := Sequence(rows[:, :-1], rows[:, -1]).awake) is not None:
            flags = listed(listed(str(flag).lower() for flag in row) for row in awake)
            definitions[f"{name}_awake"] = f"fun t i => nth i (nth t {flags} []) false"
    return [
        filled([f"Definition {name} :=", f"{text}."]).strip() for name, text in definitions.items()
    ]


def claim(example: Example) -> str:
    """That the model's loss and statistics are Python's, after every trial."""
    given, terms = _in_coq(example)
    matches = [
        filled([f"matches (fun T => {terms[name]})", _decimals(series)])
        for name, series in _in_python(example).items()
    ]
    parts = (example.learner, example.loss, example.prediction, example.against)
    name = identifier(".".join(filter(None, parts)))
    body = " /\\\n".join(matches)
    return f"Example {name} :\n{filled(lets(given))}\n{body}.\nProof. replay. Qed."


def _in_coq(example: Example) -> tuple[dict[str, str], dict[str, str]]:
    """The definitions that set the game up, and the statements' terms for what is measured."""
    if example.learner in gradients.LEARNERS:
        return _on_gradients(example)
    setting, about = example.setting, example.about
    given = {"n": f"{example.sequence.n}%nat"}
    if setting.function.has_outcomes:
        quantile = {"tau": rational(setting.tau)} if setting.tau else {}
        game = {"x": f"{example.game}_x", "y": f"{example.game}_y"}
        given = quantile | {"L": constructor(example.loss)} | given | game
    else:
        given["l"] = f"{example.game}_x"
    given |= {x: f"{to}%nat" if x == "m" else rational(to) for x, to in example.values.items()}
    if setting.bandit:
        return given, bandits.Vocabulary(example.learner, about).meanings
    if example.against:
        given |= {"u": "own_mixture"} if example.against == "mixture" else {"i": f"{_EXPERT}%nat"}
    if example.learner in tracking.LEARNERS and example.loss in CLASSICAL_LOSSES:
        return _of_a_tracker(example, given)
    words = experts.Vocabulary(example.learner, setting, about)
    terms = {x: words.meanings.get(x) or words.term(Formula.of(x).tree) for x in example.measured}
    given |= {"rate": experts.CONSTANT_RATE} if words.has_free_rate else {}
    given |= {"prior": "own_prior"} if words.has_prior else {}
    return given | {x: to for x, to in words.meanings.items() if x not in {"best", *terms}}, terms


def _on_gradients(example: Example) -> tuple[dict[str, str], dict[str, str]]:
    words, tau = gradients.Vocabulary(example.learner, example.about), example.setting.tau
    given = {"tau": rational(tau)} if tau else {}
    given |= {"C": gradients.convex_loss(example.loss), "n": f"{example.sequence.n}%nat"}
    given |= {"x": f"{example.game}_x", "y": f"{example.game}_y"}
    given |= {name: rational(value) for name, value in example.values.items()}
    given |= _MEMBERS[str(example.against)]
    given |= {"prior": "own_prior"} if words.has_prior else {}
    terms = {x: words.meanings.get(x) or words.term(Formula.of(x).tree) for x in example.measured}
    return given | {name: words.meanings[name] for name in ("p", "g")}, terms


def _of_a_tracker(example: Example, given: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    versus = tracking.comparison(example.learner, example.setting, example.about)
    given |= {"r": constructor(example.prediction), "u": constructor(example.update)}
    if "scheme_cost" in example.measured:
        given |= {"shares": "own_shares", "e": "own_path"}
    if example.setting.sleeping:
        given["awake"] = f"{example.game}_awake"
    ends = lets({"t1": f"{_FIRST}%nat", "t2": "T"}) if example.against == "interval" else []
    totals = {"loss": versus.loss, "best": versus.best}
    terms = {name: " ".join([*ends, f"value ({total})"]) for name, total in totals.items()}
    return given, terms | {"scheme_cost": tracking.SCHEME_COST}


def _in_python(example: Example) -> dict[str, Array]:
    """Python's value of all that is measured, on each prefix of the game."""
    learner, game = LEARNERS[example.learner], example.sequence
    formulas = {name: Formula.of(value) for name, value in example.values.items()}
    parameters = Parameters(formulas, {"n": game.n, "T": game.T}, Scheme.from_table(_SHARES))
    if example.setting.bandit:
        return {"loss": _expected_losses(example, parameters)}
    trace = learner.play(example.setting, parameters, game)
    run = PlayedGame(learner, example.setting, parameters, trace, learner.rate)
    candidates, measured = _candidates(example, run), {}
    for name in example.measured:
        quantity = (QUANTITIES | OF_COMPARATORS).get(name) or quantity_of(name, Formula.of(name))
        if isinstance(quantity, Abbreviation):
            quantity = abbreviated(quantity, learner.rate, formulas)
        measured[name] = np.broadcast_to(quantity.value(run, candidates).ravel(), game.T)
    if "best" in measured and example.against is None:  # the least of all, and not the path's
        measured["best"] = trace.best
    return measured


def _expected_losses(example: Example, parameters: Parameters) -> Array:
    """A bandit's loss on each prefix, averaged over every sequence of draws by its probability."""
    game = example.sequence
    arms = np.array([*product(range(game.n), repeat=game.T)]).T
    trials, runs = np.indices(arms.shape)
    forced = Sequence(game.advice[trials], arms + 1.0, loss=LINEAR)
    unused = np.random.default_rng(0)
    weights = LEARNERS[example.learner].play(example.setting, parameters, forced, unused).weights
    assert weights is not None
    chances = weights[trials, runs, arms].prod(axis=0)
    return np.asarray(game.advice[trials, arms].cumsum(axis=0) @ chances)


def _candidates(example: Example, run: PlayedGame) -> Candidates:
    """The member of the example's comparator, on each prefix."""
    T, comparator = run.sequence.T, example.about.comparator
    prefixes = np.arange(1, T + 1)
    if example.against in (None, "path"):
        return Path().follow(run, Partition.along(run.losses, np.resize(_PATH, T)), prefixes)
    sequence = np.take(_POOL, _PATH, axis=0)
    choices = {"mixture": _MIXTURE, "mixture-path": sequence, "mixture-pool": sequence}
    choice = np.array(choices.get(example.against, _EXPERT))
    return comparator.follow(run, comparator.chosen(run, {"t1": _FIRST}, choice), prefixes)


def _decimals(values: Iterable[float]) -> str:
    return listed(np.format_float_positional(value + 0.0, 9, trim="-") for value in values)


def _table(rows: Iterable[Iterable[float]]) -> str:
    return f"table {listed(map(_decimals, rows))}"
