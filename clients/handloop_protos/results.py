"""Results to messages and back, with no loss of precision."""

from typing import Any

import numpy as np

from handloop_protos.geometry import (
    box_from_message,
    box_to_message,
    points_from_message,
    points_to_message,
)
from handloop_protos.gestures import (
    event_from_message,
    event_to_message,
    gestures_from_message,
    gestures_to_message,
)
from handloop_protos.v1 import detection_pb2, types_pb2
from handloop_types import Detection, FrameResult, Gestures, Hand, Mask, Points, Side
from handloop_types.results import NO_CAMERA, HandDetails

_SIDE_CODES: dict[Side | None, types_pb2.Side] = {
    None: types_pb2.SIDE_UNSPECIFIED,
    "left": types_pb2.SIDE_LEFT,
    "right": types_pb2.SIDE_RIGHT,
}
_SIDES = {code: side for side, code in _SIDE_CODES.items()}


def result_to_message(result: FrameResult) -> types_pb2.FrameResult:
    return types_pb2.FrameResult(
        frame=result.frame,
        time_s=result.time_s,
        width=result.width,
        height=result.height,
        hands=[_hand_to_message(hand) for hand in result.hands],
        events=map(event_to_message, result.events),
        gestures=gestures_to_message(result.gestures),
        degraded=result.degraded,
        dropped=result.dropped,
    )


def result_from_message(message: types_pb2.FrameResult) -> FrameResult:
    return FrameResult(
        frame=message.frame,
        time_s=message.time_s,
        width=message.width,
        height=message.height,
        hands=tuple(_hand_from_message(hand) for hand in message.hands),
        events=tuple(filter(None, map(event_from_message, message.events))),
        gestures=gestures_from_message(message.gestures),
        degraded=tuple(message.degraded),
        dropped=message.dropped,
    )


def camera_lost(last: types_pb2.FrameResult) -> types_pb2.FrameResult:
    """What a watcher gets when results stop: the last frame's number and time, and no hands."""
    return types_pb2.FrameResult(
        frame=last.frame,
        time_s=last.time_s,
        width=last.width,
        height=last.height,
        gestures=gestures_to_message(Gestures(last_event=last.gestures.last_event)),
        degraded=[NO_CAMERA],
    )


def detection_to_message(found: Detection) -> detection_pb2.Detection:
    return detection_pb2.Detection(
        box=box_to_message(found.box),
        score=found.score,
        landmarks=points_to_message(found.landmarks),
        side=_SIDE_CODES[found.side],
        details=_details_to_message(found),
    )


def detection_from_message(message: detection_pb2.Detection) -> Detection:
    return Detection(
        box_from_message(message.box),
        message.score,
        _points(message.landmarks),
        _SIDES.get(message.side),
        **_details_from_message(message.details),
    )


def _hand_to_message(hand: Hand) -> types_pb2.Hand:
    return types_pb2.Hand(
        id=hand.id,
        box=box_to_message(hand.box),
        score=hand.score,
        landmarks=points_to_message(hand.landmarks),
        side=_SIDE_CODES[hand.side],
        velocity=types_pb2.Velocity(x=hand.velocity[0], y=hand.velocity[1]),
        contour=points_to_message(hand.contour),
        arm=hand.arm,
        observed=bool(hand.observed),
        context=None if hand.context is None else _mask_to_message(hand.context),
        details=_details_to_message(hand),
    )


def _hand_from_message(message: types_pb2.Hand) -> Hand:
    return Hand(
        id=message.id,
        box=box_from_message(message.box),
        score=message.score,
        landmarks=_points(message.landmarks),
        side=_SIDES.get(message.side),
        velocity=(message.velocity.x, message.velocity.y),
        contour=_points(message.contour),
        arm=message.arm if message.HasField("arm") else None,
        observed=message.observed,
        context=_mask_from_message(message.context) if message.HasField("context") else None,
        **_details_from_message(message.details),
    )


def _details_to_message(hand: HandDetails) -> types_pb2.HandDetails:
    world = hand.world_landmarks
    return types_pb2.HandDetails(
        depths=None if hand.depths is None else hand.depths.tolist(),
        world_landmarks=None if world is None else world.ravel().tolist(),
        distance_m=hand.distance_m,
        side_score=hand.side_score,
        pose=hand.pose,
        pose_score=hand.pose_score,
        fingers=hand.fingers,
        pinch=hand.pinch,
    )


def _details_from_message(message: types_pb2.HandDetails) -> dict[str, Any]:
    world = message.world_landmarks
    return {
        "depths": np.array(message.depths, np.float32) if message.depths else None,
        "world_landmarks": np.array(world, np.float32).reshape(-1, 3) if world else None,
        "distance_m": message.distance_m if message.HasField("distance_m") else None,
        "side_score": message.side_score,
        "pose": message.pose or None,
        "pose_score": message.pose_score,
        "fingers": tuple(message.fingers) or None,
        "pinch": message.pinch if message.HasField("pinch") else None,
    }


def _mask_to_message(mask: Mask) -> types_pb2.Mask:
    columns, values = mask.values.shape[1], mask.values.tobytes()
    return types_pb2.Mask(box=box_to_message(mask.box), columns=columns, values=values)


def _mask_from_message(message: types_pb2.Mask) -> Mask:
    values = np.frombuffer(message.values, np.uint8).reshape(-1, message.columns)
    return Mask(box_from_message(message.box), values.copy())


def _points(message: types_pb2.Points) -> Points | None:
    return points_from_message(message) if message.xy else None
