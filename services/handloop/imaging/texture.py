"""Centre-symmetric local binary patterns (CS-LBP; thesis eq. 3.1)."""

import cv2
import numpy as np

from handloop.imaging.arrays import Bytes, Image
from handloop.imaging.compiler import kernel

FLAT_THRESHOLD = 2  # grey levels: a smaller difference is more likely noise than texture


def cs_lbp_codes(grey: Image, threshold: int = FLAT_THRESHOLD) -> Bytes:
    """(H, W) codes from 0 to 15. The picture's edge is repeated outwards.

    Bits 0 to 3 are set where the neighbour to the east, south-east, south or south-west is
    brighter than the one opposite by more than `threshold`.
    """
    padded = cv2.copyMakeBorder(grey, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    codes = np.empty(grey.shape, np.uint8)
    _codes(padded, threshold, codes)
    return codes


@kernel
def _codes(padded: Image, threshold: int, codes: Bytes) -> None:
    least = np.int16(threshold)
    for y in range(codes.shape[0]):
        above, level, below, row = padded[y], padded[y + 1], padded[y + 2], codes[y]
        for x in range(len(row)):
            # 16-bit arithmetic lets the compiler take 16 pixels at a time.
            east = np.int16(level[x + 2] - level[x]) > least
            south_east = np.int16(below[x + 2] - above[x]) > least
            south = np.int16(below[x + 1] - above[x + 1]) > least
            south_west = np.int16(below[x] - above[x + 2]) > least
            row[x] = east + 2 * south_east + 4 * south + 8 * south_west
