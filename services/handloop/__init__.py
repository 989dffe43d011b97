"""Real-time hand detection and tracking for ordinary cameras."""

from importlib import import_module
from typing import TYPE_CHECKING

from handloop_types import (
    BadInputError,
    Detection,
    FlowField,
    FrameResult,
    GestureSettings,
    Hand,
    HandloopError,
    ModelError,
)

if TYPE_CHECKING:
    from handloop.detection.detector import Detector
    from handloop.flow import sparse_flow
    from handloop.tracking.tracker import Tracker

__all__ = [
    "BadInputError",
    "Detection",
    "Detector",
    "FlowField",
    "FrameResult",
    "GestureSettings",
    "Hand",
    "HandloopError",
    "ModelError",
    "Tracker",
    "sparse_flow",
]

# These load numba and OpenCV, which `handloop --help` should not wait for.
_LAZY = {
    "Detector": "handloop.detection.detector",
    "Tracker": "handloop.tracking.tracker",
    "sparse_flow": "handloop.flow",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(_LAZY[name]), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY})
