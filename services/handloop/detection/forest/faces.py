"""What the faces in a picture say about a box that may be a hand."""

import math

import numpy as np

from handloop.imaging.arrays import Boxes
from handloop.imaging.boxes import centres, covered, grown, sizes

HEAD = 1.5  # face sizes, with the ears, hair and neck
HAND = 0.7  # face sizes
UNKNOWN_MISMATCH, MOST_MISMATCH = 0.3, 0.7


def beside_faces(box: Boxes, faces: Boxes) -> tuple[float, float]:
    """The share of a box on the nearest head, and how ill its size fits, as a log."""
    if not len(faces):
        return 0.0, UNKNOWN_MISMATCH
    nearest = faces[np.abs(centres(faces) - centres(box)).sum(axis=1).argmin()]
    mismatch = abs(math.log(sizes(box) / (HAND * sizes(nearest))))
    return covered(box, grown(nearest, HEAD)).item(), min(mismatch, MOST_MISMATCH)
