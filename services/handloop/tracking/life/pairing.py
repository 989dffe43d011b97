"""One-to-one matching, in which either side may be left alone."""

from __future__ import annotations

import numpy as np
from scipy.optimize import linear_sum_assignment

from handloop.imaging.arrays import Doubles, Flags


def best_pairs(costs: Doubles, allowed: Flags) -> dict[int, int]:
    """The column for each row that gets one. Leaving a row alone costs 0."""
    rows, columns = linear_sum_assignment(np.where(allowed, np.minimum(costs, 0), 0))
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return {row: column for row, column in pairs if allowed[row, column]}
