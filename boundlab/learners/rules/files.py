"""Files of rules: a TOML table for each, under its name."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from boundlab.errors import BoundlabError, unknown
from boundlab.learners.rules.rule import Rule

MAX_FILE_BYTES = 1 << 20


def names_rules(source: object) -> bool:
    """Whether this is FILE.toml or FILE.toml:NAME."""
    return isinstance(source, str) and (source.endswith(".toml") or ".toml:" in source)


@lru_cache(maxsize=4)
def _parsed(text: str) -> dict[str, Any]:
    """Each rule of a file is read by itself, so the tables are kept. They must not be changed."""
    return tomllib.loads(text)


def _tables(file: str, root: Path | None) -> dict[str, dict[str, Any]]:
    path = (root or Path()) / file
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"a file of rules may have {MAX_FILE_BYTES:,} bytes")
        tables = _parsed(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise BoundlabError(f"Cannot read {file}: {error}.") from None
    if not tables or not all(isinstance(table, dict) for table in tables.values()):
        raise BoundlabError(f"In {file}, put each rule under its name, as in [my-rule].")
    return tables


def rules_in(source: str, root: Path | None = None) -> list[str]:
    """FILE.toml:NAME for each rule that `source` names."""
    if not source.endswith(".toml"):
        return [source]
    return [f"{source}:{name}" for name in _tables(source, root)]


def read_rule(source: str, root: Path | None = None) -> Rule:
    """The rule FILE.toml:NAME, or the only one in FILE.toml."""
    source, *others = rules_in(source, root)
    if others:
        raise BoundlabError(f"This file has several rules. Name one, as in {source}.")
    stem, _, name = source.rpartition(".toml:")
    if name not in (tables := _tables(f"{stem}.toml", root)):
        raise unknown("rule", name, tables)
    try:
        return Rule(source, **tables[name])
    except BoundlabError as error:
        raise BoundlabError(f"{source}: {error}") from None


@cache
def built_in_rules() -> dict[str, dict[str, Any]]:
    """The tables of the built-in learners that are rules, with their formulas still unread."""
    return _tables("catalogue.toml", Path(__file__).parent)
