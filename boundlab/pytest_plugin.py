"""The pytest plugin. Every pytest run loads it, so it imports nothing until it is needed."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

    import pytest

    from boundlab.results.result import Result

_OPTIONS = {
    "seed": ("N", "The seed of each check that names none."),
    "budget": ("STEPS", "The budget of each check that names none."),
    "report": ("FILE", "Write a report of all checks, as .html or .tex."),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("boundlab")
    for name, (metavar, text) in _OPTIONS.items():
        group.addoption(f"--boundlab-{name}", metavar=metavar, help=text)
        parser.addini(f"boundlab_{name}", text, default=None, type=_ini_type(name))


def _ini_type(name: str) -> Any:
    """The type of an ini key. pytest has the type "int" only from version 8.4."""
    import pytest

    return "int" if name != "report" and pytest.version_tuple >= (8, 4) else "string"


def pytest_configure(config: pytest.Config) -> None:
    from boundlab.checking.defaults import STACK, Defaults

    numbers = {name: _number(config, name, least) for name, least in (("seed", 0), ("budget", 1))}
    options = {name: value for name, value in numbers.items() if value is not None}
    record = None
    if path := _report_path(config):
        config.pluginmanager.register(report := _Report(config, path))
        record = report.results.extend
    STACK.append(defaults := Defaults(options, config.rootpath, record))
    config.add_cleanup(lambda: STACK.remove(defaults))


def _misuse(message: str) -> Exception:
    import pytest

    return pytest.UsageError(message)


def _number(config: pytest.Config, name: str, least: int) -> int | None:
    try:
        typed = config.getoption(f"boundlab_{name}")
        given = config.getini(f"boundlab_{name}") if typed is None else typed
        value = None if given in (None, "") else int(given)
    except (TypeError, ValueError) as error:
        raise _misuse(f"boundlab's {name} must be a whole number: {error}") from None
    if value is not None and value < least:
        raise _misuse(f"boundlab's {name} must be at least {least}, not {value}.")
    return value


def _report_path(config: pytest.Config) -> Path | None:
    typed, configured = config.getoption("boundlab_report"), config.getini("boundlab_report")
    if not (typed or configured):
        return None
    path: Path = config.invocation_params.dir / typed if typed else config.rootpath / configured
    if path.suffix.lower() not in (".html", ".tex"):
        raise _misuse(f"boundlab's report must end in .html or .tex, not {path.name}.")
    from boundlab.errors import BoundlabError
    from boundlab.reporting.report import require_report_file

    try:
        require_report_file(path)
    except BoundlabError as error:
        raise _misuse(str(error)) from None
    return path


class _Report:
    """Gathers the results, from xdist's workers too, and writes them once."""

    def __init__(self, config: pytest.Config, path: Path) -> None:
        self.config, self.path = config, path
        self.results: list[Result] = []
        self.outcome = "no check was run, so no report was written"
        if config.pluginmanager.hasplugin("xdist"):
            config.pluginmanager.register(_FromWorkers(self.results))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self.results:
            return
        import pickle

        if hasattr(self.config, "workeroutput"):
            self.config.workeroutput["boundlab"] = pickle.dumps(self.results)
            return
        from boundlab.errors import BoundlabError
        from boundlab.reporting.report import write_report
        from boundlab.results.serial import dumps

        self.results.sort(key=lambda result: (result.learner, str(result.claim), dumps([result])))
        try:
            write_report(self.path, self.results)
            self.outcome = f"wrote {self.path}"
        except BoundlabError as error:
            self.outcome, session.exitstatus = str(error), session.exitstatus or 4

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.write_line(f"boundlab: {self.outcome}")


class _FromWorkers:
    """Receives the results of xdist's workers. pytest refuses this hook without xdist."""

    def __init__(self, results: list[Result]) -> None:
        self.results = results

    def pytest_testnodedown(self, node: Any) -> None:
        import pickle

        if sent := getattr(node, "workeroutput", {}).pop("boundlab", None):
            self.results.extend(pickle.loads(sent))
