"""Kadir-Brady salient patches, on integral histograms (thesis ch. 2, 3.2.1 and 3.2.2)."""

import numpy as np

from handloop.imaging.arrays import Boxes, Bytes, Floats, Ints
from handloop.imaging.boxes import contain
from handloop.imaging.compiler import kernel
from handloop.imaging.pyramid import SKIN, Pyramid

OCTAVES = 4
CELL = 4  # pixels of its octave between patch centres
BINS = 16
RADII = 4  # in cells; the outer two are there only to compare the middle two with
OFF_PEAK = 0.75  # the thesis drops a scale where entropy does not peak, which leaves hands bare
PLAIN_COLOUR = 0.08  # how a patch with no skin colour ranks beside one that is all skin

_COUNTS = np.arange((2 * RADII * CELL) ** 2 + 1)
_N_LOG_N = (_COUNTS * np.log2(np.maximum(_COUNTS, 1))).astype(np.float32)


def salient_patches(pyramid: Pyramid, count: int, within: Boxes | None = None) -> Floats:
    """The `count` most salient patches, as (N, 3) centre x, centre y and half width in pixels.

    Skin colour raises a patch's rank, so that clutter does not use up the count. `within`
    is a box that their centres must lie in.
    """
    found = []
    for octave in range(OCTAVES):
        appearance = pyramid.level(pyramid.appearance, octave)
        saliency, radii = scale_saliency(pyramid.level(pyramid.grey, octave))
        found.append(_best_of_blocks(saliency, radii, appearance, CELL << octave))
    patches = np.concatenate(found)
    if within is not None:
        patches = patches[contain(within[None], patches[:, :2])[0]]
    if len(patches) > count:
        patches = patches[np.sort(np.argpartition(-patches[:, 3], count)[:count])]
    return np.ascontiguousarray(patches[:, :3])


def scale_saliency(grey: Bytes) -> tuple[Floats, Ints]:
    """Saliency (eq. 3.5) at its best radius in cells, for the top left corner of each cell."""
    return _scale_saliency(_integral_histogram(grey), _N_LOG_N)


@kernel
def _integral_histogram(grey: Bytes) -> Ints:
    """(BINS + 1, rows, columns), with RADII empty cells all round. The last plane counts all."""
    rows, columns = grey.shape[0] // CELL, grey.shape[1] // CELL
    table = np.zeros((BINS + 1, rows + 2 * RADII + 1, columns + 2 * RADII + 1), np.int32)
    for y in range(rows * CELL):
        for x in range(columns * CELL):
            table[grey[y, x] >> 4, (y >> 2) + RADII + 1, (x >> 2) + RADII + 1] += 1
    for y in range(rows):
        for x in range(columns):
            table[BINS, y + RADII + 1, x + RADII + 1] = CELL * CELL
    for plane in range(BINS + 1):
        for y in range(1, table.shape[1]):
            above, row = table[plane, y - 1], table[plane, y]
            total = 0
            for x in range(len(row)):
                total += row[x]
                row[x] = above[x] + total
    return table


@kernel
def _count_row(plane: Ints, y: int, radius: int, counts: Ints) -> None:
    top, bottom = plane[y + RADII - radius], plane[y + RADII + radius]
    top_left, top_right = top[RADII - radius :], top[RADII + radius :]
    bottom_left, bottom_right = bottom[RADII - radius :], bottom[RADII + radius :]
    for x in range(len(counts)):
        counts[x] = bottom_right[x] - bottom_left[x] - top_right[x] + top_left[x]


@kernel
def _scale_saliency(table: Ints, n_log_n: Floats) -> tuple[Floats, Ints]:
    rows, columns = table.shape[1] - 2 * RADII - 1, table.shape[2] - 2 * RADII - 1
    saliency, radii = np.zeros((rows, columns), np.float32), np.zeros((rows, columns), np.int32)
    counts, pixels = np.empty((RADII, columns), np.int32), np.empty((RADII, columns), np.int32)
    per_pixel = np.empty((RADII, columns), np.float32)
    entropy, change = np.empty_like(per_pixel), np.empty_like(per_pixel)
    for y in range(rows):
        for r in range(RADII):
            _count_row(table[BINS], y, r + 1, pixels[r])
            for x in range(columns):
                per_pixel[r, x] = np.float32(1) / np.float32(pixels[r, x])
                entropy[r, x], change[r, x] = n_log_n[pixels[r, x]], 0
        for grey_bin in range(BINS):
            for r in range(RADII):
                _count_row(table[grey_bin], y, r + 1, counts[r])
                for x in range(columns):
                    entropy[r, x] -= n_log_n[np.uint32(counts[r, x])]
            for r in range(1, RADII - 1):
                for x in range(columns):
                    outer = np.float32(counts[r, x]) * per_pixel[r, x]
                    inner = np.float32(counts[r - 1, x]) * per_pixel[r - 1, x]
                    change[r, x] += abs(outer - inner)
        for r in range(1, RADII - 1):
            for x in range(columns):
                here = entropy[r, x] * per_pixel[r, x]
                below = entropy[r - 1, x] * per_pixel[r - 1, x]
                above = entropy[r + 1, x] * per_pixel[r + 1, x]
                value = here * change[r, x] * (r + 1) ** 2 / (2 * r + 1)  # eq. 3.3 and 3.5
                if not below < here > above:
                    value *= OFF_PEAK
                if value > saliency[y, x]:
                    saliency[y, x], radii[y, x] = value, r + 1
    return saliency, radii


@kernel
def _best_of_blocks(saliency: Floats, radii: Ints, appearance: Bytes, step: int) -> Floats:
    """Suppress all but one patch in each 2x2 block of cells. Rows are x, y, half width, rank."""
    rows, columns = saliency.shape
    patches = np.empty((((rows + 1) // 2) * ((columns + 1) // 2), 4), np.float32)
    count = 0
    for top in range(0, rows, 2):
        for left in range(0, columns, 2):
            y, x = top, left
            for j in range(top, min(top + 2, rows)):
                for i in range(left, min(left + 2, columns)):
                    if saliency[j, i] > saliency[y, x]:
                        y, x = j, i
            if saliency[y, x] < 0.01:
                continue
            skin = 0
            for j in range(-3, 4, 2):
                for i in range(-3, 4, 2):
                    skin += appearance[max(CELL * y + j, 0), max(CELL * x + i, 0), SKIN]
            patches[count, 0], patches[count, 1] = x * step, y * step
            patches[count, 2] = radii[y, x] * step
            patches[count, 3] = np.sqrt(saliency[y, x]) * (PLAIN_COLOUR + skin / (16 * 255))
            count += 1
    return patches[:count]
