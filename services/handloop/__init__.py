"""Real-time hand detection and tracking for ordinary cameras."""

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

# These load numba and OpenCV, which `handloop --help` should not wait for.
lazy from handloop.detection.detector import Detector
lazy from handloop.flow import sparse_flow
lazy from handloop.output.preview import Preview
lazy from handloop.tracking.tracker import Tracker
lazy from handloop_client import Video, draw, read_image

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
