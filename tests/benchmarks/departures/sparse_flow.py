"""The thesis's ways of finding, matching and regularising corners."""

from types import SimpleNamespace

import cv2
import numpy as np
from patching import afresh
from scipy.spatial.distance import cdist

from handloop.flow import corners, estimator, matching, regulariser, subpixel
from handloop.imaging.texture import cs_lbp_codes

CELLS = 6 * (np.indices((3, 3)).reshape(2, 9) - 1)
ALPHA, BETA = 1, 100  # eq. 3.3
SMALLEST_CLUSTER = 3


def descriptors(grey, points):
    counts = np.eye(16, dtype=np.uint8)[cs_lbp_codes(grey, matching.FLAT_THRESHOLD)]
    cells = cv2.boxFilter(counts, -1, (6, 6), normalize=False)
    return cells[points[:, 1:] + CELLS[0], points[:, :1] + CELLS[1]].reshape(len(points), 144)


class CornerMatcher:
    """Matches each point to one of the corners of the second picture."""

    def __init__(self, before, after, points, offset):
        peaks = corners.local_peaks(corners.fast_scores(after), matching.MARGIN_PX)
        thresholds = corners.fresh_thresholds(*after.shape[::-1])
        ends = corners.select_corners(peaks, 0, 0, thresholds, 2 * estimator.MAX_PER_BLOCK)
        ends = ends if len(ends) else points + offset
        self._vectors = (ends - points[:, None] - offset).astype(np.int32)
        self._lengths = np.linalg.norm(self._vectors, axis=2)
        self._costs = cdist(descriptors(before, points), descriptors(after, ends), "cityblock")
        self._costs += 1e4 * (self._lengths > matching.RADIUS_PX)
        self.unaided = self._best(matching.LENGTH_COST * self._lengths)

    def near(self, expected):
        strays = np.abs(self._vectors - expected[:, None]).sum(axis=2)
        penalties = np.minimum(matching.DISAGREEMENT_COST * strays, matching.BREAKAWAY_COST)
        return self._best(matching.LENGTH_COST * self._lengths + penalties)

    def _best(self, penalties):
        costs = self._costs + penalties
        best = np.arange(len(costs)), costs.argmin(axis=1)
        return self._vectors[best], costs[best].astype(np.float32)


class PrintedMatcher(CornerMatcher):
    def near(self, expected):
        """Eq. 3.7, with a right angle beside a vector of no length."""
        lengths = np.linalg.norm(expected, axis=1, keepdims=True)
        cosines = (self._vectors * expected[:, None]).sum(axis=2) / (self._lengths * lengths + 1e-9)
        penalties = np.abs(self._lengths - lengths) * np.arccos(cosines.clip(-1, 1)) ** 2
        return self._best(ALPHA * self._lengths + BETA * penalties)


def whole_pixels(before, after, points, guesses, *offset):
    return guesses.astype(np.float32), subpixel.refine(before, after, points, guesses, *offset)[1]


def unsmoothed(image, x0, y0, x1, y1):
    rows = np.arange(y0, y1).clip(0, image.shape[0] - 1)
    columns = np.arange(x0, x1).clip(0, image.shape[1] - 1)
    return cv2.cvtColor(image.take(rows, axis=0).take(columns, axis=1), cv2.COLOR_BGR2GRAY)


def within_large_clusters(matcher, edges, weights, labels):
    """A corner of a small cluster gets a vector that leaves the picture, and so is dropped."""
    within = labels[edges[:, 0]] == labels[edges[:, 1]]
    vectors = regulariser.regularised(matcher, edges[within], weights[within], labels)
    vectors[np.bincount(labels)[labels] < SMALLEST_CLUSTER] = 10_000
    return vectors


def without_dropped(*args):
    vectors, likeness = subpixel.refine(*args)
    return vectors, np.where(vectors[:, 0] > 1000, np.float32(-1), likeness)


UNVETTED = SimpleNamespace(met_by=lambda points, *_: np.ones(len(points), bool))
CHANGES = {
    "corner to corner": {estimator: {"Matcher": CornerMatcher}},
    "corner to corner, by eq. 3.7": {estimator: {"Matcher": PrintedMatcher}},
    "no sub-pixel step": {estimator: {"refine": whole_pixels}},
    "no smoothing": {estimator: {"smooth_grey": unsmoothed}},
    "thresholds move by small steps": {
        corners: {"FIRST_STEP": 1.2} | afresh(corners, "select_corners")
    },
    "only within large clusters": {
        estimator: {"regularised": within_large_clusters, "refine": without_dropped}
    },
    "every corner in a box": {estimator: {"on_object": lambda before, after, points, *_: points}},
    "no vector is dropped": {estimator: {"LENIENT": UNVETTED, "STRICT": UNVETTED}},
}
