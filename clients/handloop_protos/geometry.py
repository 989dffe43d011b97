"""Boxes and points to messages and back."""

from collections.abc import Iterable

import numpy as np

from handloop_protos.v1 import types_pb2
from handloop_types import BadInputError, Box, Points


def box_to_message(box: Iterable[float]) -> types_pb2.Box:
    x0, y0, x1, y1 = map(float, box)
    return types_pb2.Box(x0=x0, y0=y0, x1=x1, y1=y1)


def box_from_message(message: types_pb2.Box) -> Box:
    return message.x0, message.y0, message.x1, message.y1


def points_to_message(points: Points | None) -> types_pb2.Points | None:
    return None if points is None else types_pb2.Points(xy=points.ravel().tolist())


def points_from_message(message: types_pb2.Points) -> Points:
    if len(message.xy) % 2:
        raise BadInputError("a list of points needs a y for each x")
    return np.array(message.xy, np.float32).reshape(-1, 2)
