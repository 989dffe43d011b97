"""The steps of sparse flow, put together for a pair of pictures or a stream."""

from __future__ import annotations

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handloop.flow import corners, matching, regulariser, subpixel
from handloop.flow.clusters import cluster_labels
from handloop.flow.neighbours import natural_neighbours
from handloop.imaging.arrays import Boxes, Image
from handloop.imaging.boxes import as_boxes
from handloop.imaging.frame import Frame
from handloop.imaging.texture import cs_lbp_codes
from handloop_types import BadInputError, FlowField

RADIUS_PX = 30
MARGIN_PX = 10
MIN_LIKENESS = 0.8


class FlowEstimator:
    def __init__(self) -> None:
        self._size = 0, 0
        self._thresholds = corners.fresh_thresholds(*self._size)

    def estimate(self, before: Frame, after: Frame, regions: Boxes | None = None) -> FlowField:
        if before.source.shape != after.source.shape:
            raise BadInputError("flow needs two pictures of one size")
        size = before.width, before.height
        if size != self._size:
            self._size, self._thresholds = size, corners.fresh_thresholds(*size)
        boxes = [[0, 0, *size]] if regions is None else regions.tolist()
        found = [np.empty((0, 4), np.float32)]
        for x0, y0, x1, y1 in boxes:
            x0, y0 = math.ceil(max(x0, 0)), math.ceil(max(y0, 0))
            x1, y1 = int(min(x1, size[0])), int(min(y1, size[1]))
            if x0 < x1 and y0 < y1:
                found.append(self._within(before, after, x0, y0, x1, y1))
        rows = np.concatenate(found, dtype=np.float32)
        return FlowField(rows[:, :2].copy(), rows[:, 2:].copy())

    def _within(self, before, after, x0, y0, x1, y1):
        m = MARGIN_PX
        left, top = x0 - m, y0 - m
        first = _window(before, left, top, x1 + m, y1 + m)
        ox, oy = min(RADIUS_PX, x0 + 1 & ~1), min(RADIUS_PX, y0 + 1 & ~1)
        second = _window(
            after,
            left - ox,
            top - oy,
            min(x1 + RADIUS_PX, after.width) + m,
            min(y1 + RADIUS_PX, after.height) + m,
        )
        peaks = corners.local_peaks(corners.fast_scores(first), m)
        per_block = max(1.5, 14 * 256 / ((x1 - x0) * (y1 - y0)))
        points = corners.select_corners(peaks, left, top, self._thresholds, per_block)
        if not len(points):
            return np.empty((0, 4), np.float32)
        cells = [matching.cell_histograms(cs_lbp_codes(w)) for w in (first, second)]
        costs = matching.match_costs(*cells, points, ox, oy, RADIUS_PX)
        edges, weights = natural_neighbours(points, first.shape[1], first.shape[0])
        table = regulariser.neighbour_table(edges, weights, cluster_labels(points, edges))
        steps = regulariser.regularised_steps(costs, *table)
        vectors, likeness = subpixel.refine(first, second, points, steps * 2, ox, oy)
        return np.concatenate([points + (left, top), vectors], axis=1)[likeness > MIN_LIKENESS]


def _window(frame: Frame, x0: int, y0: int, x1: int, y1: int) -> Image:
    grey = cv2.cvtColor(frame.image[max(y0, 0) : y1, max(x0, 0) : x1], cv2.COLOR_BGR2GRAY)
    beyond = max(-y0, 0), max(y1 - frame.height, 0), max(-x0, 0), max(x1 - frame.width, 0)
    if any(beyond):
        grey = cv2.copyMakeBorder(grey, *beyond, cv2.BORDER_REPLICATE)
    return cv2.GaussianBlur(grey, (3, 3), 0)


def sparse_flow(before_bgr: Image, after_bgr: Image, regions: ArrayLike | None = None) -> FlowField:
    before, after = Frame(before_bgr), Frame(after_bgr)
    scale = before.to_source
    boxes = None if regions is None else as_boxes(regions) / np.tile(scale, 2)
    field = FlowEstimator().estimate(before, after, boxes)
    return FlowField((field.points + 0.5) * scale - 0.5, field.vectors * scale)
