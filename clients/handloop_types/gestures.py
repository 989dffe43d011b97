"""Gesture events, and the state that they leave. Directions are as the user sees them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Direction = Literal["left", "right", "up", "down"]

EventKind = Literal[
    "pinch_down",
    "pinch_move",
    "pinch_up",
    "pinch_cancel",
    "zoom_start",
    "zoom_move",
    "zoom_end",
    "dwell",
    "swipe",
]

ScreenPoint = tuple[float, float]
"""x and y on the screen that the hands control, from 0 at the top left to 1."""


@dataclass(frozen=True)
class Event:
    number: int
    """Counts from 1 within a session, so that a gap shows."""
    kind: EventKind
    hand_id: int
    position: ScreenPoint
    direction: Direction | None = None
    """Of a swipe."""
    scale: float = 1.0
    """Of a zoom: the hands' distance over what it was at the start."""
    rotation: float = 0.0
    """Of a zoom: their turn since the start, in radians clockwise."""


@dataclass(frozen=True)
class Cursor:
    hand_id: int
    position: ScreenPoint
    pinching: bool = False
    dwell: float = 0.0
    """Progress towards a dwell click, from 0 to 1."""
    edges: tuple[Direction, ...] = ()
    """The edges of the camera's view that the hand is near."""


@dataclass(frozen=True)
class Gestures:
    """The whole state, so that a client that missed events is never left in mid-drag."""

    cursors: tuple[Cursor, ...] = ()
    """The primary hand's, and then the second hand's."""
    zooming: bool = False
    scale: float = 1.0
    rotation: float = 0.0
    last_event: int = 0
    """The number of the session's latest event."""
