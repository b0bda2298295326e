"""Results as readable JSON. A saved counterexample is such a file, with one result in it."""

import json
import math
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from boundlab.errors import BoundlabError
from boundlab.results.result import Result

T = TypeVar("T")

# In the second format, a long list may be written as {"runs": [[count, item], ...]}.
FORMAT, PACKED_FORMAT = 1, 2
_WORTH_PACKING = 50  # a list is packed if that leaves out this many items, and half of them
_MOST_CELLS = 10**8
_UNTYPED = ("rule", "evidence")  # a reader could not tell runs from a table in these

# How the floats that strict JSON lacks are written.
_NOT_FINITE = {None: math.nan, "inf": math.inf, "-inf": -math.inf}


def dumps(results: Iterable[Any], **more: Any) -> str:
    """Strict JSON, with each row of numbers on one line. Infinity is "inf", and NaN is null."""
    return _text({"format": FORMAT, "results": list(results), **more}, "") + "\n"


def packed(results: Iterable[Any]) -> str:
    """`dumps`, with long runs of equal trials written once. Without any, the format stays 1."""
    plain = msgspec.to_builtins(list(results))
    shorter = _in_runs(plain)
    if (text := dumps(shorter)) == dumps(plain):
        return text
    return dumps(shorter, format=PACKED_FORMAT)


def _in_runs(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: x if key in _UNTYPED else _in_runs(x) for key, x in value.items()}
    if not isinstance(value, list):
        return value
    if value and isinstance(value[0], dict):
        return [*map(_in_runs, value)]
    runs = [[len(items := [*run]), items[0]] for _, run in groupby(value, repr)]
    return {"runs": runs} if len(value) - len(runs) >= max(_WORTH_PACKING, len(runs)) else value


def _unpacked(runs: Any) -> list[Any]:
    try:
        if all(type(count) is int and count > 0 for count, _ in runs):
            cells = sum(count * (len(x) if isinstance(x, list) else 1) for count, x in runs)
            if cells <= _MOST_CELLS:
                return [item for count, item in runs for _ in range(count)]
    except (TypeError, ValueError):
        pass
    raise ValueError(f'"runs" needs pairs [count, item], for at most {_MOST_CELLS:,} numbers')


def _plain(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    if not math.isfinite(value):
        return None if math.isnan(value) else repr(float(value))
    return int(value) if value in (0, 1) else value


def _text(value: Any, indent: str) -> str:
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if not isinstance(value, dict | list | tuple):
        return json.dumps(_plain(value))
    items, inner = value.values() if isinstance(value, dict) else value, indent + "  "
    if isinstance(value, list) and [*map(type, value)] == [int, list]:  # a run of equal rows
        return f"[{value[0]}, {_text(value[1], indent)}]"
    if all(item is None or isinstance(item, int | float | str) for item in items):
        flat = (
            dict(zip(value, map(_plain, items), strict=True))
            if isinstance(value, dict)
            else [*map(_plain, value)]
        )
        return json.dumps(flat)
    if isinstance(value, dict):
        lines = (f"{inner}{json.dumps(key)}: {_text(item, inner)}" for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    return "[\n" + ",\n".join(inner + _text(item, inner) for item in value) + f"\n{indent}]"


def read_document(path: Path) -> dict[str, Any]:
    """The file's JSON, if it is in a format that this release reads."""
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise BoundlabError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise BoundlabError(f"{path} is not valid JSON: {error}.") from None
    if not isinstance(document, dict) or not {"format", "results"} <= document.keys():
        raise BoundlabError(
            f'{path} is not a file that boundlab wrote: it needs "format" and "results".'
        )
    if document["format"] not in (FORMAT, PACKED_FORMAT):
        raise BoundlabError(
            f"{path} has format {document['format']!r}, and this release reads {FORMAT} and "
            f"{PACKED_FORMAT}. Upgrade boundlab."
        )
    return document


def read_results(path: Path) -> list[Result]:
    entries = read_document(path)["results"]
    try:
        return from_json(list[Result], entries)
    except ValueError as error:
        raise BoundlabError(
            f"{path} is damaged, or holds no results of a check: {error}."
        ) from None


def result_from(entry: object) -> Result:
    return from_json(Result, entry)


def from_json(kind: type[T], data: object) -> T:
    """JSON data as a `kind`. Raises a ValueError that names the place that does not fit."""
    try:
        return msgspec.convert(_with_floats(_type_info(kind), data), kind)
    except msgspec.ValidationError as error:  # not a ValueError in msgspec 0.19
        raise ValueError(error) from None


_type_info: Callable[[type], inspect.Type] = cache(inspect.type_info)


def _with_floats(kind: inspect.Type, data: object) -> object:
    """The data, with "inf", "-inf" and null turned into floats wherever a float is expected.

    This depends on the type, since elsewhere null is None and "inf" is text. It checks nothing.
    """
    match kind, data:
        case inspect.FloatType(), str() | None:
            return _NOT_FINITE.get(data, data)
        case inspect.ListType(item_type=item), list():
            return [x if type(x) in (float, int) else _with_floats(item, x) for x in data]
        case inspect.ListType(), {"runs": runs}:
            return _with_floats(kind, _unpacked(runs))
        case inspect.DictType(value_type=item), dict():
            return {key: _with_floats(item, x) for key, x in data.items()}
        case inspect.DataclassType(fields=known) | inspect.TypedDictType(fields=known), dict():
            types = {field.name: field.type for field in known}
            return {key: _with_floats(types[key], x) for key, x in data.items() if key in types}
        case inspect.UnionType(types=choices), str() | list() | dict():
            return _with_floats(choices[0], data)
    return data
