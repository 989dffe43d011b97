"""Square crops at any scale and angle, and the way back from their pixels to the picture's."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from handloop.imaging.arrays import Floats, Image

OUTSIDE = 40  # a repeated edge would stretch a hand that is cut off into long fingers
UP = -math.pi / 2


@dataclass(frozen=True, eq=False)
class Crop:
    image: Image
    origin: Floats
    """(2,) the picture's point at the crop's top left corner."""
    axes: Floats
    """(2, 2): a row for a step right in the crop and one for a step down, in the picture."""

    def to_picture(self, points: Floats) -> Floats:
        return self.origin + points @ self.axes


def crop(
    image: Image, centre: Floats, side: float, pixels: int, up: float = UP, smooth: bool = True
) -> Crop:
    """Cut out a square of `side` round `centre`, with the direction `up` pointing up.

    What lies outside the picture is dark grey. Without `smooth` it is quicker, but may alias.
    """
    step = side / pixels
    right_x, right_y = -step * math.sin(up), step * math.cos(up)
    x, y = centre.tolist()
    left, top = x - pixels / 2 * (right_x - right_y), y - pixels / 2 * (right_y + right_x)
    # Bilinear sampling skips pixels when it shrinks by much, so sample finer and then average.
    finer = 2 if smooth and step > 1.6 else 1
    dx, dy = right_x / finer, right_y / finer
    warp = [[dx, -dy, left + (dx - dy - 1) / 2], [dy, dx, top + (dy + dx - 1) / 2]]
    cut = cv2.warpAffine(
        image,
        np.array(warp),
        (finer * pixels, finer * pixels),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderValue=(OUTSIDE,) * 3,
    )
    if finer > 1:
        cut = cv2.resize(cut, (pixels, pixels), interpolation=cv2.INTER_AREA)
    axes = np.array([[right_x, right_y], [-right_y, right_x]], np.float32)
    return Crop(cut, np.array([left, top], np.float32), axes)
