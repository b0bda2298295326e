"""The start-up rows of the speed table. Each gives (our seconds, the baseline's or None)."""

import subprocess
import sys
import tempfile

from benchmarks.timing import children_time

_RUNS = 5


def show_help() -> tuple[float, float]:
    """The whole of `boundlab --help`, against a whole process that imports SymPy."""
    return command("--help"), _process("-c", "import sympy")


def import_plugin() -> tuple[float, float]:
    """Importing the pytest plugin in a fresh interpreter, against importing SymPy."""
    return _import("boundlab.pytest_plugin"), _import("sympy")


def prove_simple_claim() -> tuple[float, None]:
    """The whole command, for a true bound on Weighted Majority."""
    return _check("loss <= 3*(m_star + log2(n))", status=0), None


def refute_simple_claim() -> tuple[float, None]:
    """The whole command, for a false one."""
    return _check("loss <= 2.41*(m_star + ln(n))", status=1), None


def command(*arguments: str, status: int = 0) -> float:
    return _process("-m", "boundlab", *arguments, status=status)


def _check(claim: str, status: int) -> float:
    return command("check", "weighted-majority", claim, status=status)


def _run(*arguments: str, status: int = 0) -> str:
    with tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=empty, capture_output=True, text=True)
    if done.returncode != status:
        raise RuntimeError(f"{command} exited with {done.returncode}: {done.stderr}")
    return done.stdout


def _process(*arguments: str, status: int = 0) -> float:
    """The least processor time of several runs."""

    def once() -> float:
        before = children_time()
        _run(*arguments, status=status)
        return children_time() - before

    return min(once() for _ in range(_RUNS))


def _import(module: str) -> float:
    script = f"from time import process_time as t; s = t(); import {module}; print(t() - s)"
    return min(float(_run("-c", script)) for _ in range(_RUNS))
