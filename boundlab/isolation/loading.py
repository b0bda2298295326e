"""Finding the code that `module:name` or `file.py:name` names."""

import hashlib
import importlib
import sys
from contextlib import chdir
from functools import partial, reduce
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

from boundlab.errors import BoundlabError, unknown
from boundlab.isolation.heartbeat import timed
from boundlab.isolation.timeouts import TIMEOUT, is_watched

# The modules that were read from files, which no import statement would find.
FILES: dict[str, Path] = {}
# What this process has imported for a user, by the name and the folder that it was given.
LOADED: dict[tuple[str, Path], ModuleType] = {}


def load(reference: str, root: Path | None = None) -> Any:
    """Import and return the object named. Files and modules are sought in `root`, or its src/."""
    place, _, name = reference.rpartition(":")
    root = (root or Path.cwd()).resolve()
    if place.endswith(".py") and not (root / place).is_file():
        raise BoundlabError(f"There is no file {place}. A learner is written as file.py:name.")
    name_of_module = _module_name(root / place) if place.endswith(".py") else place
    if name_of_module not in sys.modules and is_watched():
        _try_in_child(place, root)
    streams = sys.stdout, sys.stderr
    try:
        with chdir(Path.cwd()):
            module = LOADED[place, root] = _import(place, root)
    finally:
        sys.stdout, sys.stderr = streams
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        public = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise unknown(f"name in {place}:", name, public) from None


def _try_in_child(place: str, root: Path) -> None:
    """Import it in a child first, in case that hangs or ends the process."""
    from boundlab.isolation.watcher import Watcher, can_fork

    watcher = Watcher(TIMEOUT.get(), quiet=True)
    work = partial(_import_and_forget, place, root)
    ending = watcher.in_fork(work) if can_fork() else None
    if ending is None or (ending.doubtful and ending.failed and not ending.interrupted):
        ending = watcher.in_fresh_process(work)
    ending.result()


def _import_and_forget(place: str, root: Path) -> None:
    timed(_import, f"Importing {place}")(place, root)


def _import(place: str, root: Path) -> ModuleType:
    try:
        return from_file(root / place) if place.endswith(".py") else _from_module(place, root)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise BoundlabError(f"Cannot import {place}: {type(error).__name__}: {error}") from error


def _make_importable(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def _from_module(name: str, root: Path) -> ModuleType:
    if (root / "src").is_dir():
        _make_importable(root / "src")
    _make_importable(root)
    return importlib.import_module(name)


def _module_name(path: Path) -> str:
    """A name that depends on the file's path and content, so that an edited file is read afresh."""
    return f"{path.stem}_{hashlib.sha256(bytes(path) + path.read_bytes()).hexdigest()[:12]}"


def from_file(path: Path) -> ModuleType:
    name = _module_name(path)
    if name not in sys.modules:
        packages = [*takewhile(lambda folder: (folder / "__init__.py").is_file(), path.parents)]
        _make_importable(path.parents[len(packages)])
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        module.__package__ = ".".join(folder.name for folder in reversed(packages))
        try:
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        FILES[name] = path
    return sys.modules[name]
