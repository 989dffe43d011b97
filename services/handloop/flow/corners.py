"""FAST corners, spread evenly by a threshold that adapts block by block (thesis 3.1)."""

import math

import numpy as np

from handloop.imaging.arrays import Bytes, Floats, Image, Ints
from handloop.imaging.compiler import kernel

BLOCK_PX = 16
MIN_THRESHOLD = 1  # grey levels of a smoothed picture; below this a corner is noise
START_THRESHOLD = 5.0
MAX_ROUNDS = 8
FIRST_STEP = 1.8  # a factor, since a change of light scales every corner's score
SLACK = 1.5  # a block's count may be this factor off the wanted one before its threshold moves

RING_X = (0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1)
RING_Y = (-3, -3, -2, -1, 0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3)


def fresh_thresholds(width: int, height: int) -> Floats:
    """One threshold for each block of a frame."""
    return np.full((-(-height // BLOCK_PX), -(-width // BLOCK_PX)), START_THRESHOLD, np.float32)


@kernel
def fast_scores(grey: Image) -> Bytes:
    """By how much the best arc of 9 ring pixels is all brighter, or all darker, than its centre.

    Scores within 3 pixels of the picture's edge mean nothing.
    """
    height, width = grey.shape
    flat = grey.reshape(-1)
    first = 3 * width + 3
    count = max(0, len(flat) - 2 * first)
    centres = flat[first:]
    brightest, darkest = np.empty(count, np.uint8), np.empty(count, np.uint8)
    for i in range(count):
        brightest[i] = darkest[i] = centres[i]
    starts = np.empty(24, np.int32)
    for k in range(24):
        starts[k] = first + RING_Y[k % 16] * width + RING_X[k % 16]
    for k in range(0, 16, 2):
        # Every pixel is tested against two arcs at a time: no branches, so it vectorises.
        head, tail = flat[starts[k] :], flat[starts[k + 9] :]
        a, b, c = flat[starts[k + 1] :], flat[starts[k + 2] :], flat[starts[k + 3] :]
        d, e, f = flat[starts[k + 4] :], flat[starts[k + 5] :], flat[starts[k + 6] :]
        g, h = flat[starts[k + 7] :], flat[starts[k + 8] :]
        for i in range(count):
            shared = a[i], b[i], c[i], d[i], e[i], f[i], g[i], h[i]
            brightest[i] = max(brightest[i], min(min(shared), max(head[i], tail[i])))
            darkest[i] = min(darkest[i], max(max(shared), min(head[i], tail[i])))
    scores = np.empty(height * width, np.uint8)
    inner = scores[first:]
    scores.fill(0)
    for i in range(count):
        inner[i] = max(np.uint8(brightest[i] - centres[i]), np.uint8(centres[i] - darkest[i]))
    return scores.reshape(height, width)


@kernel
def local_peaks(scores: Bytes, margin: int) -> Ints:
    """(N, 3) x, y and score of the 3x3 maxima above noise, at least `margin` from the edge."""
    height, width = scores.shape
    peaks = np.empty(((height + 1) * (width + 1) // 4, 3), np.int32)
    is_peak = np.empty(max(0, width - 2 * margin), np.uint8)
    count, floor = 0, np.uint8(MIN_THRESHOLD)
    for y in range(margin, height - margin):
        above, level = scores[y - 1, margin - 1 :], scores[y, margin - 1 :]
        below = scores[y + 1, margin - 1 :]
        for x in range(len(is_peak)):
            earlier = max(above[x], above[x + 1], above[x + 2], level[x], floor)
            later = max(below[x], below[x + 1], below[x + 2], level[x + 2])
            is_peak[x] = (level[x + 1] > earlier) & (level[x + 1] >= later)
        for x in range(len(is_peak)):
            if is_peak[x]:
                peaks[count, 0], peaks[count, 1], peaks[count, 2] = x + margin, y, level[x + 1]
                count += 1
    return peaks[:count]


@kernel
def select_corners(peaks: Ints, left: int, top: int, thresholds: Floats, per_block: float) -> Ints:
    """(N, 2) peaks that pass, after moving `thresholds` until about `per_block` do in each block.

    Args:
        peaks: (M, 3) x, y, score in a window whose origin is at `left`, `top` in the frame.
        thresholds: The frame's block thresholds. Those of blocks with a peak are updated.
    """
    rows, columns = thresholds.shape
    passed = np.empty((len(peaks), 2), np.int32)
    counts = np.empty((rows, columns), np.int32)
    steps = np.empty((rows, columns), np.float32)  # the factor last applied
    steps.fill(1)
    count = 0
    for _ in range(MAX_ROUNDS):
        counts.fill(-1)  # a block with no peak keeps this, and its threshold
        count = 0
        for i in range(len(peaks)):
            x, y = peaks[i, 0] + left, peaks[i, 1] + top
            row, column = y // BLOCK_PX, x // BLOCK_PX
            # Written without a branch, which the CPU could not predict.
            passes = peaks[i, 2] > _threshold_at(thresholds, x, y)
            counts[row, column] = max(counts[row, column], 0) + passes
            passed[count, 0], passed[count, 1] = peaks[i, 0], peaks[i, 1]
            count += passes
        settled = True
        for row in range(rows):
            for column in range(columns):
                found, last = counts[row, column], steps[row, column]
                too_many = found > per_block * SLACK
                if too_many or 0 <= found < per_block / SLACK:
                    if last == 1:
                        step = FIRST_STEP if too_many else 1 / FIRST_STEP
                    else:  # after an overshoot, go half the way back
                        step = last if too_many == (last > 1) else 1 / math.sqrt(last)
                    thresholds[row, column] = max(MIN_THRESHOLD, thresholds[row, column] * step)
                    steps[row, column], settled = step, False
        if settled:
            break
    return passed[:count]


@kernel
def _threshold_at(thresholds: Floats, x: int, y: int) -> float:
    """Bilinear between the centres of the blocks."""
    across, down = max(0, x - BLOCK_PX // 2), max(0, y - BLOCK_PX // 2)
    column, row = across // BLOCK_PX, down // BLOCK_PX
    right, lower = min(column + 1, thresholds.shape[1] - 1), min(row + 1, thresholds.shape[0] - 1)
    u, v = across % BLOCK_PX / BLOCK_PX, down % BLOCK_PX / BLOCK_PX
    above: float = (1 - u) * thresholds[row, column] + u * thresholds[row, right]
    below: float = (1 - u) * thresholds[lower, column] + u * thresholds[lower, right]
    return (1 - v) * above + v * below
