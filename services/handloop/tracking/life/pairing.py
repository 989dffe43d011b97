"""One-to-one matching, in which either side may be left alone."""

import lap
import numpy as np

from handloop.imaging.arrays import Doubles, Flags


def best_pairs(costs: Doubles, allowed: Flags) -> dict[int, int]:
    """The column for each row that gets one. Leaving a row alone costs 0."""
    if not costs.size:
        return {}
    gains = np.where(allowed, np.minimum(costs, 0), 0)
    pairs = enumerate(lap.lapjv(gains, extend_cost=True, return_cost=False)[0].tolist())
    return {row: column for row, column in pairs if column >= 0 and allowed[row, column]}
