"""Tapered capsules, blended in a depth buffer and lit. Every figure in a scene is made of them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handloop.evaluation.scenes.sprites import Sprite
from handloop.evaluation.scenes.textures import TILE, Texture, tiles
from handloop.imaging.arrays import Bytes, Doubles, Floats
from handloop.imaging.compiler import kernel

# A capsule is one row: x, y, z (towards the camera) and radius of each end, then these columns.
COLOUR = slice(8, 11)
BLEND, PAINT, DEPTH, TEXTURE, OWNER = 11, 12, 13, 14, 15
_LENGTHS = [*range(8), BLEND]
_TEXELS_PER_CM = 4.0


def capsule(
    start: ArrayLike,
    end: ArrayLike,
    colour: ArrayLike,
    *,
    blend: float = 0.5,
    paint: float = 0.0,
    depth: float = 1.0,
    texture: Texture = Texture.SKIN,
) -> Doubles:
    """One capsule.

    Args:
        start, end: x, y, z and radius.
        colour: BGR, from 0 to 255.
        blend: The difference in z over which it melts into what is already there.
        paint: Above 0, it has no body, and tints with this strength any surface within `blend`.
        depth: Its thickness towards the camera, as a share of its width.
    """
    return np.concatenate([start, end, colour, (blend, paint, depth, texture, 0)], dtype=np.float64)


def placed(capsules: Doubles, scale: float, origin: ArrayLike) -> Doubles:
    """Capsules scaled about zero, then moved to an (x, y, z) origin."""
    moved = capsules.copy()
    moved[:, _LENGTHS] *= scale
    moved[:, 0:3] += origin
    moved[:, 4:7] += origin
    return moved


@dataclass(frozen=True)
class Light:
    direction: tuple[float, float, float]
    """A unit vector towards the lamp."""
    tint: tuple[float, float, float]
    """BGR gains."""


def sculpt(
    capsules: Doubles, light: Light, px_per_cm: float, within: tuple[int, int] | None = None
) -> Sprite:
    """Draw capsules in order, with the shadow they cast, cut to a picture `within` (w, h)."""
    ends = capsules[:, :8].reshape(-1, 4)
    throw = max(1, round(2 * px_per_cm))
    low = np.floor((ends[:, :2] - ends[:, 3:]).min(axis=0)) - 2 * throw
    high = np.ceil((ends[:, :2] + ends[:, 3:]).max(axis=0)) + 2 * throw
    if within is not None:
        low, high = np.clip(low, 0, within), np.clip(high, 0, within)
    left, top = int(low[0]), int(low[1])
    shape = max(int(high[1]) - top, 1), max(int(high[0]) - left, 1)

    cover, owners = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
    surface = np.empty((*shape, 8), np.float32)
    local = placed(capsules, 1.0, (-left, -top, 0)).astype(np.float32)
    _sculpt(local, tiles(), _TEXELS_PER_CM / px_per_cm, cover, owners, surface)
    shadow = np.asarray(cv2.blur(cover, (2 * throw + 1, 2 * throw + 1)), np.uint8)
    pixels = np.zeros((*shape, 4), np.uint8)
    lamp = np.array([*light.direction, *light.tint], np.float32)
    _shade(cover, shadow, surface, lamp, px_per_cm, pixels)
    return Sprite(pixels, left, top, owners)


@kernel
def _sculpt(
    capsules: Floats, textures: Floats, texels: float, cover: Bytes, owners: Bytes, surface: Floats
) -> None:
    """Fill `surface` with z, normal, colour and how skin-like it is, wherever `cover` is set."""
    height, width = cover.shape
    for index in range(len(capsules)):
        c = capsules[index]
        x0, y0, z0, r0 = c[0], c[1], c[2], c[3]
        length = math.sqrt((c[4] - x0) ** 2 + (c[5] - y0) ** 2)
        ux, uy = ((c[4] - x0) / length, (c[5] - y0) / length) if length > 1e-3 else (0.0, 1.0)
        length = max(length, 1e-3)
        taper, slope = (c[7] - r0) / length, (c[6] - z0) / length
        lean = slope / math.sqrt(1 + slope * slope)
        reach = max(r0, c[7]) + 1
        blend, paint, depth, texture = c[BLEND], c[PAINT], c[DEPTH], int(c[TEXTURE])
        skin = 1.0 if texture == 0 else 0.0
        for y in range(
            max(int(min(y0, c[5]) - reach), 0), min(int(max(y0, c[5]) + reach) + 1, height)
        ):
            left, right = min(x0, c[4]) - reach, max(x0, c[4]) + reach
            if abs(uy) > 0.05:  # a slanted limb fills little of its bounding box
                axis = x0 + (y - y0) * ux / uy
                left, right = max(left, axis - reach / abs(uy)), min(right, axis + reach / abs(uy))
            for x in range(max(int(left), 0), min(int(right) + 1, width)):
                along, across = (x - x0) * ux + (y - y0) * uy, (y - y0) * ux - (x - x0) * uy
                t = min(max(along, 0.0), length)
                radius = r0 + taper * t
                distance = math.sqrt((along - t) ** 2 + across * across)
                inside = radius + 0.5 - distance
                if inside < 0.01:
                    continue
                before = cover[y, x] / 255
                if paint > 0:
                    if before > 0:
                        near = min(
                            max(2 - abs(surface[y, x, 0] - z0 - slope * t) / blend, 0.0), 1.0
                        )
                        share = paint * near * min(inside / max(depth * radius, 1.0), 1.0)
                        for k in range(3):
                            surface[y, x, 4 + k] += share * (c[8 + k] - surface[y, x, 4 + k])
                    continue

                # Of the spheres that sweep the capsule, find the one nearest the camera here.
                chord = math.sqrt(max(radius * radius - across * across, 0.0))
                t = min(max(along + lean * chord, 0.0), length)
                bulge = math.sqrt(max((r0 + taper * t) ** 2 - (along - t) ** 2 - across**2, 0.01))
                z = z0 + slope * t + depth * bulge
                inside = min(inside, 1.0)
                cover[y, x] = int(255 * max(before, inside))
                if before > 0:
                    front = min(max(0.5 + 0.5 * (z - surface[y, x, 0]) / blend, 0.0), 1.0)
                    share = (
                        inside * (1 - before + before * front) / (before + inside - before * inside)
                    )
                    if share <= 0:
                        continue
                    z = max(z, surface[y, x, 0])
                else:
                    share = 1.0
                    for k in range(8):
                        surface[y, x, k] = 0
                nx = depth * ((along - t) * ux - across * uy)
                ny = depth * ((along - t) * uy + across * ux)
                unit = 1 / math.sqrt(nx * nx + ny * ny + bulge * bulge)
                row = int(along * texels + 64 * TILE) & (TILE - 1)
                grain = textures[texture, row, int(across * texels + 64.5 * TILE) & (TILE - 1)]
                surface[y, x, 0] = z
                surface[y, x, 1] += share * (nx * unit - surface[y, x, 1])
                surface[y, x, 2] += share * (ny * unit - surface[y, x, 2])
                surface[y, x, 3] += share * (bulge * unit - surface[y, x, 3])
                for k in range(3):
                    surface[y, x, 4 + k] += share * (c[8 + k] * grain - surface[y, x, 4 + k])
                surface[y, x, 7] += share * (skin - surface[y, x, 7])
                if share > 0.5:
                    owners[y, x] = int(c[OWNER])


@kernel
def _shade(
    cover: Bytes, shadow: Bytes, surface: Floats, lamp: Floats, px_per_cm: float, pixels: Bytes
) -> None:
    height, width = cover.shape
    throw_x, throw_y = int(2.5 * px_per_cm * lamp[0]), int(2.5 * px_per_cm * lamp[1])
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
            lit = (0.3 + 0.16 * nz * unit + 0.6 * max(facing, 0.0)) * (1 - 0.085 * crowding)
            skin = surface[y, x, 7]
            shine = 16 * skin * max((facing + nz * unit) * halfway, 0.0) ** 16
            # Red light travels furthest under the skin, so its shadows are warm.
            warmth = 0.2 * skin * lit * max(1 - lit, 0.0)
            alpha = cover[y, x] / 255
            for k in range(3):
                value = (surface[y, x, 4 + k] * (lit + warmth * (k * k - 1)) + shine) * lamp[3 + k]
                pixels[y, x, k] = int(alpha * min(value, 255.0))
            pixels[y, x, 3] = int(cover[y, x] + (1 - alpha) * (cast >> 2))
