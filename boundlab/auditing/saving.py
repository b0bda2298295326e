"""The learners' predictions as a text file."""

import re
from pathlib import Path

from boundlab.auditing.record import Audit
from boundlab.auditing.tables.raw_table import is_number, label_of
from boundlab.errors import BoundlabError
from boundlab.files import require_replaceable, write_atomically
from boundlab.learners import LEARNERS
from boundlab.learners.rules.files import built_in_rules

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_DIGITS = "%.14g"  # the rest is rounding, from rescaling there and back


def separator_for(path: Path) -> str:
    if path.suffix.lower() not in _SEPARATORS:
        raise BoundlabError(f"{path} must end in .csv or .tsv.")
    return _SEPARATORS[path.suffix.lower()]


def require_own_table(path: Path) -> None:
    """Only an earlier table of predictions is replaced. Its header names a learner."""
    separator_for(path)
    names = "|".join(map(re.escape, (*LEARNERS, *built_in_rules())))
    learner = rf"[,\t]({names})(\.[\w.-]+)?[,\t\n]|\.toml|\(logged\)"
    require_replaceable(path, rf"\A[^\n]*({learner})")


def save_predictions(path: Path, audit: Audit) -> None:
    table = audit.predictions.reset_index(allow_duplicates=True)
    for column in range(table.shape[1] - len(audit.results)):
        if (cells := table.iloc[:, column]).dtype.kind not in "Miu":  # pandas writes those well
            table.isetitem(column, cells.map(_as_text, na_action="ignore"))
    header = [*map(_as_text, table.columns)]
    text = table.to_csv(
        sep=separator_for(path),
        header=header,
        index=False,
        float_format=_DIGITS,
        lineterminator="\n",
    )
    write_atomically(path, text)


def _as_text(cell: object) -> str:
    """An apostrophe keeps a spreadsheet from running the text as a formula."""
    text = label_of(cell)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) and not is_number(text) else text
