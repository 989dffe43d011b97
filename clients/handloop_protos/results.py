"""Results to messages and back, with no loss of precision."""

from __future__ import annotations

import numpy as np

from handloop_protos.v1 import types_pb2
from handloop_types import FrameResult, Hand, Points, Side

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
    )


def result_from_message(message: types_pb2.FrameResult) -> FrameResult:
    return FrameResult(
        frame=message.frame,
        time_s=message.time_s,
        width=message.width,
        height=message.height,
        hands=tuple(_hand_from_message(hand) for hand in message.hands),
    )


def _hand_to_message(hand: Hand) -> types_pb2.Hand:
    x0, y0, x1, y1 = hand.box
    return types_pb2.Hand(
        id=hand.id,
        box=types_pb2.Box(x0=x0, y0=y0, x1=x1, y1=y1),
        score=hand.score,
        landmarks=_points_to_message(hand.landmarks),
        side=_SIDE_CODES[hand.side],
        velocity=types_pb2.Velocity(x=hand.velocity[0], y=hand.velocity[1]),
        contour=_points_to_message(hand.contour),
        arm=hand.arm,
        observed=bool(hand.observed),
    )


def _hand_from_message(message: types_pb2.Hand) -> Hand:
    box = message.box
    return Hand(
        id=message.id,
        box=(box.x0, box.y0, box.x1, box.y1),
        score=message.score,
        landmarks=_as_points(message.landmarks) if message.HasField("landmarks") else None,
        side=_SIDES.get(message.side),
        velocity=(message.velocity.x, message.velocity.y),
        contour=_as_points(message.contour) if message.HasField("contour") else None,
        arm=message.arm if message.HasField("arm") else None,
        observed=message.observed,
    )


def _points_to_message(points: Points | None) -> types_pb2.Points | None:
    return None if points is None else types_pb2.Points(xy=points.ravel().tolist())


def _as_points(message: types_pb2.Points) -> Points:
    return np.array(message.xy, np.float32).reshape(-1, 2)
