"""A tracker's questions to detection, and the answers, as messages with no loss."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from handloop.detection.finder import Sighting
from handloop.imaging.arrays import Boxes, FloatImage
from handloop.imaging.boxes import FARTHEST, as_boxes, extents
from handloop_protos.geometry import (
    box_from_message,
    box_to_message,
    points_from_message,
    points_to_message,
)
from handloop_protos.limits import MAX_BOXES
from handloop_protos.v1 import detection_pb2, types_pb2
from handloop_types import BadInputError


def sighting_to_message(sighting: Sighting) -> detection_pb2.Sighting:
    return detection_pb2.Sighting(
        box=box_to_message(sighting.box),
        score=sighting.score,
        angle=sighting.angle,
        landmarks=points_to_message(sighting.landmarks),
        rightness=sighting.rightness,
        guessed=sighting.guessed,
        support=sighting.support,
    )


def sightings_from_messages(messages: Sequence[detection_pb2.Sighting]) -> list[Sighting]:
    boxes = boxes_from_messages([message.box for message in messages])
    return [_sighting(message, box) for message, box in zip(messages, boxes, strict=True)]


def boxes_from_messages(messages: Sequence[types_pb2.Box]) -> Boxes:
    if len(messages) > MAX_BOXES:
        raise BadInputError(f"a request has {len(messages)} boxes; the limit is {MAX_BOXES}")
    boxes = as_boxes([box_from_message(message) for message in messages])
    if not ((np.abs(boxes) < FARTHEST).all() and (extents(boxes) > 0).all()):
        raise BadInputError("a box must be finite, near the picture, and have x0 < x1 and y0 < y1")
    return boxes


def map_to_message(values: FloatImage | None) -> detection_pb2.CoarseMap | None:
    if values is None:
        return None
    return detection_pb2.CoarseMap(columns=values.shape[1], values=values.astype("<f4").tobytes())


def map_from_message(message: detection_pb2.CoarseMap) -> FloatImage | None:
    if not message.values:
        return None
    if not message.columns or len(message.values) % (4 * message.columns):
        raise BadInputError("a map's values must fill whole rows")
    values = np.frombuffer(message.values, "<f4").reshape(-1, message.columns)
    return np.nan_to_num(values)


def _sighting(message: detection_pb2.Sighting, box: Boxes) -> Sighting:
    landmarks = points_from_message(message.landmarks) if message.landmarks.xy else None
    if landmarks is not None and not (
        len(landmarks) == 21
        and (np.abs(landmarks) < FARTHEST).all()
        and math.isfinite(message.angle)
    ):
        raise BadInputError("landmarks must be 21 finite points, and come with an angle")
    rest = message.rightness, message.guessed, message.support
    return Sighting(box, message.score, message.angle, landmarks, *rest)
