"""Undo a dark exposure, so that no later stage needs thresholds for the dark."""

from __future__ import annotations

import cv2
import numpy as np

from handloop.imaging.arrays import Image

LIT = 170  # a picture whose highlights reach this is left alone
MOST_GAIN = 8.0


def exposure_gain(image: Image) -> float:
    """The factor, 1 or more, that brings the brightest hundredth of a picture up to LIT."""
    sample = cv2.resize(image, (32, 24), interpolation=cv2.INTER_LINEAR).ravel()
    rank = len(sample) * 99 // 100
    return min(max(LIT / max(int(np.partition(sample, rank)[rank]), 1), 1.0), MOST_GAIN)


def brightened(image: Image, gain: float) -> Image:
    return image if gain == 1 else cv2.convertScaleAbs(image, alpha=gain)
