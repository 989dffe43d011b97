"""Finished pieces of a picture, laid over one another from back to front."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from handloop.imaging.arrays import Bytes, Image
from handloop.imaging.compiler import kernel


@dataclass(frozen=True, eq=False)
class Sprite:
    pixels: Bytes
    """(H, W, 4) BGRA, with the colours already multiplied by alpha."""
    left: int
    top: int
    owners: Bytes
    """(H, W): the id of the hand seen at each pixel, or 0."""

    def moved(self, dx: float, dy: float) -> Sprite:
        """Shifted by any fraction of a pixel; the owners follow to the whole pixel."""
        left, top = math.ceil(dx), math.ceil(dy)
        pixels = between_pixels(self.pixels, left - dx, top - dy)
        return Sprite(pixels, self.left + left, self.top + top, self.owners)

    def paste(self, image: Image, owners: Bytes) -> None:
        """Draw onto an image, and record in `owners` what it shows and hides."""
        _paste(self.pixels, self.owners, self.left, self.top, image, owners)


def between_pixels(image: Bytes, dx: float, dy: float) -> Bytes:
    """Sample an image up to one pixel right and down, losing its last row and column.

    Two weighted sums take a fraction of the time of a general warp.
    """
    across = cv2.addWeighted(image[:, :-1], 1 - dx, image[:, 1:], dx, 0)
    return np.asarray(cv2.addWeighted(across[:-1], 1 - dy, across[1:], dy, 0), np.uint8)


@kernel
def _paste(pixels: Bytes, own: Bytes, left: int, top: int, image: Image, owners: Bytes) -> None:
    for row in range(max(top, 0), min(top + pixels.shape[0], owners.shape[0])):
        y, v = np.uint32(row), np.uint32(row - top)  # unsigned indices need no test for a sign
        for column in range(max(left, 0), min(left + pixels.shape[1], owners.shape[1])):
            x, u = np.uint32(column), np.uint32(column - left)
            alpha = np.int32(pixels[v, u, 3])
            if alpha == 0:
                continue
            for k in range(3):
                image[y, x, k] = min(pixels[v, u, k] + (image[y, x, k] * (256 - alpha) >> 8), 255)
            if alpha > 127:  # shadows are fainter than this
                owners[y, x] = own[v, u]
