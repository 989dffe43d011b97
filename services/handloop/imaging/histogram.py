"""Smoothed colour histograms of 16 x 16 x 16 bins, for models that learn from one window."""

import numpy as np

from handloop.imaging.arrays import FloatImage, Floats
from handloop.imaging.colour import CellImage
from handloop.imaging.compiler import kernel

SIDE = 16
SIZE = SIDE**3
SPILL = 0.3  # of a bin's count, into each neighbour


@kernel
def _bin(cell: int) -> int:
    return (cell >> 11) << 8 | (cell >> 6 & 15) << 4 | cell >> 1 & 15


@kernel
def colour_histogram(cells: CellImage, weights: FloatImage) -> Floats:
    """(SIZE,) shares of the whole weight."""
    counts, total = np.zeros(SIZE, np.float32), 1e-6
    for j in range(cells.shape[0]):
        for i in range(cells.shape[1]):
            counts[_bin(cells[j, i])] += weights[j, i]
            total += weights[j, i]
    for stride in (1, SIDE, SIDE**2):
        before = counts.copy()
        for into, source in ((counts[stride:], before), (counts, before[stride:])):
            for k in range(SIZE - stride):
                into[k] += np.float32(SPILL) * source[k]
    scale = np.float32(1 / (total * (1 + 2 * SPILL) ** 3))
    for k in range(SIZE):
        counts[k] *= scale
    return counts


@kernel
def back_projection(table: Floats, cells: CellImage) -> FloatImage:
    """Each pixel's value in a table with one for each bin."""
    values = np.empty(cells.shape, np.float32)
    for j in range(cells.shape[0]):
        for i in range(cells.shape[1]):
            values[j, i] = table[_bin(cells[j, i])]
    return values
