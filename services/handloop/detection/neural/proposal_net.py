"""The proposal net: one pass over a picture gives boxes, angles and a map of hand centres."""

from __future__ import annotations

from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from handloop.detection.neural.runtime import Runner
from handloop.imaging.arrays import Boxes, FloatImage, Floats, Image, Ints
from handloop.imaging.compiler import kernel
from handloop_types import ModelError

STRIDE = 8
"""Pixels to a cell of the centre map."""
MID_GREY = 114
SAME_HAND_IOU = 0.45  # low enough to gather one hand's cells, high enough to part crossed hands
SAME_HAND_COVERED = 0.85
VOTE_FLOOR = 0.1  # cells down to this score help to place a box, whatever score is asked for
SIZES_KEPT = 8
CALLS_BEFORE_COMPILING = 3  # compiling for a size takes as long as dozens of calls


@dataclass(frozen=True, eq=False)
class Proposals:
    """Possible hands, best first, in the picture's pixels."""

    boxes: Boxes
    """Of the whole hand, so they may reach outside the picture."""
    scores: Floats
    angles: Floats
    """Direction from wrist to fingers, radians clockwise from +x."""
    centre_map: FloatImage
    """(H / 8, W / 8), rounded up: the score of a hand centred in each cell."""


class ProposalNet:
    """Finds hands of about 10 to 200 pixels. Make one for each thread."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._any_size = Runner(path)
        if self._any_size.output_names != [{"cells"}]:
            raise ModelError(f"{path} is a model, but not a proposal net")
        self._by_size: OrderedDict[tuple[int, ...], Runner | int] = OrderedDict()

    def propose(self, image_bgr: Image, min_score: float, recurring: bool = True) -> Proposals:
        """`recurring` says that this size is likely to come again, as a video's does."""
        height, width = image_bgr.shape[:2]
        if height % STRIDE or width % STRIDE:
            image_bgr = cv2.copyMakeBorder(
                image_bgr, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REPLICATE
            )
        batch = image_bgr[None]
        runner = self._runner(batch.shape) if recurring else self._any_size
        return decode(runner.run(batch)[0][0], min_score)

    def _runner(self, shape: tuple[int, ...]) -> Runner:
        """A size that keeps coming gets a model compiled for it; until then calls are counted."""
        entry = self._by_size.pop(shape, 0)
        if isinstance(entry, int):
            entry = entry + 1 if entry < CALLS_BEFORE_COMPILING else Runner(self._path, shape)
        self._by_size[shape] = entry
        if len(self._by_size) > SIZES_KEPT:
            self._by_size.popitem(last=False)
        return self._any_size if isinstance(entry, int) else entry


def decode(cells: Floats, min_score: float) -> Proposals:
    """Merge the cells that see the same hand.

    Args:
        cells: (7, rows, columns): score; x0, y0, x1, y1 from the cell's centre; cosine and sine.
    """
    scores = cells[0].ravel()
    voters = np.flatnonzero(scores >= min(min_score, VOTE_FLOOR)).astype(np.int32)
    voters = voters[np.argsort(-scores[voters], kind="stable")]
    hands = np.zeros((len(voters), 12), np.float32)
    hands = hands[: _merge(cells, voters, float(min_score), hands)]
    return Proposals(
        boxes=hands[:, 5:9] / hands[:, 11:],
        scores=hands[:, 0].copy(),
        angles=np.arctan2(hands[:, 10], hands[:, 9]),
        centre_map=cells[0],
    )


@kernel
def _merge(cells: Floats, voters: Ints, min_score: float, hands: Floats) -> int:
    """A row of `hands`: its best cell's score and box; weighted sums of box, direction and 1."""
    count = 0
    for voter in voters:
        row, column = voter // cells.shape[2], voter % cells.shape[2]
        score = cells[0, row, column]
        x, y = STRIDE * (column + 0.5), STRIDE * (row + 0.5)
        x0, y0 = x + cells[1, row, column], y + cells[2, row, column]
        x1, y1 = x + cells[3, row, column], y + cells[4, row, column]
        area = (x1 - x0) * (y1 - y0)
        owner, best_iou, nested = count, SAME_HAND_IOU, False
        for index in range(count):
            hand = hands[index]
            width = min(x1, hand[3]) - max(x0, hand[1])
            height = min(y1, hand[4]) - max(y0, hand[2])
            if width > 0 and height > 0:
                shared, other = width * height, (hand[3] - hand[1]) * (hand[4] - hand[2])
                iou = shared / (area + other - shared)
                nested = nested or shared > SAME_HAND_COVERED * min(area, other)
                if iou > best_iou:
                    owner, best_iou = index, iou
        if owner == count:
            if nested or score < min_score:
                continue
            count += 1
            hands[owner, 0] = score
            for index, value in enumerate((x0, y0, x1, y1)):
                hands[owner, 1 + index] = value
        weight = score * score + 1e-12
        for index, value in enumerate((x0, y0, x1, y1)):
            hands[owner, 5 + index] += weight * value
        hands[owner, 9] += weight * cells[5, row, column]
        hands[owner, 10] += weight * cells[6, row, column]
        hands[owner, 11] += weight
    return count
