"""The one record of a check. Every output reads it, and it is plain data throughout."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict

from boundlab._repr import shown_by

Verdict = Literal["proved", "unrefuted", "refuted", "inconclusive", "error"]


class ParameterRecord(TypedDict):
    """How a parameter got its value. A searched one has none."""

    status: Literal["set", "searched", "defaulted"]
    value: str | None


class ProofRecord(TypedDict):
    """What a proof rests on. A claim that holds for any learner needs no theorem.

    Nor does one about a rule, which has a `schema` and `steps`. Each step is a sentence, as words
    and formulas in turn.
    """

    theorem: str | None
    solver: bool
    schema: NotRequired[str]
    steps: NotRequired[list[list[str]]]


class Departure(TypedDict):
    """The first trial on which a user's code parted from the built-in learner `reference`."""

    trial: int
    predicted: float
    expected: float
    reference: str


class PhaseRecord(TypedDict):
    """The comparator's weight on each column, from trial `first` to `last`, counted from 1."""

    first: int
    last: int
    mixture: list[float]


class ChainStep(TypedDict):
    """The solver's decision on one further step of a claim such as a <= b = c."""

    formula: str
    verdict: Verdict
    reason: str


class ProfilePoint(TypedDict):
    """The largest tightness that the search saw in games of about this size."""

    n: int | float
    T: int | float
    tightness: float


@dataclass(frozen=True, kw_only=True)
class FaultRecord:
    """How a user's code failed in a game, other than by breaking the claim.

    Attributes:
        kind: "crash", "hang", "nan", "simplex", "range", "look-ahead", "mismatch" or "draws".
        message: What went wrong, as a sentence.
        trial: The trial on which it happened, counted from 1, if that is known.
        traceback: The traceback of a crash.

    Example:
        >>> def undecided(advice, outcomes):
        ...     return [float("nan")] * len(outcomes)
        >>> fault = boundlab.check(undecided, "regret <= T", loss="square").witness.fault
        >>> fault.kind, fault.trial
        ('nan', 1)
    """

    kind: str
    message: str
    trial: int | None = None
    traceback: str = ""


@dataclass(frozen=True, kw_only=True)
class GameRecord:
    """One game of a check. A game that showed a `fault` has no predictions and no sides.

    Attributes:
        n: The number of experts.
        T: The number of trials.
        params: The learner's parameters in this game.
        advice: A row for each trial, and a column for each expert. It is NaN where one is absent.
        outcomes: One for each trial. They are 0 under a loss that has none, but for the trials
            on which a bandit's draw was forced.
        arms: The arms that a bandit drew up to its fault, numbered from 0.
        seed: The seed of those draws.
        counts: If it is not None, how many identical experts each column stands for.
        prior: If it is not None, whole numbers in proportion to the experts' prior weights.
        extras: The values of a rule's other variables, each like `advice`. The experts' own
            constants have one row, and a shared value has one column.
        handed: What a learner that shows weights was told: "losses", "gains", "relatives", or the
            name of a rule's input.
        received: Those numbers, in the shape of `advice`.
        predictions: The learner's prediction on each trial.
        losses: The learner's loss on each trial.
        drawn: Whether each loss is an expectation over the learner's draws.
        path: The column that the comparator follows on each trial, numbered from 0.
        mixture: The comparator's weight on each column, if it is a mixture.
        phases: If it is a sequence of mixtures, each "mixture" with its "first" and "last" trial.
        k: The comparator's shifts, if the claim counts them.
        m: Its distinct experts or mixtures, if the claim counts them.
        loss: The learner's total loss.
        best: The comparator's total loss.
        lhs: The left side of the claim as it was written, at the end of the game.
        rhs: The right side.
        values: The claim's sums and other statistics, by name, and the ends t1 and t2 of an
            interval.
        curve: T, loss, best, lhs and rhs at up to 200 prefixes, along the path.
        scheme: The coefficients of a user's mixing scheme, a row for each trial.
        fault: How a user's code failed, if it did.
        departure: The first "trial" on which a user's code parted from the built-in learner
            "reference", with what was "predicted" and "expected".
        evidence: How a witness was confirmed: the "bits" of precision, or the "runs" of a bet.
            It may also name the "edge" of the domain that the game needs, the option to go
            "without_edge", and the line that made a NaN, as "nan_from".

    Example:
        >>> game = boundlab.check("halving", "loss <= best").witness
        >>> game.n, game.T, game.lhs, game.rhs
        (2, 1, 1.0, 0.0)
    """

    n: int
    T: int
    params: dict[str, float]
    advice: list[list[float]]
    outcomes: list[float]
    arms: list[int] | None = None
    seed: int | None = None
    counts: list[int] | None = None
    prior: list[int] | None = None
    extras: dict[str, list[list[float]]] = field(default_factory=dict)
    handed: str | None = None
    received: list[list[float]] | None = None
    predictions: list[float] | None = None
    losses: list[float] | None = None
    drawn: bool = False
    path: list[int] | None = None
    mixture: list[float] | None = None
    phases: list[PhaseRecord] | None = None
    k: int | None = None
    m: int | None = None
    loss: float | None = None
    best: float | None = None
    lhs: float | None = None
    rhs: float | None = None
    values: dict[str, float] = field(default_factory=dict)
    curve: dict[str, list[float]] = field(default_factory=dict)
    scheme: list[list[float]] | None = None
    fault: FaultRecord | None = None
    departure: Departure | None = None
    evidence: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"GameRecord(n={self.n}, T={self.T}, lhs={self.lhs}, rhs={self.rhs}, ...)"


@dataclass(frozen=True, kw_only=True)
class Result:
    """A verdict and all that it rests on. It is true if the claim is proved or unrefuted.

    Attributes:
        verdict: "proved", "unrefuted", "refuted" or "inconclusive", or "error" if none was reached.
        learner: The learner's name.
        builtin: Whether boundlab plays the learner itself, as it does a built-in one or a rule.
        rule: The table that defines the learner, or what it had to `match`, if that is a rule.
        program: Whether `learner` is a command line.
        source: What names the user's code on a command line, if anything does.
        claim: The formula as it was read. It is None for a comparison with `match`, and where code
            was checked only for faults.
        theorem: The name of the theorem that was checked, if the claim is one.
        match: The learner whose predictions the code had to make.
        own_reference: Whether that is the user's own code.
        reference_source: What names that code on a command line, if anything does.
        assumptions: The assumptions as they were read.
        against: The comparator, where the claim's symbols do not imply it.
        loss: The name of the loss function.
        prediction: The rule that turns weights into a prediction.
        update: The rule by which a tracker mixes in its past weights.
        binary_outcomes: Whether outcomes were only 0 or 1.
        range: Where the losses, or the advice and the outcomes, lay.
        gains: Whether the learner was handed gains.
        bandit: Whether it was told only of the arm that it drew.
        sleeping: Whether experts could be absent.
        params: Each parameter's "status" (set, searched or defaulted), and its "value" as text.
        symbols: The meanings of the claim's less usual symbols.
        ranges: The least and the greatest value that each searched parameter took.
        chain: The decision on each further step of a claim such as a <= b = c.
        allowance: How far rounding was allowed to move each prediction of a user's code.
        timeout: The seconds allowed for one call into that code, or None for the default.
        seed: The seed of the search.
        budget: The learner steps that were allowed.
        steps: The learner steps that were spent, up to the first witness.
        tightness: The largest ratio of the claim's smaller side to its larger side.
        proof: For a proved claim, the "theorem" that it follows from, and whether the "solver" is
            trusted as well as Coq. A rule's proof has its "schema" and its "steps" in place of a
            theorem.
        reason: Why the verdict is inconclusive or an error.
        notes: Remarks for the reader.
        expect: "refuted", if the claim was expected to fail.
        games: How many games each adversary supplied.
        undecided: How many games were left open because their best comparator was not found.
        most_experts: The largest n that was played.
        most_trials: The largest T that was played.
        randomised: Whether a user's code was found to draw at random.
        interrupted: Whether Ctrl-C ended the search.
        profile: The largest tightness around each n and T.
        saved: The file that holds the witness, if it was saved.
        closest: The game that gave the `tightness`.
        witness: The game that refutes the claim.
        other_witnesses: A game for each further fault of a user's code.

    Example:
        >>> result = boundlab.check("hedge", "hedge", budget=1000)
        >>> bool(result), result.verdict, result.proof["theorem"]
        (True, 'proved', 'hedge')
        >>> result.params["eta"]["status"]
        'searched'
    """

    verdict: Verdict
    learner: str
    builtin: bool
    rule: dict[str, Any] | None = None
    program: bool = False
    source: str | None = None
    claim: str | None
    theorem: str | None = None
    match: str | None = None
    own_reference: bool = False
    reference_source: str | None = None
    assumptions: list[str] = field(default_factory=list)
    against: str | None = None
    loss: str
    prediction: str | None
    update: str = "mix"
    binary_outcomes: bool
    range: list[float] = field(default_factory=lambda: [0.0, 1.0])
    gains: bool = False
    bandit: bool = False
    sleeping: bool = False
    params: dict[str, ParameterRecord] = field(default_factory=dict)
    symbols: dict[str, str] = field(default_factory=dict)
    ranges: dict[str, list[float]] = field(default_factory=dict)
    chain: list[ChainStep] = field(default_factory=list)
    allowance: float | None = None
    timeout: float | None = None
    seed: int = 0
    budget: int = 0
    steps: int = 0
    tightness: float | None = None
    proof: ProofRecord | None = None
    reason: str | None = None
    notes: list[str] = field(default_factory=list)
    expect: str | None = None
    games: dict[str, int] = field(default_factory=dict)
    undecided: int = 0
    most_experts: int = 0
    most_trials: int = 0
    randomised: bool = False
    interrupted: bool = False
    profile: list[ProfilePoint] = field(default_factory=list)
    saved: str | None = None
    closest: GameRecord | None = None
    witness: GameRecord | None = None
    other_witnesses: list[GameRecord] = field(default_factory=list)

    @property
    def witnesses(self) -> list[GameRecord]:
        """The `witness`, if there is one, and then the others."""
        return [self.witness, *self.other_witnesses] if self.witness else []

    def __bool__(self) -> bool:
        """True if proved or unrefuted, so that `assert check(...)` can fail."""
        return self.verdict in ("proved", "unrefuted")

    @property
    def exit_code(self) -> int:
        """0 for a pass, 1 for a failure, 2 for an error, 3 if nothing was tested."""
        faults = {game.fault.kind for game in self.witnesses if game.fault}
        # A crash says nothing of a claim or a match, so it is not the refutation that was expected.
        beside_the_point = (self.claim or self.match) and faults - {"mismatch", "draws"}
        return exit_code_of(self.verdict, None if beside_the_point else self.expect)

    __repr__ = shown_by("reporting.terminal", "describe")
    _repr_html_ = shown_by("reporting.report", "result_html")


def exit_code_of(verdict: str, expect: str | None = None) -> int:
    """The exit code for a verdict. If a refutation is expected, passing and failing swap."""
    failed = (verdict == "refuted") != (expect == "refuted")
    return {"error": 2, "inconclusive": 3}.get(verdict, int(failed))


def exit_code(results: Iterable[Result]) -> int:
    """The exit code for several results: an error comes first, and a failure second."""
    codes = {result.exit_code for result in results}
    return next((code for code in (2, 1, 3) if code in codes), 0)
