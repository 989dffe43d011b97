"""Hands, detections and flow, in pixels of the upright input frame with the origin top left."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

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


@dataclass(frozen=True, eq=False, kw_only=True)
class HandDetails:
    """What the landmark net tells of a hand beyond its landmarks. The classic profile has none."""

    depths: NDArray[np.float32] | None = field(default=None, repr=False)
    """(21,): how much further from the camera than the wrist each landmark is, in pixels."""
    world_landmarks: NDArray[np.float32] | None = field(default=None, repr=False)
    """(21, 3) in metres from their mean: x right and y down in the picture, and z away."""
    distance_m: float | None = None
    """Along the camera's axis, if the hand is an average adult's and `fov_deg` is right."""
    side_score: float = 0.0
    """How sure `side` is, from 0.5 to 1, or 0 if there is no side."""
    pose: str | None = None
    """Such as "fist" or "thumbs_up". None if the hand holds no known pose."""
    pose_score: float = 0.0
    """How sure `pose` is, up to 1, or 0 if there is no pose."""
    fingers: tuple[bool, ...] | None = None
    """Whether each is stretched out, from the thumb to the little finger."""
    pinch: float | None = None
    """From 0, with the tips of thumb and index finger wide apart, to 1 when they touch."""


@dataclass(frozen=True, eq=False)
class Detection(HandDetails):
    """A hand found in a still image."""

    box: Box
    score: float
    """From 0 to 1."""
    landmarks: Points | None = None
    side: Side | None = None

    def normalised(self, width: int, height: int) -> Self:
        """A copy in fractions of the image's width and height. Depths are in widths."""
        return replace(
            self,
            box=_box_over(self.box, width, height),
            landmarks=_over(self.landmarks, width, height),
            depths=_over(self.depths, width),
        )


@dataclass(frozen=True, eq=False)
class Mask:
    """A coarse map over a part of the frame."""

    box: Box
    """What it covers, which may reach past the frame's edge."""
    values: NDArray[np.uint8]
    """(rows, columns) from 0 to 255."""


@dataclass(frozen=True, eq=False)
class Hand(HandDetails):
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

    def normalised(self, width: int, height: int) -> Self:
        """A copy in fractions of the frame's width and height. Depths are in widths."""
        mask = self.context
        return replace(
            self,
            box=_box_over(self.box, width, height),
            landmarks=_over(self.landmarks, width, height),
            depths=_over(self.depths, width),
            velocity=(self.velocity[0] / width, self.velocity[1] / height),
            contour=_over(self.contour, width, height),
            context=mask and Mask(_box_over(mask.box, width, height), mask.values),
        )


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

    @property
    def left(self) -> Hand | None:
        """The left hand or, of several, the one that has been tracked for longest."""
        return self._oldest("left")

    @property
    def right(self) -> Hand | None:
        """The right hand or, of several, the one that has been tracked for longest."""
        return self._oldest("right")

    def normalised(self) -> Self:
        """A copy whose hands are in fractions of the width and height, as MediaPipe's are."""
        return replace(self, hands=tuple(h.normalised(self.width, self.height) for h in self.hands))

    def _oldest(self, side: Side) -> Hand | None:
        hands = (hand for hand in self.hands if hand.side == side)
        return min(hands, key=lambda hand: hand.id, default=None)


@dataclass(frozen=True, eq=False)
class FlowField:
    """Sparse optical flow: what lies at `points[i]` moves by `vectors[i]` in the next frame."""

    points: Points
    vectors: Points


def _over(values: NDArray[np.float32] | None, *sizes: int) -> NDArray[np.float32] | None:
    return None if values is None else np.divide(values, sizes, dtype=np.float32)


def _box_over(box: Box, width: int, height: int) -> Box:
    return box[0] / width, box[1] / height, box[2] / width, box[3] / height
