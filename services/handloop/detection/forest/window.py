"""What the second stage sees of a box: shape, texture and colour on a grid that turns with it."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from handloop.detection.forest.rotated import Rotated
from handloop.imaging.arrays import Bytes, Floats, Ints
from handloop.imaging.compiler import kernel
from handloop.imaging.pyramid import BLUENESS, GREY, LEVELS, REDNESS, SKIN, Pyramid
from handloop.imaging.texture import fill_signed_codes

GRID, CELL = 8, 5
SIDE = GRID * CELL
_LINE = SIDE + 2  # with a border of one, for the gradients
_LIKENESS = 4  # a fifth plane: how like the window's middle each pixel's colour is
_BINS = 8
_MEANS, _OUTLINE, _TEXTURE, COLOUR = 512, 768, 1056, 1200
LENGTH = COLOUR + 2 * 16
_UNIT = 128  # of a sample, to a level of the picture
_FLAT = 3 * _UNIT

Samples = NDArray[np.int16]


def window_features(
    pyramid: Pyramid, boxes: Rotated, spans: Sequence[float], mirrored: bool = False
) -> Floats:
    """(N, len(spans) * LENGTH) features of square windows in which each box points up.

    Args:
        spans: The side of each window, in box sizes.
    """
    samples = np.empty((4, len(boxes) * len(spans), _LINE * _LINE), np.int16)
    packed = pyramid.appearance.view(np.uint32).ravel()
    places = np.ascontiguousarray(boxes, np.float32), np.array(spans, np.float32)
    _sample(packed, pyramid.layout, *places, -1 if mirrored else 1, samples)
    codes = np.empty(samples.shape[1:], np.uint8)
    fill_signed_codes(samples[GREY].ravel(), _LINE, _FLAT, codes.ravel())
    return _features(samples, codes).reshape(len(boxes), len(spans) * LENGTH)


@kernel
def _features(samples: Samples, codes: Bytes) -> Floats:
    features = np.zeros((len(codes), LENGTH), np.float32)
    planes = np.empty((5, _LINE * _LINE), np.float32)
    for n in range(len(codes)):
        for channel in range(4):
            factor = np.float32(1 / (255 * _UNIT) if channel == SKIN else 1 / _UNIT)
            own, plane = samples[channel, n], planes[channel]
            for at in range(_LINE * _LINE):
                plane[at] = np.float32(own[at]) * factor
        _add_likeness(planes)
        _grey_edges(planes[GREY], features[n])
        _cell_means(planes, features[n])
        _outline(planes[SKIN], planes[_LIKENESS], features[n])
        _texture(codes[n], features[n])
        _colour(planes, features[n])
    return features


@kernel
def _sample(
    packed: NDArray[np.uint32],
    layout: Ints,
    boxes: Rotated,
    spans: Floats,
    handedness: int,
    samples: Samples,
) -> None:
    rows = (np.arange(_LINE * _LINE) // _LINE - (_LINE - 1) / 2).astype(np.float32)
    columns = (handedness * (np.arange(_LINE * _LINE) % _LINE - (_LINE - 1) / 2)).astype(np.float32)
    taps = np.empty((5, _LINE * _LINE), np.uint32)
    for n in range(samples.shape[1]):
        x, y, length, width, angle = boxes[n // len(spans)]
        step = spans[n % len(spans)] * math.sqrt(max(length * width, 1)) / SIDE
        level = 0
        while level < LEVELS - 1 and step > 1.7 * (1 << level):
            level += 1
        shrink = 1 / (1 << level)
        right = np.float32(-step * shrink * math.sin(angle))
        down = np.float32(step * shrink * math.cos(angle))
        left, top = np.float32(x * shrink - 0.5), np.float32(y * shrink - 0.5)
        _place_taps(layout[level], left, top, right, down, columns, rows, taps)
        _mix(packed, taps, samples[0, n], samples[1, n], samples[2, n], samples[3, n])


@kernel
def _place_taps(
    level: Ints,
    x: np.float32,
    y: np.float32,
    right: np.float32,
    down: np.float32,
    columns: Floats,
    rows: Floats,
    taps: NDArray[np.uint32],
) -> None:
    """Each sample's first pixel, its sixteenths across and down, and the steps to the next two."""
    start, width, height = level[0], level[1], level[2]
    last_x, last_y, zero = np.float32(width - 1), np.float32(height - 1), np.float32(0)
    for at in range(_LINE * _LINE):
        u, v = x + columns[at] * right - rows[at] * down, y + columns[at] * down + rows[at] * right
        # Written so that a box that is not a number reads the first pixel.
        u, v = min(u, last_x) if u > 0 else zero, min(v, last_y) if v > 0 else zero
        column, row = np.int32(u), np.int32(v)
        taps[0, at] = start + row * width + column
        taps[1, at] = np.int32(np.float32(16) * (u - np.float32(column)) + np.float32(0.5))
        taps[2, at] = np.int32(np.float32(16) * (v - np.float32(row)) + np.float32(0.5))
        taps[3, at] = u < last_x
        taps[4, at] = width if v < last_y else 0


@kernel
def _spread(pixel: np.uint32) -> np.uint64:
    """Give each byte 16 bits of room, in the order 0, 2, 1, 3."""
    wide = np.uint64(pixel)
    return wide & np.uint64(0x00FF00FF) | (wide & np.uint64(0xFF00FF00)) << np.uint64(24)


@kernel
def _mix(
    packed: NDArray[np.uint32],
    taps: NDArray[np.uint32],
    grey: Samples,
    redness: Samples,
    blueness: Samples,
    skin: Samples,
) -> None:
    """Bilinear samples. Four channels ride in one 64-bit word."""
    sixteen, low = np.uint64(16), np.uint64(0x7FFF)
    for at in range(_LINE * _LINE):
        upper, lower, step = taps[0, at], taps[0, at] + taps[4, at], taps[3, at]
        over, down = np.uint64(taps[1, at]), np.uint64(taps[2, at])
        a, b = _spread(packed[upper]), _spread(packed[upper + step])
        c, d = _spread(packed[lower]), _spread(packed[lower + step])
        mixed = (a * (sixteen - over) + b * over) * (sixteen - down)
        mixed += (c * (sixteen - over) + d * over) * down
        grey[at], blueness[at] = mixed >> np.uint64(1) & low, mixed >> np.uint64(17) & low
        redness[at], skin[at] = mixed >> np.uint64(33) & low, mixed >> np.uint64(49)


@kernel
def _add_likeness(planes: Floats) -> None:
    """A cut-out of whatever lies in the middle, which holds where the skin model is wrong."""
    grey = red = blue = mass = np.float32(0)
    for j in range(SIDE // 2 - 5, SIDE // 2 + 7):
        for at in range(j * _LINE + SIDE // 2 - 5, j * _LINE + SIDE // 2 + 7):
            weight = planes[SKIN, at] + np.float32(0.05)
            grey, mass = grey + weight * planes[GREY, at], mass + weight
            red, blue = red + weight * planes[REDNESS, at], blue + weight * planes[BLUENESS, at]
    grey, red, blue = grey / mass, red / mass, blue / mass
    for at in range(planes.shape[1]):
        a = (planes[GREY, at] - grey) / (np.float32(0.4) * grey + np.float32(10))
        b = (planes[REDNESS, at] - red) * np.float32(1 / 16)
        c = (planes[BLUENESS, at] - blue) * np.float32(1 / 16)
        distance = a * a + b * b + c * c
        planes[_LIKENESS, at] = np.float32(1) / (np.float32(1) + distance * distance)


@kernel
def _gradient_bins(plane: Floats, turns: int) -> tuple[Floats, Floats]:
    """Each gradient's size, and its direction in bins; `turns` is 2 to drop its sign."""
    count = SIDE * _LINE - 2
    sizes, bins = np.empty(count, np.float32), np.empty(count, np.float32)
    up, left, right, down = plane[1:], plane[_LINE:], plane[_LINE + 2 :], plane[2 * _LINE + 1 :]
    for at in range(count):
        dx, dy = right[at] - left[at], down[at] - up[at]
        sizes[at] = np.sqrt(dx * dx + dy * dy)
        # Distance round a diamond: not an angle, but as good a way to bin one.
        half = np.float32(1) - dx / (abs(dx) + abs(dy) + np.float32(1e-6))
        bins[at] = (np.float32(4) - half if dy < 0 else half) * np.float32(turns * _BINS / 4)
    return sizes, bins


@kernel
def _grey_edges(grey: Floats, features: Floats) -> None:
    """Orientation histograms, each scaled by the contrast round it, and that contrast."""
    sizes, bins = _gradient_bins(grey, 2)
    for j in range(SIDE):
        for within in range(CELL):
            for column in range(GRID):
                at = np.uint32(j * _LINE + column * CELL + within)
                cell, whole = np.uint32(_BINS * (j // CELL * GRID + column)), np.uint32(bins[at])
                upper = sizes[at] * (bins[at] - np.float32(whole))
                features[cell + np.uint32(whole & 7)] += sizes[at] - upper
                features[cell + np.uint32((whole + 1) & 7)] += upper
    energy = np.zeros(GRID * GRID, np.float32)
    total = np.float32(0)
    for k in range(_MEANS):
        energy[k >> 3] += features[k]
        total += features[k]
    _normalise_edges(features, energy, total)


@kernel
def _normalise_edges(features: Floats, energy: Floats, total: np.float32) -> None:
    for row in range(GRID):
        for column in range(GRID):
            cell = row * GRID + column
            near = energy[max(row - 1, 0) * GRID + column] + energy[min(row + 1, 7) * GRID + column]
            near += (
                energy[row * GRID + max(column - 1, 0)] + energy[row * GRID + min(column + 1, 7)]
            )
            scale = np.float32(1 / (0.4 * energy[cell] + 0.15 * near + 40))
            for k in range(_BINS * cell, _BINS * (cell + 1)):
                features[k] = np.sqrt(features[k] * scale)
            features[_MEANS + cell] = 0.4 * np.sqrt(energy[cell] / (total / 64 + 40))


@kernel
def _cell_means(planes: Floats, features: Floats) -> None:
    """Skin, likeness, and brightness against the window's own."""
    columns = np.empty(SIDE, np.float32)
    for kind, plane in enumerate((SKIN, _LIKENESS, GREY)):
        means = features[_MEANS + 64 * (kind + 1) :]
        for row in range(GRID):
            columns.fill(0)
            for j in range(row * CELL + 1, (row + 1) * CELL + 1):
                line = planes[plane, j * _LINE + 1 :]
                for i in range(SIDE):
                    columns[i] += line[i]
            for i in range(SIDE):
                means[row * GRID + i // CELL] += columns[i] * np.float32(1 / CELL**2)
    means = features[_MEANS + 64 * 3 :]
    middle = (means[27] + means[28] + means[35] + means[36]) / 4
    for cell in range(GRID * GRID):
        means[cell] = (means[cell] - middle) / (abs(means[cell] - middle) + 0.3 * middle + 10) / 2


@kernel
def _outline(skin: Floats, likeness: Floats, features: Floats) -> None:
    """Signed orientation histograms of the cut-out's edge, on a 6x6 grid."""
    shape = np.empty(len(skin), np.float32)
    for k in range(len(shape)):
        shape[k] = skin[k] + likeness[k]
    sizes, bins = _gradient_bins(shape, 1)
    own = features[_OUTLINE:_TEXTURE]
    for j in range(36):
        for within in range(6):
            for column in range(6):
                at = np.uint32((j + 2) * _LINE + 2 + 6 * column + within)
                nearest = np.uint32(bins[at] + np.float32(0.5)) & 7
                own[np.uint32(_BINS * (j // 6 * 6 + column) + nearest)] += sizes[at]
    for k in range(len(own)):
        own[k] = np.float32(0.15) * np.sqrt(own[k])


@kernel
def _texture(codes: Bytes, features: Floats) -> None:
    """CS-LBP histograms of the window's middle, on a 3x3 grid."""
    own = features[_TEXTURE:COLOUR]
    for j in range(27):
        row = codes[(j + 7) * _LINE + 7 :]
        for within in range(9):
            for column in range(3):
                own[np.uint32(16 * (j // 9 * 3 + column) + (row[9 * column + within] & 15))] += 1
    for k in range(len(own)):
        own[k] = np.sqrt(own[k] * np.float32(1 / 81))


@kernel
def _colour(planes: Floats, features: Floats) -> None:
    """Redness and blueness on a 4x4 grid, from every third row."""
    for kind, plane in enumerate((REDNESS, BLUENESS)):
        own = features[COLOUR + 16 * kind :]
        for cell in range(16):
            total = np.float32(0)
            for j in range(2, 10, 3):
                row = planes[plane, (cell // 4 * 10 + j) * _LINE + cell % 4 * 10 + 1 :]
                for i in range(10):
                    total += row[i]
            own[cell] = (total / 30 - 128) / 100
