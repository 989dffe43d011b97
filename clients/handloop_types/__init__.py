"""The results that the library and the SDK both return. Needs numpy and nothing else."""

from handloop_types.display import WarpTable
from handloop_types.errors import BadInputError, HandloopError, ModelError
from handloop_types.gestures import (
    Cursor,
    Direction,
    Event,
    EventKind,
    Gestures,
    GestureSettings,
    ScreenPoint,
)
from handloop_types.landmarks import BONES, Landmark
from handloop_types.results import Box, Detection, FlowField, FrameResult, Hand, Mask, Points, Side

__all__ = [
    "BONES",
    "BadInputError",
    "Box",
    "Cursor",
    "Detection",
    "Direction",
    "Event",
    "EventKind",
    "FlowField",
    "FrameResult",
    "GestureSettings",
    "Gestures",
    "Hand",
    "HandloopError",
    "Landmark",
    "Mask",
    "ModelError",
    "Points",
    "ScreenPoint",
    "Side",
    "WarpTable",
]
