"""The skeleton of a right hand, and the poses it can take.

Lengths are in centimetres, from the wrist: x towards the thumb, y towards the fingers, z out of
the palm.
"""

from dataclasses import dataclass

import numpy as np

from handloop.imaging.arrays import Doubles
from handloop_types import BadInputError

HAND_CM = 18.5  # from the wrist to the middle fingertip of an open hand

_ROOTS = np.array(
    [[2.3, 2.0, 0.6], [2.6, 9.0, 0.0], [0.5, 9.3, -0.2], [-1.5, 8.8, 0.0], [-3.3, 7.7, 0.3]]
)
_BONES_CM = np.array(
    [[3.7, 3.0, 2.5], [3.9, 2.3, 2.0], [4.3, 2.7, 2.2], [4.0, 2.5, 2.1], [3.1, 1.9, 1.9]]
)


@dataclass(frozen=True)
class Pose:
    """Joint angles in degrees."""

    thumb: tuple[float, ...]
    """For each of its three bones, the turn from y towards x, then the lift out of the palm."""
    fingers: tuple[tuple[float, ...], ...]
    """From index to little finger: the spread towards the thumb, then the bend of each joint."""

    def towards(self, other: Pose, share: float) -> Pose:
        """The pose that lies `share` of the way to another."""
        thumb = (1 - share) * np.array(self.thumb) + share * np.array(other.thumb)
        fingers = (1 - share) * np.array(self.fingers) + share * np.array(other.fingers)
        return Pose(tuple(thumb.tolist()), tuple(map(tuple, fingers.tolist())))


_CURLED = ((4, 72, 100, 45), (1, 78, 100, 45), (-3, 80, 100, 45), (-9, 82, 95, 45))
_FANNED = ((0, 14, 14, 8), (-10, 6, 12, 8), (-22, 2, 8, 6))
_THUMB_ACROSS = (22, 30, -25, 35, -65, 5)

POSES = {
    "open": Pose(
        (46, 12, 38, 8, 50, 0), ((11, 4, 5, 3), (1, 3, 5, 3), (-9, 4, 6, 3), (-23, 4, 6, 4))
    ),
    "flat": Pose((32, 12, 14, 6, 16, 0), ((0, 3, 3, 2), (0, 3, 3, 2), (0, 3, 3, 2), (-3, 3, 3, 2))),
    "relaxed": Pose(
        (38, 25, 26, 20, 18, 15),
        ((7, 14, 18, 10), (0, 16, 24, 12), (-6, 18, 26, 14), (-15, 16, 26, 14)),
    ),
    "fist": Pose(_THUMB_ACROSS, _CURLED),
    "point": Pose(_THUMB_ACROSS, ((5, 4, 4, 2), *_CURLED[1:])),
    "peace": Pose(_THUMB_ACROSS, ((13, 4, 4, 2), (-7, 4, 4, 2), *_CURLED[2:])),
    "pinch": Pose((33, 31, 10, 40, -18, 35), ((27, 48, 58, 32), *_FANNED)),
    "unpinch": Pose((46, 25, 42, 28, 36, 25), ((20, 24, 32, 18), *_FANNED)),
}


def as_pose(pose: Pose | str) -> Pose:
    if isinstance(pose, Pose):
        return pose
    if pose not in POSES:
        raise BadInputError(f"There is no pose {pose!r}; choose from {', '.join(POSES)}.")
    return POSES[pose]


def skeleton(pose: Pose) -> Doubles:
    """(3, 21, 3): each joint's position, the way its fleshy side faces, and its hinge."""
    thumb, fingers = np.radians(pose.thumb), np.radians(pose.fingers)
    turn, lift = np.empty((2, 5, 3))
    turn[0], lift[0] = thumb[0::2], thumb[1::2]
    turn[1:], lift[1:] = fingers[:, :1], fingers[:, 1:].cumsum(axis=1)
    sin_turn, cos_turn, sin_lift, cos_lift = np.sin(turn), np.cos(turn), np.sin(lift), np.cos(lift)
    along = np.dstack([sin_turn * cos_lift, cos_turn * cos_lift, sin_lift])
    pad = np.dstack([-sin_turn * sin_lift, -cos_turn * sin_lift, cos_lift])
    hinge = np.dstack([cos_turn, -sin_turn, np.zeros((5, 3))])
    # The thumb is twisted so that its pad faces the fingers.
    pad[0], hinge[0] = 0.6 * pad[0] - 0.8 * hinge[0], 0.8 * pad[0] + 0.6 * hinge[0]

    digits = np.empty((3, 5, 4, 3))
    digits[0] = _ROOTS[:, None]
    digits[0, :, 1:] += (along * _BONES_CM[..., None]).cumsum(axis=1)
    digits[1, :, 0], digits[1, :, 1:] = (0, 0, 1), pad
    digits[2, :, 0], digits[2, :, 1:] = (1, 0, 0), hinge
    wrist = np.array([[[0, 0, 0]], [[0, 0, 1]], [[1, 0, 0]]])
    return np.concatenate([wrist, digits.reshape(3, 20, 3)], axis=1)
