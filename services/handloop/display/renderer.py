"""Applies a warp table on the CPU, with the trilinear filter of a GPU.

The mip levels lie in one atlas, and where each lit pixel reads it is worked out once. A frame then
goes batch by batch: a bare loop fetches the texels, and the arithmetic follows in loops that
the compiler can vectorise. Pixels are taken in tiles, because a whole row of a cone's panel curves
through more of the content than the cache holds.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from handloop.imaging.arrays import Bytes, FloatImage, Floats, Image, Ints
from handloop.imaging.compiler import kernel
from handloop.imaging.frame import as_bgr
from handloop_types import BadInputError, WarpTable

MAX_CONTENT_SIDE = 16_384
_TILE_ROWS, _TILE_COLUMNS = 64, 16
_BATCH = 512  # pixels, so that the scratch rows stay in the first-level cache
_SCOUT_STEP = 7
_FRACTION = 255  # steps between two texels or two levels, about as many as a GPU has
_GAIN_ONE = 8192

Real = np.float32
Gains = NDArray[np.uint16]
Words = NDArray[np.uint32]
Pairs = NDArray[np.uint64]
"""Each has a texel in its lowest three bytes, and the one to its right in the next three."""


class Renderer:
    """For one table and one size of content. Threads may share it."""

    def __init__(self, table: WarpTable, width: int, height: int) -> None:
        if max(width, height) > MAX_CONTENT_SIDE:
            raise BadInputError(
                f"the content is {width}x{height}; the limit is {MAX_CONTENT_SIDE} pixels a side"
            )
        self._shape, lit = table.gains.shape, _lit_pixels(table)
        top = int(math.log2(max(width, height)))
        levels = np.log2(table.footprints.take(lit) * width).clip(0, top)
        steps = np.rint(levels * _FRACTION).astype(np.int32)
        self._boxes = _atlas_boxes(width, height, math.ceil(steps.max(initial=0) / _FRACTION))
        self._pitch = int((self._boxes[:, 0] + self._boxes[:, 2]).max())
        self._blends = (steps % _FRACTION).astype(np.uint8)
        starts = np.flatnonzero(np.diff(lit, prepend=-2) != 1)
        self._runs = np.column_stack([lit[starts], np.diff(starts, append=len(lit))])
        gains = table.gains.reshape(-1, 3).take(lit, 0).T[::-1]
        self._gains = np.rint(gains * _GAIN_ONE).astype(np.uint16, order="C")
        taps = 1 + bool(self._blends.any())
        self._texels = np.empty((taps, len(lit)), np.uint32)
        self._fractions = np.empty((taps, 2, len(lit)), np.uint8)
        places = table.places.reshape(-1, 2).take(lit, 0)
        _locate(places, steps, self._boxes, self._pitch, self._texels, self._fractions)
        self._plan = self._runs, self._texels, self._fractions, self._blends, self._gains
        self.nbytes = sum(array.nbytes for array in self._plan)

    def render(self, content: Image) -> Image:
        """The panel's BGR frame, for grey, BGR or BGRA content."""
        atlas = self._atlas(as_bgr(content))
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


def _atlas_boxes(width: int, height: int, top: int) -> Ints:
    """(top + 1, 4) as x, y, width, height: level 0, and the others in a row under it."""
    boxes, x = [(0, 0, width, height)], 0
    for level in range(1, top + 1):
        boxes.append((x, height, max(width >> level, 1), max(height >> level, 1)))
        x += boxes[-1][2]
    return np.array(boxes, np.int32)


def _lit_pixels(table: WarpTable) -> Ints:
    """Their flat indices: tile after tile, unless the panel's rows follow the content's."""
    lit = table.footprints > 0
    if not np.diff(table.places[..., 1])[lit[:, 1:] & lit[:, :-1]].any():
        return np.flatnonzero(lit).astype(np.int32)
    indices = np.where(lit, np.arange(lit.size, dtype=np.int32).reshape(lit.shape), -1)
    spare = (0, -lit.shape[0] % _TILE_ROWS), (0, -lit.shape[1] % _TILE_COLUMNS)
    padded = np.pad(indices, spare, constant_values=-1)
    tiles = padded.reshape(len(padded) // _TILE_ROWS, _TILE_ROWS, -1, _TILE_COLUMNS).swapaxes(1, 2)
    return tiles[tiles >= 0]


@kernel
def _locate(
    places: Floats,
    steps: Ints,
    boxes: Ints,
    pitch: int,
    texels: Words,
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
    runs: NDArray[np.intp],
    texels: Words,
    fractions: Bytes,
    blends: Bytes,
    gains: Gains,
    panel: Bytes,
) -> None:
    """`runs` has the first pixel and the length of each piece of a row, in the plan's order."""
    upper, lower = np.empty(_BATCH, np.uint64), np.empty(_BATCH, np.uint64)
    upper_words, lower_words = upper.view(np.uint32), lower.view(np.uint32)
    colours, batch = np.zeros((2, 3, _BATCH), np.float32), np.empty(3 * _BATCH, np.uint8)
    run = written = 0
    for start in range(0, len(blends), _BATCH):
        end = min(start + _BATCH, len(blends))
        for tap in range(len(texels)):
            wanted = texels[tap, start:end]
            if len(texels) > 1:  # large content: a sparse pass first overlaps its cache misses
                for index in range(0, len(wanted), _SCOUT_STEP):
                    upper[index], lower[index] = uppers[wanted[index]], lowers[wanted[index]]
            for index in range(len(wanted)):
                upper[index], lower[index] = uppers[wanted[index]], lowers[wanted[index]]
            across, down = fractions[tap, 0, start:end], fractions[tap, 1, start:end]
            _interpolate(upper_words, lower_words, across, down, colours[tap])
        _finish(colours, blends[start:end], gains, start, batch)
        taken = 0
        while taken < end - start:
            count = min(runs[run, 1] - written, end - start - taken)
            source, target = np.uint64(3 * taken), np.uint64(3 * (runs[run, 0] + written))
            for byte in range(np.uint64(3 * count)):  # unsigned, so that no index is checked
                panel[target + byte] = batch[source + byte]
            taken, written = taken + count, written + count
            if written == runs[run, 1]:
                run, written = run + 1, 0


@kernel
def _interpolate(upper: Words, lower: Words, across: Bytes, down: Bytes, out: FloatImage) -> None:
    """Each pair comes as two words, since twice as many of those fit a vector register."""
    blue, green, red = out[0], out[1], out[2]
    for index in range(len(across)):
        x, y = _share(across[index]), _share(down[index])
        a, b, c, d = upper[2 * index], upper[2 * index + 1], lower[2 * index], lower[2 * index + 1]
        blue[index] = _bilinear(_byte(a, 0), _byte(a, 24), _byte(c, 0), _byte(c, 24), x, y)
        green[index] = _bilinear(_byte(a, 8), _byte(b, 0), _byte(c, 8), _byte(d, 0), x, y)
        red[index] = _bilinear(_byte(a, 16), _byte(b, 8), _byte(c, 16), _byte(d, 8), x, y)


@kernel
def _finish(colours: FloatImage, blends: Bytes, gains: Gains, start: int, out: Bytes) -> None:
    blue, green, red = gains[0, start:], gains[1, start:], gains[2, start:]
    for index in range(len(blends)):
        blend = _share(blends[index])
        out[3 * index] = _level(colours[0, 0, index], colours[1, 0, index], blend, blue[index])
        out[3 * index + 1] = _level(colours[0, 1, index], colours[1, 1, index], blend, green[index])
        out[3 * index + 2] = _level(colours[0, 2, index], colours[1, 2, index], blend, red[index])


@kernel
def _share(fraction: np.uint8) -> Real:
    return np.float32(fraction) * np.float32(1 / _FRACTION)


@kernel
def _byte(word: np.uint32, shift: int) -> Real:
    return np.float32(np.uint8(word >> shift))


@kernel
def _bilinear(a: Real, b: Real, c: Real, d: Real, x: Real, y: Real) -> Real:
    top = a + x * (b - a)
    return top + y * (c + x * (d - c) - top)


@kernel
def _level(fine: Real, coarse: Real, blend: Real, gain: np.uint16) -> np.int32:
    value = (fine + blend * (coarse - fine)) * np.float32(gain) * np.float32(1 / _GAIN_ONE)
    return min(np.int32(value + np.float32(0.5)), np.int32(255))
