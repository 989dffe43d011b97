"""What the second stage sees of a whole box: shape, texture and colour on a fixed grid."""

import math

import numpy as np
from numpy.typing import NDArray

from handloop.imaging.arrays import Boxes, Floats, Ints
from handloop.imaging.compiler import kernel
from handloop.imaging.pyramid import BLUENESS, GREY, LEVELS, REDNESS, SKIN, Pyramid

CONTEXT = 1.6  # window side over hand size: the wrist and the empty space round it both tell
GRID, CELL = 8, 5
SIDE = GRID * CELL
_LIKENESS = 4  # a fifth plane: how like the window's middle each pixel's colour is
_BINS = 8
_MEANS, _OUTLINE, _TEXTURE = 512, 768, 1056
LENGTH = _TEXTURE + 9 * 16


def window_features(pyramid: Pyramid, boxes: Boxes) -> Floats:
    """(N, LENGTH) features of the square window round each box."""
    features = np.zeros((len(boxes), LENGTH), np.float32)
    packed = pyramid.appearance.view(np.uint32).ravel()
    _features(packed, pyramid.layout, np.ascontiguousarray(boxes, np.float32), features)
    return features


@kernel
def _features(packed: NDArray[np.uint32], layout: Ints, boxes: Boxes, features: Floats) -> None:
    planes = np.empty((5, (SIDE + 2) * (SIDE + 2)), np.float32)
    for n in range(len(boxes)):
        _sample(packed, layout, boxes[n], planes)
        _add_likeness(planes)
        _grey_edges(planes[GREY], features[n])
        _cell_means(planes, features[n])
        _outline(planes[SKIN], planes[_LIKENESS], features[n])
        _texture(planes[GREY], features[n])


@kernel
def _spread(pixel: np.uint32) -> np.uint64:
    """Give each byte 16 bits of room, in the order 0, 2, 1, 3."""
    wide = np.uint64(pixel)
    return wide & np.uint64(0x00FF00FF) | (wide & np.uint64(0xFF00FF00)) << np.uint64(24)


@kernel
def _sample(packed: NDArray[np.uint32], layout: Ints, box: Floats, planes: Floats) -> None:
    """Bilinear samples with a border of one. Four channels ride in one 64-bit word."""
    step = CONTEXT * math.sqrt(max((box[2] - box[0]) * (box[3] - box[1]), 1)) / SIDE
    level = 0
    while level < LEVELS - 1 and step > 1.7 * (1 << level):
        level += 1
    start, width, height = layout[level, 0], layout[level, 1], layout[level, 2]
    taps = np.empty((2, SIDE + 2, 3), np.uint64)
    for axis in range(2):
        last = (height if axis else width) - 1
        for i in range(SIDE + 2):
            place = (box[axis] + box[axis + 2]) / 2 + (i - (SIDE + 1) / 2) * step
            place = min(max(place / (1 << level) - 0.5, 0), last)
            taps[axis, i, 0], taps[axis, i, 1] = int(place), min(int(place) + 1, last)
            taps[axis, i, 2] = int(16 * (place - int(place)) + 0.5)
    sixteen = np.uint64(16)
    for j in range(SIDE + 2):
        upper = packed[start + np.int64(taps[1, j, 0]) * width :]
        lower = packed[start + np.int64(taps[1, j, 1]) * width :]
        down = taps[1, j, 2]
        for i in range(SIDE + 2):
            left, right, over = taps[0, i, 0], taps[0, i, 1], taps[0, i, 2]
            a, b = _spread(upper[left]), _spread(upper[right])
            c, d = _spread(lower[left]), _spread(lower[right])
            mixed = (a * (sixteen - over) + b * over) * (sixteen - down)
            mixed += (c * (sixteen - over) + d * over) * down
            at = np.uint32(j * (SIDE + 2) + i)
            planes[GREY, at] = np.float32(np.uint16(mixed)) * np.float32(1 / 256)
            planes[BLUENESS, at] = np.float32(np.uint16(mixed >> sixteen)) * np.float32(1 / 256)
            planes[REDNESS, at] = np.float32(np.uint16(mixed >> np.uint64(32))) * np.float32(
                1 / 256
            )
            planes[SKIN, at] = np.float32(np.uint16(mixed >> np.uint64(48))) * np.float32(1 / 65280)


@kernel
def _add_likeness(planes: Floats) -> None:
    """A cut-out of whatever lies in the middle, which holds where the skin model is wrong."""
    grey = red = blue = mass = np.float32(0)
    for j in range(SIDE // 2 - 5, SIDE // 2 + 7):
        for at in range(j * (SIDE + 2) + SIDE // 2 - 5, j * (SIDE + 2) + SIDE // 2 + 7):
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
    count = SIDE * (SIDE + 2) - 2
    sizes, bins = np.empty(count, np.float32), np.empty(count, np.float32)
    up, left, right, down = plane[1:], plane[SIDE + 2 :], plane[SIDE + 4 :], plane[2 * SIDE + 5 :]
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
                at = np.uint32(j * (SIDE + 2) + column * CELL + within)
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
                line = planes[plane, j * (SIDE + 2) + 1 :]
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
                at = np.uint32((j + 2) * (SIDE + 2) + 2 + 6 * column + within)
                nearest = np.uint32(bins[at] + np.float32(0.5)) & 7
                own[np.uint32(_BINS * (j // 6 * 6 + column) + nearest)] += sizes[at]
    for k in range(len(own)):
        own[k] = np.float32(0.15) * np.sqrt(own[k])


@kernel
def _texture(grey: Floats, features: Floats) -> None:
    """CS-LBP histograms of the hand itself, on a 3x3 grid."""
    own, line, flat = features[_TEXTURE:], SIDE + 2, np.float32(3)
    for j in range(27):
        at = (j + 7) * line + 6
        up, row, down = grey[at - line :], grey[at:], grey[at + line :]
        for i in range(27):
            code = (row[i + 2] - row[i] > flat) | (down[i + 2] - up[i] > flat) << 1
            code |= (down[i + 1] - up[i + 1] > flat) << 2 | (down[i] - up[i + 2] > flat) << 3
            own[np.uint32(16 * (j // 9 * 3 + i // 9) + code)] += 1
    for k in range(len(own)):
        own[k] = np.sqrt(own[k] * np.float32(1 / 81))
