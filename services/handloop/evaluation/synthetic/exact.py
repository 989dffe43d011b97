"""A scripted hand as a tracker would report it, with no picture drawn."""

import numpy as np

from handloop.evaluation.synthetic.body import choose_looks
from handloop.evaluation.synthetic.limbs import pose_limb
from handloop.evaluation.synthetic.poses import HAND_CM
from handloop.evaluation.synthetic.script import Person, Placement, ScriptedHand
from handloop.imaging.arrays import Doubles
from handloop.imaging.boxes import landmark_box
from handloop.poses.fingers import read_fingers
from handloop_types import Hand, Side

_LOOKS = choose_looks(Person(), np.random.default_rng(0))


def as_hand(
    number: int, side: Side, place: Placement, error: Doubles | float = 0.0, observed: bool = True
) -> Hand:
    """`error` is added to the landmarks, in pixels."""
    limb = pose_limb(ScriptedHand(side, {0: place}), number, place, np.ones(3), _LOOKS)
    points = np.column_stack([limb.landmarks + error, limb.depths]).astype(np.float32)
    world = (points - points.mean(0)) * np.float32(HAND_CM / 100 / place.size)
    landmarks, (fingers, pinch) = points[:, :2].copy(), read_fingers(points, world)
    x0, y0, x1, y1 = landmark_box(landmarks).tolist()
    return Hand(
        number,
        (x0, y0, x1, y1),
        1.0,
        landmarks,
        side,
        observed=observed,
        depths=points[:, 2],
        world_landmarks=world,
        fingers=fingers,
        pinch=pinch,
    )
