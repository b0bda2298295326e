"""The report's rows of the speed table. The baseline needs the repository's history."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from benchmarks.timing import children_time

BASELINE = "370e500"  # the commit whose report was one document


@cache
def _run(*options: str, source: str = "") -> tuple[float, float]:
    """Processor seconds, and the most gigabytes that all its processes held at once."""
    environment = os.environ | ({"PYTHONPATH": source} if source else {})
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "boundlab", "report", "--jobs", "2", *options]
        start, most = children_time(), 0
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                most = max(most, sum(member.memory_info().rss for member in family))
            time.sleep(0.2)
    assert process.returncode == 0
    return children_time() - start, most / 1e9


@cache
def _baseline() -> float:
    archive = subprocess.check_output(
        ["git", "archive", BASELINE, "boundlab"], cwd=Path(__file__).parents[1]
    )
    with tempfile.TemporaryDirectory() as source:
        subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", source], check=True)
        return _run(source=source)[0]


def main_report() -> tuple[float, float]:
    return _run("--no-catalogue")[0], _baseline()


def both_documents() -> tuple[float, float]:
    return _run()[0], _baseline()


def memory() -> tuple[float, None]:
    return _run()[1], None
