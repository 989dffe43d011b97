"""One input picture, checked, and what is derived from it at working size."""

import math
from functools import cached_property

import cv2
import numpy as np

from handloop.imaging.arrays import Boxes, Floats, Image
from handloop.imaging.crops import UP, Crop, crop
from handloop.imaging.light import UNCHANGED, grain, is_dark, light_gains, relit
from handloop_types.images import checked_image

WORKING_PIXELS = 320 * 240  # the thesis's frame; a larger one is shrunk to this area
GRAINY = 4.0  # grey levels
MAX_PIXELS = 64_000_000


def as_bgr(image: object) -> Image:
    """Check a caller's picture, and return it as contiguous BGR. Grey and BGRA are converted."""
    image, channels = checked_image(image, MAX_PIXELS)
    image = np.ascontiguousarray(image)
    if channels == 3:
        return image
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR if channels == 1 else cv2.COLOR_BGRA2BGR)


def resized(image: Image, scale: float) -> Image:
    """Scale a picture at a cost that depends on the result's size, not the picture's."""
    height, width = image.shape[:2]
    size = _scaled_size(image, scale)
    if size == (width, height):
        return image
    if scale > 0.5:
        return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
    # OpenCV's area filter is quick only when it halves.
    double = 2 * size[0], 2 * size[1]
    if double != (width, height):
        image = cv2.resize(image, double, interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def working_scale(image: Image, pixels: int = WORKING_PIXELS) -> float:
    """The factor, at most 1, that brings a picture down to an area of `pixels`."""
    return min(1.0, math.sqrt(pixels / (image.shape[0] * image.shape[1])))


class Frame:
    """A picture, and its copy at working size, in whose pixels every stage measures.

    Args:
        lazy: Make that copy only if it is asked for, which must be while `source` is good.

    Attributes:
        source: The picture as given, in BGR. It may be the caller's own buffer, so it is good
            only until the call that was given it returns.
        gains: What the channels of `image` are multiplied by, if asked to `relight` it.
        to_source: (2,) factors from working x, y to the source's.
    """

    def __init__(
        self, image: object, scale: float | None = None, relight: bool = False, lazy: bool = False
    ) -> None:
        self.source = as_bgr(image)
        self._scale = working_scale(self.source) if scale is None else scale
        self.gains = light_gains(self.source) if relight else UNCHANGED
        self.width, self.height = _scaled_size(self.source, self._scale)
        source_height, source_width = self.source.shape[:2]
        self.to_source = np.array(
            [source_width / self.width, source_height / self.height], np.float32
        )
        self._image = None if lazy else self._shrunk()

    @property
    def image(self) -> Image:
        if self._image is None:
            self._image = self._shrunk()
        return self._image

    @property
    def has_image(self) -> bool:
        return self._image is not None

    @cached_property
    def is_noisy(self) -> bool:
        return is_dark(self.gains) or grain(self.source) * float(self.gains[1]) > GRAINY

    def share_in_view(self, box: Boxes) -> float:
        """How much of a box lies in the picture."""
        x0, y0, x1, y1 = box.tolist()
        width, height = min(x1, self.width) - max(x0, 0), min(y1, self.height) - max(y0, 0)
        return width * height / ((x1 - x0) * (y1 - y0)) if min(width, height) > 0 else 0.0

    def colour_at(self, x: float, y: float, reach: float) -> tuple[float, ...]:
        """The mean relit BGR round a point, which is first brought into the picture."""
        across, down = self.to_source.tolist()
        x, y = min(max(x, 0), self.width - 1) * across, min(max(y, 0), self.height - 1) * down
        near = min(reach * across, 12)
        rows = slice(max(int(y - near), 0), int(y + near) + 1)
        mean = cv2.mean(self.source[rows, max(int(x - near), 0) : int(x + near) + 1])
        return tuple(min(255, m * g) for m, g in zip(mean, self.gains.tolist(), strict=False))

    def crop(
        self, centre: Floats, side: float, pixels: int, up: float = UP, smooth: bool = True
    ) -> Crop:
        """A square of the source, not relit, whose place is given and told in working pixels."""
        factors = self.to_source
        cut = crop(self.source, centre * factors, side * float(factors[0]), pixels, up, smooth)
        return Crop(cut.image, cut.origin / factors, cut.axes / factors)

    def _shrunk(self) -> Image:
        working = relit(resized(self.source, self._scale), self.gains)
        return working.copy() if working is self.source else working


def _scaled_size(image: Image, scale: float) -> tuple[int, int]:
    return max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
