"""The static, slow and fast skin models of one session (thesis ch. 4, 3.3.2)."""

import math
from functools import cache

import numpy as np

from handloop.imaging.arrays import Bytes, Floats
from handloop.imaging.colour import BINS, CellImage, colour_cells, hue_saturation_bins
from handloop.imaging.compiler import kernel
from handloop.imaging.skin import SkinModel

SLOW_S, FAST_S = 2.0, 0.08  # time constants
TRUST_S = 0.5  # of tracking, for the adaptive models to earn their full share
DISTRUST_S = 10.0  # without a hand, to lose it
SLOW_SHARE, FAST_SHARE = 0.35, 0.2  # the static model keeps the largest, which bounds drift


@cache
def chroma_bins() -> Bytes:
    """Each colour cell's place in a BINS x BINS histogram of hue and saturation."""
    hue, saturation = hue_saturation_bins()
    return hue * np.uint8(BINS) + saturation


class ColourModels:
    """Skin probability as `static_share * static[cell] / 255 + adaptive[chroma_bins()[cell]]`.

    Attributes:
        slow: (2, BINS * BINS) histograms of hue and saturation, for other pixels and for skin.
        fast: (2, BINS) the same for hue alone.
    """

    def __init__(self, skin: SkinModel) -> None:
        self.static = skin.table
        self.slow = np.zeros((2, BINS * BINS), np.float32)
        self.fast = np.zeros((2, BINS), np.float32)
        self.trust = 0.0
        self.adaptive = np.zeros(BINS * BINS, np.float32)

    @property
    def static_share(self) -> float:
        return 1 - self.trust * (SLOW_SHARE + FAST_SHARE)

    def probability(self, bgr: tuple[float, ...]) -> float:
        """That one colour is skin."""
        cell = colour_cells(np.array([bgr], np.uint8)).item()
        learned = self.adaptive.item(chroma_bins().item(cell))
        return self.static_share * self.static.item(cell) / 255 + learned

    def learn(self, samples: list[tuple[CellImage, Bytes]], elapsed_s: float) -> None:
        """Learn from the colour cells round each hand, and a mask of the hand among them."""
        change = elapsed_s / TRUST_S if samples else -elapsed_s / DISTRUST_S
        self.trust = min(max(self.trust + change, 0), 1)
        if samples:
            counts = np.zeros((3, BINS * BINS), np.float32)
            for cells, mask in samples:
                _count(cells.ravel(), mask.ravel(), chroma_bins(), self.static, counts)
            counts /= counts.sum(axis=1, keepdims=True) + 1
            self.slow += (1 - math.exp(-elapsed_s / SLOW_S)) * (counts[::2] - self.slow)
            hues = counts[:2].reshape(2, BINS, BINS).sum(axis=2)
            self.fast += (1 - math.exp(-elapsed_s / FAST_S)) * (hues - self.fast)
        self._mix()

    def replace(self, slow: Floats, fast: Floats, trust: float) -> None:
        self.slow[:], self.fast[:], self.trust = slow, fast, trust
        self._mix()

    def _mix(self) -> None:
        slow, fast = _posterior(self.slow), np.repeat(_posterior(self.fast), BINS)
        self.adaptive = np.float32(self.trust) * (SLOW_SHARE * slow + FAST_SHARE * fast)


def _posterior(histograms: Floats) -> Floats:
    return histograms[1] / (histograms[0] + histograms[1] + np.float32(1e-4))


@kernel
def _count(cells: CellImage, mask: Bytes, bins: Bytes, static: Bytes, counts: Floats) -> None:
    """Rows: outside the hand, inside it, and inside it by how much each pixel looks like skin."""
    for i in range(len(cells)):
        if mask[i]:
            counts[1, bins[cells[i]]] += 1
            counts[2, bins[cells[i]]] += 0.1 + static[cells[i]] / 255
        else:
            counts[0, bins[cells[i]]] += 1
