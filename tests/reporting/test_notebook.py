"""What a notebook's user sees."""

import subprocess
import sys
from dataclasses import replace

import pytest

import boundlab
from boundlab.reporting.trials import trial_table
from boundlab.results.result import GameRecord


@pytest.mark.parametrize("first", ["", "boundlab.check"])
def test_modules_are_reached_from_a_bare_import(first):
    code = (
        f"import sys, boundlab; assert 'numpy' not in sys.modules\n{first}\n"
        "boundlab.bounds.bits, boundlab.plots.plot_regret, boundlab.strategies.games"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_results_print_as_the_command_does(cli):
    assert f"{boundlab.prove('x <= x + 1')!r}\n" == cli("prove", "x <= x + 1")[1]
    assert f"{boundlab.worst_case('anytime-hedge')!r}\n" == cli("worst-case", "anytime-hedge")[1]
    (case,) = boundlab.worst_case("anytime-hedge", params={"T": 3})
    assert f"{case!r}\n" == cli("worst-case", "anytime-hedge", "--set", "T=3")[1]
    found = boundlab.sharpen("weighted-majority", "loss <= C*(best + log2(n))", budget=300)
    assert "\n  Lower: C = " in repr(found)
    for upper, shown in ((10 / 3, "3.33334"), (3.1, "3.1")):  # never below what was proved
        text = repr(replace(found, upper=upper))
        assert f" < C <= {shown}:" in text and f"C = {shown} is proved" in text


def test_a_trace_is_one_line():
    trace = boundlab.run("hedge", [[0, 1]], params={"eta": 1})
    assert repr(trace) == "Trace(T=1, n=2, absolute loss: loss=0.5, regret=0.5)"


def test_an_audit_shows_its_tables_and_plots():
    table = {"y": [0, 1, 1], "<i>": [0.1, 0.2, 0.9], "b": [0.5, 0.4, 0.7]}
    shown = boundlab.audit(table, outcome="y", learners="static-expert")._repr_html_()
    assert all(part in shown for part in ("<table>", "<svg", "&lt;i&gt;"))
    assert "<i>" not in shown and "<html" not in shown


def test_an_audit_shows_a_parameter_that_is_no_formula():
    table, params = {"y": [0, 1], "a": [0.1, 0.2]}, {"scheme": lambda t, q: 1 / (t + 1)}
    found = boundlab.audit(table, outcome="y", learners="mixing-past", params=params)
    assert "<code>scheme = your function</code>" in found._repr_html_()


@pytest.mark.parametrize(
    ("advice", "heading", "cell"),
    [([1, 0], "advice", "1 0"), ([1, 0, 0] * 3, "advice (a digit per expert)", "100100100")],
)
def test_binary_advice_does_not_read_as_one_number(advice, heading, cell):
    table = trial_table(GameRecord(n=len(advice), T=1, params={}, advice=[advice], outcomes=[1]))
    assert (table.header[1], table.rows[0][1]) == (heading, cell)
