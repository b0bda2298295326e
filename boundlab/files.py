"""Writing files: never over someone else's, and so that a reader never sees a part."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from boundlab.errors import BoundlabError


def require_apart(outputs: Mapping[str, Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """No option's output may replace an input or another output, under any name or link."""
    taken = {path: "an input" for path in inputs if path}
    for flag, path in outputs.items():
        if path is None:
            continue
        for other, what in taken.items():
            linked = path.exists() and other.exists() and path.samefile(other)
            if linked or path.resolve() == other.resolve():
                raise BoundlabError(f"{flag} {path} would overwrite {what}. Name another file.")
        taken[path] = f"the file of {flag}"


def require_replaceable(path: Path, mark: str) -> None:
    """A file may be replaced if it is empty, or has the pattern that marks boundlab's output."""
    try:
        text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    except OSError as error:
        raise BoundlabError(f"Cannot write {path}: {error.strerror}.") from error
    if text and not re.search(mark, text):
        raise BoundlabError(
            f"This would overwrite {path}, which is not an earlier output of its kind. Move that "
            "file away, or write to another place."
        )


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write `content` to `path`, making its folder if need be."""
    target = path.resolve()  # a link is followed, not replaced
    draft = target.parent / f".{uuid4().hex}.tmp"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise BoundlabError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
