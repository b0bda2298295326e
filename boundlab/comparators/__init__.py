"""What a learner is compared with. Each module lists its own as COMPARATORS."""

from collections.abc import Set

from boundlab.advice import option
from boundlab.comparators.partitions.best import Partitions, best_partition, best_partitions
from boundlab.comparators.partitions.penalty import penalised, penalised_path
from boundlab.comparators.partitions.tables import shift_table
from boundlab.core.comparator import Comparator, Count
from boundlab.core.discovery import by_name, collect
from boundlab.core.partition import Partition
from boundlab.core.quantity import Quantity
from boundlab.errors import BoundlabError, unknown

__all__ = [
    "Partition",
    "Partitions",
    "best_partition",
    "best_partitions",
    "penalised",
    "penalised_path",
    "shift_table",
]

COMPARATORS: dict[str, Comparator] = collect(
    __name__, "COMPARATORS", first=("expert", "shifting", "interval", "mixture", "drifting")
)
COUNTS: dict[str, Count] = by_name(count for each in COMPARATORS.values() for count in each.counts)
# The other quantities that only some comparators have.
OF_COMPARATORS: dict[str, Quantity] = by_name(
    quantity for each in COMPARATORS.values() for quantity in each.quantities
)


def comparator_for(symbols: Set[str], against: str | None = None) -> Comparator:
    """The comparator that is named, or else the first that has all of these `symbols`.

    One that is named gives way only to one that has its counts and more.
    """
    if against is not None and against not in COMPARATORS:
        raise unknown("comparator", str(against), COMPARATORS)
    named = COMPARATORS[against or "expert"]
    mentioned = symbols & {*COUNTS, *OF_COMPARATORS}
    for each in (named, *COMPARATORS.values()):
        widens = named.as_path is not None and each.as_path is not None
        fits = {*named.counts} <= {*each.counts} and mentioned <= each.symbols
        if fits and (each is named or not against or widens):
            return each
    if against:
        lacking = min(mentioned - named.symbols)
        owners = " or ".join(x.name for x in COMPARATORS.values() if lacking in x.symbols)
        raise BoundlabError(
            f"{lacking} has no meaning with {option('against', against)}. It belongs to the "
            f"comparator {owners}."
        )
    raise BoundlabError(f"No one comparator has {' and '.join(sorted(mentioned))}. Leave one out.")
