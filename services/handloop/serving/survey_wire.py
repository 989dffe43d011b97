"""A tracker's questions to detection, and the answers, as messages with no loss."""

from collections.abc import Sequence

import numpy as np

from handloop.detection.neural.proposal_net import Proposals
from handloop.detection.sighting import Sighting
from handloop.imaging.arrays import Boxes, FloatImage
from handloop.imaging.boxes import FARTHEST, as_boxes, extents
from handloop_protos.geometry import (
    box_from_message,
    box_to_message,
)
from handloop_protos.limits import MAX_BOXES
from handloop_protos.v1 import detection_pb2, types_pb2
from handloop_types import BadInputError


def sighting_to_message(sighting: Sighting) -> detection_pb2.Sighting:
    box = box_to_message(sighting.box)
    return detection_pb2.Sighting(box=box, score=sighting.score, angle=sighting.angle)


def sightings_from_messages(messages: Sequence[detection_pb2.Sighting]) -> list[Sighting]:
    boxes = boxes_from_messages([message.box for message in messages])
    return [Sighting(box, one.score, one.angle) for one, box in zip(messages, boxes, strict=True)]


def proposals_to_message(found: Proposals) -> detection_pb2.SurveyResponse:
    numbers = found.scores.tolist(), found.angles.tolist(), found.rightness.tolist()
    hands = [
        detection_pb2.Sighting(box=box_to_message(box), score=score, angle=angle, rightness=right)
        for box, score, angle, right in zip(found.boxes, *numbers, strict=True)
    ]
    votes, faces = map_to_message(found.centre_map), map(box_to_message, found.faces)
    return detection_pb2.SurveyResponse(sightings=hands, votes=votes, faces=faces)


def proposals_from_message(response: detection_pb2.SurveyResponse) -> Proposals:
    hands, votes = response.sightings, map_from_message(response.votes)
    assert votes is not None
    rows = np.array([(one.score, one.angle, one.rightness) for one in hands], np.float32)
    scores, angles, rightness = rows.reshape(-1, 3).T
    boxes = as_boxes([box_from_message(one.box) for one in hands])
    faces = as_boxes([box_from_message(face) for face in response.faces])
    return Proposals(boxes, scores, angles, votes, rightness, faces)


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
