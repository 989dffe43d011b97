"""The fields of `HandDetails`, for a hand in a photo and for one that is followed."""

from typing import Any

from handloop.imaging.arrays import Floats
from handloop.poses.classifier import PoseClassifier
from handloop.poses.fingers import Fingers, read_fingers
from handloop.poses.holding import HeldPose
from handloop.poses.solid import in_3d

Details = dict[str, Any]


class Describer:
    """Make one for each hand.

    Its methods take `solid` and `landmarks` as `in_3d` does, the probability that the hand is a
    right one, and the focal length in the landmarks' pixels.
    """

    def __init__(self, classifier: PoseClassifier) -> None:
        self._classifier, self._held = classifier, HeldPose()
        self._fingers: Fingers | None = None

    def still(self, solid: Floats, landmarks: Floats, rightness: float, focal: float) -> Details:
        world, details = self._measure(solid, landmarks, rightness, focal)
        details["pose"], details["pose_score"] = self._classifier.classify(world)
        return details

    def moving(
        self,
        solid: Floats,
        landmarks: Floats,
        rightness: float,
        focal: float,
        speed: float | None,
        elapsed_s: float,
    ) -> Details:
        """`speed` is in hand sizes a second, or None for a hidden hand, which keeps its pose."""
        world, details = self._measure(solid, landmarks, rightness, focal)
        if speed is not None:
            self._held.update(self._classifier.probabilities(world), speed, elapsed_s)
        details["pose"] = self._classifier.poses[self._held.index]
        details["pose_score"] = self._held.score
        return details

    def _measure(
        self, solid: Floats, landmarks: Floats, rightness: float, focal: float
    ) -> tuple[Floats, Details]:
        points, world, pixels_per_m = in_3d(solid, landmarks)
        self._fingers, pinch = read_fingers(points, world, self._fingers)
        return world, {
            "depths": points[:, 2].copy(),
            "world_landmarks": world,
            "distance_m": focal / pixels_per_m,
            "side_score": max(rightness, 1 - rightness),
            "fingers": self._fingers,
            "pinch": pinch,
        }
