"""The checks under [tool.boundlab] in pyproject.toml."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import msgspec

from boundlab.checking.catalogue import catalogue_requests
from boundlab.checking.options import CheckOptions
from boundlab.checking.outcomes import error_result
from boundlab.checking.request import Request, errors_at
from boundlab.errors import BoundlabError, unknown
from boundlab.isolation.timeouts import DEFAULT_TIMEOUT
from boundlab.problem.question import assignments
from boundlab.results.result import Result
from boundlab.results.store import DEFAULT_STORE
from boundlab.usercode.command import Command

Table = dict[str, Any]

# The options that hold Python objects are written as text in a file, or not at all.
_AS_TEXT = {
    "learner": str,
    "command": str | list[str],
    "claim": str,
    "match": str,
    "certificate": str,
    "set": Table | str | list[str],
    "assume": str | list[str],
    "adversaries": str | list[str],
    "expect": str,
}
_ONLY_IN_PYTHON = ("params", "sequences", "store")
_CHECK_TYPES: Table = {
    option.name.replace("_", "-"): option.type
    for option in fields(CheckOptions)
    if option.name not in _ONLY_IN_PYTHON
} | _AS_TEXT
_TOP_TYPES = _CHECK_TYPES | {"checks": list[Table], "catalogue": bool}
_SPELLINGS = {
    "params": "set",
    "assumptions": "assume",
    "adversary": "adversaries",
    "check": "checks",
    "catalog": "catalogue",
}
_FOR_THE_CATALOGUE = ("seed", "budget")


def configured_requests(folder: Path, overrides: Mapping[str, Any]) -> list[Request | Result]:
    """The checks in the pyproject.toml nearest to `folder`. `overrides` replace its keys.

    A check that is written wrongly, or whose program cannot start, is returned as an error result.
    """
    path = _nearest(folder)
    shown, root = os.path.relpath(path), Path(os.path.relpath(path.parent))
    table = _read(path, shown)
    with errors_at(f"{shown}, [tool.boundlab]"):
        defaults = _checked(table, _TOP_TYPES)
        checks, catalogue = defaults.pop("checks", []), defaults.pop("catalogue", False)
        if not (checks or catalogue):
            raise BoundlabError("It lists no check. Add one under [[tool.boundlab.checks]].")
        if not checks and (idle := sorted(defaults.keys() - {*_FOR_THE_CATALOGUE})):
            raise BoundlabError(f"{idle[0]} is a default for listed checks, and there are none.")
    requests: list[Request | Result] = []
    for number, check in enumerate(checks, 1):
        try:
            with errors_at(place := f"{shown}, check {number}"):
                requests.append(
                    _request(_checked(check, _CHECK_TYPES), defaults, overrides, root, place)
                )
        except BoundlabError as error:
            named = defaults | check
            written = Request(
                learner=str(named.get("command") or named.get("learner", place)),
                claim=named.get("claim"),
            )
            requests.append(error_result(error, written))
    if "timeout" in defaults | dict(overrides) and not any(
        isinstance(request, Result) or request.runs_users_code for request in requests
    ):
        raise BoundlabError(f"A timeout is for your own code, and {shown} lists none.")
    if catalogue:
        options = {k: v for k, v in {**defaults, **overrides}.items() if k in _FOR_THE_CATALOGUE}
        store, place = root / DEFAULT_STORE, f"{shown}, the catalogue"
        requests += catalogue_requests(**options, store=store, place=place)
    return requests


def _nearest(folder: Path) -> Path:
    for parent in (folder, *folder.parents):
        if (path := parent / "pyproject.toml").is_file():
            return path
    raise BoundlabError(
        "There is no pyproject.toml here or above to list the checks. "
        "Name one: boundlab check LEARNER CLAIM."
    )


def _read(path: Path, shown: str) -> Table:
    try:
        tools = tomllib.loads(path.read_text(encoding="utf-8")).get("tool")
    except (OSError, ValueError) as error:
        raise BoundlabError(f"Cannot read {shown}: {error}.") from None
    if not (isinstance(tools, dict) and isinstance(table := tools.get("boundlab"), dict)):
        raise BoundlabError(
            f"{shown} has no [tool.boundlab] table. List checks under [[tool.boundlab.checks]], "
            "or name one: boundlab check LEARNER CLAIM."
        )
    return table


def _checked(table: Table, types: Table) -> Table:
    """The table with each key in its documented spelling, and each value of its type."""
    checked: Table = {}
    for written, given in table.items():
        if (key := _SPELLINGS.get(written, written.replace("_", "-"))) not in types:
            raise unknown("key", written, types)
        if key in checked:
            raise BoundlabError(f"{key} is given twice, in two spellings.")
        try:
            value = msgspec.convert(given, types[key])
        except msgspec.ValidationError as error:
            raise BoundlabError(f"{written} cannot be {given!r}. {error}.") from None
        if key in ("set", "assume", "adversaries") and type(value) is str:
            value = [value]
        checked[key] = assignments(value) if key == "set" and type(value) is list else value
    if {"learner", "command"} <= checked.keys():
        raise BoundlabError("Give a learner or a command, not both.")
    return checked


def _request(
    own: Table, defaults: Table, overrides: Mapping[str, Any], root: Path, place: str
) -> Request:
    """A check's own `set` adds to the default one. Any other key replaces its default."""
    keys = {**defaults, **own, **overrides}
    keys["params"] = defaults.get("set", {}) | keys.pop("set", {})
    if (command := keys.pop("command", None)) is not None and "learner" not in own:
        keys["learner"] = Command(command, timeout=keys.get("timeout", DEFAULT_TIMEOUT), cwd=root)
    if "learner" not in keys:
        raise BoundlabError('It needs a learner, such as learner = "file.py:name", or a command.')
    options = {key.replace("-", "_"): value for key, value in keys.items()}
    request = Request(**options, root=root, store=root / DEFAULT_STORE, place=place)
    return (
        request if request.runs_users_code or "timeout" in own else replace(request, timeout=None)
    )
