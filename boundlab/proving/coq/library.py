"""The Coq files that come with boundlab, and a project that holds just those it needs."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from boundlab.errors import BoundlabError
from boundlab.files import write_atomically
from boundlab.proving.coq.algebra import NotExportedError
from boundlab.proving.coq.syntax import identifier

_PACKAGE = Path(__file__).parents[2]
# A wheel holds proofs/ inside the package, and a checkout holds it alongside.
PROOFS = _PACKAGE / "proofs" if (_PACKAGE / "proofs").is_dir() else _PACKAGE.parent / "proofs"
_FOLDERS = (PROOFS, PROOFS / "Rules", Path(__file__).with_name("prelude"))
_HEAD = "# A certificate of boundlab. The last file ends in the claim.\n-Q . Boundlab\n\n"
_REQUIRE = re.compile(r"^(?:From (\S+) )?Require (?:Import |Export )?(.*?)\.$", re.M | re.S)


def module_of(theorem: str) -> str:
    """The module of proofs/ that proves a theorem of the catalogue."""
    for path in sorted(PROOFS.glob("*/Theorems.v")):
        if re.search(rf"Theorem {identifier(theorem)}_proof\b", path.read_text(encoding="utf-8")):
            return f"{path.parent.name}.{path.stem}"
    raise NotExportedError(f"{PROOFS} holds no proof of {theorem}.")


def _with_library(last: str, modules: Mapping[str, str]) -> dict[str, str]:
    """The file of the module `last` and all that it requires, from `modules` or the library."""
    texts: dict[str, str] = {}

    def add(module: str) -> None:
        if (file := _file(module)) not in texts:
            text = modules.get(module) or source(file)
            for required in _required(text):
                add(required)
            texts[file] = text

    add(last)
    return texts


def write_with_library(folder: Path, last: str, modules: Mapping[str, str]) -> None:
    """Write the module `last` and all that it requires."""
    write_listed(folder, _with_library(last, modules), _HEAD, _HEAD)


def schema_text(schema: str, folder: Path = PROOFS) -> str:
    """A schema's file in `folder`, with the files that define what its theorems say."""
    files = (*folder.glob("*.v"), *folder.glob("Rules/*.v"))
    modules = {path.stem: path.read_text(encoding="utf-8") for path in files}
    return "".join(_with_library(schema.title(), modules).values())


def write_listed(folder: Path, texts: Mapping[str, str], head: str, mark: str) -> None:
    """Write the files, and a `_CoqProject` that lists them after `head`.

    A project that is there already is replaced only if its own starts with `mark`. No file is
    replaced that is not a certificate's.
    """
    project = folder / "_CoqProject"
    if project.is_file() and not project.read_bytes().startswith(mark.encode()):
        raise BoundlabError(f"{folder} holds another Coq project. Name a folder of its own.")
    listed = project.read_bytes().splitlines() if project.is_file() else []
    for file, text in texts.items():
        if (path := folder / file).is_file() and file.encode() not in listed:
            # The last certificate does not list a file that only an earlier one needed.
            old = path.read_bytes()
            if old != text.encode() and not (listed and b"Boundlab" in old):
                raise BoundlabError(
                    f"This would overwrite {path}, which is no part of a certificate. Name a "
                    "folder of its own."
                )
    for file, text in texts.items():
        write_atomically(folder / file, text)
    write_atomically(project, head + "".join(f"{file}\n" for file in texts))


def _file(module: str) -> str:
    return f"{module.replace('.', '/')}.v"


def source(file: str) -> str:
    """The text of a Coq file that comes with boundlab."""
    for folder in _FOLDERS:
        if (folder / file).is_file():
            return (folder / file).read_text(encoding="utf-8")
    raise NotExportedError(f"{PROOFS} has no file {file}.")


def _required(text: str) -> Iterator[str]:
    """The modules that a file requires, apart from the standard library's."""
    for root, names in _REQUIRE.findall(text):
        for name in names.split():
            library, _, module = (f"{root}.{name}" if root else name).partition(".")
            if library == "Boundlab":
                yield module
