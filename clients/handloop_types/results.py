"""Hands, detections and flow, in pixels of the upright input frame with the origin top left."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from handloop_types.gestures import Event, Gestures

Box = tuple[float, float, float, float]
"""x0, y0, x1, y1, round the hand from wrist to fingertips."""

Points = NDArray[np.float32]
"""(N, 2) as x, y."""

Side = Literal["left", "right"]

NO_CAMERA = "camera"
"""In `degraded`, of the empty result that tells a watcher that its results have stopped."""


@dataclass(frozen=True, eq=False)
class Detection:
    """A hand found in a still image."""

    box: Box
    score: float
    """From 0 to 1."""
    landmarks: Points | None = None
    side: Side | None = None


@dataclass(frozen=True, eq=False)
class Mask:
    """A coarse map over a part of the frame."""

    box: Box
    """What it covers, which may reach past the frame's edge."""
    values: NDArray[np.uint8]
    """(rows, columns) from 0 to 255."""


@dataclass(frozen=True, eq=False)
class Hand:
    """A confirmed hand in one frame of a session."""

    id: int
    """Counts from 1 within a session, and is never given out twice."""
    box: Box
    score: float
    """From 0 to 1."""
    landmarks: Points | None = None
    """(21, 2): 0 is the wrist, 4 the thumb tip, 8 the index tip. None in the classic profile."""
    side: Side | None = None
    """The person's own left or right. None in the classic profile."""
    velocity: tuple[float, float] = (0.0, 0.0)
    """Of the box's centre, in pixels a second."""
    contour: Points | None = None
    """A closed outline of the hand."""
    arm: float | None = None
    """Direction from wrist to elbow in radians, clockwise from +x. None when not known."""
    observed: bool = True
    """False while the hand is hidden and its box is a prediction."""
    context: Mask | None = None
    """What moves with the hand, such as its sleeve. On request, and once something has moved."""


@dataclass(frozen=True, eq=False)
class FrameResult:
    """What a tracker knows after one frame."""

    frame: int
    """How many frames the session had taken before this one."""
    time_s: float
    width: int
    height: int
    hands: tuple[Hand, ...] = ()
    events: tuple[Event, ...] = ()
    gestures: Gestures = field(default_factory=Gestures)
    """Where they stand after those events."""
    degraded: tuple[str, ...] = ()
    """The services that did not answer a server for this frame: "detection", "flow".

    A watcher gets "camera", with no hands, when the session's results stop.
    """
    dropped: int = 0
    """How many frames a live stream dropped just before this one."""


@dataclass(frozen=True, eq=False)
class FlowField:
    """Sparse optical flow: what lies at `points[i]` moves by `vectors[i]` in the next frame."""

    points: Points
    vectors: Points
