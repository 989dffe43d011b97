"""The steps of sparse flow, put together for a pair of pictures or a stream."""

import math
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from handloop.flow import corners
from handloop.flow.clusters import cluster_labels
from handloop.flow.focus import on_object
from handloop.flow.matching import MARGIN_PX, RADIUS_PX, Matcher
from handloop.flow.neighbours import natural_neighbours
from handloop.flow.regulariser import regularised
from handloop.flow.subpixel import refine
from handloop.flow.vetting import LENIENT, STRICT
from handloop.flow.window import smooth_grey
from handloop.imaging.arrays import Boxes, Image, Ints
from handloop.imaging.boxes import as_boxes
from handloop.imaging.frame import Frame
from handloop_types import BadInputError, FlowField

SCENE_CORNERS = 300  # the most that are followed in a whole frame
SCENE_CHOICE = 1.5  # corners sought for each of those, since blank blocks give none
MAX_PER_BLOCK = 3.0  # in a small frame: any closer, and their patches are much the same
MAX_OBJECT_AREA = 128 * 128  # a region up to this size is taken to be the box of one object
OBJECT_CORNERS = 12
OBJECT_CHOICE = 3  # corners found in an object's box for each that is followed

_NOTHING = FlowField(np.empty((0, 2), np.float32), np.empty((0, 2), np.float32))


class FlowSource(Protocol):
    """Flow for one stream of frames, here or on a server."""

    def estimate(self, before: Frame, after: Frame, regions: Boxes) -> FlowField | None:
        """None if it could not be asked."""


class FlowEstimator:
    """Sparse flow for one stream. It carries the corner thresholds from frame to frame."""

    def __init__(self) -> None:
        self._size = 0, 0
        self._thresholds = corners.fresh_thresholds(*self._size)

    def estimate(self, before: Frame, after: Frame, regions: Boxes | None = None) -> FlowField:
        """Motion of up to 30 pixels from one frame to the next, in working pixels.

        Args:
            regions: (N, 4) boxes in `before` to take the points from; no other pixels are read
                than those within reach of them. Each is solved alone, so a point in two of them
                may come twice. One of up to 128x128 pixels is taken for an object's box, and gives
                up to 12 vectors, from the object rather than its background where it can.
        """
        size = before.width, before.height
        _check_same_size(before.image, after.image)
        if regions is not None and not np.isfinite(regions).all():
            raise BadInputError("a flow region has a corner that is NaN or infinite")
        if size != self._size:
            self._size, self._thresholds = size, corners.fresh_thresholds(*size)
        if regions is None:
            return self._within(before, after, (0, 0, *size), is_object=False)
        fields = [_NOTHING]
        for left, top, right, bottom in regions.tolist():
            x0, y0 = math.ceil(max(left, 0)), math.ceil(max(top, 0))
            x1, y1 = math.floor(min(right, size[0])), math.floor(min(bottom, size[1]))
            if x0 < x1 and y0 < y1:
                is_object = (x1 - x0) * (y1 - y0) <= MAX_OBJECT_AREA
                fields.append(self._within(before, after, (x0, y0, x1, y1), is_object))
        return FlowField(
            np.concatenate([field.points for field in fields]),
            np.concatenate([field.vectors for field in fields]),
        )

    def between(self, before: Frame, after: Frame, regions: ArrayLike | None = None) -> FlowField:
        """As `estimate`, with regions and result in the pixels of the frames' sources."""
        _check_same_size(before.source, after.source)
        scale = before.to_source
        boxes = None if regions is None else as_boxes(_checked_boxes(regions) / np.tile(scale, 2))
        field = self.estimate(before, after, boxes)
        half = np.float32(0.5)  # a point is the middle of its pixel
        return FlowField((field.points + half) * scale - half, field.vectors * scale)

    def _within(
        self, before: Frame, after: Frame, box: tuple[int, int, int, int], is_object: bool
    ) -> FlowField:
        x0, y0, x1, y1 = box
        left, top = x0 - MARGIN_PX, y0 - MARGIN_PX
        first = smooth_grey(before.image, left, top, x1 + MARGIN_PX, y1 + MARGIN_PX)
        # Even, so that the two windows share one lattice.
        offset = min(RADIUS_PX, x0 + x0 % 2), min(RADIUS_PX, y0 + y0 % 2)
        right = min(x1 + RADIUS_PX, after.width) + MARGIN_PX
        bottom = min(y1 + RADIUS_PX, after.height) + MARGIN_PX
        second = smooth_grey(after.image, left - offset[0], top - offset[1], right, bottom)

        area = (x1 - x0) * (y1 - y0)
        if is_object:
            per_block = OBJECT_CHOICE * OBJECT_CORNERS * corners.BLOCK_PX**2 / area
            points = on_object(
                first, second, self._corners(first, left, top, per_block), offset, OBJECT_CORNERS
            )
        else:
            density = SCENE_CORNERS / (before.width * before.height)
            per_block = min(MAX_PER_BLOCK, SCENE_CHOICE * density * corners.BLOCK_PX**2)
            points = _thinned(self._corners(first, left, top, per_block), round(density * area))
        if len(points) == 0:
            return _NOTHING

        edges, weights = natural_neighbours(points, first.shape[1], first.shape[0])
        matcher = Matcher(first, second, points, offset)
        guesses = regularised(matcher, edges, weights, cluster_labels(points, edges))
        vectors, likeness = refine(first, second, points, guesses, *offset)
        kept = (LENIENT if is_object else STRICT).met_by(points, vectors, likeness, edges)
        in_frame = np.add(points, np.array((left, top), np.int32), dtype=np.float32)
        return FlowField(in_frame.compress(kept, axis=0), vectors.compress(kept, axis=0))

    def _corners(self, window: Image, left: int, top: int, per_block: float) -> Ints:
        peaks = corners.local_peaks(corners.fast_scores(window), MARGIN_PX)
        return corners.select_corners(peaks, left, top, self._thresholds, max(1.0, per_block))


def sparse_flow(before_bgr: Image, after_bgr: Image, regions: ArrayLike | None = None) -> FlowField:
    """How the corners of one picture moved in the next, in the pictures' own pixels.

    Pictures larger than 320x240 are measured at that area, so the reach of 30 pixels and the
    error both grow with the picture.

    Args:
        before_bgr, after_bgr: uint8 pictures of one size: BGR, BGRA or grey.
        regions: Boxes in `before_bgr`, as x0, y0, x1, y1, to take the points from. See
            `FlowEstimator.estimate`.
    """
    return FlowEstimator().between(Frame(before_bgr), Frame(after_bgr), regions)


def _thinned(points: Ints, count: int) -> Ints:
    """At most `count` points, taken at even intervals."""
    return points if len(points) <= count else points[np.arange(count) * len(points) // count]


def _check_same_size(before: Image, after: Image) -> None:
    if before.shape != after.shape:
        sizes = " and ".join(f"{image.shape[1]}x{image.shape[0]}" for image in (before, after))
        raise BadInputError(f"flow needs two pictures of one size, not {sizes}")


def _checked_boxes(regions: ArrayLike) -> Boxes:
    wanted = "flow regions must be boxes, each as x0, y0, x1, y1"
    try:
        boxes = np.array(regions, np.float32, ndmin=2)
    except (TypeError, ValueError) as error:
        raise BadInputError(wanted) from error
    if boxes.size and boxes.shape[1:] != (4,):
        raise BadInputError(f"{wanted}, not an array of shape {boxes.shape}")
    boxes = boxes.reshape(-1, 4)
    if (boxes[:, 2:] < boxes[:, :2]).any():
        raise BadInputError(f"{wanted}, with x0 <= x1 and y0 <= y1")
    return boxes
