"""What has come between the camera and a hand."""

import math

import cv2
import numpy as np

from handloop.imaging.arrays import FloatImage, Floats
from handloop.imaging.colour import CellImage
from handloop.imaging.histogram import back_projection, colour_histogram

RECENT_S, STATIC_S = 0.7, 1.0  # time constants
RARE = 3e-4  # a share of the window too small to judge a colour by
BIAS, BY_COLOUR, BY_SKIN, BY_CHANGE = -3.4, 5.2, -7.5, 2.8  # log odds


class Occluders:
    """An occluder's colours have lately been round the hand, but not in its static background."""

    def __init__(self) -> None:
        self._histograms: Floats | None = None

    def find(
        self, cells: CellImage, skin: FloatImage, changed: FloatImage, elapsed_s: float
    ) -> FloatImage:
        """The probability that each pixel of a window is an occluder's. It learns from it too.

        Args:
            changed: From 0 to 1, how much each pixel has lately differed from the background.
        """
        now = np.array(
            [colour_histogram(cells, part) for part in (np.ones_like(skin), 1 - changed)]
        )
        if self._histograms is None:
            self._histograms = now[[0, 0]]
        recent, static = self._histograms + RARE
        by_colour = back_projection(BIAS + BY_COLOUR * np.log(recent / static), cells)
        for own, new, memory_s in zip(self._histograms, now, (RECENT_S, STATIC_S), strict=True):
            own += (1 - math.exp(-elapsed_s / memory_s)) * (new - own)
        odds = np.exp(by_colour + BY_SKIN * skin + BY_CHANGE * changed)
        return cv2.blur(odds / (1 + odds), (3, 3))
