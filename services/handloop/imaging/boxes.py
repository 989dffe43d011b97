"""Arithmetic on boxes: arrays whose last axis is x0, y0, x1, y1."""

import math

import numpy as np
from numpy.typing import ArrayLike

from handloop.imaging.arrays import Boxes, Doubles, Flags, Floats, Ints
from handloop.imaging.compiler import kernel
from handloop_types import Box

FARTHEST = 1e6  # pixels. Kernels check no bounds, so no wilder box may come in from outside.
LANDMARK_PAD = 0.09  # of the hull's longer side: the best fit to boxes that people draw


def as_boxes(boxes: ArrayLike) -> Boxes:
    return np.array(boxes, np.float32).reshape(-1, 4)


def centres(boxes: Boxes) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def extents(boxes: Boxes) -> Floats:
    """Width and height."""
    return boxes[..., 2:] - boxes[..., :2]


def sizes(boxes: Boxes) -> Floats:
    """The side of a square of the same area. This is what "hand size" means throughout."""
    return np.sqrt((boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1]))


def around(centre: Floats | Doubles, extent: Floats | Doubles) -> Boxes:
    return np.concatenate([centre - extent / 2, centre + extent / 2], axis=-1, dtype=np.float32)


def grown(boxes: Boxes, factor: float) -> Boxes:
    return around(centres(boxes), factor * extents(boxes))


def clipped(box: Boxes, width: int, height: int) -> Box | None:
    """The part of one box that lies in the picture, as plain numbers; None if there is none."""
    x0, y0, x1, y1 = box.tolist()
    x0, y0, x1, y1 = max(x0, 0.0), max(y0, 0.0), min(x1, float(width)), min(y1, float(height))
    return (x0, y0, x1, y1) if x0 < x1 and y0 < y1 else None


def landmark_box(landmarks: Floats) -> Boxes:
    """The (4,) box of a hand with these (21, 2) landmarks."""
    xs, ys = landmarks.T.tolist()  # numpy takes longer than Python over so few numbers
    x0, y0, x1, y1 = min(xs), min(ys), max(xs), max(ys)
    pad = max(LANDMARK_PAD * max(x1 - x0, y1 - y0), 1e-3)
    return np.array([x0 - pad, y0 - pad, x1 + pad, y1 + pad], np.float32)


def centre_and_size(box: Boxes) -> tuple[float, float, float]:
    """Of one box, as plain numbers."""
    x0, y0, x1, y1 = box.tolist()
    return (x0 + x1) / 2, (y0 + y1) / 2, math.sqrt((x1 - x0) * (y1 - y0))


def overlap(first: Boxes, second: Boxes) -> float:
    """The intersection over union of two boxes."""
    return _overlaps(first[None], second[None], True).item()


def distances(first: Boxes, second: Boxes) -> Floats:
    """(N, M) between centres in hand sizes, and more where the sizes differ."""
    first_sizes, second_sizes = sizes(first)[:, None], sizes(second)
    offsets = centres(first)[:, None] - centres(second)
    apart = 2 * np.hypot(offsets[..., 0], offsets[..., 1]) / (first_sizes + second_sizes)
    return apart + 0.5 * np.abs(np.log(first_sizes / second_sizes))


def ious(first: Boxes, second: Boxes) -> Floats:
    """(N, M) intersection over union."""
    return _overlaps(as_boxes(first), as_boxes(second), True)


def covered(first: Boxes, second: Boxes) -> Floats:
    """(N, M) share of each first box that lies in each second box."""
    return _overlaps(as_boxes(first), as_boxes(second), False)


def suppress(boxes: Boxes, scores: Floats, max_iou: float = 0.3, max_covered: float = 0.7) -> Ints:
    """Indices, best first, of the boxes that repeat no better one."""
    inside = covered(boxes, boxes)
    repeats = (ious(boxes, boxes) > max_iou) | (np.maximum(inside, inside.T) > max_covered)
    kept: list[int] = []
    dropped = np.zeros(len(boxes), np.bool_)
    for index in np.argsort(-scores, kind="stable").tolist():
        if not dropped[index]:
            kept.append(index)
            dropped |= repeats[index]
    return np.array(kept, np.int32)


def averaged(chosen: Boxes, boxes: Boxes, scores: Floats, min_iou: float = 0.5) -> Boxes:
    """Each chosen box as the weighted mean of the `boxes` that repeat it, itself among them."""
    weights = (ious(chosen, boxes) > min_iou) * (scores + np.float32(1e-6))
    return as_boxes(weights @ boxes / weights.sum(axis=1, keepdims=True))


def contain(boxes: Boxes, points: Floats) -> Flags:
    """(N, M): whether each box holds each point."""
    return np.asarray(((points > boxes[:, None, :2]) & (points < boxes[:, None, 2:])).all(axis=2))


@kernel
def _overlaps(first: Boxes, second: Boxes, over_union: bool) -> Floats:
    shares = np.zeros((len(first), len(second)), np.float32)
    for i in range(len(first)):
        a = first[i]
        for j in range(len(second)):
            b = second[j]
            width = min(a[2], b[2]) - max(a[0], b[0])
            height = min(a[3], b[3]) - max(a[1], b[1])
            if width > 0 and height > 0:
                whole = (a[2] - a[0]) * (a[3] - a[1])
                if over_union:
                    whole += (b[2] - b[0]) * (b[3] - b[1]) - width * height
                shares[i, j] = width * height / whole
    return shares
