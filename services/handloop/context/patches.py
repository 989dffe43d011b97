"""A coarse grid of patches round a hand, and what describes each."""

from dataclasses import dataclass

import cv2
import numpy as np

from handloop.imaging.arrays import Boxes, Bytes, FloatImage, Floats, Image
from handloop.imaging.boxes import around
from handloop.imaging.colour import colour_cells
from handloop.imaging.compiler import kernel
from handloop.imaging.crops import crop
from handloop.imaging.texture import cs_lbp_codes

SPAN = 4.0  # hand sizes across the grid
BLOCK, BLOCKS = 3, 16  # pixels across a block, and blocks across the grid
PIXELS = BLOCK * BLOCKS
GRID = BLOCKS - 1  # a patch is two blocks by two, so neighbours overlap by half
CELL = SPAN / BLOCKS  # hand sizes from one patch to the next
HISTOGRAMS = 4 * 16  # blue, green, red and CS-LBP
FEATURES = HISTOGRAMS + 2 * 4  # and four Haar-like features each of grey and of skin

OFFSETS = (CELL * (np.mgrid[:GRID, :GRID][::-1] - GRID // 2)).astype(np.float32)
"""(2, GRID, GRID) x and y of each patch from the hand's centre, in hand sizes."""
DISTANCES = np.hypot(*OFFSETS)


@dataclass(frozen=True, eq=False)
class Place:
    """Where a grid lies, in working pixels."""

    centre: Floats
    hand_size: float

    @property
    def box(self) -> Boxes:
        """What the patches cover, with one cell for each."""
        return around(self.centre, np.full(2, GRID * CELL * self.hand_size))

    def cut(self, image: Image) -> Image:
        """The (PIXELS, PIXELS) window."""
        return crop(image, self.centre, SPAN * self.hand_size, PIXELS).image

    def sample(
        self, coarse: FloatImage, shrunk_by: float, origin: Floats | float = 0
    ) -> FloatImage:
        """(GRID, GRID) values at the patches, of a map whose corner lies at `origin`."""
        step, (x, y) = (
            CELL * self.hand_size / shrunk_by,
            ((self.centre - origin) / shrunk_by).tolist(),
        )
        back = GRID // 2 * step + 0.5
        warp = np.array([[step, 0, x - back], [0, step, y - back]])
        return cv2.warpAffine(
            coarse, warp, (GRID, GRID), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )

    def resampled(self, values: FloatImage, centre: Floats, step: float, side: int) -> FloatImage:
        """The patches' values, on a square of `side` cells of `step` round `centre`."""
        cell = CELL * self.hand_size
        x, y = ((centre - self.centre - (side - 1) / 2 * step) / cell + GRID // 2).tolist()
        warp = np.array([[step / cell, 0, x], [0, step / cell, y]])
        return cv2.warpAffine(
            values, warp, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )


def describe(window: Image, skin_table: Bytes) -> Floats:
    """(GRID * GRID, FEATURES) for the patches of a window, row by row."""
    grey = cv2.cvtColor(window, cv2.COLOR_BGR2GRAY)
    return _features(window, cs_lbp_codes(grey), grey, skin_table.take(colour_cells(window)))


@kernel
def _features(window: Image, codes: Bytes, grey: Bytes, skin: Bytes) -> Floats:
    blocks = np.zeros((BLOCKS, BLOCKS, HISTOGRAMS + 2), np.float32)
    for y in range(PIXELS):
        for x in range(PIXELS):
            j, i = y // BLOCK, x // BLOCK
            for channel in range(3):
                blocks[j, i, 16 * channel + window[y, x, channel] // 16] += 1
            blocks[j, i, 48 + codes[y, x]] += 1
            blocks[j, i, HISTOGRAMS] += grey[y, x]
            blocks[j, i, HISTOGRAMS + 1] += skin[y, x]
    features = np.empty((GRID * GRID, FEATURES), np.float32)
    for j in range(GRID):
        for i in range(GRID):
            own, upper, lower = features[j * GRID + i], blocks[j], blocks[j + 1]
            for k in range(HISTOGRAMS):
                own[k] = upper[i, k] + upper[i + 1, k] + lower[i, k] + lower[i + 1, k]
            for kind in range(2):
                k, at = HISTOGRAMS + kind, HISTOGRAMS + 4 * kind
                a, b, c, d = upper[i, k], upper[i + 1, k], lower[i, k], lower[i + 1, k]
                own[at], own[at + 1] = a + b + c + d, a - b + c - d
                own[at + 2], own[at + 3] = a + b - c - d, a - b - c + d
    return features
