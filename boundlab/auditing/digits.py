"""How a column of figures is printed."""

import math
from collections.abc import Iterable, Sequence

from boundlab.reporting.documents.document import Math, Text, Typeset

NO_VALUE = "-"
_FEWEST, _MOST = 4, 10  # significant digits
_PLAIN = 1e-5, 1e12  # beyond these sizes a figure has an exponent


def column(values: Sequence[float | None], *, apart: bool = False) -> list[str]:
    """Figures with the same decimals. With `apart`, there are enough to tell the values apart."""
    finite = [x for x in values if x is not None and math.isfinite(x)]
    wanted = len({*_written(finite, finite, _MOST)}) if apart else 0
    enough = (x for x in range(_FEWEST, _MOST + 1) if len({*_written(finite, finite, x)}) >= wanted)
    return _written(values, finite, next(enough))


def _written(values: Iterable[float | None], finite: Sequence[float], digits: int) -> list[str]:
    """The largest has these `digits`, and the smallest keeps three."""
    sizes = [abs(x) for x in finite if x] or [1000.0]
    top, bottom = (math.floor(math.log10(x)) for x in (max(sizes), min(sizes)))
    plain = _PLAIN[0] <= min(sizes) and max(sizes) < _PLAIN[1] and top - bottom < _MOST - 2
    form = f",.{max(0, digits - 1 - top, 2 - bottom)}f" if plain else f"#.{digits}g"
    return [
        NO_VALUE if x is None or math.isnan(x) else format(x, form).rstrip(".") if x else "0"
        for x in values
    ]


def typeset(shown: str) -> Typeset:
    """A figure that a page shows with a true minus sign, and with the sign for infinity."""
    return Typeset(shown, _marked_up)


def _marked_up(shown: str) -> Text:
    if shown == NO_VALUE:
        return "\N{EN DASH}"
    if shown.endswith("inf"):
        return Math(shown.replace("inf", r"\infty"))
    return shown.replace("-", "\N{MINUS SIGN}")
