"""The report's section on the slides' experiments."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from boundlab.datasets.slides import CURRENT_BEST, LONG_AND_SHORT, TYPICAL, Design
from boundlab.papers.experiments.slides import Experiment, Tracking, Updates
from boundlab.papers.experiments.study import Study
from boundlab.papers.report import findings
from boundlab.papers.report.findings import COLOURS, NAMES, mean_recovery, newcomers, returns
from boundlab.reporting.documents.document import (
    BLACK,
    GREY,
    Block,
    Figure,
    Items,
    Math,
    Paragraph,
    Plot,
    Section,
    Series,
    Table,
    prose,
)


def slides_section(study: Study) -> Section:
    experiments = study.experiments
    setting = (
        "These follow Bousquet and Warmuth's slides, with square loss, Vovk's prediction and "
        r"$\eta = 2$. Every outcome is 0. A typical expert predicts uniformly on "
        f"$[0, {TYPICAL}]$, "
        f"and the current best on $[0, {CURRENT_BEST}]$. The $m$ experts of the pool are the best "
        r"in turn. Unless it is stated, $\alpha = k/(T-1)$, and Decaying Past has $\gamma = 1$. "
        f"Each experiment is one random sequence, from seed {study.seed}."
    )
    if (copies := study.copies) > 1:
        setting += (
            f" To save time and memory, the typical experts come in groups of {copies} that "
            "predict alike; `--independent` draws each one on its own."
        )
    found = [
        findings.static_expert(experiments),
        findings.recovery(experiments),
        findings.memory(experiments),
        findings.long_memory(experiments[-1]),
        findings.updates(study.updates),
        findings.bounds(experiments),
    ]
    blocks: list[Block] = [Paragraph(prose(setting)), Section("Findings", [Items(found)])]
    blocks += [
        Section(f"Experiment {number}: {_subject(e.design)}", list(_experiment(e, number)))
        for number, e in enumerate(experiments, 1)
    ]
    blocks.append(Section("The three updates", _updates(study.updates)))
    return Section("The slides' experiments", blocks, "slides")


def _subject(design: Design) -> str:
    even = len(set(design.sections)) == 1
    return f"a pool of {design.m} experts" if even else "long and short sections"


def _experiment(experiment: Experiment, number: int) -> Iterator[Block]:
    design, best, least = experiment.design, experiment.best[-1], experiment.at_least
    lengths = list(dict.fromkeys(design.sections))
    if best - least <= 1e-5 * best:
        loses = f"loses {best:.2f}"
    else:
        loses = f"that was found loses {best:.2f}, and none loses less than {least:.2f}"
    yield Paragraph(
        prose(
            f"There are $n = {design.n}$ experts and $T = {design.T}$ trials, in sections of "
            f"{findings.listed(lengths)}{' by turns' * (len(lengths) > 1)}. That makes "
            f"$k = {design.k}$ shifts{' (the slides say 30)' * (design == LONG_AND_SHORT)} among "
            f"$m = {design.m}$ experts. The best such partition {loses}."
        )
    )
    yield Figure(
        name=f"experiment-{number}-loss",
        caption=f"Experiment {number}. Each learner's total loss, and its theorem's bound on it. "
        "Static Expert's bound is against the best single expert, and the others' against the best "
        "partition. The faint vertical lines are the shifts.",
        plots=_losses_and_bounds(experiment),
    )
    yield _totals(experiment, number)
    if experiment.sweep:
        yield from _alphas(experiment, number)
        return
    shown = len(experiment.runs[0].log_weights) - 1
    yield Figure(
        name=f"experiment-{number}-weights",
        caption=f"Experiment {number}. The log-weights of {shown} experts of the pool, "
        "and of one outside it.",
        plots=weight_plots(experiment, experiment.runs[1:]),
    )


def _plot(experiment: Experiment, ylabel: str, series: Sequence[Series]) -> Plot:
    return Plot(xlabel="trial", ylabel=ylabel, series=series, marks=experiment.design.starts[1:])


def loss_plot(experiment: Experiment) -> Plot:
    trials = experiment.trials
    series = [
        Series(NAMES[run.learner], trials, run.loss, colour=COLOURS[run.learner])
        for run in experiment.runs
    ]
    best = Series("best partition", trials, experiment.best, colour=BLACK)
    return replace(_plot(experiment, "total loss", [*series, best]), title="Total loss")


def _losses_and_bounds(experiment: Experiment) -> list[Plot]:
    """Two plots on one scale."""
    losses = loss_plot(experiment)
    highest = max(y for run in experiment.runs for y in (*run.loss, *run.bound))
    *learners, best = losses.series
    pairs = zip(learners, experiment.runs, strict=True)
    bounds = [replace(series, y=run.bound, style="dashed") for series, run in pairs]
    return [
        replace(losses, title=title, series=[*series, best], ylim=(0, 1.04 * highest))
        for title, series in (("Measured", learners), ("Bounds", bounds))
    ]


def weight_plots(experiment: Experiment, runs: Sequence[Tracking]) -> list[Plot]:
    """A plot for each run, all on one scale."""
    lowest = min(min(weights) for run in runs for weights in run.log_weights)
    plots = []
    for run in runs:
        *pool, typical = run.log_weights
        series = [
            Series("typical", experiment.trials, typical, colour=GREY),
            *(
                Series(f"expert {i + 1}", experiment.trials, weights, colour=3 + i)
                for i, weights in enumerate(pool)
            ),
        ]
        plot = _plot(experiment, "log-weight", series)
        plots.append(replace(plot, title=NAMES[run.learner], ylim=(1.04 * lowest, -0.04 * lowest)))
    return plots


def _totals(experiment: Experiment, number: int) -> Table:
    design = experiment.design
    return Table(
        name=f"experiment-{number}",
        caption=f"Experiment {number}. Recovery is the mean number of trials after a shift until "
        f"the best expert holds half of the weight. Of the {design.k} shifts, those after which "
        "it never does are missed, and their whole sections count.",
        header=("Learner", "Loss", "Bound", "Recovery, new", "Recovery, returning", "Missed"),
        rows=[
            (
                NAMES[run.learner],
                f"{run.loss[-1]:.1f}",
                f"{run.bound[-1]:.1f}",
                f"{mean_recovery(run, design, newcomers(design)):.1f}",
                f"{mean_recovery(run, design, returns(design)):.1f}",
                str(findings.missed_shifts(run)),
            )
            for run in experiment.runs
        ],
        align="lrrrrr",
    )


def _alphas(experiment: Experiment, number: int) -> Iterator[Block]:
    sweep, away = experiment.sweep, findings.absences(experiment.design)
    yield Figure(
        name=f"experiment-{number}-weights",
        caption=f"Experiment {number}. Short against long memory: the log-weights under Decaying "
        "Past, at several share rates. Expert 1 is the best in the long sections.",
        plots=[
            replace(plot, title=f"\N{GREEK SMALL LETTER ALPHA} = {run.alpha:g}")
            for run, plot in zip(sweep, weight_plots(experiment, sweep), strict=True)
        ],
    )
    yield Table(
        name=f"experiment-{number}-alphas",
        caption=f"Experiment {number}. Decaying Past at several share rates: an expert's mean "
        "log-weight on its return, after each number of trials away, and the mean trials it "
        "needs to recover.",
        header=(Math(r"\alpha"), "Loss", "Bound", *(f"After {t}" for t in away), "Recovery"),
        rows=[
            (
                f"{run.alpha:g}",
                f"{run.loss[-1]:.1f}",
                f"{run.bound[-1]:.1f}",
                *(Math(f"{findings.mean_entry_weight(run, s):z.1f}") for s in away.values()),
                f"{mean_recovery(run, experiment.design, returns(experiment.design)):.1f}",
            )
            for run in sweep
        ],
        align="rrrr" + "r" * len(away),
    )


def _updates(compared: Sequence[Updates]) -> list[Block]:
    about = (
        r"The bounds need only $v_{t+1} \ge \beta_{t+1,q} v^m_q$ for each past posterior $v^m_q$, "
        "so three updates share them. Over a decaying past, Max and Projection take time "
        "quadratic in $T$, and so are compared among fewer experts."
    )
    table = Table(
        name="updates",
        caption="Total loss under each update, on the sections of experiment 1.",
        header=("Scheme", Math("n"), "Mixing", "Max", "Projection"),
        rows=[
            (NAMES[c.learner], str(c.design.n), *(f"{total:.3f}" for total in c.totals.values()))
            for c in compared
        ],
        align="lrrrr",
    )
    return [Paragraph(prose(about)), table]
