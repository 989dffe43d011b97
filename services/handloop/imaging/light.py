"""Undo a dark exposure and a coloured light, so that no later stage needs thresholds for them."""

import cv2
import numpy as np

from handloop.imaging.arrays import Floats, Image

LIT = 170  # highlights that reach this are bright enough
BALANCED = 0.85  # and a channel's need only reach this share of the brightest channel's
DARK_GAIN, MOST_GAIN = 2.0, 8.0
UNCHANGED = np.ones(3, np.float32)


def light_gains(image: Image) -> Floats:
    """For each channel, the factor of 1 or more that makes its brightest hundredth near white."""
    sample = cv2.resize(image, (32, 24), interpolation=cv2.INTER_LINEAR).reshape(-1, 3)
    rank = len(sample) * 99 // 100
    highlights = np.partition(sample, rank, axis=0)[rank].tolist()
    wanted = max(LIT, BALANCED * max(highlights))
    return np.array([min(max(wanted / max(h, 1), 1), MOST_GAIN) for h in highlights], np.float32)


def relit(image: Image, gains: Floats) -> Image:
    return image if gains.max() == 1 else cv2.transform(image, np.diag(gains))


def is_dark(gains: Floats) -> bool:
    return bool(gains.min() > DARK_GAIN)


def grain(image: Image) -> float:
    """The standard deviation of a picture's noise, from neighbouring pixels in three rows."""
    rows = image[len(image) // 6 :: max(len(image) // 3, 1), :, 1].astype(np.int16)
    steps = np.abs(rows[:, 2:] + rows[:, :-2] - 2 * rows[:, 1:-1])
    lit = steps[(rows[:, 1:-1] > 5) & (rows[:, 1:-1] < 250)]  # clipping hides noise
    return float(np.partition(lit, lit.size // 2)[lit.size // 2]) / 1.65 if lit.size else 0.0


def is_colourless(image: Image) -> bool:
    """Whether it comes from a monochrome or infrared camera."""
    return bool(np.ptp(image[::16, ::16], axis=2).mean() < 2)
