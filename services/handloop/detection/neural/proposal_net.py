"""The proposal net: one pass over a picture gives boxes, angles and a map of hand centres."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from handloop.detection.neural.runtime import Runner
from handloop.imaging.arrays import Boxes, FloatImage, Floats, Image, Ints
from handloop.imaging.boxes import as_boxes
from handloop.imaging.compiler import kernel
from handloop_types import ModelError

STRIDE = 8
"""Pixels to a cell of the centre map."""
MID_GREY = 114
SAME_HAND_IOU = 0.45  # low enough to gather one hand's cells, high enough to part crossed hands
SAME_HAND_COVERED, PART_SCORE = 0.85, 0.7  # what lies within a hand and scores less is a finger
VOTE_FLOOR = 0.1  # cells down to this score help to place a box, whatever score is asked for
FACE, FACE_SCORE = 8, 0.45  # the channel of a face's score, and the least that counts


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
    rightness: Floats
    """The probability that each is a right hand."""
    faces: Boxes


class ProposalNet:
    """Finds hands of about 12 to 200 pixels, and faces.

    Args:
        sizes: Widths and heights to compile for, each when it is first met. Pictures of any other
            size take longer.
    """

    def __init__(self, path: Path, sizes: Iterable[tuple[int, int]] = ()) -> None:
        self._path, self._shapes = path, [(1, height, width, 3) for width, height in sizes]
        first = next(iter(self._shapes), None)  # now, so that a wrong file is refused at once
        self._runners = {first: self._runner(first)}

    def propose(self, image_bgr: Image, min_score: float) -> Proposals:
        height, width = image_bgr.shape[:2]
        if height % STRIDE or width % STRIDE:
            image_bgr = cv2.copyMakeBorder(
                image_bgr, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REPLICATE
            )
        shape = (1, height, width, 3) if (1, height, width, 3) in self._shapes else None
        if shape not in self._runners:
            self._runners[shape] = self._runner(shape)
        return decode(self._runners[shape].run(image_bgr[None])[0][0], min_score)

    def _runner(self, shape: tuple[int, ...] | None) -> Runner:
        runner = Runner(self._path, shape)
        if runner.output_names != [{"cells"}]:
            raise ModelError(f"{self._path} is a model, but not a proposal net")
        return runner


def decode(cells: Floats, min_score: float) -> Proposals:
    """Merge the cells that see the same hand, or the same face.

    Args:
        cells: (13, rows, columns): score; x0, y0, x1, y1 from the cell's centre; cosine and sine;
            rightness; a face's score and box. The nets of release 0.1 have the first seven only.
    """
    scores, means = _peaks(cells[:FACE], min_score)
    whole = len(cells) > FACE
    return Proposals(
        boxes=means[:, :4].copy(),
        scores=scores,
        angles=np.arctan2(means[:, 5], means[:, 4]),
        centre_map=cells[0],
        rightness=means[:, 6].copy() if whole else np.full_like(scores, 0.5),
        faces=_peaks(cells[FACE:], FACE_SCORE)[1] if whole else as_boxes([]),
    )


def _peaks(cells: Floats, min_score: float) -> tuple[Floats, Floats]:
    """Each object's best score, and the mean of its cells' other channels."""
    scores = cells[0].ravel()
    voters = (scores >= min(min_score, VOTE_FLOOR)).nonzero()[0]
    voters = voters[(-scores[voters]).argsort(kind="stable")].astype(np.int32)
    rows = np.zeros((len(voters), 5 + len(cells)), np.float32)
    rows = rows[: _merge(cells, voters, float(min_score), rows)]
    return rows[:, 0].copy(), rows[:, 6:] / rows[:, 5:6]


@kernel
def _merge(cells: Floats, voters: Ints, min_score: float, hands: Floats) -> int:
    """A row of `hands`: its best cell's score and box; weighted sums of 1 and each channel."""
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
                if score < PART_SCORE * hand[0]:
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
        hands[owner, 5] += weight
        for index, value in enumerate((x0, y0, x1, y1)):
            hands[owner, 6 + index] += weight * value
        for channel in range(5, len(cells)):
            hands[owner, 5 + channel] += weight * cells[channel, row, column]
    return count
