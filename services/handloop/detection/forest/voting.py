"""Hough voting for a hand's centre and size, and the peaks of the vote (thesis ch. 2, 3.2.6)."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from handloop.detection.forest.trees import VOTE_UNIT, VOTES_PER_LEAF, Forest
from handloop.imaging.arrays import Boxes, Bytes, FloatImage, Floats, Ints
from handloop.imaging.compiler import kernel

SMALLEST = 16  # hand size, in pixels, of the first layer; each further layer is an octave up
LAYERS = 5
CELL = 4  # pixels across a cell of the first layer: a quarter of a hand, as in every layer
CROWDING = 0.9  # the power of the patch density that votes are divided by
HALF_SURE = 0.04  # the strength at which the map reads 0.5
FAINT = 0.15  # a leaf this unsure of a hand is not worth its time


class Votes:
    """The vote of a frame's patches, in one layer for each octave of hand size."""

    def __init__(
        self,
        size: tuple[int, int],
        forest: Forest,
        patches: Floats,
        angles: Floats,
        leaves: Ints,
        weights: Floats,
    ) -> None:
        """Cast the votes. `size` is the frame's width and height; `weights` is one per patch."""
        self._size = size
        rows = [-(-size[1] // (CELL << layer)) + 2 for layer in range(LAYERS)]
        # The layers lie one under another, so that one call blurs them all.
        self._tops = np.cumsum([0, *rows]).astype(np.int32)
        sheet = np.zeros((self._tops[-1], -(-size[0] // CELL) + 2, 2), np.float32)
        density = np.zeros(sheet.shape[:2], np.float32)
        ballots = patches, angles, leaves, weights, forest.probabilities, forest.votes
        _cast(*ballots, *size, self._tops, sheet, density)
        self._sheet = cv2.GaussianBlur(sheet, (3, 3), 0.8, borderType=cv2.BORDER_CONSTANT)
        # Places among many patches draw more votes by chance alone.
        crowd = cv2.GaussianBlur(density, (7, 7), 1.6, borderType=cv2.BORDER_CONSTANT)
        self._strength = self._sheet[..., 0] / (0.25 + crowd) ** CROWDING

    def peaks(self, count: int) -> tuple[Boxes, Floats]:
        """The strongest local maxima, as square boxes and their strengths."""
        found = _peaks(self._strength, self._sheet, self._tops)
        found = found[np.argsort(-found[:, 4], kind="stable")[:count]]
        return np.ascontiguousarray(found[:, :4]), found[:, 4]

    def strengths_at(self, boxes: Boxes) -> Floats:
        """The strongest vote for a hand of about each box's place and size."""
        return _strengths_at(self._strength, self._tops, np.ascontiguousarray(boxes, np.float32))

    def map(self) -> FloatImage:
        """How strongly each CELL x CELL block is voted a hand's centre, at any size, 0 to 1."""
        shape = -(-self._size[0] // CELL), -(-self._size[1] // CELL)
        best = np.zeros(shape[::-1], np.float32)
        for layer in range(LAYERS):
            columns = -(-self._size[0] // (CELL << layer))
            own = self._strength[self._tops[layer] + 1 : self._tops[layer + 1] - 1, 1 : columns + 1]
            best = np.maximum(best, cv2.resize(own, shape))
        return np.divide(best, best + HALF_SURE)


@kernel
def _cast(
    patches: Floats,
    angles: Floats,
    leaves: Ints,
    weights: Floats,
    probabilities: Bytes,
    votes: NDArray[np.int8],
    width: int,
    height: int,
    tops: Ints,
    sheet: Floats,
    density: FloatImage,
) -> None:
    """Add up weight, and weight times size, in the two layers nearest each vote's size."""
    trees = len(leaves)
    for n in range(len(patches)):
        x, y, half_width = patches[n, 0], patches[n, 1], patches[n, 2]
        along = VOTE_UNIT * half_width * math.cos(angles[n])
        across = VOTE_UNIT * half_width * math.sin(angles[n])
        own_octave = math.log2(half_width / SMALLEST)
        for layer in range(LAYERS):
            if 0.5 <= layer - own_octave <= 3:
                step = CELL << layer
                density[tops[layer] + 1 + int(y / step), 1 + int(x / step)] += 1
        belief = 0.0
        for tree in range(trees):
            belief += probabilities[leaves[tree, n]] / (255 * trees)
        if belief < FAINT:
            continue
        for tree in range(trees):
            leaf = leaves[tree, n]
            # One tree's word counts for more when the others agree with it.
            share = weights[n] * belief * probabilities[leaf] / (255 * 127 * trees)
            for k in range(VOTES_PER_LEAF):
                u, v = votes[leaf, k, 0], votes[leaf, k, 1]
                vote_x, vote_y = x + u * along - v * across, y + u * across + v * along
                if not (0 <= vote_x < width and 0 <= vote_y < height):
                    continue
                octave = min(max(own_octave + VOTE_UNIT * votes[leaf, k, 2], 0), LAYERS - 1.001)
                for layer in range(int(octave), int(octave) + 2):
                    weight = share * votes[leaf, k, 3] * (1 - abs(octave - layer))
                    row = tops[layer] + 1 + (int(vote_y) >> (layer + 2))
                    column = 1 + (int(vote_x) >> (layer + 2))
                    sheet[row, column, 0] += weight
                    sheet[row, column, 1] += weight * octave


@kernel
def _peaks(strength: FloatImage, sheet: Floats, tops: Ints) -> Floats:
    """Rows of box and strength. One mean-shift step places each peak within its cell."""
    found = np.empty((strength.size, 5), np.float32)
    count = 0
    for layer in range(LAYERS):
        for row in range(tops[layer] + 1, tops[layer + 1] - 1):
            for column in range(1, strength.shape[1] - 1):
                here = strength[row, column]
                if here < 1e-4 or here <= strength[row, column - 1]:
                    continue
                highest = mass = shift_x = shift_y = 0.0
                for j in range(-1, 2):
                    for i in range(-1, 2):
                        near = strength[row + j, column + i]
                        highest, mass = max(highest, near), mass + near * near
                        shift_x, shift_y = shift_x + i * near * near, shift_y + j * near * near
                if highest > here:
                    continue
                x = (column - 0.5 + shift_x / mass) * (CELL << layer)
                y = (row - tops[layer] - 0.5 + shift_y / mass) * (CELL << layer)
                half = SMALLEST / 2 * 2.0 ** (sheet[row, column, 1] / sheet[row, column, 0])
                found[count, 0], found[count, 1] = x - half, y - half
                found[count, 2], found[count, 3] = x + half, y + half
                found[count, 4] = here
                count += 1
    return found[:count]


@kernel
def _strengths_at(strength: FloatImage, tops: Ints, boxes: Boxes) -> Floats:
    best = np.zeros(len(boxes), np.float32)
    for n in range(len(boxes)):
        x0, y0, x1, y1 = boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3]
        octave = math.log2(max((x1 - x0) * (y1 - y0), 1) / SMALLEST**2) / 2
        layer = min(max(int(octave + 0.5), 0), LAYERS - 1)
        row = tops[layer] + int((y0 + y1) / 2 / (CELL << layer) + 0.5)
        column = int((x0 + x1) / 2 / (CELL << layer) + 0.5)
        for j in range(max(row, tops[layer]), min(row + 2, tops[layer + 1])):
            for i in range(max(column, 0), min(column + 2, strength.shape[1])):
                best[n] = max(best[n], strength[j, i])
    return best
