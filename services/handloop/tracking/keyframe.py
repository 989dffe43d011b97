"""How a hand looked when the detector last saw it. While it still does, no network need run."""

from __future__ import annotations

import cv2
import numpy as np

from handloop.detection.finder import Sighting
from handloop.imaging.arrays import Boxes
from handloop.imaging.boxes import centres, extents
from handloop.imaging.crops import crop
from handloop.imaging.frame import Frame

PIXELS = 24  # across the box's longer side: enough to see a finger move
SLACK = 3  # of those pixels, by which the prediction may be off


class Keyframe:
    def __init__(self, frame: Frame, sighting: Sighting, time_s: float) -> None:
        self.sighting, self.time_s = sighting, time_s
        self._step = float(extents(sighting.box).max()) / PIXELS
        self._look = crop(frame.grey, centres(sighting.box), self._step * PIXELS, PIXELS).image

    def find(self, frame: Frame, expected: Boxes) -> tuple[Sighting, float]:
        """The old sighting moved to where it fits best, and how well: 1 is a perfect fit."""
        pixels, centre = PIXELS + 2 * SLACK, centres(expected)
        around = crop(frame.grey, centre, self._step * pixels, pixels).image
        fits = cv2.matchTemplate(around, self._look, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(fits)
        offset = [_peak(fits[y].tolist(), x) - SLACK, _peak(fits[:, x].tolist(), y) - SLACK]
        shift = centre + np.array(offset, np.float32) * self._step - centres(self.sighting.box)
        # A blank keyframe fits everything perfectly, and proves nothing.
        return self.sighting.shifted(shift), best if fits.min() < best else 0.0


def _peak(values: list[float], index: int) -> float:
    """The top of the parabola through a maximum and its neighbours."""
    if not 0 < index < len(values) - 1:
        return index
    left, middle, right = values[index - 1 : index + 2]
    return index + (right - left) / (2 * (2 * middle - left - right) + 1e-6)
