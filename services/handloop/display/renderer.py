"""Applies a warp table on the CPU, with the trilinear filter of a GPU.

The mip levels lie in one atlas and the lit pixels in one list, so that each of the two levels that
a pixel blends takes a single `cv2.remap`, and the dark part of the panel takes nothing.
"""

from __future__ import annotations

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from handloop.imaging.arrays import Bytes, FloatImage, Floats, Image, Ints
from handloop.imaging.compiler import kernel
from handloop_types import BadInputError, WarpTable

MAX_CONTENT_SIDE = 16_384  # `cv2.remap` takes an atlas of under 32,767 a side
_LIST_WIDTH = 1024
_ONE = 256  # in the fixed-point weights

Weights = NDArray[np.uint16]


class Renderer:
    """For one table and one size of content. Threads may share it."""

    def __init__(self, table: WarpTable, width: int, height: int) -> None:
        if max(width, height) > MAX_CONTENT_SIDE:
            raise BadInputError(
                f"the content is {width}x{height}; the limit is {MAX_CONTENT_SIDE} pixels a side"
            )
        self._shape, lit = table.gains.shape, table.footprints > 0
        self._runs = np.flatnonzero(np.diff(lit.ravel(), prepend=False, append=False)) * 3
        top = int(math.log2(max(width, height)))
        levels = np.round(np.log2(table.footprints[lit] * width).clip(0, top) * _ONE) / _ONE
        self._boxes = _atlas_boxes(width, height, math.ceil(levels.max(initial=0)))
        places, gains = table.places[lit], table.gains[lit][:, ::-1] * _ONE
        blends = (levels % 1)[:, None]
        taps = [(np.floor(levels), 1 - blends), (np.ceil(levels), blends)][: 1 + bool(blends.any())]
        self._maps = [_atlas_map(places, level, self._boxes) for level, _ in taps]
        self._weights = [np.rint(gains * share).astype(np.uint16).ravel() for _, share in taps]
        self.nbytes = sum(array.nbytes for array in (self._runs, *self._maps, *self._weights))

    def render(self, content: Image) -> Image:
        """The panel's BGR frame, for grey, BGR or BGRA content."""
        panel = np.zeros(self._shape, np.uint8)
        if self._runs.size:
            atlas = self._atlas(_as_bgr(content))
            taps = [cv2.remap(atlas, one, None, cv2.INTER_LINEAR).ravel() for one in self._maps]
            _blend(self._runs, tuple(taps), tuple(self._weights), panel.ravel())
        return panel

    def _atlas(self, content: Image) -> Image:
        if len(self._boxes) == 1:
            return content
        width, height = (self._boxes[:, :2] + self._boxes[:, 2:]).max(0)
        atlas = np.empty((height, width, 3), np.uint8)  # the gaps are read only with weight 0
        level = content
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


def _atlas_map(places: Floats, levels: Floats, boxes: Ints) -> FloatImage:
    """Where to read each place at its level, folded into rows for `cv2.remap`."""
    points = np.zeros((-(-len(places) // _LIST_WIDTH), _LIST_WIDTH, 2), np.float32)
    _locate(places, levels, boxes, points.reshape(-1, 2))
    return points


@kernel
def _locate(places: Floats, levels: Floats, boxes: Ints, points: Floats) -> None:
    for index in range(len(places)):
        level = int(levels[index])
        for axis in range(2):
            size = boxes[level, 2 + axis]
            inside = min(max(places[index, axis] * size - 0.5, 0), size - 1)
            points[index, axis] = boxes[level, axis] + inside


@kernel
def _blend(
    runs: NDArray[np.intp], taps: tuple[Bytes, ...], weights: tuple[Weights, ...], panel: Bytes
) -> None:
    """Write the weighted taps into the panel. `runs` has the start and end of each lit stretch."""
    done = 0
    for run in range(0, len(runs), 2):
        out = panel[runs[run] : runs[run + 1]]
        fine, fine_weights = taps[0][done:], weights[0][done:]
        coarse, coarse_weights = taps[-1][done:], weights[-1][done:]
        for index in range(len(out)):
            total = np.uint32(fine[index] * fine_weights[index] + _ONE // 2)
            if len(taps) > 1:
                total = np.uint32(total + np.uint32(coarse[index] * coarse_weights[index]))
            out[index] = min(np.uint32(total >> 8), np.uint32(255))
        done += len(out)
