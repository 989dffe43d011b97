"""Soft light from one lamp, on the surfaces that `sculpting` makes."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from handloop.imaging.arrays import Bytes, Floats
from handloop.imaging.compiler import kernel

SHADOW_CM = 2.0  # how far a cast shadow falls to one side, and how far it blurs


@dataclass(frozen=True)
class Light:
    direction: tuple[float, float, float]
    """A unit vector towards the lamp."""
    tint: tuple[float, float, float]
    """BGR gains."""


def choose_light(rng: np.random.Generator) -> Light:
    direction = np.array([rng.uniform(-0.6, 0.6), rng.uniform(-0.55, -0.2), 0.85])
    x, y, z = direction / np.linalg.norm(direction)
    warmth, gain = rng.uniform(-0.04, 0.04), rng.uniform(0.94, 1.05)
    return Light((x, y, z), (gain * (1 - warmth), gain, gain * (1 + warmth)))


def shade(cover: Bytes, surface: Floats, light: Light, px_per_cm: float) -> Bytes:
    """Light a surface, and return it with its shadow as premultiplied BGRA.

    Args:
        cover: (H, W) opacity.
        surface: (H, W, 8) z, normal, colour and how skin-like it is; unset where `cover` is 0.
    """
    side = 2 * round(SHADOW_CM * px_per_cm) + 1
    shadow = np.asarray(cv2.blur(cover, (side, side)), np.uint8)
    pixels = np.zeros((*cover.shape, 4), np.uint8)
    lamp = np.array([*light.direction, *light.tint], np.float32)
    _shade(cover, shadow, surface, lamp, px_per_cm, pixels)
    return pixels


@kernel
def _shade(
    cover: Bytes, shadow: Bytes, surface: Floats, lamp: Floats, px_per_cm: float, pixels: Bytes
) -> None:
    height, width = cover.shape
    throw_x, throw_y = int(SHADOW_CM * px_per_cm * lamp[0]), int(SHADOW_CM * px_per_cm * lamp[1])
    step = max(1, int(0.5 * px_per_cm + 0.5))
    halfway = 1 / math.sqrt(2 + 2 * lamp[2])
    for y in range(height):
        from_y = min(max(y + throw_y, 0), height - 1)
        for x in range(width):
            cast = shadow[from_y, min(max(x + throw_x, 0), width - 1)]
            if cover[y, x] == 0:
                pixels[y, x, 3] = cast >> 2
                continue
            z, nx, ny, nz = surface[y, x, 0], surface[y, x, 1], surface[y, x, 2], surface[y, x, 3]
            # Whatever stands higher close by keeps light out of folds and from between fingers.
            crowding = 0.0
            for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1), (2, -2), (-2, -2)):
                u, v = x + dx * step, y + dy * step
                if 0 <= u < width and 0 <= v < height and cover[v, u] > 0:
                    crowding += min(max((surface[v, u, 0] - z) / px_per_cm - 0.3, 0.0), 1.0)
            unit = 1 / math.sqrt(nx * nx + ny * ny + nz * nz)
            facing = (nx * lamp[0] + ny * lamp[1] + nz * lamp[2]) * unit
            lit = (0.36 + 0.17 * nz * unit + 0.52 * max(facing, 0.0)) * (1 - 0.085 * crowding)
            skin = surface[y, x, 7]
            shine = 16 * skin * max((facing + nz * unit) * halfway, 0.0) ** 16
            # Red light travels furthest under the skin, so its shadows are warm.
            warmth = 0.11 * skin * lit * max(1 - lit, 0.0)
            alpha = cover[y, x] / 255
            for k in range(3):
                value = (surface[y, x, 4 + k] * (lit + warmth * (k * k - 1)) + shine) * lamp[3 + k]
                pixels[y, x, k] = int(alpha * min(value, 255.0))
            pixels[y, x, 3] = int(cover[y, x] + (1 - alpha) * (cast >> 2))
