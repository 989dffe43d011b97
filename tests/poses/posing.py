"""Hands of known shape, as exact landmarks and as rendered pictures."""

import numpy as np
from scipy.spatial.transform import Rotation

from handloop.evaluation.synthetic import POSES, Person, Pose, Scene, ScriptedHand
from handloop.evaluation.synthetic.poses import as_pose, skeleton
from handloop.poses.solid import SKELETON_M
from handloop_types import BONES

THUMB_OUT = Pose((60, 10, 80, 5, 90, 0), POSES["fist"].fingers)


def joints(pose, roll_deg=0):
    """(21, 3) in metres on the camera's axes: an average right hand, palm out and fingers up."""
    upright = skeleton(as_pose(pose))[0] * (1, -1, -1)
    upright *= SKELETON_M / sum(np.linalg.norm(upright[a] - upright[b]) for a, b in BONES)
    return Rotation.from_euler("z", roll_deg, degrees=True).apply(upright).astype(np.float32)


def scene_of(*paths, duration_s=1.0, seed=0):
    hands = tuple(map(ScriptedHand, ("right", "left"), paths, strict=False))
    return Scene(seed, people=(Person(hands),), duration_s=duration_s)
