"""Patterns of brightness that move with skin, hair and cloth, and give optical flow a grip."""

from enum import IntEnum
from functools import cache

import cv2
import numpy as np

from handloop.imaging.arrays import Floats

TILE = 128  # texels a side; a power of two, so that a mask wraps it


class Texture(IntEnum):
    SKIN = 0
    HAIR = 1
    PLAIN = 2
    STRIPES = 3
    CHECKS = 4
    PRINT = 5


def mottle(rng: np.random.Generator, shape: tuple[int, int], cells: tuple[int, int]) -> Floats:
    """Smooth noise of about unit strength, with `cells` bumps down and across."""
    coarse = rng.standard_normal(cells, np.float32)
    return np.asarray(cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)


@cache
def tiles() -> Floats:
    """(textures, TILE, TILE) gains near 1. Rows follow one another along a limb."""
    rng = np.random.default_rng(0)

    def noise(down: int, across: int) -> Floats:
        half = mottle(rng, (TILE // 2, TILE // 2), (down // 2, across // 2))
        return np.pad(half, (0, TILE // 2), "symmetric")  # so that it repeats without a seam

    bands = np.tanh(3 * np.sin(np.arange(TILE) * 16 * np.pi / TILE))
    folds = 1 + 0.04 * noise(8, 18) + 0.025 * noise(48, 48)
    patterns = {
        Texture.SKIN: 1 + 0.018 * noise(20, 20) + 0.018 * noise(64, 64),
        Texture.HAIR: 1 + 0.13 * noise(8, 80),
        Texture.PLAIN: folds,
        Texture.STRIPES: folds * (0.9 + 0.18 * bands[:, None]),
        Texture.CHECKS: folds * (0.92 + 0.11 * (bands[:, None] + bands)),
        Texture.PRINT: 0.8 + 0.3 * np.tanh(3 * noise(32, 48)),
    }
    return np.array([patterns[texture] for texture in Texture], np.float32)
