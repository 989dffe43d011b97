"""Flesh on a hand's skeleton, and the arm that carries it."""

import math
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from handloop.evaluation.synthetic.body import Looks
from handloop.evaluation.synthetic.poses import HAND_CM, as_pose, skeleton
from handloop.evaluation.synthetic.script import Placement, ScriptedHand
from handloop.evaluation.synthetic.sculpting import COLOUR, OWNER, capsule, placed
from handloop.evaluation.synthetic.textures import Texture
from handloop.imaging.arrays import Doubles

_KNUCKLES_CM = np.array([0.0, 9.0, 0.0])
_FOREARM_CM = 25.0
_UPPER_ARM_CM = 27.0
_WRIST_BEND = 0.6  # radians: about as far as a wrist goes sideways
_REACH_CM = 24.0  # how far in front of its shoulder a hand is held

# Colours of the hand's parts, as amounts of its owner's skin, palm, a flushed palm and white.
_SKIN, _PALM, _FLUSH, _WHITE = np.eye(4)
_CREASE = 0.35 * _SKIN + 0.2 * _FLUSH
_NAIL = 0.75 * _FLUSH + 0.28 * _WHITE


@dataclass(frozen=True, eq=False)
class Limb:
    """One posed hand and arm, in pixels."""

    capsules: Doubles
    landmarks: Doubles
    depths: Doubles
    """How much further from the camera than the wrist each landmark is."""
    arm: float


def pose_limb(
    hand: ScriptedHand, hand_id: int, place: Placement, shoulder: Doubles, looks: Looks
) -> Limb:
    """Pose a hand, and join it to a shoulder given as x, y and pixels per centimetre."""
    scale = place.size / HAND_CM
    outward = -1 if hand.side == "right" else 1
    turn = _rotation(place, outward)
    frame = skeleton(as_pose(place.pose))
    frame[0] -= _KNUCKLES_CM
    frame = frame.reshape(-1, 3) @ turn.T
    # The left hand is held a little further out, so that crossing hands pass and do not merge.
    origin = np.array([place.x, place.y, (_REACH_CM + 5 * outward) * scale])

    anchors, colours, flesh = _flesh()
    flesh = flesh.copy()
    flesh[:, 0:3], flesh[:, 4:7] = anchors @ frame
    palette = [looks.skin, looks.palm, looks.palm * (0.9, 0.87, 0.98), (255, 255, 255)]
    palm_shown = min(max(0.5 + turn[2, 2], 0), 1)
    palette[0] = looks.skin + 0.45 * palm_shown * (looks.palm - looks.skin)
    flesh[:, COLOUR] = colours @ np.array(palette)
    flesh[:, OWNER] = hand_id

    top = np.array([*(shoulder[:2] - origin[:2]) / scale, -origin[2] / scale])
    elbow = _elbow(frame[0], top, place.roll, outward, shoulder[2] / scale)
    parts = _arm(frame[0], elbow, top, shoulder[2] / scale, looks)
    if hand.magazine:
        parts += _magazine(place.roll, outward, looks)
    return Limb(
        capsules=placed(np.vstack([parts, flesh]), scale, origin),
        landmarks=frame[:21, :2] * scale + origin[:2],
        depths=(frame[0, 2] - frame[:21, 2]) * scale,
        arm=math.atan2(elbow[1] - frame[0, 1], elbow[0] - frame[0, 0]),
    )


def _rotation(place: Placement, outward: int) -> Doubles:
    """From the right hand's own axes to the picture's, mirrored for a left hand."""
    angles = (place.roll, place.pitch, place.yaw)
    (cr, cp, cy), (sr, sp, sy) = np.cos(angles), np.sin(angles)
    yaw = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    pitch = np.array([[1, 0, 0], [0, cp, -sp], [0, sp, cp]])
    roll = np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
    return roll @ np.diag([-outward, -1, 1]) @ pitch @ yaw


def _elbow(wrist: Doubles, shoulder: Doubles, roll: float, outward: int, girth: float) -> Doubles:
    """As near to hanging under the shoulder as the wrist allows."""
    dx, dy = shoulder[:2] + girth * _UPPER_ARM_CM * np.array([0.25 * outward, 0.95]) - wrist[:2]
    straight = roll + math.pi / 2
    along = dx * math.cos(straight) + dy * math.sin(straight)
    across = dy * math.cos(straight) - dx * math.sin(straight)
    angle = straight + _WRIST_BEND * math.tanh(across / 18)
    seen = min(max(along, 0.65 * _FOREARM_CM), _FOREARM_CM)  # the rest points at the camera
    return wrist + np.array([seen * math.cos(angle), seen * math.sin(angle), -9])


def _arm(
    wrist: Doubles, elbow: Doubles, shoulder: Doubles, girth: float, looks: Looks
) -> list[Doubles]:
    cloth = partial(capsule, colour=looks.shirt, blend=1.0, texture=looks.weave)
    skin = partial(capsule, colour=0.85 * looks.skin + 0.15 * looks.palm, blend=1.0)
    thick = (1 + girth) / 2

    def forearm(share: float, radius: float) -> tuple[float, ...]:
        return (*(wrist + share * (elbow - wrist)), radius)

    if looks.long_sleeves:
        return [
            cloth((*shoulder, 5 * girth), (*elbow, 4.3 * thick), fade=11 * girth),
            cloth(forearm(0.3, 3.2), (*elbow, 4.3 * thick)),
            skin(forearm(0.03, 2.55), forearm(0.25, 2.6), depth=0.6, blend=0.2),
        ]
    hem = shoulder + 0.45 * (elbow - shoulder)
    return [
        skin((*hem, 3.7 * girth), (*elbow, 3.7 * thick)),
        cloth((*shoulder, 5 * girth), (*hem, 4.9 * girth), blend=0.2, fade=11 * girth),
        skin(forearm(0.03, 2.5), (*elbow, 3.9 * thick), depth=0.7),
    ]


def _magazine(roll: float, outward: int, looks: Looks) -> list[Doubles]:
    """A cover made of flat strips, just behind the hand."""
    right = -outward * np.array([math.cos(roll), math.sin(roll), 0])
    up = np.array([math.sin(roll), -math.cos(roll), 0])
    strips = []
    for row in range(18):
        start = (1.4 * row - 3) * up + right - (0, 0, 5)
        ink = (235, 238, 240) if row < 5 else (50, 50, 210) if row > 13 else 270 - looks.shirt
        texture = Texture.PLAIN if row in (0, 4, 5, 13, 14, 17) else Texture.PRINT
        strips.append(
            capsule((*start, 1), (*start + 17 * right, 1), ink, depth=0.02, texture=texture)
        )
    return strips


def _at(
    joint: int, to: int = 0, share: float = 0.0, pad: float = 0.0, side: float = 0.0
) -> Doubles:
    """Weights on a flattened skeleton for a point between two joints, offset in centimetres."""
    weights = np.zeros((3, 21))
    weights[0, joint] += 1 - share
    weights[0, to] += share
    weights[1, joint], weights[2, joint] = pad, side
    return weights.ravel()


@cache
def _flesh() -> tuple[Doubles, Doubles, Doubles]:
    """The hand's capsules: (2, N, 63) weights for their ends, (N, 4) colour amounts, the rest."""
    ends, colours, rows = [], [], []

    def add(
        a: Doubles, b: Doubles, radii: tuple[float, float], colour: Doubles, **how: Any
    ) -> None:
        ends.append((a, b))
        colours.append(colour)
        rows.append(capsule((0, 0, 0, radii[0]), (0, 0, 0, radii[1]), (0, 0, 0), **how))

    for knuckle, side in ((5, 1.1), (9, 0.4), (13, -0.4), (17, -1.1)):
        add(_at(0, side=side), _at(knuckle), (1.6, 1.3), _SKIN, blend=0.9)
    add(_at(5, 0, 0.03, pad=0.2), _at(17, 0, 0.03, pad=0.1), (1.25, 1.15), _SKIN, blend=0.9)
    add(_at(0, 17, 0.3, 0.5, -1.1), _at(17, 0, 0.2, 0.1, -0.3), (1.65, 1.25), _SKIN, blend=0.9)
    add(_at(2), _at(5, 0, 0.2), (0.9, 1.0), _SKIN, blend=0.9)
    add(_at(1, 0, 0.25), _at(2), (2.0, 1.3), _SKIN, blend=0.9)
    add(_at(2), _at(3), (1.25, 1.08), _SKIN, blend=0.5)
    add(_at(3), _at(4, 3, 0.1), (1.08, 0.88), _SKIN, blend=0.3)
    fingers = ((5, 1.0), (9, 1.02), (13, 0.96), (17, 0.86))
    for root, girth in fingers:
        radii = girth * np.array([1.12, 1.02, 0.91, 0.8])
        for bone in range(3):
            end = _at(root + bone + 1, root + bone, 0.1 if bone == 2 else 0)
            add(_at(root + bone), end, (radii[bone], radii[bone + 1]), _SKIN, blend=0.35)

    wash = partial(add, depth=1.0, blend=0.7)
    line = partial(add, colour=_CREASE, blend=0.5)
    wash(_at(0, 9, 0.3, 1.7), _at(9, 0, 0.25, 1.3), (3.6, 4.2), _PALM, paint=0.9)
    wash(_at(1, 0, 0.1, 1.9), _at(1, 2, 0.5, 1.6), (1.8, 1.5), _FLUSH, paint=0.6)
    wash(_at(0, 17, 0.3, 2, -1), _at(17, 0, 0.2, 1.3), (1.5, 1.2), _FLUSH, paint=0.7)
    wash(_at(5, pad=1.3), _at(17, pad=1.2), (1.2, 1.1), _FLUSH, paint=0.5)
    for crease in (
        (
            _at(17, 0, 0.2, 1.3, -1),
            _at(13, 0, 0.22, 1.3),
            _at(9, 0, 0.17, 1.3),
            _at(9, 5, 0.5, 1.3),
        ),
        (_at(5, 0, 0.17, 1.3, 1), _at(9, 0, 0.33, 1.4), _at(13, 0, 0.48, 1.5, -0.8)),
        (
            _at(5, 0, 0.22, 1.3, 0.8),
            _at(9, 0, 0.47, 1.5, 0.5),
            _at(9, 0, 0.7, 1.7),
            _at(9, 0, 0.92, 1.8),
        ),
        (_at(0, pad=1.6, side=-1.8), _at(0, pad=1.6, side=1.8)),
    ):
        for a, b in pairwise(crease):
            line(a, b, (0.07, 0.07), paint=0.4)
    for root, girth in ((1, 1.15), *fingers):
        tip = root + 3
        wash(
            _at(tip, tip - 1, 0.5, 0.75),
            _at(tip, pad=0.7),
            (0.8, 0.8),
            _FLUSH,
            paint=0.8,
            blend=0.4,
        )
        nail = _at(tip, tip - 1, 0.3, -0.7 * girth), _at(tip, tip - 1, 0.05, -0.6 * girth)
        add(*nail, (0.46 * girth, 0.48 * girth), _NAIL, paint=0.8, depth=0, blend=0.3)
        for joint, back in ((root + 1, 0.5), (root + 1, 0), (root + 2, 0)):
            for face in (0.85, -0.85) if back == 0 else (0.95,):
                a, b = (_at(joint, joint - 1, back, face * girth, s * girth) for s in (-0.65, 0.65))
                line(a, b, (0.07, 0.07), paint=0.35, blend=0.35)
    return np.array(ends).transpose(1, 0, 2), np.array(colours), np.array(rows)
