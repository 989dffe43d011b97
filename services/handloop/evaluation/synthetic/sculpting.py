"""Tapered capsules, blended in a depth buffer. Every figure in a scene is made of them."""

import math

import numpy as np
from numpy.typing import ArrayLike

from handloop.evaluation.synthetic.lighting import SHADOW_CM, Light, shade
from handloop.evaluation.synthetic.sprites import Sprite
from handloop.evaluation.synthetic.textures import TILE, Texture, tiles
from handloop.imaging.arrays import Bytes, Doubles, Floats
from handloop.imaging.compiler import kernel

# A capsule is one row: x, y, z (towards the camera) and radius of each end, then these columns.
COLOUR = slice(8, 11)
BLEND, PAINT, DEPTH, TEXTURE, FADE, OWNER = 11, 12, 13, 14, 15, 16
_LENGTHS = [*range(8), BLEND, FADE]
_TEXELS_PER_CM = 4.0

# Plain numbers in a kernel are doubles, and would slow down all the arithmetic they touch.
_ZERO, _TINY, _HALF, _ONE, _TWO, _OPAQUE = np.array([0, 0.01, 0.5, 1, 2, 255], np.float32)
_FAR = np.float32(64 * TILE)  # keeps texture coordinates positive


def capsule(
    start: ArrayLike,
    end: ArrayLike,
    colour: ArrayLike,
    *,
    blend: float = 0.5,
    paint: float = 0.0,
    depth: float = 1.0,
    texture: Texture = Texture.SKIN,
    fade: float = 0.0,
) -> Doubles:
    """One capsule.

    Args:
        start, end: x, y, z and radius.
        colour: BGR, from 0 to 255.
        blend: The difference in z over which it melts into what is already there.
        paint: Above 0, it has no body, and tints with this strength any surface within `blend`.
        depth: Its thickness towards the camera, as a share of its width. For paint, the share of
            its radius over which its edge softens.
        fade: The length over which its start grows opaque, to hide a seam.
    """
    how = blend, paint, depth, texture, fade, 0
    return np.concatenate([start, end, colour, how], dtype=np.float64)


def placed(
    capsules: Doubles, scale: float, origin: Doubles | tuple[float, float, float]
) -> Doubles:
    """Capsules scaled about zero, then moved to an (x, y, z) origin."""
    moved = capsules.copy()
    moved[:, _LENGTHS] *= scale
    moved[:, 0:3] += origin
    moved[:, 4:7] += origin
    return moved


def sculpt(
    capsules: Doubles, light: Light, px_per_cm: float, within: tuple[int, int] | None = None
) -> Sprite:
    """Draw capsules in order, with the shadow they cast, cut to a picture `within` (w, h)."""
    ends = capsules[:, :8].reshape(-1, 4)
    throw = max(1, round(SHADOW_CM * px_per_cm))
    low = np.floor((ends[:, :2] - ends[:, 3:]).min(axis=0)) - 2 * throw
    high = np.ceil((ends[:, :2] + ends[:, 3:]).max(axis=0)) + 2 * throw
    if within is not None:
        low, high = np.clip(low, 0, within), np.clip(high, 0, within)
    left, top = int(low[0]), int(low[1])
    shape = max(int(high[1]) - top, 1), max(int(high[0]) - left, 1)

    cover, owners = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
    surface = np.empty((*shape, 8), np.float32)
    local = placed(capsules, 1.0, (-left, -top, 0)).astype(np.float32)
    rows = np.empty((5, shape[1] + 8), np.float32)
    _sculpt(local, tiles(), np.float32(_TEXELS_PER_CM / px_per_cm), rows, cover, owners, surface)
    return Sprite(shade(cover, surface, light, px_per_cm), left, top, owners)


@kernel
def _sculpt(
    capsules: Floats,
    textures: Floats,
    texels: np.float32,
    rows: Floats,
    cover: Bytes,
    owners: Bytes,
    surface: Floats,
) -> None:
    """Fill `surface` as `shade` wants it. The casts keep the loops in fast types.

    `rows` is scratch space for one line of one capsule: opacity, z and normal.
    """
    height, width = cover.shape
    for index in range(len(capsules)):
        c = capsules[index]
        x0, y0, z0, r0, x1, y1, r1 = c[0], c[1], c[2], c[3], c[4], c[5] + _TINY, c[7]
        length = max(math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2), _TINY)
        ux, uy = (x1 - x0) / length, (y1 - y0) / length
        taper, slope = (r1 - r0) / length, (c[6] - z0) / length
        lean = slope / math.sqrt(_ONE + slope * slope)
        reach = max(r0, r1) + _ONE
        blend, paint, depth, fade = c[BLEND], c[PAINT], c[DEPTH], max(c[FADE], _TINY)
        texture, owner = np.uint32(c[TEXTURE]), np.uint8(c[OWNER])
        skin = _ONE if texture == 0 else _ZERO
        top, bottom = int(min(y0, y1) - reach), int(max(y0, y1) + reach) + 1
        for line in range(max(top, 0), min(bottom, height)):
            y, dy = np.uint32(line), np.float32(line) - y0
            low, high = min(x0, x1) - reach, max(x0, x1) + reach
            if abs(uy) > 0.05:  # a slanted limb fills little of its bounding box
                low = max(low, x0 + dy * ux / uy - reach / abs(uy))
                high = min(high, x0 + dy * ux / uy + reach / abs(uy))
            left = max(int(low + _ONE), 0)
            count = min(int(high) + 1, width) - left

            # The geometry has no branches, so that it runs on eight pixels at once.
            for i in range((count + 7) & -8):
                dx = np.float32(np.int32(left + i)) - x0
                along, across = dx * ux + dy * uy, dy * ux - dx * uy
                t = min(max(along, _ZERO), length)
                radius = r0 + taper * t
                inside = radius + _HALF - math.sqrt((along - t) ** 2 + across**2)
                # Of the spheres that sweep the capsule, take the one nearest the camera here.
                chord = math.sqrt(max(radius**2 - across**2, _ZERO))
                t = min(max(along + lean * chord, _ZERO), length)
                bulge = math.sqrt(max((r0 + taper * t) ** 2 - (along - t) ** 2 - across**2, _TINY))
                nx = depth * ((along - t) * ux - across * uy)
                ny = depth * ((along - t) * uy + across * ux)
                unit = _ONE / math.sqrt(nx * nx + ny * ny + bulge * bulge)
                edge = max(depth * radius, _ONE) if paint > 0 else _ONE
                rows[0, i] = min(inside / edge, _ONE) * min(max(along + reach, _ZERO) / fade, _ONE)
                rows[1, i] = z0 + slope * t + (_ZERO if paint > 0 else depth * bulge)
                rows[2, i], rows[3, i], rows[4, i] = nx * unit, ny * unit, bulge * unit

            for i in range(count):
                x, opacity, z = np.uint32(left + i), rows[0, i], rows[1, i]
                if opacity < _TINY or (paint > 0 and cover[y, x] == 0):
                    continue
                if paint > 0:
                    near = min(max(_TWO - abs(surface[y, x, 0] - z) / blend, _ZERO), _ONE)
                    for k in range(3):
                        change = c[8 + k] - surface[y, x, 4 + k]
                        surface[y, x, 4 + k] += paint * near * opacity * change
                    continue
                before, share = np.float32(cover[y, x]) / _OPAQUE, _ONE
                cover[y, x] = max(cover[y, x], np.uint8(_OPAQUE * opacity))
                if before > 0:
                    front = min(max(_HALF + _HALF * (z - surface[y, x, 0]) / blend, _ZERO), _ONE)
                    share = opacity * (_ONE - before + before * front)
                    share /= before + opacity - before * opacity
                    z = max(z, surface[y, x, 0])
                else:
                    for k in range(8):
                        surface[y, x, k] = 0
                dx = np.float32(x) - x0
                down = int((dx * ux + dy * uy) * texels + _FAR) & (TILE - 1)
                grain = textures[
                    texture, down, int((dy * ux - dx * uy) * texels + _FAR) & (TILE - 1)
                ]
                surface[y, x, 0] = z
                for k in range(3):
                    surface[y, x, 1 + k] += share * (rows[2 + k, i] - surface[y, x, 1 + k])
                    surface[y, x, 4 + k] += share * (c[8 + k] * grain - surface[y, x, 4 + k])
                surface[y, x, 7] += share * (skin - surface[y, x, 7])
                if share > _HALF:
                    owners[y, x] = owner
