"""Blobs of moving skin, as places to look for a hand that the forest's votes have missed."""

import cv2
import numpy as np

from handloop.imaging.arrays import Boxes, FloatImage
from handloop.imaging.boxes import around, as_boxes
from handloop.tracking.cues.maps import COARSE, DYNAMIC, MOTION, Cues

MOST = 2
LEAST_RESPONSE = 0.1


def moving_blobs(cues: Cues, known: Boxes, size: float) -> Boxes:
    """Boxes of this size, best first, that are apart from the `known` ones."""
    moving = cues.skin * (cues.maps[MOTION] + cues.maps[DYNAMIC])
    side = 1 + 2 * round(0.35 * size / COARSE)
    inner, outer = (cv2.blur(moving, (one, one)) for one in (side, 2 * side + 1))
    response, boxes = inner - outer, list[Boxes]()
    for box in known:
        _clear(response, box)
    while len(boxes) < MOST:
        _, best, _, cell = cv2.minMaxLoc(response)
        if best < LEAST_RESPONSE:
            break
        boxes.append(around(COARSE * np.add(cell, 0.5), np.full(2, size)))
        _clear(response, boxes[-1])
    return as_boxes(boxes)


def _clear(response: FloatImage, box: Boxes) -> None:
    x0, y0, x1, y1 = (box / COARSE).clip(0).astype(int).tolist()
    response[y0 : y1 + 1, x0 : x1 + 1] = 0
