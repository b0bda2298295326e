"""How many bits it takes to name a partition, and how the tracking bounds compare with that.

The formulas are in nats, like the costs of the theorems. The functions give bits unless asked.
"""

import math
from numbers import Integral
from typing import Literal

import numpy as np
from flint import fmpz

from boundlab.bounds import tracking
from boundlab.bounds.catalogue import THEOREMS
from boundlab.bounds.theorem import CostTheorem, claim_of
from boundlab.core.claim import Claim
from boundlab.core.partition import feasible
from boundlab.errors import BoundlabError, unknown
from boundlab.formulas import Formula

Unit = Literal["bits", "nats"]

# Where the shifts are.
BOUNDARY_BITS = Formula.of(tracking.BOUNDARY_BITS)
# The slides' counts, for any partition and for one from a pool. Both leave out the first expert.
PARTITION_BITS = Formula.of(tracking.PARTITION_BITS)
POOL_BITS = Formula.of(tracking.POOL_BITS)
# Mixing pays for the places of the shifts, and again for how far back each one looks.
BOUNDARIES_TWICE = POOL_BITS + BOUNDARY_BITS

MOST_BITS = 10**7  # of an exact count
LARGEST_SIZE = 10**300  # of n, T, k and m, which the logarithms take as floats
LARGEST_POOL = 10**12  # for the logarithm of the exact count
_MOST_WORK = 10**9  # for a Stirling number: its terms times their bits
_ANY_EXPERTS = Formula.of("ln(binomial(T - 1, k)) + ln(n) + k*ln(n - 1)")
_ONE_POOL = Formula.of("ln(binomial(T - 1, k)) + ln(binomial(n, m)) + ln(m)")
_NATS = {"bits": math.log(2), "nats": 1.0}


def partition_bits(*, n: int, T: int, k: int, unit: Unit = "bits") -> float:
    """The slides' count of the bits that name a partition with k shifts.

    Args:
        n: The number of experts.
        T: The number of trials.
        k: The number of shifts.
        unit: "bits" or "nats".

    Returns:
        k log n + log C(T, k).

    Example:
        >>> round(partition_bits(n=20_000, T=1400, k=6), 1)
        138.9
    """
    return _evaluate(PARTITION_BITS, unit, n=n, T=T, k=k)


def pool_bits(*, n: int, T: int, k: int, m: int, unit: Unit = "bits") -> float:
    """The slides' count of the bits that name a partition from a pool of m experts.

    Args:
        n: The number of experts.
        T: The number of trials.
        k: The number of shifts.
        m: The number of experts in the pool.
        unit: "bits" or "nats".

    Returns:
        log C(n, m) + k log m + log C(T, k).

    Example:
        >>> round(pool_bits(n=20_000, T=1400, k=6, m=3), 1)
        103.0
    """
    return _evaluate(POOL_BITS, unit, n=n, T=T, k=k, m=m)


def boundaries_twice_bits(*, n: int, T: int, k: int, m: int, unit: Unit = "bits") -> float:
    """`pool_bits` with the boundaries encoded twice: the main part of the mixing bounds.

    Args:
        n: The number of experts.
        T: The number of trials.
        k: The number of shifts.
        m: The number of experts in the pool.
        unit: "bits" or "nats".

    Returns:
        log C(n, m) + k log m + 2 log C(T, k).

    Example:
        >>> round(boundaries_twice_bits(n=20_000, T=1400, k=6, m=3), 1)
        156.2
    """
    return _evaluate(BOUNDARIES_TWICE, unit, n=n, T=T, k=k, m=m)


def count_partitions(*, n: int, T: int, k: int, m: int | None = None) -> int:
    """Count the paths through the experts that have exactly k shifts.

    Args:
        n: The number of experts.
        T: The number of trials.
        k: The number of shifts.
        m: The number of distinct experts that a path uses, or None for any number.

    Returns:
        The exact number.

    Raises:
        BoundlabError: If it is too large to compute. `log_partitions` goes further.

    Example:
        >>> count_partitions(n=3, T=3, k=2), count_partitions(n=3, T=3, k=2, m=2)
        (12, 6)
    """
    bits = log_partitions(n=n, T=T, k=k, m=m)
    if bits == -math.inf:
        return 0
    if bits > MOST_BITS:
        raise BoundlabError(
            f"That number has {bits:.3g} bits, and the limit is {MOST_BITS}. Use log_partitions."
        )
    n, T, k = int(n), int(T), int(k)
    places = _choose(T - 1, k)
    if m is None:
        return int(places * n * fmpz(n - 1) ** k)
    return int(places * _choose(n, int(m)) * int(m) * _onto(k, int(m) - 1))


def log_partitions(*, n: int, T: int, k: int, m: int | None = None, unit: Unit = "bits") -> float:
    """The logarithm of `count_partitions`, however large that number is.

    Args:
        n: The number of experts.
        T: The number of trials.
        k: The number of shifts.
        m: The number of distinct experts that a path uses, or None for any number.
        unit: "bits" or "nats".

    Returns:
        The logarithm, or -inf if there is no such path.

    Example:
        >>> round(log_partitions(n=2, T=5, k=1), 6)
        3.0
    """
    sizes = _checked(n=n, T=T, k=k, m=1 if m is None else m)
    nats = _nats_in(unit)
    if not feasible(T, n, k, m):
        return -math.inf
    if m is None:
        return float(_ANY_EXPERTS.floats(sizes)) / nats
    return (float(_ONE_POOL.floats(sizes)) + _ln_onto(int(k), int(m) - 1)) / nats


def joins() -> dict[str, Claim]:
    """The inequalities that lead from the sharper tracking theorems to those stated in bits.

    Returns:
        For each theorem in bits, by name, the claim that the cost it weakens is at most its own.

    Example:
        >>> {claim.formula.relation for claim in joins().values()}
        {'<='}
    """
    claims = {}
    for name, theorem in THEOREMS.items():
        if isinstance(theorem, CostTheorem) and theorem.weakens:
            sharper = THEOREMS[theorem.weakens]
            assume = dict.fromkeys((*sharper.assume, *theorem.assume))
            join = Formula.of(f"{sharper.statement} <= {theorem.statement}")
            claims[name] = claim_of(join, tuple(map(Formula.of, assume)))
    return claims


def _choose(total: int, chosen: int) -> fmpz:
    few = min(chosen, total - chosen)
    return fmpz(total - few + 1).rising(few) // fmpz(1).rising(few)


def _onto(k: int, j: int) -> fmpz:
    """j! S(k, j): the ways for k shifts, each to one of j other experts, to visit them all."""
    if j == 1:
        return fmpz(1)
    if j == k:
        return fmpz(1).rising(j)
    if j * k * j.bit_length() > _MOST_WORK:
        raise BoundlabError(
            f"Counting {k} shifts among {j + 1} experts is past the limit of {_MOST_WORK:.0e} on "
            "k * m * log2(m). Use log_partitions."
        )
    return fmpz(1).rising(j) * fmpz.stirling_s2(k, j)


def _ln_onto(k: int, j: int) -> float:
    """The logarithm of `_onto`, which is k! times the coefficient of z^(k-j) in ((e^z - 1)/z)^j.

    Cauchy's integral gives that to full precision from a few points near the saddle.
    """
    if j == k:
        return math.lgamma(j + 1)
    if k / j > math.log(j) + 40:  # at most the fraction j exp(-k/j) of the ways miss an expert
        return k * math.log(j)
    if j > LARGEST_POOL:
        raise BoundlabError(f"m is {j + 1}, and the limit is {LARGEST_POOL:.0e}. Use pool_bits.")
    spare, low, radius = k - j, 0.0, k / j
    for _ in range(100):  # bisect for the saddle, where r/(1 - exp(-r)) = k/j
        middle = (low + radius) / 2
        low, radius = (middle, radius) if middle < -math.expm1(-middle) * k / j else (low, middle)
    points = max(321, 40 * math.sqrt(spare))
    angles = np.arange(-160, 161) * math.tau / points
    z = radius * np.exp(1j * angles)
    terms = j * np.log(np.expm1(z) / z) - 1j * spare * angles
    peak = float(terms.real.max())
    share = np.exp(terms - peak).real.sum() / points
    return math.lgamma(k + 1) + peak - spare * math.log(radius) + math.log(share)


def _evaluate(formula: Formula, unit: Unit, **given: int) -> float:
    sizes = _checked(**given)
    for part, whole in (("k", "T"), ("m", "n")):
        if sizes.get(part, 0) > sizes[whole]:
            raise BoundlabError(f"{part} is {sizes[part]}, but must be at most {whole}.")
    return float(formula.floats(sizes)) / _nats_in(unit)


def _nats_in(unit: Unit) -> float:
    if unit not in _NATS:
        raise unknown("unit", str(unit), _NATS)
    return _NATS[unit]


def _checked(**sizes: int) -> dict[str, int]:
    for name, size in sizes.items():
        least = 0 if name == "k" else 1
        if not isinstance(size, Integral) or not least <= size <= LARGEST_SIZE:
            raise BoundlabError(f"{name} must be an integer from {least} to 1e300, not {size!r}.")
    return sizes
