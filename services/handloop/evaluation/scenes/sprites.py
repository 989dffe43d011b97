"""Finished pieces of a picture, laid over one another from back to front."""

from __future__ import annotations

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
        whole_x, whole_y = math.floor(dx), math.floor(dy)
        shift = np.array([[1, 0, dx - whole_x], [0, 1, dy - whole_y]], np.float64)
        pixels = np.asarray(cv2.warpAffine(self.pixels, shift, self.owners.shape[::-1]), np.uint8)
        return Sprite(pixels, self.left + whole_x, self.top + whole_y, self.owners)

    def paste(self, image: Image, owners: Bytes) -> None:
        """Draw onto an image, and record in `owners` what it shows and hides."""
        _paste(self.pixels, self.owners, self.left, self.top, image, owners)


@kernel
def _paste(pixels: Bytes, own: Bytes, left: int, top: int, image: Image, owners: Bytes) -> None:
    for y in range(max(top, 0), min(top + own.shape[0], owners.shape[0])):
        for x in range(max(left, 0), min(left + own.shape[1], owners.shape[1])):
            v, u = y - top, x - left
            alpha = int(pixels[v, u, 3])
            if alpha == 0:
                continue
            for k in range(3):
                image[y, x, k] = min(pixels[v, u, k] + (image[y, x, k] * (256 - alpha) >> 8), 255)
            if alpha > 127:  # shadows are fainter than this
                owners[y, x] = own[v, u]
