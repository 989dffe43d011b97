import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from handloop.tracking.life.pairing import best_pairs


@pytest.mark.parametrize("shape", [(0, 2), (2, 0), (1, 1), (2, 5), (5, 2), (6, 6)])
def test_the_pairs_are_as_good_as_scipys(shape):
    rng = np.random.default_rng(0)
    for _ in range(50):
        costs = np.where(rng.random(shape) < 0.2, np.inf, rng.normal(size=shape))
        allowed = (costs < 0) & (rng.random(shape) < 0.8)
        best = linear_sum_assignment(np.where(allowed, costs, 0))
        assert best_pairs(costs, allowed) == {
            r: c for r, c in zip(*best, strict=True) if allowed[r, c]
        }
