"""Applies a warp table on the CPU, with the trilinear filter of a GPU.

The mip levels lie in one atlas, and where each lit pixel reads it is worked out once. A frame then
goes stretch by stretch: a bare loop fetches the texels, and the arithmetic follows in loops that
the compiler can vectorise. Two calls of `cv2.remap` take over twice as long.
"""

from __future__ import annotations

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from handloop.imaging.arrays import Bytes, FloatImage, Floats, Image, Ints
from handloop.imaging.compiler import kernel
from handloop_types import BadInputError, WarpTable

MAX_CONTENT_SIDE = 16_384
_STRETCH = 512  # pixels, so that the scratch rows stay in the first-level cache
_FRACTION = 255  # steps between two texels or two levels, about as many as a GPU has
_GAIN_ONE = 8192

Gains = NDArray[np.uint16]
Pairs = NDArray[np.uint64]
"""Each has a texel in its lowest three bytes, and the one to its right in the next three."""


class Renderer:
    """For one table and one size of content. Threads may share it."""

    def __init__(self, table: WarpTable, width: int, height: int) -> None:
        if max(width, height) > MAX_CONTENT_SIDE:
            raise BadInputError(
                f"the content is {width}x{height}; the limit is {MAX_CONTENT_SIDE} pixels a side"
            )
        self._shape, lit = table.gains.shape, np.flatnonzero(table.footprints)
        top = int(math.log2(max(width, height)))
        levels = np.log2(table.footprints.take(lit) * width).clip(0, top)
        steps = np.rint(levels * _FRACTION).astype(np.int32)
        self._boxes = _atlas_boxes(width, height, math.ceil(steps.max(initial=0) / _FRACTION))
        self._pitch = int((self._boxes[:, 0] + self._boxes[:, 2]).max())
        self._blends = (steps % _FRACTION).astype(np.uint8)
        self._stretches = _stretches(lit, self._blends)
        gains = table.gains.reshape(-1, 3).take(lit, 0).T[::-1]
        self._gains = np.rint(gains * _GAIN_ONE).astype(np.uint16, order="C")
        taps = 1 + bool(self._blends.any())
        self._texels = np.empty((taps, len(lit)), np.uint32)
        self._fractions = np.empty((taps, 2, len(lit)), np.uint8)
        places = table.places.reshape(-1, 2).take(lit, 0)
        _locate(places, steps, self._boxes, self._pitch, self._texels, self._fractions)
        self._plan = self._stretches, self._texels, self._fractions, self._blends, self._gains
        self.nbytes = sum(array.nbytes for array in self._plan)

    def render(self, content: Image) -> Image:
        """The panel's BGR frame, for grey, BGR or BGRA content."""
        atlas = self._atlas(_as_bgr(content))
        pairs: Pairs = np.ndarray(atlas.size // 3 - 2, "<u8", atlas, strides=(3,))
        panel = np.zeros(self._shape, np.uint8)
        _render(pairs, pairs[self._pitch :], *self._plan, panel.ravel())
        return panel

    def _atlas(self, content: Image) -> Image:
        # Gaps and spare rows are read at the edges of a level, but with a weight of 0.
        rows = (self._boxes[:, 1] + self._boxes[:, 3]).max() + 3
        atlas, level = np.empty((rows, self._pitch, 3), np.uint8), content
        for x, y, width, height in self._boxes:
            window = atlas[y : y + height, x : x + width]
            level = cv2.resize(level, (width, height), window, interpolation=cv2.INTER_LINEAR)
        return atlas


def _as_bgr(image: Image) -> Image:
    channels = image.shape[2] if image.ndim == 3 else 1
    if channels == 3:
        return image
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR if channels == 1 else cv2.COLOR_BGRA2BGR)


def _atlas_boxes(width: int, height: int, top: int) -> Ints:
    """(top + 1, 4) as x, y, width, height: level 0, and the others in a row under it."""
    boxes, x = [(0, 0, width, height)], 0
    for level in range(1, top + 1):
        boxes.append((x, height, max(width >> level, 1), max(height >> level, 1)))
        x += boxes[-1][2]
    return np.array(boxes, np.int32)


def _stretches(lit: NDArray[np.intp], blends: Bytes) -> Ints:
    """(N, 4) runs of lit pixels: start and end in `lit`, start in the panel, levels to read."""
    starts = np.flatnonzero((np.diff(lit, prepend=-2) > 1) | (lit % _STRETCH == 0))
    ends = np.append(starts, len(lit))[1:]
    taps = 1 + (np.maximum.reduceat(blends, starts) > 0)
    return np.column_stack([starts, ends, lit[starts], taps]).astype(np.int32)


@kernel
def _locate(
    places: Floats,
    steps: Ints,
    boxes: Ints,
    pitch: int,
    texels: NDArray[np.uint32],
    fractions: Bytes,
) -> None:
    """For the level under each pixel's and the one over: its top left texel, and how far past."""
    for tap in range(len(texels)):
        for index in range(len(places)):
            level = min(steps[index] // _FRACTION + tap, len(boxes) - 1)
            width, height = boxes[level, 2], boxes[level, 3]
            x = min(max(places[index, 0] * width - 0.5, 0), width - 1)
            y = min(max(places[index, 1] * height - 0.5, 0), height - 1)
            texels[tap, index] = (boxes[level, 1] + int(y)) * pitch + boxes[level, 0] + int(x)
            fractions[tap, 0, index] = int((x - int(x)) * _FRACTION + 0.5)
            fractions[tap, 1, index] = int((y - int(y)) * _FRACTION + 0.5)


@kernel
def _render(
    uppers: Pairs,
    lowers: Pairs,
    stretches: Ints,
    texels: NDArray[np.uint32],
    fractions: Bytes,
    blends: Bytes,
    gains: Gains,
    panel: Bytes,
) -> None:
    upper, lower = np.empty(_STRETCH, np.uint64), np.empty(_STRETCH, np.uint64)
    colours = np.zeros((2, 3, _STRETCH), np.float32)
    for stretch in range(len(stretches)):
        start, end, pixel, taps = stretches[stretch]
        for tap in range(taps):
            wanted = texels[tap, start:end]
            for index in range(len(wanted)):
                upper[index], lower[index] = uppers[wanted[index]], lowers[wanted[index]]
            across, down = fractions[tap, 0, start:end], fractions[tap, 1, start:end]
            _interpolate(upper, lower, across, down, colours[tap])
        _finish(colours, blends[start:end], gains, start, panel[3 * pixel :])


@kernel
def _interpolate(upper: Pairs, lower: Pairs, across: Bytes, down: Bytes, out: FloatImage) -> None:
    blue, green, red = out[0], out[1], out[2]
    for index in range(len(across)):
        x, y = _share(across[index]), _share(down[index])
        top, bottom = upper[index], lower[index]
        corners = np.uint32(top), np.uint32(top >> 24), np.uint32(bottom), np.uint32(bottom >> 24)
        blue[index] = _bilinear(corners, 0, x, y)
        green[index] = _bilinear(corners, 8, x, y)
        red[index] = _bilinear(corners, 16, x, y)


@kernel
def _finish(colours: FloatImage, blends: Bytes, gains: Gains, start: int, out: Bytes) -> None:
    blue, green, red = gains[0, start:], gains[1, start:], gains[2, start:]
    for index in range(len(blends)):
        blend = _share(blends[index])
        out[3 * index] = _level(colours[0, 0, index], colours[1, 0, index], blend, blue[index])
        out[3 * index + 1] = _level(colours[0, 1, index], colours[1, 1, index], blend, green[index])
        out[3 * index + 2] = _level(colours[0, 2, index], colours[1, 2, index], blend, red[index])


@kernel
def _share(fraction: np.uint8) -> np.float32:
    return np.float32(fraction) * np.float32(1 / _FRACTION)


@kernel
def _bilinear(
    corners: tuple[np.uint32, ...], shift: int, x: np.float32, y: np.float32
) -> np.float32:
    a, b = np.float32(np.uint8(corners[0] >> shift)), np.float32(np.uint8(corners[1] >> shift))
    c, d = np.float32(np.uint8(corners[2] >> shift)), np.float32(np.uint8(corners[3] >> shift))
    top = a + x * (b - a)
    return top + y * (c + x * (d - c) - top)


@kernel
def _level(fine: np.float32, coarse: np.float32, blend: np.float32, gain: np.uint16) -> np.int32:
    value = (fine + blend * (coarse - fine)) * np.float32(gain) * np.float32(1 / _GAIN_ONE)
    return min(np.int32(value + np.float32(0.5)), np.int32(255))
