"""Having Coq check proofs/, and recording which statements it accepted."""

import json
import os
import re
import subprocess
from collections.abc import Collection
from pathlib import Path

from boundlab.bounds.catalogue import THEOREMS
from boundlab.errors import BoundlabError
from boundlab.files import write_atomically
from boundlab.proving.coq.examples import replays
from boundlab.proving.coq.library import PROOFS, schema_text
from boundlab.proving.coq.statements import SCHEMAS, statements, whole_statement
from boundlab.proving.coq.syntax import identifier
from boundlab.proving.kernel import digest
from boundlab.proving.lemmas import LEMMAS

# What the standard library builds its real numbers on. Coq lists an admitted proof beside them.
STANDARD_AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "Classical_Prop.classic",
    "FunctionalExtensionality.functional_extensionality_dep",
}


def with_proofs(folder: Path) -> set[str]:
    """The theorems for which someone has written a proof. Coq has yet to accept it."""
    text = "".join(path.read_text(encoding="utf-8") for path in folder.glob("*/Theorems.v"))
    written = set(re.findall(r"Theorem (\w+)_proof\b", text))
    return {name for name in THEOREMS if identifier(name) in written}


def record(proved: Collection[str], folder: Path = PROOFS) -> str:
    """The text of checked.json: a digest for each of these theorems, and every lemma and schema."""
    texts = {name: str(whole_statement(THEOREMS[name])) for name in THEOREMS if name in proved}
    texts |= {lemma.name: lemma.statement for lemma in LEMMAS}
    texts |= {f"Rules/{name}.v": schema_text(name, folder) for name in SCHEMAS}
    return json.dumps({name: digest(text) for name, text in texts.items()}, indent=2) + "\n"


def recheck(folder: Path, record_file: Path) -> None:
    """Write the statements, build the proofs, and only then record what was checked."""
    proved = with_proofs(folder)
    for name, text in (statements(proved) | replays()).items():
        path = folder / "Generated" / name
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            write_atomically(path, text)  # an untouched file is not compiled again
    _run(folder, "coq_makefile", "-f", "_CoqProject", "-o", "Makefile")
    _run(folder, "make", f"-j{os.cpu_count() or 1}")
    listed = _run(folder, "coqc", "-Q", ".", "Boundlab", "Generated/Check.v")
    if others := axioms(listed) - STANDARD_AXIOMS:
        raise BoundlabError(f"The proofs assume {', '.join(sorted(others))}, so none is recorded.")
    write_atomically(record_file, record(proved, folder))


def axioms(output: str) -> set[str]:
    """The names that any `Print Assumptions` listed."""
    listed = output[output.index("Axioms:\n") :]
    return set(re.findall(r"^(?!Axioms:$|Closed under )\S+", listed, re.MULTILINE))


def _run(folder: Path, *command: str) -> str:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        raise BoundlabError(f"{command[0]} is not installed, so no proof is recorded.") from None
    if done.returncode:
        raise BoundlabError(f"Coq refused the proofs, so none is recorded.\n{done.stderr}")
    return done.stdout
