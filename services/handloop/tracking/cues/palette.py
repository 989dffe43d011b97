"""One hand's own colours, against those round it."""

import math
from dataclasses import replace

import numpy as np

from handloop.imaging.arrays import Bytes
from handloop.imaging.histogram import SIZE, back_projection, colour_histogram
from handloop.tracking.cues.maps import MIDDLE, Window

COLOURS_S, PEAK_S = 0.35, 1.0  # time constants
OTHERS, RARE = 1.5, 0.002  # the prior odds against the hand, and a share too small to judge by
OWN_FLOOR, SKIN_FLOOR = 0.1, 0.3  # so that neither model alone rules a pixel out


class Palette:
    """The session's models go by hue and saturation. This tells a hand from a wall of its hue."""

    def __init__(self, window: Window, mask: Bytes) -> None:
        self._hand, self._others, self._table = np.zeros((3, SIZE), np.float32)
        self._peak = 1e-3
        self.learn(window, mask, math.inf)

    def learn(self, window: Window, mask: Bytes, elapsed_s: float) -> None:
        """From the session's view of a window, and the hand's outline in it."""
        rate = 1 - math.exp(-elapsed_s / COLOURS_S)
        inside = np.multiply(mask, window.skin + 0.05, dtype=np.float32)
        # Skin outside the outline is mostly the same hand's arm.
        outside = np.multiply(1 - mask, np.maximum(1.05 - window.skin, 0.3), dtype=np.float32)
        self._hand += rate * (colour_histogram(window.cells, inside) - self._hand)
        self._others += rate * (colour_histogram(window.cells, outside) - self._others)
        own = self._hand / (self._hand + OTHERS * self._others + RARE)
        self._table[:] = (own + OWN_FLOOR) / ((1 + OWN_FLOOR) * (1 + SKIN_FLOOR))

    def applied(self, window: Window, elapsed_s: float) -> Window:
        """The window for this hand. Its likelihood is low if the hand has just gone from it."""
        skin = (window.skin + SKIN_FLOOR) * back_projection(self._table, window.cells)
        likelihood = window.likelihood * skin / (window.skin + 0.02)
        faded = self._peak * math.exp(-elapsed_s / PEAK_S)
        self._peak = max(float(likelihood[MIDDLE].max()), faded, 1e-3)
        return replace(window, skin=skin, likelihood=np.minimum(likelihood * (1 / self._peak), 1))
