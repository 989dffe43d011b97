"""Content of the right shape: the calibration pattern, or any picture between black bars."""

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps

from handloop.display.preview import fit
from handloop.imaging.arrays import Image

_PATTERN_SIDE, _MAX_SIDE = 1200, 4096
_WHITE, _GREY = (255, 255, 255), (150, 150, 150)
_PATCHES = ((0, 0, 255), (0, 255, 0), (255, 0, 0), _WHITE)


def calibration_pattern(aspect: float) -> Image:
    """Square cells and a circle show distortion, a word shows flips, and patches show colour."""
    width, height = fit(aspect, _PATTERN_SIDE)
    image = np.zeros((height, width, 3), np.uint8)
    x, y, cell = width // 2, height // 2, min(width, height) // 8
    pen = max(cell // 30, 1)
    for column in range(x % cell, width, cell):
        cv2.line(image, (column, 0), (column, height), _WHITE if column == x else _GREY, pen)
    for row in range(y % cell, height, cell):
        cv2.line(image, (0, row), (width, row), _WHITE if row == y else _GREY, pen)
    cv2.circle(image, (x, y), 3 * cell, _WHITE, 2 * pen, cv2.LINE_AA)
    cv2.rectangle(image, (0, 0), (width - 1, height - 1), _WHITE, 4 * pen)
    for left, colour in zip(range(x - 2 * cell, width, cell), _PATCHES, strict=False):
        image[y + cell : y + 2 * cell, left : left + cell] = colour
    image[y - 2 * cell + pen : y - cell - pen, x - cell + pen : x + cell - pen] = 0
    font, scale = cv2.FONT_HERSHEY_SIMPLEX, cell / 40
    (across, up), _ = cv2.getTextSize("TOP", font, scale, 2 * pen)
    corner = x - across // 2, y - (3 * cell - up) // 2
    cv2.putText(image, "TOP", corner, font, scale, _WHITE, 2 * pen, cv2.LINE_AA)
    return image


def letterboxed(image: Image, aspect: float) -> Image:
    height, width = image.shape[:2]
    longer = max(width / min(aspect, 1), height * max(aspect, 1))
    size = fit(aspect, round(np.clip(longer, 16, _MAX_SIDE)))
    if size == (width, height):
        return image
    return np.asarray(PIL.ImageOps.pad(PIL.Image.fromarray(image), size))
