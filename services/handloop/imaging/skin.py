"""The static skin model: Bayes' rule on two colour histograms (thesis eq. 3.27, ch. 4)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from handloop.imaging.arrays import Bytes
from handloop.imaging.colour import CELLS, cell_colours
from handloop.models.store import Model


@dataclass(frozen=True, eq=False)
class SkinModel(Model):
    """Trained on another object than hands, "skin" is that object's colour."""

    FILE = "skin.npz"

    table: Bytes
    """(CELLS,) probability of skin for each colour cell, 0 to 255."""

    def __post_init__(self) -> None:
        if self.table.shape != (CELLS,) or self.table.dtype != np.uint8:
            raise ValueError("its table does not have a byte for each colour cell")

    @cached_property
    def appearance(self) -> Bytes:
        """(CELLS, 4) redness, blueness and skin for each colour cell, after a spare byte."""
        blue, green, red = cell_colours().astype(np.float32).T
        # The constant keeps the colour of dark pixels, which is mostly noise, near neutral.
        total = blue + green + red + 30
        redness, blueness = 128 + 400 * (red - green) / total, 128 + 400 * (blue - green) / total
        channels = np.stack([0 * red, redness, blueness, self.table], axis=1)
        return np.ascontiguousarray(channels.clip(0, 255), np.uint8)
