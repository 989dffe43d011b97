"""A picture at every octave, laid end to end so that one kernel can read any level."""

from functools import cached_property

import cv2
import numpy as np

from handloop.imaging.arrays import Bytes, Image
from handloop.imaging.colour import colour_cells
from handloop.imaging.skin import SkinModel

LEVELS = 5
GREY, REDNESS, BLUENESS, SKIN = range(4)


class Pyramid:
    """Five octaves of one picture.

    Attributes:
        layout: (LEVELS, 3) start, width and height of each level. Level k is 2**k times smaller.
        grey: (N,) brightness.
        cells: (N,) colour cells.
    """

    def __init__(self, image: Image, skin: SkinModel) -> None:
        self.height, self.width = image.shape[:2]
        self._skin = skin
        levels = [image]
        while len(levels) < LEVELS:
            last = levels[-1]
            height, width = max(1, last.shape[0] // 2), max(1, last.shape[1] // 2)
            even = last[: 2 * height, : 2 * width]
            levels.append(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))
        starts = np.cumsum([0] + [level.size // 3 for level in levels])
        self.layout = np.array(
            [(start, *level.shape[1::-1]) for start, level in zip(starts, levels, strict=False)],
            np.int32,
        )
        pixels = np.concatenate([level.reshape(-1, 3) for level in levels])
        self.grey: Bytes = cv2.cvtColor(pixels[None], cv2.COLOR_BGR2GRAY)[0]
        self.cells = colour_cells(pixels)

    @cached_property
    def appearance(self) -> Bytes:
        """(N, 4) with the channels GREY, REDNESS, BLUENESS and SKIN."""
        packed = self._skin.appearance.view(np.uint32).ravel().take(self.cells)
        channels = packed.view(np.uint8).reshape(-1, 4)
        channels[:, GREY] = self.grey
        return channels

    def level(self, values: Bytes, index: int) -> Bytes:
        """One level of an (N, ...) array, as an image."""
        start, width, height = self.layout[index].tolist()
        return values[start : start + width * height].reshape(height, width, *values.shape[1:])
