"""Refine whole-pixel matches by aligning small patches, whatever their gain and offset."""

import math

import numpy as np

from handloop.imaging.arrays import Floats, Image, Ints
from handloop.imaging.compiler import kernel

HALF_PX = 4
SIDE = 2 * HALF_PX + 1
AREA = SIDE * SIDE
MAX_STEPS = 6
SETTLED_PX = 0.05
MAX_SHIFT_PX = 3.0
BLANK_ENERGY = 0.5  # less than one pixel that differs by one grey level
DAMPING = 0.01  # of the gradient energy: keeps a patch on a straight edge from sliding along it


@kernel
def refine(
    before: Image, after: Image, points: Ints, guesses: Ints, offset_x: int, offset_y: int
) -> tuple[Floats, Floats]:
    """(N, 2) vectors, and (N,) correlation of the aligned patches.

    Where alignment fails, the vector is the guess and the correlation 0. Where the
    guess points at a blank patch, the correlation is -1.

    Args:
        points: (N, 2) in `before`, more than HALF_PX from its edge.
        guesses: (N, 2) whole-pixel vectors.
        offset_x, offset_y: What turns the pixels of `before` into those of `after`.
    """
    vectors = np.empty((len(points), 2), np.float32)
    likeness = np.empty(len(points), np.float32)
    work = np.empty((5, AREA + SIDE), np.float32)
    own, slope_x, slope_y, moved, spare = work[0], work[1], work[2], work[3], work[4]
    for i in range(len(points)):
        px, py = points[i, 0] - HALF_PX, points[i, 1] - HALF_PX
        for y in range(SIDE):
            for x in range(SIDE):
                row, column, k = np.uintp(py + y), np.uintp(px + x), y * SIDE + x
                one = np.uintp(1)
                own[k] = before[row, column]
                slope_x[k] = np.int16(before[row, column + one] - before[row, column - one]) / 2
                slope_y[k] = np.int16(before[row + one, column] - before[row - one, column]) / 2
        energy = _centre(own) + np.float32(1e-3)
        _centre(slope_x)
        _centre(slope_y)
        # What a change of gain could explain says nothing about motion.
        along_x, along_y = _dot(slope_x, own) / energy, _dot(slope_y, own) / energy
        for k in range(AREA):
            slope_x[k] -= along_x * own[k]
            slope_y[k] -= along_y * own[k]
        xx, xy, yy = _dot(slope_x, slope_x), _dot(slope_x, slope_y), _dot(slope_y, slope_y)
        damping = DAMPING * (xx + yy) + 1e-3
        a, c = xx + damping, yy + damping
        u, v = 0.0, 0.0
        for _ in range(MAX_STEPS):
            left, top = px + offset_x + guesses[i, 0] + u, py + offset_y + guesses[i, 1] + v
            inside = 0 <= left < after.shape[1] - SIDE and 0 <= top < after.shape[0] - SIDE
            if not inside or u * u + v * v > MAX_SHIFT_PX**2:
                likeness[i], u, v = 0.0, 0.0, 0.0
                break
            _sample(after, left, top, spare, moved)
            # The other three patches have a mean of 0, so this one need not be centred first.
            total = squares = alike = ex = ey = np.float32(0)
            for k in range(AREA):
                value = moved[k] - moved[0]
                total, squares = total + value, squares + value * value
                alike += value * own[k]
                ex, ey = ex + value * slope_x[k], ey + value * slope_y[k]
            moved_energy = squares - total * total / AREA
            if moved_energy < BLANK_ENERGY:
                likeness[i] = -1.0
                break
            likeness[i] = alike / math.sqrt(energy * moved_energy)
            scale = math.sqrt(energy / moved_energy) / (a * c - xy * xy)
            du, dv = scale * (xy * ey - c * ex), scale * (xy * ex - a * ey)
            u, v = u + float(du), v + float(dv)
            if du * du + dv * dv < SETTLED_PX**2:
                break
        vectors[i, 0], vectors[i, 1] = guesses[i, 0] + u, guesses[i, 1] + v
    return vectors, likeness


@kernel
def _sample(grey: Image, left: float, top: float, rows: Floats, patch: Floats) -> None:
    """Fill `patch` by bilinear interpolation: across into `rows`, then down."""
    u, v = np.float32(left - int(left)), np.float32(top - int(top))
    for y in range(SIDE + 1):
        line = grey[int(top) + y, int(left) :]
        for x in range(SIDE):
            a, b = np.float32(line[x]), np.float32(line[x + 1])
            rows[y * SIDE + x] = a + u * (b - a)
    for k in range(AREA):
        patch[k] = rows[k] + v * (rows[k + SIDE] - rows[k])


@kernel
def _centre(patch: Floats) -> np.float32:
    """Take away the mean, and return the sum of squares."""
    total = np.float32(0)
    for k in range(AREA):
        total += patch[k]
    for k in range(AREA):
        patch[k] -= total / np.float32(AREA)
    return _dot(patch, patch)


@kernel
def _dot(first: Floats, second: Floats) -> np.float32:
    total = np.float32(0)
    for k in range(AREA):
        total += first[k] * second[k]
    return total
