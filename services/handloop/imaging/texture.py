"""Centre-symmetric local binary patterns (CS-LBP; thesis eq. 3.1)."""

import cv2
import numpy as np
from numpy.typing import NDArray

from handloop.imaging.arrays import Bytes, Image
from handloop.imaging.compiler import kernel

FLAT_THRESHOLD = 2  # grey levels: a smaller difference is more likely noise than texture


def cs_lbp_codes(grey: Image, threshold: int = FLAT_THRESHOLD) -> Bytes:
    """(H, W) codes from 0 to 15. The picture's edge is repeated outwards."""
    padded = cv2.copyMakeBorder(grey, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    codes = np.empty(padded.shape, np.uint8)
    fill_signed_codes(padded.ravel(), padded.shape[1], threshold, codes.ravel())
    return codes[1:-1, 1:-1] & np.uint8(15)


@kernel
def fill_signed_codes(
    grey: Bytes | NDArray[np.int16], width: int, threshold: int, codes: Bytes
) -> None:
    """Write the codes of a flattened picture. Those of its outermost pixels mean nothing.

    Bits 0 to 3 are set where the neighbour to the east, south-east, south or south-west is
    brighter than the one opposite by more than `threshold`, and bits 4 to 7 where it is that
    much darker. To turn a code by an eighth is then to rotate its byte.
    """
    most, least = np.int16(threshold), np.int16(-threshold)
    above, level, below, own = grey, grey[width:], grey[2 * width :], codes[width + 1 :]
    for x in range(len(below) - 2):
        # 16-bit arithmetic lets the compiler take 16 pixels at a time.
        a, b = np.int16(level[x + 2] - level[x]), np.int16(below[x + 2] - above[x])
        c, d = np.int16(below[x + 1] - above[x + 1]), np.int16(below[x] - above[x + 2])
        rising = (a > most) | (b > most) << 1 | (c > most) << 2 | (d > most) << 3
        falling = (a < least) | (b < least) << 1 | (c < least) << 2 | (d < least) << 3
        own[x] = rising | falling << 4
