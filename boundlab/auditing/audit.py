"""An audit from end to end."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any

import numpy as np

from boundlab.advice import option
from boundlab.auditing import baselines
from boundlab.auditing.logged import log_problem, logged_row, unless_excused
from boundlab.auditing.record import Audit, AuditRow
from boundlab.auditing.references import references
from boundlab.auditing.rounds import Rounds
from boundlab.auditing.scaled_data import ScaledData
from boundlab.auditing.tables.forecasts import Forecasts
from boundlab.auditing.tables.layout import Layout, Table
from boundlab.auditing.tables.read import read_forecasts
from boundlab.auditing.units import units_for
from boundlab.bounds.theorem import GradientTheorem, Theorem
from boundlab.checking.bases import require_one_base
from boundlab.checking.options import Given, stated, takes
from boundlab.core.losses import LINEAR, loss_named
from boundlab.core.setting import Setting
from boundlab.errors import BoundlabError
from boundlab.formulas import Formula, canonical_name
from boundlab.formulas.bases import equations, require_no_base
from boundlab.formulas.formula import FormulaLike
from boundlab.formulas.spelling import bare, constant_name
from boundlab.formulas.symbols import SYMBOLS, of_kind
from boundlab.formulas.tree import GRADIENT
from boundlab.learners.rules.rule import Rule
from boundlab.problem.bindings import names_a_theorem
from boundlab.problem.letters import ON_A_TRIAL
from boundlab.problem.problem import Problem
from boundlab.problem.question import ClaimOptions, Question
from boundlab.problem.settings import quantile_of
from boundlab.usercode.tolerance import DEFAULT_TOLERANCE


@dataclass(frozen=True, kw_only=True)
class AuditOptions(ClaimOptions):
    """The options that only `audit` takes, apart from those of the table's `Layout`."""

    learners: Sequence[str | Rule] = ()
    range: Sequence[float] | None = None
    gains: bool = False
    allowance: float | None = None


@dataclass(frozen=True, kw_only=True)
class AuditQuestion(AuditOptions, Question):
    """What is asked of a table."""

    @property
    def is_typed(self) -> bool:
        return self.claim is not None and not names_a_theorem(self.claim)

    def name_of(self, typed: str) -> str:
        """A letter such as R, once it has a value, is no longer a spelling of a symbol.

        A total keeps its spelling, which must agree with the claim's.
        """
        own = constant_name(typed) or canonical_name(typed) in of_kind("total")
        return bare(typed) if self.is_typed and own else canonical_name(typed)

    @property
    def renamed(self) -> dict[str, str]:
        """The user's own letters in a claim that is typed out."""
        if not self.is_typed:
            return {}
        pairs = {name: canonical_name(str(to)) for name, to in self.params.items()}
        return {name: to for name, to in pairs.items() if to in (*SYMBOLS, *ON_A_TRIAL)}


def run_audit(source: Any, layout: Layout, question: AuditQuestion) -> Audit:
    _require_uses(layout, question)
    layout, question = _settle_cells(layout, question)
    values = question.params.keys() - question.renamed.keys()
    params = {question.name_of(name): question.params[name] for name in sorted(values)}
    named = baselines.theorems_named(question.learners)
    judging = question.claim is not None
    _require_slopes(question, named)
    loss = question.loss or _default_loss(layout, question, params, named)
    theorems: Sequence[baselines.Bounded] = [baselines.on_gradients(x, loss, params) for x in named]
    function = loss_named(loss, quantile_of(params.get("tau")) if loss == "pinball" else None)
    table = read_forecasts(source, layout)
    units = units_for(table, loss, question.range, judging, question.gains)
    scored = replace(question, loss=loss, range=units.ends)
    log, taken = _log(layout, scored, params, theorems, loss)
    game, notes = units.game(table), [*table.notes]
    if not theorems and not judging:
        theorems, left_out = baselines.usual_learners(loss, game.T)
        notes += left_out
    data = ScaledData(game.scored_by(function), table.experts, units, Rounds.of(table))
    chosen = _baselines(theorems, params, taken, data)
    own = [_judged(log, data, table, question)] if log else []
    return Audit(
        results=[*own, *map(data.played, chosen)],
        source=table.advice.origin.source,
        outcome=table.outcomes.origin.columns[0] if table.outcomes else None,
        loss=None if loss == LINEAR.name else loss,
        gains=question.gains,
        n=game.n,
        T=game.T,
        range=(units.low, units.high),
        range_given=question.range is not None,
        scale=units.scale,
        skipped=table.skipped,
        absences=data.present.size - int(np.count_nonzero(data.present)),
        experts=data.experts(),
        references=references(data),
        notes=notes,
        rounds=data.rounds,
    )


def _baselines(
    theorems: Sequence[baselines.Bounded],
    params: Mapping[str, Any],
    taken: set[str],
    data: ScaledData,
) -> list[baselines.Baseline]:
    """Each learner, with its share of `params`. The log has `taken` some, and none may be left."""
    loss, game = data.loss, data.game
    shares = [baselines.share_of(params, baselines.read_by(theorem, loss)) for theorem in theorems]
    for name in sorted(params.keys() - taken.union(*shares)):
        listed = ", ".join(theorem.name for theorem in theorems)
        raise BoundlabError(f"{name} is set, but none of these uses it: {listed}.")
    chosen = [
        baselines.baseline(theorem, share, loss, game.n, game.T, data.units.ends)
        for theorem, share in zip(theorems, shares, strict=True)
    ]
    require_no_base(x for each in chosen for x in equations(each.problem.claim.params))
    return chosen


def _judged(log: Problem, data: ScaledData, table: Forecasts, question: AuditQuestion) -> AuditRow:
    """The row of the logged predictions. Its verdict may not depend on the base of a bare log."""

    def row_of(problem: Problem) -> AuditRow:
        row = logged_row(problem, data, table, question.claim is not None)
        if row.verdict != "refuted":
            return row
        may_widen, cited = question.allowance is None, not question.is_typed
        return unless_excused(row, problem, data, table, may_widen=may_widen, cited=cited)

    row = row_of(log)
    require_one_base(log, row.verdict, lambda other: row_of(other).verdict)
    return row


def _require_uses(layout: Layout, question: AuditQuestion) -> None:
    if question.claim is not None and layout.predictions is None:
        raise BoundlabError(
            f"A claim is judged on logged predictions: give {option('predictions')}. To see a "
            f"built-in learner beside one of its theorems, name it in {option('learners')}."
        )
    if question.claim is None and (
        question.assume or question.against or question.sleeping or question.allowance is not None
    ):
        raise BoundlabError(
            f"{option('assume')}, {option('against')}, {option('sleeping')} and "
            f"{option('allowance')} apply only to a claim. Give {option('claim')}."
        )


def _settle_cells(layout: Layout, question: AuditQuestion) -> tuple[Layout, AuditQuestion]:
    """Losses and gains have the linear loss. Like price relatives, they have no outcome."""
    if layout.losses and question.gains:
        raise BoundlabError(f"Give {option('losses', True)} or {option('gains', True)}, not both.")
    if layout.losses or question.gains:
        if question.loss not in (None, LINEAR.name):
            cells = "gains" if question.gains else "losses"
            raise BoundlabError(
                f"A matrix of {cells} needs no loss function. Leave out {option('loss')}, or "
                f"{option(cells)}."
            )
        question = replace(question, loss=LINEAR.name)
    bare_cells = question.loss is not None and not loss_named(question.loss).has_outcomes
    return replace(layout, losses=bare_cells), question


def _require_slopes(question: AuditQuestion, theorems: Sequence[Theorem | Rule]) -> None:
    """An audit's range is where the data are scaled from, so it cannot keep a slope finite."""
    claim = question.claim
    named = [] if claim is None or question.is_typed else [baselines.claim_named(claim)]
    typed = re.search(rf"\b{GRADIENT.name}\b", str(claim))
    needed = typed or any(isinstance(x, GradientTheorem) for x in (*theorems, *named))
    loss = loss_named(question.loss or "square").name
    setting = Setting(loss, str(question.params.get("prediction")), False)
    if needed and setting.function.has_outcomes and setting.why_no_gradient:
        raise BoundlabError(
            f"A gradient needs a finite slope on every forecast that an audit allows, and {loss} "
            f"loss does not have one. Use {option('loss', 'square')}, absolute or pinball."
        )


def _default_loss(
    layout: Layout,
    question: AuditQuestion,
    params: Mapping[str, Any],
    theorems: Sequence[Theorem | Rule],
) -> str:
    """That of the theorem that judges the log, or else one that suits the learners."""
    cited = question.claim is not None and not question.is_typed
    loss = _usual_loss(theorems)
    log = _log(layout, replace(question, range=None), params, theorems, loss)[0] if cited else None
    loss = log.setting.loss if log else loss
    if loss == "portfolio":
        raise BoundlabError(f"That theorem is for price relatives: give {option('loss', loss)}.")
    return "absolute" if loss == LINEAR.name else loss


def _usual_loss(theorems: Sequence[Theorem | Rule]) -> str:
    taken = [x.losses_taken if isinstance(x, Rule) else x.losses for x in theorems]
    if ("portfolio",) in taken:
        return "portfolio"
    return "square" if all({"square", "linear"} & {*each} for each in taken) else "zero-one"


def _log(
    layout: Layout,
    question: AuditQuestion,
    params: Mapping[str, Any],
    theorems: Sequence[baselines.Bounded],
    loss: str,
) -> tuple[Problem | None, set[str]]:
    """The problem for the logged predictions, and which of `params` it reads."""
    if layout.logged is None:
        return None, set()
    own, claim = {}, question.claim
    if claim is not None:
        letters = {name: own_name for name in params if (own_name := constant_name(name))}
        constants = {
            letters.get(name, name)
            for name in params
            if name in letters or canonical_name(name) not in SYMBOLS
        }
        claim = (
            Formula.of(claim, constants=constants, renamed=question.renamed | letters, claim=True)
            if question.is_typed
            else baselines.claim_named(claim)
        )
        reads = {*claim.symbols} if isinstance(claim, Formula) else baselines.read_by(claim, loss)
        others = {
            name
            for t in theorems
            for name in baselines.share_of(params, baselines.read_by(t, loss))
        }
        own = baselines.share_of(params, reads | (params.keys() - others))
    own |= baselines.share_of(params, {"tau"} if loss == "pinball" else set())
    against = "mixture" if claim is None and loss == "portfolio" else question.against
    asked = replace(question, params=own | question.renamed, against=against)
    tolerance = DEFAULT_TOLERANCE if question.allowance is None else question.allowance
    problem = log_problem(layout.logged, asked, tolerance)
    return problem, {*own}


@dataclass(frozen=True)
class _FirstArgument:
    """A base class of its own puts `table` before the fields that `Layout` declares."""

    table: "Table"


@dataclass(frozen=True)
class _AuditArguments(Layout, AuditOptions, _FirstArgument):
    outcomes: "Table | None" = None
    _: KW_ONLY
    claim: "FormulaLike | None" = None


@takes(_AuditArguments)
def audit(given: Given) -> Audit:
    """Set regret beside its bounds, on a table of real forecasts.

    A wide table has a column for each expert. A long one has a row for each forecast, and needs
    `round`, `expert` and `forecast`. A column is given by its name, or by its number from 1.

    Args:
        table: A file's path, a data frame, a mapping of names to columns, or an array.
        outcomes: A second table or a Series, if the first does not have the outcomes.
        params: A number or a formula for some parameters and symbols, as in `check`.
        assume: Inequalities that narrow the `claim`.
        against: The comparator of the `claim`: "expert", "path", "pool", "interval", "mixture",
            "mixture-path" or "mixture-pool".
        sleeping: Whether the totals and sums of the `claim` run over only those rounds in which the
            comparator gave a forecast. Otherwise an absent expert is charged the predictions' loss.
        loss: The loss function. The default is square loss, if the learners allow it. Under
            "portfolio" the cells are price relatives, and under "linear" they are losses.
        learners: The built-in learners to run, or their theorems. The default suits the loss.
        range: The two values that map to 0 and 1. The default is (0, 1) if the data lie there,
            and otherwise their own range.
        gains: Whether the cells are gains, so that there is no outcome.
        allowance: How far rounding may have moved the `predictions`, as a share of the range.
        outcome: The column that says what happened.
        join: The columns on which to join two tables, each as "COL" or "COL=COL". The default is
            their dates.
        row_by_row: Whether to match the rows of two tables as they stand.
        where: Read only the rows with these values, as in {"quantile": 0.5}.
        experts: The experts to use. The default is every column of forecasts.
        round: The column that names each round, in a long table or in two tables.
        expert: In a long table, the column that says who made the forecast.
        forecast: In a long table, the column of forecasts.
        predictions: A system's own logged predictions: a column, a number for each row, or a
            Series, which is joined on its index. With no outcome, these are the system's own
            losses, gains or price relatives.
        losses: Whether the cells are losses, so that there is no outcome.
        time: A column of dates or numbers, in whose order the rounds are played.
        file_order: Whether to play the rounds as they stand, whatever the dates.
        duplicates: What to do with several forecasts by one expert in one round: "mean", "first",
            "last" or "error". In a wide table, "keep" plays every row.
        sheet: The sheet to read, if a workbook has several.
        header: Whether a file's first row names the columns, where that is in doubt.
        decimal: A file's decimal mark, "." or ",".
        dates: How dates are written: "day-first", "month-first" or "year-first".
        missing: The numbers that stand for a missing value, such as -999, or "none".
        claim: An inequality or a theorem's name, to judge the `predictions` by.

    Returns:
        Each learner's loss, regret, bound, predictions and weights.
        With a `claim`, it has a `verdict` too.

    Raises:
        BoundlabError: If the table cannot be read, or has more than one reading.

    Example:
        >>> table = {"ann": [0.9, 0.2, 0.7], "bob": [0.4, 0.5, 0.1], "rain": [1, 0, 1]}
        >>> (row,) = audit(table, outcome="rain", learners=["static-expert"]).results
        >>> row.best_expert, row.regret <= row.bound
        ('ann', True)
    """
    table, options = given.pop("table"), stated(given)
    layout = {f.name: options.pop(f.name) for f in fields(Layout) if f.name in options}
    if isinstance(options.get("learners"), str | Rule):
        options["learners"] = [options["learners"]]
    return run_audit(table, Layout(**layout), AuditQuestion(**options))
