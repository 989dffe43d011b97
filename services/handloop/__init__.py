"""Real-time hand detection and tracking for ordinary cameras."""

from typing import TYPE_CHECKING

from handloop_types import (
    BONES,
    BadInputError,
    Detection,
    FlowField,
    FrameResult,
    GestureSettings,
    Hand,
    HandloopError,
    Landmark,
    ModelError,
)
from handloop_types.lazy import lazy_exports

if TYPE_CHECKING:
    from handloop.detection.detector import Detector
    from handloop.flow import sparse_flow
    from handloop.output.preview import Preview
    from handloop.tracking.tracker import Tracker
    from handloop_client import Video, draw, read_image

__all__ = [
    "BONES",
    "BadInputError",
    "Detection",
    "Detector",
    "FlowField",
    "FrameResult",
    "GestureSettings",
    "Hand",
    "HandloopError",
    "Landmark",
    "ModelError",
    "Preview",
    "Tracker",
    "Video",
    "draw",
    "read_image",
    "sparse_flow",
]

# These load numba and OpenCV, which `handloop --help` should not wait for.
__getattr__, __dir__ = lazy_exports(
    globals(),
    {
        "handloop.detection.detector": ["Detector"],
        "handloop.tracking.tracker": ["Tracker"],
        "handloop.flow": ["sparse_flow"],
        "handloop.output.preview": ["Preview"],
        "handloop_client": ["Video", "draw", "read_image"],
    },
)
