"""The smoothed grey pixels of one part of a frame: all that flow ever reads."""

import numpy as np

from handloop.imaging.arrays import Image
from handloop.imaging.compiler import kernel


@kernel
def smooth_grey(image: Image, x0: int, y0: int, x1: int, y1: int) -> Image:
    """(B + 2G + R) / 4 under a 3x3 binomial filter, in a box that overlaps the picture.

    The picture's edge is repeated outwards. On boxes the size of a hand, OpenCV's three calls
    for this take several times as long.
    """
    height, width = y1 - y0, x1 - x0
    first, last = max(x0 - 1, 0), min(x1 + 1, image.shape[1])
    start, stop = first - x0 + 1, last - x0 + 1
    pixels = image.reshape(-1)
    grey = np.empty((height + 2, width + 2), np.uint16)
    for y in range(height + 2):
        row = min(max(y0 + y - 1, 0), image.shape[0] - 1)
        source, inside = pixels[3 * (row * image.shape[1] + first) :], grey[y, start:]
        for x in range(last - first):
            inside[x] = source[3 * x] + 2 * source[3 * x + 1] + source[3 * x + 2]
        for x in range(start):
            grey[y, x] = inside[0]
        for x in range(stop, width + 2):
            grey[y, x] = grey[y, stop - 1]
    smooth = np.empty((height, width), np.uint8)
    for y in range(height):
        above, level, below, out = grey[y], grey[y + 1], grey[y + 2], smooth[y]
        for x in range(width):
            sides = above[x] + above[x + 2] + below[x] + below[x + 2]
            cross = above[x + 1] + level[x] + level[x + 2] + below[x + 1]
            out[x] = np.uint16(sides + 2 * cross + 4 * level[x + 1] + 32) >> 6
    return smooth
