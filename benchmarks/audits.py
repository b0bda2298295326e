"""Audits of long tables of 10 experts. Each row gives (our seconds, the baseline's)."""

from functools import partial

import numpy as np

import boundlab
from benchmarks.timing import seconds
from boundlab.auditing.tables.layout import Layout
from boundlab.auditing.tables.read import read_forecasts
from boundlab.numerics.arrays import Array


def with_gaps() -> tuple[float, float]:
    advice, outcomes = _table(10**6)
    gaps = np.where(np.random.default_rng(1).random(advice.shape) < 0.1, np.nan, advice)
    ours, whole = (seconds(partial(boundlab.audit, x, outcomes)) for x in (gaps, advice))
    return ours, whole


def with_ml_poly() -> tuple[float, float]:
    """The longest table that gets every default learner."""
    audit = partial(boundlab.audit, *_table(10**5))
    others = ["static-expert", "fixed-share", "uniform-past"]
    return seconds(audit), seconds(partial(audit, learners=others))


def unused_columns() -> tuple[float, None]:
    """Reading 500,000 rows, where each unused column must be searched for periods."""
    advice, outcomes = _table(500_000)
    numbers = np.random.default_rng(1).integers(1000, size=(len(outcomes), 22))
    table, layout = {"y": outcomes, "x": advice, "other": numbers}, Layout(outcome="y", experts="x")
    return seconds(partial(read_forecasts, table, layout)), None


def _table(T: int, n: int = 10) -> tuple[Array, Array]:
    rng = np.random.default_rng(0)
    outcomes = rng.random(T)
    errors = rng.normal(0, np.linspace(0.1, 0.2, n), (T, n))
    return (outcomes[:, None] + errors).clip(0, 1), outcomes
