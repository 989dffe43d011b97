"""The part of the picture that maps to the screen: a given one, or one by a person's shoulder."""

import math
from typing import NamedTuple

from handloop.gestures.pointer import share
from handloop.gestures.shape import Shape
from handloop.gestures.view import EDGE_MARGIN, View
from handloop_types import Box, ScreenPoint

USUAL = 0.2, 0.3, 0.8, 0.8  # for a hand without a face; no person's zone is larger
SLACK = 0.25  # hand sizes, so that the screen's very edge can be held

# In face sizes, from the face's centre.
WIDTH, HEIGHT = 3.2, 2.6
ASIDE, BELOW = 0.8, 1.3  # to the zone's centre
WAIST = 3.5
SWAY = 0.5  # that a head moves while its owner stands still
STRIDE = 1.5  # between two sightings, beyond which it is someone else's face

NEARER = 1.2  # the change in a face's size that shows a step towards the camera, or away
HAND_IN_FACES = 0.5, 3.0  # outside which a face is too near or too far to be the hand's owner
LOYAL_S = 2.0  # for which no other face replaces one that is out of sight
GLIDE_S = 0.4


class Face(NamedTuple):
    """Its centre and its size, in the frame's pixels."""

    x: float
    y: float
    size: float


class Zone:
    """One hand's. It follows the person, but not each sway of their head."""

    def __init__(self, view: View, given: Box | None) -> None:
        self._view, self._given = view, given is not None
        left, top, right, bottom = given or USUAL
        self._low = complex(left * view.width, top * view.height)
        self._high = complex(right * view.width, bottom * view.height)
        self._goal = self._low, self._high
        self._face: Face | None = None
        self._placed_by: Face | None = None
        self._unseen_s, self._side = 0.0, 0.0

    @property
    def box(self) -> Box:
        """As `GestureSettings.zone`."""
        low, high, width, height = self._low, self._high, self._view.width, self._view.height
        return low.real / width, low.imag / height, high.real / width, high.imag / height

    def on_screen(self, point: complex) -> ScreenPoint:
        inside, extent = point - self._low, self._high - self._low
        return _clamp(inside.real / extent.real, 0, 1), _clamp(inside.imag / extent.imag, 0, 1)

    def holds(self, point: complex, slack: float) -> bool:
        """Whether it is at most `slack` pixels outside."""
        return (
            self._low.real - slack <= point.real <= self._high.real + slack
            and self._low.imag - slack <= point.imag <= self._high.imag + slack
        )

    def is_raised(self, shape: Shape) -> bool:
        """Whether a hand is held up. One whose fingers point down must be well up."""
        waist = self._face.y + WAIST * self._face.size if self._face else None
        if shape.hanging:
            return shape.palm.imag < min((self._low + self._high).imag / 2, waist or math.inf)
        return shape.palm.imag < max(self._high.imag + SLACK * shape.size, waist or 0.0)

    def follow(self, face: Face | None, shape: Shape, elapsed_s: float) -> None:
        """With an infinite `elapsed_s` it moves at once."""
        self._unseen_s += elapsed_s
        if face and self._is_owner(face, shape):
            self._face, self._unseen_s = face, 0.0
            if not self._given and (self._placed_by is None or _moved(self._placed_by, face)):
                self._place(face, shape)
        part = share(elapsed_s, GLIDE_S)
        self._low += part * (self._goal[0] - self._low)
        self._high += part * (self._goal[1] - self._high)

    def _is_owner(self, face: Face, shape: Shape) -> bool:
        if not HAND_IN_FACES[0] < shape.size / face.size < HAND_IN_FACES[1]:
            return False
        return not self._face or self._unseen_s > LOYAL_S or _apart(self._face, face) < STRIDE

    def _place(self, face: Face, shape: Shape) -> None:
        view, centre = self._view, self._view.point(face.x, face.y)
        self._placed_by = face
        self._side = self._side or math.copysign(1, (shape.palm - centre).real)
        centre += face.size * complex(self._side * ASIDE, BELOW)
        margin = EDGE_MARGIN * shape.size
        left, right = _span(centre.real, WIDTH * face.size, view.width, margin, USUAL[::2])
        top, bottom = _span(centre.imag, HEIGHT * face.size, view.height, margin, USUAL[1::2])
        self._goal = complex(left, top), complex(right, bottom)


def _span(
    centre: float, extent: float, frame: int, margin: float, usual: tuple[float, float]
) -> tuple[float, float]:
    """Shrunk and shifted so that a hand at either end is still in view."""
    half = min(extent, (usual[1] - usual[0]) * frame) / 2
    margin = min(margin, (1 - usual[1]) * frame)
    centre = _clamp(centre, margin + half, frame - margin - half)
    return centre - half, centre + half


def _apart(first: Face, second: Face) -> float:
    return math.hypot(first.x - second.x, first.y - second.y) / first.size


def _moved(then: Face, now: Face) -> bool:
    return _apart(then, now) > SWAY or not 1 / NEARER < now.size / then.size < NEARER


def _clamp(value: float, low: float, high: float) -> float:
    return float(min(max(value, low), high))
