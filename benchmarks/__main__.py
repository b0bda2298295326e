"""Measure each row of the speed tables beside its baseline: python -m benchmarks [WORD]

It prints two Markdown tables, or their rows that contain WORD, and exits with 1 on a missed target.
"""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_SIZES = ((20_000, 10), (2000, 1000), (2000, 10_000), (200, 100_000))


@dataclass(frozen=True)
class Row:
    """With a `baseline`, the target is the least ratio of it to ours. Without, it is our most."""

    work: str
    measure: Callable[[], tuple[float, float | None]]
    target: float
    baseline: str = ""
    unit: str = "s"


def rows() -> Iterator[Row]:
    from benchmarks import (
        audits,
        claims,
        comparators,
        learners,
        loops,
        report,
        search,
        startup,
        worst_case,
    )

    slides = "T = 6000, n = 20000"
    yield Row(f"Decaying Past, {slides}", learners.decaying_past, 30, "the direct sum")
    for n, target in ((10, 2), (1000, 40)):
        for name in ("hedge", "static-expert", "fixed-share", "uniform-past"):
            yield Row(
                f"`{name}`, T = {10**6 // n}, n = {n}",
                partial(learners.long_run, name, n),
                target,
                "river",
            )
    for title, n in zip([*loops.COSTLY] * 2, (10, 10, 100, 1000), strict=True):
        measure = partial(loops.against_its_loop, title, 1000, n)
        yield Row(f"a run of {title}, T = 1000, n = {n}", measure, 1, "its own loop")
    yield Row(
        f"every partition, {slides}", comparators.judge_every_partition, 10, "the table at k = 29"
    )
    yield Row(
        "best partitions for every k, T = 1400, n = 10", comparators.partitions_for_every_k, 0.1
    )
    best = "`best_partition`, k = 20, n = 100"
    yield Row(f"{best}, T = 20000", comparators.one_partition, 2, "back-pointers")
    yield Row(f"{best}, T = 200000", comparators.partition_growth, 0.8, "10 times T = 20000")
    yield Row("search, 400,000 steps of small games", search.small_games, 20, "a NumPy loop")
    for shape in ("predicting", "weighing", "whole_sequence"):
        measure = getattr(search, f"overhead_{shape}")
        yield Row(f"check of NumPy code, {shape.replace('_', ' ')}", measure, 0.5, "the code alone")
    yield Row("check of a pure-Python bandit", search.overhead_bandit, 0.5, "the code alone")
    yield Row("search on the rule `ml-prod`", search.rule_against_class, 5, "a NumPy class")
    for name in search.WITH_POOLS:
        yield Row(f"check of `{name}`", partial(search.pool_against_expert, name), 0.4, "`hedge`")
    for name in search.WITH_POOLS:
        measure = partial(search.unproved_pool_against_expert, name)
        yield Row(f"3 searches of `{name}`, unproved", measure, 0.4, "of `hedge`")
    yield Row("check of pure-Python code", search.pure_python_learner, 10)
    for who, learner in claims.LEARNERS.items():
        for letter, claim in claims.WITH_SUMS.items():
            measure = partial(claims.with_sums, learner, claim)
            yield Row(f"check of {who}, with a sum in `{letter}`", measure, 0.5, "a plain claim")
    for bound in ("5*ln(n*t2)", "5*sqrt(t2 - t1 + 1)"):
        measure = partial(claims.intervals, f"regret <= {bound}")
        yield Row(f"intervals, T = 400000, `{bound}`", measure, 0.5, "10 times T = 40000")
    yield Row("an audit of 1,000,000 rows with 10% gaps", audits.with_gaps, 1 / 1.5, "no gaps")
    yield Row("an audit of 100,000 rows", audits.with_ml_poly, 0.5, "without `ml-poly`")
    yield Row("an audit's table, with 22 unused columns", audits.unused_columns, 1)
    yield Row("`boundlab --help`", startup.show_help, 3, "importing SymPy")
    yield Row("importing the pytest plugin", startup.import_plugin, 10, "importing SymPy")
    yield Row("a claim proved, the whole command", startup.prove_simple_claim, 3)
    yield Row("a claim refuted, the whole command", startup.refute_simple_claim, 3)
    yield Row(
        "`worst-case`, n <= 64, best <= 5", partial(worst_case.solved, "weighted-majority"), 60
    )
    yield Row("`sharpen` Weighted Majority", worst_case.sharpened, 30)
    whole = f"all of it at {report.BASELINE}"
    yield Row("`boundlab report`, the main report", report.main_report, 4, whole)
    yield Row("`boundlab report`, both documents", report.both_documents, 1, whole)
    yield Row("`boundlab report`, peak memory", report.memory, 2, unit="GB")


def runs() -> Iterator[tuple[str, Callable[[int, int], tuple[float, float]]]]:
    """Each learner, and what times it and its own loop at a given T and n."""
    from benchmarks import feedback, loops, rules

    for title in loops.LOOPS:
        yield f"{title} on losses", partial(loops.against_its_loop, title)
    for name in feedback.ON_ADVICE | feedback.VOTERS | feedback.BANDITS:
        given = "arms" if name in feedback.BANDITS else "advice"
        yield f"`{name}` on {given}", partial(feedback.against_its_loop, name)
    for name in feedback.UNDER_LOG_LOSS:
        yield f"`{name}` under log loss", partial(feedback.under_log_loss, name)
    for name in rules.NAMES:
        yield f"the rule `{name}`", partial(rules.against_its_loop, name)


def _print_runs(word: str) -> bool:
    """Whether a target was missed."""
    sizes = " | ".join(f"T = {T}, n = {n}" for T, n in _SIZES)
    print(f"\n| a run of | {sizes} |\n|---|{'---|' * len(_SIZES)}")
    missed = False
    for title, measure in (run for run in runs() if word in f"a run of {run[0]}"):
        times = [measure(T, n) for T, n in _SIZES]
        cells = (f"{a * 1000:.3g} ms, {b / a:.2f}{', missed' * (a > b)}" for a, b in times)
        print(f"| {title} | {' | '.join(cells)} |", flush=True)
        missed |= any(ours > theirs for ours, theirs in times)
    return missed


def _print_rows(word: str) -> bool:
    """Whether a target was missed."""
    print("| work | boundlab | baseline | ratio | target |\n|---|---|---|---|---|")
    missed = False
    for row in (row for row in rows() if word in row.work):
        ours, theirs = row.measure()
        if theirs is None:
            met, cells = ours <= row.target, ["", "", f"{row.target:g} {row.unit}"]
        else:
            met = theirs / ours >= row.target
            cells = [f"{row.baseline}, {theirs:.3g} s", f"{theirs / ours:.3g}", f"{row.target:.3g}"]
        mark = "" if met else ", missed"
        print(f"| {row.work} | {ours:.3g} {row.unit} | {' | '.join(cells)}{mark} |", flush=True)
        missed |= not met
    return missed


def main(word: str = "") -> int:
    os.environ |= _ONE_THREAD  # before NumPy is loaded
    return int(_print_rows(word) | _print_runs(word))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
