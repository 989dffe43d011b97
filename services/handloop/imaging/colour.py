"""Colours in 32 x 32 x 32 cells, so that anything that depends on colour is one look-up."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from handloop.imaging.arrays import Bytes, Image
from handloop.imaging.compiler import kernel

LEVELS = 32
CELLS = LEVELS**3
BINS = 16

CellImage = NDArray[np.uint16]


def colour_cells(image: Image) -> CellImage:
    """The cell of each pixel of a (..., 3) BGR array."""
    cells = np.empty(image.shape[:-1], np.uint16)
    _colour_cells(
        np.array(image, copy=None if image.flags.writeable else True).ravel(), cells.ravel()
    )
    return cells


@cache
def cell_colours() -> Image:
    """(CELLS, 3): the BGR colour in the middle of each cell."""
    steps = np.indices((LEVELS,) * 3).reshape(3, -1).T
    return np.ascontiguousarray(8 * steps + 4, np.uint8)


@cache
def hue_saturation_bins() -> tuple[Bytes, Bytes]:
    """Each cell's hue and saturation bin. Hue starts at -30 degrees, to keep skin in one piece."""
    hue, saturation, _ = cv2.cvtColor(cell_colours()[None] / np.float32(255), cv2.COLOR_BGR2HSV)[
        0
    ].T
    return _binned((hue + 30) % 360 / 360), _binned(saturation)


@cache
def locus_bins() -> tuple[Bytes, Bytes]:
    """Each cell's GY and Wr bin (thesis eq. 3.6), over the range in which real colours lie."""
    colours = cell_colours().astype(np.float32)
    green_excess = colours[:, 1] - colours @ np.array([0.0722, 0.7152, 0.2126], np.float32)
    shares = colours[:, 1:] / colours.sum(axis=1, keepdims=True)
    white_distance = np.linalg.norm(shares - 1 / 3, axis=1)  # the root of Wr spreads more evenly
    return _binned((green_excess + 32) / 48), _binned(white_distance / 0.32)


def _binned(share: NDArray[np.floating]) -> Bytes:
    return np.clip(share * BINS, 0, BINS - 1).astype(np.uint8)


@kernel
def _colour_cells(bgr: Bytes, cells: CellImage) -> None:
    for i in range(len(cells)):
        cells[i] = (bgr[3 * i] >> 3) << 10 | (bgr[3 * i + 1] >> 3) << 5 | bgr[3 * i + 2] >> 3
