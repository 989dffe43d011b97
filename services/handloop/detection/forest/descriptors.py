"""The seven patch descriptors, normalised for scale and rotation (thesis ch. 2, 3.2.3 and 3.2.4).

A patch is sampled on a grid that is scaled to it and turned to its dominant orientation. The
grid has 3x3 cells, and all but the retinal strings are taken once for each cell.
"""

import math
from functools import cache

import cv2
import numpy as np

from handloop.imaging.arrays import Bytes, Floats, Ints
from handloop.imaging.colour import CellImage, hue_saturation_bins, locus_bins
from handloop.imaging.compiler import kernel
from handloop.imaging.pyramid import GREY, LEVELS, SKIN, Pyramid
from handloop.imaging.texture import FLAT_THRESHOLD, fill_signed_codes

CELLS = 9
# Where each descriptor starts within a cell's values.
HUE, GY, WR, TEXTURE, ORIENTATION, MEAN_SKIN, PER_CELL = 0, 16, 32, 48, 64, 82, 83
RETINA = CELLS * PER_CELL
STRINGS = 16
LENGTH = RETINA + STRINGS  # 763
ZERO = LENGTH  # a spare value that is always 0: a test against it reads another value plainly
STRIDE = 768

_SIDE = 18  # samples across the grid
_FINE = 72  # steps in which a pixel's orientation divides the half turn
_BINS = 18
_FIELDS = 32


def describe(pyramid: Pyramid, patches: Floats) -> tuple[Bytes, Floats]:
    """Return (N, STRIDE) descriptors and the (N,) angle in radians that each was turned by."""
    texture = np.zeros((3, len(pyramid.grey)), np.uint8)
    for start, width, height in pyramid.layout.tolist():
        level = slice(start, start + width * height)
        fill_signed_codes(pyramid.grey[level], width, FLAT_THRESHOLD, texture[0, level])
        _gradients(pyramid.grey, start, width, height, texture)
    angles = _orientations(patches, pyramid.layout, texture, pyramid.appearance)
    values = np.zeros((len(patches), STRIDE), np.uint8)
    pixels = pyramid.layout, texture, pyramid.appearance, pyramid.cells, _colour_slots()
    _histograms(patches, angles, *pixels, values)
    _retinal_strings(
        patches, angles, cv2.integral(pyramid.level(pyramid.grey, 0)), _retina(), values
    )
    return values, angles


@cache
def _colour_slots() -> Bytes:
    hue, (gy, wr) = hue_saturation_bins()[0], locus_bins()
    return np.stack([HUE + hue, GY + gy, WR + wr, 0 * hue], axis=1)


@cache
def _retina() -> Floats:
    """Receptive fields as x, y and radius in half widths: four rings of eight, coarse to fine."""
    fields = [
        (distance * math.cos(angle), distance * math.sin(angle), 0.35 * distance)
        for ring, distance in enumerate((2.0, 1.2, 0.7, 0.35))
        for angle in (np.arange(8) + ring % 2 / 2) * math.pi / 4
    ]
    return np.array(fields, np.float32)


@kernel
def _gradients(grey: Bytes, start: int, width: int, height: int, texture: Bytes) -> None:
    """Fill one level's orientations and gradient sizes, and blank the codes at its sides."""
    for y in range(1, height - 1):
        at = start + y * width
        up, row, down = grey[at - width : at], grey[at : at + width], grey[at + width :]
        steps, sizes = texture[1, at + 1 :], texture[2, at + 1 :]
        texture[0, at] = texture[0, at + width - 1] = 0
        for x in range(width - 2):
            b = np.float32(down[x + 2]) - np.float32(up[x])
            d = np.float32(down[x]) - np.float32(up[x + 2])
            dx = np.float32(row[x + 2]) - np.float32(row[x]) + b - d  # Prewitt
            dy = np.float32(down[x + 1]) - np.float32(up[x + 1]) + b + d
            dx = -dx if dy < 0 else dx
            # An arctangent good to a degree, which vectorises.
            ratio = dx / (abs(dx) + abs(dy) + np.float32(1e-3))
            ratio += ratio - np.float32(1) if ratio > 0 else ratio + np.float32(1)
            bend = np.float32(0.0625) * ratio * ratio - np.float32(0.3125)
            turn = (np.float32(0.25) if dx > 0 else np.float32(0.75)) + bend * ratio
            steps[x] = np.int32(min(max(turn * np.float32(_FINE), np.float32(0)), np.float32(71)))
            sizes[x] = np.int32(min(np.sqrt(dx * dx + dy * dy) * np.float32(0.5), np.float32(255)))


@kernel
def _level_of(half_width: float) -> int:
    level = 0
    while level < LEVELS - 1 and half_width > 14 << level:
        level += 1
    return level


@kernel
def _pixel(layout: Ints, level: int, x: float, y: float) -> np.uint32:
    column = min(max(np.int32(x), 0), layout[level, 1] - 1)
    row = min(max(np.int32(y), 0), layout[level, 2] - 1)
    return np.uint32(layout[level, 0] + row * layout[level, 1] + column)


@kernel
def _orientations(patches: Floats, layout: Ints, texture: Bytes, appearance: Bytes) -> Floats:
    """The peak of the orientation histogram, pointed at the side with more skin and light."""
    angles = np.empty(len(patches), np.float32)
    for n in range(len(patches)):
        level = _level_of(patches[n, 2])
        x, y = patches[n, 0] / (1 << level), patches[n, 1] / (1 << level)
        step = patches[n, 2] / (1 << level) / 6
        histogram = np.zeros(_BINS, np.float32)
        pull_x = pull_y = 0.0
        for j in range(-5, 6):
            for i in range(-5, 6):
                if i * i + j * j <= 30:
                    at = _pixel(layout, level, x + i * step, y + j * step)
                    histogram[texture[1, at] >> 2] += texture[2, at]
                    mass = 2.0 * appearance[at, SKIN] + appearance[at, GREY]
                    pull_x, pull_y = pull_x + i * mass, pull_y + j * mass
        smooth = np.empty(_BINS, np.float32)
        peak = 0
        for k in range(_BINS):
            smooth[k] = histogram[k - 1] + 2 * histogram[k] + histogram[k + 1 - _BINS]
            peak = k if smooth[k] > smooth[peak] else peak
        left, right = smooth[peak - 1], smooth[peak + 1 - _BINS]
        shift = (right - left) / (2 * (2 * smooth[peak] - left - right) + 1e-3)
        angle = (peak + 0.5 + shift) * math.pi / _BINS
        backwards = pull_x * math.cos(angle) + pull_y * math.sin(angle) < 0
        angles[n] = angle + math.pi * backwards
    return angles


@kernel
def _histograms(
    patches: Floats,
    angles: Floats,
    layout: Ints,
    texture: Bytes,
    appearance: Bytes,
    cells: CellImage,
    colour_slots: Bytes,
    values: Bytes,
) -> None:
    sums = np.empty((CELLS, _BINS + 1), np.int32)
    turned_bin = np.empty(_FINE, np.uint8)
    for n in range(len(patches)):
        level = _level_of(patches[n, 2])
        x, y = patches[n, 0] / (1 << level), patches[n, 1] / (1 << level)
        step = 2 * patches[n, 2] / (1 << level) / _SIDE
        along, across = step * math.cos(angles[n]), step * math.sin(angles[n])
        eighths = int(angles[n] * 4 / math.pi + 0.5) & 7
        fine_steps = int(angles[n] * _FINE / math.pi + 0.5)
        for k in range(_FINE):
            turned_bin[k] = ((k - fine_steps + 2 + 3 * _FINE) % _FINE) >> 2
        sums.fill(0)
        own = values[n]
        for j in range(_SIDE):
            v = j - (_SIDE - 1) / 2
            for within in range(_SIDE // 3):
                # Neighbouring samples go to different cells, so their counts do not queue.
                for column in range(3):
                    u = 6 * column + within - (_SIDE - 1) / 2
                    at = _pixel(
                        layout, level, x + u * along - v * across, y + u * across + v * along
                    )
                    cell = np.uint32(3 * (j // 6) + column)
                    base, colour, code = cell * np.uint32(PER_CELL), cells[at], texture[0, at]
                    own[base + colour_slots[colour, 0]] += 1
                    own[base + colour_slots[colour, 1]] += 1
                    own[base + colour_slots[colour, 2]] += 1
                    own[base + np.uint32(TEXTURE + ((code | code << 8) >> eighths & 15))] += 1
                    sums[cell, turned_bin[texture[1, at]]] += texture[2, at]
                    sums[cell, _BINS] += appearance[at, SKIN]
        strength = 1500  # keeps a flat patch from looking like a sharp one
        for c in range(CELLS):
            for k in range(_BINS):
                strength += sums[c, k]
        for c in range(CELLS):
            for k in range(_BINS):
                share = np.float32(sums[c, k]) / np.float32(strength)
                own[c * PER_CELL + ORIENTATION + k] = min(int(600 * np.sqrt(share)), 255)
            own[c * PER_CELL + MEAN_SKIN] = sums[c, _BINS] // 36


@kernel
def _retinal_strings(
    patches: Floats, angles: Floats, integral: Ints, retina: Floats, values: Bytes
) -> None:
    """Each string compares one field with all 32. The forest reads only its count of ones."""
    height, width = integral.shape[0] - 1, integral.shape[1] - 1
    means = np.empty(_FIELDS, np.float32)
    for n in range(len(patches)):
        x, y, half_width = patches[n, 0], patches[n, 1], patches[n, 2]
        along, across = half_width * math.cos(angles[n]), half_width * math.sin(angles[n])
        for k in range(_FIELDS):
            u, v, radius = retina[k, 0], retina[k, 1], retina[k, 2] * half_width
            field_x, field_y = x + u * along - v * across + 0.5, y + u * across + v * along + 0.5
            x0 = min(max(int(field_x - radius), 0), width - 1)
            y0 = min(max(int(field_y - radius), 0), height - 1)
            x1 = min(max(int(field_x + radius), x0 + 1), width)
            y1 = min(max(int(field_y + radius), y0 + 1), height)
            total = integral[y1, x1] - integral[y1, x0] - integral[y0, x1] + integral[y0, x0]
            means[k] = total / ((x1 - x0) * (y1 - y0))
        for string in range(STRINGS):
            anchor, ones = means[2 * string] - np.float32(1), 0
            for k in range(_FIELDS):
                ones += anchor > means[k]
            values[n, RETINA + string] = ones
