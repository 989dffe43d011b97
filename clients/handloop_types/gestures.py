"""Gesture events, and the state that they leave. Directions are as the user sees them."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal

from handloop_types.errors import BadInputError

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
    "pose_start",
    "pose_end",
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
    pose: str | None = None
    """The pose that starts or ends."""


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
    zone: tuple[float, float, float, float] | None = None
    """The zone in use, as in `GestureSettings`. None if none was given and nobody is in control."""


@dataclass(frozen=True)
class GestureSettings:
    """How one session's hands control its screen."""

    zone: tuple[float, float, float, float] | None = None
    """The part of the camera's view that maps to the whole screen.

    Left, top, right and bottom from 0 to 1, as the user would see the view in a mirror. None
    puts it by the shoulder of whoever raises a hand.
    """
    dwell_s: float = 1.0
    """How long a hand holds still to click. 0 turns dwell off."""
    swipe_length: float = 1.0
    """The shortest swipe, in hand sizes."""

    def __post_init__(self) -> None:
        if self.zone is not None:
            object.__setattr__(self, "zone", _checked_zone(self.zone))
        if not (_within(self.dwell_s, 0, 0) or _within(self.dwell_s, 0.3, 60)):
            raise BadInputError(
                f"dwell_s must be from 0.3 to 60 seconds, or 0 for off, not {self.dwell_s!r}"
            )
        if not _within(self.swipe_length, 0.5, 10):
            raise BadInputError(
                f"swipe_length must be from 0.5 to 10 hand sizes, not {self.swipe_length!r}"
            )


def check_gesture_settings(settings: object) -> GestureSettings:
    """A caller's `gestures` argument, with the defaults for None."""
    if settings is None:
        return GestureSettings()
    if not isinstance(settings, GestureSettings):
        raise BadInputError(f"gestures must be a GestureSettings, not {settings!r}")
    return settings


def _checked_zone(given: object) -> tuple[float, ...]:
    zone = tuple(given) if isinstance(given, tuple | list) else ()
    if len(zone) != 4 or not all(_within(edge, 0, 1) for edge in zone):
        raise BadInputError(
            f"zone must be left, top, right and bottom, each from 0 to 1, not {given!r}"
        )
    if round(min(zone[2] - zone[0], zone[3] - zone[1]), 9) < 0.05:
        raise BadInputError(f"zone must be at least 0.05 wide and high, not {given!r}")
    return tuple(map(float, zone))


def _within(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= float(value) <= high
