"""The record of an audit: plain data, which every output reads."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from boundlab._repr import shown_by
from boundlab.auditing.rounds import Rounds
from boundlab.numerics.arrays import Array
from boundlab.results.result import ParameterRecord, Result, Verdict, exit_code


@dataclass(frozen=True, kw_only=True)
class Moment:
    """A claim about logged predictions, after one round. Its numbers are in rescaled units.

    Attributes:
        T: The rounds played so far.
        line: The round's line in the file, or its row from 1.
        where: That place, in words.
        lhs: The left side of the claim.
        rhs: The right side.
        loss: The total loss of the predictions.
        best: The total loss of the comparator.
        k: The comparator's shifts, if the claim counts them.
        m: The comparator's distinct experts, if the claim counts them.

    Example:
        >>> table = {"ann": [1, 0, 1], "ours": [1, 1, 0], "rain": [1, 0, 1]}
        >>> found = boundlab.audit(table, outcome="rain", predictions="ours", claim="regret <= 1.5")
        >>> found.judged.witness.T, found.judged.witness.lhs
        (3, 2.0)
    """

    T: int
    line: int
    where: str
    lhs: float
    rhs: float
    loss: float
    best: float
    k: int | None
    m: int | None


@dataclass(frozen=True, kw_only=True)
class Segment:
    """A stretch of rounds on which the best partition follows one expert.

    Attributes:
        T: Its first round, from 1.
        label: That round's date or name in the table, if it has one.
        expert: The expert's name or, in a sequence of mixtures, the heaviest experts in words.

    Example:
        >>> table = {"ann": [1, 1, 0, 0], "bob": [0, 0, 1, 1], "rain": [1, 1, 1, 1]}
        >>> boundlab.audit(table, outcome="rain", learners="fixed-share").results[0].segments[1]
        Segment(T=3, label=None, expert='bob')
    """

    T: int
    label: str | None
    expert: str


@dataclass(frozen=True, kw_only=True)
class AuditRow:
    """How a learner, or the logged predictions, did over the whole table, in the data's own units.

    Only logged predictions with a claim have the attributes from `verdict` on.

    Attributes:
        learner: The learner's name, or the column of the logged predictions.
        builtin: Whether it is a built-in learner.
        theorem: The name of the theorem that gives the bound, if one does.
        claim: The bound's formula.
        assumptions: What the bound assumes.
        comparator: The kind of comparator, as `against` names it in a check.
        prediction: The rule that turns weights into a prediction.
        update: The rule by which a tracker mixes in its past weights.
        params: Each parameter's "status" and "value", as in `Result.params`.
        loss: The learner's total loss.
        mean_loss: Its mean loss over all the rounds. Under square loss, the RMSE is its root.
        predictions: Its prediction for each round that was played, in the table's own order. With
            no outcome, that is its loss, gain or price relative.
        weights: A row of its weights on the experts for each of those rounds. A log has none.
        basis: What the bound rests on, if that is neither a theorem nor a rule's own claim.
        segments: Where the best partition shifts, and to which expert.
        best: The loss of the best expert or, where `k` is given, of the best partition found.
        regret: `loss` less `best`.
        bound: What the claim allows the regret to be.
        ratio: `regret` over `bound`.
        best_expert: The best expert's name, if the comparator is a single expert.
        k: The shifts of the best partition.
        m: Its distinct experts.
        gain: The learner's total gain, if the cells are gains. A loss is then LO + HI less a gain.
        best_gain: The comparator's total gain, if the cells are gains.
        mixture: Each expert's weight, if the comparator is a mixture.
        blends: Whether the comparator mixes experts, so that `m` counts mixtures.
        interval: The first and the last round, if the comparator is an interval. `loss`, `best` and
            `regret` are then for those rounds.
        optimal: Whether that partition or mixture is known to be the best.
        against: The regret against each expert, over the rounds where it is present.
        curve: T, regret and bound along the way. "static" is the regret to the best single expert,
            and "average" that to the plain average.
        counts: The numbers of shifts and experts that were asked for.
        exactly: Whether the partition had to meet those `counts` exactly.
        reason: Why there is no bound, or why the verdict is inconclusive.
        verdict: The verdict on the claim.
        allowance: How far rounding was allowed to move each prediction.
        tightness: The largest ratio of the claim's smaller side to its larger side.
        closest: The round that gave the `tightness`.
        witness: A round after which the claim fails.
        sides: T, lhs and rhs along the way.
        check: The result that `boundlab.check` would give, without a copy of the table.

    Example:
        >>> table = {"ann": [1, 0, 1], "bob": [0, 0, 1], "rain": [1, 0, 1]}
        >>> (row,) = boundlab.audit(table, outcome="rain", learners=["static-expert"]).results
        >>> row.best_expert, row.best, round(row.regret, 2)
        ('ann', 0.0, 0.25)
    """

    learner: str
    builtin: bool
    theorem: str | None
    claim: str | None
    assumptions: list[str]
    comparator: str
    prediction: str | None
    update: str
    params: dict[str, ParameterRecord]
    loss: float
    mean_loss: float
    best: float
    regret: float | None
    bound: float | None
    ratio: float | None
    best_expert: str | None = None
    k: int | None = None
    m: int | None = None
    optimal: bool = False
    against: dict[str, float]
    curve: dict[str, list[float]] = field(repr=False)
    predictions: Array = field(repr=False, compare=False)
    weights: Array | None = field(default=None, repr=False, compare=False)
    basis: str | None = None
    segments: list[Segment] = field(default_factory=list, repr=False)
    counts: dict[str, int] = field(default_factory=dict)
    gain: float | None = None
    best_gain: float | None = None
    mixture: dict[str, float] | None = None
    blends: bool = False
    interval: list[int] | None = None
    exactly: bool = False
    reason: str | None = None
    verdict: Verdict | None = None
    allowance: float | None = None
    tightness: float | None = None
    closest: Moment | None = None
    witness: Moment | None = None
    sides: dict[str, list[float]] | None = field(default=None, repr=False)
    check: Result | None = field(default=None, repr=False)

    @property
    def label(self) -> str:
        """Its name in the output: its theorem, its learner, or the column that was logged."""
        return self.theorem or self.learner if self.builtin else f"{self.learner} (logged)"

    def __bool__(self) -> bool:
        """False if its claim is refuted or inconclusive."""
        return self.verdict in (None, "proved", "unrefuted")

    def with_check(self, check: Result) -> "AuditRow":
        return replace(
            self, check=check, verdict=check.verdict, reason=check.reason, allowance=check.allowance
        )


@dataclass(frozen=True, kw_only=True)
class Expert:
    """One expert of an audited table.

    Attributes:
        name: Its name in the table.
        present: The number of rounds in which it gave a forecast.
        loss: Its total loss over those rounds.
        gain: Its total gain over them, if the cells are gains.

    Example:
        >>> table = {"ann": [1, 0, 1], "bob": [0, 0, 1], "rain": [1, 0, 1]}
        >>> boundlab.audit(table, outcome="rain").experts[1]
        Expert(name='bob', present=3, loss=1.0, gain=None)
    """

    name: str
    present: int
    loss: float
    gain: float | None = None


@dataclass(frozen=True, kw_only=True)
class Reference:
    """The plain average, the best expert or the best mixture. The first fills the others' gaps.

    Attributes:
        name: Which of these it is.
        mean_loss: Its mean loss over all the rounds.
        expert: The best expert's name.
        mixture: Each expert's weight in the best mixture.

    Example:
        >>> table = {"ann": [1, 0, 1], "bob": [0, 1, 0], "rain": [1, 0, 1]}
        >>> boundlab.audit(table, outcome="rain").references[0]
        Reference(name='plain average', mean_loss=0.25, expert=None, mixture=None)
    """

    name: str
    mean_loss: float
    expert: str | None = None
    mixture: dict[str, float] | None = None


@dataclass(frozen=True, kw_only=True)
class Audit:
    """What `boundlab.audit` found. With a claim, `judged` is its row and `verdict` its verdict.

    It is true unless a claim is refuted or inconclusive.

    Attributes:
        results: A row for the logged predictions, if there are any, and one for each learner.
        source: The name of the table.
        outcome: The column of the outcomes.
        loss: The name of the loss function, or None for a matrix of losses or gains.
        gains: Whether the cells are gains.
        n: The number of experts.
        T: The number of rounds that were played.
        range: The two values that were mapped to 0 and 1, or between which price relatives lie.
        range_given: Whether the user chose that range.
        scale: The number by which that mapping divides each loss.
        skipped: How many rounds were left out, for each reason.
        absences: How many forecasts are missing from the rounds that were played.
        experts: Each expert's name and total loss.
        references: The plain average, the best expert and, if it may be better, the best mixture.
        notes: Remarks on how the table was read.
        rounds: The table's own labels for the rounds, which are the index of `predictions`.

    Example:
        >>> table = {"ann": [1, 0, 1], "ours": [1, 1, 0], "rain": [1, 0, 1]}
        >>> found = boundlab.audit(table, outcome="rain", predictions="ours", claim="regret <= 1.5")
        >>> found.n, found.T, found.verdict
        (1, 3, 'refuted')
    """

    results: list[AuditRow]
    source: str
    outcome: str | None
    loss: str | None
    gains: bool = False
    n: int
    T: int
    range: tuple[float, float]
    range_given: bool
    scale: float
    skipped: dict[str, int]
    absences: int
    experts: list[Expert]
    references: list[Reference]
    notes: list[str]
    rounds: Rounds = field(compare=False)

    @property
    def predictions(self) -> Any:
        """A data frame with a column for each result, and the table's own labels and order."""
        import pandas as pd

        return pd.DataFrame({x.label: x.predictions for x in self.results}, self.rounds.index())

    @property
    def judged(self) -> AuditRow | None:
        return next((result for result in self.results if result.verdict), None)

    @property
    def verdict(self) -> Verdict | None:
        """That of the claim on the logged predictions, if there is one."""
        return None if self.judged is None else self.judged.verdict

    @property
    def exit_code(self) -> int:
        return exit_code(row.check for row in self.results if row.check is not None)

    def __bool__(self) -> bool:
        return self.exit_code == 0

    __repr__ = shown_by("auditing.text", "describe")
    _repr_html_ = shown_by("auditing.report", "audit_html")


def summary_of(record: Audit | AuditRow) -> dict[str, Any]:
    """The fields that JSON has, which leaves out those with an entry for every round."""
    return {each.name: getattr(record, each.name) for each in fields(record) if each.compare}
