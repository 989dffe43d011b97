"""The parts from which a scene is scripted. Positions and sizes are in pixels."""

import math
from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from handloop.evaluation.synthetic.poses import Pose, as_pose
from handloop_types import BadInputError, Side

Sleeve = Literal["long", "short"]

Drift = Callable[[float], tuple[float, float]]
"""From a time in seconds to how far something has moved in x and y."""


@dataclass(frozen=True)
class Placement:
    """Where a hand is at one moment, and its shape. Angles are in radians."""

    x: float
    y: float
    """Of the knuckles, which are near the middle of an open hand."""
    size: float = 85.0
    """From the wrist to the middle fingertip, were the hand open and square to the camera."""
    roll: float = 0.0
    """Clockwise, from fingers up."""
    pose: Pose | str = "open"
    """A `Pose`, or a name in `POSES`."""
    yaw: float = 0.0
    """From palm to the camera; more turns the thumb away from it, and pi shows the back."""
    pitch: float = 0.0
    """More tips the fingers towards the camera."""

    def __post_init__(self) -> None:
        as_pose(self.pose)
        if not math.isfinite(self.x + self.y + self.size + self.roll + self.yaw + self.pitch):
            raise BadInputError(f"A hand's placement must hold finite numbers, not {self}.")
        if not self.size > 0:
            raise BadInputError(f"A hand's size must be above 0 pixels, not {self.size}.")

    def towards(self, other: Placement, share: float) -> Placement:
        """The placement that lies `share` of the way to another."""
        numbers = {
            name: (1 - share) * getattr(self, name) + share * getattr(other, name)
            for name in ("x", "y", "size", "roll", "yaw", "pitch")
        }
        return Placement(pose=as_pose(self.pose).towards(as_pose(other.pose), share), **numbers)


Path = Callable[[float], Placement]


def keyframes(keys: Mapping[float, Placement]) -> Path:
    """A path through placements at given seconds. It rests before the first and after the last."""
    if not keys:
        raise BadInputError("A path needs at least one keyframe.")
    times, places = zip(*sorted(keys.items()), strict=True)

    def path(time_s: float) -> Placement:
        after = bisect_right(times, time_s)
        start: Placement = places[max(after - 1, 0)]
        if after in (0, len(times)):
            return start
        share = (time_s - times[after - 1]) / (times[after] - times[after - 1])
        return start.towards(places[after], share * share * (3 - 2 * share))

    return path


@dataclass(frozen=True)
class ScriptedHand:
    """A hand and its arm."""

    side: Side
    """The person's own. The picture is not mirrored, so a right arm starts on its left."""
    path: Path | Placement | Mapping[float, Placement]
    """A function of time, one placement to hold, or keyframes by second."""
    magazine: bool = False
    """Whether it holds one."""

    def __post_init__(self) -> None:
        if self.side not in ("left", "right"):
            raise BadInputError(f"A hand's side must be 'left' or 'right', not {self.side!r}.")

    def at(self, time_s: float) -> Placement:
        if isinstance(self.path, Placement):
            return self.path
        return (keyframes(self.path) if isinstance(self.path, Mapping) else self.path)(time_s)


@dataclass(frozen=True)
class Person:
    """Someone facing the camera. An arm with no scripted hand is held behind the back."""

    hands: tuple[ScriptedHand, ...] = ()
    x: float = 320.0
    y: float = 150.0
    """Of the middle of the face, which may lie outside the picture."""
    size: float = 105.0
    """From chin to crown."""
    skin: float | None = None
    """From 0, the palest, to 1, the darkest. None leaves it to the scene's seed."""
    sleeve: Sleeve | None = None
    """A short one leaves the forearm bare. None leaves it to the scene's seed."""
    drift: Drift | None = None
    """Moves the body. The hands keep to their own paths."""

    def __post_init__(self) -> None:
        if self.skin is not None and not 0 <= self.skin <= 1:
            raise BadInputError(f"A skin tone must be from 0 to 1, not {self.skin}.")
        if not self.size > 0:
            raise BadInputError(f"A person's size must be above 0 pixels, not {self.size}.")


@dataclass(frozen=True)
class Post:
    """An upright post in front of everyone, as tall as the picture."""

    x: float
    """Of its middle."""
    width: float = 100.0
    drift: Drift | None = None

    def __post_init__(self) -> None:
        if not self.width > 0:
            raise BadInputError(f"A post's width must be above 0 pixels, not {self.width}.")
