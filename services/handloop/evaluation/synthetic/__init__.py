"""Seeded, rendered scenes of people moving their hands, with the exact answers for each frame."""

from handloop.evaluation.synthetic.kinds import KINDS, make_scene
from handloop.evaluation.synthetic.poses import POSES, Pose
from handloop.evaluation.synthetic.scene import Scene, Shot, TrueHand
from handloop.evaluation.synthetic.script import Person, Placement, Post, ScriptedHand, keyframes

__all__ = [
    "KINDS",
    "POSES",
    "Person",
    "Placement",
    "Pose",
    "Post",
    "Scene",
    "ScriptedHand",
    "Shot",
    "TrueHand",
    "keyframes",
    "make_scene",
]
