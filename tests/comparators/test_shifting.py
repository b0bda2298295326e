import numpy as np
import pytest

from boundlab.bounds.theorem import claim_of
from boundlab.comparators.shifting import Pool, counts_along
from boundlab.core.comparator import Query
from boundlab.formulas import Formula
from tests.comparators.reference import plain_pools, rough_game


def test_the_counts_along_paths():
    counts = counts_along(np.array([[7, 7, 0, 7, 2], [1, 1, 1, 1, 1]]).T)
    assert counts["k"].T.tolist() == [[0, 0, 1, 2, 3], [0, 0, 0, 0, 0]]
    assert counts["m"].T.tolist() == [[1, 1, 2, 2, 3], [1, 1, 1, 1, 1]]


def listed(losses, text):
    """The loss of each class of pools in the whole game, and whether it is said to be exact."""
    claim, whole_game = claim_of(Formula.of(text)), np.array([len(losses)])
    query = Query(claim, {}, None, whole_game, {}, False, False, 40, None)
    for found in Pool().candidates(losses[:, None], query):
        columns = np.broadcast_arrays(found.counts["k"], found.counts["m"], found.loss, found.exact)
        yield from zip(*(column.ravel().tolist() for column in columns), strict=True)


@pytest.mark.parametrize("seed", range(8))
def test_every_class_of_pools_gets_a_lower_bound(seed):
    rng = np.random.default_rng(seed)
    losses = rough_game(rng, 17, 2 + seed)[:, rng.integers(2 + seed, size=7)]
    least, found = plain_pools(losses), [*listed(losses, "regret <= m*k^2")]
    assert {(k, m) for k, m, _, _ in found} == least.keys()
    for k, m, loss, exact in found:
        assert loss == pytest.approx(least[k, m]) if exact else loss <= least[k, m] + 1e-12


def test_a_claim_that_is_affine_in_k_needs_only_the_ends_beyond_the_table():
    losses = np.random.default_rng(0).random((17, 4))
    beyond = {(k, m) for k, m, _, exact in listed(losses, "regret <= m*k") if k > 12 and not exact}
    assert beyond == {(k, m) for k in (13, 16) for m in (2, 3, 4)}
