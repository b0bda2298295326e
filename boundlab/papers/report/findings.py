"""What the slides say, tested on the experiments. Every verdict is computed from the data."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from boundlab.datasets.slides import Design
from boundlab.papers.experiments.slides import Experiment, Tracking, Updates
from boundlab.reporting.documents.document import BLACK, GREY, Strong, Text, prose

NAMES = {
    "static-expert": "Static Expert",
    "fixed-share": "Fixed Share",
    "uniform-past": "Uniform Past",
    "decaying-past": "Decaying Past",
    "share-theta": "Share-theta",
    "subset-fixed-share": "Fixed Share in every subset",
}
COLOURS = dict(zip(NAMES, (GREY, 1, 2, 0, 3, BLACK), strict=True))
VERDICTS = (
    "A claim is proved if it is, or follows from, a theorem that Coq has checked. It is refuted by "
    "a witness: a game on which ball arithmetic separates its two sides. It is unrefuted if it "
    "has only survived a search, and inconclusive if nothing could be tested."
)


def listed(words: Sequence[object]) -> str:
    *first, last = map(str, words)
    return f"{', '.join(first)} and {last}" if first else last


def among(flags: Sequence[bool]) -> str:
    """The experiments of which something is true."""
    numbers = [number for number, flag in enumerate(flags, 1) if flag]
    if len(numbers) in (0, len(flags)):
        return "every experiment" if numbers else "no experiment"
    return f"experiment{'s' * (len(numbers) > 1)} {listed(numbers)}"


def _finding(statement: str, tests: Sequence[bool], evidence: str) -> Text:
    """A statement of the slides, whether all, some or none of its tests passed, and the numbers."""
    if all(tests):
        verdict = Strong("Confirmed.", "good")
    else:
        verdict = Strong("Partly so.", "unsure") if any(tests) else Strong("Not found.", "bad")
    return Strong(statement), " ", verdict, " ", prose(evidence)


def newcomers(design: Design) -> range:
    """The sections, after the first, whose expert has not been the best before."""
    return range(1, design.m)


def returns(design: Design) -> range:
    """The sections whose expert has been the best before."""
    return range(design.m, design.k + 1)


def mean_recovery(run: Tracking, design: Design, sections: Sequence[int]) -> float:
    """The mean trials until a section's expert has half the weight, or all if it never does."""
    return fmean(design.sections[s] if (t := run.recovery[s]) is None else t for s in sections)


def missed_shifts(run: Tracking) -> int:
    """The shifts after which the new best expert never came to hold half of the weight."""
    return run.recovery[1:].count(None)


def mean_entry_weight(run: Tracking, sections: Sequence[int]) -> float:
    """The mean log-weight of each section's expert on the section's first trial."""
    return fmean(run.entry[section] for section in sections)


def _each(values: Sequence[float], digits: int = 0) -> str:
    """The values as a list in a sentence, such as "1, 2 and 3"."""
    return listed([f"{value:z.{digits}f}" for value in values]).replace("-", "\N{MINUS SIGN}")


def static_expert(experiments: Sequence[Experiment]) -> Text:
    static, shared = ([e.runs[i] for e in experiments] for i in (0, 1))
    pairs = zip(static, shared, strict=True)
    worse = [missed_shifts(a) > missed_shifts(b) and a.loss[-1] > b.loss[-1] for a, b in pairs]
    return _finding(
        "Static Expert does not recover.",
        worse,
        f"Of {_each([e.design.k for e in experiments])} shifts in the three experiments, it missed "
        f"{_each([*map(missed_shifts, static)])}: the new best expert never came to hold half of "
        f"the weight. Fixed Share missed {_each([*map(missed_shifts, shared)])}. Static Expert "
        f"lost {_each([run.loss[-1] for run in static])}, and Fixed Share "
        f"{_each([run.loss[-1] for run in shared])}. So it is worse on both counts in "
        f"{among(worse)}.",
    )


def recovery(experiments: Sequence[Experiment]) -> Text:
    back = [
        [mean_recovery(run, e.design, returns(e.design)) for run in e.runs[1:]] for e in experiments
    ]
    new = [
        [mean_recovery(run, e.design, newcomers(e.design)) for run in e.runs[1:]]
        for e in experiments
    ]
    shared, uniform, decaying = zip(*back, strict=True)
    return _finding(
        "Mixing recovers faster when an expert returns.",
        [mixing < plain for plain, *mixed in back for mixing in mixed],
        f"A returning expert regained half of the weight in a mean of {_each(shared)} trials under "
        f"Fixed Share, {_each(uniform)} under Uniform Past, and {_each(decaying)} under Decaying "
        "Past. For an expert who is new, both were slower than Fixed Share in "
        f"{among([min(mixed) > plain for plain, *mixed in new])}.",
    )


def memory(experiments: Sequence[Experiment]) -> Text:
    levels = [
        [mean_entry_weight(run, returns(e.design)) for run in e.runs[1:]] for e in experiments
    ]
    shared, uniform, decaying = zip(*levels, strict=True)
    return _finding(
        "Past good experts remain at a higher level.",
        [mixing > plain for plain, *mixed in levels for mixing in mixed],
        f"On its return, an expert's mean log-weight was {_each(shared, 1)} under Fixed Share, "
        f"{_each(uniform, 1)} under Uniform Past, and {_each(decaying, 1)} under Decaying Past.",
    )


def absences(design: Design) -> dict[int, list[int]]:
    """The sections where an expert returns, grouped by the trials it was away, longest first."""
    away = {s: sum(design.sections[s - design.m + 1 : s]) for s in returns(design)}
    lengths = sorted(set(away.values()), reverse=True)
    return {length: [s for s in away if away[s] == length] for length in lengths}


def long_memory(experiment: Experiment) -> Text:
    sweep, (longest, sections) = experiment.sweep, next(iter(absences(experiment.design).items()))
    levels = [mean_entry_weight(run, sections) for run in sweep]
    best = min(sweep, key=lambda run: run.loss[-1])
    return _finding(
        "A larger share rate gives better long-term memory.",
        [later > earlier for earlier, later in pairwise(levels)],
        rf"In experiment 3, at $\alpha$ = {listed([f'{run.alpha:g}' for run in sweep])}, Decaying "
        f"Past gave an expert who had been away for {longest} trials a mean log-weight of "
        f"{_each(levels, 1)}. Its total loss was {_each([run.loss[-1] for run in sweep])}, so "
        rf"least at $\alpha = {best.alpha:g}$.",
    )


def updates(compared: Sequence[Updates]) -> Text:
    def times(update: str) -> str:
        return _each([c.totals[update] / c.totals["mix"] for c in compared], 2)

    cases = listed([f"{NAMES[c.learner]} at $n = {c.design.n}$" for c in compared])
    apart = max(abs(c.totals["projection"] / c.totals["max"] - 1) for c in compared)
    return Strong("Max and Projection. "), prose(
        f"For {cases}, the Max Update lost {times('max')} times as much as the Mixing Update. "
        f"The Projection Update's loss was within {apart:.2%} of the Max Update's."
    )


def bounds(experiments: Sequence[Experiment]) -> Text:
    ends = [[run.bound[-1] for run in e.runs[1:]] for e in experiments]
    worse = [min(mixed) > plain for plain, *mixed in ends]
    better = [max(mixed) < plain for plain, *mixed in ends]
    less = [max(r.loss[-1] for r in e.runs[2:]) < e.runs[1].loss[-1] for e in experiments]
    broken = [
        any(a > b for run in e.runs + e.sweep for a, b in zip(run.loss, run.bound, strict=True))
        for e in experiments
    ]
    return Strong(f"The mixing bounds are worse than Fixed Share's in {among(worse)}. "), (
        f"They are better in {among(better)}. " * any(better)
        + f"The two mixing learners themselves lost less than Fixed Share in {among(less)}. "
        + (f"A bound was broken in {among(broken)}." if any(broken) else "Every bound held.")
    )
